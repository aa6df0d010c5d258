/* A likelihood ties an output's readings to the latent function f, of which a model predicts a mixture of
 * Gaussians. f is standardised: center + scale · f is the transformed value, or the link's argument. */
#ifndef BANP_LIKELIHOOD_LIKELIHOOD_H
#define BANP_LIKELIHOOD_LIKELIHOOD_H

#include "base/random.h"
#include "likelihood/discrete.h"

/* A reading as a model sees it. */
typedef struct banp_observation {
    const banp_column *column;
    double y;         /* standardised if it is continuous */
    double companion; /* its trials, exposure or standard error; NaN if none */
    int side;         /* −1 or 1 if y is only a limit, which it lies below or above */
} banp_observation;

/* The prediction of one output at one point. Start with `table.has_cdf` false. */
typedef struct banp_predictive {
    banp_mixture mixture;
    const banp_column *column;
    double companion;
    banp_discrete table; /* what a discrete likelihood keeps between calls */
} banp_predictive;

typedef struct banp_likelihood {
    const char *name;
    bool discrete;
    /* Why a value in the user's units, or its companion, is impossible: words to follow "a value of 'y'"; or
     * NULL. The value may be blank. */
    const char *(*fault)(const banp_column *column, double y, double companion);
    /* Conditions f ~ N(mean, variance) on a reading. `noise` is the model's variance v of one reading. */
    banp_tilted (*tilt)(const banp_observation *reading, double mean, double variance, double noise);
    /* The reading's log-density if it is a glitch, given the prior mean of f. */
    double (*log_glitch)(const banp_observation *reading, double mean);
    /* The rest are in the user's units. Without the noise, these are the moments of the expected reading. */
    banp_moments (*moments)(banp_predictive *predictive, bool with_noise);
    double (*log_density)(banp_predictive *predictive, double y); /* a log probability, if discrete */
    double (*cdf)(banp_predictive *predictive, double y);         /* P(reading ≤ y) */
    /* A reading given f, with `noise_std` as √v; or its expectation, if `random` is NULL. */
    double (*draw)(const banp_column *column, double companion, double f, double noise_std,
                   banp_random *random);
} banp_likelihood;

extern const banp_likelihood banp_gaussian, banp_bernoulli, banp_binomial, banp_negative_binomial;

/* The likelihood of a kind, or NULL past the last. */
const banp_likelihood *banp_likelihood_at(int kind);

static inline const banp_likelihood *banp_likelihood_of(const banp_column *output) {
    return banp_likelihood_at((int)output->likelihood);
}

/* Whether a reading is f plus Gaussian noise of the model's own variance. Any other needs a site. */
static inline bool banp_is_plain(const banp_observation *reading) {
    return reading->column->likelihood == BANP_CONTINUOUS && !reading->column->companion && !reading->side;
}

/* An output's companion in a row x[inputs] of the user's. */
static inline double banp_companion_of(const banp_column *output, const double *x) {
    return output->companion ? x[output->companion - 1] : NAN;
}

/* The variance that a standard error adds to the standardised value z; 0 for an output without one. */
double banp_known_variance(const banp_column *output, double companion, double z);

/* The Gaussian that stands in for a likelihood in expectation propagation:
 * p(y | f) ≈ exp(log_scale) · N(mean; f, variance). */
typedef struct banp_site {
    double mean, variance, log_scale;
} banp_site;

/* The site that gives N(mean, variance), which is f without the reading, the moments of f with it. */
banp_site banp_site_fit(const banp_observation *reading, double mean, double variance, double noise);

/* These take a value in the user's units, which may be censored, and give NaN for a blank. */
double banp_predictive_log_density(banp_predictive *predictive, double y);
double banp_predictive_below(banp_predictive *predictive, double limit); /* P(reading < limit) */
/* The probability of a reading as low as y or as high, whichever is less: negated if low, and from 1e-300 to
 * ½. */
double banp_predictive_nearer_tail(banp_predictive *predictive, double y);

/* For a discrete likelihood. Those of a continuous one are kernels, which take many rows at once. */
double banp_discrete_quantile(banp_predictive *predictive, double level);
double banp_discrete_crps(banp_predictive *predictive, double y);

#endif

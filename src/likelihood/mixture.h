/* The prediction of one output at one point: a mixture of Gaussians over the standardised value, which the
 * output's column turns into a distribution in the user's units. */
#ifndef BANP_LIKELIHOOD_MIXTURE_H
#define BANP_LIKELIHOOD_MIXTURE_H

#include "likelihood/special.h"
#include "likelihood/transform.h"
#include "models/network.h"

typedef struct banp_mixture {
    const float *weight, *mean, *variance; /* [count] */
    const float *noise;                    /* the part of each variance that is noise; may be NULL */
    int count;
} banp_mixture;

/* Cell i · output_size + j of `components`, whose first `count` weights sum to 1. */
static inline banp_mixture banp_mixture_at(const banp_components *components, int count, size_t cell) {
    size_t at = cell * components->stride;
    banp_mixture mixture = {components->weight, components->mean + at, components->variance + at,
                            components->noise ? components->noise + at : NULL, count};
    return mixture;
}

#define BANP_SMALLEST_TAIL 1e-300

/* These take a standardised value, and give NaN for NaN. */
double banp_mixture_tail(const banp_mixture *mixture, double value, bool upper);
double banp_mixture_cdf(const banp_mixture *mixture, double value);
double banp_mixture_log_density(const banp_mixture *mixture, double value);
/* The probability of the nearer tail, at least 1e-300: negated if that is the lower one. */
double banp_mixture_nearer_tail(const banp_mixture *mixture, double value);

static inline double banp_surprise(double nearer_tail) {
    return log10(0.5 / fabs(nearer_tail));
}

typedef struct banp_moments {
    double mean, std;
} banp_moments;

/* A Gaussian after it has been multiplied by a likelihood: the log of its mass, and its moments. */
typedef struct banp_tilted {
    double log_evidence, mean, variance;
} banp_tilted;

/* In the user's units: of a reading or, leaving the noise out, of the curve. */
banp_moments banp_mixture_moments(const banp_mixture *mixture, const banp_column *column, bool with_noise);

/* The standard normal's CDF, and its inverse. */
double banp_normal_cdf(double z);
double banp_normal_quantile(double level);

#endif

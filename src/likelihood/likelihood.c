/* The registry of likelihoods, and what is the same for all of them. */
#include "likelihood/likelihood.h"

/* A site has at least this share of the precision of what it multiplies. */
#define LEAST_SITE_SHARE 1e-4

/* An export has a bit for each kind that its model needs, and a linker drops the others. */
#ifndef BANP_LIKELIHOODS
#define BANP_LIKELIHOODS (-1)
#endif
#define IF_SHIPPED(kind, table) (BANP_LIKELIHOODS & 1 << (kind) ? &(table) : NULL)

const banp_likelihood *banp_likelihood_at(int kind) {
    static const banp_likelihood *const likelihoods[] = {
        [BANP_CONTINUOUS] = IF_SHIPPED(BANP_CONTINUOUS, banp_gaussian),
        [BANP_BINARY] = IF_SHIPPED(BANP_BINARY, banp_bernoulli),
        [BANP_BINOMIAL] = IF_SHIPPED(BANP_BINOMIAL, banp_binomial),
        [BANP_COUNTS] = IF_SHIPPED(BANP_COUNTS, banp_negative_binomial)};
    return (size_t)kind < BANP_COUNT(likelihoods) ? likelihoods[kind] : NULL;
}

banp_site banp_site_fit(const banp_observation *reading, double mean, double variance, double noise) {
    banp_tilted tilted = banp_likelihood_of(reading->column)->tilt(reading, mean, variance, noise);
    double share = BANP_MAX(variance / tilted.variance - 1, LEAST_SITE_SHARE);
    double error = (tilted.mean - mean) * (1 + 1 / share), spread = variance * (1 + 1 / share);
    banp_site site = {mean + error, variance / share,
                      tilted.log_evidence - banp_normal_log_density(error, spread)};
    return site;
}

double banp_predictive_below(banp_predictive *predictive, double limit) {
    const banp_column *column = predictive->column;
    const banp_likelihood *likelihood = banp_likelihood_of(column);
    if (banp_column_has_floor(column) && limit <= column->floor) /* though some readings lie on it */
        return 0;
    return likelihood->cdf(predictive, likelihood->discrete ? ceil(limit) - 1 : limit);
}

double banp_predictive_log_density(banp_predictive *predictive, double y) {
    double limit;
    int side = banp_censoring(y, &limit);
    if (side == 0)
        return isnan(y) ? NAN : banp_likelihood_of(predictive->column)->log_density(predictive, y);
    double z = banp_column_standardise(predictive->column, limit);
    return log(fmax(banp_mixture_tail(&predictive->mixture, z, side > 0), BANP_SMALLEST_TAIL));
}

double banp_predictive_nearer_tail(banp_predictive *predictive, double y) {
    const banp_likelihood *likelihood = banp_likelihood_of(predictive->column);
    int side = banp_censoring(y, NULL);
    if (side)
        return side * fmin(exp(banp_predictive_log_density(predictive, y)), 0.5);
    if (!likelihood->discrete || isnan(y))
        return banp_mixture_nearer_tail(&predictive->mixture, banp_column_standardise(predictive->column, y));
    double own = fmax(exp(likelihood->log_density(predictive, y)), BANP_SMALLEST_TAIL);
    double low = fmax(likelihood->cdf(predictive, y), own),
           high = fmax(1 - likelihood->cdf(predictive, y - 1), own);
    return low < high ? -fmin(low, 0.5) : fmin(high, 0.5);
}

/* The least k whose CDF reaches the level, by doubling and then halving. */
double banp_discrete_quantile(banp_predictive *predictive, double level) {
    const banp_likelihood *likelihood = banp_likelihood_of(predictive->column);
    double below = -1, reached = 0;
    while (reached < 0x1p52 && likelihood->cdf(predictive, reached) < level) {
        below = reached;
        reached = 2 * reached + 1;
    }
    while (reached - below > 1) {
        double middle = floor((below + reached) / 2);
        *(likelihood->cdf(predictive, middle) < level ? &below : &reached) = middle;
    }
    return reached;
}

/* Σ_k (F(k) − 1[y ≤ k])², where one term stands for several once they are many. */
double banp_discrete_crps(banp_predictive *predictive, double y) {
    enum { TERMS = 100 };
    if (isnan(y))
        return NAN;
    double k = banp_discrete_quantile(predictive, 1e-4),
           end = banp_discrete_quantile(predictive, 1 - 1e-4) + 1;
    double sum = fmax(k - y, 0) + fmax(y - end, 0), widest = (end - k) / TERMS;
    while (k < end) {
        double width = fmin(1 + 2 * floor(fmin(widest, k / 16) / 2), (k < y ? fmin(y, end) : end) - k);
        double miss =
            banp_likelihood_of(predictive->column)->cdf(predictive, k + floor(width / 2)) - (y <= k);
        sum += width * miss * miss;
        k += width;
    }
    return sum;
}

/* Sites, and readings as a model sees them, in more detail. */
#ifndef BANP_LIKELIHOOD_SITE_H
#define BANP_LIKELIHOOD_SITE_H

#include "likelihood/likelihood.h"

/* Moves a site's natural parameters by `damping` of the way to those of `fitted`, at the cavity N(mean,
 * variance). Returns how far apart the two put f, in stds. */
static inline double banp_site_damp(banp_site *site, banp_site fitted, double mean, double variance,
                                    double damping) {
    double before = 1 / site->variance, after = 1 / fitted.variance,
           precision = before + damping * (after - before);
    double pull_before = before * (site->mean - mean), pull_after = after * (fitted.mean - mean);
    double total = 1 / variance + after, shift = pull_after / total - pull_before / (1 / variance + before);
    site->mean = mean + (pull_before + damping * (pull_after - pull_before)) / precision;
    site->variance = 1 / precision;
    site->log_scale = fitted.log_scale;
    if (damping < 1)
        site->log_scale += banp_normal_log_density(fitted.mean - mean, variance + fitted.variance) -
                           banp_normal_log_density(site->mean - mean, variance + site->variance);
    return fabs(shift) * sqrt(total) + fabs(after - before) / total;
}

/* Sums over the components of a mixture, each with a site's error from its cavity and that cavity's variance.
 */
typedef struct banp_cavity_sums {
    bool started;
    double origin, first, second;
} banp_cavity_sums;

static inline void banp_cavity_add(banp_cavity_sums *sums, double weight, double error, double variance) {
    sums->origin = sums->started ? sums->origin : error;
    sums->started = true;
    sums->first += weight * (error - sums->origin);
    sums->second += weight * ((error - sums->origin) * (error - sums->origin) + variance);
}

/* The mixture's cavity, as one Gaussian. */
static inline banp_moments banp_cavity_of(const banp_cavity_sums *sums, banp_site site) {
    banp_moments cavity = {site.mean - sums->origin - sums->first,
                           sqrt(fmax(sums->second - sums->first * sums->first, 1e-12))};
    return cavity;
}

/* The reading in the user's units. */
static inline double banp_observation_value(const banp_observation *reading) {
    if (reading->column->likelihood != BANP_CONTINUOUS)
        return reading->y;
    double value = banp_column_restore(reading->column, reading->y);
    return reading->side < 0 ? banp_below(value) : reading->side > 0 ? banp_above(value) : value;
}

static inline void banp_predictive_start(banp_predictive *predictive, banp_mixture mixture,
                                         const banp_column *column, double companion) {
    predictive->mixture = mixture;
    predictive->column = column;
    predictive->companion = companion;
    predictive->table.has_cdf = false;
}

#endif

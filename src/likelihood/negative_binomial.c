/* Counts of events, by the log link: the mean is μ = exposure · exp(center + scale · f), and the variance
 * μ + α μ². The dispersion α is the model's noise v on the link's scale, and as it shrinks this is the
 * Poisson.
 */
#include "likelihood/likelihood.h"

#define LEAST_DISPERSION 1e-7

static const char *fault(const banp_column *column, double y, double exposure) {
    if (column->companion && !(exposure > 0 || (exposure == 0 && !(y > 0))))
        return "needs an exposure above 0";
    return isnan(y) || banp_is_count(y) ? NULL
                                        : "is not a whole number from 0 to 16,777,216, and the model takes "
                                          "it as a count; for a measurement, train with --continuous";
}

static double log_exposure(double exposure) {
    return isnan(exposure) ? 0 : log(fmax(exposure, 1e-30));
}

/* With η = log(α μ) the likelihood is logistic, of size y + 1 / α. `mean` is that of log μ. */
static banp_tilted tilt_link(double y, double dispersion, double mean, double variance) {
    double shape = 1 / (dispersion + LEAST_DISPERSION), offset = -log(shape);
    banp_tilted tilted = banp_logistic_tilt(y, y + shape, mean + offset, variance);
    tilted.log_evidence +=
        y > 0 ? banp_log_gamma(y + shape) - banp_log_gamma(shape) - banp_log_gamma(y + 1) : 0;
    tilted.mean -= offset;
    return tilted;
}

static banp_tilted tilt(const banp_observation *reading, double mean, double variance, double noise) {
    double scale = reading->column->scale,
           center = reading->column->center + log_exposure(reading->companion);
    banp_tilted tilted =
        tilt_link(reading->y, scale * scale * noise, center + scale * mean, scale * scale * variance);
    tilted.mean = (tilted.mean - center) / scale;
    tilted.variance /= scale * scale;
    return tilted;
}

static double log_glitch(const banp_observation *reading, double mean) {
    (void)mean;
    return -log((reading->y + 1) * (reading->y + 2)) - BANP_DISCRETE_GLITCH_COST;
}

static banp_discrete *nodes_of(banp_predictive *predictive) {
    banp_column column = *predictive->column;
    column.center += log_exposure(predictive->companion);
    return banp_discrete_nodes(&predictive->table, &predictive->mixture, &column, false);
}

static banp_moments moments(banp_predictive *predictive, bool with_noise) {
    const banp_discrete *table = nodes_of(predictive);
    double mean = 0, square = 0;
    for (int g = 0; g < 2; g++) {
        double own = exp(table->mean[g] + table->variance[g] / 2);
        mean += table->share[g] * own;
        square += table->share[g] * own * own * exp(table->variance[g]);
    }
    banp_moments found = {
        mean, sqrt(fmax(square - mean * mean, 0) + (with_noise ? mean + table->noise * square : 0))};
    return found;
}

static double log_density(banp_predictive *predictive, double y) {
    const banp_discrete *table = nodes_of(predictive);
    double terms[2];
    for (int g = 0; g < 2; g++)
        terms[g] = log(table->share[g]) +
                   tilt_link(y, table->noise, table->mean[g], table->variance[g]).log_evidence;
    return fmin(banp_log_sum_exp(terms, 2), 0);
}

static void tabulate(banp_discrete *table) {
    double shape = 1 / (table->noise + LEAST_DISPERSION);
    banp_discrete_start_cdf(table, shape);
    for (int i = 0; i < BANP_NODES; i++) {
        double odds = exp((double)table->link[i]) / shape, chance = odds / (1 + odds);
        banp_discrete_add_node(table, table->weight[i] * exp(-shape * log1p(odds)), chance,
                               (shape - 1) * chance);
    }
}

static double cdf(banp_predictive *predictive, double y) {
    double k = floor(y);
    if (!(k >= 0 && k < 0x1p53))
        return isnan(k) ? NAN : k >= 0;
    banp_discrete *table = &predictive->table;
    if (!table->has_cdf)
        tabulate(nodes_of(predictive));
    double dispersion = table->noise + LEAST_DISPERSION;
    return banp_discrete_cdf(table, k, 1 / dispersion, log(dispersion));
}

static double draw(const banp_column *column, double exposure, double f, double noise_std,
                   banp_random *random) {
    double mean = exp(fmin(column->center + log_exposure(exposure) + column->scale * f, 40));
    double dispersion = pow(column->scale * noise_std, 2) + LEAST_DISPERSION;
    return random ? banp_draw_poisson(random, mean * dispersion * banp_draw_gamma(random, 1 / dispersion))
                  : mean;
}

const banp_likelihood banp_negative_binomial = {"count", true,        fault, tilt, log_glitch,
                                                moments, log_density, cdf,   draw};

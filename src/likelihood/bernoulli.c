/* Yes or no, by the probit link: a reading is 1 if center + scale · (f + ε) + a standard normal is above 0.
 */
#include "likelihood/censoring.h"
#include "likelihood/likelihood.h"

static const char *fault(const banp_column *column, double y, double companion) {
    (void)column, (void)companion;
    return y == 0 || y == 1 || isnan(y) ? NULL
                                        : "is neither 0 nor 1, and the model takes it as yes or no; for a "
                                          "measurement, train with --continuous";
}

static banp_tilted tilt(const banp_observation *reading, double mean, double variance, double noise) {
    const banp_column *column = reading->column;
    return banp_censored_tilt(-column->center / column->scale, reading->y > 0 ? 1 : -1, mean, variance,
                              noise + 1 / (column->scale * column->scale));
}

/* Neither answer is ever a glitch. */
static double log_glitch(const banp_observation *reading, double mean) {
    (void)reading, (void)mean;
    return -INFINITY;
}

static double chance_given(const banp_column *column, double mean, double variance, double side) {
    return banp_normal_cdf(side * (column->center + column->scale * mean) /
                           sqrt(1 + column->scale * column->scale * variance));
}

/* Of 1, or of 0 for a side of −1. */
static double chance(const banp_predictive *predictive, double side) {
    const banp_mixture *mixture = &predictive->mixture;
    double sum = 0, total = 0;
    for (int k = 0; k < mixture->count; k++) {
        sum += mixture->weight[k] *
               chance_given(predictive->column, mixture->mean[k], mixture->variance[k], side);
        total += mixture->weight[k];
    }
    return sum / total;
}

static banp_moments moments(banp_predictive *predictive, bool with_noise) {
    double mean = chance(predictive, 1), variance = mean * (1 - mean);
    if (!with_noise) {
        const banp_discrete *nodes =
            banp_discrete_nodes(&predictive->table, &predictive->mixture, predictive->column, false);
        variance = 0;
        for (int i = 0; i < BANP_NODES; i++)
            variance +=
                nodes->weight[i] * pow(banp_normal_cdf(nodes->link[i] / sqrt(1 + nodes->noise)) - mean, 2);
    }
    banp_moments found = {mean, sqrt(variance)};
    return found;
}

static double log_density(banp_predictive *predictive, double y) {
    return log(fmax(chance(predictive, y > 0 ? 1 : -1), BANP_SMALLEST_TAIL));
}

static double cdf(banp_predictive *predictive, double y) {
    return isnan(y) ? NAN : y < 0 ? 0 : y >= 1 ? 1 : chance(predictive, -1);
}

static double draw(const banp_column *column, double companion, double f, double noise_std,
                   banp_random *random) {
    (void)companion;
    double yes = chance_given(column, f, noise_std * noise_std, 1);
    return random ? (double)(banp_random_uniform(random) < yes) : yes;
}

const banp_likelihood banp_bernoulli = {"binary", true,        fault, tilt, log_glitch,
                                        moments,  log_density, cdf,   draw};

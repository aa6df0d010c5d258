/* Continuous readings: f plus Gaussian noise, on the scale of the output's transform. A reading may bring a
 * standard error of its own, or be censored. */
#include "likelihood/censoring.h"
#include "likelihood/likelihood.h"

double banp_known_variance(const banp_column *output, double companion, double z) {
    if (output->likelihood != BANP_CONTINUOUS || !(companion > 0))
        return 0;
    double std = companion * exp(banp_column_log_jacobian(output, banp_column_restore(output, z)));
    return fmin(std * std, BANP_STANDARD_LIMIT * BANP_STANDARD_LIMIT);
}

static const char *fault(const banp_column *column, double y, double companion) {
    (void)banp_censoring(y, &y);
    return !banp_column_admits_output(column, y) ? "is outside the column's bounds"
           : companion < 0                       ? "has a negative standard error"
                                                 : NULL;
}

static banp_tilted tilt(const banp_observation *reading, double mean, double variance, double noise) {
    noise += banp_known_variance(reading->column, reading->companion, reading->y);
    if (reading->side)
        return banp_censored_tilt(reading->y, reading->side, mean, variance, noise);
    double error = reading->y - mean, total = variance + noise;
    banp_tilted tilted = {banp_normal_log_density(error, total), mean + error * variance / total,
                          variance * noise / total};
    return tilted;
}

/* A Cauchy as wide as the data, so that a glitch may have any size. */
static double log_glitch(const banp_observation *reading, double mean) {
    double error = reading->y - mean;
    return reading->side ? log(0.5 + reading->side * atan(-error) / BANP_PI)
                         : banp_cauchy_log_density(error, 1);
}

static banp_moments moments(banp_predictive *predictive, bool with_noise) {
    return banp_mixture_moments(&predictive->mixture, predictive->column, with_noise);
}

static double log_density(banp_predictive *predictive, double y) {
    return banp_mixture_log_density(&predictive->mixture, banp_column_standardise(predictive->column, y)) +
           banp_column_log_jacobian(predictive->column, y);
}

static double cdf(banp_predictive *predictive, double y) {
    return banp_mixture_cdf(&predictive->mixture, banp_column_standardise(predictive->column, y));
}

static double draw(const banp_column *column, double companion, double f, double noise_std,
                   banp_random *random) {
    (void)companion; /* a model's prediction has it in the noise */
    return banp_column_restore(column, f + (random ? noise_std * banp_random_normal(random) : 0));
}

const banp_likelihood banp_gaussian = {"continuous", false,       fault, tilt, log_glitch,
                                       moments,      log_density, cdf,   draw};

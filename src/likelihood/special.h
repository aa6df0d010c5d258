/* Special functions and simple densities. */
#ifndef BANP_LIKELIHOOD_SPECIAL_H
#define BANP_LIKELIHOOD_SPECIAL_H

#include "base/numbers.h"

#include <stdbool.h>

/* A whole number from 0 up, which a float holds exactly. */
static inline bool banp_is_count(double value) {
    return value >= 0 && value <= 0x1p24 && value == floor(value);
}

static inline double banp_logistic(double x) {
    return 1 / (1 + exp(-x));
}

/* log(1 + exp x) */
static inline double banp_softplus(double x) {
    return BANP_MAX(x, 0) + log1p(exp(-fabs(x)));
}

/* For x > 0, by Stirling's series, to 1e-9. The C library's sets a global. */
static inline double banp_log_gamma(double x) {
    double product = 1;
    while (x < 7)
        product *= x++;
    double inverse = 1 / (x * x), tail = (1.0 / 12 - inverse * (1.0 / 360 - inverse / 1260)) / x;
    return (x - 0.5) * log(x) - x + BANP_HALF_LOG_2PI + tail - (product == 1 ? 0 : log(product));
}

static inline double banp_normal_log_density(double error, double variance) {
    return -(error * error / variance + log(variance)) / 2 - BANP_HALF_LOG_2PI;
}

static inline double banp_cauchy_log_density(double error, double width) {
    return -log(BANP_PI * (width + error * error / width));
}

#endif

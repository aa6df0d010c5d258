#include "likelihood/mixture.h"

#define SQRT_HALF 0.70710678118654752440

double banp_normal_cdf(double z) {
    return 0.5 * erfc(-z * SQRT_HALF);
}

double banp_normal_quantile(double level) {
    double tail = BANP_MAX(BANP_MIN(level, 1 - level), BANP_SMALLEST_TAIL), log_tail = log(tail);
    /* z² / −log(4 Φ (1 − Φ)) runs from π/2 in the middle to 2 far out. Halley's method on log Φ goes on from
     * there. */
    double z = -sqrt(-log(4 * tail * (1 - tail)) * (tail > 1e-3 ? 1.63 : 1.9));
    for (int i = 0; i < 8; i++) {
        double cdf = banp_normal_cdf(z), slope = exp(-0.5 * z * z - BANP_HALF_LOG_2PI) / cdf;
        double step = (log(cdf) - log_tail) / slope;
        z -= step / (1 + 0.5 * step * (z + slope));
        if (fabs(step) < 1e-4)
            break;
    }
    return level > 0.5 ? -z : z;
}

double banp_mixture_tail(const banp_mixture *mixture, double value, bool upper) {
    double sum = 0, total = 0;
    for (int k = 0; k < mixture->count; k++) {
        if (mixture->weight[k] == 0)
            continue;
        double z = (value - mixture->mean[k]) / sqrt((double)mixture->variance[k]);
        sum += mixture->weight[k] * banp_normal_cdf(upper ? -z : z);
        total += mixture->weight[k];
    }
    return sum / total;
}

double banp_mixture_cdf(const banp_mixture *mixture, double value) {
    return banp_mixture_tail(mixture, value, false);
}

double banp_mixture_nearer_tail(const banp_mixture *mixture, double value) {
    double lower = banp_mixture_tail(mixture, value, false);
    if (isnan(lower))
        return NAN;
    if (lower <= 0.5)
        return -fmax(lower, BANP_SMALLEST_TAIL);
    return lower < 0.999 ? 1 - lower : fmax(banp_mixture_tail(mixture, value, true), BANP_SMALLEST_TAIL);
}

static double component_exponent(const banp_mixture *mixture, int k, double value) {
    double gap = value - mixture->mean[k];
    return mixture->weight[k] > 0 ? -0.5 * gap * gap / mixture->variance[k] : -INFINITY;
}

double banp_mixture_log_density(const banp_mixture *mixture, double value) {
    if (!isfinite(value))
        return isnan(value) ? NAN : -INFINITY;
    double largest = -INFINITY, sum = 0;
    for (int k = 0; k < mixture->count; k++) {
        double exponent = component_exponent(mixture, k, value);
        largest = BANP_MAX(largest, exponent);
    }
    for (int k = 0; k < mixture->count; k++)
        sum += (double)(mixture->weight[k] / sqrtf(mixture->variance[k])) *
               exp(component_exponent(mixture, k, value) - largest);
    return isinf(largest) ? largest : largest + log(sum) - BANP_HALF_LOG_2PI;
}

static double component_variance(const banp_mixture *mixture, int k, bool with_noise) {
    double variance = (double)mixture->variance[k] - (with_noise ? 0 : mixture->noise[k]);
    return BANP_MAX(variance, 0);
}

/* Weighted sums of the powers of value − origin. An origin near the mean keeps the variance's digits. */
typedef struct power_sums {
    double origin, weight, first, second;
} power_sums;

static void add_powers(power_sums *sums, double weight, double value, double variance) {
    double gap = value - sums->origin;
    sums->weight += weight;
    sums->first += weight * gap;
    sums->second += weight * (gap * gap + variance);
}

static banp_moments moments_of_powers(const power_sums *sums) {
    double shift = sums->first / sums->weight, variance = sums->second / sums->weight - shift * shift;
    banp_moments moments = {sums->origin + shift, variance < 0 ? 0 : sqrt(variance)};
    return moments;
}

/* Through a curved transform, each component is integrated by the trapezoid rule out to 6 deviations. On a
 * Gaussian weight that rule converges faster than any power of its step. */
static banp_moments transformed_moments(const banp_mixture *mixture, const banp_column *column,
                                        bool with_noise, double center) {
    const double step = 0.75, ratio = exp(-0.5 * step * step);
    power_sums sums = {banp_column_restore(column, center), 0, 0, 0};
    for (int k = 0; k < mixture->count; k++) {
        if (mixture->weight[k] < 1e-9F)
            continue;
        double spacing = step * sqrt(component_variance(mixture, k, with_noise));
        double weight = mixture->weight[k], fall = ratio;
        add_powers(&sums, weight, banp_column_restore(column, mixture->mean[k]), 0);
        for (int node = 1; node <= 8; node++) {
            weight *= fall; /* times exp(−½ (node · step)²) by now */
            fall *= ratio * ratio;
            add_powers(&sums, weight, banp_column_restore(column, mixture->mean[k] - node * spacing), 0);
            add_powers(&sums, weight, banp_column_restore(column, mixture->mean[k] + node * spacing), 0);
        }
    }
    return moments_of_powers(&sums);
}

banp_moments banp_mixture_moments(const banp_mixture *mixture, const banp_column *column, bool with_noise) {
    power_sums sums = {mixture->mean[0], 0, 0, 0};
    for (int k = 0; k < mixture->count; k++)
        add_powers(&sums, mixture->weight[k], mixture->mean[k], component_variance(mixture, k, with_noise));
    banp_moments moments = moments_of_powers(&sums);
    if (column->transform != BANP_UNBOUNDED)
        return transformed_moments(mixture, column, with_noise, moments.mean);
    moments.mean = column->center + column->scale * moments.mean;
    moments.std *= column->scale;
    return moments;
}

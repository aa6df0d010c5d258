/* Small arithmetic that the whole library uses. */
#ifndef BANP_BASE_NUMBERS_H
#define BANP_BASE_NUMBERS_H

#include <math.h>
#include <stddef.h>

#define BANP_PI 3.14159265358979323846
#define BANP_HALF_LOG_2PI 0.91893853320467274178

#define BANP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BANP_MAX(a, b) ((a) > (b) ? (a) : (b))
#define BANP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t banp_round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/* log Σ exp(values[i]) */
static inline double banp_log_sum_exp(const double *values, int count) {
    double largest = -INFINITY, sum = 0;
    for (int i = 0; i < count; i++)
        largest = BANP_MAX(largest, values[i]);
    if (isinf(largest))
        return largest;
    for (int i = 0; i < count; i++)
        sum += exp(values[i] - largest);
    return largest + log(sum);
}

static inline double banp_log_add_exp(double a, double b) {
    double larger = BANP_MAX(a, b);
    return isinf(larger) ? larger : larger + log1p(exp(-fabs(a - b)));
}

#endif

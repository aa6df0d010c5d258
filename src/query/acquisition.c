#include "query/acquisition.h"

enum { IMPROVEMENT_NODES = 24 };

static double normal_density(double z) {
    return exp(-0.5 * z * z - BANP_HALF_LOG_2PI);
}

/* Through a curved transform: the midpoint rule over the deviations, past `start`, that improve on `best`. */
static double transformed_improvement(const banp_column *column, double mean, double signed_std, double start,
                                      double best) {
    start = fmax(start, -5);
    double step = (sqrt(fmax(start, 0) * start + 25) - start) / IMPROVEMENT_NODES, sum = 0;
    for (int node = 0; node < IMPROVEMENT_NODES; node++) {
        double z = start + (node + 0.5) * step;
        sum += normal_density(z) * fabs(banp_column_restore(column, mean + signed_std * z) - best);
    }
    return sum * step;
}

double banp_mixture_improvement(const banp_mixture *mixture, const banp_column *column, double best,
                                double side) {
    double sum = 0, nearest = INFINITY, threshold = banp_column_standardise(column, best);
    for (int k = 0; k < mixture->count; k++) {
        if (mixture->weight[k] < 1e-12F)
            continue;
        double std = sqrt((double)mixture->variance[k]), z = side * (threshold - mixture->mean[k]) / std;
        nearest = fmin(nearest, z);
        sum += mixture->weight[k] *
               (column->transform == BANP_UNBOUNDED
                    ? column->scale * std * (normal_density(z) - z * banp_normal_cdf(-z))
                    : transformed_improvement(column, mixture->mean[k], side * std, z, best));
    }
    return sum > 1e-290 ? sum : -nearest;
}

double banp_mixture_information(const banp_mixture *mixture) {
    const banp_column standardised = {.scale = 1};
    double entropy = log(banp_mixture_moments(mixture, &standardised, true).std);
    if (!mixture->noise)
        return entropy + 0.5 + BANP_HALF_LOG_2PI;
    for (int k = 0; k < mixture->count; k++)
        entropy -= mixture->weight[k] > 0 ? 0.5 * mixture->weight[k] * logf(mixture->noise[k]) : 0;
    return entropy;
}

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

double banp_mixture_log_noise(const banp_mixture *mixture) {
    double sum = mixture->noise ? 0 : NAN;
    for (int k = 0; mixture->noise && k < mixture->count; k++)
        sum += mixture->weight[k] > 0 ? 0.5 * mixture->weight[k] * logf(mixture->noise[k]) : 0;
    return sum;
}

/* Where the noise is r times that at the best reading, the output's scale is taken to be stretched r times,
 * as a loss's is where training diverges. The spread there lies on the bad side. Undoing a stretch that grows
 * linearly narrows the spread by (1 − 1/r) / log r, and shrinks a gain by log r / (r − 1). */
double banp_mixture_improvement(const banp_mixture *mixture, const banp_column *column, double best,
                                double best_noise, double side) {
    double sum = 0, nearest = INFINITY, threshold = banp_column_standardise(column, best);
    double centre = banp_mixture_moments(mixture, &(banp_column){.scale = 1}, true).mean;
    double log_ratio = banp_mixture_log_noise(mixture) - log(best_noise);
    double narrowing =
        log_ratio > 1e-6 && side * (threshold - centre) > 0 ? -expm1(-log_ratio) / log_ratio : 1;
    for (int k = 0; k < mixture->count; k++) {
        if (mixture->weight[k] < 1e-12F)
            continue;
        double std = narrowing * sqrt((double)mixture->variance[k]),
               mean = centre + narrowing * (mixture->mean[k] - centre), z = side * (threshold - mean) / std;
        nearest = fmin(nearest, z);
        sum += mixture->weight[k] * (column->transform == BANP_UNBOUNDED
                                         ? column->scale * std * (normal_density(z) - z * banp_normal_cdf(-z))
                                         : transformed_improvement(column, mean, side * std, z, best));
    }
    sum *= narrowing < 1 ? exp(-log_ratio) / narrowing : 1;
    return sum > 1e-290 ? sum : -nearest;
}

double banp_mixture_information(const banp_mixture *mixture) {
    const banp_column standardised = {.scale = 1};
    double entropy = log(banp_mixture_moments(mixture, &standardised, true).std);
    return mixture->noise ? entropy - banp_mixture_log_noise(mixture) : entropy + 0.5 + BANP_HALF_LOG_2PI;
}

static const banp_discrete *curve_nodes(banp_predictive *predictive) {
    return banp_discrete_nodes(&predictive->table, &predictive->mixture, predictive->column, false);
}

static double rate_at(const banp_predictive *predictive, double link) {
    const banp_column *column = predictive->column;
    return banp_likelihood_of(column)->draw(column, 1, (link - column->center) / column->scale,
                                            sqrt(predictive->table.noise) / column->scale, NULL);
}

double banp_rate_mean(banp_predictive *predictive) {
    const banp_discrete *nodes = curve_nodes(predictive);
    double mean = 0;
    for (int i = 0; i < BANP_NODES; i++)
        mean += nodes->weight[i] * rate_at(predictive, nodes->link[i]);
    return mean;
}

/* The rate rises with the link, whose quantile lies between those of its two Gaussians. */
double banp_rate_quantile(banp_predictive *predictive, double level) {
    const banp_discrete *nodes = curve_nodes(predictive);
    double z = banp_normal_quantile(level), stds[2] = {sqrt(nodes->variance[0]), sqrt(nodes->variance[1])};
    double ends[2] = {nodes->mean[0] + z * stds[0], nodes->mean[1] + z * stds[1]};
    double low = fmin(ends[0], ends[1]), high = fmax(ends[0], ends[1]);
    for (int i = 0; i < 24; i++) {
        double middle = (low + high) / 2, cdf = 0;
        for (int g = 0; g < 2; g++)
            cdf += nodes->share[g] * banp_normal_cdf((middle - nodes->mean[g]) / stds[g]);
        *(cdf < level ? &low : &high) = middle;
    }
    return rate_at(predictive, low);
}

double banp_rate_improvement(banp_predictive *predictive, double best, double side) {
    const banp_discrete *nodes = curve_nodes(predictive);
    double gain = 0, gap = 0;
    for (int i = 0; i < BANP_NODES; i++) {
        double excess = nodes->weight[i] * side * (rate_at(predictive, nodes->link[i]) - best);
        gain += fmax(excess, 0);
        gap += excess;
    }
    return gain > 0 ? gain : gap;
}

static double coin_entropy(double chance) {
    return chance > 0 && chance < 1 ? -chance * log(chance) - (1 - chance) * log1p(-chance) : 0;
}

/* Exact for yes or no. For a count, as if it were Gaussian: ½ log of its variance over that given the curve.
 */
double banp_discrete_information(banp_predictive *predictive) {
    const banp_likelihood *likelihood = banp_likelihood_of(predictive->column);
    if (predictive->column->likelihood == BANP_BINARY) {
        double information = coin_entropy(banp_rate_mean(predictive));
        for (int i = 0; i < BANP_NODES; i++)
            information -=
                predictive->table.weight[i] * coin_entropy(rate_at(predictive, predictive->table.link[i]));
        return information;
    }
    double whole = likelihood->moments(predictive, true).std,
           curve = likelihood->moments(predictive, false).std;
    return whole > 0 ? -0.5 * log(fmax(1 - pow(curve / whole, 2), 1e-12)) : 0;
}

double banp_chance_within(banp_predictive *predictive, double low, double high) {
    const banp_likelihood *likelihood = banp_likelihood_of(predictive->column);
    double above = isinf(high) ? 1 : likelihood->cdf(predictive, high),
           below = isinf(low) ? 0 : banp_predictive_below(predictive, low);
    if (likelihood->discrete || below < 0.5)
        return fmax(above - below, 0);
    return fmax(
        banp_mixture_tail(&predictive->mixture, banp_column_standardise(predictive->column, low), true) -
            banp_mixture_tail(&predictive->mixture, banp_column_standardise(predictive->column, high), true),
        0);
}

/* A node stands for the rates up to those beside it, so that the chance is smooth in the inputs. */
double banp_rate_within(banp_predictive *predictive, double low, double high) {
    const banp_discrete *nodes = curve_nodes(predictive);
    double chance = 0;
    for (int i = 0; i < BANP_NODES; i++) {
        double half = fabsf(nodes->link[i] - nodes->link[i ^ 1]) / 2.0,
               first = rate_at(predictive, nodes->link[i] - half),
               last = rate_at(predictive, nodes->link[i] + half);
        chance +=
            nodes->weight[i] * (last > first ? fmax(fmin(last, high) - fmax(first, low), 0) / (last - first)
                                             : first >= low && first <= high);
    }
    return chance;
}

/* It is the integral, over d up to `best`, of the chance of lying within d of the aim. A narrow prediction
 * makes that a step, so the rule's nodes lie where the step may be. */
double banp_approach(banp_predictive *predictive, double aim, double best) {
    enum { NODES = 8 };
    bool discrete = banp_likelihood_of(predictive->column)->discrete;
    banp_moments moments = banp_likelihood_of(predictive->column)->moments(predictive, true);
    double distance = fabs(moments.mean - aim),
           first = discrete ? 0 : fmin(fmax(distance - 4 * moments.std, 0), best / 2),
           last = discrete ? best : fmin(distance + 4 * moments.std, best), sum = best - last;
    for (int node = 0; node < NODES; node++) {
        double d = first + (last - first) * (node + 0.5) / NODES;
        sum += (last - first) / NODES *
               (discrete ? banp_rate_within : banp_chance_within)(predictive, aim - d, aim + d);
    }
    return sum;
}

#include "likelihood/discrete.h"

#include "likelihood/saddlepoint.h"

/* A Gaussian's nodes are so many of its stds apart. */
#define SPACING 0.28
/* Far from the training inputs a variance grows without bound, and a rate's mean would follow its
 * exponential. A chance has bounds of its own. */
#define GREATEST_RATE_VARIANCE 9.0
#define GREATEST_VARIANCE 100.0
#define GREATEST_LINK 40.0
enum { HALF = BANP_NODES / 2, HERMITE_NODES = 7 };

/* Gauss–Hermite quadrature for the standard normal */
static const double hermite_nodes[HERMITE_NODES] = {0,
                                                    1.1544053947399682,
                                                    -1.1544053947399682,
                                                    2.3667594107345411,
                                                    -2.3667594107345411,
                                                    3.7504397177257425,
                                                    -3.7504397177257425};
static const double hermite_weights[HERMITE_NODES] = {
    0.45714285714285714, 0.24012317860501,    0.24012317860501,   0.030757123967586,
    0.030757123967586,   0.00054826885597222, 0.00054826885597222};

static double variance_of(const banp_mixture *mixture, int k, bool with_noise) {
    return BANP_MAX((double)mixture->variance[k] - (with_noise ? 0 : mixture->noise[k]), 0);
}

/* The wide components are those whose second moment about the mean is well above the mixture's. One on the
 * border is shared, so that predictions have no steps. */
static void reduce(banp_discrete *table, const banp_mixture *mixture, const banp_column *column,
                   bool with_noise) {
    const banp_column standardised = {.scale = 1};
    banp_moments all = banp_mixture_moments(mixture, &standardised, with_noise);
    double shares[2] = {1e-30, 1e-30}, firsts[2] = {0, 0}, seconds[2] = {0, 0}, noise = 0;
    for (int k = 0; k < mixture->count; k++) {
        double gap = mixture->mean[k] - all.mean, second = gap * gap + variance_of(mixture, k, with_noise);
        double wide = fmax(0, fmin(second / (all.std * all.std + 1e-300) - 1, 1));
        for (int g = 0; g < 2; g++) {
            double weight = mixture->weight[k] * (g ? wide : 1 - wide);
            shares[g] += weight;
            firsts[g] += weight * gap;
            seconds[g] += weight * second;
        }
        noise += mixture->weight[k] * mixture->noise[k];
    }
    double square = column->scale * column->scale,
           greatest = column->likelihood == BANP_COUNTS ? GREATEST_RATE_VARIANCE : GREATEST_VARIANCE;
    for (int g = 0; g < 2; g++) {
        double gap = firsts[g] / shares[g], mean = column->center + column->scale * (all.mean + gap);
        table->share[g] = shares[g] / (shares[0] + shares[1]);
        table->mean[g] = fmax(-GREATEST_LINK, fmin(mean, GREATEST_LINK));
        table->variance[g] = fmax(1e-12, fmin(square * (seconds[g] / shares[g] - gap * gap), greatest));
    }
    table->noise = square * noise;
}

banp_discrete *banp_discrete_nodes(banp_discrete *table, const banp_mixture *mixture,
                                   const banp_column *column, bool with_noise) {
    reduce(table, mixture, column, with_noise);
    table->has_cdf = false;
    double total = 0;
    for (int i = 0; i < BANP_NODES; i++) {
        double z = SPACING * (i % HALF - 0.5 * (HALF - 1));
        table->link[i] = (float)(table->mean[i / HALF] + z * sqrt(table->variance[i / HALF]));
        table->weight[i] = (float)table->share[i / HALF] * expf((float)(-0.5 * z * z));
        total += table->weight[i];
    }
    table->total = 0;
    for (int i = 0; i < BANP_NODES; i++)
        table->total += table->weight[i] /= (float)total;
    return table;
}

/* Newton's method, with a step that halves its limit whenever it turns back. */
static double find_mode(double y, double size, double mean, double variance, double *curvature) {
    double own = (y + 0.5) * (size - y + 0.5) / (size + 1), limit = 4, last = 0;
    double at = mean + (log((y + 0.5) / (size - y + 0.5)) - mean) * own * variance / (1 + own * variance);
    at = y == 0 ? fmin(at, mean) : at;
    for (int i = 0; i < 60; i++) {
        double chance = banp_logistic(at);
        *curvature = 1 / variance + size * chance * (1 - chance);
        double step = (y - size * chance - (at - mean) / variance) / *curvature;
        limit = step * last < 0 ? limit / 2 : fabs(last) >= limit ? 2 * limit : limit;
        at += last = fmax(-limit, fmin(step, limit));
        if (step * step * *curvature < 0.01)
            break;
    }
    return at;
}

/* Gauss–Hermite quadrature about the mode. */
banp_tilted banp_logistic_tilt(double y, double size, double mean, double variance) {
    double curvature = 1, mode = find_mode(y, size, mean, variance, &curvature), std = 1 / sqrt(curvature);
    double top = 0, sums[3] = {0, 0, 0};
    for (int i = 0; i < HERMITE_NODES; i++) {
        double z = hermite_nodes[i], at = mode + std * z;
        double height =
            y * at - size * banp_softplus(at) + (z * z - (at - mean) * (at - mean) / variance) / 2;
        top = i ? top : height;
        double mass = hermite_weights[i] * (i ? exp(height - top) : 1);
        sums[0] += mass;
        sums[1] += mass * z;
        sums[2] += mass * z * z;
    }
    double shift = sums[1] / sums[0];
    banp_tilted tilted = {top + log(sums[0] * std / sqrt(variance)), mode + std * shift,
                          (sums[2] / sums[0] - shift * shift) / curvature};
    return tilted;
}

double banp_expected_chance(double link, double std) {
    double sum = 0;
    for (int i = 0; i < HERMITE_NODES; i++)
        sum += hermite_weights[i] * banp_logistic(link + std * hermite_nodes[i]);
    return sum;
}

/* The log of a gamma variable has a variance of about 1 / its shape. */
void banp_discrete_start_cdf(banp_discrete *table, double shape) {
    double widest = fmax(table->variance[0], table->variance[1]);
    double needed = SPACING * SPACING * widest / 2 - 1 / shape;
    table->tabulated = needed * BANP_SMALL_COUNTS > 1 ? (int)(1 / needed) : BANP_SMALL_COUNTS;
    table->has_cdf = true;
    memset(table->cdf, 0, sizeof table->cdf);
}

void banp_discrete_add_node(banp_discrete *table, double first, double a, double b) {
    double sum = 0;
    for (int k = 0; k < table->tabulated; k++) {
        sum += first;
        table->cdf[k] += sum;
        first = first < 1e-280 ? 0 : first * BANP_MAX(a + b / (k + 1), 0);
    }
}

double banp_discrete_cdf(const banp_discrete *table, double k, double shape, double offset) {
    double small = table->tabulated ? table->cdf[(int)fmin(k, table->tabulated - 1)] / table->total : 0,
           sum = 0;
    for (int g = 0; g < 2 && k >= table->tabulated; g++)
        if (table->share[g] > 1e-20)
            sum += table->share[g] *
                   banp_gamma_ratio_tail(k + 1, shape, table->mean[g] + offset, table->variance[g]);
    return fmin(fmax(small, sum), 1);
}

/* Marsaglia and Tsang's method. */
double banp_draw_gamma(banp_random *random, double shape) {
    double boost = shape < 1 ? pow(banp_random_uniform(random), 1 / shape) : 1,
           d = shape + (shape < 1) - 1.0 / 3;
    for (;;) {
        double z = banp_random_normal(random), v = pow(1 + z / sqrt(9 * d), 3);
        if (v > 0 && !(log(banp_random_uniform(random)) > z * z / 2 + d * (1 - v + log(v))))
            return boost * d * v;
    }
}

/* Both go by the time of a middle event, until few are left to count one by one. */
double banp_draw_binomial(banp_random *random, double trials, double chance) {
    double count = 0;
    while (trials > 16) {
        double rank = floor(trials / 2) + 1, before = banp_draw_gamma(random, rank);
        double time = before / (before + banp_draw_gamma(random, trials + 1 - rank));
        count += time < chance ? rank : 0;
        trials = time < chance ? trials - rank : rank - 1;
        chance = time < chance ? (chance - time) / (1 - time) : chance / time;
    }
    for (int i = 0; i < (int)trials; i++)
        count += banp_random_uniform(random) < chance;
    return count;
}

double banp_draw_poisson(banp_random *random, double mean) {
    double count = 0;
    while (mean > 16) {
        double rank = floor(mean * 7 / 8), time = banp_draw_gamma(random, rank);
        if (time > mean)
            return count + banp_draw_binomial(random, rank - 1, mean / time);
        count += rank;
        mean -= time;
    }
    while ((mean += log(banp_random_uniform(random))) > 0)
        count++;
    return count;
}

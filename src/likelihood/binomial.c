/* Successes out of so many trials, by the logit link. The noise ε of each reading gives overdispersion. */
#include "likelihood/likelihood.h"

static const char *fault(const banp_column *column, double y, double trials) {
    (void)column;
    if (!banp_is_count(trials))
        return "needs a number of trials that is a whole number from 0 to 16,777,216";
    return isnan(y) || (banp_is_count(y) && y <= trials)
               ? NULL
               : "is not a whole number from 0 to its number of trials";
}

static banp_tilted tilt_link(double y, double trials, double mean, double variance) {
    banp_tilted tilted = banp_logistic_tilt(y, trials, mean, variance);
    tilted.log_evidence +=
        banp_log_gamma(trials + 1) - banp_log_gamma(y + 1) - banp_log_gamma(trials - y + 1);
    return tilted;
}

/* The reading tells of f + ε, and f takes its share of the change. */
static banp_tilted tilt(const banp_observation *reading, double mean, double variance, double noise) {
    double scale = reading->column->scale, total = variance + noise, share = variance / total;
    double link = reading->column->center + scale * mean;
    banp_tilted tilted = tilt_link(reading->y, reading->companion, link, scale * scale * total);
    tilted.mean = mean + share * (tilted.mean - link) / scale;
    tilted.variance = share * (noise + share * tilted.variance / (scale * scale));
    return tilted;
}

static double log_glitch(const banp_observation *reading, double mean) {
    (void)mean;
    return -log(reading->companion + 1) - BANP_DISCRETE_GLITCH_COST;
}

static banp_discrete *nodes_of(banp_predictive *predictive, bool with_noise) {
    return banp_discrete_nodes(&predictive->table, &predictive->mixture, predictive->column, with_noise);
}

static banp_moments moments(banp_predictive *predictive, bool with_noise) {
    const banp_discrete *table = nodes_of(predictive, with_noise);
    double trials = predictive->companion, mean = 0, square = 0;
    for (int i = 0; i < BANP_NODES; i++) {
        double chance = with_noise ? banp_logistic(table->link[i])
                                   : banp_expected_chance(table->link[i], sqrt(table->noise));
        mean += table->weight[i] * chance;
        square += table->weight[i] * chance * chance;
    }
    double variance = trials * trials * (square - mean * mean) + (with_noise ? trials * (mean - square) : 0);
    banp_moments found = {trials * mean, sqrt(fmax(variance, 0))};
    return found;
}

static double log_density(banp_predictive *predictive, double y) {
    const banp_discrete *table = nodes_of(predictive, true);
    double terms[2];
    for (int g = 0; g < 2; g++)
        terms[g] = log(table->share[g]) +
                   tilt_link(y, predictive->companion, table->mean[g], table->variance[g]).log_evidence;
    return fmin(banp_log_sum_exp(terms, 2), 0);
}

static void tabulate(banp_discrete *table, double trials) {
    banp_discrete_start_cdf(table, INFINITY);
    for (int i = 0; i < BANP_NODES; i++) {
        double link = table->link[i], odds = exp(link);
        banp_discrete_add_node(table, table->weight[i] * exp(-trials * banp_softplus(link)), -odds,
                               (trials + 1) * odds);
    }
}

static double cdf(banp_predictive *predictive, double y) {
    double trials = predictive->companion, k = floor(y);
    if (!(k >= 0 && k < trials))
        return isnan(k) ? NAN : k >= 0;
    banp_discrete *table = &predictive->table;
    if (!table->has_cdf)
        tabulate(nodes_of(predictive, true), trials);
    return banp_discrete_cdf(table, k, trials - k, 0);
}

static double draw(const banp_column *column, double trials, double f, double noise_std,
                   banp_random *random) {
    double link = column->center + column->scale * f, std = column->scale * noise_std;
    if (random)
        return banp_draw_binomial(random, trials, banp_logistic(link + std * banp_random_normal(random)));
    return trials * banp_expected_chance(link, std);
}

const banp_likelihood banp_binomial = {"binomial", true,        fault, tilt, log_glitch,
                                       moments,    log_density, cdf,   draw};

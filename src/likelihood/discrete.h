/* Numerical integration over f, for the likelihoods of whole numbers. Everything is on the link's scale. */
#ifndef BANP_LIKELIHOOD_DISCRETE_H
#define BANP_LIKELIHOOD_DISCRETE_H

#include "base/random.h"
#include "likelihood/mixture.h"

enum { BANP_NODES = 64, BANP_SMALL_COUNTS = 24 };

/* A glitch of whole numbers is this much rarer than one of a measurement, in nats: their own noise is already
 * skewed and wide. */
#define BANP_DISCRETE_GLITCH_COST 8.0

/* A mixture, reduced to two Gaussians for its narrow and its wide components, and then to nodes. */
typedef struct banp_discrete {
    bool has_cdf;
    double share[2], mean[2], variance[2];
    double noise; /* the mixture's mean v */
    float link[BANP_NODES], weight[BANP_NODES];
    double total;  /* of the weights, which rounding keeps from 1 */
    int tabulated; /* the counts in `cdf` */
    double cdf[BANP_SMALL_COUNTS];
} banp_discrete;

/* Fills in all but the CDF, and returns `table`. The Gaussians include the noise or leave it out. */
banp_discrete *banp_discrete_nodes(banp_discrete *table, const banp_mixture *mixture,
                                   const banp_column *column, bool with_noise);

/* Conditions η ~ N(mean, variance) on the likelihood exp(y η) / (1 + exp η)^size. */
banp_tilted banp_logistic_tilt(double y, double size, double mean, double variance);

/* E logistic(link + ε), where ε is normal with this std. */
double banp_expected_chance(double link, double std);

/* Begins the CDF of the small counts: those whose own noise, by a gamma of this shape, covers the gaps
 * between the nodes. */
void banp_discrete_start_cdf(banp_discrete *table, double shape);

/* Adds a node's probabilities of 0, 1, …, which begin with `first` and go on as p_k = (a + b / k) p_{k−1}. */
void banp_discrete_add_node(banp_discrete *table, double first, double a, double b);

/* P(reading ≤ k): from the table, and past it as P(log(G_{k+1} / G_shape) > link + offset) for gamma
 * variables G of those shapes, which is the form of both CDFs. */
double banp_discrete_cdf(const banp_discrete *table, double k, double shape, double offset);

/* Random numbers with these distributions. The gamma has a scale of 1. */
double banp_draw_gamma(banp_random *random, double shape);
double banp_draw_poisson(banp_random *random, double mean);
double banp_draw_binomial(banp_random *random, double trials, double chance);

#endif

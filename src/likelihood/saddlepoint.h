/* The tail of a log-ratio of gamma variables, in the same few steps for shapes of any size. */
#ifndef BANP_LIKELIHOOD_SADDLEPOINT_H
#define BANP_LIKELIHOOD_SADDLEPOINT_H

/* P(log(G_a / G_b) > η), for gamma variables of the shapes a and b and η ~ N(mean, variance). */
double banp_gamma_ratio_tail(double a, double b, double mean, double variance);

#endif

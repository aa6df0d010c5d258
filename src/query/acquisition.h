/* What a measurement at a point is worth. */
#ifndef BANP_QUERY_ACQUISITION_H
#define BANP_QUERY_ACQUISITION_H

#include "likelihood/likelihood.h"

/* E max(side · (reading − best), 0) in the user's units; `side` is 1 to maximise and −1 to minimise. Where
 * that underflows it is minus the deviations to `best`, so that hopeless points still rank. `best_noise` is
 * the standardised deviation of the noise at the best reading, or NaN. */
double banp_mixture_improvement(const banp_mixture *mixture, const banp_column *column, double best,
                                double best_noise, double side);

/* The entropy of a Gaussian with the mixture's variance, less the mean entropy of its noise if that is known.
 */
double banp_mixture_information(const banp_mixture *mixture);

/* The rest are for a discrete output. Its rate is the reading to expect of one trial or one unit of exposure,
 * given the curve: for yes or no, the chance. */
double banp_rate_mean(banp_predictive *predictive);
double banp_rate_quantile(banp_predictive *predictive, double level);

/* E max(side · (rate − best), 0); where that is 0, minus the mean's distance from `best`. */
double banp_rate_improvement(banp_predictive *predictive, double best, double side);

/* What a reading tells of the curve, in nats. */
double banp_discrete_information(banp_predictive *predictive);

/* P(low ≤ reading ≤ high), and the same of a rate. */
double banp_chance_within(banp_predictive *predictive, double low, double high);
double banp_rate_within(banp_predictive *predictive, double low, double high);

/* E max(best − |value − aim|, 0), where the value is a reading or else a rate. */
double banp_approach(banp_predictive *predictive, double aim, double best);

/* The mean log of the noise's deviation, or NaN if the model cannot tell its noise. */
double banp_mixture_log_noise(const banp_mixture *mixture);

#endif

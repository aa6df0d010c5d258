/* What a measurement at a point is worth. */
#ifndef BANP_QUERY_ACQUISITION_H
#define BANP_QUERY_ACQUISITION_H

#include "likelihood/mixture.h"

/* E max(side · (reading − best), 0) in the user's units; `side` is 1 to maximise and −1 to minimise. Where
 * that underflows it is minus the deviations to `best`, so that hopeless points still rank. */
double banp_mixture_improvement(const banp_mixture *mixture, const banp_column *column, double best,
                                double side);

/* The entropy of a Gaussian with the mixture's variance, less the mean entropy of its noise if that is known.
 */
double banp_mixture_information(const banp_mixture *mixture);

#endif

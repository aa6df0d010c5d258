/* Fitting the wide Gaussian of a prediction to held-out tasks. */
#ifndef BANP_MODELS_FULL_TAILS_H
#define BANP_MODELS_FULL_TAILS_H

#include "train/fit.h"

/* Sets its weight and its std, the same in every member. The held-out episodes count as `evidence` readings.
 */
banp_status banp_tails_calibrate(const banp_run *run, banp_fit *fits, int count, double evidence,
                                 banp_error *error);

/* Sets one entry of every member's tails. */
void banp_tails_set(banp_fit *fits, int count, int field, double value);

#endif

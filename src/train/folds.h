/* Holding tasks out for validation. */
#ifndef BANP_TRAIN_FOLDS_H
#define BANP_TRAIN_FOLDS_H

#include "train/fit.h"

/* Gives each fit about `share` of the tasks for validation, the next ones in one shuffled order, and the rest
 * for training; unless the share is 0, at least one of each. The tasks of a group stay together, unless there
 * is only one group. A generator's sample is held out whole. A run that continues from a model holds out
 * only tasks that this model never saw, and none if there are fewer than two.
 *
 * The lists point into `*order`, which the caller frees even if this fails. */
banp_status banp_folds_assign(banp_run *run, double share, uint64_t seed, banp_fit *fits, int count,
                              size_t **order, banp_error *error);

#endif

/* Holding tasks out for validation. */
#ifndef BANP_TRAIN_SPLIT_H
#define BANP_TRAIN_SPLIT_H

#include "train/fit.h"

typedef struct banp_split {
    size_t *order; /* all the tasks, shuffled; the caller frees it */
    banp_task_list training, validation;
} banp_split;

/* Holds out about `share` of the tasks, and at least one unless that is 0. The tasks of a group stay
 * together, unless there is only one group. A generator's sample is held out whole. */
banp_status banp_split_create(const banp_run *run, double share, uint64_t seed, banp_split *split,
                              banp_error *error);

#endif

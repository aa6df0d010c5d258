/* Sharing a step among processes. Each takes a run of the shards, and the gradients are summed in the shards'
 * order, so the result is that of one process. Every function also takes NULL for "one process". */
#ifndef BANP_TRAIN_RANKS_H
#define BANP_TRAIN_RANKS_H

#include "train/trainer.h"

bool banp_ranks_own_shard(const banp_ranks *ranks, const banp_trainer *trainer, int shard);

/* Gives every process all the shards' losses, and gradients that sum to the batch's. */
banp_status banp_ranks_exchange(const banp_run *run, banp_trainer *trainer, banp_error *error);

/* *flag becomes true everywhere if it is true anywhere. */
banp_status banp_ranks_any(const banp_ranks *ranks, bool *flag, banp_error *error);

banp_status banp_ranks_broadcast(const banp_ranks *ranks, void *bytes, size_t size, int root,
                                 banp_error *error);

#endif

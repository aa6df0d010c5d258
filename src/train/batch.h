/* A step's batch, shard by shard. Each episode is a function of the fit's seed, the step and its place. */
#ifndef BANP_TRAIN_BATCH_H
#define BANP_TRAIN_BATCH_H

#include "train/trainer.h"

/* The doubles in one generated task; 0 without a generator. */
size_t banp_raw_task_size(const banp_run *run);

/* Has the generator fill a shard's part of trainer->raw. False if it asks to stop. */
bool banp_shard_generate(const banp_run *run, const banp_trainer *trainer, int shard);

/* Sets the shard's loss and gradient. */
void banp_shard_run(const banp_run *run, const banp_trainer *trainer, int shard, banp_arena arena);

#endif

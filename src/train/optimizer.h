/* Adam, with its schedule, clipping and recovery from steps that are not finite. */
#ifndef BANP_TRAIN_OPTIMIZER_H
#define BANP_TRAIN_OPTIMIZER_H

#include "train/trainer.h"

/* Cuts the trained tensors into chunks, and returns their number. `chunks` may be NULL. */
int banp_chunks_list(const banp_fit *fit, banp_chunk *chunks);

void banp_mirrors_refresh(const banp_run *run, const banp_trainer *trainer);

/* A step, in order: sum each chunk's gradients, plan the update, and update each chunk. */
void banp_chunk_sum(const banp_run *run, const banp_trainer *trainer, int chunk);
void banp_update_plan(const banp_run *run, banp_trainer *trainer);
void banp_chunk_update(const banp_run *run, const banp_trainer *trainer, int chunk);

#endif

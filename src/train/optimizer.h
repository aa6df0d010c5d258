/* Adam, with its schedule, clipping and recovery from steps that are not finite. */
#ifndef BANP_TRAIN_OPTIMIZER_H
#define BANP_TRAIN_OPTIMIZER_H

#include "train/trainer.h"

/* Cuts the trained tensors into chunks, and returns their number. `chunks` may be NULL. */
int banp_chunks_list(const banp_fit *fit, banp_chunk *chunks);

void banp_mirrors_refresh(const banp_run *run, const banp_trainer *trainer);

/* A step, in order: sum each chunk's gradients, plan the update, and do each of its parts. */
void banp_chunk_sum(const banp_run *run, const banp_trainer *trainer, int chunk);
void banp_update_plan(const banp_run *run, banp_trainer *trainer);
int banp_update_parts(const banp_trainer *trainer);
void banp_update_run(const banp_run *run, const banp_trainer *trainer, int part);

/* Rollbacks have not helped, so the fit ends with the kept weights. */
bool banp_update_hopeless(const banp_fit_state *state);

#endif

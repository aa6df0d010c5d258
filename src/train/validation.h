/* Scoring a member on fixed episodes of its held-out tasks, by the code that makes predictions. */
#ifndef BANP_TRAIN_VALIDATION_H
#define BANP_TRAIN_VALIDATION_H

#include "train/trainer.h"

/* Draws an episode and predicts its targets, all in the arena. False if its context cannot be conditioned on.
 */
bool banp_validation_predict(const banp_run *run, const banp_trainer *trainer, int episode,
                             banp_points *targets, banp_components *components, banp_arena *arena);

/* Sets trainer->verdicts[episode]. Coverage costs a second pass, so it is NaN unless asked for. */
void banp_validation_run(const banp_run *run, const banp_trainer *trainer, int episode, bool with_coverage,
                         banp_arena arena);

/* The mean of the verdicts. */
banp_verdict banp_validation_verdict(const banp_trainer *trainer);

#endif

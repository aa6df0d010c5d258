/* Scoring a member on fixed episodes of its held-out tasks, by the code that makes predictions. */
#ifndef BANP_TRAIN_VALIDATION_H
#define BANP_TRAIN_VALIDATION_H

#include "train/trainer.h"

/* Sets trainer->verdicts[episode]. Coverage costs a second pass, so it is NaN unless asked for. */
void banp_validation_run(const banp_run *run, const banp_trainer *trainer, int episode, bool with_coverage,
                         banp_arena arena);

/* The mean of the verdicts. */
banp_verdict banp_validation_verdict(const banp_trainer *trainer);

/* What turns the points' summed log-density from standardised units into the user's. */
double banp_points_log_jacobian(const banp_schema *schema, banp_points points);

#endif

/* Running the episodes of one task. */
#ifndef BANP_EVAL_EPISODES_H
#define BANP_EVAL_EPISODES_H

#include "eval/plan.h"

/* One thread's posterior and buffers. */
typedef struct banp_scorer banp_scorer;

banp_status banp_scorer_create(const banp_plan *plan, const banp_model *model, banp_scorer **scorer,
                               banp_error *error);
void banp_scorer_free(banp_scorer *scorer);

/* Fills measures[banp_measure_count]. */
banp_status banp_scorer_run(banp_scorer *scorer, size_t task, banp_measure *measures, banp_error *error);

#endif

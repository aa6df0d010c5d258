/* Running the episodes of one task. */
#ifndef BANP_EVAL_EPISODES_H
#define BANP_EVAL_EPISODES_H

#include "base/parallel.h"
#include "eval/plan.h"
#include "query/outliers.h"

/* Fills measures[banp_measure_count] from all the episodes of a task, and *outliers from its fixed context.
 */
banp_status banp_task_score(const banp_plan *plan, const banp_model *model, size_t task, banp_worker *worker,
                            banp_measure *measures, banp_outliers *outliers, banp_error *error);

#endif

/* Turning the measures of tasks into means with standard errors. */
#ifndef BANP_EVAL_TOTALS_H
#define BANP_EVAL_TOTALS_H

#include "eval/plan.h"
#include "query/outliers.h"

typedef struct banp_totals banp_totals;

/* NULL when memory runs out. The plan must outlive them. */
banp_totals *banp_totals_create(const banp_plan *plan);
void banp_totals_free(banp_totals *totals);

/* The tasks of a group must come one after another. `seen`: the model was trained on this one.
 * `outliers` are those of its fixed context. */
void banp_totals_add(banp_totals *totals, size_t task, const banp_measure *measures, bool seen,
                     banp_outliers outliers);

/* Fails if no task had an episode. */
banp_status banp_totals_finish(banp_totals *totals, banp_evaluation **evaluation, banp_error *error);

#endif

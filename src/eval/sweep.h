/* Scoring many tasks on several threads. */
#ifndef BANP_EVAL_SWEEP_H
#define BANP_EVAL_SWEEP_H

#include "eval/totals.h"

/* Adds the listed tasks to `totals`, in the order given. */
banp_status banp_sweep(const banp_plan *plan, const banp_model *model, const size_t *tasks, size_t count,
                       banp_totals *totals, banp_error *error);

#endif

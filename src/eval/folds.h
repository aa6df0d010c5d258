/* The training tasks of one fold of a cross-validation. */
#ifndef BANP_EVAL_FOLDS_H
#define BANP_EVAL_FOLDS_H

#include "table/data.h"

/* Copies tasks[count] of `data` to *subset, with a schema fitted to them alone. `data` may have that of a
 * model that saw all of it, so what training chose by itself is open again. */
banp_status banp_fold_tasks(const banp_data *data, const size_t *tasks, size_t count, banp_data **subset,
                            banp_error *error);

#endif

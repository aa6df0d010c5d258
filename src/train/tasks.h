/* Tasks as training reads them. */
#ifndef BANP_TRAIN_TASKS_H
#define BANP_TRAIN_TASKS_H

#include "base/order.h"
#include "table/data.h"

/* Standardised tasks, without the rows whose outputs are all blank. None is empty. */
typedef struct banp_tasks {
    size_t count;
    size_t *offsets; /* task t is rows offsets[t] .. offsets[t + 1] − 1, sorted along a forecast's column */
    size_t *origins; /* its index in the data */
    size_t longest;
    float *x, *y; /* [rows, feature_count], [rows, output_count] */
} banp_tasks;

typedef struct banp_task_list {
    const size_t *tasks; /* indices into a banp_tasks */
    size_t count;
} banp_task_list;

/* One task in the user's units. */
typedef struct banp_raw_task {
    const double *x, *y;
    size_t rows;
} banp_raw_task;

/* Standardises the rows that have an output into x and y, and returns their number. With `along` ≥ 0 they are
 * sorted by that input, using keys[task.rows]. */
size_t banp_task_standardise(const banp_schema *schema, banp_raw_task task, int along, banp_sort_key *keys,
                             float *x, float *y);

/* Free the tasks even if this fails. */
banp_status banp_tasks_create(const banp_data *data, int along, banp_tasks *tasks, banp_error *error);
void banp_tasks_free(banp_tasks *tasks);

#endif

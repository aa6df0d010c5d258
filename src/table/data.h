/* Ragged tasks in the user's units. */
#ifndef BANP_TABLE_DATA_H
#define BANP_TABLE_DATA_H

#include "banp/data.h"
#include "likelihood/transform.h"
#include "table/dictionary.h"

struct banp_data {
    banp_schema *schema;
    size_t task_count;
    size_t *offsets; /* task t is rows offsets[t] .. offsets[t + 1] − 1 */
    char **names;    /* of the tasks; `lookup` owns them */
    double *x;       /* [rows, input_count] */
    double *y;       /* [rows, output_count], NaN where blank */
    size_t *rows;    /* where each row was in its table, or NULL */
    size_t *groups;  /* of each task, below group_count; NULL without a group column */
    size_t group_count;
    banp_dictionary group_names; /* empty in a subset */
    banp_omission *omissions;
    size_t omission_count;
    banp_dictionary lookup;
    int threads; /* that may work on it: its table's, or 1 */
};

/* Room for tasks and rows, with a copy of the schema. Add the tasks in order, and fill x and y. */
banp_status banp_data_allocate(const banp_schema *schema, size_t tasks, size_t rows, banp_data **data,
                               banp_error *error);
banp_status banp_data_add_task(banp_data *data, const char *name, size_t rows, banp_error *error);

/* Fills the blanks in inputs that are constant within a task from the task's other rows. */
void banp_data_spread_constants(banp_data *data);

/* Returns `status`, and frees *data unless that is BANP_OK. */
banp_status banp_data_keep(banp_data **data, banp_status status);

#endif

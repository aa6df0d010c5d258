/* Gathering a table's rows into tasks. */
#ifndef BANP_TABLE_GATHER_H
#define BANP_TABLE_GATHER_H

#include "models/history.h"
#include "models/points.h"
#include "table/data.h"
#include "table/table.h"

#include <math.h>

/* A table's rows as points, in the table's order. */
typedef struct banp_reading {
    const banp_table *table;
    const banp_schema *schema;
    double *x, *y;
    int task, group;   /* columns of the table, or −1 */
    bool needs_inputs; /* leave out the rows that are incomplete */
    bool loners;       /* a task whose group is blank is one of its own */
    bool for_training; /* leave out those with no output too, and sort tasks and rows */
} banp_reading;

/* Finds the group column, unless it is NULL, and makes room for x and y, which the caller frees in any case.
 */
banp_status banp_reading_prepare(banp_reading *reading, const char *group, banp_error *error);

typedef enum banp_row_fate { BANP_ROW_KEPT, BANP_ROW_BLANK_INPUT, BANP_ROW_NO_OUTPUT } banp_row_fate;

static inline banp_row_fate banp_reading_fate(const banp_reading *reading, size_t row) {
    size_t inputs = (size_t)reading->schema->input_count, outputs = (size_t)reading->schema->output_count;
    bool no_output = reading->for_training, blank_input = false;
    for (size_t j = 0; no_output && j < outputs; j++)
        no_output = isnan(reading->y[row * outputs + j]);
    no_output = no_output && !banp_row_has_event(reading->schema, reading->x + row * inputs);
    for (size_t i = 0; i < inputs; i++)
        blank_input |= isnan(reading->x[row * inputs + i]) != 0;
    blank_input = blank_input && banp_row_is_incomplete(reading->schema, reading->x + row * inputs);
    return no_output                              ? BANP_ROW_NO_OUTPUT
           : blank_input && reading->needs_inputs ? BANP_ROW_BLANK_INPUT
                                                  : BANP_ROW_KEPT;
}

typedef struct banp_keyed_row {
    uint64_t key;
    size_t row;
} banp_keyed_row;

/* Sorts rows[count] by their values, with room[2 · count]. */
void banp_reading_sort(const banp_reading *reading, size_t *rows, size_t count, banp_keyed_row *room);

/* Lists in `data` the rows that the reading leaves out. */
banp_status banp_reading_list_omissions(const banp_reading *reading, banp_data *data, banp_error *error);

banp_status banp_reading_gather(const banp_reading *reading, banp_data **data, banp_error *error);

#endif

/* Accounting for the rows that reading a table leaves out. */
#include "base/error.h"
#include "table/gather.h"
#include "table/schema.h"

#include <stdio.h>
#include <stdlib.h>

/* The column to blame for a row that is left out: its first blank input, or else the first output. */
static int blamed_column(const banp_reading *reading, size_t row, banp_row_fate fate) {
    int inputs = reading->schema->input_count, column = fate == BANP_ROW_NO_OUTPUT ? inputs : 0;
    while (column < inputs && (!isnan(reading->x[row * (size_t)inputs + (size_t)column]) ||
                               !banp_input_counts(reading->schema, column)))
        column++;
    return column;
}

static void describe(const banp_reading *reading, size_t row, banp_omission *omission) {
    const banp_table *table = reading->table;
    char buffer[BANP_TEXT_SIZE], cause[128], task[96] = "";
    if (omission->cause == BANP_BLANK_INPUT)
        (void)snprintf(cause, sizeof cause, "with a blank input, '%.64s'", omission->column);
    else
        (void)snprintf(cause, sizeof cause, "with no output, '%.64s'%s", omission->column,
                       reading->schema->output_count > 1 ? " or another" : "");
    const char *name = reading->task >= 0 ? banp_table_text(table, row, reading->task, buffer) : "";
    if (*name)
        (void)snprintf(task, sizeof task, " in task '%.64s'", name);
    bool one = omission->rows == 1;
    (void)snprintf(omission->message, sizeof omission->message, "%.200s: left out %zu %s %s (%s%s %zu%s)",
                   table->name, omission->rows, one ? "row" : "rows", cause, one ? "" : "such as ",
                   table->lines ? "line" : "row", omission->line, task);
}

banp_status banp_reading_list_omissions(const banp_reading *reading, banp_data *data, banp_error *error) {
    const banp_schema *schema = data->schema;
    size_t rows[BANP_MAX_INPUTS + 1] = {0}, first[BANP_MAX_INPUTS + 1] = {0}, count = 0;
    for (size_t row = 0; row < reading->table->row_count; row++) {
        banp_row_fate fate = banp_reading_fate(reading, row);
        if (fate == BANP_ROW_KEPT)
            continue;
        int column = blamed_column(reading, row, fate);
        if (rows[column]++ == 0) {
            first[column] = row;
            count++;
        }
    }
    if (!(data->omissions = calloc(count + 1, sizeof *data->omissions)))
        return BANP_FAIL_MEMORY(error);
    for (int i = 0; i <= schema->input_count; i++) {
        if (!rows[i])
            continue;
        banp_omission *omission = &data->omissions[data->omission_count++];
        bool input = i < schema->input_count;
        *omission = (banp_omission){.cause = input ? BANP_BLANK_INPUT : BANP_NO_OUTPUT,
                                    .column = input ? schema->inputs[i].name : schema->outputs[0].name,
                                    .rows = rows[i],
                                    .line = banp_table_line(reading->table, first[i])};
        describe(reading, first[i], omission);
    }
    return BANP_OK;
}

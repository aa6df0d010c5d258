/* What a reading takes from the other cells of its row: whether it is a limit, and whether it is possible. */
#include "base/error.h"
#include "likelihood/likelihood.h"
#include "table/binary.h"
#include "table/notation.h"
#include "table/schema.h"
#include "table/table.h"

/* In the column, 1 is below and −1 above. */
static banp_status read_side(const banp_table *table, size_t row, int place, int *side, banp_error *error) {
    char buffer[BANP_TEXT_SIZE];
    const char *text = banp_table_text(table, row, place, buffer);
    double mark = 0;
    if (!banp_number_read(text, table->notation.decimal, &mark))
        mark = banp_text_is_blank(text, true) ? 0
               : banp_text_truth(text) < 0    ? NAN
                                              : (double)banp_text_truth(text);
    if (mark != 0 && fabs(mark) != 1)
        return BANP_FAIL_CELL(table, row, place, error,
                              "'%.64s' is not 1 for a reading below its limit, -1 for one above, or 0", text);
    *side = -(int)mark;
    return BANP_OK;
}

static banp_status censor(const banp_table *table, size_t row, int place, int marks, double *y,
                          banp_error *error) {
    int side = 0, own = banp_censoring(*y, NULL);
    BANP_TRY(read_side(table, row, marks, &side, error));
    if (!side || side == own)
        return BANP_OK;
    char buffer[BANP_TEXT_SIZE];
    if (own || isnan(*y))
        return BANP_FAIL_CELL(table, row, place, error,
                              "'%s' marks the reading as %s a limit, which belongs here in place of '%.64s'",
                              table->columns[marks].name, side < 0 ? "below" : "above",
                              banp_table_text(table, row, place, buffer));
    *y = banp_limit(*y, side);
    return BANP_OK;
}

/* A row whose trials or exposure is blank is left out, or gets them from its context. */
static banp_status check(const banp_table *table, size_t row, const banp_column *output, int place,
                         int companion_place, double y, double companion, banp_error *error) {
    const banp_likelihood *likelihood = banp_likelihood_of(output);
    const char *fault =
        output->companion && isnan(companion) ? NULL : likelihood->fault(output, y, companion);
    if (!fault)
        return BANP_OK;
    char buffer[BANP_TEXT_SIZE];
    if (likelihood->fault(output, NAN, companion))
        return BANP_FAIL_CELL(table, row, companion_place, error, "with '%.64s' here, '%s' %s",
                              banp_table_text(table, row, companion_place, buffer), output->name, fault);
    return BANP_FAIL_CELL(table, row, place, error, "'%.64s' %s", banp_table_text(table, row, place, buffer),
                          fault);
}

banp_status banp_cells_finish_output(const banp_cells *cells, int output, size_t begin, size_t end,
                                     banp_error *error) {
    const banp_schema *schema = cells->schema;
    const banp_column *column = &schema->outputs[output];
    int place = cells->y ? cells->places->column[schema->input_count + output] : -1;
    int companion_place = cells->x && column->companion ? cells->places->column[column->companion - 1] : -1;
    int marks = place >= 0 && column->censored ? banp_table_find(cells->table, column->censored) : -1;
    bool unnumbered = column->likelihood == BANP_BINARY && column->scale == 0; /* any two numbers will do */
    bool checks =
        companion_place >= 0 || (place >= 0 && column->likelihood != BANP_CONTINUOUS && !unnumbered);
    for (size_t row = begin; row < end && (checks || marks >= 0); row++) {
        double blank = NAN,
               *y = place < 0 ? &blank : &cells->y[row * (size_t)schema->output_count + (size_t)output];
        double companion = companion_place < 0
                               ? NAN
                               : banp_companion_of(column, cells->x + row * (size_t)schema->input_count);
        if (marks >= 0)
            BANP_TRY(censor(cells->table, row, place, marks, y, error));
        if (checks)
            BANP_TRY(check(cells->table, row, column, place, companion_place, *y, companion, error));
    }
    return BANP_OK;
}

#include "result.h"

#include "table/notation.h"

#include <math.h>

void csv_put_result_header(output *out, const banp_result *result) {
    for (int c = 0; c < banp_result_column_count(result); c++)
        csv_put_text(out, banp_result_column_at(result, c)->name);
    csv_end_row(out);
}

/* As the file has it. A number that it spelt another way, as with a decimal comma, is written as it was read,
 * so that the result has one notation. */
static void put_echo(output *out, const banp_result_column *column, size_t row, const banp_table *points) {
    char buffer[BANP_TEXT_SIZE];
    const char *text = banp_table_text(points, column->source_rows[row], column->source_column, buffer);
    double value = column->type == BANP_RESULT_NUMBER ? column->values[row] : NAN, spelt = 0;
    if (isnan(value) || !*text || (banp_number_parse(text, &spelt) && spelt == value))
        csv_put_text(out, text);
    else
        csv_put_number(out, value);
}

static void put_value(output *out, const banp_result *result, const banp_result_column *column, size_t row) {
    double value = column->values[row];
    if (isnan(value) || (column->open_ended && isinf(value)))
        csv_put_text(out, "");
    else if (column->type == BANP_RESULT_CATEGORY)
        csv_put_text(out, column->levels[(size_t)value]);
    else if (column->type == BANP_RESULT_DATE)
        csv_put_value(out, &(banp_column){.kind = BANP_DATE}, value);
    else if (column->type == BANP_RESULT_DURATION)
        csv_put_value(out, &(banp_column){.kind = BANP_DURATION}, value);
    else if (column->scale_column >= 0)
        csv_put_rounded(out, value, fabs(banp_result_column_at(result, column->scale_column)->values[row]));
    else if (column->scale > 0)
        csv_put_rounded(out, value, column->scale);
    else
        csv_put_number(out, value);
}

void csv_put_result_rows(output *out, const banp_result *result, const banp_table *points) {
    int columns = banp_result_column_count(result);
    for (size_t row = 0, rows = banp_result_row_count(result); row < rows; row++) {
        for (int c = 0; c < columns; c++) {
            const banp_result_column *column = banp_result_column_at(result, c);
            if (column->origin == BANP_FROM_POINTS)
                put_echo(out, column, row, points);
            else
                put_value(out, result, column, row);
        }
        csv_end_row(out);
    }
}

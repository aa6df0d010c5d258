#include "result.h"

#include "banp/schema.h"
#include "table/notation.h"

#include <math.h>
#include <string.h>

/* A column being written. Exact numbers, such as a draw's or a dose, mostly repeat the row before. */
typedef struct column_writer {
    const banp_result_column *column;
    const double *scales; /* [rows], or NULL */
    double last;
    size_t length;
    char text[BANP_TEXT_SIZE]; /* of `last` */
} column_writer;

enum { REMEMBERED_COLUMNS = 64 };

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
    if (isnan(value) || !*text || banp_censoring(value, NULL))
        csv_put_text(out, text);
    else if (banp_number_parse(text, &spelt) && spelt == value)
        csv_put_plain(out, text, strlen(text));
    else
        csv_put_number(out, value);
}

static void put_exact(output *out, column_writer *writer, double value) {
    if (value != writer->last)
        writer->length = banp_number_format(value, 0, writer->text);
    writer->last = value;
    csv_put_plain(out, writer->text, writer->length);
}

static void put_value(output *out, column_writer *writer, size_t row) {
    const banp_result_column *column = writer->column;
    double value = column->values[row];
    if (isnan(value) || (isinf(value) && column->open_ended))
        csv_put_plain(out, "", 0);
    else if (column->type == BANP_RESULT_CATEGORY)
        csv_put_text(out, column->levels[(size_t)value]);
    else if (column->type == BANP_RESULT_DATE || column->type == BANP_RESULT_DURATION)
        csv_put_value(
            out, &(banp_column){.kind = column->type == BANP_RESULT_DATE ? BANP_DATE : BANP_DURATION}, value);
    else if (writer->scales || column->scale > 0)
        csv_put_rounded(out, value, writer->scales ? fabs(writer->scales[row]) : column->scale);
    else
        put_exact(out, writer, value);
}

static void start_writer(column_writer *writer, const banp_result *result, int index) {
    writer->column = banp_result_column_at(result, index);
    int scale = writer->column->scale_column;
    writer->scales = scale >= 0 ? banp_result_column_at(result, scale)->values : NULL;
    writer->last = NAN;
    writer->length = 0;
}

/* Columns past those that are remembered share one more writer. */
void csv_put_result_rows(output *out, const banp_result *result, const banp_table *points) {
    column_writer writers[REMEMBERED_COLUMNS + 1];
    int columns = banp_result_column_count(result);
    for (size_t row = 0, rows = banp_result_row_count(result); row < rows; row++) {
        for (int c = 0; c < columns; c++) {
            column_writer *writer = &writers[c < REMEMBERED_COLUMNS ? c : REMEMBERED_COLUMNS];
            if (row == 0 || c >= REMEMBERED_COLUMNS)
                start_writer(writer, result, c);
            if (writer->column->origin == BANP_FROM_POINTS)
                put_echo(out, writer->column, row, points);
            else
                put_value(out, writer, row);
        }
        csv_end_row(out);
    }
}

/* A table's storage, and reading its columns as values. */
#ifndef BANP_TABLE_TABLE_H
#define BANP_TABLE_TABLE_H

#include "banp/schema.h"
#include "table/rows.h"

#include <math.h>

enum { BANP_MAX_PARTS = 8 };

/* Numbers, dates or durations, or else texts: row i then has text number codes[i], or number i without codes.
 */
typedef struct banp_table_column {
    char *name;
    double *numbers;
    banp_column_kind kind; /* of `numbers` */
    int32_t *codes;
    char *text; /* each ends in a NUL; offset 0 is the empty one */
    size_t text_size, text_room;
    size_t *starts;
    size_t start_count, start_room; /* texts past the count are empty, so an unused column costs nothing */
    /* In a column that is known to be numbers, appended rows go here; NaN refers to the row's text. */
    bool packs;
    double *packed;
    size_t packed_from, packed_room; /* the first such row */
    /* In a column that joins the names in others, those columns. Such columns come last, and take no cells.
     */
    int parts[BANP_MAX_PARTS], part_count;
} banp_table_column;

struct banp_table {
    char *name;
    banp_notation notation;
    int threads;
    banp_table_column *columns;
    int column_count;
    size_t column_room;
    size_t row_count;
    size_t *lines; /* NULL for whole columns */
    size_t line_room;
};

static inline banp_cell banp_cell_trimmed(banp_cell cell) {
    for (; cell.length && (*cell.text == ' ' || *cell.text == '\t'); cell.length--)
        cell.text++;
    while (cell.length && (cell.text[cell.length - 1] == ' ' || cell.text[cell.length - 1] == '\t'))
        cell.length--;
    return cell;
}

/* Empty where the row is kept as a number. */
static inline const char *banp_table_column_text(const banp_table_column *column, size_t row) {
    size_t index = column->codes ? (size_t)column->codes[row] : row;
    return index < column->start_count ? column->text + column->starts[index] : "";
}

/* A row's number if it is kept as one, or else NaN. */
static inline double banp_table_column_number(const banp_table_column *column, size_t row) {
    if (column->packs)
        return row >= column->packed_from ? column->packed[row - column->packed_from] : NAN;
    return column->numbers ? column->numbers[row] : NAN;
}

/* Sets the text at `index` of a column, which has none there or later. */
banp_status banp_table_put_text(const banp_table *table, banp_table_column *column, size_t index,
                                banp_cell cell, banp_error *error);

/* The same for a joined column, from the cells[column_count] of a row being appended, or else from the table.
 */
banp_status banp_table_put_joined(const banp_table *table, banp_table_column *column, size_t row,
                                  const banp_cell *cells, banp_error *error);

/* Writes a message that begins with the table's name, the row's line and the column's name. */
void banp_table_complain(const banp_table *table, size_t row, int column, banp_error *error,
                         const char *format, ...) __attribute__((format(printf, 5, 6)));
#define BANP_FAIL_CELL(table, row, column, error, ...)                                                       \
    (banp_table_complain(table, row, column, error, __VA_ARGS__), BANP_BAD_DATA)

/* What a training column's cells mostly are; an output is a number or a duration. A few words do not make
 * categories of numbers. Refuses dates and durations that the column leaves open to two readings. */
banp_status banp_table_choose_kind(const banp_table *table, int column, bool input, banp_column_kind *kind,
                                   banp_error *error);

/* Where a schema's columns are in a table, inputs first; −1 for one that is absent. */
typedef struct banp_places {
    int column[BANP_MAX_INPUTS + BANP_MAX_OUTPUTS];
} banp_places;

/* Reads all but the schema's categories to x[rows, input_count] and (unless NULL) y[rows, output_count]. An
 * absent column is blank; categories are 0, and left to the caller. */
banp_status banp_table_read_numbers(banp_table *table, const banp_schema *schema, const banp_places *places,
                                    double *x, double *y, banp_error *error);

/* Those cells on their way. */
typedef struct banp_cells {
    const banp_table *table;
    const banp_schema *schema;
    const banp_places *places;
    double *x, *y;
} banp_cells;

/* Once rows begin .. end − 1 are read: applies the output's column of censoring marks, and refuses a reading
 * or a companion that its likelihood rules out. */
banp_status banp_cells_finish_output(const banp_cells *cells, int output, size_t begin, size_t end,
                                     banp_error *error);

/* The category that a text names: 3.0 is 3, and every spelling of a blank is BANP_BLANK_CATEGORY. The result
 * may lie in `buffer`, and so may `text`. */
#define BANP_BLANK_CATEGORY "NA"
const char *banp_category_name(const char *text, char buffer[BANP_TEXT_SIZE]);

#endif

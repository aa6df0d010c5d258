/* Filling a table with rows of text, as from a file. */
#ifndef BANP_TABLE_ROWS_H
#define BANP_TABLE_ROWS_H

#include "banp/table.h"

/* Text that need not end in a NUL. */
typedef struct banp_cell {
    const char *text;
    size_t length;
} banp_cell;

/* Rows of text: add each column as texts with no rows, then append. `cells` has one for each column, and
 * messages name the row by `line`. */
banp_status banp_table_append(banp_table *table, const banp_cell *cells, size_t line, banp_error *error);

/* A hint, after the first few thousand rows, that these columns' text is of no interest if it is numbers.
 * Those that have held nothing else are numbers from then on, and are appended in less time and memory. */
void banp_table_expect_numbers(banp_table *table, const int *columns, int count);

/* For threads that each read a part of a file. A part starts with no rows, and with the columns of a table
 * that takes rows, as they stand. Extending appends its rows to that table, with `line_shift` added to their
 * lines. */
banp_status banp_table_create_part(const banp_table *table, banp_table **part, banp_error *error);
banp_status banp_table_extend(banp_table *table, const banp_table *part, size_t line_shift,
                              banp_error *error);

/* If `name` is no column, but lists several with commas between, adds a column of that name with their texts
 * joined by /. It is blank where one of them is, and rows that are appended later need no cell for it. */
banp_status banp_table_join(banp_table *table, const char *name, banp_error *error);

/* The same for a task and a group, which may be NULL. */
banp_status banp_table_join_names(banp_table *table, const char *task, const char *group, banp_error *error);

/* The *count columns that `column` joins; none for an ordinary one. */
const int *banp_table_parts(const banp_table *table, int column, int *count);

/* Drops the appended rows. The columns stay, and so does what their cells have shown of the notation. */
void banp_table_clear(banp_table *table);

/* banp_table_find, with an error that lists the columns there are, or says that two have this name. */
banp_status banp_table_require(const banp_table *table, const char *name, int *column, banp_error *error);

/* The line that `row` was appended with; for whole columns, `row` itself. */
size_t banp_table_line(const banp_table *table, size_t row);

#endif

/* A table holds a user's columns until a schema reads them. It is filled with rows of text, as from a file,
 * or with whole columns, as from a data frame; a column is read alike either way. Text is UTF-8. */
#ifndef BANP_TABLE_H
#define BANP_TABLE_H

#include "banp/common.h"

enum {
    BANP_MAX_COLUMNS = 16384,
    BANP_MAX_FIELD = 1 << 20, /* bytes in a cell */
    BANP_TEXT_SIZE = 40       /* room for any number or date as text */
};

typedef struct banp_table banp_table;

typedef enum banp_decimal { BANP_DECIMAL_AUTO, BANP_DECIMAL_POINT, BANP_DECIMAL_COMMA } banp_decimal;
typedef enum banp_date_order { BANP_DATES_AUTO, BANP_DAY_FIRST, BANP_MONTH_FIRST } banp_date_order;

/* How text spells numbers and dates. AUTO goes by the cells, and refuses those that could be either. */
typedef struct banp_notation {
    banp_decimal decimal;
    banp_date_order dates;
    bool doubts_points; /* with no other clue, refuse 1.234 as well as 1,234: for a file with semicolons */
} banp_notation;

/* Text that need not end in a NUL. */
typedef struct banp_cell {
    const char *text;
    size_t length;
} banp_cell;

/* An empty table. Messages call it `name`: a file's path, or a word such as "context". */
BANP_API banp_status banp_table_create(const char *name, banp_table **table, banp_error *error);
BANP_API void banp_table_free(banp_table *table);
BANP_API void banp_table_set_notation(banp_table *table, banp_notation notation);
/* The threads that may read a large table; 0, the default, means all usable cores. No result depends on it.
 */
BANP_API void banp_table_set_threads(banp_table *table, int threads);

/* Whole columns, all of one length; they are copied. NaN, a NULL text and a negative code are blank. */
BANP_API banp_status banp_table_add_numbers(banp_table *table, const char *name, const double *values,
                                            size_t rows, banp_error *error);
BANP_API banp_status banp_table_add_dates(banp_table *table, const char *name, const double *days_since_1970,
                                          size_t rows, banp_error *error);
BANP_API banp_status banp_table_add_durations(banp_table *table, const char *name, const double *days,
                                              size_t rows, banp_error *error);
BANP_API banp_status banp_table_add_texts(banp_table *table, const char *name, const char *const *texts,
                                          size_t rows, banp_error *error);
/* Row i holds levels[codes[i]]. */
BANP_API banp_status banp_table_add_codes(banp_table *table, const char *name, const char *const *levels,
                                          size_t level_count, const int32_t *codes, size_t rows,
                                          banp_error *error);

/* Rows of text: add each column as texts with no rows, then append. `cells` has one for each column, and
 * messages name the row by `line`. */
BANP_API banp_status banp_table_append(banp_table *table, const banp_cell *cells, size_t line,
                                       banp_error *error);

/* A hint, after the first few thousand rows, that these columns' text is of no interest if it is numbers.
 * Those that have held nothing else are numbers from then on, and are appended in less time and memory. */
BANP_API void banp_table_expect_numbers(banp_table *table, const int *columns, int count);

/* For threads that each read a part of a file. A part starts with no rows, and with the columns of a table
 * that takes rows, as they stand. Extending appends its rows to that table, with `line_shift` added to their
 * lines. */
BANP_API banp_status banp_table_create_part(const banp_table *table, banp_table **part, banp_error *error);
BANP_API banp_status banp_table_extend(banp_table *table, const banp_table *part, size_t line_shift,
                                       banp_error *error);

/* Drops the appended rows. The columns stay, and so does what their cells have shown of the notation. */
BANP_API void banp_table_clear(banp_table *table);

BANP_API const char *banp_table_name(const banp_table *table);
BANP_API size_t banp_table_row_count(const banp_table *table);
BANP_API int banp_table_column_count(const banp_table *table);
BANP_API const char *banp_table_column_name(const banp_table *table, int column);

/* The column called `name`, or else one that differs only in letter case and outer spaces, or else −1. */
BANP_API int banp_table_find(const banp_table *table, const char *name);

/* The same, with an error that lists the columns there are, or says that two have this name. */
BANP_API banp_status banp_table_require(const banp_table *table, const char *name, int *column,
                                        banp_error *error);

/* A cell as text without its outer spaces; "" if it is blank. A number or a date is written to `buffer`. */
BANP_API const char *banp_table_text(const banp_table *table, size_t row, int column,
                                     char buffer[BANP_TEXT_SIZE]);

/* The line that `row` was appended with; for whole columns, `row` itself. */
BANP_API size_t banp_table_line(const banp_table *table, size_t row);

/* Numbers, dates and durations as text, the same in every locale. The writers return the length. */

/* The shortest text that reads back as `value`; with `digits` from 1 to 17, at most that many digits. */
BANP_API size_t banp_number_format(double value, int digits, char text[BANP_TEXT_SIZE]);
/* 2021-03-14, with the time of day unless it is midnight. */
BANP_API size_t banp_date_format(double days_since_1970, char text[BANP_TEXT_SIZE]);
/* 01:30:00, or 2 days 06:00:00.5 */
BANP_API size_t banp_duration_format(double days, char text[BANP_TEXT_SIZE]);
/* False unless all of `text` is one finite number, with a decimal point if any and no thousands marks. */
BANP_API bool banp_number_parse(const char *text, double *value);

#endif

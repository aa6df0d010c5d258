/* A table holds a user's columns until a schema reads them. Text is UTF-8, and is read as a file's cells are:
 * as numbers, dates, durations or categories. */
#ifndef BANP_TABLE_H
#define BANP_TABLE_H

#include "banp/common.h"

enum {
    BANP_MAX_COLUMNS = 16384,
    BANP_MAX_FIELD = 1 << 20, /* bytes in a cell */
    BANP_TEXT_SIZE = 40       /* room for a number, a date or a duration as text */
};

typedef struct banp_table banp_table;

typedef enum banp_decimal { BANP_DECIMAL_AUTO, BANP_DECIMAL_POINT, BANP_DECIMAL_COMMA } banp_decimal;
typedef enum banp_date_order { BANP_DATES_AUTO, BANP_DAY_FIRST, BANP_MONTH_FIRST } banp_date_order;

/* How text spells numbers and dates. AUTO goes by the cells, and refuses those that could be either. */
typedef struct banp_notation {
    banp_decimal decimal;
    banp_date_order dates;
    bool doubts_points; /* with no other clue, refuse 1.234 as well as 1,234: for a file with semicolons */
    BANP_RESERVED(2);
} banp_notation;

/* Makes *table, with no columns. Messages call it `name`: a file's path, or a word such as "context". */
BANP_API banp_status banp_table_create(const char *name, banp_table **table, banp_error *error);

/* Frees `table`, which may be NULL. Data sets that were read from it stay valid. */
BANP_API void banp_table_free(banp_table *table);

/* Sets the `notation` of the texts in `table`; all AUTO at first. */
BANP_API void banp_table_set_notation(banp_table *table, banp_notation notation);

/* Sets the `threads` that may read a large `table`; 0, the default, is all usable cores. No result depends on
 * it. */
BANP_API void banp_table_set_threads(banp_table *table, int threads);

/* Copies values[rows] to `table` as a column called `name`, with NaN for a blank. Every column of a table has
 * the same number of `rows`. */
BANP_API banp_status banp_table_add_numbers(banp_table *table, const char *name, const double *values,
                                            size_t rows, banp_error *error);

/* Copies days_since_1970[rows] to `table` as a column of dates called `name`. They are in UTC, with the time
 * of day as the fraction, and NaN for a blank. */
BANP_API banp_status banp_table_add_dates(banp_table *table, const char *name, const double *days_since_1970,
                                          size_t rows, banp_error *error);

/* Copies days[rows] to `table` as a column of durations called `name`, with NaN for a blank. A time of day is
 * the time since midnight. */
BANP_API banp_status banp_table_add_durations(banp_table *table, const char *name, const double *days,
                                              size_t rows, banp_error *error);

/* Copies texts[rows] to `table` as a column called `name`, with NULL for a blank. */
BANP_API banp_status banp_table_add_texts(banp_table *table, const char *name, const char *const *texts,
                                          size_t rows, banp_error *error);

/* Adds a column called `name` to `table`, from a copy of codes[rows] and levels[level_count]. Row i holds the
 * text levels[codes[i]], or a blank if its code is negative. */
BANP_API banp_status banp_table_add_codes(banp_table *table, const char *name, const char *const *levels,
                                          size_t level_count, const int32_t *codes, size_t rows,
                                          banp_error *error);

/* The name that `table` was made with. */
BANP_API const char *banp_table_name(const banp_table *table);

/* The number of rows in `table`. */
BANP_API size_t banp_table_row_count(const banp_table *table);

/* The number of columns in `table`. */
BANP_API int banp_table_column_count(const banp_table *table);

/* The name of `column` of `table`, counted from 0. */
BANP_API const char *banp_table_column_name(const banp_table *table, int column);

/* The column of `table` called `name`, or else one that differs only in letter case and outer spaces, or else
 * −1. */
BANP_API int banp_table_find(const banp_table *table, const char *name);

/* The cell of `table` at `row` and `column`, as text without its outer spaces; "" if it is blank. A value
 * that was not given as text is written to `buffer`. */
BANP_API const char *banp_table_text(const banp_table *table, size_t row, int column,
                                     char buffer[BANP_TEXT_SIZE]);

#endif

/* The answer to a query: named, typed columns of one length, with their warnings. */
#ifndef BANP_RESULT_H
#define BANP_RESULT_H

#include "banp/table.h"
#include "banp/warnings.h"

typedef struct banp_result banp_result;

/* What the values of a column stand for. All are kept as doubles, with NaN for a blank. */
typedef enum banp_result_type {
    BANP_RESULT_NUMBER,
    BANP_RESULT_INTEGER,
    BANP_RESULT_BOOLEAN,  /* 0 or 1 */
    BANP_RESULT_DATE,     /* days since 1970 */
    BANP_RESULT_DURATION, /* days */
    BANP_RESULT_CATEGORY, /* an index into `levels` */
    BANP_RESULT_ECHO      /* no values: only the cells of the table that it repeats */
} banp_result_type;

/* The table, of those that the query was given, whose cells a column repeats. */
typedef enum banp_origin { BANP_COMPUTED, BANP_FROM_POINTS, BANP_FROM_CONTEXT } banp_origin;

/* The library owns this struct, and a later version may add to its end. */
typedef struct banp_result_column {
    const char *name;
    banp_result_type type;
    const double *values; /* [rows] */
    const char *const *levels;
    size_t level_count;

    /* Unless it is computed, row i is row source_rows[i] of column source_column of the origin. Taking the
     * cells from there gives ids the type that they came with. `values` may fill a blank among them. */
    banp_origin origin;
    int source_column;
    const size_t *source_rows;

    /* Values were worked out in floats, and are good to a ten-millionth of `scale`, or else of the same
     * row's value in column `scale_column` unless that is −1. With neither, they are exact. */
    double scale;
    int scale_column;
    bool open_ended; /* infinity means "beyond the last point" */
} banp_result_column;

/* The rows and the columns of `result`. */
BANP_API size_t banp_result_row_count(const banp_result *result);
BANP_API int banp_result_column_count(const banp_result *result);

/* Column number `index` of `result`, or NULL past the last. It and its arrays last until the result changes.
 */
BANP_API const banp_result_column *banp_result_column_at(const banp_result *result, int index);

/* The first column of `result` that is called `name`, or NULL. */
BANP_API const banp_result_column *banp_result_find(const banp_result *result, const char *name);

/* [rows]: the row of the points, the grid or the candidates that each row of `result` answers. NULL where a
 * row stands for a whole task. */
BANP_API const size_t *banp_result_point_rows(const banp_result *result);

/* The warnings of `result`, which owns them. */
BANP_API banp_warnings *banp_result_warnings(banp_result *result);

/* Drops the rows of `result`, so that more take no more memory. Its columns and warnings stay. */
BANP_API void banp_result_clear(banp_result *result);

/* Releases a `result` from banp_query_run, or NULL. */
BANP_API void banp_result_free(banp_result *result);

#endif

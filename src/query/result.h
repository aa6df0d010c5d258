/* Building a result. Rows are added a block at a time, as begin, one put for each column, and end. The first
 * block, which may have no rows, declares the columns, so their names and values are written in one place. */
#ifndef BANP_QUERY_RESULT_H
#define BANP_QUERY_RESULT_H

#include "banp/result.h"
#include "banp/schema.h"

/* One column of a block. */
typedef struct banp_field {
    const char *name, *suffix; /* the suffix may be NULL */
    const double *level;       /* adds "_q0.05" to the name; or NULL */
    banp_result_type type;
    const double *values; /* row i has values[i · stride], so a stride of 0 repeats one value */
    size_t stride;
    bool of_point;                 /* the values are the points', and repeat with the block's period */
    const char *text;              /* for a CATEGORY, in place of values: every row's */
    const char *const *categories; /* or else what the values index */
    int category_count;
    banp_origin origin;
    int source_column;
    double scale;
    bool relative; /* the scale is the column that lies `scale_offset` after this one */
    int scale_offset;
    bool open_ended;
} banp_field;

/* Where the rows of a block come from. */
typedef struct banp_result_block {
    size_t rows;
    bool by_task;             /* a row stands for a task, and not for a point */
    const size_t *point_rows; /* [rows]; NULL: counted up from `first` */
    size_t first;
    size_t period;      /* unless 0, the rows go through so many points again and again */
    size_t context_row; /* a row of the task in the context, for columns that come from there */
} banp_result_block;

banp_status banp_result_create(banp_result **result, banp_error *error);

/* A failure is kept for banp_result_end to report, and the block is then not added. */
void banp_result_begin(banp_result *result, banp_result_block block);
void banp_result_put(banp_result *result, const banp_field *field);
banp_status banp_result_end(banp_result *result, banp_error *error);

/* The type of a result's column that holds values of a model's `column`. */
banp_result_type banp_result_type_of(const banp_column *column);

#endif

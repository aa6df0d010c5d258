/* Pairing the tasks that are asked about with their contexts, by name. */
#ifndef BANP_INQUIRY_H
#define BANP_INQUIRY_H

#include "banp/predict.h"
#include "banp/table.h"

typedef struct banp_inquiry banp_inquiry;

/* `context` was read as a BANP_CONTEXT, or is NULL for the prior. It and the model must outlive the inquiry.
 */
BANP_API banp_status banp_inquiry_create(const banp_model *model, const banp_data *context, int threads,
                                         banp_inquiry **inquiry, banp_error *error);
BANP_API void banp_inquiry_free(banp_inquiry *inquiry);

BANP_API banp_predictor *banp_inquiry_predictor(banp_inquiry *inquiry);

/* Whether the context came with a task column. */
BANP_API bool banp_inquiry_has_names(const banp_inquiry *inquiry);

/* tasks[rows]: each row's context, or BANP_NO_TASK, for banp_predictor_run. A table or a context without the
 * task column is one task, and then the other must be too. Successive tables count as parts of one. */
BANP_API banp_status banp_inquiry_match(banp_inquiry *inquiry, const banp_table *query, size_t *tasks,
                                        banp_error *error);

/* Each of these starts a walk over tasks. A table with the task column gives its own tasks. Other points are
 * asked of every context, or of the prior if there is none; x[rows, inputs] must outlive the walk. The
 * candidates are 4,096 from banp_candidates_spread. */
BANP_API banp_status banp_inquiry_begin_table(banp_inquiry *inquiry, banp_table *query, banp_error *error);
BANP_API banp_status banp_inquiry_begin_points(banp_inquiry *inquiry, const double *x, size_t rows,
                                               banp_error *error);
BANP_API banp_status banp_inquiry_begin_candidates(banp_inquiry *inquiry, uint64_t seed, banp_error *error);

/* One task of a walk. What it points to lasts until the next. */
typedef struct banp_task_points {
    const char *name;
    size_t task;        /* among the contexts, or BANP_NO_TASK */
    const double *x;    /* [count, inputs], filled from the context; rows that keep a blank are left out */
    const size_t *rows; /* [count]: where each was in the table or the array */
    size_t count;
    banp_posterior *posterior; /* given the context's rows, which follow */
    const double *measured_x, *measured_y;
    size_t measured_count;
    uint64_t seed_offset; /* add it to a seed, and tasks are drawn independently */
} banp_task_points;

/* *found is false after the last task. */
BANP_API banp_status banp_inquiry_next(banp_inquiry *inquiry, banp_task_points *points, bool *found,
                                       banp_error *error);

/* What a user should be told. Matches and walks count tasks; only walks count rows. */
typedef struct banp_inquiry_counts {
    size_t unknown_tasks; /* asked about, but not in the context */
    size_t blank_rows, far_rows;
} banp_inquiry_counts;

BANP_API banp_inquiry_counts banp_inquiry_count(const banp_inquiry *inquiry);

#endif

/* The inside of a predictor. */
#ifndef BANP_QUERY_PREDICTOR_H
#define BANP_QUERY_PREDICTOR_H

#include "banp/predict.h"
#include "posterior/heap.h"
#include "query/outliers.h"

#include <stdatomic.h>

/* Some rows of a long context, summed once. */
typedef struct banp_piece {
    size_t task, first, rows;
    double count;
} banp_piece;

/* A context's outliers, which the first thread to condition on it finds. */
typedef struct banp_finding {
    atomic_bool sought;
    banp_outliers outliers;
} banp_finding;

struct banp_predictor {
    const banp_model *model;
    banp_contexts contexts;
    int threads;
    size_t piece_count;
    banp_piece *pieces; /* in order of task */
    double *sums;       /* [piece_count, banp_sum_count] */
    double *evidence;   /* [task_count + group_count, members, outputs, BANP_GROUP_SUMS]: of each task, then
                           group; or NULL */
    banp_finding *findings; /* [task_count], which a query lends; or NULL */
};

/* siblings.c. Finds what each task tells of its group, if the model can use that. */
banp_status banp_siblings_gather(banp_predictor *predictor, banp_error *error);

/* Adds to `posterior` what the other tasks of its group tell of a task. */
void banp_siblings_borrow(const banp_predictor *predictor, size_t task, banp_posterior *posterior);

/* Conditions `posterior` on a task and factorises it, with its findings. */
banp_status banp_predictor_prepare(const banp_predictor *predictor, size_t task, banp_posterior *posterior,
                                   banp_error *error);

/* Refuses a task that is none of the contexts, no new one of their groups, and not BANP_NO_TASK. */
banp_status banp_predictor_check_task(const banp_predictor *predictor, size_t task, banp_error *error);

/* Fills the blanks of one row from another, in the inputs that are constant within a task. */
void banp_row_fill(const banp_schema *schema, const double *known, double *x);

/* Fills the blanks of x[rows, inputs] in those inputs that are constant within a task, such as a dose, from
 * the task's context. Returns the number of rows that still have a blank. */
size_t banp_contexts_fill(const banp_contexts *contexts, const banp_schema *schema, size_t task, double *x,
                          size_t rows);

#endif

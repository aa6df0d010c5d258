/* Prediction for many tasks at once, on several threads. */
#ifndef BANP_PREDICT_H
#define BANP_PREDICT_H

#include "banp/posterior.h"

/* The task of a query that has no context, which gets the prior. */
#define BANP_NO_TASK SIZE_MAX

/* The known points of some tasks. */
typedef struct banp_contexts {
    size_t task_count;
    const size_t *offsets; /* task t is rows offsets[t] .. offsets[t + 1] − 1 */
    const double *x;       /* [rows, inputs] */
    const double *y;       /* [rows, outputs], NaN where blank */
    /* [task_count], each below group_count; or NULL. The tasks of a group inform each other, if the model was
     * trained with groups. The number task_count + g then stands for a task of group g that has no rows. */
    const size_t *groups;
    size_t group_count;
    BANP_RESERVED(6);
} banp_contexts;

/* A view of the tasks of `data`, or of none if it is NULL. */
BANP_API banp_contexts banp_contexts_of(const banp_data *data);

/* Answers any number of queries, a block at a time, in memory that does not grow with them. */
typedef struct banp_predictor banp_predictor;

/* Makes a *predictor for `model` and `contexts`, or NULL for none. The model and the contexts' arrays must
 * outlive it. `threads` is 0 for all usable cores; the answers do not depend on it. */
BANP_API banp_status banp_predictor_create(const banp_model *model, const banp_contexts *contexts,
                                           int threads, banp_predictor **predictor, banp_error *error);

/* Releases `predictor`, or NULL. */
BANP_API void banp_predictor_free(banp_predictor *predictor);

/* Fills `prediction` at x[rows, inputs], row i from context tasks[i] of `predictor`. The tasks may come in
 * any order; NULL means task 0 throughout. A blank (NaN) input that is constant within tasks is filled from
 * the context; a row that the model cannot take for a blank gets NaN answers. */
BANP_API banp_status banp_predictor_run(banp_predictor *predictor, const size_t *tasks, const double *x,
                                        size_t rows, const banp_prediction *prediction, banp_error *error);

/* Makes `posterior` that of one `task` of `predictor`, or the prior for BANP_NO_TASK. */
BANP_API banp_status banp_predictor_condition(const banp_predictor *predictor, size_t task,
                                              banp_posterior *posterior, banp_error *error);

/* Fills novelty[task_count] with the banp_watch_novelty of each task of `predictor`, once its context has
 * been watched in order. */
BANP_API banp_status banp_predictor_novelty(const banp_predictor *predictor, double *novelty,
                                            banp_error *error);

#endif

/* What front ends need of queries beside the public API. Most of it is the steps of "predict", for
 * predictions that are objects over arrays, and work out their quantiles and scores on request. */
#ifndef BANP_QUERY_BINDING_H
#define BANP_QUERY_BINDING_H

#include "banp/data.h"
#include "banp/predict.h"
#include "banp/query.h"
#include "query/outliers.h"

/* Checks the options together and works on the context, as the first step would. */
banp_status banp_query_start(banp_query *query, banp_error *error);

/* banp_query_set_points for the same table again, with new rows and the same columns. */
void banp_query_reread_points(banp_query *query);

/* tasks[rows of `points`]: each row's context, or BANP_NO_TASK. Only the task and group columns are read. If
 * either the points or the context lack it, both must be one task. */
banp_status banp_query_match(banp_query *query, const banp_table *points, size_t *tasks, banp_error *error);

/* Fills the effects of events in x[rows of `points`, inputs], from each task's own rows and its context's. */
banp_status banp_query_fill_events(const banp_query *query, const banp_table *points, const size_t *tasks,
                                   double *x, banp_error *error);

/* The task of `contexts` that goes with the task `name` of `asked`; empty and with a NULL name if there is
 * none. If both are one task, only one needs a name. Either may be NULL. */
banp_task banp_context_of(const banp_data *contexts, const banp_data *asked, const char *name);

/* The predictor over the query's contexts, and those contexts. The query owns both. */
banp_status banp_query_predictor(banp_query *query, banp_predictor **predictor, banp_error *error);
banp_contexts banp_query_contexts(const banp_query *query);

/* Warns, in the query's result, of the rows of x[rows, inputs] that are blank or far in a `prediction` with
 * `mean` and `far`, and of their contexts' outliers. `tasks` may be NULL. Examples are named by their row in
 * `points`, unless that is NULL. */
void banp_query_review(banp_query *query, const banp_table *points, const size_t *tasks, const double *x,
                       size_t rows, const banp_prediction *prediction);

/* The columns of `banp predict`, for those arrays of `prediction` that are there. It needs `mean` and `std`.
 * scored[outputs] says which outputs have readings; NULL: all. */
banp_status banp_result_of_prediction(const banp_model *model, const banp_prediction *prediction, size_t rows,
                                      const bool *scored, banp_result **result, banp_error *error);

/* The input that the points x[rows, inputs] run along: `along`, or for −1 the only one that varies. */
banp_status banp_curve_axis(const banp_schema *schema, const double *x, size_t rows, int along, int *axis,
                            banp_error *error);

/* The index of the input that the option `along` stands for. */
banp_status banp_slice_input(const banp_model *model, const char *name, int *along, banp_error *error);

#endif

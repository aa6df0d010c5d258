/* Warning of points that got no answer, or lie far from the training inputs, and of their contexts' outliers.
 */
#include "models/points.h"
#include "query/predictor.h"
#include "query/query.h"

#include "table/schema.h"

#include <string.h>

/* One that no context could have filled, if there is such. */
static int blank_input(const banp_schema *schema, const double *x) {
    int found = -1;
    for (int i = schema->input_count - 1; i >= 0; i--)
        if (isnan(x[i]) && banp_input_counts(schema, i) &&
            (found < 0 || schema->inputs[found].per_task || !schema->inputs[i].per_task))
            found = i;
    return BANP_MAX(found, 0);
}

/* The first input that is far when the others are at values that training saw; or else the first blank one,
 * whose value came from an earlier row. */
static int far_input(const banp_query *query, const double *x) {
    const banp_schema *schema = query->schema;
    double usual[BANP_MAX_INPUTS];
    for (int i = 0; i < schema->input_count; i++)
        usual[i] = schema->inputs[i].kind == BANP_CATEGORY ? 0 : schema->inputs[i].low;
    for (int i = 0; i < schema->input_count; i++) {
        double kept = usual[i];
        usual[i] = x[i];
        if (!isnan(x[i]) && banp_model_count_far(query->model, usual, 1))
            return i;
        usual[i] = kept;
    }
    return blank_input(schema, x);
}

static size_t row_of(const banp_points_block *points, size_t i) {
    return points->rows ? points->rows[i] : points->first + i;
}

static void fill_point(const banp_query *query, const banp_points_block *points, size_t i, double *x) {
    size_t inputs = (size_t)query->schema->input_count;
    banp_contexts contexts = banp_query_contexts(query);
    memcpy(x, points->x + i * inputs, inputs * sizeof *x);
    banp_contexts_fill(&contexts, query->schema, points->tasks ? points->tasks[i] : BANP_NO_TASK, x, 1);
}

static void review_blanks(banp_query *query, const banp_table *table, const banp_points_block *points,
                          size_t i) {
    double x[BANP_MAX_INPUTS];
    fill_point(query, points, i, x);
    banp_warn_of_blanks(banp_result_warnings(query->result), query->schema, table, row_of(points, i), x,
                        true);
}

static void describe(const banp_query *query, const banp_table *table, const banp_points_block *points,
                     size_t i, bool blank, char *example) {
    const banp_schema *schema = query->schema;
    double x[BANP_MAX_INPUTS];
    fill_point(query, points, i, x);
    int input = blank ? blank_input(schema, x) : far_input(query, x);
    const banp_column *column = &schema->inputs[input];
    char text[3][BANP_TEXT_SIZE];
    banp_example_place(example, table, row_of(points, i));
    banp_example_add(example, "column '%s'", column->name);
    if (!isnan(x[input]))
        banp_example_add(example, " at %s, where training had %s to %s",
                         banp_column_format(column, x[input], text[0]),
                         banp_column_format(column, column->low, text[1]),
                         banp_column_format(column, column->high, text[2]));
    if (x[input] > column->low && x[input] < column->high)
        banp_example_add(example, " with a gap there");
}

void banp_query_review_points(banp_query *query, const banp_table *table, const banp_points_block *points,
                              const banp_prediction *prediction) {
    int inputs = query->schema->input_count;
    for (size_t i = 0; i < points->count; i++) {
        const double *x = points->x + i * (size_t)inputs;
        bool blank = prediction ? isnan(prediction->mean[i * (size_t)query->schema->output_count]) != 0
                                : banp_row_is_incomplete(query->schema, x);
        if (!blank && !query->kind->learns && banp_blank_count(x, inputs))
            review_blanks(query, table, points, i);
        if (!blank && !(prediction ? prediction->far[i] : banp_model_count_far(query->model, x, 1) > 0))
            continue;
        char *example = banp_warn(banp_result_warnings(query->result),
                                  blank ? BANP_WARN_UNANSWERED : BANP_WARN_OUT_OF_RANGE, 1);
        if (!*example)
            describe(query, table, points, i, blank, example);
    }
}

void banp_query_review_contexts(banp_query *query, const size_t *tasks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        banp_outliers *found = tasks[i] >= query->predictor->contexts.task_count
                                   ? NULL
                                   : &query->predictor->findings[tasks[i]].outliers;
        if (!found || found->count == 0)
            continue;
        banp_warn_of_outliers(banp_result_warnings(query->result), query->schema,
                              banp_data_task(query->context, tasks[i]), *found);
        found->count = 0;
    }
}

void banp_query_review(banp_query *query, const banp_table *points, const size_t *tasks, const double *x,
                       size_t rows, const banp_prediction *prediction) {
    if (tasks && query->started)
        banp_query_review_contexts(query, tasks, rows);
    banp_query_review_points(query, points, &(banp_points_block){.count = rows, .x = x, .tasks = tasks},
                             prediction);
}

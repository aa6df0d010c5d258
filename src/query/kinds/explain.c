/* How much each row of a context counted. A row that was left out gets blanks. */
#include "banp/explain.h"

#include "query/query.h"
#include "table/arrays.h"

#include <stdlib.h>

typedef struct explaining {
    double *by_row; /* [rows of the table, 2]: weight and information */
} explaining;

static banp_status explain_data(const banp_query *query, const banp_data *data, double *by_row,
                                banp_error *error) {
    banp_contexts contexts = banp_contexts_of(data);
    size_t kept = banp_data_count(data).row_count;
    double *found = banp_array_resize(NULL, kept + 1, 2 * sizeof *found);
    banp_status status =
        found ? banp_explain(query->model, &contexts, query->threads, found, found + kept, error)
              : BANP_FAIL_MEMORY(error);
    for (size_t t = 0; status == BANP_OK && t < contexts.task_count; t++) {
        banp_task task = banp_data_task(data, t);
        for (size_t i = 0; i < task.count; i++) {
            by_row[2 * task.rows[i]] = found[task.first + i];
            by_row[2 * task.rows[i] + 1] = found[kept + task.first + i];
        }
    }
    free(found);
    return status;
}

static banp_status explain_table(banp_query *query, explaining *state, banp_error *error) {
    size_t rows = banp_table_row_count(query->table);
    free(state->by_row);
    state->by_row = banp_array_resize(NULL, rows + 1, 2 * sizeof(double));
    if (!state->by_row)
        return BANP_FAIL_MEMORY(error);
    for (size_t i = 0; i < 2 * rows; i++)
        state->by_row[i] = NAN;
    banp_data *data;
    BANP_TRY(banp_data_read(query->table, query->schema, BANP_CONTEXT, NULL, &data, error));
    banp_warn_of_reading(banp_result_warnings(query->result), query->table, data);
    banp_warn_of_contexts(banp_result_warnings(query->result), query->model, data);
    banp_status status = explain_data(query, data, state->by_row, error);
    banp_data_free(data);
    return status;
}

static banp_status answer_rows(banp_query *query, const banp_points_block *points, banp_error *error) {
    explaining *state = query->state;
    if (points->first == 0)
        BANP_TRY(explain_table(query, state, error));
    static const char *const names[2][2] = {{"weight", "information"},
                                            {"aggregation_weight", "information_nats"}};
    bool taken = query->echo != BANP_ECHO_NONE && (banp_table_find(query->table, names[0][0]) >= 0 ||
                                                   banp_table_find(query->table, names[0][1]) >= 0);
    banp_query_begin_points(query, NULL, points);
    for (size_t k = 0; k < 2; k++)
        banp_result_put(query->result, &(banp_field){.name = names[taken][k],
                                                     .values = state->by_row + 2 * points->first + k,
                                                     .stride = 2,
                                                     .relative = true});
    return banp_result_end(query->result, error);
}

static void release(banp_query *query) {
    free(((explaining *)query->state)->by_row);
}

const banp_query_kind banp_query_kind_explain = {
    .name = "explain",
    .state_size = sizeof(explaining),
    .points_are_context = true,
    .release = release,
    .answer_rows = answer_rows,
};

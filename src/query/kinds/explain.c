/* How much each row of a context counted. A row that was left out gets blanks, and is no outlier. */
#include "query/explain.h"

#include "models/model.h"
#include "query/query.h"

#include <stdlib.h>

enum { WEIGHT, INFORMATION, MARKS };

typedef struct explaining {
    size_t width;
    double *by_row; /* [rows of the table, width]: the weight, the information, and a mark for each output */
} explaining;

static void place_task(const explaining *state, banp_task task, banp_explanation found) {
    size_t outputs = state->width - MARKS;
    for (size_t i = 0; i < task.count; i++) {
        double *row = state->by_row + state->width * task.rows[i];
        row[WEIGHT] = found.weight[task.first + i];
        row[INFORMATION] = found.information[task.first + i];
        for (size_t j = 0; j < outputs; j++)
            row[MARKS + j] = found.set_aside[(task.first + i) * outputs + j];
    }
}

static banp_status explain_data(const banp_query *query, const banp_data *data, banp_error *error) {
    banp_contexts contexts = banp_contexts_of(data);
    size_t kept = banp_data_count(data).row_count, outputs = (size_t)query->schema->output_count;
    double *memory = calloc(kept + 1, MARKS * sizeof *memory + outputs * sizeof(bool));
    if (!memory)
        return BANP_FAIL_MEMORY(error);
    banp_explanation found = {memory, memory + kept, (bool *)(memory + MARKS * kept)};
    banp_status status = banp_explain_rows(query->model, &contexts, query->threads, found, error);
    for (size_t t = 0; status == BANP_OK && t < contexts.task_count; t++) {
        banp_task task = banp_data_task(data, t);
        place_task(query->state, task, found);
        banp_warn_of_marked(banp_result_warnings(query->result), query->schema, task,
                            found.set_aside + task.first * outputs);
    }
    free(memory);
    return status;
}

static banp_status explain_table(banp_query *query, explaining *state, banp_error *error) {
    size_t rows = banp_table_row_count(query->table);
    state->width = MARKS + (size_t)query->schema->output_count;
    free(state->by_row);
    state->by_row = calloc(rows + 1, state->width * sizeof(double));
    if (!state->by_row)
        return BANP_FAIL_MEMORY(error);
    for (size_t i = 0; i < rows; i++)
        state->by_row[i * state->width + WEIGHT] = state->by_row[i * state->width + INFORMATION] = NAN;
    banp_data *data;
    BANP_TRY(banp_data_read(query->table, query->schema, BANP_CONTEXT, NULL, &data, error));
    banp_warn_of_reading(banp_result_warnings(query->result), query->table, data);
    banp_warn_of_contexts(banp_result_warnings(query->result), query->model, data);
    banp_status status = explain_data(query, data, error);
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
    const double *first = state->by_row + state->width * points->first;
    for (size_t k = 0; k < MARKS; k++)
        banp_result_put(query->result, &(banp_field){.name = names[taken][k],
                                                     .values = first + k,
                                                     .stride = state->width,
                                                     .relative = true});
    for (int j = 0; query->model->network.method->mark_outliers && j < query->schema->output_count; j++)
        banp_result_put(query->result, &(banp_field){.name = query->schema->outputs[j].name,
                                                     .suffix = "_set_aside",
                                                     .type = BANP_RESULT_BOOLEAN,
                                                     .values = first + MARKS + j,
                                                     .stride = state->width});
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

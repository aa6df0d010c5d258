/* Each row is answered from its task's earlier rows, then learnt from. */
#include "query/stream.h"

#include "query/answers.h"

#include <stdlib.h>

typedef struct streaming {
    banp_answers answers;
    banp_stream_options options;
    banp_stream *stream;
} streaming;

static banp_status review_outliers(banp_query *query, banp_task rows, banp_error *error) {
    banp_outliers found;
    BANP_TRY(banp_stream_find_outliers(((streaming *)query->state)->stream, &rows, &found, error));
    banp_warn_of_outliers(banp_result_warnings(query->result), query->schema, rows, found);
    return BANP_OK;
}

static banp_status prepare(banp_query *query, banp_error *error) {
    streaming *state = query->state;
    banp_answers_prepare(query, &state->answers);
    state->options.watch = state->answers.alarms;
    BANP_TRY(banp_stream_create(query->model, &state->options, &state->stream, error));
    for (size_t t = 0; t < banp_query_contexts(query).task_count; t++) {
        banp_task task = banp_data_task(query->context, t);
        banp_stream_place_next(state->stream, query->predictor, t);
        for (size_t row = 0; row < task.count; row++)
            BANP_TRY(banp_stream_step(state->stream, task.name,
                                      task.x + row * (size_t)query->schema->input_count,
                                      task.y + row * (size_t)query->schema->output_count, NULL, NULL, error));
        BANP_TRY(review_outliers(query, task, error));
    }
    return BANP_OK;
}

/* Moves on to the next row of each array. */
static void advance(banp_prediction *prediction, size_t outputs) {
    double **arrays[] = {&prediction->mean,  &prediction->std,         &prediction->std_without_noise,
                         &prediction->below, &prediction->log_density, &prediction->surprise};
    for (size_t a = 0; a < BANP_COUNT(arrays); a++)
        if (*arrays[a])
            *arrays[a] += outputs;
    if (prediction->quantiles)
        prediction->quantiles += outputs * (size_t)prediction->level_count;
    if (prediction->y)
        prediction->y += outputs;
    prediction->far++;
}

static banp_status answer_rows(banp_query *query, const banp_points_block *points, banp_error *error) {
    streaming *state = query->state;
    banp_answers *answers = &state->answers;
    BANP_TRY(banp_answers_reserve(query, answers, points, error));
    banp_prediction row = answers->prediction;
    for (size_t i = 0; i < points->count; i++, advance(&row, (size_t)query->schema->output_count)) {
        char buffer[BANP_TEXT_SIZE];
        const char *name =
            points->tasks[i] >= banp_query_contexts(query).task_count && query->task_column >= 0
                ? banp_table_text(query->table, points->first + i, query->task_column, buffer)
                : banp_query_context_task(query, points->tasks[i]).name;
        const double *x = points->x + i * (size_t)query->schema->input_count;
        banp_stream_place_next(state->stream, query->predictor, points->tasks[i]);
        BANP_TRY(banp_stream_step(state->stream, name, x, row.y, &row,
                                  answers->alarms ? &answers->novelty[i] : NULL, error));
        if (!isnan(*row.mean))
            banp_warn_of_blanks(banp_result_warnings(query->result), query->schema, query->table,
                                points->first + i, banp_stream_point(state->stream), true);
        BANP_TRY(review_outliers(query, (banp_task){.name = name, .count = 1, .x = x, .y = row.y}, error));
    }
    banp_query_review_points(query, query->table, points, &answers->prediction);
    return banp_answers_put(query, answers, NULL, points, error);
}

static void release(banp_query *query) {
    streaming *state = query->state;
    banp_stream_free(state->stream);
    free(state->answers.numbers);
}

static const banp_option_place options[] = {
    BANP_ANSWER_OPTIONS,
    {{"forget", BANP_OPTION_NUMBER, "FACTOR",
      "in a stream: scale a task's earlier rows by this at each reading (default 1)"},
     offsetof(streaming, options.forget),
     0},
    {.offset = 0},
};

static void set_defaults(void *state) {
    banp_answers_set_defaults(state);
    ((streaming *)state)->options = banp_stream_defaults();
}

const banp_query_kind banp_query_kind_stream = {
    .name = "stream",
    .options = options,
    .state_size = sizeof(streaming),
    .learns = true,
    .set_defaults = set_defaults,
    .prepare = prepare,
    .release = release,
    .answer_rows = answer_rows,
};

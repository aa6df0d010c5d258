/* Whole functions: a row for each task, draw and point. */
#include "banp/sample.h"

#include "query/query.h"
#include "table/arrays.h"

#include <stdlib.h>

typedef struct sampling {
    banp_sample_options options;
    double *y;       /* [draws, points, outputs] of the task in hand */
    double *numbers; /* of the draws, for a step's rows */
    size_t number_room;
} sampling;

static banp_status draw(banp_query *query, const banp_asked_task *task, banp_error *error) {
    sampling *state = query->state;
    banp_sample_options options = state->options;
    options.seed += task->seed_offset;
    options.threads = query->threads;
    free(state->y);
    state->y = banp_array_resize(NULL, (size_t)options.draws * task->points.count + 1,
                                 (size_t)query->schema->output_count * sizeof *state->y);
    if (!state->y)
        return BANP_FAIL_MEMORY(error);
    BANP_TRY(banp_query_condition(query, task, error));
    return banp_sample(query->posterior, task->points.x, task->points.count, &options, state->y, error);
}

/* The rows that follow `row`, which counts through the task's draws and points: some whole draws, or a part
 * of a long one. */
static banp_points_block next_rows(const banp_query *query, const banp_asked_task *task, size_t row) {
    const sampling *state = query->state;
    size_t points = task->points.count, total = (size_t)state->options.draws * points;
    if (points > BANP_STEP_ROWS)
        return banp_points_part(query, &task->points, row % points,
                                BANP_MIN(points - row % points, BANP_STEP_ROWS));
    banp_points_block part = task->points;
    part.period = points;
    part.count = points ? BANP_MIN(total - row, BANP_STEP_ROWS / points * points) : 0;
    return part;
}

static banp_status answer_task(banp_query *query, banp_asked_task *task, banp_error *error) {
    sampling *state = query->state;
    size_t row = task->resume, points = task->points.count, outputs = (size_t)query->schema->output_count;
    if (row == 0)
        BANP_TRY(draw(query, task, error));
    banp_points_block part = next_rows(query, task, row);
    if (!banp_array_reserve((void *)&state->numbers, &state->number_room, part.count, sizeof(double)))
        return BANP_FAIL_MEMORY(error);
    for (size_t i = 0; i < part.count; i++) {
        size_t before = (row + i) / points;
        state->numbers[i] = (double)before + 1;
    }
    banp_query_begin_points(query, task, &part);
    banp_result_put(
        query->result,
        &(banp_field){.name = "draw", .type = BANP_RESULT_INTEGER, .values = state->numbers, .stride = 1});
    for (size_t j = 0; j < outputs; j++) {
        const banp_column *column = &query->schema->outputs[j];
        banp_result_put(query->result, &(banp_field){.name = column->name,
                                                     .suffix = "_sample",
                                                     .values = state->y + row * outputs + j,
                                                     .stride = outputs,
                                                     .scale = column->high - column->low});
    }
    task->resume = row + part.count < (size_t)state->options.draws * points ? row + part.count : 0;
    return banp_result_end(query->result, error);
}

static void release(banp_query *query) {
    sampling *state = query->state;
    free(state->y);
    free(state->numbers);
}

static const banp_option_place options[] = {
    BANP_GRID_OPTION,
    {{"draws", BANP_OPTION_INTEGER, "N", "functions for each task (default 10)"},
     offsetof(sampling, options.draws),
     BANP_MOST_DRAWS},
    {{"noise", BANP_OPTION_FLAG, NULL, "draw readings, with their observation noise"},
     offsetof(sampling, options.noise),
     0},
    {{"seed", BANP_OPTION_SEED, "N", "of the draws (default 0)"}, offsetof(sampling, options.seed), 0},
    {.offset = 0},
};

static void set_defaults(void *state) {
    ((sampling *)state)->options = banp_sample_defaults();
}

const banp_query_kind banp_query_kind_sample = {
    .name = "sample",
    .options = options,
    .state_size = sizeof(sampling),
    .set_defaults = set_defaults,
    .release = release,
    .answer_task = answer_task,
};

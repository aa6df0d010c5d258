/* Whole functions: a row for each task, draw and point. */
#include "banp/sample.h"

#include "query/query.h"
#include "table/arrays.h"

#include <stdlib.h>

typedef struct sampling {
    banp_sample_options options;
    double *y; /* [draws, points, outputs] of the task in hand */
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

/* `row` counts through the task's draws and points. */
static banp_status put_draw(banp_query *query, const banp_asked_task *task, size_t row, size_t rows,
                            banp_error *error) {
    const sampling *state = query->state;
    size_t outputs = (size_t)query->schema->output_count, points = BANP_MAX(task->points.count, 1),
           before = row / points;
    banp_points_block part = banp_points_part(query, &task->points, row % points, rows);
    banp_query_begin_points(query, task, &part);
    banp_result_put(
        query->result,
        &(banp_field){.name = "draw", .type = BANP_RESULT_INTEGER, .values = &(double){(double)before + 1}});
    for (size_t j = 0; j < outputs; j++) {
        const banp_column *column = &query->schema->outputs[j];
        banp_result_put(query->result, &(banp_field){.name = column->name,
                                                     .suffix = "_sample",
                                                     .values = state->y + row * outputs + j,
                                                     .stride = outputs,
                                                     .scale = column->high - column->low});
    }
    return banp_result_end(query->result, error);
}

static banp_status answer_task(banp_query *query, banp_asked_task *task, banp_error *error) {
    const sampling *state = query->state;
    size_t points = task->points.count, row = task->resume, total = (size_t)state->options.draws * points;
    size_t end = BANP_MIN(total, row + BANP_STEP_ROWS);
    if (row == 0)
        BANP_TRY(draw(query, task, error));
    do {
        size_t rows = points ? BANP_MIN(points - row % points, end - row) : 0;
        BANP_TRY(put_draw(query, task, row, rows, error));
        row += rows;
    } while (row < end);
    task->resume = end < total ? end : 0;
    return BANP_OK;
}

static void release(banp_query *query) {
    free(((sampling *)query->state)->y);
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

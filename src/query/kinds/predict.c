/* A prediction at each point, from its task's context. */
#include "query/answers.h"

#include <stdlib.h>

typedef struct predicting {
    banp_answers answers;
    double *novelty; /* of each context, with alarms */
    size_t *tasks;   /* [block_rows], for a grid */
} predicting;

static banp_status prepare(banp_query *query, banp_error *error) {
    predicting *state = query->state;
    banp_answers_prepare(query, &state->answers);
    if (query->grid && !(state->tasks = banp_query_allocate(query, query->block_rows, sizeof(size_t))))
        return BANP_FAIL_MEMORY(error);
    if (!state->answers.alarms)
        return BANP_OK;
    state->novelty = banp_query_allocate(query, banp_query_contexts(query).task_count, sizeof(double));
    return state->novelty ? banp_predictor_novelty(query->predictor, state->novelty, error)
                          : BANP_FAIL_MEMORY(error);
}

static banp_status predict(banp_query *query, const banp_asked_task *task, const banp_points_block *points,
                           banp_error *error) {
    predicting *state = query->state;
    banp_answers *answers = &state->answers;
    BANP_TRY(banp_answers_reserve(query, answers, points, error));
    BANP_TRY(banp_predictor_run(query->predictor, points->tasks, points->x, points->count,
                                &answers->prediction, error));
    for (size_t i = 0; state->novelty && i < points->count; i++)
        answers->novelty[i] = points->tasks[i] >= banp_query_contexts(query).task_count
                                  ? NAN
                                  : state->novelty[points->tasks[i]];
    banp_query_review_contexts(query, points->tasks, points->count);
    if (!task)
        banp_query_review_points(query, query->table, points, &answers->prediction);
    return banp_answers_put(query, answers, task, points, error);
}

static banp_status answer_rows(banp_query *query, const banp_points_block *points, banp_error *error) {
    return predict(query, NULL, points, error);
}

static banp_status answer_task(banp_query *query, banp_asked_task *task, banp_error *error) {
    const predicting *state = query->state;
    size_t left = task->points.count - task->resume;
    banp_points_block part =
        banp_points_part(query, &task->points, task->resume, BANP_MIN(left, query->block_rows));
    for (size_t i = 0; i < part.count; i++)
        state->tasks[i] = task->context;
    part.tasks = state->tasks;
    task->resume = part.count < left ? task->resume + part.count : 0;
    return predict(query, task, &part, error);
}

static void release(banp_query *query) {
    free(((predicting *)query->state)->answers.numbers);
}

static const banp_option_place options[] = {BANP_GRID_OPTION, BANP_ANSWER_OPTIONS, {.offset = 0}};

const banp_query_kind banp_query_kind_predict = {
    .name = "predict",
    .options = options,
    .state_size = sizeof(predicting),
    .set_defaults = banp_answers_set_defaults,
    .prepare = prepare,
    .release = release,
    .answer_rows = answer_rows,
    .answer_task = answer_task,
};

/* Answering a block of queries. Rows are brought together by task and cut into fixed segments, which the
 * threads take, so the answers do not depend on how many there are. */
#include "base/error.h"
#include "models/points.h"
#include "query/predictor.h"

#include <stdlib.h>
#include <string.h>

enum { SEGMENT_ROWS = 8 * BANP_BATCH };

typedef struct bulk_call {
    const banp_predictor *predictor;
    const size_t *tasks;
    const size_t *order; /* the rows by task; NULL where they come that way */
    const double *x;
    size_t rows;
    const banp_prediction *prediction;
} bulk_call;

/* What a thread keeps: rows of one task on their way to its posterior. */
typedef struct gathered {
    bool conditioned;
    size_t task;
    int count;
    size_t places[BANP_BATCH];
    double x[]; /* [BANP_BATCH, inputs] */
} gathered;

static size_t task_of_row(const bulk_call *call, size_t row) {
    return call->tasks ? call->tasks[row] : call->predictor->contexts.task_count ? 0 : BANP_NO_TASK;
}

static banp_status answer_gathered(const bulk_call *call, gathered *batch, banp_posterior *posterior,
                                   banp_error *error) {
    int count = batch->count;
    if (count == 0)
        return BANP_OK;
    batch->count = 0;
    const banp_schema *schema = call->predictor->model->schema;
    for (size_t i = 0; i < (size_t)count; i++) {
        const double *y = banp_prediction_readings(call->prediction);
        BANP_TRY(banp_model_check_points(call->predictor->model, batch->x + i * (size_t)schema->input_count,
                                         y ? y + batch->places[i] * (size_t)schema->output_count : NULL, 1,
                                         false, error));
    }
    if (!batch->conditioned) {
        BANP_TRY(banp_predictor_prepare(call->predictor, batch->task, posterior, error));
        batch->conditioned = true;
    }
    banp_posterior_answer(posterior, batch->x, count, 0, batch->places, call->prediction);
    return BANP_OK;
}

static banp_status answer_segment(const void *user, size_t segment, banp_worker *worker, banp_error *error) {
    const bulk_call *call = user;
    const banp_schema *schema = call->predictor->model->schema;
    size_t inputs = (size_t)schema->input_count, end = BANP_MIN(call->rows, (segment + 1) * SEGMENT_ROWS);
    gathered *batch;
    banp_posterior *posterior =
        banp_worker_posterior(worker, call->predictor->model,
                              sizeof *batch + BANP_BATCH * inputs * sizeof(double), (void **)&batch);
    for (size_t i = segment * SEGMENT_ROWS; i < end; i++) {
        size_t row = call->order ? call->order[i] : i, task = task_of_row(call, row);
        if (task != batch->task || batch->count == BANP_BATCH) {
            BANP_TRY(answer_gathered(call, batch, posterior, error));
            batch->conditioned = batch->conditioned && task == batch->task;
            batch->task = task;
        }
        double *x = batch->x + (size_t)batch->count * inputs;
        memcpy(x, call->x + row * inputs, inputs * sizeof *x);
        if (banp_blank_count(x, schema->input_count) &&
            banp_contexts_fill(&call->predictor->contexts, schema, task, x, 1))
            banp_prediction_blank(call->prediction, row, schema);
        else
            batch->places[batch->count++] = row;
    }
    return answer_gathered(call, batch, posterior, error);
}

/* A counting sort, with the rows that have no task last. NULL when memory runs out. */
static size_t *order_by_task(const size_t *tasks, size_t rows, size_t task_count) {
    size_t *order = calloc(rows + task_count + 2, sizeof *order);
    if (!order)
        return NULL;
    size_t *starts = order + rows;
    for (size_t row = 0; row < rows; row++)
        starts[BANP_MIN(tasks[row], task_count) + 1]++;
    for (size_t task = 0; task < task_count; task++)
        starts[task + 1] += starts[task];
    for (size_t row = 0; row < rows; row++)
        order[starts[BANP_MIN(tasks[row], task_count)]++] = row;
    return order;
}

banp_status banp_predictor_run(banp_predictor *predictor, const size_t *tasks, const double *x, size_t rows,
                               const banp_prediction *prediction, banp_error *error) {
    BANP_TRY(banp_prediction_check(prediction, error));
    bool scattered = false;
    for (size_t row = 0; tasks && row < rows; row++) {
        if (row > 0 && tasks[row] == tasks[row - 1])
            continue;
        BANP_TRY(banp_predictor_check_task(predictor, tasks[row], error));
        scattered = scattered || (row > 0 && tasks[row] < tasks[row - 1]);
    }
    size_t *order =
        scattered
            ? order_by_task(tasks, rows, predictor->contexts.task_count + predictor->contexts.group_count)
            : NULL;
    if (scattered && !order)
        return BANP_FAIL_MEMORY(error);
    bulk_call call = {predictor, tasks, order, x, rows, prediction};
    banp_status status = banp_parallel_for(predictor->threads, answer_segment, &call,
                                           (rows + SEGMENT_ROWS - 1) / SEGMENT_ROWS, error);
    free(order);
    return status;
}

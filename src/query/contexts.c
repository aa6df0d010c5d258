/* From a task's context to its posterior. A short context is summed whenever it is needed, and a long one
 * once, in pieces, so that memory grows with the contexts' rows and not with their number. */
#include "banp/watch.h"
#include "base/error.h"
#include "models/points.h"
#include "query/predictor.h"
#include "table/data.h"

#include <stdlib.h>
#include <string.h>

enum { LONG_CONTEXT = 1024, PIECE_ROWS = 16384 };

banp_contexts banp_contexts_of(const banp_data *data) {
    return data ? (banp_contexts){.task_count = data->task_count,
                                  .offsets = data->offsets,
                                  .x = data->x,
                                  .y = data->y,
                                  .groups = data->groups,
                                  .group_count = data->groups ? data->group_count : 0}
                : (banp_contexts){0};
}

static size_t rows_of(const banp_contexts *contexts, size_t task) {
    return task < contexts->task_count ? contexts->offsets[task + 1] - contexts->offsets[task] : 0;
}

void banp_row_fill(const banp_schema *schema, const double *known, double *x) {
    for (int i = 0; i < schema->input_count; i++)
        if (isnan(x[i]) && schema->inputs[i].per_task)
            x[i] = known[i];
}

size_t banp_contexts_fill(const banp_contexts *contexts, const banp_schema *schema, size_t task, double *x,
                          size_t rows) {
    size_t inputs = (size_t)schema->input_count, incomplete = 0;
    const double *latest =
        rows_of(contexts, task) ? contexts->x + (contexts->offsets[task + 1] - 1) * inputs : NULL;
    for (size_t row = 0; row < rows; row++, x += inputs) {
        if (latest)
            banp_row_fill(schema, latest, x);
        incomplete += banp_row_is_incomplete(schema, x);
    }
    return incomplete;
}

static banp_status add_context_rows(const banp_predictor *predictor, size_t first, size_t rows,
                                    banp_posterior *posterior, banp_error *error) {
    const banp_schema *schema = predictor->model->schema;
    return banp_posterior_add(posterior, predictor->contexts.x + first * (size_t)schema->input_count,
                              predictor->contexts.y + first * (size_t)schema->output_count, rows, error);
}

static banp_status sum_piece(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    const banp_predictor *predictor = user;
    banp_piece *piece = &predictor->pieces[index];
    size_t sums = banp_sum_count(predictor->model);
    banp_posterior *posterior = banp_worker_posterior(worker, predictor->model, 0, NULL);
    banp_posterior_reset(posterior);
    BANP_TRY(add_context_rows(predictor, piece->first, piece->rows, posterior, error));
    memcpy(predictor->sums + index * sums, posterior->stats, sums * sizeof(double));
    piece->count = posterior->count;
    return BANP_OK;
}

/* Counts the pieces, and writes them unless `pieces` is NULL. */
static size_t cut_pieces(const banp_contexts *contexts, banp_piece *pieces) {
    size_t count = 0;
    for (size_t task = 0; task < contexts->task_count; task++) {
        size_t rows = rows_of(contexts, task);
        for (size_t done = 0; rows >= LONG_CONTEXT && done < rows; done += PIECE_ROWS, count++)
            if (pieces)
                pieces[count] =
                    (banp_piece){task, contexts->offsets[task] + done, BANP_MIN(rows - done, PIECE_ROWS), 0};
    }
    return count;
}

static banp_status sum_long_contexts(banp_predictor *predictor, banp_error *error) {
    size_t count = cut_pieces(&predictor->contexts, NULL);
    if (count > 0) {
        predictor->pieces = calloc(count, sizeof *predictor->pieces);
        predictor->sums = calloc(count, banp_sum_count(predictor->model) * sizeof(double));
        if (!predictor->pieces || !predictor->sums)
            return BANP_FAIL_MEMORY(error);
        predictor->piece_count = cut_pieces(&predictor->contexts, predictor->pieces);
    }
    return banp_parallel_for(predictor->threads, sum_piece, predictor, count, error);
}

banp_status banp_predictor_create(const banp_model *model, const banp_contexts *contexts, int threads,
                                  banp_predictor **predictor, banp_error *error) {
    *predictor = NULL;
    for (size_t task = 0; contexts && task < contexts->task_count; task++)
        if (contexts->offsets[task + 1] < contexts->offsets[task])
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the contexts' offsets fall at task %zu", task);
    banp_predictor *made = calloc(1, sizeof *made);
    if (!made)
        return BANP_FAIL_MEMORY(error);
    *made = (banp_predictor){
        .model = model, .contexts = contexts ? *contexts : (banp_contexts){0}, .threads = threads};
    banp_status status = sum_long_contexts(made, error);
    status = status ? status : banp_siblings_gather(made, error);
    if (status)
        banp_predictor_free(made);
    else
        *predictor = made;
    return status;
}

void banp_predictor_free(banp_predictor *predictor) {
    if (!predictor)
        return;
    free(predictor->pieces);
    free(predictor->sums);
    free(predictor->evidence);
    free(predictor);
}

banp_status banp_predictor_check_task(const banp_predictor *predictor, size_t task, banp_error *error) {
    if (task == BANP_NO_TASK || task < predictor->contexts.task_count + predictor->contexts.group_count)
        return BANP_OK;
    return BANP_FAIL(error, BANP_BAD_ARGUMENT, "there is no task %zu: the contexts have %zu", task,
                     predictor->contexts.task_count);
}

static size_t first_piece(const banp_predictor *predictor, size_t task) {
    size_t low = 0, high = predictor->piece_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (predictor->pieces[middle].task < task)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

banp_status banp_predictor_condition(const banp_predictor *predictor, size_t task, banp_posterior *posterior,
                                     banp_error *error) {
    BANP_TRY(banp_predictor_check_task(predictor, task, error));
    if (posterior->model->identity != predictor->model->identity)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the posterior belongs to another model");
    size_t rows = rows_of(&predictor->contexts, task), sums = banp_sum_count(predictor->model);
    banp_posterior_reset(posterior);
    banp_siblings_borrow(predictor, task, posterior);
    if (rows > 0 && rows < LONG_CONTEXT)
        return add_context_rows(predictor, predictor->contexts.offsets[task], rows, posterior, error);
    for (size_t p = first_piece(predictor, task);
         p < predictor->piece_count && predictor->pieces[p].task == task; p++)
        banp_posterior_absorb(posterior, predictor->sums + p * sums, predictor->pieces[p].count);
    return BANP_OK;
}

banp_status banp_predictor_prepare(const banp_predictor *predictor, size_t task, banp_posterior *posterior,
                                   banp_error *error) {
    const banp_contexts *contexts = &predictor->contexts;
    const banp_schema *schema = predictor->model->schema;
    BANP_TRY(banp_predictor_condition(predictor, task, posterior, error));
    if (!predictor->findings || task >= contexts->task_count ||
        atomic_exchange(&predictor->findings[task].sought, true))
        return banp_posterior_factorise(posterior, error);
    banp_task rows = {.count = rows_of(contexts, task),
                      .x = contexts->x + contexts->offsets[task] * (size_t)schema->input_count,
                      .y = contexts->y + contexts->offsets[task] * (size_t)schema->output_count};
    return banp_outliers_find(posterior, rows, &predictor->findings[task].outliers, error);
}

typedef struct novelty_call {
    const banp_predictor *predictor;
    double *novelty;
} novelty_call;

static banp_status watch_context(const void *user, size_t task, banp_worker *worker, banp_error *error) {
    const novelty_call *call = user;
    const banp_contexts *contexts = &call->predictor->contexts;
    const banp_model *model = call->predictor->model;
    size_t inputs = (size_t)model->schema->input_count, outputs = (size_t)model->schema->output_count;
    banp_watch *watches = BANP_TAKE_ZEROED(&worker->arena, banp_watch, outputs);
    banp_posterior *posterior = banp_worker_posterior(worker, model, 0, NULL);
    banp_posterior_reset(posterior);
    for (size_t row = contexts->offsets[task]; row < contexts->offsets[task + 1]; row++)
        BANP_TRY(banp_watch_add(watches, posterior, contexts->x + row * inputs, contexts->y + row * outputs,
                                NULL, error));
    call->novelty[task] = banp_watch_novelty(watches, model);
    return BANP_OK;
}

banp_status banp_predictor_novelty(const banp_predictor *predictor, double *novelty, banp_error *error) {
    novelty_call call = {.predictor = predictor};
    call.novelty = novelty;
    return banp_parallel_for(predictor->threads, watch_context, &call, predictor->contexts.task_count, error);
}

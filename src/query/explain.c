#include "query/explain.h"

#include "base/error.h"
#include "base/memory.h"
#include "models/points.h"
#include "posterior/heap.h"

#include <stdlib.h>
#include <string.h>

/* Threads share a long task by taking some of its rows each. */
enum { LEAST_PIECE = 64, MOST_PIECES = 8 };

typedef struct piece {
    size_t task, first, end;
} piece;

typedef struct explanation {
    const banp_model *model;
    const banp_contexts *contexts;
    double *weight, *information;
    bool *set_aside;
    piece *pieces;
} explanation;

static const double *inputs_at(const explanation *job, size_t row) {
    return job->contexts->x + row * (size_t)job->model->schema->input_count;
}

static const double *outputs_at(const explanation *job, size_t row) {
    return job->contexts->y + row * (size_t)job->model->schema->output_count;
}

static bool is_blank(const explanation *job, size_t row) {
    int outputs = job->model->schema->output_count;
    return banp_blank_count(outputs_at(job, row), outputs) == outputs;
}

/* Up to a batch of rows, none of them blank. An ensemble gives the mean over its members. */
static void measure_batch(const explanation *job, const banp_posterior *whole, size_t first, int rows,
                          banp_arena arena) {
    banp_points points =
        banp_points_encode(job->model->schema, inputs_at(job, first), outputs_at(job, first), rows, &arena);
    int members = banp_member_count(job->model);
    for (int m = 0; m < members; m++) {
        double weight[BANP_BATCH], information[BANP_BATCH];
        banp_member member = banp_model_member(job->model, m);
        job->model->network.method->influence(&member, banp_posterior_stats(whole, m),
                                              banp_posterior_factored(whole, m), points, weight,
                                              job->information ? information : NULL, arena);
        for (int i = 0; job->weight && i < rows; i++)
            job->weight[first + (size_t)i] += weight[i] / members;
        for (int i = 0; job->information && i < rows; i++)
            job->information[first + (size_t)i] += information[i] / members;
    }
}

static void measure_rows(const explanation *job, const banp_posterior *whole, size_t first, size_t end,
                         banp_arena arena) {
    if (job->weight)
        memset(job->weight + first, 0, (end - first) * sizeof(double));
    if (job->information)
        memset(job->information + first, 0, (end - first) * sizeof(double));
    while (first < end) {
        int rows = 0;
        while (rows < BANP_BATCH && first + (size_t)rows < end && !is_blank(job, first + (size_t)rows))
            rows++;
        if (rows > 0)
            measure_batch(job, whole, first, rows, arena);
        first += (size_t)BANP_MAX(rows, 1);
    }
}

/* What a thread keeps between pieces. */
typedef struct memo {
    bool whole; /* its posterior holds all of `task` */
    size_t task;
} memo;

/* A posterior that holds some of a task's rows, beside the factored posteriors from all of them. */
typedef struct comparison {
    banp_posterior *posterior;
    const char *whole;
} comparison;

static size_t factored_size_of(const banp_model *model) {
    return (size_t)banp_member_count(model) * model->network.factored_size;
}

/* The posterior holds every row but this one. */
static banp_status measure_row(const explanation *job, const comparison *pair, size_t row, banp_arena arena,
                               banp_error *error) {
    BANP_TRY(banp_posterior_factorise(pair->posterior, error));
    int members = banp_member_count(job->model);
    double sum = 0;
    for (int m = 0; m < members; m++) {
        banp_member member = banp_model_member(job->model, m);
        const char *whole = pair->whole + (size_t)m * job->model->network.factored_size;
        sum += job->model->network.method->divergence(&member, whole,
                                                      banp_posterior_factored(pair->posterior, m), arena);
    }
    job->information[row] = sum < 0 ? 0 : sum / members;
    return BANP_OK;
}

static banp_status add_rows(const explanation *job, const comparison *pair, size_t first, size_t end,
                            banp_error *error) {
    return banp_posterior_add(pair->posterior, inputs_at(job, first), outputs_at(job, first), end - first,
                              error);
}

/* Whether the influence pass has left the information of any of these rows open. */
static bool any_open(const explanation *job, size_t first, size_t end) {
    while (first < end && !isnan(job->information[first]))
        first++;
    return first < end;
}

/* The posterior holds the rows outside first .. end − 1. Halving leaves each row out with n log n additions
 * in all, and without a subtraction, in which a precise point would swamp the others. */
static banp_status leave_each_out(const explanation *job, const comparison *pair, size_t first, size_t end,
                                  banp_arena arena, banp_error *error) {
    if (!any_open(job, first, end))
        return BANP_OK;
    if (end - first == 1)
        return measure_row(job, pair, first, arena, error);
    size_t middle = first + (end - first) / 2, sums = banp_sum_count(job->model);
    double count = pair->posterior->count;
    double *saved = BANP_TAKE(&arena, double, sums);
    memcpy(saved, pair->posterior->stats, sums * sizeof *saved);
    BANP_TRY(add_rows(job, pair, middle, end, error));
    BANP_TRY(leave_each_out(job, pair, first, middle, arena, error));
    banp_posterior_restore(pair->posterior, saved, count);
    BANP_TRY(add_rows(job, pair, first, middle, error));
    return leave_each_out(job, pair, middle, end, arena, error);
}

static banp_status explain_piece(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    const explanation *job = user;
    piece part = job->pieces[index];
    size_t first = job->contexts->offsets[part.task], end = job->contexts->offsets[part.task + 1];
    memo *held;
    comparison both = {banp_worker_posterior(worker, job->model, sizeof *held, (void **)&held), NULL},
               *pair = &both;
    if (!held->whole || held->task != part.task) {
        held->whole = false;
        banp_posterior_reset(pair->posterior);
        BANP_TRY(add_rows(job, pair, first, end, error));
        BANP_TRY(banp_posterior_factorise(pair->posterior, error));
    }
    measure_rows(job, pair->posterior, part.first, part.end, worker->arena);
    if (job->set_aside && banp_posterior_outlier_count(pair->posterior) > 0)
        BANP_TRY(banp_posterior_outliers(
            pair->posterior, inputs_at(job, part.first), outputs_at(job, part.first), part.end - part.first,
            job->set_aside + part.first * (size_t)job->model->schema->output_count, error));
    *held = (memo){!job->information || !any_open(job, part.first, part.end), part.task};
    if (held->whole)
        return BANP_OK;
    pair->whole = memcpy(banp_arena_take(&worker->arena, factored_size_of(job->model)),
                         pair->posterior->factored, factored_size_of(job->model));
    banp_posterior_reset(pair->posterior);
    BANP_TRY(add_rows(job, pair, first, part.first, error));
    BANP_TRY(add_rows(job, pair, part.end, end, error));
    return leave_each_out(job, pair, part.first, part.end, worker->arena, error);
}

/* Counts the pieces, and lists them unless `pieces` is NULL. Their sizes do not depend on the threads. */
static size_t cut_tasks(const banp_contexts *contexts, piece *pieces) {
    size_t count = 0;
    for (size_t t = 0; t < contexts->task_count; t++) {
        size_t first = contexts->offsets[t], end = contexts->offsets[t + 1];
        size_t rows = BANP_MAX(LEAST_PIECE, (end - first + MOST_PIECES - 1) / MOST_PIECES);
        for (; first < end; first += rows, count++)
            if (pieces)
                pieces[count] = (piece){t, first, BANP_MIN(first + rows, end)};
    }
    return count;
}

banp_status banp_explain_rows(const banp_model *model, const banp_contexts *contexts, int threads,
                              banp_explanation out, banp_error *error) {
    size_t count = cut_tasks(contexts, NULL);
    explanation job = {model,           contexts,      out.weight,
                       out.information, out.set_aside, banp_allocate(count + 1, sizeof(piece))};
    if (!job.pieces)
        return BANP_FAIL_MEMORY(error);
    cut_tasks(contexts, job.pieces);
    banp_status status = banp_parallel_for(threads, explain_piece, &job, count, error);
    free(job.pieces);
    return status;
}

banp_status banp_explain(const banp_model *model, const banp_contexts *contexts, int threads, double *weight,
                         double *information, banp_error *error) {
    banp_explanation out = {0};
    out.weight = weight;
    out.information = information;
    return banp_explain_rows(model, contexts, threads, out, error);
}

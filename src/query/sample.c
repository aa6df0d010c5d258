#include "query/sample.h"

#include "base/error.h"
#include "models/points.h"
#include "query/drawing.h"

enum { DRAWS_PER_JOB = 16 };

typedef struct sample_call {
    const banp_posterior *posterior;
    const double *x;
    size_t rows;
    const banp_sample_options *options;
    banp_draw_use use;
    const void *user;
} sample_call;

banp_sample_options banp_sample_defaults(void) {
    return (banp_sample_options){.draws = 10};
}

/* A PB model first takes in some of the points, in a random order[rows]. */
static banp_status commit_some(const sample_call *call, banp_drawing *draw, size_t *order, double *y,
                               banp_error *error) {
    const banp_schema *schema = call->posterior->model->schema;
    size_t inputs = (size_t)schema->input_count, outputs = (size_t)schema->output_count,
           room = banp_drawing_forget(draw);
    for (size_t entry = 0; entry < call->rows * outputs; entry++)
        y[entry] = NAN;
    for (size_t row = 0; row < call->rows; row++)
        order[row] = row;
    room = BANP_MIN(room, call->rows);
    banp_random_choose(&draw->random, order, call->rows, room);
    for (size_t i = 0; i < room; i++)
        BANP_TRY(banp_drawing_commit(draw, call->x + order[i] * inputs, y + order[i] * outputs, error));
    return BANP_OK;
}

static banp_status draw_some(const void *user, size_t job, banp_worker *worker, banp_error *error) {
    const sample_call *call = user;
    double *y =
        BANP_TAKE(&worker->arena, double, call->rows *(size_t)call->posterior->model->schema->output_count);
    size_t *order = BANP_TAKE(&worker->arena, size_t, call->rows);
    banp_drawing draw = banp_drawing_start(call->posterior, call->options->noise, worker);
    size_t end = BANP_MIN((size_t)call->options->draws, (job + 1) * DRAWS_PER_JOB);
    for (size_t index = job * DRAWS_PER_JOB; index < end; index++) {
        banp_drawing_choose(&draw, call->options->seed, index);
        BANP_TRY(draw.own ? commit_some(call, &draw, order, y, error) : BANP_OK);
        banp_drawing_evaluate(&draw, call->x, call->rows, y);
        call->use(call->user, index, y);
    }
    return BANP_OK;
}

banp_status banp_sample_each(banp_posterior *posterior, const double *x, size_t rows,
                             const banp_sample_options *options, banp_draw_use use, const void *user,
                             banp_error *error) {
    BANP_TRY(banp_drawing_prepare(posterior, options, error));
    BANP_TRY(banp_points_check(posterior->model->schema, x, NULL, rows, error));
    sample_call call = {posterior, x, rows, options, use, user};
    return banp_parallel_for(options->threads, draw_some, &call,
                             rows ? ((size_t)options->draws + DRAWS_PER_JOB - 1) / DRAWS_PER_JOB : 0, error);
}

typedef struct draw_store {
    double *y;
    size_t entries;
} draw_store;

static void store_draw(const void *user, size_t draw, const double *y) {
    const draw_store *store = user;
    memcpy(store->y + draw * store->entries, y, store->entries * sizeof *y);
}

banp_status banp_sample(banp_posterior *posterior, const double *x, size_t rows,
                        const banp_sample_options *options, double *y, banp_error *error) {
    draw_store store = {.entries = rows * (size_t)posterior->model->schema->output_count};
    store.y = y;
    return banp_sample_each(posterior, x, rows, options, store_draw, &store, error);
}

#include "query/sample.h"

#include "base/error.h"
#include "likelihood/mixture.h"
#include "models/points.h"
#include "models/record.h"
#include "posterior/heap.h"

/* A PB model is given back this many of its own points: as many as keep its context within the sizes that it
 * trained on, between these two. The other points are drawn given those. */
enum { FEWEST_FED_BACK = 8, MOST_FED_BACK = 64, DRAWS_PER_JOB = 16 };

typedef struct sample_call {
    const banp_posterior *posterior;
    const double *x;
    size_t rows;
    const banp_sample_options *options;
    banp_draw_use use;
    const void *user;
} sample_call;

/* One draw in the making. */
typedef struct drawing {
    const sample_call *call;
    banp_posterior *posterior; /* the thread's own, which only a PB model needs */
    banp_arena arena;
    banp_random random;
    double *y;       /* [rows, outputs] */
    size_t *order;   /* [rows] */
    float *function; /* [draw_size] */
} drawing;

banp_sample_options banp_sample_defaults(void) {
    return (banp_sample_options){.draws = 10};
}

static void evaluate_batch(drawing *draw, const banp_member *member, const void *factored, size_t first,
                           int rows) {
    const banp_schema *schema = draw->call->posterior->model->schema;
    banp_arena arena = draw->arena;
    int outputs = schema->output_count;
    banp_points points =
        banp_points_encode(schema, draw->call->x + first * (size_t)schema->input_count, NULL, rows, &arena);
    float *value = BANP_TAKE(&arena, float, rows *outputs),
          *noise_std = BANP_TAKE(&arena, float, rows *outputs);
    member->network->method->evaluate(member, factored, draw->function, points.x, rows,
                                      draw->call->options->noise ? &draw->random : NULL, value, noise_std,
                                      arena);
    double *y = draw->y + first * (size_t)outputs;
    for (int entry = 0; entry < rows * outputs; entry++) {
        const banp_column *column = &schema->outputs[entry % outputs];
        y[entry] = banp_likelihood_of(column)->draw(column, banp_points_companion(schema, points.x, entry),
                                                    value[entry], noise_std[entry],
                                                    draw->call->options->noise ? &draw->random : NULL);
    }
}

static void draw_through_latent(drawing *draw) {
    const banp_model *model = draw->call->posterior->model;
    int index = (int)banp_random_below(&draw->random, (size_t)banp_member_count(model));
    banp_member member = banp_model_member(model, index);
    model->network.method->draw(&member, banp_posterior_factored(draw->call->posterior, index), &draw->random,
                                draw->function, draw->arena);
    for (size_t first = 0; first < draw->call->rows; first += BANP_BATCH)
        evaluate_batch(draw, &member, banp_posterior_factored(draw->call->posterior, index), first,
                       (int)BANP_MIN(draw->call->rows - first, BANP_BATCH));
}

/* Fills the blanks of some rows with readings from one component, or with its means. */
static void fill_from_component(drawing *draw, int component, size_t first, int rows, bool noise) {
    const banp_schema *schema = draw->call->posterior->model->schema;
    banp_arena arena = draw->arena;
    banp_components components = banp_posterior_components(
        draw->posterior, draw->call->x + first * (size_t)schema->input_count, rows, false, &arena);
    double *y = draw->y + first * (size_t)schema->output_count;
    for (int entry = 0; entry < rows * schema->output_count; entry++) {
        size_t at = (size_t)entry * components.stride + (size_t)component;
        double z = components.mean[at];
        if (noise && !isnan(y[entry]))
            continue;
        z += noise ? sqrt((double)components.variance[at]) * banp_random_normal(&draw->random) : 0;
        y[entry] = banp_column_restore(&schema->outputs[entry % schema->output_count], z);
    }
}

static size_t fed_back_count(const sample_call *call) {
    const banp_record *record = call->posterior->model->record;
    double room = record && record->settings.context_max >= 0
                      ? record->settings.context_max - call->posterior->count
                      : MOST_FED_BACK;
    return BANP_MIN(call->rows, (size_t)fmin(fmax(room, FEWEST_FED_BACK), MOST_FED_BACK));
}

/* A PB member predicts one Gaussian, so a component is a member. */
static banp_status draw_autoregressively(drawing *draw, banp_error *error) {
    const sample_call *call = draw->call;
    const banp_model *model = draw->call->posterior->model;
    size_t inputs = (size_t)model->schema->input_count, outputs = (size_t)model->schema->output_count;
    int member = (int)banp_random_below(&draw->random, (size_t)banp_member_count(model));
    for (size_t entry = 0; entry < call->rows * outputs; entry++)
        draw->y[entry] = NAN;
    for (size_t row = 0; row < call->rows; row++)
        draw->order[row] = row;
    size_t fed_back = fed_back_count(call);
    banp_random_choose(&draw->random, draw->order, call->rows, fed_back);
    BANP_TRY(banp_posterior_copy(draw->posterior, call->posterior, error));
    for (size_t i = 0; i < fed_back; i++) {
        size_t row = draw->order[i];
        fill_from_component(draw, member, row, 1, true);
        BANP_TRY(
            banp_posterior_add(draw->posterior, call->x + row * inputs, draw->y + row * outputs, 1, error));
        BANP_TRY(banp_posterior_factorise(draw->posterior, error));
    }
    for (size_t first = 0; first < call->rows; first += BANP_BATCH)
        fill_from_component(draw, member, first, (int)BANP_MIN(call->rows - first, BANP_BATCH),
                            call->options->noise);
    return BANP_OK;
}

static banp_status draw_some(const void *user, size_t job, banp_worker *worker, banp_error *error) {
    const sample_call *call = user;
    const banp_model *model = call->posterior->model;
    drawing draw = {.call = call, .arena = worker->arena};
    if (!banp_model_splits_noise(model))
        draw.posterior = banp_worker_posterior(worker, model, 0, NULL);
    draw.y = BANP_TAKE(&draw.arena, double, call->rows *(size_t)model->schema->output_count);
    draw.order = BANP_TAKE(&draw.arena, size_t, call->rows);
    draw.function = BANP_TAKE(&draw.arena, float, model->network.draw_size);
    size_t end = BANP_MIN((size_t)call->options->draws, (job + 1) * DRAWS_PER_JOB);
    for (size_t index = job * DRAWS_PER_JOB; index < end; index++) {
        draw.random = banp_random_stream(call->options->seed, index);
        if (banp_model_splits_noise(model))
            draw_through_latent(&draw);
        else
            BANP_TRY(draw_autoregressively(&draw, error));
        call->use(call->user, index, draw.y);
    }
    return BANP_OK;
}

banp_status banp_sample_each(banp_posterior *posterior, const double *x, size_t rows,
                             const banp_sample_options *options, banp_draw_use use, const void *user,
                             banp_error *error) {
    if (options->draws < 1)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the number of draws is %d; it must be at least 1",
                         options->draws);
    BANP_TRY(banp_points_check(posterior->model->schema, x, NULL, rows, error));
    BANP_TRY(banp_posterior_factorise(posterior, error));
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

#include "query/drawing.h"

#include "base/error.h"
#include "models/points.h"
#include "models/record.h"

/* A PB model is given back this many of its own points: as many as keep its context within the sizes that it
 * trained on, between these two. The other points are drawn given those. */
enum { FEWEST_FED_BACK = 8, MOST_FED_BACK = 64 };

banp_status banp_drawing_prepare(banp_posterior *posterior, const banp_sample_options *options,
                                 banp_error *error) {
    if (options->draws < 1)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the number of draws is %d; it must be at least 1",
                         options->draws);
    return banp_posterior_factorise(posterior, error);
}

banp_drawing banp_drawing_start(const banp_posterior *posterior, bool noise, banp_worker *worker) {
    const banp_model *model = posterior->model;
    banp_drawing draw = {.posterior = posterior, .noise = noise};
    if (!banp_model_splits_noise(model))
        draw.own = banp_worker_posterior(worker, model, 0, NULL);
    draw.function = BANP_TAKE(&worker->arena, float, model->network.draw_size);
    draw.arena = worker->arena;
    return draw;
}

void banp_drawing_choose(banp_drawing *draw, uint64_t seed, size_t index) {
    const banp_model *model = draw->posterior->model;
    draw->random = banp_random_stream(seed, index);
    draw->member = (int)banp_random_below(&draw->random, (size_t)banp_member_count(model));
    banp_member member = banp_model_member(model, draw->member);
    if (!draw->own)
        model->network.method->draw(&member, banp_posterior_factored(draw->posterior, draw->member),
                                    &draw->random, draw->function, draw->arena);
}

static void evaluate_function(banp_drawing *draw, const double *x, int rows, double *y) {
    banp_member member = banp_model_member(draw->posterior->model, draw->member);
    const banp_schema *schema = member.schema;
    banp_arena arena = draw->arena;
    banp_random *random = draw->noise ? &draw->random : NULL;
    int outputs = schema->output_count;
    banp_points points = banp_points_encode(schema, x, NULL, rows, &arena);
    float *value = BANP_TAKE(&arena, float, rows *outputs),
          *noise_std = BANP_TAKE(&arena, float, rows *outputs);
    member.network->method->evaluate(&member, banp_posterior_factored(draw->posterior, draw->member),
                                     draw->function, points.x, rows, random, value, noise_std, arena);
    for (int entry = 0; entry < rows * outputs; entry++) {
        const banp_column *column = &schema->outputs[entry % outputs];
        y[entry] = banp_likelihood_of(column)->draw(column, banp_points_companion(schema, points.x, entry),
                                                    value[entry], noise_std[entry], random);
    }
}

/* A PB member predicts one Gaussian, so a component is a member. */
static void fill_from_component(banp_drawing *draw, const double *x, int rows, bool noise, double *y) {
    const banp_schema *schema = draw->posterior->model->schema;
    banp_arena arena = draw->arena;
    banp_components components = banp_posterior_components(draw->own, x, rows, false, &arena);
    for (int entry = 0; entry < rows * schema->output_count; entry++) {
        size_t at = (size_t)entry * components.stride + (size_t)draw->member;
        double z = components.mean[at];
        if (noise && !isnan(y[entry]))
            continue;
        z += noise ? sqrt((double)components.variance[at]) * banp_random_normal(&draw->random) : 0;
        y[entry] = banp_column_restore(&schema->outputs[entry % schema->output_count], z);
    }
}

void banp_drawing_evaluate(banp_drawing *draw, const double *x, size_t rows, double *y) {
    const banp_schema *schema = draw->posterior->model->schema;
    for (size_t first = 0; first < rows; first += BANP_BATCH) {
        int count = (int)BANP_MIN(rows - first, BANP_BATCH);
        if (draw->own)
            fill_from_component(draw, x, count, draw->noise, y);
        else
            evaluate_function(draw, x, count, y);
        x += count * schema->input_count;
        y += count * schema->output_count;
    }
}

size_t banp_drawing_forget(banp_drawing *draw) {
    const banp_record *record = draw->posterior->model->record;
    double room = record && record->settings.context_max >= 0
                      ? record->settings.context_max - draw->posterior->count
                      : MOST_FED_BACK;
    (void)banp_posterior_copy(draw->own, draw->posterior, NULL);
    return (size_t)fmin(fmax(room, FEWEST_FED_BACK), MOST_FED_BACK);
}

banp_status banp_drawing_commit(banp_drawing *draw, const double *x, double *y, banp_error *error) {
    fill_from_component(draw, x, 1, true, y);
    BANP_TRY(banp_posterior_add(draw->own, x, y, 1, error));
    return banp_posterior_factorise(draw->own, error);
}

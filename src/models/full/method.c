/* The method of full-covariance aggregation, with its draws of z and its divergence. */
#include "models/full/conditioning.h"
#include "models/full/levels.h"
#include "models/full/seasons.h"
#include "models/full/slopes.h"
#include "models/points.h"

/* A factorisation costs about as much as one update for so many of its rows. */
enum { ORDER_PER_UPDATE = 10 };

/* A drawn function is z, the factor on v, and standard normals for what the model does not resolve and for
 * runs. */
enum { WAVES = 3 };
enum { DRAW_NOISE, DRAW_RUN, DRAW_UNRESOLVED, DRAW_EXTRAS = DRAW_UNRESOLVED + 2 * WAVES };

static void lay_out(banp_network *network, banp_layout *layout) {
    banp_full_shape shape = banp_full_shape_of(network);
    banp_full_lay_out_weights(network, layout);
    network->stats_size = network->target_stats_size = banp_full_stats_size(&shape);
    network->sum_size = banp_full_sums_size(&shape) + 1; /* with the count of sites */
    network->factored_size = banp_full_factored_size(&shape);
    network->draw_size = banp_round_up((size_t)shape.order + DRAW_EXTRAS, layout->lanes);
    network->component_count = shape.components + 1;
    network->update_rows = (shape.order / ORDER_PER_UPDATE + 1) / shape.outputs;
}

static double outlier_count(const void *factored) {
    return ((const banp_full_verdict *)factored)->outliers;
}

#ifndef BANP_INFERENCE_ONLY

static int draw_component(const banp_full_shape *shape, const void *factored, banp_random *random) {
    double left = banp_random_uniform(random);
    int k = 0;
    while (k + 1 < shape->components &&
           (left -= banp_full_factor_at(shape, factored, k / BANP_VEC)->weight.lane[k % BANP_VEC]) > 0)
        k++;
    return k;
}

/* z = L⁻ᵀ(u + √widening · ε) */
static void draw(const banp_member *member, const void *factored, banp_random *random, float *function,
                 banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    int component = draw_component(&shape, factored, random), lane = component % BANP_VEC;
    const banp_full_factor *vec = banp_full_factor_at(&shape, factored, component / BANP_VEC);
    double *z = BANP_TAKE(&arena, double, shape.order), spread = sqrt(vec->widening.lane[lane]);
    for (int d = 0; d < shape.order; d++)
        z[d] = vec->numbers[d].lane[lane] + spread * banp_random_normal(random);
    banp_full_back_substitute(&shape, vec, lane, z);
    for (int d = 0; d < shape.order; d++)
        function[d] = (float)z[d];
    function[shape.order + DRAW_NOISE] = (float)(vec->widening.lane[lane] * vec->noise.lane[lane]);
    for (int d = DRAW_RUN; d < DRAW_EXTRAS; d++)
        function[shape.order + d] = (float)banp_random_normal(random);
}

/* A smooth standard normal function of the position. */
static double unresolved_at(const float *extras, float position) {
    float step_cosine = cosf(2.5F * position), step_sine = sinf(2.5F * position), cosine = 1, sine = 0,
          sum = 0;
    for (int i = 0; i < WAVES; i++) {
        float turned = cosine * step_cosine - sine * step_sine;
        sine = sine * step_cosine + cosine * step_sine;
        cosine = turned;
        sum += extras[DRAW_UNRESOLVED + 2 * i] * cosine + extras[DRAW_UNRESOLVED + 2 * i + 1] * sine;
    }
    return sum / sqrt(WAVES);
}

/* Moves what the model does not resolve from a continuous reading's noise to its mean, and perhaps makes it a
 * glitch. */
static banp_reading add_tails(const banp_member *member, banp_reading reading, double normal,
                              banp_random *random) {
    double unresolved =
        reading.doubt + banp_full_tail_share(member, BANP_TAILS_UNRESOLVED) * (reading.noise - reading.doubt);
    bool glitch = random && banp_random_uniform(random) < banp_full_tail_share(member, BANP_TAILS_WEIGHT);
    reading.mean += sqrt(unresolved) * normal;
    reading.noise +=
        (glitch ? BANP_TAIL_NOISE * reading.noise + pow(banp_full_tail(member, BANP_TAILS_STD), 2) : 0) -
        unresolved;
    return reading;
}

static void evaluate(const banp_member *member, const void *factored, const float *function, const float *x,
                     int rows, banp_random *random, float *value, float *noise_std, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_trace trace = banp_full_forward(member, &shape, x, rows, &arena);
    const float *extras = function + shape.order;
    double *h = BANP_TAKE(&arena, double, shape.order);
    for (int entry = 0; entry < rows * shape.outputs; entry++) {
        int row = entry / shape.outputs, output = entry % shape.outputs;
        const banp_column *column = &member->schema->outputs[output];
        banp_reading reading = banp_full_read(&shape, &trace, row, output, h);
        for (int d = 0; d < shape.latent; d++)
            reading.mean += h[d] * function[d];
        reading.noise *= banp_noise_scales(column) ? extras[DRAW_NOISE] : 1;
        reading.doubt *= banp_noise_scales(column) ? extras[DRAW_NOISE] : 1;
        float position = banp_full_position(member, &shape, x + row * shape.inputs);
        if (column->likelihood == BANP_CONTINUOUS) {
            reading = add_tails(member, reading, unresolved_at(extras, position), random);
        } else {
            reading.mean += sqrt(reading.doubt + banp_full_binary_error(member, column)) *
                            unresolved_at(extras, position);
            reading.noise -= reading.doubt;
        }
        if (column->companion)
            reading.noise +=
                banp_known_variance(column, banp_points_companion(member->schema, x, entry), reading.mean);
        if (((const banp_full_verdict *)factored)->run_count) {
            banp_moments run = banp_full_run_effect(factored, output, position);
            reading.mean += run.mean + run.std * extras[DRAW_RUN];
        }
        value[entry] = (float)reading.mean;
        noise_std[entry] = (float)sqrt(reading.noise);
    }
}

/* For each lane, twice the KL divergence of `after`'s Gaussian from `before`'s. With the columns l of the
 * latter's factor and w = L⁻¹ l by the former's, the trace term is Σ |w|² and the mean's is Σ (w · u − u₀)².
 */
static banp_vec gaussian_divergences(const banp_member *member, const banp_full_shape *shape,
                                     const banp_full_factor *after, const banp_full_factor *before,
                                     banp_vec *column) {
    banp_vec sums;
    for (int k = 0; k < BANP_VEC; k++)
        sums.lane[k] = 2 * (after->log_root.lane[k] - before->log_root.lane[k]) +
                       shape->order * (log(before->widening.lane[k] / after->widening.lane[k]) - 1);
    for (int j = 0; j < shape->order; j++) {
        for (int i = 0; i < shape->order; i++)
            for (int k = 0; k < BANP_VEC; k++)
                column[i].lane[k] = i < j ? 0 : banp_full_factor_entry(shape, before, i, j, k);
        member->kernels->linalg->solve(after->numbers + shape->order, shape->order, column, 1,
                                       j - j % BANP_TILE);
        for (int k = 0; k < BANP_VEC; k++) {
            double squares = 0, shift = -before->numbers[j].lane[k];
            for (int i = j; i < shape->order; i++) {
                squares += column[i].lane[k] * column[i].lane[k];
                shift += column[i].lane[k] * after->numbers[i].lane[k];
            }
            sums.lane[k] += (after->widening.lane[k] * squares + shift * shift) / before->widening.lane[k];
        }
    }
    return sums;
}

/* Over the component and z together, where it has a closed form. */
static double divergence(const banp_member *member, const void *after, const void *before, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_vec *column = BANP_TAKE(&arena, banp_vec, shape.order);
    double total = 0;
    for (int b = 0; b < shape.vecs; b++) {
        const banp_full_factor *now = banp_full_factor_at(&shape, after, b),
                               *then = banp_full_factor_at(&shape, before, b);
        banp_vec twice = gaussian_divergences(member, &shape, now, then, column);
        for (int k = 0; k < BANP_VEC; k++)
            if (now->weight.lane[k] > 0)
                total += now->weight.lane[k] *
                         (twice.lane[k] / 2 + now->log_weight.lane[k] - then->log_weight.lane[k]);
    }
    return fmax(total, 0);
}

#endif

/* A device neither scores, draws nor explains. */
const banp_method banp_method_full = {
    .lay_out = lay_out,
    .add = banp_full_add,
    .merge = banp_full_merge,
    .forget = banp_full_forget,
    .saved_size = banp_full_saved_size,
    .load = banp_full_load,
    .factorise = banp_full_factorise,
    .predict = banp_full_predict,
    .slopes = banp_full_slopes,
    .outlier_count = outlier_count,
    .is_unseen = banp_full_is_unseen,
#ifndef BANP_INFERENCE_ONLY
    .score = banp_full_score,
    .joint = banp_full_joint,
    .draw = draw,
    .evaluate = evaluate,
    .influence = banp_full_influence,
    .mark_outliers = banp_full_mark_outliers,
    .lend = banp_full_lend,
    .borrow = banp_full_borrow,
    .divergence = divergence,
#endif
};

/* The method of full-covariance aggregation, with its draws of z and its divergence. */
#include "models/full/conditioning.h"

/* A factorisation costs about as much as one update for so many of its rows. */
enum { ORDER_PER_UPDATE = 10 };

static void lay_out(banp_network *network, banp_layout *layout) {
    banp_full_shape shape = banp_full_shape_of(network);
    banp_full_lay_out_weights(network, layout);
    network->stats_size = BANP_BANDS * banp_full_sums_of(&shape).size;
    network->target_stats_size = banp_full_sums_of(&shape).size + 1;
    network->factored_size = (size_t)shape.vecs * banp_full_factor_size(&shape);
    network->draw_size = banp_round_up((size_t)shape.order + 1, layout->lanes);
    network->component_count = shape.components;
    network->update_rows = (shape.order / ORDER_PER_UPDATE + 1) / shape.outputs;
}

static double factor_entry(const banp_full_shape *shape, const banp_full_factor *vec, int i, int j,
                           int lane) {
    double stored = vec->numbers[(size_t)shape->order + banp_packed_row(i) + j].lane[lane];
    return i == j ? 1 / stored : stored;
}

static int draw_component(const banp_full_shape *shape, const void *factored, banp_random *random) {
    double left = banp_random_uniform(random);
    int k = 0;
    while (k + 1 < shape->components &&
           (left -= banp_full_factor_at(shape, factored, k / BANP_VEC)->weight.lane[k % BANP_VEC]) > 0)
        k++;
    return k;
}

/* A function is z = L⁻ᵀ(u + √widening · ε), and then the factor on v. */
static void draw(const banp_member *member, const void *factored, banp_random *random, float *function,
                 banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    int component = draw_component(&shape, factored, random), lane = component % BANP_VEC;
    const banp_full_factor *vec = banp_full_factor_at(&shape, factored, component / BANP_VEC);
    double *z = BANP_TAKE(&arena, double, shape.order), spread = sqrt(vec->widening.lane[lane]);
    for (int d = 0; d < shape.order; d++)
        z[d] = vec->numbers[d].lane[lane] + spread * banp_random_normal(random);
    for (int i = shape.order - 1; i >= 0; i--) {
        z[i] /= factor_entry(&shape, vec, i, i, lane);
        for (int j = 0; j < i; j++)
            z[j] -= factor_entry(&shape, vec, i, j, lane) * z[i];
        function[i] = (float)z[i];
    }
    function[shape.order] = (float)(vec->widening.lane[lane] * vec->noise.lane[lane]);
}

static void evaluate(const banp_member *member, const float *function, const float *x, int rows, float *value,
                     float *noise_std, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_trace trace = banp_full_forward(member, &shape, x, rows, &arena);
    double *h = BANP_TAKE(&arena, double, shape.order);
    for (int cell = 0; cell < rows * shape.outputs; cell++) {
        banp_reading reading = banp_full_read(&shape, &trace, cell / shape.outputs, cell % shape.outputs, h);
        for (int d = 0; d < shape.latent; d++)
            reading.mean += h[d] * function[d];
        value[cell] = (float)reading.mean;
        noise_std[cell] = (float)sqrt(function[shape.order] * reading.noise);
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
                column[i].lane[k] = i < j ? 0 : factor_entry(shape, before, i, j, k);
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

/* A device leaves out the joint likelihood, whose second factor would double its memory, and the weights of
 * points. */
const banp_method banp_method_full = {
    .lay_out = lay_out,
    .add = banp_full_add,
    .factorise = banp_full_factorise,
    .predict = banp_full_predict,
    .score = banp_full_score,
    .draw = draw,
    .evaluate = evaluate,

    .divergence = divergence,
#ifndef BANP_INFERENCE_ONLY
    .joint = banp_full_joint,
    .influence = banp_full_influence,
#endif
};

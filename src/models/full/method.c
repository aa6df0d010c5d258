/* The method of full-covariance aggregation, with its draws of z and its divergence. */
#include "models/full/conditioning.h"

/* A factorisation costs about as much as one update for so many of its rows. */
enum { ORDER_PER_UPDATE = 10 };

static void lay_out(banp_network *network, banp_layout *layout) {
    banp_full_shape shape = banp_full_shape_of(network);
    banp_full_lay_out_weights(network, layout);
    network->state_size = BANP_BANDS * banp_full_sums_of(&shape).size;
    network->tally_size = banp_full_sums_of(&shape).size + 1;
    network->belief_size = (size_t)shape.banks * banp_full_bank_size(&shape);
    network->draw_size = banp_round_up((size_t)shape.order + 1, layout->lanes);
    network->component_count = shape.components;
    network->update_rows = (shape.order / ORDER_PER_UPDATE + 1) / shape.outputs;
}

static size_t scratch_size(const banp_network *network, int rows) {
    banp_full_shape shape = banp_full_shape_of(network);
    rows = BANP_MAX(rows, 1);
    size_t size = BANP_MAX(banp_full_finish_room(&shape), banp_full_predict_room(network, rows));
    size = BANP_MAX(size, banp_full_add_room(network, rows) + banp_full_update_room(&shape));
#ifndef BANP_INFERENCE_ONLY
    if (network->method->joint) /* which a network that is laid out for a device lacks */
        size = BANP_MAX(size, BANP_MAX(banp_full_joint_room(&shape), banp_full_weigh_room(network, rows)));
#endif
    return size;
}

static double factor_entry(const banp_full_shape *shape, const banp_full_bank *bank, int i, int j, int lane) {
    double stored = bank->numbers[(size_t)shape->order + banp_packed_row(i) + j].lane[lane];
    return i == j ? 1 / stored : stored;
}

static int draw_component(const banp_full_shape *shape, const void *belief, banp_random *random) {
    double left = banp_random_uniform(random);
    int k = 0;
    while (k + 1 < shape->components &&
           (left -= banp_full_bank_at(shape, belief, k / BANP_BANK)->weight.lane[k % BANP_BANK]) > 0)
        k++;
    return k;
}

/* A function is z = L⁻ᵀ(u + √widening · ε), and then the factor on v. */
static void draw(const banp_member *member, const void *belief, banp_random *random, float *function,
                 banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    int component = draw_component(&shape, belief, random), lane = component % BANP_BANK;
    const banp_full_bank *bank = banp_full_bank_at(&shape, belief, component / BANP_BANK);
    double *z = BANP_TAKE(&arena, double, shape.order), spread = sqrt(bank->widening.lane[lane]);
    for (int d = 0; d < shape.order; d++)
        z[d] = bank->numbers[d].lane[lane] + spread * banp_random_normal(random);
    for (int i = shape.order - 1; i >= 0; i--) {
        z[i] /= factor_entry(&shape, bank, i, i, lane);
        for (int j = 0; j < i; j++)
            z[j] -= factor_entry(&shape, bank, i, j, lane) * z[i];
        function[i] = (float)z[i];
    }
    function[shape.order] = (float)(bank->widening.lane[lane] * bank->noise.lane[lane]);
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
static banp_bank gaussian_divergences(const banp_member *member, const banp_full_shape *shape,
                                      const banp_full_bank *after, const banp_full_bank *before,
                                      banp_bank *column) {
    banp_bank sums;
    for (int k = 0; k < BANP_BANK; k++)
        sums.lane[k] = 2 * (after->log_root.lane[k] - before->log_root.lane[k]) +
                       shape->order * (log(before->widening.lane[k] / after->widening.lane[k]) - 1);
    for (int j = 0; j < shape->order; j++) {
        for (int i = 0; i < shape->order; i++)
            for (int k = 0; k < BANP_BANK; k++)
                column[i].lane[k] = i < j ? 0 : factor_entry(shape, before, i, j, k);
        member->kernels->linalg->solve(after->numbers + shape->order, shape->order, column, 1,
                                       j - j % BANP_TILE);
        for (int k = 0; k < BANP_BANK; k++) {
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
    banp_bank *column = BANP_TAKE(&arena, banp_bank, shape.order);
    double total = 0;
    for (int b = 0; b < shape.banks; b++) {
        const banp_full_bank *now = banp_full_bank_at(&shape, after, b),
                             *then = banp_full_bank_at(&shape, before, b);
        banp_bank twice = gaussian_divergences(member, &shape, now, then, column);
        for (int k = 0; k < BANP_BANK; k++)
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
    .scratch_size = scratch_size,
    .add = banp_full_add,
    .finish = banp_full_finish,
    .predict = banp_full_predict,
    .score = banp_full_score,
    .draw = draw,
    .evaluate = evaluate,

    .divergence = divergence,
#ifndef BANP_INFERENCE_ONLY
    .joint = banp_full_joint,
    .weigh = banp_full_weigh,
#endif
};

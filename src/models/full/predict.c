/* Predictions from a factored posterior. The Gaussians are one for each component, and then a wide one for
 * glitches.
 */
#include "models/full/entries.h"
#include "models/points.h"

double banp_full_noise_scale(const banp_full_shape *shape, const void *factored) {
    double scale = 0;
    for (int b = 0; b < shape->vecs; b++) {
        const banp_full_factor *factor = banp_full_factor_at(shape, factored, b);
        for (int k = 0; k < BANP_VEC; k++)
            scale += factor->weight.lane[k] * factor->widening.lane[k] * factor->noise.lane[k];
    }
    return scale;
}

/* Entry `entry` of the rows, which is number i of a pass, for the components from `first` on. */
static void write_components(const banp_member *member, const banp_full_factor *factor,
                             const banp_entries *some, int i, int entry, int first,
                             const banp_components *out) {
    bool scales = banp_noise_scales(&member->schema->outputs[entry % member->network->output_size]);
    size_t at = (size_t)entry * out->stride + (size_t)first;
    for (int k = 0; k < BANP_MIN(BANP_VEC, member->network->component_count - 1 - first); k++) {
        double noise = (scales ? factor->noise.lane[k] : 1) * some->readings[i].noise,
               widening = factor->widening.lane[k];
        out->mean[at + k] = (float)(some->readings[i].mean + some->dots[i].lane[k]);
        out->variance[at + k] = (float)(widening * (noise + some->squares[i].lane[k]));
        if (out->noise)
            out->noise[at + k] =
                (float)(widening * noise * (1 - some->readings[i].doubt / some->readings[i].noise));
    }
}

/* Adds a run's effect and a reading's own standard error, and writes the wide Gaussian. */
static void finish_entry(const banp_member *member, const banp_full_shape *shape, const void *factored,
                         const float *x, int entry, double noise, const banp_components *out) {
    const banp_full_verdict *verdict = factored;
    const banp_column *column = &member->schema->outputs[entry % shape->outputs];
    int wide = shape->components;
    float *mean = out->mean + (size_t)entry * out->stride,
          *variance = out->variance + (size_t)entry * out->stride;
    float first = 0, second = 0, total = 0;
    for (int k = 0; k < wide; k++) {
        total += out->weight[k];
        first += out->weight[k] * (mean[k] - mean[0]);
        second += out->weight[k] * ((mean[k] - mean[0]) * (mean[k] - mean[0]) + variance[k]);
    }
    bool continuous = column->likelihood == BANP_CONTINUOUS;
    double extra = continuous ? BANP_TAIL_NOISE * noise + pow(banp_full_tail(member, BANP_TAILS_STD), 2) : 0;
    mean[wide] = mean[0] + first / total;
    variance[wide] = (float)(BANP_MAX(second / total - first * first / (total * total), noise) + extra);
    double known =
        column->companion
            ? banp_known_variance(column, banp_points_companion(member->schema, x, entry), mean[wide])
            : 0;
    banp_moments run = {0, 0};
    if (verdict->run_count)
        run = banp_full_run_effect(
            verdict, entry % shape->outputs,
            banp_full_position(member, shape, x + entry / shape->outputs * shape->inputs));
    double added = known + run.std * run.std + banp_full_binary_error(member, column);
    for (int k = 0; added > 0 && k <= wide; k++) {
        mean[k] += (float)run.mean;
        variance[k] += (float)added;
    }
    if (!out->noise)
        return;
    float *noises = out->noise + (size_t)entry * out->stride;
    double resolved = continuous ? 1 - banp_full_tail_share(member, BANP_TAILS_UNRESOLVED) : 1;
    for (int k = 0; k <= wide; k++)
        noises[k] = (float)(known + (k < wide ? resolved * noises[k] : resolved * noise + extra));
}

void banp_full_predict(const banp_member *member, const void *factored, const float *x, int rows,
                       const banp_components *out, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_trace trace = banp_full_forward(member, &shape, x, rows, &arena);
    banp_full_predict_trace(member, &shape, factored, &trace, x, rows, out, arena);
}

void banp_full_predict_trace(const banp_member *member, const banp_full_shape *shape, const void *factored,
                             const banp_full_trace *trace, const float *x, int rows,
                             const banp_components *out, banp_arena arena) {
    int capacity = banp_entries_capacity(shape, rows), total = rows * shape->outputs;
    banp_entries some = banp_entries_take(shape, capacity, &arena);
    double tail = banp_full_tail_share(member, BANP_TAILS_WEIGHT),
           scale = banp_full_noise_scale(shape, factored);
    for (int k = 0; k < shape->components; k++)
        out->weight[k] =
            (float)((1 - tail) *
                    banp_full_factor_at(shape, factored, k / BANP_VEC)->weight.lane[k % BANP_VEC]);
    out->weight[shape->components] = (float)tail;
    for (int first = 0; first < total; first += capacity) {
        for (some.count = 0; some.count < BANP_MIN(capacity, total - first);)
            banp_entries_append(shape, trace, first + some.count, &some);
        for (int k = 0; k < shape->components; k += BANP_VEC) {
            const banp_full_factor *factor = banp_full_factor_at(shape, factored, k / BANP_VEC);
            banp_entries_project(member, shape, factor, &some);
            for (int i = 0; i < some.count; i++)
                write_components(member, factor, &some, i, first + i, k, out);
        }
        for (int i = 0; i < some.count; i++) {
            bool scales = banp_noise_scales(&member->schema->outputs[(first + i) % shape->outputs]);
            finish_entry(member, shape, factored, x, first + i, (scales ? scale : 1) * some.readings[i].noise,
                         out);
        }
    }
}

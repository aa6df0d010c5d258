/* The derivatives of predict.c. With w = L⁻¹ h, a component's mean changes by dm + dw · u, and its variance
 * by widening · (c dv + 2 w · dw). */
#include "models/full/slopes.h"

#include "models/full/entries.h"
#include "models/points.h"

/* One output's Gaussians, or their derivatives. */
typedef struct gaussians {
    float *mean, *variance, *noise;
} gaussians;

static gaussians gaussians_of(const banp_components *all, int output) {
    size_t at = (size_t)output * all->stride;
    gaussians own = {all->mean + at, all->variance + at, all->noise + at};
    return own;
}

/* `some` has h and then its derivative. */
static void write_components(const banp_member *member, const banp_full_shape *shape, const void *factored,
                             const banp_entries *some, bool scales, gaussians out) {
    banp_reading change = some->readings[1];
    for (int k = 0; k < shape->components; k++) {
        const banp_full_factor *factor = banp_full_factor_at(shape, factored, k / BANP_VEC);
        int lane = k % BANP_VEC;
        if (lane == 0)
            member->kernels->linalg->project(factor->numbers + shape->order, factor->numbers, shape->order,
                                             some->h, 2, some->rows, some->dots, some->squares);
        double product = 0, scale = scales ? factor->noise.lane[lane] : 1,
               widening = factor->widening.lane[lane];
        for (int d = 0; d < shape->order; d++)
            product += some->rows[d].lane[lane] * some->rows[shape->order + d].lane[lane];
        out.mean[k] = (float)(change.mean + some->dots[1].lane[lane]);
        out.variance[k] = (float)(widening * (scale * change.noise + 2 * product));
        out.noise[k] = (float)(widening * scale * (change.noise - change.doubt));
    }
}

/* It has the mean and the variance of the components together, and `extra` more. */
static void write_wide(const banp_components *at, gaussians values, int wide, double noise, double extra,
                       gaussians out) {
    double total = 0, mean = 0, variance = 0;
    for (int k = 0; k < wide; k++) {
        total += at->weight[k];
        mean += at->weight[k] * out.mean[k];
        variance +=
            at->weight[k] * (2 * (values.mean[k] - values.mean[wide]) * out.mean[k] + out.variance[k]);
    }
    out.mean[wide] = (float)(mean / total);
    out.variance[wide] = (float)(variance / total + extra);
    out.noise[wide] = (float)(noise + extra);
}

/* What a run and a reading's own standard error add to every Gaussian. */
static void add_effects(const banp_member *member, const banp_full_verdict *verdict,
                        const banp_full_motion *motion, const float *x, int output, float mean,
                        gaussians out) {
    const banp_column *column = &member->schema->outputs[output];
    int wide = member->network->component_count - 1;
    double shift = 0, added = 0;
    for (int side = 0; side < 2; side++) {
        double step = side ? motion->step : -motion->step;
        banp_moments run = banp_full_run_effect(verdict, output, motion->positions[side]);
        double known = banp_known_variance(column, banp_points_companion(member->schema, x, output),
                                           mean + step * out.mean[wide]);
        shift += run.mean / (2 * step);
        added += (run.std * run.std + known) / (2 * step);
    }
    for (int k = 0; k <= wide; k++) {
        out.mean[k] += (float)shift;
        out.variance[k] += (float)added;
    }
}

void banp_full_slopes(const banp_member *member, const void *factored, const float *x, const float *direction,
                      const banp_components *at, const banp_components *out, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_motion motion = banp_full_move(member, &shape, x, direction, &arena);
    banp_entries some = banp_entries_take(&shape, 3, &arena);
    for (int j = 0; j < shape.outputs; j++) {
        const banp_column *column = &member->schema->outputs[j];
        banp_full_read(&shape, &motion.trace, 0, j, some.h);
        some.readings[1] = banp_full_read_slopes(&shape, &motion, j, some.h);
        double noise = (banp_noise_scales(column) ? banp_full_noise_scale(&shape, factored) : 1) *
                       some.readings[1].noise;
        write_components(member, &shape, factored, &some, banp_noise_scales(column), gaussians_of(out, j));
        write_wide(at, gaussians_of(at, j), shape.components, noise,
                   column->likelihood == BANP_CONTINUOUS ? BANP_TAIL_NOISE * noise : 0, gaussians_of(out, j));
        add_effects(member, factored, &motion, x, j, gaussians_of(at, j).mean[shape.components],
                    gaussians_of(out, j));
    }
}

/* Summing readings into the statistics of a full-covariance model. */
#include "models/full/conditioning.h"

void banp_full_sum_reading(const banp_member *member, const banp_full_shape *shape, const double *h,
                           int output, double residual, double noise, double weight, double *block) {
    banp_full_sums at = banp_full_sums_of(shape);
    double precision = weight / noise;
    member->kernels->linalg->add_outer(block, h, shape->order, precision);
    for (int d = 0; d < shape->order; d++)
        block[at.cross + d] += precision * residual * h[d];
    block[at.square] += precision * residual * residual;
    block[at.counts + output] += weight;
}

banp_full_gate banp_full_gate_of(const banp_member *member, const banp_full_shape *shape, banp_arena *arena) {
    banp_full_gate gate = banp_full_gate_start(shape, arena);
    banp_arena scratch = *arena;
    banp_vec *moments = BANP_TAKE(&scratch, banp_vec, 2 * shape->order);
    banp_full_prior prior = {.mean = moments, .variance = moments + shape->order};
    for (int vec = 0; vec < shape->vecs; vec++) {
        banp_full_prior_fill(member, shape, vec, &prior, scratch);
        banp_full_gate_add(shape, &prior, &gate);
    }
    return gate;
}

/* A factored posterior can be updated only while it follows the ordinary readings alone: others loosen its
 * prior. */
bool banp_full_add(const banp_member *member, banp_points points, double weight, double *stats,
                   void *factored, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_sums at = banp_full_sums_of(&shape);
    banp_full_gate gate = banp_full_gate_of(member, &shape, &arena);
    banp_full_trace trace = banp_full_forward(member, &shape, points.x, points.count, &arena);
    double *h = BANP_TAKE(&arena, double, shape.order);
    bool updates = factored && weight == 1 && banp_full_factor_at(&shape, factored, 0)->bands == 1;
    for (int cell = 0; cell < points.count * shape.outputs; cell++) {
        if (isnan(points.y[cell]))
            continue;
        int output = cell % shape.outputs;
        banp_reading reading = banp_full_read(&shape, &trace, cell / shape.outputs, output, h);
        double residual = points.y[cell] - reading.mean;
        int band = banp_full_band(&shape, &gate, h, residual, reading.noise);
        double *block = stats + (size_t)band * at.size;
        banp_full_sum_reading(member, &shape, h, output, residual, reading.noise, weight, block);
        if (band > 0)
            block[at.strayed + output] += weight * residual * residual;
        else if (updates)
            banp_full_update(member, &shape, h, residual, reading.noise, banp_full_count(&shape, block),
                             factored, arena);
    }
    return updates && banp_full_bands_followed(stats + at.counts, at.size, shape.outputs) == 1;
}

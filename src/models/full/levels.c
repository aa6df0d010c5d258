#include "models/full/levels.h"

#include "models/full/entries.h"

#include <string.h>

/* The evidence of a group is over its tasks' sites r, each with the variance w that it has about the group.
 */
enum { PRECISION, WEIGHTED }; /* Σ 1 / w and Σ r / w */

static const float *level_of(const banp_member *member, const banp_full_shape *shape, int output) {
    return member->weights + banp_full_level_row(member->network, shape, output);
}

banp_site banp_full_level(const banp_member *member, const void *factored, int output, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_entries one = banp_entries_take(&shape, banp_entries_capacity(&shape, 1), &arena);
    for (int d = 0; d < shape.order; d++)
        one.h[d] = d < shape.latent ? level_of(member, &shape, output)[BANP_LEVEL_H + d] : 0;
    one.count = 1;
    double first = 0, second = 0;
    for (int b = 0; b < shape.vecs; b++) {
        const banp_full_factor *factor = banp_full_factor_at(&shape, factored, b);
        banp_entries_project(member, &shape, factor, &one);
        for (int k = 0; k < BANP_VEC; k++) {
            first += factor->weight.lane[k] * one.dots->lane[k];
            second += factor->weight.lane[k] *
                      (pow(one.dots->lane[k], 2) + factor->widening.lane[k] * one.squares->lane[k]);
        }
    }
    return (banp_site){first, fmax(second - first * first, BANP_LEAST_VARIANCE), 0};
}

/* The posterior divided by the prior. */
banp_site banp_full_level_site(const banp_member *member, const void *factored, int output,
                               banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    const float *level = level_of(member, &shape, output);
    banp_site after = banp_full_level(member, factored, output, arena);
    double gained = 1 - after.variance / level[BANP_LEVEL_VARIANCE];
    return gained > 0.02
               ? (banp_site){(after.mean - level[BANP_LEVEL_MEAN]) / gained, after.variance / gained, 0}
               : (banp_site){0, INFINITY, 0};
}

void banp_full_lend(const banp_member *member, const void *factored, double *evidence, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    for (int j = 0; j < shape.outputs; j++, evidence += BANP_GROUP_SUMS) {
        const float *level = level_of(member, &shape, j);
        banp_site site = banp_full_level_site(member, factored, j, arena);
        double variance = site.variance + (1 - level[BANP_LEVEL_SHARE]) * level[BANP_LEVEL_VARIANCE];
        evidence[PRECISION] = 1 / variance;
        evidence[WEIGHTED] = site.mean / variance;
    }
}

/* The reading is the one that turns u's prior into what the siblings make of it. */
void banp_full_borrow(const banp_member *member, const double *evidence, double *stats, banp_arena arena) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_stats parts = banp_full_stats_of(&shape, stats);
    banp_full_reading *reading = (banp_full_reading *)BANP_TAKE_ZEROED(&arena, double, parts.stride);
    double *h = BANP_TAKE(&arena, double, shape.order);
    for (int j = 0; j < shape.outputs; j++, evidence += BANP_GROUP_SUMS) {
        const float *level = level_of(member, &shape, j);
        double total = level[BANP_LEVEL_VARIANCE], shared = level[BANP_LEVEL_SHARE] * total;
        double left = shared / (1 + shared * evidence[PRECISION]), gained = (shared - left) / total;
        if (!(gained > 1e-3))
            continue;
        bool scales = banp_noise_scales(&member->schema->outputs[j]);
        banp_site site = {level[BANP_LEVEL_MEAN] + left * evidence[WEIGHTED] / gained,
                          total * (1 - gained) / gained / (scales ? level[BANP_LEVEL_NOISE] : 1), 0};
        memcpy(reading->h, level + BANP_LEVEL_H, (size_t)shape.latent * sizeof *level);
        banp_full_sums_add(member, &shape, reading, site, 1, scales ? parts.plain : parts.sites, h);
    }
}

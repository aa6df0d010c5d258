#include "models/full/entries.h"

#include <string.h>

int banp_entries_capacity(const banp_full_shape *shape, int rows) {
    return shape->outputs > 1 ? banp_tiled(shape->outputs) : BANP_MIN(rows, BANP_TILE);
}

banp_entries banp_entries_take(const banp_full_shape *shape, int capacity, banp_arena *arena) {
    banp_entries made = {0};
    made.h = BANP_TAKE(arena, double, capacity * shape->order);
    made.readings = BANP_TAKE(arena, banp_reading, capacity);
    made.dots = BANP_TAKE(arena, banp_vec, capacity * (shape->order + 2));
    made.squares = made.dots + capacity;
    made.rows = made.squares + capacity;
    return made;
}

banp_reading *banp_entries_append(const banp_full_shape *shape, const banp_full_trace *trace, int entry,
                                  banp_entries *some) {
    double *h = some->h + some->count * shape->order;
    banp_reading *reading = &some->readings[some->count++];
    *reading = banp_full_read(shape, trace, entry / shape->outputs, entry % shape->outputs, h);
    return reading;
}

void banp_entries_project(const banp_member *member, const banp_full_shape *shape,
                          const banp_full_factor *vec, const banp_entries *some) {
    member->kernels->linalg->project(vec->numbers + shape->order, vec->numbers, shape->order, some->h,
                                     some->count, some->rows, some->dots, some->squares);
}

bool banp_entries_spread(const banp_member *member, const banp_full_shape *shape, const banp_full_factor *vec,
                         const banp_entries *some, const double *residuals, double sign, banp_vec *distance,
                         banp_vec *log_root, banp_arena arena) {
    const banp_linalg *linalg = member->kernels->linalg;
    int count = some->count, order = banp_tiled(count);
    banp_vec *errors = BANP_TAKE(&arena, banp_vec, banp_packed_row(order) + 2 * (size_t)order);
    banp_vec *noises = errors + order, *factor = noises + order;
    memset(some->rows + count * shape->order, 0, (size_t)(order - count) * shape->order * sizeof(banp_vec));
    for (int i = 0; i < order; i++) {
        for (int k = 0; k < BANP_VEC; k++) {
            errors[i].lane[k] = i < count ? residuals[i] - some->dots[i].lane[k] : 0;
            noises[i].lane[k] = i < count ? vec->noise.lane[k] * some->readings[i].noise : 1;
        }
    }
    if (!linalg->factor_gram(some->rows, shape->order, sign, noises, order, factor, log_root))
        return false;
    linalg->solve(factor, order, errors, 1, 0);
    memset(distance, 0, sizeof *distance);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < BANP_VEC; k++)
            distance->lane[k] += errors[i].lane[k] * errors[i].lane[k];
    return true;
}

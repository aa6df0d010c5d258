/* A task's statistics from saved bytes, of either format. */
#include "models/full/statistics.h"

/* Format 1 had three blocks, for readings that were near, far and very far from the prior prediction. Each
 * was Σ h hᵀ / v, Σ h e / v, Σ e² / v, and two numbers for each output, of which the first is its count. */
enum { OLD_BLOCKS = 3 };

static size_t old_block_size(const banp_full_shape *shape) {
    return banp_packed_row(shape->order) + (size_t)shape->order + 1 + 2 * (size_t)shape->outputs;
}

size_t banp_full_saved_size(const banp_network *network, int format) {
    banp_full_shape shape = banp_full_shape_of(network);
    return format == 1 ? OLD_BLOCKS * old_block_size(&shape) : network->stats_size;
}

/* The bytes need not be aligned. */
static double old_sum(const banp_full_shape *shape, const void *bytes, int block, size_t index) {
    double sum;
    memcpy(&sum, (const char *)bytes + ((size_t)block * old_block_size(shape) + index) * sizeof sum,
           sizeof sum);
    return sum;
}

static bool were_followed(double outer, double all) {
    return outer > 1e-6 && (2 * outer > all + 1e-6 || (outer > 1.5 && outer > 0.33 * all));
}

/* The blocks that counted in a prediction are kept, and the others were outliers. */
static void migrate(const banp_full_shape *shape, const void *bytes, double *stats) {
    size_t gram = banp_packed_row(shape->order), order = (size_t)shape->order, counts = gram + order + 1;
    int kept = 1;
    for (size_t j = counts; j < counts + (size_t)shape->outputs; j++) {
        double farthest = old_sum(shape, bytes, 2, j), far = farthest + old_sum(shape, bytes, 1, j),
               all = far + old_sum(shape, bytes, 0, j);
        kept = BANP_MAX(kept, were_followed(farthest, all) ? 3 : 1 + were_followed(far, all));
    }
    banp_full_stats parts =
        banp_full_stats_of(shape, memset(stats, 0, banp_full_stats_size(shape) * sizeof *stats));
    parts.buffer->low = -1;
    parts.buffer->high = 1;
    for (int block = 0; block < OLD_BLOCKS; block++) {
        for (size_t j = counts; j < counts + (size_t)shape->outputs; j++)
            *(block < kept ? &parts.plain->count : &parts.buffer->dropped) += old_sum(shape, bytes, block, j);
        for (size_t i = 0; block < kept && i < gram + order; i++)
            parts.plain->cross[(i + order) % (gram + order)] += old_sum(shape, bytes, block, i);
        parts.plain->square += block < kept ? old_sum(shape, bytes, block, gram + order) : 0;
    }
}

static bool is_sound(const banp_member *member, const banp_full_shape *shape,
                     const banp_full_reading *reading) {
    double sum =
        reading->mean + reading->noise + reading->y + reading->companion + reading->position + reading->gap;
    for (int d = 0; d < shape->order; d++)
        sum += reading->h[d];
    if (!(isfinite(sum) && reading->weight > 0 && reading->weight <= 1 && reading->noise > 0 &&
          reading->output >= 0 && reading->output < shape->outputs && reading->side >= -1 &&
          reading->side <= 1))
        return false;
    banp_observation seen = banp_full_observation(member, reading);
    const banp_likelihood *likelihood = banp_likelihood_of(seen.column);
    return !likelihood->discrete || (!seen.side && !likelihood->fault(seen.column, seen.y, seen.companion));
}

bool banp_full_load(const banp_member *member, int format, const void *bytes, double *stats) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_stats parts = banp_full_stats_of(&shape, stats);
    if (format == 1)
        migrate(&shape, bytes, stats);
    else
        memcpy(stats, bytes, banp_full_stats_size(&shape) * sizeof *stats);
    bool sound = parts.buffer->size >= 0 && parts.buffer->size <= BANP_BUFFER;
    for (const double *number = stats; number < parts.readings; number++)
        sound = sound && ((const void *)number == parts.buffer || isfinite(*number));
    for (int i = 0; sound && i < parts.buffer->size; i++)
        sound = is_sound(member, &shape, banp_full_buffered(&parts, i));
    return sound;
}

/* One reading, as the default model keeps it and sums it. */
#include "base/hash.h"
#include "models/full/statistics.h"
#include "models/points.h"

void banp_full_reading_at(const banp_member *member, const banp_full_shape *shape,
                          const banp_full_trace *trace, banp_points points, int entry,
                          banp_full_reading *reading, double *h) {
    int row = entry / shape->outputs;
    banp_observation seen = banp_points_observation(member->schema, points, entry);
    banp_reading read = banp_full_read(shape, trace, row, entry % shape->outputs, h);
    reading->key = 0;
    reading->weight = 1;
    reading->mean = read.mean;
    reading->noise = read.noise;
    reading->y = (float)seen.y;
    reading->companion = seen.column->companion ? (float)seen.companion : 0;
    reading->position = banp_full_position(member, shape, points.x + row * shape->inputs);
    reading->gap = 0;
    reading->output = entry % shape->outputs;
    reading->side = seen.side;
    for (int d = 0; d < shape->order; d++)
        h[d] = reading->h[d] = (float)h[d];
}

uint64_t banp_full_key(const banp_member *member, banp_points points, int entry) {
    size_t inputs = (size_t)member->network->input_size, outputs = (size_t)member->network->output_size;
    uint64_t key = banp_hash((size_t)entry % outputs, points.y + entry, sizeof *points.y);
    return banp_hash(key, points.x + (size_t)entry / outputs * inputs, inputs * sizeof *points.x);
}

void banp_full_widen_h(const banp_full_shape *shape, const banp_full_reading *reading, double *h) {
    for (int d = 0; d < shape->order; d++)
        h[d] = reading->h[d];
}

void banp_full_sums_add(const banp_member *member, const banp_full_shape *shape,
                        const banp_full_reading *reading, banp_site site, double weight, banp_full_sums *sums,
                        double *h) {
    double precision = weight / site.variance, residual = site.mean - reading->mean;
    banp_full_widen_h(shape, reading, h);
    member->kernels->linalg->add_outer(sums->cross + shape->order, h, shape->order, precision);
    for (int d = 0; d < shape->order; d++)
        sums->cross[d] += precision * residual * h[d];
    sums->count += weight;
    sums->square += precision * residual * residual;
    sums->log_scale += weight * (site.log_scale + banp_normal_log_density(0, site.variance));
}

void banp_full_fold(const banp_member *member, const banp_full_shape *shape, const banp_full_stats *stats,
                    const banp_full_reading *reading, banp_site site, double weight, double *h) {
    banp_full_buffer *buffer = stats->buffer;
    bool first = !(banp_full_folded_count(stats) > 0);
    buffer->low = first ? reading->position : BANP_MIN(buffer->low, reading->position);
    buffer->high = first ? reading->position : BANP_MAX(buffer->high, reading->position);
    banp_full_sums_add(member, shape, reading, site, weight,
                       banp_full_is_plain(member, reading) ? stats->plain : stats->sites, h);
}

int banp_full_find(const banp_full_stats *stats, uint64_t key) {
    int index = stats->buffer->size - 1;
    while (index >= 0 && banp_full_buffered(stats, index)->key != key)
        index--;
    return index;
}

/* What is left is cleared, so that saved bytes hold nothing stale. */
void banp_full_delete(const banp_full_stats *stats, uint64_t which) {
    int kept = 0;
    for (int i = 0; i < stats->buffer->size; i++)
        if (!(which >> i & 1) && kept++ < i)
            memcpy(banp_full_buffered(stats, kept - 1), banp_full_buffered(stats, i),
                   stats->stride * sizeof(double));
    memset(banp_full_buffered(stats, kept), 0,
           (size_t)(stats->buffer->size - kept) * stats->stride * sizeof(double));
    stats->buffer->size = kept;
}

double banp_full_glitch_cost(const banp_member *member, const banp_full_reading *reading) {
    banp_observation seen = banp_full_observation(member, reading);
    return log(banp_full_glitch_rate(member)) +
           banp_likelihood_of(seen.column)->log_glitch(&seen, reading->mean);
}

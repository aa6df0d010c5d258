/* Adding readings to a task's statistics, taking them back, merging and forgetting. */
#include "models/full/inference.h"

/* A weight this small is what rounding leaves of none. */
#define NO_WEIGHT 1e-9

static double fitted_mean(const banp_full_shape *shape, const banp_full_buffer *buffer,
                          const banp_full_reading *reading) {
    double sums[BANP_TILE] = {reading->mean};
    for (int first = 0; first < shape->order; first += BANP_TILE)
        for (int i = 0; i < BANP_TILE; i++)
            sums[i] += reading->h[first + i] * buffer->fit[first + i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Whether a plain reading is within so many noise stds of the buffer's fit. */
static bool is_near_fit(const banp_full_shape *shape, const banp_full_buffer *buffer,
                        const banp_full_reading *reading, double stds) {
    double error = buffer->fit_noise > 0 ? reading->y - fitted_mean(shape, buffer, reading) : INFINITY;
    return error * error < stds * stds * buffer->fit_noise * reading->noise;
}

/* The site of a reading that is not plain, if f were all but known to be the buffer's fit. */
static banp_site site_at_fit(const banp_member *member, const banp_full_shape *shape,
                             const banp_full_buffer *buffer, const banp_full_reading *reading) {
    banp_observation seen = banp_full_observation(member, reading);
    return banp_site_fit(&seen, fitted_mean(shape, buffer, reading), 1e-3 * BANP_MIN(reading->noise, 1),
                         reading->noise);
}

bool banp_full_was_dropped(const banp_member *member, const banp_full_shape *shape,
                           const banp_full_stats *stats, const banp_full_reading *reading) {
    if (stats->buffer->dropped < 0.5)
        return false;
    if (banp_full_is_plain(member, reading))
        return !is_near_fit(shape, stats->buffer, reading, BANP_SCREEN_STDS + 1);
    banp_observation seen = banp_full_observation(member, reading);
    banp_tilted tilted = banp_likelihood_of(seen.column)
                             ->tilt(&seen, fitted_mean(shape, stats->buffer, reading), 1e-6, reading->noise);
    return tilted.log_evidence < banp_full_glitch_cost(member, reading);
}

static bool is_finite(const banp_full_shape *shape, const banp_full_reading *reading) {
    float zeros[BANP_TILE] = {0};
    for (int first = 0; first < shape->order; first += BANP_TILE)
        for (int i = 0; i < BANP_TILE; i++)
            zeros[i] += 0 * reading->h[first + i];
    return isfinite(reading->mean + reading->noise + zeros[0] + zeros[1] + zeros[2] + zeros[3]);
}

/* Whether a reading can do without the buffer. One that overflows spoils the sums, which the caller checks.
 */
static bool fold_at_once(banp_full_inference *work, const banp_full_reading *reading) {
    bool fits = banp_full_is_plain(work->member, reading) &&
                is_near_fit(&work->shape, work->stats.buffer, reading, BANP_SCREEN_STDS);
    if (!fits && is_finite(&work->shape, reading))
        return false;
    banp_full_fold(work->member, &work->shape, &work->stats, reading, banp_full_plain_site(reading),
                   reading->weight, work->h);
    return true;
}

/* False if making room took the factored posterior's memory. */
static bool push(banp_full_inference *work, const banp_full_reading *reading) {
    bool full = work->stats.buffer->size == BANP_BUFFER;
    if (full)
        banp_full_make_room(work);
    memcpy(banp_full_buffered(&work->stats, work->stats.buffer->size++), reading,
           work->stats.stride * sizeof(double));
    return !full;
}

static void take_back(banp_full_inference *work, const banp_full_reading *reading) {
    const banp_full_stats *stats = &work->stats;
    double left = 1;
    int index = banp_full_find(stats, reading->key);
    if (index >= 0) {
        left -= banp_full_buffered(stats, index)->weight;
        banp_full_delete(stats, (uint64_t)1 << index);
    } else if (banp_full_was_dropped(work->member, &work->shape, stats, reading)) {
        stats->buffer->dropped = fmax(stats->buffer->dropped - 1, 0);
        stats->plain->log_scale -= banp_full_glitch_cost(work->member, reading);
        return;
    }
    if (left < NO_WEIGHT)
        return;
    bool plain = banp_full_is_plain(work->member, reading);
    banp_site site = plain ? banp_full_plain_site(reading)
                           : site_at_fit(work->member, &work->shape, stats->buffer, reading);
    banp_full_sums_add(work->member, &work->shape, reading, site, -left, plain ? stats->plain : stats->sites,
                       work->h);
    if (!plain &&
        fabs(stats->sites->count) < NO_WEIGHT) /* the sites that came out were not quite those that went in */
        memset(stats->sites, 0, banp_full_sums_size(&work->shape) * sizeof(double));
}

bool banp_full_add(const banp_member *member, banp_points points, double weight, double *stats,
                   void *factored, bool current, banp_arena arena) {
    banp_full_inference *work = banp_full_inference_start(member, stats, factored, &arena);
    const banp_full_shape *shape = &work->shape;
    banp_full_trace trace = banp_full_forward(member, shape, points.x, points.count, &arena);
    banp_full_reading *reading = (banp_full_reading *)BANP_TAKE(&arena, double, work->stats.stride);
    current = current && weight > 0;
    for (int entry = 0; entry < points.count * shape->outputs; entry++) {
        if (isnan(points.y[entry]))
            continue;
        banp_full_reading_at(member, shape, &trace, points, entry, reading, work->h);
        current = current && banp_full_follow(work, reading);
        if (weight > 0 && fold_at_once(work, reading))
            continue;
        reading->key = banp_full_key(member, points, entry);
        if (weight > 0)
            current = push(work, reading) && current;
        else
            take_back(work, reading);
    }
    return current;
}

void banp_full_merge(const banp_member *member, double *stats, const double *other, void *factored,
                     banp_arena arena) {
    banp_full_inference *work = banp_full_inference_start(member, stats, factored, &arena);
    banp_full_stats theirs = banp_full_stats_of(&work->shape, other);
    banp_full_buffer *own = work->stats.buffer, *more = theirs.buffer;
    double count = banp_full_folded_count(&work->stats), their_count = banp_full_folded_count(&theirs);
    if (their_count > 0) {
        own->low = count > 0 ? fmin(own->low, more->low) : more->low;
        own->high = count > 0 ? fmax(own->high, more->high) : more->high;
    }
    if (their_count > count)
        memcpy(&own->fit_noise, &more->fit_noise, (1 + (size_t)work->shape.order) * sizeof(double));
    own->dropped += more->dropped;
    for (size_t i = 0; i < 2 * banp_full_sums_size(&work->shape); i++)
        stats[i] += other[i];
    for (int i = 0; i < more->size; i++)
        push(work, banp_full_buffered(&theirs, i));
}

void banp_full_forget(const banp_member *member, double *stats, double factor) {
    banp_full_shape shape = banp_full_shape_of(member->network);
    banp_full_stats parts = banp_full_stats_of(&shape, stats);
    uint64_t faded = 0;
    for (size_t i = 0; i < (parts.sites->count != 0 ? 2 : 1) * banp_full_sums_size(&shape); i++)
        stats[i] *= factor;
    parts.buffer->dropped *= factor;
    for (int i = 0; i < parts.buffer->size; i++)
        faded |= (uint64_t)((banp_full_buffered(&parts, i)->weight *= factor) < NO_WEIGHT) << i;
    banp_full_delete(&parts, faded);
}

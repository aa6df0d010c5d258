/* A task's statistics under the default model: sums over most of its readings, and a buffer of the others.
 *
 * A reading is judged against the rest, so it waits in the buffer until that is full. Then those that fit are
 * folded into the sums, and the doubtful ones stay. */
#ifndef BANP_MODELS_FULL_STATISTICS_H
#define BANP_MODELS_FULL_STATISTICS_H

#include "models/full/noise.h"

/* Over readings with the residual e = y − m, the variance v and the weight w. */
typedef struct banp_full_sums {
    double count;     /* Σ w */
    double square;    /* Σ w e² / v */
    double log_scale; /* the terms of their log density that are the same for every z and component */
    double cross[];   /* Σ w h e / v: [order]; then Σ w h hᵀ / v, packed */
} banp_full_sums;

typedef struct banp_full_reading {
    uint64_t key; /* a hash of its point and value, by which it is found again */
    double weight;
    double mean, noise; /* m and v */
    float y, companion;
    float position; /* on the axis along which a task may change */
    float gap;      /* how far back on that axis its run was thinned */
    int32_t output, side;
    float h[]; /* [order] */
} banp_full_reading;

/* The statistics are the sums of plain readings, whose variance a component scales; those of sites; and this.
 */
typedef struct banp_full_buffer {
    int32_t size, unused;
    double dropped;   /* the weight of outliers for which there was no room */
    double low, high; /* the positions of the folded readings, if there are any */
    /* The fit when it was last full: the factor on v, or 0 for none, and z[order]. Then the readings. */
    double fit_noise, fit[];
} banp_full_buffer;

/* Sizes in doubles. */
static inline size_t banp_full_sums_size(const banp_full_shape *shape) {
    return sizeof(banp_full_sums) / sizeof(double) + (size_t)shape->order + banp_packed_row(shape->order);
}

static inline size_t banp_full_reading_size(const banp_full_shape *shape) {
    return (sizeof(banp_full_reading) + (size_t)shape->order * sizeof(float)) / sizeof(double);
}

static inline size_t banp_full_stats_size(const banp_full_shape *shape) {
    return 2 * banp_full_sums_size(shape) + sizeof(banp_full_buffer) / sizeof(double) + (size_t)shape->order +
           BANP_BUFFER * banp_full_reading_size(shape);
}

/* The parts of one member's statistics. */
typedef struct banp_full_stats {
    banp_full_sums *plain, *sites;
    banp_full_buffer *buffer;
    double *readings;
    size_t stride;
} banp_full_stats;

static inline banp_full_stats banp_full_stats_of(const banp_full_shape *shape, const double *stats) {
    double *sums = (double *)stats;
    banp_full_buffer *buffer = (banp_full_buffer *)(sums + 2 * banp_full_sums_size(shape));
    banp_full_stats parts = {(banp_full_sums *)sums, (banp_full_sums *)(sums + banp_full_sums_size(shape)),
                             buffer, buffer->fit + shape->order, banp_full_reading_size(shape)};
    return parts;
}

static inline banp_full_reading *banp_full_buffered(const banp_full_stats *stats, int index) {
    return (banp_full_reading *)(stats->readings + (size_t)index * stats->stride);
}

static inline double banp_full_folded_count(const banp_full_stats *stats) {
    return stats->plain->count + stats->sites->count;
}

static inline banp_observation banp_full_observation(const banp_member *member,
                                                     const banp_full_reading *reading) {
    const banp_column *column = &member->schema->outputs[reading->output];
    banp_observation made = {column, reading->y, column->companion ? reading->companion : NAN, reading->side};
    return made;
}

static inline bool banp_full_is_plain(const banp_member *member, const banp_full_reading *reading) {
    return !reading->side && banp_noise_scales(&member->schema->outputs[reading->output]);
}

/* What a plain reading is as a site. */
static inline banp_site banp_full_plain_site(const banp_full_reading *reading) {
    banp_site site = {reading->y, reading->noise, 0};
    return site;
}

/* Reads entry row · outputs + output of some points, which is not blank, with a weight of 1 and no key.
 * h[order] gets the same numbers as the reading. */
void banp_full_reading_at(const banp_member *member, const banp_full_shape *shape,
                          const banp_full_trace *trace, banp_points points, int entry,
                          banp_full_reading *reading, double *h);
uint64_t banp_full_key(const banp_member *member, banp_points points, int entry);
void banp_full_widen_h(const banp_full_shape *shape, const banp_full_reading *reading, double *h);

/* sums += weight · those of a reading whose likelihood is `site`. h[order] is scratch. */
void banp_full_sums_add(const banp_member *member, const banp_full_shape *shape,
                        const banp_full_reading *reading, banp_site site, double weight, banp_full_sums *sums,
                        double *h);

/* The same into the statistics' own sums. */
void banp_full_fold(const banp_member *member, const banp_full_shape *shape, const banp_full_stats *stats,
                    const banp_full_reading *reading, banp_site site, double weight, double *h);

/* The index of the buffered reading with this key, or −1. */
int banp_full_find(const banp_full_stats *stats, uint64_t key);

/* Removes the buffered readings whose bits are set. */
void banp_full_delete(const banp_full_stats *stats, uint64_t which);

/* The log density of a reading as a glitch, its chance included. */
double banp_full_glitch_cost(const banp_member *member, const banp_full_reading *reading);

/* Whether a reading that is not in the buffer is one of those that were dropped. */
bool banp_full_was_dropped(const banp_member *member, const banp_full_shape *shape,
                           const banp_full_stats *stats, const banp_full_reading *reading);

/* The functions of banp_method_full. */
bool banp_full_add(const banp_member *member, banp_points points, double weight, double *stats,
                   void *factored, bool current, banp_arena arena);
void banp_full_merge(const banp_member *member, double *stats, const double *other, void *factored,
                     banp_arena arena);
void banp_full_forget(const banp_member *member, double *stats, double factor);
size_t banp_full_saved_size(const banp_network *network, int format);
bool banp_full_load(const banp_member *member, int format, const void *bytes, double *stats);

#endif

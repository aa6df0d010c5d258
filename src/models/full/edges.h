/* Where training had no data.
 *
 * Past an edge of an axis, the network is read at the edge and at one point inside it, both in the season of
 * the point itself. The line through the two goes on, and levels off. *Doubt* is the variance of the error
 * that this makes, and that interpolating makes between knots. Calibration chooses the line (carrying.c) and
 * measures the doubt (doubts.c). */
#ifndef BANP_MODELS_FULL_EDGES_H
#define BANP_MODELS_FULL_EDGES_H

#include "models/full/full.h"

enum { BANP_MAX_DRIFTS = 5 };

/* An odd drift after the first is for blank inputs. The row of BANP_FULL_BLANKS at an input's first feature
 * has the variances that its blank adds to each output: first the part that a task's rows share, then the
 * rest. */
static inline int banp_full_edge_drifts(const banp_full_shape *shape) {
    return shape->drifts > 1 ? shape->drifts / 2 * 2 : 1;
}

/* One side of an axis. Lengths are in the scaled input, whose range is 2. */
enum {
    BANP_EDGE_AT,
    BANP_EDGE_WINDOW, /* how far inside the second point is */
    BANP_EDGE_ROUGH,  /* 1 if the finest splines say nothing of what follows, and are left out */
    BANP_EDGE_REACH,  /* at the distance d, the mean and the factors have gone on for reach · tanh(d / reach)
                       */
    BANP_EDGE_WARP_REACH,
    BANP_EDGE_FIELDS
};

/* A row of BANP_FULL_EDGES: the low side, the high side, and 1 for cubic splines or 0 for linear ones. */
enum { BANP_EDGES_SMOOTH = 2 * BANP_EDGE_FIELDS, BANP_EDGES_FIELDS };

/* A row of BANP_FULL_DOUBT has variances: for each side, at the distances 1/128, 1/64 … 1; the factor on (d²
 * / (1 + d))² at the distance d from any data; that at an unseen node of a season; and those in the middle of
 * each interval between knots. */
enum { BANP_DISTANCES = 8, BANP_DOUBT_BEND = 2 * BANP_DISTANCES, BANP_DOUBT_UNSEEN, BANP_DOUBT_BETWEEN };

/* That factor for an input that is no axis, or before calibration. */
#define BANP_DEFAULT_BEND 4.0F

static inline float banp_doubt_distance(int index) {
    return 1.0F / (float)(1 << (BANP_DISTANCES - 1 - index));
}

static inline const float *banp_full_edges_at(const float *edges, int axis) {
    return edges + banp_matrix_size(axis, BANP_EDGES_FIELDS);
}

static inline size_t banp_full_doubt_row(const banp_network *network, const banp_full_shape *shape, int axis,
                                         int output) {
    return network->slots[BANP_FULL_DOUBT] +
           banp_matrix_size(axis * shape->outputs + output, BANP_DOUBT_BETWEEN + shape->knots);
}

/* Gives an axis edges past which it is flat, and the default doubt. */
void banp_full_edges_start(const banp_network *network, int axis, float low, float high, bool smooth,
                           float *weights);

/* Puts each of anchors[axes] at the point, or at the edge that it is past. Returns whether any is at an edge.
 */
bool banp_full_anchor(const banp_member *member, const banp_full_shape *shape, const float *edges,
                      const float *x, banp_anchor *anchors);

/* How much of the change between an anchor and the point inside it goes on. */
typedef struct banp_carry {
    float inside; /* where that point is */
    float trend, warp;
} banp_carry;

/* All 0 unless the point is past an edge of this axis. */
banp_carry banp_full_carry(const banp_member *member, const banp_full_shape *shape, const float *edges,
                           const float *x, int axis);

/* How much of a column's change goes on past an edge. Noise, gain and amplitudes stay as they are there. */
static inline float banp_carry_of(const banp_full_shape *shape, banp_carry carry, int column) {
    if (column >= shape->warp_at)
        return column < shape->shift_at ? carry.warp : 0;
    bool follows = column >= shape->loading_at
                       ? (column - shape->loading_at) % shape->loadings < shape->factors
                       : column >= shape->mean_at;
    return follows ? carry.trend : 0;
}

/* The derivatives of a carry by z, and those of an anchor's z and detail. */
banp_carry banp_full_carry_slope(const banp_member *member, const banp_full_shape *shape, const float *x,
                                 int axis, banp_anchor *move);

/* Given the anchors that banp_full_expand placed, writes doubt[outputs, drifts + 1]: the variances that a
 * task's readings can learn, and then one that they cannot. False, and nothing written, if all are 0. */
bool banp_full_doubt(const banp_member *member, const banp_full_shape *shape, const float *x,
                     const banp_anchor *anchors, float *doubt);

#endif

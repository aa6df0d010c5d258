#include "models/full/edges.h"

#include "likelihood/transform.h"
#include "models/full/seasons.h"

#ifndef BANP_INFERENCE_ONLY
void banp_full_edges_start(const banp_network *network, int axis, float low, float high, bool smooth,
                           float *weights) {
    banp_full_shape shape = banp_full_shape_of(network);
    float *edges = weights + network->slots[BANP_FULL_EDGES] + banp_matrix_size(axis, BANP_EDGES_FIELDS);
    edges[BANP_EDGE_AT] = low;
    edges[BANP_EDGE_FIELDS + BANP_EDGE_AT] = high;
    edges[BANP_EDGES_SMOOTH] = smooth;
    for (int j = 0; j < shape.outputs; j++)
        weights[banp_full_doubt_row(network, &shape, axis, j) + BANP_DOUBT_BEND] = BANP_DEFAULT_BEND;
}
#endif

/* The side of an axis that z is past, or NULL. */
static const float *edge_passed(const float *edges, int axis, float z) {
    const float *low = banp_full_edges_at(edges, axis), *high = low + BANP_EDGE_FIELDS;
    return z < low[BANP_EDGE_AT] ? low : z > high[BANP_EDGE_AT] ? high : NULL;
}

/* The finest splines fade out over the nearest distance, so that nothing jumps at the edge. */
bool banp_full_anchor(const banp_member *member, const banp_full_shape *shape, const float *edges,
                      const float *x, banp_anchor *anchors) {
    bool outside = false;
    for (int a = 0; a < shape->axes; a++) {
        float z = banp_full_scale_input(member, x, banp_full_axis_input(member, shape, a));
        const float *edge = edge_passed(edges, a, z);
        anchors[a].z = edge ? edge[BANP_EDGE_AT] : z;
        anchors[a].detail =
            edge ? 1 - edge[BANP_EDGE_ROUGH] * BANP_MIN(fabsf(z - anchors[a].z) / banp_doubt_distance(0), 1)
                 : 1;
        anchors[a].place = 0;
        outside = outside || edge;
    }
    return outside;
}

static float gone_on(float distance, float reach) {
    return reach > 0 ? reach * tanhf(distance / reach) : 0;
}

banp_carry banp_full_carry(const banp_member *member, const banp_full_shape *shape, const float *edges,
                           const float *x, int axis) {
    banp_carry carry = {0, 0, 0};
    float z = banp_full_scale_input(member, x, banp_full_axis_input(member, shape, axis));
    const float *edge = edge_passed(edges, axis, z), *both = banp_full_edges_at(edges, axis);
    float window =
        edge ? BANP_MIN(edge[BANP_EDGE_WINDOW], both[BANP_EDGE_FIELDS + BANP_EDGE_AT] - both[BANP_EDGE_AT])
             : 0;
    if (!(window > 1e-3F))
        return carry;
    float distance = z - edge[BANP_EDGE_AT];
    carry.inside = edge[BANP_EDGE_AT] - copysignf(window, distance);
    carry.trend = gone_on(fabsf(distance), edge[BANP_EDGE_REACH]) / window;
    carry.warp = gone_on(fabsf(distance), edge[BANP_EDGE_WARP_REACH]) / window;
    return carry;
}

banp_carry banp_full_carry_slope(const banp_member *member, const banp_full_shape *shape, const float *x,
                                 int axis, banp_anchor *move) {
    const float *edges = banp_full_tensor(member, BANP_FULL_EDGES);
    float z = banp_full_scale_input(member, x, banp_full_axis_input(member, shape, axis));
    const float *edge = edge_passed(edges, axis, z);
    banp_carry carry = banp_full_carry(member, shape, edges, x, axis), slope = {0, 0, 0};
    float distance = edge ? z - edge[BANP_EDGE_AT] : 0, window = edge ? edge[BANP_EDGE_AT] - carry.inside : 0;
    move->z = edge ? 0 : 1;
    move->detail = edge && fabsf(distance) < banp_doubt_distance(0)
                       ? -copysignf(edge[BANP_EDGE_ROUGH], distance) / banp_doubt_distance(0)
                       : 0;
    if (edge && carry.trend != 0)
        slope.trend = (1 - powf(tanhf(distance / edge[BANP_EDGE_REACH]), 2)) / window;
    if (edge && carry.warp != 0)
        slope.warp = (1 - powf(tanhf(distance / edge[BANP_EDGE_WARP_REACH]), 2)) / window;
    return slope;
}

/* Linear between the tabled distances. Past the last it grows faster than a random walk's, and slower than a
 * wrong slope's. */
static float doubt_at(const float *table, float distance) {
    if (distance >= 1)
        return table[BANP_DISTANCES - 1] * distance * sqrtf(distance);
    int next = 0;
    while (banp_doubt_distance(next) < distance)
        next++;
    float share = distance / banp_doubt_distance(next);
    return next ? table[next - 1] + (2 * share - 1) * (table[next] - table[next - 1]) : share * table[0];
}

/* How far an anchor is from the nearest knot, past the radius that holds every training point. */
static float gap_of(const banp_member *member, const banp_full_shape *shape, int axis, banp_anchor anchor) {
    const float *knots = banp_full_axis(member, shape, axis) + BANP_AXIS_KNOTS;
    int low = banp_index_within(anchor.place, 0, shape->knots - 2);
    float u = anchor.place - (float)low;
    return BANP_MAX(0, BANP_MIN(u, 1 - u) * (knots[low + 1] - knots[low]) - BANP_KNOT_RADIUS);
}

/* How far an input is above its training range, or minus how far below. */
static float excess_of(const banp_member *member, const float *x, int input) {
    const float *fields = banp_full_input_fields(member, input);
    float z = banp_full_scale_input(member, x, input);
    return z > fields[BANP_INPUT_HIGH]  ? z - fields[BANP_INPUT_HIGH]
           : z < fields[BANP_INPUT_LOW] ? z - fields[BANP_INPUT_LOW]
                                        : 0;
}

typedef struct doubts {
    const banp_full_shape *shape;
    float bend; /* (d / (1 + d))² at the distance d from the data. Each input's share of the bend is its share
                   of d². */
    float *of;  /* [outputs, drifts + 1] */
    bool any;
} doubts;

/* The main axis has a drift for each side, and the other inputs share two more. */
static int drift_of(const banp_full_shape *shape, bool main, float excess) {
    return ((main ? 0 : 2) + (excess > 0)) % banp_full_edge_drifts(shape);
}

static void add_doubt(doubts *all, int output, int drift, float variance) {
    if (!(variance > 0))
        return;
    if (!all->any)
        memset(all->of, 0, (size_t)all->shape->outputs * (size_t)(all->shape->drifts + 1) * sizeof(float));
    all->any = true;
    all->of[output * (all->shape->drifts + 1) + drift] += variance;
}

static void doubt_axis(const banp_member *member, const float *x, int axis, banp_anchor anchor, doubts *all) {
    const banp_full_shape *shape = all->shape;
    float excess = excess_of(member, x, banp_full_axis_input(member, shape, axis)),
          gap = gap_of(member, shape, axis, anchor);
    int low = banp_index_within(anchor.place, 0, shape->knots - 2);
    float u = anchor.place - (float)low;
    for (int j = 0; j < shape->outputs; j++) {
        const float *row = member->weights + banp_full_doubt_row(member->network, shape, axis, j);
        if (excess != 0 || gap > 0)
            add_doubt(all, j, drift_of(shape, axis == banp_full_main_axis(member, shape), excess),
                      doubt_at(row + (excess > 0) * BANP_DISTANCES, fabsf(excess)) +
                          row[BANP_DOUBT_BEND] * all->bend * (excess * excess + gap * gap));
        add_doubt(all, j, shape->drifts, 4 * u * (1 - u) * row[BANP_DOUBT_BETWEEN + low]);
    }
}

static void doubt_blanks(const banp_member *member, const float *x, doubts *all) {
    const banp_full_shape *shape = all->shape;
    for (const banp_column *input = member->schema->inputs;
         input < member->schema->inputs + member->schema->input_count; input++) {
        const float *variances =
            banp_full_tensor(member, BANP_FULL_BLANKS) + banp_matrix_size(input->feature, 2 * shape->outputs);
        for (int j = 0; j < shape->outputs && banp_feature_is_blank(input, x); j++) {
            add_doubt(all, j, banp_full_edge_drifts(shape), variances[j]);
            add_doubt(all, j, shape->drifts, variances[shape->outputs + j]);
        }
    }
}

static float distance_of(const banp_member *member, const banp_full_shape *shape, const float *x,
                         const banp_anchor *anchors) {
    float square = 0;
    for (int i = 0; i < shape->inputs; i++)
        square += excess_of(member, x, i) * excess_of(member, x, i);
    for (int a = 0; a < shape->axes; a++)
        square += gap_of(member, shape, a, anchors[a]) * gap_of(member, shape, a, anchors[a]);
    return sqrtf(square);
}

bool banp_full_doubt(const banp_member *member, const banp_full_shape *shape, const float *x,
                     const banp_anchor *anchors, float *doubt) {
    float distance = distance_of(member, shape, x, anchors), share = distance / (1 + distance);
    doubts all = {shape, share * share, NULL, false};
    all.of = doubt;
    for (int i = 0, a = 0; i < shape->inputs; i++) {
        if (a < shape->axes && banp_full_axis_input(member, shape, a) == i) {
            doubt_axis(member, x, a, anchors[a], &all);
            a++;
            continue;
        }
        float excess = distance > 0 ? excess_of(member, x, i) : 0;
        for (int j = 0; excess != 0 && j < shape->outputs; j++)
            add_doubt(&all, j, drift_of(shape, false, excess),
                      BANP_DEFAULT_BEND * all.bend * excess * excess);
    }
    doubt_blanks(member, x, &all);
    float unseen = shape->seasons ? banp_full_unseen_share(member, shape, x) : 0;
    for (int j = 0; unseen > 0 && j < shape->outputs; j++)
        add_doubt(&all, j, shape->drifts,
                  unseen *
                      member->weights[banp_full_doubt_row(member->network, shape, 0, j) + BANP_DOUBT_UNSEEN]);
    return all.any;
}

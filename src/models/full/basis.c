/* The sparse basis in which the default model reads a point.
 *
 * An axis gets interpolating cubic splines of its rank among the knots, at several resolutions. Training
 * gives each level a prior scale of its own, and so finds how much detail the data support. */
#include "models/full/edges.h"
#include "models/full/noise.h"
#include "models/full/seasons.h"

static const int coarse_intervals[] = {2, 4, 8, 16, 48, 192};
enum { SPLINE_TERMS = 4 };

int banp_full_level_intervals(int knots, int level) {
    int coarse = 0;
    while (coarse < (int)BANP_COUNT(coarse_intervals) && 7 * coarse_intervals[coarse] < 5 * (knots - 1))
        coarse++;
    return level < coarse ? coarse_intervals[level] : level == coarse ? knots - 1 : 0;
}

int banp_full_term_limit(const banp_full_shape *shape) {
    int levels = 0;
    while (banp_full_level_intervals(shape->knots, levels))
        levels++;
    return 2 + shape->inputs + shape->axes * (BANP_ROW_SPLINES + SPLINE_TERMS * levels) +
           SPLINE_TERMS * shape->seasons;
}

/* The knot below z, plus the share of the way to the next. */
static float place_among(const float *knots, int count, float z) {
    int low = 0;
    for (int span = count - 1; span > 1; span -= span / 2)
        low += knots[low + span / 2] <= z ? span / 2 : 0;
    float above = z - knots[low], below = knots[low + 1] - z;
    return (float)low + (below <= 0 ? 1 : above > 0 ? above / (above + below) : 0);
}

/* A monotone cubic through the knots, whose slope at each is the harmonic mean of the slopes beside it. */
static float smooth_place(const float *knots, int count, float place) {
    int low = banp_index_within(place, 0, count - 2);
    float u = place - (float)low, width = knots[low + 1] - knots[low];
    float before = low > 0 ? knots[low] - knots[low - 1] : width,
          after = low + 2 < count ? knots[low + 2] - knots[low + 1] : width;
    if (!(width > 0 && before > 0 && after > 0))
        return place;
    return place +
           u * (1 - u) *
               ((1 - u) * (width - before) / (width + before) - u * (width - after) / (width + after));
}

static banp_term *add_cycles(const float *frequencies, float z, int first_row, banp_term *terms) {
    for (int i = 0; i < BANP_CYCLE_COUNT && frequencies[i] != 0; i++) {
        double turns = (double)frequencies[i] * z;
        float angle = (float)(2 * BANP_PI * (turns - floor(turns)));
        terms = banp_term_add(terms, first_row + 2 * i, sinf(angle));
        terms = banp_term_add(terms, first_row + 2 * i + 1, cosf(angle));
    }
    return terms;
}

/* At an end, the missing node continues the parabola through the last three. */
static banp_term *add_level(int intervals, float rank, bool smooth, float scale, int first_row,
                            banp_term *terms) {
    float place = rank * (float)intervals, w[SPLINE_TERMS];
    int left = banp_index_within(place, 0, intervals - 1);
    banp_spline_weights(place - (float)left, smooth && intervals > 1, w);
    if (left == 0) {
        w[1] += 3 * w[0];
        w[2] -= 3 * w[0];
        w[3] += w[0];
        w[0] = 0;
    } else if (left == intervals - 1) {
        w[2] += 3 * w[3];
        w[1] -= 3 * w[3];
        w[0] += w[3];
        w[3] = 0;
    }
    for (int i = 0; i < SPLINE_TERMS; i++)
        terms = banp_term_add(terms, first_row + left - 1 + i, scale * w[i]);
    return terms;
}

int banp_full_main_axis(const banp_member *member, const banp_full_shape *shape) {
    return banp_index_within((float)banp_full_tail(member, BANP_TAILS_AXIS), 0, shape->axes - 1);
}

float banp_full_position(const banp_member *member, const banp_full_shape *shape, const float *x) {
    return shape->axes
               ? banp_full_scale_input(
                     member, x, banp_full_axis_input(member, shape, banp_full_main_axis(member, shape)))
               : 0;
}

static banp_term *add_axis(const banp_member *member, const banp_full_shape *shape, const float *x, int index,
                           banp_anchor *anchor, banp_term *terms) {
    const float *axis = banp_full_axis(member, shape, index);
    int knots = banp_index_within(axis[BANP_AXIS_KNOT_COUNT], 2, shape->knots),
        input = banp_full_axis_input(member, shape, index);
    int row = 1 + shape->inputs + index * shape->axis_rows;
    bool smooth =
        banp_full_edges_at(banp_full_tensor(member, BANP_FULL_EDGES), index)[BANP_EDGES_SMOOTH] != 0;
    anchor->place = place_among(axis + BANP_AXIS_KNOTS, knots, anchor->z);
    float rank = (smooth ? smooth_place(axis + BANP_AXIS_KNOTS, knots, anchor->place) : anchor->place) /
                 (float)(knots - 1);
    terms = banp_term_add(terms, input, anchor->z);
    terms = banp_term_add(terms, row + BANP_ROW_RANK, 2 * rank - 1);
    terms = add_cycles(axis + BANP_AXIS_CYCLES, banp_full_scale_input(member, x, input),
                       row + BANP_ROW_CYCLES, terms);
    row += BANP_ROW_SPLINES;
    for (int level = 0, intervals = 0; intervals < knots - 1; level++, row += intervals + 1) {
        intervals = banp_full_level_intervals(knots, level);
        terms = add_level(intervals, rank, smooth, intervals < knots - 1 ? 1 : anchor->detail, row, terms);
    }
    return terms;
}

int banp_full_expand(const banp_member *member, const banp_full_shape *shape, const float *x,
                     banp_anchor *anchors, banp_term *terms) {
    banp_term *next = banp_term_add(terms, shape->inputs, 1);
    for (int i = 0, a = 0; i < shape->inputs; i++) {
        if (a < shape->axes && banp_full_axis_input(member, shape, a) == i) {
            next = add_axis(member, shape, x, a, &anchors[a], next);
            a++;
            continue;
        }
        float z = banp_full_scale_input(member, x, i),
              limit = banp_full_input_fields(member, i)[BANP_INPUT_LIMIT];
        next = banp_term_add(next, i, z > limit ? limit : z < -limit ? -limit : z);
    }
    return (int)(banp_full_add_seasons(member, shape, x, next) - terms);
}

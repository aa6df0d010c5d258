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

/* A point's rank among the knots, from 0 to 1, and its derivative by z. */
typedef struct rank {
    float value, slope;
} rank;

/* If `smooth`, a monotone cubic through the knots, whose slope at each is the harmonic mean of the slopes
 * beside it. */
static rank rank_at(const float *knots, int count, float place, bool smooth) {
    int low = banp_index_within(place, 0, count - 2);
    float u = place - (float)low, width = knots[low + 1] - knots[low], slope = 1;
    float before = low > 0 ? knots[low] - knots[low - 1] : width,
          after = low + 2 < count ? knots[low + 2] - knots[low + 1] : width;
    if (smooth && width > 0 && before > 0 && after > 0) {
        float first = (width - before) / (width + before), last = (width - after) / (width + after);
        place += u * (1 - u) * ((1 - u) * first - u * last);
        slope += (1 - u) * (1 - 3 * u) * first - u * (2 - 3 * u) * last;
    }
    rank found = {place / (float)(count - 1), width > 0 ? slope / width / (float)(count - 1) : 0};
    return found;
}

/* With a `speed` of z, their derivatives. */
static banp_term *add_cycles(const float *frequencies, float z, const float *speed, int first_row,
                             banp_term *terms) {
    for (int i = 0; i < BANP_CYCLE_COUNT && frequencies[i] != 0; i++) {
        double turns = (double)frequencies[i] * z + (speed ? 0.25 : 0);
        float angle = (float)(2 * BANP_PI * (turns - floor(turns))),
              size = speed ? (float)(2 * BANP_PI) * frequencies[i] * *speed : 1;
        terms = banp_term_add(terms, first_row + 2 * i, size * sinf(angle));
        terms = banp_term_add(terms, first_row + 2 * i + 1, size * cosf(angle));
    }
    return terms;
}

/* At an end, the missing node continues the parabola through the last three. With a `speed` of the rank, the
 * terms are derivatives. */
static banp_term *add_level(int intervals, float at, const float *speed, bool smooth, float scale,
                            int first_row, banp_term *terms) {
    float place = at * (float)intervals, w[SPLINE_TERMS];
    int left = banp_index_within(place, 0, intervals - 1);
    if (speed)
        banp_spline_slopes(place - (float)left, smooth && intervals > 1, *speed * (float)intervals, w);
    else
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

/* What the terms of an axis depend on. */
typedef struct axis_view {
    const float *fields;
    int knots, input, row;
    bool smooth;
} axis_view;

static axis_view view_axis(const banp_member *member, const banp_full_shape *shape, int index) {
    const float *axis = banp_full_axis(member, shape, index);
    axis_view view = {
        axis, banp_index_within(axis[BANP_AXIS_KNOT_COUNT], 2, shape->knots),
        banp_full_axis_input(member, shape, index), 1 + shape->inputs + index * shape->axis_rows,
        banp_full_edges_at(banp_full_tensor(member, BANP_FULL_EDGES), index)[BANP_EDGES_SMOOTH] != 0};
    return view;
}

/* The finest level is multiplied by `detail`, and the others by `coarse`. */
static banp_term *add_levels(axis_view axis, float at, const float *speed, float coarse, float detail,
                             banp_term *terms) {
    for (int level = 0, intervals = 0, row = axis.row + BANP_ROW_SPLINES; intervals < axis.knots - 1;
         level++, row += intervals + 1) {
        intervals = banp_full_level_intervals(axis.knots, level);
        terms = add_level(intervals, at, speed, axis.smooth, intervals < axis.knots - 1 ? coarse : detail,
                          row, terms);
    }
    return terms;
}

static banp_term *add_axis(const banp_member *member, axis_view axis, const float *x, banp_anchor *anchor,
                           banp_term *terms) {
    anchor->place = place_among(axis.fields + BANP_AXIS_KNOTS, axis.knots, anchor->z);
    float at = rank_at(axis.fields + BANP_AXIS_KNOTS, axis.knots, anchor->place, axis.smooth).value;
    terms = banp_term_add(terms, axis.input, anchor->z);
    terms = banp_term_add(terms, axis.row + BANP_ROW_RANK, 2 * at - 1);
    terms = add_cycles(axis.fields + BANP_AXIS_CYCLES, banp_full_scale_input(member, x, axis.input), NULL,
                       axis.row + BANP_ROW_CYCLES, terms);
    return add_levels(axis, at, NULL, 1, anchor->detail, terms);
}

int banp_full_expand(const banp_member *member, const banp_full_shape *shape, const float *x,
                     banp_anchor *anchors, banp_term *terms) {
    banp_term *next = banp_term_add(terms, shape->inputs, 1);
    for (int i = 0, a = 0; i < shape->inputs; i++) {
        if (a < shape->axes && banp_full_axis_input(member, shape, a) == i) {
            next = add_axis(member, view_axis(member, shape, a), x, &anchors[a], next);
            a++;
            continue;
        }
        float z = banp_full_scale_input(member, x, i),
              limit = banp_full_input_fields(member, i)[BANP_INPUT_LIMIT];
        next = banp_term_add(next, i, z > limit ? limit : z < -limit ? -limit : z);
    }
    return (int)(banp_full_add_seasons(member, shape, x, NULL, next) - terms);
}

static banp_term *add_axis_slopes(const banp_member *member, axis_view axis, const float *x, float speed,
                                  banp_anchor anchor, banp_anchor move, banp_term *terms) {
    const float *knots = axis.fields + BANP_AXIS_KNOTS;
    rank at = rank_at(knots, axis.knots, anchor.place, axis.smooth);
    float rise = anchor.z < knots[0] || anchor.z > knots[axis.knots - 1] ? 0 : at.slope * move.z;
    terms = banp_term_add(terms, axis.input, move.z);
    terms = banp_term_add(terms, axis.row + BANP_ROW_RANK, 2 * rise);
    terms = add_cycles(axis.fields + BANP_AXIS_CYCLES, banp_full_scale_input(member, x, axis.input), &speed,
                       axis.row + BANP_ROW_CYCLES, terms);
    terms = add_levels(axis, at.value, &rise, 1, anchor.detail, terms);
    return add_levels(axis, at.value, NULL, 0, move.detail, terms);
}

int banp_full_expand_slopes(const banp_member *member, const banp_full_shape *shape, const float *x,
                            const float *direction, const banp_anchor *anchors, const banp_anchor *moves,
                            banp_term *terms) {
    banp_term *next = terms;
    for (int i = 0, a = 0; i < shape->inputs; i++) {
        const float *fields = banp_full_input_fields(member, i);
        float speed = direction[i] * fields[BANP_INPUT_SCALE];
        bool is_axis = a < shape->axes && banp_full_axis_input(member, shape, a) == i;
        if (is_axis && speed != 0)
            next = add_axis_slopes(member, view_axis(member, shape, a), x, speed, anchors[a], moves[a], next);
        else if (!is_axis && fabsf(banp_full_scale_input(member, x, i)) <= fields[BANP_INPUT_LIMIT])
            next = banp_term_add(next, i, speed);
        a += is_axis;
    }
    return (int)(banp_full_add_seasons(member, shape, x, direction, next) - terms);
}

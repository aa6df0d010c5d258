/* The sparse basis in which a full-covariance model reads a point.
 *
 * An axis gets linear B-splines of its rank among the knots, at several resolutions. Training gives each
 * level a prior scale of its own, and so finds how much detail the data support. */
#include "models/full/noise.h"

static const int coarse_intervals[] = {2, 4, 8, 16, 48, 192};

int banp_full_level_intervals(int knots, int level) {
    int coarse = 0;
    while (coarse < (int)BANP_COUNT(coarse_intervals) && 7 * coarse_intervals[coarse] < 5 * (knots - 1))
        coarse++;
    return level < coarse ? coarse_intervals[level] : level == coarse ? knots - 1 : 0;
}

int banp_full_term_limit(const banp_full_shape *shape) {
    return 1 + shape->inputs + shape->axes * (BANP_ROW_SPLINES + 2 * (1 + (int)BANP_COUNT(coarse_intervals)));
}

/* An index that the weights hold as a float. It stays in range whatever a file says. */
static int index_within(float stored, int low, int high) {
    return stored >= (float)high ? high : stored > (float)low ? (int)stored : low;
}

static const float *fields_of(const banp_member *member, int input) {
    return banp_full_tensor(member, BANP_FULL_INPUTS) + banp_matrix_size(input, BANP_INPUT_FIELDS);
}

static float scale_input(const banp_member *member, const float *x, int input) {
    const float *fields = fields_of(member, input);
    return (x[input] - fields[BANP_INPUT_CENTER]) * fields[BANP_INPUT_SCALE];
}

/* The place of z among the knots, from 0 to 1, and in `gap` how far it is from the nearest. */
static float rank_among(const float *knots, int count, float z, float *gap) {
    int low = 0;
    for (int span = count - 1; span > 1; span -= span / 2)
        low += knots[low + span / 2] <= z ? span / 2 : 0;
    float above = z - knots[low], below = knots[low + 1] - z;
    *gap = BANP_MAX(0, BANP_MIN(above, below));
    float part = below <= 0 ? 1 : above > 0 ? above / (above + below) : 0;
    return ((float)low + (part < 1 ? part : 1)) / (float)(count - 1);
}

static banp_term *add_term(banp_term *terms, int index, float value) {
    terms->index = index;
    terms->value = value;
    return terms + (value != 0);
}

static banp_term *add_cycles(const float *frequencies, float z, int first_row, banp_term *terms) {
    for (int i = 0; i < BANP_CYCLE_COUNT && frequencies[i] != 0; i++) {
        double turns = (double)frequencies[i] * z;
        float angle = (float)(2 * BANP_PI * (turns - floor(turns)));
        terms = add_term(terms, first_row + 2 * i, sinf(angle));
        terms = add_term(terms, first_row + 2 * i + 1, cosf(angle));
    }
    return terms;
}

static banp_term *add_splines(int knots, float rank, int first_row, banp_term *terms) {
    for (int level = 0, intervals = 0; intervals < knots - 1; level++, first_row += intervals + 1) {
        intervals = banp_full_level_intervals(knots, level);
        float place = rank * (float)intervals;
        int left = index_within(place, 0, intervals - 1);
        terms = add_term(terms, first_row + left, (float)(left + 1) - place);
        terms = add_term(terms, first_row + left + 1, place - (float)left);
    }
    return terms;
}

static const float *axis_at(const banp_member *member, const banp_full_shape *shape, int index) {
    return banp_full_tensor(member, BANP_FULL_AXES) + banp_matrix_size(index, BANP_AXIS_KNOTS + shape->knots);
}

float banp_full_position(const banp_member *member, const banp_full_shape *shape, const float *x) {
    if (shape->axes == 0)
        return 0;
    const float *axis = axis_at(
        member, shape, index_within((float)banp_full_tail(member, BANP_TAILS_AXIS), 0, shape->axes - 1));
    return scale_input(member, x, index_within(axis[BANP_AXIS_INPUT], 0, shape->inputs - 1));
}

static banp_term *add_axis(const banp_member *member, const banp_full_shape *shape, const float *x, int index,
                           banp_term *terms, float *gap) {
    const float *axis = axis_at(member, shape, index);
    int knots = index_within(axis[BANP_AXIS_KNOT_COUNT], 2, shape->knots);
    int first_row = 1 + shape->inputs + index * shape->axis_rows;
    float z = scale_input(member, x, index_within(axis[BANP_AXIS_INPUT], 0, shape->inputs - 1));
    float rank = rank_among(axis + BANP_AXIS_KNOTS, knots, z, gap);
    terms = add_term(terms, first_row + BANP_ROW_RANK, 2 * rank - 1);
    terms = add_cycles(axis + BANP_AXIS_CYCLES, z, first_row + BANP_ROW_CYCLES, terms);
    return add_splines(knots, rank, first_row + BANP_ROW_SPLINES, terms);
}

int banp_full_expand(const banp_member *member, const banp_full_shape *shape, const float *x,
                     banp_term *terms, float *distance) {
    banp_term *next = add_term(terms, shape->inputs, 1);
    float squares = 0;
    for (int i = 0; i < shape->inputs; i++) {
        const float *fields = fields_of(member, i);
        float z = scale_input(member, x, i), limit = fields[BANP_INPUT_LIMIT];
        float beyond = BANP_MAX(0, BANP_MAX(z - fields[BANP_INPUT_HIGH], fields[BANP_INPUT_LOW] - z));
        next = add_term(next, i, z > limit ? limit : z < -limit ? -limit : z);
        squares += beyond * beyond;
    }
    for (int a = 0; a < shape->axes; a++) {
        float gap;
        next = add_axis(member, shape, x, a, next, &gap);
        gap = BANP_MAX(0, gap - BANP_KNOT_RADIUS);
        squares += gap * gap;
    }
    *distance = sqrtf(squares);
    return (int)(next - terms);
}

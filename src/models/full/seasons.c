#include "models/full/seasons.h"

enum { DAYS_IN_400_YEARS = 146097, DAYS_FROM_MARCH_OF_0 = 719468 };

/* A season's shape stops changing this far along the axis. */
#define LAST_POSITION 1.3F

typedef struct calendar_day {
    int month, day; /* from 0, and months from March */
} calendar_day;

/* Years that begin in March have their leap day last, and months of 153 days in every five. */
static calendar_day calendar_day_of(double days) {
    double since = days + DAYS_FROM_MARCH_OF_0;
    int32_t day = (int32_t)(since - DAYS_IN_400_YEARS * floor(since / DAYS_IN_400_YEARS));
    int32_t year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
    day -= 365 * year + year / 4 - year / 100;
    int month = (int)((5 * day + 2) / 153);
    calendar_day found = {month, (int)day - (153 * month + 2) / 5};
    return found;
}

static int nodes_of(const float *season) {
    return banp_index_within(season[BANP_SEASON_NODES], 1, BANP_MAX_NODES);
}

float banp_season_place(const float *season, double value) {
    int nodes = nodes_of(season);
    double turns = value / season[BANP_SEASON_PERIOD] - season[BANP_SEASON_PHASE], day = floor(value);
    if (!(fabs(turns) + fabs(value) < 1e14))
        return -1;
    switch (banp_index_within(season[BANP_SEASON_KIND], BANP_PERIODIC, BANP_MONTH_END)) {
    case BANP_PERIODIC:
        return (float)(nodes * (turns - floor(turns)));
    case BANP_WEEKDAY:
        return (float)(day - 7 * floor(day / 7));
    case BANP_MONTH:
        return (float)calendar_day_of(day).month;
    case BANP_DAY_OF_MONTH:
        return (float)calendar_day_of(day).day;
    default: {
        int next = calendar_day_of(day + nodes).day;
        return next < nodes ? (float)(nodes - 1 - next) : -1;
    }
    }
}

static const float *season_at(const banp_member *member, int index) {
    return banp_full_tensor(member, BANP_FULL_SEASONS) + banp_matrix_size(index, BANP_SEASON_FIELDS);
}

static int column_of(const banp_member *member, const float *season) {
    return banp_index_within(season[BANP_SEASON_COLUMN], 0, member->schema->input_count - 1);
}

static float place_of(const banp_member *member, const float *season, const float *x) {
    return banp_season_place(season,
                             banp_season_value(&member->schema->inputs[column_of(member, season)], x));
}

/* In nodes. The calendar's seasons go by whole days, and have none. */
static float speed_of(const banp_member *member, const float *season, const float *direction) {
    const banp_column *column = &member->schema->inputs[column_of(member, season)];
    return banp_index_within(season[BANP_SEASON_KIND], BANP_PERIODIC, BANP_MONTH_END) == BANP_PERIODIC
               ? (float)(direction[column->feature] * column->scale * nodes_of(season) /
                         season[BANP_SEASON_PERIOD])
               : 0;
}

banp_term *banp_full_add_seasons(const banp_member *member, const banp_full_shape *shape, const float *x,
                                 const float *direction, banp_term *terms) {
    for (int s = 0, row = shape->first_season_row; s < shape->seasons; s++) {
        int nodes = nodes_of(season_at(member, s));
        float place = place_of(member, season_at(member, s), x), w[4];
        if (place >= 0 && row + nodes <= shape->basis) {
            int left = (int)(place + 1e-3F);
            float u = place - (float)left < 1e-3F ? 0 : place - (float)left;
            if (direction)
                banp_spline_slopes(u, true, speed_of(member, season_at(member, s), direction), w);
            else
                banp_spline_weights(u, true, w);
            for (int i = 0; i < 4; i++)
                terms = banp_term_add(terms, row + (left + nodes - 1 + i) % nodes, w[i]);
        }
        row += nodes;
    }
    return terms;
}

void banp_full_harmonics(const banp_member *member, const banp_full_shape *shape, const float *x,
                         float *harmonics) {
    float *end = harmonics + shape->harmonics, position = banp_full_position(member, shape, x);
    position = BANP_MAX(-LAST_POSITION, BANP_MIN(position, LAST_POSITION));
    memset(harmonics, 0, (size_t)shape->harmonics * sizeof *harmonics);
    for (int s = 0; s < shape->seasons; s++) {
        const float *season = season_at(member, s);
        int pairs = banp_index_within(season[BANP_SEASON_PAIRS], 0, (int)(end - harmonics) / 4);
        float angle =
            pairs ? (float)(2 * BANP_PI) * place_of(member, season, x) / (float)nodes_of(season) : 0;
        float step_cosine = cosf(angle), step_sine = sinf(angle), cosine = 1, sine = 0;
        for (; pairs > 0; pairs--, harmonics += 4) {
            float turned = cosine * step_cosine - sine * step_sine;
            harmonics[1] = sine = sine * step_cosine + cosine * step_sine;
            harmonics[0] = cosine = turned;
            harmonics[2] = position * cosine;
            harmonics[3] = position * sine;
        }
    }
}

void banp_full_harmonic_slopes(const banp_member *member, const banp_full_shape *shape, const float *x,
                               const float *direction, const float *harmonics, float *slopes) {
    int input = banp_full_axis_input(member, shape, banp_full_main_axis(member, shape)),
        left = shape->harmonics;
    float advance = fabsf(banp_full_position(member, shape, x)) < LAST_POSITION
                        ? direction[input] * banp_full_input_fields(member, input)[BANP_INPUT_SCALE]
                        : 0;
    memset(slopes, 0, (size_t)left * sizeof *slopes);
    for (int s = 0; s < shape->seasons; s++) {
        const float *season = season_at(member, s);
        float turning = (float)(2 * BANP_PI) * speed_of(member, season, direction) / (float)nodes_of(season);
        int pairs = banp_index_within(season[BANP_SEASON_PAIRS], 0, left / 4);
        for (int pair = 1; pair <= pairs; pair++, harmonics += 4, slopes += 4, left -= 4)
            for (int i = 0; i < 4; i++)
                slopes[i] = (float)(i % 2 ? pair : -pair) * turning * harmonics[i ^ 1] +
                            (i > 1 ? advance * harmonics[i - 2] : 0);
    }
}

float banp_full_unseen_share(const banp_member *member, const banp_full_shape *shape, const float *x) {
    banp_term terms[4 * BANP_MAX_SEASONS + 1], *end = banp_full_add_seasons(member, shape, x, NULL, terms);
    float share = 0;
    for (const banp_term *term = terms; term < end; term++)
        share += BANP_MAX(term->value, 0) *
                 banp_full_tensor(member, BANP_FULL_UNSEEN)[term->index - shape->first_season_row];
    return BANP_MAX(0, BANP_MIN(share, 1));
}

bool banp_full_is_unseen(const banp_member *member, const double *x) {
    const banp_architecture *sizes = &member->network->architecture;
    for (int s = 0, row = 0; s < sizes->seasons; row += nodes_of(season_at(member, s++))) {
        const float *season = season_at(member, s);
        float place = banp_season_place(season, x[column_of(member, season)]);
        int node = row + (int)(place + 0.5F) % nodes_of(season);
        if (place >= 0 && node < sizes->season_rows && banp_full_tensor(member, BANP_FULL_UNSEEN)[node] > 0)
            return true;
    }
    return false;
}

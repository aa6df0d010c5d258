/* Seasons: cycles whose shape is free. Each has some nodes, such as the twelve months, and each node is a row
 * of the basis. A task's own departure from that shape is a few harmonics, which are entries of z. */
#ifndef BANP_MODELS_FULL_SEASONS_H
#define BANP_MODELS_FULL_SEASONS_H

#include "models/full/full.h"

enum { BANP_MAX_SEASONS = 8, BANP_MAX_NODES = 96, BANP_MAX_HARMONICS = 64 };

typedef enum banp_season_kind {
    BANP_PERIODIC, /* smooth between its nodes, as the hours of a day are */
    BANP_WEEKDAY,
    BANP_MONTH,
    BANP_DAY_OF_MONTH,
    BANP_MONTH_END /* its last days, counted back */
} banp_season_kind;

/* A row of BANP_FULL_SEASONS. */
enum {
    BANP_SEASON_COLUMN, /* among the schema's inputs */
    BANP_SEASON_KIND,
    BANP_SEASON_NODES,
    BANP_SEASON_PERIOD, /* in the column's units */
    BANP_SEASON_PHASE,  /* the turns at which the first node lies */
    BANP_SEASON_PAIRS,  /* of harmonics; each pair comes again, times the position, so that a shape may change
                         */
    BANP_SEASON_FIELDS
};

/* The value behind a feature. That is a float, whose rounding must not move midnight into the day before. */
static inline double banp_season_value(const banp_column *column, const float *x) {
    double feature = x[column->feature];
    return column->center + column->scale * (feature + 1e-7 * fabs(feature) + 1e-12);
}

/* Where a value of the season's column lies among its nodes, or −1 for none. */
float banp_season_place(const float *season, double value);

/* Appends the seasons' terms at a point, and returns their end. */
banp_term *banp_full_add_seasons(const banp_member *member, const banp_full_shape *shape, const float *x,
                                 const float *direction /* NULL, or the terms are derivatives */,
                                 banp_term *terms);

/* harmonics[shape->harmonics] at a point. */
void banp_full_harmonics(const banp_member *member, const banp_full_shape *shape, const float *x,
                         float *harmonics);

/* The weight, from 0 to 1, that nodes which training never saw have at a point. */
float banp_full_unseen_share(const banp_member *member, const banp_full_shape *shape, const float *x);

/* The function of banp_method_full. */
bool banp_full_is_unseen(const banp_member *member, const double *x);

/* The derivatives of the harmonics at x, as it moves along `direction`. */
void banp_full_harmonic_slopes(const banp_member *member, const banp_full_shape *shape, const float *x,
                               const float *direction, const float *harmonics, float *slopes);

#endif

/* Questions about a whole curve, answered from joint draws; and grids of points to ask them on. */
#ifndef BANP_CURVE_H
#define BANP_CURVE_H

#include "banp/sample.h"

enum { BANP_MAX_GRID = 1 << 24 }; /* points times inputs */

/* Every combination of axes[axis_count] over the inputs of `schema`, the last one changing fastest, as
 * (*x)[*rows, inputs]; release it with banp_free. An axis is one of
 *   NAME=FIRST:LAST:STEP
 *   NAME=FIRST:LAST   by steps of 1 between whole numbers that are 10 to 10,000 apart, else at 101 points
 *   NAME=VALUE
 *   NAME              the training range, or every category
 * An input that is constant within tasks, or a standard error, may have no axis, and is left blank. Other
 * trials and exposures are 1 without one, which makes a count a chance or a rate. */
BANP_API banp_status banp_grid_make(const banp_schema *schema, const char *const *axes, int axis_count,
                                    double **x, size_t *rows, banp_error *error);

typedef enum banp_curve_feature {
    BANP_CURVE_CROSSING, /* where it first passes its limit, between points by a line; INFINITY if never */
    BANP_CURVE_MAXIMUM,
    BANP_CURVE_PEAK, /* where the maximum is */
    BANP_CURVE_AREA, /* by the trapezoid rule */
    BANP_CURVE_FEATURES
} banp_curve_feature;

typedef struct banp_curve_options {
    banp_sample_options sampling;
    int along;            /* the input that the curve runs along; −1: the only one that varies */
    const double *limits; /* [outputs], NaN for an output that has none; or NULL */
    bool rising;          /* a crossing goes above the limit, not below */
    const double *levels; /* [level_count], each from 0 to 1 */
    int level_count;
    BANP_RESERVED(4);
} banp_curve_options;

/* 1,000 draws without noise, and the levels 0.05, 0.5 and 0.95. */
BANP_API banp_curve_options banp_curve_defaults(void);

/* Summarises the curves of `posterior` through x[rows, inputs], in any order, as `options` say.
 * quantiles is [outputs, BANP_CURVE_FEATURES,
 * level_count], over all draws, so a crossing's is INFINITY at a level that too few draws reach.
 * never[outputs] is the share of draws that do not cross. Without a limit both are NaN. */
BANP_API banp_status banp_curve_summarise(banp_posterior *posterior, const double *x, size_t rows,
                                          const banp_curve_options *options, double *quantiles, double *never,
                                          banp_error *error);

#endif

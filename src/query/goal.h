/* What a candidate is worth to a search: its goal's score, weighed by the chance that it meets the
 * constraints. */
#ifndef BANP_QUERY_GOAL_H
#define BANP_QUERY_GOAL_H

#include "banp/suggest.h"
#include "posterior/posterior.h"

/* Refuses options that make no sense. */
banp_status banp_goal_check(const banp_schema *schema, const banp_suggest_options *options,
                            banp_error *error);

/* How good a reading or a rate is: the more the better. */
double banp_goal_merit(const banp_suggest_options *options, double value);

/* Whether the readings y[outputs] break a constraint. A blank breaks none. */
bool banp_goal_is_broken(const banp_schema *schema, const banp_suggest_options *options, const double *y);

/* The best reading so far. */
typedef struct banp_incumbent {
    double merit; /* NaN before any reading that meets the constraints */
    double noise; /* the standardised deviation of the noise there; NaN if the model cannot tell */
} banp_incumbent;

typedef struct banp_appraisal {
    double rank; /* the score; but where that is 0 or unknown, a number that still puts candidates in order */
    double score, feasibility;
} banp_appraisal;

/* Of one row of components, at x[inputs]. */
banp_appraisal banp_goal_appraise(const banp_schema *schema, const banp_suggest_options *options,
                                  banp_incumbent best, const banp_components *components, int row,
                                  const double *x);

#endif

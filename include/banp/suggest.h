/* What to measure next. */
#ifndef BANP_SUGGEST_H
#define BANP_SUGGEST_H

#include "banp/posterior.h"

/* For a yes/no output or a count, what is improved is the chance, or the rate for each trial or unit of
 * exposure, and the best so far is the best that the posterior expects at a measured point. */
typedef enum banp_goal {
    BANP_GOAL_LEARN,    /* information gain about the curve, in nats; for a PB model, the reading's entropy */
    BANP_GOAL_MINIMIZE, /* the expected improvement on the best reading, in the output's units */
    BANP_GOAL_MAXIMIZE,
    /* For a window, the chance of a reading inside it. For one value, the expected fall of the least distance
       from it. */
    BANP_GOAL_AIM
} banp_goal;

typedef struct banp_suggest_options {
    banp_goal goal;
    int output; /* the one to improve */
    int count;  /* points in the batch */
    /* The rows in the posterior. They give the best reading so far, and none is suggested again unless
     * its readings are whole numbers. */
    const double *measured_x, *measured_y;
    size_t measured_count;
    int threads;   /* 0: all usable cores */
    double aim[2]; /* the ends of the window, or the value twice */
    /* NULL, or [outputs] each: the readings must lie from `low` to `high`, which may be infinite. Candidates
     * that probably meet them come first, and a score is weighed by that chance. Only such readings count as
     * the best so far. */
    const double *low, *high;
    BANP_RESERVED(8);
} banp_suggest_options;

typedef struct banp_suggestion {
    size_t candidate;
    double score;       /* given the suggestions before it; NaN with no reading to improve on */
    double feasibility; /* the chance that it meets the constraints */
    BANP_RESERVED(1);
} banp_suggestion;

/* One point, to learn the most. */
BANP_API banp_suggest_options banp_suggest_defaults(void);

/* Picks suggestions[options->count] for `posterior` from candidates[rows, inputs], best first. Each later one
 * supposes that the earlier ones were measured, and keeps away from them. *found is less than the count if
 * candidates run out. */
BANP_API banp_status banp_suggest(banp_posterior *posterior, const double *candidates, size_t rows,
                                  const banp_suggest_options *options, banp_suggestion *suggestions,
                                  int *found, banp_error *error);

/* Spreads x[rows, inputs] evenly over the ranges that `model` was trained on, outside their gaps, in an order
 * that `seed` decides. `known` is NULL or a row of the task, from which the inputs that are constant within
 * tasks are taken. An auxiliary input is not spread, but held in the middle of its range. */
BANP_API void banp_candidates_spread(const banp_model *model, const double *known, uint64_t seed, double *x,
                                     size_t rows);

#endif

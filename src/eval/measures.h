/* Recording the scores of an episode in its task's measures. */
#ifndef BANP_EVAL_MEASURES_H
#define BANP_EVAL_MEASURES_H

#include "eval/likelihoods.h"
#include "eval/plan.h"

/* What is known of a task's rows, in the order of its episode, with the context first. */
typedef struct banp_answered {
    const banp_plan *plan;
    const banp_schema *schema; /* the model's */
    size_t inputs, outputs;
    double *x;               /* [rows, inputs] */
    double *y, *prior_mean;  /* [rows, outputs] */
    banp_prediction targets; /* their mean, log_density, cdf and crps */
    banp_random random;      /* places a reading within the CDF's step */
    banp_measure *measures;
} banp_answered;

/* The context is rows 0 .. size − 1, and the targets are `count` rows from `first`. */
typedef struct banp_episode {
    size_t size_index, size, first, count;
} banp_episode;

static inline double banp_along_forecast(const banp_answered *task, const double *x, size_t row) {
    return x[row * task->inputs + (size_t)task->plan->forecast];
}

void banp_record_likelihoods(const banp_answered *task, banp_episode episode, banp_likelihoods sums);

/* All the other scores. It overwrites the targets' CDFs. */
void banp_record_targets(banp_answered *task, banp_episode episode);

#endif

/* One run of a cell: training it, scoring it and keeping the result. */
#ifndef BANP_EVAL_TRIAL_H
#define BANP_EVAL_TRIAL_H

#include "banp/reproduce.h"
#include "eval/results.h"

typedef struct banp_trial {
    const banp_reproduce_options *options;
    const banp_family *family;
    banp_train_options training;
    banp_run_scores entry;
} banp_trial;

/* What a process has to tell rank 0 of its run. */
typedef struct banp_outcome {
    banp_status status;
    banp_run_scores entry; /* its pointer means nothing to another process, so: */
    char cell[32];
    size_t model_size; /* 0 unless the models are kept */
} banp_outcome;

static inline int banp_trial_rank(const banp_reproduce_options *options) {
    return options->ranks ? options->ranks->rank : 0;
}

banp_trial banp_trial_plan(const banp_reproduce_options *options, const banp_paper_cell *cell,
                           banp_recipe recipe, int seed);

/* If the models are kept, *model_bytes is this one's file, for the caller to free. */
banp_status banp_trial_perform(banp_trial *current, banp_outcome *result, void **model_bytes,
                               banp_error *error);

/* *go_on becomes false if the caller asks to stop. */
banp_status banp_trial_keep(const banp_reproduce_options *options, const banp_outcome *result,
                            const void *model_bytes, bool *go_on, banp_error *error);

#endif

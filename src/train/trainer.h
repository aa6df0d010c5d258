/* One fit in progress. */
#ifndef BANP_TRAIN_TRAINER_H
#define BANP_TRAIN_TRAINER_H

#include "train/fit.h"

enum { BANP_CURVE_POINTS = 200 };

typedef struct banp_curve_point {
    double step, loss, validation;
} banp_curve_point;

/* With the arrays that follow it in memory, this is all that a checkpoint keeps of a fit. */
typedef struct banp_fit_state {
    int started, finished;
    int step, updates;       /* `updates` counts Adam's, since its moments were last reset */
    int stale;               /* validations since the best */
    int recoveries, bad_run; /* `bad_run` counts steps in a row that were not finite */
    int rollbacks;
    int loss_count, curve_count, score_is_new;
    double loss_sum; /* since the last point of the curve */
    double recent_loss, best_merit;
    double score, start_score; /* the latest validation, and the first */
    banp_curve_point curve[BANP_CURVE_POINTS];
} banp_fit_state;

/* Whole rows of one tensor: the optimiser's unit of work. */
typedef struct banp_chunk {
    const banp_tensor *tensor;
    int first_row, rows;
    float squared_norm; /* of its gradient at this step */
} banp_chunk;

/* Sums over the targets of a validation episode, each divided by their number. */
typedef struct banp_verdict {
    double score; /* in the user's units */
    double merit; /* the score with a floor under each point, so that one glitch cannot pick the weights */
    double coverage;
} banp_verdict;

typedef struct banp_trainer {
    banp_fit *fit;
    banp_fit_state *state;
    float *weights;
    float *own_state;     /* of the fit's own optimiser, which has it in place of the next three */
    float *mean, *square; /* Adam's */
    float *kept;          /* the best weights or, without validation, recent sound ones */
    float *mirrors;
    int shard_count;
    int part_count;   /* gradients still to be summed at this step */
    float *gradients; /* [shard_count, weight_count] */
    double *losses;   /* [shard_count] */
    double *raw;      /* with a generator: [batch, points · (inputs + outputs)] */
    banp_chunk *chunks;
    int chunk_count;
    banp_verdict *verdicts;
    bool skips; /* this step was not finite */
    float gradient_norm;
    banp_adam_step update;
} banp_trainer;

/* The bytes of a fit's state and its arrays. */
size_t banp_trainer_state_size(const banp_fit *fit);

/* `state` is zeroed, or as a checkpoint left it. Free the trainer even if this fails. */
bool banp_trainer_create(const banp_run *run, banp_fit *fit, int fit_count, void *state,
                         banp_trainer *trainer);
void banp_trainer_free(banp_trainer *trainer);

static inline banp_member banp_trainer_member(const banp_run *run, const banp_trainer *trainer) {
    return (banp_member){trainer->fit->network, trainer->weights, run->kernels, run->schema};
}

#endif

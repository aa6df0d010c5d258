/* A Gibbs sampler of the shape-invariant model, with Metropolis steps for the shifts and stretches. */
#ifndef BANP_MODELS_FULL_INVARIANT_SAMPLER_H
#define BANP_MODELS_FULL_INVARIANT_SAMPLER_H

#include "models/full/invariant.h"

enum { BANP_CHAIN_TASKS = 160, BANP_CHAIN_READINGS = 32 };

typedef struct banp_chain_reading {
    int output;
    double x, y;
    double mean, noise; /* under the present state */
    double precision;   /* 1 / noise, times the draw that makes the noise a Student t */
} banp_chain_reading;

typedef struct banp_chain_task {
    size_t index; /* among the run's */
    int count;
    double covariates[BANP_SHAPE_COVARIATES], effects[BANP_SHAPE_EFFECTS];
    banp_chain_reading readings[BANP_CHAIN_READINGS];
} banp_chain_task;

typedef struct banp_chain {
    banp_shape_design design;
    banp_shape shape;
    banp_random random;
    double bends[BANP_SHAPE_OUTPUTS]
                [BANP_SHAPE_NODES];          /* the precision of each difference of a curve's nodes */
    double roughness[BANP_SHAPE_OUTPUTS];    /* and their usual variance */
    double relevance[BANP_SHAPE_COVARIATES]; /* the precision of a covariate's means, in the effects' */
    double merit;                            /* how well its recent states fit the readings */
    int count;
    banp_chain_task tasks[BANP_CHAIN_TASKS];
} banp_chain;

/* Given its design, its stream and its tasks' readings, starts a chain and runs it until it has settled. It
 * first expects the tasks either to be shifted, or to run at their own paces `from_origin`, the least x. */
void banp_chain_start(banp_chain *chain, bool from_origin);
void banp_chain_step(banp_chain *chain);

#endif

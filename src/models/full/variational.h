/* Variational training, which needs no early stop and no tuned penalty.
 *
 * A weight is prior mean + offset + spread · ε, with a fresh normal ε at each step. Its prior is N(prior
 * mean, τ²), where a group of weights shares τ². The loss gains the KL divergence from that prior, and τ²
 * follows the group's mean of offset² + spread², which maximises the bound on the evidence. So a group that
 * the data do not need shrinks to its prior mean. The model keeps the means. */
#ifndef BANP_MODELS_FULL_VARIATIONAL_H
#define BANP_MODELS_FULL_VARIATIONAL_H

#include "train/fit.h"

typedef struct banp_weight_group {
    float variance; /* where τ² starts */
    bool learned;
    float anchor; /* τ² counts one more weight of this variance, beside a small share of where it starts */
} banp_weight_group;

/* The prior of one member's weights, and the state of their optimiser. */
typedef struct banp_weight_prior {
    const banp_kernels *kernels;
    size_t count;      /* of weights */
    float *prior_mean; /* like the next three, one for each weight */
    float *rate_scale; /* a factor on the learning rate; 0 keeps a weight at its prior mean */
    float *share;      /* of its KL term that one episode bears */
    int *group;
    banp_weight_group *groups; /* the first holds the weights that do not move */
    int group_count;
    float *noise; /* a table of standard normals, read from a random place at each step */
    float *state;
} banp_weight_prior;

/* All zero, with room for `groups` groups. Free it even if this fails. */
banp_status banp_weight_prior_create(const banp_kernels *kernels, size_t count, size_t groups,
                                     banp_weight_prior *prior, banp_error *error);
void banp_weight_prior_free(banp_weight_prior *prior);

/* The optimiser for a finished prior, starting from `weights`. */
banp_own_optimizer banp_variational_start(const banp_weight_prior *prior, const float *weights,
                                          uint64_t seed);

#endif

/* The backward passes of the paper's aggregators. Every delta has the shape of its value and zero padding. */
#ifndef BANP_MODELS_NP_AGGREGATOR_BACKWARD_H
#define BANP_MODELS_NP_AGGREGATOR_BACKWARD_H

#include "models/mlp_backward.h"
#include "models/np/aggregator.h"

typedef struct banp_aggregator_backward {
    /* From the latent's deltas to those of the sums, which start at 0. */
    void (*infer)(const banp_pass *pass, const banp_sums *sums, const banp_latent *latent,
                  const banp_latent *deltas, const banp_sums *sum_deltas, banp_arena arena);
    /* From the terms' deltas, which it overwrites, into the encoders. */
    void (*encode)(const banp_pass *pass, const banp_encoding *encoding, float *const *deltas,
                   banp_arena arena);
} banp_aggregator_backward;

const banp_aggregator_backward *banp_aggregator_backward_of(const banp_network *network);

#endif

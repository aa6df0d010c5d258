/* Aggregating the points of several episodes at once, forward and backward.
 *
 * A *view* is an episode with its own context or, for the paper's second loss, with none. Set v is the
 * context of view v. For the VI loss, set view_count + v is that context together with the targets. */
#ifndef BANP_MODELS_NP_AGGREGATION_H
#define BANP_MODELS_NP_AGGREGATION_H

#include "models/np/aggregator.h"
#include "train/objective.h"

typedef struct banp_span {
    int first, count;
} banp_span;

typedef struct banp_aggregation {
    int view_count;
    banp_span *spans; /* each set's encoded rows */
    banp_encoding encoding;
    banp_sums sums;
    banp_latent latent;
    banp_latent deltas; /* zeros, for the loss to add to */
} banp_aggregation;

static inline int banp_views_per_episode(const banp_shard *shard) {
    return shard->with_prior ? 2 : 1;
}

/* The rows of an episode that go through the encoder. */
int banp_encoded_rows(const banp_network *network, const banp_episode *episode);

/* The arena for both passes. */

banp_aggregation banp_aggregate(const banp_member *member, const banp_shard *shard, banp_arena *arena);
void banp_aggregate_backward(const banp_pass *pass, const banp_aggregation *aggregation, banp_arena arena);

#endif

/* What training minimises. */
#ifndef BANP_TRAIN_OBJECTIVE_H
#define BANP_TRAIN_OBJECTIVE_H

#include "models/mlp_backward.h"

/* Some rows of one task, standardised: the context first, then at least one target. */
typedef struct banp_episode {
    const float *x, *y;
    int context_count, target_count;
    uint64_t seed; /* of its latent draws */
} banp_episode;

static inline banp_points banp_episode_targets(const banp_network *network, const banp_episode *episode) {
    size_t skipped = (size_t)episode->context_count;
    return (banp_points){episode->x + skipped * network->input_size,
                         episode->y + skipped * network->output_size, episode->target_count};
}

/* The episodes that one thread takes forward and backward together. */
typedef struct banp_shard {
    const banp_episode *episodes;
    int count;
    float weight;    /* of each episode's loss */
    bool with_prior; /* an episode's loss is the mean of its own and that with an empty context */
    float warm_up;   /* falls from 1 to 0 over the first steps of a run that starts afresh */
} banp_shard;

typedef struct banp_objective {
    /* Returns Σ weight · loss, and adds its gradient to pass->gradient. */
    double (*loss)(const banp_pass *pass, const banp_shard *shard, banp_arena arena);
} banp_objective;

#endif

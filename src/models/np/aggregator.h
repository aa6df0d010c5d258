/* The paper's aggregators. Each turns a point into a few vectors of *terms*, and the terms' sums over a set
 * of points into a latent variable. Prediction and all three losses go through this one interface. */
#ifndef BANP_MODELS_NP_AGGREGATOR_H
#define BANP_MODELS_NP_AGGREGATOR_H

#include "models/network.h"

/* The entries of a network's `mlps` and `slots`. */
enum {
    BANP_ENCODER,
    BANP_ENCODER_VARIANCE,
    BANP_LATENT_MEAN,
    BANP_LATENT_VARIANCE,
    BANP_DECODER_MEAN,
    BANP_DECODER_STD
};
enum { BANP_SLOT_NOISE };

enum { BANP_MAX_TERMS = 2 };

typedef struct banp_encoding {
    banp_trace traces[BANP_MAX_TERMS];
    float *terms[BANP_MAX_TERMS]; /* each [points, padded d_z] */
} banp_encoding;

typedef struct banp_sums {
    float *terms[BANP_MAX_TERMS]; /* each [sets, padded d_z] */
    float *counts;                /* [sets] */
    int set_count;
} banp_sums;

/* q(z | set) for each set, both [sets, padded d_z]. These are also what a PB model's mean and std decoders
 * read; with MA there is no z then, and both are the mean of r. */
typedef struct banp_latent {
    float *mean, *log_variance;
    banp_trace traces[2];
} banp_latent;

/* KL(q ‖ p) between two Gaussians on the line, with its derivatives. That by p's mean is −by_mean. */
typedef struct banp_divergence {
    float value, by_mean, by_log_variance, by_other_log_variance;
} banp_divergence;

static inline banp_divergence banp_gaussian_divergence(float q_mean, float q_log_variance, float p_mean,
                                                       float p_log_variance) {
    float log_ratio = q_log_variance - p_log_variance, ratio = expf(log_ratio);
    float gap = q_mean - p_mean, pull = gap * expf(-p_log_variance);
    banp_divergence divergence = {0.5F * (ratio - 1 - log_ratio + gap * pull), pull, 0.5F * (ratio - 1),
                                  0.5F * (1 - ratio - gap * pull)};
    return divergence;
}

typedef struct banp_aggregator_rules {
    int term_count;
    void (*lay_out)(banp_network *network, banp_layout *layout);
    banp_encoding (*encode)(const banp_member *member, banp_rows points, banp_arena *arena);
    banp_latent (*infer)(const banp_member *member, const banp_sums *sums, banp_arena *arena);
    /* Whether some set of points has these sums[term_count, d_z]. NULL if any finite ones will do. */
    bool (*is_possible)(const double *sums, int latent_size);
    /* The share of encoded point `row` in a set of `count` points with this log-variance. */
    double (*influence)(const banp_encoding *encoding, int row, const float *log_variance, int latent_size,
                        double count);
} banp_aggregator_rules;

extern const banp_aggregator_rules banp_aggregator_ba, banp_aggregator_ma;

static inline const banp_aggregator_rules *banp_aggregator_of(const banp_network *network) {
    return network->architecture.aggregator == BANP_AGGREGATOR_MA ? &banp_aggregator_ma : &banp_aggregator_ba;
}

/* An encoder reads x, y and, with several outputs, a flag for each that is present. */
static inline int banp_encoder_inputs(const banp_network *network) {
    return network->input_size + network->output_size * (network->output_size > 1 ? 2 : 1);
}

/* Lays out mlps[index] as a network with d_z outputs. */
void banp_aggregator_lay_out_mlp(banp_network *network, int index, const char *name,
                                 const banp_widths *hidden, banp_layout *layout);

/* rows[points.count, banp_encoder_inputs] */
void banp_encoder_rows(const banp_network *network, banp_points points, float *rows);

/* Zeroed sums. */
banp_sums banp_sums_take(const banp_network *network, int sets, banp_arena *arena);

/* The arena for encoder rows and `encode`, and that for sums and `infer`. */

#endif

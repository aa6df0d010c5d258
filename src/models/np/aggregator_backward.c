#include "models/np/aggregator_backward.h"

#include "models/np/ba.h"

/* With var = 1 / (1 + A), mean = var · B and log_variance = log(var + floor). */
static void ba_infer(const banp_pass *pass, const banp_sums *sums, const banp_latent *latent,
                     const banp_latent *deltas, const banp_sums *sum_deltas, banp_arena arena) {
    (void)arena;
    const banp_network *network = pass->member.network;
    size_t size = banp_matrix_size(sums->set_count, network->architecture.latent_size);
    float least = banp_ba_variance_floor(network);
    const float *precision = sums->terms[BANP_BA_PRECISION], *mean = latent->mean;
    float *restrict precision_delta = sum_deltas->terms[BANP_BA_PRECISION];
    float *restrict weighted_delta = sum_deltas->terms[BANP_BA_WEIGHTED];
    for (size_t i = 0; i < size; i++) {
        float variance = 1 / (1 + precision[i]);
        weighted_delta[i] = variance * deltas->mean[i];
        precision_delta[i] =
            -variance * (mean[i] * deltas->mean[i] + deltas->log_variance[i] * variance / (variance + least));
    }
}

/* With the terms P = exp(−o) and W = r P: do = −(P dP + W dW) and dr = P dW. At the cap on P, do = 0. */
static void ba_encode(const banp_pass *pass, const banp_encoding *encoding, float *const *deltas,
                      banp_arena arena) {
    const banp_network *network = pass->member.network;
    const float *precision = encoding->terms[BANP_BA_PRECISION],
                *weighted = encoding->terms[BANP_BA_WEIGHTED];
    float *restrict first = deltas[BANP_BA_PRECISION], *restrict second = deltas[BANP_BA_WEIGHTED];
    size_t size = banp_matrix_size(encoding->traces[0].input.count, network->architecture.latent_size);
    float capped = expf(BANP_BA_MOST_LOG_PRECISION - 1e-5F);
    for (size_t i = 0; i < size; i++) {
        float delta = -(precision[i] * first[i] + weighted[i] * second[i]);
        first[i] = precision[i] > capped ? 0 : delta;
        second[i] *= precision[i];
    }
    banp_mlp_backward(pass, &network->mlps[BANP_ENCODER], &encoding->traces[BANP_BA_WEIGHTED], second, NULL,
                      NULL, arena);
    banp_mlp_backward(pass, &network->mlps[BANP_ENCODER_VARIANCE], &encoding->traces[BANP_BA_PRECISION],
                      first, NULL, NULL, arena);
}

static void ma_infer(const banp_pass *pass, const banp_sums *sums, const banp_latent *latent,
                     const banp_latent *deltas, const banp_sums *sum_deltas, banp_arena arena) {
    const banp_network *network = pass->member.network;
    size_t stride = banp_padded((size_t)network->architecture.latent_size);
    float *delta = sum_deltas->terms[0];
    if (network->architecture.loss == BANP_LOSS_PB) {
        for (size_t i = 0; i < (size_t)sums->set_count * stride; i++)
            delta[i] = deltas->mean[i] + deltas->log_variance[i];
    } else {
        banp_mlp_backward(pass, &network->mlps[BANP_LATENT_MEAN], &latent->traces[0], deltas->mean, NULL,
                          delta, arena);
        banp_mlp_backward(pass, &network->mlps[BANP_LATENT_VARIANCE], &latent->traces[1],
                          deltas->log_variance, NULL, delta, arena);
    }
    for (int set = 0; set < sums->set_count; set++, delta += stride) {
        float share = sums->counts[set] > 0 ? 1 / sums->counts[set] : 0;
        for (size_t j = 0; j < stride; j++)
            delta[j] *= share;
    }
}

static void ma_encode(const banp_pass *pass, const banp_encoding *encoding, float *const *deltas,
                      banp_arena arena) {
    banp_mlp_backward(pass, &pass->member.network->mlps[BANP_ENCODER], &encoding->traces[0], deltas[0], NULL,
                      NULL, arena);
}

const banp_aggregator_backward *banp_aggregator_backward_of(const banp_network *network) {
    static const banp_aggregator_backward ba = {ba_infer, ba_encode}, ma = {ma_infer, ma_encode};
    return banp_aggregator_of(network) == &banp_aggregator_ma ? &ma : &ba;
}

/* Mean aggregation: r is the mean of the points' r_n, or all ones when there are none. For the VI and MC
 * losses, two networks take r to the mean and the log-variance of z. */
#include "models/np/aggregator.h"

static void lay_out(banp_network *network, banp_layout *layout) {
    const banp_architecture *architecture = &network->architecture;
    banp_aggregator_lay_out_mlp(network, BANP_ENCODER, "encoder", &architecture->encoder, layout);
    if (architecture->loss == BANP_LOSS_PB)
        return;
    banp_aggregator_lay_out_mlp(network, BANP_LATENT_MEAN, "latent_mean", &architecture->latent_hidden,
                                layout);
    banp_aggregator_lay_out_mlp(network, BANP_LATENT_VARIANCE, "latent_variance",
                                &architecture->latent_hidden, layout);
}

static banp_encoding encode(const banp_member *member, banp_rows points, banp_arena *arena) {
    banp_encoding encoding = {
        .traces = {banp_mlp_forward(member, &member->network->mlps[BANP_ENCODER], points, NULL, arena)}};
    encoding.terms[0] = encoding.traces[0].result;
    return encoding;
}

static banp_latent infer(const banp_member *member, const banp_sums *sums, banp_arena *arena) {
    const banp_network *network = member->network;
    int size = network->architecture.latent_size;
    float *mean = BANP_TAKE(arena, float, banp_matrix_size(sums->set_count, size));
    for (int set = 0; set < sums->set_count; set++) {
        size_t first = banp_matrix_size(set, size);
        float count = sums->counts[set];
        for (size_t at = first; at < first + (size_t)size; at++)
            mean[at] = count > 0 ? sums->terms[0][at] / count : 1;
    }
    banp_latent latent = {.mean = mean, .log_variance = mean};
    if (network->architecture.loss == BANP_LOSS_PB)
        return latent;
    banp_rows rows = banp_padded_rows(mean, sums->set_count, size);
    latent.traces[0] = banp_mlp_forward(member, &network->mlps[BANP_LATENT_MEAN], rows, NULL, arena);
    latent.traces[1] = banp_mlp_forward(member, &network->mlps[BANP_LATENT_VARIANCE], rows, NULL, arena);
    latent.mean = latent.traces[0].result;
    latent.log_variance = latent.traces[1].result;
    return latent;
}

static double influence(const banp_encoding *encoding, int row, const float *log_variance, int latent_size,
                        double count) {
    (void)encoding, (void)row, (void)log_variance, (void)latent_size;
    return 1 / fmax(1, count);
}

const banp_aggregator_rules banp_aggregator_ma = {1, lay_out, encode, infer, NULL, influence};

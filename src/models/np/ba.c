#include "models/np/ba.h"

static void lay_out(banp_network *network, banp_layout *layout) {
    banp_aggregator_lay_out_mlp(network, BANP_ENCODER, "encoder", &network->architecture.encoder, layout);
    banp_aggregator_lay_out_mlp(network, BANP_ENCODER_VARIANCE, "encoder_variance",
                                &network->architecture.encoder_variance, layout);
}

/* The terms take the place of the networks' outputs, log v and r. */
static banp_encoding encode(const banp_member *member, banp_rows points, banp_arena *arena) {
    const banp_network *network = member->network;
    banp_encoding encoding;
    encoding.traces[BANP_BA_PRECISION] =
        banp_mlp_forward(member, &network->mlps[BANP_ENCODER_VARIANCE], points, NULL, arena);
    encoding.traces[BANP_BA_WEIGHTED] =
        banp_mlp_forward(member, &network->mlps[BANP_ENCODER], points, NULL, arena);
    float *precision = encoding.terms[BANP_BA_PRECISION] = encoding.traces[BANP_BA_PRECISION].result;
    float *weighted = encoding.terms[BANP_BA_WEIGHTED] = encoding.traces[BANP_BA_WEIGHTED].result;
    size_t size = banp_matrix_size(points.count, network->architecture.latent_size);
    for (size_t i = 0; i < size; i++)
        precision[i] = BANP_MIN(BANP_BA_MOST_LOG_PRECISION, -precision[i]);
    member->kernels->exp(precision, precision, size);
    for (size_t i = 0; i < size; i++)
        weighted[i] *= precision[i];
    return encoding;
}

static banp_latent infer(const banp_member *member, const banp_sums *sums, banp_arena *arena) {
    size_t size = banp_matrix_size(sums->set_count, member->network->architecture.latent_size);
    float least = banp_ba_variance_floor(member->network);
    banp_latent latent = {.mean = BANP_TAKE(arena, float, size)};
    latent.log_variance = BANP_TAKE(arena, float, size);
    for (size_t i = 0; i < size; i++) {
        float variance = 1 / (1 + sums->terms[BANP_BA_PRECISION][i]);
        latent.mean[i] = variance * sums->terms[BANP_BA_WEIGHTED][i];
        latent.log_variance[i] = variance + least;
    }
    member->kernels->log(latent.log_variance, latent.log_variance, size);
    return latent;
}

/* Precisions only add up. The margin allows for the rounding that removals leave. */
static bool is_possible(const double *sums, int latent_size) {
    for (int j = 0; j < latent_size; j++)
        if (sums[BANP_BA_PRECISION * latent_size + j] < -1e-4)
            return false;
    return true;
}

/* The mean of var_z / v_n over the dimensions. */
static double influence(const banp_encoding *encoding, int row, const float *log_variance, int latent_size,
                        double count) {
    (void)count;
    const float *precision = encoding->terms[BANP_BA_PRECISION] + banp_matrix_size(row, latent_size);
    double sum = 0;
    for (int j = 0; j < latent_size; j++)
        sum += fmin(1, expf(log_variance[j]) * precision[j]);
    return sum / latent_size;
}

const banp_aggregator_rules banp_aggregator_ba = {2, lay_out, encode, infer, is_possible, influence};

/* The paper's three losses. For a view with context C and targets T, each is −(1/|T|) times
 *
 *     PB   log p(T | the latent parameters of C)
 *     VI   log p(T | z) − KL(q(z | C ∪ T) ‖ q(z | C)),   z ~ q(z | C ∪ T)
 *     MC   log[(1/S) Σ_s p(T | z_s)],                    z_s ~ q(z | C)
 *
 * So they differ only in the codes that the decoders read, and in VI's second term. */
#include "models/np/aggregation.h"
#include "models/np/decoder_backward.h"
#include "models/np/recipe.h"

/* Episodes go through the encoder together until they have this many rows: enough to keep the matrix
 * kernels busy, and few enough to stay in cache. */
enum { GROUP_ROWS = 64 };

/* What the decoders read, and the loss's gradient by it: each [views · per_view, padded d_z]. */
typedef struct codes {
    int per_view;
    int first_set; /* view v draws from set first_set + v */
    float *values[BANP_DECODERS], *deltas[BANP_DECODERS];
} codes;

static int codes_per_view(const banp_network *network) {
    return network->architecture.loss == BANP_LOSS_MC ? BANP_MC_DRAWS : 1;
}

static codes parameter_codes(const banp_aggregation *aggregation) {
    const banp_latent *latent = &aggregation->latent, *deltas = &aggregation->deltas;
    return (codes){1, 0, {latent->mean, latent->log_variance}, {deltas->mean, deltas->log_variance}};
}

static codes drawn_codes(const banp_member *member, const banp_shard *shard,
                         const banp_aggregation *aggregation, banp_arena *arena) {
    size_t stride = banp_padded((size_t)member->network->architecture.latent_size);
    codes drawn = {codes_per_view(member->network),
                   aggregation->sums.set_count - aggregation->view_count,
                   {NULL},
                   {NULL}};
    size_t view_floats = (size_t)drawn.per_view * stride,
           floats = (size_t)aggregation->view_count * view_floats;
    drawn.values[0] = drawn.values[1] = BANP_TAKE(arena, float, floats);
    drawn.deltas[0] = drawn.deltas[1] = BANP_TAKE_ZEROED(arena, float, floats);
    float *noise = BANP_TAKE(arena, float, view_floats), *std = BANP_TAKE(arena, float, stride);
    int views = banp_views_per_episode(shard);
    for (int view = 0; view < aggregation->view_count; view++) {
        banp_random random = banp_random_stream(shard->episodes[view / views].seed, (uint64_t)(view % views));
        member->kernels->normal(&random, noise, view_floats);
        size_t set = (size_t)(drawn.first_set + view) * stride;
        banp_latent_draws(member, aggregation->latent.mean + set, aggregation->latent.log_variance + set,
                          noise, drawn.per_view, std, drawn.values[0] + (size_t)view * view_floats);
    }
    return drawn;
}

/* z = mean + exp(log_variance / 2) ε, so dz/dmean = 1 and dz/dlog_variance = (z − mean) / 2. */
static void drawn_codes_backward(const banp_network *network, const codes *drawn,
                                 const banp_aggregation *aggregation) {
    int size = network->architecture.latent_size;
    for (int code = 0; code < aggregation->view_count * drawn->per_view; code++) {
        size_t set = banp_matrix_size(drawn->first_set + code / drawn->per_view, size);
        const float *z = drawn->values[0] + banp_matrix_size(code, size),
                    *delta = drawn->deltas[0] + banp_matrix_size(code, size);
        const float *mean = aggregation->latent.mean + set;
        float *restrict by_mean = aggregation->deltas.mean + set, *restrict by_log_variance =
                                                                      aggregation->deltas.log_variance + set;
        for (int j = 0; j < size; j++) {
            by_mean[j] += delta[j];
            by_log_variance[j] += 0.5F * delta[j] * (z[j] - mean[j]);
        }
    }
}

/* Returns KL(q(z | C ∪ T) ‖ q(z | C)) for a view, and adds `weight` times its gradient. */
static double divergence(const banp_network *network, const banp_aggregation *aggregation, int view,
                         float weight) {
    int size = network->architecture.latent_size;
    const banp_latent *latent = &aggregation->latent, *deltas = &aggregation->deltas;
    size_t q = banp_matrix_size(aggregation->view_count + view, size), p = banp_matrix_size(view, size);
    double sum = 0;
    for (int j = 0; j < size; j++, q++, p++) {
        banp_divergence part = banp_gaussian_divergence(latent->mean[q], latent->log_variance[q],
                                                        latent->mean[p], latent->log_variance[p]);
        sum += part.value;
        deltas->mean[q] += weight * part.by_mean;
        deltas->mean[p] -= weight * part.by_mean;
        deltas->log_variance[q] += weight * part.by_log_variance;
        deltas->log_variance[p] += weight * part.by_other_log_variance;
    }
    return sum;
}

static double decode_views(const banp_pass *pass, const banp_shard *shard,
                           const banp_aggregation *aggregation, const codes *read, banp_arena arena) {
    const banp_network *network = pass->member.network;
    int count = aggregation->view_count * read->per_view, views = banp_views_per_episode(shard);
    size_t floats = banp_biases_size(network, count);
    banp_biases biases = banp_biases_at(network, count, BANP_TAKE(&arena, float, floats));
    banp_biases deltas = banp_biases_at(network, count, BANP_TAKE_ZEROED(&arena, float, floats));
    banp_decoders_apply_codes(&pass->member, read->values[0], read->values[1], count, biases);
    double loss = 0;
    for (int view = 0, first = 0; view < aggregation->view_count; view++, first += read->per_view) {
        const banp_episode *episode = &shard->episodes[view / views];
        banp_points targets = banp_episode_targets(network, episode);
        banp_random random = banp_random_stream(episode->seed, (uint64_t)views + (uint64_t)(view % views));
        float weight = shard->weight / (float)(views * targets.count);
        loss -= weight * banp_targets_likelihood(
                             pass, targets, read->per_view, banp_biases_from(network, biases, first),
                             banp_biases_from(network, deltas, first), weight, random, arena);
        if (network->architecture.loss == BANP_LOSS_VI)
            loss += weight * divergence(network, aggregation, view, weight);
    }
    for (int decoder = 0; decoder < BANP_DECODERS; decoder++) {
        banp_rows rows = banp_padded_rows(read->values[decoder], count, network->architecture.latent_size);
        banp_mlp_codes_backward(pass, banp_decoder(network, decoder), rows, deltas.rows[decoder],
                                read->deltas[decoder]);
    }
    return loss;
}

static double group_loss(const banp_pass *pass, const banp_shard *group, banp_arena arena) {
    const banp_network *network = pass->member.network;
    bool draws = network->architecture.loss != BANP_LOSS_PB;
    banp_aggregation aggregation = banp_aggregate(&pass->member, group, &arena);
    codes read =
        draws ? drawn_codes(&pass->member, group, &aggregation, &arena) : parameter_codes(&aggregation);
    double loss = decode_views(pass, group, &aggregation, &read, arena);
    if (draws)
        drawn_codes_backward(network, &read, &aggregation);
    banp_aggregate_backward(pass, &aggregation, arena);
    return loss;
}

static double shard_loss(const banp_pass *pass, const banp_shard *shard, banp_arena arena) {
    double loss = 0;
    banp_shard group = *shard;
    for (int first = 0; first < shard->count; first += group.count) {
        group.episodes = shard->episodes + first;
        group.count = 0;
        for (int rows = 0; rows < GROUP_ROWS && first + group.count < shard->count; group.count++)
            rows += banp_encoded_rows(pass->member.network, &group.episodes[group.count]);
        loss += group_loss(pass, &group, arena);
    }
    return loss;
}

const banp_objective banp_objective_np = {shard_loss};

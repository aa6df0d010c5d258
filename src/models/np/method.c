/* The method of the paper's six models.
 *
 * state   the aggregator's sums [terms, d_z], then the number of points
 * factored posterior  floats: the latent mean, the latent log-variance, the number of points, then the
 * decoders' biases for each component: one for PB, and one for each of the model's fixed draws of z for VI
 * and MC tally   each component's log-likelihood */
#include "models/np/decoder.h"

typedef struct factored_parts {
    float *mean, *log_variance, *count;
    banp_biases biases;
} factored_parts;

static size_t padded_latent(const banp_network *network) {
    return banp_padded((size_t)network->architecture.latent_size);
}

static factored_parts parts_of(const banp_network *network, const void *factored) {
    float *mean = (float *)factored, *count = mean + 2 * padded_latent(network);
    factored_parts parts = {mean, mean + padded_latent(network), count,
                            banp_biases_at(network, network->component_count, count + BANP_LANES)};
    return parts;
}

static void lay_out(banp_network *network, banp_layout *layout) {
    const banp_architecture *architecture = &network->architecture;
    const banp_aggregator_rules *aggregator = banp_aggregator_of(network);
    aggregator->lay_out(network, layout);
    banp_decoders_lay_out(network, layout);
    network->component_count = 1;
    if (architecture->loss != BANP_LOSS_PB) {
        banp_tensor noise = {.group = "latent",
                             .layer = -1,
                             .part = "noise",
                             .rows = architecture->draws,
                             .columns = architecture->latent_size};
        network->slots[BANP_SLOT_NOISE] = banp_layout_add(layout, noise).offset;
        network->component_count = architecture->draws;
        network->draw_size = banp_biases_size(network, 1);
    }
    network->stats_size = (size_t)aggregator->term_count * (size_t)architecture->latent_size + 1;
    network->sum_size = network->stats_size;
    network->factored_size =
        banp_aligned(sizeof(float) * (2 * padded_latent(network) + BANP_LANES +
                                      banp_biases_size(network, network->component_count)));
    network->target_stats_size = (size_t)network->component_count;
}

static banp_encoding encode_points(const banp_member *member, banp_points points, banp_arena *arena) {
    size_t inputs = (size_t)banp_encoder_inputs(member->network);
    float *values = BANP_TAKE(arena, float, (size_t)points.count *inputs);
    banp_encoder_rows(member->network, points, values);
    banp_rows rows = {values, inputs, points.count};
    return banp_aggregator_of(member->network)->encode(member, rows, arena);
}

static bool is_blank(const banp_network *network, banp_points points, int row) {
    for (int j = 0; j < network->output_size; j++)
        if (!isnan(points.y[(size_t)row * network->output_size + j]))
            return false;
    return true;
}

static bool add(const banp_member *member, banp_points points, double weight, double *stats, void *factored,
                bool current, banp_arena arena) {
    (void)factored, (void)current;
    const banp_network *network = member->network;
    int size = network->architecture.latent_size, terms = banp_aggregator_of(network)->term_count;
    banp_encoding encoding = encode_points(member, points, &arena);
    for (int row = 0; row < points.count; row++) {
        if (is_blank(network, points, row))
            continue;
        double *sums = stats;
        for (int term = 0; term < terms; term++, sums += size) {
            const float *values = encoding.terms[term] + banp_matrix_size(row, size);
            for (int j = 0; j < size; j++)
                sums[j] += weight * values[j];
        }
        *sums += weight;
    }
    return false;
}

static void merge(const banp_member *member, double *stats, const double *other, void *factored,
                  banp_arena arena) {
    (void)factored, (void)arena;
    for (size_t i = 0; i < member->network->stats_size; i++)
        stats[i] += other[i];
}

static void forget(const banp_member *member, double *stats, double factor) {
    for (size_t i = 0; i < member->network->stats_size; i++)
        stats[i] *= factor;
}

/* Every format has the sums as they are. */
static size_t saved_size(const banp_network *network, int format) {
    (void)format;
    return network->stats_size;
}

static bool load(const banp_member *member, int format, const void *bytes, double *stats) {
    size_t count = saved_size(member->network, format);
    memcpy(stats, bytes, count * sizeof *stats);
    while (count > 0 && isfinite(stats[count - 1]))
        count--;
    return count == 0;
}

/* What is left of the count, by rounding, when every point has been removed. */
#define NO_POINTS 1e-9

static bool is_possible(const banp_network *network, const double *stats) {
    const banp_aggregator_rules *aggregator = banp_aggregator_of(network);
    for (size_t i = 0; i < network->stats_size; i++)
        if (!isfinite((float)stats[i]))
            return false;
    return stats[network->stats_size - 1] > -NO_POINTS &&
           (!aggregator->is_possible || aggregator->is_possible(stats, network->architecture.latent_size));
}

static banp_sums sums_of(const banp_network *network, const double *stats, banp_arena *arena) {
    banp_sums sums = banp_sums_take(network, 1, arena);
    for (int term = 0; term < banp_aggregator_of(network)->term_count; term++)
        for (int j = 0; j < network->architecture.latent_size; j++)
            sums.terms[term][j] = (float)*stats++;
    sums.counts[0] = *stats > NO_POINTS ? (float)*stats : 0;
    return sums;
}

/* The biases of the codes mean + std · noise[count, padded d_z]. */
static void apply_draws(const banp_member *member, factored_parts parts, const float *noise, int count,
                        banp_biases biases, banp_arena arena) {
    float *std = BANP_TAKE(&arena, float, padded_latent(member->network));
    float *codes = BANP_TAKE(&arena, float, (size_t)count *padded_latent(member->network));
    banp_latent_draws(member, parts.mean, parts.log_variance, noise, count, std, codes);
    banp_decoders_apply_codes(member, codes, codes, count, biases);
}

static bool factorise(const banp_member *member, const double *stats, void *factored, banp_arena arena) {
    const banp_network *network = member->network;
    if (!is_possible(network, stats))
        return false;
    banp_sums sums = sums_of(network, stats, &arena);
    banp_latent latent = banp_aggregator_of(network)->infer(member, &sums, &arena);
    factored_parts parts = parts_of(network, factored);
    size_t bytes = sizeof(float) * (size_t)network->architecture.latent_size;
    memcpy(parts.mean, latent.mean, bytes);
    memcpy(parts.log_variance, latent.log_variance, bytes);
    *parts.count = sums.counts[0];
    if (network->architecture.loss == BANP_LOSS_PB)
        banp_decoders_apply_codes(member, parts.mean, parts.log_variance, 1, parts.biases);
    else
        apply_draws(member, parts, member->weights + network->slots[BANP_SLOT_NOISE],
                    network->component_count, parts.biases, arena);
    return true;
}

/* The result lives in the arena only until its next use. */
static banp_decoding decode_component(const banp_member *member, const void *factored, int component,
                                      const float *x, int rows, banp_arena arena) {
    banp_biases biases = parts_of(member->network, factored).biases;
    return banp_decode(member, banp_biases_from(member->network, biases, component), x, rows, &arena);
}

static void predict(const banp_member *member, const void *factored, const float *x, int rows,
                    const banp_components *out, banp_arena arena) {
    const banp_network *network = member->network;
    for (int k = 0; k < network->component_count; k++) {
        banp_decoding decoding = decode_component(member, factored, k, x, rows, arena);
        out->weight[k] = 1.0F / (float)network->component_count;
        for (size_t i = 0; i < (size_t)rows * (size_t)network->output_size; i++) {
            size_t at = i * out->stride + (size_t)k;
            out->mean[at] = decoding.mean[i];
            out->variance[at] = decoding.std[i] * decoding.std[i];
            if (out->noise)
                out->noise[at] = out->variance[at];
        }
    }
}

static void slopes(const banp_member *member, const void *factored, const float *x, const float *direction,
                   const banp_components *at, const banp_components *out, banp_arena arena) {
    const banp_network *network = member->network;
    for (int k = 0; k < network->component_count; k++) {
        banp_arena own = arena;
        banp_decoding decoding =
            banp_decode(member, banp_biases_from(network, parts_of(network, factored).biases, k), x, 1, &own);
        const float *mean = banp_mlp_slope(member, banp_decoder(network, 0), &decoding.traces[0], direction,
                                           &own),
                    *log_std = banp_mlp_slope(member, banp_decoder(network, 1), &decoding.traces[1],
                                              direction, &own);
        for (size_t j = 0, i = (size_t)k; j < (size_t)network->output_size; j++, i += out->stride) {
            out->mean[i] = mean[j];
            out->variance[i] = out->noise[i] = 2 * at->variance[i] * log_std[j];
        }
    }
}

static void score(const banp_member *member, const void *factored, banp_points points, double *marginal,
                  double *target_stats, banp_arena arena) {
    const banp_network *network = member->network;
    double log_weight = -log(network->component_count);
    for (int k = 0; k < network->component_count; k++) {
        banp_decoding decoding = decode_component(member, factored, k, points.x, points.count, arena);
        for (int row = 0; row < points.count; row++) {
            double density = banp_decoding_log_density(network, &decoding, points.y, row, 1);
            marginal[row] = k ? banp_log_add_exp(marginal[row], log_weight + density) : log_weight + density;
            if (target_stats)
                target_stats[k] += density;
        }
    }
}

static double joint(const banp_member *member, const double *stats, const void *factored,
                    const double *target_stats, banp_arena arena) {
    (void)stats, (void)factored, (void)arena;
    int components = member->network->component_count;
    return banp_log_sum_exp(target_stats, components) - log(components);
}

/* A function is the decoders' biases for one z. */
static void draw(const banp_member *member, const void *factored, banp_random *random, float *function,
                 banp_arena arena) {
    const banp_network *network = member->network;
    float *noise = BANP_TAKE(&arena, float, padded_latent(network));
    member->kernels->normal(random, noise, (size_t)network->architecture.latent_size);
    apply_draws(member, parts_of(network, factored), noise, 1, banp_biases_at(network, 1, function), arena);
}

static void evaluate(const banp_member *member, const void *factored, const float *function, const float *x,
                     int rows, banp_random *random, float *value, float *noise_std, banp_arena arena) {
    (void)factored, (void)random;
    banp_decoding decoding =
        banp_decode(member, banp_biases_at(member->network, 1, function), x, rows, &arena);
    size_t bytes = sizeof(float) * (size_t)rows * (size_t)member->network->output_size;
    memcpy(value, decoding.mean, bytes);
    memcpy(noise_std, decoding.std, bytes);
}

static void influence(const banp_member *member, const double *stats, const void *factored,
                      banp_points points, double *weight, double *information, banp_arena arena) {
    (void)stats;
    const banp_network *network = member->network;
    factored_parts parts = parts_of(network, factored);
    banp_encoding encoding = encode_points(member, points, &arena);
    for (int row = 0; row < points.count; row++)
        weight[row] =
            is_blank(network, points, row)
                ? 0
                : banp_aggregator_of(network)->influence(&encoding, row, parts.log_variance,
                                                         network->architecture.latent_size, *parts.count);
    for (int row = 0; information && row < points.count; row++)
        information[row] = NAN;
}

static double divergence(const banp_member *member, const void *after, const void *before, banp_arena arena) {
    (void)arena;
    const banp_architecture *architecture = &member->network->architecture;
    if (architecture->aggregator == BANP_AGGREGATOR_MA && architecture->loss == BANP_LOSS_PB)
        return NAN;
    factored_parts q = parts_of(member->network, after), p = parts_of(member->network, before);
    double sum = 0;
    for (int j = 0; j < architecture->latent_size; j++)
        sum += banp_gaussian_divergence(q.mean[j], q.log_variance[j], p.mean[j], p.log_variance[j]).value;
    return sum;
}

const banp_method banp_method_np = {
    .gaussian_only = true,
    .independent = true,
    .lay_out = lay_out,
    .add = add,
    .merge = merge,
    .forget = forget,
    .saved_size = saved_size,
    .load = load,
    .factorise = factorise,
    .predict = predict,
    .slopes = slopes,
    .score = score,
    .joint = joint,
    .draw = draw,
    .evaluate = evaluate,
    .influence = influence,
    .divergence = divergence,
};

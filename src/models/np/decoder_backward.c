#include "models/np/decoder_backward.h"

/* With u = (y − mean) / std, −log N has the derivatives −u / std by the mean and 1 − u² by log std.
 * They overwrite the decoders' results, whose padding is already 0. */
static void write_deltas(const banp_network *network, const banp_decoding *decoding, banp_points targets,
                         float weight) {
    size_t outputs = (size_t)network->output_size, stride = banp_padded(outputs);
    float *by_mean = decoding->traces[0].result, *by_log_std = decoding->traces[1].result;
    for (size_t j = 0; j < outputs; j++)
        for (size_t i = 0; i < (size_t)targets.count; i++) {
            size_t at = i * outputs + j;
            float inverse = 1 / decoding->std[at], u = (targets.y[at] - decoding->mean[at]) * inverse;
            bool blank = isnan(targets.y[at]);
            by_mean[i * stride + j] = blank ? 0 : -weight * u * inverse;
            by_log_std[i * stride + j] = blank ? 0 : weight * (1 - u * u);
        }
}

static void backward(const banp_pass *pass, const banp_decoding *decoding, banp_points targets, float weight,
                     banp_biases bias_deltas, banp_arena arena) {
    const banp_network *network = pass->member.network;
    write_deltas(network, decoding, targets, weight);
    for (int decoder = BANP_DECODERS - 1; decoder >= 0; decoder--) {
        const banp_trace *trace = &decoding->traces[decoder];
        banp_mlp_backward(pass, banp_decoder(network, decoder), trace, trace->result,
                          bias_deltas.rows[decoder], NULL, arena);
    }
}

/* The forward passes that still matter. A slot is used again once its code is passed over, which keeps the
 * activations in cache. */
typedef struct slot {
    int code;
    double log_likelihood;
    double limit;     /* the code goes backward unless the best log-likelihood is above this */
    banp_arena arena; /* where its activations begin */
    banp_decoding decoding;
} slot;

static int free_slot(const slot *slots, int used, double best) {
    for (int index = used - 1; index >= 0; index--)
        if (slots[index].limit < best)
            return index;
    return used;
}

/* A code's gradient is weighted by its likelihood. One whose likelihood is r < τ times the best goes backward
 * with the chance r / τ, and then weighs τ. That leaves the gradient's expectation as it is. */
double banp_targets_likelihood(const banp_pass *pass, banp_points targets, int codes, banp_biases biases,
                               banp_biases bias_deltas, float weight, banp_random random, banp_arena arena) {
    const banp_network *network = pass->member.network;
    slot slots[BANP_MC_DRAWS];
    double log_likelihoods[BANP_MC_DRAWS], best = -INFINITY, log_minor = log(pass->minor_share);
    int used = 0;
    for (int code = 0; code < codes; code++) {
        int index = free_slot(slots, used, best);
        slot *next = &slots[index];
        if (index == used)
            next->arena = arena;
        banp_arena own = next->arena;
        next->code = code;
        next->decoding = banp_decode(&pass->member, banp_biases_from(network, biases, code), targets.x,
                                     targets.count, &own);
        next->log_likelihood = log_likelihoods[code] =
            banp_decoding_log_density(network, &next->decoding, targets.y, 0, targets.count);
        next->limit = next->log_likelihood - log_minor - log(banp_random_uniform(&random));
        best = BANP_MAX(best, next->log_likelihood);
        if (index == used) {
            arena = own;
            used++;
        }
    }
    double total = banp_log_sum_exp(log_likelihoods, codes);
    for (int index = used - 1; index >= 0; index--)
        if (slots[index].limit >= best)
            backward(pass, &slots[index].decoding, targets,
                     weight * (float)exp(fmax(slots[index].log_likelihood, best + log_minor) - total),
                     banp_biases_from(network, bias_deltas, slots[index].code), arena);
    return total - log(codes);
}

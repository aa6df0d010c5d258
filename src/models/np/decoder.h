/* The two decoders, which give the mean and the log of the std of a diagonal Gaussian over y. */
#ifndef BANP_MODELS_NP_DECODER_H
#define BANP_MODELS_NP_DECODER_H

#include "models/np/aggregator.h"

enum { BANP_DECODERS = 2 };

static inline const banp_mlp *banp_decoder(const banp_network *network, int index) {
    return &network->mlps[BANP_DECODER_MEAN + index];
}

/* Latent codes as the decoders' first layers see them: for each, [codes, padded first width]. */
typedef struct banp_biases {
    float *rows[BANP_DECODERS];
} banp_biases;

typedef struct banp_decoding {
    banp_trace traces[BANP_DECODERS];
    float *mean, *log_std, *std; /* [points, output_size], unpadded */
} banp_decoding;

void banp_decoders_lay_out(banp_network *network, banp_layout *layout);

/* The floats that the biases of `codes` codes fill, and the biases that lie in as many at `memory`. */
size_t banp_biases_size(const banp_network *network, int codes);
banp_biases banp_biases_at(const banp_network *network, int codes, const float *memory);

/* The biases from code `index` on. */
banp_biases banp_biases_from(const banp_network *network, banp_biases biases, int index);

/* Both codes are [count, padded d_z]. */
void banp_decoders_apply_codes(const banp_member *member, const float *mean_codes, const float *std_codes,
                               int count, banp_biases biases);

/* codes[count, padded d_z] = mean + exp(log_variance / 2) · noise. Overwrites std[padded d_z]. */
void banp_latent_draws(const banp_member *member, const float *mean, const float *log_variance,
                       const float *noise, int count, float *std, float *codes);

/* Decodes x[points, input_size] under the first code of `biases`. */
banp_decoding banp_decode(const banp_member *member, banp_biases biases, const float *x, int points,
                          banp_arena *arena);

/* Σ log N(y; mean, std²) over the outputs that are present in `count` points from `first` on. */
double banp_decoding_log_density(const banp_network *network, const banp_decoding *decoding, const float *y,
                                 int first, int count);

#endif

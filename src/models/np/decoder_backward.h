/* The likelihood of an episode's targets under some latent codes: the decoders' part of every loss. */
#ifndef BANP_MODELS_NP_DECODER_BACKWARD_H
#define BANP_MODELS_NP_DECODER_BACKWARD_H

#include "models/mlp_backward.h"
#include "models/np/decoder.h"

enum { BANP_MC_DRAWS = 10 };

/* Returns L = log[(1/S) Σ_s Π_t p(y_t | x_t, code s)] for S = `codes` ≤ BANP_MC_DRAWS, and adds the gradient
 * of −weight · L to the decoders' and to `bias_deltas`. `random` picks among the codes of minor weight. */
double banp_targets_likelihood(const banp_pass *pass, banp_points targets, int codes, banp_biases biases,
                               banp_biases bias_deltas, float weight, banp_random random, banp_arena arena);

#endif

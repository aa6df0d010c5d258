/* The backward passes of layers and networks. */
#ifndef BANP_MODELS_MLP_BACKWARD_H
#define BANP_MODELS_MLP_BACKWARD_H

#include "models/network.h"

/* Training's τ. With the best draw's weight as 1, sampling a draw adds at most τ² / 4 to the variance. */
#define BANP_MINOR_SHARE 0.2

/* A member in training. */
typedef struct banp_pass {
    banp_member member;
    const float *mirrors; /* the transposes that the tensor table asks for */
    float *gradient;      /* laid out as the weights are; passes add to it */
    double minor_share; /* τ: MC draws under this share of the best one's weight are sampled; 0 takes all */
} banp_pass;

/* sums[padded width] += the sum of the rows */
void banp_add_column_sums(const banp_kernels *kernels, banp_rows rows, int width, float *sums);

/* The arena that banp_mlp_backward takes for `rows` rows. */

/* Takes deltas[rows, padded outputs], the loss's gradient at trace->result, whose padding must be 0.
 * A network with a code adds the gradient of its `bias` row to `bias_delta`; others pass NULL.
 * `input_deltas`[rows, padded inputs], unless NULL, is added to. */
void banp_mlp_backward(const banp_pass *pass, const banp_mlp *mlp, const banp_trace *trace,
                       const float *deltas, float *bias_delta, float *input_deltas, banp_arena arena);

/* Undoes banp_mlp_apply_codes, adding to code_deltas[codes.count, padded code size]. */
void banp_mlp_codes_backward(const banp_pass *pass, const banp_mlp *mlp, banp_rows codes,
                             const float *bias_deltas, float *code_deltas);

#endif

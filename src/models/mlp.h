/* Multi-layer perceptrons with a linear last layer. */
#ifndef BANP_MODELS_MLP_H
#define BANP_MODELS_MLP_H

#include "base/arena.h"
#include "kernels/kernels.h"
#include "models/layout.h"

/* out = in W + b. Offsets are into a member's weights. */
typedef struct banp_layer {
    int inputs, outputs;
    bool narrow; /* W is stored [outputs, inputs], since so few outputs cannot fill a vector */
    size_t weight, bias, mirror;
} banp_layer;

/* A network of a point x and, optionally, of a code that many points share. The first layer is then
 * x W_x + (code W_z + b), and the bracket, `code`, is worked out once for all of them. */
typedef struct banp_mlp {
    banp_activation activation;
    int layer_count;
    banp_layer layers[BANP_MAX_HIDDEN_LAYERS + 1];
    banp_layer code; /* inputs is 0 without a code */
} banp_mlp;

typedef struct banp_mlp_shape {
    const char *name;
    int inputs, code_size;
    const banp_widths *hidden;
    int outputs;
    banp_activation activation;
    bool passes_gradient; /* the backward pass goes on into its inputs */
} banp_mlp_shape;

/* Rows of floats, `stride` apart. */
typedef struct banp_rows {
    const float *values;
    size_t stride;
    int count;
} banp_rows;

static inline banp_rows banp_padded_rows(const float *values, int count, int width) {
    banp_rows rows = {values, banp_padded((size_t)width), count};
    return rows;
}

/* The floats in a padded matrix. */
static inline size_t banp_matrix_size(int rows, int width) {
    return (size_t)rows * banp_padded((size_t)width);
}

/* What a forward pass leaves for the backward one. */
typedef struct banp_trace {
    banp_rows input;
    float *outputs[BANP_MAX_HIDDEN_LAYERS + 1]; /* of each layer: [rows, padded width] */
    float *result;                              /* the last of them */
} banp_trace;

struct banp_member;

banp_mlp banp_mlp_lay_out(const banp_mlp_shape *shape, banp_layout *layout);

/* The arena that banp_mlp_forward takes for `rows` rows. */

/* out[input.count, padded outputs] = input W + bias */
void banp_layer_forward(const struct banp_member *member, const banp_layer *layer, banp_rows input,
                        const float *bias, float *out);

/* biases[codes.count, padded first width] = codes W_z + b */
void banp_mlp_apply_codes(const struct banp_member *member, const banp_mlp *mlp, banp_rows codes,
                          float *biases);

/* `bias` is one row from banp_mlp_apply_codes, or NULL for a network without a code. */
banp_trace banp_mlp_forward(const struct banp_member *member, const banp_mlp *mlp, banp_rows input,
                            const float *bias, banp_arena *arena);

/* A row of the derivative of `width` activations, from that before them to that after. */
void banp_slope_activate(banp_activation activation, const float *outputs, int width, float *slopes);

/* The derivative of the result of a trace of one row, given that of its input. */
float *banp_mlp_slope(const struct banp_member *member, const banp_mlp *mlp, const banp_trace *trace,
                      const float *input_slope, banp_arena *arena);

#endif

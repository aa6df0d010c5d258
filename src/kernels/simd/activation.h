/* The activation functions and their slopes. */
#ifndef BANP_KERNELS_SIMD_ACTIVATION_H
#define BANP_KERNELS_SIMD_ACTIVATION_H

#include "kernels/simd/elementary.h"

INLINE vector activated(banp_activation activation, vector x) {
    if (activation == BANP_TANH)
        return vector_tanh(x);
    if (activation == BANP_RELU)
        return maximum(splat(0), x);
    return blend(LESS(x, splat(0)), vector_exp(x) - 1, x);
}

/* delta · f′, from f's output y */
INLINE vector through_slope(banp_activation activation, vector delta, vector y) {
    if (activation == BANP_TANH)
        return delta * (1 - y * y);
    if (activation == BANP_RELU)
        return blend(LESS(splat(0), y), delta, splat(0));
    return delta * (1 + minimum(splat(0), y));
}

#endif

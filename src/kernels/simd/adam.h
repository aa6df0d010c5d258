/* Adam's moments, for the kernels that step by them. */
#ifndef BANP_KERNELS_SIMD_ADAM_H
#define BANP_KERNELS_SIMD_ADAM_H

#include "kernels/simd/simd.h"
#include "kernels/simd/vector.h"

/* Takes in a gradient. The step is −rate · the result / *size. */
INLINE vector adam_moments(const banp_adam_step *step, vector gradient, float *mean, float *square,
                           vector *size) {
    vector m = step->beta1 * load(mean) + (1 - step->beta1) * gradient;
    vector v = step->beta2 * load(square) + (1 - step->beta2) * gradient * gradient;
    store(mean, m);
    store(square, v);
    *size = square_root(v) + step->epsilon;
    return m;
}

#endif

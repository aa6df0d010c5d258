#include "kernels/linalg.h"
#include "kernels/mixture.h"
#include "kernels/simd/simd.h"

#define QUOTE(word) #word
#define QUOTE_EXPANDED(word) QUOTE(word)

const banp_kernels BANP_KERNEL(banp_kernels) = {
    .name = QUOTE_EXPANDED(BANP_VARIANT),
    .product = BANP_KERNEL(banp_product),
    .dots = BANP_KERNEL(banp_dots),
    .activate = BANP_KERNEL(banp_activate),
    .exp = BANP_KERNEL(banp_exp),
    .log = BANP_KERNEL(banp_log),
    .sincos = BANP_KERNEL(banp_sincos),
    .normal = BANP_KERNEL(banp_normal),
    .linalg = &BANP_KERNEL(banp_linalg),
    .mixture = &BANP_KERNEL(banp_mixture_table),
#ifndef BANP_INFERENCE_ONLY
    .activate_backward = BANP_KERNEL(banp_activate_backward),
    .transpose = BANP_KERNEL(banp_transpose),
    .sum_parts = BANP_KERNEL(banp_sum_parts),
    .adam = BANP_KERNEL(banp_adam),
#endif
};

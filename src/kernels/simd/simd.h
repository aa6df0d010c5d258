/* The kernels of one instruction set, as kernels.h describes them. */
#ifndef BANP_KERNELS_SIMD_SIMD_H
#define BANP_KERNELS_SIMD_SIMD_H

#include "kernels/kernels.h"

void BANP_KERNEL(banp_product)(const banp_product *product);
void BANP_KERNEL(banp_dots)(const banp_product *product);
void BANP_KERNEL(banp_activate)(banp_activation activation, float *values, int rows, int width);
void BANP_KERNEL(banp_activate_backward)(banp_activation activation, float *deltas, const float *outputs,
                                         int rows, int width, float *sums);
void BANP_KERNEL(banp_exp)(const float *in, float *out, size_t count);
void BANP_KERNEL(banp_log)(const float *in, float *out, size_t count);
void BANP_KERNEL(banp_sincos)(const float *turns, float *sines, float *cosines, size_t count);
void BANP_KERNEL(banp_normal)(banp_random *random, float *out, size_t count);
void BANP_KERNEL(banp_transpose)(const float *in, int rows, int columns, float *out, size_t out_stride);
float BANP_KERNEL(banp_sum_parts)(float *parts, size_t stride, int part_count, size_t count);
void BANP_KERNEL(banp_adam)(const banp_adam_step *step, const float *gradient, float *mean, float *square,
                            float *weights, size_t count);

#endif

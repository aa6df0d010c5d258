/* The costly summaries of Gaussian mixtures, for many mixtures at once: one in each lane of a vector. */
#ifndef BANP_KERNELS_MIXTURE_H
#define BANP_KERNELS_MIXTURE_H

#include "kernels/kernels.h"

/* Mixtures that share their weights. Component k of mixture i is at i · step + k. */
typedef struct banp_gaussians {
    const float *weight, *mean, *variance;
    size_t step;
    int component_count, count;
    float *scratch; /* banp_gaussians_scratch floats */
} banp_gaussians;

static inline size_t banp_gaussians_scratch(int component_count) {
    return (size_t)component_count * (3 * BANP_LANES + 1);
}

/* A quantile's level, as the standard normal's quantile there and the probability of the nearer tail. */
typedef struct banp_level {
    float z, tail;
} banp_level;

typedef struct banp_mixture_kernels {
    /* out[count, level_count], to about 1e-5 of a standard deviation. Rising levels are the fastest. */
    void (*quantiles)(const banp_gaussians *gaussians, const banp_level *levels, int level_count, float *out);
    /* values[i] = E|X − values[i]| − ½ E|X − X′|, where X and X′ are drawn from mixture i */
    void (*crps)(const banp_gaussians *gaussians, float *values);
} banp_mixture_kernels;

extern const banp_mixture_kernels BANP_KERNEL(banp_mixture_table);

#endif

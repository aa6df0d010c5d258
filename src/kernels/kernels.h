/* The arithmetic of the networks, behind one table of functions for each instruction set.
 *
 * A matrix is row-major with padded rows: its stride is its width rounded up to BANP_LANES. A kernel works on
 * whole vectors, so it may read and write some of the padding; given zeros there, the matrix kernels leave
 * zeros. An array is padded likewise. */
#ifndef BANP_KERNELS_KERNELS_H
#define BANP_KERNELS_KERNELS_H

#include "banp/architecture.h"
#include "base/random.h"

#include <stdbool.h>

/* An export sets 1. */
#ifndef BANP_LANES
#define BANP_LANES 16
#endif

static inline size_t banp_padded(size_t width) {
    return banp_round_up(width, BANP_LANES);
}

/* C[m, n] = start + A[m, k] B[k, n]. A is read one number at a time, so it may be transposed and unpadded. */
typedef struct banp_product {
    int m, n, k;
    const float *a; /* A[i, p] is a[i · a_row + p · a_column] */
    size_t a_row, a_column;
    const float *b;
    size_t b_stride;
    const float *start; /* NULL for 0; a bias with stride 0; C itself to accumulate */
    size_t start_stride;
    float *c;
    size_t c_stride;
} banp_product;

/* One Adam update of a run of parameters, with the bias corrections folded into `rate` and `epsilon`. */
typedef struct banp_adam_step {
    float gradient_scale, beta1, beta2, rate, epsilon;
    float mean_bias; /* 1 − β₁ᵗ, by which the rate has been divided */
} banp_adam_step;

typedef struct banp_kernels {
    const char *name;
    void (*product)(const banp_product *product);
    /* The same with B stored as [n, k], A padded and a bias for `start`: the faster form when n ≤ 4. */
    void (*dots)(const banp_product *product);
    /* values = f(values), on a matrix [rows, width] */
    void (*activate)(banp_activation activation, float *values, int rows, int width);
    /* deltas *= f′, given f's outputs; then sums[width] += the column sums of deltas */
    void (*activate_backward)(banp_activation activation, float *deltas, const float *outputs, int rows,
                              int width, float *sums);
    /* out[i] = f(in[i]), in place or not. exp saturates near 1e±37; log needs positive, normal numbers. */
    void (*exp)(const float *in, float *out, size_t count);
    void (*log)(const float *in, float *out, size_t count);
    /* sines[i], cosines[i] of 2π turns[i] */
    void (*sincos)(const float *turns, float *sines, float *cosines, size_t count);
    /* Standard normals. */
    void (*normal)(banp_random *random, float *out, size_t count);
    /* out[columns, rows] from in[rows, columns] */
    void (*transpose)(const float *in, int rows, int columns, float *out, size_t out_stride);
    /* parts[0] = Σ_s parts[s], in order, where part s starts at s · stride. Returns its squared norm. */
    float (*sum_parts)(float *parts, size_t stride, int part_count, size_t count);
    void (*adam)(const banp_adam_step *step, const float *gradient, float *mean, float *square,
                 float *weights, size_t count);
    const struct banp_linalg *linalg;
    const struct banp_mixture_kernels *mixture;
} banp_kernels;

/* Each file of simd/ is compiled once for each instruction set, and names its exports with this. */
#define BANP_JOIN(name, variant) name##_##variant
#define BANP_JOIN_EXPANDED(name, variant) BANP_JOIN(name, variant)
#ifndef BANP_VARIANT
#define BANP_VARIANT plain
#endif
#define BANP_KERNEL(name) BANP_JOIN_EXPANDED(name, BANP_VARIANT)

extern const banp_kernels banp_kernels_plain;

/* The tables that this processor can run, fastest first; NULL past the last. */
const banp_kernels *banp_kernels_supported(int index);

/* The fastest, unless BANP_KERNELS names another. */
const banp_kernels *banp_kernels_best(void);

#endif

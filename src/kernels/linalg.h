/* Linear algebra in double for full-covariance aggregation.
 *
 * Its matrices are too small to vectorise well one at a time, but every component of a mixture needs the same
 * work. So eight components are worked on together: a *vec* holds one number of each.
 *
 * Orders are multiples of BANP_TILE. A symmetric or lower-triangular matrix is packed: row i holds its first
 * banp_round_up(i + 1, BANP_TILE) entries. A Cholesky factor keeps the reciprocals of its diagonal. */
#ifndef BANP_KERNELS_LINALG_H
#define BANP_KERNELS_LINALG_H

#include "kernels/kernels.h"

#include <stdbool.h>

enum { BANP_VEC = 8, BANP_TILE = 4 };

typedef struct banp_vec {
    double lane[BANP_VEC];
} banp_vec;

static inline int banp_tiled(int order) {
    return (order + BANP_TILE - 1) / BANP_TILE * BANP_TILE;
}

/* Where packed row i starts. Row n of an n × n matrix gives its size. */
static inline size_t banp_packed_row(int i) {
    size_t within = (size_t)i % BANP_TILE, first = (size_t)i - within;
    return (first + BANP_TILE) * (first / 2 + within);
}

/* The density of n readings e ~ N(H mean, H diag(variance) Hᵀ + noise · diag(v)) under a vec of priors. */
typedef struct banp_evidence {
    int count;           /* n; h has rows of zeros up to banp_tiled(n) */
    int width;           /* of h */
    const double *h;     /* [n, width] */
    const double *e, *v; /* [n] */
    const bool *fixed;   /* [n]: readings whose variance is v alone */
    const banp_vec *mean, *variance, *noise;
    /* Results: the covariance's packed factor L, and L⁻¹(e − H mean) in [banp_tiled(n)] */
    banp_vec *factor, *whitened;
    banp_vec log_root, mahalanobis; /* log det L, and the square of the latter */
} banp_evidence;

/* Gradients, shaped as banp_evidence's arrays are. */
typedef struct banp_evidence_deltas {
    double *h, *e, *v;
    banp_vec *mean, *variance, *noise;
} banp_evidence_deltas;

/* One step for weights that are Gaussians, as models/full/variational.h describes it. Each array has one
 * entry for each weight. */
typedef struct banp_variational_step {
    banp_adam_step adam;
    float spread_rate; /* in place of its rate, for the spreads */
    float kl_weight;   /* a factor on the KL term */
    float jitter;      /* 1 to draw the next weights, 0 for their means */
    const float *gradient, *prior_mean, *rate_scale, *share, *precision;
    const float *noise, *next_noise; /* the standard normals of this step's draw, and of the next one's */
    float *offset, *offset_mean, *offset_square;
    float *spread, *spread_mean, *spread_square;
    float *weights;
} banp_variational_step;

/* A non-zero entry of a sparse vector. */
typedef struct banp_term {
    int index;
    float value;
} banp_term;

typedef struct banp_linalg {
    /* out[width] += Σ value · table[index], for a padded table; then the reverse, table[index] += value · in.
     */
    void (*gather)(const banp_term *terms, int count, const float *table, int width, float *out);
    void (*scatter)(const banp_term *terms, int count, const float *in, int width, float *table);
    /* gram += weight · h hᵀ, packed */
    void (*add_outer)(double *gram, const double *h, int order, double weight);
    /* Factors scale · gram + fixed + diag(diagonal) as L Lᵀ and gives log det L; `fixed` may be NULL. False
     * unless all are positive definite. */
    bool (*condition)(const double *gram, const banp_vec *scale, const double *fixed,
                      const banp_vec *diagonal, int order, banp_vec *factor, banp_vec *log_root);
    /* The same for sign · W Wᵀ + diag(diagonal), with W[order, width]. */
    bool (*factor_gram)(const banp_vec *rows, int width, double sign, const banp_vec *diagonal, int order,
                        banp_vec *factor, banp_vec *log_root);
    /* Each of rows[count, order] becomes L⁻¹ row. They are 0 before column `first`, a multiple of the tile.
     */
    void (*solve)(const banp_vec *factor, int order, banp_vec *rows, int count, int first);
    /* For each of h[count, order]: rows[i] = L⁻¹ h_i, dots[i] = rows[i] · u and squares[i] = |rows[i]|². */
    void (*project)(const banp_vec *factor, const banp_vec *u, int order, const double *h, int count,
                    banp_vec *rows, banp_vec *dots, banp_vec *squares);
    /* Takes one more reading into L and u, in O(order²): L Lᵀ gains h hᵀ / v, and L u gains h e / v. `error`
     * comes as e and `variance` as v; they leave as the error and the variance of the prediction before the
     * change. `work` has room for 3 · order vecs. */
    void (*update)(banp_vec *factor, banp_vec *u, int order, const double *h, banp_vec *error,
                   banp_vec *variance, banp_vec *work);
    /* Training only. `work` has room for BANP_TILE · width vecs. */
    bool (*evidence)(banp_evidence *evidence, banp_vec *work);
    /* With C the covariance and r = e − H mean, gives C⁻¹ r and the diagonal of C⁻¹, both [banp_tiled(n)].
     * Without reading i, its error is their ratio and its variance 1 / the latter. `work` has room for
     * banp_tiled(n)² vecs. */
    void (*leave_one_out)(const banp_evidence *evidence, banp_vec *alpha, banp_vec *diagonal, banp_vec *work);
    /* Adds the gradient of Σ_lanes weight · (log_root + precision · mahalanobis / 2). `work` has room for m
     * (2 m + 1) vecs, where m = banp_tiled(n). */
    void (*evidence_backward)(const banp_evidence *evidence, const banp_vec *weight,
                              const banp_vec *precision, const banp_evidence_deltas *deltas, banp_vec *work);
    void (*variational)(const banp_variational_step *step, size_t count);
} banp_linalg;

extern const banp_linalg BANP_KERNEL(banp_linalg);

#endif

/* The state and the factored posterior of a full-covariance model. */
#ifndef BANP_MODELS_FULL_CONDITIONING_H
#define BANP_MODELS_FULL_CONDITIONING_H

#include "models/full/full.h"

/* Where each sum over readings lies in a block; Σ h hᵀ / v comes first, packed. The statistics are a block
 * for each band. The targets' statistics are one block, and then Σ log v. */
typedef struct banp_full_sums {
    size_t cross;   /* Σ h e / v: [order] */
    size_t square;  /* Σ e² / v */
    size_t counts;  /* [outputs] */
    size_t strayed; /* Σ e², over the readings that are not ordinary: [outputs] */
    size_t size;
} banp_full_sums;

/* A factored posterior is one of these for each vec. With the posterior precision L Lᵀ, z is N(L⁻ᵀ u,
 * widening · L⁻ᵀ L⁻¹). */
typedef struct banp_full_factor {
    banp_vec weight, log_weight;
    banp_vec noise;       /* c */
    banp_vec mahalanobis; /* the readings' squared Mahalanobis distance from the prior */
    banp_vec log_root;    /* log det L */
    banp_vec
        widening; /* a factor on every variance: 1, unless the Mahalanobis distance is too large for chance */
    int bands;    /* how many bands of the statistics count */
    char padding[sizeof(banp_vec) - sizeof(int)];
    banp_vec numbers[]; /* u[order], then L packed */
} banp_full_factor;

static inline banp_full_sums banp_full_sums_of(const banp_full_shape *shape) {
    banp_full_sums sums;
    sums.cross = banp_packed_row(shape->order);
    sums.square = sums.cross + (size_t)shape->order;
    sums.counts = sums.square + 1;
    sums.strayed = sums.counts + (size_t)shape->outputs;
    sums.size = sums.strayed + (size_t)shape->outputs;
    return sums;
}

static inline size_t banp_full_factor_size(const banp_full_shape *shape) {
    return sizeof(banp_full_factor) +
           ((size_t)shape->order + banp_packed_row(shape->order)) * sizeof(banp_vec);
}

static inline const banp_full_factor *banp_full_factor_at(const banp_full_shape *shape, const void *factored,
                                                          int vec) {
    return (const banp_full_factor *)((const char *)factored + (size_t)vec * banp_full_factor_size(shape));
}

/* block += weight · the sums of one reading with the residual e */
void banp_full_sum_reading(const banp_member *member, const banp_full_shape *shape, const double *h,
                           int output, double residual, double noise, double weight, double *block);

/* The readings in a block. */
double banp_full_count(const banp_full_shape *shape, const double *block);

/* A component's widening, given its Mahalanobis distance on `count` readings. */
double banp_full_widening(double mahalanobis, double count);

/* Conditions a factored posterior on one more ordinary reading, which makes `count` of them. */
void banp_full_update(const banp_member *member, const banp_full_shape *shape, const double *h,
                      double residual, double noise, double count, void *factored, banp_arena arena);

/* The gate of a member's prior, which stays in the arena. */
banp_full_gate banp_full_gate_of(const banp_member *member, const banp_full_shape *shape, banp_arena *arena);

/* The functions of banp_method_full. */
bool banp_full_add(const banp_member *member, banp_points points, double weight, double *stats,
                   void *factored, banp_arena arena);

bool banp_full_factorise(const banp_member *member, const double *stats, void *factored, banp_arena arena);

double banp_full_joint(const banp_member *member, const double *stats, const void *factored,
                       const double *target_stats, banp_arena arena);

void banp_full_predict(const banp_member *member, const void *factored, const float *x, int rows,
                       const banp_components *out, banp_arena arena);
void banp_full_score(const banp_member *member, const void *factored, banp_points points, double *marginal,
                     double *target_stats, banp_arena arena);

void banp_full_influence(const banp_member *member, const double *stats, const void *factored,
                         banp_points points, double *weight, double *information, banp_arena arena);

#endif

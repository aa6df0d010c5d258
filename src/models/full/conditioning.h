/* The state and the belief of a full-covariance model. */
#ifndef BANP_MODELS_FULL_CONDITIONING_H
#define BANP_MODELS_FULL_CONDITIONING_H

#include "models/full/full.h"

/* Where each sum over readings lies in a block; Σ h hᵀ / v comes first, packed. A state is a block for each
 * band. A tally is one block, and then Σ log v. */
typedef struct banp_full_sums {
    size_t cross;   /* Σ h e / v: [order] */
    size_t square;  /* Σ e² / v */
    size_t counts;  /* [outputs] */
    size_t strayed; /* Σ e², over the readings that are not ordinary: [outputs] */
    size_t size;
} banp_full_sums;

/* A belief is one of these for each bank. With the posterior precision L Lᵀ, z is N(L⁻ᵀ u, widening · L⁻ᵀ
 * L⁻¹). */
typedef struct banp_full_bank {
    banp_bank weight, log_weight;
    banp_bank noise;    /* c */
    banp_bank misfit;   /* the readings' squared Mahalanobis distance from the prior */
    banp_bank log_root; /* log det L */
    banp_bank widening; /* a factor on every variance: 1, unless the misfit is too large for chance */
    int bands;          /* how many bands of the state count */
    char padding[sizeof(banp_bank) - sizeof(int)];
    banp_bank numbers[]; /* u[order], then L packed */
} banp_full_bank;

static inline banp_full_sums banp_full_sums_of(const banp_full_shape *shape) {
    banp_full_sums sums;
    sums.cross = banp_packed_row(shape->order);
    sums.square = sums.cross + (size_t)shape->order;
    sums.counts = sums.square + 1;
    sums.strayed = sums.counts + (size_t)shape->outputs;
    sums.size = sums.strayed + (size_t)shape->outputs;
    return sums;
}

static inline size_t banp_full_bank_size(const banp_full_shape *shape) {
    return sizeof(banp_full_bank) +
           ((size_t)shape->order + banp_packed_row(shape->order)) * sizeof(banp_bank);
}

static inline const banp_full_bank *banp_full_bank_at(const banp_full_shape *shape, const void *belief,
                                                      int bank) {
    return (const banp_full_bank *)((const char *)belief + (size_t)bank * banp_full_bank_size(shape));
}

/* block += weight · the sums of one reading with the residual e */
void banp_full_sum_reading(const banp_member *member, const banp_full_shape *shape, const double *h,
                           int output, double residual, double noise, double weight, double *block);

/* The readings in a block. */
double banp_full_count(const banp_full_shape *shape, const double *block);

/* A component's widening, given its misfit on `count` readings. */
double banp_full_widening(double misfit, double count);

/* Conditions a belief on one more ordinary reading, which makes `count` of them. */
size_t banp_full_update_room(const banp_full_shape *shape);
void banp_full_update(const banp_member *member, const banp_full_shape *shape, const double *h,
                      double residual, double noise, double count, void *belief, banp_arena arena);

/* The gate of a member's prior, which stays in the arena. */
banp_full_gate banp_full_gate_of(const banp_member *member, const banp_full_shape *shape, banp_arena *arena);

/* The functions of banp_method_full, and the arena that each group needs. */
size_t banp_full_add_room(const banp_network *network, int rows); /* besides an update's */
bool banp_full_add(const banp_member *member, banp_points points, double weight, double *state, void *belief,
                   banp_arena arena);

size_t banp_full_finish_room(const banp_full_shape *shape);
bool banp_full_finish(const banp_member *member, const double *state, void *belief, banp_arena arena);

size_t banp_full_joint_room(const banp_full_shape *shape);
double banp_full_joint(const banp_member *member, const double *state, const void *belief,
                       const double *tally, banp_arena arena);

size_t banp_full_predict_room(const banp_network *network, int rows);
void banp_full_predict(const banp_member *member, const void *belief, const float *x, int rows,
                       const banp_components *out, banp_arena arena);
void banp_full_score(const banp_member *member, const void *belief, banp_points points, double *marginal,
                     double *tally, banp_arena arena);

size_t banp_full_weigh_room(const banp_network *network, int rows);
void banp_full_weigh(const banp_member *member, const double *state, const void *belief, banp_points points,
                     double *weight, double *information, banp_arena arena);

#endif

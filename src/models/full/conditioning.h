/* The factored posterior of the default model. */
#ifndef BANP_MODELS_FULL_CONDITIONING_H
#define BANP_MODELS_FULL_CONDITIONING_H

#include "models/full/statistics.h"

/* One for each vec of components. With the posterior precision L Lᵀ, z is N(L⁻ᵀ u, widening · L⁻ᵀ L⁻¹). */
typedef struct banp_full_factor {
    banp_vec weight, log_weight;
    banp_vec noise;       /* c */
    banp_vec dof, count;  /* ν of the task's scale, and the readings that tell of it */
    banp_vec mahalanobis; /* their squared Mahalanobis distance from the prior */
    banp_vec log_root;    /* log det L */
    banp_vec widening;    /* a factor on every variance */
    banp_vec numbers[];   /* u[order], then L packed */
} banp_full_factor;

/* Outliers of one output that lie side by side and agree: a peak, or a lasting change. It has an effect
 * between `low` and `high`, where the nearest ordinary readings are. */
typedef struct banp_full_run {
    int16_t output;
    int8_t first, count; /* of its nodes */
    float low, high;
    float chance;    /* that it is the task's own, and not several glitches */
    float noise;     /* the variance of a node's residual */
    float roughness; /* the variance that the residual gains over a unit of distance */
} banp_full_run;

/* A factored posterior is this, and then the factors. */
typedef struct banp_full_verdict {
    double log_evidence; /* of all the readings */
    double suspicion;    /* about the greatest log odds that a reading which counts is an outlier */
    double outliers;     /* their weight */
    uint64_t glitches;   /* a bit for each buffered reading that is one */
    uint64_t in_runs;
    bool simple;  /* there is one account of the readings, with the ordinary prior and no sites */
    bool follows; /* it may take in another reading without being factorised anew */
    int run_count;
    banp_full_run runs[BANP_BUFFER / 2];
    float positions[BANP_BUFFER], residuals[BANP_BUFFER]; /* the runs' nodes */
} banp_full_verdict;

static inline size_t banp_full_factor_size(const banp_full_shape *shape) {
    return sizeof(banp_full_factor) +
           ((size_t)shape->order + banp_packed_row(shape->order)) * sizeof(banp_vec);
}

static inline size_t banp_full_factored_size(const banp_full_shape *shape) {
    return banp_aligned(sizeof(banp_full_verdict)) + (size_t)shape->vecs * banp_full_factor_size(shape);
}

static inline banp_full_factor *banp_full_factor_at(const banp_full_shape *shape, const void *factored,
                                                    int vec) {
    return (banp_full_factor *)((char *)factored + banp_aligned(sizeof(banp_full_verdict)) +
                                (size_t)vec * banp_full_factor_size(shape));
}

/* Entry (i, j) of L in one lane. */
static inline double banp_full_factor_entry(const banp_full_shape *shape, const banp_full_factor *factor,
                                            int i, int j, int lane) {
    double stored = factor->numbers[(size_t)shape->order + banp_packed_row(i) + j].lane[lane];
    return i == j ? 1 / stored : stored;
}

/* z[order] becomes L⁻ᵀ z, in one lane. */
void banp_full_back_substitute(const banp_full_shape *shape, const banp_full_factor *factor, int lane,
                               double *z);

/* The mean over the components of the factor on v. */
double banp_full_noise_scale(const banp_full_shape *shape, const void *factored);

/* What the runs add to an output's prediction at a position: a shift, and its std. */
banp_moments banp_full_run_effect(const banp_full_verdict *verdict, int output, float position);

/* The functions of banp_method_full. */
bool banp_full_factorise(const banp_member *member, const double *stats, void *factored, banp_arena arena);
void banp_full_predict(const banp_member *member, const void *factored, const float *x, int rows,
                       const banp_components *out, banp_arena arena);
/* The same from the network at those points. */
void banp_full_predict_trace(const banp_member *member, const banp_full_shape *shape, const void *factored,
                             const banp_full_trace *trace, const float *x, int rows,
                             const banp_components *out, banp_arena arena);
void banp_full_score(const banp_member *member, const void *factored, banp_points points, double *marginal,
                     double *target_stats, banp_arena arena);
double banp_full_joint(const banp_member *member, const double *stats, const void *factored,
                       const double *target_stats, banp_arena arena);
void banp_full_influence(const banp_member *member, const double *stats, const void *factored,
                         banp_points points, double *weight, double *information, banp_arena arena);
void banp_full_mark_outliers(const banp_member *member, const double *stats, const void *factored,
                             banp_points points, int *votes, banp_arena arena);

#endif

/* What gives the default model heavy tails.
 *
 * A reading is a glitch with a small chance, and then says nothing of its task. A task has a scale s, which
 * multiplies all its variances; under the prior 1 / s ~ Gamma(ν/2, ν/2) its readings are Student t. */
#ifndef BANP_MODELS_FULL_NOISE_H
#define BANP_MODELS_FULL_NOISE_H

#include "likelihood/site.h"
#include "models/full/defaults.h"
#include "models/full/full.h"

/* The entries of the tensor BANP_FULL_TAILS. Training learns the first two, and calibration sets the next. */
enum {
    BANP_TAILS_GLITCH,     /* the logit of the glitch rate, within its range */
    BANP_TAILS_DOF,        /* log(ν − its least) */
    BANP_TAILS_WEIGHT,     /* of the wide Gaussian in a prediction */
    BANP_TAILS_STD,        /* what that adds to its std */
    BANP_TAILS_UNRESOLVED, /* the share of v that is curve, but finer than the model */
    BANP_TAILS_AXIS,       /* the axis along which a task may change */
    BANP_TAILS_FIELDS
};

/* So many degrees of freedom are a Gaussian. */
#define BANP_GAUSSIAN_DOF 1e6

static inline double banp_full_tail(const banp_member *member, int field) {
    return banp_full_tensor(member, BANP_FULL_TAILS)[field];
}

/* The same for a field that is a share, whatever a file says. */
static inline double banp_full_tail_share(const banp_member *member, int field) {
    return BANP_MAX(0, BANP_MIN(banp_full_tail(member, field), 0.5));
}

static inline double banp_full_glitch_rate(const banp_member *member) {
    return BANP_LEAST_GLITCH_RATE +
           BANP_GLITCH_RANGE * banp_logistic(banp_full_tail(member, BANP_TAILS_GLITCH));
}

/* Whether the output's noise is c v, as for a plain reading, and not v alone. */
static inline bool banp_noise_scales(const banp_column *output) {
    return output->likelihood == BANP_CONTINUOUS && !output->companion;
}

/* The variance of the shared curve's own error, for an output whose readings are yes or no. They tell of f as
 * if their noise had a variance of about 2.5 on the probit's scale. */
static inline double banp_full_binary_error(const banp_member *member, const banp_column *output) {
    return output->likelihood == BANP_BINARY
               ? banp_full_tail_share(member, BANP_TAILS_UNRESOLVED) * 2.5 / (output->scale * output->scale)
               : 0;
}

/* ν. A site's variance does not follow the task's scale, so a model that always has sites has no scale. */
static inline double banp_full_dof(const banp_member *member) {
    for (int j = 0; j < member->schema->output_count; j++)
        if (!banp_noise_scales(&member->schema->outputs[j]))
            return BANP_GAUSSIAN_DOF;
    return BANP_LEAST_DOF + exp(fmin(banp_full_tail(member, BANP_TAILS_DOF), 20));
}

/* With s integrated out, n readings at the squared Mahalanobis distance Q have these two terms of their log
 * density in place of −Q / 2. */
static inline double banp_student_constant(double dof, double count) {
    return dof >= BANP_GAUSSIAN_DOF
               ? 0
               : banp_log_gamma((dof + count) / 2) - banp_log_gamma(dof / 2) - count / 2 * log(dof / 2);
}

static inline double banp_student_kernel(double dof, double count, double mahalanobis) {
    return dof >= BANP_GAUSSIAN_DOF ? -mahalanobis / 2
                                    : -(dof + count) / 2 * log1p(BANP_MAX(mahalanobis, 0) / dof);
}

/* 1 / E(1 / s), given those readings. */
static inline double banp_student_scale(double dof, double count, double mahalanobis) {
    return dof >= BANP_GAUSSIAN_DOF ? 1 : (dof + BANP_MAX(mahalanobis, 0)) / (dof + count);
}

/* The factor on the variances that gives a Gaussian the 90% interval of the Student t. */
static inline double banp_student_widening(double dof, double count, double mahalanobis) {
    return banp_student_scale(dof, BANP_MAX(count - 1.7, 0.5 - dof), mahalanobis);
}

#endif

/* A shape-invariant model (Lawton, Sylvestre and Maggio, 1972): the tasks share one curve f for each output,
 * and each runs through it at a time and a pace of its own. At the position x, from −1 to 1,
 *
 *     y = f(u) + θ · (1, x, P₂(x), P₃(x), f(u), x f(u)) + noise,    u = x + shift + stretch · x.
 *
 * A task's effects, which are θ for each output and then the shift and the stretch, are jointly Gaussian
 * about a linear function of its constant inputs. Few tasks pin such a model down, where the default model
 * would have to learn each shifted curve anew. So that one may train on tasks that this one simulates. */
#ifndef BANP_MODELS_FULL_INVARIANT_H
#define BANP_MODELS_FULL_INVARIANT_H

#include "base/cholesky.h"
#include "train/fit.h"

enum {
    BANP_SHAPE_INTERVALS = 96, /* of the cubic B-splines of f, over u from −2 to 2 */
    BANP_SHAPE_NODES = BANP_SHAPE_INTERVALS + 3,
    BANP_SHAPE_TERMS = 6,
    BANP_SHAPE_OUTPUTS = 3,
    BANP_SHAPE_EFFECTS = BANP_SHAPE_OUTPUTS * BANP_SHAPE_TERMS + 2,
    BANP_SHAPE_COVARIATES = 16,
    BANP_SHAPE_NOISE_TERMS = 3,
    BANP_SHAPE_DRAWS = 16,
    BANP_SHAPE_RESIDUALS = 2048
};

/* Where a point's features go. The covariates are a constant and then `features`. */
typedef struct banp_shape_design {
    int inputs, outputs, effects, covariates;
    int axis, features[BANP_SHAPE_COVARIATES];
    double center, scale; /* of the axis */
} banp_shape_design;

/* What all tasks share, at one state of the sampler. */
typedef struct banp_shape {
    double curves[BANP_SHAPE_OUTPUTS][BANP_SHAPE_NODES];
    double noise[BANP_SHAPE_OUTPUTS]
                [BANP_SHAPE_NOISE_TERMS]; /* the log variance's terms in 1, y's mean and x */
    double means[BANP_SHAPE_COVARIATES][BANP_SHAPE_EFFECTS];
    double root[BANP_SHAPE_EFFECTS * BANP_SHAPE_EFFECTS]; /* L of the effects' precision */
} banp_shape;

/* Draws from the posterior, and the residuals in noise stds that a simulated reading takes one of. */
typedef struct banp_invariant {
    banp_shape_design design;
    banp_shape shapes[BANP_SHAPE_DRAWS];
    float residuals[BANP_SHAPE_OUTPUTS][BANP_SHAPE_RESIDUALS];
} banp_invariant;

static inline banp_triangle banp_shape_root(const banp_shape_design *design, const banp_shape *shape) {
    return (banp_triangle){(double *)shape->root, design->effects, design->effects};
}

static inline double banp_shape_position(const banp_shape_design *design, const float *x) {
    return (x[design->axis] - design->center) * design->scale;
}

/* The first of the four nodes that f has at x, under a task's shift and stretch, and their weights. */
int banp_shape_splines(const double warp[2], double x, double weights[4]);
/* The terms that θ multiplies. The fifth is f(u). */
void banp_shape_terms(const double *curve, const double warp[2], double x, double terms[BANP_SHAPE_TERMS]);
double banp_shape_mean(const banp_shape_design *design, const banp_shape *shape, const double *effects,
                       int output, double x);
void banp_shape_noise_terms(double mean, double x, double terms[BANP_SHAPE_NOISE_TERMS]);
double banp_shape_noise(const banp_shape *shape, int output, double mean, double x);

/* From the features of one of a task's rows. */
void banp_shape_covariates(const banp_shape_design *design, const float *x, double *covariates);
void banp_shape_expect(const banp_shape_design *design, const banp_shape *shape, const double *covariates,
                       double *effects);

/* The variance that shifts and stretches cause and no straight line in them explains, over that of the noise.
 * It is a mean over the positions, and the greatest among the outputs. */
double banp_shape_nonlinearity(const banp_shape_design *design, const banp_shape *shape);

/* A banp_fit's `simulate`, whose user is a banp_invariant. */
void banp_invariant_simulate(const void *invariant, uint64_t seed, const float *x, int rows, float *y);

#endif

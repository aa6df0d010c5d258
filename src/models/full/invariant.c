#include "models/full/invariant.h"

#include <string.h>

enum { CURVE_TERM = 4 };

/* In standardised units. */
#define LEAST_NOISE 1e-6
#define GREATEST_MEAN 4.0

/* Past its ends f is flat. */
int banp_shape_splines(const double warp[2], double x, double weights[4]) {
    double place = (x + warp[0] + warp[1] * x + 2) * (BANP_SHAPE_INTERVALS / 4.0);
    place = place > 0 ? BANP_MIN(place, BANP_SHAPE_INTERVALS - 1e-9) : 0;
    int node = (int)place;
    double t = place - node, s = 1 - t;
    weights[0] = s * s * s * (1.0 / 6);
    weights[1] = 2.0 / 3 - t * t * (1 - t / 2);
    weights[2] = 2.0 / 3 - s * s * (1 - s / 2);
    weights[3] = t * t * t * (1.0 / 6);
    return node;
}

void banp_shape_terms(const double *curve, const double warp[2], double x, double terms[BANP_SHAPE_TERMS]) {
    double w[4];
    curve += banp_shape_splines(warp, x, w);
    terms[0] = 1;
    terms[1] = x;
    terms[2] = 1.5 * x * x - 0.5;
    terms[3] = (2.5 * x * x - 1.5) * x;
    terms[CURVE_TERM] = w[0] * curve[0] + w[1] * curve[1] + w[2] * curve[2] + w[3] * curve[3];
    terms[CURVE_TERM + 1] = x * terms[CURVE_TERM];
}

double banp_shape_mean(const banp_shape_design *design, const banp_shape *shape, const double *effects,
                       int output, double x) {
    double terms[BANP_SHAPE_TERMS];
    banp_shape_terms(shape->curves[output], effects + design->effects - 2, x, terms);
    double mean = terms[CURVE_TERM];
    for (int k = 0; k < BANP_SHAPE_TERMS; k++)
        mean += effects[output * BANP_SHAPE_TERMS + k] * terms[k];
    return mean;
}

void banp_shape_noise_terms(double mean, double x, double terms[BANP_SHAPE_NOISE_TERMS]) {
    terms[0] = 1;
    terms[1] = BANP_MAX(-GREATEST_MEAN, BANP_MIN(mean, GREATEST_MEAN));
    terms[2] = x;
}

double banp_shape_noise(const banp_shape *shape, int output, double mean, double x) {
    double terms[BANP_SHAPE_NOISE_TERMS], sum = 0;
    banp_shape_noise_terms(mean, x, terms);
    for (int k = 0; k < BANP_SHAPE_NOISE_TERMS; k++)
        sum += shape->noise[output][k] * terms[k];
    return exp(BANP_MIN(sum, 10)) + LEAST_NOISE;
}

void banp_shape_covariates(const banp_shape_design *design, const float *x, double *covariates) {
    for (int c = 0; c < design->covariates; c++)
        covariates[c] = c ? x[design->features[c]] : 1;
}

void banp_shape_expect(const banp_shape_design *design, const banp_shape *shape, const double *covariates,
                       double *effects) {
    memset(effects, 0, (size_t)design->effects * sizeof *effects);
    for (int c = 0; c < design->covariates; c++)
        for (int k = 0; k < design->effects; k++)
            effects[k] += covariates[c] * shape->means[c][k];
}

static void draw_effects(const banp_shape_design *design, const banp_shape *shape, const double *covariates,
                         banp_random *random, double *effects) {
    double deviations[BANP_SHAPE_EFFECTS] = {0};
    banp_triangle_draw(banp_shape_root(design, shape), random, deviations);
    banp_shape_expect(design, shape, covariates, effects);
    for (int k = 0; k < design->effects; k++)
        effects[k] += deviations[k];
}

/* At one position the shift and the stretch move u alone, by a Gaussian amount. */
static double nonlinearity_at(const banp_shape_design *design, const banp_shape *shape, int output,
                              double x) {
    const double *last = shape->root + (design->effects - 1) * (design->effects + 1);
    double first = last[-design->effects - 1], std = hypot(1 / first, (x - last[-1] / first) / last[0]);
    double effects[BANP_SHAPE_EFFECTS], total = 0, mean = 0, slope = 0, square = 0, spread = 0;
    for (int i = -10; i <= 10; i++) {
        memcpy(effects, shape->means[0], sizeof effects);
        effects[design->effects - 2] += std * i / 4;
        double weight = exp(-i * i / 32.0), y = banp_shape_mean(design, shape, effects, output, x);
        total += weight;
        mean += weight * y;
        slope += weight * y * i;
        spread += weight * i * i;
        square += weight * y * y;
    }
    return (square - mean * mean / total - slope * slope / spread) / total /
           banp_shape_noise(shape, output, mean / total, x);
}

double banp_shape_nonlinearity(const banp_shape_design *design, const banp_shape *shape) {
    enum { POSITIONS = 20 };
    double greatest = 0;
    for (int j = 0; j < design->outputs; j++) {
        double mean = 0;
        for (int i = 0; i < POSITIONS; i++)
            mean += nonlinearity_at(design, shape, j, (2.0 * i + 1) / POSITIONS - 1) / POSITIONS;
        greatest = fmax(greatest, mean);
    }
    return greatest;
}

void banp_invariant_simulate(const void *invariant, uint64_t seed, const float *x, int rows, float *y) {
    const banp_invariant *model = invariant;
    const banp_shape_design *design = &model->design;
    banp_random random = {seed};
    const banp_shape *shape = &model->shapes[banp_random_below(&random, BANP_SHAPE_DRAWS)];
    double covariates[BANP_SHAPE_COVARIATES], effects[BANP_SHAPE_EFFECTS];
    banp_shape_covariates(design, x, covariates);
    draw_effects(design, shape, covariates, &random, effects);
    for (int row = 0; row < rows; row++, x += design->inputs) {
        for (int j = 0; j < design->outputs; j++, y++) {
            double position = banp_shape_position(design, x),
                   mean = banp_shape_mean(design, shape, effects, j, position),
                   residual = model->residuals[j][banp_random_below(&random, BANP_SHAPE_RESIDUALS)];
            *y = isnan(*y) ? *y : (float)(mean + residual * sqrt(banp_shape_noise(shape, j, mean, position)));
        }
    }
}

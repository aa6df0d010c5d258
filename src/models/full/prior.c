/* The prior of a full-covariance model, and the rule for readings far outside it. */
#include "models/full/full.h"

#include <string.h>

/* A reading is far when its squared error passes FAR_STDS² · prior variance + 1, in standardised units, and
 * absurd at ABSURD times that distance. */
#define FAR_STDS 6.0
#define ABSURD 10.0
/* Two or more readings are no glitch once they are this share of an output's. */
#define SUSTAINED_SHARE 0.33

static void fill_lane(const banp_member *member, const banp_full_shape *shape, int component,
                      banp_full_prior *prior, float *row) {
    size_t stride = banp_padded((size_t)shape->components), at = banp_matrix_size(component, shape->latent);
    const float *scales = banp_full_tensor(member, BANP_FULL_SCALES) + component;
    const float *log_frequency = banp_full_tensor(member, BANP_FULL_LOG_FREQUENCY),
                *decay = banp_full_tensor(member, BANP_FULL_DECAY);
    const float *spectrum = banp_full_tensor(member, BANP_FULL_SPECTRUM);
    const float *own = banp_full_tensor(member, BANP_FULL_VARIANCE) + at;
    const float *mean = banp_full_tensor(member, BANP_FULL_MEAN) + at;
    float slope = decay[0] + scales[BANP_SCALE_TILT * stride], bend = decay[1];
    float factors = scales[BANP_SCALE_FACTORS * stride], fourier = scales[BANP_SCALE_FOURIER * stride];
    int lane = component % BANP_VEC;
    for (int d = 0; d < shape->first_fourier; d++)
        row[d] = spectrum[d] + own[d] + factors;
    for (int d = shape->first_fourier; d < shape->latent; d++)
        row[d] = spectrum[d] + own[d] + fourier + (slope + bend * log_frequency[d]) * log_frequency[d];
    member->kernels->exp(row, row, (size_t)shape->latent);
    for (int d = 0; d < shape->latent; d++) {
        prior->variance[d].lane[lane] = row[d] + BANP_LEAST_VARIANCE;
        prior->mean[d].lane[lane] = mean[d];
    }
    prior->noise.lane[lane] = expf(scales[BANP_SCALE_NOISE * stride]) + BANP_LEAST_NOISE_FACTOR;
}

void banp_full_prior_fill(const banp_member *member, const banp_full_shape *shape, int vec,
                          banp_full_prior *prior, banp_arena arena) {
    const banp_vec zeros = {{0}}, ones = {{1, 1, 1, 1, 1, 1, 1, 1}};
    const float *logits =
        banp_full_tensor(member, BANP_FULL_SCALES) + banp_matrix_size(BANP_SCALE_WEIGHT, shape->components);
    float *row = BANP_TAKE(&arena, float, banp_padded((size_t)shape->latent));
    memset(row, 0, banp_padded((size_t)shape->latent) * sizeof *row);
    for (int d = 0; d < shape->order; d++) {
        prior->mean[d] = zeros;
        prior->variance[d] = ones;
    }
    prior->noise = ones;
    prior->weight = zeros;
    double total = 0;
    for (int k = 0; k < shape->components; k++) {
        double weight = expf(logits[k]);
        total += weight;
        if (k / BANP_VEC != vec)
            continue;
        fill_lane(member, shape, k, prior, row);
        prior->weight.lane[k % BANP_VEC] = weight;
    }
    for (int k = 0; k < BANP_VEC; k++)
        prior->weight.lane[k] /= total;
}

banp_full_gate banp_full_gate_start(const banp_full_shape *shape, banp_arena *arena) {
    double *moments = BANP_TAKE(arena, double, 2 * shape->order);
    memset(moments, 0, 2 * (size_t)shape->order * sizeof *moments);
    banp_full_gate gate = {moments, moments + shape->order, 0};
    return gate;
}

void banp_full_gate_add(const banp_full_shape *shape, const banp_full_prior *prior, banp_full_gate *gate) {
    for (int k = 0; k < BANP_VEC; k++) {
        double weight = prior->weight.lane[k];
        gate->noise += weight * prior->noise.lane[k];
        for (int d = 0; d < shape->latent; d++) {
            double mean = prior->mean[d].lane[k];
            gate->mean[d] += weight * mean;
            gate->square[d] += weight * (prior->variance[d].lane[k] + mean * mean);
        }
    }
}

int banp_full_band(const banp_full_shape *shape, const banp_full_gate *gate, const double *h, double residual,
                   double noise) {
    double errors[BANP_TILE] = {residual}, variances[BANP_TILE] = {gate->noise * noise};
    for (int first = 0; first < shape->order; first += BANP_TILE) {
        for (int i = 0, d = first; i < BANP_TILE; i++, d++) {
            errors[i] -= h[d] * gate->mean[d];
            variances[i] += h[d] * h[d] * (gate->square[d] - gate->mean[d] * gate->mean[d]);
        }
    }
    double error = errors[0] + errors[1] + errors[2] + errors[3];
    double limit = FAR_STDS * FAR_STDS * (variances[0] + variances[1] + variances[2] + variances[3]) + 1;
    return (error * error > limit) + (error * error > ABSURD * ABSURD * limit);
}

/* Counts may be fractions, after forgetting, or off by rounding, after removals. */
static bool dominates(double outer, double all) {
    return outer > 1e-6 && (2 * outer > all + 1e-6 || (outer > 1.5 && outer > SUSTAINED_SHARE * all));
}

int banp_full_bands_followed(const double *counts, size_t stride, int outputs) {
    int followed = 1;
    for (int j = 0; j < outputs; j++) {
        double ordinary = counts[j], far = counts[stride + j], absurd = counts[2 * stride + j];
        if (dominates(absurd, ordinary + far + absurd))
            return BANP_BANDS;
        if (dominates(far + absurd, ordinary + far + absurd))
            followed = 2;
    }
    return followed;
}

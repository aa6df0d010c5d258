/* The prior of the default model. */
#include "models/full/full.h"

#include <string.h>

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
                          banp_full_prior *prior, float *row) {
    const banp_vec zeros = {{0}}, ones = {{1, 1, 1, 1, 1, 1, 1, 1}};
    const float *logits =
        banp_full_tensor(member, BANP_FULL_SCALES) + banp_matrix_size(BANP_SCALE_WEIGHT, shape->components);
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

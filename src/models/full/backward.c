/* The backward passes of features.c and prior.c. */
#include "models/full/backward.h"

#include <string.h>

static float *gradient_of(const banp_pass *pass, int tensor) {
    return pass->gradient + pass->member.network->slots[tensor];
}

static float *take_zeros(banp_arena *arena, int rows, int width) {
    float *matrix = BANP_TAKE(arena, float, banp_matrix_size(rows, width));
    return memset(matrix, 0, banp_matrix_size(rows, width) * sizeof *matrix);
}

banp_full_deltas banp_full_deltas_start(const banp_full_shape *shape, int rows, banp_arena *arena) {
    banp_full_deltas deltas;
    deltas.head = take_zeros(arena, rows, shape->head);
    deltas.phases = take_zeros(arena, rows, shape->blocks * shape->pairs);
    return deltas;
}

/* Adds to the gradient at one block's phases, and returns that at its amplitude. */
static float block_backward(int pairs, const float *cosines, const float *sines, const double *h_deltas,
                            float amplitude, float *restrict phase_deltas) {
    float sum = 0, turning = amplitude * (float)(2 * BANP_PI);
    for (int i = 0; i < pairs; i++) {
        float to_cosine = (float)h_deltas[i], to_sine = (float)h_deltas[pairs + i];
        sum += to_cosine * cosines[i] + to_sine * sines[i];
        phase_deltas[i] += turning * (to_sine * cosines[i] - to_cosine * sines[i]);
    }
    return sum;
}

void banp_full_read_backward(const banp_full_shape *shape, const banp_full_trace *trace, int entry,
                             const double *h, const double *h_deltas, banp_reading deltas,
                             const banp_full_deltas *out) {
    int row = entry / shape->outputs, output = entry % shape->outputs, pairs = shape->pairs;
    int first_loading = shape->loading_at + output * shape->loadings;
    const float *head = trace->head + banp_matrix_size(row, shape->head);
    const float *scales = trace->scales + banp_matrix_size(row, 2 * shape->outputs);
    float *head_deltas = out->head + banp_matrix_size(row, shape->head),
          gain = scales[shape->gain_at + output];
    float to_noise = (float)(deltas.noise * gain * gain * scales[output]), to_gain = 2 * to_noise;
    size_t wave = banp_matrix_size(row, shape->blocks * pairs);
    for (int d = 0; d < shape->loadings; d++) {
        float loading = head[first_loading + d], delta;
        if (d < shape->factors) {
            delta = (float)(h_deltas[shape->first_factor + d] + deltas.mean * head[shape->shift_at + d]);
            head_deltas[shape->shift_at + d] += (float)(deltas.mean * h[shape->first_factor + d]);
        } else {
            delta = block_backward(pairs, trace->cosines + wave, trace->sines + wave,
                                   h_deltas + shape->first_fourier + 2 * pairs * (d - shape->factors),
                                   gain * loading, out->phases + wave);
            wave += (size_t)pairs;
        }
        if (d == 0)
            head_deltas[shape->mean_at + output] += (float)deltas.mean + delta;
        else
            to_gain += gain * loading * delta;
        head_deltas[first_loading + d] += d > 0 ? gain * delta : delta;
    }
    for (int d = shape->first_harmonic; d < shape->first_fourier; d++)
        to_gain += (float)(h[d] * h_deltas[d]);
    head_deltas[output] += to_noise;
    head_deltas[shape->gain_at + output] += to_gain;
}

static void phases_backward(const banp_pass *pass, const banp_full_shape *shape, const banp_full_trace *trace,
                            const banp_full_deltas *deltas) {
    int rows = trace->mlp.input.count, fourier = shape->blocks * shape->pairs;
    size_t stride = banp_padded((size_t)fourier), head_stride = banp_padded((size_t)shape->head);
    const float *frequencies = banp_full_tensor(&pass->member, BANP_FULL_FREQUENCY);
    float *gradient = gradient_of(pass, BANP_FULL_FREQUENCY);
    banp_product to_frequencies = {.m = shape->axes,
                                   .n = fourier,
                                   .k = rows,
                                   .a = trace->head + shape->warp_at,
                                   .a_row = 1,
                                   .a_column = head_stride,
                                   .b = deltas->phases,
                                   .b_stride = stride,
                                   .start = gradient,
                                   .start_stride = stride,
                                   .c = gradient,
                                   .c_stride = stride};
    pass->member.kernels->product(&to_frequencies);
    for (size_t i = 0; i < (size_t)rows; i++) {
        for (size_t a = 0; a < (size_t)shape->axes; a++) {
            float sums[BANP_LANES] = {0};
            for (size_t first = 0; first < stride; first += BANP_LANES)
                for (size_t j = 0; j < BANP_LANES; j++)
                    sums[j] += deltas->phases[i * stride + first + j] * frequencies[a * stride + first + j];
            for (size_t j = 0; j < BANP_LANES; j++)
                deltas->head[i * head_stride + shape->warp_at + a] += sums[j];
        }
    }
}

static void basis_backward(const banp_pass *pass, const banp_full_shape *shape, const banp_full_trace *trace,
                           int tensor, int width, const float *deltas) {
    size_t limit = (size_t)banp_full_term_limit(shape);
    for (int i = 0; i < trace->mlp.input.count; i++)
        pass->member.kernels->linalg->scatter(trace->terms + (size_t)i * limit, trace->term_counts[i],
                                              deltas + banp_matrix_size(i, width), width,
                                              gradient_of(pass, tensor));
}

void banp_full_backward(const banp_pass *pass, const banp_full_shape *shape, const banp_full_trace *trace,
                        const banp_full_deltas *deltas, banp_arena arena) {
    const banp_mlp *mlp = &pass->member.network->mlps[0];
    int rows = trace->mlp.input.count;
    float *hidden_deltas = take_zeros(&arena, rows, shape->hidden),
          *unused_sums = take_zeros(&arena, 1, shape->hidden);
    if (shape->pairs > 0)
        phases_backward(pass, shape, trace, deltas);
    basis_backward(pass, shape, trace, BANP_FULL_TO_HEAD, shape->head, deltas->head);
    banp_mlp_backward(pass, mlp, &trace->mlp, deltas->head, NULL, hidden_deltas, arena);
    pass->member.kernels->activate_backward(mlp->activation, hidden_deltas, trace->hidden, rows,
                                            shape->hidden, unused_sums);
    basis_backward(pass, shape, trace, BANP_FULL_TO_HIDDEN, shape->hidden, hidden_deltas);
}

void banp_full_prior_backward(const banp_pass *pass, const banp_full_shape *shape, int vec,
                              const banp_full_prior *prior, const banp_full_prior *deltas) {
    const float *log_frequency = banp_full_tensor(&pass->member, BANP_FULL_LOG_FREQUENCY);
    float *spectrum = gradient_of(pass, BANP_FULL_SPECTRUM), *decay = gradient_of(pass, BANP_FULL_DECAY);
    size_t stride = banp_padded((size_t)shape->components);
    for (int lane = 0, k = vec * BANP_VEC; lane < BANP_VEC && k < shape->components; lane++, k++) {
        float *scales = gradient_of(pass, BANP_FULL_SCALES) + k;
        float *own = gradient_of(pass, BANP_FULL_VARIANCE) + banp_matrix_size(k, shape->latent);
        float *mean = gradient_of(pass, BANP_FULL_MEAN) + banp_matrix_size(k, shape->latent);
        float factors = 0, fourier = 0, slope = 0, bend = 0;
        for (int d = 0; d < shape->latent; d++) {
            float delta = (float)(deltas->variance[d].lane[lane] *
                                  (prior->variance[d].lane[lane] - BANP_LEAST_VARIANCE));
            spectrum[d] += delta;
            own[d] += delta;
            mean[d] += (float)deltas->mean[d].lane[lane];
            if (d < shape->first_fourier) {
                factors += delta;
                continue;
            }
            fourier += delta;
            slope += delta * log_frequency[d];
            bend += delta * log_frequency[d] * log_frequency[d];
        }
        decay[0] += slope;
        decay[1] += bend;
        scales[BANP_SCALE_FACTORS * stride] += factors;
        scales[BANP_SCALE_FOURIER * stride] += fourier;
        scales[BANP_SCALE_TILT * stride] += slope;
        scales[BANP_SCALE_NOISE * stride] +=
            (float)(deltas->noise.lane[lane] * (prior->noise.lane[lane] - BANP_LEAST_NOISE_FACTOR));
        scales[BANP_SCALE_WEIGHT * stride] += (float)deltas->weight.lane[lane];
    }
}

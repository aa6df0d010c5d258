/* The functions m, h and v of a full-covariance model. */
#include "models/full/full.h"

#include <string.h>

/* Away from the training inputs, a task may drift by this many of the output's stds for each unit of
 * distance. So large a share of that is noise, which no reading elsewhere can explain. */
#define DRIFT_RATE 2.0F
#define DRIFT_NOISE 0.5
/* On the scale of a link the drift levels off here, since a rate follows its exponential. */
#define GREATEST_LINK_DRIFT 0.8

static void expand_points(const banp_member *member, const banp_full_shape *shape, const float *x, int rows,
                          banp_full_trace *trace, banp_arena *arena) {
    size_t limit = (size_t)banp_full_term_limit(shape);
    trace->terms = BANP_TAKE(arena, banp_term, (size_t)rows * limit);
    trace->term_counts = BANP_TAKE(arena, int, rows);
    trace->drift = BANP_TAKE(arena, float, rows);
    for (int i = 0; i < rows; i++, x += shape->inputs) {
        float distance;
        trace->term_counts[i] =
            banp_full_expand(member, shape, x, trace->terms + (size_t)i * limit, &distance);
        trace->drift[i] = DRIFT_RATE * distance * (distance / (1 + distance));
    }
}

/* out[rows, width] += basis · tensor */
static void apply_basis(const banp_member *member, const banp_full_shape *shape, const banp_full_trace *trace,
                        int rows, int tensor, int width, float *out) {
    size_t limit = (size_t)banp_full_term_limit(shape);
    for (int i = 0; i < rows; i++)
        member->kernels->linalg->gather(trace->terms + (size_t)i * limit, trace->term_counts[i],
                                        banp_full_tensor(member, tensor), width,
                                        out + banp_matrix_size(i, width));
}

/* The phases are the warped positions times the frequencies. */
static void make_fourier_features(const banp_member *member, const banp_full_shape *shape, int rows,
                                  banp_full_trace *trace, banp_arena *arena) {
    int fourier = shape->blocks * shape->pairs;
    trace->sines = BANP_TAKE(arena, float, banp_matrix_size(rows, fourier));
    trace->cosines = BANP_TAKE(arena, float, banp_matrix_size(rows, fourier));
    if (fourier == 0)
        return;
    banp_product phases = {.m = rows,
                           .n = fourier,
                           .k = shape->axes,
                           .a = trace->head + shape->warp_at,
                           .a_row = banp_padded((size_t)shape->head),
                           .a_column = 1,
                           .b = banp_full_tensor(member, BANP_FULL_FREQUENCY),
                           .b_stride = banp_padded((size_t)fourier),
                           .c = trace->sines,
                           .c_stride = banp_padded((size_t)fourier)};
    member->kernels->product(&phases);
    member->kernels->sincos(trace->sines, trace->sines, trace->cosines, banp_matrix_size(rows, fourier));
}

banp_full_trace banp_full_forward(const banp_member *member, const banp_full_shape *shape, const float *x,
                                  int rows, banp_arena *arena) {
    const banp_mlp *mlp = &member->network->mlps[0];
    banp_full_trace trace = {.rounding = banp_full_tensor(member, BANP_FULL_ROUNDING),
                             .outputs = member->schema->outputs};
    expand_points(member, shape, x, rows, &trace, arena);
    trace.hidden = BANP_TAKE(arena, float, banp_matrix_size(rows, shape->hidden));
    memset(trace.hidden, 0, banp_matrix_size(rows, shape->hidden) * sizeof(float));
    apply_basis(member, shape, &trace, rows, BANP_FULL_TO_HIDDEN, shape->hidden, trace.hidden);
    member->kernels->activate(mlp->activation, trace.hidden, rows, shape->hidden);
    trace.mlp =
        banp_mlp_forward(member, mlp, banp_padded_rows(trace.hidden, rows, shape->hidden), NULL, arena);
    trace.head = trace.mlp.result;
    apply_basis(member, shape, &trace, rows, BANP_FULL_TO_HEAD, shape->head, trace.head);
    trace.scales = BANP_TAKE(arena, float, banp_matrix_size(rows, 2 * shape->outputs));
    for (int i = 0; i < rows; i++)
        member->kernels->exp(trace.head + banp_matrix_size(i, shape->head),
                             trace.scales + banp_matrix_size(i, 2 * shape->outputs),
                             2 * (size_t)shape->outputs);
    make_fourier_features(member, shape, rows, &trace, arena);
    return trace;
}

static void read_fourier_features(const banp_full_shape *shape, const banp_full_trace *trace, int row,
                                  const float *loadings, double gain, double *h) {
    size_t at = banp_matrix_size(row, shape->blocks * shape->pairs);
    const float *sines = trace->sines + at, *cosines = trace->cosines + at;
    int pairs = shape->pairs;
    for (int b = 0; b < shape->blocks; b++, h += 2 * pairs, sines += pairs, cosines += pairs) {
        double amplitude = gain * loadings[b];
        for (int i = 0; i < pairs; i++) {
            h[i] = amplitude * cosines[i];
            h[pairs + i] = amplitude * sines[i];
        }
    }
}

/* The gain scales the noise and the task's deviation together. The first factor follows the mean instead,
 * since tasks often differ by a multiple. The shifts let inputs such as a dose move a task along the factors.
 */
banp_reading banp_full_read(const banp_full_shape *shape, const banp_full_trace *trace, int row, int output,
                            double *h) {
    const float *head = trace->head + banp_matrix_size(row, shape->head);
    const float *scales = trace->scales + banp_matrix_size(row, 2 * shape->outputs);
    const float *loadings = head + shape->loading_at + output * shape->loadings;
    double gain = scales[shape->gain_at + output], drift = trace->drift[row];
    if (trace->outputs[output].likelihood != BANP_CONTINUOUS)
        drift /= 1 + drift * trace->outputs[output].scale / GREATEST_LINK_DRIFT;
    double stray = DRIFT_NOISE * drift;
    double least = (double)trace->rounding[output] * trace->rounding[output] + BANP_LEAST_NOISE;
    double *factors = h + shape->first_factor;
    banp_reading reading = {head[shape->mean_at + output],
                            gain * gain * scales[output] + stray * stray + least};
    memset(h, 0, (size_t)shape->order * sizeof *h);
    h[output] = 1;
    h[shape->outputs + output] = drift;
    factors[0] = reading.mean;
    for (int d = 0; d < shape->factors; d++) {
        factors[d] += d > 0 ? gain * loadings[d] : loadings[d];
        reading.mean += head[shape->shift_at + d] * factors[d];
    }
    read_fourier_features(shape, trace, row, loadings + shape->factors, gain, h + shape->first_fourier);
    return reading;
}

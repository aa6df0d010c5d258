/* The functions m, h and v of a full-covariance model. */
#include "models/full/edges.h"
#include "models/full/seasons.h"

#include <string.h>

/* Beside a drift's variance, this share of it is noise, which no reading elsewhere can explain. */
#define DRIFT_NOISE 0.25
/* On the scale of a link the std of a doubt levels off here, since a rate follows its exponential. */
#define GREATEST_LINK_DRIFT 0.8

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

static void take_terms(const banp_full_shape *shape, int rows, banp_full_trace *trace, banp_arena *arena) {
    trace->terms = BANP_TAKE(arena, banp_term, rows * banp_full_term_limit(shape));
    trace->term_counts = BANP_TAKE(arena, int, rows);
}

/* From a trace's terms to its head. */
static void run_network(const banp_member *member, const banp_full_shape *shape, int rows,
                        banp_full_trace *trace, banp_arena *arena) {
    const banp_mlp *mlp = &member->network->mlps[0];
    trace->hidden = BANP_TAKE_ZEROED(arena, float, banp_matrix_size(rows, shape->hidden));
    apply_basis(member, shape, trace, rows, BANP_FULL_TO_HIDDEN, shape->hidden, trace->hidden);
    member->kernels->activate(mlp->activation, trace->hidden, rows, shape->hidden);
    trace->mlp =
        banp_mlp_forward(member, mlp, banp_padded_rows(trace->hidden, rows, shape->hidden), NULL, arena);
    trace->head = trace->mlp.result;
    apply_basis(member, shape, trace, rows, BANP_FULL_TO_HEAD, shape->head, trace->head);
}

banp_full_trace banp_full_head_at(const banp_member *member, const banp_full_shape *shape, const float *x,
                                  banp_anchor *anchors, banp_arena *arena) {
    banp_full_trace trace;
    take_terms(shape, 1, &trace, arena);
    *trace.term_counts = banp_full_expand(member, shape, x, anchors, trace.terms);
    run_network(member, shape, 1, &trace, arena);
    return trace;
}

/* For a point past some edges, the head is that at its anchors, plus each axis's carry times the change from
 * the point inside. Returns the sum of the carries, and sets inner[head] to that of their products with the
 * heads inside. */
static banp_carry read_inside(const banp_member *member, const banp_full_shape *shape, const float *edges,
                              const float *x, banp_anchor *anchors, float *inner, banp_arena arena) {
    banp_carry total = {0, 0, 0};
    memset(inner, 0, (size_t)shape->head * sizeof *inner);
    for (int a = 0; a < shape->axes; a++) {
        banp_carry carry = banp_full_carry(member, shape, edges, x, a);
        if (carry.trend == 0 && carry.warp == 0)
            continue;
        banp_arena scratch = arena;
        float edge = anchors[a].z;
        anchors[a].z = carry.inside;
        banp_full_trace trace = banp_full_head_at(member, shape, x, anchors, &scratch);
        anchors[a].z = edge;
        for (int column = 0; column < shape->head; column++)
            inner[column] += banp_carry_of(shape, carry, column) * trace.head[column];
        total.trend += carry.trend;
        total.warp += carry.warp;
    }
    return total;
}

/* The points inside are read first, in memory that the rows take afterwards. So the arena's size does not
 * depend on them. */
static void make_head(const banp_member *member, const banp_full_shape *shape, const float *edges,
                      const float *x, int rows, banp_full_trace *trace, banp_arena *arena) {
    int limit = banp_full_term_limit(shape), doubts = shape->outputs * (shape->drifts + 1);
    banp_anchor *anchors = BANP_TAKE(arena, banp_anchor, rows * shape->axes);
    banp_carry *carries = BANP_TAKE_ZEROED(arena, banp_carry, rows);
    float *inner = BANP_TAKE(arena, float, rows * shape->head);
    for (int i = 0; i < rows; i++)
        if (banp_full_anchor(member, shape, edges, x + i * shape->inputs, anchors + i * shape->axes))
            carries[i] = read_inside(member, shape, edges, x + i * shape->inputs, anchors + i * shape->axes,
                                     inner + i * shape->head, *arena);
    take_terms(shape, rows, trace, arena);
    trace->doubt = BANP_TAKE(arena, float, rows *doubts);
    trace->doubtful = BANP_TAKE(arena, bool, rows);
    for (int i = 0; i < rows; i++, x += shape->inputs, anchors += shape->axes) {
        trace->term_counts[i] = banp_full_expand(member, shape, x, anchors, trace->terms + i * limit);
        trace->doubtful[i] = banp_full_doubt(member, shape, x, anchors, trace->doubt + i * doubts);
    }
    run_network(member, shape, rows, trace, arena);
    for (int i = 0; i < rows; i++, inner += shape->head) {
        float *head = trace->head + banp_matrix_size(i, shape->head);
        for (int column = 0; (carries[i].trend != 0 || carries[i].warp != 0) && column < shape->head;
             column++)
            head[column] += banp_carry_of(shape, carries[i], column) * head[column] - inner[column];
    }
}

banp_full_trace banp_full_forward_within(const banp_member *member, const banp_full_shape *shape,
                                         const float *edges, const float *x, int rows, banp_arena *arena) {
    banp_full_trace trace = {.rounding = banp_full_tensor(member, BANP_FULL_ROUNDING),
                             .outputs = member->schema->outputs};
    make_head(member, shape, edges, x, rows, &trace, arena);
    trace.scales = BANP_TAKE(arena, float, banp_matrix_size(rows, 2 * shape->outputs));
    trace.harmonics = BANP_TAKE(arena, float, rows * shape->harmonics);
    for (int i = 0; i < rows; i++) {
        member->kernels->exp(trace.head + banp_matrix_size(i, shape->head),
                             trace.scales + banp_matrix_size(i, 2 * shape->outputs),
                             2 * (size_t)shape->outputs);
        if (shape->harmonics)
            banp_full_harmonics(member, shape, x + i * shape->inputs, trace.harmonics + i * shape->harmonics);
    }
    make_fourier_features(member, shape, rows, &trace, arena);
    return trace;
}

banp_full_trace banp_full_forward(const banp_member *member, const banp_full_shape *shape, const float *x,
                                  int rows, banp_arena *arena) {
    return banp_full_forward_within(member, shape, banp_full_tensor(member, BANP_FULL_EDGES), x, rows, arena);
}

banp_reading banp_full_read_doubt(const banp_full_shape *shape, const banp_column *column, const float *doubt,
                                  int output, double *h) {
    doubt += output * (shape->drifts + 1);
    banp_reading added = {0, 0, 0};
    for (int d = 0; d <= shape->drifts; d++) {
        double std = sqrt(fmin(doubt[d], 1e30));
        if (column->likelihood != BANP_CONTINUOUS)
            std /= 1 + std * column->scale / GREATEST_LINK_DRIFT;
        if (d < shape->drifts)
            h[(1 + d) * shape->outputs + output] = std;
        else
            added.doubt = std * std;
        added.noise += (d == shape->drifts                 ? 1
                        : d < banp_full_edge_drifts(shape) ? DRIFT_NOISE
                                                           : 0) *
                       std * std;
    }
    return added;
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
    double gain = scales[shape->gain_at + output];
    double least = (double)trace->rounding[output] * trace->rounding[output] + BANP_LEAST_NOISE;
    double *factors = h + shape->first_factor;
    memset(h, 0, (size_t)shape->order * sizeof *h);
    h[output] = 1;
    banp_reading reading =
        trace->doubtful[row]
            ? banp_full_read_doubt(shape, &trace->outputs[output],
                                   trace->doubt + row * shape->outputs * (shape->drifts + 1), output, h)
            : (banp_reading){0, 0, 0};
    reading.mean = head[shape->mean_at + output];
    reading.noise += gain * gain * scales[output] + least;
    for (int d = 0; d < shape->harmonics; d++)
        h[shape->first_harmonic + output % shape->blocks * shape->harmonics + d] =
            gain * trace->harmonics[row * shape->harmonics + d];
    factors[0] = reading.mean;
    for (int d = 0; d < shape->factors; d++) {
        factors[d] += d > 0 ? gain * loadings[d] : loadings[d];
        reading.mean += head[shape->shift_at + d] * factors[d];
    }
    read_fourier_features(shape, trace, row, loadings + shape->factors, gain, h + shape->first_fourier);
    return reading;
}

/* The kernels that only training needs. */
#include "kernels/simd/activation.h"
#include "kernels/simd/adam.h"

enum { SLOPE_ROWS = 4 };

INLINE void slope_rows(banp_activation activation, float *deltas, const float *outputs, int rows, int width,
                       float *sums) {
    size_t stride = banp_padded((size_t)width);
    for (int j = 0; j < width; j += LANES) {
        vector sum = splat(0);
        UNROLL for (int i = 0; i < rows; i++) {
            size_t at = i * stride + j;
            vector delta = through_slope(activation, load(deltas + at), load(outputs + at));
            store(deltas + at, delta);
            sum += delta;
        }
        store(sums + j, load(sums + j) + sum);
    }
}

INLINE void slope_all(banp_activation activation, float *deltas, const float *outputs, int rows, int width,
                      float *sums) {
    size_t stride = banp_padded((size_t)width);
    int i = 0;
    for (; i + SLOPE_ROWS <= rows; i += SLOPE_ROWS)
        slope_rows(activation, deltas + i * stride, outputs + i * stride, SLOPE_ROWS, width, sums);
    for (; i < rows; i++)
        slope_rows(activation, deltas + i * stride, outputs + i * stride, 1, width, sums);
}

void BANP_KERNEL(banp_activate_backward)(banp_activation activation, float *deltas, const float *outputs,
                                         int rows, int width, float *sums) {
    if (activation == BANP_TANH)
        slope_all(BANP_TANH, deltas, outputs, rows, width, sums);
    else if (activation == BANP_RELU)
        slope_all(BANP_RELU, deltas, outputs, rows, width, sums);
    else
        slope_all(BANP_ELU, deltas, outputs, rows, width, sums);
}

/* Transposes a square of LANES rows. A round interleaves the first half of the rows with the second, which
 * rotates the bits of an element's index by one; log₂ LANES rounds swap row and column. */
INLINE void transpose_square(vector *square) {
    UNROLL for (int round = 1; round < LANES; round *= 2) {
        vector next[LANES + 1];
        UNROLL for (int i = 0; i < LANES / 2; i++) interleave(square[i], square[i + LANES / 2], next + 2 * i);
        UNROLL for (int i = 0; i < LANES; i++) square[i] = next[i];
    }
}

void BANP_KERNEL(banp_transpose)(const float *in, int rows, int columns, float *out, size_t out_stride) {
    size_t stride = banp_padded((size_t)columns);
    for (int row = 0; row < rows; row += LANES)
        for (int column = 0; column < columns; column += LANES) {
            vector square[LANES];
            UNROLL for (int i = 0; i < LANES; i++) square[i] =
                row + i < rows ? load(in + (row + i) * stride + column) : splat(0);
            transpose_square(square);
            UNROLL for (int i = 0; i < LANES; i++) if (column + i < columns)
                store(out + (column + i) * out_stride + row, square[i]);
        }
}

float BANP_KERNEL(banp_sum_parts)(float *parts, size_t stride, int part_count, size_t count) {
    vector squares = splat(0);
    for (size_t i = 0; i < count; i += LANES) {
        vector sum = load(parts + i);
        for (int part = 1; part < part_count; part++)
            sum += load(parts + part * stride + i);
        store(parts + i, sum);
        squares += sum * sum;
    }
    return sum_lanes(squares);
}

void BANP_KERNEL(banp_adam)(const banp_adam_step *step, const float *gradient, float *mean, float *square,
                            float *weights, size_t count) {
    const banp_adam_step s = *step;
    for (size_t i = 0; i < count; i += LANES) {
        vector size,
            slope = adam_moments(&s, s.gradient_scale * load(gradient + i), mean + i, square + i, &size);
        store(weights + i, load(weights + i) - s.rate * slope / size);
    }
}

/* Matrix products. The layers are small enough to stay in cache, so nothing is packed: a tile of C sits in
 * registers while rows of B stream past broadcast elements of A. */
#include "kernels/simd/simd.h"
#include "kernels/simd/vector.h"

/* A tile is TILE_ROWS by up to TILE_UNITS units of columns. With AVX-512 a unit is half a vector, since on
 * some processors half a vector takes half the time, and few widths are multiples of 16. */
#if BANP_VECTOR_BYTES == 64
enum { TILE_ROWS = 6, TILE_VECTORS = 4, UNITS_PER_VECTOR = 2 };
typedef __m256 half_vector;
#define load_half _mm256_loadu_ps
#define lower_half _mm512_castps512_ps256
#define widen_half _mm512_zextps256_ps512
#else
enum { TILE_ROWS = LANES == 8 ? 6 : 4, TILE_VECTORS = LANES == 8 ? 2 : 4, UNITS_PER_VECTOR = 1 };
typedef vector half_vector;
#define load_half load
#define lower_half(value) (value)
#define widen_half(value) (value)
#endif
enum { UNIT = LANES / UNITS_PER_VECTOR, TILE_UNITS = TILE_VECTORS * UNITS_PER_VECTOR };

/* `rows` and `units` are constants wherever this is inlined, so its inner loops unroll into registers. */
INLINE void multiply_tile(const banp_product *product, size_t row, size_t column, int rows, int units) {
    const int vectors = units / UNITS_PER_VECTOR, half = units % UNITS_PER_VECTOR;
    const size_t a_row = product->a_row, a_column = product->a_column, b_stride = product->b_stride;
    static const float zeros[TILE_VECTORS * LANES] = {0};
    const size_t start_stride = product->start ? product->start_stride : 0;
    const float *start = product->start ? product->start + row * start_stride + column : zeros;
    vector sums[TILE_ROWS][TILE_VECTORS];
    half_vector tails[TILE_ROWS];
    UNROLL for (int i = 0; i < rows; i++, start += start_stride) {
        UNROLL for (int j = 0; j < vectors; j++) sums[i][j] = load(start + j * LANES);
        tails[i] = load_half(half ? start + vectors * LANES : zeros);
    }
    const float *a = product->a + row * a_row, *b = product->b + column;
    for (int p = product->k; p > 0; p--, a += a_column, b += b_stride) {
        UNROLL for (int i = 0; i < rows; i++) {
            vector factor = splat(a[i * a_row]);
            UNROLL for (int j = 0; j < vectors; j++) sums[i][j] += factor * load(b + j * LANES);
            if (half)
                tails[i] += lower_half(factor) * load_half(b + vectors * LANES);
        }
    }
    const size_t c_stride = product->c_stride;
    float *c = product->c + row * c_stride + column;
    UNROLL for (int i = 0; i < rows; i++, c += c_stride) {
        UNROLL for (int j = 0; j < vectors; j++) store(c + j * LANES, sums[i][j]);
        if (half)
            store(c + vectors * LANES, widen_half(tails[i]));
    }
}

INLINE void multiply_panel(const banp_product *product, size_t column, int units) {
    size_t row = 0, rows = (size_t)product->m;
#ifndef BANP_INFERENCE_ONLY /* a device takes one point at a time, and has little room for code */
    for (; rows - row >= TILE_ROWS; row += TILE_ROWS)
        multiply_tile(product, row, column, TILE_ROWS, units);
    for (; rows - row >= 2; row += 2)
        multiply_tile(product, row, column, 2, units);
#endif
    for (; row < rows; row++)
        multiply_tile(product, row, column, 1, units);
}

static void multiply_panel_of(const banp_product *product, size_t column, int units) {
    if (units == TILE_UNITS)
        multiply_panel(product, column, TILE_UNITS);
    else if (TILE_UNITS > 7 && units == 7)
        multiply_panel(product, column, 7);
    else if (TILE_UNITS > 6 && units == 6)
        multiply_panel(product, column, 6);
    else if (TILE_UNITS > 5 && units == 5)
        multiply_panel(product, column, 5);
    else if (TILE_UNITS > 4 && units == 4)
        multiply_panel(product, column, 4);
    else if (TILE_UNITS > 3 && units == 3)
        multiply_panel(product, column, 3);
    else if (TILE_UNITS > 2 && units == 2)
        multiply_panel(product, column, 2);
    else
        multiply_panel(product, column, 1);
}

void BANP_KERNEL(banp_product)(const banp_product *product) {
    int left = (product->n + UNIT - 1) / UNIT;
    for (size_t column = 0; left > 0;) {
        int units = BANP_MIN(left, TILE_UNITS);
        if (TILE_UNITS == 8 && left > 8 && left < 12)
            units = 6; /* two middling panels beat a wide one and a sliver */
        multiply_panel_of(product, column, units);
        column += (size_t)units * UNIT;
        left -= units;
    }
}

enum { DOT_ROWS = 4 };

INLINE void dot_rows(const banp_product *product, size_t row, int rows) {
    const float *a = product->a + row * product->a_row;
    float *c = product->c + row * product->c_stride;
    UNROLL for (int i = 0; i < rows; i++) store(c + i * product->c_stride, splat(0));
    for (int j = 0; j < product->n; j++) {
        const float *b = product->b + j * product->b_stride;
        vector sums[DOT_ROWS];
        UNROLL for (int i = 0; i < rows; i++) sums[i] = splat(0);
        for (int p = 0; p < product->k; p += LANES) {
            UNROLL for (int i = 0; i < rows; i++) sums[i] += load(a + i * product->a_row + p) * load(b + p);
        }
        UNROLL for (int i = 0; i < rows; i++) c[i * product->c_stride + j] =
            product->start[j] + sum_lanes(sums[i]);
    }
}

void BANP_KERNEL(banp_dots)(const banp_product *product) {
    const banp_product copy = *product; /* which the stores cannot alias */
    size_t row = 0, rows = (size_t)copy.m;
    for (; rows - row >= DOT_ROWS; row += DOT_ROWS)
        dot_rows(&copy, row, DOT_ROWS);
    for (; row < rows; row++)
        dot_rows(&copy, row, 1);
}

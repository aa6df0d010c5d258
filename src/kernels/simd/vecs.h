/* Tiles of arithmetic on vecs. A vector holds SLICE lanes of a vec, and `at` names the first of them. */
#ifndef BANP_KERNELS_SIMD_VECS_H
#define BANP_KERNELS_SIMD_VECS_H

#include "kernels/linalg.h"
#include "kernels/simd/vector.h"

#if BANP_VECTOR_BYTES > 4
typedef double slice __attribute__((vector_size(BANP_VECTOR_BYTES)));
#else
typedef double slice;
#endif
enum { SLICE = sizeof(slice) / sizeof(double), TILE = BANP_TILE };

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared */
#define EACH_SLICE(at) for (int at = 0; (at) < BANP_VEC; (at) += SLICE)
#define EACH(i, count) UNROLL for (int i = 0; (i) < (count); (i)++)
/* NOLINTEND(bugprone-macro-parentheses) */

INLINE slice spread_out(double value) {
    slice zero = {0};
    return value - zero;
}

INLINE slice get(const banp_vec *from, int at) {
    slice value;
    memcpy(&value, from->lane + at, sizeof value);
    return value;
}

INLINE void put(banp_vec *to, int at, slice value) {
    memcpy(to->lane + at, &value, sizeof value);
}

INLINE void add_to(banp_vec *to, int at, slice value) {
    put(to, at, get(to, at) + value);
}

INLINE double sum_slice(slice value) {
#if BANP_VECTOR_BYTES == 64
    return _mm512_reduce_add_pd(value);
#elif BANP_VECTOR_BYTES == 32
    return (value[0] + value[2]) + (value[1] + value[3]);
#elif BANP_VECTOR_BYTES == 16
    return value[0] + value[1];
#else
    return value;
#endif
}

INLINE slice root_of(slice value) {
#if BANP_VECTOR_BYTES == 64
    return _mm512_sqrt_pd(value);
#elif BANP_VECTOR_BYTES == 32
    return _mm256_sqrt_pd(value);
#elif BANP_VECTOR_BYTES == 16
    return vsqrtq_f64(value);
#else
    return sqrt(value);
#endif
}

/* tile[r][q] −= Σ_k a[r, k] b[q, k], over k = first .. end − 1 and `count` rows of a. */
INLINE void subtract_dots(slice tile[TILE][TILE], int count, const banp_vec *a, int a_stride,
                          const banp_vec *b, int b_stride, int first, int end, int at) {
    for (int k = first; k < end; k++) {
        EACH(r, count) {
            slice left = get(a + r * a_stride + k, at);
            EACH(q, TILE) tile[r][q] -= left * get(b + q * b_stride + k, at);
        }
    }
}

/* Forward substitution in columns first .. end − 1 of `count` ≤ TILE rows that are 0 before `first`. */
INLINE void substitute(const banp_vec *factor, banp_vec *rows, int stride, int count, int first, int end,
                       int at) {
    for (int j = first; j < end; j += TILE) {
        const banp_vec *known = factor + banp_packed_row(j);
        int length = j + TILE;
        slice tile[TILE][TILE];
        EACH(r, count) EACH(q, TILE) tile[r][q] = get(rows + r * stride + j + q, at);
        subtract_dots(tile, count, rows, stride, known, length, first, j, at);
        EACH(q, TILE) EACH(r, count) {
            EACH(p, q) tile[r][q] -= tile[r][p] * get(known + q * length + j + p, at);
            tile[r][q] *= get(known + q * length + j + q, at);
            put(rows + r * stride + j + q, at, tile[r][q]);
        }
    }
}

/* Factors a packed matrix in place, and gives log det L. False unless every lane is positive definite. */
bool BANP_KERNEL(banp_cholesky)(banp_vec *matrix, int order, banp_vec *log_root);
void BANP_KERNEL(banp_solve)(const banp_vec *factor, int order, banp_vec *rows, int count, int first);

bool BANP_KERNEL(banp_evidence)(banp_evidence *evidence, banp_vec *work);
void BANP_KERNEL(banp_leave_one_out)(const banp_evidence *evidence, banp_vec *alpha, banp_vec *diagonal,
                                     banp_vec *work);
void BANP_KERNEL(banp_evidence_backward)(const banp_evidence *evidence, const banp_vec *weight,
                                         const banp_vec *precision, const banp_evidence_deltas *deltas,
                                         banp_vec *work);
void BANP_KERNEL(banp_variational)(const banp_variational_step *step, size_t count);

#endif

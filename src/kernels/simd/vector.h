/* A vector of floats as wide as the instruction set allows, in GCC's vector extensions. For plain code it is
 * one float, and the kernels are then standard C99. */
#ifndef BANP_KERNELS_SIMD_VECTOR_H
#define BANP_KERNELS_SIMD_VECTOR_H

#include "kernels/kernels.h"

#include <string.h>

#ifndef BANP_VECTOR_BYTES
#define BANP_VECTOR_BYTES 4
#endif
enum { LANES = BANP_VECTOR_BYTES / 4 };

#if BANP_VECTOR_BYTES > 4
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
typedef float vector __attribute__((vector_size(BANP_VECTOR_BYTES)));
typedef int32_t integers __attribute__((vector_size(BANP_VECTOR_BYTES)));
typedef uint32_t words __attribute__((vector_size(BANP_VECTOR_BYTES)));
/* All ones where a < b. */
#define LESS(a, b) ((words)((a) < (b)))
#define CONVERT(value, type) __builtin_convertvector(value, type)
#else
#define INLINE static inline
#define UNROLL
typedef float vector;
typedef int32_t integers;
typedef uint32_t words;
#define LESS(a, b) ((a) < (b) ? UINT32_MAX : 0)
#define CONVERT(value, type) ((type)(value))
#endif

/* The few operations that the extensions cannot spell. minimum and maximum pass on a NaN in `b`. */
#if BANP_VECTOR_BYTES == 64
#include <immintrin.h>
#define minimum _mm512_min_ps
#define maximum _mm512_max_ps
#define square_root _mm512_sqrt_ps
#elif BANP_VECTOR_BYTES == 32
#include <immintrin.h>
#define minimum _mm256_min_ps
#define maximum _mm256_max_ps
#define square_root _mm256_sqrt_ps
#elif BANP_VECTOR_BYTES == 16
#include <arm_neon.h>
#define minimum vminq_f32
#define maximum vmaxq_f32
#define square_root vsqrtq_f32
#else
#define minimum BANP_MIN
#define maximum BANP_MAX
#define square_root sqrtf
#endif

INLINE vector splat(float value) {
    vector zero = {0};
    return value - zero;
}

INLINE vector load(const float *from) {
    vector value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store(float *to, vector value) {
    memcpy(to, &value, sizeof value);
}

INLINE words bits_of(vector value) {
    words bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE vector from_bits(words bits) {
    vector value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

INLINE vector blend(words mask, vector where_set, vector elsewhere) {
    return from_bits((bits_of(where_set) & mask) | (bits_of(elsewhere) & ~mask));
}

/* 0, 1, 2, … */
INLINE vector lane_numbers(void) {
    static const float numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(numbers);
}

/* a0 b0 a1 b1 … in out[0] and out[1] */
INLINE void interleave(vector a, vector b, vector *out) {
#if BANP_VECTOR_BYTES == 64
    const integers low = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    out[0] = _mm512_permutex2var_ps(a, (__m512i)low, b);
    out[1] = _mm512_permutex2var_ps(a, (__m512i)(low + 8), b);
#elif BANP_VECTOR_BYTES == 32
    out[0] = _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x20);
    out[1] = _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x31);
#elif BANP_VECTOR_BYTES == 16
    out[0] = vzip1q_f32(a, b);
    out[1] = vzip2q_f32(a, b);
#else
    out[0] = a;
    out[1] = b;
#endif
}

INLINE float sum_lanes(vector value) {
#if BANP_VECTOR_BYTES == 64
    return _mm512_reduce_add_ps(value);
#elif BANP_VECTOR_BYTES == 32
    __m128 half = _mm256_castps256_ps128(value) + _mm256_extractf128_ps(value, 1);
    half += _mm_movehl_ps(half, half);
    return half[0] + half[1];
#elif BANP_VECTOR_BYTES == 16
    return vaddvq_f32(value);
#else
    return value;
#endif
}

#endif

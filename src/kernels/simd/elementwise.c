/* Functions of each element of an array. */
#include "kernels/simd/activation.h"
#include "kernels/simd/simd.h"

INLINE void activate_all(banp_activation activation, float *values, int rows, int width) {
    size_t stride = banp_padded((size_t)width);
    for (int i = 0; i < rows; i++, values += stride)
        for (int j = 0; j < width; j += LANES)
            store(values + j, activated(activation, load(values + j)));
}

void BANP_KERNEL(banp_activate)(banp_activation activation, float *values, int rows, int width) {
    if (activation == BANP_TANH)
        activate_all(BANP_TANH, values, rows, width);
    else if (activation == BANP_RELU)
        activate_all(BANP_RELU, values, rows, width);
    else
        activate_all(BANP_ELU, values, rows, width);
}

void BANP_KERNEL(banp_exp)(const float *in, float *out, size_t count) {
    for (size_t i = 0; i < count; i += LANES)
        store(out + i, vector_exp(load(in + i)));
}

void BANP_KERNEL(banp_log)(const float *in, float *out, size_t count) {
    for (size_t i = 0; i < count; i += LANES)
        store(out + i, vector_log(load(in + i)));
}

void BANP_KERNEL(banp_sincos)(const float *turns, float *sines, float *cosines, size_t count) {
    for (size_t i = 0; i < count; i += LANES) {
        vector sine, cosine;
        vector_sincos(load(turns + i), &sine, &cosine);
        store(sines + i, sine);
        store(cosines + i, cosine);
    }
}

/* MurmurHash3's finaliser. */
INLINE words scramble(words bits) {
    bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
    return bits ^ (bits >> 16);
}

/* Uniform on (0, 1], as a function of a key and a counter. */
INLINE vector uniform_at(uint64_t key, words counter) {
    words bits = scramble(scramble(counter + (uint32_t)key) ^ (uint32_t)(key >> 32));
    return (CONVERT((integers)(bits >> 1), vector) + 0.5F) * 0x1p-31F;
}

/* Box and Muller's transform. Element i depends on i and the stream, but not on the width of a vector. */
void BANP_KERNEL(banp_normal)(banp_random *random, float *out, size_t count) {
    uint64_t radius_key = banp_random_bits(random), angle_key = banp_random_bits(random);
    words counter = (words)CONVERT(lane_numbers(), integers);
    for (size_t i = 0; i < count; i += LANES, counter += (uint32_t)LANES) {
        vector sine, cosine;
        vector_sincos(uniform_at(angle_key, counter), &sine, &cosine);
        store(out + i, square_root(-2 * vector_log(uniform_at(radius_key, counter))) * cosine);
    }
}

/* Elementary functions of a vector, each good to a few units in the last place. */
#ifndef BANP_KERNELS_SIMD_ELEMENTARY_H
#define BANP_KERNELS_SIMD_ELEMENTARY_H

#include "kernels/simd/vector.h"

/* Adding 1.5 · 2²³ rounds a float to an integer, which the low bits then hold. */
#define ROUNDER 12582912.0F

INLINE vector clamp(vector x, float limit) {
    vector below = minimum(splat(limit), x);
    return maximum(splat(-limit), below);
}

/* x P(x²) / Q(x²), fitted for the least relative error (1.5e-7) on |x| ≤ 8. */
INLINE vector vector_tanh(vector x) {
    x = clamp(x, 8);
    vector u = x * x;
    vector p = ((u + 258.217784F) * u + 11310.0921F) * u + 87501.0401F;
    vector q = (((0.0215183808F * u + 20.8838164F) * u + 2083.88647F) * u + 40477.0067F) * u + 87501.0528F;
    return x * p / q;
}

/* 2ⁿ exp(r), with x = n log 2 + r and Taylor's series for exp(r). */
INLINE vector vector_exp(vector x) {
    x = clamp(x, 85);
    vector shifted = x * 1.44269504F + ROUNDER, n = shifted - ROUNDER;
    vector r = x - n * 0.693359375F + n * 2.12194440e-4F;
    vector series = (((r * (1.0F / 720) + 1.0F / 120) * r + 1.0F / 24) * r + 1.0F / 6) * r + 0.5F;
    return ((series * r + 1) * r + 1) * from_bits((bits_of(shifted) + 127) << 23);
}

/* n log 2 + 2 atanh((m − 1) / (m + 1)), with x = 2ⁿ m and m between √½ and √2. */
INLINE vector vector_log(vector x) {
    words biased = (bits_of(x) + 0x004afb0d) >> 23;
    vector n = from_bits(biased + bits_of(splat(ROUNDER))) - (ROUNDER + 127);
    vector m = from_bits(bits_of(x) - ((biased - 127) << 23));
    vector s = (m - 1) / (m + 1), u = s * s;
    vector series = (((u * (2.0F / 9) + 2.0F / 7) * u + 2.0F / 5) * u + 2.0F / 3) * u + 2;
    return n * 0.693147181F + s * series + 0 * x; /* the last term passes on a NaN */
}

/* Taylor's series at half the reduced angle, then the double-angle formulas. */
INLINE void vector_sincos(vector turns, vector *sine, vector *cosine) {
    vector shifted = turns + ROUNDER;
    vector a = (turns - (shifted - ROUNDER)) * (float)BANP_PI, u = a * a;
    vector s = ((u * (-1.0F / 39916800) + 1.0F / 362880) * u - 1.0F / 5040) * u + 1.0F / 120;
    s = ((s * u - 1.0F / 6) * u + 1) * a;
    vector c = ((u * (1.0F / 479001600) - 1.0F / 3628800) * u + 1.0F / 40320) * u - 1.0F / 720;
    c = ((c * u + 1.0F / 24) * u - 0.5F) * u + 1;
    *sine = 2 * s * c;
    *cosine = c * c - s * s;
}

#endif

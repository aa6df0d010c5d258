/* Readings that are known only to lie below or above a limit. */
#ifndef BANP_LIKELIHOOD_CENSORING_H
#define BANP_LIKELIHOOD_CENSORING_H

#include "likelihood/mixture.h"

/* Conditions f ~ N(mean, variance) on side · (f + ε − limit) > 0, where ε ~ N(0, noise). */
banp_tilted banp_censored_tilt(double limit, int side, double mean, double variance, double noise);

/* A standardised reading as a float. A limit lies past every exact value, which is at most
 * BANP_STANDARD_LIMIT: its size is kept above 2⁻²⁰ and multiplied by 2⁴⁵ if the reading is below it, or by
 * 2⁸⁶. */
static inline float banp_pack_reading(float z, int side) {
    return side == 0 ? z : copysignf(fmaxf(fabsf(z), 0x1p-20F), z) * (side < 0 ? 0x1p45F : 0x1p86F);
}

static inline int banp_unpack_reading(float packed, double *z) {
    int side = fabsf(packed) >= 0x1p66F ? 1 : fabsf(packed) >= 0x1p25F ? -1 : 0;
    *z = packed * (side == 0 ? 1 : side < 0 ? 0x1p-45 : 0x1p-86);
    return side;
}

#endif

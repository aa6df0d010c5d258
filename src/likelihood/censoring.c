#include "likelihood/censoring.h"

/* A censored value has its side as its sign, then these bits, then the first 55 bits of its limit. */
#define MARK UINT64_C(0x7f00000000000000)
#define LIMIT_BITS UINT64_C(0x007fffffffffffff)
enum { DROPPED_BITS = 9 };

static double censor(double limit, double side) {
    uint64_t bits;
    if (!isfinite(limit))
        return limit;
    memcpy(&bits, &limit, sizeof bits);
    bits = MARK | (bits + (1U << (DROPPED_BITS - 1))) >> DROPPED_BITS;
    memcpy(&limit, &bits, sizeof bits);
    return side * limit;
}

double banp_below(double limit) {
    return censor(limit, -1);
}

double banp_above(double limit) {
    return censor(limit, 1);
}

int banp_censoring(double value, double *limit) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int side = (bits & ~LIMIT_BITS) << 1 != MARK << 1 ? 0 : value < 0 ? -1 : 1;
    bits <<= side ? DROPPED_BITS : 0;
    if (limit)
        memcpy(limit, &bits, sizeof bits);
    return side;
}

/* With z = side · (mean − limit) / std and r = φ(z) / Φ(z), the evidence is Φ(z), the mean moves by r stds
 * and the variance shrinks by r (r + z), each times f's share of the variance. */
banp_tilted banp_censored_tilt(double limit, int side, double mean, double variance, double noise) {
    double total = variance + noise, std = sqrt(total), z = side * (mean - limit) / std, ratio, shrink,
           log_mass;
    if (z > -20) {
        double mass = banp_normal_cdf(z);
        ratio = exp(-0.5 * z * z - BANP_HALF_LOG_2PI) / mass;
        shrink = ratio * (ratio + z);
        log_mass = log(mass);
    } else { /* the series in 1 / z */
        ratio = -z - (1 - (2 - 10 / (z * z)) / (z * z)) / z;
        shrink = 1 - (1 - 6 / (z * z)) / (z * z);
        log_mass = -0.5 * z * z - BANP_HALF_LOG_2PI - log(ratio);
    }
    banp_tilted tilted = {log_mass, mean + side * ratio * variance / std,
                          variance * (noise + variance * (1 - shrink)) / total};
    return tilted;
}

/* Counter-based random streams (SplitMix64). A stream is named by a seed and an index, so no result depends
 * on which thread draws it. */
#ifndef BANP_BASE_RANDOM_H
#define BANP_BASE_RANDOM_H

#include "base/numbers.h"

#include <stdint.h>

typedef struct banp_random {
    uint64_t counter;
} banp_random;

static inline uint64_t banp_random_bits(banp_random *random) {
    uint64_t bits = random->counter += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* The seed of child `index` of `seed`. */
static inline uint64_t banp_seed_split(uint64_t seed, uint64_t index) {
    banp_random random = {seed};
    random.counter = banp_random_bits(&random) ^ index;
    return banp_random_bits(&random);
}

static inline banp_random banp_random_stream(uint64_t seed, uint64_t index) {
    banp_random random = {banp_seed_split(seed, index)};
    return random;
}

/* Uniform on the open interval (0, 1). */
static inline double banp_random_uniform(banp_random *random) {
    return ((double)(int64_t)(banp_random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* Uniform on 0 .. count − 1. */
static inline size_t banp_random_below(banp_random *random, size_t count) {
    return (size_t)(banp_random_uniform(random) * (double)count);
}

/* One standard normal, by Box and Muller. The kernels' `normal` fills an array much faster. */
static inline double banp_random_normal(banp_random *random) {
    double radius = sqrt(-2 * log(banp_random_uniform(random)));
    return radius * cos(2 * BANP_PI * banp_random_uniform(random));
}

/* Moves a uniform choice of `chosen` of the `count` items, in random order, to the front. */
static inline void banp_random_choose(banp_random *random, size_t *items, size_t count, size_t chosen) {
    for (size_t i = 0; i < chosen; i++) {
        size_t other = i + banp_random_below(random, count - i), item = items[other];
        items[other] = items[i];
        items[i] = item;
    }
}

#endif

/* The random numbers of one generated task. */
#ifndef BANP_SYNTHETIC_FAMILY_RANDOM_H
#define BANP_SYNTHETIC_FAMILY_RANDOM_H

#include "kernels/kernels.h"

/* Normals are made a buffer at a time, by the vector kernel. */
typedef struct banp_dice {
    banp_random random;
    const banp_kernels *kernels;
    size_t left;
    float normals[256];
} banp_dice;

static inline banp_dice banp_dice_start(uint64_t seed) {
    banp_dice dice = {.random = banp_random_stream(seed, 0), .kernels = banp_kernels_best()};
    return dice;
}

static inline double banp_dice_uniform(banp_dice *dice, double low, double high) {
    return low + (high - low) * banp_random_uniform(&dice->random);
}

static inline double banp_dice_normal(banp_dice *dice) {
    if (dice->left == 0) {
        dice->left = BANP_COUNT(dice->normals);
        dice->kernels->normal(&dice->random, dice->normals, dice->left);
    }
    return dice->normals[--dice->left];
}

#endif

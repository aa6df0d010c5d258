/* Tasks of one group. A task's *level* in an output is u = h̄ᵀ z, with h̄ the mean of h over training. The
 * share ρ of its prior variance belongs to the group, so siblings act on a task as one more reading of u. */
#ifndef BANP_MODELS_FULL_LEVELS_H
#define BANP_MODELS_FULL_LEVELS_H

#include "likelihood/site.h"
#include "models/full/full.h"

/* A row of BANP_FULL_LEVELS: ρ, which is 0 without groups; u's prior; the prior's mean factor on v; and h̄. */
enum { BANP_LEVEL_SHARE, BANP_LEVEL_MEAN, BANP_LEVEL_VARIANCE, BANP_LEVEL_NOISE, BANP_LEVEL_H };

static inline size_t banp_full_level_row(const banp_network *network, const banp_full_shape *shape,
                                         int output) {
    return network->slots[BANP_FULL_LEVELS] + banp_matrix_size(output, BANP_LEVEL_H + shape->latent);
}

/* The mean and the variance of u under a factored posterior. */
banp_site banp_full_level(const banp_member *member, const void *factored, int output, banp_arena arena);

/* What a task's readings say of u, less its prior mean, as one Gaussian reading. Its variance may be
 * infinite. */
banp_site banp_full_level_site(const banp_member *member, const void *factored, int output, banp_arena arena);

/* The functions of banp_method_full. */
void banp_full_lend(const banp_member *member, const void *factored, double *evidence, banp_arena arena);
void banp_full_borrow(const banp_member *member, const double *evidence, double *stats, banp_arena arena);

#endif

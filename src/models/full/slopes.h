/* The derivatives of the default model's prediction by its inputs, in forward mode. */
#ifndef BANP_MODELS_FULL_SLOPES_H
#define BANP_MODELS_FULL_SLOPES_H

#include "models/full/full.h"

/* The network at a point, and how it changes along a direction. */
typedef struct banp_full_motion {
    banp_full_trace trace;
    float *head, *harmonics, *phases; /* derivatives; the last in radians */
    /* The doubt is a table of straight pieces, so its slope is a difference: a `step` ahead less one behind.
     */
    float step, *doubts[2], positions[2];
} banp_full_motion;

/* motion.c */
banp_full_motion banp_full_move(const banp_member *member, const banp_full_shape *shape, const float *x,
                                const float *direction, banp_arena *arena);

/* Given an output's h[order], the derivatives of its reading, and those of h in the next [order]. As many
 * more are scratch. */
banp_reading banp_full_read_slopes(const banp_full_shape *shape, const banp_full_motion *motion, int output,
                                   double *h);

/* The function of banp_method_full. */
void banp_full_slopes(const banp_member *member, const void *factored, const float *x, const float *direction,
                      const banp_components *at, const banp_components *out, banp_arena arena);

#endif

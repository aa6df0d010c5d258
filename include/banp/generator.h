/* An endless supply of tasks: a built-in family, or the caller's own simulator. */
#ifndef BANP_GENERATOR_H
#define BANP_GENERATOR_H

#include "banp/common.h"

typedef struct banp_generator {
    const char *name; /* recorded in the model; may be NULL */
    int input_count;
    int output_count;
    int point_count; /* points in a training task */
    /* Fills x[points, input_count] and y[points, output_count] with one task, as a function of `seed` alone.
     * A blank output is NaN. Returns false to stop the call that asked. */
    bool (*draw)(const void *user, uint64_t seed, int points, double *x, double *y);
    const void *user;
    bool thread_safe; /* if false, `draw` runs on the calling thread only */
    BANP_RESERVED(4);
} banp_generator;

#endif

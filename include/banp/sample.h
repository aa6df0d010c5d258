/* Whole functions drawn from a posterior. */
#ifndef BANP_SAMPLE_H
#define BANP_SAMPLE_H

#include "banp/posterior.h"

typedef struct banp_sample_options {
    int draws;
    bool noise; /* draw readings, with their observation noise, and not the curve itself */
    uint64_t seed;
    int threads; /* 0: all usable cores. The draws do not depend on it. */
    BANP_RESERVED(4);
} banp_sample_options;

/* 10 draws without noise. */
BANP_API banp_sample_options banp_sample_defaults(void);

/* Draws y[draws, rows, outputs] from `posterior` at x[rows, inputs], as `options` say. A draw goes through z
 * where the model has one. A PB model draws the points one after another, each given those before, and its
 * curve is its mean given all of them. */
BANP_API banp_status banp_sample(banp_posterior *posterior, const double *x, size_t rows,
                                 const banp_sample_options *options, double *y, banp_error *error);

#endif

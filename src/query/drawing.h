/* One function from a posterior, for samples and roll-outs. */
#ifndef BANP_QUERY_DRAWING_H
#define BANP_QUERY_DRAWING_H

#include "banp/sample.h"
#include "posterior/heap.h"

typedef struct banp_drawing {
    const banp_posterior *posterior; /* factorised */
    bool noise;
    banp_posterior *own; /* the thread's, which only a PB model has */
    banp_arena arena;
    banp_random random;
    int member;
    float *function; /* [draw_size] */
} banp_drawing;

/* Refuses options that make no sense, and factorises. */
banp_status banp_drawing_prepare(banp_posterior *posterior, const banp_sample_options *options,
                                 banp_error *error);

/* It takes its room from the worker's arena, and keeps the rest as scratch. */
banp_drawing banp_drawing_start(const banp_posterior *posterior, bool noise, banp_worker *worker);

/* Becomes draw number `index`. */
void banp_drawing_choose(banp_drawing *draw, uint64_t seed, size_t index);

/* y[rows, outputs] at x[rows, inputs]. A PB model gives its mean, or with noise fills the blanks of y. */
void banp_drawing_evaluate(banp_drawing *draw, const double *x, size_t rows, double *y);

/* For a PB model: forgets the points that it drew, and gives how many it may take in. Then draws a reading
 * y[outputs] at one point, and takes that in. */
size_t banp_drawing_forget(banp_drawing *draw);
banp_status banp_drawing_commit(banp_drawing *draw, const double *x, double *y, banp_error *error);

#endif

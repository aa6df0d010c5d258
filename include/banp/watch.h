/* Alarms for a task whose readings arrive one by one. Nothing here allocates.
 *
 * Each reading is set against the prediction from those before it. A watch follows the size and the bias of
 * those errors over about 64 readings, and how often a reading repeats the last over about 12. */
#ifndef BANP_WATCH_H
#define BANP_WATCH_H

#include "banp/posterior.h"

/* A task needs an array with one for each output, all zero at first. */
typedef struct banp_watch {
    double count, last;
    double bias, square, repeats; /* running means */
} banp_watch;

/* Scores the row x[inputs], y[outputs], then adds it to `posterior` and to watches[outputs].
 * surprise[outputs], unless NULL, is as in banp_prediction. */
BANP_API banp_status banp_watch_add(banp_watch *watches, banp_posterior *posterior, const double *x,
                                    const double *y, double *surprise, banp_error *error);

/* The share of ordinary tasks that look less unusual than that of watches[outputs], from 0 to 1: one in a
 * hundred passes 0.99. `model` calibrated it on tasks that training held out. NaN before the first reading.
 */
BANP_API double banp_watch_novelty(const banp_watch *watches, const banp_model *model);

#endif

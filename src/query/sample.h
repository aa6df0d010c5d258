/* Draws that are used as they are made. */
#ifndef BANP_QUERY_SAMPLE_H
#define BANP_QUERY_SAMPLE_H

#include "banp/sample.h"

/* Takes draw number `draw`, y[rows, outputs], on any thread. */
typedef void (*banp_draw_use)(const void *user, size_t draw, const double *y);

banp_status banp_sample_each(banp_posterior *posterior, const double *x, size_t rows,
                             const banp_sample_options *options, banp_draw_use use, const void *user,
                             banp_error *error);

#endif

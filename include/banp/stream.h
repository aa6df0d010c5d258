/* Rows of any number of tasks, interleaved: each is answered from its task's earlier rows, then learnt from.
 */
#ifndef BANP_STREAM_H
#define BANP_STREAM_H

#include "banp/posterior.h"

typedef struct banp_stream banp_stream;

typedef struct banp_stream_options {
    double forget; /* a task's earlier rows are scaled by this before each new reading; 1 keeps them whole */
    bool watch;    /* follow each task's novelty */
    BANP_RESERVED(4);
} banp_stream_options;

/* No forgetting and no watch. */
BANP_API banp_stream_options banp_stream_defaults(void);

/* Makes a *stream with these `options` and no tasks yet. `model` must outlive it. */
BANP_API banp_status banp_stream_create(const banp_model *model, const banp_stream_options *options,
                                        banp_stream **stream, banp_error *error);

/* Releases `stream`, or NULL. */
BANP_API void banp_stream_free(banp_stream *stream);

/* Answers the row x[inputs] of the `task` of `stream` with this name, unless `prediction` is NULL, then adds
 * it if y[outputs] is there and has a reading. A blank input that is constant within tasks is filled from the
 * task's last row; a row with any other blank gets NaN answers and is not added. *novelty, unless NULL, is
 * the task's banp_watch_novelty with this row counted. */
BANP_API banp_status banp_stream_step(banp_stream *stream, const char *task, const double *x, const double *y,
                                      const banp_prediction *prediction, double *novelty, banp_error *error);

#endif

/* What the query "stream" needs beside the public API. */
#ifndef BANP_QUERY_STREAM_H
#define BANP_QUERY_STREAM_H

#include "banp/predict.h"
#include "banp/stream.h"
#include "query/outliers.h"

/* Follows the steps that gave the stream *rows, all of one task, and finds those that it has newly set aside.
 * A task's first readings are only judged by the next, so for a short one *rows become all that it has. */
banp_status banp_stream_find_outliers(banp_stream *stream, banp_task *rows, banp_outliers *found,
                                      banp_error *error);

/* If the next step starts a task, that is number `task` of the predictor, and borrows from its siblings
 * there. */
void banp_stream_place_next(banp_stream *stream, const banp_predictor *siblings, size_t task);

/* The inputs of the last step, with the blanks that it filled. */
const double *banp_stream_point(const banp_stream *stream);

#endif

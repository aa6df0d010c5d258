/* What the query "stream" needs beside the public API. */
#ifndef BANP_QUERY_STREAM_H
#define BANP_QUERY_STREAM_H

#include "banp/stream.h"
#include "query/outliers.h"

/* Follows the steps that gave the stream *rows, all of one task, and finds those that it has newly set aside.
 * A task's first readings are only judged by the next, so for a short one *rows become all that it has. */
banp_status banp_stream_find_outliers(banp_stream *stream, banp_task *rows, banp_outliers *found,
                                      banp_error *error);

#endif

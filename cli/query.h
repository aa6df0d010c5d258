/* What the commands that run a query of the library's share: files in, and its result out as CSV. */
#ifndef BANP_CLI_QUERY_H
#define BANP_CLI_QUERY_H

#include "command.h"

#define CONTEXT_OPTION                                                                                       \
    { "context", "FILE", "the known rows of each task; without it, the prior" }
#define QUERY_OPTION                                                                                         \
    { "query", "FILE", "the points to ask about" }

/* The shared options of such a command. */
enum { TAKES_QUERY = TAKES_OUTPUT | TAKES_TABLES | TAKES_THREADS | TAKES_QUIET };

typedef enum points_reading {
    POINTS_WHOLE,
    POINTS_IN_BLOCKS,
    POINTS_LIVE,  /* a row at a time, from standard input unless a file is given */
    POINTS_KNOWN, /* whole, and with every input and output */
} points_reading;

typedef struct query_plan {
    const char *kind;
    const char *points; /* the option that names their file */
    points_reading reading;
    bool has_default_points;
    const char *data; /* unless NULL, the file of the context, and there are no points */
} query_plan;

/* Asks the model that is the first operand, with those options of the plan's kind that were given. */
banp_status run_query(const arguments *args, query_plan plan, banp_error *error);

#endif

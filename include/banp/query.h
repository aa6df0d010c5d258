/* Questions about many tasks, with tables in and a result out. The kinds of query are the command's:
 * "predict", "stream", "sample", "curve", "suggest" and "explain", and also "grid" and "novelty".
 *
 *     banp_query_create(model, "curve", &query, &error);
 *     banp_query_set(query, "grid", "cycle=1:1000", &error);
 *     banp_query_set(query, "below", "0.8", &error);
 *     banp_query_set_context(query, known, &error);
 *     banp_query_run(query, &result, &error);
 */
#ifndef BANP_QUERY_H
#define BANP_QUERY_H

#include "banp/result.h"

typedef struct banp_query banp_query;

/* How an option's text is read. Each time that a list is set, one item is added, and "" empties it. */
typedef enum banp_option_type {
    BANP_OPTION_FLAG,    /* "" or "true", or else "false" */
    BANP_OPTION_INTEGER, /* from 1 */
    BANP_OPTION_NUMBER,
    BANP_OPTION_SEED,     /* 0 .. 2^64 − 1 */
    BANP_OPTION_INPUT,    /* the name of one */
    BANP_OPTION_OUTPUT,   /* the name of one */
    BANP_OPTION_LEVELS,   /* a list of probabilities, which replaces the default list */
    BANP_OPTION_LIMITS,   /* a list of OUTPUT=NUMBER, or a NUMBER if the model has one output */
    BANP_OPTION_AXES,     /* a list, as for banp_grid_make */
    BANP_OPTION_FEEDBACK, /* a list of OUTPUT=INPUT */
    BANP_OPTION_WINDOWS   /* a list of OUTPUT<NUMBER, with any of <, <=, > and >=, or OUTPUT=VALUE or
                             OUTPUT=LOW:HIGH */
} banp_option_type;

/* The library owns this struct, and a later version may add to its end. */
typedef struct banp_option {
    const char *name; /* such as "without-noise"; an underscore may stand for the hyphen */
    banp_option_type type;
    const char *value; /* a placeholder for help texts, such as "N"; NULL for a flag */
    const char *help;
} banp_option;

/* Option number `index` of a `kind` of query, or NULL past the last. Every kind also takes these two:
 *   threads  0, the default, means all usable cores. No result depends on it.
 *   echo     the columns that come before the answers. "all", the default: those of the points' table.
 *            "inputs": the task and the model's inputs. "none". */
BANP_API const banp_option *banp_query_option_at(const char *kind, int index);

/* Makes a *query of some `kind`, which `model` must outlive. A query belongs to one thread at a time. */
BANP_API banp_status banp_query_create(const banp_model *model, const char *kind, banp_query **query,
                                       banp_error *error);

/* Releases `query`, or NULL. */
BANP_API void banp_query_free(banp_query *query);

/* Sets the option `name` of `query` from `text`. Options come before the tables. */
BANP_API banp_status banp_query_set(banp_query *query, const char *name, const char *text, banp_error *error);

/* Gives `query` the known rows of each task from `context`, which is not needed afterwards. Without one,
 * every task gets the prior. It comes before the points. */
BANP_API banp_status banp_query_set_context(banp_query *query, banp_table *context, banp_error *error);

/* The `points` that `query` asks about, in place of the option "grid"; for "explain", the rows to explain.
 * The table must last until it has been answered. Without the task column, "sample", "curve" and "suggest"
 * ask it of every task of the context.
 *
 * "predict" and "stream" take any number of tables with the same columns in turn, as the parts of one. */
BANP_API banp_status banp_query_set_points(banp_query *query, banp_table *points, banp_error *error);

/* Answers what is left of the points of `query`, and hands over *result with every row and warning since the
 * last one. It does not depend on the query. Release it with banp_result_free. */
BANP_API banp_status banp_query_run(banp_query *query, banp_result **result, banp_error *error);

/* The same a step at a time: adds some rows to the result of `query`. *more is false once the points are
 * answered. A caller that clears the result between steps needs no more memory for more rows. */
BANP_API banp_status banp_query_step(banp_query *query, bool *more, banp_error *error);

/* The result so far, which `query` owns until banp_query_run. */
BANP_API banp_result *banp_query_result(banp_query *query);

#endif

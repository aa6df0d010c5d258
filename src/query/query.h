/* The inside of a query. A kind of query is one file, src/query/kinds/NAME.c, that defines
 * `const banp_query_kind banp_query_kind_NAME`; the build lists them. */
#ifndef BANP_QUERY_QUERY_H
#define BANP_QUERY_QUERY_H

#include "banp/model.h"
#include "base/error.h"
#include "base/numbers.h"
#include "query/binding.h"
#include "query/result.h"
#include "query/warnings.h"
#include "table/dictionary.h"

/* An option, and where its value lies in the kind's state. By type, that is a bool, an int, a double, a
 * uint64_t, an int index, a banp_levels, or a pointer to an array that is NULL until it is given:
 * limits[outputs] with NaN for none, 1 + the output that is fed into each input, or the low and then the high
 * ends of the outputs' windows. */
typedef struct banp_option_place {
    banp_option option;
    size_t offset;
    int most; /* of an integer. For levels, 1 admits 0 and 1 themselves. */
} banp_option_place;

#define BANP_GRID_OPTION                                                                                     \
    {                                                                                                        \
        .option = {                                                                                          \
            "grid",                                                                                          \
            BANP_OPTION_AXES,                                                                                \
            "AXES",                                                                                          \
            "points in place of a file: NAME=FIRST:LAST[:STEP], NAME=VALUE or NAME"                          \
        }                                                                                                    \
    }

typedef struct banp_levels {
    const double *values;
    int count;
    double *given; /* once the default list is replaced */
} banp_levels;

/* Some of the points, which all belong to one task where the query goes task by task. */
typedef struct banp_points_block {
    size_t count;
    const double *x, *y; /* [count, inputs], [count, outputs]; y is NULL if there are no readings */
    const size_t *rows;  /* [count]: where each is in the table or the grid; NULL: from `first` on */
    size_t first;
    size_t period;       /* unless 0, the arrays hold only so many points, which repeat */
    const size_t *tasks; /* [count]: each one's context, where the query goes row by row */
} banp_points_block;

/* One task, with the points that it is asked about: filled from its context, without those that stay blank.
 */
typedef struct banp_asked_task {
    const char *name;
    size_t context;  /* or BANP_NO_TASK */
    banp_task known; /* that context's rows */
    banp_points_block points;
    uint64_t seed_offset; /* add it to a seed, and tasks are drawn independently */
    /* 0 at first. A kind with more to say of the task sets it, and is called again until it is 0. */
    size_t resume;
} banp_asked_task;

/* The rows that a step should add, so that results that are cleared stay small. */
enum { BANP_STEP_ROWS = 1 << 15 };

enum { BANP_MOST_DRAWS = 10000000 };

typedef struct banp_query_kind {
    const char *name;
    const banp_option_place *options; /* ends with a zero entry */
    size_t state_size;
    bool points_are_context; /* they need every input and output, and are not matched with a context */
    bool learns;             /* from the points, so that their tasks matter even without a context */
    bool shares_points;      /* one table for all tasks is so usual that no task column is looked for */

    /* Any may be NULL. The state starts as zeros. `prepare` checks the options together, once they and the
     * context are known. */
    void (*set_defaults)(void *state);
    banp_status (*prepare)(banp_query *query, banp_error *error);
    void (*release)(banp_query *query);
    /* Fills blanks in a task's x[rows, inputs]. Its points then follow from each other, so none may be left
     * out. */
    void (*complete)(const banp_query *query, double *x, size_t rows);

    /* Each adds blocks to the result, even for no points. A table goes in order to answer_rows if there is
     * one, and any other points to answer_task. A kind with answer_all takes no table. */
    banp_status (*answer_rows)(banp_query *query, const banp_points_block *points, banp_error *error);
    banp_status (*answer_task)(banp_query *query, banp_asked_task *task, banp_error *error);
    banp_status (*answer_all)(banp_query *query, banp_error *error);
} banp_query_kind;

typedef enum banp_echo { BANP_ECHO_ALL, BANP_ECHO_INPUTS, BANP_ECHO_NONE } banp_echo;

/* A pass over the points. */
typedef struct banp_pass {
    bool begun, ended, failed;
    size_t next, end;   /* rows or tasks */
    banp_data *by_task; /* the table, where the query goes task by task */
    banp_task shared;   /* the points that every context is asked, unless the table names its tasks */
    banp_asked_task task;
    size_t room;
    double *x, *y;   /* [room, inputs], [room, outputs] */
    size_t *indices; /* [room]: the rows' tasks, or the task's rows */
} banp_pass;

struct banp_query {
    const banp_query_kind *kind;
    void *state;
    const banp_model *model;
    const banp_schema *schema;
    int threads;
    banp_echo echo;
    const char **axes;
    int axis_count;

    banp_data *context;
    int context_task_column;
    bool started;
    banp_predictor *predictor;
    banp_posterior *posterior;
    banp_dictionary strangers; /* names that the context lacks */

    banp_table *table; /* of points, or NULL */
    int task_column;   /* in that table, or −1 */
    int column_count;
    size_t source_room;
    int *sources; /* for each of its columns: the input, or input_count + the output, that it is; or −1 */
    bool *scored; /* [outputs]: it has this one's column */
    bool has_readings, task_column_checked;
    double *grid; /* [grid_rows, inputs], from the axes or from `prepare`; on the heap */
    size_t grid_rows;
    size_t block_rows; /* the most that answer_rows is given; `prepare` may lower it */
    banp_pass pass;

    banp_result *result;
    struct banp_query_memory *memory;
};

const banp_query_kind *banp_query_kind_find(const char *name);

/* `count` zeroed items that last as long as the query, or NULL. */
void *banp_query_allocate(banp_query *query, size_t count, size_t size);

/* tasks.c */

/* Whether the context came with a task column, and whether it or the points did. */
bool banp_query_context_has_names(const banp_query *query);
bool banp_query_has_names(const banp_query *query);

/* Context number `index` as a task with no points; the prior where there are no contexts. */
banp_asked_task banp_query_context_task(const banp_query *query, size_t index);

/* Answers the next part of the points. */
banp_status banp_pass_step(banp_query *query, banp_error *error);

/* Makes query->posterior that of the task, and warns of its outliers. */
banp_status banp_query_condition(banp_query *query, const banp_asked_task *task, banp_error *error);

/* `count` of the points, from number `first` on. */
banp_points_block banp_points_part(const banp_query *query, const banp_points_block *points, size_t first,
                                   size_t count);

/* Warns of the points that are blank or far: by a prediction with `mean` and `far`, or else by looking. */
void banp_query_review_points(banp_query *query, const banp_table *table, const banp_points_block *points,
                              const banp_prediction *prediction);

/* Warns, once for each, of the outliers that the predictor has found in the contexts tasks[count]. */
void banp_query_review_contexts(banp_query *query, const size_t *tasks, size_t count);

/* echo.c. Each begins a block of the result, with the columns that say what its rows are about. */

/* A row for each point. `task` is NULL where the query goes row by row. */
void banp_query_begin_points(banp_query *query, const banp_asked_task *task, const banp_points_block *points);

/* With the task alone. `by_task`: a row stands for the task as a whole, and not for a point. */
void banp_query_begin_task(banp_query *query, const banp_asked_task *task, size_t rows, bool by_task);

/* One more column: an input of the points x[rows, inputs], unless it is another's twin. */
void banp_query_put_input(banp_query *query, int input, const double *x);

#endif

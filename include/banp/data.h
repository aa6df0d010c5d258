/* A data set: tasks of any sizes, in the user's units, with their schema. */
#ifndef BANP_DATA_H
#define BANP_DATA_H

#include "banp/generator.h"
#include "banp/schema.h"
#include "banp/table.h"

typedef struct banp_names {
    const char *const *names;
    int count;
} banp_names;

/* An output that cannot leave low .. high. `high` may be INFINITY. */
typedef struct banp_bounds {
    const char *output;
    double low, high;
} banp_bounds;

/* What a table's columns are for. All but the task and the outputs may be left at 0. */
typedef struct banp_roles {
    const char *task; /* one column, or several as in "lot,wafer" */
    banp_names inputs, outputs;
    banp_names categorical; /* inputs whose numbers are codes */
    const banp_bounds *bounds;
    int bound_count;
    const char *group; /* a column that names tasks which belong together, such as a litter */
    /* In place of all but `group`: this schema's columns, likelihoods and scaling, with new categories after
     * its own. `task` may still rename the task column, and `censored` name a column. */
    const banp_schema *from;
    /* Outputs whose likelihood is not for training to choose. One with bounds or a limit among its readings
     * is continuous, and one of two words is binary. Of two numbers, the larger is a binary output's 1. */
    banp_names binary, count, continuous;
    /* Items "Y=COL": COL holds the trials of the successes Y, the exposure of the counts Y, or the standard
     * error of each reading of Y. It becomes an auxiliary input, after the others. */
    banp_names out_of, exposure, noise;
    banp_names censored; /* "Y=COL": where COL is 1 the reading is below Y's cell, and where −1 above it */
    /* "COL=TIME": COL holds amounts that act from their row's TIME on, which becomes an input if it is none.
     * If COL is AMT, the table is read in NONMEM's layout. */
    const char *events;
    const char *infusion; /* a column with the rate at which an amount is given; blank or 0 for all at once */
    const char *interval; /* one that, unless blank or 0, says that the amount has long been given so often */
    bool whole_rows;      /* leave out the rows with a blank input, as the paper's models need */
    BANP_RESERVED(12);
} banp_roles;

/* Reads the training tasks of `table` to *data, by the columns' `roles`, and fits a schema to them. Rows with
 * no output, or with every input blank, are left out. Tasks and their rows are sorted, so the order of the
 * table's rows makes no difference. */
BANP_API banp_status banp_data_fit(banp_table *table, const banp_roles *roles, banp_data **data,
                                   banp_error *error);

typedef enum banp_purpose {
    BANP_CONTEXT, /* needs every input and output column; a row that the model cannot take is left out and
                     counted */
    BANP_QUERY    /* output columns and per_task inputs may be absent, and are then blank; keeps every row */
} banp_purpose;

/* Reads the tasks of `table` to *data, under a model's `schema` and for a `purpose`, in order of appearance,
 * each with its rows in the table's order. A table without the task column is one task, named "". A category
 * that the schema lacks is blank if the input may be, and otherwise an error. `group` is a column; NULL is
 * the schema's, if the table has it. */
BANP_API banp_status banp_data_read(banp_table *table, const banp_schema *schema, banp_purpose purpose,
                                    const char *group, banp_data **data, banp_error *error);

/* The same reading, of every row in place, to x[rows, input_count] and (unless NULL) y[rows, output_count]. A
 * row's task is the banp_table_text of column banp_table_find(table, schema->task). */
BANP_API banp_status banp_table_points(banp_table *table, const banp_schema *schema, banp_purpose purpose,
                                       double *x, double *y, banp_error *error);

/* Draws `tasks` tasks of `points` rows from `generator` to *data. It draws task t, named t, with the seed
 * that is child t of `seed`, and fits a schema by plain means and standard deviations, with the columns task,
 * x (x1…) and y (y1…). */
BANP_API banp_status banp_data_generate(const banp_generator *generator, size_t tasks, int points,
                                        uint64_t seed, banp_data **data, banp_error *error);

/* Copies tasks[count] of `data` to *subset, in that order. With `refit`, scaling and ranges come from those
 * tasks alone; categories keep their indices either way. */
BANP_API banp_status banp_data_subset(const banp_data *data, const size_t *tasks, size_t count, bool refit,
                                      banp_data **subset, banp_error *error);

/* Frees `data`, which may be NULL, and with it its schema and its tasks. */
BANP_API void banp_data_free(banp_data *data);

/* A view into a data set. */
typedef struct banp_task {
    const char *name;
    size_t group;       /* below group_count; without a group column, each task has its own */
    size_t first;       /* the rows of the tasks before it */
    size_t count;       /* its rows */
    const double *x;    /* [count, input_count] */
    const double *y;    /* [count, output_count] */
    const size_t *rows; /* [count]: where each was in the table; NULL for generated tasks */
    BANP_RESERVED(4);
} banp_task;

typedef struct banp_data_counts {
    size_t task_count, group_count, row_count;
    BANP_RESERVED(4);
} banp_data_counts;

typedef enum banp_omission_cause { BANP_BLANK_INPUT, BANP_NO_OUTPUT } banp_omission_cause;

/* Rows of a table that reading it left out, for one cause and one column. */
typedef struct banp_omission {
    banp_omission_cause cause;
    const char *column; /* the first blank input of these rows, or the first output */
    size_t rows;
    size_t line;       /* of the first, or its row from 0 if the table is no file */
    char message[512]; /* all of this, with the table's name and that row's task, as a sentence */
    BANP_RESERVED(2);
} banp_omission;

/* The *count omissions of `data`, which owns them. Generated tasks and subsets have none. */
BANP_API const banp_omission *banp_data_omissions(const banp_data *data, size_t *count);

/* The schema of `data`, its size, and its `task`, counted from 0. They last as long as it does. */
BANP_API const banp_schema *banp_data_schema(const banp_data *data);
BANP_API banp_data_counts banp_data_count(const banp_data *data);
BANP_API banp_task banp_data_task(const banp_data *data, size_t task);

/* The index of the task of `data` called `name`, in constant time, or −1. */
BANP_API ptrdiff_t banp_data_find_task(const banp_data *data, const char *name);

#endif

/* What the commands that question a model share: the model, the tasks' contexts, and the points asked about,
 * from a file or a grid. */
#ifndef BANP_CLI_INQUIRY_H
#define BANP_CLI_INQUIRY_H

#include "banp/inquiry.h"
#include "banp/sample.h"
#include "input.h"
#include "output.h"

#define CONTEXT_OPTION                                                                                       \
    { "context", "FILE", "the known rows of each task; without it, the prior" }
#define QUERY_OPTION                                                                                         \
    { "query", "FILE", "the points to ask about" }
#define GRID_OPTION                                                                                          \
    { "grid", "AXES", "points in place of a file: NAME=FIRST:LAST[:STEP], NAME=VALUE or NAME" }

typedef struct inquiry {
    const arguments *args;
    banp_model *model;
    const banp_schema *schema;
    banp_data *context; /* NULL without --context */
    banp_inquiry *pairing;
    csv_reader *reader; /* the file of points, or NULL */
    int task_column;    /* in that file, or −1 */
    int *sources; /* for each of its columns: the input, or input_count + the output, that is a number there;
                     or −1 */
    double *grid;
    output *out;
    bool streaming;              /* a task without a context is then no surprise */
    size_t far_rows, blank_rows; /* of a file that is answered in blocks; a walk counts its own */
} inquiry;

/* Loads the model and --context, opens the output, calls `work`, and ends it all with the notes that are due.
 */
banp_status inquire(const arguments *args, banp_status (*work)(inquiry *asked, banp_error *error),
                    banp_error *error);

/* Refuses anything but one of --grid and the option `flag`, which names a file. */
banp_status check_points(const arguments *args, const char *flag, banp_error *error);

/* Opens a file of points and reads its header. */
banp_status open_points(inquiry *asked, const char *path, banp_error *error);

/* Begins a walk over the tasks of that file, or over the --grid. */
banp_status begin_walk(inquiry *asked, const char *flag, banp_error *error);

typedef banp_status (*task_visit)(inquiry *asked, const banp_task_points *points, void *user,
                                  banp_error *error);
banp_status visit_tasks(inquiry *asked, task_visit visit, void *user, banp_error *error);

/* A row of the file. A number that it spelt another way, as with a decimal comma, is written as x or y has
 * it, so that the result has one notation. `y` may be NULL. */
void put_file_row(const inquiry *asked, size_t row, const double *x, const double *y);

/* The columns that begin a result: the task, if it has a name; and then the point, as the file has it. */
void put_task_header(const inquiry *asked);
void put_task(const inquiry *asked, const banp_task_points *points);
void put_point_header(const inquiry *asked);
void put_point(const inquiry *asked, const banp_task_points *points, size_t point);

/* --quantiles, unless it was not given, and a column's name for each level: NAME, `infix`, then _q0.05. */
banp_status option_levels(const arguments *args, const double **levels, int *count, banp_error *error);
void put_level_names(output *out, const char *name, const char *infix, const double *levels, int count);

/* --draws, --noise, --seed and --threads */
banp_status option_sampling(const arguments *args, banp_sample_options *options, banp_error *error);

/* An option such as --below 0.8 or --below a=1,b=2, as limits[outputs], NaN where there is none; NULL if it
 * was not given. */
banp_status option_limits(const inquiry *asked, const char *name, const double **limits, banp_error *error);

/* The index of the output or input that an option names. */
banp_status find_column(const inquiry *asked, const char *flag, const char *name, bool is_output, int *index,
                        banp_error *error);

#endif

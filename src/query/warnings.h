/* Collecting warnings. Their words are in one table, in warnings.c. Nothing here allocates or fails. */
#ifndef BANP_QUERY_WARNINGS_H
#define BANP_QUERY_WARNINGS_H

#include "banp/data.h"
#include "banp/warnings.h"

typedef enum banp_cause {
    BANP_WARN_BLANK_INPUT,
    BANP_WARN_NO_OUTPUT,
    BANP_WARN_NO_TASK_COLUMN,
    BANP_WARN_SIMILAR_CATEGORIES,
    BANP_WARN_UNKNOWN_TASK,
    BANP_WARN_NO_READINGS,
    BANP_WARN_OUTLIERS,
    BANP_WARN_UNANSWERED,
    BANP_WARN_WIDENED,
    BANP_WARN_NEW_CATEGORY,
    BANP_WARN_OUT_OF_RANGE,
    BANP_WARN_FEW_CANDIDATES,
    BANP_WARN_NO_NOISE_SPLIT,
    BANP_WARN_NOT_SCORED,
    BANP_WARN_SEEN_IN_TRAINING
} banp_cause;

enum { BANP_MAX_WARNINGS = 16, BANP_WARNING_SIZE = 1024 };

typedef struct banp_warning_entry {
    banp_warning shown;
    banp_cause cause;
    char example[BANP_WARNING_SIZE], message[BANP_WARNING_SIZE];
} banp_warning_entry;

/* It is empty when `count` is 0. */
struct banp_warnings {
    int count;
    banp_warning_entry entries[BANP_MAX_WARNINGS];
};

/* What reading `table` as `data` left out or pooled. */
void banp_warn_of_reading(banp_warnings *warnings, const banp_table *table, const banp_data *data);

/* The same for training tasks, and categories that look like one spelt two ways. */
void banp_warn_of_training(banp_warnings *warnings, const banp_table *table, const banp_data *data);

/* Of a point x[inputs] that the model takes despite its blanks: the categories among those that are new, and
 * if it is `asked` about, the others. It is `row` of `table`, unless that is NULL. */
void banp_warn_of_blanks(banp_warnings *warnings, const banp_schema *schema, const banp_table *table,
                         size_t row, const double *x, bool asked);

/* That `table` has no task column, if it has another that may have been meant as one. */
void banp_warn_of_task_column(banp_warnings *warnings, const banp_table *table, const banp_schema *schema);

/* Of the contexts that have no reading. */
void banp_warn_of_contexts(banp_warnings *warnings, const banp_model *model, const banp_data *contexts);

/* One more task, called `name`, that `contexts` lacks. */
void banp_warn_of_unknown_task(banp_warnings *warnings, const banp_data *contexts, const char *name);

/* Adds `count` to the cause's count, and returns its example, for the caller to write if it is still "". */
char *banp_warn(banp_warnings *warnings, banp_cause cause, size_t count);

/* Adds a row's table and line to an example, unless `table` is NULL. */
void banp_example_place(char *example, const banp_table *table, size_t row);

/* Adds to the end of an example, as far as there is room. */
void banp_example_add(char *example, const char *format, ...);

#endif

/* Counting the readings that a task's posterior sets aside, to warn of them. */
#ifndef BANP_QUERY_OUTLIERS_H
#define BANP_QUERY_OUTLIERS_H

#include "banp/data.h"
#include "banp/warnings.h"

typedef struct banp_outliers {
    size_t count;
    size_t row; /* of the first, in its task */
    int output;
} banp_outliers;

/* Among the rows of `task`, which `posterior` holds. Where there are none, this only factorises it. */
banp_status banp_outliers_find(banp_posterior *posterior, banp_task task, banp_outliers *found,
                               banp_error *error);

void banp_warn_of_outliers(banp_warnings *warnings, const banp_schema *schema, banp_task task,
                           banp_outliers found);

/* The same from marks[task.count, outputs]. */
void banp_warn_of_marked(banp_warnings *warnings, const banp_schema *schema, banp_task task,
                         const bool *marks);

#endif

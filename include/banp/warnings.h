/* What a user should be told although the call succeeded: rows, readings and tasks that were left out, or
 * answered with less than was meant for them. */
#ifndef BANP_WARNINGS_H
#define BANP_WARNINGS_H

#include "banp/common.h"

typedef struct banp_warnings banp_warnings;

typedef struct banp_warning {
    const char *cause;   /* a word that programs may test, such as "unknown_task" or "blank_input" */
    size_t count;        /* of the rows, readings or tasks */
    const char *message; /* a sentence with the count, the column and an example */
} banp_warning;

/* Warning number `index` of `warnings`, in the order that they arose, or NULL past the last. It lasts until
 * the next call on the list or on its owner. */
BANP_API const banp_warning *banp_warning_at(banp_warnings *warnings, int index);

#endif

/* Reading the `text` of the option --`name`, for queries and for the command's own options. */
#ifndef BANP_QUERY_OPTIONS_H
#define BANP_QUERY_OPTIONS_H

#include "banp/common.h"

/* The index of the word among `choices`, such as "cpu|cuda". */
banp_status banp_option_choice(const char *name, const char *choices, const char *text, int *value,
                               banp_error *error);
banp_status banp_option_integer(const char *name, const char *text, int low, int high, int *value,
                                banp_error *error);
banp_status banp_option_number(const char *name, const char *text, double *value, banp_error *error);
banp_status banp_option_seed(const char *text, uint64_t *value, banp_error *error);

#endif

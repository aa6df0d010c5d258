/* A result as CSV. */
#ifndef BANP_CLI_RESULT_H
#define BANP_CLI_RESULT_H

#include "banp/result.h"
#include "output.h"

void csv_put_result_header(output *out, const banp_result *result);

/* `points` is the table that the result echoes, or NULL. */
void csv_put_result_rows(output *out, const banp_result *result, const banp_table *points);

#endif

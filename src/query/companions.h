/* Trials, exposures and standard errors, for queries that make up points of their own. */
#ifndef BANP_QUERY_COMPANIONS_H
#define BANP_QUERY_COMPANIONS_H

#include "table/schema.h"

/* Whether an input has no column of its own: it is derived, or the auxiliary twin of one that the model
 * regresses on. */
bool banp_input_is_twin(const banp_schema *schema, int input);

/* Whether an input, or its twin, is a number of trials. */
bool banp_input_is_trials(const banp_schema *schema, int input);

/* Makes the trials of x[rows, inputs] whole, and gives each twin its input's value. */
void banp_companions_settle(const banp_schema *schema, double *x, size_t rows);

/* What an output's count is out of, or over, in a row x[inputs]; 1 for any other reading. */
double banp_count_size(const banp_column *output, const double *x);

#endif

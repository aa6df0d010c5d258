/* Turning points in the user's units into what the networks read, and back. */
#ifndef BANP_LIKELIHOOD_TRANSFORM_H
#define BANP_LIKELIHOOD_TRANSFORM_H

#include "banp/schema.h"

#include <math.h>

/* Standardised values are cut off here, so that their squares stay far inside a float's range. */
#define BANP_STANDARD_LIMIT 1e6

static inline bool banp_column_has_floor(const banp_column *column) {
    return column->transform == BANP_POSITIVE || column->transform == BANP_BOUNDED;
}

/* A finite input, which for a category is one's index, or a blank companion; an output that is blank, or
 * finite and in bounds. */
bool banp_column_admits_input(const banp_column *column, double value);
bool banp_column_admits_output(const banp_column *column, double value);

/* The column's transform, which rises strictly between its bounds. */
double banp_column_transform(const banp_column *column, double value);

/* z = (transform(value) − center) / scale. Past a bound, where no density is, it is ∓infinity. */
double banp_column_standardise(const banp_column *column, double value);

/* The inverse, which never leaves the bounds: the mass beyond one lies on it. It keeps quantiles. */
double banp_column_restore(const banp_column *column, double z);

/* log dz/dvalue: a log-density of z plus this is one of the value. −infinity past a bound. */
double banp_column_log_jacobian(const banp_column *column, double value);

/* features[rows, feature_count] from x[rows, input_count]. A companion stays as it is, or becomes 0 if blank.
 * Another blank is −0, which is the center, or an equal share of every category. */
void banp_schema_encode_inputs(const banp_schema *schema, const double *x, size_t rows, float *features);

/* Whether an input was blank in a row of features. */
static inline bool banp_feature_is_blank(const banp_column *input, const float *features) {
    float first = features[input->feature];
    return input->may_be_blank &&
           (input->kind == BANP_CATEGORY ? first > 0 && first < 1 : first == 0 && signbit(first));
}

/* standardised[rows, output_count] from y; a blank stays NaN, a whole number as it is, and a limit is packed
 * (censoring.h) */
void banp_schema_encode_outputs(const banp_schema *schema, const double *y, size_t rows, float *standardised);

#endif

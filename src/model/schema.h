/* A schema turns points in the user's units into what the networks read. */
#ifndef BANP_MODEL_SCHEMA_H
#define BANP_MODEL_SCHEMA_H

#include "banp/common.h"

typedef enum banp_column_kind { BANP_NUMBER, BANP_DATE, BANP_CATEGORY } banp_column_kind;

/* A value is a double: the number itself, a date's days since 1970, or a category's index. */
typedef struct banp_column {
    const char *name;
    banp_column_kind kind;
    double center, scale; /* standardised = (value − center) / scale */
    double low, high;     /* the range seen in training */
    int category_count;
    const char *const *categories;
    int feature;   /* an input's first feature: a number or a date has one, a category one for each */
    bool per_task; /* an input that was constant within every training task */
} banp_column;

struct banp_schema {
    const char *task; /* the name of the task column */
    int input_count, output_count, feature_count;
    const banp_column *inputs, *outputs;
};

/* features[rows, feature_count] from x[rows, input_count] */
void banp_schema_encode_inputs(const banp_schema *schema, const double *x, size_t rows, float *features);

/* standardised[rows, output_count] from y; a blank stays NaN */
void banp_schema_encode_outputs(const banp_schema *schema, const double *y, size_t rows, float *standardised);

#endif

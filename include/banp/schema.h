/* A schema describes the columns of a model or a data set, which owns it.
 *
 * A point is doubles in the user's units: a number itself, a date's days since 1970, a duration's days, or a
 * category's index. A blank is NaN. */
#ifndef BANP_SCHEMA_H
#define BANP_SCHEMA_H

#include "banp/common.h"

enum {
    BANP_MAX_INPUTS = 1024,
    BANP_MAX_OUTPUTS = 256,
    BANP_MAX_CATEGORIES = 8192, /* in one column */
    BANP_MAX_FEATURES = 16384,  /* numbers, dates and categories of all the inputs */
    BANP_MAX_NAME = 255         /* bytes in the name of a column or a category */
};

typedef enum banp_column_kind { BANP_NUMBER, BANP_DATE, BANP_CATEGORY, BANP_DURATION } banp_column_kind;

/* What keeps an output's predictions within its bounds. */
typedef enum banp_transform { BANP_UNBOUNDED, BANP_POSITIVE, BANP_BOUNDED } banp_transform;

typedef struct banp_column {
    const char *name;
    banp_column_kind kind;
    double center, scale; /* standardised = (transformed value − center) / scale */
    double low, high;     /* the range seen in training */
    int category_count;
    const char *const *categories;
    int feature;   /* an input's first feature: a number or a date has one, a category one for each */
    bool per_task; /* an input that was constant within every training task */
    banp_transform transform;
    double floor,
        ceiling;   /* BOUNDED: the bounds. POSITIVE: the low one, and where a logarithm becomes a line */
    double margin; /* widens the bounds, so that a reading on one has a finite transform */
    BANP_RESERVED(4);
} banp_column;

struct banp_schema {
    const char *task; /* the name of the task column */
    int input_count, output_count, feature_count;
    const banp_column *inputs, *outputs;
};

/* The index of the input of `schema` that is called `name`, in any letter case, or −1. */
BANP_API int banp_schema_find_input(const banp_schema *schema, const char *name);

/* The index of the output of `schema` that is called `name`, in any letter case, or −1. */
BANP_API int banp_schema_find_output(const banp_schema *schema, const char *name);

/* The *value in `column` of the `text` of a number, a date, a duration or a category. A blank is an error. */
BANP_API banp_status banp_column_parse(const banp_column *column, const char *text, double *value,
                                       banp_error *error);

/* The text of a `value` of `column`; "" for NaN. All but a category is written to `buffer`, of
 * BANP_TEXT_SIZE (40) bytes. */
BANP_API const char *banp_column_format(const banp_column *column, double value, char *buffer);

#endif

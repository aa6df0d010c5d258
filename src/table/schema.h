/* Schemas on the heap, and fitting their scaling to data. */
#ifndef BANP_TABLE_SCHEMA_H
#define BANP_TABLE_SCHEMA_H

#include "base/numbers.h"
#include "likelihood/transform.h"
#include "table/likelihood_roles.h"

/* Column `index` of the inputs followed by the outputs. */
static inline const banp_column *banp_schema_column(const banp_schema *schema, int index) {
    return index < schema->input_count ? &schema->inputs[index]
                                       : &schema->outputs[index - schema->input_count];
}

static inline const char *banp_kind_name(banp_column_kind kind) {
    static const char *const names[] = {"number", "date", "category", "duration"};
    return names[kind];
}

/* The reading that is below `value` if `side` is −1, above it if 1, and otherwise that value. */
static inline double banp_limit(double value, int side) {
    return side < 0 ? banp_below(value) : side > 0 ? banp_above(value) : value;
}

/* Refuses counts of inputs and outputs that are past the limits. */
banp_status banp_schema_check_counts(int input_count, int output_count, banp_error *error);

/* A copy in one block, which free() releases, with its features laid out. Refuses what is past the limits. */
banp_status banp_schema_copy(const banp_schema *schema, banp_schema **copy, banp_error *error);

/* A copy's columns, inputs first, which its owner may change. */
static inline banp_column *banp_schema_columns(banp_schema *copy) {
    return (banp_column *)(copy + 1);
}

uint64_t banp_schema_hash(const banp_schema *schema);

typedef enum banp_scaling {
    BANP_SCALING_PLAIN,  /* mean and standard deviation */
    BANP_SCALING_ROBUST, /* the same without lone spikes */
    BANP_SCALING_KEPT    /* as it is; ranges only widen */
} banp_scaling;

/* Fits the scaling, ranges, transforms' constants and per_task marks of the data's schema. */
banp_status banp_data_fit_scaling(banp_data *data, banp_scaling scaling, banp_error *error);

/* The same, robustly, for the outputs alone. */
banp_status banp_data_refit_outputs(banp_data *data, banp_error *error);

/* Reads VALUE, FIRST:LAST or FIRST:LAST:STEP, and cuts up `text`. Two points may stand for each colon, and
 * must where the values hold colons. The step of dates and durations is a duration, or a number of days. It
 * is NaN if there is none. */
banp_status banp_column_parse_range(const banp_column *column, char *text, double ends[2], double *step,
                                    banp_error *error);

/* The index of the category called `name`, or −1. */
int banp_column_find_category(const banp_column *column, const char *name);

/* Says that `name` is not among the column's categories, and lists those. */
void banp_column_refuse_category(const banp_column *column, const char *name, banp_error *error);

#endif

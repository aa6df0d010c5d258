/* Candidates for a search that was given none. */
#include "banp/suggest.h"
#include "models/support.h"
#include "query/companions.h"
#include "table/events.h"

/* The part of a stretch of `input` that is inside the training range; returns its length. */
static double stretch_inside(const banp_column *column, const double *stretch, int input, double *low) {
    *low = fmax(stretch[BANP_SUPPORT_LOW], column->low);
    return stretch[BANP_SUPPORT_INPUT] == input
               ? fmax(fmin(stretch[BANP_SUPPORT_HIGH], column->high) - *low, 0)
               : 0;
}

/* The value that has `share` of the input's covered length below it. */
static double covered_value(const banp_column *column, const banp_attachment *reach, int input,
                            double share) {
    size_t rows = reach && reach->columns == BANP_SUPPORT_COLUMNS ? reach->rows : 0;
    double length = 0, low = 0;
    for (size_t row = 0; row < rows; row++)
        length += stretch_inside(column, reach->values + row * BANP_SUPPORT_COLUMNS, input, &low);
    double left = share * length;
    for (size_t row = 0; row < rows; row++) {
        double own = stretch_inside(column, reach->values + row * BANP_SUPPORT_COLUMNS, input, &low);
        if (own > 0 && left <= own)
            return low + left;
        left -= own;
    }
    return column->low + share * (column->high - column->low);
}

static double spread_value(const banp_column *column, const banp_attachment *reach, int input, double share) {
    if (column->kind == BANP_CATEGORY)
        return fmin(floor(share * column->category_count), column->category_count - 1);
    /* A little of the mass lies on each end, where optima often are. */
    double value = covered_value(column, reach, input, fmin(fmax(1.04 * share - 0.02, 0), 1));
    bool whole_days =
        column->kind == BANP_DATE && column->low == floor(column->low) && column->high == floor(column->high);
    if (whole_days || column->high == column->low)
        return whole_days ? rint(value) : value;
    /* A setting that someone will dial in needs no more than five digits of its range. */
    double digits = fmax(4 - floor(log10(column->high - column->low)), 0),
           per_unit = pow(10, fmin(digits, 300));
    return fmin(fmax(rint(value * per_unit) / per_unit, column->low), column->high);
}

/* A Latin hypercube: each input takes one value from each of `rows` equal slices, in an order of its own. */
void banp_candidates_spread(const banp_model *model, const double *known, uint64_t seed, double *x,
                            size_t rows) {
    const banp_schema *schema = model->schema;
    const banp_attachment *reach = banp_model_find_attachment(model, BANP_SUPPORT);
    size_t inputs = (size_t)schema->input_count;
    for (int i = 0; i < schema->input_count; i++) {
        const banp_column *column = &schema->inputs[i];
        banp_random random = banp_random_stream(seed, (uint64_t)i);
        double *values = x + i;
        for (size_t row = 0; row < rows; row++) {
            size_t other = banp_random_below(&random, row + 1);
            if (other < row)
                values[row * inputs] = values[other * inputs];
            double share = column->auxiliary ? 0.5 : ((double)row + 0.5) / (double)rows;
            values[other * inputs] = banp_input_is_event(schema, i) ? NAN
                                     : known && column->per_task    ? known[i]
                                                                    : spread_value(column, reach, i, share);
        }
    }
    banp_companions_settle(schema, x, rows);
}

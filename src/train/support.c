/* Finding the stretches that the training inputs cover. */
#include "models/support.h"

#include "base/error.h"
#include "train/alarms.h"

#include <stdlib.h>

/* A value covers this many standard deviations on either side: a tenth of the range, for even spacing. */
#define SUPPORT_MARGIN 0.35

/* Values are sorted into bins, of which only the two ends are kept. */
enum { SUPPORT_BINS = 1024 };

typedef struct support_bins {
    double origin, per_unit;
    double low[SUPPORT_BINS], high[SUPPORT_BINS];
} support_bins;

static void cover(support_bins *bins, double low, double high) {
    double place = (low - bins->origin) * bins->per_unit;
    int bin = place > 0 ? (int)BANP_MIN(place, SUPPORT_BINS - 1) : 0;
    bins->low[bin] = BANP_MIN(bins->low[bin], low);
    bins->high[bin] = BANP_MAX(bins->high[bin], high);
}

static void fill_bins(support_bins *bins, const banp_column *column, int input, const banp_data *data,
                      const banp_attachment *earlier) {
    double range = column->high - column->low;
    double margin = range > 0 ? SUPPORT_MARGIN * column->scale : 1e-9 * fabs(column->low);
    bins->origin = column->low - margin;
    bins->per_unit = range > 0 ? SUPPORT_BINS / range : 0;
    for (int bin = 0; bin < SUPPORT_BINS; bin++) {
        bins->low[bin] = INFINITY;
        bins->high[bin] = -INFINITY;
    }
    size_t inputs = (size_t)data->schema->input_count;
    for (size_t row = 0; row < data->offsets[data->task_count]; row++)
        if (!isnan(data->x[row * inputs + (size_t)input]))
            cover(bins, data->x[row * inputs + (size_t)input] - margin,
                  data->x[row * inputs + (size_t)input] + margin);
    for (size_t row = 0; earlier && earlier->columns == BANP_SUPPORT_COLUMNS && row < earlier->rows; row++) {
        const double *stretch = earlier->values + row * BANP_SUPPORT_COLUMNS;
        if (stretch[BANP_SUPPORT_INPUT] == input)
            cover(bins, stretch[BANP_SUPPORT_LOW], stretch[BANP_SUPPORT_HIGH]);
    }
}

/* Joins the bins that touch, and returns the number of stretches written. */
static size_t join_bins(const support_bins *bins, int input, double (*stretches)[BANP_SUPPORT_COLUMNS]) {
    size_t count = 0;
    for (int bin = 0; bin < SUPPORT_BINS; bin++) {
        if (bins->low[bin] > bins->high[bin])
            continue;
        if (count == 0 || bins->low[bin] > stretches[count - 1][BANP_SUPPORT_HIGH]) {
            stretches[count][BANP_SUPPORT_INPUT] = input;
            stretches[count][BANP_SUPPORT_LOW] = bins->low[bin];
            stretches[count++][BANP_SUPPORT_HIGH] = bins->high[bin];
        }
        stretches[count - 1][BANP_SUPPORT_HIGH] =
            fmax(stretches[count - 1][BANP_SUPPORT_HIGH], bins->high[bin]);
    }
    return count;
}

banp_status banp_support_attach(banp_model *model, const banp_data *data, const banp_model *from,
                                banp_error *error) {
    const banp_schema *schema = model->schema;
    double(*stretches)[BANP_SUPPORT_COLUMNS] =
        calloc((size_t)schema->input_count * SUPPORT_BINS + 1, sizeof *stretches);
    if (!stretches)
        return BANP_FAIL_MEMORY(error);
    size_t count = 0;
    for (int i = 0; i < schema->input_count; i++) {
        support_bins bins;
        if (schema->inputs[i].kind == BANP_CATEGORY || schema->inputs[i].auxiliary ||
            (schema->inputs[i].derived && i + 1 != schema->events.effects))
            continue;
        fill_bins(&bins, &schema->inputs[i], i, data,
                  from ? banp_model_find_attachment(from, BANP_SUPPORT) : NULL);
        count += join_bins(&bins, i, stretches + count);
    }
    banp_status status =
        count ? banp_model_attach(model, BANP_SUPPORT, stretches[0], count, BANP_SUPPORT_COLUMNS, error)
              : BANP_OK;
    free(stretches);
    return status;
}

/* Fitting a schema's numbers to data. */
#include "base/error.h"
#include "base/order.h"
#include "base/parallel.h"
#include "base/random.h"
#include "likelihood/likelihood.h"
#include "table/arrays.h"
#include "table/data.h"
#include "table/events.h"
#include "table/schema.h"

#include <stdlib.h>

enum { SAMPLE_SIZE = 8192 };

/* A column's values without its blanks, and room to sort some of them. */
typedef struct series {
    double *values, *sample;
    size_t count, sample_count;
} series;

/* All the values of a short series, or a fixed random draw from a long one, in rising order. */
static void sort_sample(series *column) {
    banp_random random = {0};
    column->sample_count = BANP_MIN(column->count, SAMPLE_SIZE);
    for (size_t i = 0; i < column->sample_count; i++)
        column->sample[i] =
            column->values[column->count > SAMPLE_SIZE ? banp_random_below(&random, column->count) : i];
    banp_sort(column->sample, column->sample_count);
}

/* The margin is half of a small distance from a bound, so that a reading on the bound lies just past those
 * near it. A positive column is logarithmic up to about its 90th percentile. */
static void fit_transform(banp_column *column, series *values) {
    bool bounded = column->transform == BANP_BOUNDED;
    sort_sample(values);
    double *distances = values->sample;
    size_t count = 0;
    for (size_t i = 0; i < values->sample_count; i++) {
        double distance = BANP_MIN(values->sample[i] - column->floor,
                                   bounded ? column->ceiling - values->sample[i] : INFINITY);
        if (distance > 0)
            distances[count++] = distance;
    }
    banp_sort(distances, count);
    if (!bounded)
        column->ceiling = count ? BANP_MAX(distances[(count - 1) * 9 / 10], 1e-100) : 1;
    double width = bounded ? column->ceiling - column->floor : column->ceiling;
    column->margin = fmin(fmax(count ? distances[count / 20] / 2 : width, 1e-9 * width), 0.01 * width);
}

/* The logarithm ends at twice the greatest size. Unless the column says where it begins, that is below the
 * least. */
static void fit_asinh(banp_column *column, series *values) {
    sort_sample(values);
    bool one_sign = values->sample[0] > 0 || values->sample[values->sample_count - 1] < 0;
    size_t count = 0;
    for (size_t i = 0; i < values->sample_count; i++)
        if (values->sample[i] != 0)
            values->sample[count++] = fabs(values->sample[i]);
    banp_sort(values->sample, count);
    column->ceiling = count ? 2 * values->sample[count - 1] : 1;
    if (column->margin == 0)
        column->margin = count ? values->sample[count / 100] / (one_sign ? 4 : 1) : 1;
    column->margin = fmax(column->margin, 1e-12 * column->ceiling);
}

static void keep_between(series *column, double low, double high) {
    size_t kept = 0;
    for (size_t i = 0; i < column->count; i++)
        if (column->values[i] >= low && column->values[i] <= high)
            column->values[kept++] = column->values[i];
    column->count = kept;
}

/* A code for a missing value, such as −9999, may be common. It lies past a gap that is many times wider than
 * all the values on the other side. */
static void drop_codes(series *column) {
    enum { GAP = 10 };
    sort_sample(column);
    const double *sorted = column->sample;
    size_t last = column->sample_count - 1, low = last / 5, high = last - low;
    for (bool grew = true; grew;) {
        double reach = sorted[high] > sorted[low] ? GAP * (sorted[high] - sorted[low]) : INFINITY;
        bool down = low > 0 && sorted[low] - sorted[low - 1] <= reach,
             up = high < last && sorted[high + 1] - sorted[high] <= reach;
        low -= down;
        high += up;
        grew = down || up;
    }
    double width = sorted[high] - sorted[low];
    if (column->sample_count >= 8 && width > 0)
        keep_between(column, sorted[low] - GAP * width, sorted[high] + GAP * width);
}

/* Spikes lie further from the middle 99% of the values than twice its width. Where that has no width, as in a
 * column that is nearly all zero, the few other values are all there is to scale by, and they stay. */
static void drop_spikes(series *column) {
    sort_sample(column);
    if (column->sample_count < 8)
        return;
    size_t tail = BANP_MAX(column->sample_count / 200, 1);
    double low = column->sample[tail], high = column->sample[column->sample_count - 1 - tail];
    double reach = 2 * (high - low);
    if (reach > 0)
        keep_between(column, low - reach, high + reach);
}

/* Works on differences from the first value, in units of the largest, so that nothing cancels or underflows.
 */
static void fit_moments(banp_column *column, const series *values, bool output) {
    double origin = values->values[0], unit = 0, sum = 0, squares = 0, count = (double)values->count;
    for (size_t i = 0; i < values->count; i++) {
        unit = BANP_MAX(unit, fabs(values->values[i] - origin));
        sum += values->values[i] - origin;
    }
    column->center = origin + sum / count;
    if (unit <= 1e-14 * fabs(origin) || unit < 1e-290) {
        /* A constant output is predicted to a thousandth. A constant input may well change by its own size.
         */
        double size = column->kind == BANP_DATE ? 365 : fabs(origin) > 1e-290 ? fabs(origin) : 1;
        column->scale = output ? 1e-3 * size : size;
        return;
    }
    for (size_t i = 0; i < values->count; i++) {
        double deviation = (values->values[i] - column->center) * (1 / unit);
        squares += deviation * deviation;
    }
    column->scale = unit * sqrt(squares / count);
}

/* A link's center is where the pooled readings put it, and its scale their spread there, or about that of
 * tasks where single readings say little. */
static void fit_link(const banp_data *data, int output, banp_column *column, series values) {
    size_t inputs = (size_t)data->schema->input_count, outputs = (size_t)data->schema->output_count;
    double events = 0.5, size = 1, zeros = 0.5;
    values.count = 0;
    for (size_t row = 0; row < data->offsets[data->task_count]; row++) {
        double y = data->y[row * outputs + (size_t)output],
               companion = banp_companion_of(column, data->x + row * inputs);
        double chances = isnan(companion) ? 1 : companion;
        if (isnan(y) || !(chances > 0))
            continue;
        events += y;
        size += chances;
        zeros += y == 0;
        values.values[values.count++] =
            log((y + 0.5) / (column->likelihood == BANP_COUNTS ? chances : chances - y + 0.5));
    }
    double share = zeros / ((double)values.count + 1);
    if (values.count > 0)
        fit_moments(column, &values, true);
    if (column->likelihood == BANP_BINARY)
        column->center = banp_normal_quantile(events / size);
    else if (share > 0.3)
        column->center =
            log(column->likelihood == BANP_COUNTS ? -log(share) * ((double)values.count + 1) / size
                                                  : events / (size - events));
    column->scale = column->likelihood == BANP_BINARY ? 1.5 : fmax(column->scale, share > 0.3 ? 1.2 : 0.1);
}

static void fit_column(banp_column *column, series values, banp_scaling scaling, bool output) {
    if (!values.count) {
        column->scale = column->scale > 0 ? column->scale : 1;
        return;
    }
    double low = values.values[0], high = low;
    for (size_t i = 0; i < values.count; i++) {
        low = BANP_MIN(low, values.values[i]);
        high = BANP_MAX(high, values.values[i]);
    }
    column->low = scaling == BANP_SCALING_KEPT ? BANP_MIN(column->low, low) : low;
    column->high = scaling == BANP_SCALING_KEPT ? BANP_MAX(column->high, high) : high;
    if (column->kind == BANP_CATEGORY)
        column->scale = 1;
    if (scaling == BANP_SCALING_KEPT || column->kind == BANP_CATEGORY)
        return;
    if (scaling == BANP_SCALING_ROBUST && output)
        drop_codes(&values);
    if (column->transform != BANP_UNBOUNDED) {
        (column->transform == BANP_ASINH ? fit_asinh : fit_transform)(column, &values);
        for (size_t i = 0; i < values.count; i++)
            values.values[i] = banp_column_transform(column, values.values[i]);
    }
    if (scaling == BANP_SCALING_ROBUST)
        drop_spikes(&values);
    fit_moments(column, &values, output);
}

/* A blank beside a value does not count as a change, where the input may be blank. */
static bool is_per_task(const banp_data *data, int input) {
    const banp_column *column = &data->schema->inputs[input];
    size_t stride = (size_t)data->schema->input_count;

    for (size_t t = 0; t < data->task_count; t++) {
        double known = data->x[data->offsets[t] * stride + (size_t)input];
        for (size_t row = data->offsets[t] + 1; row < data->offsets[t + 1]; row++) {
            double value = data->x[row * stride + (size_t)input];
            if (value != known && !(column->may_be_blank && isnan(value + known)))
                return false;
            known = isnan(value) ? known : value;
        }
    }
    return !column->derived && !banp_input_is_event(data->schema, input);
}

typedef struct fitting {
    banp_data *data;
    banp_scaling scaling;
    size_t first; /* column */
} fitting;

static banp_status fit_part(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)worker;
    const fitting *work = user;
    index += work->first;
    const banp_data *data = work->data;
    size_t rows = data->offsets[data->task_count], inputs = (size_t)data->schema->input_count, count = 0;
    double *room = banp_array_resize(NULL, rows + SAMPLE_SIZE, sizeof *room);
    if (!room)
        return BANP_FAIL_MEMORY(error);
    const double *source = index < inputs ? data->x + index : data->y + (index - inputs);
    size_t stride = index < inputs ? inputs : (size_t)data->schema->output_count;
    for (size_t row = 0; row < rows; row++)
        if (!isnan(source[row * stride]))
            (void)banp_censoring(source[row * stride], &room[count++]);
    banp_column *column = &banp_schema_columns(data->schema)[index];
    fit_column(column, (series){room, room + rows, count, 0}, work->scaling, index >= inputs);
    if (column->likelihood != BANP_CONTINUOUS && work->scaling != BANP_SCALING_KEPT)
        fit_link(data, (int)(index - inputs), column, (series){room, NULL, 0, 0});
    bool possible =
        work->scaling == BANP_SCALING_KEPT ? column->per_task : index < inputs && rows > data->task_count;
    column->per_task = possible && is_per_task(data, (int)index);
    free(room);
    return BANP_OK;
}

static banp_status fit_columns(banp_data *data, banp_scaling scaling, size_t first, size_t count,
                               banp_error *error) {
    return banp_parallel_for(banp_threads_for_cells(data->threads, count * data->offsets[data->task_count]),
                             fit_part, &(fitting){data, scaling, first}, count, error);
}

/* The effects of events depend on the other columns' scaling. */
banp_status banp_data_fit_scaling(banp_data *data, banp_scaling scaling, banp_error *error) {
    const banp_schema *schema = data->schema;
    BANP_TRY(
        fit_columns(data, scaling, 0, (size_t)schema->input_count + (size_t)schema->output_count, error));
    banp_data_spread_constants(data);
    if (!schema->events.effects)
        return BANP_OK;
    if (scaling != BANP_SCALING_KEPT)
        BANP_TRY(banp_response_fit(data, error));
    BANP_TRY(banp_data_fill_effects(data, error));
    return fit_columns(data, scaling, (size_t)schema->events.effects - 1, BANP_EFFECT_COUNT, error);
}

banp_status banp_data_refit_outputs(banp_data *data, banp_error *error) {
    return fit_columns(data, BANP_SCALING_ROBUST, (size_t)data->schema->input_count,
                       (size_t)data->schema->output_count, error);
}

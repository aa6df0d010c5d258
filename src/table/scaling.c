/* Fitting a schema's numbers to data. */
#include "base/error.h"
#include "base/order.h"
#include "base/parallel.h"
#include "base/random.h"
#include "table/arrays.h"
#include "table/data.h"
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

/* Spikes lie further from the middle 99% of the values than twice its width. Where that has no width, as in a
 * column that is nearly all zero, the few other values are all there is to scale by, and they stay. */
static void drop_spikes(series *column) {
    sort_sample(column);
    if (column->sample_count < 8)
        return;
    size_t tail = BANP_MAX(column->sample_count / 200, 1), kept = 0;
    double low = column->sample[tail], high = column->sample[column->sample_count - 1 - tail];
    double reach = 2 * (high - low);
    if (reach == 0)
        return;
    for (size_t i = 0; i < column->count; i++)
        if (column->values[i] >= low - reach && column->values[i] <= high + reach)
            column->values[kept++] = column->values[i];
    column->count = kept;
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
    if (column->transform != BANP_UNBOUNDED) {
        fit_transform(column, &values);
        for (size_t i = 0; i < values.count; i++)
            values.values[i] = banp_column_transform(column, values.values[i]);
    }
    if (scaling == BANP_SCALING_ROBUST)
        drop_spikes(&values);
    fit_moments(column, &values, output);
}

static bool is_per_task(const banp_data *data, int input) {
    size_t stride = (size_t)data->schema->input_count;
    const double *x = data->x + input;
    for (size_t t = 0; t < data->task_count; t++)
        for (size_t row = data->offsets[t] + 1; row < data->offsets[t + 1]; row++)
            if (x[row * stride] != x[(row - 1) * stride])
                return false;
    return true;
}

typedef struct fitting {
    banp_data *data;
    banp_scaling scaling;
} fitting;

static banp_status fit_part(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)worker;
    const fitting *work = user;
    const banp_data *data = work->data;
    size_t rows = data->offsets[data->task_count], inputs = (size_t)data->schema->input_count, count = 0;
    double *room = banp_array_resize(NULL, rows + SAMPLE_SIZE, sizeof *room);
    if (!room)
        return BANP_FAIL_MEMORY(error);
    const double *source = index < inputs ? data->x + index : data->y + (index - inputs);
    size_t stride = index < inputs ? inputs : (size_t)data->schema->output_count;
    for (size_t row = 0; row < rows; row++)
        if (!isnan(source[row * stride]))
            room[count++] = source[row * stride];
    banp_column *column = &banp_schema_columns(data->schema)[index];
    fit_column(column, (series){room, room + rows, count, 0}, work->scaling, index >= inputs);
    bool possible =
        work->scaling == BANP_SCALING_KEPT ? column->per_task : index < inputs && rows > data->task_count;
    column->per_task = possible && is_per_task(data, (int)index);
    free(room);
    return BANP_OK;
}

banp_status banp_data_fit_scaling(banp_data *data, banp_scaling scaling, banp_error *error) {
    size_t columns = (size_t)data->schema->input_count + (size_t)data->schema->output_count;
    return banp_parallel_for(banp_threads_for_cells(data->threads, columns * data->offsets[data->task_count]),
                             fit_part, &(fitting){data, scaling}, columns, error);
}

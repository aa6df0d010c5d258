/* Grids of query points, from axes written as text. */
#include "banp/curve.h"
#include "banp/schema.h"
#include "base/error.h"
#include "base/numbers.h"
#include "query/companions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_STEPS = 100, AXIS_TEXT_SIZE = 1024 };

typedef struct grid_axis {
    int input;
    double first, step;
    size_t count;
    bool whole; /* its input takes no fractions */
} grid_axis;

static banp_status span_axis(const banp_column *column, const double ends[2], double step, grid_axis *axis,
                             banp_error *error) {
    double span = ends[1] - ends[0];
    bool whole = ends[0] == floor(ends[0]) && ends[1] == floor(ends[1]);
    bool discrete = axis->whole || column->kind == BANP_DATE || column->kind == BANP_CATEGORY;
    if (isnan(step))
        step = span == 0 || (whole && span <= 10000 && (span >= 10 || discrete)) ? 1 : span / DEFAULT_STEPS;
    if (!(span >= 0 && step > 0))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the grid of '%s' must rise, by a positive step",
                         column->name);
    axis->first = ends[0];
    axis->step = step;
    axis->count = (size_t)fmin(floor(span / step + 1e-9), BANP_MAX_GRID) + 1;
    return BANP_OK;
}

/* `values` is what follows the equals sign, and is cut up. */
static banp_status parse_values(const banp_column *column, char *values, grid_axis *axis, banp_error *error) {
    double ends[2], step;
    if (banp_column_parse_range(column, values, ends, &step, error) != BANP_OK)
        return BANP_BAD_ARGUMENT;
    return span_axis(column, ends, step, axis, error);
}

static banp_status refuse_name(const banp_schema *schema, const char *name, banp_error *error) {
    char names[512] = "";
    for (int i = 0; i < schema->input_count; i++) {
        size_t length = strlen(names);
        if (!banp_input_is_twin(schema, i))
            (void)snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                           schema->inputs[i].name);
    }
    return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the grid names '%s', but the model's inputs are %s", name,
                     names);
}

static banp_status parse_axis(const banp_schema *schema, const char *text, grid_axis *axis,
                              banp_error *error) {
    char name[AXIS_TEXT_SIZE];
    if (snprintf(name, sizeof name, "%s", text) >= (int)sizeof name)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "an axis of the grid is longer than %zu bytes",
                         sizeof name - 1);
    char *values = strchr(name, '=');
    if (values)
        *values++ = '\0';
    axis->input = banp_schema_find_input(schema, name);
    if (axis->input < 0)
        return refuse_name(schema, name, error);
    const banp_column *column = &schema->inputs[axis->input];
    axis->whole = banp_input_is_trials(schema, axis->input);
    if (values)
        return parse_values(column, values, axis, error);
    if (column->kind == BANP_CATEGORY)
        return span_axis(column, (double[]){0, column->category_count - 1}, 1, axis, error);
    return span_axis(column, (double[]){column->low, column->high}, NAN, axis, error);
}

static banp_status check_axes(const banp_schema *schema, const grid_axis *axes, int count, size_t *rows,
                              banp_error *error) {
    double points = 1;
    for (int i = 0; i < schema->input_count; i++) {
        int uses = 0;
        for (int a = 0; a < count; a++) {
            uses += axes[a].input == i;
            points *= axes[a].input == i ? (double)axes[a].count : 1;
        }
        if (uses > 1)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the grid names '%s' twice", schema->inputs[i].name);
        if (uses == 0 && !schema->inputs[i].per_task && !schema->inputs[i].auxiliary &&
            !schema->inputs[i].derived)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                             "the grid needs values of '%s', which varies within a task",
                             schema->inputs[i].name);
    }
    if (points * schema->input_count > BANP_MAX_GRID)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the grid has more than %d points",
                         BANP_MAX_GRID / BANP_MAX(schema->input_count, 1));
    *rows = (size_t)points;
    return BANP_OK;
}

/* first + index · step. Where both are short decimals, this is the decimal: 0.3, not 0.30000000000000004. */
static double axis_value(const grid_axis *axis, size_t index) {
    double value = axis->first + (double)index * axis->step, millionths = rint(value * 1e6);
    bool decimal = index > 0 && fabs(value) < 1e9 && fabs(millionths / 1e6 - value) < 1e-9 * axis->step;
    return decimal ? millionths / 1e6 + 0.0 : value;
}

/* Trials or an exposure that neither an axis nor a context gives are 1, which makes a count a chance or a
 * rate. */
static void fill_grid(const banp_schema *schema, const grid_axis *axes, int count, size_t rows, double *x) {
    int inputs = schema->input_count;
    for (size_t row = 0; row < rows; row++, x += inputs) {
        for (int i = 0; i < inputs; i++) {
            x[i] = schema->inputs[i].auxiliary && !banp_input_is_optional(schema, i, BANP_QUERY) ? 1 : NAN;
        }
        size_t rest = row;
        for (int a = count - 1; a >= 0; a--) {
            size_t length = BANP_MAX(axes[a].count, 1);
            x[axes[a].input] = axis_value(&axes[a], rest % length);
            rest /= length;
        }
    }
    banp_companions_settle(schema, x - rows * (size_t)inputs, rows);
}

banp_status banp_grid_make(const banp_schema *schema, const char *const *axes, int axis_count, double **x,
                           size_t *rows, banp_error *error) {
    *x = NULL;
    grid_axis *parsed = calloc((size_t)BANP_MAX(axis_count, 1), sizeof *parsed);
    banp_status status = parsed ? BANP_OK : BANP_FAIL_MEMORY(error);
    for (int a = 0; status == BANP_OK && a < axis_count; a++)
        status = parse_axis(schema, axes[a], &parsed[a], error);
    status = status ? status : check_axes(schema, parsed, axis_count, rows, error);
    if (status == BANP_OK) {
        *x = calloc(*rows, (size_t)schema->input_count * sizeof **x);
        status = *x ? BANP_OK : BANP_FAIL_MEMORY(error);
    }
    if (status == BANP_OK)
        fill_grid(schema, parsed, axis_count, *rows, *x);
    free(parsed);
    return status;
}

#include "banp/curve.h"

#include "base/error.h"
#include "base/order.h"
#include "models/points.h"
#include "posterior/posterior.h"
#include "query/binding.h"
#include "query/sample.h"

#include <stdlib.h>

typedef struct curve_point {
    double position; /* first, so that points sort as doubles do */
    size_t row;
} curve_point;

typedef struct curve_call {
    const banp_curve_options *options;
    curve_point *points; /* by position */
    size_t rows, outputs;
    double *features; /* [outputs, BANP_CURVE_FEATURES, draws] */
} curve_call;

banp_curve_options banp_curve_defaults(void) {
    static const double levels[] = {0.05, 0.5, 0.95};
    return (banp_curve_options){
        .sampling = {.draws = 1000}, .along = -1, .levels = levels, .level_count = BANP_COUNT(levels)};
}

static bool input_varies(const double *x, size_t rows, size_t inputs, int input) {
    for (size_t row = 1; row < rows; row++)
        if (fabs(x[row * inputs + (size_t)input] - x[input]) > 0)
            return true;
    return false;
}

banp_status banp_curve_axis(const banp_schema *schema, const double *x, size_t rows, int along, int *axis,
                            banp_error *error) {
    *axis = along;
    for (int i = 0; along == -1 && i < schema->input_count; i++) {
        if (schema->inputs[i].auxiliary || schema->inputs[i].derived ||
            !input_varies(x, rows, (size_t)schema->input_count, i))
            continue;
        if (*axis >= 0)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                             "both '%s' and '%s' vary; say which one the curve runs along",
                             schema->inputs[*axis].name, schema->inputs[i].name);
        *axis = i;
    }
    if (*axis < -1 || *axis >= schema->input_count)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the model has no input number %d", along);
    if (*axis < 0 || !input_varies(x, rows, (size_t)schema->input_count, *axis))
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "a curve needs at least two points, at different places along it");
    if (schema->inputs[*axis].kind == BANP_CATEGORY)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "a curve cannot run along '%s', whose values are categories",
                         schema->inputs[*axis].name);
    return BANP_OK;
}

/* `y` is one output's column of a draw. */
static double first_crossing(const curve_call *call, const double *y, double limit) {
    double side = call->options->rising ? 1 : -1, before = 0;
    for (size_t i = 0; i < call->rows; i++) {
        double excess = side * (y[call->points[i].row * call->outputs] - limit),
               here = call->points[i].position;
        if (excess > 0)
            return i == 0 ? here : here - (here - call->points[i - 1].position) * excess / (excess - before);
        before = excess;
    }
    return isnan(limit) ? NAN : INFINITY;
}

static void measure_draw(const void *user, size_t draw, const double *y) {
    const curve_call *call = user;
    size_t draws = (size_t)call->options->sampling.draws;
    for (size_t j = 0; j < call->outputs; j++, y++) {
        double features[BANP_CURVE_FEATURES] = {[BANP_CURVE_MAXIMUM] = -INFINITY}, before = 0;
        features[BANP_CURVE_CROSSING] =
            first_crossing(call, y, call->options->limits ? call->options->limits[j] : NAN);
        for (size_t i = 0; i < call->rows; i++) {
            double value = y[call->points[i].row * call->outputs], here = call->points[i].position;
            if (value > features[BANP_CURVE_MAXIMUM]) {
                features[BANP_CURVE_MAXIMUM] = value;
                features[BANP_CURVE_PEAK] = here;
            }
            features[BANP_CURVE_AREA] +=
                i ? 0.5 * (value + before) * (here - call->points[i - 1].position) : 0;
            before = value;
        }
        for (size_t f = 0; f < BANP_CURVE_FEATURES; f++)
            call->features[(j * BANP_CURVE_FEATURES + f) * draws + draw] = features[f];
    }
}

static void summarise_features(const curve_call *call, double *quantiles, double *never) {
    const banp_curve_options *options = call->options;
    size_t draws = (size_t)options->sampling.draws;
    for (size_t f = 0; f < call->outputs * BANP_CURVE_FEATURES; f++) {
        double *values = call->features + f * draws;
        banp_sort(values, draws);
        for (int l = 0; l < options->level_count; l++)
            *quantiles++ = banp_sorted_quantile(values, draws, options->levels[l]);
        if (f % BANP_CURVE_FEATURES != BANP_CURVE_CROSSING)
            continue;
        size_t crossed = 0;
        while (crossed < draws && isfinite(values[crossed]))
            crossed++;
        never[f / BANP_CURVE_FEATURES] = isnan(values[0]) ? NAN : (double)(draws - crossed) / (double)draws;
    }
}

banp_status banp_curve_summarise(banp_posterior *posterior, const double *x, size_t rows,
                                 const banp_curve_options *options, double *quantiles, double *never,
                                 banp_error *error) {
    const banp_schema *schema = posterior->model->schema;
    for (int l = 0; l < options->level_count; l++)
        if (!(options->levels[l] >= 0 && options->levels[l] <= 1))
            return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                             "a quantile's level is %g; it must lie between 0 and 1", options->levels[l]);
    int axis = 0;
    BANP_TRY(banp_points_check(schema, x, NULL, rows, error));
    BANP_TRY(banp_curve_axis(schema, x, rows, options->along, &axis, error));
    curve_call call = {options, calloc(rows, sizeof *call.points), rows, (size_t)schema->output_count, NULL};
    call.features = calloc((size_t)BANP_MAX(options->sampling.draws, 1),
                           call.outputs * BANP_CURVE_FEATURES * sizeof(double));
    banp_status status = call.points && call.features ? BANP_OK : BANP_FAIL_MEMORY(error);
    if (status == BANP_OK) {
        for (size_t row = 0; row < rows; row++)
            call.points[row] = (curve_point){x[row * (size_t)schema->input_count + (size_t)axis], row};
        qsort(call.points, rows, sizeof *call.points, banp_compare_doubles);
        status = banp_sample_each(posterior, x, rows, &options->sampling, measure_draw, &call, error);
    }
    if (status == BANP_OK)
        summarise_features(&call, quantiles, never);
    free(call.points);
    free(call.features);
    return status;
}

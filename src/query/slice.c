#include "banp/slice.h"

#include "banp/explain.h"
#include "banp/model.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "posterior/posterior.h"
#include "query/acquisition.h"
#include "query/binding.h"
#include "query/companions.h"
#include "query/predictor.h"
#include "table/events.h"

#include <stdlib.h>

enum { MAX_POINTS = 1000000 };

banp_slice_options banp_slice_defaults(void) {
    banp_slice_options options = {.from = NAN, .to = NAN, .points = 200};
    return options;
}

banp_status banp_slice_input(const banp_model *model, const char *name, int *along, banp_error *error) {
    const banp_schema *schema = banp_model_schema(model);
    if (!name && *banp_model_settings(model)->forecast)
        name = banp_model_settings(model)->forecast;
    *along = name ? banp_schema_find_input(schema, name) : 0;
    if (schema->input_count == 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the model has no input to slice along");
    if (*along < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "cannot slice along '%s': it is not an input", name);
    for (int i = schema->input_count - 1, best = 0; !name && i >= 0; i--) {
        const banp_column *column = &schema->inputs[i];
        int merit = column->auxiliary || column->derived
                        ? 0
                        : 1 + 2 * !column->per_task + (column->kind != BANP_CATEGORY);
        *along = merit >= best ? i : *along;
        best = BANP_MAX(best, merit);
    }
    return BANP_OK;
}

/* tasks[0] is the context, and tasks[1] the truth. */
static double held_value(const banp_schema *schema, const banp_task tasks[2], const double *at, int input) {
    const banp_column *column = &schema->inputs[input];
    if (banp_input_is_event(schema, input))
        return NAN;
    double value = at ? at[input] : NAN;
    for (int k = 0; k < 2 && isnan(value); k++)
        if (tasks[k].count)
            value = tasks[k].x[tasks[k].count / 2 * (size_t)schema->input_count + (size_t)input];
    if (column->auxiliary && (isnan(value) || (value == 0 && !(at && at[input] == 0))))
        return banp_input_counts(schema, input) ? (column->low + column->high) / 2 : 0;
    if (isnan(value) && column->may_be_blank && tasks[0].count + tasks[1].count > 0)
        return NAN;
    return !isnan(value) ? value : column->kind == BANP_CATEGORY ? 0 : column->center;
}

static banp_status fill_grid(const banp_schema *schema, const banp_task tasks[2],
                             const banp_slice_options *options, banp_slice *slice, banp_error *error) {
    size_t inputs = (size_t)schema->input_count, along = (size_t)slice->along;
    double from = schema->inputs[along].low, to = schema->inputs[along].high;
    for (int k = 0; k < 2; k++)
        for (size_t i = 0; i < tasks[k].count; i++) {
            from = fmin(from, tasks[k].x[i * inputs + along]);
            to = fmax(to, tasks[k].x[i * inputs + along]);
        }
    from = isnan(options->from) ? from : options->from;
    to = isnan(options->to) ? to : options->to;
    if (schema->inputs[along].kind == BANP_CATEGORY) {
        if (!isnan(options->from) || !isnan(options->to))
            return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                             "a slice along '%s' has all its categories, so it takes no ends",
                             schema->inputs[along].name);
        from = 0;
        to = (double)slice->count - 1;
    }
    if (!isfinite(to - from) || from > to)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "a slice cannot run from %g to %g", from, to);
    for (size_t j = 0; j < inputs; j++) {
        double held = held_value(schema, tasks, options->at, (int)j);
        for (size_t i = 0; i < slice->count; i++)
            slice->x[i * inputs + j] = j != along ? held
                                       : schema->inputs[j].kind == BANP_CATEGORY
                                           ? (double)i
                                           : from + (to - from) * ((double)i / (double)(slice->count - 1));
    }
    banp_companions_settle(schema, slice->x, slice->count);
    return banp_events_fill(schema, tasks, 2, slice->x, slice->count, error);
}

/* Row number `row` of the context and then the truth. */
static void mark_row(const banp_schema *schema, const double *x, const double *y, size_t row,
                     banp_slice *slice) {
    slice->on_slice[row] = true;
    for (int i = 0; i < schema->input_count; i++)
        slice->on_slice[row] &= i == slice->along || schema->inputs[i].auxiliary ||
                                schema->inputs[i].derived || isnan(x[i]) || x[i] == slice->x[i];
    for (int j = 0; j < schema->output_count; j++) {
        const banp_column *column = &schema->outputs[j];
        size_t entry = row * (size_t)schema->output_count + (size_t)j;
        slice->sides[entry] = (signed char)banp_censoring(y[j], &slice->readings[entry]);
        double held = banp_count_size(column, slice->x), own = banp_count_size(column, x);
        if (!isnan(own) &&
            held == banp_count_size(column, slice->x + (slice->count - 1) * (size_t)schema->input_count))
            slice->readings[entry] *= held / own;
    }
}

static void mark_rows(const banp_schema *schema, const banp_task tasks[2], banp_slice *slice) {
    for (size_t k = 0, row = 0; k < 2; k++)
        for (size_t i = 0; i < tasks[k].count; i++)
            mark_row(schema, tasks[k].x + i * (size_t)schema->input_count,
                     tasks[k].y + i * (size_t)schema->output_count, row++, slice);
}

/* A measurement moves by what the model expects of the way there, on the scale of its transform. A count is
 * scaled, and yes or no stays. */
static double moved(const banp_column *column, double reading, double expected, double there) {
    if (column->likelihood != BANP_CONTINUOUS)
        return column->likelihood == BANP_COUNTS && expected > 0 ? reading * there / expected : reading;
    return banp_column_restore(column, banp_column_standardise(column, reading) +
                                           banp_column_standardise(column, there) -
                                           banp_column_standardise(column, expected));
}

/* Brings a reading at x onto the slice. points[2, inputs] is scratch. */
static void move_row(banp_posterior *posterior, const double *x, double *points, double *readings,
                     const banp_slice *slice) {
    const banp_schema *schema = posterior->model->schema;
    double means[2 * BANP_MAX_OUTPUTS], *there = points + schema->input_count;
    for (int i = 0; i < schema->input_count; i++) {
        bool own = i == slice->along || schema->inputs[i].auxiliary || schema->inputs[i].derived;
        points[i] = isnan(x[i]) && !schema->inputs[i].may_be_blank && !own ? slice->x[i] : x[i];
        there[i] = own ? x[i] : slice->x[i];
    }
    if (banp_posterior_predict(posterior, points, 2, &(banp_prediction){.mean = means}, NULL) == BANP_OK)
        for (int j = 0; j < schema->output_count; j++)
            readings[j] = moved(&schema->outputs[j], readings[j], means[j], means[schema->output_count + j]);
}

static void move_rows(banp_posterior *posterior, const banp_task tasks[2], banp_slice *slice) {
    const banp_schema *schema = posterior->model->schema;
    double points[2 * BANP_MAX_INPUTS];
    for (size_t k = 0, row = 0; k < 2; k++)
        for (size_t i = 0; i < tasks[k].count; i++, row++)
            if (!slice->on_slice[row])
                move_row(posterior, tasks[k].x + i * (size_t)schema->input_count, points,
                         slice->readings + row * (size_t)schema->output_count, slice);
}

static const double levels[BANP_SLICE_LEVELS] = {0.05, 0.25, 0.75, 0.95};

/* The quantiles of yes or no are 0 and 1, and show nothing. */
static void band_chances(const banp_posterior *posterior, int output, banp_slice *slice) {
    const banp_schema *schema = posterior->model->schema;
    for (size_t i = 0; i < slice->count; i++) {
        const double *x = slice->x + i * (size_t)schema->input_count;
        banp_arena arena = posterior->scratch;
        banp_components components = banp_posterior_components(posterior, x, 1, true, &arena);
        banp_predictive predictive;
        banp_predictive_at(schema, &components, 0, output, x, &predictive);
        double *edges =
            slice->quantiles + (i * (size_t)schema->output_count + (size_t)output) * BANP_SLICE_LEVELS;
        for (int l = 0; l < BANP_SLICE_LEVELS; l++)
            edges[l] = banp_rate_quantile(&predictive, levels[l]);
    }
}

static banp_status answer(banp_posterior *posterior, const banp_task *context, banp_slice *slice,
                          banp_error *error) {
    const banp_schema *schema = posterior->model->schema;
    banp_prediction prediction = {.mean = slice->mean,
                                  .levels = levels,
                                  .level_count = BANP_SLICE_LEVELS,
                                  .quantiles = slice->quantiles};
    BANP_TRY(banp_posterior_add(posterior, context->x, context->y, context->count, error));
    BANP_TRY(banp_posterior_predict(posterior, slice->x, slice->count, &prediction, error));
    for (int j = 0; j < schema->output_count; j++)
        if (schema->outputs[j].likelihood == BANP_BINARY)
            band_chances(posterior, j, slice);
    return banp_posterior_outliers(posterior, context->x, context->y, context->count, slice->set_aside,
                                   error);
}

static banp_status borrow(const banp_data *siblings, const char *name, banp_posterior *posterior,
                          banp_error *error) {
    banp_contexts contexts = banp_contexts_of(siblings);
    ptrdiff_t task = contexts.groups && name ? banp_data_find_task(siblings, name) : -1;
    if (task < 0)
        return BANP_OK;
    banp_predictor *predictor;
    BANP_TRY(banp_predictor_create(posterior->model, &contexts, 0, &predictor, error));
    banp_siblings_borrow(predictor, (size_t)task, posterior);
    banp_predictor_free(predictor);
    return BANP_OK;
}

static banp_status predict(const banp_model *model, const banp_task tasks[2], const banp_data *siblings,
                           banp_slice *slice, banp_error *error) {
    const banp_task *context = tasks;
    banp_contexts contexts = {
        .task_count = 1, .offsets = (const size_t[]){0, context->count}, .x = context->x, .y = context->y};
    BANP_TRY(banp_explain(model, &contexts, 1, slice->weights, NULL, error));
    banp_posterior *posterior;
    BANP_TRY(banp_posterior_create(model, &posterior, error));
    banp_status status = borrow(siblings, context->name, posterior, error);
    status = status ? status : answer(posterior, context, slice, error);
    mark_rows(model->schema, tasks, slice);
    if (status == BANP_OK)
        move_rows(posterior, tasks, slice);
    banp_posterior_free(posterior);
    return status;
}

/* One block: the slice, then its arrays. */
static banp_slice *allocate_slice(const banp_schema *schema, const banp_task tasks[2], size_t count) {
    size_t entries = count * (size_t)schema->output_count, inputs = count * (size_t)schema->input_count;
    size_t rows = tasks[0].count + tasks[1].count, readings = rows * (size_t)schema->output_count;
    size_t doubles = inputs + entries * (1 + BANP_SLICE_LEVELS) + tasks[0].count + readings;
    banp_slice *slice = banp_allocate(sizeof *slice + doubles * sizeof(double) + rows + 2 * readings, 1);
    if (!slice)
        return NULL;
    slice->count = count;
    slice->x = (double *)(slice + 1);
    slice->mean = slice->x + inputs;
    slice->quantiles = slice->mean + entries;
    slice->weights = slice->quantiles + entries * BANP_SLICE_LEVELS;
    slice->readings = slice->weights + tasks[0].count;
    slice->on_slice = (bool *)(slice->x + doubles);
    slice->set_aside = slice->on_slice + rows;
    slice->sides = (signed char *)(slice->set_aside + readings);
    return slice;
}

banp_status banp_slice_create(const banp_model *model, const banp_task *context, const banp_task *truth,
                              const banp_slice_options *options, banp_slice **slice, banp_error *error) {
    *slice = NULL;
    if (options->points < 2 || options->points > MAX_POINTS)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "a slice has 2 to %d points, not %d", MAX_POINTS,
                         options->points);
    int along;
    BANP_TRY(banp_slice_input(model, options->along, &along, error));
    const banp_schema *schema = banp_model_schema(model);
    const banp_task tasks[2] = {context ? *context : (banp_task){0}, truth ? *truth : (banp_task){0}};
    banp_slice *made = allocate_slice(schema, tasks,
                                      (size_t)(schema->inputs[along].kind == BANP_CATEGORY
                                                   ? schema->inputs[along].category_count
                                                   : options->points));
    if (!made)
        return BANP_FAIL_MEMORY(error);
    made->along = along;
    banp_status status = fill_grid(schema, tasks, options, made, error);
    if (status == BANP_OK)
        status = predict(model, tasks, options->siblings, made, error);
    if (status != BANP_OK) {
        free(made);
        return status;
    }

    *slice = made;
    return BANP_OK;
}

void banp_slice_free(banp_slice *slice) {
    free(slice);
}

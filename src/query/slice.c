#include "banp/slice.h"

#include "banp/explain.h"
#include "banp/model.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "query/binding.h"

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
    if (*along < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "cannot slice along '%s': it is not an input", name);
    for (int i = schema->input_count - 1, best = 0; !name && i >= 0; i--) {
        int merit = schema->inputs[i].kind == BANP_CATEGORY ? 0 : 2 - schema->inputs[i].per_task;
        *along = merit >= best ? i : *along;
        best = BANP_MAX(best, merit);
    }
    if (schema->inputs[*along].kind == BANP_CATEGORY)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "cannot slice along '%s': categories have no order",
                         schema->inputs[*along].name);
    return BANP_OK;
}

/* tasks[0] is the context, and tasks[1] the truth. */
static double held_value(const banp_schema *schema, const banp_task tasks[2], const double *at, int input) {
    const banp_column *column = &schema->inputs[input];
    double value = at ? at[input] : NAN;
    for (int k = 0; k < 2 && isnan(value); k++)
        if (tasks[k].count)
            value = tasks[k].x[tasks[k].count / 2 * (size_t)schema->input_count + (size_t)input];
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
    if (!isfinite(to - from) || from > to)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "a slice cannot run from %g to %g", from, to);
    for (size_t j = 0; j < inputs; j++) {
        double held = held_value(schema, tasks, options->at, (int)j);
        for (size_t i = 0; i < slice->count; i++)
            slice->x[i * inputs + j] =
                j == along ? from + (to - from) * ((double)i / (double)(slice->count - 1)) : held;
    }
    return BANP_OK;
}

static void mark_rows(const banp_schema *schema, const banp_task tasks[2], banp_slice *slice) {
    bool *on_slice = slice->on_slice;
    for (int k = 0; k < 2; k++)
        for (size_t i = 0; i < tasks[k].count; i++, on_slice++) {
            const double *x = tasks[k].x + i * (size_t)schema->input_count;
            *on_slice = true;
            for (int j = 0; j < schema->input_count; j++)
                *on_slice &= j == slice->along || isnan(x[j]) || x[j] == slice->x[j];
        }
}

static banp_status predict(const banp_model *model, const banp_task *context, banp_slice *slice,
                           banp_error *error) {
    static const double levels[BANP_SLICE_LEVELS] = {0.05, 0.25, 0.75, 0.95};
    banp_contexts contexts = {
        .task_count = 1, .offsets = (const size_t[]){0, context->count}, .x = context->x, .y = context->y};
    BANP_TRY(banp_explain(model, &contexts, 1, slice->weights, NULL, error));
    banp_predictor *predictor;
    BANP_TRY(banp_predictor_create(model, &contexts, 1, &predictor, error));
    banp_prediction prediction = {.mean = slice->mean,
                                  .levels = levels,
                                  .level_count = BANP_SLICE_LEVELS,
                                  .quantiles = slice->quantiles};
    banp_status status = banp_predictor_run(predictor, NULL, slice->x, slice->count, &prediction, error);
    banp_predictor_free(predictor);
    return status;
}

/* One block: the slice, then its arrays. */
static banp_slice *allocate_slice(const banp_schema *schema, const banp_task tasks[2], size_t count) {
    size_t entries = count * (size_t)schema->output_count, inputs = count * (size_t)schema->input_count;
    size_t doubles = inputs + entries * (1 + BANP_SLICE_LEVELS) + tasks[0].count;
    banp_slice *slice =
        banp_allocate(sizeof *slice + doubles * sizeof(double) + tasks[0].count + tasks[1].count, 1);
    if (!slice)
        return NULL;
    slice->count = count;
    slice->x = (double *)(slice + 1);
    slice->mean = slice->x + inputs;
    slice->quantiles = slice->mean + entries;
    slice->weights = slice->quantiles + entries * BANP_SLICE_LEVELS;
    slice->on_slice = (bool *)(slice->x + doubles);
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
    banp_slice *made = allocate_slice(schema, tasks, (size_t)options->points);
    if (!made)
        return BANP_FAIL_MEMORY(error);
    made->along = along;
    banp_status status = fill_grid(schema, tasks, options, made, error);
    if (status == BANP_OK)
        status = predict(model, &tasks[0], made, error);
    if (status != BANP_OK) {
        free(made);
        return status;
    }
    mark_rows(schema, tasks, made);
    *slice = made;
    return BANP_OK;
}

void banp_slice_free(banp_slice *slice) {
    free(slice);
}

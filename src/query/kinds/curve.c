/* For each task, quantiles of where its curve crosses a limit, of its maximum and of its area. */
#include "banp/curve.h"

#include "query/query.h"

typedef struct summarising {
    banp_curve_options options;
    banp_levels levels;
    double *below, *above;
    int axis;                  /* of the tasks so far, or −1 */
    double *quantiles, *never; /* as from banp_curve_summarise */
} summarising;

static banp_status prepare(banp_query *query, banp_error *error) {
    summarising *state = query->state;
    if (state->below && state->above)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "give --below or --above, not both");
    state->options.rising = state->above != NULL;
    state->options.limits = state->above ? state->above : state->below;
    state->options.levels = state->levels.values;
    state->options.level_count = state->levels.count;
    state->options.sampling.threads = query->threads;
    size_t outputs = (size_t)query->schema->output_count;
    state->quantiles = banp_query_allocate(query, outputs * BANP_CURVE_FEATURES * (size_t)state->levels.count,
                                           sizeof(double));
    state->never = banp_query_allocate(query, outputs, sizeof(double));
    return state->quantiles && state->never ? BANP_OK : BANP_FAIL_MEMORY(error);
}

static banp_status summarise(banp_query *query, const banp_asked_task *task, banp_error *error) {
    summarising *state = query->state;
    const banp_points_block *points = &task->points;
    int axis;
    BANP_TRY(banp_curve_axis(query->schema, points->x, points->count, state->options.along, &axis, error));
    if (state->axis >= 0 && axis != state->axis)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "the curve of '%.64s' runs along '%s', and those before it along '%s'", task->name,
                         query->schema->inputs[axis].name, query->schema->inputs[state->axis].name);
    state->axis = axis;
    BANP_TRY(banp_query_condition(query, task, error));
    return banp_curve_summarise(query->posterior, points->x, points->count, &state->options, state->quantiles,
                                state->never, error);
}

/* A place along the curve has its input's type. Over ten days or more, a date is the day that it falls in. */
static void put_feature(banp_query *query, int output, int feature) {
    static const char *const suffixes[BANP_CURVE_FEATURES] = {"_crossing", "_max", "_peak", "_area"};
    const summarising *state = query->state;
    const banp_column *column = &query->schema->outputs[output],
                      *along = &query->schema->inputs[BANP_MAX(state->axis, 0)];
    bool place = state->axis >= 0 && (feature == BANP_CURVE_CROSSING || feature == BANP_CURVE_PEAK);
    for (int l = 0; l < state->levels.count; l++) {
        double value = state->quantiles[(output * BANP_CURVE_FEATURES + feature) * state->levels.count + l];
        if (place && along->kind == BANP_DATE && along->high - along->low >= 10)
            value = floor(value);
        banp_result_put(
            query->result,
            &(banp_field){.name = column->name,
                          .suffix = suffixes[feature],
                          .level = &state->levels.values[l],
                          .type = place ? banp_result_type_of(along) : BANP_RESULT_NUMBER,
                          .values = &value,
                          .scale = place ? 100 * (along->high - along->low) : column->high - column->low,
                          .relative = feature == BANP_CURVE_AREA,
                          .open_ended = true});
    }
}

static banp_status answer_task(banp_query *query, banp_asked_task *task, banp_error *error) {
    const summarising *state = query->state;
    if (task->points.count)
        BANP_TRY(summarise(query, task, error));
    banp_query_begin_task(query, task, task->points.count > 0, true);
    for (int j = 0; j < query->schema->output_count; j++) {
        if (state->options.limits && !isnan(state->options.limits[j])) {
            put_feature(query, j, BANP_CURVE_CROSSING);
            banp_result_put(query->result, &(banp_field){.name = query->schema->outputs[j].name,
                                                         .suffix = "_never",
                                                         .values = &state->never[j],
                                                         .scale = 1});
        }
        for (int feature = BANP_CURVE_MAXIMUM; feature < BANP_CURVE_FEATURES; feature++)
            put_feature(query, j, feature);
    }
    return banp_result_end(query->result, error);
}

static const banp_option_place options[] = {
    BANP_GRID_OPTION,
    {{"below", BANP_OPTION_LIMITS, "LIMITS",
      "find where the curve first falls below a limit: NUMBER, or Y=NUMBER"},
     offsetof(summarising, below),
     0},
    {{"above", BANP_OPTION_LIMITS, "LIMITS", "find where it first rises above one"},
     offsetof(summarising, above),
     0},
    {{"along", BANP_OPTION_INPUT, "COLUMN",
      "the input that the curve runs along (default: the one that varies)"},
     offsetof(summarising, options.along),
     0},
    {{"quantiles", BANP_OPTION_LEVELS, "LEVELS", "the quantiles to give (default 0.05,0.5,0.95)"},
     offsetof(summarising, levels),
     1},
    {{"draws", BANP_OPTION_INTEGER, "N", "curves to draw for each task (default 1000)"},
     offsetof(summarising, options.sampling.draws),
     BANP_MOST_DRAWS},
    {{"noise", BANP_OPTION_FLAG, NULL, "ask about the readings, with their noise, and not the curve"},
     offsetof(summarising, options.sampling.noise),
     0},
    {{"seed", BANP_OPTION_SEED, "N", "of the draws (default 0)"},
     offsetof(summarising, options.sampling.seed),
     0},
    {.offset = 0},
};

static void set_defaults(void *state) {
    banp_curve_options curve = banp_curve_defaults();
    *(summarising *)state =
        (summarising){.options = curve, .levels = {curve.levels, curve.level_count, NULL}, .axis = -1};
}

const banp_query_kind banp_query_kind_curve = {
    .name = "curve",
    .options = options,
    .state_size = sizeof(summarising),
    .set_defaults = set_defaults,
    .prepare = prepare,
    .answer_task = answer_task,
};

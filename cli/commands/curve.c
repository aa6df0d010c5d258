#include "banp/curve.h"
#include "inquiry.h"

#include <math.h>

static const char *const feature_names[BANP_CURVE_FEATURES] = {"_crossing", "_max", "_peak", "_area"};

typedef struct summarising {
    banp_curve_options options;
    double *quantiles, *never;
} summarising;

static int first_feature(const banp_curve_options *options, int index) {
    return options->limits && !isnan(options->limits[index]) ? BANP_CURVE_CROSSING : BANP_CURVE_MAXIMUM;
}

static void put_summary_header(const inquiry *asked, const banp_curve_options *options) {
    put_task_header(asked);
    for (int j = 0; j < asked->schema->output_count; j++)
        for (int f = first_feature(options, j); f < BANP_CURVE_FEATURES; f++) {
            put_level_names(asked->out, asked->schema->outputs[j].name, feature_names[f], options->levels,
                            options->level_count);
            if (f == BANP_CURVE_CROSSING)
                csv_put_name(asked->out, asked->schema->outputs[j].name, "_never");
        }
    csv_end_row(asked->out);
}

/* A place along the curve is written as its column is: a date is the day that it falls in. */
static void put_feature(output *out, const banp_column *along, int feature, double value, double spread) {
    bool place = feature == BANP_CURVE_CROSSING || feature == BANP_CURVE_PEAK;
    if (isinf(value))
        csv_put_text(out, "");
    else if (place && along->kind == BANP_DATE)
        csv_put_value(out, along, along->high - along->low >= 10 ? floor(value) : value);
    else
        csv_put_rounded(out, value, place ? 100 * (along->high - along->low) : spread);
}

static banp_status summarise_task(inquiry *asked, const banp_task_points *points, void *user,
                                  banp_error *error) {
    summarising *work = user;
    const banp_curve_options *options = &work->options;
    int axis = 0;
    TRY(banp_curve_axis(asked->schema, points->x, points->count, options->along, &axis, error));
    TRY(banp_curve_summarise(points->posterior, points->x, points->count, options, work->quantiles,
                             work->never, error));
    put_task(asked, points);
    for (int j = 0; j < asked->schema->output_count; j++)
        for (int f = first_feature(options, j); f < BANP_CURVE_FEATURES; f++) {
            const banp_column *column = &asked->schema->outputs[j];
            const double *values =
                work->quantiles + (size_t)(j * BANP_CURVE_FEATURES + f) * (size_t)options->level_count;
            for (int l = 0; l < options->level_count; l++)
                put_feature(asked->out, &asked->schema->inputs[axis], f, values[l],
                            f == BANP_CURVE_AREA ? fabs(values[l]) : column->high - column->low);
            if (f == BANP_CURVE_CROSSING)
                csv_put_rounded(asked->out, work->never[j], 1);
        }
    csv_end_row(asked->out);
    return BANP_OK;
}

static banp_status read_curve_options(const inquiry *asked, banp_curve_options *options, banp_error *error) {
    const arguments *args = asked->args;
    options->rising = option_given(args, "above");
    if (options->rising && option_given(args, "below"))
        return FAIL_USAGE(error, "give --below or --above, not both");
    if (option_given(args, "along"))
        TRY(find_column(asked, "along", option_text(args, "along"), false, &options->along, error));
    TRY(option_limits(asked, options->rising ? "above" : "below", &options->limits, error));
    TRY(option_levels(args, &options->levels, &options->level_count, error));
    return option_sampling(args, &options->sampling, error);
}

static banp_status summarise_all(inquiry *asked, banp_error *error) {
    summarising work = {.options = banp_curve_defaults()};
    size_t outputs = (size_t)asked->schema->output_count;
    TRY(read_curve_options(asked, &work.options, error));
    work.quantiles = command_allocate(
        asked->args, outputs * BANP_CURVE_FEATURES * (size_t)work.options.level_count, sizeof(double));
    work.never = command_allocate(asked->args, outputs, sizeof(double));
    if (!work.quantiles || !work.never)
        return FAIL_MEMORY(error);
    TRY(begin_walk(asked, "query", error));
    put_summary_header(asked, &work.options);
    return visit_tasks(asked, summarise_task, &work, error);
}

static banp_status run_curve(const arguments *args, banp_error *error) {
    return inquire(args, summarise_all, error);
}

static const option curve_options[] = {
    CONTEXT_OPTION,
    GRID_OPTION,
    QUERY_OPTION,
    {"below", "LIMITS", "find where the curve first falls below a limit: NUMBER, or Y=NUMBER"},
    {"above", "LIMITS", "find where it first rises above one"},
    {"along", "COLUMN", "the input that the curve runs along (default: the one that varies)"},
    {"quantiles", "LEVELS", "the quantiles to give (default 0.05,0.5,0.95)"},
    {"draws", "N", "curves to draw for each task (default 1000)"},
    {"noise", NULL, "ask about the readings, with their noise, and not the curve"},
    {"seed", "N", "of the draws (default 0)"},
    {0},
};

const command command_curve = {
    .name = "curve",
    .summary = "say when a curve crosses a limit, and its maximum and area",
    .usage = "MODEL [--context FILE] (--grid AXES | --query FILE) [--below LIMIT | --above LIMIT] [OPTIONS]",
    .description = "Writes a row for each task. For each output Y it has quantiles of Y_crossing, the share "
                   "Y_never of curves\n"
                   "that do not cross, and quantiles of Y_max, of Y_peak (where the maximum is) and of "
                   "Y_area. A crossing's\n"
                   "quantile is blank if it lies beyond the last point.",
    .examples = "banp curve model.safetensors --context known.csv --grid cycle=1:1000 --below 0.8\n"
                "banp curve model.safetensors --context known.csv --grid time=0:24:0.25",
    .options = curve_options,
    .shared = TAKES_OUTPUT | TAKES_TABLES | TAKES_THREADS | TAKES_QUIET,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_curve,
};

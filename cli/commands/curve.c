#include "query.h"

static banp_status run(const arguments *args, banp_error *error) {
    return run_query(args, (query_plan){.kind = "curve", .points = "query"}, error);
}

static const option_spec options[] = {
    CONTEXT_OPTION,
    QUERY_OPTION,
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
    .options = options,
    .queries = {"curve"},
    .shared = TAKES_QUERY,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

#include "query.h"

static banp_status run(const arguments *args, banp_error *error) {
    if (option_given(args, "stream") && option_given(args, "grid"))
        return FAIL_USAGE(error, "--stream reads its rows, so it cannot take --grid");
    if (option_given(args, "stream"))
        return run_query(args, (query_plan){.kind = "stream", .points = "query", .reading = POINTS_LIVE},
                         error);
    if (option_given(args, "forget"))
        return FAIL_USAGE(error, "--forget needs --stream");
    return run_query(args, (query_plan){.kind = "predict", .points = "query", .reading = POINTS_IN_BLOCKS},
                     error);
}

static const option_spec options[] = {
    CONTEXT_OPTION,
    QUERY_OPTION,
    {"stream", NULL, "answer each row of standard input at once, then learn from it if it has outputs"},
    {0},
};

const command command_predict = {
    .name = "predict",
    .summary = "predict tasks from a few of their points",
    .usage = "MODEL [--context FILE] --query FILE [OPTIONS]\n"
             "MODEL [--context FILE] --grid AXES [OPTIONS]\n"
             "MODEL --stream [OPTIONS]",
    .description =
        "Writes the query's columns, then for each output Y its Y_mean, Y_std (noise included) and "
        "quantiles,\n"
        "and Y_log_density if the query has a column Y. An input that is constant within a task may be\n"
        "left out: the context fills it in.",
    .examples = "banp predict model.safetensors --context known.csv --query wanted.csv\n"
                "banp predict model.safetensors --context known.csv --grid cycle=2:100 --below 0.8\n"
                "tail -f -n +1 readings.csv | banp predict model.safetensors --stream --alarms",
    .options = options,
    .queries = {"predict", "stream"},
    .shared = TAKES_QUERY,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

#include "query.h"

static banp_status run(const arguments *args, banp_error *error) {
    return run_query(args, (query_plan){.kind = "explain", .points = "context", .reading = POINTS_KNOWN},
                     error);
}

static const option_spec options[] = {
    {"context", "FILE", "the known rows of one or several tasks"},
    {0},
};

const command command_explain = {
    .name = "explain",
    .summary = "say how much each context row counted",
    .usage = "MODEL --context FILE",
    .description =
        "Writes the rows with more columns. weight is the row's share, from 0 to 1, of what the\n"
        "model believes of its task. information is what the row adds to the task's other rows, in\n"
        "nats. Where the table has either name, they are aggregation_weight and information_nats.\n"
        "For the default model, Y_set_aside is 1 where the reading of Y was left out as an outlier.",
    .examples = "banp explain model.safetensors --context new-cell.csv",
    .options = options,
    .queries = {"explain"},
    .shared = TAKES_QUERY,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

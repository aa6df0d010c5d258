#include "query.h"

static banp_status run(const arguments *args, banp_error *error) {
    return run_query(args, (query_plan){.kind = "effects", .data = args->operands[1]}, error);
}

const command command_effects = {
    .name = "effects",
    .summary = "say what each input does, and how much tasks differ",
    .usage = "MODEL DATA",
    .description =
        "Writes a row for each output and input. effect is the mean change of the output for one unit more "
        "of a number, "
        "or for a category in place of the one called versus. importance is the share of the output's "
        "variance that goes with the input. "
        "between_tasks, within_tasks and noise share out that variance. DATA may be the training table.",
    .examples = "banp effects model.safetensors cells.csv",
    .queries = {"effects"},
    .shared = TAKES_QUERY,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};

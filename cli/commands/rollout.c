#include "query.h"

static banp_status run(const arguments *args, banp_error *error) {
    const char *path;
    TRY(option_required(args, "query", &path, error));
    return run_query(args, (query_plan){.kind = "rollout", .points = "query"}, error);
}

static const option_spec options[] = {
    CONTEXT_OPTION,
    {"query", "FILE", "a row for each step, in order; the first also gives the state"},
    {0},
};

const command command_rollout = {
    .name = "rollout",
    .summary = "follow a system whose outputs become its next inputs",
    .usage = "MODEL [--context FILE] --query FILE (--next Y=X | --change Y=X)... [OPTIONS]",
    .description =
        "Each trajectory keeps one drawn function. Writes a row for each task, draw and step, with the "
        "inputs "
        "that the step met, each output's Y_sample, and X_next for each input that is fed back. Those inputs "
        "are read from the first row only, and may be blank in the others.",
    .examples = "banp rollout arm.safetensors --context seen.csv --query torques.csv --change turn=angle "
                "--next speed2=speed",
    .options = options,
    .queries = {"rollout"},
    .shared = TAKES_QUERY,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

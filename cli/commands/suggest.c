#include "query.h"

static banp_status run(const arguments *args, banp_error *error) {
    return run_query(
        args, (query_plan){.kind = "suggest", .points = "candidates", .has_default_points = true}, error);
}

static const option_spec options[] = {
    CONTEXT_OPTION,
    {"candidates", "FILE", "the points to choose from (default: 4,096 over the training range)"},
    {0},
};

const command command_suggest = {
    .name = "suggest",
    .summary = "choose the next points to measure",
    .usage = "MODEL [--context FILE] [--candidates FILE | --grid AXES] [--minimize | --maximize | --aim "
             "WINDOW] [OPTIONS]",
    .description =
        "Without one of those three goals, it picks the points that would teach the most about the curve.\n"
        "A point that the context already has is not suggested, unless its readings are whole numbers.\n"
        "Of a yes/no output or a count, it is the chance or the rate that is improved.",
    .examples = "banp suggest model.safetensors --context trials.csv --candidates settings.csv --maximize\n"
                "banp suggest model.safetensors --context runs.csv --aim ph=6.8:7.2 --require 'cost<3'\n"
                "banp suggest model.safetensors --context known.csv --count 4",
    .options = options,
    .queries = {"suggest"},
    .shared = TAKES_QUERY,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

#include "query.h"

static banp_status run(const arguments *args, banp_error *error) {
    return run_query(args, (query_plan){.kind = "sample", .points = "query"}, error);
}

static const option_spec options[] = {
    CONTEXT_OPTION,
    QUERY_OPTION,
    {0},
};

const command command_sample = {
    .name = "sample",
    .summary = "draw whole functions that fit a task's points",
    .usage = "MODEL [--context FILE] (--query FILE | --grid AXES) [OPTIONS]",
    .description = "Writes a row for each task, draw and point: the point, the draw's number, and Y_sample "
                   "for each output Y.",
    .examples = "banp sample model.safetensors --context known.csv --grid cycle=2:100 --draws 20\n"
                "banp sample model.safetensors --query wanted.csv --noise",
    .options = options,
    .queries = {"sample"},
    .shared = TAKES_QUERY,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

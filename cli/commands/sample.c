#include "banp/sample.h"
#include "inquiry.h"

#include <stdlib.h>

static void put_draws(const inquiry *asked, const banp_task_points *points, int draws, const double *y) {
    for (int draw = 0; draw < draws; draw++)
        for (size_t point = 0; point < points->count; point++) {
            put_point(asked, points, point);
            csv_put_number(asked->out, draw + 1);
            for (int j = 0; j < asked->schema->output_count; j++)
                csv_put_rounded(asked->out, *y++,
                                asked->schema->outputs[j].high - asked->schema->outputs[j].low);
            csv_end_row(asked->out);
        }
}

static banp_status sample_task(inquiry *asked, const banp_task_points *points, void *user,
                               banp_error *error) {
    banp_sample_options options = *(const banp_sample_options *)user;
    options.seed += points->seed_offset;
    double *y =
        calloc((size_t)options.draws, points->count * (size_t)asked->schema->output_count * sizeof *y);
    banp_status status =
        y ? banp_sample(points->posterior, points->x, points->count, &options, y, error) : FAIL_MEMORY(error);
    if (status == BANP_OK)
        put_draws(asked, points, options.draws, y);
    free(y);
    return status;
}

static banp_status sample_all(inquiry *asked, banp_error *error) {
    banp_sample_options options = banp_sample_defaults();
    TRY(option_sampling(asked->args, &options, error));
    TRY(begin_walk(asked, "query", error));
    put_point_header(asked);
    csv_put_text(asked->out, "draw");
    for (int j = 0; j < asked->schema->output_count; j++)
        csv_put_name(asked->out, asked->schema->outputs[j].name, "_sample");
    csv_end_row(asked->out);
    return visit_tasks(asked, sample_task, &options, error);
}

static banp_status run_sample(const arguments *args, banp_error *error) {
    return inquire(args, sample_all, error);
}

static const option sample_options[] = {
    CONTEXT_OPTION,
    QUERY_OPTION,
    GRID_OPTION,
    {"draws", "N", "functions for each task (default 10)"},
    {"noise", NULL, "draw readings, with their observation noise"},
    {"seed", "N", "of the draws (default 0)"},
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
    .options = sample_options,
    .shared = TAKES_OUTPUT | TAKES_TABLES | TAKES_THREADS | TAKES_QUIET,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_sample,
};

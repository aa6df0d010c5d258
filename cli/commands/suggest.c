#include "banp/suggest.h"
#include "inquiry.h"

#include <math.h>

enum { LARGEST_BATCH = 10000 };

typedef struct suggesting {
    banp_suggest_options options;
    banp_suggestion *suggestions;
} suggesting;

static banp_status put_suggestion(const inquiry *asked, const banp_task_points *points,
                                  banp_suggestion suggestion, banp_error *error) {
    double mean[BANP_MAX_OUTPUTS], std[BANP_MAX_OUTPUTS];
    const double *x = points->x + suggestion.candidate * (size_t)asked->schema->input_count;
    TRY(banp_posterior_predict(points->posterior, x, 1, &(banp_prediction){.mean = mean, .std = std}, error));
    put_point(asked, points, suggestion.candidate);
    for (int j = 0; j < asked->schema->output_count; j++) {
        csv_put_rounded(asked->out, mean[j], std[j]);
        csv_put_rounded(asked->out, std[j], std[j]);
    }
    csv_put_rounded(asked->out, suggestion.score, fabs(suggestion.score));
    csv_end_row(asked->out);
    return BANP_OK;
}

static banp_status suggest_for_task(inquiry *asked, const banp_task_points *points, void *user,
                                    banp_error *error) {
    const suggesting *work = user;
    banp_suggest_options options = work->options;
    options.measured_x = points->measured_x;
    options.measured_y = points->measured_y;
    options.measured_count = points->measured_count;
    int found = 0;
    TRY(banp_suggest(points->posterior, points->x, points->count, &options, work->suggestions, &found,
                     error));
    if (found < options.count)
        warn("only %d candidates%s%s are left to measure", found, *points->name ? " of " : "", points->name);
    for (int i = 0; i < found; i++)
        TRY(put_suggestion(asked, points, work->suggestions[i], error));
    return BANP_OK;
}

static banp_status read_goal(const inquiry *asked, banp_suggest_options *options, banp_error *error) {
    const arguments *args = asked->args;
    if (option_given(args, "minimize") && option_given(args, "maximize"))
        return FAIL_USAGE(error, "give --minimize or --maximize, not both");
    options->goal = option_given(args, "minimize")   ? BANP_GOAL_MINIMIZE
                    : option_given(args, "maximize") ? BANP_GOAL_MAXIMIZE
                                                     : BANP_GOAL_LEARN;
    if (option_given(args, "target") && options->goal == BANP_GOAL_LEARN)
        return FAIL_USAGE(error, "--target needs --minimize or --maximize");
    if (option_given(args, "target"))
        return find_column(asked, "target", option_text(args, "target"), true, &options->output, error);
    if (options->goal != BANP_GOAL_LEARN && asked->schema->output_count > 1)
        return FAIL_USAGE(error, "the model has several outputs: name the one to improve with --target");
    return BANP_OK;
}

static banp_status suggest_all(inquiry *asked, banp_error *error) {
    const arguments *args = asked->args;
    suggesting work = {.options = banp_suggest_defaults()};
    work.options.threads = args->threads;
    TRY(read_goal(asked, &work.options, error));
    TRY(option_int(args, "count", 1, LARGEST_BATCH, &work.options.count, error));
    work.suggestions = command_allocate(args, (size_t)work.options.count, sizeof *work.suggestions);
    if (!work.suggestions)
        return FAIL_MEMORY(error);
    bool given = option_given(args, "candidates") || option_given(args, "grid");
    uint64_t seed = 0;
    TRY(option_seed(args, "seed", &seed, error));
    TRY(given ? begin_walk(asked, "candidates", error)
              : banp_inquiry_begin_candidates(asked->pairing, seed, error));
    put_point_header(asked);
    for (int j = 0; j < asked->schema->output_count; j++) {
        csv_put_name(asked->out, asked->schema->outputs[j].name, "_mean");
        csv_put_name(asked->out, asked->schema->outputs[j].name, "_std");
    }
    csv_put_text(asked->out, work.options.goal != BANP_GOAL_LEARN    ? "expected_improvement"
                             : banp_model_splits_noise(asked->model) ? "information_gain"
                                                                     : "entropy");
    csv_end_row(asked->out);
    return visit_tasks(asked, suggest_for_task, &work, error);
}

static banp_status run_suggest(const arguments *args, banp_error *error) {
    return inquire(args, suggest_all, error);
}

static const option suggest_options[] = {
    CONTEXT_OPTION,
    {"candidates", "FILE", "the points to choose from (default: 4,096 over the training range)"},
    GRID_OPTION,
    {"minimize", NULL, "seek the least reading, by expected improvement"},
    {"maximize", NULL, "seek the greatest"},
    {"target", "COLUMN", "the output to improve, if there are several"},
    {"count", "N", "points to suggest for each task, as one diverse batch (default 1)"},
    {"seed", "N", "of the default candidates (default 0)"},
    {0},
};

const command command_suggest = {
    .name = "suggest",
    .summary = "choose the next points to measure",
    .usage = "MODEL [--context FILE] [--candidates FILE | --grid AXES] [--minimize | --maximize] [OPTIONS]",
    .description = "Without --minimize or --maximize, it picks the points that would teach the most about "
                   "the curve. A point\n"
                   "that the context already has is not suggested.",
    .examples = "banp suggest model.safetensors --context trials.csv --candidates settings.csv --maximize\n"
                "banp suggest model.safetensors --context known.csv --count 4",
    .options = suggest_options,
    .shared = TAKES_OUTPUT | TAKES_TABLES | TAKES_THREADS | TAKES_QUIET,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_suggest,
};

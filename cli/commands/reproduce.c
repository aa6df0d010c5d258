#include "banp/reproduce.h"
#include "output.h"
#include "progress.h"
#include "ranks.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

typedef struct display {
    const arguments *args;
    progress_bar bar;
    bool scoring;
} display;

static bool show_progress(void *user, const banp_run_progress *progress) {
    display *shown = user;
    char text[128];
    snprintf(text, sizeof text, "%s, %s recipe, seed %d", progress->cell,
             progress->recipe == BANP_RECIPE_PAPER ? "the paper's" : "banp's", progress->seed);
    bool kept = progress->scoring && progress->share == 1;
    if (kept || progress->scoring != shown->scoring) {
        progress_end(&shown->bar);
        shown->bar = progress_start(shown->args);
    }
    shown->scoring = progress->scoring;
    if (kept)
        note(shown->args, "%s: %.2f", text, progress->score);
    else
        progress_show(&shown->bar, progress->share, progress->scoring ? "scoring" : text);
    return !stop_requested();
}

/* One cell of a Markdown table: a score with its error if it has one, or else `missing`. */
static void put_score(output *out, int width, double score, double spread, const char *missing) {
    char text[64];
    if (isnan(score))
        snprintf(text, sizeof text, "%s", missing);
    else if (isnan(spread))
        snprintf(text, sizeof text, "%5.2f", score);
    else
        snprintf(text, sizeof text, "%5.2f ± %.2f", score, spread);
    output_printf(out, " %-*s |", width + (!isnan(score) && !isnan(spread)), text); /* ± is two bytes */
}

static void put_heading(output *out, const banp_reproduce_options *options, banp_recipe recipe) {
    output_printf(out, "%s: joint log-likelihood per target",
                  recipe == BANP_RECIPE_PAPER ? "The paper's recipe"
                                              : "banp's recipe on the paper's networks");
    if (options->steps)
        output_printf(out, ", after %d steps", options->steps);
    if (options->tasks)
        output_printf(out, ", on %d tasks", options->tasks);
    output_printf(out,
                  "\n\n| cell           | seeds | banp         | published    | exact GP | banp, marginal |\n"
                  "|----------------|-------|--------------|--------------|----------|----------------|\n");
}

static banp_status put_tables(output *out, const banp_reproduce_options *options, banp_error *error) {
    banp_cell_result results[BANP_MAX_CELL_RESULTS];
    int count;
    TRY(banp_reproduce_results(options, results, &count, error));
    for (int i = 0; i < count; i++) {
        const banp_cell_result *row = &results[i];
        if (i == 0 || row->recipe != row[-1].recipe) {
            output_printf(out, "%s", i ? "\n" : "");
            put_heading(out, options, row->recipe);
        }
        output_printf(out, "| %-14s | %5d |", row->cell->name, row->runs);
        put_score(out, 12, row->score, row->error, row->runs ? "diverged" : "not run");
        put_score(out, 12, row->cell->published_score, row->cell->published_error, "");
        put_score(out, 8, row->ceiling, NAN, "");
        put_score(out, 14, row->marginal, NAN, "");
        output_printf(out, "\n");
    }
    return BANP_OK;
}

static banp_status read_options(const arguments *args, banp_reproduce_options *options, banp_error *error) {
    int recipes = BANP_BOTH_RECIPES;
    options->cells = args->operands;
    options->cell_count = args->operand_count;
    options->threads = args->threads;
    options->ranks = ranks_joined();
    options->models = option_text(args, "models");
    if (option_given(args, "results"))
        options->results = option_text(args, "results");
    TRY(option_choice(args, "recipe", &recipes, error));
    options->recipes = (banp_recipes)recipes;
    TRY(option_int(args, "seeds", 0, 1000, &options->seeds, error));
    TRY(option_int(args, "steps", 1, INT_MAX, &options->steps, error));
    TRY(option_int(args, "tasks", 1, 1000000, &options->tasks, error));
    TRY(option_int(args, "parts", 1, INT_MAX, &options->parts, error));
    return option_int(args, "part", 0, options->parts - 1, &options->part, error);
}

static banp_status run(const arguments *args, banp_error *error) {
    banp_reproduce_options options = banp_reproduce_defaults();
    TRY(read_options(args, &options, error));
    display shown = {args, progress_start(args), false};
    options.progress = show_progress;
    options.user = &shown;
    output *out = NULL;
    TRY(output_open_path(args, "-", &out, error));
    catch_stop_signals();
    banp_status status = banp_reproduce(&options, error);
    progress_end(&shown.bar);
    if (status == BANP_STOPPED)
        format_error(error, "stopped; the same command goes on from here");
    if (status == BANP_OK && ranks_leads())
        status = put_tables(out, &options, error);
    return output_close(out, status, error);
}

static const option_spec options[] = {
    {"seeds", "N", "run seeds 0 to N-1 of each cell (default 1); 0 only prints the tables"},
    {"results", "PATH", "the CSV file of finished runs (default banp-runs.csv)"},
    {"recipe", "both|paper|banp", "both: the paper's, and banp's own for the PB cells of the GP families"},
    {"models", "DIR", "keep the trained models in this directory"},
    {"steps", "N", "a shorter trial than the paper's 51,200 steps"},
    {"tasks", "N", "score on N tasks, not 256"},
    {"parts", "N", "deal the runs into N parts, for N processes that share the results file"},
    {"part", "I", "take part I, from 0"},
    {0},
};

const command command_reproduce = {
    .name = "reproduce",
    .summary = "train and score the cells of the paper's table",
    .usage = "[CELL...] [--seeds N] [--results PATH]",
    .description =
        "A cell is SUITE-AGGREGATOR-LOSS: rbf, periodic, matern or furuta, then ba or ma, then pb, vi\n"
        "or mc. Without any, all 24 are run, which takes hours. Finished runs are kept, and one that\n"
        "was interrupted goes on from its checkpoint.",
    .examples = "banp reproduce rbf-ba-pb rbf-ma-pb --seeds 2\n"
                "banp reproduce --results results/runs.csv --seeds 0",
    .options = options,
    .shared = TAKES_THREADS | TAKES_QUIET | TAKES_RANKS,
    .max_operands = INT_MAX,
    .run = run,
};

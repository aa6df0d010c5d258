#include "output.h"
#include "plot/kinds.h"
#include "scoring.h"

#include <stdio.h>
#include <string.h>

typedef struct kind {
    const char *name;
    banp_status (*draw)(const subject *what, banp_error *error);
    const char *options; /* those that it takes of the ones that not every kind does */
} kind;

#define SCORED " data family tasks sizes repeats forecast no-forecast group folds seed context query "

/* In the order of the words of --kind. */
static const kind kinds[] = {
    {"predictions", plot_predictions,
     " context truth query task tasks y along from to at family sizes seed "},
    {"scores", plot_scores, SCORED "score "},
    {"calibration", plot_calibration, SCORED},
    {"reliability", plot_reliability, SCORED "y "},
    {"training", plot_training, ""},
};

/* The first FOR_EVERY_KIND apply to them all. */
enum { FOR_EVERY_KIND = 5 };
static const option_spec options[] = {
    {"kind", "predictions|scores|calibration|reliability|training", "what to draw (default predictions)"},
    {"title", "TEXT", "a title"},
    {"labels", "A,B", "what to call the models (default: their files' names)"},
    {"x-label", "TEXT", "in place of the column's name, as in \"time (h)\""},
    {"y-label", "TEXT", "likewise"},
    {"context", "FILE", "the rows that the model is shown"},
    {"truth", "FILE", "predictions: rows to draw that the model does not see"},
    {"query", "FILE", "the same; for the kinds that score, the rows to score"},
    {"task", "A,B", "predictions: the tasks to draw (default: the first 6, or --tasks N)"},
    {"y", "A,B", "predictions and reliability: the outputs to draw (default: all)"},
    {"along", "COL", "predictions: the input on the horizontal axis"},
    {"from", "VALUE", "predictions: where that axis starts"},
    {"to", "VALUE", "predictions: where it ends"},
    {"at", "COL=VALUE", "predictions: hold another input here (default: as in the context)"},
    {"data", "FILE", "scores, calibration and reliability: the tasks to score"},
    {"score", "marginal|joint|rmse|crps|coverage|log-loss|brier", "scores: which one (default marginal)"},
    SCORING_OPTIONS,
    {0},
};

static bool takes(const kind *chosen, const char *name) {
    size_t length = strlen(name);
    for (const char *at = chosen->options; (at = strstr(at, name)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static banp_status choose_kind(const arguments *args, const kind **chosen, banp_error *error) {
    int index = 0;
    TRY(option_choice(args, "kind", &index, error));
    *chosen = &kinds[index];
    for (const option_spec *other = options + FOR_EVERY_KIND; other->name; other++)
        if (option_given(args, other->name) && !takes(*chosen, other->name))
            return FAIL_USAGE(error, "--%s does not apply to --kind %s", other->name, (*chosen)->name);
    return BANP_OK;
}

/* The file's name without its directory and extension. */
static const char *label_of(const arguments *args, const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path, *dot = strrchr(name, '.');
    size_t length = dot && dot > name ? (size_t)(dot - name) : strlen(name);
    char *label = command_allocate(args, length + 1, 1);
    if (label)
        snprintf(label, length + 1, "%s", name);
    return label ? label : name;
}

static banp_status load_models(const arguments *args, subject *what, banp_error *error) {
    banp_names labels = {0};
    TRY(option_names(args, "labels", &labels, error));
    if (labels.count && labels.count != what->count)
        return FAIL_USAGE(error, "--labels has %d names for %d models", labels.count, what->count);
    for (int m = 0; m < what->count; m++) {
        what->labels[m] = labels.count ? labels.names[m] : label_of(args, args->operands[m]);
        TRY(banp_model_load(args->operands[m], &what->models[m], error));
    }
    return BANP_OK;
}

static banp_status run(const arguments *args, banp_error *error) {
    const kind *chosen;
    TRY(choose_kind(args, &chosen, error));
    banp_text picture = {0};
    output *out = NULL;
    char *bytes;
    subject what = {.args = args, .out = &picture, .count = args->operand_count};
    banp_status status = load_models(args, &what, error);
    if (status == BANP_OK)
        status = output_open(args, &out, error);
    if (status == BANP_OK)
        status = chosen->draw(&what, error);
    for (int m = 0; m < what.count; m++)
        banp_model_free(what.models[m]);
    status = banp_text_finish(&picture, status, &bytes, error);
    if (bytes)
        output_write(out, bytes, picture.length);
    banp_free(bytes);
    return output_close(out, status, error);
}

const command command_plot = {
    .name = "plot",
    .summary = "draw predictions, scores, calibration or training as SVG",
    .usage = "MODEL... [--context FILE] [--truth FILE] -o PICTURE.svg\n"
             "MODEL... --family NAME [--tasks N] [--sizes N,N] -o PICTURE.svg\n"
             "MODEL... --kind scores|calibration|reliability (--data FILE | --family NAME) -o PICTURE.svg\n"
             "MODEL... --kind training -o PICTURE.svg",
    .description =
        "Several models are drawn side by side, or as several lines. Scores, calibration and reliability,\n"
        "which is for yes/no outputs, take the options of `banp evaluate`.",
    .examples = "banp plot model.safetensors --context first-cycles.csv --truth all-cycles.csv -o cells.svg\n"
                "banp plot ba.safetensors ma.safetensors --family fork --tasks 2 --sizes 6 -o fork.svg\n"
                "banp plot ba.safetensors ma.safetensors --kind scores --data held-out.csv -o scores.svg",
    .options = options,
    .shared = TAKES_OUTPUT | TAKES_TABLES | TAKES_THREADS | TAKES_QUIET,
    .min_operands = 1,
    .max_operands = MAX_MODELS,
    .run = run,
};

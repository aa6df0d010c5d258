#include "banp/report.h"

#include "input.h"
#include "output.h"
#include "progress.h"

#include <limits.h>
#include <string.h>

static banp_status write_report(const arguments *args, const banp_model *model, const banp_data *data,
                                output *out, banp_error *error) {
    progress_bar bar = progress_start(args);
    banp_report_options options = {.title = option_text(args, "title"),
                                   .threads = args->threads,
                                   .progress = progress_of_training,
                                   .user = &bar};
    TRY(option_int(args, "folds", 2, INT_MAX, &options.folds, error));
    TRY(option_seed(args, "seed", &options.seed, error));
    char *html;
    banp_status status = banp_report(model, data, &options, &html, error);
    progress_end(&bar);
    if (status == BANP_OK)
        output_write(out, html, strlen(html));
    banp_free(html);
    return status;
}

static banp_status run(const arguments *args, banp_error *error) {
    banp_model *model;
    banp_data *data = NULL;
    output *out = NULL;
    TRY(banp_model_load(args->operands[0], &model, error));
    banp_status status =
        load_data(args, args->operands[1], banp_model_schema(model), BANP_CONTEXT, NULL, &data, error);
    status = status ? status : output_open(args, &out, error);
    status = status ? status : write_report(args, model, data, out, error);
    banp_data_free(data);
    banp_model_free(model);
    return output_close(out, status, error);
}

static const option_spec options[] = {
    {"title", "TEXT", "a title"},
    {"folds", "K", "cross-validate in K folds (default: 3 to 5, if the model was trained on these tasks)"},
    {"seed", "N", "which rows are shown to the model (default 0)"},
    {0},
};

const command command_report = {
    .name = "report",
    .summary = "write one page about a model and a table",
    .usage = "MODEL DATA -o REPORT.html",
    .description = "The page needs no other file. It has how the columns were read, held-out scores beside "
                   "simple predictions, calibration, "
                   "the inputs' effects, typical and worst tasks, and the readings that were set aside. If "
                   "the model was trained on DATA, "
                   "the scores come from cross-validation, which trains it again for each fold.",
    .examples = "banp report model.safetensors cells.csv -o report.html",
    .options = options,
    .shared = TAKES_OUTPUT | TAKES_TABLES | TAKES_THREADS | TAKES_QUIET,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};

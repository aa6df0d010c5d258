#include "io/summary.h"
#include "output.h"
#include "scoring.h"

#include <math.h>
#include <string.h>

static void put_score(output *out, const char *label, const char *format, double scale, double value,
                      double spread) {
    output_printf(out, "  %-24s", label);
    output_printf(out, format, scale * value);
    if (!isnan(spread))
        output_printf(out, " ± %.2g", scale * spread);
    output_printf(out, "\n");
}

/* The scores that fit a model's outputs: errors for amounts, and log-loss and Brier for yes or no. */
typedef struct fitting {
    bool amounts, chances;
} fitting;

static fitting fitting_scores(const banp_schema *schema) {
    fitting shown = {false, false};
    for (int j = 0; j < schema->output_count; j++)
        *(schema->outputs[j].likelihood == BANP_BINARY ? &shown.chances : &shown.amounts) = true;
    return shown;
}

static void put_summary(output *out, const banp_evaluation *evaluation, fitting shown) {
    const banp_estimate *all = &evaluation->overall;
    output_printf(out, "%zu task%s", all->task_count, all->task_count == 1 ? "" : "s");
    if (evaluation->group_count != all->task_count)
        output_printf(out, " in %zu groups", evaluation->group_count);
    if (evaluation->folds)
        output_printf(out, ", cross-validated in %d folds", evaluation->folds);
    else if (evaluation->seen_count)
        output_printf(out, ", %zu of them seen in training", evaluation->seen_count);
    if (evaluation->forecast)
        output_printf(out, ", forecast along %s", evaluation->forecast);
    output_printf(out, "\n");
    put_score(out, "marginal log-likelihood", "%9.3f", 1, all->value.log_likelihood,
              all->error.log_likelihood);
    put_score(out, "joint log-likelihood", "%9.3f", 1, all->value.joint_log_likelihood,
              all->error.joint_log_likelihood);
    if (shown.amounts) {
        put_score(out, "RMSE", "%9.4g", 1, all->value.rmse, all->error.rmse);
        put_score(out, "CRPS", "%9.4g", 1, all->value.crps, all->error.crps);
    }
    if (shown.chances) {
        put_score(out, "log-loss", "%9.4f", 1, all->value.log_loss, all->error.log_loss);
        put_score(out, "Brier score", "%9.4f", 1, all->value.brier, all->error.brier);
    }
    put_score(out, "90% intervals cover, %", "%9.1f", 100, all->value.coverage_90, all->error.coverage_90);
    if (evaluation->censored_share > 0)
        output_printf(out, "  %.1f%% of the targets are limits, which RMSE and CRPS leave out\n",
                      100 * evaluation->censored_share);
    if (!isnan(evaluation->ceiling))
        output_printf(out, "  the exact GP scores %.3f marginal and %.3f joint\n", evaluation->ceiling,
                      evaluation->joint_ceiling);
}

/* Two columns. A score that does not apply is left blank. */
static void put_pair(output *out, double first, double second) {
    if (isnan(first))
        output_printf(out, "%22s", "");
    else
        output_printf(out, " %10.4g %10.4g", first, second);
}

/* A table whose rows are named, or else numbered by `at`. */
static void put_list(output *out, const char *title, banp_estimates list, bool joint, fitting shown) {
    int width = (int)strlen(title);
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].name && (int)strlen(list.items[i].name) > width)
            width = (int)strlen(list.items[i].name);
    output_printf(out, "\n%-*s  tasks  marginal%s%s%s  covered\n", width, title, joint ? "     joint" : "",
                  shown.amounts ? "       RMSE       CRPS" : "",
                  shown.chances ? "   log-loss      Brier" : "");
    for (size_t i = 0; i < list.count; i++) {
        const banp_estimate *row = &list.items[i];
        if (row->name)
            output_printf(out, "%-*s", width, row->name);
        else
            output_printf(out, "%*.0f", width, row->at);
        output_printf(out, " %6zu %9.3f", row->task_count, row->value.log_likelihood);
        if (joint)
            output_printf(out, " %9.3f", row->value.joint_log_likelihood);
        if (shown.amounts)
            put_pair(out, row->value.rmse, row->value.crps);
        if (shown.chances)
            put_pair(out, row->value.log_loss, row->value.brier);
        output_printf(out, " %7.1f%%\n", 100 * row->value.coverage_90);
    }
}

static void put_horizons(output *out, const banp_evaluation *evaluation) {
    for (size_t i = 0; i < evaluation->by_horizon.count; i++) {
        const banp_estimate *row = &evaluation->by_horizon.items[i];
        if (i == 0 || strcmp(row->name, row[-1].name) != 0)
            output_printf(out,
                          "\n%s by horizon in %s, beside the RMSE of two baselines\n"
                          "     up to  tasks       RMSE  last value  no context       CRPS  covered\n",
                          row->name, evaluation->forecast);
        output_printf(out, "%10.6g %6zu %10.4g  %10.4g  %10.4g %10.4g %7.1f%%\n", row->at, row->task_count,
                      row->value.rmse, row->value.last_value_rmse, row->value.no_context_rmse,
                      row->value.crps, 100 * row->value.coverage_90);
    }
}

static void put_reliability(output *out, const banp_evaluation *evaluation) {
    for (size_t i = 0; i < evaluation->reliability_count; i++) {
        const banp_chance_bin *bin = &evaluation->reliability[i];
        if (i == 0 || strcmp(bin->output, bin[-1].output) != 0)
            output_printf(out, "\nreliability of %s\n      chance  targets  predicted  observed\n",
                          bin->output);
        output_printf(out, "%4.2f to %4.2f %7.1f%% %10.3f %9.3f\n", bin->low, bin->high, 100 * bin->share,
                      bin->predicted, bin->observed);
    }
}

static banp_status put_evaluation(const arguments *args, output *out, const banp_evaluation *evaluation,
                                  const banp_schema *schema, banp_error *error) {
    fitting shown = fitting_scores(schema);
    if (option_given(args, "json")) {
        char *json;
        TRY(banp_evaluation_json(evaluation, &json, error));
        output_write(out, json, strlen(json));
        output_printf(out, "\n");
        banp_free(json);
        return BANP_OK;
    }
    put_summary(out, evaluation, shown);
    if (evaluation->back_test.task_count) {
        char line[BANP_SUMMARY_SIZE];
        banp_summarise_back_test(&schema->inputs[banp_schema_find_input(schema, evaluation->forecast)],
                                 &evaluation->back_test, line);
        output_printf(out, "  %s\n", line);
    }
    put_list(out, "context", evaluation->by_context, true, shown);
    if (evaluation->by_output.count > 1)
        put_list(out, "output", evaluation->by_output, false, shown);
    put_horizons(out, evaluation);
    put_reliability(out, evaluation);
    if (evaluation->by_task.count)
        put_list(out, "task", evaluation->by_task, true, shown);
    return BANP_OK;
}

static banp_status run(const arguments *args, banp_error *error) {
    banp_evaluate_options options = banp_evaluate_defaults();
    options.by_task = option_given(args, "by-task");
    banp_model *model = NULL;
    banp_evaluation *evaluation = NULL;
    output *out = NULL;
    TRY(banp_model_load(args->operands[0], &model, error));
    banp_status status = output_open(args, &out, error);
    if (status == BANP_OK)
        status = score_model(args, model, args->operand_count > 1 ? args->operands[1] : NULL, options,
                             &evaluation, error);
    if (status == BANP_OK)
        status = put_evaluation(args, out, evaluation, banp_model_schema(model), error);
    banp_evaluation_free(evaluation);
    banp_model_free(model);
    return output_close(out, status, error);
}

static const option_spec options[] = {
    SCORING_OPTIONS,
    {"context", "FILE", "fixed episodes: what the model is shown"},
    {"query", "FILE", "fixed episodes: the rows to score, with their outputs"},
    {"by-task", NULL, "add the scores of each task"},
    {"json", NULL, "write JSON, with standard errors throughout and the calibration"},
    {0},
};

const command command_evaluate = {
    .name = "evaluate",
    .summary = "score a model on tasks",
    .usage = "MODEL DATA [--forecast COL] [--folds K] [--group COL]\n"
             "MODEL --context FILE --query FILE\n"
             "MODEL --family NAME",
    .description =
        "The model is shown a few rows of each task and scored on the others, in the data's units.\n"
        "Tasks count equally, and ± is the standard error over tasks or their groups.\n"
        "Yes/no outputs get log-loss, Brier's score and a reliability table. For coverage, a whole number\n"
        "or a limit is placed at random within its stretch of the CDF.",
    .examples = "banp evaluate model.safetensors new-cells.csv --forecast cycle\n"
                "banp evaluate model.safetensors pigs.csv --folds 5 --group litter --by-task\n"
                "banp evaluate rbf.safetensors --family rbf --json",
    .options = options,
    .shared = TAKES_OUTPUT | TAKES_TABLES | TAKES_THREADS | TAKES_QUIET,
    .min_operands = 1,
    .max_operands = 2,
    .run = run,
};

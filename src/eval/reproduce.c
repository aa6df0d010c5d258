#include "banp/reproduce.h"

#include "banp/evaluate.h"
#include "banp/model.h"
#include "base/error.h"
#include "base/numbers.h"
#include "eval/ledger.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct run {
    const banp_reproduce_options *options;
    const banp_family *family;
    banp_train_options training;
    banp_entry entry;
} run;

banp_reproduce_options banp_reproduce_defaults(void) {
    banp_reproduce_options options = {.seeds = 1, .results = "banp-runs.csv", .parts = 1};
    return options;
}

/* banp's own recipe keeps only the cell's networks, steps and batch. */
static run plan_run(const banp_reproduce_options *options, const banp_paper_cell *cell, banp_recipe recipe,
                    int seed) {
    run planned = {.options = options, .training = banp_train_defaults()};
    banp_settings paper = planned.training.settings, *settings = &planned.training.settings;
    banp_settings_preset(&paper, cell->name, &planned.family, NULL);
    if (recipe == BANP_RECIPE_PAPER)
        *settings = paper;
    settings->architecture = paper.architecture;
    settings->batch = paper.batch;
    settings->steps = options->steps ? options->steps : paper.steps;
    settings->seed = (uint64_t)seed;
    planned.entry = (banp_entry){.cell = cell,
                                 .recipe = recipe,
                                 .seed = seed,
                                 .steps = settings->steps,
                                 .tasks = options->tasks ? options->tasks : planned.family->protocol.tasks};
    return planned;
}

static bool is_pb(const run *planned) {
    return planned->training.settings.architecture.loss == BANP_LOSS_PB;
}

static bool is_wanted(const banp_reproduce_options *options, const banp_paper_cell *cell,
                      banp_recipe recipe) {
    if (recipe == BANP_RECIPE_PAPER)
        return options->recipes != BANP_OWN_RECIPE_ONLY;
    if (options->recipes == BANP_OWN_RECIPE_ONLY && options->cell_count > 0)
        return true;
    run planned = plan_run(options, cell, recipe, 0);
    return options->recipes != BANP_PAPER_RECIPE_ONLY && is_pb(&planned) && planned.family->covariance;
}

static banp_status check_options(const banp_reproduce_options *options, banp_error *error) {
    if (!options->results)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the runs need a file for their results");
    if (options->seeds < 0 || options->steps < 0 || options->tasks < 0 || options->cell_count < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "a count of seeds, steps, tasks or cells cannot be negative");
    if (options->part < 0 || options->part >= options->parts)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "part %d of %d does not exist: they count from 0",
                         options->part, options->parts);
    return BANP_OK;
}

/* Fills in each row's cell and recipe, once each. */
static banp_status list_rows(const banp_reproduce_options *options, banp_cell_result *rows, int *count,
                             banp_error *error) {
    BANP_TRY(check_options(options, error));
    int cells = options->cell_count ? options->cell_count : BANP_PAPER_CELL_COUNT;
    *count = 0;
    for (int i = 0; i < 2 * cells; i++) {
        banp_cell_result row = {.cell = banp_paper_cell_at(i % cells),
                                .recipe = i < cells ? BANP_RECIPE_PAPER : BANP_RECIPE_BANP};
        if (options->cell_count)
            BANP_TRY(banp_paper_cell_find(options->cells[i % cells], &row.cell, error));
        bool wanted = is_wanted(options, row.cell, row.recipe);
        for (int j = 0; j < *count; j++)
            wanted &= rows[j].cell != row.cell || rows[j].recipe != row.recipe;
        if (wanted)
            rows[(*count)++] = row;
    }
    return BANP_OK;
}

static bool report(const run *current, bool scoring, double share) {
    const banp_entry *entry = &current->entry;
    banp_run_progress progress = {entry->cell->name, entry->recipe, entry->seed,
                                  scoring,           share,         entry->joint};
    return !current->options->progress || current->options->progress(current->options->user, &progress);
}

static bool report_training(void *user, const banp_progress *progress) {
    return report(user, false, (double)progress->step / progress->steps);
}

static bool report_scoring(void *user, size_t done, size_t tasks) {
    return report(user, true, (double)done / (double)tasks);
}

/* Every run is scored on the same tasks. */
static banp_status score(run *current, const banp_model *model, banp_error *error) {
    banp_evaluate_options options = banp_evaluate_defaults();
    options.tasks = current->entry.tasks;
    options.likelihood_only = true;
    options.threads = current->options->threads;
    options.progress = report_scoring;
    options.user = current;
    banp_evaluation *evaluation;
    BANP_TRY(banp_evaluate_family(model, current->family, &options, &evaluation, error));
    current->entry.marginal = evaluation->overall.value.log_likelihood;
    current->entry.joint = evaluation->overall.value.joint_log_likelihood;
    current->entry.ceiling = evaluation->ceiling;
    current->entry.joint_ceiling = evaluation->joint_ceiling;
    banp_evaluation_free(evaluation);
    return BANP_OK;
}

static banp_status name_file(const banp_entry *entry, const char *start, char separator,
                             const char *extension, char path[PATH_MAX], banp_error *error) {
    int length = snprintf(path, PATH_MAX, "%s%c%s-%s-%d-seed%d.%s", start, separator, entry->cell->name,
                          banp_recipe_name(entry->recipe), entry->steps, entry->seed, extension);
    return length < PATH_MAX ? BANP_OK
                             : BANP_FAIL(error, BANP_BAD_ARGUMENT, "the path is too long: %s", start);
}

static banp_status keep(run *current, const banp_model *model, banp_error *error) {
    if (current->options->models) {
        char path[PATH_MAX];
        BANP_TRY(name_file(&current->entry, current->options->models, '/', "safetensors", path, error));
        BANP_TRY(banp_model_save(model, path, error));
    }
    BANP_TRY(score(current, model, error));
    return banp_ledger_append(current->options->results, &current->entry, error);
}

static banp_status perform(run *current, banp_error *error) {
    char checkpoint[PATH_MAX];
    BANP_TRY(name_file(&current->entry, current->options->results, '.', "checkpoint", checkpoint, error));
    banp_train_options training = current->training;
    training.threads = current->options->threads;
    training.checkpoint = checkpoint;
    training.resume = true;
    training.progress = report_training;
    training.user = current;
    banp_model *model = NULL;
    BANP_TRY(banp_train_generated(&current->family->generator, &training, &model, error));
    banp_status status = keep(current, model, error);
    banp_model_free(model);
    BANP_TRY(status);
    remove(checkpoint);
    return report(current, true, 1) ? BANP_OK : BANP_FAIL(error, BANP_STOPPED, "stopped between two runs");
}

/* The file is read anew each time, since another process may have added to it. */
static banp_status perform_if_missing(run *planned, banp_error *error) {
    const banp_reproduce_options *options = planned->options;
    banp_ledger ledger;
    banp_status status = banp_ledger_read(options->results, &ledger, error);
    bool held = banp_ledger_holds(&ledger, &planned->entry);
    free(ledger.entries);
    if (status != BANP_OK || held)
        return status;
    if (options->models && access(options->models, W_OK) != 0)
        return BANP_FAIL(error, BANP_IO_ERROR, "cannot write to %s: %s", options->models, strerror(errno));
    BANP_TRY(banp_ledger_append(options->results, NULL, error));
    return perform(planned, error);
}

banp_status banp_reproduce(const banp_reproduce_options *options, banp_error *error) {
    banp_cell_result rows[BANP_MAX_CELL_RESULTS];
    int count;
    BANP_TRY(list_rows(options, rows, &count, error));
    for (int64_t number = options->part; number < (int64_t)options->seeds * count; number += options->parts) {
        const banp_cell_result *row = &rows[number % count];
        run planned = plan_run(options, row->cell, row->recipe, (int)(number / count));
        BANP_TRY(perform_if_missing(&planned, error));
    }
    return BANP_OK;
}

static void summarise(const banp_reproduce_options *options, const banp_ledger *ledger,
                      banp_cell_result *row) {
    run planned = plan_run(options, row->cell, row->recipe, 0);
    double sum = 0, squares = 0, marginal = 0;
    row->ceiling = NAN;
    for (size_t i = 0; i < ledger->count; i++) {
        const banp_entry *entry = &ledger->entries[i];
        if (entry->tasks != planned.entry.tasks || strcmp(entry->cell->family, row->cell->family) != 0)
            continue;
        row->ceiling = is_pb(&planned) ? entry->ceiling : entry->joint_ceiling;
        if (entry->cell != row->cell || entry->recipe != row->recipe || entry->steps != planned.entry.steps)
            continue;
        row->runs++;
        sum += entry->joint;
        squares += entry->joint * entry->joint;
        marginal += entry->marginal;
    }
    double n = row->runs;
    row->score = n > 0 ? sum / n : NAN;
    row->marginal = n > 0 ? marginal / n : NAN;
    row->error = n > 1 ? sqrt(BANP_MAX(0, squares - sum * sum / n) / (n * (n - 1))) : NAN;
}

banp_status banp_reproduce_results(const banp_reproduce_options *options,
                                   banp_cell_result results[BANP_MAX_CELL_RESULTS], int *count,
                                   banp_error *error) {
    BANP_TRY(list_rows(options, results, count, error));
    banp_ledger ledger;
    banp_status status = banp_ledger_read(options->results, &ledger, error);
    for (int i = 0; status == BANP_OK && i < *count; i++)
        summarise(options, &ledger, &results[i]);
    free(ledger.entries);
    return status;
}

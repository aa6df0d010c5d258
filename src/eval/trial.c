#include "eval/trial.h"

#include "banp/evaluate.h"
#include "banp/file.h"
#include "banp/model.h"
#include "base/error.h"

#include <limits.h>
#include <stdio.h>

/* banp's own recipe keeps only the cell's networks, steps and batch. */
banp_trial banp_trial_plan(const banp_reproduce_options *options, const banp_paper_cell *cell,
                           banp_recipe recipe, int seed) {
    banp_trial planned = {.options = options, .training = banp_train_defaults()};
    banp_settings paper = planned.training.settings, *settings = &planned.training.settings;
    banp_settings_preset(&paper, cell->name, &planned.family, NULL);
    if (recipe == BANP_RECIPE_PAPER)
        *settings = paper;
    settings->architecture = paper.architecture;
    settings->batch = paper.batch;
    settings->steps = options->steps ? options->steps : paper.steps;
    settings->seed = (uint64_t)seed;
    planned.entry =
        (banp_run_scores){.cell = cell,
                          .recipe = recipe,
                          .seed = seed,
                          .steps = settings->steps,
                          .tasks = options->tasks ? options->tasks : planned.family->protocol.tasks};
    return planned;
}

static bool report(const banp_trial *current, bool scoring, double share) {
    const banp_run_scores *entry = &current->entry;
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
static banp_status score(banp_trial *current, const banp_model *model, banp_error *error) {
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

static banp_status name_file(const banp_run_scores *entry, const char *start, char separator,
                             const char *extension, char path[PATH_MAX], banp_error *error) {
    int length = snprintf(path, PATH_MAX, "%s%c%s-%s-%d-seed%d.%s", start, separator, entry->cell->name,
                          banp_recipe_name(entry->recipe), entry->steps, entry->seed, extension);
    return length < PATH_MAX ? BANP_OK
                             : BANP_FAIL(error, BANP_BAD_ARGUMENT, "the path is too long: %s", start);
}

static banp_status name_checkpoint(const banp_trial *current, char path[PATH_MAX], banp_error *error) {
    return name_file(&current->entry, current->options->results, '.', "checkpoint", path, error);
}

banp_status banp_trial_perform(banp_trial *current, banp_outcome *result, void **model_bytes,
                               banp_error *error) {
    char checkpoint[PATH_MAX];
    BANP_TRY(name_checkpoint(current, checkpoint, error));
    banp_train_options training = current->training;
    training.threads = current->options->threads;
    training.resume = banp_trial_rank(current->options) == 0;
    training.checkpoint = training.resume ? checkpoint : NULL;
    training.progress = report_training;
    training.user = current;
    banp_model *model = NULL;
    BANP_TRY(banp_train_generated(&current->family->generator, &training, &model, error));
    int steps = banp_model_get_facts(model).steps_done;
    banp_status status = steps < current->entry.steps
                             ? BANP_FAIL(error, BANP_BAD_DATA, "%s, seed %d: training diverged at step %d",
                                         current->entry.cell->name, current->entry.seed, steps)
                             : score(current, model, error);
    if (status == BANP_OK && current->options->models)
        status = banp_model_to_bytes(model, model_bytes, &result->model_size, error);
    banp_model_free(model);
    result->entry = current->entry;
    snprintf(result->cell, sizeof result->cell, "%s", current->entry.cell->name);
    return status;
}

banp_status banp_trial_keep(const banp_reproduce_options *options, const banp_outcome *result,
                            const void *model_bytes, bool *go_on, banp_error *error) {
    banp_trial done = {.options = options, .entry = result->entry};
    char path[PATH_MAX];
    BANP_TRY(banp_paper_cell_find(result->cell, &done.entry.cell, error));
    if (options->models) {
        BANP_TRY(name_file(&done.entry, options->models, '/', "safetensors", path, error));
        BANP_TRY(banp_file_save(path, model_bytes, result->model_size, error));
    }
    BANP_TRY(banp_results_append(options->results, &done.entry, error));
    BANP_TRY(name_checkpoint(&done, path, error));
    remove(path);
    *go_on &= report(&done, true, 1);
    return BANP_OK;
}

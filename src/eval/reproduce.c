#include "banp/reproduce.h"

#include "base/error.h"
#include "base/numbers.h"
#include "eval/trial.h"
#include "train/ranks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

banp_reproduce_options banp_reproduce_defaults(void) {
    banp_reproduce_options options = {.seeds = 1, .results = "banp-runs.csv", .parts = 1};
    return options;
}

static bool is_pb(const banp_trial *planned) {
    return planned->training.settings.architecture.loss == BANP_LOSS_PB;
}

static bool is_wanted(const banp_reproduce_options *options, const banp_paper_cell *cell,
                      banp_recipe recipe) {
    if (recipe == BANP_RECIPE_PAPER)
        return options->recipes != BANP_OWN_RECIPE_ONLY;
    if (options->recipes == BANP_OWN_RECIPE_ONLY && options->cell_count > 0)
        return true;
    banp_trial planned = banp_trial_plan(options, cell, recipe, 0);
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

/* Brings the outcome of process `from` to rank 0, which keeps it. */
static banp_status collect(const banp_reproduce_options *options, int from, banp_outcome result,
                           void *own_bytes, bool *go_on, banp_error *error) {
    BANP_TRY(banp_ranks_broadcast(options->ranks, &result, sizeof result, from, error));
    if (result.status == BANP_STOPPED) {
        *go_on = false;
        return BANP_OK;
    }
    bool own = from == banp_trial_rank(options);
    void *bytes = own ? own_bytes : malloc(result.model_size + 1);
    if (!own && !bytes)
        return BANP_FAIL_MEMORY(error);
    banp_status status = banp_ranks_broadcast(options->ranks, bytes, result.model_size, from, error);
    if (status == BANP_OK && banp_trial_rank(options) == 0)
        status = banp_trial_keep(options, &result, bytes, go_on, error);
    if (!own)
        free(bytes);
    return status;
}

/* The first `takers` processes each perform their own run. */
static banp_status play_round(const banp_reproduce_options *options, banp_trial *own, int takers,
                              banp_error *error) {
    banp_outcome result = {0};
    void *model_bytes = NULL;
    if (banp_trial_rank(options) < takers)
        result.status = banp_trial_perform(own, &result, &model_bytes, error);
    banp_status status = result.status == BANP_STOPPED ? BANP_OK : result.status;
    bool go_on = true;
    for (int from = 0; status == BANP_OK && from < takers; from++)
        status = collect(options, from, result, model_bytes, &go_on, error);
    free(model_bytes);
    BANP_TRY(status);
    BANP_TRY(banp_ranks_broadcast(options->ranks, &go_on, sizeof go_on, 0, error));
    return go_on ? BANP_OK : BANP_FAIL(error, BANP_STOPPED, "stopped before the last run was done");
}

/* The file is read anew each time, since another process may have added to it. */
static banp_status find_if_missing(const banp_trial *planned, bool *missing, banp_error *error) {
    const banp_reproduce_options *options = planned->options;
    banp_results_file finished;
    banp_status status = banp_results_read(options->results, &finished, error);
    *missing = !banp_results_holds(&finished, &planned->entry);
    free(finished.entries);
    if (status != BANP_OK || !*missing)
        return status;
    if (options->models && access(options->models, W_OK) != 0)
        return BANP_FAIL(error, BANP_IO_ERROR, "cannot write to %s: %s", options->models, strerror(errno));
    return banp_results_append(options->results, NULL, error);
}

/* A round lasts as long as its slowest run, so with several processes the slow MC runs are dealt apart. */
static banp_status deal_runs(const banp_reproduce_options *options, const banp_cell_result *rows, int count,
                             bool slow, banp_error *error) {
    int takers = 0, processes = options->ranks ? options->ranks->count : 1;
    banp_trial own;
    for (int64_t number = options->part; count > 0 && number / count < options->seeds;
         number += options->parts) {
        const banp_cell_result *row = &rows[number % count];
        banp_trial planned = banp_trial_plan(options, row->cell, row->recipe, (int)(number / count));
        if (slow != (processes > 1 && planned.training.settings.architecture.loss == BANP_LOSS_MC))
            continue;
        bool missing = false;
        if (banp_trial_rank(options) == 0)
            BANP_TRY(find_if_missing(&planned, &missing, error));
        BANP_TRY(banp_ranks_broadcast(options->ranks, &missing, sizeof missing, 0, error));
        if (missing && takers++ == banp_trial_rank(options))
            own = planned;
        if (takers == processes) {
            BANP_TRY(play_round(options, &own, takers, error));
            takers = 0;
        }
    }
    return takers ? play_round(options, &own, takers, error) : BANP_OK;
}

banp_status banp_reproduce(const banp_reproduce_options *options, banp_error *error) {
    banp_cell_result rows[BANP_MAX_CELL_RESULTS];
    int count;
    BANP_TRY(list_rows(options, rows, &count, error));
    BANP_TRY(deal_runs(options, rows, count, false, error));
    return deal_runs(options, rows, count, true, error);
}

static void summarise(const banp_reproduce_options *options, const banp_results_file *finished,
                      banp_cell_result *row) {
    banp_trial planned = banp_trial_plan(options, row->cell, row->recipe, 0);
    double sum = 0, squares = 0, marginal = 0;
    row->ceiling = NAN;
    for (size_t i = 0; i < finished->count; i++) {
        const banp_run_scores *entry = &finished->entries[i];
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
    banp_results_file finished;
    banp_status status = banp_results_read(options->results, &finished, error);
    for (int i = 0; status == BANP_OK && i < *count; i++)
        summarise(options, &finished, &results[i]);
    free(finished.entries);
    return status;
}

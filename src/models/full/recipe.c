/* How a full-covariance model is trained: sizes from the data, members over folds, then calibration. */
#include "models/full/recipe.h"

#include "base/error.h"
#include "base/memory.h"
#include "models/full/backward.h"
#include "models/full/blanks.h"
#include "models/full/calibration.h"
#include "models/full/carrying.h"
#include "models/full/doubts.h"
#include "models/full/edges.h"
#include "models/full/levels_fit.h"
#include "models/full/merit.h"
#include "models/full/outputs.h"
#include "models/full/shrinkage.h"
#include "models/full/sizes.h"
#include "train/folds.h"

#include <stdlib.h>

enum { STREAM_SPLIT, STREAM_PRIOR_MEAN, STREAM_START, STREAM_FIT };
enum { VALIDATION_EPISODES = 384, VALIDATION_TARGETS = 12, MOST_EPISODE_READINGS = 1024 };

/* Held-out contexts go up to so many readings, since users give long ones too. */
enum { VALIDATION_READINGS = 128 };

enum { TRIAL_STEPS = 400, TRIAL_TARGETS = 64, TRIAL_KNOTS = 24, TRIAL_AXES = 8 };

#define MANY_GLITCHES 0.03
/* A simulator is worth so many tasks if it gains a trial so many nats a reading. */
#define MOST_SIMULATED 1500.0
#define CLEAR_GAIN 0.04
/* This share of the held-out forecasts have a long history and a near horizon. */
#define WINDOW_SHARE 0.75F

static double row_count(const banp_run *run) {
    return (double)run->tasks.offsets[run->tasks.count];
}

/* An episode of n readings takes 160 n² bytes of each thread, and n³ operations. */
static banp_status check_episodes(const banp_run *run, const banp_settings *settings, banp_error *error) {
    int outputs = BANP_MIN(run->schema->output_count, BANP_EPISODE_OUTPUTS);
    if (BANP_MIN(run->tasks.longest, (size_t)settings->context_max + 1) * (size_t)outputs >
        MOST_EPISODE_READINGS)
        return BANP_FAIL(
            error, BANP_BAD_ARGUMENT,
            "context_max can be at most %d here: the default model trains on up to %d readings of a task "
            "at a time, though it predicts from any number",
            MOST_EPISODE_READINGS / outputs - 1, MOST_EPISODE_READINGS);
    return BANP_OK;
}

static uint64_t member_seed(const banp_settings *settings, int stream, int member) {
    return banp_seed_split(banp_seed_split(settings->seed, (uint64_t)stream), (uint64_t)member);
}

/* Training takes whole sets of rows. Validation splits them as users will, along the forecast if there is
 * one. */
static banp_fit plan_fit(const banp_run *run, const banp_model *model, int member) {
    const banp_settings *settings = &model->record->settings;
    int members = settings->architecture.members;
    int contexts = BANP_MAX(settings->context_max, VALIDATION_READINGS / run->schema->output_count);
    int targets = run->is_trial ? TRIAL_TARGETS : VALIDATION_TARGETS;
    return (banp_fit){
        .network = &model->network,
        .tensors = model->record->tensors,
        .tensor_count = model->record->tensor_count,

        .weights = model->record->weights + (size_t)member * model->network.weight_count,
        .rule = {.row_max = (int)BANP_MIN(run->tasks.longest, (size_t)settings->context_max + 1),
                 .output_max = BANP_EPISODE_OUTPUTS},
        .validation_rule = {.context_max = contexts,
                            .row_max = contexts + targets,
                            .target_max = targets,
                            .favour_small = true,
                            .output_max = BANP_EPISODE_OUTPUTS,
                            .leading_share = run->along >= 0,
                            .window_share = WINDOW_SHARE},
        .validation_episodes =
            (banp_full_affordable(&model->network, VALIDATION_EPISODES) + members - 1) / members,
        .steps = settings->steps,
        .batch = settings->batch,
        .shards = members > 1 ? 1 : BANP_MIN(settings->batch, 2),
        .rate = settings->rate,
        .seed = member_seed(settings, STREAM_FIT, member),
    };
}

/* More rows guard against overfitting by themselves, so the factors and the hidden layers then bear less. But
 * no number of rows guards a forecast, which leaves them all behind. */
static banp_kl_shares shares_of(const banp_run *run, const banp_fit *fit) {
    double tasks = run->generator ? (double)fit->steps * fit->batch : (double)fit->training.count, used = 0;
    for (size_t t = 0; t < run->tasks.count; t++)
        used += fmin(fit->rule.row_max, (double)(run->tasks.offsets[t + 1] - run->tasks.offsets[t]));
    tasks /= 1 - fit->simulator.share;
    double of_rows = used / row_count(run) / tasks, rows = run->along >= 0 ? 1 : row_count(run);
    double factors = fmax(0.15, fmin(sqrt(200 / rows), 0.5)),
           hidden = fmin(BANP_MAX(run->schema->input_count, 1) * fmax(0.04, 36 / rows), 0.5);
    return (banp_kl_shares){(float)(1 / tasks), (float)of_rows, (float)(factors * of_rows),
                            (float)(hidden * of_rows)};
}

static banp_status add_simulators(const banp_run *run, banp_full_ensemble *all, int members,
                                  banp_error *error) {
    all->simulators = banp_allocate((size_t)members, sizeof *all->simulators);
    if (!all->simulators)
        return BANP_FAIL_MEMORY(error);
    for (int member = 0; member < members; member++)
        all->fits[member].simulator =
            (banp_simulator){banp_invariant_simulate, &all->simulators[member],
                             all->simulated_tasks / (all->simulated_tasks + (double)run->tasks.count)};
    return banp_timing_simulators(run, all->timing, all->fits, members, all->simulators, error);
}

static banp_status fit_members(banp_run *run, const banp_basis_fit *basis, banp_full_ensemble *all,
                               banp_error *error) {
    banp_model *model = all->model;
    const banp_settings *settings = &model->record->settings;
    int members = settings->architecture.members;
    for (int member = 0; member < members; member++) {
        all->fits[member] = plan_fit(run, model, member);
        all->fits[member].objective = all->objective ? all->objective : &banp_objective_full;
    }
    BANP_TRY(banp_folds_assign(run, settings->validation, member_seed(settings, STREAM_SPLIT, 0), all->fits,
                               members, &all->order, error));
    BANP_TRY(all->simulated_tasks >= 1 ? add_simulators(run, all, members, error) : BANP_OK);
    if (run->options->from)
        BANP_TRY(banp_full_inherit(run, basis, model, error));
    for (int member = 0; member < members; member++) {
        banp_fit *fit = &all->fits[member];
        if (!run->options->from)
            banp_full_prior_mean(run, basis, fit->network, member_seed(settings, STREAM_PRIOR_MEAN, member),
                                 fit->weights);
        banp_blanks_guess(run, fit->network, fit->weights);
        BANP_TRY(banp_full_weight_prior(run, basis, fit->network, shares_of(run, fit),
                                        member_seed(settings, STREAM_START, member), fit->weights,
                                        &all->priors[member], error));
        BANP_TRY(run->options->from ? BANP_OK : banp_full_warm_start(run, fit, error));
        fit->optimizer = banp_variational_start(&all->priors[member], fit->weights, fit->seed);
    }
    return banp_fit_all(run, all->fits, members, error);
}

static banp_status fit_ensemble(banp_run *run, banp_full_ensemble *ensemble, banp_error *error) {
    BANP_TRY(banp_basis_fit_create(run, &ensemble->basis, error));
    banp_settings settings = banp_full_choose_settings(run, &ensemble->basis);
    BANP_TRY(check_episodes(run, &settings, error));
    BANP_TRY(banp_model_create(run->schema, &settings, &ensemble->model, error));
    return fit_members(run, &ensemble->basis, ensemble, error);
}

void banp_full_ensemble_free(banp_full_ensemble *ensemble) {
    for (int member = 0; member < BANP_MAX_MEMBERS; member++)
        banp_weight_prior_free(&ensemble->priors[member]);
    free(ensemble->order);
    free(ensemble->simulators);
    banp_basis_fit_free(&ensemble->basis);
    banp_model_free(ensemble->model);
}

/* It has the smallest sizes whatever the options, and no more steps than they ask for. */
banp_status banp_full_trial(banp_run *run, banp_full_ensemble *ensemble, banp_error *error) {
    const banp_train_options *given = run->options;
    banp_train_options options = *given;
    banp_settings *settings = &options.settings;
    *settings = banp_train_defaults().settings;
    settings->architecture = (banp_architecture){.aggregator = BANP_AGGREGATOR_FULL,
                                                 .members = BANP_TRIAL_MEMBERS,
                                                 .knots = TRIAL_KNOTS,
                                                 .axes = TRIAL_AXES};
    settings->steps = given->settings.steps ? BANP_MIN(given->settings.steps, TRIAL_STEPS) : TRIAL_STEPS;
    settings->validation = 1.0 / BANP_TRIAL_MEMBERS;
    settings->seed = given->settings.seed;
    run->options = &options;
    run->is_trial = true;
    banp_status status = fit_ensemble(run, ensemble, error);
    run->options = given;
    return status;
}

static int member_count(const banp_full_ensemble *ensemble) {
    return ensemble->model->network.architecture.members;
}

static banp_status fit_and_calibrate(banp_run *run, banp_full_ensemble *ensemble, banp_error *error) {
    BANP_TRY(fit_ensemble(run, ensemble, error));
    BANP_TRY(banp_ensemble_calibrate(run, ensemble->fits, member_count(ensemble), error));
    banp_record_fits(ensemble->model->record, ensemble->fits, member_count(ensemble));
    BANP_TRY(banp_carrying_choose(run, &ensemble->basis, ensemble->model, error));
    BANP_TRY(banp_doubts_calibrate(run, &ensemble->basis, ensemble->model, error));
    BANP_TRY(banp_blanks_calibrate(run, ensemble->model, error));
    return banp_levels_calibrate(run, ensemble->model, error);
}

/* Adds `sign` times the outputs' mean merit on held-out tasks to *total. */
static banp_status add_merit(const banp_run *run, banp_full_ensemble *ensemble, double sign,
                             banp_merit *total, banp_error *error) {
    banp_merit merits[BANP_MAX_OUTPUTS] = {{0}};
    int outputs = run->schema->output_count;
    BANP_TRY(
        banp_merits_find(run, run->schema->outputs, ensemble->fits, member_count(ensemble), merits, error));
    for (int j = 0; j < outputs; j++) {
        total->log_score += sign * merits[j].log_score / outputs;
        total->log_crps += sign * merits[j].log_crps / outputs;
    }
    return BANP_OK;
}

/* Trials without and with simulated tasks tell how many real ones the simulator is worth. */
static banp_status weigh_simulator(const banp_run *run, const banp_chain *timing, double *worth,
                                   banp_error *error) {
    banp_run trial = *run;
    trial.held_out_by = banp_allocate(run->tasks.count, sizeof(int));
    banp_status status = trial.held_out_by ? BANP_OK : BANP_FAIL_MEMORY(error);
    banp_merit gain = {0};
    for (int with = 0; status == BANP_OK && with < 2; with++) {
        banp_full_ensemble ensemble = {.timing = timing, .simulated_tasks = with * MOST_SIMULATED};
        status = banp_full_trial(&trial, &ensemble, error);
        status = status ? status : add_merit(&trial, &ensemble, with ? 1 : -1, &gain, error);
        banp_full_ensemble_free(&ensemble);
    }
    free(trial.held_out_by);
    double share = fmax(0, fmin(banp_merit_of(&gain) / CLEAR_GAIN, 1));
    *worth = MOST_SIMULATED * share * share * share;
    return status;
}

/* A reading that training sets aside teaches nothing, so cliffs and rare regimes can pass for glitches for
 * good. Where there seem to be many, a second ensemble believes them, and the held-out tasks decide. */
static banp_status fit_both(banp_run *run, banp_full_ensemble ensembles[2], int *better, banp_error *error) {
    ensembles[1] = ensembles[0];
    BANP_TRY(fit_and_calibrate(run, &ensembles[0], error));
    if (run->is_brief || !(banp_model_get_facts(ensembles[0].model).glitch_rate > MANY_GLITCHES))
        return BANP_OK;
    banp_merit gain = {0};
    BANP_TRY(add_merit(run, &ensembles[0], -1, &gain, error));
    ensembles[1].objective = &banp_objective_credulous;
    BANP_TRY(fit_and_calibrate(run, &ensembles[1], error));
    BANP_TRY(add_merit(run, &ensembles[1], 1, &gain, error));
    *better = gain.log_crps < 0;
    return BANP_OK;
}

/* A new transform makes new curves. */
static banp_status study_table(banp_run *run, banp_chain **timing, double *simulated_tasks,
                               banp_error *error) {
    const banp_schema *given = run->schema;
    BANP_TRY(banp_timing_find(run, timing, error));
    BANP_TRY(banp_outputs_choose(run, *timing, error));
    if (run->schema != given) {
        free(*timing);
        BANP_TRY(banp_timing_find(run, timing, error));
    }
    return *timing && run->tasks.count < MOST_SIMULATED
               ? weigh_simulator(run, *timing, simulated_tasks, error)
               : BANP_OK;
}

banp_status banp_full_train(banp_run *run, banp_model **model, banp_error *error) {
    banp_full_ensemble ensembles[2] = {{0}};
    banp_chain *timing;
    int better = 0;
    banp_status status = study_table(run, &timing, &ensembles->simulated_tasks, error);
    ensembles->timing = timing;
    status = status ? status : fit_both(run, ensembles, &better, error);
    if (status == BANP_OK) {
        *model = ensembles[better].model;
        ensembles[better].model = NULL;
    }
    banp_full_ensemble_free(&ensembles[0]);
    banp_full_ensemble_free(&ensembles[1]);
    free(timing);
    return status;
}

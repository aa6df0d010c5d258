/* How a full-covariance model is trained: sizes from the data, members over folds, then calibration. */
#include "models/full/recipe.h"

#include "base/error.h"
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
#include "train/folds.h"

#include <stdlib.h>

enum { STREAM_SPLIT, STREAM_PRIOR_MEAN, STREAM_START, STREAM_FIT };
enum { VALIDATION_EPISODES = 384, VALIDATION_TARGETS = 12, LEAST_STEPS = 300, MOST_EPISODE_READINGS = 1024 };

/* Held-out contexts go up to so many readings, since users give long ones too. */
enum { VALIDATION_READINGS = 128 };

/* More steps learn detail of the shared curve, which does not last into the future. */
enum { FORECAST_STEPS = 1200 };

/* With more outputs than this, an episode has only some of them. */
enum { EPISODE_OUTPUTS = 28, MOST_FACTORS = 20 };

enum { TRIAL_STEPS = 400, TRIAL_TARGETS = 64, TRIAL_KNOTS = 24, TRIAL_AXES = 8 };

/* Limits on the work of the default number of steps. A core does some 3e9 in a second. */
#define WORK_PER_ROW 1e7
#define MOST_WORK 1.5e11

#define MANY_GLITCHES 0.03
/* This share of the held-out forecasts have a long history and a near horizon. */
#define WINDOW_SHARE 0.75F

/* The sizes for data with up to so many readings. */
typedef struct tier {
    double readings;
    int fourier, factors, width, members, steps, episode_readings;
} tier;

static const tier tiers[] = {
    {2500, 16, 5, 32, 6, 1600, 32},
    {40000, 48, 8, 32, 4, 4000, 48},
    {200000, 64, 16, 64, 4, 4000, 64},
    {INFINITY, 112, 8, 64, 1, 8000, 64},
};

static double row_count(const banp_run *run) {
    return (double)run->tasks.offsets[run->tasks.count];
}

/* Thousands of curves along one input are all but an endless supply, however short each is. */
static const tier *tier_of(const banp_run *run) {
    if (run->is_trial)
        return tiers;
    bool endless = run->generator || (run->schema->input_count == 1 && run->tasks.count >= 2000);
    double readings = endless ? INFINITY : row_count(run) * run->schema->output_count;
    const tier *found = tiers;
    while (readings > found->readings)
        found++;
    return found;
}

static void choose(int *setting, int otherwise) {
    if (*setting == 0)
        *setting = otherwise;
}

/* Two for the sides of the main axis, two for those of any other numbers, and one for blanks. */
static int drifts_of(const banp_schema *schema) {
    int numbers = 0, optional = 0;
    for (int i = 0; i < schema->input_count; i++) {
        numbers += schema->inputs[i].kind != BANP_CATEGORY && !schema->inputs[i].auxiliary;
        optional += schema->inputs[i].may_be_blank;
    }
    return schema->output_count > 4
               ? 1
               : (numbers > 1 ? 4 : 2) + (optional > 0 && (optional > 1 || numbers != 1));
}

static void choose_architecture(const banp_run *run, const banp_basis_fit *basis,
                                banp_architecture *architecture) {
    const tier *size = tier_of(run);
    int outputs = run->schema->output_count;
    architecture->axes = basis->axis_count;
    architecture->knots = basis->most_knots;
    if (!run->options->from) {
        architecture->drifts = drifts_of(run->schema);

        architecture->seasons = basis->season_count;
        architecture->season_rows = basis->season_rows;
        architecture->harmonics = basis->harmonics;
    }
    int factors = BANP_MAX(size->factors, BANP_MIN(1 + outputs + basis->axis_count, MOST_FACTORS));
    if (architecture->latent_size)
        factors = BANP_MAX(1, BANP_MIN(factors, architecture->latent_size / 2 - outputs));
    choose(&architecture->factors, factors);
    int fourier =
        outputs == 1 ? size->fourier : BANP_MAX(BANP_MIN(size->fourier, 64), 16 * BANP_MIN(outputs, 4));
    choose(&architecture->latent_size, (1 + architecture->drifts) * outputs + architecture->factors +
                                           BANP_MIN(outputs, 4) * basis->harmonics +
                                           (basis->axis_count ? fourier : 0));
    choose(&architecture->components, BANP_VEC);
    choose(&architecture->members, size->members);
    if (architecture->encoder.count == 0)
        architecture->encoder = (banp_widths){2, {size->width, size->width}};
}

/* Roughly the operations in a step of all the members, in vector multiplications. */
static double step_work(const banp_run *run, const banp_settings *settings) {
    const banp_architecture *sizes = &settings->architecture;
    int outputs = run->schema->output_count;
    double rows = fmin(settings->context_max + 1, row_count(run) / (double)run->tasks.count),
           n = rows * BANP_MIN(outputs, EPISODE_OUTPUTS);
    double algebra = n * n * (sizes->latent_size + n / 2) * sizes->components / BANP_VEC;
    double head = outputs * sizes->factors + sizes->encoder.width[0];
    double networks = rows * head * (32 * sizes->axes + sizes->encoder.width[0] / 4.0 + 10);
    return sizes->members * (settings->batch * (algebra + networks) + 12 * head * sizes->axes * sizes->knots);
}

/* More readings repay more steps, but many inputs or outputs make each step dear. */
static int choose_steps(const banp_run *run, const banp_settings *settings) {
    double rows = run->generator ? INFINITY : row_count(run);
    double useful = fmax(tiers[0].steps, fmin(tier_of(run)->steps, rows * run->schema->output_count / 4));
    useful = run->along >= 0 ? fmin(useful, FORECAST_STEPS) : useful;
    double affordable = fmin(MOST_WORK, WORK_PER_ROW * fmax(rows, 2000)) / step_work(run, settings);
    return (int)fmax(LEAST_STEPS, fmin(useful, affordable));
}

/* With several outputs an episode has more readings, lest z explain them all and the noise go unseen. */
static banp_settings choose_settings(const banp_run *run, const banp_basis_fit *basis) {
    banp_settings settings = run->options->settings;
    int outputs = run->schema->output_count;
    int readings = tier_of(run)->episode_readings * BANP_MIN(BANP_MAX(4, 2 * outputs), 7) / 4;
    choose_architecture(run, basis, &settings.architecture);
    if (settings.context_max < 0)
        settings.context_max = BANP_MAX(readings / outputs - 1, 3);
    choose(&settings.batch, 8);
    choose(&settings.steps, choose_steps(run, &settings));
    if (settings.rate == 0)
        settings.rate = 0.03;
    if (settings.validation < 0)
        settings.validation = settings.architecture.members < 3 ? 0.1 : 1.0 / settings.architecture.members;
    return settings;
}

/* An episode of n readings takes 160 n² bytes of each thread, and n³ operations. */
static banp_status check_episodes(const banp_run *run, const banp_settings *settings, banp_error *error) {
    int outputs = BANP_MIN(run->schema->output_count, EPISODE_OUTPUTS);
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
                 .output_max = EPISODE_OUTPUTS},
        .validation_rule = {.context_max = contexts,
                            .row_max = contexts + targets,
                            .target_max = targets,
                            .favour_small = true,
                            .output_max = EPISODE_OUTPUTS,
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

static banp_kl_shares shares_of(const banp_run *run, const banp_fit *fit) {
    double tasks = run->generator ? (double)fit->steps * fit->batch : (double)fit->training.count, used = 0;
    for (size_t t = 0; t < run->tasks.count; t++)
        used += fmin(fit->rule.row_max, (double)(run->tasks.offsets[t + 1] - run->tasks.offsets[t]));
    return (banp_kl_shares){(float)(1 / tasks), (float)(used / row_count(run) / tasks)};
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
    banp_settings settings = choose_settings(run, &ensemble->basis);
    BANP_TRY(check_episodes(run, &settings, error));
    BANP_TRY(banp_model_create(run->schema, &settings, &ensemble->model, error));
    return fit_members(run, &ensemble->basis, ensemble, error);
}

void banp_full_ensemble_free(banp_full_ensemble *ensemble) {
    for (int member = 0; member < BANP_MAX_MEMBERS; member++)
        banp_weight_prior_free(&ensemble->priors[member]);
    free(ensemble->order);
    banp_basis_fit_free(&ensemble->basis);
    banp_model_free(ensemble->model);
}

/* It has the sizes of the smallest tier whatever the options, and no more steps than they ask for. */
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

/* Adds `sign` times the outputs' log CRPS on held-out tasks to *total. */
static banp_status add_crps(const banp_run *run, banp_full_ensemble *ensemble, double sign, double *total,
                            banp_error *error) {
    banp_merit merits[BANP_MAX_OUTPUTS] = {{0}};
    BANP_TRY(
        banp_merits_find(run, run->schema->outputs, ensemble->fits, member_count(ensemble), merits, error));
    for (int j = 0; j < run->schema->output_count; j++)
        *total += sign * merits[j].log_crps;
    return BANP_OK;
}

/* A reading that training sets aside teaches nothing, so cliffs and rare regimes can pass for glitches for
 * good. Where there seem to be many, a second ensemble believes them, and the held-out tasks decide. */
static banp_status fit_both(banp_run *run, banp_full_ensemble ensembles[2], int *better, banp_error *error) {
    BANP_TRY(fit_and_calibrate(run, &ensembles[0], error));
    if (run->is_brief || !(banp_model_get_facts(ensembles[0].model).glitch_rate > MANY_GLITCHES))
        return BANP_OK;
    double gain = 0;
    BANP_TRY(add_crps(run, &ensembles[0], 1, &gain, error));
    ensembles[1].objective = &banp_objective_credulous;
    BANP_TRY(fit_and_calibrate(run, &ensembles[1], error));
    BANP_TRY(add_crps(run, &ensembles[1], -1, &gain, error));
    *better = gain > 0;
    return BANP_OK;
}

banp_status banp_full_train(banp_run *run, banp_model **model, banp_error *error) {
    BANP_TRY(banp_outputs_choose(run, error));
    banp_full_ensemble ensembles[2] = {{0}};
    int better = 0;
    banp_status status = fit_both(run, ensembles, &better, error);
    if (status == BANP_OK) {
        *model = ensembles[better].model;
        ensembles[better].model = NULL;
    }
    banp_full_ensemble_free(&ensembles[0]);
    banp_full_ensemble_free(&ensembles[1]);
    return status;
}

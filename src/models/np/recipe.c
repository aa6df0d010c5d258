/* How the paper's six models are trained: by the paper's recipe, or by banp's own. */
#include "models/np/recipe.h"

#include "base/error.h"
#include "models/np/initialise.h"
#include "train/folds.h"

#include <stdlib.h>

enum {
    DEFAULT_STEPS = 6000,
    DEFAULT_GENERATED_STEPS = 10000,
    DEFAULT_BATCH = 16,
    DEFAULT_CONTEXT_MAX = 512,
    TARGET_MAX = 128,
    VALIDATIONS = 40,
    PATIENCE = 10,
};
enum { STREAM_SPLIT, STREAM_WEIGHTS, STREAM_FIT };

static void choose_widths(banp_widths *widths, banp_widths otherwise) {
    if (widths->count == 0)
        *widths = otherwise;
}

static void choose_architecture(banp_architecture *architecture) {
    if (architecture->loss == BANP_LOSS_AUTO)
        architecture->loss = BANP_LOSS_PB;
    bool draws = architecture->loss != BANP_LOSS_PB;
    if (!architecture->latent_size)
        architecture->latent_size = draws ? 32 : 64;
    if (!architecture->members)
        architecture->members = 1;
    if (draws && !architecture->draws)
        architecture->draws = 32;
    choose_widths(&architecture->encoder, (banp_widths){2, {64, 64}});
    choose_widths(&architecture->decoder_mean, (banp_widths){2, {64, 64}});
    choose_widths(&architecture->decoder_std, (banp_widths){2, {64, 32}});
    if (architecture->aggregator == BANP_AGGREGATOR_BA)
        choose_widths(&architecture->encoder_variance, (banp_widths){2, {64, 64}});
    else if (draws)
        choose_widths(&architecture->latent_hidden, (banp_widths){1, {architecture->latent_size}});
}

static banp_settings choose_settings(const banp_run *run) {
    banp_settings settings = run->options->settings;
    choose_architecture(&settings.architecture);
    if (!settings.steps)
        settings.steps = run->generator ? DEFAULT_GENERATED_STEPS : DEFAULT_STEPS;
    if (!settings.batch)
        settings.batch = DEFAULT_BATCH;
    if (settings.rate == 0)
        settings.rate = run->options->from ? 1e-3 : 3e-3;
    if (settings.context_max < 0)
        settings.context_max =
            BANP_MAX(settings.context_min, (int)BANP_MIN(run->tasks.longest - 1, DEFAULT_CONTEXT_MAX));
    if (settings.validation < 0)
        settings.validation = settings.recipe == BANP_RECIPE_PAPER ? 0 : 0.15;
    return settings;
}

static banp_episode_rule choose_rule(const banp_run *run, const banp_settings *settings) {
    bool paper = settings->recipe == BANP_RECIPE_PAPER;
    return (banp_episode_rule){
        .context_min = settings->context_min,
        .context_max = settings->context_max,
        .row_max = (int)BANP_MIN(run->tasks.longest, (size_t)settings->context_max + TARGET_MAX),
        .target_max = TARGET_MAX,
        .some_targets = paper && settings->architecture.loss == BANP_LOSS_VI,
        .shared_sizes = paper,
        .favour_small = run->options->settings.context_max < 0,
        .leading_share = run->along >= 0 ? 1 : 0,
        /* An encoder must meet blank outputs in training to make sense of them later. */
        .patchy_share = paper ? 0 : 0.3F,
    };
}

/* What the members' fits have in common. */
static banp_fit plan_fit(const banp_run *run, const banp_model *model) {
    const banp_settings *settings = &model->record->settings;
    bool paper = settings->recipe == BANP_RECIPE_PAPER;
    banp_fit fit = {
        .network = &model->network,
        .tensors = model->record->tensors,
        .tensor_count = model->record->tensor_count,
        .objective = &banp_objective_np,
        .rule = choose_rule(run, settings),
        .validation_episodes = model->network.component_count > 1 ? 64 : 256,
        /* Left alone, VI lets q(z | T) drift from the prior, whose intervals then come out too narrow. */
        .with_prior = paper || settings->architecture.loss == BANP_LOSS_VI,
        .steps = settings->steps,
        .batch = settings->batch,
        .shards = settings->architecture.loss == BANP_LOSS_MC ? 16 : 0,
        .rate = settings->rate,
        .decays = !paper,
        .clip = paper ? 0 : 1,
        .validate_every = BANP_MAX(settings->steps / VALIDATIONS, 25),
        .patience = run->options->settings.steps || run->generator ? 0 : PATIENCE,
    };
    fit.validation_rule = fit.rule;
    fit.validation_rule.some_targets = false;
    fit.validation_rule.patchy_share = 0;
    return fit;
}

static uint64_t member_seed(const banp_model *model, int stream, int member) {
    return banp_seed_split(banp_seed_split(model->record->settings.seed, (uint64_t)stream), (uint64_t)member);
}

static banp_status fit_members(banp_run *run, banp_model *model, banp_fit first, banp_error *error) {
    int members = model->network.architecture.members;
    banp_fit fits[BANP_MAX_MEMBERS];
    for (int member = 0; member < members; member++) {
        banp_fit *fit = &fits[member];
        *fit = first;
        fit->weights = model->record->weights + (size_t)member * model->network.weight_count;
        fit->seed = member_seed(model, STREAM_FIT, member);
        banp_np_initialise(model, member_seed(model, STREAM_WEIGHTS, member), fit->weights);
    }
    if (run->options->from)
        banp_weights_inherit(run->options->from, model);
    BANP_TRY(banp_fit_all(run, fits, members, error));
    banp_record_fits(model->record, fits, members);
    return BANP_OK;
}

banp_status banp_np_train(banp_run *run, banp_model **model, banp_error *error) {
    banp_settings settings = choose_settings(run);
    BANP_TRY(banp_model_create(run->schema, &settings, model, error));
    /* The members all hold out the same tasks. */
    banp_fit first = plan_fit(run, *model);
    size_t *order;
    banp_status status = banp_folds_assign(run, settings.validation, member_seed(*model, STREAM_SPLIT, 0),
                                           &first, 1, &order, error);
    status = status ? status : fit_members(run, *model, first, error);
    free(order);
    return status;
}

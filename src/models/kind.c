#include "models/kind.h"

#include "banp/settings.h"
#include "base/choice.h"
#include "base/error.h"
#include "models/record.h"

/* By aggregator. */
static const banp_kind *const kinds[] = {[BANP_AGGREGATOR_BA] = &banp_kind_np,
                                         [BANP_AGGREGATOR_MA] = &banp_kind_np,
                                         [BANP_AGGREGATOR_FULL] = &banp_kind_full};

static const char common_settings[] =
    "aggregator|forecast|seed|steps|batch|rate|context_max|validation|members|latent_size|activation|encoder";

const banp_kind *banp_kind_of(const banp_architecture *architecture) {
    return (size_t)architecture->aggregator < BANP_COUNT(kinds) ? kinds[architecture->aggregator] : NULL;
}

static banp_status check_aggregator(const banp_architecture *architecture, banp_error *error) {
    return banp_kind_of(architecture)
               ? BANP_OK
               : BANP_FAIL(error, BANP_BAD_ARGUMENT, "the aggregator must be ba, ma or full");
}

static bool is_read(const banp_settings *settings, const char *name) {
    return banp_choice_find(common_settings, name) >= 0 ||
           banp_kind_of(&settings->architecture)->reads(&settings->architecture, name);
}

static bool differs(const banp_settings *settings, const banp_settings *other, const char *name) {
    char texts[2][BANP_SETTING_SIZE];
    (void)banp_settings_get(settings, name, texts[0], NULL);
    (void)banp_settings_get(other, name, texts[1], NULL);
    return strcmp(texts[0], texts[1]) != 0;
}

void banp_settings_drop_unread(banp_settings *settings) {
    banp_settings defaults = banp_train_defaults().settings;
    const banp_setting *setting;
    for (int i = 0; banp_kind_of(&settings->architecture) && (setting = banp_setting_at(i)); i++) {
        char text[BANP_SETTING_SIZE];
        if (!is_read(settings, setting->name) && !banp_settings_get(&defaults, setting->name, text, NULL))
            (void)banp_settings_set(settings, setting->name, text, NULL);
    }
}

static banp_status refuse_unread(const banp_settings *settings, const banp_setting *setting,
                                 banp_error *error) {
    char aggregator[BANP_SETTING_SIZE];
    (void)banp_settings_get(settings, "aggregator", aggregator, NULL);
    return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                     "this model, with the aggregator %s, has no use for the setting %s (%s)", aggregator,
                     setting->name, setting->help);
}

/* What a preset set, and other options then made needless, was not asked for. */
banp_status banp_settings_settle(banp_settings *settings, banp_error *error) {
    banp_architecture *architecture = &settings->architecture;
    if (architecture->aggregator == BANP_AGGREGATOR_AUTO)
        architecture->aggregator =
            architecture->loss == BANP_LOSS_AUTO && settings->recipe == BANP_RECIPE_BANP
                ? BANP_AGGREGATOR_FULL
                : BANP_AGGREGATOR_BA;
    BANP_TRY(check_aggregator(architecture, error));
    banp_settings defaults = banp_train_defaults().settings, preset = defaults;
    if (is_read(settings, "preset"))
        (void)banp_settings_set(&preset, "preset", settings->preset, NULL);
    const banp_setting *setting;
    for (int i = 0; (setting = banp_setting_at(i)); i++)
        if (!is_read(settings, setting->name) && differs(settings, &defaults, setting->name) &&
            differs(settings, &preset, setting->name))
            return refuse_unread(settings, setting, error);
    banp_settings_drop_unread(settings);
    return BANP_OK;
}

banp_status banp_check_count(const char *name, int count, int least, int most, banp_error *error) {
    if (count < least || count > most)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s must be from %d to %d, not %d", name, least, most,
                         count);
    return BANP_OK;
}

banp_status banp_check_widths(const char *name, const banp_widths *widths, int least, banp_error *error) {
    if (widths->count < least || widths->count > BANP_MAX_HIDDEN_LAYERS)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s must have from %d to %d hidden layers, not %d", name,
                         least, BANP_MAX_HIDDEN_LAYERS, widths->count);
    for (int i = 0; i < widths->count; i++)
        BANP_TRY(banp_check_count(name, widths->width[i], 1, BANP_MAX_WIDTH, error));
    return BANP_OK;
}

size_t banp_architecture_size(const banp_architecture *architecture, int input_size, int output_size) {
    banp_network network;
    banp_layout layout = {.lanes = 1};
    banp_network_build(&network, banp_kind_of(architecture)->method, architecture, input_size, output_size,
                       &layout);
    return (layout.size - layout.late_size) * (size_t)architecture->members;
}

banp_status banp_architecture_check(const banp_architecture *architecture, int input_size, int output_size,
                                    banp_error *error) {
    BANP_TRY(banp_check_count("the number of input features", input_size, 1, BANP_MAX_FEATURES, error));
    BANP_TRY(banp_check_count("the number of outputs", output_size, 1, BANP_MAX_OUTPUTS, error));
    BANP_TRY(check_aggregator(architecture, error));
    BANP_TRY(banp_check_count("activation", (int)architecture->activation, BANP_TANH, BANP_ELU, error));
    BANP_TRY(banp_check_count("members", architecture->members, 1, BANP_MAX_MEMBERS, error));
    BANP_TRY(banp_kind_of(architecture)->check(architecture, error));
    size_t size = banp_architecture_size(architecture, input_size, output_size);
    if (size > BANP_MAX_PARAMETERS)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "these sizes make %zu parameters; the limit is %d", size,
                         BANP_MAX_PARAMETERS);
    return BANP_OK;
}

bool banp_settings_need_whole_rows(const banp_settings *settings) {
    banp_settings settled = *settings;
    return banp_settings_settle(&settled, NULL) == BANP_OK &&
           banp_kind_of(&settled.architecture)->method->gaussian_only;
}

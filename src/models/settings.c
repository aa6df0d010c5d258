#include "banp/settings.h"

#include "banp/preset.h"
#include "base/choice.h"
#include "base/error.h"
#include "models/record.h"
#include "table/notation.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct field {
    banp_setting setting;
    size_t offset, size;
    double low, high;
    double automatic; /* the number that "auto" stands for */
} field;

#define AT(member) offsetof(banp_settings, member), sizeof((banp_settings *)NULL)->member
#define NO_RANGE 0, 0, 0
#define WIDTHS(member, help)                                                                                 \
    { {#member, BANP_SETTING_WIDTHS, "N,N", help}, AT(architecture.member), 1, BANP_MAX_WIDTH, 0 }
#define COUNT(name, member, most, help)                                                                      \
    { {name, BANP_SETTING_INTEGER, "N", help}, AT(member), 1, most, 0 }

static const field fields[] = {
    {{"preset", BANP_SETTING_TEXT, "CELL", "the sizes and recipe of a cell of the paper, such as rbf-ba-pb"},
     AT(preset),
     NO_RANGE},
    {{"aggregator", BANP_SETTING_CHOICE, "auto|ba|ma|full",
      "how points are pooled; full, or ba if a loss is named"},
     AT(architecture.aggregator),
     NO_RANGE},
    {{"loss", BANP_SETTING_CHOICE, "auto|pb|vi|mc", "the loss of ba or ma; pb unless named"},
     AT(architecture.loss),
     NO_RANGE},
    {{"forecast", BANP_SETTING_TEXT, "COL", "take a task's first rows along this input as its context"},
     AT(forecast),
     NO_RANGE},
    {{"seed", BANP_SETTING_SEED, "N", "the seed of every random choice; 0 unless given"}, AT(seed), NO_RANGE},
    COUNT("steps", steps, INT_MAX, "exactly this many steps, with no early stop"),
    COUNT("batch", batch, 65536, "tasks in a step"),
    {{"rate", BANP_SETTING_NUMBER, "X", "Adam's learning rate"}, AT(rate), 1e-12, 1e6, 0},
    {{"context_min", BANP_SETTING_INTEGER, "N", "the least context size in training"},
     AT(context_min),
     0,
     INT_MAX,
     0},
    {{"context_max", BANP_SETTING_INTEGER, "N", "the greatest context size in training"},
     AT(context_max),
     0,
     INT_MAX,
     -1},
    {{"validation", BANP_SETTING_NUMBER, "X", "the share of tasks held out"}, AT(validation), 0, 0.9, -1},
    {{"recipe", BANP_SETTING_CHOICE, "banp|paper", "paper: a constant rate, and the last weights are kept"},
     AT(recipe),
     NO_RANGE},
    COUNT("members", architecture.members, BANP_MAX_MEMBERS, "models in the ensemble"),
    COUNT("latent_size", architecture.latent_size, BANP_MAX_WIDTH, "dimensions of the latent variable z"),
    COUNT("components", architecture.components, BANP_MAX_COMPONENTS, "full: components of the prior on z"),
    COUNT("axes", architecture.axes, BANP_MAX_INPUTS, "full: numeric inputs with a spline basis"),
    COUNT("knots", architecture.knots, BANP_MAX_FULL_LATENT, "full: the most knots on an axis"),
    COUNT("factors", architecture.factors, BANP_MAX_FULL_LATENT,
          "full: entries of z with learned directions"),
    COUNT("draws", architecture.draws, BANP_MAX_DRAWS, "vi and mc: draws of z in a prediction"),
    {{"activation", BANP_SETTING_CHOICE, "tanh|relu|elu", "of the hidden layers"},
     AT(architecture.activation),
     NO_RANGE},
    WIDTHS(encoder, "hidden widths of the encoder, or of full's network"),
    WIDTHS(encoder_variance, "ba: hidden widths of the encoder's variance"),
    WIDTHS(latent_hidden, "ma with vi or mc: hidden widths between r and z"),
    WIDTHS(decoder_mean, "ba and ma: hidden widths of the decoder's mean"),
    WIDTHS(decoder_std, "ba and ma: hidden widths of the decoder's std"),
};

_Static_assert(sizeof(banp_aggregator) == sizeof(int), "a choice is stored as an int");

const banp_setting *banp_setting_at(int index) {
    return (size_t)index < BANP_COUNT(fields) ? &fields[index].setting : NULL;
}

static banp_status find_field(const char *name, const field **found, banp_error *error) {
    banp_listing listing = {0};
    for (*found = fields; *found < fields + BANP_COUNT(fields); ++*found) {
        const char *own = (*found)->setting.name;
        size_t i = 0;
        while (own[i] && own[i] == (name[i] == '-' ? '_' : name[i]))
            i++;
        if (!own[i] && !name[i])
            return BANP_OK;
        banp_listing_add(&listing, own);
    }
    return BANP_FAIL(error, BANP_BAD_ARGUMENT, "there is no setting '%.64s'; there are: %s", name,
                     listing.text);
}

/* Word `index` of a|b|c, or NULL. */
static const char *choice_at(const char *choices, int index, size_t *length) {
    for (; choices && index > 0; index--)
        choices = strchr(choices, '|') ? strchr(choices, '|') + 1 : NULL;
    *length = choices ? strcspn(choices, "|") : 0;
    return choices;
}

int banp_choice_find(const char *choices, const char *word) {
    size_t length;
    const char *choice;
    for (int index = 0; (choice = choice_at(choices, index, &length)); index++)
        if (strncmp(word, choice, length) == 0 && !word[length])
            return index;
    return -1;
}

static banp_status parse_number(const field *entry, const char *text, double *value, banp_error *error) {
    bool whole = entry->setting.type != BANP_SETTING_NUMBER;
    if (banp_number_parse(text, value) && *value >= entry->low && *value <= entry->high &&
        (!whole || *value == floor(*value)))
        return BANP_OK;
    char low[BANP_TEXT_SIZE], high[BANP_TEXT_SIZE];
    banp_number_format(entry->low, 0, low);
    banp_number_format(entry->high, 0, high);
    return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s takes a %snumber from %s to %s, not '%.64s'",
                     entry->setting.name, whole ? "whole " : "", low, high, text);
}

static banp_status set_number(const field *entry, const char *text, void *place, banp_error *error) {
    double value = entry->automatic;
    if (strcmp(text, "auto") != 0)
        BANP_TRY(parse_number(entry, text, &value, error));
    if (entry->setting.type == BANP_SETTING_NUMBER)
        *(double *)place = value;
    else
        *(int *)place = (int)value;
    return BANP_OK;
}

static banp_status set_widths(const field *entry, const char *text, banp_widths *place, banp_error *error) {
    banp_widths widths = {0};
    for (bool more = strcmp(text, "auto") != 0; more; widths.count++) {
        if (widths.count == BANP_MAX_HIDDEN_LAYERS)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s takes at most %d widths", entry->setting.name,
                             BANP_MAX_HIDDEN_LAYERS);
        char word[BANP_TEXT_SIZE];
        size_t length = strcspn(text, ", ");
        (void)snprintf(word, sizeof word, "%.*s", (int)BANP_MIN(length, sizeof word - 1), text);
        double width;
        BANP_TRY(parse_number(entry, word, &width, error));
        widths.width[widths.count] = (int)width;
        more = text[length];
        text += length + strspn(text + length, ", ");
    }
    *place = widths;
    return BANP_OK;
}

static banp_status set_seed(const char *text, uint64_t *place, banp_error *error) {
    char *end;
    errno = 0;
    uint64_t seed = strtoull(text, &end, 10);
    if (!banp_is_digit(*text) || *end || errno)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "a seed is a whole number from 0 to 2^64 - 1, not '%.64s'",
                         text);
    *place = seed;
    return BANP_OK;
}

static banp_status set_choice(const banp_setting *setting, const char *text, void *place, banp_error *error) {
    int index = banp_choice_find(setting->value, text);
    if (index < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s takes one of %s, not '%.64s'", setting->name,
                         setting->value, text);
    memcpy(place, &index, sizeof index);
    return BANP_OK;
}

banp_status banp_settings_set(banp_settings *settings, const char *name, const char *text,
                              banp_error *error) {
    const field *entry;
    BANP_TRY(find_field(name, &entry, error));
    void *place = (char *)settings + entry->offset;
    switch (entry->setting.type) {
    case BANP_SETTING_INTEGER:
    case BANP_SETTING_NUMBER:
        return set_number(entry, text, place, error);
    case BANP_SETTING_SEED:
        return set_seed(text, place, error);
    case BANP_SETTING_CHOICE:
        return set_choice(&entry->setting, text, place, error);
    case BANP_SETTING_WIDTHS:
        return set_widths(entry, text, place, error);
    default:
        if (place == settings->preset && *text)
            return banp_settings_preset(settings, text, NULL, error);
        if (strlen(text) >= entry->size)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s takes at most %zu bytes", name, entry->size - 1);
        strncpy(place, text, entry->size);
        return BANP_OK;
    }
}

static void format_field(const field *entry, const void *place, char *text) {
    banp_setting_type type = entry->setting.type;
    if (type == BANP_SETTING_INTEGER || type == BANP_SETTING_NUMBER) {
        double value = type == BANP_SETTING_NUMBER ? *(const double *)place : *(const int *)place;
        if (value != entry->automatic || value >= entry->low)
            banp_number_format(value, 0, text);
    } else if (type == BANP_SETTING_SEED) {
        (void)snprintf(text, BANP_SETTING_SIZE, "%" PRIu64, *(const uint64_t *)place);
    } else if (type == BANP_SETTING_CHOICE) {
        int index;
        size_t length;
        memcpy(&index, place, sizeof index);
        const char *word = choice_at(entry->setting.value, index, &length);
        (void)snprintf(text, BANP_SETTING_SIZE, "%.*s", (int)length, word ? word : "");
    } else if (type == BANP_SETTING_WIDTHS) {
        const banp_widths *widths = place;
        for (int i = 0; i < BANP_MIN(widths->count, BANP_MAX_HIDDEN_LAYERS); i++)
            text += snprintf(text, 16, "%s%d", i ? "," : "", widths->width[i]);
    } else {
        (void)snprintf(text, BANP_SETTING_SIZE, "%.*s", (int)entry->size - 1, (const char *)place);
    }
}

banp_status banp_settings_get(const banp_settings *settings, const char *name, char text[BANP_SETTING_SIZE],
                              banp_error *error) {
    const field *entry;
    BANP_TRY(find_field(name, &entry, error));
    memcpy(text, "auto", sizeof "auto");
    format_field(entry, (const char *)settings + entry->offset, text);
    return BANP_OK;
}

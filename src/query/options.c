/* A query's options, from text. */
#include "query/options.h"

#include "banp/settings.h"
#include "base/choice.h"
#include "query/query.h"
#include "table/notation.h"

#include <stdio.h>
#include <string.h>

enum { MOST_THREADS = 4096 };

const banp_option *banp_query_option_at(const char *kind, int index) {
    const banp_query_kind *found = banp_query_kind_find(kind);
    for (const banp_option_place *place = found ? found->options : NULL; place && place->option.name; place++)
        if (index-- == 0)
            return &place->option;
    return NULL;
}

banp_status banp_option_choice(const char *name, const char *choices, const char *text, int *value,
                               banp_error *error) {
    *value = banp_choice_find(choices, text);
    return *value >= 0
               ? BANP_OK
               : BANP_FAIL(error, BANP_BAD_ARGUMENT, "--%s takes one of %s, not '%s'", name, choices, text);
}

banp_status banp_option_integer(const char *name, const char *text, int low, int high, int *value,
                                banp_error *error) {
    double number;
    if (!banp_number_parse(text, &number) || number < low || number > high || number != (int)number)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "--%s takes a whole number from %d to %d, not '%s'", name,
                         low, high, text);
    *value = (int)number;
    return BANP_OK;
}

banp_status banp_option_number(const char *name, const char *text, double *value, banp_error *error) {
    return banp_number_parse(text, value)
               ? BANP_OK
               : BANP_FAIL(error, BANP_BAD_ARGUMENT, "--%s: '%s' is not a finite number", name, text);
}

banp_status banp_option_seed(const char *text, uint64_t *value, banp_error *error) {
    banp_settings settings = {0};
    BANP_TRY(banp_settings_set(&settings, "seed", text, error));
    *value = settings.seed;
    return BANP_OK;
}

static banp_status read_column(const banp_schema *schema, const char *name, const char *text, bool is_output,
                               int *index, banp_error *error) {
    int found = is_output ? banp_schema_find_output(schema, text) : banp_schema_find_input(schema, text);
    if (found >= 0) {
        *index = found;
        return BANP_OK;
    }
    banp_listing names = {0};
    for (int i = 0; i < (is_output ? schema->output_count : schema->input_count); i++)
        banp_listing_add(&names, (is_output ? schema->outputs : schema->inputs)[i].name);
    return BANP_FAIL(error, BANP_BAD_ARGUMENT, "--%s names '%s', but the model's %s are %s", name, text,
                     is_output ? "outputs" : "inputs", names.text);
}

/* A list of `count` items with room for one more: it doubles at each power of two. NULL if it cannot. */
static void *with_room(banp_query *query, void *items, int count, size_t size) {
    if (count & (count - 1))
        return items;
    void *larger = banp_query_allocate(query, count ? 2 * (size_t)count : 1, size);
    return larger && count ? memcpy(larger, items, (size_t)count * size) : larger;
}

static banp_status add_level(banp_query *query, const banp_option_place *place, const char *text,
                             banp_levels *levels, banp_error *error) {
    const char *name = place->option.name;
    double level;
    BANP_TRY(banp_option_number(name, text, &level, error));
    if (place->most ? level < 0 || level > 1 : level <= 0 || level >= 1)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "--%s has %g, but a level lies %sbetween 0 and 1", name,
                         level, place->most ? "" : "strictly ");
    int count = levels->given ? levels->count : 0;
    double *values = with_room(query, levels->given, count, sizeof level);
    if (!values)
        return BANP_FAIL_MEMORY(error);
    values[count] = level;
    *levels = (banp_levels){values, count + 1, values};
    return BANP_OK;
}

static banp_status add_limit(banp_query *query, const char *name, const char *text, double **limits,
                             banp_error *error) {
    const banp_schema *schema = query->schema;
    const char *equals = strrchr(text, '=');
    int output = 0;
    if (equals) {
        char column[BANP_MAX_NAME + 2];
        (void)snprintf(column, sizeof column, "%.*s", (int)(equals - text), text);
        BANP_TRY(read_column(schema, name, column, true, &output, error));
    } else if (schema->output_count > 1) {
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the model has several outputs: write --%s %s=%s", name,
                         schema->outputs[0].name, text);
    }
    double limit;
    if (!banp_number_parse(equals ? equals + 1 : text, &limit))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "--%s needs a number, or OUTPUT=NUMBER, not '%s'", name,
                         text);
    if (!*limits) {
        if (!(*limits = banp_query_allocate(query, (size_t)schema->output_count, sizeof limit)))
            return BANP_FAIL_MEMORY(error);
        for (int j = 0; j < schema->output_count; j++)
            (*limits)[j] = NAN;
    }
    (*limits)[output] = limit;
    return BANP_OK;
}

static banp_status add_axis(banp_query *query, const char *text, banp_error *error) {
    char *copy = banp_query_allocate(query, strlen(text) + 1, 1);
    const char **axes = with_room(query, (void *)query->axes, query->axis_count, sizeof *axes);
    if (!copy || !axes)
        return BANP_FAIL_MEMORY(error);
    axes[query->axis_count++] = memcpy(copy, text, strlen(text) + 1);
    query->axes = axes;
    return BANP_OK;
}

static banp_status set_option(banp_query *query, const banp_option_place *place, const char *text,
                              banp_error *error) {
    void *value = (char *)query->state + place->offset;
    const char *name = place->option.name;
    int choice = 1;
    switch (place->option.type) {
    case BANP_OPTION_FLAG:
        if (*text)
            BANP_TRY(banp_option_choice(name, "false|true", text, &choice, error));
        *(bool *)value = choice;
        break;
    case BANP_OPTION_INTEGER:
        return banp_option_integer(name, text, 1, place->most, value, error);
    case BANP_OPTION_NUMBER:
        return banp_option_number(name, text, value, error);
    case BANP_OPTION_SEED:
        return banp_option_seed(text, value, error);
    case BANP_OPTION_INPUT:
    case BANP_OPTION_OUTPUT:
        return read_column(query->schema, name, text, place->option.type == BANP_OPTION_OUTPUT, value, error);
    case BANP_OPTION_LEVELS:
        if (*text)
            return add_level(query, place, text, value, error);
        *(banp_levels *)value = (banp_levels){0};
        break;
    case BANP_OPTION_LIMITS:
        if (*text)
            return add_limit(query, name, text, value, error);
        *(double **)value = NULL;
        break;
    case BANP_OPTION_AXES:
        if (*text)
            return add_axis(query, text, error);
        query->axis_count = 0;
        break;
    }
    return BANP_OK;
}

static bool spells(const char *word, const char *name) {
    while (*name && (*word == *name || (*word == '_' && *name == '-')))
        word++, name++;
    return !*word && !*name;
}

banp_status banp_query_set(banp_query *query, const char *name, const char *text, banp_error *error) {
    if (query->predictor || query->sources)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "--%s must be set before the points", name);
    if (strcmp(name, "threads") == 0)
        return banp_option_integer(name, text, 0, MOST_THREADS, &query->threads, error);
    if (strcmp(name, "echo") == 0) {
        int echo;
        BANP_TRY(banp_option_choice(name, "all|inputs|none", text, &echo, error));
        query->echo = (banp_echo)echo;
        return BANP_OK;
    }
    for (const banp_option_place *place = query->kind->options; place && place->option.name; place++)
        if (spells(name, place->option.name))
            return set_option(query, place, text, error);
    return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s has no option --%s", query->kind->name, name);
}

/* A query's options, from text. */
#include "query/options.h"

#include "banp/settings.h"
#include "base/choice.h"
#include "query/query.h"
#include "table/notation.h"
#include "table/schema.h"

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

/* Finds the output whose name comes before `end` in the text. */
static banp_status read_output(const banp_schema *schema, const char *name, const char *text, const char *end,
                               int *output, banp_error *error) {
    char column[BANP_MAX_NAME + 2];
    (void)snprintf(column, sizeof column, "%.*s", (int)(end - text), text);
    return read_column(schema, name, column, true, output, error);
}

static banp_status add_limit(banp_query *query, const char *name, const char *text, double **limits,
                             banp_error *error) {
    const banp_schema *schema = query->schema;
    const char *equals = strrchr(text, '=');
    int output = 0;
    if (equals) {
        BANP_TRY(read_output(schema, name, text, equals, &output, error));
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

static banp_status add_feedback(banp_query *query, const char *name, const char *text, int **paths,
                                banp_error *error) {
    const char *equals = strrchr(text, '=');
    int output = 0, input = 0;
    if (!equals)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "--%s takes OUTPUT=INPUT, not '%s'", name, text);
    BANP_TRY(read_output(query->schema, name, text, equals, &output, error));
    BANP_TRY(read_column(query->schema, name, equals + 1, false, &input, error));
    if (!*paths && !(*paths = banp_query_allocate(query, (size_t)query->schema->input_count, sizeof **paths)))
        return BANP_FAIL_MEMORY(error);
    if ((*paths)[input])
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "two outputs are fed into '%s'", equals + 1);
    (*paths)[input] = output + 1;
    return BANP_OK;
}

/* Reads VALUE or LOW:HIGH. */
static banp_status read_window(const banp_column *column, const char *text, double ends[2],
                               banp_error *error) {
    char copy[2 * BANP_MAX_NAME];
    double step = NAN;
    (void)snprintf(copy, sizeof copy, "%s", text);
    if (column->likelihood == BANP_BINARY)
        BANP_TRY(banp_column_parse(column, text, &ends[0], error));
    else
        BANP_TRY(banp_column_parse_range(column, copy, ends, &step, error));
    ends[1] = column->likelihood == BANP_BINARY ? ends[0] : ends[1];
    return isnan(step) && ends[0] <= ends[1]
               ? BANP_OK
               : BANP_FAIL(error, BANP_BAD_ARGUMENT, "'%s' is neither a value of '%s' nor LOW:HIGH", text,
                           column->name);
}

/* Several on one output narrow its window. With one output, a value needs no name. */
static banp_status add_window(banp_query *query, const char *name, const char *text, double **windows,
                              banp_error *error) {
    const banp_schema *schema = query->schema;
    const char *sign = NULL;
    int output = 0, outputs = schema->output_count;
    for (const char *at = text; (at = strpbrk(at, "<>=")); at++)
        sign = sign && at == sign + 1 && *at == '=' ? sign : at;
    if ((!sign || sign == text) && outputs > 1)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "the model has several outputs: say which one --%s is for, as in %s", name,
                         schema->outputs[0].name);
    BANP_TRY(sign && sign > text ? read_output(schema, name, text, sign, &output, error) : BANP_OK);
    double ends[2];
    bool strict = sign && *sign != '=' && sign[1] != '=';
    BANP_TRY(read_window(&schema->outputs[output], sign ? sign + 1 + (sign[1] == '=') : text, ends, error));
    if (!*windows) {
        if (!(*windows = banp_query_allocate(query, 2 * (size_t)outputs, sizeof(double))))
            return BANP_FAIL_MEMORY(error);
        for (int j = 0; j < 2 * outputs; j++)
            (*windows)[j] = j < outputs ? -INFINITY : INFINITY;
    }
    double *low = *windows + output, *high = low + outputs;
    if (!sign || *sign != '<')
        *low = fmax(*low, strict ? nextafter(ends[0], INFINITY) : ends[0]);
    if (!sign || *sign != '>')
        *high = fmin(*high, strict ? nextafter(ends[1], -INFINITY) : ends[1]);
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
    case BANP_OPTION_FEEDBACK:
        return add_feedback(query, name, text, value, error);
    case BANP_OPTION_WINDOWS:
        return add_window(query, name, text, value, error);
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

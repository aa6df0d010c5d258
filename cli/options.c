/* The values of options. Of an option that is given twice, the last counts, except that lists add up. */
#include "options.h"

#include "banp/settings.h"
#include "query/options.h"
#include "table/notation.h"

#include <string.h>

static const given_option *find(const arguments *args, const char *name) {
    for (int i = args->options->count - 1; i >= 0; i--)
        if (strcmp(args->options->given[i].spec.name, name) == 0)
            return &args->options->given[i];
    return NULL;
}

bool option_given(const arguments *args, const char *name) {
    return find(args, name) != NULL;
}

const char *option_text(const arguments *args, const char *name) {
    const given_option *given = find(args, name);
    return given ? given->value : NULL;
}

banp_status option_required(const arguments *args, const char *name, const char **value, banp_error *error) {
    *value = option_text(args, name);
    if (*value)
        return BANP_OK;
    option_spec spec;
    const char *heading;
    for (int i = 0; option_at(args->command, i, &spec, &heading); i++)
        if (strcmp(spec.name, name) == 0)
            return FAIL_USAGE(error, "--%s %s is missing: %s", name, spec.value, spec.help);
    return FAIL_USAGE(error, "--%s is missing", name);
}

banp_status option_int(const arguments *args, const char *name, int low, int high, int *value,
                       banp_error *error) {
    const char *text = option_text(args, name);
    return text ? banp_option_integer(name, text, low, high, value, error) : BANP_OK;
}

banp_status option_seed(const arguments *args, const char *name, uint64_t *value, banp_error *error) {
    const char *text = option_text(args, name);
    return text ? banp_option_seed(text, value, error) : BANP_OK;
}

banp_status option_number(const arguments *args, const char *name, double *value, banp_error *error) {
    const char *text = option_text(args, name);
    return text ? banp_option_number(name, text, value, error) : BANP_OK;
}

/* Copies the text up to a comma to *next, without outer spaces. "\," is a comma within it. */
static const char *take_item(const char *text, char **next) {
    char *start = *next, *end = start;
    for (text += strspn(text, " "); *text && *text != ','; text++) {
        text += text[0] == '\\' && text[1] == ',';
        *end++ = *text;
    }
    while (end > start && end[-1] == ' ')
        end--;
    *end = 0;
    *next = end + 1;
    return text;
}

banp_status option_names(const arguments *args, const char *name, banp_names *value, banp_error *error) {
    const struct option_set *set = args->options;
    size_t size = 0;
    for (int i = 0; i < set->count; i++)
        size += strcmp(set->given[i].spec.name, name) == 0 ? strlen(set->given[i].value) + 1 : 0;
    if (!size)
        return BANP_OK;
    const char **names = command_allocate(args, size, sizeof *names + 1);
    if (!names)
        return FAIL_MEMORY(error);
    char *next = (char *)(names + size);
    *value = (banp_names){names, 0};
    for (int i = 0; i < set->count; i++) {
        for (const char *text = set->given[i].value; strcmp(set->given[i].spec.name, name) == 0; text++) {
            names[value->count] = next;
            text = take_item(text, &next);
            if (!*names[value->count++])
                return FAIL_USAGE(error, "--%s has an empty item in '%s'", name, set->given[i].value);
            if (!*text)
                break;
        }
    }
    return BANP_OK;
}

banp_status option_numbers(const arguments *args, const char *name, const double **values, int *count,
                           banp_error *error) {
    banp_names items = {0};
    TRY(option_names(args, name, &items, error));
    if (!items.count)
        return BANP_OK;
    double *numbers = command_allocate(args, (size_t)items.count, sizeof *numbers);
    if (!numbers)
        return FAIL_MEMORY(error);
    for (int i = 0; i < items.count; i++)
        TRY(banp_option_number(name, items.names[i], &numbers[i], error));
    *values = numbers;
    *count = items.count;
    return BANP_OK;
}

banp_status option_choice(const arguments *args, const char *name, int *value, banp_error *error) {
    const given_option *given = find(args, name);
    return given ? banp_option_choice(name, given->spec.value, given->value, value, error) : BANP_OK;
}

banp_status option_settings(const arguments *args, banp_settings *settings, banp_error *error) {
    const banp_setting *setting;
    for (int i = 0; (setting = banp_setting_at(i)); i++)
        if (option_given(args, setting->name))
            TRY(banp_settings_set(settings, setting->name, option_text(args, setting->name), error));
    return BANP_OK;
}

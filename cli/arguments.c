/* From a command line to arguments. */
#include "options.h"

#include "banp/query.h"
#include "banp/settings.h"

#include <stdlib.h>
#include <string.h>

typedef struct block {
    struct block *next;
    max_align_t items[];
} block;

static const struct {
    unsigned flag;
    option spec;
} shared_options[] = {
    {TAKES_ROLES, {"task", "COL", "the column that names each row's task"}},
    {TAKES_ROLES, {"x", "COLS", "the inputs: numbers, categories or dates"}},
    {TAKES_ROLES, {"y", "COLS", "the outputs"}},
    {TAKES_ROLES, {"categorical", "COLS", "inputs whose numbers are codes"}},
    {TAKES_ROLES, {"positive", "COLS", "outputs that are never negative"}},
    {TAKES_ROLES, {"bounded", "COL=LOW:HIGH", "outputs that stay between two bounds"}},
    {TAKES_ROLES, {"group", "COL", "a column of tasks that belong together, and are held out together"}},
    {TAKES_OUTPUT, {"output", "PATH", "where to write the result"}},
    {TAKES_TABLES, {"encoding", "NAME", "of the tables, such as windows-1252; UTF-8 unless given"}},
    {TAKES_TABLES, {"decimal", "auto|point|comma", "the tables' decimal mark"}},
    {TAKES_TABLES, {"dates", "auto|dmy|mdy", "whether 03/04/2021 has the day or the month first"}},
    {TAKES_THREADS, {"threads", "N", "all usable cores unless given"}},
    {TAKES_QUIET, {"quiet", NULL, "no progress and no notes"}},
    {0, {"help", NULL, "show this help"}},
};

static bool query_takes(const char *kind, const char *name) {
    const banp_option *found;
    for (int i = 0; (found = banp_query_option_at(kind, i)); i++)
        if (strcmp(found->name, name) == 0)
            return true;
    return false;
}

/* Counts *index down through the options of the command's queries, each name once. */
static bool query_option_at(const command *owner, int *index, option *spec) {
    for (int k = 0; k < 2 && owner->queries[k]; k++) {
        const banp_option *found;
        for (int i = 0; (found = banp_query_option_at(owner->queries[k], i)); i++) {
            *spec = (option){found->name, found->value, found->help};
            if ((k == 0 || !query_takes(owner->queries[0], found->name)) && (*index)-- == 0)
                return true;
        }
    }
    return false;
}

bool option_at(const command *owner, int index, option *spec, const char **heading) {
    *heading = "Options";
    for (const option *own = owner->options; own && own->name; own++) {
        *spec = *own;
        if (index-- == 0)
            return true;
    }
    if (query_option_at(owner, &index, spec))
        return true;
    for (size_t i = 0; i < sizeof shared_options / sizeof *shared_options; i++) {
        *spec = shared_options[i].spec;
        if ((owner->shared & shared_options[i].flag) == shared_options[i].flag && index-- == 0)
            return true;
    }
    const banp_setting *setting = owner->shared & TAKES_SETTINGS ? banp_setting_at(index) : NULL;
    if (setting)
        *spec = (option){setting->name, setting->value, setting->help};
    *heading = "Training settings, chosen from the data unless given";
    return setting != NULL;
}

void *command_allocate(const arguments *args, size_t count, size_t size) {
    block *made = size && count > PTRDIFF_MAX / size ? NULL : calloc(1, sizeof *made + count * size);
    if (!made)
        return NULL;
    made->next = args->options->blocks;
    args->options->blocks = made;
    return made->items;
}

void arguments_release(arguments *args) {
    for (block *next, *current = args->options->blocks; current; current = next) {
        next = current->next;
        free(current);
    }
}

/* Whether the word, up to any "=", spells the name. Hyphens and underscores are alike. */
static bool spells(const char *word, const char *name) {
    for (; *name; name++, word++)
        if (*word != *name && !(strchr("-_", *name) && (*word == '-' || *word == '_')))
            return false;
    return !*word || *word == '=';
}

static banp_status find_option(const command *owner, const char *word, option *spec, banp_error *error) {
    const char *name = !strcmp(word, "-o")   ? "output"
                       : !strcmp(word, "-h") ? "help"
                       : word[1] == '-'      ? word + 2
                                             : "";
    const char *heading;
    for (int i = 0; option_at(owner, i, spec, &heading); i++)
        if (spells(name, spec->name))
            return BANP_OK;
    return FAIL_USAGE(error, "there is no option %.*s", (int)strcspn(word, "="), word);
}

/* Takes the option at words[*at], and moves on to its value if that is the next word. */
static banp_status take_option(arguments *args, int count, char **words, int *at, banp_error *error) {
    const char *word = words[*at], *equals = strchr(word, '=');
    given_option *given = &args->options->given[args->options->count];
    TRY(find_option(args->command, word, &given->spec, error));
    if (!given->spec.value && equals)
        return FAIL_USAGE(error, "--%s takes no value", given->spec.name);
    if (given->spec.value && !equals && (*at + 1 == count || strncmp(words[*at + 1], "--", 2) == 0))
        return FAIL_USAGE(error, "%s needs a value: %s", word, given->spec.value);
    given->value = !given->spec.value ? "" : equals ? equals + 1 : words[++*at];
    args->options->count++;
    return BANP_OK;
}

static banp_status check_operands(const arguments *args, banp_error *error) {
    const command *owner = args->command;
    if (args->operand_count > owner->max_operands)
        return FAIL_USAGE(error, "'%s' is one argument too many; a list takes commas and no spaces",
                          args->operands[owner->max_operands]);
    if (args->operand_count < owner->min_operands)
        return FAIL_USAGE(error, "an argument is missing: banp %s %.*s", owner->name,
                          (int)strcspn(owner->usage, "\n"), owner->usage);
    int readers = 0;
    for (int i = 0; i < args->operand_count; i++)
        readers += strcmp(args->operands[i], "-") == 0;
    for (int i = 0; i < args->options->count; i++)
        readers += is_input(&args->options->given[i]) && strcmp(args->options->given[i].value, "-") == 0;
    return readers > 1 ? FAIL_USAGE(error, "only one file can be standard input") : BANP_OK;
}

bool is_input(const given_option *given) {
    return given->spec.value && (!strcmp(given->spec.value, "FILE") || !strcmp(given->spec.value, "MODEL"));
}

banp_status arguments_parse(arguments *args, int count, char **words, banp_error *error) {
    args->operands = command_allocate(args, (size_t)count + 1, sizeof *args->operands);
    args->options->given = command_allocate(args, (size_t)count + 1, sizeof *args->options->given);
    if (!args->operands || !args->options->given)
        return FAIL_MEMORY(error);
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        if (options_ended || words[i][0] != '-' || !words[i][1])
            args->operands[args->operand_count++] = words[i];
        else if (strcmp(words[i], "--") == 0)
            options_ended = true;
        else
            TRY(take_option(args, count, words, &i, error));
    }
    if (option_given(args, "help"))
        return BANP_OK;
    args->quiet = option_given(args, "quiet");
    TRY(option_int(args, "threads", 0, 4096, &args->threads, error));
    return check_operands(args, error);
}

/* From a command line to arguments. */
#include "options.h"

#include "banp/query.h"
#include "banp/settings.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

typedef struct block {
    struct block *next;
    max_align_t items[];
} block;

static const struct {
    unsigned flag;
    option_spec spec;
} shared_options[] = {
    {TAKES_ROLES, {"task", "COL", "the column that names each row's task"}},
    {TAKES_ROLES, {"x", "COLS", "the inputs: numbers, categories or dates"}},
    {TAKES_ROLES, {"y", "COLS", "the outputs"}},
    {TAKES_ROLES, {"categorical", "COLS", "inputs whose numbers are codes"}},
    {TAKES_ROLES, {"positive", "COLS", "outputs that are never negative"}},
    {TAKES_ROLES, {"bounded", "COL=LOW:HIGH", "outputs that stay between two bounds"}},
    {TAKES_ROLES,
     {"binary", "COLS", "outputs of two values; those of 0 and 1 or of two words need no option"}},
    {TAKES_ROLES, {"count", "COLS", "outputs that count events"}},
    {TAKES_ROLES, {"continuous", "COLS", "outputs that are measurements, though all are whole numbers"}},
    {TAKES_ROLES, {"out-of", "Y=COL", "Y counts successes out of COL trials"}},
    {TAKES_ROLES, {"exposure", "Y=COL", "Y counts events over COL, such as a time or an area"}},
    {TAKES_ROLES, {"noise", "Y=COL", "COL is the known standard error of each reading of Y"}},
    {TAKES_ROLES, {"censored", "Y=COL", "the reading is below Y where COL is 1, and above it where -1"}},
    {TAKES_ROLES,
     {"group", "COL", "names groups of tasks, which inform each other and are held out together"}},
    {TAKES_ROLES, {"events", "COL=TIME", "amounts, such as doses, that act from their row's TIME on"}},
    {TAKES_ROLES, {"infusion", "COL", "the rate at which an event's amount is given"}},
    {TAKES_ROLES, {"interval", "COL", "says that an event's amount has long been given at this interval"}},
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
static bool query_option_at(const command *owner, int *index, option_spec *spec) {
    for (int k = 0; k < 2 && owner->queries[k]; k++) {
        const banp_option *found;
        for (int i = 0; (found = banp_query_option_at(owner->queries[k], i)); i++) {
            *spec = (option_spec){found->name, found->value, found->help};
            if ((k == 0 || !query_takes(owner->queries[0], found->name)) && (*index)-- == 0)
                return true;
        }
    }
    return false;
}

bool option_at(const command *owner, int index, option_spec *spec, const char **heading) {
    *heading = "Options";
    for (const option_spec *own = owner->options; own && own->name; own++) {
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
        *spec = (option_spec){setting->name, setting->value, setting->help};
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

/* getopt_long gives an operand as OPERAND, and option number i as FIRST_OPTION + i. */
enum { OPERAND = 1, FIRST_OPTION = 256 };

/* A copy with hyphens for the underscores before any "=", since a name may have either. */
static char *with_hyphens(const arguments *args, const char *word) {
    char *copy = command_allocate(args, strlen(word) + 1, 1);
    for (size_t i = 0, name = strcspn(word, "="); copy && word[i]; i++)
        copy[i] = (char)(i < name && word[i] == '_' ? '-' : word[i]);
    return copy;
}

static banp_status list_options(const arguments *args, struct option **list, banp_error *error) {
    option_spec spec;
    const char *heading;
    int count = 0;
    while (option_at(args->command, count, &spec, &heading))
        count++;
    if (!(*list = command_allocate(args, (size_t)count + 1, sizeof **list)))
        return FAIL_MEMORY(error);
    for (int i = 0; option_at(args->command, i, &spec, &heading); i++) {
        (*list)[i] = (struct option){with_hyphens(args, spec.name),
                                     spec.value ? required_argument : no_argument, NULL, FIRST_OPTION + i};
        if (!(*list)[i].name)
            return FAIL_MEMORY(error);
    }
    return BANP_OK;
}

/* The words as getopt_long takes them: after a program's name, and with hyphens in the names of options. */
static banp_status list_words(const arguments *args, int count, char **words, char ***list,
                              banp_error *error) {
    if (!(*list = command_allocate(args, (size_t)count + 2, sizeof **list)))
        return FAIL_MEMORY(error);
    (*list)[0] = "banp";
    bool ended = false;
    for (int i = 0; i < count; i++) {
        ended = ended || strcmp(words[i], "--") == 0;
        (*list)[i + 1] = !ended && strncmp(words[i], "--", 2) == 0 ? with_hyphens(args, words[i]) : words[i];
        if (!(*list)[i + 1])
            return FAIL_MEMORY(error);
    }
    return BANP_OK;
}

/* The option that getopt_long means by `code`, if `word` spells it out; or −1. An abbreviation is refused:
 * --task would pass for --tasks, and a new option would break a script that had one. */
static int spelt_option(const struct option *list, int code, const char *word) {
    const char *name = code == 'o' ? "output" : code == 'h' ? "help" : word + 2;
    if (code == 'o' || code == 'h' ? word[2] != '\0' : code < FIRST_OPTION)
        return -1;
    for (size_t i = 0, length = strcspn(name, "="); list[i].name; i++)
        if (strlen(list[i].name) == length && strncmp(list[i].name, name, length) == 0)
            return (int)i;
    return -1;
}

/* `code` is what getopt_long made of `word`, which the user wrote as `typed`. */
static banp_status take_option(arguments *args, const struct option *list, int code, const char *word,
                               const char *typed, banp_error *error) {
    given_option *given = &args->options->given[args->options->count];
    const char *heading;
    int index = spelt_option(list, code == '?' || code == ':' ? optopt : code, word);
    if (index < 0 || !option_at(args->command, index, &given->spec, &heading))
        return FAIL_USAGE(error, "there is no option %.*s", (int)strcspn(typed, "="), typed);
    if (code == '?')
        return FAIL_USAGE(error, "--%s takes no value", given->spec.name);
    if (code == ':' || (given->spec.value && !strchr(word, '=') && strncmp(optarg, "--", 2) == 0))
        return FAIL_USAGE(error, "%s needs a value: %s", typed, given->spec.value);
    given->value = given->spec.value ? optarg : "";
    args->options->count++;
    return BANP_OK;
}

static banp_status take_words(arguments *args, int count, char **typed, banp_error *error) {
    struct option *list;
    char **words;
    TRY(list_options(args, &list, error));
    TRY(list_words(args, count, typed, &words, error));
    for (int at = optind, code; (code = getopt_long(count + 1, words, "-:o:h", list, NULL)) != -1;
         at = optind)
        if (code == OPERAND)
            args->operands[args->operand_count++] = optarg;
        else
            TRY(take_option(args, list, code, words[at], typed[at - 1], error));
    for (; optind <= count; optind++)
        args->operands[args->operand_count++] = words[optind];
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
    TRY(take_words(args, count, words, error));
    if (option_given(args, "help"))
        return BANP_OK;
    args->quiet = option_given(args, "quiet");
    TRY(option_int(args, "threads", 0, 4096, &args->threads, error));
    return check_operands(args, error);
}

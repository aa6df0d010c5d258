/* Parsing a command's words, and its help. Subcommands need only command.h. */
#ifndef BANP_CLI_OPTIONS_H
#define BANP_CLI_OPTIONS_H

#include "command.h"

typedef struct given_option {
    option_spec spec;
    const char *value; /* "" for a flag */
} given_option;

struct option_set {
    given_option *given; /* in the order of the command line */
    int count;
    struct block *blocks; /* from command_allocate */
};

/* Option `index` of all that a command takes, its own and the shared ones. False past the last. `heading`
 * names its section of the help. */
bool option_at(const command *owner, int index, option_spec *spec, const char **heading);

/* Whether the option names a file that the command reads. */
bool is_input(const given_option *given);

/* Release the arguments whether or not this succeeds. */
banp_status arguments_parse(arguments *args, int count, char **words, banp_error *error);
void arguments_release(arguments *args);

void print_command_help(const command *owner);

#endif

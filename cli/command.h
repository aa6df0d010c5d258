/* What a subcommand is, and how it reads its arguments. */
#ifndef BANP_CLI_COMMAND_H
#define BANP_CLI_COMMAND_H

#include "banp/data.h"
#include "banp/model.h"
#include "banp/warnings.h"

typedef struct option_spec {
    const char *name;  /* without the dashes */
    const char *value; /* a placeholder such as "N", or NULL for a flag. "FILE" and "MODEL" mark inputs. */
    const char *help;
} option_spec;

/* Options that several commands share. */
enum {
    TAKES_OUTPUT = 1,    /* -o, --output: see output_open */
    TAKES_TABLES = 2,    /* --encoding, --decimal, --dates: csv_open reads them */
    TAKES_THREADS = 4,   /* --threads: arguments.threads */
    TAKES_QUIET = 8,     /* --quiet: silences note() and progress bars */
    TAKES_SETTINGS = 16, /* --steps, --seed and the other training settings: see option_settings */
    TAKES_RANKS = 32,    /* no option: under mpirun, the processes work together; see ranks.h */
    TAKES_ROLES = 64 /* --task, --x, --y, --categorical, --positive, --bounded, --group: see load_training */
};

typedef struct arguments arguments;

/* The status decides the exit code: 2 for BANP_BAD_ARGUMENT, 1 for other failures. main prints the message.
 */
typedef struct command {
    const char *name;
    const char *summary;        /* one line, for the list of commands */
    const char *usage;          /* what follows "banp NAME"; one line for each form */
    const char *description;    /* may be NULL */
    const char *examples;       /* whole command lines, one to a line */
    const option_spec *options; /* ends with {0}; may be NULL */
    const char *queries[2];     /* the library's kinds of query whose options it takes too */
    unsigned shared;            /* TAKES_ flags */
    int min_operands, max_operands;
    banp_status (*run)(const arguments *args, banp_error *error);
} command;

struct arguments {
    const command *command;
    const char **operands;
    int operand_count;
    int threads; /* 0 unless given */
    bool quiet;
    struct option_set *options;
};

void format_error(banp_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define FAIL(error, status, ...) (format_error(error, __VA_ARGS__), (status))
#define FAIL_USAGE(error, ...) FAIL(error, BANP_BAD_ARGUMENT, __VA_ARGS__)
#define FAIL_MEMORY(error) FAIL(error, BANP_NO_MEMORY, "out of memory")
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        banp_status tried = (call);                                                                          \
        if (tried != BANP_OK)                                                                                \
            return tried;                                                                                    \
    } while (0)

/* A line on standard error, unless --quiet. `warn` prints in any case. */
void note(const arguments *args, const char *format, ...) __attribute__((format(printf, 2, 3)));
void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A line for each. --quiet silences only those by which no reading was lost. */
void print_warnings(const arguments *args, banp_warnings *warnings);

/* `count` zeroed items that last until the command ends, or NULL. */
void *command_allocate(const arguments *args, size_t count, size_t size);

bool option_given(const arguments *args, const char *name);
const char *option_text(const arguments *args, const char *name); /* NULL unless given */

/* These leave *value alone when the option was not given. Lists are separated by commas, or given by
 * repeating the option; they last until the command ends. */
banp_status option_required(const arguments *args, const char *name, const char **value, banp_error *error);
banp_status option_int(const arguments *args, const char *name, int low, int high, int *value,
                       banp_error *error);
banp_status option_seed(const arguments *args, const char *name, uint64_t *value, banp_error *error);
banp_status option_number(const arguments *args, const char *name, double *value, banp_error *error);
banp_status option_names(const arguments *args, const char *name, banp_names *value, banp_error *error);
banp_status option_numbers(const arguments *args, const char *name, const double **values, int *count,
                           banp_error *error);
/* The index of the word among those of the option's placeholder, such as "cpu|cuda". */
banp_status option_choice(const arguments *args, const char *name, int *value, banp_error *error);
/* Applies the TAKES_SETTINGS options that were given, --preset first. */
banp_status option_settings(const arguments *args, banp_settings *settings, banp_error *error);

#endif

/* The banp command: finds the subcommand, runs it, and turns its status into a message and an exit code. */
#include "options.h"
#include "progress.h"
#include "ranks.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2, EXIT_BY_SIGNAL = 128 };

#define COMMAND(name) extern const command command_##name;
#include "commands.inc"
#undef COMMAND

static const command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.inc"
    NULL};

static void print_overview(FILE *stream) {
    fputs("banp: few-shot probabilistic regression. Learn from many related tasks, then predict a new one\n"
          "from a few points.\n\nUsage:\n  banp COMMAND [OPTIONS]\n\nCommands:\n",
          stream);
    for (const command *const *each = commands; *each; each++)
        fprintf(stream, "  %-11s%s\n", (*each)->name, (*each)->summary);
    fputs("\nExamples:\n"
          "  banp train cells.csv --task cell --x cycle --y capacity -o cells.safetensors\n"
          "  banp predict cells.safetensors --context seen.csv --query wanted.csv\n"
          "  banp train --help\n"
          "  banp --version\n",
          stream);
}

static int exit_code_of(banp_status status) {
    if (status == BANP_STOPPED && stop_requested())
        return EXIT_BY_SIGNAL + stop_requested();
    return status == BANP_OK ? 0 : status == BANP_BAD_ARGUMENT ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
}

static int run_command(const command *chosen, int count, char **words) {
    struct option_set options = {0};
    arguments args = {.command = chosen, .options = &options};
    banp_error error = {""};
    banp_status status = arguments_parse(&args, count, words, &error);
    if (status == BANP_OK && chosen->shared & TAKES_RANKS)
        status = ranks_join(&args, &error);
    if (status == BANP_OK && option_given(&args, "help"))
        print_command_help(chosen);
    else if (status == BANP_OK)
        status = chosen->run(&args, &error);
    arguments_release(&args);
    if (status != BANP_OK && status != BANP_STOPPED)
        ranks_abort(&error, exit_code_of(status));
    if (status != BANP_OK && ranks_leads())
        warn("banp %s: %s", chosen->name, error.message);
    if (status == BANP_BAD_ARGUMENT)
        warn("See 'banp %s --help'.", chosen->name);
    ranks_leave();
    return exit_code_of(status);
}

static int dispatch(int count, char **words) {
    if (count == 0) {
        print_overview(stderr);
        return EXIT_BAD_USAGE;
    }
    if (!strcmp(words[0], "--version")) {
        printf("banp %s (%s kernels)\n", banp_version(), banp_instruction_set());
        return 0;
    }
    bool help = !strcmp(words[0], "help") || !strcmp(words[0], "--help") || !strcmp(words[0], "-h");
    if (help && count == 1) {
        print_overview(stdout);
        return 0;
    }
    for (const command *const *each = commands; *each; each++)
        if (!strcmp(words[help], (*each)->name))
            return help ? run_command(*each, 1, (char *[]){"--help"})
                        : run_command(*each, count - 1, words + 1);
    warn("banp: there is no command '%s'.\nSee 'banp --help'.", words[help]);
    return EXIT_BAD_USAGE;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* past a limit on file size, a write then fails like any other */
    int code = dispatch(argc - 1, argv + 1);
    if (code == 0 && (fflush(stdout) != 0 || ferror(stdout))) {
        warn("banp: cannot write standard output: %s", strerror(errno));
        code = EXIT_BAD_INPUT;
    }
    obey_stop_signal();
    return code;
}

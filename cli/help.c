/* A subcommand's help, made from its description and options. */
#include "options.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 28, PAGE_WIDTH = 100 };

/* Goes on from `column`, and breaks lines at spaces. A line that begins with a space is left as it is. */
static void print_wrapped(const char *text, int column, int indent) {
    for (const char *start = text; *text;) {
        bool line_begins = text == start || text[-1] == '\n';
        int length = (int)strcspn(text, line_begins && *text == ' ' ? "\n" : " \n");
        if (!line_begins)
            column =
                column + 1 + length > PAGE_WIDTH ? printf("\n%*s", indent, "") - 1 : column + printf(" ");
        column += printf("%.*s", length, text);
        text += length;
        if (*text == '\n' && text[1])
            column = printf("\n%*s", indent, "") - 1;
        text += *text != 0;
    }
    putchar('\n');
}

static void print_option(const option_spec *spec) {
    int column = printf("  %s--", !strcmp(spec->name, "output") ? "-o, "
                                  : !strcmp(spec->name, "help") ? "-h, "
                                                                : "");
    for (const char *letter = spec->name; *letter; letter++, column++)
        putchar(*letter == '_' ? '-' : *letter);
    if (spec->value)
        column += printf(" %s", spec->value);
    if (column + 2 > HELP_COLUMN)
        column = printf("\n") - 1;
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(spec->help, HELP_COLUMN, HELP_COLUMN);
}

static void print_lines(const char *text, const char *prefix) {
    while (*text) {
        int length = (int)strcspn(text, "\n");
        printf("  %s%.*s\n", prefix, length, text);
        text += length + (text[length] != 0);
    }
}

void print_command_help(const command *owner) {
    char prefix[64];
    snprintf(prefix, sizeof prefix, "banp %s ", owner->name);
    printf("banp %s: %s\n\nUsage:\n", owner->name, owner->summary);
    print_lines(owner->usage, prefix);
    if (owner->description) {
        putchar('\n');
        print_wrapped(owner->description, 0, 0);
    }
    option_spec spec;
    const char *heading, *last_heading = "";
    for (int i = 0; option_at(owner, i, &spec, &heading); i++, last_heading = heading) {
        if (strcmp(heading, last_heading) != 0)
            printf("\n%s:\n", heading);
        print_option(&spec);
    }
    puts("\nExamples:");
    print_lines(owner->examples, "");
}

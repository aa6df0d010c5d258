/* Messages for the user. */
#include "command.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void format_error(banp_error *error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
}

/* A message may quote a file, whose control characters must not reach the terminal. */
static void print_line(const char *format, va_list values) {
    char line[2048];
    vsnprintf(line, sizeof line, format, values);
    for (char *next = line; *next; next++)
        if ((unsigned char)*next < ' ' && *next != '\n' && *next != '\t')
            *next = '?';
    fprintf(stderr, "%s\n", line);
}

void note(const arguments *args, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (!args->quiet)
        print_line(format, values);
    va_end(values);
}

void warn(const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_line(format, values);
    va_end(values);
}

void print_warnings(const arguments *args, banp_warnings *warnings) {
    const banp_warning *warning;
    for (int i = 0; (warning = banp_warning_at(warnings, i)); i++)
        if (!args->quiet || strcmp(warning->cause, "no_output") != 0)
            warn("%s", warning->message);
}

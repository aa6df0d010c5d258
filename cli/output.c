#include "output.h"

#include "banp/file.h"
#include "options.h"
#include "table/notation.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1 << 16 };

struct output {
    banp_file *file; /* NULL for standard output */
    banp_status status;
    banp_error failure;
    bool row_begun;
    size_t used;
    char buffer[BUFFER_SIZE];
};

static bool is_same_file(const struct stat *target, const char *path) {
    struct stat other;
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(path, &other)) == 0 &&
           other.st_dev == target->st_dev && other.st_ino == target->st_ino;
}

static banp_status refuse_inputs(const arguments *args, const char *path, banp_error *error) {
    struct stat target;
    bool standard = strcmp(path, "-") == 0, read = false;
    if ((standard ? fstat(STDOUT_FILENO, &target) : stat(path, &target)) != 0 || !S_ISREG(target.st_mode))
        return BANP_OK;
    for (int i = 0; i < args->operand_count; i++)
        read |= is_same_file(&target, args->operands[i]);
    for (int i = 0; i < args->options->count; i++)
        read |= is_input(&args->options->given[i]) && is_same_file(&target, args->options->given[i].value);
    return read ? FAIL_USAGE(error, "%s is also an input of this command, and will not be overwritten",
                             standard ? "standard output" : path)
                : BANP_OK;
}

banp_status output_check(const arguments *args, const char *path, banp_error *error) {
    struct stat target;
    TRY(refuse_inputs(args, path, error));
    if (strcmp(path, "-") == 0 || (stat(path, &target) == 0 && S_ISFIFO(target.st_mode)))
        return BANP_OK; /* closing a pipe would end it for its reader */
    banp_file *trial;
    TRY(banp_file_begin(path, &trial, error));
    banp_file_discard(trial);
    return BANP_OK;
}

banp_status output_open_path(const arguments *args, const char *path, output **out, banp_error *error) {
    banp_file *file = NULL;
    *out = NULL;
    TRY(refuse_inputs(args, path, error));
    if (strcmp(path, "-") != 0)
        TRY(banp_file_begin(path, &file, error));
    *out = calloc(1, sizeof **out);
    if (!*out) {
        banp_file_discard(file);
        return FAIL_MEMORY(error);
    }
    (*out)->file = file;
    return BANP_OK;
}

banp_status output_open(const arguments *args, output **out, banp_error *error) {
    const char *path = option_text(args, "output");
    return output_open_path(args, path ? path : "-", out, error);
}

static void send(output *out, const void *bytes, size_t size) {
    if (out->status != BANP_OK || !size)
        return;
    if (out->file)
        out->status = banp_file_write(out->file, bytes, size, &out->failure);
    else if (fwrite(bytes, 1, size, stdout) != size || fflush(stdout) != 0)
        out->status = FAIL(&out->failure, BANP_IO_ERROR, "cannot write standard output: %s", strerror(errno));
}

/* Where the next `size` bytes, at most BUFFER_SIZE, may go. */
static char *make_room(output *out, size_t size) {
    if (size > BUFFER_SIZE - out->used) {
        send(out, out->buffer, out->used);
        out->used = 0;
    }
    return out->buffer + out->used;
}

void output_write(output *out, const void *bytes, size_t size) {
    if (size >= BUFFER_SIZE) {
        make_room(out, BUFFER_SIZE);
        send(out, bytes, size);
        return;
    }
    memcpy(make_room(out, size), bytes, size);
    out->used += size;
}

void output_printf(output *out, const char *format, ...) {
    char *text;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    if (length < 0) {
        out->status = FAIL_MEMORY(&out->failure);
        return;
    }
    output_write(out, text, (size_t)length);
    free(text);
}

banp_status output_flush(output *out, banp_error *error) {
    make_room(out, BUFFER_SIZE);
    if (out->status != BANP_OK)
        *error = out->failure;
    return out->status;
}

banp_status output_close(output *out, banp_status status, banp_error *error) {
    if (!out)
        return status;
    if (status == BANP_OK)
        status = output_flush(out, error);
    if (status == BANP_OK && out->file)
        status = banp_file_commit(out->file, error);
    else
        banp_file_discard(out->file);
    free(out);
    return status;
}

/* Writes the comma, and leaves room for a number after it. */
static char *begin_cell(output *out) {
    *make_room(out, 1 + BANP_TEXT_SIZE) = ',';
    out->used += out->row_begun;
    out->row_begun = true;
    return out->buffer + out->used;
}

bool csv_is_formula(const char *text, size_t length) {
    size_t at = 0;
    while (at < length && text[at] == '\'')
        at++;
    if (at == length || !strchr("=+-@\t\r", text[at]))
        return false;
    if (at > 0 || (*text != '-' && *text != '+'))
        return true;
    for (at = 1; at < length; at++) { /* a signed number is harmless */
        char c = text[at];
        bool exponent = at > 1 && ((c | 32) == 'e' || ((c == '-' || c == '+') && (text[at - 1] | 32) == 'e'));
        if (!(c >= '0' && c <= '9') && c != '.' && c != ',' && !exponent)
            return true;
    }
    return false;
}

static void put_escaped(output *out, const char *text) {
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        output_write(out, text, (size_t)(quote - text));
        output_write(out, "\"\"", 2);
    }
    output_write(out, text, strlen(text));
}

/* Semicolons and tabs are quoted too, since a spreadsheet may be set to split at them. */
void csv_put_name(output *out, const char *name, const char *suffix) {
    static const char special[] = ",;\t\"\r\n";
    size_t plain = strcspn(name, special), length = plain + (name[plain] ? strlen(name + plain) : 0);
    bool quoted = name[plain] || (*suffix && strpbrk(suffix, special));
    bool formula = csv_is_formula(name, length) || (*suffix && (*name == '-' || *name == '+'));
    begin_cell(out);
    if (!quoted && !formula && !*suffix) {
        output_write(out, name, length);
        return;
    }
    output_write(out, "\"", quoted);
    output_write(out, "'", formula);
    put_escaped(out, name);
    put_escaped(out, suffix);
    output_write(out, "\"", quoted);
}

void csv_put_text(output *out, const char *text) {
    csv_put_name(out, text, "");
}

void csv_put_plain(output *out, const char *text, size_t length) {
    begin_cell(out);
    output_write(out, text, length);
}

static void put_digits(output *out, double value, int digits) {
    char *place = begin_cell(out);
    if (!isnan(value))
        out->used += banp_number_format(value, digits, place);
}

void csv_put_number(output *out, double value) {
    put_digits(out, value, 0);
}

void csv_put_rounded(output *out, double value, double spread) {
    int digits = 7;
    for (; digits < 17 && fabs(value) > spread; digits++)
        spread *= 10;
    put_digits(out, value, digits);
}

void csv_put_value(output *out, const banp_column *column, double value) {
    char buffer[BANP_TEXT_SIZE];
    if (column->kind == BANP_NUMBER)
        csv_put_number(out, value);
    else
        csv_put_text(out, banp_column_format(column, value, buffer));
}

void csv_end_row(output *out) {
    output_write(out, "\n", 1);
    out->row_begun = false;
}

/* The header is the first line that has the columns asked for, under any separator. */
#include "header.h"

#include "output.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TITLE_LINES = 100 };

/* A line under one separator, and how much it looks like the header. */
typedef struct candidate {
    banp_table *table;
    int matches, required_matches;
    char separator;
} candidate;

size_t record_width(const records *stream) {
    for (size_t width = stream->record.count; width > 0; width--) {
        banp_cell cell = stream->record.cells[width - 1];
        for (size_t i = 0; i < cell.length; i++)
            if (cell.text[i] != ' ' && cell.text[i] != '\t')
                return width;
    }
    return 0;
}

banp_cell cell_unguarded(banp_cell cell) {
    bool guarded = cell.length > 1 && cell.text[0] == '\'' && csv_is_formula(cell.text, cell.length);
    return guarded ? (banp_cell){cell.text + 1, cell.length - 1} : cell;
}

static banp_status rate(const records *stream, const csv_request *request, candidate *line,
                        banp_error *error) {
    TRY(banp_table_create(source_name(stream->input), &line->table, error));
    for (size_t i = 0, width = record_width(stream); i < width; i++) {
        banp_cell cell = cell_unguarded(stream->record.cells[i]);
        char *name = strndup(cell.text, cell.length);
        banp_status status =
            name ? banp_table_add_texts(line->table, name, NULL, 0, error) : FAIL_MEMORY(error);
        free(name);
        TRY(status);
    }
    for (int i = 0; i < request->names.count; i++) {
        TRY(banp_table_join(line->table, request->names.names[i], error));
        bool found = banp_table_find(line->table, request->names.names[i]) >= 0;
        line->matches += found;
        line->required_matches += found && i < request->required;
    }
    return BANP_OK;
}

static int width_of(const candidate *line) {
    return line->table ? banp_table_column_count(line->table) : 0;
}

/* Keeps the likelier of the two in `best`, and frees the other. */
static void keep_better(candidate *best, candidate other) {
    int lead = other.required_matches != best->required_matches
                   ? other.required_matches - best->required_matches
               : other.matches != best->matches ? other.matches - best->matches
                                                : width_of(&other) - width_of(best);
    banp_table_free(lead > 0 ? best->table : other.table);
    if (lead > 0)
        *best = other;
}

/* Tries the next line under each separator, and leaves it to be read again. */
static banp_status try_line(records *stream, const csv_request *request, const char *separators,
                            candidate *best, banp_error *error) {
    for (; *separators; separators++) {
        candidate line = {.separator = *separators};
        stream->separator = *separators;
        banp_status status = records_next(stream, error);
        if (status == BANP_OK)
            status = rate(stream, request, &line, error);
        keep_better(best, line);
        if (status != BANP_OK && !stream->malformed)
            return status;
        records_rewind(stream);
    }
    return BANP_OK;
}

/* The separator that Excel's line sep=; names, or 0. */
static char declared_separator(const records *stream) {
    const char *text = stream->text + stream->start;
    text += *text == '"';
    return (char)(strncasecmp(text, "sep=", 4) == 0 && text[4] > 0 && !strchr("\"\r\n", text[4]) ? text[4]
                                                                                                 : 0);
}

static bool is_header(const candidate *line, const csv_request *request) {
    return request->names.count ? line->matches > 0 && line->required_matches == request->required
                                : width_of(line) > 0;
}

/* A header of one name has no separator, and a comma in its rows is then a decimal one: hence the order. */
static banp_status search(records *stream, const csv_request *request, candidate *best, banp_error *error) {
    char separators[] = ";\t,|";
    for (int line = 0; line < MAX_TITLE_LINES; line++) {
        TRY(try_line(stream, request, separators, best, error));
        char declared = (char)(line == 0 ? declared_separator(stream) : 0);
        if (declared) {
            banp_table_free(best->table);
            *best = (candidate){0};
            memcpy(separators, (char[]){declared, 0}, 2);
        }
        if (is_header(best, request) || stream->next == stream->end ||
            (request->live && (best->matches || source_format(stream->input))))
            break;
        TRY(records_skip_line(stream, error));
    }
    return BANP_OK;
}

static banp_status explain_failure(const records *stream, const csv_request *request, const candidate *best,
                                   banp_error *error) {
    int column;
    for (int i = 0; width_of(best) && i < request->names.count; i++)
        TRY(banp_table_require(best->table, request->names.names[i], &column, error));
    return FAIL(error, BANP_BAD_DATA, "%s is empty, or has no header that names its columns",
                source_name(stream->input));
}

banp_status header_find(records *stream, const csv_request *request, banp_table **table, banp_error *error) {
    candidate best = {0};
    banp_status status = search(stream, request, &best, error);
    *table = best.table;
    TRY(status);
    if (!is_header(&best, request))
        return explain_failure(stream, request, &best, error);
    stream->separator = best.separator;
    return records_next(stream, error);
}

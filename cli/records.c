#include "records.h"

#include "table/csv.h"

#include <stdlib.h>
#include <string.h>

#define FAIL_RECORD(stream, error, format, ...)                                                              \
    FAIL(error, BANP_BAD_DATA, "%s, line %zu: " format, source_name((stream)->input), (stream)->line,        \
         __VA_ARGS__)

/* Drops the text before the current record, and reads more. */
static banp_status fill(records *stream, banp_error *error) {
    if (stream->end - stream->start > MAX_RECORD)
        return FAIL_RECORD(stream, error, "the row is longer than the limit of %d bytes", MAX_RECORD);
    stream->dropped += stream->start;
    stream->next -= stream->start;
    stream->end -= stream->start;
    memmove(stream->text, stream->text + stream->start, stream->end + 1);
    stream->start = 0;
    size_t size;
    TRY(source_read(stream->input, stream->next_line, stream->text + stream->end, &size, error));
    stream->ended = size == 0;
    stream->end += size;
    stream->text[stream->end] = 0;
    return BANP_OK;
}

static banp_status equip(records *stream, banp_error *error) {
    stream->next_line = 1;
    stream->text = calloc(MAX_RECORD + SOURCE_ROOM + BANP_CSV_PADDING, 1);
    stream->unquoted = malloc(MAX_RECORD + SOURCE_ROOM);
    stream->cells = malloc(BANP_MAX_COLUMNS * sizeof *stream->cells);
    return stream->text && stream->unquoted && stream->cells ? BANP_OK : FAIL_MEMORY(error);
}

banp_status records_open_part(records *stream, const records *whole, size_t offset, banp_error *error) {
    stream->separator = whole->separator;
    stream->dropped = offset;
    TRY(equip(stream, error));
    return source_open_part(whole->input, offset, &stream->input, error);
}

banp_status records_open(records *stream, const char *path, const char *encoding, bool live,
                         banp_error *error) {
    TRY(equip(stream, error));
    TRY(source_open(path, encoding, live, &stream->input, error));
    TRY(fill(stream, error));
    if (strncmp(stream->text, "\xef\xbb\xbf", 3) == 0) /* a byte order mark */
        stream->next = 3;
    return BANP_OK;
}

void records_close(records *stream) {
    source_close(stream->input);
    free(stream->text);
    free(stream->unquoted);
    free(stream->cells);
}

static banp_status check_limits(const records *stream, banp_error *error) {
    if (stream->count > BANP_MAX_COLUMNS)
        return FAIL_RECORD(stream, error, "%zu columns; the limit is %d", stream->count, BANP_MAX_COLUMNS);
    for (size_t i = 0; stream->next - stream->start > BANP_MAX_FIELD && i < stream->count; i++)
        if (stream->cells[i].length > BANP_MAX_FIELD)
            return FAIL_RECORD(stream, error, "cell %zu is longer than the limit of %d bytes", i + 1,
                               BANP_MAX_FIELD);
    return BANP_OK;
}

/* The line feed of a CRLF is passed here and not with its record, so that a live source is not waited for. */
static banp_status begin_record(records *stream, banp_error *error) {
    bool after_return = stream->next > stream->start && stream->text[stream->next - 1] == '\r';
    stream->line = stream->next_line;
    stream->malformed = false;
    for (;; after_return = false) {
        stream->start = stream->next;
        if (stream->next == stream->end && !stream->ended)
            TRY(fill(stream, error));
        if (!after_return || stream->text[stream->next] != '\n')
            return BANP_OK;
        stream->next++;
    }
}

/* Splits the record at `start`, afresh after each read, until it or the source ends. */
static banp_status split(records *stream, banp_csv_record *record, banp_csv_outcome *outcome,
                         banp_error *error) {
    for (;;) {
        *outcome = banp_csv_split(stream->text + stream->start, stream->separator, record);
        stream->next_line = stream->line + record->breaks;
        if (*record->end)
            return BANP_OK;
        if (record->end < stream->text + stream->end)
            return FAIL_RECORD(stream, error, "%s",
                               "a zero byte: this is not a CSV file, or it needs --encoding utf-16");
        bool runaway = *outcome == BANP_CSV_OPEN_QUOTE && record->count <= record->room &&
                       record->cells[record->count - 1].length > BANP_MAX_FIELD;
        if (stream->ended || runaway)
            return BANP_OK;
        TRY(fill(stream, error));
    }
}

banp_status records_next(records *stream, banp_error *error) {
    TRY(begin_record(stream, error));
    stream->count = 0;
    if (stream->next == stream->end)
        return BANP_OK;
    banp_csv_record record = {.cells = stream->cells, .room = BANP_MAX_COLUMNS, .unquoted = stream->unquoted};
    banp_csv_outcome outcome;
    TRY(split(stream, &record, &outcome, error));
    stream->malformed = outcome == BANP_CSV_OPEN_QUOTE || outcome == BANP_CSV_STRAY_QUOTE;
    if (stream->malformed)
        return FAIL_RECORD(
            stream, error, "%s",
            outcome == BANP_CSV_STRAY_QUOTE
                ? "a stray quote; a cell that holds one must be in quotes, with the inner one doubled"
            : stream->ended ? "a quote opens here and never closes"
                            : "a quote opens here and does not close within a cell's limit of 1 MiB");
    stream->count = record.count;
    stream->next = (size_t)(record.end - stream->text) + (outcome == BANP_CSV_LINE_END);
    stream->next_line++;
    return check_limits(stream, error);
}

void records_rewind(records *stream) {
    stream->next = stream->start;
    stream->next_line = stream->line;
}

banp_status records_skip_line(records *stream, banp_error *error) {
    records_rewind(stream);
    for (size_t length = 0;;) {
        length += strcspn(stream->text + stream->next + length, "\r\n");
        bool found = stream->next + length < stream->end;
        if (found || stream->ended) {
            stream->next += length + found;
            stream->next_line++;
            return BANP_OK;
        }
        TRY(fill(stream, error));
    }
}

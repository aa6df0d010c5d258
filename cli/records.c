#include "records.h"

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
    stream->record.unquoted = malloc(MAX_RECORD + SOURCE_ROOM);
    stream->record.room = BANP_MAX_COLUMNS;
    stream->record.cells = malloc(BANP_MAX_COLUMNS * sizeof *stream->record.cells);
    return stream->text && stream->record.unquoted && stream->record.cells ? BANP_OK : FAIL_MEMORY(error);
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
    free(stream->record.unquoted);
    free(stream->record.cells);
}

static inline banp_status check_limits(const records *stream, banp_error *error) {
    if (stream->record.count > BANP_MAX_COLUMNS)
        return FAIL_RECORD(stream, error, "%zu columns; the limit is %d", stream->record.count,
                           BANP_MAX_COLUMNS);
    for (size_t i = 0; stream->next - stream->start > BANP_MAX_FIELD && i < stream->record.count; i++)
        if (stream->record.cells[i].length > BANP_MAX_FIELD)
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

static banp_status refuse_quotes(records *stream, const char *reason, banp_error *error) {
    stream->malformed = true;
    return FAIL_RECORD(stream, error, "%s", reason);
}

static inline banp_csv_outcome split(records *stream) {
    return banp_csv_split(stream->text + stream->start, stream->separator, &stream->record);
}

/* For a record that met no line end: reads on, and splits it afresh, until it or the source ends. */
static banp_status complete(records *stream, banp_csv_outcome outcome, banp_error *error) {
    const banp_csv_record *record = &stream->record;
    for (; outcome != BANP_CSV_LINE_END; outcome = split(stream)) {
        bool open = outcome == BANP_CSV_OPEN_QUOTE;
        if (outcome == BANP_CSV_STRAY_QUOTE)
            return refuse_quotes(
                stream, "a stray quote; a cell that holds one must be in quotes, with the inner one doubled",
                error);
        if (record->end < stream->text + stream->end)
            return FAIL_RECORD(stream, error, "%s",
                               "a zero byte: this is not a CSV file, or it needs --encoding utf-16");
        if (stream->ended)
            return open ? refuse_quotes(stream, "a quote opens here and never closes", error) : BANP_OK;
        if (open && record->count <= record->room && record->cells[record->count - 1].length > BANP_MAX_FIELD)
            return refuse_quotes(
                stream, "a quote opens here and does not close within a cell's limit of 1 MiB", error);
        stream->next_line = stream->line + record->breaks;
        TRY(fill(stream, error));
    }
    return BANP_OK;
}

banp_status records_next(records *stream, banp_error *error) {
    TRY(begin_record(stream, error));
    if (stream->next == stream->end) {
        stream->record.count = 0;
        return BANP_OK;
    }
    banp_csv_outcome outcome = split(stream);
    if (outcome != BANP_CSV_LINE_END)
        TRY(complete(stream, outcome, error));
    stream->next = (size_t)(stream->record.end - stream->text) + (*stream->record.end != 0);
    stream->next_line = stream->line + stream->record.breaks + 1;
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

/* A record that needs no unquoting is split where it lies. libcsv reads the others. */
#include "records.h"

#include <stdlib.h>
#include <string.h>

#define FAIL_RECORD(stream, error, format, ...)                                                              \
    FAIL(error, BANP_BAD_DATA, "%s, line %zu: " format, source_name((stream)->input), (stream)->line,        \
         __VA_ARGS__)

static void reset_parser(records *stream) {
    csv_free(&stream->parser);
    csv_init(&stream->parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_blk_size(&stream->parser, SOURCE_BLOCK);
}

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
    reset_parser(stream);
    stream->next_line = 1;
    stream->text = calloc(MAX_RECORD + SOURCE_ROOM + sizeof(uint64_t), 1);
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
    csv_free(&stream->parser);
    free(stream->text);
    free(stream->unquoted);
    free(stream->cells);
}

static void add_cell(records *stream, const char *text, size_t length) {
    if (stream->count < BANP_MAX_COLUMNS)
        stream->cells[stream->count] = (banp_cell){text, length};
    stream->count++;
}

/* The first separator, quote, line end or NUL. Eight bytes are tested at once: (b − n) & ~b has its top bit
 * set in the lowest byte b that is below n. */
static inline const char *find_stop(const char *text, char separator) {
    const uint64_t ones = UINT64_MAX / 255;
    for (;;) {
        uint64_t word;
        memcpy(&word, text, sizeof word);
        uint64_t other = word ^ ones * (unsigned char)separator;
        uint64_t marks = (((other - ones) & ~other) | ((word - ones * ('"' + 1)) & ~word)) & ones << 7;
        if (!marks) {
            text += sizeof word;
            continue;
        }
        text += __builtin_ctzll(marks) / 8;
        if (*text == separator || *text == '\n' || *text == '"' || *text == '\r' || !*text)
            return text;
        text++;
    }
}

/* Splits the text at `next` up to a line's end or a NUL, and returns where that is. It stops short at any
 * quote but a pair around a whole cell. */
static const char *split_plain(records *stream) {
    const char separator = stream->separator;
    stream->count = 0;
    for (const char *cell = stream->text + stream->next;;) {
        bool quoted = *cell == '"';
        const char *end = quoted ? find_stop(cell + 1, '"') : find_stop(cell, separator),
                   *after = end + quoted;
        if (quoted && (*end != '"' || (*after != separator && *after != '\n' && *after != '\r')))
            return cell;
        add_cell(stream, cell + quoted, (size_t)(end - cell) - quoted);
        if (*after != separator)
            return after;
        cell = after + 1;
    }
}

/* Moves `next` past the rest of its line. A line feed right after a carriage return starts no new line. */
static banp_status pass_line(records *stream, banp_error *error) {
    size_t length = 0;
    for (;;) {
        length += strcspn(stream->text + stream->next + length, "\r\n");
        if (stream->next + length < stream->end || stream->ended)
            break;
        TRY(fill(stream, error));
    }
    const char *last = stream->text + stream->next + length;
    if (!*last && last < stream->text + stream->end)
        return FAIL_RECORD(stream, error, "%s",
                           "a zero byte: this is not a CSV file, or it needs --encoding utf-16");
    stream->next_line += !(*last == '\n' && last > stream->text + stream->start && last[-1] == '\r');
    stream->next += length + (*last != 0);
    return BANP_OK;
}

static void on_cell(void *text, size_t length, void *user) {
    records *stream = user;
    char *copy = stream->unquoted + stream->unquoted_size;
    if (length)
        memcpy(copy, text, length);
    stream->unquoted_size += length;
    add_cell(stream, copy, length);
}

static void on_row(int terminator, void *user) {
    (void)terminator;
    ((records *)user)->row_done = true;
}

static banp_status refuse_quotes(records *stream, const char *reason, banp_error *error) {
    bool memory = csv_error(&stream->parser) == CSV_ENOMEM;
    reset_parser(stream);
    stream->malformed = !memory;
    return memory ? FAIL_MEMORY(error) : FAIL_RECORD(stream, error, "%s", reason);
}

static banp_status split_quoted(records *stream, banp_error *error) {
    stream->count = stream->unquoted_size = 0;
    stream->row_done = false;
    csv_set_delim(&stream->parser, (unsigned char)stream->separator);
    while (!stream->row_done) {
        size_t fed = stream->next - stream->start;
        TRY(pass_line(stream, error));
        size_t size = stream->next - stream->start - fed;
        if (!size)
            return csv_fini(&stream->parser, on_cell, on_row, stream) == 0
                       ? BANP_OK
                       : refuse_quotes(stream, "a quote opens here and never closes", error);
        if (csv_parse(&stream->parser, stream->text + stream->start + fed, size, on_cell, on_row, stream) !=
            size)
            return refuse_quotes(
                stream, "a stray quote; a cell that holds one must be in quotes, with the inner one doubled",
                error);
        if (!stream->row_done && csv_get_buffer_size(&stream->parser) > BANP_MAX_FIELD + SOURCE_BLOCK)
            return refuse_quotes(
                stream, "a quote opens here and does not close within a cell's limit of 1 MiB", error);
    }
    return BANP_OK;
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

banp_status records_next(records *stream, banp_error *error) {
    TRY(begin_record(stream, error));
    stream->count = 0;
    if (stream->next == stream->end)
        return BANP_OK;
    const char *stop = split_plain(stream);
    if (*stop == '\n' || *stop == '\r') {
        stream->next = (size_t)(stop + 1 - stream->text);
        stream->next_line++;
        return check_limits(stream, error);
    }
    if (!*stop) { /* the line goes on past the text at hand, or is the last */
        TRY(pass_line(stream, error));
        size_t next = stream->next;
        stream->next = stream->start;
        stop = split_plain(stream);
        stream->next = next;
    }
    if (*stop == '"') {
        records_rewind(stream);
        TRY(split_quoted(stream, error));
    }
    return check_limits(stream, error);
}

void records_rewind(records *stream) {
    stream->next = stream->start;
    stream->next_line = stream->line;
}

banp_status records_skip_line(records *stream, banp_error *error) {
    records_rewind(stream);
    return pass_line(stream, error);
}

#include "table/csv.h"

#include <string.h>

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

static inline const char *skip_spaces(const char *text, char separator) {
    while (*text != separator && (*text == ' ' || *text == '\t'))
        text++;
    return text;
}

/* A copy of the cell at `copy`, with one quote for every two. */
static banp_cell undouble(banp_cell cell, char *copy) {
    size_t length = 0;
    for (size_t i = 0; i < cell.length; i += 1 + (cell.text[i] == '"'))
        copy[length++] = cell.text[i];
    return (banp_cell){copy, length};
}

/* Reads from just past an opening quote, and returns the closing quote or the NUL. */
static inline const char *take_quoted(const char *text, const char *start, banp_csv_record *record,
                                      banp_cell *cell) {
    bool doubled = false;
    const char *end = start;
    for (; *(end = find_stop(end, '"')) && (*end != '"' || end[1] == '"'); end += 1 + (*end == '"')) {
        doubled |= *end == '"';
        record->breaks += *end == '\r' || (*end == '\n' && end[-1] != '\r');
    }
    *cell = (banp_cell){start, (size_t)(end - start)};
    if (doubled)
        *cell = undouble(*cell, record->unquoted + (start - text));
    return end;
}

banp_csv_outcome banp_csv_split(const char *text, char separator, banp_csv_record *record) {
    banp_cell *cells = record->cells;
    size_t count = 0, room = record->room;
    bool open = false;
    const char *end;
    record->breaks = 0;
    for (const char *start = text;; start = end + 1) {
        end = *start == '"' ? start : find_stop(start, separator);
        banp_cell cell = {start, (size_t)(end - start)};
        if (*end == '"' && skip_spaces(start, separator) == end) {
            end = take_quoted(text, end + 1, record, &cell);
            open = !*end;
            end = open ? end : skip_spaces(end + 1, separator);
        }
        if (count++ < room)
            cells[count - 1] = cell;
        if (*end != separator)
            break;
    }
    record->count = count;
    record->end = end;
    return *end == '\n' || *end == '\r' ? BANP_CSV_LINE_END
           : open                       ? BANP_CSV_OPEN_QUOTE
           : *end                       ? BANP_CSV_STRAY_QUOTE
                                        : BANP_CSV_TEXT_END;
}

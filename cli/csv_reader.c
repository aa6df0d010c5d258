/* A CSV file's rows, into a table. */
#include "csv_reader.h"

#include "header.h"

#include <stdlib.h>
#include <string.h>

static banp_status read_notation(const arguments *args, banp_notation *notation, banp_error *error) {
    int decimal = 0, dates = 0;
    TRY(option_choice(args, "decimal", &decimal, error));
    TRY(option_choice(args, "dates", &dates, error));
    *notation = (banp_notation){.decimal = (banp_decimal)decimal, .dates = (banp_date_order)dates};
    return BANP_OK;
}

/* The first bytes of other formats could begin a title too, so they count only if there is no header. */
static banp_status read_header(const arguments *args, const char *path, const csv_request *request,
                               csv_reader *reader, banp_error *error) {
    records *stream = &reader->stream;
    banp_status status = records_open(stream, path, option_text(args, "encoding"), request->live, error);
    if (status == BANP_OK)
        status = header_find(stream, request, &reader->table, error);
    if (status == BANP_BAD_DATA && source_format(stream->input))
        return FAIL(error, status, "%s is %s", source_name(stream->input), source_format(stream->input));
    return status;
}

static banp_status start(const arguments *args, const char *path, const csv_request *request,
                         csv_reader *reader, banp_error *error) {
    banp_notation notation;
    records *stream = &reader->stream;
    TRY(read_notation(args, &notation, error));
    TRY(read_header(args, path, request, reader, error));
    notation.doubts_points = stream->separator == ';' && stream->record.count > 1;
    banp_table_set_notation(reader->table, notation);
    banp_table_set_threads(reader->table, reader->threads = args->threads);
    reader->stop = SIZE_MAX;
    reader->width = record_width(stream);
    reader->may_name_rows = stream->record.count == reader->width && stream->text[stream->start] == '"';
    reader->refuses_total = !request->others && !request->live;
    reader->kept = malloc(reader->width * sizeof *reader->kept);
    if (!reader->kept)
        return FAIL_MEMORY(error);
    memset(reader->kept, request->others, reader->width * sizeof *reader->kept);
    for (int i = 0; i < request->names.count; i++) {
        int column = banp_table_find(reader->table, request->names.names[i]);
        int count = 0;
        const int *parts = column >= 0 ? banp_table_parts(reader->table, column, &count) : NULL;
        for (int k = 0; parts && k < (count ? count : 1); k++)
            reader->kept[count ? parts[k] : column] = true;
    }
    return BANP_OK;
}

banp_status csv_open(const arguments *args, const char *path, const csv_request *request, csv_reader **reader,
                     banp_error *error) {
    *reader = calloc(1, sizeof **reader);
    banp_status status = *reader ? start(args, path, request, *reader, error) : FAIL_MEMORY(error);
    if (status != BANP_OK) {
        csv_close(*reader);
        *reader = NULL;
    }
    return status;
}

banp_table *csv_table(csv_reader *reader) {
    return reader->table;
}

static bool says_total(const banp_cell *cell) {
    static const char *const words[] = {"total", "totals", "grand total", "sum"};
    while (!cell->length)
        cell++;
    char last = (char)(cell->text[cell->length - 1] | 32);
    if (last != 'l' && last != 's' && last != 'm')
        return false;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (cell->length == strlen(words[i]) && strncasecmp(cell->text, words[i], cell->length) == 0)
            return true;
    return false;
}

/* `filled` is the record's width. Extra cells are harmless while they are empty. */
static banp_status add_row(csv_reader *reader, size_t filled, banp_error *error) {
    records *stream = &reader->stream;
    if (reader->row_count++ == 0)
        reader->names_rows = reader->may_name_rows && stream->record.count == reader->width + 1 &&
                             stream->text[stream->start] == '"' && filled == stream->record.count;
    size_t width = reader->width + reader->names_rows;
    if (stream->record.count < width || filled > width)
        return FAIL(error, BANP_BAD_DATA, "%s, line %zu: %zu %s, but the header has %zu%s",
                    source_name(stream->input), stream->line, stream->record.count,
                    stream->record.count == 1 ? "cell" : "cells", reader->width,
                    filled > width ? "; a cell that holds the separator must be in quotes" : "");
    reader->total_line = reader->refuses_total && says_total(stream->record.cells) ? stream->line : 0;
    reader->total_count += reader->total_line != 0;
    banp_cell *cells = stream->record.cells + reader->names_rows;
    for (size_t i = 0; i < reader->width; i++) {
        if (!reader->kept[i])
            cells[i].length = 0;
        else if (cells[i].length && cells[i].text[0] == '\'')
            cells[i] = cell_unguarded(cells[i]);
    }
    return banp_table_append(reader->table, cells, stream->line, error);
}

static banp_status check_ending(const csv_reader *reader, banp_error *error) {
    if (reader->total_line && reader->total_count == 1 && reader->row_count > 1)
        return FAIL(error, BANP_BAD_DATA, "%s, line %zu: the last row is a total and not a point; remove it",
                    source_name(reader->stream.input), reader->total_line);
    return BANP_OK;
}

banp_status csv_append(csv_reader *reader, size_t limit, banp_error *error) {
    records *stream = &reader->stream;
    for (size_t rows = 0; rows < limit;) {
        TRY(records_next(stream, error));
        if (!stream->record.count || stream->dropped + stream->start >= reader->stop) {
            records_rewind(stream);
            break;
        }
        size_t filled = record_width(stream);
        if (filled)
            TRY(add_row(reader, filled, error));
        rows += filled > 0;
    }
    return BANP_OK;
}

banp_status csv_read(csv_reader *reader, size_t limit, banp_error *error) {
    banp_table_clear(reader->table);
    TRY(csv_append(reader, limit, error));
    return banp_table_row_count(reader->table) < limit ? check_ending(reader, error) : BANP_OK;
}

banp_status csv_read_all(csv_reader *reader, const int *numeric, int count, banp_error *error) {
    enum { TELLING_ROWS = SOURCE_BLOCK / 32 };
    TRY(csv_read(reader, TELLING_ROWS, error));
    if (banp_table_row_count(reader->table) < TELLING_ROWS)
        return BANP_OK;
    banp_table_expect_numbers(reader->table, numeric, count);
    bool done = false;
    TRY(csv_append_parts(reader, &done, error));
    if (!done)
        TRY(csv_append(reader, SIZE_MAX, error));
    return check_ending(reader, error);
}

void csv_close(csv_reader *reader) {
    if (!reader)
        return;
    records_close(&reader->stream);
    banp_table_free(reader->table);
    free(reader->kept);
    free(reader);
}

/* Reading a large file on several threads. Each part is assumed to start a row, which a line feed in a quoted
 * cell would belie. So the parts count only if each ends where the next starts. If not, or if one fails, the
 * first reader goes on alone, and it meets any fault on its true line. */
#include "csv_reader.h"

#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PARTS = 16, LEAST_PART = 4 * SOURCE_BLOCK };

typedef struct part {
    size_t offset, stop;
    csv_reader *reader;
    bool sound;
} part;

static bool reached_stop(const csv_reader *reader) {
    return reader->stop == SIZE_MAX || reader->stream.dropped + reader->stream.start == reader->stop;
}

/* The thread allocates what it works on, and so shares no cache line with another. */
static void read_part(const csv_reader *whole, part *own) {
    csv_reader *reader = own->reader = calloc(1, sizeof *reader);
    if (!reader || !(reader->kept = malloc(whole->width * sizeof *reader->kept)))
        return;
    memcpy(reader->kept, whole->kept, whole->width * sizeof *reader->kept);
    reader->width = whole->width;
    reader->row_count = 1;
    reader->stop = own->stop;
    reader->names_rows = whole->names_rows;
    reader->refuses_total = whole->refuses_total;
    banp_error error;
    own->sound = records_open_part(&reader->stream, &whole->stream, own->offset, &error) == BANP_OK &&
                 banp_table_create_part(whole->table, &reader->table, &error) == BANP_OK &&
                 csv_append(reader, SIZE_MAX, &error) == BANP_OK && reached_stop(reader);
}

typedef struct sharing {
    csv_reader *reader;
    part *parts;
} sharing;

/* The first job is the reader's own. */
static banp_status read_share(const void *user, size_t index, banp_worker *worker, banp_error *error) {
    (void)worker;
    const sharing *work = user;
    if (index == 0)
        return csv_append(work->reader, SIZE_MAX, error);
    read_part(work->reader, &work->parts[index - 1]);
    return BANP_OK;
}

/* Where the parts after the reader's own start, and then SIZE_MAX. Returns their number. */
static int cut_file(const csv_reader *reader, size_t offsets[MOST_PARTS]) {
    const records *stream = &reader->stream;
    size_t extent = source_extent(stream->input), first = stream->dropped + stream->next;
    size_t parts = (size_t)(reader->threads ? reader->threads : banp_core_count()),
           rest = extent > first ? extent - first : 0;
    while (parts > MOST_PARTS || parts * LEAST_PART > rest)
        parts = parts > MOST_PARTS ? MOST_PARTS : parts - 1;
    int count = 0;
    for (size_t i = 1; i < parts; i++)
        if ((offsets[count] = source_next_line(stream->input, first + i * (rest / parts))))
            count++;
    offsets[count] = SIZE_MAX;
    return count;
}

static banp_status join_parts(csv_reader *reader, const part *parts, int count, banp_error *error) {
    size_t line = reader->stream.line - 1;
    for (const part *each = parts; each < parts + count; each++) {
        const csv_reader *more = each->reader;
        TRY(banp_table_extend(reader->table, more->table, line, error));
        if (banp_table_row_count(more->table))
            reader->total_line = more->total_line ? line + more->total_line : 0;
        reader->row_count += banp_table_row_count(more->table);
        reader->total_count += more->total_count;
        line += more->stream.line - 1;
    }
    return BANP_OK;
}

banp_status csv_append_parts(csv_reader *reader, bool *done, banp_error *error) {
    size_t offsets[MOST_PARTS];
    part parts[MOST_PARTS];
    int count = cut_file(reader, offsets);
    for (int i = 0; i < count; i++)
        parts[i] = (part){.offset = offsets[i], .stop = offsets[i + 1]};
    reader->stop = offsets[0];
    banp_status status =
        banp_parallel_for(count + 1, read_share, &(sharing){reader, parts}, (size_t)count + 1, error);
    *done = reached_stop(reader);
    reader->stop = SIZE_MAX;
    for (int i = 0; i < count; i++)
        *done &= parts[i].sound;
    if (status == BANP_OK && *done)
        status = join_parts(reader, parts, count, error);
    for (int i = 0; i < count; i++)
        csv_close(parts[i].reader);
    return status;
}

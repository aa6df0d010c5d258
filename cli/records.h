/* A source's text as records of CSV. */
#ifndef BANP_CLI_RECORDS_H
#define BANP_CLI_RECORDS_H

#include "source.h"
#include "table/csv.h"

enum { MAX_RECORD = 64 * SOURCE_BLOCK }; /* bytes */

typedef struct records {
    source *input;
    char separator; /* may change between records */
    /* The current record, valid until the next is read. Past the last one, it has no cells. */
    banp_csv_record record;
    size_t line;
    bool malformed; /* the last failure was one of quoting, so the record may be read again another way */

    char *text; /* the record is at `start`, the one after it at `next`, and a NUL at `end` */
    size_t start, next, end, next_line;
    size_t dropped; /* the bytes of the file before `text` */
    bool ended;     /* the source is spent */
} records;

/* `stream` starts as all zero, and needs records_close even if this fails. */
banp_status records_open(records *stream, const char *path, const char *encoding, bool live,
                         banp_error *error);
/* The same for the rest of a file, from a line that starts at `offset` and is counted as line 1. */
banp_status records_open_part(records *stream, const records *whole, size_t offset, banp_error *error);
banp_status records_next(records *stream, banp_error *error);

/* Makes records_next give the current record again. */
void records_rewind(records *stream);

/* Passes the first line of the current record, whatever its quotes. */
banp_status records_skip_line(records *stream, banp_error *error);

void records_close(records *stream);

#endif

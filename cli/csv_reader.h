/* The inside of a CSV reader, for the threads that share a file. */
#ifndef BANP_CLI_CSV_READER_H
#define BANP_CLI_CSV_READER_H

#include "input.h"
#include "records.h"

struct csv_reader {
    records stream;
    banp_table *table;
    bool *kept; /* of each column */
    size_t width;
    size_t row_count;
    size_t stop; /* rows that start at this byte or later are left unread */
    int threads;
    bool may_name_rows, names_rows; /* R's write.table puts a name before each row, and none in the header */
    bool refuses_total;
    size_t total_count, total_line; /* rows that begin with "Total", and the line if the latest row is one */
};

/* Appends up to `limit` rows to the table. */
banp_status csv_append(csv_reader *reader, size_t limit, banp_error *error);

/* Has threads read the rest of a large file, a part each. *done is false if rows are left for csv_append. */
banp_status csv_append_parts(csv_reader *reader, bool *done, banp_error *error);

#endif

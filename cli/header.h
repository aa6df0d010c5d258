/* Finding a CSV file's header and separator. */
#ifndef BANP_CLI_HEADER_H
#define BANP_CLI_HEADER_H

#include "input.h"
#include "records.h"

/* Reads up to and including the header, sets the stream's separator, and makes a table of its columns. */
banp_status header_find(records *stream, const csv_request *request, banp_table **table, banp_error *error);

/* The current record's cells without those at its end that hold only spaces. */
size_t record_width(const records *stream);

/* A cell without the apostrophe that kept it from being a formula. */
banp_cell cell_unguarded(banp_cell cell);

#endif

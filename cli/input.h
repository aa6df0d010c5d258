/* Reading CSV files into tables and data sets. A path of "-" is standard input. */
#ifndef BANP_CLI_INPUT_H
#define BANP_CLI_INPUT_H

#include "command.h"

typedef struct csv_reader csv_reader;

/* Which columns the caller is after. They tell the header from a title above it, and the separator. */
typedef struct csv_request {
    banp_names names;
    int required; /* the first so many of the names are sure to be in the header */
    bool others;  /* keep the cells of the other columns too; if not, they read as blank */
    bool live;    /* a stream: hand over rows as they arrive */
} csv_request;

/* A request for a model's columns, which keeps the others too for a BANP_QUERY. `also` is one more, or NULL.
 */
banp_status csv_request_schema(const arguments *args, const banp_schema *schema, banp_purpose purpose,
                               const char *also, csv_request *request, banp_error *error);

/* Opens a file and reads its header. */
banp_status csv_open(const arguments *args, const char *path, const csv_request *request, csv_reader **reader,
                     banp_error *error);

/* The reader's one table: its columns are known from the start. */
banp_table *csv_table(csv_reader *reader);

/* Replaces the table's rows with the next `limit` (SIZE_MAX: all), or those left. None means the end. */
banp_status csv_read(csv_reader *reader, size_t limit, banp_error *error);

/* Reads the whole file. The text of these columns is not kept if they are numbers. */
banp_status csv_read_all(csv_reader *reader, const int *numeric, int count, banp_error *error);

void csv_close(csv_reader *reader); /* takes NULL */

/* A whole file, with the cells of a model's columns and of `group`, which may be NULL. *reader needs
 * csv_close even if this fails. */
banp_status load_table(const arguments *args, const char *path, const banp_schema *schema,
                       banp_purpose purpose, const char *group, csv_reader **reader, banp_error *error);

/* A whole file as tasks under a model's schema; says how many rows it left out. `group` may be NULL. */
banp_status load_data(const arguments *args, const char *path, const banp_schema *schema,
                      banp_purpose purpose, const char *group, banp_data **data, banp_error *error);

/* A whole file as training tasks, by the TAKES_ROLES options, or by the schema `from` unless it is NULL. */
banp_status load_training(const arguments *args, const char *path, const banp_schema *from,
                          const banp_settings *settings, banp_data **data, banp_error *error);

#endif

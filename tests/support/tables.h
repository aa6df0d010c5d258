/* Tables and data sets from a few lines of text. */
#ifndef BANP_TESTS_TABLES_H
#define BANP_TESTS_TABLES_H

#include "banp/data.h"

#define NAMES(...)                                                                                           \
    ((banp_names){(const char *const[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)})

/* A table called t.csv. Every row, the header first, ends in a line feed; a | parts its cells. */
banp_table *table_of(const char *text);

/* banp_data_fit on such a table. */
banp_status fit_text(const char *text, const banp_roles *roles, banp_data **data, banp_error *error);

#define assert_mentions(error, part) check_mentions((error).message, part, __FILE__, __LINE__)
void check_mentions(const char *message, const char *part, const char *file, int line);

#endif

/* Where results go: standard output, or a file that appears only once it is whole. */
#ifndef BANP_CLI_OUTPUT_H
#define BANP_CLI_OUTPUT_H

#include "command.h"

typedef struct output output;

/* Refuses a path that is one of the command's inputs, or that cannot be written. */
banp_status output_check(const arguments *args, const char *path, banp_error *error);

/* Opens the --output file, or standard output without one or for "-". */
banp_status output_open(const arguments *args, output **out, banp_error *error);
banp_status output_open_path(const arguments *args, const char *path, output **out, banp_error *error);

/* Writes are buffered. A failure is kept, and reported by output_flush or output_close. */
void output_write(output *out, const void *bytes, size_t size);
void output_printf(output *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
banp_status output_flush(output *out, banp_error *error);

/* Keeps the file if `status`, that of the work so far, is BANP_OK. Returns the final status. Takes NULL. */
banp_status output_close(output *out, banp_status status, banp_error *error);

/* CSV, a cell at a time; the commas come by themselves. */

/* Quoted if need be. What a spreadsheet would run as a formula gets a leading apostrophe, which csv_read
 * removes. */
void csv_put_text(output *out, const char *text);
/* Text that is known to need neither, such as a number's. */
void csv_put_plain(output *out, const char *text, size_t length);
/* Whether text, past any apostrophes, begins like a formula and is not just a signed number. */
bool csv_is_formula(const char *text, size_t length);
/* A column's name with a suffix, such as "_mean". */
void csv_put_name(output *out, const char *name, const char *suffix);
/* Every digit that it takes to read `value` back. NaN is a blank. */
void csv_put_number(output *out, double value);
/* The same down to a ten-millionth of `spread`: for a result that was worked out in floats. */
void csv_put_rounded(output *out, double value, double spread);
/* A number, a date or a category. */
void csv_put_value(output *out, const banp_column *column, double value);
void csv_end_row(output *out);

#endif

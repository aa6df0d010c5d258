/* Splitting a record of CSV into cells, by RFC 4180 with any separator and line end. Spaces may stand around
 * a quoted cell. */
#ifndef BANP_TABLE_CSV_H
#define BANP_TABLE_CSV_H

#include "table/rows.h"

enum { BANP_CSV_PADDING = 8 }; /* bytes that must be readable from the text's NUL on */

typedef struct banp_csv_record {
    banp_cell *cells; /* room for `room`; those past it are only counted */
    size_t room, count;
    char *unquoted; /* room for as much as the text. Cells with doubled quotes lie here, the rest in the text.
                     */
    size_t breaks;  /* line ends within its cells */
    const char *end; /* where splitting stopped */
} banp_csv_record;

typedef enum banp_csv_outcome {
    BANP_CSV_LINE_END,
    BANP_CSV_TEXT_END,   /* at a NUL, so more text may lengthen the record */
    BANP_CSV_OPEN_QUOTE, /* at a NUL within quotes; the last cell is what they hold so far */
    BANP_CSV_STRAY_QUOTE
} banp_csv_outcome;

banp_csv_outcome banp_csv_split(const char *text, char separator, banp_csv_record *record);

#endif

/* Dates on a local clock. People and shops follow that, so an hour must stay the same hour when the clocks
 * change. */
#ifndef BANP_TABLE_CLOCK_H
#define BANP_TABLE_CLOCK_H

#include "table/table.h"

/* Sets the offsets of a column of dates from the cells at `place`. */
void banp_clock_fit(const banp_table *table, int place, banp_column *column);

/* Reads a date as it is on the column's clock. */
bool banp_clock_read(const banp_column *column, const char *text, banp_date_order order, double *days);

#endif

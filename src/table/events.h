/* Events in tables and data sets. */
#ifndef BANP_TABLE_EVENTS_H
#define BANP_TABLE_EVENTS_H

#include "banp/events.h"
#include "models/history.h"
#include "table/data.h"
#include "table/event_roles.h"
#include "table/table.h"

/* Whether an input is a column of events other than their time. */
bool banp_input_is_event(const banp_schema *schema, int input);

/* Once a table's numbers are in x and (unless NULL) y: refuses an event that makes no sense, and blanks what
 * NONMEM's layout marks as no reading. */
banp_status banp_events_check(const banp_table *table, const banp_schema *schema, const banp_places *places,
                              const double *x, double *y, banp_error *error);

/* Sets the effects in x[rows, inputs] to 0, so that the rows count as complete until they are gathered. */
void banp_effects_clear(const banp_schema *schema, double *x, size_t rows);

/* Fills the effects of every task from its own events. */
banp_status banp_data_fill_effects(banp_data *data, banp_error *error);

/* Fits the response and the potencies in the data's schema. It leaves the effects to be filled. */
banp_status banp_response_fit(banp_data *data, banp_error *error);

#endif

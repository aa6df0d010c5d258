/* Events, such as doses, act on the later rows of their task. A model reads them through a few derived
 * inputs, their *effects*, which must be filled in before a point is added or asked about. Data sets, queries
 * and streams do that by themselves. These calls do it for arrays, and do nothing for a model without events.
 *
 * An event acts on its own row, and on every row with a later time. The rows may come in any order. */
#ifndef BANP_EVENTS_H
#define BANP_EVENTS_H

#include "banp/data.h"
#include "banp/posterior.h"

/* Fills the effects in x[rows, inputs], which are rows of one task under `schema`, from their own events and
 * those of the tasks known[known_count]. An amount, even one of 0, takes the place of the events at the same
 * time in the tasks before it. */
BANP_API banp_status banp_events_fill(const banp_schema *schema, const banp_task *known, int known_count,
                                      double *x, size_t rows, banp_error *error);

/* The same from the events that `posterior` remembers. Of those, the last 16 can be replaced, and a time
 * before the others ended has no answer. */
BANP_API banp_status banp_posterior_fill_events(const banp_posterior *posterior, double *x, size_t rows,
                                                banp_error *error);

/* Has `posterior` remember the events of x[rows, inputs]; banp_posterior_add takes only their readings. */
BANP_API banp_status banp_posterior_add_events(banp_posterior *posterior, const double *x, size_t rows,
                                               banp_error *error);

#endif

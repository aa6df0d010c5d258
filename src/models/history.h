/* The events of one task, such as its doses, in a fixed block; and their effects at a later time. */
#ifndef BANP_MODELS_HISTORY_H
#define BANP_MODELS_HISTORY_H

#include "banp/schema.h"

#include <math.h>

enum { BANP_LISTED_EVENTS = 16, BANP_FILTERS = 4 };

/* An amount that is given over a duration, and then `repeats` more times at an interval. */
typedef struct banp_event {
    double time, amount, duration, interval, repeats;
    double steady; /* 1 if it has been given at that interval for ever */
    double resets; /* 1 if it ends the effects of all earlier events */
} banp_event;

/* The latest events are listed. The others are folded into what each exponential filter held when the last of
 * them ended. All 0 for none. */
typedef struct banp_history {
    double count, folded;
    double since, latest; /* when the last folded event ended, and when the last began */
    double filters[BANP_FILTERS];
    banp_event events[BANP_LISTED_EVENTS];
} banp_history;

/* One of BANP_EVENT_TIME and the rest in a row x[inputs]; 0 if it is blank or the schema lacks it. */
static inline double banp_event_cell(const banp_schema *schema, const double *x, int role) {
    int column = schema->events.columns[role];
    return column && !isnan(x[column - 1]) ? x[column - 1] : 0;
}

static inline double banp_event_time(const banp_schema *schema, const double *x) {
    return x[schema->events.columns[BANP_EVENT_TIME] - 1];
}

/* NONMEM's EVID is 3 for a reset, and 4 for one with a dose. */
static inline bool banp_row_has_event(const banp_schema *schema, const double *x) {
    return banp_event_cell(schema, x, BANP_EVENT_AMOUNT) != 0 ||
           banp_event_cell(schema, x, BANP_EVENT_KIND) >= 3;
}

/* Adds the event of a row, if it has one and a time. */
void banp_history_record(const banp_schema *schema, banp_history *history, const double *x);

/* Drops the listed events at the time of a row's event, which is to take their place. */
void banp_history_overrule(const banp_schema *schema, banp_history *history, const double *x);

/* Fills the effects in a row, from the events before its time and from its own. They are NaN at a time that
 * is blank, or before the folded events ended. */
void banp_history_read(const banp_schema *schema, const banp_history *history, double *x);

/* slopes[BANP_EFFECT_COUNT]: the derivatives by one input of the effects in a row. Those by time are NaN if
 * there may be infusions, of which the row says nothing. */
void banp_effects_slopes(const banp_schema *schema, const double *x, int input, double *slopes);

/* Makes an empty history the same as `other`. False if both have events, and differ. */
bool banp_history_join(banp_history *history, const banp_history *other);

/* Whether saved bytes are a history that events could have given. */
bool banp_history_is_sound(const banp_history *history);

#endif

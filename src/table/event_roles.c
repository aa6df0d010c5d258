#include "base/error.h"
#include "table/draft.h"
#include "table/events.h"
#include "table/notation.h"
#include "table/schema.h"

#include <stdio.h>
#include <string.h>

const char *banp_event_role_name(const banp_roles *roles, int role, char buffer[BANP_MAX_NAME + 1],
                                 bool *needed) {
    static const char *const nonmem[BANP_EVENT_COLUMNS] = {NULL,   NULL, "RATE", "II",
                                                           "ADDL", "SS", "EVID", "MDV"};
    const char *equals = roles->events ? strrchr(roles->events, '=') : NULL;
    *needed = false;
    if (!equals)
        return NULL;
    (void)snprintf(buffer, BANP_MAX_NAME + 1, "%.*s", (int)(equals - roles->events), roles->events);
    const char *given[BANP_EVENT_COLUMNS] = {equals + 1,      buffer, roles->infusion,
                                             roles->interval, NULL,   roles->interval};
    *needed = given[role] != NULL;
    return given[role] || !banp_names_match(buffer, "AMT") ? given[role] : nonmem[role];
}

static banp_status check_roles(const banp_roles *roles, banp_error *error) {
    const char *equals = roles->events ? strrchr(roles->events, '=') : NULL;
    if (!roles->events && (roles->infusion || roles->interval))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "--infusion and --interval describe --events, and none are named");
    if (roles->events &&
        (!equals || equals == roles->events || !equals[1] || strchr(roles->events, '=') != equals))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "--events takes one column of amounts and the column of their times, as in "
                         "dose=time, not '%.255s'",
                         roles->events);
    return BANP_OK;
}

static banp_status keep_events(banp_draft *draft, const banp_roles *roles, banp_error *error) {
    const banp_schema *from = roles->from;
    draft->schema.events = from->events;
    for (int role = 0; role < BANP_EVENT_COLUMNS; role++) {
        bool needed;
        const char *name = banp_event_role_name(roles, role, draft->names[0], &needed);
        int column = from->events.columns[role];
        if (needed && !(column && banp_names_match(from->inputs[column - 1].name, name)))
            return BANP_FAIL(
                error, BANP_BAD_ARGUMENT,
                "a model that is trained further keeps its events, and '%.255s' is none of their columns",
                name);
    }
    return BANP_OK;
}

banp_status banp_draft_apply_events(banp_draft *draft, const banp_roles *roles, banp_error *error) {
    static const char *const effects[BANP_EFFECT_COUNT] = {"effect", "lasting", "tail", "onset"};
    BANP_TRY(check_roles(roles, error));
    if (roles->from || !roles->events)
        return roles->from ? keep_events(draft, roles, error) : BANP_OK;
    banp_events *events = &draft->schema.events;
    for (int role = 0; role < BANP_EVENT_COLUMNS; role++) {
        bool needed;
        const char *name = banp_event_role_name(roles, role, draft->names[0], &needed);
        if (name && (needed || banp_table_find(draft->reading.table, name) >= 0))
            events->columns[role] = banp_draft_add_input(
                draft, (banp_column){.name = name, .auxiliary = role != BANP_EVENT_TIME});
    }
    draft->columns[events->columns[BANP_EVENT_TIME] - 1].may_be_blank = false;
    events->effects = draft->schema.input_count + 1;
    for (int k = 0; k < BANP_EFFECT_COUNT; k++) {
        (void)snprintf(draft->names[1 + k], sizeof draft->names[0], "%s of %.200s", effects[k],
                       draft->names[0]);
        if (banp_draft_add_input(draft, (banp_column){.name = draft->names[1 + k], .derived = true}) !=
            events->effects + k)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the name '%s' is kept for an effect of the events",
                             draft->names[1 + k]);
    }
    return BANP_OK;
}

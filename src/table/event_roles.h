/* The columns that the roles of events call for. */
#ifndef BANP_TABLE_EVENT_ROLES_H
#define BANP_TABLE_EVENT_ROLES_H

#include "banp/data.h"

/* The name of one of BANP_EVENT_TIME and the rest, or NULL. The amount's is written to `buffer`. A table must
 * have the column if it is `*needed`; NONMEM's own are read where they are there. */
const char *banp_event_role_name(const banp_roles *roles, int role, char buffer[BANP_MAX_NAME + 1],
                                 bool *needed);

#endif

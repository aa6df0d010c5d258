/* The roles that say what an output's readings are. */
#ifndef BANP_TABLE_LIKELIHOOD_ROLES_H
#define BANP_TABLE_LIKELIHOOD_ROLES_H

#include "banp/data.h"

typedef enum banp_role_column { BANP_NO_COLUMN, BANP_COMPANION, BANP_CENSORING } banp_role_column;

typedef struct banp_likelihood_role {
    const char *option; /* as the command spells it */
    size_t offset;      /* of its names in banp_roles */
    banp_likelihood_kind likelihood;
    banp_role_column column; /* what COL is, if its items are Y=COL */
} banp_likelihood_role;

/* Role `index`, or NULL past the last. */
const banp_likelihood_role *banp_likelihood_role_at(int index);

banp_names banp_likelihood_role_items(const banp_likelihood_role *role, const banp_roles *roles);

/* The COL of an item Y=COL, where Y is *output of the roles; NULL if there is none. Both may hold a =. */
const char *banp_role_item_split(const banp_roles *roles, const char *item, int *output);

/* Whether a blank in a table's column for the input is a loss, as a blank standard error or dose is not. */
bool banp_input_counts(const banp_schema *schema, int input);

/* Whether a table may lack the input: a standard error, or in a query its events, or one that its task's
 * context gives. */
bool banp_input_is_optional(const banp_schema *schema, int input, banp_purpose purpose);

#endif

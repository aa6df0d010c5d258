/* Names of columns and tasks that are nearly the same. */
#ifndef BANP_QUERY_NAMES_H
#define BANP_QUERY_NAMES_H

#include "banp/schema.h"
#include "banp/table.h"

/* As banp_table_find, but never a column that is exactly another of the schema's, as t is when T is sought.
 */
int banp_find_own_column(const banp_table *table, const banp_schema *schema, const char *name);

/* How two different ids differ, such as "in letter case", if they look like the same one; or else NULL. */
const char *banp_slight_difference(const char *a, const char *b);

#endif

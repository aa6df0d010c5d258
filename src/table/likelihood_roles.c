#include "table/likelihood_roles.h"

#include "base/error.h"
#include "table/draft.h"
#include "table/notation.h"
#include "table/schema.h"

#include <stdio.h>
#include <string.h>

const banp_likelihood_role *banp_likelihood_role_at(int index) {
    static const banp_likelihood_role all[] = {
        {"binary", offsetof(banp_roles, binary), BANP_BINARY, BANP_NO_COLUMN},
        {"count", offsetof(banp_roles, count), BANP_COUNTS, BANP_NO_COLUMN},
        {"continuous", offsetof(banp_roles, continuous), BANP_CONTINUOUS, BANP_NO_COLUMN},
        {"out-of", offsetof(banp_roles, out_of), BANP_BINOMIAL, BANP_COMPANION},
        {"exposure", offsetof(banp_roles, exposure), BANP_COUNTS, BANP_COMPANION},
        {"noise", offsetof(banp_roles, noise), BANP_CONTINUOUS, BANP_COMPANION},
        {"censored", offsetof(banp_roles, censored), BANP_CONTINUOUS, BANP_CENSORING}};
    return (size_t)index < BANP_COUNT(all) ? &all[index] : NULL;
}

banp_names banp_likelihood_role_items(const banp_likelihood_role *role, const banp_roles *roles) {
    banp_names items;
    memcpy(&items, (const char *)roles + role->offset, sizeof items);
    return items;
}

static int find_output(const banp_roles *roles, const char *name) {
    if (roles->from)
        return banp_schema_find_output(roles->from, name);
    return banp_names_find(roles->outputs, name);
}

const char *banp_role_item_split(const banp_roles *roles, const char *item, int *output) {
    for (const char *equals = strchr(item, '='); equals && equals[1]; equals = strchr(equals + 1, '=')) {
        char name[BANP_MAX_NAME + 1];
        (void)snprintf(name, sizeof name, "%.*s", (int)(equals - item), item);
        if ((*output = find_output(roles, name)) >= 0)
            return equals + 1 + strspn(equals + 1, " ");
    }
    return NULL;
}

bool banp_input_counts(const banp_schema *schema, int input) {
    bool counts = !schema->inputs[input].auxiliary && !schema->inputs[input].derived;
    for (int j = 0; !counts && j < schema->output_count; j++)
        counts =
            schema->outputs[j].companion == input + 1 && schema->outputs[j].likelihood != BANP_CONTINUOUS;
    return counts;
}

bool banp_input_is_optional(const banp_schema *schema, int input, banp_purpose purpose) {
    if (input + 1 == schema->events.columns[BANP_EVENT_AMOUNT])
        return purpose == BANP_QUERY;
    return !banp_input_counts(schema, input) || (purpose == BANP_QUERY && schema->inputs[input].per_task);
}

/* The outputs as the options describe them, before they join the draft. */
typedef struct wish {
    const char *option; /* the first that settled it */
    banp_likelihood_kind likelihood;
    const char *companion, *censored;
    const banp_bounds *bounds;
} wish;

static banp_status settle(wish *wanted, const char *name, const char *option, banp_likelihood_kind likelihood,
                          banp_error *error) {
    bool refines =
        wanted->likelihood == BANP_COUNTS && likelihood == BANP_BINOMIAL; /* a count of successes */
    if (wanted->option && wanted->likelihood != likelihood && !refines)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "--%s and --%s contradict each other for '%s'",
                         wanted->option, option, name);
    wanted->option = option;
    wanted->likelihood = likelihood;
    return BANP_OK;
}

static banp_status take_item(const banp_roles *roles, const banp_likelihood_role *role, const char *item,
                             const banp_schema *schema, wish *wishes, banp_error *error) {
    int output = find_output(roles, item);
    const char *column = role->column ? banp_role_item_split(roles, item, &output) : NULL;
    if (role->column && !column)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "--%s takes an output and a column, as in %.64s=COL, not '%.255s'", role->option,
                         schema->outputs[0].name, item);
    if (output < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "--%s names '%.255s', which is not an output",
                         role->option, item);
    const char *name = schema->outputs[output].name;
    wish *wanted = &wishes[output];
    BANP_TRY(settle(wanted, name, role->option, role->likelihood, error));
    const char **slot = role->column == BANP_COMPANION ? &wanted->companion : &wanted->censored;
    if (column && *slot && !banp_names_match(*slot, column))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "--%s gives '%s' two columns, '%.255s' and '%.255s'",
                         role->option, name, *slot, column);
    *slot = column ? column : *slot;
    return BANP_OK;
}

static banp_status take_bounds(const banp_roles *roles, const banp_bounds *bounds, wish *wishes,
                               banp_error *error) {
    int output = find_output(roles, bounds->output);
    if (output < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "'%s' has bounds, but is not an output", bounds->output);
    if (wishes[output].bounds)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "'%s' is given bounds twice", bounds->output);
    bool open = bounds->high == INFINITY;
    if (!(fabs(bounds->low) < 1e150 && bounds->high - bounds->low > 1e-100 && (open || bounds->high < 1e150)))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "the bounds of '%s' need a finite low one, and a high one above it", bounds->output);
    wishes[output].bounds = bounds;
    return settle(&wishes[output], bounds->output, open && bounds->low == 0 ? "positive" : "bounded",
                  BANP_CONTINUOUS, error);
}

static banp_status take_wishes(const banp_roles *roles, const banp_schema *schema, wish *wishes,
                               banp_error *error) {
    const banp_likelihood_role *role;
    for (int k = 0; (role = banp_likelihood_role_at(k)); k++) {
        banp_names items = banp_likelihood_role_items(role, roles);
        for (int i = 0; i < items.count; i++)
            BANP_TRY(take_item(roles, role, items.names[i], schema, wishes, error));
    }
    for (int i = 0; i < roles->bound_count; i++)
        BANP_TRY(take_bounds(roles, &roles->bounds[i], wishes, error));
    return BANP_OK;
}

static bool agrees(const wish *wanted, const banp_schema *schema, const banp_column *output) {
    const banp_bounds *bounds = wanted->bounds;
    bool same_bounds =
        !bounds || (banp_column_has_floor(output) && output->floor == bounds->low &&
                    bounds->high == (output->transform == BANP_BOUNDED ? output->ceiling : INFINITY));
    bool same_companion = !wanted->companion ||
                          (output->companion &&
                           banp_names_match(schema->inputs[output->companion - 1].name, wanted->companion));
    return !wanted->option || (wanted->likelihood == output->likelihood && same_bounds && same_companion);
}

int banp_draft_add_input(banp_draft *draft, banp_column column) {
    banp_schema *schema = &draft->schema;
    for (int i = 0; i < schema->input_count; i++)
        if (schema->inputs[i].auxiliary == column.auxiliary &&
            banp_names_match(schema->inputs[i].name, column.name))
            return i + 1;
    banp_column *added = draft->columns + schema->input_count;
    schema->outputs = memmove(added + 1, added, (size_t)schema->output_count * sizeof *added);
    *added = column;
    return ++schema->input_count;
}

static void grant(const wish *wanted, banp_draft *draft, int output) {
    int companion =
        wanted->companion
            ? banp_draft_add_input(draft, (banp_column){.name = wanted->companion, .auxiliary = true})
            : 0;
    banp_column *column = &draft->columns[draft->schema.input_count + output];
    column->likelihood = wanted->likelihood;
    column->companion = companion;
    if (wanted->bounds) {
        bool open = wanted->bounds->high == INFINITY;
        column->transform = open ? BANP_POSITIVE : BANP_BOUNDED;
        column->floor = wanted->bounds->low;
        column->ceiling = open ? 1 : wanted->bounds->high;
    }
}

banp_status banp_draft_apply_likelihoods(banp_draft *draft, const banp_roles *roles, banp_error *error) {
    const banp_schema *schema = &draft->schema;
    wish wishes[BANP_MAX_OUTPUTS] = {{0}};
    BANP_TRY(take_wishes(roles, schema, wishes, error));
    for (int j = 0; j < schema->output_count; j++) {
        if (roles->from && !agrees(&wishes[j], schema, &schema->outputs[j]))
            return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                             "a model that is trained further keeps its inputs, outputs and bounds, and its "
                             "likelihoods; --%s differs from what it has for '%s'",
                             wishes[j].option, schema->outputs[j].name);
        if (!roles->from)
            grant(&wishes[j], draft, j);
        banp_column *column = &draft->columns[schema->input_count + j];
        column->settled = roles->from || wishes[j].option;
        int place;
        if (wishes[j].censored)
            BANP_TRY(banp_table_require(draft->reading.table, column->censored = wishes[j].censored, &place,
                                        error));
    }
    return banp_schema_check_counts(schema->input_count, schema->output_count, error);
}

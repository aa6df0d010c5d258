/* Whole files as data sets. */
#include "input.h"

#include "banp/settings.h"
#include "query/warnings.h"
#include "table/event_roles.h"
#include "table/likelihood_roles.h"
#include "table/notation.h"
#include "table/schema.h"

#include <math.h>
#include <string.h>

static const char **start_request(const arguments *args, int room, csv_request *request) {
    const char **names = command_allocate(args, (size_t)room, sizeof *names);
    *request = (csv_request){.names = {names, 0}};
    return names;
}

static banp_status request_schema(const arguments *args, const banp_schema *schema, banp_purpose purpose,
                                  banp_names also, csv_request *request, banp_error *error) {
    const char **names =
        start_request(args, schema->input_count + 2 * schema->output_count + 3 + also.count, request);
    if (!names)
        return FAIL_MEMORY(error);
    bool query = request->others = purpose == BANP_QUERY;
    int *count = &request->names.count;
    for (int optional = 0; optional < 2; optional++) {
        request->required = *count;
        for (int i = 0; i < schema->input_count; i++)
            if (banp_input_is_optional(schema, i, purpose) == optional && !schema->inputs[i].derived)
                names[(*count)++] = schema->inputs[i].name;
        for (int j = 0; query == optional && j < schema->output_count; j++)
            names[(*count)++] = schema->outputs[j].name;
    }
    names[(*count)++] = schema->task;
    if (schema->group)
        names[(*count)++] = schema->group;
    for (int j = 0; j < schema->output_count; j++)
        if (schema->outputs[j].censored)
            names[(*count)++] = schema->outputs[j].censored;
    for (int i = 0; i < also.count; i++)
        names[(*count)++] = also.names[i];
    return BANP_OK;
}

banp_status csv_request_schema(const arguments *args, const banp_schema *schema, banp_purpose purpose,
                               const char *also, csv_request *request, banp_error *error) {
    return request_schema(args, schema, purpose, (banp_names){&also, also != NULL}, request, error);
}

/* Whether a column's cells are names, even where they look like numbers. */
static bool holds_names(const banp_table *table, int column, const banp_roles *roles) {
    const banp_schema *schema = roles->from;
    bool names = column == banp_table_find(table, roles->task ? roles->task : schema->task) ||
                 (roles->group && column == banp_table_find(table, roles->group)) ||
                 (schema && schema->group && column == banp_table_find(table, schema->group));
    for (int i = 0; i < roles->categorical.count; i++)
        names |= column == banp_table_find(table, roles->categorical.names[i]);
    for (int i = 0; schema && i < schema->input_count; i++)
        names |=
            schema->inputs[i].kind != BANP_NUMBER && column == banp_table_find(table, schema->inputs[i].name);
    return names;
}

static banp_status read_whole(const arguments *args, const char *path, const csv_request *request,
                              const banp_roles *roles, csv_reader **reader, banp_error *error) {
    TRY(csv_open(args, path, request, reader, error));
    int count = 0, *numeric = command_allocate(args, (size_t)request->names.count, sizeof *numeric);
    if (!numeric)
        return FAIL_MEMORY(error);
    for (int i = 0; i < request->names.count; i++) {
        int column = banp_table_find(csv_table(*reader), request->names.names[i]);
        if (column >= 0 && !holds_names(csv_table(*reader), column, roles))
            numeric[count++] = column;
    }
    return csv_read_all(*reader, numeric, count, error);
}

static void report_reading(const arguments *args, const banp_table *table, const banp_data *data,
                           bool training) {
    banp_warnings warnings = {0};
    (training ? banp_warn_of_training : banp_warn_of_reading)(&warnings, table, data);
    print_warnings(args, &warnings);
}

banp_status load_table(const arguments *args, const char *path, const banp_schema *schema,
                       banp_purpose purpose, const char *group, csv_reader **reader, banp_error *error) {
    csv_request request;
    *reader = NULL;
    TRY(csv_request_schema(args, schema, purpose, group, &request, error));
    request.others = false;
    return read_whole(args, path, &request, &(banp_roles){.group = group, .from = schema}, reader, error);
}

banp_status load_data(const arguments *args, const char *path, const banp_schema *schema,
                      banp_purpose purpose, const char *group, banp_data **data, banp_error *error) {
    csv_reader *reader;
    *data = NULL;
    banp_status status = load_table(args, path, schema, purpose, group, &reader, error);
    if (status == BANP_OK)
        status = banp_data_read(csv_table(reader), schema, purpose, group, data, error);
    if (status == BANP_OK)
        report_reading(args, csv_table(reader), *data, false);
    csv_close(reader);
    return status;
}

/* From COL=LOW:HIGH */
static banp_status parse_bounds(const arguments *args, const char *text, banp_bounds *bounds,
                                banp_error *error) {
    char *name = command_allocate(args, strlen(text) + 1, 1);
    if (!name)
        return FAIL_MEMORY(error);
    memcpy(name, text, strlen(text) + 1);
    char *equals = strrchr(name, '='), *colon = equals ? strchr(equals, ':') : NULL;
    *bounds = (banp_bounds){name, 0, INFINITY};
    if (colon) {
        *equals = *colon = 0;
        if (banp_number_parse(equals + 1, &bounds->low) &&
            (!colon[1] || banp_number_parse(colon + 1, &bounds->high)))
            return BANP_OK;
    }
    return FAIL_USAGE(error, "--bounded takes COL=LOW:HIGH, such as accuracy=0:1, not '%s'", text);
}

static banp_status read_bounds(const arguments *args, banp_roles *roles, banp_error *error) {
    banp_names positive = {0}, bounded = {0};
    TRY(option_names(args, "positive", &positive, error));
    TRY(option_names(args, "bounded", &bounded, error));
    banp_bounds *bounds =
        command_allocate(args, (size_t)positive.count + (size_t)bounded.count, sizeof *bounds);
    if (!bounds)
        return FAIL_MEMORY(error);
    roles->bounds = bounds;
    for (int i = 0; i < positive.count; i++)
        bounds[roles->bound_count++] = (banp_bounds){positive.names[i], 0, INFINITY};
    for (int i = 0; i < bounded.count; i++)
        TRY(parse_bounds(args, bounded.names[i], &bounds[roles->bound_count++], error));
    return BANP_OK;
}

static banp_status read_roles(const arguments *args, banp_roles *roles, banp_error *error) {
    const char *text;
    roles->group = option_text(args, "group");
    roles->task = option_text(args, "task");
    roles->events = option_text(args, "events");
    roles->infusion = option_text(args, "infusion");
    roles->interval = option_text(args, "interval");
    if (!roles->from) {
        TRY(option_required(args, "task", &text, error));

        TRY(option_required(args, "y", &text, error));
    }
    TRY(option_names(args, "x", &roles->inputs, error));
    TRY(option_names(args, "y", &roles->outputs, error));
    TRY(option_names(args, "categorical", &roles->categorical, error));
    const banp_likelihood_role *role;
    for (int k = 0; (role = banp_likelihood_role_at(k)); k++) {
        banp_names items = {0};
        TRY(option_names(args, role->option, &items, error));
        memcpy((char *)roles + role->offset, &items, sizeof items);
    }
    return read_bounds(args, roles, error);
}

/* The group's column, and each COL of a Y=COL. */
static banp_status list_other_columns(const arguments *args, const banp_roles *roles, banp_names *others,
                                      banp_error *error) {
    const banp_likelihood_role *role;
    int room = 1, output;
    for (int k = 0; (role = banp_likelihood_role_at(k)); k++)
        room += banp_likelihood_role_items(role, roles).count;
    const char **names = command_allocate(args, (size_t)room, sizeof *names);
    if (!names)
        return FAIL_MEMORY(error);
    names[0] = roles->group;
    *others = (banp_names){names, roles->group != NULL};
    for (int k = 0; (role = banp_likelihood_role_at(k)); k++) {
        banp_names items = banp_likelihood_role_items(role, roles);
        for (int i = 0; role->column && i < items.count; i++)
            if ((names[others->count] = banp_role_item_split(roles, items.names[i], &output)))
                others->count++;
    }
    return BANP_OK;
}

static banp_status request_roles(const arguments *args, const banp_roles *roles, csv_request *request,
                                 banp_error *error) {
    banp_names others;
    TRY(list_other_columns(args, roles, &others, error));
    if (roles->from) {
        banp_schema schema = *roles->from;
        schema.task = roles->task ? roles->task : schema.task;
        return request_schema(args, &schema, BANP_CONTEXT, others, request, error);
    }
    const char **names = start_request(
        args, roles->inputs.count + roles->outputs.count + others.count + 1 + BANP_EVENT_COLUMNS, request);
    char *amount = command_allocate(args, BANP_MAX_NAME + 1, 1);
    if (!names || !amount)
        return FAIL_MEMORY(error);
    names[request->required++] = roles->task;
    for (int i = 0; i < roles->inputs.count; i++)
        names[request->required++] = roles->inputs.names[i];
    for (int j = 0; j < roles->outputs.count; j++)
        names[request->required++] = roles->outputs.names[j];
    for (int i = 0; i < others.count; i++)
        names[request->required++] = others.names[i];
    request->names.count = request->required;
    for (int role = 0; role < BANP_EVENT_COLUMNS; role++) {
        bool needed;
        if ((names[request->names.count] = banp_event_role_name(roles, role, amount, &needed)))
            request->names.count++;
    }
    return BANP_OK;
}

banp_status load_training(const arguments *args, const char *path, const banp_schema *from,
                          const banp_settings *settings, banp_data **data, banp_error *error) {
    banp_roles roles = {.from = from, .whole_rows = banp_settings_need_whole_rows(settings)};
    csv_request request;
    csv_reader *reader;
    *data = NULL;
    TRY(read_roles(args, &roles, error));
    TRY(request_roles(args, &roles, &request, error));
    banp_status status = read_whole(args, path, &request, &roles, &reader, error);
    if (status == BANP_OK)
        status = banp_data_fit(csv_table(reader), &roles, data, error);
    if (status == BANP_OK)
        report_reading(args, csv_table(reader), *data, true);
    csv_close(reader);
    return status;
}

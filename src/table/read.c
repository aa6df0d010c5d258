/* Reading contexts and queries under a model's schema. */
#include "base/error.h"
#include "table/events.h"
#include "table/gather.h"
#include "table/schema.h"

#include <stdlib.h>
#include <string.h>

/* Whether another of the schema's columns has exactly this name, as t has when T is sought. */
static bool is_claimed(const banp_schema *schema, const char *name) {
    for (int i = 0; i < schema->input_count + schema->output_count; i++)
        if (strcmp(banp_schema_column(schema, i)->name, name) == 0)
            return true;
    return strcmp(schema->task, name) == 0;
}

static banp_status place_column(const banp_table *table, const banp_schema *schema, const char *name,
                                bool optional, int *place, banp_error *error) {
    *place = banp_table_find(table, name);
    const char *found = *place >= 0 ? table->columns[*place].name : name;
    if (strcmp(found, name) != 0 && is_claimed(schema, found)) {
        *place = -1;
        if (!optional)
            return BANP_FAIL(error, BANP_BAD_DATA, "%s has no column '%s', which differs from '%s'",
                             table->name, name, found);
    }
    return *place < 0 && optional ? BANP_OK : banp_table_require(table, name, place, error);
}

static banp_status read_categories(const banp_table *table, int place, const banp_column *column,
                                   const banp_dictionary *known, double *values, size_t stride,
                                   banp_error *error) {
    for (size_t row = 0; row < table->row_count; row++) {
        char buffer[BANP_TEXT_SIZE];
        const char *name =
            place < 0 ? NULL : banp_category_name(banp_table_text(table, row, place, buffer), buffer);
        ptrdiff_t index = !name          ? -1
                          : known->count ? banp_dictionary_find(known, name)
                                         : banp_column_find_category(column, name);
        if (index < 0 && name && !column->may_be_blank && strcmp(name, BANP_BLANK_CATEGORY) != 0) {
            banp_error reason;
            banp_column_refuse_category(column, name, &reason);
            return BANP_FAIL_CELL(table, row, place, error, "%s", reason.message);
        }
        values[row * stride] = index < 0 ? NAN : (double)index;
    }
    return BANP_OK;
}

static banp_status read_category_column(const banp_table *table, int place, const banp_column *column,
                                        double *values, size_t stride, banp_error *error) {
    enum { FEW = 16 }; /* so few rows or categories do not repay a dictionary */
    bool many = table->row_count > FEW && column->category_count > FEW;
    banp_dictionary known = {0};
    banp_status status = BANP_OK;
    for (int k = 0; many && k < column->category_count && status == BANP_OK; k++)
        if (banp_dictionary_add(&known, column->categories[k]) < 0)
            status = BANP_FAIL_MEMORY(error);
    if (status == BANP_OK)
        status = read_categories(table, place, column, &known, values, stride, error);
    banp_dictionary_release(&known);
    return status;
}

banp_status banp_table_points(banp_table *table, const banp_schema *schema, banp_purpose purpose, double *x,
                              double *y, banp_error *error) {
    banp_places places = {{0}};
    for (int i = 0; i < schema->input_count + schema->output_count; i++) {
        const banp_column *column = banp_schema_column(schema, i);
        bool optional =
            i < schema->input_count ? banp_input_is_optional(schema, i, purpose) : purpose == BANP_QUERY;
        places.column[i] = -1;
        if (!column->derived)
            BANP_TRY(place_column(table, schema, column->name, optional, &places.column[i], error));
    }
    BANP_TRY(banp_table_read_numbers(table, schema, &places, x, y, error));
    BANP_TRY(banp_events_check(table, schema, &places, x, y, error));
    for (int i = 0; i < schema->input_count; i++)
        if (schema->inputs[i].kind == BANP_CATEGORY)
            BANP_TRY(read_category_column(table, places.column[i], &schema->inputs[i], x + i,
                                          (size_t)schema->input_count, error));
    return BANP_OK;
}

static banp_status read_tasks(banp_table *table, banp_purpose purpose, banp_reading *reading,
                              banp_data **data, banp_error *error) {
    BANP_TRY(banp_table_points(table, reading->schema, purpose, reading->x, reading->y, error));
    banp_effects_clear(reading->schema, reading->x, table->row_count);
    BANP_TRY(banp_reading_gather(reading, data, error));
    if (purpose == BANP_CONTEXT)
        banp_data_spread_constants(*data);
    return banp_data_keep(data, banp_data_fill_effects(*data, error));
}

banp_status banp_data_read(banp_table *table, const banp_schema *schema, banp_purpose purpose,
                           const char *group, banp_data **data, banp_error *error) {
    banp_reading reading = {
        .table = table, .schema = schema, .needs_inputs = purpose == BANP_CONTEXT, .loners = !group};
    *data = NULL;
    BANP_TRY(banp_table_join_names(table, schema->task, group ? group : schema->group, error));
    BANP_TRY(place_column(table, schema, schema->task, true, &reading.task, error));
    if (!group && schema->group && reading.task >= 0 && banp_table_find(table, schema->group) >= 0)
        group = schema->group;
    banp_status status = banp_reading_prepare(&reading, group, error);
    if (status == BANP_OK)
        status = read_tasks(table, purpose, &reading, data, error);
    free(reading.x);
    free(reading.y);
    return status;
}

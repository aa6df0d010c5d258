/* Reading training tasks: a schema is drafted from the columns' roles and cells, then fitted. */
#include "base/error.h"
#include "table/gather.h"
#include "table/schema.h"

#include <stdlib.h>
#include <string.h>

/* A schema whose names and categories are borrowed. */
typedef struct draft {
    banp_schema schema;
    banp_column *columns;
    banp_dictionary *categories; /* of each input */
    banp_places places;
    bool guessed[BANP_MAX_INPUTS + BANP_MAX_OUTPUTS]; /* the column's kind comes from its cells */
    banp_reading reading;
} draft;

/* Roles that are given beside an earlier schema must say what it says. */
static banp_status check_agreement(const banp_roles *roles, banp_error *error) {
    const banp_schema *from = roles->from;
    bool same = (!roles->inputs.count || roles->inputs.count == from->input_count) &&
                (!roles->outputs.count || roles->outputs.count == from->output_count);
    for (int i = 0; i < roles->inputs.count; i++)
        same &= banp_schema_find_input(from, roles->inputs.names[i]) >= 0;
    for (int j = 0; j < roles->outputs.count; j++)
        same &= banp_schema_find_output(from, roles->outputs.names[j]) >= 0;
    for (int i = 0; i < roles->categorical.count; i++) {
        int index = banp_schema_find_input(from, roles->categorical.names[i]);
        same &= index >= 0 && from->inputs[index].kind == BANP_CATEGORY;
    }
    for (const banp_bounds *bounds = roles->bounds; bounds && bounds < roles->bounds + roles->bound_count;
         bounds++) {
        int index = banp_schema_find_output(from, bounds->output);
        const banp_column *column = &from->outputs[BANP_MAX(index, 0)];
        same &= index >= 0 && banp_column_has_floor(column) && column->floor == bounds->low &&
                bounds->high == (column->transform == BANP_BOUNDED ? column->ceiling : INFINITY);
    }
    return same ? BANP_OK
                : BANP_FAIL(error, BANP_BAD_ARGUMENT,
                            "a model that is trained further keeps its inputs, outputs and bounds, and these "
                            "differ from them");
}

static banp_status start_draft(const banp_roles *roles, draft *made, banp_error *error) {
    const banp_schema *from = roles->from;
    int inputs = from ? from->input_count : roles->inputs.count,
        outputs = from ? from->output_count : roles->outputs.count;
    const char *task = roles->task || !from ? roles->task : from->task;
    if (!task)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "training needs the column that names each row's task");
    BANP_TRY(banp_schema_check_counts(inputs, outputs, error));
    made->columns = calloc((size_t)inputs + (size_t)outputs, sizeof *made->columns);
    made->categories = calloc((size_t)inputs, sizeof *made->categories);
    if (!made->columns || !made->categories)
        return BANP_FAIL_MEMORY(error);
    made->schema = (banp_schema){task, inputs, outputs, 0, made->columns, made->columns + inputs};
    for (int i = 0; i < inputs + outputs; i++) {
        if (from)
            made->columns[i] = *banp_schema_column(from, i);
        else
            made->columns[i].name = i < inputs ? roles->inputs.names[i] : roles->outputs.names[i - inputs];
    }
    return BANP_OK;
}

static banp_status place_columns(const banp_table *table, draft *made, banp_error *error) {
    BANP_TRY(banp_table_require(table, made->schema.task, &made->reading.task, error));
    for (int i = 0; i < made->schema.input_count + made->schema.output_count; i++) {
        int *place = &made->places.column[i];
        BANP_TRY(banp_table_require(table, made->columns[i].name, place, error));
        bool repeated = *place == made->reading.task;
        for (int k = 0; k < i; k++)
            repeated |= made->places.column[k] == *place;
        if (repeated)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                             "'%s' is named twice among the task, the inputs and the outputs",
                             made->columns[i].name);
    }
    return BANP_OK;
}

static banp_status apply_bounds(const banp_bounds *bounds, draft *made, banp_error *error) {
    int index = banp_schema_find_output(&made->schema, bounds->output);
    if (index < 0)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "'%s' has bounds, but is not an output", bounds->output);
    banp_column *column = &made->columns[made->schema.input_count + index];
    if (column->transform != BANP_UNBOUNDED)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "'%s' is given bounds twice", bounds->output);
    bool open = bounds->high == INFINITY;
    if (!(fabs(bounds->low) < 1e150 && bounds->high - bounds->low > 1e-100 && (open || bounds->high < 1e150)))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "the bounds of '%s' need a finite low one, and a high one above it", bounds->output);
    column->transform = open ? BANP_POSITIVE : BANP_BOUNDED;
    column->floor = bounds->low;
    column->ceiling = open ? 1 : bounds->high;
    return BANP_OK;
}

static banp_status choose_kinds(const banp_table *table, const banp_roles *roles, draft *made,
                                banp_error *error) {
    for (int i = 0; i < roles->categorical.count; i++) {
        int index = banp_schema_find_input(&made->schema, roles->categorical.names[i]);
        if (index < 0)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "'%s' is called categorical, but is not an input",
                             roles->categorical.names[i]);
        made->columns[index].kind = BANP_CATEGORY;
    }
    for (int i = 0; i < made->schema.input_count + made->schema.output_count; i++) {
        if (made->columns[i].kind == BANP_CATEGORY)
            continue;
        BANP_TRY(banp_table_choose_kind(table, made->places.column[i], i < made->schema.input_count,
                                        &made->columns[i].kind, error));
        made->guessed[i] = true;
    }
    for (int i = 0; i < roles->bound_count; i++)
        BANP_TRY(apply_bounds(&roles->bounds[i], made, error));
    return BANP_OK;
}

/* Nothing can be learnt from categories that hardly recur, and they are more likely values in a strange
 * spelling. */
static banp_status check_recurrence(const draft *made, int input, size_t categories, size_t rows,
                                    size_t example, banp_error *error) {
    enum { FEW_CATEGORIES = 20 };
    if (!made->guessed[input] || categories <= FEW_CATEGORIES || 4 * categories <= 3 * rows)
        return BANP_OK;
    char buffer[BANP_TEXT_SIZE];
    int place = made->places.column[input];
    return BANP_FAIL_CELL(made->reading.table, example, place, error,
                          "'%.64s' is not a number, a date or a duration, and as categories the column has "
                          "%zu in %zu rows, too many to learn from. Write its values like 1.5, 2021-03-14 or "
                          "01:30:00, leave it out of the inputs, or insist with --categorical",
                          banp_table_text(made->reading.table, example, place, buffer), categories, rows);
}

/* Numbers an input's categories as they come, in the rows that training keeps. */
static banp_status collect_categories(draft *made, int input, banp_dictionary *seen, banp_error *error) {
    const banp_table *table = made->reading.table;
    const banp_column *column = &made->columns[input];
    int place = made->places.column[input];
    for (int k = 0; k < column->category_count; k++)
        if (banp_dictionary_add(seen, column->categories[k]) < 0)
            return BANP_FAIL_MEMORY(error);
    size_t filled = 0, example = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        if (banp_reading_fate(&made->reading, row) != BANP_ROW_KEPT)
            continue;
        char buffer[BANP_TEXT_SIZE];
        const char *name = banp_category_name(banp_table_text(table, row, place, buffer), buffer);
        size_t known = seen->count;
        ptrdiff_t index = banp_dictionary_add(seen, name);
        if (index < 0)
            return BANP_FAIL_MEMORY(error);
        if (seen->count > known && (seen->count > BANP_MAX_CATEGORIES || strlen(name) > BANP_MAX_NAME))
            return BANP_FAIL_CELL(
                table, row, place, error,
                "'%.64s' is past the limits of %d categories in a column and %d bytes in a name", name,
                BANP_MAX_CATEGORIES, BANP_MAX_NAME);
        made->reading.x[row * (size_t)made->schema.input_count + (size_t)input] = (double)index;
        if (strcmp(name, BANP_BLANK_CATEGORY) != 0 && !filled++)
            example = row;
    }
    return check_recurrence(made, input, seen->count, filled, example, error);
}

/* Renumbers the new categories in sorted order. */
static banp_status sort_categories(draft *made, int input, const banp_dictionary *seen, banp_error *error) {
    banp_column *column = &made->columns[input];
    banp_dictionary *sorted = &made->categories[input];
    size_t *order = banp_dictionary_order(seen, (size_t)column->category_count);
    size_t *ranks = calloc(seen->count + 1, sizeof *ranks);
    bool allocated = order && ranks;
    for (size_t k = 0; allocated && k < seen->count; k++) {
        ranks[order[k]] = k;
        allocated = banp_dictionary_add(sorted, seen->words[order[k]]) >= 0;
    }
    for (size_t row = 0; allocated && row < made->reading.table->row_count; row++) {
        double *value = &made->reading.x[row * (size_t)made->schema.input_count + (size_t)input];
        *value = (double)ranks[(size_t)*value];
    }
    column->categories = (const char *const *)sorted->words;
    column->category_count = (int)sorted->count;
    free(order);
    free(ranks);
    return allocated ? BANP_OK : BANP_FAIL_MEMORY(error);
}

static banp_status read_categories(draft *made, int input, banp_error *error) {
    banp_dictionary seen = {0};
    banp_status status = collect_categories(made, input, &seen, error);
    if (status == BANP_OK)
        status = sort_categories(made, input, &seen, error);
    banp_dictionary_release(&seen);
    return status;
}

/* A column with no value at all is a mistake, and would otherwise show only as "no rows". */
static banp_status check_filled(const draft *made, int index, banp_error *error) {
    const banp_reading *reading = &made->reading;
    int inputs = made->schema.input_count;
    const double *values = index < inputs ? reading->x + index : reading->y + (index - inputs);
    size_t stride = (size_t)(index < inputs ? inputs : made->schema.output_count);
    for (size_t row = 0; row < reading->table->row_count; row++)
        if (!isnan(values[row * stride]))
            return BANP_OK;
    return BANP_FAIL(error, BANP_BAD_DATA, "%s: column '%s' is blank in every row", reading->table->name,
                     made->columns[index].name);
}

static banp_status read_tasks(banp_table *table, const banp_roles *roles, draft *made, banp_data **data,
                              banp_error *error) {
    BANP_TRY(start_draft(roles, made, error));
    BANP_TRY(place_columns(table, made, error));
    if (!table->row_count)
        return BANP_FAIL(error, BANP_BAD_DATA, "%s has no rows", table->name);
    BANP_TRY(roles->from ? check_agreement(roles, error) : choose_kinds(table, roles, made, error));
    BANP_TRY(banp_reading_prepare(&made->reading, roles->group, error));
    BANP_TRY(banp_table_read_numbers(table, &made->schema, &made->places, made->reading.x, made->reading.y,
                                     error));
    for (int i = 0; i < made->schema.input_count + (roles->from ? 0 : made->schema.output_count); i++)
        BANP_TRY(made->columns[i].kind == BANP_CATEGORY ? read_categories(made, i, error)
                                                        : check_filled(made, i, error));
    return banp_reading_gather(&made->reading, data, error);
}

static banp_status check_task_count(const banp_table *table, const banp_data *data, banp_error *error) {
    if (data->task_count == 0)
        return BANP_FAIL(error, BANP_BAD_DATA, "%s has no row with all its inputs and an output",
                         table->name);
    if (data->task_count == 1)
        return BANP_FAIL(
            error, BANP_BAD_DATA,
            "%s has only one task, '%.64s'. Training needs several, because banp learns how tasks "
            "differ from each other, and uses that to predict a new one from a few points. Column "
            "'%s' should name the curve, subject or device of each row",
            table->name, data->names[0], data->schema->task);
    return BANP_OK;
}

banp_status banp_data_fit(banp_table *table, const banp_roles *roles, banp_data **data, banp_error *error) {
    draft made = {
        .reading = {.table = table, .schema = &made.schema, .needs_inputs = true, .for_training = true}};
    *data = NULL;
    banp_status status = read_tasks(table, roles, &made, data, error);
    for (int i = 0; i < made.schema.input_count; i++)
        banp_dictionary_release(&made.categories[i]);
    free(made.categories);
    free(made.columns);
    free(made.reading.x);
    free(made.reading.y);
    if (status == BANP_OK)
        status = check_task_count(table, *data, error);
    if (status == BANP_OK)
        status = banp_data_fit_scaling(*data, roles->from ? BANP_SCALING_KEPT : BANP_SCALING_ROBUST, error);
    return banp_data_keep(data, status);
}

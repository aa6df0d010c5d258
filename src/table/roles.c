/* Reading training tasks: a schema is drafted from the columns' roles and cells, then fitted. */
#include "base/error.h"
#include "table/clock.h"
#include "table/draft.h"
#include "table/events.h"
#include "table/schema.h"

#include <stdlib.h>
#include <string.h>

/* Roles that are given beside an earlier schema must say what it says. */
static banp_status check_agreement(const banp_roles *roles, banp_error *error) {
    const banp_schema *from = roles->from;
    int inputs = 0;
    for (int i = 0; i < from->input_count; i++)
        inputs += !from->inputs[i].auxiliary && !from->inputs[i].derived;
    bool same = (!roles->inputs.count || roles->inputs.count == inputs) &&
                (!roles->outputs.count || roles->outputs.count == from->output_count);
    for (int i = 0; i < roles->inputs.count; i++)
        same &= banp_schema_find_input(from, roles->inputs.names[i]) >= 0;
    for (int j = 0; j < roles->outputs.count; j++)
        same &= banp_schema_find_output(from, roles->outputs.names[j]) >= 0;
    for (int i = 0; i < roles->categorical.count; i++) {
        int index = banp_schema_find_input(from, roles->categorical.names[i]);
        same &= index >= 0 && from->inputs[index].kind == BANP_CATEGORY;
    }
    return same ? BANP_OK
                : BANP_FAIL(error, BANP_BAD_ARGUMENT,
                            "a model that is trained further keeps its inputs, outputs and bounds, and these "
                            "differ from them");
}

static banp_status start_draft(const banp_roles *roles, banp_draft *made, banp_error *error) {
    const banp_schema *from = roles->from;
    int inputs = from ? from->input_count : roles->inputs.count,
        outputs = from ? from->output_count : roles->outputs.count;
    const char *task = roles->task || !from ? roles->task : from->task;
    if (!task)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "training needs the column that names each row's task");
    BANP_TRY(banp_schema_check_counts(inputs, outputs, error));
    size_t room = (size_t)inputs + 2 * (size_t)outputs + BANP_EVENT_COLUMNS + BANP_EFFECT_COUNT;
    made->columns = calloc(room, sizeof *made->columns);
    made->categories = calloc(room, sizeof *made->categories);
    if (!made->columns || !made->categories)
        return BANP_FAIL_MEMORY(error);
    made->schema = (banp_schema){.task = task,
                                 .input_count = inputs,
                                 .output_count = outputs,
                                 .inputs = made->columns,
                                 .outputs = made->columns + inputs,
                                 .group = roles->group || !from ? roles->group : from->group};
    for (int i = 0; i < inputs + outputs; i++) {
        if (from)
            made->columns[i] = *banp_schema_column(from, i);
        else
            made->columns[i] =
                (banp_column){.name = i < inputs ? roles->inputs.names[i] : roles->outputs.names[i - inputs],
                              .may_be_blank = i < inputs && !roles->whole_rows};
    }
    BANP_TRY(banp_draft_apply_events(made, roles, error));
    return banp_draft_apply_likelihoods(made, roles, error);
}

static banp_status place_columns(const banp_table *table, banp_draft *made, banp_error *error) {
    BANP_TRY(banp_table_require(table, made->schema.task, &made->reading.task, error));
    for (int i = 0; i < made->schema.input_count + made->schema.output_count; i++) {
        int *place = &made->places.column[i];
        *place = -1;
        if (made->columns[i].derived)
            continue;
        BANP_TRY(banp_table_require(table, made->columns[i].name, place, error));
        bool repeated = *place == made->reading.task;
        for (int k = 0; k < i; k++)
            repeated |= made->places.column[k] == *place && !made->columns[i].auxiliary;
        if (repeated)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                             "'%s' is named twice among the task, the inputs and the outputs",
                             made->columns[i].name);
    }
    for (int j = 0; j < made->schema.output_count; j++) {
        const char *marks = made->schema.outputs[j].censored;
        if (marks && banp_table_find(table, marks) == made->places.column[made->schema.input_count + j])
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "'%s' cannot mark its own limits", marks);
    }
    return BANP_OK;
}

static banp_status choose_kinds(const banp_table *table, const banp_roles *roles, banp_draft *made,
                                banp_error *error) {
    for (int i = 0; i < roles->categorical.count; i++) {
        int index = banp_schema_find_input(&made->schema, roles->categorical.names[i]);
        if (index < 0 || made->columns[index].auxiliary)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "'%s' is called categorical, but is not an input",
                             roles->categorical.names[i]);
        made->columns[index].kind = BANP_CATEGORY;
    }
    for (int i = 0; i < made->schema.input_count + made->schema.output_count; i++) {
        banp_column *column = &made->columns[i];
        bool output = i >= made->schema.input_count;
        if (output)
            BANP_TRY(banp_draft_find_words(made, i, error));
        if (column->kind == BANP_CATEGORY || column->likelihood != BANP_CONTINUOUS || column->derived)
            continue;
        BANP_TRY(banp_table_choose_kind(table, made->places.column[i], !output && !column->auxiliary,
                                        &column->kind, error));
        made->guessed[i] = true;
        if (column->kind == BANP_DATE)
            banp_clock_fit(table, made->places.column[i], column);
    }
    return BANP_OK;
}

/* Nothing can be learnt from categories that hardly recur, and they are more likely values in a strange
 * spelling. */
static banp_status check_recurrence(const banp_draft *made, int input, size_t categories, size_t rows,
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
static banp_status collect_categories(banp_draft *made, int input, banp_dictionary *seen, banp_error *error) {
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
static banp_status sort_categories(banp_draft *made, int input, const banp_dictionary *seen,
                                   banp_error *error) {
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

static banp_status read_categories(banp_draft *made, int input, banp_error *error) {
    banp_dictionary seen = {0};
    banp_status status = collect_categories(made, input, &seen, error);
    if (status == BANP_OK)
        status = sort_categories(made, input, &seen, error);
    banp_dictionary_release(&seen);
    return status;
}

/* A column with no value at all is a mistake, and would otherwise show only as "no rows". */
static banp_status check_filled(const banp_draft *made, int index, banp_error *error) {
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

static void settle_censored_outputs(banp_draft *made) {
    size_t outputs = (size_t)made->schema.output_count;
    for (size_t entry = 0; entry < made->reading.table->row_count * outputs; entry++)
        if (fabs(made->reading.y[entry]) > 1e300) /* which only a limit is */
            made->columns[(size_t)made->schema.input_count + entry % outputs].settled = true;
}

static banp_status read_tasks(banp_table *table, const banp_roles *roles, banp_draft *made, banp_data **data,
                              banp_error *error) {
    BANP_TRY(start_draft(roles, made, error));
    BANP_TRY(banp_table_join_names(table, made->schema.task, made->schema.group, error));
    BANP_TRY(place_columns(table, made, error));
    if (!table->row_count)
        return BANP_FAIL(error, BANP_BAD_DATA, "%s has no rows", table->name);
    BANP_TRY(roles->from ? check_agreement(roles, error) : choose_kinds(table, roles, made, error));
    const char *group = made->schema.group;
    bool grouped = roles->group || (group && banp_table_find(table, group) >= 0);
    BANP_TRY(banp_reading_prepare(&made->reading, grouped ? group : NULL, error));
    BANP_TRY(banp_table_read_numbers(table, &made->schema, &made->places, made->reading.x, made->reading.y,
                                     error));
    BANP_TRY(banp_events_check(table, &made->schema, &made->places, made->reading.x, made->reading.y, error));
    banp_effects_clear(&made->schema, made->reading.x, table->row_count);
    for (int i = 0; i < made->schema.input_count + (roles->from ? 0 : made->schema.output_count); i++)
        if (made->columns[i].kind == BANP_CATEGORY)
            BANP_TRY(read_categories(made, i, error));
        else if (!banp_input_is_event(&made->schema, i) ||
                 i + 1 == made->schema.events.columns[BANP_EVENT_AMOUNT])
            BANP_TRY(check_filled(made, i, error));
    for (int j = 0; !roles->from && j < made->schema.output_count; j++)
        BANP_TRY(banp_draft_number_values(made, made->schema.input_count + j, error));
    settle_censored_outputs(made);
    return banp_reading_gather(&made->reading, data, error);
}

static banp_status check_task_count(const banp_table *table, const banp_data *data, banp_error *error) {
    if (data->task_count == 0)
        return BANP_FAIL(error, BANP_BAD_DATA, "%s has no row with both an input and an output", table->name);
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
    banp_draft made = {
        .reading = {.table = table, .schema = &made.schema, .needs_inputs = true, .for_training = true}};
    *data = NULL;
    banp_status status = read_tasks(table, roles, &made, data, error);
    for (int i = 0; i < made.schema.input_count + made.schema.output_count; i++)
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

#include "table/data.h"

#include "base/error.h"
#include "table/arrays.h"
#include "table/schema.h"

#include <stdlib.h>
#include <string.h>

banp_status banp_data_allocate(const banp_schema *schema, size_t tasks, size_t rows, banp_data **data,
                               banp_error *error) {
    banp_data *made = *data = calloc(1, sizeof *made);
    if (!made)
        return BANP_FAIL_MEMORY(error);
    made->threads = 1;
    banp_status status = banp_schema_copy(schema, &made->schema, error);
    if (status == BANP_OK) {
        made->offsets = calloc(tasks + 1, sizeof *made->offsets);
        made->x = banp_array_resize(NULL, rows, (size_t)schema->input_count * sizeof *made->x);
        made->y = banp_array_resize(NULL, rows, (size_t)schema->output_count * sizeof *made->y);
        if (!made->offsets || !made->x || !made->y)
            status = BANP_FAIL_MEMORY(error);
    }
    return banp_data_keep(data, status);
}

banp_status banp_data_add_task(banp_data *data, const char *name, size_t rows, banp_error *error) {
    ptrdiff_t index = banp_dictionary_add(&data->lookup, name);
    data->names = data->lookup.words;
    if (index < 0)
        return BANP_FAIL_MEMORY(error);
    if ((size_t)index != data->task_count)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "task '%.255s' is there twice", name);
    data->offsets[index + 1] = data->offsets[index] + rows;
    data->task_count++;
    return BANP_OK;
}

static void spread_constant(double *values, size_t stride, size_t rows) {
    double known = NAN;
    for (size_t row = 0; row < rows && isnan(known); row++)
        known = values[row * stride];
    for (size_t row = 0; row < rows; row++)
        known = values[row * stride] = isnan(values[row * stride]) ? known : values[row * stride];
}

void banp_data_spread_constants(banp_data *data) {
    size_t inputs = (size_t)data->schema->input_count;
    for (size_t t = 0; t < data->task_count; t++)
        for (size_t i = 0; i < inputs; i++)
            if (data->schema->inputs[i].per_task && data->schema->inputs[i].may_be_blank)
                spread_constant(data->x + data->offsets[t] * inputs + i, inputs,
                                data->offsets[t + 1] - data->offsets[t]);
}

banp_status banp_data_keep(banp_data **data, banp_status status) {
    if (status != BANP_OK) {
        banp_data_free(*data);
        *data = NULL;
    }
    return status;
}

void banp_data_free(banp_data *data) {
    if (!data)
        return;
    banp_dictionary_release(&data->lookup);
    banp_dictionary_release(&data->group_names);
    free(data->schema);
    free(data->offsets);
    free(data->x);
    free(data->y);
    free(data->rows);
    free(data->groups);
    free(data->omissions);
    free(data);
}

const banp_schema *banp_data_schema(const banp_data *data) {
    return data->schema;
}

banp_data_counts banp_data_count(const banp_data *data) {
    return (banp_data_counts){.task_count = data->task_count,
                              .group_count = data->groups ? data->group_count : data->task_count,
                              .row_count = data->offsets[data->task_count]};
}

const banp_omission *banp_data_omissions(const banp_data *data, size_t *count) {
    *count = data->omission_count;
    return data->omissions;
}

banp_task banp_data_task(const banp_data *data, size_t task) {
    size_t first = data->offsets[task];
    return (banp_task){.name = data->names[task],
                       .group = data->groups ? data->groups[task] : task,
                       .first = first,
                       .count = data->offsets[task + 1] - first,
                       .x = data->x + first * (size_t)data->schema->input_count,
                       .y = data->y + first * (size_t)data->schema->output_count,
                       .rows = data->rows ? data->rows + first : NULL};
}

ptrdiff_t banp_data_find_task(const banp_data *data, const char *name) {
    return banp_dictionary_find(&data->lookup, name);
}

/* Numbers the subset's groups from 0, in order of appearance. */
static banp_status copy_groups(const banp_data *data, const size_t *tasks, banp_data *subset,
                               banp_error *error) {
    size_t *numbers = calloc(data->group_count + 1, sizeof *numbers); /* 1 + the new number, or 0 */
    subset->groups = calloc(subset->task_count + 1, sizeof *subset->groups);
    bool allocated = numbers && subset->groups;
    for (size_t t = 0; allocated && t < subset->task_count; t++) {
        size_t *number = &numbers[data->groups[tasks[t]]];
        if (!*number)
            *number = ++subset->group_count;
        subset->groups[t] = *number - 1;
    }
    free(numbers);
    return allocated ? BANP_OK : BANP_FAIL_MEMORY(error);
}

static banp_status copy_tasks(const banp_data *data, const size_t *tasks, size_t count, size_t rows,
                              banp_data *subset, banp_error *error) {
    size_t inputs = (size_t)data->schema->input_count, outputs = (size_t)data->schema->output_count;
    if (data->rows && !(subset->rows = calloc(rows + 1, sizeof *subset->rows)))
        return BANP_FAIL_MEMORY(error);
    for (size_t t = 0; t < count; t++) {
        banp_task task = banp_data_task(data, tasks[t]);
        BANP_TRY(banp_data_add_task(subset, task.name, task.count, error));
        memcpy(subset->x + subset->offsets[t] * inputs, task.x, task.count * inputs * sizeof *task.x);
        memcpy(subset->y + subset->offsets[t] * outputs, task.y, task.count * outputs * sizeof *task.y);
        if (task.rows)
            memcpy(subset->rows + subset->offsets[t], task.rows, task.count * sizeof *task.rows);
    }
    return data->groups ? copy_groups(data, tasks, subset, error) : BANP_OK;
}

banp_status banp_data_subset(const banp_data *data, const size_t *tasks, size_t count, bool refit,
                             banp_data **subset, banp_error *error) {
    size_t rows = 0;
    *subset = NULL;
    for (size_t t = 0; t < count; t++) {
        if (tasks[t] >= data->task_count)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "there is no task %zu among %zu", tasks[t],
                             data->task_count);
        rows += banp_data_task(data, tasks[t]).count;
    }
    BANP_TRY(banp_data_allocate(data->schema, count, rows, subset, error));
    banp_status status = copy_tasks(data, tasks, count, rows, *subset, error);
    if (status == BANP_OK && refit)
        status = banp_data_fit_scaling(*subset, data->rows ? BANP_SCALING_ROBUST : BANP_SCALING_PLAIN, error);
    return banp_data_keep(subset, status);
}

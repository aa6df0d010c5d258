#include "table/gather.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "table/arrays.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TASKS_AT_ONCE = 16 };
static const uint32_t left_out = UINT32_MAX;

/* The task of every row, with tasks numbered in order of appearance. */
typedef struct census {
    banp_dictionary names;
    uint32_t *tasks;
    size_t fates[3];
} census;

banp_status banp_reading_prepare(banp_reading *reading, const char *group, banp_error *error) {
    reading->group = -1;
    if (group)
        BANP_TRY(banp_table_require(reading->table, group, &reading->group, error));
    size_t rows = reading->table->row_count;
    reading->x = banp_array_resize(NULL, rows, (size_t)reading->schema->input_count * sizeof *reading->x);
    reading->y = banp_array_resize(NULL, rows, (size_t)reading->schema->output_count * sizeof *reading->y);
    return reading->x && reading->y ? BANP_OK : BANP_FAIL_MEMORY(error);
}

static banp_status take_census(const banp_reading *reading, census *found, banp_error *error) {
    const banp_table *table = reading->table;
    const double *numbers = reading->task >= 0 ? table->columns[reading->task].numbers : NULL;
    found->tasks = banp_array_resize(NULL, table->row_count, sizeof *found->tasks);
    if (!found->tasks)
        return BANP_FAIL_MEMORY(error);
    ptrdiff_t task = -1; /* of the last row kept, which the next is likely to share */
    for (size_t row = 0, last = 0; row < table->row_count; row++) {
        banp_row_fate fate = banp_reading_fate(reading, row);
        found->fates[fate]++;
        found->tasks[row] = left_out;
        if (fate != BANP_ROW_KEPT)
            continue;
        if (task < 0 || !numbers || numbers[row] != numbers[last]) {
            char buffer[BANP_TEXT_SIZE];
            const char *name = reading->task >= 0 ? banp_table_text(table, row, reading->task, buffer) : "";
            if (reading->task >= 0 && !*name)
                return BANP_FAIL_CELL(table, row, reading->task, error,
                                      "blank, but every row must name its task");
            if ((task < 0 || strcmp(name, found->names.words[task]) != 0) &&
                (task = banp_dictionary_add(&found->names, name)) < 0)
                return BANP_FAIL_MEMORY(error);
        }
        found->tasks[row] = (uint32_t)task;
        last = row;
    }
    return BANP_OK;
}

/* Adds the tasks, and lists each one's rows in data->rows. */
static banp_status place_rows(const banp_reading *reading, const census *found, banp_data *data,
                              banp_error *error) {
    size_t rows = reading->table->row_count, tasks = found->names.count;
    size_t *next = calloc(tasks + 1, sizeof *next); /* a task's size, then where its next row goes */
    size_t *order = banp_dictionary_order(&found->names, reading->for_training ? 0 : tasks);
    data->rows = banp_array_resize(NULL, found->fates[BANP_ROW_KEPT], sizeof *data->rows);
    banp_status status = next && order && data->rows ? BANP_OK : BANP_FAIL_MEMORY(error);
    for (size_t row = 0; status == BANP_OK && row < rows; row++)
        if (found->tasks[row] != left_out)
            next[found->tasks[row]]++;
    for (size_t t = 0; status == BANP_OK && t < tasks; t++) {
        status = banp_data_add_task(data, found->names.words[order[t]], next[order[t]], error);
        next[order[t]] = data->offsets[t];
    }
    for (size_t row = 0; status == BANP_OK && row < rows; row++)
        if (found->tasks[row] != left_out)
            data->rows[next[found->tasks[row]]++] = row;
    free(next);
    free(order);
    return status;
}

static void copy_rows(const double *values, int width, const size_t *rows, size_t count, double *out) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < (size_t)width; j++)
            *out++ = values[rows[i] * (size_t)width + j];
}

typedef struct copying {
    const banp_reading *reading;
    banp_data *data;
} copying;

static banp_status copy_tasks(const void *user, size_t part, banp_worker *worker, banp_error *error) {
    (void)worker;
    const banp_reading *reading = ((const copying *)user)->reading;
    banp_data *data = ((const copying *)user)->data;
    size_t begin = part * TASKS_AT_ONCE, end = BANP_MIN(begin + TASKS_AT_ONCE, data->task_count);
    int inputs = data->schema->input_count, outputs = data->schema->output_count;
    size_t longest = 0;
    for (size_t t = begin; reading->for_training && t < end; t++)
        longest = BANP_MAX(longest, data->offsets[t + 1] - data->offsets[t]);
    banp_keyed_row *room = banp_array_resize(NULL, 2 * longest, sizeof *room);
    if (!room)
        return BANP_FAIL_MEMORY(error);
    for (size_t t = begin; t < end; t++) {
        size_t first = data->offsets[t], count = data->offsets[t + 1] - first, *rows = data->rows + first;
        if (reading->for_training)
            banp_reading_sort(reading, rows, count, room);
        copy_rows(reading->x, inputs, rows, count, data->x + first * (size_t)inputs);
        copy_rows(reading->y, outputs, rows, count, data->y + first * (size_t)outputs);
    }
    free(room);
    return BANP_OK;
}

static banp_status find_group(const banp_reading *reading, banp_task task, banp_dictionary *names,
                              size_t *group, banp_error *error) {
    char first_buffer[BANP_TEXT_SIZE], buffer[BANP_TEXT_SIZE];
    const char *first = banp_table_text(reading->table, task.rows[0], reading->group, first_buffer);
    for (size_t i = 0; i < task.count; i++) {
        const char *name = banp_table_text(reading->table, task.rows[i], reading->group, buffer);
        if (!*name && !reading->loners)
            return BANP_FAIL_CELL(reading->table, task.rows[i], reading->group, error,
                                  "blank, but every row must name its group");
        if (strcmp(name, first) != 0)
            return BANP_FAIL_CELL(reading->table, task.rows[i], reading->group, error,
                                  "task '%.64s' is in two groups, '%.64s' and '%.64s'", task.name, first,
                                  name);
    }
    if (!*first) /* no cell begins with a space */
        (void)snprintf(buffer, sizeof buffer, " %zu", task.first);
    ptrdiff_t index = banp_dictionary_add(names, *first ? first : buffer);
    *group = (size_t)index;
    return index < 0 ? BANP_FAIL_MEMORY(error) : BANP_OK;
}

static banp_status find_groups(const banp_reading *reading, banp_data *data, banp_error *error) {
    data->groups = calloc(data->task_count + 1, sizeof *data->groups);
    banp_status status = data->groups ? BANP_OK : BANP_FAIL_MEMORY(error);
    for (size_t t = 0; t < data->task_count && status == BANP_OK; t++)
        status = find_group(reading, banp_data_task(data, t), &data->group_names, &data->groups[t], error);
    data->group_count = data->group_names.count;
    return status;
}

static banp_status fill(const banp_reading *reading, census *found, banp_data **made, banp_error *error) {
    const banp_schema *schema = reading->schema;
    BANP_TRY(take_census(reading, found, error));
    BANP_TRY(banp_data_allocate(schema, found->names.count, found->fates[BANP_ROW_KEPT], made, error));
    banp_data *data = *made;
    data->threads = reading->table->threads;
    if (found->fates[BANP_ROW_KEPT] < reading->table->row_count)
        BANP_TRY(banp_reading_list_omissions(reading, data, error));
    BANP_TRY(place_rows(reading, found, data, error));
    size_t cells = found->fates[BANP_ROW_KEPT] * (size_t)(schema->input_count + schema->output_count);
    BANP_TRY(banp_parallel_for(banp_threads_for_cells(data->threads, cells), copy_tasks,
                               &(copying){reading, data}, data->task_count / TASKS_AT_ONCE + 1, error));
    return reading->group >= 0 ? find_groups(reading, data, error) : BANP_OK;
}

banp_status banp_reading_gather(const banp_reading *reading, banp_data **data, banp_error *error) {
    census found = {0};
    *data = NULL;
    banp_status status = fill(reading, &found, data, error);
    banp_dictionary_release(&found.names);
    free(found.tasks);
    return banp_data_keep(data, status);
}

#include "train/tasks.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "models/points.h"

#include <stdlib.h>

size_t banp_task_standardise(const banp_schema *schema, banp_raw_task task, int along, banp_sort_key *keys,
                             float *x, float *y) {
    size_t inputs = (size_t)schema->input_count, outputs = (size_t)schema->output_count, kept = 0;
    for (size_t row = 0; row < task.rows; row++)
        if (banp_blank_count(task.y + row * outputs, schema->output_count) < schema->output_count &&
            (along < 0 || !isnan(task.x[row * inputs + along])))
            keys[kept++] = (banp_sort_key){along < 0 ? 0 : task.x[row * inputs + along], row};
    if (along >= 0)
        banp_sort_keys(keys, kept);
    /* Runs of neighbouring rows are encoded in one call. */
    for (size_t first = 0, end = 1; first < kept; first = end++) {
        while (end < kept && keys[end].row == keys[end - 1].row + 1)
            end++;
        size_t row = keys[first].row;
        banp_schema_encode_inputs(schema, task.x + row * inputs, end - first,
                                  x + first * schema->feature_count);
        banp_schema_encode_outputs(schema, task.y + row * outputs, end - first, y + first * outputs);
    }
    return kept;
}

static void standardise_all(const banp_data *data, int along, banp_sort_key *keys, banp_tasks *tasks) {
    const banp_schema *schema = data->schema;
    for (size_t origin = 0; origin < data->task_count; origin++) {
        size_t from = data->offsets[origin], to = tasks->offsets[tasks->count];
        banp_raw_task task = {data->x + from * schema->input_count, data->y + from * schema->output_count,
                              data->offsets[origin + 1] - from};
        size_t kept = banp_task_standardise(schema, task, along, keys, tasks->x + to * schema->feature_count,
                                            tasks->y + to * schema->output_count);
        if (kept == 0)
            continue;
        tasks->origins[tasks->count++] = origin;
        tasks->offsets[tasks->count] = to + kept;
        tasks->longest = BANP_MAX(tasks->longest, kept);
    }
}

banp_status banp_tasks_create(const banp_data *data, int along, banp_tasks *tasks, banp_error *error) {
    size_t rows = data->offsets[data->task_count], longest = 0;
    for (size_t task = 0; task < data->task_count; task++)
        longest = BANP_MAX(longest, data->offsets[task + 1] - data->offsets[task]);
    *tasks = (banp_tasks){
        .offsets = banp_allocate(data->task_count + 1, sizeof(size_t)),
        .origins = banp_allocate(data->task_count, sizeof(size_t)),
        .x = banp_allocate(rows, sizeof(float) * (size_t)data->schema->feature_count),
        .y = banp_allocate(rows, sizeof(float) * (size_t)data->schema->output_count),
    };
    banp_sort_key *keys = banp_allocate(longest, sizeof *keys);
    bool allocated = tasks->offsets && tasks->origins && tasks->x && tasks->y && keys;
    if (allocated)
        standardise_all(data, along, keys, tasks);
    free(keys);
    return allocated ? BANP_OK : BANP_FAIL_MEMORY(error);
}

void banp_tasks_free(banp_tasks *tasks) {
    free(tasks->offsets);
    free(tasks->origins);
    free(tasks->x);
    free(tasks->y);
}

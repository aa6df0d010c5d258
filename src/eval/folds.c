#include "eval/folds.h"

#include "base/error.h"
#include "likelihood/special.h"
#include "table/schema.h"

#include <stdlib.h>

/* An output's greatest reading in tasks[count], or in all for NULL; infinite if any is not a count. */
static double greatest_count(const banp_data *data, int output, const size_t *tasks, size_t count) {
    double greatest = 0;
    for (size_t t = 0; t < count; t++) {
        banp_task task = banp_data_task(data, tasks ? tasks[t] : t);
        for (size_t row = 0; row < task.count; row++) {
            double y = task.y[row * (size_t)data->schema->output_count + (size_t)output];
            greatest = fmax(greatest, isnan(y) || banp_is_count(y) ? y : INFINITY);
        }
    }
    return greatest;
}

/* A fold may not choose a likelihood that makes an error of a reading that it will be scored on. */
static void reopen(const banp_data *data, int output, const size_t *tasks, size_t count,
                   banp_column *column) {
    if (column->transform == BANP_ASINH) {
        column->transform = BANP_UNBOUNDED;
        column->ceiling = column->margin = 0;
    }
    if (column->settled || column->companion || column->likelihood == BANP_BINARY)
        return;
    double greatest = greatest_count(data, output, NULL, data->task_count);
    column->settled = isinf(greatest) || (greatest > 1 && greatest_count(data, output, tasks, count) <= 1);
    column->likelihood = column->settled && isfinite(greatest) ? BANP_COUNTS : BANP_CONTINUOUS;
}

banp_status banp_fold_tasks(const banp_data *data, const size_t *tasks, size_t count, banp_data **subset,
                            banp_error *error) {
    banp_data view = *data;
    BANP_TRY(banp_schema_copy(data->schema, &view.schema, error));
    for (int j = 0; j < view.schema->output_count; j++)
        reopen(data, j, tasks, count, &banp_schema_columns(view.schema)[view.schema->input_count + j]);
    banp_status status = banp_data_subset(&view, tasks, count, true, subset, error);
    free(view.schema);
    return status;
}

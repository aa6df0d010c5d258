/* A data set drawn from a generator. */
#include "base/error.h"
#include "base/random.h"
#include "table/data.h"
#include "table/notation.h"
#include "table/schema.h"

#include <stdio.h>
#include <stdlib.h>

typedef char short_name[16];

static void name_columns(banp_column *columns, short_name *names, int count, char letter) {
    for (int i = 0; i < count; i++) {
        (void)snprintf(names[i], sizeof names[i], "%c%.0d", letter, count > 1 ? i + 1 : 0);
        columns[i].name = names[i];
    }
}

static banp_status allocate(const banp_generator *generator, size_t tasks, size_t rows, banp_data **data,
                            banp_error *error) {
    int inputs = generator->input_count, outputs = generator->output_count;
    BANP_TRY(banp_schema_check_counts(inputs, outputs, error));
    size_t count = (size_t)inputs + (size_t)outputs;
    banp_column *columns = calloc(count, sizeof *columns + sizeof(short_name));
    if (!columns)
        return BANP_FAIL_MEMORY(error);
    short_name *names = (short_name *)(columns + count);
    name_columns(columns, names, inputs, 'x');
    name_columns(columns + inputs, names + inputs, outputs, 'y');
    banp_schema schema = {.task = "task",
                          .input_count = inputs,
                          .output_count = outputs,
                          .inputs = columns,
                          .outputs = columns + inputs};
    banp_status status = banp_data_allocate(&schema, tasks, rows, data, error);
    free(columns);
    return status;
}

static banp_status draw_task(const banp_generator *generator, int points, uint64_t seed, banp_data *data,
                             banp_error *error) {
    size_t task = data->task_count;
    size_t inputs = (size_t)points * (size_t)generator->input_count,
           outputs = (size_t)points * (size_t)generator->output_count;
    double *x = data->x + task * inputs, *y = data->y + task * outputs;
    if (!generator->draw(generator->user, banp_seed_split(seed, task), points, x, y))
        return BANP_FAIL(error, BANP_STOPPED, "the generator stopped at task %zu", task);
    bool sound = true;
    for (size_t i = 0; i < inputs; i++)
        sound &= isfinite(x[i]) != 0;
    for (size_t i = 0; i < outputs; i++)
        sound &= !isinf(y[i]);
    if (!sound)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "the generator's task %zu has an input that is not finite, or an infinite output",
                         task);
    char name[BANP_TEXT_SIZE];
    banp_number_format((double)task, 0, name);
    return banp_data_add_task(data, name, (size_t)points, error);
}

banp_status banp_data_generate(const banp_generator *generator, size_t tasks, int points, uint64_t seed,
                               banp_data **data, banp_error *error) {
    *data = NULL;
    if (!generator->draw || tasks < 1 || points < 1 || tasks > PTRDIFF_MAX / (size_t)points)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "cannot generate %zu tasks of %d points%s", tasks, points,
                         generator->draw ? "" : " without a draw function");
    BANP_TRY(allocate(generator, tasks, tasks * (size_t)points, data, error));
    banp_status status = BANP_OK;
    for (size_t t = 0; t < tasks && status == BANP_OK; t++)
        status = draw_task(generator, points, seed, *data, error);
    if (status == BANP_OK)
        status = banp_data_fit_scaling(*data, BANP_SCALING_PLAIN, error);
    return banp_data_keep(data, status);
}

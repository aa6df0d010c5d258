#include "banp/explain.h"
#include "input.h"
#include "output.h"

#include <math.h>

/* `results` is [2, rows of the data]: weights, then information. A row that the data left out gets blanks. */
static banp_status put_rows(const arguments *args, output *out, const banp_table *table,
                            const banp_data *data, const double *results, banp_error *error) {
    banp_data_counts counts = banp_data_count(data);
    size_t rows = banp_table_row_count(table);
    const double **found = command_allocate(args, rows + 1, sizeof(double *));
    if (!found)
        return FAIL_MEMORY(error);
    for (size_t t = 0; t < counts.task_count; t++) {
        banp_task task = banp_data_task(data, t);
        for (size_t i = 0; i < task.count; i++)
            found[task.rows[i]] = results + task.first + i;
    }
    csv_put_header(out, table);
    bool taken = banp_table_find(table, "weight") >= 0 || banp_table_find(table, "information") >= 0;
    csv_put_name(out, taken ? "aggregation_" : "", "weight");
    csv_put_name(out, "information", taken ? "_nats" : "");
    csv_end_row(out);
    for (size_t row = 0; row < rows; row++) {
        csv_put_row(out, table, row);
        for (size_t k = 0; k < 2; k++) {
            double value = found[row] ? found[row][k * counts.row_count] : NAN;
            csv_put_rounded(out, value, value);
        }
        csv_end_row(out);
    }
    if (counts.row_count < rows)
        note(args, "%zu rows lack an input or all outputs, and did not count", rows - counts.row_count);
    return BANP_OK;
}

static banp_status explain_table(const arguments *args, const banp_model *model, banp_table *table,
                                 banp_error *error) {
    double *results = command_allocate(args, banp_table_row_count(table) + 1, 2 * sizeof *results);
    if (!results)
        return FAIL_MEMORY(error);
    banp_data *data = NULL;
    TRY(banp_data_read(table, banp_model_schema(model), BANP_CONTEXT, NULL, &data, error));
    banp_contexts contexts = banp_contexts_of(data);
    output *out = NULL;
    banp_status status = output_open(args, &out, error);
    if (status == BANP_OK)
        status = banp_explain(model, &contexts, args->threads, results,
                              results + banp_data_count(data).row_count, error);
    if (status == BANP_OK)
        status = put_rows(args, out, table, data, results, error);
    banp_data_free(data);
    return output_close(out, status, error);
}

static banp_status explain_file(const arguments *args, const banp_model *model, const char *path,
                                banp_error *error) {
    csv_request request;
    TRY(csv_request_schema(args, banp_model_schema(model), BANP_CONTEXT, NULL, &request, error));
    request.others = true;
    csv_reader *reader = NULL;
    TRY(csv_open(args, path, &request, &reader, error));
    banp_status status = csv_read(reader, SIZE_MAX, error);
    if (status == BANP_OK)
        status = explain_table(args, model, csv_table(reader), error);
    csv_close(reader);
    return status;
}

static banp_status run(const arguments *args, banp_error *error) {
    const char *path;
    TRY(option_required(args, "context", &path, error));
    banp_model *model = NULL;
    TRY(banp_model_load(args->operands[0], &model, error));
    banp_status status = explain_file(args, model, path, error);
    banp_model_free(model);
    return status;
}

static const option options[] = {
    {"context", "FILE", "the known rows of one or several tasks"},
    {0},
};

const command command_explain = {
    .name = "explain",
    .summary = "say how much each context row counted",
    .usage = "MODEL --context FILE",
    .description =
        "Writes the rows with two more columns. weight is the row's share, from 0 to 1, of what the\n"
        "model believes of its task. information is what the row adds to the task's other rows, in\n"
        "nats. Where the table has either name, they are aggregation_weight and information_nats.",
    .examples = "banp explain model.safetensors --context new-cell.csv",
    .options = options,
    .shared = TAKES_OUTPUT | TAKES_TABLES | TAKES_THREADS | TAKES_QUIET,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

#include "inquiry.h"

#include "banp/curve.h"

#include <math.h>
#include <string.h>

static banp_status begin_inquiry(inquiry *asked, banp_error *error) {
    const arguments *args = asked->args;
    TRY(banp_model_load(args->operands[0], &asked->model, error));
    asked->schema = banp_model_schema(asked->model);
    if (option_given(args, "context"))
        TRY(load_data(args, option_text(args, "context"), asked->schema, BANP_CONTEXT, NULL, &asked->context,
                      error));
    TRY(banp_inquiry_create(asked->model, asked->context, args->threads, &asked->pairing, error));
    return output_open(args, &asked->out, error);
}

static void note_counts(const inquiry *asked) {
    banp_inquiry_counts counts = banp_inquiry_count(asked->pairing);
    size_t tasks = asked->streaming ? 0 : counts.unknown_tasks;
    size_t blank = counts.blank_rows + asked->blank_rows, far = counts.far_rows + asked->far_rows;
    if (tasks > 0)
        warn("%zu %s no rows in the context, and got the prior", tasks,
             tasks == 1 ? "task has" : "tasks have");
    if (blank > 0)
        warn("%zu %s a blank input that no context fills, and got no answer", blank,
             blank == 1 ? "row has" : "rows have");
    if (far > 0)
        warn("%zu %s far from the training inputs; predict --alarms marks such rows", far,
             far == 1 ? "row is" : "rows are");
}

banp_status inquire(const arguments *args, banp_status (*work)(inquiry *asked, banp_error *error),
                    banp_error *error) {
    inquiry asked = {.args = args, .task_column = -1};
    banp_status status = begin_inquiry(&asked, error);
    status = status ? status : work(&asked, error);
    status = output_close(asked.out, status, error);
    if (status == BANP_OK)
        note_counts(&asked);
    banp_inquiry_free(asked.pairing);
    banp_free(asked.grid);
    csv_close(asked.reader);
    banp_data_free(asked.context);
    banp_model_free(asked.model);
    return status;
}

static banp_status find_sources(inquiry *asked, banp_error *error) {
    const banp_schema *schema = asked->schema;
    const banp_table *table = csv_table(asked->reader);
    asked->sources =
        command_allocate(asked->args, (size_t)banp_table_column_count(table), sizeof *asked->sources);
    if (!asked->sources)
        return FAIL_MEMORY(error);
    for (int column = 0; column < banp_table_column_count(table); column++)
        asked->sources[column] = -1;
    for (int i = 0; i < schema->input_count + schema->output_count; i++) {
        const banp_column *own =
            i < schema->input_count ? &schema->inputs[i] : &schema->outputs[i - schema->input_count];
        int column = banp_table_find(table, own->name);
        if (column >= 0 && own->kind == BANP_NUMBER)
            asked->sources[column] = i;
    }
    return BANP_OK;
}

banp_status open_points(inquiry *asked, const char *path, banp_error *error) {
    const char *context = option_text(asked->args, "context");
    if (context && strcmp(context, "-") == 0 && strcmp(path, "-") == 0)
        return FAIL_USAGE(error, "the context and the points cannot both come from standard input");
    csv_request request;
    TRY(csv_request_schema(asked->args, asked->schema, BANP_QUERY, NULL, &request, error));
    request.live = asked->streaming;
    TRY(csv_open(asked->args, path, &request, &asked->reader, error));
    asked->task_column = banp_table_find(csv_table(asked->reader), asked->schema->task);
    return find_sources(asked, error);
}

banp_status check_points(const arguments *args, const char *flag, banp_error *error) {
    if (option_given(args, flag) == option_given(args, "grid"))
        return FAIL_USAGE(error, "give the points with either --%s or --grid", flag);
    return BANP_OK;
}

banp_status begin_walk(inquiry *asked, const char *flag, banp_error *error) {
    TRY(check_points(asked->args, flag, error));
    if (option_given(asked->args, flag)) {
        TRY(open_points(asked, option_text(asked->args, flag), error));
        TRY(csv_read(asked->reader, SIZE_MAX, error));
        return banp_inquiry_begin_table(asked->pairing, csv_table(asked->reader), error);
    }
    banp_names axes = {0};
    size_t rows = 0;
    TRY(option_names(asked->args, "grid", &axes, error));
    TRY(banp_grid_make(asked->schema, axes.names, axes.count, &asked->grid, &rows, error));
    return banp_inquiry_begin_points(asked->pairing, asked->grid, rows, error);
}

banp_status visit_tasks(inquiry *asked, task_visit visit, void *user, banp_error *error) {
    for (;;) {
        banp_task_points points;
        bool found = false;
        TRY(banp_inquiry_next(asked->pairing, &points, &found, error));
        if (!found)
            return BANP_OK;
        TRY(visit(asked, &points, user, error));
    }
}

void put_file_row(const inquiry *asked, size_t row, const double *x, const double *y) {
    const banp_table *table = csv_table(asked->reader);
    int inputs = asked->schema->input_count;
    for (int column = 0, count = banp_table_column_count(table); column < count; column++) {
        char buffer[BANP_TEXT_SIZE];
        const char *text = banp_table_text(table, row, column, buffer);
        int source = asked->sources[column];
        double value = source < 0        ? NAN
                       : source < inputs ? x[source]
                       : y               ? y[source - inputs]
                                         : NAN,
               spelt = 0;
        if (isnan(value) || !*text || (banp_number_parse(text, &spelt) && spelt == value))
            csv_put_text(asked->out, text);
        else
            csv_put_number(asked->out, value);
    }
}

void put_task_header(const inquiry *asked) {
    if (asked->task_column >= 0 || banp_inquiry_has_names(asked->pairing))
        csv_put_text(asked->out, asked->schema->task);
}

void put_task(const inquiry *asked, const banp_task_points *points) {
    if (asked->task_column >= 0 || banp_inquiry_has_names(asked->pairing))
        csv_put_text(asked->out, points->name);
}

void put_point_header(const inquiry *asked) {
    if (asked->task_column < 0)
        put_task_header(asked);
    if (asked->reader)
        csv_put_header(asked->out, csv_table(asked->reader));
    for (int i = 0; !asked->reader && i < asked->schema->input_count; i++)
        csv_put_text(asked->out, asked->schema->inputs[i].name);
}

void put_point(const inquiry *asked, const banp_task_points *points, size_t point) {
    const banp_schema *schema = asked->schema;
    const double *x = points->x + point * (size_t)schema->input_count;
    if (asked->task_column < 0)
        put_task(asked, points);
    if (asked->reader)
        put_file_row(asked, points->rows[point], x, NULL);
    for (int i = 0; !asked->reader && i < schema->input_count; i++)
        csv_put_value(asked->out, &schema->inputs[i], x[i]);
}

#include "inquiry.h"

#include "banp/curve.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static banp_status begin_inquiry(inquiry *asked, banp_error *error) {
    const arguments *args = asked->args;
    TRY(banp_model_load(args->operands[0], &asked->model, error));
    asked->schema = banp_model_schema(asked->model);
    if (option_given(args, "context"))
        TRY(load_data(args, option_text(args, "context"), asked->schema, BANP_CONTEXT, NULL, &asked->context,
                      error));
    asked->contexts = banp_contexts_of(asked->context);
    TRY(banp_predictor_create(asked->model, &asked->contexts, args->threads, &asked->predictor, error));
    return output_open(args, &asked->out, error);
}

static void note_counts(const inquiry *asked) {
    size_t tasks = asked->unknown_tasks, blank = asked->blank_rows, far = asked->far_rows;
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

static int compare_task_names(const void *left, const void *right) {
    return strcmp(left, right);
}

banp_status inquire(const arguments *args, banp_status (*work)(inquiry *asked, banp_error *error),
                    banp_error *error) {
    inquiry asked = {.args = args, .task_column = -1};
    banp_status status = begin_inquiry(&asked, error);
    status = status ? status : work(&asked, error);
    status = output_close(asked.out, status, error);
    if (status == BANP_OK)
        note_counts(&asked);
    tdestroy(asked.names_without_context, free);
    banp_free(asked.made_grid);
    banp_posterior_free(asked.posterior);
    csv_close(asked.reader);
    banp_predictor_free(asked.predictor);
    banp_data_free(asked.context);
    banp_model_free(asked.model);
    return status;
}

banp_status open_points_file(inquiry *asked, const char *path, bool live, banp_error *error) {
    const char *context = option_text(asked->args, "context");
    if (context && strcmp(context, "-") == 0 && strcmp(path, "-") == 0)
        return FAIL_USAGE(error, "the context and the points cannot both come from standard input");
    csv_request request;
    TRY(csv_request_schema(asked->args, asked->schema, BANP_QUERY, NULL, &request, error));
    request.live = live;
    TRY(csv_open(asked->args, path, &request, &asked->reader, error));
    asked->task_column = banp_table_find(csv_table(asked->reader), asked->schema->task);
    return BANP_OK;
}

banp_status open_points(inquiry *asked, const char *flag, banp_error *error) {
    if (option_given(asked->args, flag) == option_given(asked->args, "grid"))
        return FAIL_USAGE(error, "give the points with either --%s or --grid", flag);
    if (option_given(asked->args, flag))
        return open_points_file(asked, option_text(asked->args, flag), false, error);
    banp_names axes = {0};
    TRY(option_names(asked->args, "grid", &axes, error));
    TRY(banp_grid_make(asked->schema, axes.names, axes.count, &asked->made_grid, &asked->grid_rows, error));
    asked->grid = asked->made_grid;
    return BANP_OK;
}

static bool context_has_names(const inquiry *asked) {
    return asked->contexts.task_count > 1 ||
           (asked->contexts.task_count == 1 && banp_data_task(asked->context, 0).name[0] != '\0');
}

static banp_status count_unknown(inquiry *asked, const char *name, size_t *count, banp_error *error) {
    if (tfind(name, &asked->names_without_context, compare_task_names))
        return BANP_OK;
    char *copy = strdup(name);
    if (!copy || !tsearch(copy, &asked->names_without_context, compare_task_names)) {
        free(copy);
        return FAIL_MEMORY(error);
    }
    ++*count;
    return BANP_OK;
}

banp_status find_context(inquiry *asked, const char *name, size_t *task, banp_error *error) {
    *task = BANP_NO_TASK;
    if (!asked->context)
        return BANP_OK;
    ptrdiff_t found = banp_data_find_task(asked->context, name);
    if (asked->task_column < 0 && asked->contexts.task_count > 1)
        return FAIL(error, BANP_BAD_DATA,
                    "%s has no column '%s' to say which of the context's %zu tasks it asks about",
                    banp_table_name(csv_table(asked->reader)), asked->schema->task,
                    asked->contexts.task_count);
    if (found >= 0 || (asked->task_column < 0 && asked->contexts.task_count == 1)) {
        *task = found >= 0 ? (size_t)found : 0;
        return BANP_OK;
    }
    if (context_has_names(asked) || asked->contexts.task_count == 0)
        return count_unknown(asked, name, &asked->unknown_tasks, error);
    /* A context with no task column is that of the only task asked about. */
    size_t others = 0;
    bool first = asked->names_without_context == NULL;
    TRY(count_unknown(asked, name, &others, error));
    *task = 0;
    if (first || others == 0)
        return BANP_OK;
    return FAIL(error, BANP_BAD_DATA, "%s has no column '%s', so it is one task, but several are asked about",
                option_text(asked->args, "context"), asked->schema->task);
}

/* Copies a task's points, fills them from its context, and leaves out those that keep a blank. */
static banp_status visit_filled(inquiry *asked, task_points points, task_visit visit, void *user,
                                banp_error *error) {
    size_t inputs = (size_t)asked->schema->input_count, kept = 0;
    double *x = calloc(points.count + 1, inputs * sizeof *x);
    size_t *rows = calloc(points.count + 1, sizeof *rows);
    for (size_t i = 0; x && rows && i < points.count; i++) {
        memcpy(x + kept * inputs, points.x + i * inputs, inputs * sizeof *x);
        rows[kept] = points.rows ? points.rows[i] : i;
        kept += banp_contexts_fill(&asked->contexts, asked->schema, points.task, x + kept * inputs, 1) == 0;
    }
    asked->blank_rows += points.count - kept;
    banp_status status = x && rows ? BANP_OK : FAIL_MEMORY(error);
    for (size_t i = 0;
         status == BANP_OK && kept == 0 && points.count > 0 && asked->task_column < 0 && i < inputs; i++)
        if (isnan(x[i]))
            status = FAIL(error, BANP_BAD_DATA, "the points have no value of '%s', and no context gives one",
                          asked->schema->inputs[i].name);
    if (status == BANP_OK && kept > 0)
        status = visit(asked, &(task_points){points.name, points.task, x, rows, kept}, user, error);
    free(x);
    free(rows);
    return status;
}

static banp_status visit_every_context(inquiry *asked, task_points points, task_visit visit, void *user,
                                       banp_error *error) {
    if (asked->contexts.task_count == 0)
        return visit_filled(asked, points, visit, user, error);
    for (points.task = 0; points.task < asked->contexts.task_count; points.task++) {
        points.name = banp_data_task(asked->context, points.task).name;
        TRY(visit_filled(asked, points, visit, user, error));
    }
    return BANP_OK;
}

static banp_status visit_queries(inquiry *asked, const banp_data *queries, task_visit visit, void *user,
                                 banp_error *error) {
    for (size_t t = 0; t < banp_data_count(queries).task_count; t++) {
        banp_task query = banp_data_task(queries, t);
        task_points points = {query.name, BANP_NO_TASK, query.x, query.rows, query.count};
        if (asked->task_column < 0)
            return visit_every_context(asked, points, visit, user, error);
        TRY(find_context(asked, query.name, &points.task, error));
        TRY(visit_filled(asked, points, visit, user, error));
    }
    return BANP_OK;
}

banp_status visit_tasks(inquiry *asked, task_visit visit, void *user, banp_error *error) {
    if (!asked->reader)
        return visit_every_context(
            asked, (task_points){"", BANP_NO_TASK, asked->grid, NULL, asked->grid_rows}, visit, user, error);
    banp_data *queries = NULL;
    TRY(csv_read(asked->reader, SIZE_MAX, error));
    TRY(banp_data_read(csv_table(asked->reader), asked->schema, BANP_QUERY, NULL, &queries, error));
    banp_status status = visit_queries(asked, queries, visit, user, error);
    banp_data_free(queries);
    return status;
}

banp_status condition_on(inquiry *asked, const task_points *points, banp_error *error) {
    if (!asked->posterior)
        TRY(banp_posterior_create(asked->model, &asked->posterior, error));
    asked->far_rows += banp_model_count_far(asked->model, points->x, points->count);
    return banp_predictor_condition(asked->predictor, points->task, asked->posterior, error);
}

void put_task_header(const inquiry *asked) {
    if (asked->task_column >= 0 || context_has_names(asked))
        csv_put_text(asked->out, asked->schema->task);
}

void put_task(const inquiry *asked, const task_points *points) {
    if (asked->task_column >= 0 || context_has_names(asked))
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

void put_point(const inquiry *asked, const task_points *points, size_t point) {
    const banp_schema *schema = asked->schema;
    if (asked->task_column < 0)
        put_task(asked, points);
    if (asked->reader)
        csv_put_row(asked->out, csv_table(asked->reader), points->rows[point]);
    for (int i = 0; !asked->reader && i < schema->input_count; i++)
        csv_put_value(asked->out, &schema->inputs[i],
                      points->x[point * (size_t)schema->input_count + (size_t)i]);
}

#include "query.h"

#include "banp/query.h"
#include "input.h"
#include "output.h"
#include "query/binding.h"
#include "query/warnings.h"
#include "result.h"

#include <string.h>

/* A block of a file holds at most these rows, and about these cells of the result. */
enum { BLOCK_ROWS = 1 << 15, BLOCK_CELLS = 1 << 19, CELLS_PER_OUTPUT = 8 };

typedef struct session {
    const arguments *args;
    query_plan plan;
    banp_model *model;
    banp_query *query;
    csv_reader *reader; /* of the points, or NULL */
    output *out;
    bool header_written;
    size_t told[BANP_MAX_WARNINGS]; /* the count with which each warning was printed */
} session;

static banp_status pass_option(const session *run, const banp_option *spec, banp_error *error) {
    const char *text = option_text(run->args, spec->name);
    banp_names items = {&text, text != NULL};
    if (spec->type == BANP_OPTION_LEVELS || spec->type == BANP_OPTION_LIMITS ||
        spec->type == BANP_OPTION_AXES || spec->type == BANP_OPTION_FEEDBACK ||
        spec->type == BANP_OPTION_WINDOWS)
        TRY(option_names(run->args, spec->name, &items, error));
    for (int i = 0; i < items.count; i++)
        TRY(banp_query_set(run->query, spec->name, items.names[i], error));
    return BANP_OK;
}

static banp_status pass_options(const session *run, banp_error *error) {
    const banp_option *spec;
    for (int i = 0; (spec = banp_query_option_at(run->plan.kind, i)); i++)
        TRY(pass_option(run, spec, error));
    return pass_option(run, &(banp_option){.name = "threads", .type = BANP_OPTION_INTEGER}, error);
}

/* New warnings, and at the `end` also those whose count has grown. A stream may have no end. */
static void tell(session *run, bool end) {
    banp_warnings *warnings = banp_result_warnings(banp_query_result(run->query));
    for (int i = 0; i < warnings->count; i++) {
        const banp_warning *warning = end || !run->told[i] ? banp_warning_at(warnings, i) : NULL;
        if (warning && warning->count != run->told[i]) {
            warn("%s", warning->message);
            run->told[i] = warning->count;
        }
    }
}

static banp_status read_context(session *run, const char *path, banp_error *error) {
    csv_reader *reader = NULL;
    banp_status status =
        load_table(run->args, path, banp_model_schema(run->model), BANP_CONTEXT, NULL, &reader, error);
    status = status ? status : banp_query_set_context(run->query, csv_table(reader), error);
    csv_close(reader);
    tell(run, false);
    return status;
}

/* The header waits for the first answers, so that most bad files print nothing. */
static banp_status write_answers(session *run, banp_error *error) {
    const banp_table *points = run->reader ? csv_table(run->reader) : NULL;
    banp_result *result = banp_query_result(run->query);
    for (bool more = true; more; banp_result_clear(result)) {
        TRY(banp_query_step(run->query, &more, error));
        if (!run->header_written)
            csv_put_result_header(run->out, result);
        run->header_written = true;
        csv_put_result_rows(run->out, result, points);
    }
    return output_flush(run->out, error);
}

static size_t rows_at_once(const session *run) {
    const banp_schema *schema = banp_model_schema(run->model);
    size_t fitting = BLOCK_CELLS / (size_t)(schema->input_count + CELLS_PER_OUTPUT * schema->output_count);
    return run->plan.reading == POINTS_LIVE                                  ? 1
           : run->plan.reading != POINTS_IN_BLOCKS || schema->events.effects ? SIZE_MAX
           : fitting < BLOCK_ROWS                                            ? fitting
                                                                             : BLOCK_ROWS;
}

/* A stream answers its header before any row has come. */
static banp_status answer_file(session *run, const char *path, banp_error *error) {
    csv_request request;
    TRY(csv_request_schema(run->args, banp_model_schema(run->model),
                           run->plan.reading == POINTS_KNOWN ? BANP_CONTEXT : BANP_QUERY, NULL, &request,
                           error));
    request.others = true;
    request.live = run->plan.reading == POINTS_LIVE;
    if (request.live)
        TRY(banp_query_start(run->query, error));
    TRY(csv_open(run->args, path, &request, &run->reader, error));
    TRY(banp_query_set_points(run->query, csv_table(run->reader), error));
    if (request.live)
        TRY(write_answers(run, error));
    size_t limit = rows_at_once(run);
    do {
        if (request.live)
            tell(run, false);
        TRY(csv_read(run->reader, limit, error));
        banp_query_reread_points(run->query);
        TRY(write_answers(run, error));
    } while (limit != SIZE_MAX && banp_table_row_count(csv_table(run->reader)) > 0);
    return BANP_OK;
}

static banp_status find_points(const arguments *args, query_plan plan, const char **path, banp_error *error) {
    if (plan.reading == POINTS_KNOWN)
        return option_required(args, plan.points, path, error);
    *path = option_text(args, plan.points);
    *path = !*path && plan.reading == POINTS_LIVE ? "-" : *path;
    if (option_given(args, "grid") ? *path != NULL : !*path && !plan.has_default_points)
        return FAIL_USAGE(error, "give the points with either --%s or --grid", plan.points);
    const char *context = option_text(args, "context");
    if (context && *path && strcmp(context, "-") == 0 && strcmp(*path, "-") == 0)
        return FAIL_USAGE(error, "the context and the points cannot both come from standard input");
    return BANP_OK;
}

static banp_status ask(session *run, banp_error *error) {
    const arguments *args = run->args;
    const char *path = NULL;
    TRY(banp_model_load(args->operands[0], &run->model, error));
    TRY(banp_query_create(run->model, run->plan.kind, &run->query, error));
    TRY(pass_options(run, error));
    TRY(run->plan.data ? read_context(run, run->plan.data, error)
                       : find_points(args, run->plan, &path, error));
    if (!run->plan.data && run->plan.reading != POINTS_KNOWN && option_given(args, "context"))
        TRY(read_context(run, option_text(args, "context"), error));
    TRY(output_open(args, &run->out, error));
    return path ? answer_file(run, path, error) : write_answers(run, error);
}

banp_status run_query(const arguments *args, query_plan plan, banp_error *error) {
    session run = {.args = args, .plan = plan};
    banp_status status = ask(&run, error);
    status = output_close(run.out, status, error);
    if (status == BANP_OK)
        tell(&run, true);
    banp_query_free(run.query);
    csv_close(run.reader);
    banp_model_free(run.model);
    return status;
}

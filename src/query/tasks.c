/* Pairing the points with their contexts, by name, and passing over them row by row or task by task. */
#include "models/points.h"
#include "query/names.h"
#include "query/predictor.h"
#include "query/query.h"
#include "table/arrays.h"
#include "table/events.h"
#include "table/schema.h"

#include <stdlib.h>
#include <string.h>

static size_t context_count(const banp_query *query) {
    return banp_query_contexts(query).task_count;
}

bool banp_query_context_has_names(const banp_query *query) {
    return context_count(query) > 0 && query->context_task_column >= 0;
}

bool banp_query_has_names(const banp_query *query) {
    return query->task_column >= 0 || banp_query_context_has_names(query);
}

banp_task banp_context_of(const banp_data *contexts, const banp_data *asked, const char *name) {
    ptrdiff_t found = contexts ? banp_data_find_task(contexts, name) : -1;
    if (found >= 0)
        return banp_data_task(contexts, (size_t)found);
    bool lone = banp_contexts_of(contexts).task_count == 1 && banp_contexts_of(asked).task_count == 1;
    return lone && (!*name || !*banp_data_task(contexts, 0).name) ? banp_data_task(contexts, 0)
                                                                  : (banp_task){0};
}

/* The number that stands for a new task in the group of a row, or −1 if the context lacks that group. */
static ptrdiff_t find_siblings(const banp_query *query, const banp_table *points, size_t row) {
    char buffer[BANP_TEXT_SIZE];
    int column = query->context->groups && query->model->network.method->lend
                     ? banp_table_find(points, query->schema->group)
                     : -1;
    ptrdiff_t group = column < 0 ? -1
                                 : banp_dictionary_find(&query->context->group_names,
                                                        banp_table_text(points, row, column, buffer));
    return group < 0 ? -1 : (ptrdiff_t)context_count(query) + group;
}

/* `row` is one of the task's in `points`. */
static banp_status find_context(banp_query *query, const char *name, const banp_table *points, size_t row,
                                size_t *task, banp_error *error) {
    ptrdiff_t found = query->context ? banp_data_find_task(query->context, name) : -1;
    found = found < 0 && query->context ? find_siblings(query, points, row) : found;
    *task = found < 0 ? BANP_NO_TASK : (size_t)found;
    if (found >= 0 || !query->context)
        return BANP_OK;
    size_t known = query->strangers.count;
    ptrdiff_t stranger = banp_dictionary_add(&query->strangers, name);
    if (stranger < 0)
        return BANP_FAIL_MEMORY(error);
    if (banp_query_context_has_names(query) || context_count(query) == 0) {
        if ((size_t)stranger == known)
            banp_warn_of_unknown_task(banp_result_warnings(query->result), query->context, name);
        return BANP_OK;
    }
    *task = 0;
    return stranger == 0
               ? BANP_OK
               : BANP_FAIL(error, BANP_BAD_DATA,
                           "the context has no column '%s', so it is one task, but several are asked about",
                           query->schema->task);
}

/* Once for a query. Without a context or anything to learn, all tasks get the same answers anyway. */
static void warn_of_task_column(banp_query *query, const banp_table *points) {
    if (!query->task_column_checked && !query->kind->shares_points && (query->context || query->kind->learns))
        banp_warn_of_task_column(banp_result_warnings(query->result), points, query->schema);
    query->task_column_checked = true;
}

static banp_status match_rows(banp_query *query, const banp_table *points, int column, size_t *tasks,
                              banp_error *error) {
    size_t rows = banp_table_row_count(points), contexts = context_count(query);
    if (column < 0 && contexts > 1)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "%s has no column '%s' to say which of the context's %zu tasks it asks about",
                         banp_table_name(points), query->schema->task, contexts);
    warn_of_task_column(query, points);
    bool by_name = column >= 0 && query->context;
    for (size_t row = 0; !by_name && row < rows; row++)
        tasks[row] = contexts ? 0 : BANP_NO_TASK;
    char buffers[2][BANP_TEXT_SIZE];
    const char *last = NULL;
    for (size_t row = 0; by_name && row < rows; row++) {
        const char *name = banp_table_text(points, row, column, buffers[row % 2]);
        if (last && strcmp(name, last) == 0)
            tasks[row] = tasks[row - 1];
        else
            BANP_TRY(find_context(query, name, points, row, &tasks[row], error));
        last = name;
    }
    return BANP_OK;
}

banp_status banp_query_match(banp_query *query, const banp_table *points, size_t *tasks, banp_error *error) {
    int column = banp_find_own_column(points, query->schema, query->schema->task);
    return match_rows(query, points, column, tasks, error);
}

banp_points_block banp_points_part(const banp_query *query, const banp_points_block *points, size_t first,
                                   size_t count) {
    return (banp_points_block){.count = count,
                               .x = points->x + first * (size_t)query->schema->input_count,
                               .y =
                                   points->y ? points->y + first * (size_t)query->schema->output_count : NULL,
                               .rows = points->rows ? points->rows + first : NULL,
                               .first = points->first + first,
                               .tasks = points->tasks ? points->tasks + first : NULL};
}

static banp_status make_room(banp_query *query, size_t rows, banp_error *error) {
    banp_pass *pass = &query->pass;
    if (rows < pass->room)
        return BANP_OK;
    free(pass->x);
    free(pass->y);
    free(pass->indices);
    pass->x = banp_array_resize(NULL, rows + 1, (size_t)query->schema->input_count * sizeof *pass->x);
    pass->y = banp_array_resize(NULL, rows + 1, (size_t)query->schema->output_count * sizeof *pass->y);
    pass->indices = banp_array_resize(NULL, rows + 1, sizeof *pass->indices);
    pass->room = pass->x && pass->y && pass->indices ? rows + 1 : 0;
    return pass->room ? BANP_OK : BANP_FAIL_MEMORY(error);
}

static banp_status begin_rows(banp_query *query, banp_error *error) {
    banp_pass *pass = &query->pass;
    bool known = query->kind->points_are_context;
    pass->end = banp_table_row_count(query->table);
    BANP_TRY(make_room(query, pass->end, error));
    BANP_TRY(banp_table_points(query->table, query->schema, known ? BANP_CONTEXT : BANP_QUERY, pass->x,
                               query->has_readings ? pass->y : NULL, error));
    if (known)
        return BANP_OK;
    BANP_TRY(match_rows(query, query->table, query->task_column, pass->indices, error));
    return query->kind->learns ? BANP_OK
                               : banp_query_fill_events(query, query->table, pass->indices, pass->x, error);
}

static banp_status step_rows(banp_query *query, banp_error *error) {
    banp_pass *pass = &query->pass;
    banp_points_block all = {.x = pass->x, .y = query->has_readings ? pass->y : NULL, .tasks = pass->indices};
    banp_points_block part =
        banp_points_part(query, &all, pass->next, BANP_MIN(pass->end - pass->next, query->block_rows));
    pass->next += part.count;
    pass->ended = pass->next == pass->end;
    return query->kind->answer_rows(query, &part, error);
}

static banp_status begin_tasks(banp_query *query, banp_error *error) {
    banp_pass *pass = &query->pass;
    banp_data_free(pass->by_task);
    pass->by_task = NULL;
    pass->shared = (banp_task){.x = query->grid, .count = query->grid_rows};
    pass->task = (banp_asked_task){.name = "", .context = BANP_NO_TASK};
    size_t longest = query->grid_rows, tasks = 0;
    if (query->table) {
        pass->shared.count = 0;
        BANP_TRY(banp_data_read(query->table, query->schema, BANP_QUERY, NULL, &pass->by_task, error));
        warn_of_task_column(query, query->table);
        tasks = banp_data_count(pass->by_task).task_count;
    }
    for (size_t task = 0; task < tasks; task++) {
        pass->shared = banp_data_task(pass->by_task, task);
        longest = BANP_MAX(longest, pass->shared.count);
    }
    pass->end = query->task_column >= 0 ? tasks : BANP_MAX(context_count(query), 1);
    return make_room(query, longest, error);
}

banp_asked_task banp_query_context_task(const banp_query *query, size_t index) {
    if (index >= context_count(query))
        return (banp_asked_task){.name = "", .context = query->task_column >= 0 ? index : BANP_NO_TASK};
    banp_task known = banp_data_task(query->context, index);
    return (banp_asked_task){.name = known.name, .context = index, .known = known};
}

/* Copies the points, filled from the task's context. If points that all tasks share are all incomplete, the
 * question lacks an input. */
static banp_status fill_points(banp_query *query, banp_task asked, banp_asked_task *task, banp_error *error) {
    const banp_schema *schema = query->schema;
    const banp_pass *pass = &query->pass;
    banp_contexts contexts = banp_query_contexts(query);
    size_t inputs = (size_t)schema->input_count, outputs = (size_t)schema->output_count, count = 0;
    for (size_t i = 0; i < asked.count; i++)
        banp_contexts_fill(&contexts, schema, task->context,
                           memcpy(pass->x + i * inputs, asked.x + i * inputs, inputs * sizeof(double)), 1);
    if (query->kind->complete)
        query->kind->complete(query, pass->x, asked.count);
    BANP_TRY(banp_events_fill(schema, &task->known, 1, pass->x, asked.count, error));
    BANP_TRY(query->kind->complete ? banp_points_check(schema, pass->x, NULL, asked.count, error) : BANP_OK);
    for (size_t i = 0; i < asked.count; i++) {
        double *x = memmove(pass->x + count * inputs, pass->x + i * inputs, inputs * sizeof *x);
        if (query->has_readings)
            memcpy(pass->y + count * outputs, asked.y + i * outputs, outputs * sizeof *x);
        size_t *row = &pass->indices[count];
        *row = asked.rows ? asked.rows[i] : i;
        if (!banp_row_is_incomplete(schema, x))
            count++;
        else
            banp_query_review_points(query, query->table,
                                     &(banp_points_block){.count = 1, .x = x, .rows = row}, NULL);
    }
    for (size_t i = 0; count == 0 && asked.count > 0 && query->task_column < 0 && i < inputs; i++)
        if (isnan(pass->x[i]) && banp_input_counts(schema, (int)i))
            return BANP_FAIL(error, BANP_BAD_DATA,
                             "the points have no value of '%s', and no context gives one",
                             schema->inputs[i].name);
    task->points = (banp_points_block){
        .count = count, .x = pass->x, .y = query->has_readings ? pass->y : NULL, .rows = pass->indices};
    banp_query_review_points(query, query->table, &task->points, NULL);
    return BANP_OK;
}

static banp_status take_task(banp_query *query, size_t index, banp_asked_task *task, banp_error *error) {
    bool by_name = query->task_column >= 0;
    banp_task asked = by_name ? banp_data_task(query->pass.by_task, index) : query->pass.shared;
    size_t context = index;
    if (by_name)
        BANP_TRY(find_context(query, asked.name, query->table, asked.rows[0], &context, error));
    *task = banp_query_context_task(query, context);
    task->name = by_name ? asked.name : task->name;
    task->seed_offset = (uint64_t)index << 32;
    return fill_points(query, asked, task, error);
}

/* A task with no points is passed over, unless it is the last and the result still lacks its columns. */
static banp_status step_tasks(banp_query *query, banp_error *error) {
    banp_pass *pass = &query->pass;
    banp_asked_task *task = &pass->task;
    for (bool found = task->resume > 0; !found && pass->next<pass->end; found = task->points.count> 0)
        BANP_TRY(take_task(query, pass->next++, task, error));
    task->points.x = pass->x;
    if (task->points.count > 0 || banp_result_column_count(query->result) == 0)
        BANP_TRY(query->kind->answer_task(query, task, error));
    pass->ended = pass->next == pass->end && task->resume == 0;
    return BANP_OK;
}

banp_status banp_pass_step(banp_query *query, banp_error *error) {
    bool by_row = query->table && query->kind->answer_rows;
    if (!by_row && !(query->kind->answer_task && (query->table || query->grid)))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s has no points to ask about", query->kind->name);
    if (!query->pass.begun) {
        query->pass.begun = true;
        query->pass.next = 0;
        BANP_TRY(by_row ? begin_rows(query, error) : begin_tasks(query, error));
    }
    return by_row ? step_rows(query, error) : step_tasks(query, error);
}

banp_status banp_query_condition(banp_query *query, const banp_asked_task *task, banp_error *error) {
    if (!query->posterior)
        BANP_TRY(banp_posterior_create(query->model, &query->posterior, error));
    BANP_TRY(banp_predictor_prepare(query->predictor, task->context, query->posterior, error));
    banp_query_review_contexts(query, &task->context, 1);
    return BANP_OK;
}

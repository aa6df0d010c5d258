#include "banp/inquiry.h"

#include "banp/suggest.h"
#include "base/error.h"
#include "query/predictor.h"
#include "table/data.h"

#include <stdlib.h>

enum { SPREAD_CANDIDATES = 4096 };

typedef struct walk {
    banp_data *queries; /* of a table */
    double *candidates;
    bool by_name;     /* over the tasks of `queries` */
    banp_task shared; /* otherwise, the points that every context is asked */
    size_t next, end;
    double *x; /* room for any task's points */
    size_t *rows;
} walk;

struct banp_inquiry {
    const banp_data *context;
    banp_predictor *predictor;
    banp_posterior *posterior;
    banp_dictionary strangers; /* names that the context lacks */
    banp_inquiry_counts counts;
    walk walk;
};

banp_status banp_inquiry_create(const banp_model *model, const banp_data *context, int threads,
                                banp_inquiry **inquiry, banp_error *error) {
    *inquiry = calloc(1, sizeof **inquiry);
    if (!*inquiry)
        return BANP_FAIL_MEMORY(error);
    (*inquiry)->context = context;
    banp_contexts contexts = banp_contexts_of(context);
    banp_status status = banp_predictor_create(model, &contexts, threads, &(*inquiry)->predictor, error);
    if (status) {
        free(*inquiry);
        *inquiry = NULL;
    }
    return status;
}

static void end_walk(walk *ended) {
    banp_data_free(ended->queries);
    free(ended->candidates);
    free(ended->x);
    free(ended->rows);
    *ended = (walk){0};
}

void banp_inquiry_free(banp_inquiry *inquiry) {
    if (!inquiry)
        return;
    end_walk(&inquiry->walk);
    banp_dictionary_release(&inquiry->strangers);
    banp_posterior_free(inquiry->posterior);
    banp_predictor_free(inquiry->predictor);
    free(inquiry);
}

banp_predictor *banp_inquiry_predictor(banp_inquiry *inquiry) {
    return inquiry->predictor;
}

banp_inquiry_counts banp_inquiry_count(const banp_inquiry *inquiry) {
    return inquiry->counts;
}

static size_t context_count(const banp_inquiry *inquiry) {
    return inquiry->predictor->contexts.task_count;
}

static const banp_schema *schema_of(const banp_inquiry *inquiry) {
    return inquiry->predictor->model->schema;
}

bool banp_inquiry_has_names(const banp_inquiry *inquiry) {
    return context_count(inquiry) > 1 ||
           (context_count(inquiry) == 1 && inquiry->context->names[0][0] != '\0');
}

static banp_status find_context(banp_inquiry *inquiry, const char *name, size_t *task, banp_error *error) {
    ptrdiff_t found = inquiry->context ? banp_data_find_task(inquiry->context, name) : -1;
    *task = found < 0 ? BANP_NO_TASK : (size_t)found;
    if (found >= 0 || !inquiry->context)
        return BANP_OK;
    ptrdiff_t stranger = banp_dictionary_add(&inquiry->strangers, name);
    if (stranger < 0)
        return BANP_FAIL_MEMORY(error);
    if (banp_inquiry_has_names(inquiry) || context_count(inquiry) == 0) {
        inquiry->counts.unknown_tasks = inquiry->strangers.count;
        return BANP_OK;
    }
    *task = 0;
    return stranger == 0
               ? BANP_OK
               : BANP_FAIL(error, BANP_BAD_DATA,
                           "the context has no column '%s', so it is one task, but several are asked about",
                           schema_of(inquiry)->task);
}

static banp_status match_one_task(const banp_inquiry *inquiry, const banp_table *query, size_t *tasks,
                                  banp_error *error) {
    if (context_count(inquiry) > 1)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "%s has no column '%s' to say which of the context's %zu tasks it asks about",
                         banp_table_name(query), schema_of(inquiry)->task, context_count(inquiry));
    for (size_t row = 0, rows = banp_table_row_count(query); row < rows; row++)
        tasks[row] = context_count(inquiry) ? 0 : BANP_NO_TASK;
    return BANP_OK;
}

banp_status banp_inquiry_match(banp_inquiry *inquiry, const banp_table *query, size_t *tasks,
                               banp_error *error) {
    int column = banp_table_find(query, schema_of(inquiry)->task);
    if (column < 0 || !inquiry->context)
        return match_one_task(inquiry, query, tasks, error);
    char buffers[2][BANP_TEXT_SIZE];
    const char *last = NULL;
    for (size_t row = 0, rows = banp_table_row_count(query); row < rows; row++) {
        const char *name = banp_table_text(query, row, column, buffers[row % 2]);
        if (last && strcmp(name, last) == 0)
            tasks[row] = tasks[row - 1];
        else
            BANP_TRY(find_context(inquiry, name, &tasks[row], error));
        last = name;
    }
    return BANP_OK;
}

/* Readies a walk whose points are set, and of which no task has more than `longest`. */
static banp_status start_walk(banp_inquiry *inquiry, size_t longest, banp_error *error) {
    walk *started = &inquiry->walk;
    if (!inquiry->posterior)
        BANP_TRY(banp_posterior_create(inquiry->predictor->model, &inquiry->posterior, error));
    started->x = calloc(longest + 1, (size_t)schema_of(inquiry)->input_count * sizeof *started->x);
    started->rows = calloc(longest + 1, sizeof *started->rows);
    if (!started->x || !started->rows)
        return BANP_FAIL_MEMORY(error);
    started->end = started->by_name ? started->queries->task_count : BANP_MAX(context_count(inquiry), 1);
    return BANP_OK;
}

banp_status banp_inquiry_begin_table(banp_inquiry *inquiry, banp_table *query, banp_error *error) {
    walk *started = &inquiry->walk;
    end_walk(started);
    BANP_TRY(banp_data_read(query, schema_of(inquiry), BANP_QUERY, NULL, &started->queries, error));
    started->by_name = banp_table_find(query, schema_of(inquiry)->task) >= 0;
    size_t longest = 0;
    for (size_t task = 0; task < started->queries->task_count; task++) {
        started->shared = banp_data_task(started->queries, task);
        longest = BANP_MAX(longest, started->shared.count);
    }
    return start_walk(inquiry, longest, error);
}

banp_status banp_inquiry_begin_points(banp_inquiry *inquiry, const double *x, size_t rows,
                                      banp_error *error) {
    end_walk(&inquiry->walk);
    inquiry->walk.shared = (banp_task){.x = x, .count = rows};
    return start_walk(inquiry, rows, error);
}

/* With contexts, the inputs that are constant within a task are left blank for each one to fill. */
banp_status banp_inquiry_begin_candidates(banp_inquiry *inquiry, uint64_t seed, banp_error *error) {
    size_t inputs = (size_t)schema_of(inquiry)->input_count;
    double *x = calloc(SPREAD_CANDIDATES + 1, inputs * sizeof *x);
    if (!x)
        return BANP_FAIL_MEMORY(error);
    double *blank = x + SPREAD_CANDIDATES * inputs;
    for (size_t i = 0; i < inputs; i++)
        blank[i] = NAN;
    banp_candidates_spread(inquiry->predictor->model, context_count(inquiry) ? blank : NULL, seed, x,
                           SPREAD_CANDIDATES);
    banp_status status = banp_inquiry_begin_points(inquiry, x, SPREAD_CANDIDATES, error);
    inquiry->walk.candidates = x;
    return status;
}

/* Copies the points, filled from the task's context. If points that all tasks share are all incomplete, the
 * question lacks an input. */
static banp_status fill_points(banp_inquiry *inquiry, banp_task asked, banp_task_points *points,
                               banp_error *error) {
    const banp_schema *schema = schema_of(inquiry);
    const walk *room = &inquiry->walk;
    size_t inputs = (size_t)schema->input_count;
    for (size_t i = 0; i < asked.count; i++) {
        double *x = memcpy(room->x + points->count * inputs, asked.x + i * inputs, inputs * sizeof *x);
        room->rows[points->count] = asked.rows ? asked.rows[i] : i;
        points->count += banp_contexts_fill(&inquiry->predictor->contexts, schema, points->task, x, 1) == 0;
    }
    for (size_t i = 0; points->count == 0 && asked.count > 0 && !room->by_name && i < inputs; i++)
        if (isnan(room->x[i]))
            return BANP_FAIL(error, BANP_BAD_DATA,
                             "the points have no value of '%s', and no context gives one",
                             schema->inputs[i].name);
    inquiry->counts.blank_rows += asked.count - points->count;
    inquiry->counts.far_rows += banp_model_count_far(inquiry->predictor->model, room->x, points->count);
    return BANP_OK;
}

static banp_status take_task(banp_inquiry *inquiry, size_t index, banp_task_points *points,
                             banp_error *error) {
    const walk *along = &inquiry->walk;
    banp_task asked = along->by_name ? banp_data_task(along->queries, index) : along->shared,
              known = {.name = ""};
    *points = (banp_task_points){.task = context_count(inquiry) ? index : BANP_NO_TASK,
                                 .x = along->x,
                                 .rows = along->rows,
                                 .posterior = inquiry->posterior,
                                 .seed_offset = (uint64_t)index << 32};
    if (along->by_name)
        BANP_TRY(find_context(inquiry, asked.name, &points->task, error));
    if (points->task != BANP_NO_TASK)
        known = banp_data_task(inquiry->context, points->task);
    points->name = along->by_name ? asked.name : known.name;
    points->measured_x = known.x;
    points->measured_y = known.y;
    points->measured_count = known.count;
    return fill_points(inquiry, asked, points, error);
}

banp_status banp_inquiry_next(banp_inquiry *inquiry, banp_task_points *points, bool *found,
                              banp_error *error) {
    *found = false;
    while (!*found && inquiry->walk.next < inquiry->walk.end) {
        BANP_TRY(take_task(inquiry, inquiry->walk.next++, points, error));
        *found = points->count > 0;
    }
    return *found ? banp_predictor_condition(inquiry->predictor, points->task, inquiry->posterior, error)
                  : BANP_OK;
}

/* A query's life: options, context, points, steps and the result. */
#include "query/query.h"

#include "banp/curve.h"
#include "query/companions.h"
#include "query/names.h"
#include "query/predictor.h"
#include "table/arrays.h"
#include "table/notation.h"
#include "table/rows.h"
#include "table/schema.h"

#include <stdlib.h>
#include <string.h>

#define BANP_KIND(name) extern const banp_query_kind banp_query_kind_##name;
#include "query_kinds.inc"
#undef BANP_KIND

static const banp_query_kind *const kinds[] = {
#define BANP_KIND(name) &banp_query_kind_##name,
#include "query_kinds.inc"
};

struct banp_query_memory {
    struct banp_query_memory *next;
    max_align_t items[];
};

const banp_query_kind *banp_query_kind_find(const char *name) {
    for (size_t k = 0; k < BANP_COUNT(kinds); k++)
        if (strcmp(kinds[k]->name, name) == 0)
            return kinds[k];
    return NULL;
}

void *banp_query_allocate(banp_query *query, size_t count, size_t size) {
    struct banp_query_memory *made =
        size && count > PTRDIFF_MAX / size ? NULL : calloc(1, sizeof *made + count * size);
    if (!made)
        return NULL;
    made->next = query->memory;
    query->memory = made;
    return made->items;
}

static banp_status refuse_kind(const char *name, banp_error *error) {
    banp_listing names = {0};
    for (size_t k = 0; k < BANP_COUNT(kinds); k++)
        banp_listing_add(&names, kinds[k]->name);
    return BANP_FAIL(error, BANP_BAD_ARGUMENT, "there is no query '%.64s'; there are: %s", name, names.text);
}

banp_status banp_query_create(const banp_model *model, const char *kind, banp_query **query,
                              banp_error *error) {
    const banp_query_kind *found = banp_query_kind_find(kind);
    *query = NULL;
    if (!found)
        return refuse_kind(kind, error);
    banp_query *made = malloc(sizeof *made);
    if (!made)
        return BANP_FAIL_MEMORY(error);
    *made = (banp_query){.kind = found,
                         .model = model,
                         .schema = banp_model_schema(model),
                         .task_column = -1,
                         .block_rows = BANP_STEP_ROWS};
    made->state = banp_query_allocate(made, 1, found->state_size);
    made->scored = banp_query_allocate(made, (size_t)made->schema->output_count, sizeof *made->scored);
    if (!made->state || !made->scored || banp_result_create(&made->result, error)) {
        banp_query_free(made);
        return BANP_FAIL_MEMORY(error);
    }
    if (found->set_defaults)
        found->set_defaults(made->state);
    *query = made;
    return BANP_OK;
}

void banp_query_free(banp_query *query) {
    if (!query)
        return;
    if (query->state && query->kind->release)
        query->kind->release(query);
    banp_result_free(query->result);
    banp_data_free(query->pass.by_task);
    free(query->pass.x);
    free(query->pass.y);
    free(query->pass.indices);
    free(query->grid);
    free(query->sources);
    banp_dictionary_release(&query->strangers);
    banp_posterior_free(query->posterior);
    banp_predictor_free(query->predictor);
    banp_data_free(query->context);
    for (struct banp_query_memory *next; query->memory; query->memory = next) {
        next = query->memory->next;
        free(query->memory);
    }
    free(query);
}

banp_status banp_query_set_context(banp_query *query, banp_table *context, banp_error *error) {
    if (query->kind->points_are_context)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s takes the known rows as its points",
                         query->kind->name);
    if (query->context || query->predictor || query->sources)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "a query takes one context, before its points");
    BANP_TRY(banp_data_read(context, query->schema, BANP_CONTEXT, NULL, &query->context, error));
    query->context_task_column = banp_find_own_column(context, query->schema, query->schema->task);
    banp_warn_of_reading(banp_result_warnings(query->result), context, query->context);
    banp_warn_of_contexts(banp_result_warnings(query->result), query->model, query->context);
    return BANP_OK;
}

/* Where a table has the model's columns. */
typedef struct table_layout {
    int count, task;
    int places[BANP_MAX_INPUTS + BANP_MAX_OUTPUTS]; /* inputs first; −1 for one that is absent */
} table_layout;

static int own_count(const banp_query *query) {
    return query->schema->input_count + query->schema->output_count;
}

static bool has_layout(const banp_query *query, const table_layout *layout) {
    if (layout->count != query->column_count || layout->task != query->task_column)
        return false;
    int unmatched = 0;
    for (int c = 0; c < query->column_count; c++)
        unmatched += query->sources[c] >= 0;
    for (int i = 0; i < own_count(query); i++) {
        if (layout->places[i] >= 0 && query->sources[layout->places[i]] != i)
            return false;
        unmatched -= layout->places[i] >= 0;
    }
    return unmatched == 0;
}

static banp_status take_layout(banp_query *query, const table_layout *layout, banp_error *error) {
    if (!banp_array_reserve((void *)&query->sources, &query->source_room, (size_t)layout->count + 1,
                            sizeof(int)))
        return BANP_FAIL_MEMORY(error);
    query->column_count = layout->count;
    query->task_column = layout->task;
    for (int c = 0; c < layout->count; c++)
        query->sources[c] = -1;
    for (int i = 0; i < own_count(query); i++)
        if (layout->places[i] >= 0)
            query->sources[layout->places[i]] = i;
    query->has_readings = false;
    for (int j = 0; j < query->schema->output_count; j++)
        query->has_readings |= query->scored[j] = layout->places[query->schema->input_count + j] >= 0;
    return BANP_OK;
}

/* The result's columns follow from the first table's, so the layout may change only with the result. */
banp_status banp_query_set_points(banp_query *query, banp_table *points, banp_error *error) {
    if (query->kind->answer_all)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s takes no table of points", query->kind->name);
    if (query->axis_count)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "give the points with either a table or --grid");
    const banp_schema *schema = query->schema;
    BANP_TRY(banp_table_join_names(points, schema->task, schema->group, error));
    table_layout layout;
    layout.count = banp_table_column_count(points);
    layout.task = banp_find_own_column(points, schema, schema->task);
    for (int i = 0; i < own_count(query); i++)
        layout.places[i] = i < schema->input_count && banp_input_is_twin(schema, i)
                               ? -1
                               : banp_find_own_column(points, schema, banp_schema_column(schema, i)->name);
    if (banp_result_column_count(query->result) == 0)
        BANP_TRY(take_layout(query, &layout, error));
    else if (!has_layout(query, &layout))
        return BANP_FAIL(error, BANP_BAD_DATA, "%s has other columns than the points before it",
                         banp_table_name(points));
    query->table = points;
    banp_query_reread_points(query);
    return BANP_OK;
}

void banp_query_reread_points(banp_query *query) {
    query->pass.begun = query->pass.ended = query->pass.failed = false;
}

banp_contexts banp_query_contexts(const banp_query *query) {
    return banp_contexts_of(query->context);
}

banp_status banp_query_start(banp_query *query, banp_error *error) {
    if (query->started)
        return BANP_OK;
    if (query->predictor)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the query has already failed");
    banp_contexts contexts = banp_query_contexts(query);
    BANP_TRY(banp_predictor_create(query->model, &contexts, query->threads, &query->predictor, error));
    query->predictor->findings = banp_query_allocate(query, contexts.task_count, sizeof(banp_finding));
    if (!query->predictor->findings)
        return BANP_FAIL_MEMORY(error);
    if (query->axis_count)
        BANP_TRY(banp_grid_make(query->schema, query->axes, query->axis_count, &query->grid,
                                &query->grid_rows, error));
    if (query->kind->prepare)
        BANP_TRY(query->kind->prepare(query, error));
    query->started = true;
    return BANP_OK;
}

banp_status banp_query_predictor(banp_query *query, banp_predictor **predictor, banp_error *error) {
    banp_status status = banp_query_start(query, error);
    *predictor = status ? NULL : query->predictor;
    return status;
}

banp_status banp_query_step(banp_query *query, bool *more, banp_error *error) {
    *more = false;
    if (query->pass.failed)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "the query has already failed on these points");
    if (query->pass.ended)
        return BANP_OK;
    banp_status status = banp_query_start(query, error);
    if (status == BANP_OK)
        status =
            query->kind->answer_all ? query->kind->answer_all(query, error) : banp_pass_step(query, error);
    query->pass.failed = status != BANP_OK;
    query->pass.ended |= status || query->kind->answer_all;
    *more = !query->pass.ended;
    return status;
}

banp_result *banp_query_result(banp_query *query) {
    return query->result;
}

banp_status banp_query_run(banp_query *query, banp_result **result, banp_error *error) {
    *result = NULL;
    for (bool more = true; more;)
        BANP_TRY(banp_query_step(query, &more, error));
    banp_result *next;
    BANP_TRY(banp_result_create(&next, error));
    *result = query->result;
    query->result = next;
    return BANP_OK;
}

/* The effects of events in points that are answered row by row. */
#include "table/events.h"
#include "base/memory.h"
#include "base/order.h"
#include "query/names.h"
#include "query/predictor.h"
#include "query/query.h"

#include <stdlib.h>
#include <string.h>

/* Numbers the rows by their task's name, and sorts them so. */
static banp_status sort_by_task(const banp_query *query, const banp_table *points, banp_sort_key *keys,
                                banp_error *error) {
    int column = banp_find_own_column(points, query->schema, query->schema->task);
    banp_dictionary names = {0};
    ptrdiff_t task = 0;
    for (size_t row = 0; row < points->row_count && task >= 0; row++) {
        char buffer[BANP_TEXT_SIZE];
        task = column < 0 ? 0 : banp_dictionary_add(&names, banp_table_text(points, row, column, buffer));
        keys[row] = (banp_sort_key){(double)task, row};
    }
    banp_dictionary_release(&names);
    banp_sort_keys(keys, points->row_count);
    return task < 0 ? BANP_FAIL_MEMORY(error) : BANP_OK;
}

/* The rows keys[count] are one task's, and own[count, inputs] is scratch. */
static banp_status fill_task(const banp_query *query, size_t task, const banp_sort_key *keys, size_t count,
                             double *x, double *own, banp_error *error) {
    size_t inputs = (size_t)query->schema->input_count;
    banp_contexts contexts = banp_query_contexts(query);
    banp_task known = banp_query_context_task(query, task).known;
    for (size_t i = 0; i < count; i++)
        memcpy(own + i * inputs, x + keys[i].row * inputs, inputs * sizeof *x);
    banp_contexts_fill(&contexts, query->schema, task, own, count);
    BANP_TRY(banp_events_fill(query->schema, &known, 1, own, count, error));
    for (size_t i = 0, first = (size_t)query->schema->events.effects - 1; i < count; i++)
        memcpy(x + keys[i].row * inputs + first, own + i * inputs + first, BANP_EFFECT_COUNT * sizeof *x);
    return BANP_OK;
}

banp_status banp_query_fill_events(const banp_query *query, const banp_table *points, const size_t *tasks,
                                   double *x, banp_error *error) {
    if (!query->schema->events.effects)
        return BANP_OK;
    size_t rows = points->row_count;
    banp_sort_key *keys = banp_allocate(rows, sizeof *keys);
    double *own = banp_allocate(rows, (size_t)query->schema->input_count * sizeof *own);
    banp_status status = keys && own ? sort_by_task(query, points, keys, error) : BANP_FAIL_MEMORY(error);
    for (size_t first = 0, end = 0; status == BANP_OK && first < rows; first = end) {
        while (end < rows && keys[end].value == keys[first].value)
            end++;
        status = fill_task(query, tasks[keys[first].row], keys + first, end - first, x, own, error);
    }
    free(keys);
    free(own);
    return status;
}

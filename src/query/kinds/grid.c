/* The points of a grid, for each task of the context if it names any. An input with no axis has no column. */
#include "query/query.h"

static banp_status answer_all(banp_query *query, banp_error *error) {
    if (!query->grid)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "a grid needs at least one axis");
    for (size_t t = 0; t < BANP_MAX(banp_query_contexts(query).task_count, 1); t++) {
        banp_asked_task task = banp_query_context_task(query, t);
        banp_query_begin_task(query, &task, query->grid_rows, false);
        for (int i = 0; i < query->schema->input_count; i++)
            if (!isnan(query->grid[i]))
                banp_query_put_input(query, i, query->grid);
        BANP_TRY(banp_result_end(query->result, error));
    }
    return BANP_OK;
}

static const banp_option_place options[] = {BANP_GRID_OPTION, {.offset = 0}};

const banp_query_kind banp_query_kind_grid = {.name = "grid", .options = options, .answer_all = answer_all};

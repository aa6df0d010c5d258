/* The columns that begin a result, and say which task and point each row is about. */
#include "query/companions.h"
#include "query/query.h"

static void put_task(banp_query *query, const banp_asked_task *task) {
    bool own = query->task_column >= 0;
    if (!banp_query_has_names(query) || (!task && !own))
        return;
    banp_result_put(query->result,
                    &(banp_field){.name = query->schema->task,
                                  .type = task ? BANP_RESULT_CATEGORY : BANP_RESULT_ECHO,
                                  .text = task ? task->name : NULL,
                                  .origin = own ? BANP_FROM_POINTS : BANP_FROM_CONTEXT,
                                  .source_column = own ? query->task_column : query->context_task_column});
}

static banp_field input_field(const banp_schema *schema, int input, const double *x) {
    const banp_column *column = &schema->inputs[input];
    return (banp_field){.name = column->name,
                        .type = banp_result_type_of(column),
                        .values = x + input,
                        .stride = (size_t)schema->input_count,
                        .of_point = true,
                        .categories = column->categories,
                        .category_count = column->category_count};
}

/* A new category has no value, and only the table has its name. */
static bool as_given(const banp_column *input) {
    return input->kind == BANP_CATEGORY && input->may_be_blank;
}

void banp_query_put_input(banp_query *query, int input, const double *x) {
    if (banp_input_is_twin(query->schema, input))
        return;
    banp_field field = input_field(query->schema, input, x);
    for (int c = 0; c < query->column_count; c++)
        if (query->sources[c] == input) {
            field.origin = BANP_FROM_POINTS;
            field.source_column = c;
            field.type = as_given(&query->schema->inputs[input]) ? BANP_RESULT_ECHO : field.type;
        }
    banp_result_put(query->result, &field);
}

/* A column of the model's has its values too, so that a front end can write them in one notation. Yes or no
 * keeps the table's words. */
static void put_table_column(banp_query *query, int column, const banp_points_block *points) {
    const banp_schema *schema = query->schema;
    int source = query->sources[column], output = source - schema->input_count;
    banp_field field = {.type = BANP_RESULT_ECHO};
    if (source >= 0 && output < 0 && !as_given(&schema->inputs[source]))
        field = input_field(schema, source, points->x);
    else if (output >= 0 && schema->outputs[output].likelihood != BANP_BINARY)
        field = (banp_field){.type = banp_result_type_of(&schema->outputs[output]),
                             .values = points->y ? points->y + output : NULL,
                             .stride = (size_t)schema->output_count,
                             .of_point = true};
    field.name = banp_table_column_name(query->table, column);
    field.origin = BANP_FROM_POINTS;
    field.source_column = column;
    banp_result_put(query->result, &field);
}

static banp_result_block block_of(const banp_asked_task *task, const banp_points_block *points) {
    return (banp_result_block){.rows = points->count,
                               .point_rows = points->rows,
                               .first = points->first,
                               .period = points->period,
                               .context_row = task && task->known.count ? task->known.rows[0] : 0};
}

void banp_query_begin_points(banp_query *query, const banp_asked_task *task,
                             const banp_points_block *points) {
    banp_result_begin(query->result, block_of(task, points));
    if (query->echo == BANP_ECHO_NONE)
        return;
    bool whole = query->table && query->echo == BANP_ECHO_ALL;
    if (!whole || query->task_column < 0)
        put_task(query, task);
    for (int c = 0; whole && c < query->column_count; c++)
        put_table_column(query, c, points);
    for (int i = 0; !whole && i < query->schema->input_count; i++)
        banp_query_put_input(query, i, points->x);
}

void banp_query_begin_task(banp_query *query, const banp_asked_task *task, size_t rows, bool by_task) {
    banp_result_block block = block_of(task, &task->points);
    block.rows = rows;
    block.by_task = by_task;
    banp_result_begin(query->result, block);
    if (query->echo != BANP_ECHO_NONE)
        put_task(query, task);
}

/* Tables that are filled apart and then joined. */
#include "base/error.h"
#include "table/arrays.h"
#include "table/table.h"

banp_status banp_table_create_part(const banp_table *table, banp_table **part, banp_error *error) {
    BANP_TRY(banp_table_create(table->name, part, error));
    (*part)->notation = table->notation;
    for (int i = 0; i < table->column_count; i++) {
        banp_status status = banp_table_add_texts(*part, table->columns[i].name, NULL, 0, error);
        if (status != BANP_OK) {
            banp_table_free(*part);
            *part = NULL;
            return status;
        }
        banp_table_column *column = &(*part)->columns[i];
        column->packs = table->columns[i].packs;
        column->part_count = table->columns[i].part_count;
        memcpy(column->parts, table->columns[i].parts, sizeof column->parts);
    }
    return BANP_OK;
}

static bool is_part_of(const banp_table *table, const banp_table *part) {
    bool fits = table != part && table->lines && part->lines && table->column_count == part->column_count;
    for (int i = 0; fits && i < table->column_count; i++)
        fits = table->columns[i].packs == part->columns[i].packs && part->columns[i].packed_from == 0;
    return fits;
}

/* `column` has `rows` rows, and `more` has `added`. */
static bool make_room(banp_table_column *column, size_t rows, const banp_table_column *more, size_t added) {
    if (column->packs && !banp_array_reserve(&column->packed, &column->packed_room,
                                             rows - column->packed_from + added, sizeof *column->packed))
        return false;
    return !more->start_count ||
           (banp_array_reserve(&column->text, &column->text_room, column->text_size + more->text_size, 1) &&
            banp_array_reserve(&column->starts, &column->start_room, rows + more->start_count,
                               sizeof *column->starts));
}

/* The part's text begins with an empty one of its own, so its blank cells shift like any other. */
static void join_columns(banp_table_column *column, size_t rows, const banp_table_column *more,
                         size_t added) {
    if (column->packs)
        memcpy(column->packed + (rows - column->packed_from), more->packed, added * sizeof *more->packed);
    if (!more->start_count)
        return;
    memcpy(column->text + column->text_size, more->text, more->text_size);
    while (column->start_count < rows)
        column->starts[column->start_count++] = 0;
    for (size_t i = 0, shift = column->text_size; i < more->start_count; i++)
        column->starts[rows + i] = shift + more->starts[i];
    column->start_count += more->start_count;
    column->text_size += more->text_size;
}

banp_status banp_table_extend(banp_table *table, const banp_table *part, size_t line_shift,
                              banp_error *error) {
    size_t rows = table->row_count, added = part->row_count;
    if (added == 0)
        return BANP_OK;
    if (!is_part_of(table, part))
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s is no part of %s as it now stands", part->name,
                         table->name);
    bool room = banp_array_reserve(&table->lines, &table->line_room, rows + added, sizeof *table->lines);
    for (int i = 0; room && i < table->column_count; i++)
        room = make_room(&table->columns[i], rows, &part->columns[i], added);
    if (!room)
        return BANP_FAIL_MEMORY(error);
    for (int i = 0; i < table->column_count; i++)
        join_columns(&table->columns[i], rows, &part->columns[i], added);
    for (size_t i = 0; i < added; i++)
        table->lines[rows + i] = line_shift + part->lines[i];
    table->row_count += added;
    return BANP_OK;
}

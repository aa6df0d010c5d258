/* Columns that join the names in several others, as a lot and a wafer name a task together. */
#include "base/error.h"
#include "table/table.h"

#include <stdio.h>
#include <string.h>

enum { JOINED_SIZE = 1024 };

static banp_cell part_of(const banp_table *table, int part, size_t row, const banp_cell *cells,
                         char *buffer) {
    const char *text = cells ? NULL : banp_table_text(table, row, part, buffer);
    return cells ? banp_cell_trimmed(cells[part]) : (banp_cell){text, strlen(text)};
}

/* A backslash guards a slash or a backslash in a part, so that no two tasks get one name. */
banp_status banp_table_put_joined(const banp_table *table, banp_table_column *column, size_t row,
                                  const banp_cell *cells, banp_error *error) {
    char joined[JOINED_SIZE], buffer[BANP_TEXT_SIZE];
    size_t length = 0;
    for (int k = 0; k < column->part_count; k++) {
        banp_cell part = part_of(table, column->parts[k], row, cells, buffer);
        if (!part.length)
            return BANP_OK;
        if (length + 2 * part.length >= sizeof joined)
            return BANP_FAIL(error, BANP_BAD_DATA, "%s: a name in the columns '%s' is too long to be joined",
                             table->name, column->name);
        for (size_t i = 0; i < part.length; i++) {
            if (part.text[i] == '/' || part.text[i] == '\\')
                joined[length++] = '\\';
            joined[length++] = part.text[i];
        }
        joined[length++] = '/';
    }
    return banp_table_put_text(table, column, row, (banp_cell){joined, length - 1}, error);
}

/* Their number, or 0 if one is missing. */
static int find_parts(const banp_table *table, const char *name, int parts[BANP_MAX_PARTS]) {
    for (int count = 0; count < BANP_MAX_PARTS; count++) {
        char part[BANP_MAX_NAME + 1];
        size_t length = strcspn(name, ",");
        (void)snprintf(part, sizeof part, "%.*s", (int)length, name);
        if ((parts[count] = banp_table_find(table, part)) < 0)
            return 0;
        if (!name[length])
            return count + 1;
        name += length + 1;
    }
    return 0;
}

banp_status banp_table_join(banp_table *table, const char *name, banp_error *error) {
    int parts[BANP_MAX_PARTS] = {0}, count = strchr(name, ',') ? find_parts(table, name, parts) : 0;
    if (count == 0 || banp_table_find(table, name) >= 0)
        return BANP_OK;
    BANP_TRY(banp_table_add_codes(table, name, NULL, 0, NULL, table->row_count, error));
    banp_table_column *column = &table->columns[table->column_count - 1];
    memcpy(column->parts, parts, sizeof parts);
    column->part_count = count;
    for (size_t row = 0; row < table->row_count; row++)
        BANP_TRY(banp_table_put_joined(table, column, row, NULL, error));
    return BANP_OK;
}

banp_status banp_table_join_names(banp_table *table, const char *task, const char *group, banp_error *error) {
    BANP_TRY(banp_table_join(table, task, error));
    return group ? banp_table_join(table, group, error) : BANP_OK;
}

const int *banp_table_parts(const banp_table *table, int column, int *count) {
    *count = table->columns[column].part_count;
    return table->columns[column].parts;
}

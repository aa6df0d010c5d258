#include "query/result.h"

#include "base/error.h"
#include "base/numbers.h"
#include "query/warnings.h"
#include "table/dictionary.h"
#include "table/notation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct stored_column {
    banp_result_column shown;
    char *name;
    double *values; /* [room], or NULL for an echo */
    banp_dictionary levels;
} stored_column;

struct banp_result {
    size_t rows, room;
    stored_column *columns;
    int column_count, column_room;
    size_t *point_rows, *context_rows; /* [room]; the second only once a column needs it */
    banp_result_block block;
    int cursor;
    bool declared, failed;
    banp_warnings warnings;
};

/* Not cleared whole, since a stream may make one for each row, and most of it is room for warnings. */
banp_status banp_result_create(banp_result **result, banp_error *error) {
    *result = malloc(sizeof **result);
    if (!*result)
        return BANP_FAIL_MEMORY(error);
    memset(*result, 0, offsetof(banp_result, warnings.entries));
    return BANP_OK;
}

void banp_result_free(banp_result *result) {
    if (!result)
        return;
    for (int c = 0; c < result->column_count; c++) {
        free(result->columns[c].name);
        free(result->columns[c].values);
        banp_dictionary_release(&result->columns[c].levels);
    }
    free(result->columns);
    free(result->point_rows);
    free(result->context_rows);
    free(result);
}

size_t banp_result_row_count(const banp_result *result) {
    return result->rows;
}

int banp_result_column_count(const banp_result *result) {
    return result->column_count;
}

const banp_result_column *banp_result_column_at(const banp_result *result, int index) {
    return index >= 0 && index < result->column_count ? &result->columns[index].shown : NULL;
}

const banp_result_column *banp_result_find(const banp_result *result, const char *name) {
    for (int c = 0; c < result->column_count; c++)
        if (strcmp(result->columns[c].name, name) == 0)
            return &result->columns[c].shown;
    return NULL;
}

const size_t *banp_result_point_rows(const banp_result *result) {
    return result->block.by_task ? NULL : result->point_rows;
}

banp_warnings *banp_result_warnings(banp_result *result) {
    return &result->warnings;
}

void banp_result_clear(banp_result *result) {
    result->rows = 0;
}

banp_result_type banp_result_type_of(const banp_column *column) {
    return column->kind == BANP_CATEGORY ? BANP_RESULT_CATEGORY
           : column->kind == BANP_DATE   ? BANP_RESULT_DATE
           : column->kind == BANP_NUMBER ? BANP_RESULT_NUMBER
                                         : BANP_RESULT_DURATION;
}

/* `items` with the result's room; as it was, once anything has failed. */
static void *resized(banp_result *result, void *items, size_t count, size_t size) {
    void *moved = result->failed || count > PTRDIFF_MAX / size ? NULL : realloc(items, count * size);
    result->failed = !moved;
    return moved ? moved : items;
}

static void grow(banp_result *result, size_t room) {
    result->point_rows = resized(result, result->point_rows, room, sizeof(size_t));
    if (result->context_rows)
        result->context_rows = resized(result, result->context_rows, room, sizeof(size_t));
    for (int c = 0; c < result->column_count; c++)
        if (result->columns[c].values)
            result->columns[c].values = resized(result, result->columns[c].values, room, sizeof(double));
    result->room = result->failed ? result->room : room;
}

void banp_result_begin(banp_result *result, banp_result_block block) {
    result->block = block;
    result->cursor = 0;
    if (!result->room || block.rows > result->room - result->rows)
        grow(result, BANP_MAX(2 * result->rows, result->rows + block.rows + 1));
    if (result->failed)
        return;
    size_t *rows = result->point_rows + result->rows, period = block.period ? block.period : block.rows;
    for (size_t i = 0; i < block.rows; i++)
        rows[i] = i >= period ? rows[i - period] : block.point_rows ? block.point_rows[i] : block.first + i;
}

static char *field_name(banp_result *result, const banp_field *field) {
    char level[2 + BANP_TEXT_SIZE] = "_q";
    if (field->level)
        banp_number_format(*field->level, 0, level + 2);
    else
        level[0] = '\0';
    const char *suffix = field->suffix ? field->suffix : "";
    size_t size = strlen(field->name) + strlen(suffix) + strlen(level) + 1;
    char *name = resized(result, NULL, size, 1);
    if (name)
        (void)snprintf(name, size, "%s%s%s", field->name, suffix, level);
    return name;
}

static void declare(banp_result *result, const banp_field *field) {
    if (result->column_count == result->column_room) {
        result->column_room = 2 * result->column_room + 16;
        result->columns =
            resized(result, result->columns, (size_t)result->column_room, sizeof(stored_column));
    }
    if (result->failed)
        return;
    int index = result->column_count++;
    stored_column *column = &result->columns[index];
    *column = (stored_column){.shown = {.type = field->type,
                                        .origin = field->origin,
                                        .source_column = field->origin ? field->source_column : -1,
                                        .scale = field->scale,
                                        .scale_column = field->relative ? index + field->scale_offset : -1,
                                        .open_ended = field->open_ended}};
    column->shown.name = column->name = field_name(result, field);
    if (field->type != BANP_RESULT_ECHO)
        column->values = resized(result, NULL, result->room, sizeof(double));
    if (field->origin == BANP_FROM_CONTEXT)
        result->context_rows = resized(result, result->context_rows, result->room, sizeof(size_t));
    for (int k = 0; k < field->category_count; k++)
        result->failed |= banp_dictionary_add(&column->levels, field->categories[k]) < 0;
}

void banp_result_put(banp_result *result, const banp_field *field) {
    if (!result->declared && !result->failed)
        declare(result, field);
    if (result->failed)
        return;
    stored_column *column = &result->columns[result->cursor++];
    size_t rows = result->block.rows;
    for (size_t i = 0; field->origin == BANP_FROM_CONTEXT && i < rows; i++)
        result->context_rows[result->rows + i] = result->block.context_row;
    if (!column->values || !rows)
        return;
    double code = field->text ? (double)banp_dictionary_add(&column->levels, field->text) : 0;
    const double *values = field->text ? &code : field->values;
    result->failed = code < 0;
    double *added = column->values + result->rows;
    size_t period = field->of_point && result->block.period ? result->block.period : rows;
    for (size_t i = 0; i < rows; i++)
        added[i] = i >= period ? added[i - period] : values[i * field->stride];
}

banp_status banp_result_end(banp_result *result, banp_error *error) {
    for (int c = 0; c < result->column_count; c++) {
        stored_column *column = &result->columns[c];
        column->shown.values = column->values;
        column->shown.levels = (const char *const *)column->levels.words;
        column->shown.level_count = column->levels.count;
        column->shown.source_rows = column->shown.origin == BANP_FROM_CONTEXT  ? result->context_rows
                                    : column->shown.origin == BANP_FROM_POINTS ? result->point_rows
                                                                               : NULL;
    }
    if (result->failed)
        return BANP_FAIL_MEMORY(error);
    result->rows += result->block.rows;
    result->declared = true;
    return BANP_OK;
}

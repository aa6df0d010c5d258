#include "table/table.h"

#include "base/error.h"
#include "base/numbers.h"
#include "table/arrays.h"
#include "table/decimal.h"
#include "table/notation.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static banp_cell cell_of(const char *text) {
    return (banp_cell){text, text ? strlen(text) : 0};
}

static inline banp_status put_text(const banp_table *table, banp_table_column *column, size_t index,
                                   banp_cell cell, banp_error *error) {
    cell = banp_cell_trimmed(cell);
    if (!cell.length)
        return BANP_OK;
    if (cell.length > BANP_MAX_FIELD)
        return BANP_FAIL(error, BANP_BAD_DATA, "%s, column '%s': a cell is longer than the limit of %d bytes",
                         table->name, column->name, BANP_MAX_FIELD);
    size_t start = BANP_MAX(column->text_size, 1), end = start + cell.length;
    if (!banp_array_reserve(&column->text, &column->text_room, end + 1, 1) ||
        !banp_array_reserve(&column->starts, &column->start_room, index + 1, sizeof *column->starts))
        return BANP_FAIL_MEMORY(error);
    memcpy(column->text + start, cell.text, cell.length);
    column->text[0] = column->text[end] = 0;
    column->text_size = end + 1;
    while (column->start_count < index)
        column->starts[column->start_count++] = 0;
    column->starts[column->start_count++] = start;
    return BANP_OK;
}

banp_status banp_table_put_text(const banp_table *table, banp_table_column *column, size_t index,
                                banp_cell cell, banp_error *error) {
    return put_text(table, column, index, cell, error);
}

static void release_column(banp_table_column *column) {
    free(column->name);
    free(column->numbers);
    free(column->packed);
    free(column->codes);
    free(column->text);
    free(column->starts);
}

banp_status banp_table_create(const char *name, banp_table **table, banp_error *error) {
    *table = calloc(1, sizeof **table);
    if (*table && ((*table)->name = strdup(name ? name : "the table")))
        return BANP_OK;
    free(*table);
    *table = NULL;
    return BANP_FAIL_MEMORY(error);
}

void banp_table_free(banp_table *table) {
    if (!table)
        return;
    for (int i = 0; i < table->column_count; i++)
        release_column(&table->columns[i]);
    free(table->columns);
    free(table->lines);
    free(table->name);
    free(table);
}

void banp_table_set_notation(banp_table *table, banp_notation notation) {
    table->notation = notation;
    if ((unsigned)notation.decimal > BANP_DECIMAL_COMMA)
        table->notation.decimal = BANP_DECIMAL_AUTO;
}

void banp_table_set_threads(banp_table *table, int threads) {
    table->threads = BANP_MAX(threads, 0);
}

/* Starts a column of `rows` rows, which end_column must follow. */
static banp_status begin_column(banp_table *table, const char *name, size_t rows, banp_table_column *column,
                                banp_error *error) {
    *column = (banp_table_column){0};
    if (table->column_count == BANP_MAX_COLUMNS)
        return BANP_FAIL(error, BANP_BAD_DATA, "%s has more columns than the limit of %d", table->name,
                         BANP_MAX_COLUMNS);
    if (table->column_count && rows != table->row_count)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s: column '%s' has %zu rows, but the others have %zu",
                         table->name, name, rows, table->row_count);
    banp_cell bare = banp_cell_trimmed(cell_of(name));
    column->name = strndup(bare.length ? bare.text : "", bare.length);
    if (!column->name || !banp_array_reserve(&table->columns, &table->column_room,
                                             (size_t)table->column_count + 1, sizeof *column))
        return BANP_FAIL_MEMORY(error);
    return BANP_OK;
}

static banp_status end_column(banp_table *table, size_t rows, banp_table_column *column, banp_status status) {
    if (status != BANP_OK) {
        release_column(column);
        return status;
    }
    table->columns[table->column_count++] = *column;
    table->row_count = rows;
    return BANP_OK;
}

static void *copy_of(const void *items, size_t count, size_t size) {
    void *copy = banp_array_resize(NULL, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

static banp_status add_values(banp_table *table, const char *name, const double *values, size_t rows,
                              banp_column_kind kind, banp_error *error) {
    banp_table_column column;
    banp_status status = begin_column(table, name, rows, &column, error);
    column.kind = kind;
    if (status == BANP_OK && !(column.numbers = copy_of(values, rows, sizeof *values)))
        status = BANP_FAIL_MEMORY(error);
    return end_column(table, rows, &column, status);
}

banp_status banp_table_add_numbers(banp_table *table, const char *name, const double *values, size_t rows,
                                   banp_error *error) {
    return add_values(table, name, values, rows, BANP_NUMBER, error);
}

banp_status banp_table_add_dates(banp_table *table, const char *name, const double *days_since_1970,
                                 size_t rows, banp_error *error) {
    return add_values(table, name, days_since_1970, rows, BANP_DATE, error);
}

banp_status banp_table_add_durations(banp_table *table, const char *name, const double *days, size_t rows,
                                     banp_error *error) {
    return add_values(table, name, days, rows, BANP_DURATION, error);
}

banp_status banp_table_add_texts(banp_table *table, const char *name, const char *const *texts, size_t rows,
                                 banp_error *error) {
    return banp_table_add_codes(table, name, texts, rows, NULL, rows, error);
}

banp_status banp_table_add_codes(banp_table *table, const char *name, const char *const *levels,
                                 size_t level_count, const int32_t *codes, size_t rows, banp_error *error) {
    for (size_t row = 0; codes && row < rows; row++)
        if (codes[row] >= 0 && (size_t)codes[row] >= level_count)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                             "%s, row %zu, column '%s': code %d, but there are %zu levels", table->name, row,
                             name, (int)codes[row], level_count);
    banp_table_column column;
    banp_status status = begin_column(table, name, rows, &column, error);
    if (status == BANP_OK && codes && !(column.codes = copy_of(codes, rows, sizeof *codes)))
        status = BANP_FAIL_MEMORY(error);
    for (size_t i = 0; i < level_count && status == BANP_OK; i++)
        status = put_text(table, &column, i, cell_of(levels[i]), error);
    return end_column(table, rows, &column, status);
}

static inline banp_status put_cell(const banp_table *table, banp_table_column *column, banp_cell cell,
                                   banp_error *error) {
    static const char marks[] = {[BANP_DECIMAL_POINT] = '.', [BANP_DECIMAL_COMMA] = ','};
    if (column->packs) {
        size_t index = table->row_count - column->packed_from;
        if (!banp_array_reserve(&column->packed, &column->packed_room, index + 1, sizeof *column->packed))
            return BANP_FAIL_MEMORY(error);
        if (banp_plain_number_read(cell, marks[table->notation.decimal], &column->packed[index]))
            return BANP_OK;
        column->packed[index] = NAN;
    }
    return cell.length ? put_text(table, column, table->row_count, cell, error) : BANP_OK;
}

banp_status banp_table_append(banp_table *table, const banp_cell *cells, size_t line, banp_error *error) {
    size_t row = table->row_count;
    if (!table->lines) {
        bool whole = row > 0;
        for (int i = 0; i < table->column_count; i++)
            whole |= table->columns[i].numbers || table->columns[i].codes || table->columns[i].start_count;
        if (whole)
            return BANP_FAIL(error, BANP_BAD_ARGUMENT, "%s was given whole columns, so it takes no rows",
                             table->name);
    }
    if (!banp_array_reserve(&table->lines, &table->line_room, row + 1, sizeof *table->lines) || !table->lines)
        return BANP_FAIL_MEMORY(error);
    for (int i = 0; i < table->column_count; i++) {
        banp_table_column *column = &table->columns[i];
        banp_status status = column->part_count ? banp_table_put_joined(table, column, row, cells, error)
                                                : put_cell(table, column, cells[i], error);
        if (status != BANP_OK) {
            while (i--)
                table->columns[i].start_count = BANP_MIN(table->columns[i].start_count, row);
            return status;
        }
    }
    table->lines[table->row_count++] = line;
    return BANP_OK;
}

void banp_table_clear(banp_table *table) {
    if (!table->lines)
        return;
    for (int i = 0; i < table->column_count; i++)
        table->columns[i].text_size = table->columns[i].start_count = table->columns[i].packed_from = 0;
    table->row_count = 0;
}

const char *banp_table_name(const banp_table *table) {
    return table->name;
}

size_t banp_table_row_count(const banp_table *table) {
    return table->row_count;
}

int banp_table_column_count(const banp_table *table) {
    return table->column_count;
}

const char *banp_table_column_name(const banp_table *table, int column) {
    return table->columns[column].name;
}

static int find_from(const banp_table *table, const char *name, int start, bool exactly) {
    for (int i = start; i < table->column_count; i++)
        if (exactly ? strcmp(table->columns[i].name, name) == 0
                    : banp_names_match(table->columns[i].name, name))
            return i;
    return -1;
}

int banp_table_find(const banp_table *table, const char *name) {
    int column = find_from(table, name, 0, true);
    return column >= 0 ? column : find_from(table, name, 0, false);
}

banp_status banp_table_require(const banp_table *table, const char *name, int *column, banp_error *error) {
    *column = banp_table_find(table, name);
    if (*column >= 0) {
        if (find_from(table, name, *column + 1, strcmp(table->columns[*column].name, name) == 0) >= 0)
            return BANP_FAIL(error, BANP_BAD_DATA, "%s has two columns called '%s'; rename one", table->name,
                             name);
        return BANP_OK;
    }
    banp_listing listing = {0};
    for (int i = 0; i < table->column_count; i++)
        banp_listing_add(&listing, table->columns[i].name);
    return BANP_FAIL(error, BANP_BAD_DATA, "%s has no column '%s'; its columns are: %s", table->name, name,
                     listing.text);
}

const char *banp_table_text(const banp_table *table, size_t row, int column, char buffer[BANP_TEXT_SIZE]) {
    const banp_table_column *cells = &table->columns[column];
    double number = banp_table_column_number(cells, row);
    if (isnan(number))
        return banp_table_column_text(cells, row);
    banp_column kind = {.kind = cells->kind};
    return banp_column_format(&kind, number, buffer);
}

size_t banp_table_line(const banp_table *table, size_t row) {
    return table->lines ? table->lines[row] : row;
}

void banp_table_complain(const banp_table *table, size_t row, int column, banp_error *error,
                         const char *format, ...) {
    char reason[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    banp_error_format(error, "%s, %s %zu, column '%s': %s", table->name, table->lines ? "line" : "row",
                      banp_table_line(table, row), table->columns[column].name, reason);
}

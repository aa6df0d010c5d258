/* Reading a table's cells as numbers, dates and durations. */
#include "base/error.h"
#include "base/parallel.h"
#include "table/binary.h"
#include "table/clock.h"
#include "table/notation.h"
#include "table/schema.h"
#include "table/table.h"

#include <string.h>

enum { ENOUGH_CLUES = 100 };
enum { BLOCK = 256 }; /* rows whose values stay in cache while each column adds its own */

/* Squares and sums of anything smaller stay finite. */
static const double largest_value = 1e150;

/* A notation has two forms: 1 is a decimal point or the day first, 2 the other; 0 is not known. */
static bool read_as(const char *text, banp_column_kind kind, int form, double *value) {
    return kind == BANP_NUMBER ? banp_number_read(text, (banp_decimal)form, value)
           : kind == BANP_DATE ? banp_date_read(text, (banp_date_order)form, value) != BANP_NO_DATE
                               : banp_duration_read(text, value) != BANP_NO_DURATION;
}

static bool has_short_year(const char *text) {
    double days;
    return banp_date_read(text, BANP_DAY_FIRST, &days) == BANP_THREE_SHORT_NUMBERS ||
           banp_date_read(text, BANP_MONTH_FIRST, &days) == BANP_THREE_SHORT_NUMBERS;
}

/* What cells say of a notation. */
typedef struct clues {
    size_t only[2]; /* cells that fit just one form */
    size_t doubts;  /* cells that fit both, with different values */
    bool dangerous; /* one of those has no usual reading: 1,234 or 03/04/2021, but not 1.234 */
    size_t row;
    int column;
} clues;

static void gather_clues(const banp_table *table, int column, banp_column_kind kind, clues *found) {
    const banp_table_column *cells = &table->columns[column];
    if (!cells->text_size || (kind == BANP_NUMBER && !memchr(cells->text, '.', cells->text_size) &&
                              !memchr(cells->text, ',', cells->text_size)))
        return;
    for (size_t row = 0; row < table->row_count && found->only[0] + found->only[1] < ENOUGH_CLUES; row++) {
        const char *text;
        (void)banp_limit_side(banp_table_column_text(cells, row), &text);
        double first, second;
        if (kind == BANP_DATE && read_as(text, kind, 0, &first))
            continue;
        bool fits_first = read_as(text, kind, 1, &first), fits_second = read_as(text, kind, 2, &second);
        bool short_year = kind == BANP_DATE && has_short_year(text);
        if (fits_first != fits_second && !short_year) {
            found->only[fits_second]++;
        } else if (short_year || (fits_first && first != second)) {
            found->doubts++;
            if (!found->dangerous &&
                (kind == BANP_DATE || table->notation.doubts_points || strchr(text, ',')))
                *found = (clues){{found->only[0], found->only[1]}, found->doubts, true, row, column};
        }
    }
}

static const char *why_doubtful(const char *text, banp_column_kind kind) {
    if (kind == BANP_NUMBER)
        return "the mark may be for decimals or thousands; say which with --decimal comma or --decimal point";
    return has_short_year(text)
               ? "the day, the month or the year may come first; write a year of four digits, or say which "
                 "with --dates dmy or --dates mdy"
               : "the day or the month may come first; say which with --dates dmy or --dates mdy";
}

/* A file is written in one notation, so all of its columns of a kind settle it together. */
static banp_status settle_form(const banp_table *table, const banp_schema *schema, const banp_places *places,
                               banp_column_kind kind, int *form, banp_error *error) {
    clues found = {0};
    for (int i = 0; !*form && i < schema->input_count + schema->output_count; i++)
        if (places->column[i] >= 0 && banp_schema_column(schema, i)->kind == kind)
            gather_clues(table, places->column[i], kind, &found);
    if (found.only[0] + found.only[1] == 0 && found.dangerous) {
        const char *text = banp_table_column_text(&table->columns[found.column], found.row);
        return BANP_FAIL_CELL(table, found.row, found.column, error, "in '%.64s' %s", text,
                              why_doubtful(text, kind));
    }
    if (found.only[0] + found.only[1] + found.doubts)
        *form = found.only[1] > found.only[0] ? 2 : 1;
    return BANP_OK;
}

void banp_table_expect_numbers(banp_table *table, const int *columns, int count) {
    clues found = {0};
    for (int i = 0; i < count && table->lines; i++) {
        banp_table_column *cells = &table->columns[columns[i]];
        size_t numbers = 0, row = 0;
        for (; row < table->row_count && !cells->packs; row++) {
            const char *text = banp_table_column_text(cells, row);
            if (banp_text_is_number(text))
                numbers++;
            else if (!banp_text_is_blank(text, true))
                break;
        }
        if (row < table->row_count || !numbers)
            continue;
        cells->packs = true;
        cells->packed_from = table->row_count;
        gather_clues(table, columns[i], BANP_NUMBER, &found);
    }
    if (table->notation.decimal == BANP_DECIMAL_AUTO && found.only[0] + found.only[1])
        table->notation.decimal = found.only[1] > found.only[0] ? BANP_DECIMAL_COMMA : BANP_DECIMAL_POINT;
}

/* BLQ, <LOD, not detected and the like. */
static bool lacks_its_limit(const char *text) {
    static const char *const words[] = {
        "bql",  "blq",  "bloq",         "blod",       "lloq",         "loq",       "lod",
        "bdl",  "nd",   "n.d.",         "n/d",        "alq",          "aql",       "aloq",
        "uloq", "tntc", "not detected", "undetected", "undetectable", "below lod", "below loq"};
    int side = banp_limit_side(text, &text);
    return (side && (!*text || banp_is_letter(*text))) ||
           banp_names_find((banp_names){words, BANP_COUNT(words)}, text) >= 0;
}

static const char *why_unreadable(const char *text, banp_column_kind kind, int form) {
    if (kind == BANP_DURATION)
        return "is not a duration such as 01:30:00, 90 min or 2 days";
    if (kind == BANP_DATE && banp_text_is_date(text))
        return form == BANP_DAY_FIRST
                   ? "has the month first, but this table's dates have the day first (see --dates)"
                   : "has the day first, but this table's dates have the month first (see --dates)";
    if (kind == BANP_DATE)
        return "is not a date such as 2021-03-14";
    if (banp_text_is_number(text))
        return form == BANP_DECIMAL_COMMA
                   ? "has a decimal point, but this table's numbers have a comma (see --decimal)"
                   : "has a decimal comma, but this table's numbers have a point (see --decimal)";
    return "is not a finite number";
}

/* Some rows of one column, on their way to values[row · stride]. */
typedef struct strip {
    const banp_column *column;
    int place, form;
    bool output;
    bool may_be_category;
    bool takes_days; /* a trained output that is a duration is predicted as a number, and may be given as one
                      */
    size_t begin, end, stride;
    double *values;
} strip;

static const char *why_no_limit(const strip *part) {
    return !part->output ? "is a censored reading, which only an output may have"
           : part->column->likelihood != BANP_CONTINUOUS
               ? "is a censored reading, which only a continuous output may have; train with --continuous"
               : NULL;
}

/* `side` is that of a limit, whether the cell's text or banp_below gave it. */
static banp_status check_value(const banp_table *table, const strip *part, size_t row, double value, int side,
                               banp_error *error) {
    const banp_column *column = part->column;
    if (!(side && why_no_limit(part)) && !(fabs(value) > largest_value) &&
        banp_column_admits_output(column, value))
        return BANP_OK;
    char buffer[BANP_TEXT_SIZE], bound[BANP_TEXT_SIZE];
    const char *text = banp_table_text(table, row, part->place, buffer);
    if (fabs(value) > largest_value)
        return BANP_FAIL_CELL(table, row, part->place, error, "'%.64s' is not a finite number within ±1e150",
                              text);
    if (side && why_no_limit(part))
        return BANP_FAIL_CELL(table, row, part->place, error, "'%.64s' %s", text, why_no_limit(part));
    banp_number_format(value < column->floor ? column->floor : column->ceiling, 0, bound);
    return BANP_FAIL_CELL(table, row, part->place, error, "'%.64s' is %s this output's bound of %s", text,
                          value < column->floor ? "below" : "above", bound);
}

static bool read_text(const strip *part, const char *text, double *value) {
    if (part->column->kind == BANP_DATE)
        return banp_clock_read(part->column, text, (banp_date_order)part->form, value);
    return *text && (read_as(text, part->column->kind, part->form, value) ||
                     (part->takes_days && read_as(text, BANP_NUMBER, part->form, value)));
}

static banp_status refuse_text(const banp_table *table, const strip *part, size_t row, const char *text,
                               banp_error *error) {
    const char *rest, *why = NULL;
    if (part->column->kind != BANP_DATE && (banp_limit_side(text, NULL) || lacks_its_limit(text)))
        why = why_no_limit(part);
    if (!why && part->output && lacks_its_limit(text))
        why = "is a censored reading without its limit. Write the limit, as in <0.1 or >40, or put the limit "
              "here and name a column that marks such rows in --censored";
    (void)banp_limit_side(text, &rest);
    return BANP_FAIL_CELL(
        table, row, part->place, error, "'%.64s' %s%s", text,
        why ? why : why_unreadable(rest, part->column->kind, part->form),
        part->may_be_category ? "; if this column holds categories, name it in --categorical" : "");
}

static banp_status parse_cell(const banp_table *table, const strip *part, size_t row, double *value,
                              int *side, banp_error *error) {
    const char *text = banp_table_column_text(&table->columns[part->place], row), *rest;
    if (read_text(part, text, value))
        return BANP_OK;
    *value = NAN;
    if (banp_text_is_blank(text, true))
        return BANP_OK;
    *side = banp_limit_side(text, &rest);
    return *side && !why_no_limit(part) && read_text(part, rest, value)
               ? BANP_OK
               : refuse_text(table, part, row, text, error);
}

/* The slow way, for text, limits and bounds. *value comes as the number that the table keeps, or NaN. */
static banp_status read_cell(const banp_table *table, const strip *part, size_t row, double *value,
                             banp_error *error) {
    int side = 0;
    if (isnan(*value))
        BANP_TRY(parse_cell(table, part, row, value, &side, error));
    else if (table->columns[part->place].numbers)
        side = banp_censoring(*value, value);
    if (side || fabs(*value) > largest_value || banp_column_has_floor(part->column))
        BANP_TRY(check_value(table, part, row, *value, side, error));
    *value = banp_limit(*value + 0.0, side);
    return BANP_OK;
}

static banp_status read_binary_strip(const banp_table *table, const strip *part, banp_error *error) {
    const banp_column *column = part->column;
    for (size_t row = part->begin; row < part->end; row++) {
        double *value = &part->values[row * part->stride];
        *value = banp_table_column_number(&table->columns[part->place], row) + 0.0;
        if ((*value == 0 || *value == 1) && !column->category_count)
            continue;
        char buffer[BANP_TEXT_SIZE];
        const char *text = banp_table_text(table, row, part->place, buffer);
        if (banp_binary_read(column, text, isnan(*value) ? (banp_decimal)part->form : BANP_DECIMAL_POINT,
                             value))
            continue;
        *value = NAN;
        if (!banp_text_is_blank(text, true))
            return column->category_count || !banp_limit_side(text, NULL)
                       ? BANP_FAIL_CELL(table, row, part->place, error, "'%.64s' is neither '%s' nor '%s'",
                                        text, banp_binary_word(column, 0), banp_binary_word(column, 1))
                       : refuse_text(table, part, row, text, error);
    }
    return BANP_OK;
}

static banp_status read_strip(const banp_table *table, strip part, banp_error *error) {
    const banp_column *column = part.column;
    if (part.place < 0 || column->kind == BANP_CATEGORY) {
        for (size_t row = part.begin; row < part.end; row++)
            part.values[row * part.stride] = part.place < 0 ? NAN : 0;
        return BANP_OK;
    }
    const banp_table_column cells = table->columns[part.place];
    if (cells.kind != BANP_NUMBER && (cells.kind == BANP_DATE) != (column->kind == BANP_DATE))
        return BANP_FAIL_CELL(table, part.begin, part.place, error, "a %s where a %s belongs",
                              banp_kind_name(cells.kind), banp_kind_name(column->kind));
    if (column->likelihood == BANP_BINARY)
        return read_binary_strip(table, &part, error);
    double unchecked = banp_column_has_floor(column) ? -1 : largest_value;
    for (size_t row = part.begin; row < part.end; row++) {
        double value = banp_table_column_number(&cells, row);
        if (!(fabs(value) <= unchecked))
            BANP_TRY(read_cell(table, &part, row, &value, error));
        part.values[row * part.stride] = value + 0.0; /* which makes −0 into 0 */
    }
    return BANP_OK;
}

static banp_status read_block(const void *user, size_t block, banp_worker *worker, banp_error *error) {
    (void)worker;
    const banp_cells *work = user;
    const banp_table *table = work->table;
    int inputs = work->schema->input_count, outputs = work->schema->output_count;
    size_t begin = block * BLOCK, end = BANP_MIN(begin + BLOCK, table->row_count);
    for (int i = 0; i < inputs + (work->y ? outputs : 0); i++) {
        const banp_column *column = banp_schema_column(work->schema, i);
        strip part = {
            .column = column,
            .place = work->places->column[i],
            .form = column->kind == BANP_DATE ? (int)table->notation.dates : (int)table->notation.decimal,
            .output = i >= inputs,
            .may_be_category = i < inputs && !column->auxiliary && column->scale == 0, /* not yet fitted */
            .takes_days = i >= inputs && column->kind == BANP_DURATION && column->scale != 0,
            .begin = begin,
            .end = end,
            .stride = (size_t)(i < inputs ? inputs : outputs),
            .values = i < inputs ? work->x + i : work->y + (i - inputs)};
        BANP_TRY(read_strip(table, part, error));
    }
    for (int j = 0; j < outputs; j++)
        BANP_TRY(banp_cells_finish_output(work, j, begin, end, error));
    return BANP_OK;
}

banp_status banp_table_read_numbers(banp_table *table, const banp_schema *schema, const banp_places *places,
                                    double *x, double *y, banp_error *error) {
    int decimal = (int)table->notation.decimal, dates = (int)table->notation.dates;
    BANP_TRY(settle_form(table, schema, places, BANP_NUMBER, &decimal, error));
    BANP_TRY(settle_form(table, schema, places, BANP_DATE, &dates, error));
    table->notation.decimal = (banp_decimal)decimal;
    table->notation.dates = (banp_date_order)dates;
    banp_cells work = {table, schema, places, x, y};
    size_t cells = table->row_count * (size_t)(schema->input_count + schema->output_count);
    return banp_parallel_for(banp_threads_for_cells(table->threads, cells), read_block, &work,
                             (table->row_count + BLOCK - 1) / BLOCK, error);
}

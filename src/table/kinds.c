/* Telling from a training column's cells whether it holds numbers, dates, durations or categories. */
#include "base/error.h"
#include "base/numbers.h"
#include "table/notation.h"
#include "table/table.h"

#include <string.h>

enum { SAMPLE = 4096, FEW_LEVELS = 12 };

/* How many cells of a sample are of each sort. */
typedef struct votes {
    size_t numbers, dates, clocks, amounts, bands, words; /* an amount is a duration such as 90 min */
    size_t level_count; /* distinct whole numbers; past FEW_LEVELS also after any other number */
    const char *levels[FEW_LEVELS];
} votes;

/* A class of numbers: <65, >= 65, 65+, 18-25 or (0,10]. */
static bool is_band(const char *text) {
    size_t length = strlen(text), low = strspn(text, "0123456789., ");
    if (banp_limit_side(text, NULL))
        return true;
    if (length > 1 && strchr("([", *text))
        return strchr(text, ',') && strchr(")]", text[length - 1]) &&
               !(*text == '(' && text[length - 1] == ')' && !strstr(text, ", "));
    const char *high = text + low + (!strncmp(text + low, "–", 3) ? 3 : text[low] == '-');
    return low &&
           (!strcmp(text + low, "+") || (high > text + low && *high && !high[strspn(high, "0123456789., ")]));
}

/* Such as 12% or (3.5): better refused as a number than taken for a category. */
static bool resembles_number(const char *text) {
    bool digits = false;
    for (const char *next = text; *next; next++) {
        if (banp_is_letter(*next))
            return banp_names_match(text + (*text == '-'), "inf");
        digits |= banp_is_digit(*next);
    }
    return digits;
}

bool banp_text_is_value(const char *text) {
    double days;
    return banp_text_is_number(text) || banp_text_is_date(text) ||
           banp_duration_read(text, &days) != BANP_NO_DURATION || (!is_band(text) && resembles_number(text));
}

static void count_number(const char *text, votes *cast) {
    cast->numbers++;
    if (cast->level_count > FEW_LEVELS)
        return;
    for (size_t i = 0; i < cast->level_count; i++)
        if (strcmp(cast->levels[i], text) == 0)
            return;
    if (cast->level_count < FEW_LEVELS && !text[strspn(text, "0123456789")])
        cast->levels[cast->level_count++] = text;
    else
        cast->level_count = FEW_LEVELS + 1;
}

static void vote(const char *text, votes *cast) {
    if (banp_text_is_number(text)) {
        count_number(text, cast);
        return;
    }
    double days;
    banp_duration_spelling duration = banp_duration_read(text, &days);
    if (banp_text_is_date(text))
        cast->dates++;
    else if (duration == BANP_CLOCK || duration == BANP_SHORT_CLOCK)
        cast->clocks++;
    else if (duration == BANP_UNITS)
        cast->amounts++;
    else if (is_band(text))
        cast->bands++;
    else if (resembles_number(text))
        count_number(text, cast);
    else
        cast->words++;
}

/* Amounts of time beside words, as in "baseline" and "2 weeks", are names. So are a few whole numbers beside
 * a band, as in 0, 1, 2 and 3+; among measurements, a band is a censored reading. */
static banp_column_kind elect(const votes *cast, bool input) {
    size_t durations = cast->clocks + (cast->words && input ? 0 : cast->amounts);
    size_t values = cast->numbers + cast->dates + durations,
           words = cast->words + cast->clocks + cast->amounts - durations;
    bool levels = cast->bands && cast->level_count <= FEW_LEVELS && cast->bands > cast->dates;
    if (input && (levels || words > 2 * values))
        return BANP_CATEGORY;
    if (input && cast->dates > cast->numbers + durations)
        return BANP_DATE;
    return durations > cast->numbers ? BANP_DURATION : BANP_NUMBER;
}

static banp_column_kind guess_kind(const banp_table *table, const banp_table_column *cells, bool input) {
    votes cast = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        const char *text = banp_table_column_text(cells, row);
        if (banp_text_is_blank(text, true))
            continue;
        if (!input)
            (void)banp_limit_side(text, &text);
        vote(text, &cast);
        row += table->row_count / SAMPLE;
    }
    return elect(&cast, input);
}

/* 13:05 is hours and minutes. An input is modelled alike if it was meant as minutes and seconds, unless other
 * cells settle the unit. An output's unit shows in the predictions. */
static banp_status check_clocks(const banp_table *table, int column, bool input, banp_error *error) {
    const banp_table_column *cells = &table->columns[column];
    size_t example = SIZE_MAX;
    bool unit_matters = !input;
    for (size_t row = 0; row < table->row_count; row++) {
        double days;
        const char *text;
        (void)banp_limit_side(banp_table_column_text(cells, row), &text);
        banp_duration_spelling spelling = banp_duration_read(text, &days);
        if (spelling == BANP_SHORT_CLOCK)
            example = BANP_MIN(example, row);
        else
            unit_matters |= spelling != BANP_NO_DURATION && days != 0;
    }
    if (example == SIZE_MAX || !unit_matters)
        return BANP_OK;
    return BANP_FAIL_CELL(
        table, example, column, error,
        "'%.64s' may be hours and minutes, or minutes and seconds; write all three, as in 00:04:30",
        banp_table_column_text(cells, example));
}

/* Jan-20 is a month. Days of the year, misread so, would be one month of many years, or decades with months
 * missing; and years on both sides of the turn at 1940 would span a century. */
static banp_status check_months(const banp_table *table, int column, banp_error *error) {
    enum { MONTHS = 1200, DECADES = 20 * 12, CENTURY = 90 * 12 };
    const banp_table_column *cells = &table->columns[column];
    bool seen[MONTHS] = {false};
    size_t example = 0;
    int first = MONTHS, last = -1, count = 0, names = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const char *text = banp_table_column_text(cells, row);
        double days;
        if (!banp_is_letter(*text) ||
            banp_date_read(text, BANP_DATES_AUTO, &days) != BANP_MONTH_AND_TWO_DIGITS)
            continue;
        int month = (int)lrint(days * 12 / 365.25) + (1970 - 1940) * 12;
        example = count ? example : row;
        count += !seen[month];
        seen[month] = true;
        names |= 1 << month % 12;
        first = BANP_MIN(first, month);
        last = BANP_MAX(last, month);
    }
    int span = last - first, per_year = __builtin_popcount((unsigned)names);
    bool could_be_days = first >= (2001 - 1940) * 12 && last < (2032 - 1940) * 12;
    bool unbroken = (per_year == 4 || per_year == 12) && (count - 1) * 12 == span * per_year;
    if (count < 2 || (span < CENTURY && !(could_be_days && (per_year == 1 || (span > DECADES && !unbroken)))))
        return BANP_OK;
    return BANP_FAIL_CELL(
        table, example, column, error,
        "in '%.64s' the number may be %s; write the year with four digits, as in 2020-01 or 2021-01-20",
        banp_table_column_text(cells, example),
        could_be_days ? "a year or a day" : "a year of either century");
}

banp_status banp_table_choose_kind(const banp_table *table, int column, bool input, banp_column_kind *kind,
                                   banp_error *error) {
    const banp_table_column *cells = &table->columns[column];
    if (cells->numbers || cells->packs) {
        *kind = input || cells->kind != BANP_DATE ? cells->kind : BANP_NUMBER;
        return BANP_OK;
    }
    *kind = guess_kind(table, cells, input);
    return *kind == BANP_DURATION ? check_clocks(table, column, input, error)
           : *kind == BANP_DATE   ? check_months(table, column, error)
                                  : BANP_OK;
}

/* Outputs of two values: which is 1, and how a cell spells each. */
#include "table/binary.h"

#include "base/error.h"
#include "base/numbers.h"
#include "table/draft.h"
#include "table/notation.h"

#include <string.h>
#include <strings.h>

int banp_text_truth(const char *text) {
    static const char *const words[] = {"false", "true", "no", "yes"};
    for (size_t i = 0; i < BANP_COUNT(words); i++)
        if (banp_names_match(text, words[i]))
            return (int)i % 2;
    return -1;
}

bool banp_binary_read(const banp_column *column, const char *text, banp_decimal decimal, double *value) {
    double number, levels[2] = {0, 1};
    for (int k = 0; k < column->category_count; k++) {
        if (banp_names_match(text, column->categories[k])) {
            *value = k;
            return true;
        }
    }
    for (int k = 0; k < column->category_count; k++)
        if (banp_number_parse(column->categories[k], &number))
            levels[k] = number;
    if (banp_number_read(text, decimal, &number)) {
        *value = number == levels[0] ? 0 : number == levels[1] ? 1 : number;
        return number == levels[0] || number == levels[1] || !column->category_count;
    }
    *value = banp_text_truth(text);
    return *value >= 0 && (!column->category_count || banp_text_truth(column->categories[1]) == 1);
}

/* Whether `word` is the 0 beside `other`, though it may sort later: none, not detected, uninfected, <65. */
static bool denies(const char *word, const char *other) {
    static const char *const words[] = {"no",   "n",   "false", "none", "nil",     "never",  "nd",
                                        "nein", "nee", "nej",   "nei",  "control", "normal", "-"};
    static const char *const prefixes[] = {"un", "in", "non"};
    for (size_t i = 0; i < BANP_COUNT(words); i++)
        if (banp_names_match(word, words[i]))
            return true;
    for (size_t i = 0; i < BANP_COUNT(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (strncasecmp(word, prefixes[i], length) == 0 && banp_names_match(word + length, other))
            return true;
    }
    size_t first = strcspn(word, " -_");
    bool phrase = (first == 2 && !strncasecmp(word, "no", 2)) ||
                  (first == 3 && (!strncasecmp(word, "not", 3) || !strncasecmp(word, "non", 3)));
    return phrase || banp_limit_side(word, NULL) < 0;
}

static banp_status name_values(banp_draft *draft, int index, const char *zero, const char *one,
                               banp_error *error) {
    banp_dictionary *words = &draft->categories[index];
    if (banp_dictionary_add(words, zero) < 0 || banp_dictionary_add(words, one) < 0)
        return BANP_FAIL_MEMORY(error);
    draft->columns[index].categories = (const char *const *)words->words;
    draft->columns[index].category_count = 2;
    return BANP_OK;
}

/* The first three words of a column, each in the spelling that sorts first. */
typedef struct vocabulary {
    const char *words[3];
    int count;
    size_t third_row;
} vocabulary;

/* False at the first value that is no word. Among words, "none" and "-" are answers and not blanks. */
static bool collect_words(const banp_table *table, int place, vocabulary *found) {
    const banp_table_column *cells = &table->columns[place];
    for (size_t row = 0; row < table->row_count; row++) {
        const char *text = banp_table_column_text(cells, row);
        int k = 0;
        while (k < found->count && !banp_names_match(text, found->words[k]))
            k++;
        if (k < found->count) {
            found->words[k] = strcmp(text, found->words[k]) < 0 ? text : found->words[k];
        } else if (!banp_text_is_blank(text, true) || denies(text, "")) {
            if (banp_text_is_value(text))
                return false;
            if (k == 2)
                found->third_row = row;
            if (k < 3)
                found->words[found->count++] = text;
        }
    }
    return true;
}

/* Limits are readings, unless two of them divide the numbers, as <65 and >=65 do. */
static bool holds_limits(const vocabulary *found) {
    int sum = 0, count = 0;
    for (int k = 0; k < found->count; k++) {
        int side = banp_limit_side(found->words[k], NULL);
        sum += side;
        count += side != 0;
    }
    return count > 0 && (sum != 0 || found->count != 2);
}

banp_status banp_draft_find_words(banp_draft *draft, int index, banp_error *error) {
    const banp_table *table = draft->reading.table;
    banp_column *column = &draft->columns[index];
    int place = draft->places.column[index];
    vocabulary found = {0};
    if ((column->settled && column->likelihood != BANP_BINARY) || table->columns[place].numbers ||
        !collect_words(table, place, &found) || (!column->settled && holds_limits(&found)))
        return BANP_OK;
    const char *first = found.words[0], *second = found.words[1];
    if (found.count > 2)
        return BANP_FAIL_CELL(
            table, found.third_row, place, error,
            "'%.64s' is a third word beside '%.64s' and '%.64s', but an output holds numbers "
            "or two words. For more classes, make a yes/no output of each",
            found.words[2], first, second);
    if (found.count == 0 || (found.count == 1 && banp_text_truth(first) < 0))
        return BANP_OK;
    column->likelihood = BANP_BINARY;
    column->settled = true;
    if (found.count == 1)
        return BANP_OK;
    int order = denies(second, first) - denies(first, second);
    bool swapped = (order ? order : strcasecmp(first, second)) > 0;
    return name_values(draft, index, swapped ? second : first, swapped ? first : second, error);
}

static banp_status number_values(banp_draft *draft, int index, double *y, size_t stride, banp_error *error) {
    const banp_table *table = draft->reading.table;
    double low = INFINITY, high = -INFINITY;
    char texts[3][BANP_TEXT_SIZE];
    for (size_t row = 0; row < table->row_count; row++) {
        double value = y[row * stride];
        if (isnan(value) || value == low || value == high)
            continue;
        if (low < high)
            return BANP_FAIL_CELL(table, row, draft->places.column[index], error,
                                  "'%.64s' is a third value beside %s and %s, but --binary takes two",
                                  banp_table_text(table, row, draft->places.column[index], texts[2]),
                                  texts[0], texts[1]);
        banp_number_format(low = fmin(low, value), 0, texts[0]);
        banp_number_format(high = fmax(high, value), 0, texts[1]);
    }
    if ((low == 0 || low == 1) && (high == 0 || high == 1))
        return BANP_OK;
    if (low == high)
        return BANP_FAIL(error, BANP_BAD_DATA, "%s: column '%s' is always %s, which is neither 0 nor 1",
                         table->name, draft->columns[index].name, texts[0]);
    for (size_t row = 0; row < table->row_count; row++)
        y[row * stride] = isnan(y[row * stride]) ? NAN : (double)(y[row * stride] == high);
    return name_values(draft, index, texts[0], texts[1], error);
}

banp_status banp_draft_number_values(banp_draft *draft, int index, banp_error *error) {
    const banp_column *column = &draft->columns[index];
    if (column->likelihood != BANP_BINARY || column->category_count)
        return BANP_OK;
    return number_values(draft, index, draft->reading.y + (index - draft->schema.input_count),
                         (size_t)draft->schema.output_count, error);
}

#include "table/schema.h"

#include "base/error.h"
#include "base/hash.h"
#include "table/binary.h"
#include "table/clock.h"
#include "table/notation.h"
#include "table/table.h"

#include <stdio.h>
#include <stdlib.h>

banp_status banp_schema_check_counts(int input_count, int output_count, banp_error *error) {
    if (input_count < 0 || input_count > BANP_MAX_INPUTS || output_count < 1 ||
        output_count > BANP_MAX_OUTPUTS)
        return BANP_FAIL(error, BANP_BAD_ARGUMENT,
                         "a model has up to %d inputs and 1 to %d outputs, not %d and %d", BANP_MAX_INPUTS,
                         BANP_MAX_OUTPUTS, input_count, output_count);
    return BANP_OK;
}

static banp_status measure_name(const char *name, size_t *bytes, banp_error *error) {
    size_t length = strlen(name);
    if (length > BANP_MAX_NAME)
        return BANP_FAIL(error, BANP_BAD_DATA, "the name '%.64s...' is longer than the limit of %d bytes",
                         name, BANP_MAX_NAME);
    *bytes += length + 1;
    return BANP_OK;
}

static int features_of(const banp_column *input) {
    return input->kind == BANP_CATEGORY ? input->category_count : 1;
}

static banp_status measure(const banp_schema *schema, size_t *categories, size_t *bytes, banp_error *error) {
    BANP_TRY(banp_schema_check_counts(schema->input_count, schema->output_count, error));
    BANP_TRY(measure_name(schema->task, bytes, error));
    if (schema->group)
        BANP_TRY(measure_name(schema->group, bytes, error));
    size_t features = 0;
    for (int i = 0; i < schema->input_count + schema->output_count; i++) {
        const banp_column *column = banp_schema_column(schema, i);
        BANP_TRY(measure_name(column->name, bytes, error));
        for (int k = 0; k < column->category_count; k++)
            BANP_TRY(measure_name(column->categories[k], bytes, error));
        if (column->censored)
            BANP_TRY(measure_name(column->censored, bytes, error));
        *categories += (size_t)column->category_count;
        if (column->companion > schema->input_count ||
            (column->companion && !schema->inputs[column->companion - 1].auxiliary))
            return BANP_FAIL(error, BANP_BAD_DATA, "the companion of '%s' is not among the inputs",
                             column->name);
        features += i < schema->input_count ? (size_t)features_of(column) : 0;
    }
    if (features > BANP_MAX_FEATURES)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "the inputs have %zu numbers and categories in all; the limit is %d", features,
                         BANP_MAX_FEATURES);
    return BANP_OK;
}

static const char *put_name(char **next, const char *name) {
    const char *copy = *next;
    *next = stpcpy(*next, name) + 1;
    return copy;
}

banp_status banp_schema_copy(const banp_schema *schema, banp_schema **copy, banp_error *error) {
    size_t category_count = 0, bytes = 0;
    BANP_TRY(measure(schema, &category_count, &bytes, error));
    int count = schema->input_count + schema->output_count;
    banp_schema *made =
        malloc(sizeof *made + (size_t)count * sizeof(banp_column) + category_count * sizeof(char *) + bytes);
    if (!made)
        return BANP_FAIL_MEMORY(error);
    banp_column *columns = banp_schema_columns(made);
    const char **categories = (const char **)(columns + count);
    char *text = (char *)(categories + category_count);
    *made = *schema;
    made->task = put_name(&text, schema->task);
    made->group = schema->group ? put_name(&text, schema->group) : NULL;
    made->feature_count = schema->input_count == 0; /* a network needs one, though it is always 0 */
    made->inputs = columns;
    made->outputs = columns + schema->input_count;
    for (int i = 0; i < count; i++) {
        const banp_column *source = banp_schema_column(schema, i);
        columns[i] = *source;
        columns[i].name = put_name(&text, source->name);
        columns[i].censored = source->censored ? put_name(&text, source->censored) : NULL;
        columns[i].categories = source->category_count ? categories : NULL;
        for (int k = 0; k < source->category_count; k++)
            *categories++ = put_name(&text, source->categories[k]);
        columns[i].feature = i < schema->input_count ? made->feature_count : 0;
        made->feature_count += i < schema->input_count ? features_of(source) : 0;
    }
    *copy = made;
    return BANP_OK;
}

uint64_t banp_schema_hash(const banp_schema *schema) {
    uint64_t hash = (uint64_t)schema->input_count;
    for (int i = 0; i < schema->input_count + schema->output_count; i++) {
        const banp_column *column = banp_schema_column(schema, i);
        double numbers[] = {column->kind,  column->center,  column->scale, column->transform,
                            column->floor, column->ceiling, column->margin};
        hash = banp_hash(banp_hash(hash, numbers, sizeof numbers), column->name, strlen(column->name));
        int likelihood[] = {(int)column->likelihood, column->companion};
        if (likelihood[0] || likelihood[1]) /* so that a model of format 1 keeps its identity */
            hash = banp_hash(hash, likelihood, sizeof likelihood);
        for (int k = 0; k < column->category_count; k++)
            hash = banp_hash(hash, column->categories[k], strlen(column->categories[k]));
        if (schema->events.effects) {
            const banp_events *events = &schema->events;
            double response[] = {column->potency, events->fading, events->onset, events->delay};
            hash = banp_hash(hash, response, sizeof response);
        }
    }
    return hash;
}

static int find_column(const banp_column *columns, int count, const char *name) {
    int found = -1;
    for (int i = 0; i < count; i++) {
        if (strcmp(columns[i].name, name) == 0)
            return i;
        if (found < 0 && banp_names_match(columns[i].name, name))
            found = i;
    }
    return found;
}

int banp_schema_find_input(const banp_schema *schema, const char *name) {
    return find_column(schema->inputs, schema->input_count, name);
}

int banp_schema_find_output(const banp_schema *schema, const char *name) {
    return find_column(schema->outputs, schema->output_count, name);
}

const char *banp_category_name(const char *text, char buffer[BANP_TEXT_SIZE]) {
    if (banp_text_is_blank(text, false))
        return BANP_BLANK_CATEGORY;
    size_t sign = *text == '-', whole = sign;
    while (banp_is_digit(text[whole]))
        whole++;
    if (whole == sign || whole >= BANP_TEXT_SIZE || strcmp(text + whole, ".0") != 0)
        return text;
    memmove(buffer, text, whole);
    buffer[whole] = 0;
    return buffer;
}

int banp_column_find_category(const banp_column *column, const char *name) {
    for (int k = 0; k < column->category_count; k++)
        if (strcmp(column->categories[k], name) == 0)
            return k;
    return -1;
}

void banp_column_refuse_category(const banp_column *column, const char *name, banp_error *error) {
    banp_listing listing = {0};
    for (int k = 0; k < column->category_count; k++)
        banp_listing_add(&listing, column->categories[k]);
    banp_error_format(error, "training never saw the category '%.255s' of '%s'; it saw: %s", name,
                      column->name, listing.text);
}

static banp_status parse_exact(const banp_column *column, const char *text, double *value,
                               banp_error *error) {
    char buffer[BANP_TEXT_SIZE];
    if (column->likelihood == BANP_BINARY)
        return banp_binary_read(column, text, BANP_DECIMAL_POINT, value) && (*value == 0 || *value == 1)
                   ? BANP_OK
                   : BANP_FAIL(error, BANP_BAD_DATA, "'%s' takes %s or %s, not '%.64s'", column->name,
                               banp_binary_word(column, 0), banp_binary_word(column, 1), text);
    if (column->kind == BANP_CATEGORY) {
        int index = banp_column_find_category(column, banp_category_name(text, buffer));
        if (index < 0) {
            banp_column_refuse_category(column, text, error);
            return BANP_BAD_DATA;
        }
        *value = index;
        return BANP_OK;
    }
    bool date = column->kind == BANP_DATE, duration = column->kind == BANP_DURATION;
    if (date       ? banp_clock_read(column, text, BANP_DATES_AUTO, value)
        : duration ? banp_duration_read(text, value) != BANP_NO_DURATION
                   : banp_number_parse(text, value))
        return BANP_OK;
    return BANP_FAIL(error, BANP_BAD_DATA, "'%s' takes %s, not '%.64s'", column->name,
                     date       ? "a date such as 2021-03-14"
                     : duration ? "a duration such as 01:30:00 or 90min"
                                : "a finite number",
                     text);
}

banp_status banp_column_parse(const banp_column *column, const char *text, double *value, banp_error *error) {
    bool measured = column->likelihood == BANP_CONTINUOUS &&
                    (column->kind == BANP_NUMBER || column->kind == BANP_DURATION);
    int side = measured ? banp_limit_side(text, &text) : 0;
    BANP_TRY(parse_exact(column, text, value, error));
    *value = banp_limit(*value, side);
    return BANP_OK;
}

/* Ends `text` at its first `mark`, and returns what follows that, or NULL. */
static char *cut(char *text, const char *mark) {
    char *found = text ? strstr(text, mark) : NULL;
    if (!found)
        return NULL;
    *found = 0;
    return found + strlen(mark);
}

banp_status banp_column_parse_range(const banp_column *column, char *text, double ends[2], double *step,
                                    banp_error *error) {
    bool single = column->kind == BANP_CATEGORY || parse_exact(column, text, &ends[0], NULL) == BANP_OK;
    const char *mark = strstr(text, "..") ? ".." : ":";
    char *last = single ? NULL : cut(text, mark), *stride = cut(last, mark);
    if (stride && *mark == ':' && column->kind != BANP_NUMBER && strchr(stride, ':'))
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "write a range of '%s' as FIRST..LAST..STEP, since its values hold colons",
                         column->name);
    BANP_TRY(parse_exact(column, text, &ends[0], error));
    BANP_TRY(parse_exact(column, last ? last : text, &ends[1], error));
    *step = NAN;
    if (!stride || banp_number_parse(stride, step))
        return BANP_OK;
    banp_column steps = {.name = column->name,
                         .kind = column->kind == BANP_NUMBER ? BANP_NUMBER : BANP_DURATION};
    return parse_exact(&steps, stride, step, error);
}

/* Twelve digits are the ones that a limit is sure to keep. */
static const char *format_limit(const banp_column *column, int side, double limit, char *buffer) {
    char text[BANP_TEXT_SIZE];
    if (column->kind == BANP_DURATION)
        banp_duration_format(limit, text);
    else
        banp_number_format(limit, 12, text);
    (void)snprintf(buffer, BANP_TEXT_SIZE, "%c%.38s", side < 0 ? '<' : '>', text);
    return buffer;
}

const char *banp_column_format(const banp_column *column, double value, char *buffer) {
    if (isnan(value))
        return "";
    if (column->likelihood == BANP_BINARY && (value == 0 || value == 1))
        return banp_binary_word(column, (int)value);
    int side = fabs(value) > 1e300 ? banp_censoring(value, &value) : 0;
    if (side)
        return format_limit(column, side, value, buffer);
    if (column->kind == BANP_CATEGORY)
        return banp_column_admits_input(column, value) ? column->categories[(int)value] : "";
    if (column->kind == BANP_DATE)
        banp_date_format(value, buffer);
    else if (column->kind == BANP_DURATION)
        banp_duration_format(value, buffer);
    else
        banp_number_format(value, 0, buffer);
    return buffer;
}

#include "query/warnings.h"

#include "banp/model.h"
#include "base/numbers.h"
#include "models/points.h"
#include "query/names.h"
#include "table/data.h"
#include "table/notation.h"
#include "table/rows.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { NAMED_TASKS = 3, COMPARED_TASKS = 8, COMPARED_CATEGORIES = 256, NAMED_OMISSIONS = 5 };

/* A message is the count, one of the two phrases and the example; without phrases, the example alone. */
static const struct {
    const char *word, *one, *many;
} causes[] = {
    [BANP_WARN_BLANK_INPUT] = {"blank_input", NULL, NULL},
    [BANP_WARN_NO_OUTPUT] = {"no_output", NULL, NULL},
    [BANP_WARN_NO_TASK_COLUMN] = {"no_task_column", NULL, NULL},
    [BANP_WARN_SIMILAR_CATEGORIES] =
        {"similar_categories", "pair of categories is nearly the same, and is kept apart: ",
         "pairs of categories are nearly the same, and are kept apart, such as "},
    [BANP_WARN_UNKNOWN_TASK] = {"unknown_task", "task has no rows in the context, and got the prior: ",
                                "tasks have no rows in the context, and got the prior: "},
    [BANP_WARN_NO_READINGS] = {"no_readings",
                               "task has only blank outputs in the context, and got the prior: ",
                               "tasks have only blank outputs in the context, and got the prior, such as "},
    [BANP_WARN_OUTLIERS] = {"outliers", "reading was set aside as an outlier: ",
                            "readings were set aside as outliers, such as "},
    [BANP_WARN_UNANSWERED] = {"unanswered",
                              "row has a blank input that no context fills, and got no answer: ",
                              "rows have a blank input that no context fills, and got no answer, such as "},
    [BANP_WARN_WIDENED] = {"widened", "row has a blank input, and got wider intervals: ",
                           "rows have a blank input, and got wider intervals, such as "},
    [BANP_WARN_NEW_CATEGORY] =
        {"new_category", "row has a category that training never saw, taken as one more like the others: ",
         "rows have a category that training never saw, taken as one more like the others: "},
    [BANP_WARN_OUT_OF_RANGE] = {"far", "row is far from the training inputs: ",
                                "rows are far from the training inputs, such as "},
    [BANP_WARN_FEW_CANDIDATES] = {"few_candidates", "task got fewer suggestions than were asked for: ",
                                  "tasks got fewer suggestions than were asked for; for one, "},
    [BANP_WARN_NO_NOISE_SPLIT] = {"no_noise_split", NULL, NULL},
    [BANP_WARN_NOT_SCORED] = {"not_scored", "task has no reading left to score, and was left out: ",
                              "tasks have no reading left to score, and were left out, such as "},
    [BANP_WARN_SEEN_IN_TRAINING] = {"seen_in_training", NULL, NULL},
};

const banp_warning *banp_warning_at(banp_warnings *warnings, int index) {
    if (index < 0 || index >= warnings->count)
        return NULL;
    banp_warning_entry *entry = &warnings->entries[index];
    const char *phrase = entry->shown.count == 1 ? causes[entry->cause].one : causes[entry->cause].many;
    entry->message[0] = '\0';
    if (phrase)
        banp_example_add(entry->message, "%zu %s", entry->shown.count, phrase);
    banp_example_add(entry->message, "%s", entry->example);
    entry->shown.cause = causes[entry->cause].word;
    entry->shown.message = entry->message;
    return &entry->shown;
}

void banp_example_add(char *example, const char *format, ...) {
    size_t used = strlen(example);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(example + used, BANP_WARNING_SIZE - used, format, values);
    va_end(values);
}

static banp_warning_entry *find_entry(banp_warnings *warnings, banp_cause cause) {
    for (int i = 0; i < warnings->count; i++)
        if (warnings->entries[i].cause == cause)
            return &warnings->entries[i];
    return NULL;
}

/* A full list gives up its last entry. */
static banp_warning_entry *add_entry(banp_warnings *warnings, banp_cause cause, size_t count) {
    warnings->count = BANP_MIN(warnings->count + 1, BANP_MAX_WARNINGS);
    banp_warning_entry *entry = &warnings->entries[warnings->count - 1];
    entry->cause = cause;
    entry->shown.count = count;
    entry->example[0] = '\0';
    return entry;
}

char *banp_warn(banp_warnings *warnings, banp_cause cause, size_t count) {
    banp_warning_entry *entry = find_entry(warnings, cause);
    entry = entry ? entry : add_entry(warnings, cause, 0);
    entry->shown.count += count;
    return entry->example;
}

static bool is_in_schema(const banp_schema *schema, const char *name) {
    for (int j = 0; j < schema->output_count; j++)
        if (schema->outputs[j].censored && strcasecmp(schema->outputs[j].censored, name) == 0)
            return true;
    return banp_schema_find_input(schema, name) >= 0 || banp_schema_find_output(schema, name) >= 0;
}

/* An input that was constant within every training task and is not in `task`; or NULL. */
static const char *varying_input(const banp_schema *schema, banp_task task) {
    size_t inputs = (size_t)schema->input_count;
    for (size_t i = 0; i < inputs; i++)
        for (size_t row = 1; schema->inputs[i].per_task && row < task.count; row++)
            if (fabs(task.x[row * inputs + i] - task.x[i]) > 0)
                return schema->inputs[i].name;
    return NULL;
}

/* `rows` are those of the table as one task, or none. */
static void warn_of_pooling(banp_warnings *warnings, const banp_table *table, const banp_schema *schema,
                            banp_task rows) {
    if (banp_find_own_column(table, schema, schema->task) >= 0)
        return;
    banp_listing others = {0};
    for (int c = 0; c < banp_table_column_count(table); c++)
        if (!is_in_schema(schema, banp_table_column_name(table, c)))
            banp_listing_add(&others, banp_table_column_name(table, c));
    const char *varying = *others.text ? NULL : varying_input(schema, rows);
    if (!*others.text && !varying)
        return;
    char *example = add_entry(warnings, BANP_WARN_NO_TASK_COLUMN, 1)->example;
    banp_example_add(example, "%s has no column '%s', so its rows are one task", banp_table_name(table),
                     schema->task);
    if (varying)
        banp_example_add(example, ", although '%s' varies, as it did within no training task", varying);
    else
        banp_example_add(example, "; its other columns are: %s", others.text);
}

void banp_warn_of_task_column(banp_warnings *warnings, const banp_table *table, const banp_schema *schema) {
    warn_of_pooling(warnings, table, schema, (banp_task){0});
}

/* The name of the category in a cell that was read as blank, or NULL if it is that. */
static const char *new_category(const banp_schema *schema, const banp_table *table, size_t row, int input,
                                char buffer[BANP_TEXT_SIZE]) {
    int column = table && schema->inputs[input].kind == BANP_CATEGORY
                     ? banp_find_own_column(table, schema, schema->inputs[input].name)
                     : -1;
    const char *name = column < 0 ? NULL : banp_table_text(table, row, column, buffer);
    return name && !banp_text_is_blank(name, false) ? name : NULL;
}

static void name_category(char *example, const char *column, const char *name) {
    enum { ENOUGH_TEXT = 160 };
    char item[ENOUGH_TEXT];
    (void)snprintf(item, sizeof item, "%.64s '%.64s'", column, name);
    if (!strstr(example, item) && !strstr(example, "..."))
        banp_example_add(example, "%s%s", *example ? ", " : "", strlen(example) < ENOUGH_TEXT ? item : "...");
}

void banp_warn_of_blanks(banp_warnings *warnings, const banp_schema *schema, const banp_table *table,
                         size_t row, const double *x, bool asked) {
    bool counted = false;
    for (int i = 0; i < schema->input_count; i++) {
        if (!isnan(x[i]) || !schema->inputs[i].may_be_blank)
            continue;
        char buffer[BANP_TEXT_SIZE];
        const char *name = new_category(schema, table, row, i, buffer);
        if (name)
            name_category(banp_warn(warnings, BANP_WARN_NEW_CATEGORY, !counted), schema->inputs[i].name,
                          name);
        char *example = asked && !name ? banp_warn(warnings, BANP_WARN_WIDENED, 1) : NULL;
        if (example && !*example) {
            banp_example_place(example, table, row);
            banp_example_add(example, "column '%s'", schema->inputs[i].name);
        }
        counted |= name != NULL;
        asked &= name != NULL;
    }
}

void banp_example_place(char *example, const banp_table *table, size_t row) {
    size_t line = table ? banp_table_line(table, row) : 0;
    if (table)
        banp_example_add(example, "%s, %s %zu, ", banp_table_name(table), line == row ? "row" : "line", line);
}

/* Past a few columns with blanks, the rest are counted together. */
void banp_warn_of_reading(banp_warnings *warnings, const banp_table *table, const banp_data *data) {
    size_t count, named = 0, rest = 0;
    const banp_omission *omissions = banp_data_omissions(data, &count);
    for (size_t i = 0; i < count; i++) {
        banp_cause cause = omissions[i].cause == BANP_NO_OUTPUT ? BANP_WARN_NO_OUTPUT : BANP_WARN_BLANK_INPUT;
        if (cause == BANP_WARN_BLANK_INPUT && named++ >= NAMED_OMISSIONS)
            rest += omissions[i].rows;
        else
            banp_example_add(add_entry(warnings, cause, omissions[i].rows)->example, "%s",
                             omissions[i].message);
    }
    if (rest)
        banp_example_add(add_entry(warnings, BANP_WARN_BLANK_INPUT, rest)->example,
                         "%s: left out %zu more for a blank in %zu other of the inputs",
                         banp_table_name(table), rest, named - NAMED_OMISSIONS);
    for (size_t row = 0; data->rows && row < data->offsets[data->task_count]; row++)
        banp_warn_of_blanks(warnings, data->schema, table, data->rows[row],
                            data->x + row * (size_t)data->schema->input_count, false);
    warn_of_pooling(warnings, table, banp_data_schema(data),
                    banp_data_count(data).task_count ? banp_data_task(data, 0) : (banp_task){0});
}

/* To merge them would be a guess: Aa and aA may be two genotypes. */
static void warn_of_similar_categories(banp_warnings *warnings, const banp_column *column) {
    for (int k = 1; k < BANP_MIN(column->category_count, COMPARED_CATEGORIES); k++)
        for (int earlier = 0; earlier < k; earlier++) {
            const char *a = column->categories[earlier], *b = column->categories[k],
                       *difference = banp_slight_difference(a, b);
            char *example = difference ? banp_warn(warnings, BANP_WARN_SIMILAR_CATEGORIES, 1) : NULL;
            if (example && !*example)
                banp_example_add(example, "%s '%.64s' and '%.64s', which differ only %s", column->name, a, b,
                                 difference);
        }
}

void banp_warn_of_training(banp_warnings *warnings, const banp_table *table, const banp_data *data) {
    const banp_schema *schema = banp_data_schema(data);
    banp_warn_of_reading(warnings, table, data);
    for (int i = 0; i < schema->input_count; i++)
        warn_of_similar_categories(warnings, &schema->inputs[i]);
}

static bool has_reading(const banp_schema *schema, banp_task task) {
    for (size_t row = 0; row < task.count; row++)
        if (banp_blank_count(task.y + row * (size_t)schema->output_count, schema->output_count) <
            schema->output_count)
            return true;
    return false;
}

void banp_warn_of_contexts(banp_warnings *warnings, const banp_model *model, const banp_data *contexts) {
    const banp_schema *schema = banp_model_schema(model);
    for (size_t t = 0, tasks = banp_data_count(contexts).task_count; t < tasks; t++) {
        banp_task task = banp_data_task(contexts, t);
        char *example = has_reading(schema, task) ? NULL : banp_warn(warnings, BANP_WARN_NO_READINGS, 1);
        if (example && !*example)
            banp_example_add(example, "%s '%.64s', with no '%s'", schema->task, task.name,
                             schema->outputs[0].name);
    }
}

/* The first few are named, and so is the first of a few more that nearly has a context. */
void banp_warn_of_unknown_task(banp_warnings *warnings, const banp_data *contexts, const char *name) {
    static const char hint[] = "differs from the context's";
    char *example = banp_warn(warnings, BANP_WARN_UNKNOWN_TASK, 1);
    size_t number = find_entry(warnings, BANP_WARN_UNKNOWN_TASK)->shown.count;
    if (number > COMPARED_TASKS)
        return;
    const char *difference = NULL, *other = NULL;
    size_t tasks = strstr(example, hint) ? 0 : banp_data_count(contexts).task_count;
    for (size_t t = 0; t < tasks && !difference; t++)
        difference = banp_slight_difference(name, other = banp_data_task(contexts, t).name);
    if (number <= NAMED_TASKS || difference)
        banp_example_add(example, "%s '%.64s'", number == 1 ? banp_data_schema(contexts)->task : ",", name);
    else if (number == NAMED_TASKS + 1)
        banp_example_add(example, ", ...");
    if (difference)
        banp_example_add(example, " (which %s '%.64s' only %s)", hint, other, difference);
}

#include "banp/settings.h"
#include "base/choice.h"
#include "base/error.h"
#include "io/description.h"
#include "likelihood/likelihood.h"
#include "table/dictionary.h"
#include "table/schema.h"

#include <stdlib.h>

static const char *const transforms[] = {
    [BANP_POSITIVE] = "positive", [BANP_BOUNDED] = "bounded", [BANP_ASINH] = "asinh"};

static json_t *column_to_json(const banp_column *column, bool input) {
    json_t *json =
        json_pack("{ss ss sf sf sf sf}", "name", column->name, "kind", banp_kind_name(column->kind), "center",
                  column->center, "scale", column->scale, "low", column->low, "high", column->high);
    if (input)
        json = banp_json_set(json, "per_task", json_boolean(column->per_task));
    if (column->offsets[0] || column->offsets[1])
        json = banp_json_set(json, "offsets", json_pack("[ii]", column->offsets[0], column->offsets[1]));
    if (column->auxiliary)
        json = banp_json_set(json, "auxiliary", json_true());
    if (column->may_be_blank)
        json = banp_json_set(json, "may_be_blank", json_true());
    if (column->potency != 0)
        json = banp_json_set(json, "potency", json_real(column->potency));
    if (!input)
        json = banp_json_set(json, "likelihood", json_string(banp_likelihood_of(column)->name));
    if (column->companion)
        json = banp_json_set(json, "companion", json_integer(column->companion - 1));
    if (column->settled)
        json = banp_json_set(json, "settled", json_true());
    if (column->censored)
        json = banp_json_set(json, "censored", json_string(column->censored));
    if (column->category_count > 0) {
        json_t *names = json_array();
        for (int k = 0; k < column->category_count; k++)
            names = banp_json_append(names, json_string(column->categories[k]));
        json = banp_json_set(json, "categories", names);
    }
    if (column->transform != BANP_UNBOUNDED)
        json = banp_json_set(json, "transform",
                             json_pack("{ss sf sf sf}", "kind", transforms[column->transform], "floor",
                                       column->floor, "ceiling", column->ceiling, "margin", column->margin));
    return json;
}

/* Each column is the index of an input, or −1. */
static json_t *events_to_json(const banp_events *events) {
    json_t *columns = json_array();
    for (int role = 0; role < BANP_EVENT_COLUMNS; role++)
        columns = banp_json_append(columns, json_integer(events->columns[role] - 1));
    json_t *json = json_pack("{si sf sf sf}", "effects", events->effects - 1, "fading", events->fading,
                             "onset", events->onset, "delay", events->delay);
    return banp_json_set(json, "columns", columns);
}

json_t *banp_schema_to_json(const banp_schema *schema) {
    json_t *inputs = json_array(), *outputs = json_array();
    for (int i = 0; i < schema->input_count; i++)
        inputs = banp_json_append(inputs, column_to_json(&schema->inputs[i], true));
    for (int i = 0; i < schema->output_count; i++)
        outputs = banp_json_append(outputs, column_to_json(&schema->outputs[i], false));
    json_t *json = banp_json_set(json_object(), "task", json_string(schema->task));
    if (schema->group)
        json = banp_json_set(json, "group", json_string(schema->group));
    if (schema->events.effects)
        json = banp_json_set(json, "events", events_to_json(&schema->events));
    return banp_json_set(banp_json_set(json, "inputs", inputs), "outputs", outputs);
}

static bool read_transform(json_t *json, banp_column *column) {
    const char *kind;
    if (json_unpack(json, "{ss sF sF sF}", "kind", &kind, "floor", &column->floor, "ceiling",
                    &column->ceiling, "margin", &column->margin) != 0)
        return false;
    column->transform = (banp_transform)(1 + banp_choice_find("positive|bounded|asinh", kind));
    return column->transform != BANP_UNBOUNDED && column->margin > 0 &&
           column->ceiling > (column->transform == BANP_BOUNDED ? column->floor : 0);
}

/* Format 1 names none, and means the first. */
static bool read_likelihood(json_t *json, banp_column *column) {
    const char *name = banp_likelihood_at(0)->name;
    int kind = 0, companion = -1;
    if (json_unpack(json, "{s?s s?i s?s}", "likelihood", &name, "companion", &companion, "censored",
                    &column->censored) != 0 ||
        companion < -1 || companion >= BANP_MAX_INPUTS)
        return false;
    while (banp_likelihood_at(kind) && strcmp(banp_likelihood_at(kind)->name, name) != 0)
        kind++;
    column->likelihood = (banp_likelihood_kind)kind;
    column->companion = companion + 1;
    column->settled = json_is_true(json_object_get(json, "settled"));
    return banp_likelihood_at(kind) && (kind != BANP_BINOMIAL || column->companion) &&
           (kind == BANP_CONTINUOUS || (column->transform == BANP_UNBOUNDED && !column->censored));
}

static bool read_column(json_t *json, bool input, banp_column *column) {
    const char *kind;
    int per_task = 0, offsets[2] = {0, 0};
    json_t *transform = NULL;
    if (json_unpack(json, "{ss ss sF sF sF sF s?b s?o s?[ii]}", "name", &column->name, "kind", &kind,
                    "center", &column->center, "scale", &column->scale, "low", &column->low, "high",
                    &column->high, "per_task", &per_task, "transform", &transform, "offsets", &offsets[0],
                    &offsets[1]) != 0)
        return false;
    int index = banp_choice_find("number|date|category|duration", kind);
    column->kind = (banp_column_kind)BANP_MAX(index, 0);
    column->per_task = per_task;
    column->offsets[0] = (int16_t)offsets[0];
    column->offsets[1] = (int16_t)offsets[1];
    bool amount = index == BANP_NUMBER || index == BANP_DURATION;
    column->auxiliary = input && amount && json_is_true(json_object_get(json, "auxiliary"));
    column->may_be_blank = input && !column->auxiliary && json_is_true(json_object_get(json, "may_be_blank"));
    column->potency = json_number_value(json_object_get(json, "potency"));
    return index >= 0 && (input || amount) && column->scale > 0 && column->low <= column->high &&
           (!transform || (!input && read_transform(transform, column))) &&
           (input || read_likelihood(json, column));
}

static banp_status read_categories(const json_t *names, banp_column *column, banp_dictionary *categories,
                                   banp_error *error) {
    size_t count = json_array_size(names);
    for (size_t k = 0; k < BANP_MIN(count, BANP_MAX_CATEGORIES); k++) {
        const char *name = json_string_value(json_array_get(names, k));
        if (name && banp_dictionary_add(categories, name) < 0)
            return BANP_FAIL_MEMORY(error);
    }
    if (!count || categories->count != count)
        return BANP_FAIL(error, BANP_BAD_DATA, "'%.64s' needs 1 to %d distinct categories", column->name,
                         BANP_MAX_CATEGORIES);
    column->categories = (const char *const *)categories->words;
    column->category_count = (int)count;
    return BANP_OK;
}

static banp_status read_columns(const json_t *list, bool input, banp_column *columns,
                                banp_dictionary *categories, banp_error *error) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *json = json_array_get(list, i);
        if (!read_column(json, input, &columns[i]))
            return BANP_FAIL(error, BANP_BAD_DATA, "%s %zu of its schema is malformed",
                             input ? "input" : "output", i);
        if (input ? columns[i].kind == BANP_CATEGORY
                  : columns[i].likelihood == BANP_BINARY &&
                        json_array_size(json_object_get(json, "categories")) == 2)
            BANP_TRY(
                read_categories(json_object_get(json, "categories"), &columns[i], &categories[i], error));
    }
    return BANP_OK;
}

static bool read_events(json_t *json, int input_count, banp_column *inputs, banp_events *events) {
    json_t *columns;
    int first;
    if (json_unpack(json, "{si sF sF sF so}", "effects", &first, "fading", &events->fading, "onset",
                    &events->onset, "delay", &events->delay, "columns", &columns) != 0 ||
        first < 0 || first > input_count - BANP_EFFECT_COUNT)
        return false;
    events->effects = first + 1;
    bool sound = events->fading > 0 && events->onset > 0;
    for (int k = 0; k < BANP_EFFECT_COUNT; k++) {
        inputs[first + k].derived = true;
        sound &= inputs[first + k].kind == BANP_NUMBER;
    }
    for (int role = 0; role < BANP_EVENT_COLUMNS; role++) {
        json_int_t index = json_integer_value(json_array_get(columns, (size_t)role));
        sound &= index >= (role <= BANP_EVENT_AMOUNT ? 0 : -1) && index < first;
        events->columns[role] = sound ? (int)index + 1 : 0;
    }
    return sound;
}

banp_status banp_schema_from_json(json_t *json, banp_schema **schema, banp_error *error) {
    const json_t *inputs = json_object_get(json, "inputs"), *outputs = json_object_get(json, "outputs");
    banp_schema draft = {.task = json_string_value(json_object_get(json, "task")),
                         .input_count = (int)json_array_size(inputs),
                         .output_count = (int)json_array_size(outputs),
                         .group = json_string_value(json_object_get(json, "group"))};
    if (!draft.task)
        return BANP_FAIL(error, BANP_BAD_DATA, "its schema names no task column");
    BANP_TRY(banp_schema_check_counts(draft.input_count, draft.output_count, error));
    banp_column *columns = calloc((size_t)draft.input_count + (size_t)draft.output_count, sizeof *columns);
    banp_dictionary *categories =
        calloc((size_t)draft.input_count + (size_t)draft.output_count, sizeof *categories);
    banp_status status = columns && categories ? read_columns(inputs, true, columns, categories, error)
                                               : BANP_FAIL_MEMORY(error);
    if (status == BANP_OK)
        status =
            read_columns(outputs, false, columns + draft.input_count, categories + draft.input_count, error);
    json_t *events = json_object_get(json, "events");
    if (status == BANP_OK && events && !read_events(events, draft.input_count, columns, &draft.events))
        status = BANP_FAIL(error, BANP_BAD_DATA, "the events of its schema are malformed");
    if (status == BANP_OK) {
        draft.inputs = columns;
        draft.outputs = columns + draft.input_count;
        status = banp_schema_copy(&draft, schema, error);
    }
    for (int i = 0; categories && i < draft.input_count + draft.output_count; i++)
        banp_dictionary_release(&categories[i]);
    free(categories);
    free(columns);
    return status;
}

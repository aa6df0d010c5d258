#include "io/description.h"

#include "banp/settings.h"
#include "base/error.h"
#include "base/json.h"
#include "table/notation.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

json_t *banp_json_append(json_t *array, json_t *value) {
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *banp_json_set(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

banp_status banp_json_dump(json_t *json, size_t flags, char **text, banp_error *error) {
    *text = NULL;
    if (!json && errno != ENOMEM)
        return BANP_FAIL(error, BANP_BAD_DATA, "the name of a column or a category is not UTF-8");
    *text = json ? banp_json_text(json, flags) : NULL;
    json_decref(json);
    return *text ? BANP_OK : BANP_FAIL_MEMORY(error);
}

/* Numbers where a double holds them exactly, and text otherwise. Settings that do not apply are left out. */
static json_t *settings_to_json(const banp_settings *settings) {
    json_t *json = json_object();
    const banp_setting *setting;
    for (int i = 0; (setting = banp_setting_at(i)); i++) {
        char text[BANP_SETTING_SIZE];
        double value;
        (void)banp_settings_get(settings, setting->name, text, NULL);
        if (strcmp(text, setting->type == BANP_SETTING_TEXT ? "" : "auto") == 0)
            continue;
        bool numeric =
            setting->type <= BANP_SETTING_SEED && banp_number_parse(text, &value) && value < 0x1p53;
        json = banp_json_set(json, setting->name,
                             !numeric                               ? json_string(text)
                             : setting->type == BANP_SETTING_NUMBER ? json_real(value)
                                                                    : json_integer((json_int_t)value));
    }
    return json;
}

static banp_status settings_from_json(json_t *json, banp_settings *settings, banp_error *error) {
    *settings = banp_train_defaults().settings;
    const char *name;
    json_t *value;
    json_object_foreach(json, name, value) {
        char number[BANP_TEXT_SIZE] = "";
        if (json_is_number(value))
            banp_number_format(json_number_value(value), 0, number);
        const char *text = json_is_string(value) ? json_string_value(value) : number;
        if (strcmp(name, "preset") == 0) /* only its name: the other settings say what it gave */
            (void)snprintf(settings->preset, sizeof settings->preset, "%s", text);
        else
            BANP_TRY(banp_settings_set(settings, name, text, error));
    }
    banp_settings_drop_unread(settings);
    return BANP_OK;
}

static json_t *real_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static double number_or_nan(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static json_t *training_to_json(const banp_record *record) {
    json_t *json = json_pack("{ss sI sI si si}", "family", record->family, "tasks",
                             (json_int_t)record->task_count, "rows", (json_int_t)record->row_count,
                             "steps_done", record->steps_done, "recoveries", record->recoveries);
    json = banp_json_set(json, "held_out_log_likelihood", real_or_null(record->held_out_score));
    json = banp_json_set(json, "previous_log_likelihood", real_or_null(record->previous_score));
    return banp_json_set(json, "held_out_coverage_90", real_or_null(record->held_out_coverage));
}

static banp_status training_from_json(json_t *json, banp_record *record, banp_error *error) {
    const char *family;
    json_int_t tasks, rows;
    if (json_unpack(json, "{ss sI sI si si}", "family", &family, "tasks", &tasks, "rows", &rows, "steps_done",
                    &record->steps_done, "recoveries", &record->recoveries) != 0 ||
        tasks < 0 || rows < 0 || strlen(family) >= sizeof record->family)
        return BANP_FAIL(error, BANP_BAD_DATA, "its record of training is malformed");
    memcpy(record->family, family, strlen(family) + 1);
    record->task_count = (size_t)tasks;
    record->row_count = (size_t)rows;
    record->held_out_score = number_or_nan(json, "held_out_log_likelihood");
    record->held_out_coverage = number_or_nan(json, "held_out_coverage_90");
    record->previous_score = number_or_nan(json, "previous_log_likelihood");
    return BANP_OK;
}

json_t *banp_model_to_json(const banp_model *model) {
    errno = 0;
    json_t *json = banp_json_set(json_object(), "schema", banp_schema_to_json(model->schema));
    json = banp_json_set(json, "settings", settings_to_json(&model->record->settings));
    const banp_architecture *a = &model->network.architecture;
    if (a->drifts)
        json = banp_json_set(json, "sizes",
                             json_pack("{si si si si}", "drifts", a->drifts, "seasons", a->seasons,
                                       "season_rows", a->season_rows, "harmonics", a->harmonics));
    return banp_json_set(json, "training", training_to_json(model->record));
}

/* Those that are no settings. Without them they are 0. */
static banp_status sizes_from_json(json_t *json, banp_architecture *a, banp_error *error) {
    if (json && json_unpack(json, "{si si si si}", "drifts", &a->drifts, "seasons", &a->seasons,
                            "season_rows", &a->season_rows, "harmonics", &a->harmonics) != 0)
        return BANP_FAIL(error, BANP_BAD_DATA, "its sizes are malformed");
    return BANP_OK;
}

static banp_status create_within(const banp_schema *schema, const banp_settings *settings,
                                 size_t parameter_limit, banp_model **model, banp_error *error) {
    const banp_architecture *architecture = &settings->architecture;
    BANP_TRY(banp_architecture_check(architecture, schema->feature_count, schema->output_count, error));
    if (banp_architecture_size(architecture, schema->feature_count, schema->output_count) > parameter_limit)
        return BANP_FAIL(error, BANP_BAD_DATA, "it holds fewer weights than its settings call for");
    return banp_model_create(schema, settings, model, error);
}

banp_status banp_model_from_json(json_t *json, size_t parameter_limit, banp_model **model,
                                 banp_error *error) {
    banp_settings settings;
    banp_schema *schema;
    *model = NULL;
    BANP_TRY(settings_from_json(json_object_get(json, "settings"), &settings, error));
    BANP_TRY(sizes_from_json(json_object_get(json, "sizes"), &settings.architecture, error));
    BANP_TRY(banp_schema_from_json(json_object_get(json, "schema"), &schema, error));
    banp_status status = create_within(schema, &settings, parameter_limit, model, error);
    free(schema);
    if (status == BANP_OK)
        status = training_from_json(json_object_get(json, "training"), (*model)->record, error);
    return banp_model_keep(model, status);
}

banp_status banp_model_describe(const banp_model *model, char **json, banp_error *error) {
    char identity[17];
    (void)snprintf(identity, sizeof identity, "%016llx", (unsigned long long)model->identity);
    json_t *all = banp_model_to_json(model);
    all = banp_json_set(all, "parameters",
                        json_integer((json_int_t)banp_model_get_facts(model).parameter_count));
    all = banp_json_set(all, "identity", json_string(identity));
    return banp_json_dump(all, JSON_INDENT(2) | JSON_REAL_PRECISION(15), json, error);
}

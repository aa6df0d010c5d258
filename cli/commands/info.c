#include "banp/settings.h"
#include "io/summary.h"
#include "output.h"

#include <string.h>

static void print_settings(output *out, const banp_settings *settings) {
    const banp_setting *setting;
    output_printf(out, "settings:\n");
    for (int i = 0; (setting = banp_setting_at(i)); i++) {
        char text[BANP_SETTING_SIZE];
        if (banp_settings_get(settings, setting->name, text, NULL) == BANP_OK && *text &&
            strcmp(text, "auto") != 0)
            output_printf(out, "  %-18s%s\n", setting->name, text);
    }
}

static void print_text(output *out, const banp_model *model) {
    const banp_schema *schema = banp_model_schema(model);
    banp_model_facts facts = banp_model_get_facts(model);
    char line[BANP_SUMMARY_SIZE];
    output_printf(out, "model %016llx: %zu parameters, trained for %d steps on ",
                  (unsigned long long)facts.identity, facts.parameter_count, facts.steps_done);
    if (*facts.family)
        output_printf(out, "the family %s\n", facts.family);
    else
        output_printf(out, "%zu tasks with %zu rows\n", facts.task_count, facts.row_count);
    for (int i = 0; banp_summarise_scores(model, i, line); i++)
        output_printf(out, "%s\n", line);
    output_printf(out, "columns:\n  task    %s\n", schema->task);
    for (int i = 0; i < schema->input_count + schema->output_count; i++) {
        banp_summarise_column(schema, i, line);
        output_printf(out, "%s\n", line);
    }
    output_printf(out, "readings:\n");
    for (int i = 0; banp_summarise_readings(model, i, line); i++)
        output_printf(out, "  %s\n", line);
    print_settings(out, banp_model_settings(model));
}

static banp_status print_json(output *out, const banp_model *model, banp_error *error) {
    char *json;
    TRY(banp_model_describe(model, &json, error));
    output_printf(out, "%s\n", json);
    banp_free(json);
    return BANP_OK;
}

static banp_status run(const arguments *args, banp_error *error) {
    banp_model *model;
    output *out;
    TRY(banp_model_load(args->operands[0], &model, error));
    banp_status status = output_open(args, &out, error);
    if (status == BANP_OK && option_given(args, "json"))
        status = print_json(out, model, error);
    else if (status == BANP_OK)
        print_text(out, model);
    banp_model_free(model);
    return output_close(out, status, error);
}

static const option_spec options[] = {
    {"json", NULL, "write JSON, with every category and each column's scaling"}, {0}};

const command command_info = {
    .name = "info",
    .summary = "show a model's columns, likelihoods, settings and held-out score",
    .usage = "MODEL [--json]",
    .examples = "banp info cells.safetensors\n"
                "banp info cells.safetensors --json",
    .options = options,
    .shared = TAKES_OUTPUT,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

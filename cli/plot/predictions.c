/* Predictions with their bands, the context and the truth: a panel for each task, output and model. */
#include "plot/panels.h"
#include "query/companions.h"
#include "table/notation.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Such as "diet = 2, dose = 4.5". */
static void describe_held(const panel_data *of, char text[BANP_HEADING_SIZE]) {
    *text = '\0';
    for (int i = 0; i < of->schema->input_count; i++) {
        if (i == of->slice->along || banp_input_is_twin(of->schema, i))
            continue;
        const banp_column *column = &of->schema->inputs[i];
        char buffer[BANP_TEXT_SIZE];
        const char *value = banp_column_format(column, of->slice->x[i], buffer);
        if (column->kind == BANP_NUMBER && strlen(value) > 10)
            banp_number_format(of->slice->x[i], 4, buffer);
        size_t used = strlen(text);
        snprintf(text + used, BANP_HEADING_SIZE - used, "%s%s = %s", used ? ", " : "", column->name, value);
    }
}

/* The models side by side, on the same scales. */
static void draw_row(const subject *what, const figure *whole, int first_panel, const panel_set *set,
                     int task, const char *output_name) {
    const panel_data *first = &set->of[task][0];
    const banp_column *along = &first->schema->inputs[first->slice->along];
    axis x = banp_axis_of(worded(what, "x-label", along->name), along);
    char label[BANP_HEADING_SIZE];
    axis y = banp_axis_empty(
        worded(what, "y-label", banp_view_label(banp_view_of(first, output_name), label)), AXIS_NUMBERS);
    for (int m = 0; m < what->count; m++)
        banp_view_cover(banp_view_of(&first[m], output_name), &x, &y);
    const char *name = set->names[task];
    for (int m = 0; m < what->count; m++) {
        char heading[BANP_HEADING_SIZE] = "", remark[BANP_HEADING_SIZE];
        if (what->count > 1 && (set->task_count == 1 || option_given(what->args, "family")))
            snprintf(heading, sizeof heading, "%s", what->labels[m]);
        else if (*name)
            snprintf(heading, sizeof heading, "%s%s%s %s", what->count > 1 ? what->labels[m] : "",
                     what->count > 1 ? ": " : "", first->schema->task, name);
        describe_held(&first[m], remark);
        if (!*remark)
            snprintf(remark, sizeof remark, "%zu point%s", first[m].context.count,
                     first[m].context.count == 1 ? "" : "s");
        panel area = banp_panel_begin(whole, first_panel + m, heading, remark, x, y);
        banp_view_draw(&area, banp_view_of(&first[m], output_name), m);
        banp_panel_end(&area);
    }
}

/* Those of --y, or else the first model's. Every model must have them, and slice along the same input. */
static banp_status choose_outputs(const subject *what, const panel_data *first, banp_names *outputs,
                                  banp_error *error) {
    const char **all = command_allocate(what->args, (size_t)first->schema->output_count, sizeof(char *));
    if (!all)
        return FAIL_MEMORY(error);
    for (int j = 0; j < first->schema->output_count; j++)
        all[j] = first->schema->outputs[j].name;
    *outputs = (banp_names){all, first->schema->output_count};
    TRY(option_names(what->args, "y", outputs, error));
    const char *along = first->schema->inputs[first->slice->along].name;
    for (int m = 0; m < what->count; m++) {
        if (banp_schema_find_input(first[m].schema, along) != first[m].slice->along)
            return FAIL_USAGE(error,
                              "the models would be drawn along different inputs; choose one with --along");
        for (int j = 0; j < outputs->count; j++)
            if (banp_schema_find_output(first[m].schema, outputs->names[j]) < 0)
                return FAIL_USAGE(error, "%s has no output '%s'", what->args->operands[m], outputs->names[j]);
    }
    return BANP_OK;
}

static int choose_columns(int models, int outputs, int panels) {
    if (models > 1)
        return models;
    if (outputs > 1 && outputs <= 3)
        return outputs;
    return panels <= 3 ? panels : panels == 4 || outputs == 4 ? 2 : 3;
}

/* Returns the number of entries. */
static int fill_legend(const subject *what, const panel_set *set, banp_names outputs, legend_entry *legend) {
    unsigned marks = 0;
    for (int t = 0; t < set->task_count; t++)
        for (int k = 0; k < what->count * outputs.count; k++)
            marks |= banp_view_marks(
                banp_view_of(&set->of[t][k / outputs.count], outputs.names[k % outputs.count]));
    return banp_view_legend(marks, set->truths[0], what->count > 1 ? FAINT_INK : banp_palette(0), legend);
}

static banp_status draw_panels(const subject *what, const panel_set *set, banp_error *error) {
    banp_names outputs;
    TRY(choose_outputs(what, &set->of[0][0], &outputs, error));
    legend_entry legend[BANP_LEGEND_ENTRIES];
    figure whole = {what->out, worded(what, "title", NULL), legend, fill_legend(what, set, outputs, legend),
                    .panels = set->task_count * outputs.count * what->count};
    whole.columns = choose_columns(what->count, outputs.count, whole.panels);
    whole.width = whole.columns == 1 ? 640 : whole.columns == 2 ? 440 : 350;
    whole.height = whole.columns == 1 ? 380 : whole.columns == 2 ? 290 : 260;
    banp_figure_begin(&whole);
    for (int row = 0; row < set->task_count * outputs.count; row++)
        draw_row(what, &whole, row * what->count, set, row / outputs.count,
                 outputs.names[row % outputs.count]);
    banp_figure_end(&whole);
    return BANP_OK;
}

banp_status plot_predictions(const subject *what, banp_error *error) {
    panel_set *set = command_allocate(what->args, 1, sizeof *set);
    if (!set)
        return FAIL_MEMORY(error);
    banp_status status = panels_load(what, set, error);
    if (status == BANP_OK)
        status = draw_panels(what, set, error);
    panels_free(set);
    return status;
}

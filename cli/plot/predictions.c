/* Predictions with their bands, the context and the truth: a panel for each task, output and model. */
#include "plot/panels.h"
#include "query/companions.h"
#include "table/notation.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DOTS = 1500, HEADING_SIZE = 512, LEGEND_ENTRIES = 9 };

/* One output of one task under one model. */
typedef struct view {
    const panel_data *of;
    size_t inputs, outputs, output;
} view;

static const style context_style = {MARK_DOT, INK, 1, 5};
static const style truth_style = {MARK_DOT, FAINT_INK, 0.85, 2.2};
static const style outlier_style = {MARK_CROSS, ALARM_INK, 1, 4.5};

static const style end_style = {MARK_DASHES, FAINT_INK, 1, 1.2};

static style band_style(int model, int depth) {
    return (style){MARK_BAND, palette(model), depth ? 0.2 : 0.14, 0};
}

static view view_of(const panel_data *of, const char *output_name) {
    return (view){of, (size_t)of->schema->input_count, (size_t)of->schema->output_count,
                  (size_t)banp_schema_find_output(of->schema, output_name)};
}

/* Rows are counted through the context and then the truth. */
static series row_of(view v, size_t row) {
    size_t known = v.of->context.count;
    const double *x =
        row < known ? v.of->context.x + row * v.inputs : v.of->truth.x + (row - known) * v.inputs;
    return (series){x + v.of->slice->along, v.of->slice->readings + row * v.outputs + v.output, 0, 0, 1};
}

static mark mark_of(view v, size_t row) {
    const banp_slice *slice = v.of->slice;
    size_t entry = row * v.outputs + v.output;
    return slice->set_aside[entry]   ? MARK_CROSS
           : slice->sides[entry] < 0 ? MARK_DOWN
           : slice->sides[entry] > 0 ? MARK_UP
                                     : MARK_DOT;
}

static void draw_reading(const panel *area, view v, size_t row, style look) {
    look.mark = mark_of(v, row);
    panel_draw(area, row_of(v, row), look.mark == MARK_CROSS ? outlier_style : look);
}

static series quantile_of(view v, size_t level) {
    const banp_slice *slice = v.of->slice;
    return (series){slice->x + slice->along, slice->quantiles + v.output * BANP_SLICE_LEVELS + level,
                    v.inputs, v.outputs * BANP_SLICE_LEVELS, slice->count};
}

/* A row's y, or NaN if the picture leaves it out. */
static double shown_value(view v, size_t row, const axis *x) {
    size_t known = v.of->context.count;
    series point = row_of(v, row);
    bool shown = (row < known || v.of->slice->on_slice[row]) && *point.x >= x->low && *point.x <= x->high;
    return shown ? *point.y : NAN;
}

/* `y` covers the bands. A few glitches far from them stay off the scale, where they would flatten the rest.
 */
static void cover_rows(view v, const axis *x, axis *y) {
    axis near = axis_padded(*y, 4), all = *y;
    size_t shown = 0, far = 0;
    for (size_t row = 0; row < v.of->context.count + v.of->truth.count; row++) {
        double value = shown_value(v, row, x);
        bool is_far = value < near.low || value > near.high;
        if (is_far && mark_of(v, row) == MARK_CROSS)
            continue;
        shown += !isnan(value);
        far += is_far;
        axis_cover(&all, value);
        axis_cover(y, is_far ? NAN : value);
    }
    if (10 * far > shown)
        *y = all;
}

static void cover(view v, axis *x, axis *y) {
    series low = quantile_of(v, 0), high = quantile_of(v, BANP_SLICE_LEVELS - 1);
    for (size_t i = 0; i < low.count; i++) {
        axis_cover(x, low.x[i * low.x_stride]);
        axis_cover(y, low.y[i * low.y_stride]);
        axis_cover(y, high.y[i * high.y_stride]);
    }
    if (v.of->schema->outputs[v.output].likelihood == BANP_BINARY)
        *y = (axis){y->label, y->kind, 0, 1};
    cover_rows(v, x, y);
}

/* Only the truth on the slice is shown, and thinned where there is much of it. */
static void draw_truth(const panel *area, view v) {
    const bool *on_slice = v.of->slice->on_slice + v.of->context.count;
    size_t count = 0;
    for (size_t i = 0; i < v.of->truth.count; i++)
        count += on_slice[i];
    style look = truth_style;
    if (count > 80)
        look = (style){MARK_DOT, look.colour, 0.7, 1.2};
    for (size_t i = 0, met = 0; i < v.of->truth.count; i++)
        if (on_slice[i] && met++ % (1 + count / MAX_DOTS) == 0)
            draw_reading(area, v, v.of->context.count + i, look);
}

/* A dot's area grows with its weight, beside the heaviest of its task. One off the slice is faint. */
static void draw_context(const panel *area, view v) {
    const banp_slice *slice = v.of->slice;
    size_t count = v.of->context.count;
    double heaviest = 0, largest = count > 40 ? 3.5 : count > 15 ? 5 : 6.5;
    for (size_t i = 0; i < count; i++)
        heaviest = fmax(heaviest, slice->weights[i]);
    for (size_t i = 0; i < count; i++) {
        if (i % (1 + count / MAX_DOTS) && mark_of(v, i) != MARK_CROSS)
            continue;
        style look = context_style;
        look.size = fmax(2.8, largest * sqrt(slice->weights[i] / heaviest));
        look.opacity = slice->on_slice[i] ? 1 : 0.3;
        draw_reading(area, v, i, look);
    }
}

/* The low or the high end of the training range, if the slice goes past it; or else NaN. */
static double training_end(view v, int side) {
    const banp_slice *slice = v.of->slice;
    const banp_column *along = &v.of->schema->inputs[slice->along];
    double first = slice->x[slice->along],
           last = slice->x[(slice->count - 1) * v.inputs + (size_t)slice->along],
           end = side ? along->high : along->low;
    return fmin(first, last) < end && end < fmax(first, last) ? end : NAN;
}

static void draw_view(const panel *area, view v, int model) {
    for (int side = 0; side < 2; side++) {
        double end = training_end(v, side), heights[2] = {area->y.low, area->y.high};
        if (!isnan(end))
            panel_draw(area, (series){&end, heights, 0, 1, 2}, end_style);
    }
    for (size_t depth = 0; depth < BANP_SLICE_LEVELS / 2; depth++)
        panel_band(area, quantile_of(v, depth), quantile_of(v, BANP_SLICE_LEVELS - 1 - depth).y,
                   band_style(model, (int)depth));
    series mean = quantile_of(v, 0);
    mean.y = v.of->slice->mean + v.output;
    mean.y_stride = v.outputs;
    panel_draw(area, mean, (style){MARK_LINE, palette(model), 1, 2});
    draw_truth(area, v);
    draw_context(area, v);
}

/* Such as "diet = 2, dose = 4.5". */
static void describe_held(const panel_data *of, char text[HEADING_SIZE]) {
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
        snprintf(text + used, HEADING_SIZE - used, "%s%s = %s", used ? ", " : "", column->name, value);
    }
}

/* The output's name, with the word that a chance is of, or the size that counts are scaled to. */
static const char *label_output(view v, char text[HEADING_SIZE]) {
    const banp_column *column = &v.of->schema->outputs[v.output];
    char buffer[BANP_TEXT_SIZE];
    int size = column->likelihood == BANP_CONTINUOUS ? -1 : column->companion - 1;
    if (size >= 0 &&
        banp_schema_find_input(v.of->schema, v.of->schema->inputs[size].name) != v.of->slice->along)
        snprintf(text, HEADING_SIZE, "%.200s, scaled to %.200s = %.4g", column->name,
                 v.of->schema->inputs[size].name, v.of->slice->x[size]);
    else if (column->likelihood != BANP_BINARY)
        return column->name;
    else
        snprintf(text, HEADING_SIZE, "chance of %.200s = %.200s", column->name,
                 banp_column_format(column, 1, buffer));
    return text;
}

/* The models side by side, on the same scales. */
static void draw_row(const subject *what, const figure *whole, int first_panel, const panel_set *set,
                     int task, const char *output_name) {
    const panel_data *first = &set->of[task][0];
    const banp_column *along = &first->schema->inputs[first->slice->along];
    axis x = axis_empty(worded(what, "x-label", along->name), along->kind == BANP_DATE       ? AXIS_DATES
                                                              : along->kind == BANP_DURATION ? AXIS_DURATIONS
                                                                                             : AXIS_NUMBERS);
    char label[HEADING_SIZE];
    axis y =
        axis_empty(worded(what, "y-label", label_output(view_of(first, output_name), label)), AXIS_NUMBERS);
    for (int m = 0; m < what->count; m++)
        cover(view_of(&first[m], output_name), &x, &y);
    const char *name = set->names[task];
    for (int m = 0; m < what->count; m++) {
        char heading[HEADING_SIZE] = "", remark[HEADING_SIZE];
        if (what->count > 1 && (set->task_count == 1 || option_given(what->args, "family")))
            snprintf(heading, sizeof heading, "%s", what->labels[m]);
        else if (*name)
            snprintf(heading, sizeof heading, "%s%s%s %s", what->count > 1 ? what->labels[m] : "",
                     what->count > 1 ? ": " : "", first->schema->task, name);
        describe_held(&first[m], remark);
        if (!*remark)
            snprintf(remark, sizeof remark, "%zu point%s", first[m].context.count,
                     first[m].context.count == 1 ? "" : "s");
        panel area = panel_begin(whole, first_panel + m, heading, remark, x, y);
        draw_view(&area, view_of(&first[m], output_name), m);
        panel_end(&area);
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

static bool has_mark(const subject *what, const panel_set *set, banp_names outputs, mark wanted) {
    for (int t = 0; t < set->task_count; t++)
        for (int k = 0; k < what->count * outputs.count; k++) {
            view v = view_of(&set->of[t][k / outputs.count], outputs.names[k % outputs.count]);
            if (wanted == MARK_DASHES && !(isnan(training_end(v, 0)) && isnan(training_end(v, 1))))
                return true;
            for (size_t row = 0; row < v.of->context.count + v.of->truth.count; row++)
                if (mark_of(v, row) == wanted)
                    return true;
        }
    return false;
}

/* Returns the number of entries. */
static int fill_legend(const subject *what, const panel_set *set, banp_names outputs, legend_entry *legend) {
    const char *colour = what->count > 1 ? FAINT_INK : palette(0);
    const legend_entry all[LEGEND_ENTRIES] = {{"mean", {MARK_LINE, colour, 1, 2}},
                                              {"50%", {MARK_BAND, colour, 0.31, 0}},
                                              {"90%", {MARK_BAND, colour, 0.14, 0}},
                                              {"context, sized by weight", context_style},
                                              {"truth", truth_style},
                                              {"below a limit", {MARK_DOWN, INK, 1, 5}},
                                              {"above a limit", {MARK_UP, INK, 1, 5}},
                                              {"set aside", outlier_style},
                                              {"end of training data", end_style}};
    int count = 0;
    for (int i = 0; i < LEGEND_ENTRIES; i++)
        if (all[i].style.mark > MARK_DOT || all[i].style.mark == MARK_DASHES
                ? has_mark(what, set, outputs, all[i].style.mark)
                : strcmp(all[i].text, "truth") != 0 || set->truths[0])
            legend[count++] = all[i];
    return count;
}

static banp_status draw_panels(const subject *what, const panel_set *set, banp_error *error) {
    banp_names outputs;
    TRY(choose_outputs(what, &set->of[0][0], &outputs, error));
    legend_entry legend[LEGEND_ENTRIES];
    figure whole = {what->out, worded(what, "title", NULL), legend, fill_legend(what, set, outputs, legend),
                    .panels = set->task_count * outputs.count * what->count};
    whole.columns = choose_columns(what->count, outputs.count, whole.panels);
    whole.width = whole.columns == 1 ? 640 : whole.columns == 2 ? 440 : 350;
    whole.height = whole.columns == 1 ? 380 : whole.columns == 2 ? 290 : 260;
    figure_begin(&whole);
    for (int row = 0; row < set->task_count * outputs.count; row++)
        draw_row(what, &whole, row * what->count, set, row / outputs.count,
                 outputs.names[row % outputs.count]);
    figure_end(&whole);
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

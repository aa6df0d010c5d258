#include "plot/view.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_DOTS = 1500 };

static const style context_style = {MARK_DOT, INK, 1, 5};
static const style truth_style = {MARK_DOT, FAINT_INK, 0.85, 2.2};
static const style outlier_style = {MARK_CROSS, ALARM_INK, 1, 4.5};

static const style end_style = {MARK_DASHES, FAINT_INK, 1, 1.2};

static style band_style(int model, int depth) {
    return (style){MARK_BAND, banp_palette(model), depth ? 0.2 : 0.14, 0};
}

view banp_view_of(const panel_data *of, const char *output_name) {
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

/* The readings of a category are spread across it. */
static void draw_reading(const panel *area, view v, size_t row, style look) {
    series point = row_of(v, row);
    double x =
        *point.x + (area->x.kind == AXIS_CATEGORIES ? 0.4 * (fmod(0.5 + 0.618 * (double)row, 1) - 0.5) : 0);
    point.x = &x;
    look.mark = mark_of(v, row);
    banp_panel_draw(area, point, look.mark == MARK_CROSS ? outlier_style : look);
}

static series quantile_of(view v, size_t level) {
    const banp_slice *slice = v.of->slice;
    return (series){slice->x + slice->along, slice->quantiles + v.output * BANP_SLICE_LEVELS + level,
                    v.inputs, v.outputs * BANP_SLICE_LEVELS, slice->count};
}

/* A row's y, or NaN if the picture leaves it out. */
static double shown_value(view v, size_t row, const axis *x) {
    series point = row_of(v, row);
    return *point.x >= x->low && *point.x <= x->high ? *point.y : NAN;
}

/* `y` covers the bands. A few glitches far from them stay off the scale, where they would flatten the rest.
 */
static void cover_rows(view v, const axis *x, axis *y) {
    axis near = banp_axis_padded(*y, 4), all = *y;
    size_t shown = 0, far = 0;
    for (size_t row = 0; row < v.of->context.count + v.of->truth.count; row++) {
        double value = shown_value(v, row, x);
        bool is_far = value < near.low || value > near.high;
        if (is_far && mark_of(v, row) == MARK_CROSS)
            continue;
        shown += !isnan(value);
        far += is_far;
        banp_axis_cover(&all, value);
        banp_axis_cover(y, is_far ? NAN : value);
    }
    if (10 * far > shown)
        *y = all;
}

void banp_view_cover(view v, axis *x, axis *y) {
    series low = quantile_of(v, 0), high = quantile_of(v, BANP_SLICE_LEVELS - 1);
    for (size_t i = 0; i < low.count; i++) {
        banp_axis_cover(x, low.x[i * low.x_stride]);
        banp_axis_cover(y, low.y[i * low.y_stride]);
        banp_axis_cover(y, high.y[i * high.y_stride]);
    }
    if (v.of->schema->outputs[v.output].likelihood == BANP_BINARY)
        *y = (axis){y->label, y->kind, 0, 1, NULL};
    cover_rows(v, x, y);
}

/* It is thinned where there is much of it. */
static void draw_truth(const panel *area, view v) {
    size_t count = v.of->truth.count;
    style look = count > 80 ? (style){MARK_DOT, truth_style.colour, 0.7, 1.2} : truth_style;
    for (size_t i = 0; i < count; i += 1 + count / MAX_DOTS)
        draw_reading(area, v, v.of->context.count + i, look);
}

/* A dot's area grows with its weight, beside the heaviest of its task. One that was moved onto the slice is
 * faint. */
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
        look.opacity = slice->on_slice[i] ? 1 : 0.55;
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
    return along->kind != BANP_CATEGORY && fmin(first, last) < end && end < fmax(first, last) ? end : NAN;
}

void banp_view_draw(const panel *area, view v, int model) {
    for (int side = 0; side < 2; side++) {
        double end = training_end(v, side), heights[2] = {area->y.low, area->y.high};
        if (!isnan(end))
            banp_panel_draw(area, (series){&end, heights, 0, 1, 2}, end_style);
    }
    for (size_t depth = 0; depth < BANP_SLICE_LEVELS / 2; depth++)
        banp_panel_band(area, quantile_of(v, depth), quantile_of(v, BANP_SLICE_LEVELS - 1 - depth).y,
                        band_style(model, (int)depth));
    series mean = quantile_of(v, 0);
    mean.y = v.of->slice->mean + v.output;
    mean.y_stride = v.outputs;
    banp_panel_draw(area, mean, (style){MARK_LINE, banp_palette(model), 1, 2});
    draw_truth(area, v);
    draw_context(area, v);
}

const char *banp_view_label(view v, char text[BANP_HEADING_SIZE]) {
    const banp_column *column = &v.of->schema->outputs[v.output];
    char buffer[BANP_TEXT_SIZE];
    int size = column->likelihood == BANP_CONTINUOUS ? -1 : column->companion - 1;
    if (size >= 0 &&
        banp_schema_find_input(v.of->schema, v.of->schema->inputs[size].name) != v.of->slice->along)
        snprintf(text, BANP_HEADING_SIZE, "%.200s, scaled to %.200s = %.4g", column->name,
                 v.of->schema->inputs[size].name, v.of->slice->x[size]);
    else if (column->likelihood != BANP_BINARY)
        return column->name;
    else
        snprintf(text, BANP_HEADING_SIZE, "chance of %.200s = %.200s", column->name,
                 banp_column_format(column, 1, buffer));
    return text;
}

unsigned banp_view_marks(view v) {
    unsigned marks = isnan(training_end(v, 0)) && isnan(training_end(v, 1)) ? 0 : 1U << MARK_DASHES;
    for (size_t row = 0; row < v.of->context.count + v.of->truth.count; row++)
        marks |= 1U << mark_of(v, row);
    return marks;
}

int banp_view_legend(unsigned marks, bool has_truth, const char *colour,
                     legend_entry legend[BANP_LEGEND_ENTRIES]) {
    const legend_entry all[BANP_LEGEND_ENTRIES] = {{"mean", {MARK_LINE, colour, 1, 2}},
                                                   {"50%", {MARK_BAND, colour, 0.31, 0}},
                                                   {"90%", {MARK_BAND, colour, 0.14, 0}},
                                                   {"context, sized by weight", context_style},
                                                   {"truth", truth_style},
                                                   {"below a limit", {MARK_DOWN, INK, 1, 5}},
                                                   {"above a limit", {MARK_UP, INK, 1, 5}},
                                                   {"set aside", outlier_style},
                                                   {"end of training data", end_style}};
    int count = 0;
    for (int i = 0; i < BANP_LEGEND_ENTRIES; i++)
        if (all[i].style.mark > MARK_DOT || all[i].style.mark == MARK_DASHES
                ? marks >> all[i].style.mark & 1
                : has_truth || strcmp(all[i].text, "truth") != 0)
            legend[count++] = all[i];
    return count;
}

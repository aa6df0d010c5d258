#include "plot/svg.h"

#include <math.h>
#include <string.h>

#define MARGIN 12.0
#define LETTER 0.58 /* the mean width of a character, in font sizes */
#define LEGEND_ROW 20.0

const char *banp_palette(int index) {
    static const char *const colours[] = {"#0969da", "#e8590c", "#0c9a6c", "#9c36b5",
                                          "#c99700", "#d6336c", "#1098ad", "#6b7280"};
    return colours[index % 8];
}

static double text_width(const char *text, double size) {
    double width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) == 0x80         ? 0
                 : strchr(" ,.:;fijlrt", *text) ? 0.34
                 : strchr("%MWmw", *text)       ? 0.9
                                                : 0.62;
    return width * size;
}

/* Text stays text, and ends in an ellipsis where it would pass `room` pixels. */
static void put_escaped(banp_text *out, const char *text, double size, double room) {
    size_t fitting = text_width(text, size) > room ? (size_t)fmax(room / (size * LETTER) - 1, 0) : SIZE_MAX;
    const char *rest = banp_text_escape(out, text, fitting);
    banp_text_printf(out, "%s", *rest ? "…" : "");
}

static void put_text(banp_text *out, double x, double y, double size, const char *attributes,
                     const char *text, double room) {
    banp_text_printf(out, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%g\" %s>", x, y, size, attributes);
    put_escaped(out, text, size, room);
    banp_text_printf(out, "</text>\n");
}

/* Ends a path's data, and the element. */
static void finish_path(banp_text *out, style look) {
    if (look.mark == MARK_BAND)
        banp_text_printf(out, "Z\" fill=\"%s\" fill-opacity=\"%g\"/>\n", look.colour, look.opacity);
    else
        banp_text_printf(out,
                         "\" fill=\"none\" stroke=\"%s\" stroke-opacity=\"%g\" stroke-width=\"%g\"%s/>\n",
                         look.colour, look.opacity, look.size,
                         look.mark == MARK_DASHES ? " stroke-dasharray=\"4 5\"" : "");
}

/* A large dot gets a white rim, to stand out from the bands. */
static void put_dot(banp_text *out, double x, double y, style look) {
    banp_text_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\" fill=\"%s\" opacity=\"%g\"%s/>\n", x, y,
                     look.size, look.colour, look.opacity, look.size >= 2.5 ? " stroke=\"#fff\"" : "");
}

/* A triangle is hollow, to differ from the arrow at an edge. */
static void put_point(banp_text *out, double x, double y, style look) {
    if (look.mark == MARK_DOT) {
        put_dot(out, x, y, look);
        return;
    }
    double r = fmax(0.9 * look.size, 2.5), rise = look.mark == MARK_UP ? -r : r;
    if (look.mark == MARK_CROSS)
        banp_text_printf(out, "<path d=\"M%.1f %.1fl%.1f %.1fm0 %.1fl%.1f %.1f", x - r, y - r, 2 * r, 2 * r,
                         -2 * r, -2 * r, 2 * r);
    else
        banp_text_printf(out, "<path d=\"M%.1f %.1fh%.1fl%.1f %.1fz", x - r, y - 0.6 * rise, 2 * r, -r,
                         1.7 * rise);
    finish_path(out, (style){MARK_LINE, look.colour, look.opacity, look.size > 2.5 ? 1.8 : 1});
}

static void put_swatch(banp_text *out, double x, double y, style look) {
    if (look.mark >= MARK_DOT) {
        put_point(out, x + 11, y, look);
        return;
    }
    banp_text_printf(
        out, look.mark == MARK_BAND ? "<path d=\"M%.1f %.1fv-5h18v10h-18" : "<path d=\"M%.1f %.1fh18", x, y);
    finish_path(out, look);
}

static double figure_width(const figure *whole) {
    return whole->columns * whole->width + 2 * MARGIN;
}

/* Flows the legend into rows from `top`, drawing it if asked, and returns where it ends. */
static double lay_legend(const figure *whole, double top, bool draw) {
    double x = 2 * MARGIN, room = figure_width(whole) - 4 * MARGIN - 24;
    for (int i = 0; i < whole->legend_count; i++) {
        double width = 24 + fmin(text_width(whole->legend[i].text, 12), room);
        if (i > 0 && x + width > figure_width(whole) - MARGIN) {
            x = 2 * MARGIN;
            top += LEGEND_ROW;
        }
        if (draw) {
            put_swatch(whole->out, x, top + 10, whole->legend[i].style);
            put_text(whole->out, x + 24, top + 14, 12, "fill=\"" INK "\"", whole->legend[i].text, room);
        }
        x += width + 16;
    }
    return whole->legend_count ? top + LEGEND_ROW : top;
}

void banp_figure_begin(figure *whole) {
    double legend_top = whole->title ? MARGIN + 30 : MARGIN, width = figure_width(whole);
    int rows = (whole->panels + whole->columns - 1) / whole->columns;
    whole->top = lay_legend(whole, legend_top, false);
    double height = whole->top + rows * whole->height + MARGIN / 2;
    banp_text_printf(
        whole->out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" viewBox=\"0 0 %g %g\" "
        "font-family=\"system-ui, Helvetica, Arial, sans-serif\" stroke-linejoin=\"round\" "
        "stroke-linecap=\"round\">\n<rect width=\"100%%\" height=\"100%%\" rx=\"6\" fill=\"#fff\"/>\n",
        width, height, width, height);
    if (whole->title)
        put_text(whole->out, 2 * MARGIN, MARGIN + 18, 16, "font-weight=\"600\" fill=\"" INK "\"",
                 whole->title, (width - 3 * MARGIN) * 0.9);
    lay_legend(whole, legend_top, true);
}

void banp_figure_end(const figure *whole) {
    banp_text_printf(whole->out, "</svg>\n");
}

/* From 0 to 1 along the axis; a far value stops soon past the clipped edge. */
static double share(const axis *line, double value) {
    return fmin(fmax((value - line->low) / (line->high - line->low), -100), 100);
}

static double across(const panel *area, double x) {
    return area->left + area->width * share(&area->x, x);
}

static double down(const panel *area, double y) {
    return area->top + area->height * (1 - share(&area->y, y));
}

static void put_x_axis(const panel *area) {
    double bottom = area->top + area->height;
    ticks marks = banp_axis_ticks(&area->x, 8);
    for (int wanted = 7;
         wanted > 1 &&
         marks.count * (marks.longest + (area->x.kind == AXIS_CATEGORIES ? 1 : 3)) * 11 * LETTER >
             area->width;
         wanted--)
        marks = banp_axis_ticks(&area->x, wanted);
    banp_text_printf(area->out, "<path d=\"M%.1f %.1fh%.1f", area->left, bottom, area->width);
    for (int i = 0; i < marks.count; i++)
        banp_text_printf(area->out, "M%.1f %.1fv4", across(area, marks.values[i]), bottom);
    finish_path(area->out, (style){MARK_LINE, "#9ca3af", 1, 1});
    for (int i = 0; i < marks.count; i++) {
        double x = across(area, marks.values[i]);
        if (x + text_width(marks.labels[i], 11) / 2 <= area->left + area->width + 2 * MARGIN)
            put_text(area->out, x, bottom + 17, 11, "text-anchor=\"middle\" fill=\"" FAINT_INK "\"",
                     marks.labels[i], INFINITY);
    }
    put_text(area->out, area->left + area->width / 2, bottom + 35, 12,
             "text-anchor=\"middle\" fill=\"" INK "\"", area->x.label, area->width);
}

static void put_y_axis(const panel *area, const ticks *marks, double edge) {
    for (int i = 0; i < marks->count; i++) {
        double y = down(area, marks->values[i]);
        banp_text_printf(area->out, "<path d=\"M%.1f %.1fh%.1f", area->left, y, area->width);
        finish_path(area->out, (style){MARK_LINE, "#eceef1", 1, 1});
        put_text(area->out, area->left - 7, y + 4, 11, "text-anchor=\"end\" fill=\"" FAINT_INK "\"",
                 marks->labels[i], INFINITY);
    }
    put_text(area->out, -(area->top + area->height / 2), edge + 20, 12,
             "transform=\"rotate(-90)\" text-anchor=\"middle\" fill=\"" INK "\"", area->y.label,
             area->height + 60);
}

static void put_heading(const panel *area, const char *heading, const char *remark) {
    double taken = fmin(text_width(heading, 14.5), area->width);
    put_text(area->out, area->left, area->top - 10, 13, "font-weight=\"600\" fill=\"" INK "\"", heading,
             area->width * 0.9);
    if (*remark && area->width - taken > 40)
        put_text(area->out, area->left + area->width, area->top - 10, 11,
                 "text-anchor=\"end\" fill=\"" FAINT_INK "\"", remark, area->width - taken - 8);
}

panel banp_panel_begin(const figure *whole, int index, const char *heading, const char *remark, axis x,
                       axis y) {
    int row = index / whole->columns, column = index % whole->columns;
    double edge = MARGIN + column * whole->width, above = *heading || *remark ? 34 : 14;
    panel area = {whole->out, banp_axis_padded(x, 0.015), banp_axis_padded(y, 0.05),
                  .top = whole->top + row * whole->height + above, .height = whole->height - above - 46};
    ticks marks = banp_axis_ticks(&area.y, area.height > 220 ? 9 : 7);
    area.left = edge + 36 + fmax(marks.longest, 4) * 11 * LETTER;
    area.width = edge + whole->width - 14 - area.left;
    put_heading(&area, heading, remark);
    put_y_axis(&area, &marks, edge);
    put_x_axis(&area);
    size_t id = area.out->length; /* unlike that of any other figure on the page */
    banp_text_printf(
        area.out,
        "<clipPath id=\"panel%zu\"><rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/></clipPath>\n"
        "<g clip-path=\"url(#panel%zu)\">\n",
        id, area.left - 6, area.top - 4, area.width + 12, area.height + 4, id);
    return area;
}

void banp_panel_end(const panel *area) {
    banp_text_printf(area->out, "</g>\n");
}

/* Adds a vertex to a path, opening the element at its first. */
static void put_vertex(const panel *area, double x, double y, bool *open) {
    if (!isfinite(x) || !isfinite(y))
        return;
    banp_text_printf(area->out, *open ? " %.1f,%.1f" : "<path d=\"M%.1f,%.1f", across(area, x),
                     down(area, y));
    *open = true;
}

/* Stands at the edge for a dot beyond it. */
static void put_arrow(const panel *area, double x, bool up, style look) {
    banp_text_printf(area->out, "<path d=\"M%.1f %.1fl4 %dh-8", across(area, x),
                     up ? area->top : area->top + area->height, up ? 7 : -7);
    finish_path(area->out, (style){MARK_BAND, look.colour, 1, 0});
}

static void put_boxes(const panel *area, series low, const double *high, style look) {
    for (size_t i = 0; i < low.count; i++) {
        double x = low.x[i * low.x_stride];
        bool open = false;
        for (int corner = 0; corner < (look.mark == MARK_BAND ? 4 : 2); corner++)
            put_vertex(area, x + (corner % 3 ? 0.3 : -0.3), (corner < 2 ? low.y : high)[i * low.y_stride],
                       &open);
        if (open)
            finish_path(area->out, look);
    }
}

void banp_panel_draw(const panel *area, series points, style look) {
    if (area->x.kind == AXIS_CATEGORIES && look.mark == MARK_LINE) {
        put_boxes(area, points, points.y, look);
        return;
    }
    bool open = false;
    for (size_t i = 0; i < points.count; i++) {
        double x = points.x[i * points.x_stride], y = points.y[i * points.y_stride];
        if (look.mark < MARK_DOT)
            put_vertex(area, x, y, &open);
        else if (isfinite(x) && (y < area->y.low || y > area->y.high))
            put_arrow(area, x, y > area->y.high, look);
        else if (isfinite(x) && isfinite(y))
            put_point(area->out, across(area, x), down(area, y), look);
    }
    if (open)
        finish_path(area->out, look);
}

void banp_panel_band(const panel *area, series low, const double *high, style look) {
    if (area->x.kind == AXIS_CATEGORIES) {
        put_boxes(area, low, high, look);
        return;
    }
    bool open = false;
    for (size_t i = 0; i < low.count; i++)
        put_vertex(area, low.x[i * low.x_stride], low.y[i * low.y_stride], &open);
    for (size_t i = low.count; i-- > 0;)
        put_vertex(area, low.x[i * low.x_stride], high[i * low.y_stride], &open);
    if (open)
        finish_path(area->out, look);
}

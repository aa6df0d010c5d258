/* Drawing charts as self-contained SVG: a figure is a title, a legend and a grid of panels. */
#ifndef BANP_PLOT_SVG_H
#define BANP_PLOT_SVG_H

#include "base/text.h"
#include "plot/axis.h"

#define INK "#1f2937"
#define FAINT_INK "#6b7280"
#define ALARM_INK "#cf222e"

/* Those from MARK_DOT on stand at single points. Triangles point down or up. */
typedef enum mark { MARK_LINE, MARK_DASHES, MARK_BAND, MARK_DOT, MARK_DOWN, MARK_UP, MARK_CROSS } mark;

typedef struct style {
    mark mark;
    const char *colour;
    double opacity;
    double size; /* a line's width or a dot's radius */
} style;

typedef struct legend_entry {
    const char *text;
    style style;
} legend_entry;

typedef struct figure {
    banp_text *out;
    const char *title; /* may be NULL */
    const legend_entry *legend;
    int legend_count;
    int panels, columns;
    double width, height; /* of a panel with its labels */
    double top;           /* set by figure_begin */
} figure;

typedef struct panel {
    banp_text *out;
    axis x, y;
    double left, top, width, height; /* of the area inside the axes */
} panel;

/* Point i is (x[i · x_stride], y[i · y_stride]). Those that are not finite are skipped. */
typedef struct series {
    const double *x, *y;
    size_t x_stride, y_stride, count;
} series;

/* The colour of the model numbered `index`. */
const char *banp_palette(int index);

void banp_figure_begin(figure *whole);
void banp_figure_end(const figure *whole);

/* Draws the heading and the axes of panel number `index`, counted row by row. */
panel banp_panel_begin(const figure *whole, int index, const char *heading, const char *remark, axis x,
                       axis y);
void banp_panel_end(const panel *area);

/* A line, or a mark at each point. Along categories, a line or a band is a short level piece at each. */
void banp_panel_draw(const panel *area, series points, style look);
/* The area between `low` and the series with `high` for its y. */
void banp_panel_band(const panel *area, series low, const double *high, style look);

#endif

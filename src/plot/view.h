/* The picture of one output of one task: its bands, its context and the truth. */
#ifndef BANP_PLOT_VIEW_H
#define BANP_PLOT_VIEW_H

#include "banp/slice.h"
#include "plot/svg.h"

enum { BANP_HEADING_SIZE = 512, BANP_LEGEND_ENTRIES = 9 };

typedef struct panel_data {
    const banp_schema *schema;
    banp_task context, truth;
    banp_slice *slice;
} panel_data;

typedef struct view {
    const panel_data *of;
    size_t inputs, outputs, output;
} view;

view banp_view_of(const panel_data *of, const char *output_name);

/* Widens the axes to what it shows. */
void banp_view_cover(view v, axis *x, axis *y);
void banp_view_draw(const panel *area, view v, int model);

/* The output's name, with the word that a chance is of, or the size that counts are scaled to. */
const char *banp_view_label(view v, char text[BANP_HEADING_SIZE]);

/* A bit for each mark that it uses. The legend of some such bits returns its number of entries. */
unsigned banp_view_marks(view v);
int banp_view_legend(unsigned marks, bool has_truth, const char *colour,
                     legend_entry legend[BANP_LEGEND_ENTRIES]);

#endif

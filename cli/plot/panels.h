/* What a picture of predictions shows: for each task and model, the rows and the slice through them. */
#ifndef BANP_CLI_PLOT_PANELS_H
#define BANP_CLI_PLOT_PANELS_H

#include "plot/kinds.h"
#include "plot/view.h"

enum { MAX_SHOWN_TASKS = 48 };

/* Each model reads the files under its own schema. */
typedef struct panel_set {
    int task_count;
    const char *names[MAX_SHOWN_TASKS];
    panel_data of[MAX_SHOWN_TASKS][MAX_MODELS];
    banp_data *contexts[MAX_MODELS], *truths[MAX_MODELS];
} panel_set;

/* `set` starts as zeros. Free it after a failure too. */
banp_status panels_load(const subject *what, panel_set *set, banp_error *error);
void panels_free(panel_set *set);

#endif

/* What a picture of predictions shows: for each task and model, the rows and the slice through them. */
#ifndef BANP_CLI_PLOT_SCENES_H
#define BANP_CLI_PLOT_SCENES_H

#include "banp/slice.h"
#include "plot/kinds.h"

enum { MAX_SHOWN_TASKS = 48 };

typedef struct scene {
    const banp_schema *schema;
    banp_task context, truth;
    banp_slice *slice;
} scene;

/* Each model reads the files under its own schema. */
typedef struct scenes {
    int task_count;
    const char *names[MAX_SHOWN_TASKS];
    scene of[MAX_SHOWN_TASKS][MAX_MODELS];
    banp_data *contexts[MAX_MODELS], *truths[MAX_MODELS];
} scenes;

/* `set` starts as zeros. Free it after a failure too. */
banp_status scenes_load(const subject *what, scenes *set, banp_error *error);
void scenes_free(scenes *set);

#endif

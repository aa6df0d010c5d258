/* The cells of the paper's table, as settings for training. */
#ifndef BANP_PRESET_H
#define BANP_PRESET_H

#include "banp/family.h"
#include "banp/train.h"

typedef struct banp_paper_cell {
    const char *name; /* SUITE-AGGREGATOR-LOSS, such as "rbf-ba-pb" */
    const char *family;
    double published_score, published_error; /* joint log-likelihood per target */
} banp_paper_cell;

enum { BANP_PAPER_CELL_COUNT = 24 };

/* Cell number `index`, or NULL past the last. */
BANP_API const banp_paper_cell *banp_paper_cell_at(int index);

/* The *cell called `name`. */
BANP_API banp_status banp_paper_cell_find(const char *name, const banp_paper_cell **cell, banp_error *error);

/* Gives `settings` the networks and the recipe of the cell called `name`, and keeps their seed and forecast
 * column. `family`, unless NULL, receives the cell's family. */
BANP_API banp_status banp_settings_preset(banp_settings *settings, const char *name,
                                          const banp_family **family, banp_error *error);

#endif

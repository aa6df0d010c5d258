/* The file of finished runs: a line of CSV for each, which is only ever appended. */
#ifndef BANP_EVAL_RESULTS_H
#define BANP_EVAL_RESULTS_H

#include "banp/preset.h"

typedef struct banp_run_scores {
    const banp_paper_cell *cell;
    banp_recipe recipe;
    int seed, steps, tasks;
    double marginal, joint;
    double ceiling, joint_ceiling; /* NaN if the family has none */
} banp_run_scores;

typedef struct banp_results_file {
    banp_run_scores *entries; /* release with free(), also after a failure */
    size_t count;
} banp_results_file;

/* A file that does not exist is empty. A run that is there twice counts once. */
banp_status banp_results_read(const char *path, banp_results_file *finished, banp_error *error);

/* Whether it has the run, whatever its scores. */
bool banp_results_holds(const banp_results_file *finished, const banp_run_scores *run);

/* Adds a line in one write, after a header if the file is new. With NULL, only the header. */
banp_status banp_results_append(const char *path, const banp_run_scores *entry, banp_error *error);

static inline const char *banp_recipe_name(banp_recipe recipe) {
    return recipe == BANP_RECIPE_PAPER ? "paper" : "banp";
}

#endif

/* Training and scoring the cells of the paper's table. A run is one cell, recipe and seed. */
#ifndef BANP_REPRODUCE_H
#define BANP_REPRODUCE_H

#include "banp/preset.h"

typedef enum banp_recipes {
    BANP_BOTH_RECIPES, /* the paper's for every cell, and banp's for the PB cells of the GP families */
    BANP_PAPER_RECIPE_ONLY,
    BANP_OWN_RECIPE_ONLY /* for the cells named, or else for those same six */
} banp_recipes;

typedef struct banp_run_progress {
    const char *cell;
    banp_recipe recipe;
    int seed;
    bool scoring; /* training is over */
    double share; /* of the training or the scoring; 1 while scoring means that the run has been kept */
    double score; /* then, its joint log-likelihood */
} banp_run_progress;

typedef struct banp_reproduce_options {
    const char *const *cells; /* NULL: all */
    int cell_count;
    banp_recipes recipes;
    int seeds;           /* 0 .. seeds − 1 are run */
    int steps, tasks;    /* of training and of scoring; 0: the paper's. Runs of other sizes are kept apart. */
    const char *results; /* a CSV file of finished runs, with checkpoints beside it */
    const char *models;  /* a directory that receives the trained models, or NULL */
    int part, parts;     /* take the runs whose number is `part` modulo `parts` */
    int threads;
    /* NULL, or processes that each make this call. They take a run each, round after round, and only rank 0
     * reads or writes files, so only its runs have checkpoints. */
    const banp_ranks *ranks;
    /* Returning false keeps a checkpoint and ends the call with BANP_STOPPED. */
    bool (*progress)(void *user, const banp_run_progress *progress);
    void *user;
    BANP_RESERVED(8);
} banp_reproduce_options;

/* Every cell under both recipes, at the paper's sizes. */
BANP_API banp_reproduce_options banp_reproduce_defaults(void);

/* Does the runs of `options` that their file of results lacks. Several processes may share the file if they
 * take different parts. */
BANP_API banp_status banp_reproduce(const banp_reproduce_options *options, banp_error *error);

typedef struct banp_cell_result {
    const banp_paper_cell *cell;
    banp_recipe recipe;
    int runs;            /* every seed in the file counts */
    double score, error; /* the mean joint log-likelihood and its standard error over seeds, or NaN */
    double marginal;
    double ceiling; /* the exact GP's score in the cell's form: marginal for PB, else joint; or NaN */
    BANP_RESERVED(4);
} banp_cell_result;

enum { BANP_MAX_CELL_RESULTS = 2 * BANP_PAPER_CELL_COUNT };

/* Fills results[*count] with what the file holds for the cells and recipes of `options`, those of the
 * paper's recipe first. */
BANP_API banp_status banp_reproduce_results(const banp_reproduce_options *options,
                                            banp_cell_result results[BANP_MAX_CELL_RESULTS], int *count,
                                            banp_error *error);

#endif

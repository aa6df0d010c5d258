/* The training loop. A recipe describes some fits; this runs them side by side on the workers. */
#ifndef BANP_TRAIN_FIT_H
#define BANP_TRAIN_FIT_H

#include "base/workers.h"
#include "data/data.h"
#include "data/record.h"
#include "train/objective.h"

/* Standardised tasks, without the rows whose outputs are all blank. None is empty. */
typedef struct banp_tasks {
    size_t count;
    size_t *offsets; /* task t is rows offsets[t] .. offsets[t + 1] − 1, sorted along a forecast's column */
    size_t *origins; /* its index in the data */
    size_t longest;
    float *x, *y; /* [rows, feature_count], [rows, output_count] */
} banp_tasks;

/* One call of banp_train. */
typedef struct banp_run {
    const banp_train_options *options;
    const banp_schema *schema;
    const banp_data *data;           /* with a generator, a sample of its tasks */
    const banp_generator *generator; /* or NULL */
    banp_tasks tasks;                /* `data`, standardised */
    const banp_kernels *kernels;
    banp_workers *workers;
    struct banp_journal *journal; /* the training curve, progress and checkpoints */
} banp_run;

typedef struct banp_task_list {
    const size_t *tasks; /* indices into the run's tasks */
    size_t count;
} banp_task_list;

/* How rows of a task become an episode. A size that a task is too short for is drawn again below it. */
typedef struct banp_episode_rule {
    int context_min, context_max;
    int row_max;         /* context and targets together */
    bool some_targets;   /* a random number of the other rows are targets, not all that fit */
    bool shared_sizes;   /* one draw of the sizes for a whole step */
    bool favour_small;   /* context sizes are log-uniform, not uniform */
    float leading_share; /* the chance that the context comes before the targets in the task's row order */
} banp_episode_rule;

typedef struct banp_fit {
    const banp_network *network;
    const banp_tensor *tensors;
    int tensor_count;
    const banp_objective *objective;
    float *weights;            /* in: where to start; out: the best on validation, or else the last */
    banp_task_list training;   /* with a generator, fresh tasks stand in for these */
    banp_task_list validation; /* may be empty */
    banp_episode_rule rule;
    banp_episode_rule validation_rule;
    int validation_episodes; /* fixed episodes that go round the validation tasks */
    bool with_prior;
    int steps, batch;
    double rate;
    bool decays;         /* a short warm-up, then a cosine to 0 */
    double weight_decay; /* times the rate, at each step */
    double clip;         /* the greatest gradient norm, or 0 */
    int validate_every;  /* steps */
    int patience;        /* validations without a new best before it stops, or 0 */
    uint64_t seed;
    /* Results */
    int steps_done, best_step, recoveries;
    double score, coverage; /* of the best weights: marginal log-likelihood (standardised), 90% intervals */
} banp_fit;

/* Sets weights to uniform draws of each tensor's spread. */
void banp_weights_initialize(const banp_tensor *tensors, int tensor_count, uint64_t seed, float *weights);

/* A recipe may call this several times. It must be deterministic: resuming replays it, and fits that had
 * finished return their results at once. */
banp_status banp_fit_all(banp_run *run, banp_fit *fits, int count, banp_error *error);

/* Recipes make the settings' open choices, create the model, fit its members and fill in the record
 * (held_out_score in standardised units). With options->from, a member's weights start from
 * banp_weights_inherit. */
banp_status banp_recipe_neural(banp_run *run, banp_model **model, banp_error *error);
banp_status banp_recipe_full(banp_run *run, banp_model **model, banp_error *error);

#endif

/* The training loop. The recipe of a kind of model describes some fits; this runs them side by side on the
 * workers. */
#ifndef BANP_TRAIN_FIT_H
#define BANP_TRAIN_FIT_H

#include "base/parallel.h"
#include "models/record.h"
#include "train/episodes.h"
#include "train/weights.h"

/* One call of banp_train. */
typedef struct banp_run {
    const banp_train_options *options;
    const banp_schema *schema;
    const banp_data *data; /* with a generator, a sample of its tasks */
    banp_data
        chosen; /* if training chose likelihoods or transforms, `data`: a view with a schema of its own */
    const banp_generator *generator; /* or NULL */
    banp_tasks tasks;                /* `data`, standardised */
    bool is_trial;                   /* a brief one, before the run proper, whose progress is no news */
    bool is_brief;                   /* the outputs stay as they are, and the model is only for scoring */
    int along;                       /* the input that forecasts follow, or −1 */
    int *held_out_by; /* for each of `tasks`, a member that did not train on it, or −1; the recipe fills it */
    const banp_kernels *kernels;
    banp_pool *pool;
    struct banp_checkpoint *checkpoint; /* the training curve, progress and checkpoints */
} banp_run;

/* As banp_train, for a run that `is_brief`. */
banp_status banp_train_briefly(const banp_data *data, const banp_train_options *options, banp_model **model,
                               banp_error *error);

struct banp_fit;

/* An optimiser in place of Adam. It runs on a worker, is given only finite gradients, which it may overwrite,
 * and its last weights are the result: validation then only scores them. */
typedef struct banp_own_optimizer {
    void (*update)(const struct banp_fit *fit, int step, float *gradient, float norm, float *state,
                   float *weights);
    float *state; /* in: how it starts; out: how it ends. `update` is given a copy, which checkpoints keep. */
    size_t state_size;
    const void *user;
} banp_own_optimizer;

/* Makes some training episodes those of new tasks: `simulate` keeps their points and blanks, and rewrites y.
 */
typedef struct banp_simulator {
    void (*simulate)(const void *user, uint64_t seed, const float *x, int rows, float *y);
    const void *user;
    double share; /* of the episodes */
} banp_simulator;

typedef struct banp_fit {
    const banp_network *network;
    const banp_tensor *tensors;
    int tensor_count;
    const banp_objective *objective;
    float *weights;            /* in: where to start; out: the best on validation, or else the last */
    banp_task_list training;   /* with a generator, fresh tasks stand in for these */
    banp_task_list validation; /* may be empty */
    banp_simulator simulator;  /* all zero for none */
    banp_episode_rule rule;
    banp_episode_rule validation_rule;
    int validation_episodes; /* fixed episodes that go round the validation tasks */
    bool with_prior;
    int steps, batch;
    int shards;                   /* parts of a batch that can run at once; 0: chosen */
    banp_own_optimizer optimizer; /* all zero for Adam, which the next five fields steer */
    double rate;
    bool decays;        /* a short warm-up, then a cosine to 0 */
    double clip;        /* the greatest gradient norm, or 0 */
    int validate_every; /* steps */
    int patience;       /* validations without a new best before it stops, or 0 */
    uint64_t seed;
    /* Results */
    int steps_done, recoveries;
    double score,
        coverage;       /* of the best weights: marginal log-likelihood in the user's units; 90% intervals */
    double start_score; /* `score` at the starting weights, when the run continues from a model */
} banp_fit;

/* A recipe may call this several times. It must be deterministic: resuming replays it, and fits that had
 * finished return their results at once. */
banp_status banp_fit_all(banp_run *run, banp_fit *fits, int count, banp_error *error);

/* Notes the steps, recoveries and mean held-out results of a model's members. */
void banp_record_fits(banp_record *record, const banp_fit *fits, int count);

#endif

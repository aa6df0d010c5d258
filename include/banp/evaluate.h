/* Scoring a model on tasks.
 *
 * An episode shows the model some rows of a task, the context, and scores it on others, the targets. A score
 * is averaged over an episode's targets, then over a task's episodes, then over tasks. */
#ifndef BANP_EVALUATE_H
#define BANP_EVALUATE_H

#include "banp/family.h"
#include "banp/train.h"
#include "banp/warnings.h"

/* In the user's units. What was not worked out is NaN.
 *
 * A whole number's likelihood is its probability. So is a censored target's, which counts in no RMSE and no
 * CRPS. For coverage, both are placed at random within their stretch of the CDF (a randomised PIT). */
typedef struct banp_scores {
    double log_likelihood;       /* marginal: log p(y_t | x_t, C) of a row's whole output vector */
    double joint_log_likelihood; /* log p(all the targets | C), per target */
    double rmse;                 /* of the mean */
    double crps;
    double coverage_90;       /* of the central 90% intervals */
    double last_value_rmse;   /* by horizon, and with `baselines`: of repeating the context's last reading */
    double no_context_rmse;   /* likewise: of the model's prior mean */
    double log_loss, brier;   /* of the yes/no targets */
    double context_mean_rmse; /* with `baselines`: of the mean of the context's readings */
    BANP_RESERVED(5);
} banp_scores;

/* The scores of a part of the episodes. */
typedef struct banp_estimate {
    const char *name; /* of the output or the task, or NULL */
    double at;        /* the context size, or the greatest horizon of the bin */
    size_t task_count;
    banp_scores value;
    banp_scores error; /* standard errors over tasks, or over their groups */
} banp_estimate;

typedef struct banp_estimates {
    banp_estimate *items;
    size_t count;
} banp_estimates;

/* The targets of a yes/no output whose predicted chance was from `low` up to `high`. */
typedef struct banp_chance_bin {
    const char *output;
    double low, high;
    double share;               /* of the output's targets */
    double predicted, observed; /* their mean chance, and the share of them that were 1 */
} banp_chance_bin;

/* Entry i of a calibration is for the central interval of probability (i + 1) / 20. */
enum { BANP_CALIBRATION_LEVELS = 19 };

/* The library owns this struct, and a later version may add to its end. */
typedef struct banp_evaluation {
    banp_estimate overall;
    banp_estimates by_context, by_output;
    banp_estimates by_horizon; /* with a forecast: for each output, bins of the distance past the context */
    banp_estimates by_task;    /* if asked for */
    double calibration[BANP_CALIBRATION_LEVELS]; /* the share of targets inside */
    const char *forecast;                        /* the input along which contexts were taken, or NULL */
    size_t group_count;                          /* the units behind the standard errors */
    int folds;                                   /* of a cross-validation, or 0 */
    size_t seen_count; /* scored tasks that the model was trained on, which flatter it */
    /* For a family with a `covariance`, the scores of the exact Gaussian process on the same episodes. */
    double ceiling, joint_ceiling;
    banp_warnings *warnings;
    double censored_share;        /* of the targets */
    banp_chance_bin *reliability; /* for each yes/no output, the bins that have a target, rising */
    size_t reliability_count;
    /* With a forecast on a table: the scores after one origin, `at`, of a model that saw nothing after it. It
     * has no tasks if there was no such test. */
    banp_estimate back_test;
} banp_evaluation;

typedef struct banp_evaluate_options {
    const int *context_sizes; /* NULL: the family's, or those of 0, 1, 2, 3, 5, 10, 20, 50, 100 that fit */
    int context_size_count;
    /* Random orders of each task's rows. 0: up to 16 for a small table, while the tasks of a very large one
     * each take only some of the default sizes, unless `by_task` is set. */
    int repeats;
    /* An input along which a context is a task's first rows. NULL: as the model was trained. "": none. */
    const char *forecast;
    int tasks; /* drawn from a family; 0: as its protocol says */
    bool by_task;
    bool likelihood_only; /* faster: only the two log-likelihoods */
    uint64_t seed;
    int threads; /* 0: all usable cores. The scores do not depend on it. */
    /* Called on the calling thread between batches of tasks. Returning false gives BANP_STOPPED. */
    bool (*progress)(void *user, size_t tasks_done, size_t tasks);
    void *user;
    bool baselines; /* give each output the errors of three simple predictions too */
    BANP_RESERVED(7);
} banp_evaluate_options;

/* The usual context sizes, with as many repeats as the table calls for. NULL options mean the same. */
BANP_API banp_evaluate_options banp_evaluate_defaults(void);

/* Makes an *evaluation of `model` on `data`, which was read with its schema. Each task is split at each
 * context size of `options`. */
BANP_API banp_status banp_evaluate(const banp_model *model, const banp_data *data,
                                   const banp_evaluate_options *options, banp_evaluation **evaluation,
                                   banp_error *error);

/* Makes an *evaluation of `model`, as `options` say, with one fixed episode for each task of `query`. It is
 * shown the task of that name in `context`, and nothing where there is none or `context` is NULL. If both
 * are one task, only one needs a name. */
BANP_API banp_status banp_evaluate_episodes(const banp_model *model, const banp_data *context,
                                            const banp_data *query, const banp_evaluate_options *options,
                                            banp_evaluation **evaluation, banp_error *error);

/* Makes an *evaluation of `model` on fresh tasks of `family`, by its protocol unless `options` name context
 * sizes or a forecast. */
BANP_API banp_status banp_evaluate_family(const banp_model *model, const banp_family *family,
                                          const banp_evaluate_options *options, banp_evaluation **evaluation,
                                          banp_error *error);

/* Deals the tasks of `data`, or their groups, into `folds`, and makes an *evaluation that scores each fold,
 * as `options` say, with a model trained on the others by `training`. What training chooses by itself, such
 * as a transform, is chosen anew for each fold. */
BANP_API banp_status banp_cross_validate(const banp_data *data, int folds, const banp_train_options *training,
                                         const banp_evaluate_options *options, banp_evaluation **evaluation,
                                         banp_error *error);

/* `evaluation` as text. Release *json with banp_free. */
BANP_API banp_status banp_evaluation_json(const banp_evaluation *evaluation, char **json, banp_error *error);

/* Releases `evaluation`, or NULL. */
BANP_API void banp_evaluation_free(banp_evaluation *evaluation);

#endif

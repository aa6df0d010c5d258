/* What the commands that score a model share: their options, and the choice of what to score. */
#ifndef BANP_CLI_SCORING_H
#define BANP_CLI_SCORING_H

#include "banp/evaluate.h"
#include "command.h"

/* clang-format off */
#define SCORING_OPTIONS                                                                                      \
    {"family", "NAME", "score on fresh tasks of a built-in family, by its protocol"},                        \
    {"tasks", "N", "how many of them (default: as the protocol says)"},                                      \
    {"sizes", "N,N", "context sizes (default: those of 0,1,2,3,5,10,20,50,100 that fit)"},                   \
    {"repeats", "N", "random orders of each task's rows (default: up to 16)"},                               \
    {"forecast", "COL", "a context is a task's first rows along this input (default: as in training)"},      \
    {"no-forecast", NULL, "random contexts, even for a model trained to forecast"},                          \
    {"group", "COL", "tasks with the same value here belong together, such as a litter"},                    \
    {"folds", "K", "cross-validate: train K models with this one's settings, and score each on the rest"},   \
    {"seed", "N", "which episodes (default 0)"}
/* clang-format on */

/* Scores `model` on the file `data` (or NULL), on --family, or on --context and --query, and warns of tasks
 * that it was trained on. The arguments override `options`. */
banp_status score_model(const arguments *args, const banp_model *model, const char *data,
                        banp_evaluate_options options, banp_evaluation **evaluation, banp_error *error);

#endif

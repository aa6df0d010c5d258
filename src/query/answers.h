/* What "predict" and "stream" share: their options, room for a block of predictions, and its columns. */
#ifndef BANP_QUERY_ANSWERS_H
#define BANP_QUERY_ANSWERS_H

#include "query/query.h"

/* It comes first in the kind's state. */
typedef struct banp_answers {
    banp_levels levels;
    double *limits;
    bool without_noise, alarms, gradient;

    size_t room;
    double *numbers; /* behind all the arrays */
    banp_prediction prediction;
    double *novelty; /* [room] */
} banp_answers;

/* clang-format off */
#define BANP_ANSWER_OPTIONS                                                                                  \
    {{"quantiles", BANP_OPTION_LEVELS, "LEVELS", "the quantiles to give (default 0.05,0.95)"},               \
     offsetof(banp_answers, levels), 0},                                                                     \
    {{"below", BANP_OPTION_LIMITS, "LIMITS",                                                                 \
      "add Y_p_below, the chance of a reading below a limit: NUMBER, or Y=NUMBER"},                          \
     offsetof(banp_answers, limits), 0},                                                                     \
    {{"without-noise", BANP_OPTION_FLAG, NULL, "add Y_std_without_noise, the uncertainty of the curve itself"}, \
     offsetof(banp_answers, without_noise), 0},                                                              \
    {{"gradient", BANP_OPTION_FLAG, NULL, "add Y_slope_X and Y_std_slope_X, the slopes of the mean and the std"}, \
     offsetof(banp_answers, gradient), 0},                                                                   \
    {{"alarms", BANP_OPTION_FLAG, NULL,                                                                      \
      "add each reading's Y_surprise, its task's novelty, and whether the row is far from training"},        \
     offsetof(banp_answers, alarms), 0}
/* clang-format on */

/* A kind's set_defaults. */
void banp_answers_set_defaults(void *state);

/* Sets the size of a block, and warns of what the model cannot give. */
void banp_answers_prepare(banp_query *query, banp_answers *answers);

/* Points `prediction` and `novelty` at room for the answers to these points. */
banp_status banp_answers_reserve(const banp_query *query, banp_answers *answers,
                                 const banp_points_block *points, banp_error *error);

/* Adds the points and their answers to the result. */
banp_status banp_answers_put(banp_query *query, banp_answers *answers, const banp_asked_task *task,
                             const banp_points_block *points, banp_error *error);

/* Y_mean, Y_std and whatever else `prediction` has, for each output. `scored` is [outputs], or NULL for all.
 */
void banp_result_put_prediction(banp_result *result, const banp_schema *schema,
                                const banp_prediction *prediction, const bool *scored);

#endif

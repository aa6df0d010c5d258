/* A back-test in time. Held-out tasks share the training dates, so they cannot show how a model does on later
 * ones. */
#ifndef BANP_EVAL_BACK_TEST_H
#define BANP_EVAL_BACK_TEST_H

#include "banp/evaluate.h"

/* The attachment: one row. */
#define BANP_BACK_TEST "back_test"
enum {
    BANP_BACK_ORIGIN,
    BANP_BACK_TASKS,
    BANP_BACK_RMSE,
    BANP_BACK_CRPS,
    BANP_BACK_COVERAGE,
    BANP_BACK_COLUMNS
};

/* Cuts the tasks at one value of the input `along`, and scores the forecasts of what follows. If they go on
 * past the model's training, that is the origin. Otherwise it leaves out the last rows, and a brief model
 * like this one is trained on the rest, with the threads, ranks and progress of `training`. The result's `at`
 * is the origin, and it has no tasks if there could be no test. */
banp_status banp_back_test(const banp_model *model, const banp_data *data, int along,
                           const banp_train_options *training, banp_estimate *result, banp_error *error);

#endif

#include "models/full/calibration.h"
#include "models/full/full.h"
#include "support/check.h"
#include "support/training.h"

enum { TASKS = 200 };

/* Spoils one row of a trained member's scales by `shift`, and returns the held-out score after calibration.
 */
static double calibrate(const banp_model *model, banp_run *run, int row, float shift) {
    size_t tasks[TASKS], at = model->network.slots[BANP_FULL_SCALES] + banp_matrix_size(row, BANP_VEC);
    for (size_t task = 0; task < TASKS; task++)
        tasks[task] = task;
    banp_fit fit = {.network = &model->network,
                    .weights = model->record->weights,
                    .validation = {tasks, TASKS},
                    .validation_rule = {.context_max = 8, .row_max = 12, .favour_small = true},
                    .validation_episodes = 2 * TASKS};
    for (int k = 0; k < BANP_VEC; k++)
        fit.weights[at + k] += shift;
    assert_int_equal(banp_ensemble_calibrate(run, &fit, 1, NULL), BANP_OK);
    assert_close(fit.coverage, 0.9, 0.03);
    return fit.score;
}

static void held_out_tasks_undo_a_wrong_scale(void **state) {
    (void)state;
    banp_data *data = line_data(TASKS, 12, 0);
    banp_train_options options = quick_options(BANP_AGGREGATOR_FULL, BANP_LOSS_AUTO, 400);
    options.settings.architecture.members = 1;
    banp_model *model = train_or_fail(data, &options);
    int held_out_by[TASKS] = {0};
    banp_run run = {.options = &options,
                    .schema = data->schema,
                    .data = data,
                    .held_out_by = held_out_by,
                    .kernels = model->kernels};
    assert_int_equal(banp_tasks_create(data, -1, &run.tasks, NULL), BANP_OK);
    assert_int_equal(banp_pool_create(1, &run.pool, NULL), BANP_OK);
    double score = calibrate(model, &run, BANP_SCALE_NOISE, 0);
    assert_close(calibrate(model, &run, BANP_SCALE_NOISE, 1), score, 0.015);
    assert_close(calibrate(model, &run, BANP_SCALE_NOISE, -1), score, 0.015);
    assert_close(calibrate(model, &run, BANP_SCALE_FACTORS, -1), score, 0.015);
    banp_pool_free(run.pool);
    banp_tasks_free(&run.tasks);
    banp_model_free(model);
    banp_data_free(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(held_out_tasks_undo_a_wrong_scale)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

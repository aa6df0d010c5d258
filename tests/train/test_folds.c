#include "support/check.h"
#include "support/training.h"
#include "train/folds.h"

#include <stdlib.h>

enum { TASKS = 30, MOST_FITS = 7 };

typedef struct folds {
    banp_fit fits[MOST_FITS];
    int held_out_by[TASKS], times_held[TASKS];
} folds;

/* Checks that each fit has every task once, for training or for validation. */
static folds assign(const banp_data *data, const banp_model *old, double share, int count) {
    folds made = {0};
    banp_train_options options = {.from = old};
    banp_run run = {
        .options = &options, .schema = data->schema, .data = data, .held_out_by = made.held_out_by};
    size_t *order;
    assert_int_equal(banp_tasks_create(data, -1, &run.tasks, NULL), BANP_OK);
    assert_int_equal(banp_folds_assign(&run, share, 3, made.fits, count, &order, NULL), BANP_OK);
    for (const banp_fit *fit = made.fits; fit < made.fits + count; fit++) {
        int uses[TASKS] = {0};
        assert_true(fit->training.count > 0);
        for (size_t i = 0; i < fit->training.count; i++)
            uses[fit->training.tasks[i]]++;
        for (size_t i = 0; i < fit->validation.count; i++) {
            uses[fit->validation.tasks[i]]++;
            made.times_held[fit->validation.tasks[i]]++;
        }
        for (size_t task = 0; task < data->task_count; task++)
            assert_int_equal(uses[task], 1);
    }
    free(order);
    banp_tasks_free(&run.tasks);
    return made;
}

static void folds_hold_each_task_out_once(void **state) {
    (void)state;
    banp_data *data = line_data(TASKS, 4, 0);
    for (int count = 2; count <= MOST_FITS; count++) {
        folds made = assign(data, NULL, 1.0 / count, count);
        for (int task = 0; task < TASKS; task++)
            assert_int_equal(made.times_held[task], 1);
        for (int member = 0; member < count; member++)
            assert_in_range(made.fits[member].validation.count, TASKS / count, TASKS / count + 1);
    }
    assert_int_equal(assign(data, NULL, 0, 3).fits[2].validation.count, 0);
    assert_int_equal(assign(data, NULL, 1e-12, 3).fits[2].validation.count, 1);
    banp_data_free(data);
}

static void groups_stay_together_and_few_tasks_go_round(void **state) {
    (void)state;
    banp_data *data = line_data(TASKS, 4, 0), *pair = line_data(2, 4, 0);
    data->groups = calloc(TASKS, sizeof *data->groups);
    data->group_count = 7;
    for (size_t task = 0; task < TASKS; task++)
        data->groups[task] = task % 7;
    folds made = assign(data, NULL, 0.25, 4);
    for (int task = 0; task < TASKS; task++)
        assert_true(made.times_held[task] == 1 && made.held_out_by[task] == made.held_out_by[task % 7]);
    made = assign(pair, NULL, 1.0 / 6, 6);
    assert_true(made.times_held[0] == 3 && made.times_held[1] == 3);
    banp_data_free(data);
    banp_data_free(pair);
}

/* The old model saw the first so many of the same tasks. */
static void only_tasks_that_the_old_model_never_saw_are_held_out(void **state) {
    (void)state;
    banp_data *data = line_data(TASKS, 4, 0);
    for (int seen = 18; seen <= TASKS; seen++) {
        banp_data *earlier = line_data((size_t)seen, 4, 0);
        banp_train_options options = quick_options(BANP_AGGREGATOR_MA, BANP_LOSS_PB, 1);
        banp_model *old = train_or_fail(earlier, &options);
        for (int count = 2; count <= MOST_FITS; count++) {
            folds made = assign(data, old, 1.0 / count, count);
            for (int task = 0; task < TASKS; task++)
                assert_int_equal(made.times_held[task] > 0, task >= seen && seen < TASKS - 1);
        }
        banp_model_free(old);
        banp_data_free(earlier);
    }
    banp_data_free(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folds_hold_each_task_out_once),
        cmocka_unit_test(groups_stay_together_and_few_tasks_go_round),
        cmocka_unit_test(only_tasks_that_the_old_model_never_saw_are_held_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

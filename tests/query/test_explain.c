#include "banp/explain.h"
#include "banp/slice.h"
#include "posterior/posterior.h"
#include "support/check.h"
#include "support/families.h"

enum { TASKS = 3, POINTS = 70, ROWS = TASKS * POINTS };

static banp_posterior *without_row(const banp_model *model, banp_task task, size_t row) {
    banp_posterior *posterior;
    assert_int_equal(banp_posterior_create(model, &posterior, NULL), BANP_OK);
    for (size_t i = 0; i < task.count; i++)
        if (i != row)
            assert_int_equal(banp_posterior_add(posterior, task.x + i, task.y + i, 1, NULL), BANP_OK);
    assert_int_equal(banp_posterior_factorise(posterior, NULL), BANP_OK);
    return posterior;
}

static void check_explanation(banp_aggregator aggregator, banp_loss loss) {
    banp_model *model = trained_on_family("sine", small_training(aggregator, loss, 10));
    banp_data *data = drawn_from_family("sine", TASKS, POINTS, 1);
    banp_contexts contexts = banp_contexts_of(data);
    double weight[ROWS], information[ROWS];
    assert_int_equal(banp_explain(model, &contexts, 2, weight, information, NULL), BANP_OK);
    banp_member member = banp_model_member(model, 0);
    for (size_t row = 0; row < ROWS; row += 23) {
        banp_task task = banp_data_task(data, row / POINTS);
        banp_posterior *whole = without_row(model, task, POINTS),
                       *part = without_row(model, task, row % POINTS);
        double expected =
            model->network.method->divergence(&member, whole->factored, part->factored, part->scratch);
        assert_close(information[row], expected, 1e-4);
        assert_true(weight[row] > 0 && weight[row] < 1);
        banp_posterior_free(whole);
        banp_posterior_free(part);
    }
    banp_data_free(data);
    banp_model_free(model);
}

static void information_is_the_divergence_from_the_other_rows(void **state) {
    (void)state;
    check_explanation(BANP_AGGREGATOR_BA, BANP_LOSS_PB);
    check_explanation(BANP_AGGREGATOR_MA, BANP_LOSS_VI);
}

static void a_blank_row_counts_for_nothing(void **state) {
    (void)state;
    banp_model *model = trained_on_family("sine", small_training(BANP_AGGREGATOR_MA, BANP_LOSS_PB, 10));
    banp_contexts contexts = {.task_count = 2,
                              .offsets = (const size_t[]){0, 0, 3},
                              .x = (const double[]){0, 1, 2},
                              .y = (const double[]){1, NAN, 2}};
    double weight[3], information[3];
    assert_int_equal(banp_explain(model, &contexts, 1, weight, information, NULL), BANP_OK);
    assert_close(weight[0], 0.5, 1e-9);
    assert_close(weight[1], 0, 0);
    assert_close(information[1], 0, 0);
    assert_true(isnan(information[2]));
    contexts.x = (const double[]){0, 1, INFINITY};
    assert_int_equal(banp_explain(model, &contexts, 1, weight, information, NULL), BANP_BAD_DATA);
    banp_model_free(model);
}

static void a_slice_holds_the_other_inputs(void **state) {
    (void)state;
    banp_model *model = trained_on_family("furuta", small_training(BANP_AGGREGATOR_BA, BANP_LOSS_PB, 2));
    banp_data *data = drawn_from_family("furuta", 1, 3, 1);
    banp_task context = banp_data_task(data, 0);
    banp_slice_options options = {.along = "x2", .from = -1, .to = 3, .points = 5};
    banp_slice *slice;
    assert_int_equal(banp_slice_create(model, &context, NULL, &options, &slice, NULL), BANP_OK);
    for (size_t i = 0; i < 5; i++) {
        assert_close(slice->x[4 * i + 1], (double)i - 1, 1e-12);
        assert_close(slice->x[4 * i + 3], context.x[4 + 3], 0);
        const double *edges = slice->quantiles + (4 * i + 2) * BANP_SLICE_LEVELS;
        assert_close((edges[0] + edges[3]) / 2, slice->mean[4 * i + 2], 1e-5);
        assert_true(edges[0] < edges[1] && edges[1] < edges[2] && edges[2] < edges[3]);
    }
    assert_true(!slice->on_slice[0] && slice->on_slice[1] && !slice->on_slice[2]);
    banp_slice_free(slice);
    options.from = 4;
    assert_int_equal(banp_slice_create(model, &context, NULL, &options, &slice, NULL), BANP_BAD_ARGUMENT);
    banp_data_free(data);
    banp_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(information_is_the_divergence_from_the_other_rows),
        cmocka_unit_test(a_blank_row_counts_for_nothing),
        cmocka_unit_test(a_slice_holds_the_other_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

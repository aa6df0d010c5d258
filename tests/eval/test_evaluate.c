#include "banp/evaluate.h"
#include "banp/posterior.h"
#include "base/numbers.h"
#include "eval/ceiling.h"
#include "support/check.h"
#include "support/families.h"
#include "synthetic/seeds.h"

#include <string.h>

static int train(void **state) {
    *state = trained_on_family("rbf", small_training(BANP_AGGREGATOR_BA, BANP_LOSS_VI, 20));
    return 0;
}

static int release(void **state) {
    banp_model_free(*state);
    return 0;
}

static banp_evaluation *on_family(const banp_model *model, const banp_family *family,
                                  banp_evaluate_options options) {
    banp_evaluation *evaluation = NULL;
    assert_int_equal(banp_evaluate_family(model, family, &options, &evaluation, NULL), BANP_OK);
    return evaluation;
}

/* The first N points against the last 10, for N = 0 .. 6. */
static banp_family short_rbf(void) {
    banp_family family = *family_named("rbf");
    family.protocol = (banp_protocol){.tasks = 40, .points = 20, .context_max = 6, .targets = 10};
    return family;
}

static void a_protocol_scores_the_last_points_from_the_first(void **state) {
    banp_family family = short_rbf();
    banp_evaluation *evaluation = on_family(*state, &family, banp_evaluate_defaults());
    banp_data *data = drawn_from_family("rbf", 40, 20, banp_test_seed(0));
    banp_posterior *posterior;
    assert_int_equal(banp_posterior_create(*state, &posterior, NULL), BANP_OK);
    double joints[7] = {0}, overall = 0;
    for (size_t t = 0; t < 40; t++)
        for (size_t size = 0; size < 7; size++) {
            banp_task task = banp_data_task(data, t);
            double joint;
            banp_posterior_reset(posterior);
            assert_int_equal(banp_posterior_add(posterior, task.x, task.y, size, NULL), BANP_OK);
            assert_int_equal(
                banp_posterior_score(posterior, task.x + 10, task.y + 10, 10, NULL, &joint, NULL), BANP_OK);
            joints[size] += joint / 400;
            overall += joint / 2800;
        }
    assert_int_equal(evaluation->by_context.count, 7);
    for (size_t size = 0; size < 7; size++)
        assert_close(evaluation->by_context.items[size].value.joint_log_likelihood, joints[size], 1e-5);
    assert_close(evaluation->overall.value.joint_log_likelihood, overall, 1e-5);
    assert_close(evaluation->calibration[17], evaluation->overall.value.coverage_90, 1e-12);
    banp_posterior_free(posterior);
    banp_data_free(data);
    banp_evaluation_free(evaluation);
}

static void threads_and_shortcuts_change_no_score(void **state) {
    banp_family family = short_rbf();
    banp_evaluation *one = on_family(*state, &family, (banp_evaluate_options){.threads = 1});
    banp_evaluation *three = on_family(*state, &family, (banp_evaluate_options){.threads = 3});
    banp_evaluation *quick = on_family(*state, &family, (banp_evaluate_options){.likelihood_only = true});
    assert_memory_equal(&one->overall, &three->overall, sizeof one->overall);
    assert_close(quick->overall.value.log_likelihood, one->overall.value.log_likelihood, 1e-5);
    assert_close(quick->overall.value.joint_log_likelihood, one->overall.value.joint_log_likelihood, 1e-5);
    assert_true(isnan(quick->overall.value.rmse));
    banp_evaluation_free(one);
    banp_evaluation_free(three);
    banp_evaluation_free(quick);
}

static void random_sizes_give_each_task_one_episode(void **state) {
    banp_evaluation *evaluation =
        on_family(*state, family_named("rbf-scales"), (banp_evaluate_options){.tasks = 500});
    size_t tasks = 0;
    for (size_t i = 0; i < evaluation->by_context.count; i++)
        tasks += evaluation->by_context.items[i].task_count;
    assert_int_equal(tasks, 500);
    assert_int_equal(evaluation->by_context.count, 44);
    assert_close(evaluation->by_context.items[0].at, 3, 0);
    assert_true(isnan(evaluation->ceiling));
    banp_evaluation_free(evaluation);
}

static void very_many_tasks_share_out_the_sizes(void **state) {
    banp_data *data = drawn_from_family("rbf", 2600, 4, 1);
    banp_evaluation *shared, *whole;
    assert_int_equal(banp_evaluate(*state, data, NULL, &shared, NULL), BANP_OK);
    assert_int_equal(banp_evaluate(*state, data, &(banp_evaluate_options){.repeats = 1}, &whole, NULL),
                     BANP_OK);
    assert_int_equal(shared->overall.task_count, 2600);
    for (size_t size = 0; size < 4; size++) {
        assert_in_range(shared->by_context.items[size].task_count, 1200, 1400);
        assert_int_equal(whole->by_context.items[size].task_count, 2600);
    }
    assert_close(shared->overall.value.crps, whole->overall.value.crps, whole->overall.error.crps);
    banp_evaluation_free(shared);
    banp_evaluation_free(whole);
    banp_data_free(data);
}

static banp_evaluation ceiling_of(const banp_family *family, size_t tasks) {
    banp_data *data = drawn_from_family(family->generator.name, tasks, family->protocol.points, 1);
    banp_evaluation evaluation;
    assert_int_equal(banp_gp_ceiling(family, data, 2, &evaluation, NULL), BANP_OK);
    banp_data_free(data);
    return evaluation;
}

/* Fewer targets leave the marginal score as it is, and with one target it is the joint score too. */
static void the_exact_gp_has_its_known_scores(void **state) {
    (void)state;
    const double known[] = {3.62, 3.49, 1.08};
    for (int f = 0; f < 3; f++) {
        banp_family family = *banp_family_at(f);
        family.protocol = (banp_protocol){.points = 72, .context_max = 64, .targets = 8};
        banp_evaluation several = ceiling_of(&family, 150);
        assert_close(several.ceiling - known[f], 0, 0.12);
        assert_true(several.joint_ceiling > several.ceiling);
        family.protocol = (banp_protocol){.points = 12, .context_min = 2, .context_max = 9, .targets = 1};
        banp_evaluation single = ceiling_of(&family, 5);
        assert_close(single.joint_ceiling, single.ceiling, 1e-8);
    }
}

static bool stop(void *user, size_t done, size_t tasks) {
    (void)user;
    return done >= tasks;
}

static void refusals_name_their_cause(void **state) {
    const struct {
        const char *family;
        banp_evaluate_options options;
        banp_status status;
        const char *message;
    } cases[] = {
        {"furuta", {.tasks = 2}, BANP_BAD_DATA, "have 4 and 4"},
        {"sine", {.tasks = 2, .forecast = "time"}, BANP_BAD_ARGUMENT, "'time'"},
        {"sine", {(const int[]){-1}, 1, .tasks = 2}, BANP_BAD_ARGUMENT, "-1 is negative"},
        {"sine", {(const int[]){64}, 1, .tasks = 2}, BANP_BAD_DATA, "nothing to score"},
        {"sine", {.tasks = 2, .progress = stop}, BANP_STOPPED, "stopped"},
    };
    for (size_t i = 0; i < BANP_COUNT(cases); i++) {
        banp_evaluation *evaluation;
        banp_error error;
        assert_int_equal(banp_evaluate_family(*state, family_named(cases[i].family), &cases[i].options,
                                              &evaluation, &error),
                         cases[i].status);
        assert_non_null(strstr(error.message, cases[i].message));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_protocol_scores_the_last_points_from_the_first),
        cmocka_unit_test(threads_and_shortcuts_change_no_score),
        cmocka_unit_test(random_sizes_give_each_task_one_episode),
        cmocka_unit_test(very_many_tasks_share_out_the_sizes),
        cmocka_unit_test(the_exact_gp_has_its_known_scores),
        cmocka_unit_test(refusals_name_their_cause),
    };
    return cmocka_run_group_tests(tests, train, release);
}

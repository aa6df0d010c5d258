/* Inference from the sums of a full-covariance model, against a reference that works on the points
 * themselves. */
#include "base/memory.h"
#include "likelihood/mixture.h"
#include "models/full/conditioning.h"
#include "models/full/edges.h"
#include "models/full/seasons.h"
#include "support/check.h"
#include "support/reference_full.h"
#include "support/scratch.h"

#include <stdlib.h>
#include <time.h>

enum {
    CONTEXT = 8,
    TARGETS = FULL_ROWS - CONTEXT,
    COMPONENTS = 11,
    GAUSSIANS = COMPONENTS + 1,
    MEMORY = 1 << 18
};

static full_trial t;
static const banp_method *const method = &banp_method_full;
static banp_member member;
static char *memory; /* three blocks of MEMORY bytes: the statistics and two factored posteriors */
static double *sums;
static void *factored, *other_factored;

static banp_points rows(int first, int end) {
    return (banp_points){t.x + first * FULL_INPUTS, t.y + first * t.network.output_size, end - first};
}

static void condition_on(int end, void *into) {
    memset(sums, 0, t.network.stats_size * sizeof *sums);
    method->add(&member, rows(0, end), 1, sums, into, false, scratch_arena());
    assert_true(method->factorise(&member, sums, into, scratch_arena()));
}

static void set_dof(float log_dof) {
    size_t at = t.network.slots[BANP_FULL_TAILS] + BANP_TAILS_DOF;
    t.exact_weights[at] = t.weights[at] = log_dof;
    condition_on(CONTEXT, factored);
}

static void set_up(int outputs, const banp_kernels *kernels) {
    full_trial_set_up(&t, outputs, 2, COMPONENTS);
    member = (banp_member){&t.network, t.weights, kernels, &t.schema};
    condition_on(CONTEXT, factored);
}

/* A prediction is Gaussian where the evidence is Student t, so one row agrees only to `tolerance`. */
static void check_scores(double tolerance) {
    double marginal[TARGETS],
        *target_stats = banp_allocate(t.network.target_stats_size, sizeof *target_stats);
    double before = full_reference_evidence(&t, 0, CONTEXT);
    method->score(&member, factored, rows(CONTEXT, FULL_ROWS), marginal, target_stats, scratch_arena());
    assert_close(marginal[0], full_reference_evidence(&t, 0, CONTEXT + 1) - before, tolerance);
    assert_close(method->joint(&member, sums, factored, target_stats, scratch_arena()),
                 full_reference_evidence(&t, 0, FULL_ROWS) - before, 1e-5);
    for (int i = 0; i < TARGETS; i++) {
        double alone;
        method->score(&member, factored, rows(CONTEXT + i, CONTEXT + i + 1), &alone, NULL, scratch_arena());
        assert_close(marginal[i], alone, 1e-5);
    }
    free(target_stats);
}

static void scores_are_ratios_of_evidence(void **state) {
    (void)state;
    for (int index = 0; banp_kernels_supported(index); index++) {
        for (int outputs = 1; outputs <= FULL_MAX_OUTPUTS; outputs++) {
            set_up(outputs, banp_kernels_supported(index));
            check_scores(0.05);
            set_dof(13);
            check_scores(1e-5);
        }
    }
}

static float weights[GAUSSIANS], means[TARGETS * GAUSSIANS], variances[TARGETS * GAUSSIANS];
static const banp_components components = {weights, means, variances, NULL, GAUSSIANS};

static banp_moments predict_first_target(void) {
    method->predict(&member, factored, rows(CONTEXT, FULL_ROWS).x, TARGETS, &components, scratch_arena());
    banp_mixture mixture = banp_mixture_at(&components, GAUSSIANS, 0);
    return banp_mixture_moments(&mixture, &(banp_column){.scale = 1}, true);
}

static void predictions_have_the_scored_density(void **state) {
    (void)state;
    double marginal[TARGETS];
    set_up(1, banp_kernels_best());
    predict_first_target();
    method->score(&member, factored, rows(CONTEXT, FULL_ROWS), marginal, NULL, scratch_arena());
    for (int i = 0; i < TARGETS; i++) {
        banp_mixture mixture = banp_mixture_at(&components, GAUSSIANS, (size_t)i);
        assert_close(banp_mixture_log_density(&mixture, t.y[CONTEXT + i]), marginal[i], 1e-5);
    }
}

static void draws_have_the_predicted_moments(void **state) {
    (void)state;
    enum { DRAWS = 10000 };
    set_up(1, banp_kernels_best());
    banp_moments expected = predict_first_target();
    banp_random random = {1};
    banp_arena arena = scratch_arena();
    double mean = 0, square = 0;
    for (int i = 0; i < DRAWS; i++) {
        float function[64], value, noise;
        method->draw(&member, factored, &random, function, arena);
        method->evaluate(&member, factored, function, rows(CONTEXT, FULL_ROWS).x, 1, NULL, &value, &noise,
                         arena);
        mean += value / DRAWS;
        square += (value * value + noise * noise) / DRAWS;
    }
    assert_close(mean, expected.mean, 0.03);
    assert_close(sqrt(square - mean * mean), expected.std, 0.02);
}

/* By Bayes' rule, KL(after ‖ before) = E_after log p(y | z, k) − log p(y). */
static void divergence_is_the_information_in_a_reading(void **state) {
    (void)state;
    enum { DRAWS = 10000 };
    set_up(1, banp_kernels_best());
    set_dof(20);
    t.y[CONTEXT] = 3;
    condition_on(CONTEXT + 1, other_factored);
    t.exact_weights[t.network.slots[BANP_FULL_TAILS] + BANP_TAILS_DOF] = 13;
    double expected = full_reference_evidence(&t, 0, CONTEXT) - full_reference_evidence(&t, 0, CONTEXT + 1);
    banp_random random = {2};
    banp_arena arena = scratch_arena();
    for (int i = 0; i < DRAWS; i++) {
        float function[64], value, noise;
        method->draw(&member, other_factored, &random, function, arena);
        method->evaluate(&member, factored, function, rows(CONTEXT, FULL_ROWS).x, 1, NULL, &value, &noise,
                         arena);
        expected -= (pow((3 - value) / noise, 2) / 2 + logf(noise) + BANP_HALF_LOG_2PI) / DRAWS;
    }
    assert_true(expected > 0.2);
    assert_close(method->divergence(&member, other_factored, factored, scratch_arena()), expected, 0.04);
    assert_close(method->divergence(&member, factored, factored, scratch_arena()), 0, 1e-9);
}

static void check_same_factors(void) {
    double marginal[2][TARGETS], joint[2],
        *target_stats = banp_allocate(t.network.target_stats_size, sizeof *target_stats);
    const void *both[2] = {factored, other_factored};
    for (int i = 0; i < 2; i++) {
        memset(target_stats, 0, t.network.target_stats_size * sizeof *target_stats);
        method->score(&member, both[i], rows(CONTEXT, FULL_ROWS), marginal[i], target_stats, scratch_arena());
        joint[i] = method->joint(&member, sums, both[i], target_stats, scratch_arena());
    }
    for (int i = 0; i < TARGETS; i++)
        assert_close(marginal[0][i], marginal[1][i], 1e-9);
    assert_close(joint[0], joint[1], 1e-9);
    free(target_stats);
}

/* Runs a check with every kernel and number of outputs; then with a spike. */
static void in_each_case(void (*check)(void)) {
    for (int index = 0; banp_kernels_supported(index); index++) {
        for (int outputs = 1; outputs <= FULL_MAX_OUTPUTS; outputs++) {
            set_up(outputs, banp_kernels_supported(index));
            check();
            t.y[2 * outputs] = 1e6F;
            check();
            assert_true(method->outlier_count(factored) == 1);
        }
    }
}

static void check_updates(void) {
    condition_on(4, other_factored);
    for (int row = 4; row < CONTEXT; row += 2)
        assert_true(method->add(&member, rows(row, row + 2), 1, sums, other_factored, true, scratch_arena()));
    assert_true(method->factorise(&member, sums, factored, scratch_arena()));
    check_same_factors();
}

static void an_updated_factor_is_the_factorised_one(void **state) {
    (void)state;
    in_each_case(check_updates);
}

static void check_information(void) {
    double weight[CONTEXT], information[CONTEXT];
    condition_on(CONTEXT, factored);
    method->influence(&member, sums, factored, rows(0, CONTEXT), weight, information, scratch_arena());
    for (int row = 0; row < CONTEXT; row++) {
        memset(sums, 0, t.network.stats_size * sizeof *sums);
        for (int other = 0; other < CONTEXT; other++)
            if (other != row)
                method->add(&member, rows(other, other + 1), 1, sums, other_factored, false, scratch_arena());
        assert_true(method->factorise(&member, sums, other_factored, scratch_arena()));
        assert_close(information[row], method->divergence(&member, factored, other_factored, scratch_arena()),
                     1e-6);
    }
}

static void information_is_the_divergence_from_the_other_rows(void **state) {
    (void)state;
    in_each_case(check_information);
}

/* One far reading may be a glitch, or the first of a strange task. */
static void a_doubtful_posterior_has_no_short_cut(void **state) {
    (void)state;
    double weight, information;
    set_up(1, banp_kernels_best());
    t.y[0] = t.y[1] = 1e3F;
    condition_on(1, factored);
    method->influence(&member, sums, factored, rows(0, 1), &weight, &information, scratch_arena());
    assert_true(isnan(information));
    assert_false(method->add(&member, rows(1, 2), 1, sums, factored, true, scratch_arena()));
}

static void a_spike_has_no_weight_and_leaves_no_trace(void **state) {
    (void)state;
    double weight[CONTEXT];
    set_up(1, banp_kernels_best());
    condition_on(CONTEXT - 1, factored);
    banp_moments clean = predict_first_target();
    t.y[CONTEXT - 1] = 1e6F;
    condition_on(CONTEXT, factored);
    assert_close(predict_first_target().mean, clean.mean, 1e-6);
    assert_close(predict_first_target().std, clean.std, 1e-6);
    method->influence(&member, sums, factored, rows(0, CONTEXT), weight, NULL, scratch_arena());
    assert_true(weight[0] > 0 && weight[0] < 1 && weight[CONTEXT - 1] == 0);
}

static void sums_that_no_points_give_are_refused(void **state) {
    (void)state;
    set_up(1, banp_kernels_best());
    t.y[0] += 4;
    method->add(&member, rows(0, 1), -1, sums, other_factored, false, scratch_arena());
    assert_false(method->factorise(&member, sums, factored, scratch_arena()));
    condition_on(CONTEXT, factored);
    t.y[0] = 1e3F;
    method->add(&member, rows(0, 1), -1, sums, other_factored, false, scratch_arena());
    assert_false(method->factorise(&member, sums, factored, scratch_arena()));
}

static void splines_sum_to_one_and_doubt_starts_at_the_range(void **state) {
    (void)state;
    set_up(1, banp_kernels_best());
    banp_full_shape shape = banp_full_shape_of(&t.network);
    banp_term terms[64];
    banp_anchor anchors[2];
    float inside[FULL_INPUTS] = {0.1F, 1, -0.8F}, outside[FULL_INPUTS] = {0.1F, 10.1F, -0.8F}, doubt[3];
    assert_false(
        banp_full_anchor(&member, &shape, banp_full_tensor(&member, BANP_FULL_EDGES), inside, anchors));
    int count = banp_full_expand(&member, &shape, inside, anchors, terms);
    double sum = 0;
    for (int i = 0; i < count; i++)
        if (terms[i].index > FULL_INPUTS && terms[i].index < shape.first_season_row &&
            (terms[i].index - FULL_INPUTS - 1) % shape.axis_rows >= BANP_ROW_SPLINES)
            sum += terms[i].value;
    assert_close(sum, 2 * 2, 1e-6); /* two axes, each with two levels */
    assert_false(banp_full_doubt(&member, &shape, inside, anchors, doubt));
    assert_true(banp_full_doubt(&member, &shape, outside, anchors, doubt));
    assert_close(doubt[0] + doubt[2], 0, 0);
    assert_close(doubt[1], BANP_DEFAULT_BEND * pow(8.0 * 8 / 9, 2), 1e-4);
}

/* Against the C library's calendar, over two centuries with and without their leap days. */
static void seasons_follow_the_calendar(void **state) {
    (void)state;
    const float month[BANP_SEASON_FIELDS] = {0, BANP_MONTH, 12, 1},
                day[BANP_SEASON_FIELDS] = {0, BANP_DAY_OF_MONTH, 31, 1};
    const float weekday[BANP_SEASON_FIELDS] = {0, BANP_WEEKDAY, 7, 1},
                end[BANP_SEASON_FIELDS] = {0, BANP_MONTH_END, 3, 1};
    for (time_t days = -30000; days < 50000; days++) {
        struct tm today, tomorrow;
        gmtime_r(&(time_t){86400 * days}, &today);
        gmtime_r(&(time_t){86400 * (days + 1)}, &tomorrow);
        double noon = (double)days + 0.5;
        assert_int_equal(banp_season_place(month, noon), (today.tm_mon + 10) % 12);
        assert_int_equal(banp_season_place(day, noon), today.tm_mday - 1);
        assert_int_equal(banp_season_place(weekday, noon), (today.tm_wday + 3) % 7);
        assert_int_equal(banp_season_place(end, noon) == 0, tomorrow.tm_mday == 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_are_ratios_of_evidence),
        cmocka_unit_test(predictions_have_the_scored_density),
        cmocka_unit_test(draws_have_the_predicted_moments),
        cmocka_unit_test(divergence_is_the_information_in_a_reading),
        cmocka_unit_test(an_updated_factor_is_the_factorised_one),
        cmocka_unit_test(information_is_the_divergence_from_the_other_rows),
        cmocka_unit_test(a_doubtful_posterior_has_no_short_cut),
        cmocka_unit_test(a_spike_has_no_weight_and_leaves_no_trace),
        cmocka_unit_test(sums_that_no_points_give_are_refused),
        cmocka_unit_test(splines_sum_to_one_and_doubt_starts_at_the_range),
        cmocka_unit_test(seasons_follow_the_calendar),
    };
    memory = banp_allocate(3, MEMORY);
    sums = (double *)memory;
    factored = memory + MEMORY;
    other_factored = memory + 2 * MEMORY;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(memory);
    return failures;
}

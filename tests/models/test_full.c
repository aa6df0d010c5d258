/* Inference from the sums of a full-covariance model, against a reference that works on the points
 * themselves. */
#include "base/memory.h"
#include "likelihood/mixture.h"
#include "models/full/conditioning.h"
#include "support/check.h"
#include "support/reference_full.h"

#include <stdlib.h>

enum { CONTEXT = 8, TARGETS = FULL_ROWS - CONTEXT, COMPONENTS = 11, MEMORY = 1 << 18 };

#define ROUGHNESS 4.0F

static full_trial t;
static const banp_method *const method = &banp_method_full;
static banp_member member;
static char *memory; /* four blocks of MEMORY bytes: the scratch, a state and two beliefs */
static double *sums;
static void *belief, *other_belief;

static banp_points rows(int first, int end) {
    return (banp_points){t.x + first * FULL_INPUTS, t.y + first * t.network.output_size, end - first};
}

/* Exactly what the method asks for, full of NaNs. */
static banp_arena scratch(int count) {
    size_t size = method->scratch_size(&t.network, count);
    assert_true(size <= MEMORY);
    return banp_arena_over(memset(memory, 0xff, size), size);
}

static void condition_on(int end, void *into) {
    memset(sums, 0, t.network.state_size * sizeof *sums);
    method->add(&member, rows(0, end), 1, sums, NULL, scratch(end));
    assert_true(method->finish(&member, sums, into, scratch(1)));
}

static void set_up(int outputs, const banp_kernels *kernels) {
    full_trial_set_up(&t, outputs, 2, COMPONENTS);
    member = (banp_member){&t.network, t.weights, kernels};
    condition_on(CONTEXT, belief);
}

static void check_scores(void) {
    double marginal[TARGETS], *tally = banp_allocate(t.network.tally_size, sizeof *tally);
    double before = full_reference_evidence(&t, 0, CONTEXT);
    method->score(&member, belief, rows(CONTEXT, FULL_ROWS), marginal, tally, scratch(TARGETS));
    assert_close(marginal[0], full_reference_evidence(&t, 0, CONTEXT + 1) - before, 1e-5);
    assert_close(method->joint(&member, sums, belief, tally, scratch(1)),
                 full_reference_evidence(&t, 0, FULL_ROWS) - before, 1e-5);
    for (int i = 0; i < TARGETS; i++) {
        double alone;
        method->score(&member, belief, rows(CONTEXT + i, CONTEXT + i + 1), &alone, NULL, scratch(1));
        assert_close(marginal[i], alone, 1e-5);
    }
    free(tally);
}

static void scores_are_ratios_of_evidence(void **state) {
    (void)state;
    for (int index = 0; banp_kernels_supported(index); index++) {
        for (int outputs = 1; outputs <= FULL_MAX_OUTPUTS; outputs++) {
            set_up(outputs, banp_kernels_supported(index));
            check_scores();
        }
    }
}

static float weights[COMPONENTS], means[TARGETS * COMPONENTS], variances[TARGETS * COMPONENTS];
static const banp_components components = {weights, means, variances, NULL, COMPONENTS};

static banp_moments predict_first_target(void) {
    method->predict(&member, belief, rows(CONTEXT, FULL_ROWS).x, TARGETS, &components, scratch(TARGETS));
    banp_mixture mixture = banp_mixture_at(&components, COMPONENTS, 0);
    return banp_mixture_moments(&mixture, &(banp_column){.scale = 1}, true);
}

static void predictions_have_the_scored_density(void **state) {
    (void)state;
    double marginal[TARGETS];
    set_up(1, banp_kernels_best());
    predict_first_target();
    method->score(&member, belief, rows(CONTEXT, FULL_ROWS), marginal, NULL, scratch(TARGETS));
    for (int i = 0; i < TARGETS; i++) {
        banp_mixture mixture = banp_mixture_at(&components, COMPONENTS, (size_t)i);
        assert_close(banp_mixture_log_density(&mixture, t.y[CONTEXT + i]), marginal[i], 1e-5);
    }
}

static void draws_have_the_predicted_moments(void **state) {
    (void)state;
    enum { DRAWS = 10000 };
    set_up(1, banp_kernels_best());
    banp_moments expected = predict_first_target();
    banp_random random = {1};
    banp_arena arena = scratch(1);
    double mean = 0, square = 0;
    for (int i = 0; i < DRAWS; i++) {
        float function[64], value, noise;
        method->draw(&member, belief, &random, function, arena);
        method->evaluate(&member, function, rows(CONTEXT, FULL_ROWS).x, 1, &value, &noise, arena);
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
    t.y[CONTEXT] = 3;
    condition_on(CONTEXT + 1, other_belief);
    double expected = full_reference_evidence(&t, 0, CONTEXT) - full_reference_evidence(&t, 0, CONTEXT + 1);
    banp_random random = {2};
    banp_arena arena = scratch(1);
    for (int i = 0; i < DRAWS; i++) {
        float function[64], value, noise;
        method->draw(&member, other_belief, &random, function, arena);
        method->evaluate(&member, function, rows(CONTEXT, FULL_ROWS).x, 1, &value, &noise, arena);
        expected -= (pow((3 - value) / noise, 2) / 2 + logf(noise) + BANP_HALF_LOG_2PI) / DRAWS;
    }
    assert_true(expected > 0.2);
    assert_close(method->divergence(&member, other_belief, belief, scratch(1)), expected, 0.04);
    assert_close(method->divergence(&member, belief, belief, scratch(1)), 0, 1e-9);
}

static void check_same_beliefs(void) {
    double marginal[2][TARGETS], joint[2], *tally = banp_allocate(t.network.tally_size, sizeof *tally);
    const void *both[2] = {belief, other_belief};
    for (int i = 0; i < 2; i++) {
        memset(tally, 0, t.network.tally_size * sizeof *tally);
        method->score(&member, both[i], rows(CONTEXT, FULL_ROWS), marginal[i], tally, scratch(TARGETS));
        joint[i] = method->joint(&member, sums, both[i], tally, scratch(1));
    }
    for (int i = 0; i < TARGETS; i++)
        assert_close(marginal[0][i], marginal[1][i], 1e-9);
    assert_close(joint[0], joint[1], 1e-9);
    free(tally);
}

/* Runs a check with every kernel and number of outputs; then with a spike, and with readings rough enough to
 * widen the belief. */
static void in_each_case(void (*check)(void)) {
    for (int index = 0; banp_kernels_supported(index); index++) {
        for (int outputs = 1; outputs <= FULL_MAX_OUTPUTS; outputs++) {
            set_up(outputs, banp_kernels_supported(index));
            check();
            t.y[4 * outputs] = 1e6F;
            check();
            for (int cell = 0; cell < CONTEXT * outputs; cell++)
                t.y[cell] += cell / outputs % 2 ? ROUGHNESS : -ROUGHNESS;
            check();
            assert_true(((const banp_full_bank *)belief)->widening.lane[0] > 1);
        }
    }
}

static void check_updates(void) {
    condition_on(0, other_belief);
    for (int row = 0; row < CONTEXT; row += 2)
        assert_true(method->add(&member, rows(row, row + 2), 1, sums, other_belief, scratch(2)));
    assert_true(method->finish(&member, sums, belief, scratch(1)));
    check_same_beliefs();
}

static void an_updated_belief_is_the_finished_one(void **state) {
    (void)state;
    in_each_case(check_updates);
}

static void check_information(void) {
    double weight[CONTEXT], information[CONTEXT];
    condition_on(CONTEXT, belief);
    method->weigh(&member, sums, belief, rows(0, CONTEXT), weight, information, scratch(CONTEXT));
    for (int row = 0; row < CONTEXT; row++) {
        memset(sums, 0, t.network.state_size * sizeof *sums);
        for (int other = 0; other < CONTEXT; other++)
            if (other != row)
                method->add(&member, rows(other, other + 1), 1, sums, NULL, scratch(1));
        assert_true(method->finish(&member, sums, other_belief, scratch(1)));
        assert_close(information[row], method->divergence(&member, belief, other_belief, scratch(1)), 1e-6);
    }
}

static void information_is_the_divergence_from_the_other_rows(void **state) {
    (void)state;
    in_each_case(check_information);
}

static void following_far_readings_has_no_short_cut(void **state) {
    (void)state;
    double weight[3], information[3];
    set_up(1, banp_kernels_best());
    t.y[1] = t.y[2] = 1e3F;
    condition_on(2, belief);
    method->weigh(&member, sums, belief, rows(0, 2), weight, information, scratch(2));
    assert_true(isnan(information[0]) &&
                information[1] == 0); /* without the first, the spike is all there is */
    assert_false(method->add(&member, rows(2, 3), 1, sums, belief, scratch(1)));
    condition_on(3, belief);
    method->weigh(&member, sums, belief, rows(0, 3), weight, information, scratch(3));
    assert_true(isnan(information[0]) && isnan(information[2]));
    assert_false(method->add(&member, rows(3, 4), 1, sums, belief, scratch(1)));
}

static void a_spike_has_no_weight_and_leaves_no_trace(void **state) {
    (void)state;
    double weight[CONTEXT];
    set_up(1, banp_kernels_best());
    condition_on(CONTEXT - 1, belief);
    banp_moments clean = predict_first_target();
    t.y[CONTEXT - 1] = 1e6F;
    condition_on(CONTEXT, belief);
    assert_close(predict_first_target().mean, clean.mean, 1e-6);
    assert_close(predict_first_target().std, clean.std, 1e-6);
    method->weigh(&member, sums, belief, rows(0, CONTEXT), weight, NULL, scratch(CONTEXT));
    assert_true(weight[0] > 0 && weight[0] < 1 && weight[CONTEXT - 1] == 0);
}

static void sums_that_no_points_give_are_refused(void **state) {
    (void)state;
    set_up(1, banp_kernels_best());
    t.y[0] += 4;
    method->add(&member, rows(0, 1), -CONTEXT, sums, NULL, scratch(1));
    assert_false(method->finish(&member, sums, belief, scratch(1)));
    condition_on(CONTEXT, belief);
    t.y[0] = 1e3F;
    method->add(&member, rows(0, 1), -1, sums, NULL, scratch(1));
    assert_false(method->finish(&member, sums, belief, scratch(1)));
}

static void hats_sum_to_one_and_distance_starts_at_the_range(void **state) {
    (void)state;
    set_up(1, banp_kernels_best());
    banp_full_shape shape = banp_full_shape_of(&t.network);
    banp_term terms[64];
    float inside[FULL_INPUTS] = {0.1F, 1, -0.8F}, outside[FULL_INPUTS] = {0.1F, 10.1F, -0.8F}, distance;
    int count = banp_full_expand(&member, &shape, inside, terms, &distance);
    double hats = 0;
    for (int i = 0; i < count; i++)
        if (terms[i].index > FULL_INPUTS &&
            (terms[i].index - FULL_INPUTS - 1) % shape.axis_rows >= BANP_ROW_HATS)
            hats += terms[i].value;
    assert_close(hats, 2 * 2, 1e-6); /* two axes, each with two levels */
    assert_close(distance, 0, 0);
    banp_full_expand(&member, &shape, outside, terms, &distance);
    assert_close(distance, 8, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_are_ratios_of_evidence),
        cmocka_unit_test(predictions_have_the_scored_density),
        cmocka_unit_test(draws_have_the_predicted_moments),
        cmocka_unit_test(divergence_is_the_information_in_a_reading),
        cmocka_unit_test(an_updated_belief_is_the_finished_one),
        cmocka_unit_test(information_is_the_divergence_from_the_other_rows),
        cmocka_unit_test(following_far_readings_has_no_short_cut),
        cmocka_unit_test(a_spike_has_no_weight_and_leaves_no_trace),
        cmocka_unit_test(sums_that_no_points_give_are_refused),
        cmocka_unit_test(hats_sum_to_one_and_distance_starts_at_the_range),
    };
    memory = banp_allocate(4, MEMORY);
    sums = (double *)(memory + MEMORY);
    belief = memory + 2 * MEMORY;
    other_belief = memory + 3 * MEMORY;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(memory);
    return failures;
}

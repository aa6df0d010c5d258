/* The loss and every gradient of a full-covariance model, against finite differences of a reference in
 * double. */
#include "base/memory.h"
#include "models/full/backward.h"
#include "support/check.h"
#include "support/reference_full.h"
#include "support/scratch.h"

#include <stdlib.h>

/* The first episode is taken whole, and the second in pieces of six rows. */
enum { WHOLE_ROWS = 7, PIECE_ROWS = 6 };

static full_trial t;
static float gradient[FULL_MAX_WEIGHTS];
static double exact_gradient[FULL_MAX_WEIGHTS];

static uint64_t seed_for(bool pieces) {
    for (uint64_t seed = 0;; seed++) {
        banp_random random = banp_random_stream(seed, 0);
        if (fabs(banp_random_uniform(&random) - (pieces ? 0 : 1)) < 0.01)
            return seed;
    }
}

/* No reading here is a glitch. */
static double exact_loss(void) {
    double logit = t.exact_weights[t.network.slots[BANP_FULL_TAILS] + BANP_TAILS_GLITCH], ordinary = 0;
    for (int i = 0; i < FULL_ROWS * t.network.output_size; i++)
        ordinary +=
            isnan(t.y[i]) ? 0 : log(1 - BANP_LEAST_GLITCH_RATE - BANP_GLITCH_RANGE / (1 + exp(-logit)));
    return -(ordinary + full_reference_evidence(&t, 0, WHOLE_ROWS) +
             full_reference_evidence(&t, WHOLE_ROWS, WHOLE_ROWS + PIECE_ROWS) +
             full_reference_evidence(&t, WHOLE_ROWS + PIECE_ROWS, FULL_ROWS)) /
           2;
}

static double library_loss(const banp_kernels *kernels) {
    banp_episode episodes[2] = {{t.x, t.y, 2, WHOLE_ROWS - 2, seed_for(false)},
                                {t.x + WHOLE_ROWS * FULL_INPUTS, t.y + WHOLE_ROWS * t.network.output_size, 0,
                                 FULL_ROWS - WHOLE_ROWS, seed_for(true)}};
    memset(gradient, 0, sizeof gradient);
    banp_pass pass = {{&t.network, t.weights, kernels, &t.schema}, t.mirrors, gradient, 0};
    double loss =
        banp_objective_full.loss(&pass, &(banp_shard){episodes, 2, 0.5F, false, 0}, scratch_arena());
    return loss * FULL_ROWS / 2;
}

/* Of a large tensor, every `spacing`th weight. The others get NaN, and padding 0. */
static void differentiate(int spacing) {
    const double step = 1e-5;
    memset(exact_gradient, 0, sizeof exact_gradient);
    for (const banp_tensor *tensor = t.tensors; tensor < t.tensors + t.layout.count; tensor++) {
        int cells = tensor->rate > 0 ? tensor->rows * tensor->columns : 0;
        for (int cell = 0; cell < cells; cell++) {
            size_t at = tensor->offset + cell / tensor->columns * tensor->stride + cell % tensor->columns;
            exact_gradient[at] = NAN;
            if (cells > 64 && cell % spacing != 0)
                continue;
            t.exact_weights[at] += step;
            double above = exact_loss();
            t.exact_weights[at] -= 2 * step;
            exact_gradient[at] = (above - exact_loss()) / (2 * step);
            t.exact_weights[at] = t.weights[at];
        }
    }
}

static void check_gradients(int spacing) {
    differentiate(spacing);
    for (int index = 0; banp_kernels_supported(index); index++) {
        assert_close(library_loss(banp_kernels_supported(index)), exact_loss(), 1e-5);
        for (size_t i = 0; i < t.layout.size; i++)
            if (!isnan(exact_gradient[i]))
                assert_close(gradient[i], exact_gradient[i], 5e-5);
    }
}

static void one_output_and_two_vecs(void **state) {
    (void)state;
    full_trial_set_up(&t, 1, 2, 9);
    check_gradients(1);
}

static void two_outputs_with_blanks(void **state) {
    (void)state;
    full_trial_set_up(&t, 2, 1, 3);
    check_gradients(1);
}

static void outputs_that_share_waves(void **state) {
    (void)state;
    full_trial_set_up(&t, 5, 2, 2);
    check_gradients(11);
}

static void no_axis_and_one_component(void **state) {
    (void)state;
    full_trial_set_up(&t, 1, 0, 1);
    check_gradients(1);
}

static void a_spike_costs_what_a_glitch_does(void **state) {
    (void)state;
    full_trial_set_up(&t, 1, 2, 3);
    t.y[3] = NAN;
    double expected = exact_loss();
    t.y[3] = 100;
    expected +=
        log(BANP_PI * (1 + 100 * 100) / (BANP_LEAST_GLITCH_RATE + BANP_GLITCH_RANGE / (1 + exp(6)))) / 2;
    assert_close(library_loss(banp_kernels_best()), expected,
                 2e-4); /* its Cauchy is centred on m, not on 0 */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_output_and_two_vecs),          cmocka_unit_test(two_outputs_with_blanks),
        cmocka_unit_test(outputs_that_share_waves),         cmocka_unit_test(no_axis_and_one_component),
        cmocka_unit_test(a_spike_costs_what_a_glitch_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

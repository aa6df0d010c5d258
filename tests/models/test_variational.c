/* The variational optimiser, on problems whose answer is known. */
#include "kernels/linalg.h"
#include "models/full/variational.h"
#include "support/check.h"
#include "train/adam.h"

enum { COUNT = 4 * BANP_LANES };

/* share · KL(N(offset, spread²) ‖ N(0, 1 / precision)) */
static double kl_term(double share, double precision, double offset, double spread) {
    return share * (precision * (offset * offset + spread * spread) - 1 - log(precision * spread * spread)) /
           2;
}

/* With no other gradient, one step shows the KL term's. */
static void a_step_follows_the_gradient_of_the_kl_term(void **state) {
    (void)state;
    enum { SHARE, PRECISION, OFFSET, SPREAD, ONES, ZEROS, MOMENTS, WEIGHTS = MOMENTS + 4, ARRAYS };
    static _Alignas(BANP_ALIGNMENT) float a[ARRAYS][COUNT], before[ARRAYS][COUNT];
    banp_random random = {1};
    for (int i = 0; i < COUNT; i++) {
        for (int row = SHARE; row <= SPREAD; row++)
            a[row][i] = (float)exp(banp_random_normal(&random));
        a[ONES][i] = a[MOMENTS + 1][i] = 1;
    }
    memcpy(before, a, sizeof a);
    banp_variational_step step = {.adam = banp_adam_plan((banp_adam){0.1, 0.99, 0}, 0, 1, 1000),
                                  .kl_weight = 1,
                                  .gradient = a[ZEROS],
                                  .prior_mean = a[ZEROS],
                                  .rate_scale = a[ONES],
                                  .share = a[SHARE],
                                  .precision = a[PRECISION],
                                  .noise = a[ONES],
                                  .next_noise = a[ONES],
                                  .offset = a[OFFSET],
                                  .offset_mean = a[MOMENTS],
                                  .offset_square = a[MOMENTS + 1],
                                  .spread = a[SPREAD],
                                  .spread_mean = a[MOMENTS + 2],
                                  .spread_square = a[MOMENTS + 3],
                                  .weights = a[WEIGHTS]};
    banp_kernels_best()->linalg->variational(&step, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const double h = 1e-5, share = a[SHARE][i], precision = a[PRECISION][i], offset = a[OFFSET][i],
                     spread = a[SPREAD][i];
        double by_offset =
            kl_term(share, precision, offset + h, spread) - kl_term(share, precision, offset - h, spread);
        double by_log_spread = kl_term(share, precision, offset, spread * exp(h)) -
                               kl_term(share, precision, offset, spread * exp(-h));
        assert_close((before[OFFSET][i] - offset) * sqrt(0.99) / 0.1, by_offset / (2 * h), 1e-3);
        assert_close(a[MOMENTS + 2][i] / (1 - 0.9), by_log_spread / (2 * h), 1e-4);
    }
}

/* Each weight has one observation, with unit noise. In one group the true weights have a variance of 9, so
 * that 9/10 of an observation is kept, and in the other they are 0. */
static void groups_shrink_as_the_evidence_says(void **state) {
    (void)state;
    enum { HALF = 512, ALL = 2 * HALF };
    static _Alignas(BANP_ALIGNMENT) float observed[ALL], weights[ALL], gradient[ALL];
    banp_weight_prior prior;
    banp_random random = {2};
    assert_int_equal(banp_weight_prior_create(banp_kernels_best(), ALL, 2, &prior, NULL), BANP_OK);
    prior.groups[1] = prior.groups[2] = (banp_weight_group){1, true, 0};
    prior.group_count = 3;
    for (int i = 0; i < ALL; i++) {
        prior.group[i] = 1 + i / HALF;
        prior.rate_scale[i] = prior.share[i] = 1;
        observed[i] = (float)(banp_random_normal(&random) * (i < HALF ? sqrt(10) : 1));
    }
    banp_fit fit = {.steps = 3000, .rate = 0.05, .optimizer = banp_variational_start(&prior, weights, 0)};
    for (int step = 0; step < fit.steps; step++) {
        for (int i = 0; i < ALL; i++)
            gradient[i] = weights[i] - observed[i];
        fit.optimizer.update(&fit, step, gradient, 1, fit.optimizer.state, weights);
    }
    double products[2] = {0}, squares[2] = {0};
    for (int i = 0; i < ALL; i++) {
        products[i / HALF] += weights[i] * observed[i];
        squares[i / HALF] += observed[i] * observed[i];
    }
    assert_close(products[0] / squares[0], 1 - HALF / squares[0], 0.02);
    assert_close(products[1] / squares[1], 0, 0.1);
    banp_weight_prior_free(&prior);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_step_follows_the_gradient_of_the_kl_term),
                                       cmocka_unit_test(groups_shrink_as_the_evidence_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A tiny model of every kind, trained briefly on straight lines, for tests of what follows training. */
#ifndef BANP_TESTS_TINY_H
#define BANP_TESTS_TINY_H

#include "banp/model.h"
#include "banp/posterior.h"
#include "support/check.h"

/* BA and MA with each loss, then the default aggregator. */
enum { TINY_BA_PB, TINY_FULL = 6, TINY_KINDS, TINY_OUTPUTS = 2 };

#define assert_ok(call) assert_int_equal(call, BANP_OK)

/* x is uniform on 0 .. 1. The first output is a + b x and the second 1000 (a − x), both with a little noise.
 */
void tiny_task(uint64_t seed, int points, double *x, double *y);

/* A new model. `draws` is for VI and MC, and 0 is the default. */
banp_model *tiny_train(int kind, int draws);

/* Trained at the first call, and kept until tiny_teardown, which suits a cmocka group. */
const banp_model *tiny_model(int kind);
int tiny_teardown(void **state);

/* A posterior with the first `points` of a task. */
banp_posterior *tiny_posterior(const banp_model *model, uint64_t seed, int points);

/* Means and stds over the input range agree to `tolerance` of the std. */
void assert_same_posteriors(banp_posterior *actual, banp_posterior *expected, double tolerance);

/* Makes a test of `check`, a function of a model, that runs it on every kind. */
#define FOR_EVERY_KIND(check)                                                                                \
    static void test_##check(void **state) {                                                                 \
        (void)state;                                                                                         \
        for (int kind = 0; kind < TINY_KINDS; kind++)                                                        \
            check(tiny_model(kind));                                                                         \
    }

#endif

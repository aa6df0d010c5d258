/* The algebra of posteriors, and what they refuse. */
#include "banp/watch.h"
#include "posterior/posterior.h"
#include "support/tiny.h"

#include <stdlib.h>
#include <unistd.h>

enum { POINTS = 70, SEEDS = 4 };
#define ROUNDING 1e-3 /* of a std */

typedef struct task {
    double x[POINTS], y[POINTS][TINY_OUTPUTS];
} task;

static task draw_task(uint64_t seed) {
    task drawn;
    tiny_task(seed, POINTS, drawn.x, drawn.y[0]);
    return drawn;
}

static void add_rows(banp_posterior *posterior, const task *rows, size_t first, size_t count) {
    assert_ok(banp_posterior_add(posterior, rows->x + first, rows->y[first], count, NULL));
}

static void expect_same_and_free(banp_posterior *actual, banp_posterior *expected, double tolerance) {
    assert_close(banp_posterior_count(actual), banp_posterior_count(expected), 1e-12);
    assert_same_posteriors(actual, expected, tolerance);
    banp_posterior_free(actual);
    banp_posterior_free(expected);
}

/* Predicting between the points takes the path that updates a factored posterior in place. */
static void one_by_one_in_any_order_is_all_at_once(const banp_model *model) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        task rows = draw_task(seed);
        size_t order[POINTS], count = seed < 2 ? 5 : POINTS;
        for (size_t i = 0; i < count; i++)
            order[i] = i;
        banp_random random = {seed};
        banp_random_choose(&random, order, count, count);
        banp_posterior *single = tiny_posterior(model, 0, 0);
        for (size_t i = 0; i < count; i++) {
            double mean[TINY_OUTPUTS];
            assert_ok(
                banp_posterior_predict(single, rows.x, seed % 2, &(banp_prediction){.mean = mean}, NULL));
            add_rows(single, &rows, order[i], 1);
        }
        expect_same_and_free(single, tiny_posterior(model, seed, (int)count), ROUNDING);
    }
}
FOR_EVERY_KIND(one_by_one_in_any_order_is_all_at_once)

static void merging_two_and_three_is_five(const banp_model *model) {
    task rows = draw_task(1);
    banp_posterior *two = tiny_posterior(model, 1, 2), *three = tiny_posterior(model, 1, 0);
    add_rows(three, &rows, 2, 3);
    assert_ok(banp_posterior_merge(two, three, NULL));
    assert_ok(banp_posterior_copy(three, two, NULL));
    expect_same_and_free(two, tiny_posterior(model, 1, 5), ROUNDING);
    expect_same_and_free(three, tiny_posterior(model, 1, 5), ROUNDING);
}
FOR_EVERY_KIND(merging_two_and_three_is_five)

static void removing_undoes_adding(const banp_model *model) {
    task rows = draw_task(2);
    banp_posterior *posterior = tiny_posterior(model, 2, 9), *four = tiny_posterior(model, 2, 4);
    assert_ok(banp_posterior_remove(posterior, rows.x + 4, rows.y[4], 5, NULL));
    assert_same_posteriors(posterior, four, ROUNDING);
    for (int i = 0; i < 4; i++)
        assert_ok(banp_posterior_remove(posterior, rows.x + i, rows.y[i], 1, NULL));
    expect_same_and_free(posterior, tiny_posterior(model, 0, 0), 0);
    banp_posterior_free(four);
}
FOR_EVERY_KIND(removing_undoes_adding)

static void removing_what_was_never_added_is_refused(const banp_model *model) {
    task rows = draw_task(2), other = draw_task(3);
    banp_posterior *posterior = tiny_posterior(model, 2, 2);
    banp_error error;
    assert_int_equal(banp_posterior_remove(posterior, rows.x, rows.y[0], 3, NULL), BANP_BAD_DATA);
    assert_int_equal(banp_posterior_remove(posterior, other.x, other.y[0], 2, &error), BANP_BAD_DATA);
    assert_non_null(strstr(error.message, "cannot be removed"));
    expect_same_and_free(posterior, tiny_posterior(model, 2, 2), 0);
}
FOR_EVERY_KIND(removing_what_was_never_added_is_refused)

static void forgetting_half_of_twice_is_once(const banp_model *model) {
    banp_posterior *posterior = tiny_posterior(model, 4, 6), *once = tiny_posterior(model, 4, 6);
    assert_ok(banp_posterior_merge(posterior, posterior, NULL));
    assert_ok(banp_posterior_forget(posterior, 0.5, NULL));
    assert_int_equal(banp_posterior_forget(posterior, 1.5, NULL), BANP_BAD_ARGUMENT);
    assert_int_equal(banp_posterior_forget(posterior, NAN, NULL), BANP_BAD_ARGUMENT);
    assert_same_posteriors(posterior, once, 0);
    assert_ok(banp_posterior_forget(posterior, 0, NULL));
    banp_posterior_reset(once);
    expect_same_and_free(posterior, once, 0);
}
FOR_EVERY_KIND(forgetting_half_of_twice_is_once)

static void bad_and_blank_rows_change_nothing(const banp_model *model) {
    banp_posterior *posterior = tiny_posterior(model, 5, 3);
    const double y[] = {1, 1, 1, 1}, infinite[] = {1, 1, 1, INFINITY}, blank[] = {NAN, NAN};
    banp_error error;
    assert_int_equal(banp_posterior_add(posterior, (double[]){0.5, NAN}, y, 2, &error), BANP_BAD_DATA);
    assert_string_equal(error.message, "a value of 'x' is blank or NaN");
    assert_int_equal(banp_posterior_add(posterior, (double[]){0.5, -INFINITY}, y, 2, NULL), BANP_BAD_DATA);
    assert_int_equal(banp_posterior_add(posterior, (double[]){0.5, 0.5}, infinite, 2, &error), BANP_BAD_DATA);
    assert_string_equal(error.message, "a value of 'y2' is infinite");
    assert_ok(banp_posterior_add(posterior, (double[]){0.5}, blank, 1, NULL));
    expect_same_and_free(posterior, tiny_posterior(model, 5, 3), 0);
}
FOR_EVERY_KIND(bad_and_blank_rows_change_nothing)

static void a_row_with_one_output_still_counts(const banp_model *model) {
    double x = 0.5, mean[2][TINY_OUTPUTS];
    for (int high = 0; high < 2; high++) {
        banp_posterior *posterior = tiny_posterior(model, 0, 0);
        assert_ok(banp_posterior_add(posterior, &x, (double[]){high ? 1.5 : -1.5, NAN}, 1, NULL));
        assert_ok(banp_posterior_predict(posterior, &x, 1, &(banp_prediction){.mean = mean[high]}, NULL));
        banp_posterior_free(posterior);
    }
    assert_true(mean[1][0] > mean[0][0] + 0.3);
}
FOR_EVERY_KIND(a_row_with_one_output_still_counts)

/* Doubling by merges is exact in binary, so it gives the true sums of twelve million points. */
static void the_sums_do_not_drift(const banp_model *model) {
    enum { DOUBLINGS = 22, ROUNDS = 2048 };
    task rows = draw_task(6);
    banp_posterior *added = tiny_posterior(model, 6, 3), *doubled = tiny_posterior(model, 6, 3),
                   *tail = tiny_posterior(model, 6, 3);
    for (int i = 0; i < DOUBLINGS; i++)
        assert_ok(banp_posterior_merge(added, added, NULL));
    assert_ok(banp_posterior_copy(doubled, added, NULL));
    for (int i = 0; i < 5; i++)
        assert_ok(banp_posterior_merge(tail, tail, NULL));
    banp_posterior *start = tiny_posterior(model, 6, 0);
    assert_ok(banp_posterior_copy(start, tail, NULL));
    for (int i = 0; i < 3 * ROUNDS; i++) {
        add_rows(added, &rows, (size_t)i % 3, 1);
        add_rows(tail, &rows, (size_t)i % 3, 1);
    }
    for (size_t i = 0; i < banp_sum_count(model); i++)
        if (i % model->network.stats_size < model->network.sum_size)
            assert_close((added->stats[i] - doubled->stats[i]) / ROUNDS,
                         (tail->stats[i] - start->stats[i]) / ROUNDS, 1e-4);
    assert_ok(banp_posterior_merge(doubled, tail, NULL));
    assert_ok(banp_posterior_merge(added, start, NULL));
    banp_posterior_free(tail);
    banp_posterior_free(start);
    expect_same_and_free(added, doubled, ROUNDING);
}
FOR_EVERY_KIND(the_sums_do_not_drift)

/* Predicting after each row keeps the factored posterior up to date in place, where a model can. */
static void a_posterior_in_use_does_not_drift(const banp_model *model) {
    task rows = draw_task(6);
    banp_posterior *used = tiny_posterior(model, 6, 0), *unused = tiny_posterior(model, 6, 0);
    for (int i = 0; i < 3000; i++) {
        assert_ok(banp_posterior_factorise(used, NULL));
        add_rows(used, &rows, (size_t)i % 3, 1);
        add_rows(unused, &rows, (size_t)i % 3, 1);
    }
    assert_true(used->factorised == (model->network.update_rows > 0));
    expect_same_and_free(used, unused, ROUNDING);
}
FOR_EVERY_KIND(a_posterior_in_use_does_not_drift)

static void it_lives_in_the_callers_memory(const banp_model *model) {
    size_t size = banp_posterior_size(model, 1);
    char *memory = malloc(size + 3);
    banp_posterior *small = NULL, *large = tiny_posterior(model, 7, 5);
    task rows = draw_task(7);
    assert_non_null(memory);
    memset(memory, 0xff, size + 3);
    assert_int_equal(banp_posterior_init(model, 1, memory + 3, size - 1, &small, NULL), BANP_BAD_ARGUMENT);
    assert_ok(banp_posterior_init(model, 1, memory + 3, size, &small, NULL));
    add_rows(small, &rows, 0, 5);
    assert_same_posteriors(small, large, ROUNDING);
    banp_posterior_free(large);
    free(memory);
}
FOR_EVERY_KIND(it_lives_in_the_callers_memory)

static void saved_bytes_come_back_or_are_refused(const banp_model *model) {
    size_t size = banp_posterior_saved_size(model);
    char *bytes = malloc(size);
    banp_posterior *saved = tiny_posterior(model, 8, 5), *loaded = tiny_posterior(model, 9, 2);
    assert_non_null(bytes);
    assert_int_equal(banp_posterior_save(saved, bytes, size - 1, NULL), BANP_BAD_ARGUMENT);
    assert_ok(banp_posterior_save(saved, bytes, size, NULL));
    for (size_t at = 0; at < size; at += 1 + at / 32) {
        assert_int_equal(banp_posterior_load(loaded, bytes, at, NULL), BANP_BAD_DATA);
        bytes[at] ^= 4;
        assert_int_equal(banp_posterior_load(loaded, bytes, size, NULL), BANP_BAD_DATA);
        bytes[at] ^= 4;
    }
    assert_close(banp_posterior_count(loaded), 2, 0);
    assert_ok(banp_posterior_load(loaded, bytes, size, NULL));
    expect_same_and_free(loaded, saved, 0);
    free(bytes);
}
FOR_EVERY_KIND(saved_bytes_come_back_or_are_refused)

/* Kinds 0 and 1 have sums of the same size. */
static void test_another_models_posterior_is_refused(void **state) {
    (void)state;
    banp_posterior *own = tiny_posterior(tiny_model(0), 1, 3), *other = tiny_posterior(tiny_model(1), 1, 4);
    char path[] = "posterior-XXXXXX";
    banp_error error;
    assert_int_equal(close(mkstemp(path)), 0);
    assert_int_equal(banp_posterior_merge(own, other, NULL), BANP_BAD_ARGUMENT);
    assert_int_equal(banp_posterior_copy(own, other, NULL), BANP_BAD_ARGUMENT);
    assert_ok(banp_posterior_write(other, path, NULL));
    assert_int_equal(banp_posterior_read(own, path, &error), BANP_BAD_DATA);
    assert_non_null(strstr(error.message, "another model"));
    banp_posterior_reset(other);
    assert_ok(banp_posterior_read(other, path, NULL));
    assert_int_equal(unlink(path), 0);
    expect_same_and_free(own, tiny_posterior(tiny_model(0), 1, 3), 0);
    expect_same_and_free(other, tiny_posterior(tiny_model(1), 1, 4), 0);
}

static void missing_arrays_are_refused(void **state) {
    (void)state;
    banp_posterior *posterior = tiny_posterior(tiny_model(TINY_FULL), 0, 2);
    double numbers[TINY_OUTPUTS] = {0}, answers[TINY_OUTPUTS];
    banp_watch watches[TINY_OUTPUTS] = {0};
    const banp_status statuses[] = {
        banp_posterior_predict(posterior, NULL, 1, &(banp_prediction){.mean = answers}, NULL),
        banp_posterior_predict(posterior, numbers, 1, NULL, NULL),
        banp_posterior_score(posterior, NULL, numbers, 1, answers, NULL, NULL),
        banp_posterior_score(posterior, numbers, NULL, 1, answers, NULL, NULL),
        banp_watch_add(watches, posterior, NULL, numbers, NULL, NULL),
        banp_watch_add(watches, posterior, numbers, NULL, NULL, NULL),
        banp_watch_add(NULL, posterior, numbers, numbers, NULL, NULL),
        banp_posterior_remove(posterior, numbers, NULL, 1, NULL),
        banp_posterior_save(posterior, NULL, SIZE_MAX, NULL)};
    for (size_t i = 0; i < BANP_COUNT(statuses); i++)
        assert_int_equal(statuses[i], BANP_BAD_ARGUMENT);
    assert_true(banp_posterior_count(posterior) == 2);
    banp_posterior_free(posterior);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_arrays_are_refused),
        cmocka_unit_test(test_one_by_one_in_any_order_is_all_at_once),
        cmocka_unit_test(test_merging_two_and_three_is_five),
        cmocka_unit_test(test_removing_undoes_adding),
        cmocka_unit_test(test_removing_what_was_never_added_is_refused),
        cmocka_unit_test(test_forgetting_half_of_twice_is_once),
        cmocka_unit_test(test_bad_and_blank_rows_change_nothing),
        cmocka_unit_test(test_a_row_with_one_output_still_counts),
        cmocka_unit_test(test_the_sums_do_not_drift),
        cmocka_unit_test(test_a_posterior_in_use_does_not_drift),
        cmocka_unit_test(test_it_lives_in_the_callers_memory),
        cmocka_unit_test(test_saved_bytes_come_back_or_are_refused),
        cmocka_unit_test(test_another_models_posterior_is_refused),

    };
    return cmocka_run_group_tests(tests, NULL, tiny_teardown);
}

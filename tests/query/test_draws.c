/* Samples, the curves' summaries that rest on them, grids, and suggestions. */
#include "banp/curve.h"
#include "banp/suggest.h"
#include "base/numbers.h"
#include "base/order.h"
#include "support/tiny.h"

#include <string.h>

enum { ROWS = 3, CELLS = ROWS * TINY_OUTPUTS, DRAWS = 1500 };
static const double places[ROWS] = {0.1, 0.15, 0.9};

typedef double draw_set[DRAWS][CELLS];

static double covariance(draw_set y, int a, int b, double *mean_of_a) {
    double sums[2] = {0}, products = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        sums[0] += y[draw][a];
        sums[1] += y[draw][b];
        products += y[draw][a] * y[draw][b];
    }
    *mean_of_a = sums[0] / DRAWS;
    return products / DRAWS - sums[0] * sums[1] / DRAWS / DRAWS;
}

static void samples_have_the_predicted_moments(const banp_model *model, double tolerance) {
    static draw_set readings, curves;
    double mean[CELLS], std[CELLS], curve_std[CELLS], drawn_mean = 0;
    banp_posterior *posterior = tiny_posterior(model, 1, 1);
    assert_ok(banp_posterior_predict(
        posterior, places, ROWS, &(banp_prediction){.mean = mean, .std = std, .std_without_noise = curve_std},
        NULL));
    assert_ok(banp_sample(posterior, places, ROWS, &(banp_sample_options){.draws = DRAWS, .noise = true},
                          readings[0], NULL));
    assert_ok(banp_sample(posterior, places, ROWS, &(banp_sample_options){.draws = DRAWS}, curves[0], NULL));
    for (int cell = 0; cell < CELLS; cell++) {
        double with_noise = sqrt(covariance(readings, cell, cell, &drawn_mean));
        assert_close(with_noise / std[cell], 1, tolerance);
        assert_close((drawn_mean - mean[cell]) / std[cell], 0, tolerance);
        double without = sqrt(covariance(curves, cell, cell, &drawn_mean));
        assert_true(without < with_noise * (1 + tolerance));
        if (banp_model_splits_noise(model))
            assert_close((without - curve_std[cell]) / std[cell], 0, tolerance);
    }
    banp_posterior_free(posterior);
}

/* The default aggregator is exact. A PB model's predictions need not be the marginals of its own
 * autoregression. VI and MC models predict from fixed draws of z, whose own error shrinks with their number.
 */
static void test_samples_have_the_predicted_moments(void **state) {
    (void)state;
    samples_have_the_predicted_moments(tiny_model(TINY_FULL), 0.08);
    for (int kind = 0; kind < TINY_FULL; kind++) {
        if (!banp_model_splits_noise(tiny_model(kind))) {
            samples_have_the_predicted_moments(tiny_model(kind), 0.3);
            continue;
        }
        banp_model *model = tiny_train(kind, BANP_MAX_DRAWS);
        samples_have_the_predicted_moments(model, 0.2);
        banp_model_free(model);
    }
}

static void samples_are_coherent_and_repeatable(const banp_model *model) {
    static draw_set y, again;
    banp_posterior *prior = tiny_posterior(model, 0, 0);
    banp_sample_options options = {.draws = DRAWS, .noise = true, .seed = 5, .threads = 1};
    assert_ok(banp_sample(prior, places, ROWS, &options, y[0], NULL));
    options.threads = 3;
    assert_ok(banp_sample(prior, places, ROWS, &options, again[0], NULL));
    assert_memory_equal(y, again, sizeof y);
    double unused = 0;
    assert_true(covariance(y, 0, TINY_OUTPUTS, &unused) > 0.4 * covariance(y, 0, 0, &unused));
    assert_close(banp_posterior_count(prior), 0, 0);
    options.draws = 0;
    assert_int_equal(banp_sample(prior, places, ROWS, &options, y[0], NULL), BANP_BAD_ARGUMENT);
    banp_posterior_free(prior);
}
FOR_EVERY_KIND(samples_are_coherent_and_repeatable)

/* The points come out of order, and the same seed gives the draws to check by. */
static void curve_summaries_are_those_of_the_draws(const banp_model *model) {
    enum { FEW = 101 };
    const double x[ROWS] = {1, 0, 0.5}, limits[TINY_OUTPUTS] = {NAN, -500}, level = 0.25;
    double y[FEW][ROWS][TINY_OUTPUTS], features[BANP_CURVE_FEATURES][FEW],
        quantiles[TINY_OUTPUTS][BANP_CURVE_FEATURES], never[TINY_OUTPUTS];
    banp_curve_options options = {
        .sampling = {.draws = FEW}, .along = -1, .limits = limits, .levels = &level, .level_count = 1};
    banp_posterior *prior = tiny_posterior(model, 0, 0);
    assert_ok(banp_sample(prior, x, ROWS, &options.sampling, y[0][0], NULL));
    assert_ok(banp_curve_summarise(prior, x, ROWS, &options, quantiles[0], never, NULL));
    int uncrossed = 0;
    for (int d = 0; d < FEW; d++) {
        double a = y[d][1][1] + 500, b = y[d][2][1] + 500, c = y[d][0][1] + 500, top = fmax(a, fmax(b, c));
        features[BANP_CURVE_CROSSING][d] = a < 0   ? 0
                                           : b < 0 ? 0.5 * a / (a - b)
                                           : c < 0 ? 0.5 + 0.5 * b / (b - c)
                                                   : INFINITY;
        features[BANP_CURVE_MAXIMUM][d] = top - 500;
        features[BANP_CURVE_PEAK][d] = top == a ? 0 : top == b ? 0.5 : 1;
        features[BANP_CURVE_AREA][d] = (a + 2 * b + c) / 4 - 500;
        uncrossed += isinf(features[BANP_CURVE_CROSSING][d]) != 0;
    }
    for (int f = 0; f < BANP_CURVE_FEATURES; f++) {
        banp_sort(features[f], FEW);
        assert_close(quantiles[1][f], features[f][FEW / 4], 1e-9);
    }
    assert_in_range(uncrossed, 1, FEW - 1);
    assert_close(never[1], (double)uncrossed / FEW, 1e-12);
    assert_true(isnan(never[0]) && isnan(quantiles[0][BANP_CURVE_CROSSING]));
    assert_int_equal(banp_curve_summarise(prior, x, 1, &options, quantiles[0], never, NULL), BANP_BAD_DATA);
    banp_posterior_free(prior);
}
FOR_EVERY_KIND(curve_summaries_are_those_of_the_draws)

static const banp_column grid_inputs[] = {{.name = "time", .low = 0, .high = 2},
                                          {.name = "diet",
                                           .kind = BANP_CATEGORY,
                                           .category_count = 2,
                                           .categories = (const char *const[]){"a:b", "c"},
                                           .per_task = true}};
static const banp_schema grid_schema = {.input_count = 2, .inputs = grid_inputs};

static void expect_grid(const char *first, const char *second, size_t count, size_t row, double time,
                        double diet) {
    double *x = NULL;
    size_t rows = 0;
    assert_ok(banp_grid_make(&grid_schema, (const char *[]){first, second}, second ? 2 : 1, &x, &rows, NULL));
    assert_int_equal(rows, count);
    assert_close(x[2 * row], time, 0);
    assert_true(isnan(diet) ? isnan(x[2 * row + 1]) : x[2 * row + 1] == diet);
    banp_free(x);
}

static void test_grids_follow_their_axes(void **state) {
    (void)state;
    expect_grid("time=2:100", NULL, 99, 98, 100, NAN);
    expect_grid("time=0:0.7:0.1", "diet=a:b", 8, 3, 0.3, 0);
    expect_grid("time=-1:1", "diet", 202, 3, -0.98, 1);
    expect_grid("diet=c", "TIME", 101, 100, 2, 1);
    const char *const wrong[] = {"tim=1",    "diet=c",        "time=3:1",    "time=0:1:0",
                                 "time=abc", "time=0:1:1e-9", "time=1:2:3:4"};
    for (size_t i = 0; i < BANP_COUNT(wrong); i++) {
        double *x = NULL;
        size_t rows = 0;
        assert_int_equal(banp_grid_make(&grid_schema, &wrong[i], 1, &x, &rows, NULL), BANP_BAD_ARGUMENT);
    }
}

enum { CANDIDATES = 600, BATCH = 4 };

/* The second output falls with x in every task. */
static void suggestions_seek_the_better_end(const banp_model *model) {
    double x[CANDIDATES], known_x[] = {0.4, 0.5, 0.6}, known_y[] = {0, -400, 0, -500, 0, -600};
    banp_suggestion picks[BATCH];
    banp_posterior *posterior = tiny_posterior(model, 0, 0);
    assert_ok(banp_posterior_add(posterior, known_x, known_y, 3, NULL));
    banp_candidates_spread(model, NULL, 1, x, CANDIDATES);
    banp_suggest_options options = {
        .output = 1, .count = BATCH, .measured_x = known_x, .measured_y = known_y, .measured_count = 3};
    for (int goal = BANP_GOAL_LEARN; goal <= BANP_GOAL_MAXIMIZE; goal++) {
        int found = 0;
        options.goal = (banp_goal)goal;
        assert_ok(banp_suggest(posterior, x, CANDIDATES, &options, picks, &found, NULL));
        assert_int_equal(found, BATCH);
        double first = x[picks[0].candidate];
        assert_true(goal == BANP_GOAL_LEARN ? isfinite(picks[0].score) : picks[0].score > 0);
        assert_true(goal == BANP_GOAL_LEARN || (goal == BANP_GOAL_MINIMIZE ? first > 0.8 : first < 0.2));
        for (int i = 0; i < BATCH * BATCH; i++)
            assert_true(i / BATCH == i % BATCH ||
                        fabs(x[picks[i / BATCH].candidate] - x[picks[i % BATCH].candidate]) > 0.02);
    }
    assert_close(banp_posterior_count(posterior), 3, 0);
    banp_posterior_free(posterior);
}
FOR_EVERY_KIND(suggestions_seek_the_better_end)

static void test_information_is_sought_away_from_the_known_and_none_is_repeated(void **state) {
    (void)state;
    double x[] = {0, 0.05, 1, 1}, known_x[] = {0, 0.02, 0.04}, known_y[] = {0, 0, 0, -20, 0, -40};
    banp_posterior *posterior = tiny_posterior(tiny_model(TINY_FULL), 0, 0);
    assert_ok(banp_posterior_add(posterior, known_x, known_y, 3, NULL));
    banp_suggest_options options = {
        .count = BATCH, .measured_x = known_x, .measured_y = known_y, .measured_count = 3};
    banp_suggestion picks[BATCH];
    int found = 0;
    assert_ok(banp_suggest(posterior, x, BANP_COUNT(x), &options, picks, &found, NULL));
    assert_int_equal(found, 2);
    assert_int_equal(picks[0].candidate, 2);
    assert_int_equal(picks[1].candidate, 1);
    assert_true(picks[0].score > picks[1].score && picks[1].score > 0);
    banp_posterior_free(posterior);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_samples_have_the_predicted_moments),
        cmocka_unit_test(test_samples_are_coherent_and_repeatable),
        cmocka_unit_test(test_curve_summaries_are_those_of_the_draws),
        cmocka_unit_test(test_grids_follow_their_axes),
        cmocka_unit_test(test_suggestions_seek_the_better_end),
        cmocka_unit_test(test_information_is_sought_away_from_the_known_and_none_is_repeated),

    };
    return cmocka_run_group_tests(tests, NULL, tiny_teardown);
}

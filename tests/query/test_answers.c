/* Predictions: one posterior's, many tasks' at once, a stream's, and their alarms. */
#include "banp/predict.h"
#include "banp/stream.h"
#include "banp/watch.h"
#include "base/random.h"
#include "support/tiny.h"

#include <stdio.h>
#include <string.h>

enum { ROWS = 9, CELLS = ROWS * TINY_OUTPUTS, LEVELS = 3 };
static const double levels[LEVELS] = {0.05, 0.5, 0.95};

typedef struct answer {
    double mean[CELLS], std[CELLS], curve_std[CELLS], quantiles[CELLS][LEVELS];
    double log_density[CELLS], cdf[CELLS], crps[CELLS], surprise[CELLS];
} answer;

static answer ask(banp_posterior *posterior, const double *x, const double *y, size_t rows) {
    answer got = {0};
    banp_prediction out = {.mean = got.mean,
                           .std = got.std,
                           .std_without_noise = got.curve_std,
                           .levels = levels,
                           .level_count = LEVELS,
                           .quantiles = got.quantiles[0],
                           .y = y,
                           .log_density = got.log_density,
                           .cdf = got.cdf,
                           .crps = got.crps,
                           .surprise = got.surprise};
    assert_ok(banp_posterior_predict(posterior, x, rows, &out, NULL));
    return got;
}

static void expect_same_cell(const answer *a, int cell, const answer *b, int other) {
    double std = b->std[other];
    assert_close((a->mean[cell] - b->mean[other]) / std, 0, 1e-4);
    assert_close(a->std[cell] / std, 1, 1e-4);
    assert_close((a->quantiles[cell][0] - b->quantiles[other][0]) / std, 0, 1e-4);
    assert_close(a->log_density[cell], b->log_density[other], 1e-4);
    assert_close((a->crps[cell] - b->crps[other]) / std, 0, 1e-4);
}

static void queries_together_alone_and_reversed_agree(const banp_model *model) {
    double x[ROWS], y[ROWS][TINY_OUTPUTS], back_x[ROWS], back_y[ROWS][TINY_OUTPUTS];
    tiny_task(1, ROWS, x, y[0]);
    for (int i = 0; i < ROWS; i++) {
        back_x[i] = x[ROWS - 1 - i];
        memcpy(back_y[i], y[ROWS - 1 - i], sizeof y[0]);
    }
    banp_posterior *posterior = tiny_posterior(model, 1, 3);
    answer together = ask(posterior, x, y[0], ROWS), reversed = ask(posterior, back_x, back_y[0], ROWS);
    for (int i = 0; i < ROWS; i++) {
        answer alone = ask(posterior, &x[i], y[i], 1);
        for (int j = 0; j < TINY_OUTPUTS; j++) {
            expect_same_cell(&alone, j, &together, i * TINY_OUTPUTS + j);
            expect_same_cell(&reversed, (ROWS - 1 - i) * TINY_OUTPUTS + j, &together, i * TINY_OUTPUTS + j);
        }
    }
    banp_posterior_free(posterior);
}
FOR_EVERY_KIND(queries_together_alone_and_reversed_agree)

static void the_answers_describe_one_distribution(const banp_model *model) {
    banp_posterior *posterior = tiny_posterior(model, 2, 2);
    double x = 0.3, below[TINY_OUTPUTS];
    answer first = ask(posterior, &x, (double[]){NAN, NAN}, 1);
    assert_true(isnan(first.log_density[0]) && isnan(first.crps[0]) && isnan(first.cdf[0]) &&
                isnan(first.surprise[0]));
    double y[] = {first.quantiles[0][0], first.quantiles[1][2]}, step = 0.01 * first.std[1];
    answer at = ask(posterior, &x, y, 1), above = ask(posterior, &x, (double[]){y[0], y[1] + step}, 1);
    assert_close(at.cdf[0], 0.05, 1e-5);
    assert_close(at.cdf[1], 0.95, 1e-5);
    assert_close(at.surprise[1], 1, 1e-4);
    assert_close(log((above.cdf[1] - at.cdf[1]) / step), (at.log_density[1] + above.log_density[1]) / 2,
                 1e-3);
    assert_close((above.crps[1] - at.crps[1]) / step, at.cdf[1] + above.cdf[1] - 1, 1e-3);
    assert_ok(
        banp_posterior_predict(posterior, &x, 1, &(banp_prediction){.limits = y, .below = below}, NULL));
    assert_close(below[0], 0.05, 1e-5);
    assert_true(banp_model_splits_noise(model) ? at.curve_std[0] > 0 && at.curve_std[0] < at.std[0]
                                               : isnan(at.curve_std[0]));
    banp_posterior_free(posterior);
}
FOR_EVERY_KIND(the_answers_describe_one_distribution)

static void scores_agree_with_densities(const banp_model *model) {
    banp_posterior *posterior = tiny_posterior(model, 2, 2);
    double x = 0.3, y[] = {NAN, 250}, marginal = 0, joint = 0;
    assert_ok(banp_posterior_score(posterior, &x, y, 1, &marginal, &joint, NULL));
    assert_close(marginal, ask(posterior, &x, y, 1).log_density[1], 1e-4);
    assert_close(joint, marginal, 1e-4);
    banp_posterior_free(posterior);
}
FOR_EVERY_KIND(scores_agree_with_densities)

static void the_prior_covers_its_family(const banp_model *model) {
    enum { TASKS = 400 };
    banp_posterior *prior = tiny_posterior(model, 0, 0);
    int covered = 0;
    for (int task = 0; task < TASKS; task++) {
        double x = 0, y[TINY_OUTPUTS];
        tiny_task((uint64_t)task, 1, &x, y);
        answer got = ask(prior, &x, y, 1);
        covered += (got.surprise[0] < 1) + (got.surprise[1] < 1);
    }
    /* A mixture over draws has no term that fits its prior to single points, so it is only roughly right. */
    banp_loss loss = banp_model_settings(model)->architecture.loss;
    assert_close(covered / (2.0 * TASKS), 0.9, loss == BANP_LOSS_VI || loss == BANP_LOSS_MC ? 0.16 : 0.06);
    banp_posterior_free(prior);
}
FOR_EVERY_KIND(the_prior_covers_its_family)

static void extreme_points_stay_finite_and_are_marked(const banp_model *model) {
    banp_posterior *posterior = tiny_posterior(model, 3, 4);
    double x[] = {0.5, -3, 1e300}, y[] = {1e300, -1e300, 0, 0, 0, 0};
    bool far[3];
    assert_ok(banp_posterior_add(posterior, x, y, 1, NULL));
    answer got = ask(posterior, x, y, 3);
    for (int cell = 0; cell < 3 * TINY_OUTPUTS; cell++)
        assert_true(isfinite(got.mean[cell]) && got.std[cell] > 0 &&
                    isfinite(got.quantiles[cell][2] + got.surprise[cell]));
    assert_ok(banp_posterior_predict(posterior, x, 3, &(banp_prediction){.far = far}, NULL));
    assert_true(!far[0] && far[1] && far[2]);
    banp_posterior_free(posterior);
}
FOR_EVERY_KIND(extreme_points_stay_finite_and_are_marked)

static void test_senseless_requests_are_refused(void **state) {
    (void)state;
    banp_posterior *posterior = tiny_posterior(tiny_model(TINY_BA_PB), 0, 0);
    double x = 0.5, out[TINY_OUTPUTS];
    const banp_prediction requests[] = {
        {.levels = (double[]){1}, .level_count = 1, .quantiles = out}, {.below = out}, {.crps = out}};
    for (size_t i = 0; i < BANP_COUNT(requests); i++)
        assert_int_equal(banp_posterior_predict(posterior, &x, 1, &requests[i], NULL), BANP_BAD_ARGUMENT);
    assert_int_equal(
        banp_posterior_predict(posterior, (double[]){NAN}, 1, &(banp_prediction){.mean = out}, NULL),
        BANP_BAD_DATA);
    banp_posterior_free(posterior);
}

enum { TASKS = 4, KNOWN = 1105, QUERIES = 1200 };

static void predict_scattered(const banp_model *model, const banp_contexts *contexts, const size_t *tasks,
                              const double *x, int threads, double *mean) {
    banp_predictor *predictor = NULL;
    banp_prediction out = {0};
    out.mean = mean;
    assert_ok(banp_predictor_create(model, contexts, threads, &predictor, NULL));
    assert_int_equal(banp_predictor_run(predictor, (size_t[]){TASKS}, x, 1, &out, NULL), BANP_BAD_ARGUMENT);
    assert_ok(banp_predictor_run(predictor, tasks, x, QUERIES, &out, NULL));
    banp_predictor_free(predictor);
}

/* The contexts are short, empty and long; the last task has none. */
static void bulk_answers_are_each_posteriors_own(const banp_model *model) {
    static const size_t offsets[TASKS + 1] = {0, 3, 3, KNOWN - 2, KNOWN};
    static double known_x[KNOWN], known_y[KNOWN][TINY_OUTPUTS], x[QUERIES], mean[2][QUERIES][TINY_OUTPUTS];
    static size_t tasks[QUERIES];
    tiny_task(4, KNOWN, known_x, known_y[0]);
    for (size_t i = 0; i < QUERIES; i++) {
        x[i] = i == 7 ? NAN : (double)i / QUERIES;
        tasks[i] = i % (TASKS + 1) == TASKS ? BANP_NO_TASK : i % (TASKS + 1);
    }
    banp_contexts contexts = {.task_count = TASKS, .offsets = offsets, .x = known_x, .y = known_y[0]};
    predict_scattered(model, &contexts, tasks, x, 1, mean[0][0]);
    predict_scattered(model, &contexts, tasks, x, 3, mean[1][0]);
    assert_memory_equal(mean[0], mean[1], sizeof mean[0]);
    assert_true(isnan(mean[0][7][1]));
    for (size_t task = 0; task <= TASKS; task++) {
        banp_posterior *posterior = tiny_posterior(model, 0, 0);
        if (task < TASKS)
            assert_ok(banp_posterior_add(posterior, known_x + offsets[task], known_y[offsets[task]],
                                         offsets[task + 1] - offsets[task], NULL));
        for (size_t i = task; i < QUERIES; i += 185) {
            answer own = ask(posterior, &x[i], known_y[0], 1);
            assert_close((mean[0][i][1] - own.mean[1]) / own.std[1], 0, 1e-3);
        }
        banp_posterior_free(posterior);
    }
}
FOR_EVERY_KIND(bulk_answers_are_each_posteriors_own)

/* There are more tasks than a stream keeps ready, and enough rows for them to be kept first as rows, then as
 * sums. */
static void check_stream(const banp_model *model, double forget) {
    enum { STEPS = 12, STREAMED = 260, CHECKED = 257 };
    banp_stream *stream = NULL;
    banp_posterior *own = tiny_posterior(model, 0, 0);
    assert_ok(banp_stream_create(model, &(banp_stream_options){.forget = forget}, &stream, NULL));
    for (int step = 0; step < STEPS * STREAMED; step++) {
        int task = step % STREAMED, row = step / STREAMED;
        double x[STEPS], y[STEPS][TINY_OUTPUTS], mean[TINY_OUTPUTS];
        char name[16];
        (void)snprintf(name, sizeof name, "%d", task);
        tiny_task((uint64_t)task, STEPS, x, y[0]);
        assert_ok(banp_stream_step(stream, name, &x[row], y[row],
                                   task == CHECKED ? &(banp_prediction){.mean = mean} : NULL, NULL, NULL));
        if (task != CHECKED)
            continue;
        assert_close(mean[0], ask(own, &x[row], y[row], 1).mean[0], 1e-4);
        assert_ok(banp_posterior_forget(own, forget, NULL));
        assert_ok(banp_posterior_add(own, &x[row], y[row], 1, NULL));
    }
    banp_posterior_free(own);
    banp_stream_free(stream);
}

static void a_stream_answers_from_each_tasks_earlier_rows(const banp_model *model) {
    check_stream(model, 1);
    check_stream(model, 0.8);
}
FOR_EVERY_KIND(a_stream_answers_from_each_tasks_earlier_rows)

typedef enum fault { NO_FAULT, OTHER_UNITS, STUCK } fault;

/* The share of tasks whose novelty passes 0.99 after sixteen readings. A sensor sticks after four. */
static double alarm_rate(int model_kind, fault kind, int tasks) {
    const banp_model *model = tiny_model(model_kind);
    enum { READINGS = 16 };
    banp_posterior *posterior = tiny_posterior(model, 0, 0);
    int alarms = 0;
    for (int task = 0; task < tasks; task++) {
        double x[READINGS], y[READINGS][TINY_OUTPUTS];
        banp_watch watches[TINY_OUTPUTS] = {0};
        tiny_task(1000 * (uint64_t)model_kind + (uint64_t)task, READINGS, x, y[0]);
        banp_posterior_reset(posterior);
        assert_true(isnan(banp_watch_novelty(watches, model)));
        for (int i = 0; i < READINGS; i++) {
            y[i][0] = kind == OTHER_UNITS ? 1000 * y[i][0] : kind == STUCK && i > 3 ? y[3][0] : y[i][0];
            assert_ok(banp_watch_add(watches, posterior, &x[i], y[i], NULL, NULL));
        }
        alarms += banp_watch_novelty(watches, model) > 0.99;
    }
    banp_posterior_free(posterior);
    return (double)alarms / tasks;
}

static void test_novelty_is_calibrated_and_catches_faults(void **state) {
    (void)state;
    double total = 0;
    for (int kind = 0; kind < TINY_KINDS; kind++) {
        double ordinary = alarm_rate(kind, NO_FAULT, 500);
        assert_true(ordinary < 0.035);
        assert_true(alarm_rate(kind, OTHER_UNITS, 20) >= 0.95);
        assert_true(alarm_rate(kind, STUCK, 20) >= 0.95);
        total += ordinary;
    }
    assert_close(total / TINY_KINDS, 0.0115, 0.0075);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_queries_together_alone_and_reversed_agree),
        cmocka_unit_test(test_the_answers_describe_one_distribution),
        cmocka_unit_test(test_scores_agree_with_densities),
        cmocka_unit_test(test_the_prior_covers_its_family),
        cmocka_unit_test(test_extreme_points_stay_finite_and_are_marked),
        cmocka_unit_test(test_senseless_requests_are_refused),
        cmocka_unit_test(test_bulk_answers_are_each_posteriors_own),
        cmocka_unit_test(test_a_stream_answers_from_each_tasks_earlier_rows),
        cmocka_unit_test(test_novelty_is_calibrated_and_catches_faults),

    };
    return cmocka_run_group_tests(tests, NULL, tiny_teardown);
}

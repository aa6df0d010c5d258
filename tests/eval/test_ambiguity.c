/* Left of 0 all tasks of the family `fork` are one curve, so a point there says nothing of its task. */
#include "banp/explain.h"
#include "support/check.h"
#include "support/families.h"
#include "synthetic/seeds.h"

enum { TASKS = 100, POINTS = 100, IDLE = 18, TELLING = 2, CONTEXT = IDLE + TELLING, TARGETS = 10 };

typedef struct models {
    banp_model *ba, *ma;
    banp_data *data;
} models;

/* 18 points left of 0, then 2 right of 0.5, then 10 more from there as the targets. */
typedef struct episode {
    double x[CONTEXT + TARGETS], y[CONTEXT + TARGETS];
} episode;

static episode lopsided(banp_task task) {
    episode made = {0};
    int left = 0, right = IDLE;
    for (size_t i = 0; i < task.count; i++) {
        int place = task.x[i] < 0 && left < IDLE                   ? left++
                    : task.x[i] > 0.5 && right < CONTEXT + TARGETS ? right++
                                                                   : -1;
        if (place >= 0) {
            made.x[place] = task.x[i];
            made.y[place] = task.y[i];
        }
    }
    assert_int_equal(left + right, IDLE + CONTEXT + TARGETS);
    return made;
}

/* MA's one encoder is as large as BA's two. */
static int train(void **state) {
    static models trained;
    banp_train_options ba = small_training(BANP_AGGREGATOR_BA, BANP_LOSS_PB, 1500);
    banp_train_options ma = small_training(BANP_AGGREGATOR_MA, BANP_LOSS_PB, 1500);
    ma.settings.architecture.encoder.width[0] = 33;
    ba.settings.rate = ma.settings.rate = 0.02;
    ba.settings.context_max = ma.settings.context_max = CONTEXT;
    trained = (models){trained_on_family("fork", ba), trained_on_family("fork", ma),
                       drawn_from_family("fork", TASKS, POINTS, banp_test_seed(0))};
    *state = &trained;
    return 0;
}

static int release(void **state) {
    models *trained = *state;
    banp_model_free(trained->ba);
    banp_model_free(trained->ma);
    banp_data_free(trained->data);
    return 0;
}

static void explain(const banp_model *model, const episode *points, double *weight, double *information) {
    banp_contexts contexts = {
        .task_count = 1, .offsets = (const size_t[]){0, CONTEXT}, .x = points->x, .y = points->y};
    assert_int_equal(banp_explain(model, &contexts, 1, weight, information, NULL), BANP_OK);
}

static void ba_gives_ambiguous_points_little_weight(void **state) {
    const models *trained = *state;
    double weights[2] = {0}, nats[2] = {0};
    for (size_t t = 0; t < TASKS; t++) {
        episode points = lopsided(banp_data_task(trained->data, t));
        double weight[CONTEXT], information[CONTEXT];
        explain(trained->ba, &points, weight, information);
        for (int i = 0; i < CONTEXT; i++) {
            weights[i >= IDLE] += weight[i] / (i < IDLE ? IDLE : TELLING);
            nats[i >= IDLE] += information[i] / (i < IDLE ? IDLE : TELLING);
        }
        explain(trained->ma, &points, weight, NULL);
        assert_close(weight[0], 1.0 / CONTEXT, 1e-9);
        assert_close(weight[CONTEXT - 1], 1.0 / CONTEXT, 1e-9);
    }
    assert_true(weights[1] > 5 * weights[0]);
    assert_true(nats[1] > 10 * nats[0]);
}

static double mean_score(const banp_model *model, const banp_data *data) {
    banp_posterior *posterior;
    assert_int_equal(banp_posterior_create(model, &posterior, NULL), BANP_OK);
    double sum = 0, joint;
    for (size_t t = 0; t < TASKS; t++) {
        episode points = lopsided(banp_data_task(data, t));
        banp_posterior_reset(posterior);
        assert_int_equal(banp_posterior_add(posterior, points.x, points.y, CONTEXT, NULL), BANP_OK);
        assert_int_equal(banp_posterior_score(posterior, points.x + CONTEXT, points.y + CONTEXT, TARGETS,
                                              NULL, &joint, NULL),
                         BANP_OK);
        sum += joint;
    }
    banp_posterior_free(posterior);
    return sum / (TASKS * TARGETS);
}

static void ba_beats_ma_when_most_points_are_ambiguous(void **state) {
    const models *trained = *state;
    assert_true(mean_score(trained->ba, trained->data) > mean_score(trained->ma, trained->data) + 0.3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ba_gives_ambiguous_points_little_weight),
        cmocka_unit_test(ba_beats_ma_when_most_points_are_ambiguous),
    };
    return cmocka_run_group_tests(tests, train, release);
}

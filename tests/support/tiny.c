#include "support/tiny.h"

#include "base/random.h"

static banp_model *trained[TINY_KINDS];

void tiny_task(uint64_t seed, int points, double *x, double *y) {
    banp_random random = banp_random_stream(seed, 0);
    double level = banp_random_normal(&random), slope = banp_random_normal(&random);
    for (int i = 0; i < points; i++) {
        x[i] = banp_random_uniform(&random);
        *y++ = level + slope * x[i] + 0.1 * banp_random_normal(&random);
        *y++ = 1000 * (level - x[i] + 0.1 * banp_random_normal(&random));
    }
}

static bool draw_lines(const void *user, uint64_t seed, int points, double *x, double *y) {
    (void)user;
    tiny_task(seed, points, x, y);
    return true;
}

static banp_architecture tiny_architecture(int kind) {
    banp_widths one = {1, {16}};
    if (kind == TINY_FULL)
        return (banp_architecture){
            .aggregator = BANP_AGGREGATOR_FULL, .latent_size = 8, .encoder = one, .members = 2};
    banp_architecture architecture = {.aggregator = kind < 3 ? BANP_AGGREGATOR_BA : BANP_AGGREGATOR_MA,
                                      .loss = (banp_loss)(BANP_LOSS_PB + kind % 3),
                                      .latent_size = 4,
                                      .encoder = one,
                                      .decoder_mean = one,
                                      .decoder_std = one,
                                      .members = kind == 2 || kind == 3 ? 2 : 1};
    if (kind < 3)
        architecture.encoder_variance = one;
    else if (architecture.loss != BANP_LOSS_PB)
        architecture.latent_hidden = one;
    return architecture;
}

banp_model *tiny_train(int kind, int draws) {
    banp_generator lines = {.input_count = 1,
                            .output_count = TINY_OUTPUTS,
                            .point_count = 16,
                            .draw = draw_lines,
                            .thread_safe = true};
    banp_train_options options = banp_train_defaults();
    options.settings.architecture = tiny_architecture(kind);
    options.settings.architecture.draws = draws;
    if (draws)
        options.settings.validation = 0; /* with many draws it would take most of the time */
    options.settings.steps = kind == TINY_FULL                                    ? 150
                             : options.settings.architecture.loss == BANP_LOSS_VI ? 1500
                                                                                  : 400;
    options.settings.batch = 8;
    options.settings.rate = 0.02;
    options.threads = 1;
    banp_error error;
    banp_model *model = NULL;
    if (banp_train_generated(&lines, &options, &model, &error))
        fail_msg("%s", error.message);
    return model;
}

const banp_model *tiny_model(int kind) {
    if (!trained[kind])
        trained[kind] = tiny_train(kind, 0);
    return trained[kind];
}

int tiny_teardown(void **state) {
    (void)state;
    for (int kind = 0; kind < TINY_KINDS; kind++) {
        banp_model_free(trained[kind]);
        trained[kind] = NULL;
    }
    return 0;
}

banp_posterior *tiny_posterior(const banp_model *model, uint64_t seed, int points) {
    double x[256], y[256 * TINY_OUTPUTS];
    banp_posterior *posterior = NULL;
    assert_in_range(points, 0, BANP_COUNT(x));
    tiny_task(seed, points, x, y);
    assert_ok(banp_posterior_create(model, &posterior, NULL));
    assert_ok(banp_posterior_add(posterior, x, y, (size_t)points, NULL));
    return posterior;
}

void assert_same_posteriors(banp_posterior *actual, banp_posterior *expected, double tolerance) {
    enum { ROWS = 3, CELLS = ROWS * TINY_OUTPUTS };
    const double x[ROWS] = {0.05, 0.5, 0.9};
    double mean[2][CELLS], std[2][CELLS];
    assert_ok(
        banp_posterior_predict(actual, x, ROWS, &(banp_prediction){.mean = mean[0], .std = std[0]}, NULL));
    assert_ok(
        banp_posterior_predict(expected, x, ROWS, &(banp_prediction){.mean = mean[1], .std = std[1]}, NULL));
    for (int cell = 0; cell < CELLS; cell++) {
        assert_close((mean[0][cell] - mean[1][cell]) / std[1][cell], 0, tolerance);
        assert_close(std[0][cell] / std[1][cell], 1, tolerance);
    }
}

#include "support/training.h"

#include "base/random.h"
#include "support/check.h"

#include <string.h>

static bool draw_line(const void *user, uint64_t seed, int points, double *x, double *y) {
    (void)user;
    banp_random random = {seed};
    double slope = banp_random_normal(&random), offset = banp_random_normal(&random);
    for (int i = 0; i < points; i++) {
        x[i] = 2 * banp_random_uniform(&random) - 1;
        y[i] = offset + slope * x[i] + 0.1 * banp_random_normal(&random);
    }
    return true;
}

const banp_generator line_generator = {"lines", 1, 1, 12, draw_line, NULL, true, {0}};

banp_data *line_data(size_t tasks, int points, uint64_t seed) {
    banp_data *data;
    assert_int_equal(banp_data_generate(&line_generator, tasks, points, seed, &data, NULL), BANP_OK);
    return data;
}

banp_train_options quick_options(banp_aggregator aggregator, banp_loss loss, int steps) {
    banp_train_options options = banp_train_defaults();
    banp_architecture *architecture = &options.settings.architecture;
    options.settings.steps = steps;
    architecture->aggregator = aggregator;
    if (aggregator == BANP_AGGREGATOR_FULL)
        return options;
    architecture->loss = loss;
    architecture->latent_size = 6;
    architecture->encoder = architecture->decoder_mean = architecture->decoder_std = (banp_widths){1, {16}};
    if (aggregator == BANP_AGGREGATOR_BA)
        architecture->encoder_variance = architecture->encoder;
    if (loss != BANP_LOSS_PB)
        architecture->draws = 8;
    options.settings.rate = 0.02;
    return options;
}

banp_model *train_or_fail(const banp_data *data, const banp_train_options *options) {
    banp_model *model;
    banp_error error;
    if ((data ? banp_train(data, options, &model, &error)
              : banp_train_generated(&line_generator, options, &model, &error)) != BANP_OK)
        fail_msg("%s", error.message);
    return model;
}

bool same_files(const banp_model *first, const banp_model *second) {
    void *bytes[2];
    size_t sizes[2];
    assert_int_equal(banp_model_to_bytes(first, &bytes[0], &sizes[0], NULL), BANP_OK);
    assert_int_equal(banp_model_to_bytes(second, &bytes[1], &sizes[1], NULL), BANP_OK);
    bool same = sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0;
    banp_free(bytes[0]);
    banp_free(bytes[1]);
    return same;
}

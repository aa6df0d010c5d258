/* Every setting either changes a model or is refused. */
#include "banp/settings.h"
#include "models/model.h"
#include "support/check.h"
#include "support/tables.h"
#include "support/training.h"

/* A value for each setting that no model below has. The preset and the aggregator replace the model. */
static const char *const changes[][2] = {
    {"loss", "vi"},         {"forecast", "x"},     {"seed", "5"},        {"steps", "7"},
    {"batch", "3"},         {"rate", "0.011"},     {"context_min", "4"}, {"context_max", "3"},
    {"validation", "0.4"},  {"recipe", "paper"},   {"members", "3"},     {"latent_size", "9"},
    {"components", "3"},    {"axes", "1"},         {"knots", "5"},       {"factors", "2"},
    {"draws", "5"},         {"activation", "elu"}, {"encoder", "7"},     {"encoder_variance", "7"},
    {"latent_hidden", "7"}, {"decoder_mean", "7"}, {"decoder_std", "7"}};

static bool draw_plane(const void *user, uint64_t seed, int points, double *x, double *y) {
    (void)user;
    banp_random random = {seed};
    double slope = banp_random_normal(&random);
    for (int i = 0; i < points; i++, x += 2) {
        x[0] = banp_random_uniform(&random);
        x[1] = banp_random_uniform(&random);
        y[i] = slope * x[0] + x[1] + 0.1 * banp_random_normal(&random);
    }
    return true;
}

/* Returns the number of settings that are refused. */
static int try_each_setting(const banp_data *data, banp_aggregator aggregator, banp_loss loss) {
    const banp_train_options plain = quick_options(aggregator, loss, 5);
    banp_model *before = train_or_fail(data, &plain), *after;
    int refused = 0;
    for (size_t i = 0; i < BANP_COUNT(changes); i++) {
        banp_train_options options = plain;
        banp_error error;
        const char *text = i == 1 ? before->schema->inputs[0].name : changes[i][1];
        assert_int_equal(banp_settings_set(&options.settings, changes[i][0], text, NULL), BANP_OK);
        if (banp_train(data, &options, &after, &error) == BANP_BAD_ARGUMENT) {
            assert_mentions(error, changes[i][0]);
            refused++;
        } else if (after->identity == before->identity) {
            fail_msg("%s does nothing to aggregator %d with loss %d", changes[i][0], aggregator, loss);
        }
        banp_model_free(after);
    }
    banp_model_free(before);
    return refused;
}

static void a_setting_acts_or_is_refused(void **state) {
    (void)state;
    assert_non_null(banp_setting_at(BANP_COUNT(changes) + 1));
    assert_null(banp_setting_at(BANP_COUNT(changes) + 2));
    const banp_generator planes = {
        .input_count = 2, .output_count = 1, .point_count = 12, .draw = draw_plane};
    banp_data *data;
    assert_int_equal(banp_data_generate(&planes, 20, 12, 0, &data, NULL), BANP_OK);
    assert_int_equal(try_each_setting(data, BANP_AGGREGATOR_FULL, BANP_LOSS_AUTO), 8);
    assert_int_equal(try_each_setting(data, BANP_AGGREGATOR_BA, BANP_LOSS_PB), 6);
    assert_int_equal(try_each_setting(data, BANP_AGGREGATOR_BA, BANP_LOSS_MC), 5);
    assert_int_equal(try_each_setting(data, BANP_AGGREGATOR_MA, BANP_LOSS_PB), 7);
    assert_int_equal(try_each_setting(data, BANP_AGGREGATOR_MA, BANP_LOSS_MC), 5);
    banp_data_free(data);
}

static void an_episode_too_long_for_memory_is_refused(void **state) {
    (void)state;
    banp_data *data = line_data(2, 2000, 0);
    banp_train_options options = quick_options(BANP_AGGREGATOR_FULL, BANP_LOSS_AUTO, 1);
    banp_model *model;
    banp_error error;
    options.settings.context_max = 65536;
    assert_int_equal(banp_train(data, &options, &model, &error), BANP_BAD_ARGUMENT);
    assert_mentions(error, "at most 1023");
    banp_data_free(data);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_setting_acts_or_is_refused),
                                       cmocka_unit_test(an_episode_too_long_for_memory_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

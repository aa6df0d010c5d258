/* What training learns, what it refuses, and how it survives. */
#include "models/record.h"
#include "support/check.h"
#include "support/tables.h"
#include "support/training.h"
#include "table/data.h"

/* No model that ignores its context scores above −1.56 on the lines. */
static void each_of_the_six_models_learns(void **state) {
    (void)state;
    for (int aggregator = BANP_AGGREGATOR_BA; aggregator <= BANP_AGGREGATOR_MA; aggregator++)
        for (int loss = BANP_LOSS_PB; loss <= BANP_LOSS_MC; loss++) {
            banp_train_options options = quick_options(aggregator, loss, 400);
            options.settings.context_min = 5;
            banp_model *model = train_or_fail(NULL, &options);
            banp_model_facts facts = banp_model_get_facts(model);
            assert_true(facts.held_out_score > -1.1);
            assert_close(facts.held_out_coverage, 0.9, 0.08);
            assert_int_equal(facts.steps_done, 400);
            assert_true(isnan(facts.previous_score));
            size_t rows, columns;
            const double *curve = banp_model_attachment(model, "curve", &rows, &columns);
            assert_true(rows == 200 && columns == 3 && curve[3 * 199] == 400 &&
                        curve[3 * 199 + 1] < curve[1]);
            banp_model_free(model);
        }
}

static void few_tasks_stop_early_unless_the_steps_are_given(void **state) {
    (void)state;
    banp_data *data = line_data(4, 5, 1);
    banp_train_options options = quick_options(BANP_AGGREGATOR_BA, BANP_LOSS_PB, 0);
    options.settings.batch = 4;
    options.threads = 1;
    banp_model *stopped = train_or_fail(data, &options);
    options.settings.steps = banp_model_settings(stopped)->steps;
    banp_model *whole = train_or_fail(data, &options);
    assert_true(banp_model_get_facts(stopped).steps_done < options.settings.steps);
    assert_int_equal(banp_model_get_facts(whole).steps_done, options.settings.steps);
    /* Both keep the same early weights, not their overfitted last ones. */
    assert_true(banp_model_get_facts(stopped).identity == banp_model_get_facts(whole).identity);
    banp_model_free(stopped);
    banp_model_free(whole);
    banp_data_free(data);
}

static void a_wild_rate_gives_no_model(void **state) {
    (void)state;
    banp_train_options options = quick_options(BANP_AGGREGATOR_BA, BANP_LOSS_VI, 200);
    options.settings.recipe = BANP_RECIPE_PAPER;
    options.settings.rate = 1e4;
    banp_model *model;
    banp_error error;
    assert_int_equal(banp_train_generated(&line_generator, &options, &model, &error), BANP_BAD_DATA);
    assert_mentions(error, "diverged");
    options = quick_options(BANP_AGGREGATOR_FULL, BANP_LOSS_AUTO, 200);
    options.settings.rate = 1000;
    assert_int_equal(banp_train_generated(&line_generator, &options, &model, &error), BANP_BAD_DATA);
    assert_mentions(error, "diverged");
}

static void assert_refused(const banp_data *data, const banp_train_options *options, banp_status status,
                           const char *part) {
    banp_model *model;
    banp_error error;
    assert_int_equal(banp_train(data, options, &model, &error), status);
    assert_null(model);
    assert_mentions(error, part);
}

static void bad_requests_are_refused(void **state) {
    (void)state;
    banp_data *data = line_data(4, 5, 1), *single = line_data(1, 5, 1);
    const banp_train_options good = quick_options(BANP_AGGREGATOR_BA, BANP_LOSS_PB, 1);
    assert_refused(single, &good, BANP_BAD_DATA, "several tasks");
    banp_train_options options[6] = {good, good, good, good, good, good};
    options[0].settings.rate = NAN;
    options[1].settings.context_min = 3, options[1].settings.context_max = 2;
    options[2].settings.validation = 1;
    options[3].settings.forecast[0] = 'q';
    options[4].resume = true;
    options[5].settings.batch = -1;
    const char *causes[] = {"rate", "least context size, 3", "validation", "\"q\"", "checkpoint", "batch"};
    for (int i = 0; i < 6; i++)
        assert_refused(data, &options[i], BANP_BAD_ARGUMENT, causes[i]);
    banp_data_free(data);
    banp_data_free(single);
}

static void retraining_starts_from_the_old_model_and_ends_no_worse(void **state) {
    (void)state;
    banp_train_options options = quick_options(BANP_AGGREGATOR_BA, BANP_LOSS_PB, 100);
    banp_model *old = train_or_fail(NULL, &options);
    options.from = old;
    options.settings.seed = 1;
    options.settings.steps = 300;
    banp_model *model = train_or_fail(NULL, &options);
    banp_model_facts facts = banp_model_get_facts(model);
    assert_close(facts.previous_score, banp_model_get_facts(old).held_out_score, 0.2);
    assert_true(facts.held_out_score > facts.previous_score + 0.05);
    banp_model_free(model);

    banp_data *data = line_data(4, 5, 1);
    assert_refused(data, &options, BANP_BAD_ARGUMENT, "that model's schema");
    banp_data_free(data);
    options.settings.architecture.latent_size++;
    assert_int_equal(banp_train_generated(&line_generator, &options, &model, NULL), BANP_BAD_ARGUMENT);
    banp_model_free(old);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_of_the_six_models_learns),
        cmocka_unit_test(few_tasks_stop_early_unless_the_steps_are_given),
        cmocka_unit_test(a_wild_rate_gives_no_model),
        cmocka_unit_test(bad_requests_are_refused),
        cmocka_unit_test(retraining_starts_from_the_old_model_and_ends_no_worse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

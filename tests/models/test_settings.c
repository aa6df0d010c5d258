#include "banp/settings.h"
#include "support/check.h"
#include "support/tables.h"

static void every_setting_survives_as_text(void **state) {
    (void)state;
    banp_settings settings = banp_train_defaults().settings, copy = settings;
    assert_int_equal(banp_settings_set(&settings, "preset", "rbf-ma-vi", NULL), BANP_OK);
    assert_int_equal(banp_settings_set(&settings, "seed", "18446744073709551615", NULL), BANP_OK);
    assert_int_equal(banp_settings_set(&settings, "decoder-std", "3, 5", NULL), BANP_OK);
    assert_int_equal(banp_settings_set(&settings, "context_max", "auto", NULL), BANP_OK);
    assert_int_equal(banp_settings_set(&settings, "activation", "elu", NULL), BANP_OK);
    for (int i = 0; banp_setting_at(i); i++) {
        char text[BANP_SETTING_SIZE];
        assert_int_equal(banp_settings_get(&settings, banp_setting_at(i)->name, text, NULL), BANP_OK);
        assert_int_equal(banp_settings_set(&copy, banp_setting_at(i)->name, text, NULL), BANP_OK);
    }
    assert_memory_equal(&copy.architecture, &settings.architecture, sizeof copy.architecture);
    assert_true(copy.seed == UINT64_MAX && copy.context_max == -1 && copy.rate == settings.rate);
    assert_true(copy.architecture.activation == BANP_ELU && copy.architecture.loss == BANP_LOSS_VI);
    assert_true(copy.architecture.decoder_std.count == 2 && copy.architecture.decoder_std.width[1] == 5);
}

static void bad_values_are_refused_and_change_nothing(void **state) {
    (void)state;
    static const char *const cases[][3] = {{"steps", "0", "from 1"},
                                           {"steps", "1.5", "whole"},
                                           {"rate", "nan", "number"},
                                           {"seed", "-1", "seed"},
                                           {"seed", "18446744073709551616", "seed"},
                                           {"loss", "p", "pb|vi|mc"},
                                           {"encoder", "8,0", "from 1 to 4096"},
                                           {"encoder", "1,1,1,1,1,1,1,1,1", "at most 8"},
                                           {"preset", "rbf", "rbf"},
                                           {"step", "1", "steps"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        static const banp_settings zero;
        static banp_settings settings;
        banp_error error;
        assert_int_equal(banp_settings_set(&settings, cases[i][0], cases[i][1], &error), BANP_BAD_ARGUMENT);
        assert_mentions(error, cases[i][2]);
        assert_memory_equal(&settings, &zero, sizeof zero);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_setting_survives_as_text),
        cmocka_unit_test(bad_values_are_refused_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

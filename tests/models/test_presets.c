#include "banp/preset.h"
#include "support/check.h"
#include "support/families.h"

#include <string.h>

static void a_preset_has_the_papers_recipe_and_keeps_the_seed(void **state) {
    (void)state;
    banp_settings settings = banp_train_defaults().settings;
    const banp_family *family;
    settings.seed = 7;
    assert_int_equal(banp_settings_preset(&settings, "matern-ba-pb", &family, NULL), BANP_OK);
    assert_string_equal(family->generator.name, "matern");
    assert_int_equal(settings.seed, 7);
    assert_int_equal(settings.recipe, BANP_RECIPE_PAPER);
    assert_int_equal(settings.steps, 51200);
    assert_int_equal(settings.context_max, 50);
    assert_int_equal(settings.architecture.encoder.count, 5);
    assert_int_equal(settings.architecture.encoder.width[4], 32);
    assert_int_equal(settings.architecture.latent_hidden.count, 0);
    banp_error error;
    assert_int_equal(banp_settings_preset(&settings, "matern-ba", NULL, &error), BANP_BAD_ARGUMENT);
    assert_non_null(strstr(error.message, "'matern-ba'"));
}

static void every_cell_trains_and_the_furuta_cells_are_of_one_size(void **state) {
    (void)state;
    banp_data *curves = drawn_from_family("sine", 4, 8, 0), *swings = drawn_from_family("furuta", 4, 8, 0);
    int count = 0;
    for (const banp_paper_cell *cell; (cell = banp_paper_cell_at(count)); count++) {
        bool furuta = strcmp(cell->family, "furuta") == 0;
        banp_train_options options = banp_train_defaults();
        assert_int_equal(banp_settings_preset(&options.settings, cell->name, NULL, NULL), BANP_OK);
        options.settings.steps = options.settings.batch = options.threads = 1;
        banp_model *model;
        assert_int_equal(banp_train(furuta ? swings : curves, &options, &model, NULL), BANP_OK);
        assert_string_equal(banp_model_settings(model)->preset, cell->name);
        if (furuta)
            assert_close((double)banp_model_get_facts(model).parameter_count, 46000, 0.01);
        banp_model_free(model);
    }
    assert_int_equal(count, 24);
    banp_data_free(curves);
    banp_data_free(swings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_preset_has_the_papers_recipe_and_keeps_the_seed),
        cmocka_unit_test(every_cell_trains_and_the_furuta_cells_are_of_one_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

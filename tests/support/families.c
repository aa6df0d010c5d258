#include "support/families.h"

#include "support/check.h"

const banp_family *family_named(const char *name) {
    const banp_family *family = NULL;
    assert_int_equal(banp_family_find(name, &family, NULL), BANP_OK);
    return family;
}

banp_train_options small_training(banp_aggregator aggregator, banp_loss loss, int steps) {
    const banp_widths layer = {1, {16}};
    banp_train_options options = banp_train_defaults();
    options.settings.architecture = (banp_architecture){
        .aggregator = aggregator, .loss = loss, .latent_size = 8, .encoder = layer, .members = 1};
    if (aggregator == BANP_AGGREGATOR_BA)
        options.settings.architecture.encoder_variance = layer;
    if (aggregator != BANP_AGGREGATOR_FULL)
        options.settings.architecture.decoder_mean = options.settings.architecture.decoder_std = layer;
    options.settings.steps = steps;
    options.settings.batch = 8;
    options.threads = 1;
    return options;
}

banp_model *trained_on_family(const char *name, banp_train_options options) {
    banp_model *model = NULL;
    banp_error error;
    if (banp_train_generated(&family_named(name)->generator, &options, &model, &error) != BANP_OK)
        fail_msg("%s", error.message);
    return model;
}

banp_data *drawn_from_family(const char *name, size_t tasks, int points, uint64_t seed) {
    banp_data *data = NULL;
    assert_int_equal(banp_data_generate(&family_named(name)->generator, tasks, points, seed, &data, NULL),
                     BANP_OK);
    return data;
}

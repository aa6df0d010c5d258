#include "banp/settings.h"
#include "io/model_file.h"
#include "support/check.h"
#include "support/tables.h"

#include <stdlib.h>

typedef struct saved {
    banp_model *model;
    char *bytes;
    size_t size;
} saved;

static saved make_model(void) {
    static const char *const sizes[][2] = {
        {"preset", "rbf-ba-vi"},         {"latent_size", "3"}, {"encoder", "5"}, {"encoder_variance", "2"},
        {"decoder_mean", "4"},           {"decoder_std", "2"}, {"draws", "2"},   {"members", "2"},
        {"seed", "18446744073709551615"}};
    banp_settings settings = {0};
    for (size_t i = 0; i < BANP_COUNT(sizes); i++)
        assert_int_equal(banp_settings_set(&settings, sizes[i][0], sizes[i][1], NULL), BANP_OK);
    banp_roles roles = {.task = "id",
                        .inputs = NAMES("day", "größe"),
                        .outputs = NAMES("y"),
                        .bounds = &(banp_bounds){"y", 0, 1},
                        .bound_count = 1};
    banp_data *data;
    saved made;
    assert_int_equal(
        fit_text("id|day|größe|y\na|2021-01-01|\"s\"|0.1\nb|2021-02-03|l|0.7\n", &roles, &data, NULL),
        BANP_OK);
    assert_int_equal(banp_model_create(banp_data_schema(data), &settings, &made.model, NULL), BANP_OK);
    banp_data_free(data);
    for (size_t i = 0; i < 2 * made.model->network.weight_count; i++)
        made.model->record->weights[i] = sinf((float)i);
    assert_int_equal(banp_model_attach(made.model, "curve", (double[]){9}, 1, 1, NULL), BANP_OK);
    assert_int_equal(banp_model_attach(made.model, "curve", (double[]){1, 2, 3, NAN}, 2, 2, NULL), BANP_OK);
    assert_int_equal(banp_model_attach(made.model, "none", NULL, 0, 3, NULL), BANP_OK);
    made.model->record->held_out_score = 0.1;
    banp_model_seal(made.model);
    assert_int_equal(banp_model_to_bytes(made.model, (void **)&made.bytes, &made.size, NULL), BANP_OK);
    return made;
}

static void release(saved made) {
    banp_model_free(made.model);
    banp_free(made.bytes);
}

static void a_model_comes_back_whole(void **state) {
    (void)state;
    saved made = make_model(), back;
    size_t rows, columns;
    assert_int_equal(banp_model_from_bytes(made.bytes, made.size, &back.model, NULL), BANP_OK);
    assert_int_equal(back.model->identity, made.model->identity);
    assert_memory_equal(back.model->weights, made.model->weights,
                        2 * made.model->network.weight_count * sizeof(float));
    assert_true(banp_model_attachment(back.model, "curve", &rows, &columns)[2] == 3 && rows == 2 &&
                columns == 2);
    assert_true(banp_model_settings(back.model)->seed == UINT64_MAX);
    assert_true(banp_model_get_facts(back.model).held_out_score == 0.1 &&
                isnan(banp_model_get_facts(back.model).held_out_coverage));
    assert_int_equal(banp_model_to_bytes(back.model, (void **)&back.bytes, &back.size, NULL), BANP_OK);
    assert_int_equal(back.size, made.size);
    assert_memory_equal(back.bytes, made.bytes, made.size);
    release(made);
    release(back);
}

static void every_cut_and_every_altered_byte_is_refused(void **state) {
    (void)state;
    saved made = make_model();
    banp_model *model;
    for (size_t i = 0; i < made.size; i++) {
        assert_int_equal(banp_model_from_bytes(made.bytes, i, &model, NULL), BANP_BAD_DATA);
        made.bytes[i] ^= (char)(1 << i % 7);
        assert_int_equal(banp_model_from_bytes(made.bytes, made.size, &model, NULL), BANP_BAD_DATA);
        made.bytes[i] ^= (char)(1 << i % 7);
        assert_null(model);
    }
    release(made);
}

static void a_fresh_checksum_does_not_save_a_wrong_header(void **state) {
    (void)state;
    static const char *const edits[][3] = {{"\"version\":\"2", "\"version\":\"3", "version 3"},
                                           {"members\\\":2", "members\\\":9", "fewer weights"},
                                           {"members\\\":2", "members\\\":1", "tensors are not those"},
                                           {"latent_size\\\":3", "latent_size\\\":0", "latent_size"},
                                           {"\\\"encoder\\\":", "\\\"factors\\\":", "encoder"},
                                           {"\"shape\":[2,2]", "\"shape\":[2,1]", "tensors are not those"},
                                           {"\\\"date", "\\\"data", "input 0 of its schema"}};
    for (size_t i = 0; i < BANP_COUNT(edits); i++) {
        saved made = make_model();
        banp_model *model;
        banp_error error;
        char *place = memmem(made.bytes, made.size, edits[i][0], strlen(edits[i][0]));
        assert_non_null(place);
        memmove(place, edits[i][1], strlen(edits[i][1]));
        banp_model_file_checksum(made.bytes, made.size, made.bytes + BANP_CHECKSUM_AT);
        assert_int_equal(banp_model_from_bytes(made.bytes, made.size, &model, &error), BANP_BAD_DATA);
        assert_mentions(error, edits[i][2]);
        release(made);
    }
}

static void a_network_past_the_limit_is_refused_before_it_is_allocated(void **state) {
    (void)state;
    banp_architecture huge = {.aggregator = BANP_AGGREGATOR_MA,
                              .loss = BANP_LOSS_PB,
                              .latent_size = 4096,
                              .members = 64,
                              .encoder = {2, {4096, 4096}},
                              .decoder_mean = {1, {8}},
                              .decoder_std = {1, {8}}};
    banp_error error;
    assert_int_equal(banp_architecture_check(&huge, 1, 1, &error), BANP_BAD_ARGUMENT);
    assert_mentions(error, "parameters; the limit is");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_comes_back_whole),
        cmocka_unit_test(every_cut_and_every_altered_byte_is_refused),
        cmocka_unit_test(a_fresh_checksum_does_not_save_a_wrong_header),
        cmocka_unit_test(a_network_past_the_limit_is_refused_before_it_is_allocated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

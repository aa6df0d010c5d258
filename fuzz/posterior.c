/* A saved posterior: as it is, with its checksum mended, and laid over a sound one. */
#include "base/hash.h"
#include "exercise.h"

static void load(const banp_model *model, banp_posterior *posterior, const void *bytes, size_t size) {
    if (banp_posterior_load(posterior, bytes, size, NULL) == BANP_OK)
        exercise(banp_model_schema(model), posterior);
}

static void mend_and_load(const banp_model *model, banp_posterior *posterior, char *saved, size_t size) {
    size_t body = size - sizeof(uint64_t);
    uint64_t checksum = banp_hash(0, saved, body);
    memcpy(saved + body, &checksum, sizeof checksum);
    load(model, posterior, saved, size);
}

static void lay_over(const banp_model *model, banp_posterior *posterior, const uint8_t *bytes, size_t size) {
    enum { KEPT = 16 }; /* the mark and the model's identity */
    size_t saved_size = banp_posterior_saved_size(model);
    char *saved = malloc(saved_size);
    banp_posterior_reset(posterior);
    exercise(banp_model_schema(model), posterior);
    require(banp_posterior_save(posterior, saved, saved_size, NULL) == BANP_OK);
    for (size_t i = 0; i < BANP_MIN(size, saved_size - KEPT); i++)
        saved[KEPT + i] ^= (char)bytes[i];
    mend_and_load(model, posterior, saved, saved_size);
    free(saved);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    /* The seeds are posteriors of the models of format 1. */
    static const char *const paths[] = {"models/ba-pb", "models/ma-vi",         "models/ba-mc",
                                        "models/full",  "models/format1-ma-vi", "models/format1-full-plain"};
    enum { MODELS = sizeof paths / sizeof *paths };
    static banp_model *models[MODELS];
    static banp_posterior *posteriors[MODELS];
    char *mended = malloc(size + 1);
    memcpy(mended, bytes, size);
    for (int m = 0; m < MODELS; m++) {
        if (!models[m])
            require(banp_model_load(paths[m], &models[m], NULL) == BANP_OK &&
                    banp_posterior_create(models[m], &posteriors[m], NULL) == BANP_OK);
        load(models[m], posteriors[m], bytes, size);
        if (size > sizeof(uint64_t))
            mend_and_load(models[m], posteriors[m], mended, size);
    }
    lay_over(models[size % MODELS], posteriors[size % MODELS], bytes, size);
    free(mended);
    return 0;
}

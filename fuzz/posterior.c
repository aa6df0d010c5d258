/* A saved posterior, as it is and laid over a sound one whose checksum is then mended. */
#include "base/hash.h"
#include "exercise.h"

static void load(const banp_model *model, banp_posterior *posterior, const void *bytes, size_t size) {
    if (banp_posterior_load(posterior, bytes, size, NULL) == BANP_OK)
        exercise(banp_model_schema(model), posterior);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const paths[] = {"corpus/model/ba--losspb", "corpus/model/ma--lossvi",
                                        "corpus/model/ba--lossmc", "corpus/model/full"};
    static banp_model *models[4];
    enum { KEPT = 16 }; /* the mark and the model's identity */
    if (!models[size % 4])
        require(banp_model_load(paths[size % 4], &models[size % 4], NULL) == BANP_OK);
    const banp_model *model = models[size % 4];
    size_t saved_size = banp_posterior_saved_size(model), body = saved_size - sizeof(uint64_t);
    char *saved = malloc(saved_size);
    banp_posterior *posterior;
    require(banp_posterior_create(model, &posterior, NULL) == BANP_OK);
    exercise(banp_model_schema(model), posterior);
    require(banp_posterior_save(posterior, saved, saved_size, NULL) == BANP_OK);
    for (size_t i = 0; i < BANP_MIN(size, body - KEPT); i++)
        saved[KEPT + i] ^= (char)bytes[i];
    uint64_t checksum = banp_hash(0, saved, body);
    memcpy(saved + body, &checksum, sizeof checksum);
    load(model, posterior, saved, saved_size);
    load(model, posterior, bytes, size);
    banp_posterior_free(posterior);
    free(saved);
    return 0;
}

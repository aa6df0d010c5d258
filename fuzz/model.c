/* A model file, as it is and with its length and checksum mended, so that the parsers behind them are
 * reached. */
#include "exercise.h"
#include "io/model_file.h"

static void use(banp_model *model) {
    banp_posterior *posterior;
    char *json;
    if (!model)
        return;
    require(banp_model_describe(model, &json, NULL) == BANP_OK);
    if (banp_posterior_size(model, BANP_BATCH) < 1 << 22 &&
        banp_posterior_create(model, &posterior, NULL) == BANP_OK) {
        exercise(banp_model_schema(model), posterior);
        banp_posterior_free(posterior);
    }
    banp_free(json);
    banp_model_free(model);
}

/* Sizes that were changed no longer fit the tensors, but must still be refused or be safe. */
static void use_description(const char *text, size_t length) {
    json_t *header = json_loadb(text, length, 0, NULL);
    const char *inner = json_string_value(json_object_get(json_object_get(header, "__metadata__"), "model"));
    json_t *description = json_loads(inner ? inner : "", 0, NULL);
    banp_model *model;
    (void)banp_model_from_json(description, 20000, &model, NULL);
    use(model);
    json_decref(description);
    json_decref(header);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    banp_model *model;
    (void)banp_model_from_bytes(bytes, size, &model, NULL);
    use(model);
    const uint8_t *end = size >= BANP_CHECKSUM_AT + BANP_CHECKSUM_SIZE
                             ? memmem(bytes + BANP_LENGTH_SIZE, size - BANP_LENGTH_SIZE, "]}}", 3)
                             : NULL;
    if (!end)
        return 0;
    for (end += 3; end < bytes + size && *end == ' ';)
        end++;
    char *mended = malloc(size);
    uint64_t length = (uint64_t)(end - bytes) - BANP_LENGTH_SIZE;
    memcpy(mended, bytes, size);
    memcpy(mended, &length, sizeof length);
    banp_model_file_checksum(mended, size, mended + BANP_CHECKSUM_AT);
    if (banp_model_from_bytes(mended, size, &model, NULL) == BANP_OK)
        use(model);
    else
        use_description(mended + BANP_LENGTH_SIZE, length);
    free(mended);
    return 0;
}

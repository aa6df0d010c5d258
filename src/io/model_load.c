#include "base/choice.h"
#include "base/error.h"
#include "base/file.h"
#include "io/model_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct span {
    const char *bytes;
    size_t size;
} span;

static banp_status split_file(span file, span *header, span *data, banp_error *error) {
    if (file.size < BANP_CHECKSUM_AT + BANP_CHECKSUM_SIZE ||
        memcmp(file.bytes + BANP_LENGTH_SIZE, BANP_FILE_OPENING, sizeof BANP_FILE_OPENING - 1) != 0)
        return BANP_FAIL(error, BANP_BAD_DATA, "it is not a banp model file, or it was cut short or altered");
    uint64_t length;
    memcpy(&length, file.bytes, sizeof length);
    if (length > BANP_MAX_HEADER)
        return BANP_FAIL(error, BANP_BAD_DATA, "its header is larger than the limit of %d bytes",
                         BANP_MAX_HEADER);
    char digits[BANP_CHECKSUM_SIZE];
    banp_model_file_checksum(file.bytes, file.size, digits);
    if (length > file.size - BANP_LENGTH_SIZE ||
        memcmp(digits, file.bytes + BANP_CHECKSUM_AT, sizeof digits) != 0)
        return BANP_FAIL(error, BANP_BAD_DATA, "its checksum does not match, so it was cut short or altered");
    *header = (span){file.bytes + BANP_LENGTH_SIZE, length};
    *data = (span){header->bytes + length, file.size - BANP_LENGTH_SIZE - length};
    return BANP_OK;
}

/* Jansson silently drops a byte when its token buffer cannot grow. So the text is parsed as the second item
 * of an array, behind a longer string of spaces, where all the growing (at powers of two) happens harmlessly.
 */
static banp_status parse(span text, json_t **json, banp_error *error) {
    size_t lead = 24;
    while (lead < text.size + 8)
        lead *= 2;
    char *padded = malloc(lead + text.size + 1);
    if (!padded)
        return BANP_FAIL_MEMORY(error);
    (void)snprintf(padded, lead + 1, "[\"%*s\",", (int)lead - 4, "");
    *(char *)mempcpy(padded + lead, text.size ? text.bytes : "", text.size) = ']';
    json_t *pair = json_loadb(padded, lead + text.size + 1, JSON_REJECT_DUPLICATES, NULL);
    *json = json_array_size(pair) == 2 ? json_incref(json_array_get(pair, 1)) : NULL;
    json_decref(pair);
    free(padded);
    return *json ? BANP_OK : BANP_FAIL(error, BANP_BAD_DATA, "its header is not sound JSON");
}

static banp_status create_model(const json_t *metadata, size_t data_size, int *format, banp_model **model,
                                banp_error *error) {
    const char *version = json_string_value(json_object_get(metadata, "version"));
    *format = version ? 1 + banp_choice_find("1|" BANP_FILE_VERSION, version) : 0;
    if (*format == 0)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "its format is version %.16s, and this banp reads up to version " BANP_FILE_VERSION,
                         version ? version : "unknown");
    const json_t *text = json_object_get(metadata, "model");
    json_t *description;
    BANP_TRY(parse((span){json_string_value(text), json_string_length(text)}, &description, error));
    banp_status status = banp_model_from_json(description, data_size / sizeof(float), model, error);
    json_decref(description);
    return status;
}

/* They come first in the data, in the header's order. */
static banp_status read_attachments(json_t *entries, span *data, banp_model *model, banp_error *error) {
    const char *name;
    json_t *entry;
    json_object_foreach(entries, name, entry) {
        if (strncmp(name, BANP_ATTACHMENT_PREFIX, sizeof BANP_ATTACHMENT_PREFIX - 1) != 0)
            continue;
        json_int_t rows, columns;
        if (json_unpack(entry, "{s[II]}", "shape", &rows, &columns) != 0 || rows < 0 || columns < 0 ||
            BANP_MAX(rows, columns) > BANP_MAX_MODEL_FILE ||
            (uint64_t)(rows * columns) > data->size / sizeof(double))
            return BANP_FAIL(error, BANP_BAD_DATA, "its tensor '%.64s' has a wrong shape", name);
        const void *values = data->bytes; /* only copied, so it need not be aligned */
        BANP_TRY(banp_model_attach(model, name + sizeof BANP_ATTACHMENT_PREFIX - 1, values, (size_t)rows,
                                   (size_t)columns, error));
        size_t size = (size_t)(rows * columns) * sizeof(double);
        *data = (span){data->bytes + size, data->size - size};
    }
    return BANP_OK;
}

/* A model has one spelling as a file, so the header must list just what saving it would. */
static banp_status check_entries(const json_t *entries, size_t data_size, const banp_model *model, int format,
                                 banp_error *error) {
    size_t size;
    json_t *expected = banp_model_file_entries(model, format, &size);
    if (!expected)
        return BANP_FAIL_MEMORY(error);
    bool same = size == data_size && json_equal(entries, expected);
    json_decref(expected);
    return same ? BANP_OK
                : BANP_FAIL(error, BANP_BAD_DATA, "its tensors are not those that its settings call for");
}

static banp_status read_weights(const char *next, banp_model *model, int format, banp_error *error) {
    const banp_record *record = model->record;
    size_t members = (size_t)model->network.architecture.members;
    for (const banp_tensor *tensor = record->tensors;
         tensor < record->tensors + banp_model_tensor_count(model, format); tensor++) {
        size_t size = (size_t)tensor->columns * sizeof(float);
        for (size_t row = 0; row < members * (size_t)tensor->rows; row++, next += size)
            memcpy(record->weights + banp_model_row_offset(model, tensor, row), next, size);
    }
    int unsound = 0;
    for (size_t i = 0; i < members * model->network.weight_count; i++)
        unsound |= !isfinite(record->weights[i]);
    return unsound ? BANP_FAIL(error, BANP_BAD_DATA, "some of its weights are not finite") : BANP_OK;
}

static banp_status read_model(json_t *header, span data, banp_model **model, banp_error *error) {
    int format;
    BANP_TRY(create_model(json_object_get(header, "__metadata__"), data.size, &format, model, error));
    (void)json_object_del(header, "__metadata__");
    span weights = data;
    BANP_TRY(read_attachments(header, &weights, *model, error));
    BANP_TRY(check_entries(header, data.size, *model, format, error));
    BANP_TRY(read_weights(weights.bytes, *model, format, error));
    if (format == 1 && banp_kind_of(&(*model)->network.architecture)->upgrade)
        banp_kind_of(&(*model)->network.architecture)->upgrade(*model);
    banp_model_seal(*model);
    return BANP_OK;
}

static banp_status read_file(span file, const char *name, banp_model **model, banp_error *error) {
    span text, data;
    json_t *header = NULL;
    banp_error reason;
    *model = NULL;
    errno = 0; /* Jansson has no other way to tell a failed allocation from bad text */
    banp_status status = split_file(file, &text, &data, &reason);
    if (status == BANP_OK)
        status = parse(text, &header, &reason);
    if (status == BANP_OK)
        status = read_model(header, data, model, &reason);
    json_decref(header);
    if (status == BANP_OK)
        return BANP_OK;
    bool memory = status == BANP_NO_MEMORY || errno == ENOMEM;
    return banp_model_keep(
        model, memory ? BANP_FAIL_MEMORY(error)
                      : BANP_FAIL(error, BANP_BAD_DATA, "cannot load %s: %s", name, reason.message));
}

banp_status banp_model_from_bytes(const void *bytes, size_t size, banp_model **model, banp_error *error) {
    return read_file((span){bytes, size}, "the model", model, error);
}

banp_status banp_model_load(const char *path, banp_model **model, banp_error *error) {
    void *bytes;
    size_t size;
    *model = NULL;
    BANP_TRY(banp_file_load(path, BANP_MAX_MODEL_FILE, &bytes, &size, error));
    banp_status status = read_file((span){bytes, size}, path, model, error);
    free(bytes);
    return status;
}

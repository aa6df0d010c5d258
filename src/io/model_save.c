#include "banp/file.h"
#include "base/error.h"
#include "io/model_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

void banp_model_file_checksum(const char *bytes, size_t size, char digits[BANP_CHECKSUM_SIZE]) {
    size_t start = BANP_CHECKSUM_AT + BANP_CHECKSUM_SIZE;
    uLong sum = crc32_z(crc32_z(0, (const Bytef *)bytes, BANP_CHECKSUM_AT), (const Bytef *)bytes + start,
                        size - start);
    for (int i = BANP_CHECKSUM_SIZE - 1; i >= 0; i--, sum >>= 4)
        digits[i] = "0123456789abcdef"[sum & 15];
}

static json_t *entry_of(const char *type, json_t *shape, size_t size, size_t *offset) {
    json_t *entry = banp_json_set(json_pack("{ss}", "dtype", type), "shape", shape);
    *offset += size;
    return banp_json_set(entry, "data_offsets",
                         json_pack("[II]", (json_int_t)(*offset - size), (json_int_t)*offset));
}

json_t *banp_model_file_entries(const banp_model *model, int format, size_t *size) {
    json_t *entries = json_object();
    char name[BANP_TENSOR_NAME_SIZE];
    int members = model->network.architecture.members;
    *size = 0;
    for (int i = 0; i < model->attachment_count; i++) {
        const banp_attachment *table = &model->attachments[i];
        (void)snprintf(name, sizeof name, BANP_ATTACHMENT_PREFIX "%s", table->name);
        json_t *shape = json_pack("[II]", (json_int_t)table->rows, (json_int_t)table->columns);
        entries = banp_json_set(entries, name,
                                entry_of("F64", shape, table->rows * table->columns * sizeof(double), size));
    }
    for (int i = 0; i < banp_model_tensor_count(model, format); i++) {
        const banp_tensor *tensor = &model->record->tensors[i];
        if (tensor->layer < 0)
            (void)snprintf(name, sizeof name, "%s.%s", tensor->group, tensor->part);
        else
            (void)snprintf(name, sizeof name, "%s.%d.%s", tensor->group, tensor->layer, tensor->part);
        size_t bytes = sizeof(float) * (size_t)members * (size_t)tensor->rows * (size_t)tensor->columns;
        entries = banp_json_set(
            entries, name,
            entry_of("F32", json_pack("[iii]", members, tensor->rows, tensor->columns), bytes, size));
    }
    return entries;
}

static banp_status write_header(const banp_model *model, char **header, size_t *data_size,
                                banp_error *error) {
    char *description;
    BANP_TRY(banp_json_dump(banp_model_to_json(model), JSON_COMPACT | JSON_REAL_PRECISION(17), &description,
                            error));
    json_t *json = json_pack("{s{ss ss ss ss}}", "__metadata__", "checksum", "00000000", "format", "banp",
                             "version", BANP_FILE_VERSION, "model", description);
    json_t *entries = banp_model_file_entries(model, 2, data_size);
    bool whole = json_object_update(json, entries) == 0;
    free(description);
    json_decref(entries);
    if (whole)
        return banp_json_dump(json, JSON_COMPACT, header, error);
    json_decref(json);
    return BANP_FAIL_MEMORY(error);
}

static void write_data(const banp_model *model, char *next) {
    const banp_record *record = model->record;
    for (const banp_attachment *table = model->attachments;
         table < model->attachments + model->attachment_count; table++)
        next = mempcpy(next, table->values, table->rows * table->columns * sizeof(double));
    for (const banp_tensor *tensor = record->tensors; tensor < record->tensors + record->tensor_count;
         tensor++)
        for (size_t row = 0; row < (size_t)model->network.architecture.members * (size_t)tensor->rows; row++)
            next = mempcpy(next, model->weights + banp_model_row_offset(model, tensor, row),
                           (size_t)tensor->columns * sizeof(float));
}

static banp_status assemble(const banp_model *model, const char *header, size_t data_size, void **bytes,
                            size_t *size, banp_error *error) {
    uint64_t length = banp_round_up(strlen(header), sizeof(double));
    *size = BANP_LENGTH_SIZE + length + data_size;
    if (length > BANP_MAX_HEADER || *size > BANP_MAX_MODEL_FILE)
        return BANP_FAIL(error, BANP_BAD_DATA,
                         "the model is past a file's limits of %d bytes of header and %d in all",
                         BANP_MAX_HEADER, BANP_MAX_MODEL_FILE);
    char *file = *bytes = malloc(*size);
    if (!file)
        return BANP_FAIL_MEMORY(error);
    char *end = mempcpy(mempcpy(file, &length, sizeof length), header, strlen(header));
    memset(end, ' ', length - strlen(header));
    write_data(model, file + BANP_LENGTH_SIZE + length);
    banp_model_file_checksum(file, *size, file + BANP_CHECKSUM_AT);
    return BANP_OK;
}

banp_status banp_model_to_bytes(const banp_model *model, void **bytes, size_t *size, banp_error *error) {
    char *header;
    size_t data_size;
    *bytes = NULL;
    BANP_TRY(write_header(model, &header, &data_size, error));
    banp_status status = assemble(model, header, data_size, bytes, size, error);
    free(header);
    return status;
}

banp_status banp_model_save(const banp_model *model, const char *path, banp_error *error) {
    void *bytes;
    size_t size;
    BANP_TRY(banp_model_to_bytes(model, &bytes, &size, error));
    banp_status status = banp_file_save(path, bytes, size, error);
    free(bytes);
    return status;
}

/* The frame of a model file: a safetensors header's length, the header, then the tensors' bytes.
 *
 * The header opens with the checksum, a CRC-32 of all that follows its digits. A reader can so refuse a
 * damaged file before it parses anything. */
#ifndef BANP_IO_MODEL_FILE_H
#define BANP_IO_MODEL_FILE_H

#include "io/description.h"

#define BANP_FILE_OPENING "{\"__metadata__\":{\"checksum\":\""
#define BANP_FILE_VERSION "2"
#define BANP_ATTACHMENT_PREFIX "attachment."

enum {
    BANP_LENGTH_SIZE = 8,
    BANP_CHECKSUM_AT = BANP_LENGTH_SIZE + sizeof BANP_FILE_OPENING - 1,
    BANP_CHECKSUM_SIZE = 8,
    BANP_MAX_HEADER = 8 << 20,
    BANP_MAX_MODEL_FILE = 1 << 30,
    BANP_TENSOR_NAME_SIZE = 128
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "safetensors files are little-endian");

/* The checksum's digits for a file of at least BANP_CHECKSUM_AT + BANP_CHECKSUM_SIZE bytes, without a NUL. */
void banp_model_file_checksum(const char *bytes, size_t size, char digits[BANP_CHECKSUM_SIZE]);

/* The header's entries for the model's attachments and then the tensors of a format, which take *size bytes;
 * or NULL. */
json_t *banp_model_file_entries(const banp_model *model, int format, size_t *size);

#endif

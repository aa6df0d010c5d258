/* What the library and its front ends need of files, beside writing them. */
#ifndef BANP_BASE_FILE_H
#define BANP_BASE_FILE_H

#include "banp/file.h"

/* Whether `path` leads to a device, a pipe or an open descriptor, such as /dev/stdout or /dev/fd/3. */
bool banp_file_is_stream(const char *path);

/* Reads a file of at most `limit` bytes. Release *bytes with banp_free. */
banp_status banp_file_load(const char *path, size_t limit, void **bytes, size_t *size, banp_error *error);

#endif

/* Files that appear whole or not at all. */
#ifndef BANP_FILE_H
#define BANP_FILE_H

#include "banp/common.h"

typedef struct banp_file banp_file;

/* Whether `path` leads to a device, a pipe or an open descriptor, such as /dev/stdout or /dev/fd/3. */
BANP_API bool banp_file_is_stream(const char *path);

/* Starts a file that will replace `path`, or what a link there names. A stream is written to directly. A file
 * that cannot be replaced, such as a mount point, is overwritten by the commit. */
BANP_API banp_status banp_file_begin(const char *path, banp_file **file, banp_error *error);
BANP_API banp_status banp_file_write(banp_file *file, const void *bytes, size_t size, banp_error *error);

/* Each of these ends the file and frees it. Unless a commit succeeds, `path` stays as it was. */
BANP_API banp_status banp_file_commit(banp_file *file, banp_error *error);
BANP_API void banp_file_discard(banp_file *file);

/* Begin, write and commit in one call. */
BANP_API banp_status banp_file_save(const char *path, const void *bytes, size_t size, banp_error *error);

/* Reads a file of at most `limit` bytes. Release *bytes with banp_free. */
BANP_API banp_status banp_file_load(const char *path, size_t limit, void **bytes, size_t *size,
                                    banp_error *error);

#endif

/* Files that appear whole or not at all. */
#ifndef BANP_FILE_H
#define BANP_FILE_H

#include "banp/common.h"

typedef struct banp_file banp_file;

/* Starts *file, which will replace `path`, or what a link there names. A stream is written to directly. A
 * file that cannot be replaced, such as a mount point, is overwritten by the commit. */
BANP_API banp_status banp_file_begin(const char *path, banp_file **file, banp_error *error);

/* Appends bytes[size] to `file`. */
BANP_API banp_status banp_file_write(banp_file *file, const void *bytes, size_t size, banp_error *error);

/* Each of these ends `file` and frees it. Unless a commit succeeds, `path` stays as it was. */
BANP_API banp_status banp_file_commit(banp_file *file, banp_error *error);
BANP_API void banp_file_discard(banp_file *file);

/* Puts bytes[size] at `path`: begin, write and commit in one call. */
BANP_API banp_status banp_file_save(const char *path, const void *bytes, size_t size, banp_error *error);

#endif

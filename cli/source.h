/* A file's text as UTF-8, through gzip and a change of encoding. */
#ifndef BANP_CLI_SOURCE_H
#define BANP_CLI_SOURCE_H

#include "command.h"

/* Fuzzing sets a tiny block, so that small files have many edges. */
#ifndef SOURCE_BLOCK
#define SOURCE_BLOCK (1 << 16)
#endif
enum { SOURCE_ROOM = 4 * SOURCE_BLOCK };

typedef struct source source;

/* `encoding` is NULL for UTF-8. A `live` source does not wait for a whole block. */
banp_status source_open(const char *path, const char *encoding, bool live, source **opened,
                        banp_error *error);

/* The size of a file that can be read from any place: one on disk, in UTF-8 and not gzip. 0 for others. */
size_t source_extent(const source *input);

/* In such a file, where the next line starts after `offset`; 0 if that is not near. */
size_t source_next_line(const source *input, size_t offset);

/* Reads the same file from `offset` on. `whole` must outlive the part. */
banp_status source_open_part(const source *whole, size_t offset, source **opened, banp_error *error);

/* The path, or "standard input". */
const char *source_name(const source *input);

/* Once it has been read from: what its first bytes suggest that it is, if not CSV, and what to do; or NULL.
 */
const char *source_format(const source *input);

/* Puts the next *size bytes, at most SOURCE_ROOM and 0 at the end, in `text`. Messages cite `line`. */
banp_status source_read(source *input, size_t line, char *text, size_t *size, banp_error *error);

void source_close(source *input); /* takes NULL */

#endif

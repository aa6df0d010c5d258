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

/* `encoding` is NULL for UTF-8. A `live` source does not wait for a whole block, and so cannot be gzip. */
banp_status source_open(const char *path, const char *encoding, bool live, source **opened,
                        banp_error *error);

/* The path, or "standard input". */
const char *source_name(const source *input);

/* Puts the next *size bytes, at most SOURCE_ROOM and 0 at the end, in `text`. Messages cite `line`. */
banp_status source_read(source *input, size_t line, char *text, size_t *size, banp_error *error);

void source_close(source *input); /* takes NULL */

#endif

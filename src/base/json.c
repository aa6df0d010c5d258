#include "base/json.h"

#include <stdlib.h>

/* Into room of a known size, because json_dumps can drop bytes unnoticed when memory runs out. */
char *banp_json_text(const json_t *json, size_t flags) {
    size_t size = json_dumpb(json, NULL, 0, flags);
    char *text = size ? calloc(size + 1, 1) : NULL;
    if (text && json_dumpb(json, text, size, flags) == size)
        return text;
    free(text);
    return NULL;
}

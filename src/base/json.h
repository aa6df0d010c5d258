#ifndef BANP_BASE_JSON_H
#define BANP_BASE_JSON_H

#include <jansson.h>

/* The text of `json`, for free(); NULL when memory runs out. */
char *banp_json_text(const json_t *json, size_t flags);

#endif

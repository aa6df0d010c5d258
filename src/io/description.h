/* All of a model but its numbers, as JSON. */
#ifndef BANP_IO_DESCRIPTION_H
#define BANP_IO_DESCRIPTION_H

#include "models/record.h"

#include <jansson.h>

/* These return NULL when memory runs out or a name is not UTF-8. */
json_t *banp_schema_to_json(const banp_schema *schema);
json_t *banp_model_to_json(const banp_model *model);

/* Release the schema with free(). */
banp_status banp_schema_from_json(json_t *json, banp_schema **schema, banp_error *error);

/* A model with zero weights. Refused unless it has at most `parameter_limit` of them. */
banp_status banp_model_from_json(json_t *json, size_t parameter_limit, banp_model **model, banp_error *error);

/* The text of `json`, for free(); this takes the reference, and NULL as the failure above. */
banp_status banp_json_dump(json_t *json, size_t flags, char **text, banp_error *error);

/* Appends or sets a new value, which may be NULL. On failure these release both and return NULL. */
json_t *banp_json_append(json_t *array, json_t *value);
json_t *banp_json_set(json_t *object, const char *key, json_t *value);

#endif

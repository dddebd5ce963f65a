/* Values to and from a short text, such as an annotation or a stored fact, by way of jansson. */
#ifndef INPUT_EMBEDDED_H
#define INPUT_EMBEDDED_H

#include "input/values.h"

#include <jansson.h>

/* Call it at the start. jansson's allocations then never fail, as in base/memory.h. */
void embedded_prepare(void);

/* A copy in the arena, or NULL for NULL. It takes the reference over. */
const struct tree *tree_of_json(struct arena *arena, json_t *json);
/* The object of a JSON or YAML text, or NULL if that holds anything else. */
const struct tree *tree_parse(struct arena *arena, const char *text);

/* Appends it as JSON with sorted keys. `key` is as for jsonout.h. */
void tree_write(struct buffer *out, const char *key, const struct tree *value);
/* As JSON with its keys in their order. */
const char *tree_dump(struct arena *arena, const struct tree *value);

#endif

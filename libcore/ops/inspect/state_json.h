/* The model's structs as JSON and back, by the tables that encode them.
 *
 * What is zero, NULL or empty is left out, but for enums, which go by name. A
 * number that a double cannot hold is a string, so that a dump survives jq.
 */
#ifndef OPS_INSPECT_STATE_JSON_H
#define OPS_INSPECT_STATE_JSON_H

#include "input/input.h"

void state_json_write(struct buffer *out, const char *key, const struct schema *schema,
                      const void *value);
/* Fills a zeroed value from the arena of `fields`. An unknown key is a fault. */
void state_json_read(struct fields *fields, const struct tree *parent, const char *key,
                     const struct schema *schema, void *value);

#endif

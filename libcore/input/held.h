/* Values packed for the short while that they wait, in a tenth of the room that jansson takes. */
#ifndef INPUT_HELD_H
#define INPUT_HELD_H

#include "input/values.h"

/* Appends a value that values.h made, with its notes. */
void held_pack(struct buffer *held, json_t *value);
/* Makes the value at `*at` again, and moves past it. Its spellings point into `held`. */
json_t *held_unpack(const struct buffer *held, size_t *at);

#endif

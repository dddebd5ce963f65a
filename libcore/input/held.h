/* Values packed for the short while that they wait, in a fraction of the room of their trees. */
#ifndef INPUT_HELD_H
#define INPUT_HELD_H

#include "input/values.h"

/* Appends a value whose positions are lines. */
void held_pack(struct buffer *held, const struct tree *value);
/* Makes the value at `*at` again, and moves past it. Its texts point into `held`. */
const struct tree *held_unpack(struct arena *arena, const struct buffer *held, size_t *at);

#endif

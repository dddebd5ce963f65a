/* What an unquoted YAML scalar means, by the YAML 1.1 rules that kubectl follows. */
#ifndef INPUT_SCALARS_H
#define INPUT_SCALARS_H

#include "input/values.h"

/* JSON_TRUE, JSON_FALSE or JSON_NULL for yes, off, ~ and their like; else JSON_STRING. */
json_type scalar_word(const char *text);
/* The value, made in `arena`, which values.h must be using. `text` ends with a NUL. */
json_t *scalar_resolve(struct arena *arena, const char *text, size_t length, long line);

/* A copy of the text, with MENDED_NUL for each NUL. */
const char *scalar_without_nuls(struct arena *arena, const char *text, size_t length);

#endif

/* What an unquoted YAML scalar means, by the YAML 1.1 rules that kubectl follows. */
#ifndef INPUT_SCALARS_H
#define INPUT_SCALARS_H

#include "input/values.h"

/* TREE_TRUE, TREE_FALSE or TREE_NULL for yes, off, ~ and their like; else TREE_STRING. */
enum tree_type scalar_word(const char *text);
/* `text` ends with a NUL. */
struct tree *scalar_resolve(struct arena *arena, const char *text, size_t length, long line);

/* A copy of the text, with MENDED_NUL for each NUL. */
const char *scalar_without_nuls(struct arena *arena, const char *text, size_t length);

#endif

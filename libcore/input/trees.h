/* JSON values that a reader makes or keeps itself, as when it builds a pod from an operator's
 * fields.
 *
 * They live in the arena that is given, and are never changed or released. A new value shares what
 * it can with those that it is made from, so it lasts no longer than they do, and a fault in a
 * shared part is reported at the place where that part was written. NULL stands for no value.
 */
#ifndef INPUT_TREES_H
#define INPUT_TREES_H

#include "input/documents.h"

/* NULL for NULL. */
const struct tree *tree_of_text(struct arena *arena, const char *text);
const struct tree *tree_of_number(struct arena *arena, int64_t number);
/* Shares nothing. With `change`, each string is replaced by what that gives for it. */
const struct tree *tree_copy(struct arena *arena, const struct tree *value,
                             const char *(*change)(void *context, const char *text), void *context);
/* A document that outlasts the call that delivered it. */
struct document *tree_keep_document(struct arena *arena, const struct document *document);

/* The value at a dotted path, or NULL. It minds no wrong type on the way. */
const struct tree *tree_at(const struct tree *root, const char *path);
/* NULL unless that is a string with something in it. */
const char *tree_text_at(const struct tree *root, const char *path);
/* The element of a list that has this `name`, or NULL. */
const struct tree *tree_named(const struct tree *list, const char *name);
/* The same for values that are spelled the same, with their keys in the same order. */
uint64_t tree_hash(const struct tree *value, uint64_t seed);

/* Each gives `root`, which may be NULL, with one change. With no `value` there is none. */
const struct tree *tree_with(struct arena *arena, const struct tree *root, const char *path,
                             const struct tree *value);
const struct tree *tree_with_key(struct arena *arena, const struct tree *root, const char *key,
                                 const struct tree *value);
/* Appends to the list at `path`, or to `root` itself if `path` is NULL. */
const struct tree *tree_with_element(struct arena *arena, const struct tree *root, const char *path,
                                     const struct tree *value);
const struct tree *tree_without_key(struct arena *arena, const struct tree *root, const char *key);

/* Objects merge key by key, and a null removes its key. The lists under `by_name`, which ends with
 * NULL, merge by their elements' `name`. Any other value of `patch` replaces that of `base`. */
const struct tree *tree_merged(struct arena *arena, const struct tree *base,
                               const struct tree *patch, const char *const *by_name);

#endif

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
const json_t *tree_text(struct arena *arena, const char *text);
const json_t *tree_number(struct arena *arena, int64_t number);
/* The object of a JSON or YAML text, or NULL if that holds anything else. */
const json_t *tree_parse(struct arena *arena, const char *text);
/* Shares nothing. With `change`, each string is replaced by what that gives for it. */
const json_t *tree_copy(struct arena *arena, const json_t *value,
                        const char *(*change)(void *context, const char *text), void *context);
/* A document that outlasts the call that delivered it. */
struct document *tree_keep_document(struct arena *arena, const struct document *document);

/* The value at a dotted path, or NULL. It minds no wrong type on the way. */
const json_t *tree_at(const json_t *root, const char *path);
/* NULL unless that is a string with something in it. */
const char *tree_text_at(const json_t *root, const char *path);
/* The element of a list that has this `name`, or NULL. */
const json_t *tree_named(const json_t *list, const char *name);
/* The same for values that are spelled the same, with their keys in the same order. */
uint64_t tree_hash(const json_t *value, uint64_t seed);
/* How a number or a boolean was written, or NULL if in the obvious way. */
const char *tree_spelling(const json_t *value);
/* Appends it as JSON with sorted keys. `key` is as for jsonout.h. */
void tree_write(struct buffer *out, const char *key, const json_t *value);

/* Each gives `root`, which may be NULL, with one change. With no `value` there is none. */
const json_t *tree_with(struct arena *arena, const json_t *root, const char *path,
                        const json_t *value);
const json_t *tree_with_key(struct arena *arena, const json_t *root, const char *key,
                            const json_t *value);
/* Appends to the list at `path`, or to `root` itself if `path` is NULL. */
const json_t *tree_with_element(struct arena *arena, const json_t *root, const char *path,
                                const json_t *value);
const json_t *tree_without_key(struct arena *arena, const json_t *root, const char *key);

/* Objects merge key by key, and a null removes its key. The lists under `by_name`, which ends with
 * NULL, merge by their elements' `name`. Any other value of `patch` replaces that of `base`. */
const json_t *tree_merged(struct arena *arena, const json_t *base, const json_t *patch,
                          const char *const *by_name);

#endif

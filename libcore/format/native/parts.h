/* What the native readers share. */
#ifndef FORMAT_NATIVE_PARTS_H
#define FORMAT_NATIVE_PARTS_H

#include "format/native/native.h"

/* A group's, user's, queue's or role's name: neither empty nor over the limit. NULL if missing. */
const char *native_name(struct fields *fields, const json_t *parent, const char *key);
/* A string or a list of them. */
struct strings native_strings(struct fields *fields, const json_t *parent, const char *key);
/* The `resources` of a role. */
struct amounts native_amounts(struct fields *fields, const json_t *role);
/* An element of an array that must be an object; NULL, with the fault reported, if it is not. */
const json_t *native_element(struct fields *fields, const json_t *parent, const char *key,
                             size_t index);

/* The label has one of the values; or, with none, is there at all. */
struct filter native_label_filter(const char *key, struct strings values);
/* `children` and those nested in it. With `strict`, a level's unknown key is a fault. */
const struct request *native_read_levels(struct fields *fields, const json_t *object, bool strict);

#endif

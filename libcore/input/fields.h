/* Typed fields of a document, with errors that give file, line and field.
 *
 * The first fault is kept and later calls go on harmlessly, so a reader takes
 * all that it needs and looks at `failed` once. A missing or null field is no
 * fault, and neither is a NULL parent. A NULL key means the parent itself, as
 * for an element of an array. Quoted numbers and booleans count as unquoted
 * ones, and the reverse.
 */
#ifndef INPUT_FIELDS_H
#define INPUT_FIELDS_H

#include "input/documents.h"

struct fields {
    const struct document *document;
    struct arena *arena;
    struct error *error;
    bool failed;
};

/* "job.yaml:12: spec.parallelism: " and the text. The path is found from `parent`. */
void field_fail(struct fields *fields, const json_t *parent, const char *key, const char *format,
                ...) PRINTF_LIKE(4);
/* "job.yaml:12: spec.parallelism", in the arena, for a warning. It costs a search. */
const char *field_place(struct fields *fields, const json_t *parent, const char *key);

/* Any value but null. */
json_t *field_value(const json_t *parent, const char *key);
json_t *field_object(struct fields *fields, const json_t *parent, const char *key);
json_t *field_array(struct fields *fields, const json_t *parent, const char *key);

/* Borrowed from the document, unless it had to be spelled out: do not keep it. */
const char *field_text(struct fields *fields, const json_t *parent, const char *key);
/* A copy in the arena. */
const char *field_string(struct fields *fields, const json_t *parent, const char *key);
struct strings field_strings(struct fields *fields, const json_t *parent, const char *key);

bool field_bool(struct fields *fields, const json_t *parent, const char *key, bool otherwise);
int64_t field_integer(struct fields *fields, const json_t *parent, const char *key, int64_t least,
                      int64_t most, int64_t otherwise);
/* As quantity_parse() reads it; 0 if missing. */
int64_t field_quantity(struct fields *fields, const json_t *parent, const char *key,
                       bool thousandths);
/* A number of seconds or a text such as 1h30m. */
int64_t field_duration(struct fields *fields, const json_t *parent, const char *key,
                       int64_t otherwise);
/* A number or RFC 3339; TIME_NONE if missing. */
int64_t field_time(struct fields *fields, const json_t *parent, const char *key);

/* Fails on a key of `object` that is not in `known`, which ends with NULL. */
void field_only(struct fields *fields, const json_t *object, const char *const *known);

#endif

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
void field_fail(struct fields *fields, const struct tree *parent, const char *key,
                const char *format, ...) PRINTF_LIKE(4);
/* As field_fail(), but in a document with an `oddity` it is only noted there, and the result is
 * true: carry on. */
bool field_odd(struct fields *fields, enum oddness level, const struct tree *parent,
               const char *key, const char *format, ...) PRINTF_LIKE(5);

/* For a part that the API server does not check, such as an annotation's text. Read it through the
 * copy that fields_aside() gives. fields_rejoin() then takes any fault there as field_odd() would,
 * and gives false if there was one. */
static inline struct fields fields_aside(const struct fields *fields, struct error *error)
{
    return (struct fields){fields->document, fields->arena, error, false};
}
bool fields_rejoin(struct fields *fields, const struct fields *aside, enum oddness level);

/* "job.yaml:12: spec.parallelism", in the arena, for a warning. It costs a search. */
const char *field_place(struct fields *fields, const struct tree *parent, const char *key);

/* Any value but null. */
const struct tree *field_value(const struct tree *parent, const char *key);
const struct tree *field_object(struct fields *fields, const struct tree *parent, const char *key);
const struct tree *field_array(struct fields *fields, const struct tree *parent, const char *key);
/* How many members an object has, where that counts though their values are not read. */
size_t field_members(const struct tree *object);
/* Tells that a field which was read changes nothing, so that a slim snapshot may lack it. */
void field_spare(const struct tree *parent, const char *key);

/* Borrowed from the document, unless it had to be spelled out: do not keep it. */
const char *field_text(struct fields *fields, const struct tree *parent, const char *key);
/* A copy in the arena. */
const char *field_string(struct fields *fields, const struct tree *parent, const char *key);
/* The same for a name or a label, in which a NUL is a fault and not just odd. */
const char *field_name(struct fields *fields, const struct tree *parent, const char *key);
struct strings field_strings(struct fields *fields, const struct tree *parent, const char *key);

bool field_bool(struct fields *fields, const struct tree *parent, const char *key, bool otherwise);
int64_t field_integer(struct fields *fields, const struct tree *parent, const char *key,
                      int64_t least, int64_t most, int64_t otherwise);
/* As quantity_parse() reads it; 0 if missing. One over the limit is odd, and gives the limit. */
int64_t field_quantity(struct fields *fields, const struct tree *parent, const char *key,
                       bool thousandths);
/* A number of seconds or a text such as 1h30m. */
int64_t field_duration(struct fields *fields, const struct tree *parent, const char *key,
                       int64_t otherwise);
/* A number or RFC 3339; TIME_NONE if missing, or odd for its year. */
int64_t field_time(struct fields *fields, const struct tree *parent, const char *key);

/* Fails on a key of `object` that is not in `known`, which ends with NULL. */
void field_only(struct fields *fields, const struct tree *object, const char *const *known);

#endif

/* Sets of ids as Flux writes them (RFC 22): 0-3,7. */
#ifndef BASE_IDSET_H
#define BASE_IDSET_H

#include "base/arena.h"
#include "base/buffer.h"

struct id_range {
    uint32_t first;
    uint32_t last;
};

/* Ascending ranges that neither overlap nor touch. */
struct idset {
    LIST_OF(struct id_range);
};

/* The error gives the cause alone: the caller adds the place. */
bool idset_parse(const char *text, struct arena *arena, struct idset *set, struct error *error);
void idset_format(struct buffer *out, const struct idset *set);
/* As a member of the JSON object that is open in `out`. */
void idset_write_json(struct buffer *out, const char *key, const struct idset *set);

/* Adds [first, last], which must lie above all that the set has. */
void idset_append(struct idset *set, struct arena *arena, uint32_t first, uint32_t last);
bool idset_has(const struct idset *set, uint32_t id);
uint64_t idset_size(const struct idset *set);

#endif

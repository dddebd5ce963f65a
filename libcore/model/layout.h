/* What lies inside a Flux node or domain, without a vertex for each core.
 *
 * Each part (the node itself, a socket) and each unit (a core, a GPU, one pool
 * of memory) is one bit. A part's own bit is followed by its units and then by
 * its child parts, so all that is at or below a part is one range of bits.
 */
#ifndef MODEL_LAYOUT_H
#define MODEL_LAYOUT_H

#include "model/amounts.h"

#define TYPE_CLUSTER "cluster"
#define TYPE_NODE "node"
#define TYPE_SLOT "slot"
#define TYPE_CORE "core"
#define TYPE_GPU "gpu"
#define TYPE_MEMORY "memory"

/* Part 0 is the node or domain. Parts are in depth-first order, siblings by type and id. */
struct part {
    const char *type;
    uint32_t id;
    uint32_t parent;
    uint32_t first_bit;
    uint32_t end_bit;
};

/* Like units with consecutive ids under one part. Runs are in the order of their bits. */
struct unit_run {
    const char *type;     /* as a jobspec names it: core, gpu, memory, ssd */
    const char *resource; /* as an amount names it: cpu, gpu, memory, ssd */
    const char *measure;  /* what `size` counts, such as GB; or NULL */
    uint32_t part;
    uint32_t first_id;
    uint32_t first_bit;
    uint32_t count;
    int64_t size;   /* of one unit, as a jobspec counts */
    int64_t amount; /* of one unit, as `resource` counts */
};

struct parts {
    LIST_OF(struct part);
};

struct unit_runs {
    LIST_OF(struct unit_run);
};

struct layout {
    struct parts parts;
    struct unit_runs runs;
};

static inline uint32_t layout_bits(const struct layout *layout)
{
    return layout->parts.items[0].end_bit;
}

/* Building, in the order of the bits: open a part, add its units, then its child parts, and close
 * it. Part 0 is its own parent. No string is copied. */
uint32_t layout_open_part(struct layout *layout, struct arena *arena, const char *type, uint32_t id,
                          uint32_t parent);
/* Of `units`, give the type, measure, first_id, count and size. */
void layout_add_units(struct layout *layout, struct arena *arena, struct unit_run units);
void layout_close_part(struct layout *layout, uint32_t part);

/* The bytes in one of a measure, with GB read as GiB as Flux does; 0 if it is no such measure. */
int64_t measure_bytes(const char *measure);
/* The same for the measure of a pool, where memory with none is in GB. */
int64_t pool_bytes(const char *type, const char *measure);
/* A core or a GPU: the units that R names. */
bool unit_is_processor(const char *type);
/* The resource that units of a type count under. */
const char *unit_resource(const char *type);
/* How much of that resource one of a jobspec's count is. 0 for memory in an unknown measure. */
int64_t unit_amount(const char *type, const char *measure);

/* The lowest or the highest `count` set bits of a word; all of them if it has no more. */
uint64_t word_first_bits(uint64_t word, int64_t count, bool highest);

/* Adds the amounts of the units in `units`, or of all units if that is NULL. */
void layout_amounts(const struct layout *layout, const struct bits *units, struct arena *arena,
                    struct amounts *amounts);

/* Room for every bit of the layout, with none set. */
struct bits layout_no_bits(const struct layout *layout, struct arena *arena);

/* The same parts and units under another layout of the node; those that it lacks are dropped. */
struct bits layout_translate(const struct layout *from, const struct layout *to,
                             const struct bits *units, struct arena *arena);

#endif

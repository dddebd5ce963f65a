/* The index's memory: chunks of bytes, copied on write over a stored source.
 *
 * A chunk is read from the source when first asked for, and is copied only
 * when changed, so a command pays for what it touches. Marks nest, and a
 * rollback undoes every change since its mark.
 */
#ifndef INDEX_CHUNKS_H
#define INDEX_CHUNKS_H

#include "base/base.h"

#include <stdbool.h>

enum chunk_kind {
    CHUNK_SURVEY,    /* sizes and resource names */
    CHUNK_SITES,     /* by block: names, ranks, parents */
    CHUNK_POSITIONS, /* stable ids to positions */
    CHUNK_LAYOUT,
    CHUNK_POSTINGS, /* by hash of a label key */
    CHUNK_TAINT,
    CHUNK_NODE_SET,  /* the drained and the excluded */
    CHUNK_SUMMARY,   /* by plane */
    CHUNK_BLOCK,     /* by plane and block */
    CHUNK_TIMELINE,  /* by position */
    CHUNK_NAMESPACE, /* by hash of its name */
    CHUNK_TRAITS,    /* these two are the census */
    CHUNK_TALLY,
    CHUNK_WINDOWS,
    CHUNK_DEVICES,      /* by position */
    CHUNK_DEVICE_CLAIM, /* by hash of its namespace and name */
    CHUNK_ATTACHED,     /* by position */
    CHUNK_KINDS,
};

/* `load` gives bytes that outlive the chunks, or NULL data. It does not return from damage. */
struct chunk_source {
    struct slice (*load)(void *context, enum chunk_kind kind, uint64_t number);
    void *context;
};

struct chunks;

/* With a NULL `load` every chunk starts absent. */
struct chunks *chunks_create(struct chunk_source source);
void chunks_destroy(struct chunks *chunks);

/* Aligned to 8 bytes; NULL data if absent. Valid until this chunk is written or rolled back. */
struct slice chunks_read(struct chunks *chunks, enum chunk_kind kind, uint64_t number);
/* The chunk, writable, at a new size: it keeps its bytes, and grows by zeros. Size 0 removes it. */
void *chunks_write(struct chunks *chunks, enum chunk_kind kind, uint64_t number, size_t size);
/* While it is the same, so are the chunk's bytes. A rollback brings it back with them. */
uint64_t chunks_stamp(struct chunks *chunks, enum chunk_kind kind, uint64_t number);

size_t chunks_mark(struct chunks *chunks);
/* Each ends the mark, and the marks made after it. */
void chunks_rollback(struct chunks *chunks, size_t mark);
void chunks_keep(struct chunks *chunks, size_t mark);

/* Calls `save` for each chunk that was written; NULL data for one that was removed. */
void chunks_each_changed(struct chunks *chunks,
                         void (*save)(void *context, enum chunk_kind kind, uint64_t number,
                                      struct slice bytes),
                         void *context);
/* The same for one kind, freeing each chunk once it is saved, so that it is never in memory twice.
 * None of that kind may be used afterwards. */
void chunks_drain(struct chunks *chunks, enum chunk_kind kind,
                  void (*save)(void *context, enum chunk_kind kind, uint64_t number,
                               struct slice bytes),
                  void *context);

#endif

/* A tally: for each key, a set of items with a count each, kept in the index's chunks.
 *
 * The chunks depend only on the counts, never on the order of counting. A
 * change costs the same however many items a key has.
 */
#ifndef INDEX_TALLY_H
#define INDEX_TALLY_H

#include "index/chunks.h"

/* Keys are hashes. Items are below UINT64_MAX. */
struct tally_entry {
    uint64_t key;
    uint64_t item;
    int64_t count; /* never 0 */
};

struct tally_entries {
    LIST_OF(struct tally_entry);
};

/* Returns 1 if that gave the key its first item, -1 if it took its last, and else 0. */
int tally_add(struct chunks *chunks, uint64_t key, uint64_t item, int64_t count);

/* Many additions at once, for keys that have no items yet. They cost a fraction of tally_add(), and
 * show only when the batch ends, which frees it. */
struct tally_batch *tally_batch_begin(void);
void tally_batch_add(struct tally_batch *batch, uint64_t key, uint64_t item, int64_t count);
void tally_batch_end(struct tally_batch *batch, struct chunks *chunks);

int64_t tally_count(struct chunks *chunks, uint64_t key, uint64_t item);
/* How many items the key has. */
uint64_t tally_size(struct chunks *chunks, uint64_t key);
/* Appends the key's entries, in an order that depends only on what they are. */
void tally_list(struct chunks *chunks, uint64_t key, struct tally_entries *entries,
                struct arena *arena);

#endif

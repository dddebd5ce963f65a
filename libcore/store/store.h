/* The state file: ordered keys and checksummed values, one transaction at a time.
 *
 * Call store_create() once, store_transact() for each operation, and then
 * store_destroy(). Only the work of a transaction may get, put, scan or mark.
 *
 * Writes go to an overlay in memory, and reach LMDB only at the commit. So a
 * transaction that only reads may write too, which serves --dry-run, and a
 * store with no file serves --cluster and the simulator.
 *
 * Nothing here returns an error to the work: damage and system trouble unwind
 * straight to store_transact(). The work keeps its memory where its caller can
 * free it, or registers it with store_on_end().
 */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "base/base.h"

/* Of the state and of a dump. share/doc/architecture.md says when it rises. */
enum { STORE_FORMAT = 2 };

/* The numbers are stored. Tables from TABLE_DERIVED on are rebuilt from the others. */
enum table {
    TABLE_META = 1, /* the ledger's counters and the configuration */
    TABLE_NODES,
    TABLE_PODS,
    TABLE_TRAITS,
    TABLE_FACTS,
    TABLE_GROUPS,
    TABLE_DEPENDENCIES,
    TABLE_DRAINS,
    TABLE_HISTORY,
    TABLE_WINDOWS,
    TABLE_ACCOUNTS,

    TABLE_DERIVED = 32,
    TABLE_CHUNKS = TABLE_DERIVED,
    TABLE_NAMES,
    TABLE_OWNERS,
    TABLE_LINES,
    TABLE_RESERVATIONS,
    TABLE_CHILDREN,
    TABLE_DEPENDANTS,
    TABLE_MANAGERS,
    TABLE_USERS,
    TABLE_ENDINGS,
    TABLE_BOOKINGS,
    TABLE_PARKED,
    TABLE_CHARGES,
    TABLE_RESIDENTS,
    TABLE_LAST = TABLE_RESIDENTS,
    TABLE_END = 64,
};

enum { KEY_BYTES_MOST = 480 };

enum access {
    ACCESS_READ,    /* the file must exist; writes are dropped */
    ACCESS_SALVAGE, /* the same, but the derived tables seem empty, whatever damage they have */
    ACCESS_TRY,     /* like ACCESS_READ, but a missing file is an empty state */
    ACCESS_WRITE,   /* the file must exist */
    ACCESS_CREATE,  /* the file and its folder are made if need be, and only if the work succeeds */
    ACCESS_NEW,     /* the same, but a state that exists is an input error */
    ACCESS_REPLACE, /* the work starts from nothing, and its result takes the place of any file */
};

struct store;

/* Touches nothing yet. With a NULL path the state is in memory, and commits last until closing.
 * A process may have only one store of a file at a time, and must have descriptors 0 to 2 open,
 * or the state could take one of their numbers. */
struct store *store_create(const char *path);
void store_destroy(struct store *store);

/* Runs `work` in one transaction, and commits if it returns true and the access allows. When this
 * returns true, the change is on disk. The work is run afresh if the map had to grow or another
 * process got ahead of it, so it must not change its inputs or print. */
bool store_transact(struct store *store, enum access access,
                    bool (*work)(struct store *store, void *context, struct error *error),
                    void *context, struct error *error);

/* About how large the state will be after the next write. A hint, which saves that a second run. */
void store_expect(struct store *store, uint64_t bytes);

/* Calls `end` when this run of the work is over, however it ends. */
void store_on_end(struct store *store, void (*end)(void *context), void *context);
/* Unwinds with an error that names the file, `what` and the way to recover. */
_Noreturn void store_damaged(struct store *store, const char *what);

/* NULL data if absent. The bytes are not aligned, and are valid until the key is next written or
 * rolled back; those from the file, until the transaction ends. */
struct slice store_get(struct store *store, enum table table, struct slice key);
/* Copies both. A value that the file has already is not written again. */
void store_put(struct store *store, enum table table, struct slice key, struct slice value);
void store_delete(struct store *store, enum table table, struct slice key);
/* Deletes every key of a table. What is then put back unchanged costs no write. */
void store_clear(struct store *store, enum table table);

/* Many keys of one size, in ascending order, whose values need not be made before the commit. */
struct loan {
    /* From malloc(). Each is a key, and then a pointer to an item if there is `encode`. */
    void *rows;
    size_t count;
    size_t key_size;
    void (*encode)(const void *item, struct buffer *out); /* NULL if all values are empty */
    /* Prefetches what an item points at, as key order is not the order of memory; or NULL. */
    void (*warm)(const void *item);
};

/* As store_put() of each row. The store takes the rows. An empty table keeps them in the place of
 * records, so the items must stay as they are until store_transact() returns. */
void store_lend(struct store *store, enum table table, struct loan loan);
/* In constant time. */
uint64_t store_count(struct store *store, enum table table);

/* A walk in memcmp order over the keys that start with a prefix. It needs no closing, may be
 * copied, and survives writes: it goes on from the last key that it gave. */
struct scan {
    struct slice key;   /* points into the scan, so it outlives a write to its key */
    struct slice value; /* as from store_get() */
    const void *item;   /* see scan_next_item() */
    /* The rest is the store's own. */
    struct store *store;
    enum table table;
    size_t prefix_size;
    size_t last_size;
    bool started;
    unsigned char last[KEY_BYTES_MOST];
};

/* Starts at the first key that is not below `from`, whose first `prefix_size` bytes are the prefix.
 */
void store_scan(struct store *store, enum table table, struct slice from, size_t prefix_size,
                struct scan *scan);
bool scan_next(struct scan *scan);
/* The same, but a row of a loan gives its `item` and no value. For any other key `item` is NULL. */
bool scan_next_item(struct scan *scan);

/* Under ACCESS_REPLACE: each value of the key that can still be read in the old file, however
 * damaged that is. Earlier commits leave values too, so this suits one that only grows. The value
 * must be small, as one of over some 200 bytes may lie apart from its key. */
void store_each_replaced(struct store *store, enum table table, struct slice key,
                         void (*visit)(void *context, struct slice value), void *context);

/* Whether a commit would change the table. */
bool store_differs(struct store *store, enum table table);
/* Reads all of the file: its pages, its free list, each checksum and the counts. */
void store_verify(struct store *store);

/* Marks nest. Rolling back or keeping ends the mark, and the marks made after it. */
size_t store_mark(struct store *store);
void store_rollback(struct store *store, size_t mark);
void store_keep(struct store *store, size_t mark);

#endif

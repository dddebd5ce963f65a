/* The inside of a store: each table is a transaction's changes over a base.
 *
 * The base is the file's snapshot, or what a store with no file has committed.
 * It does not change while the work runs, but that a loan may stand in for an
 * empty one.
 */
#ifndef STORE_OVERLAY_H
#define STORE_OVERLAY_H

#include "store/file.h"
#include "store/loan.h"
#include "store/sorted.h"

struct layer {
    struct sorted written; /* wins over the base */
    /* Keys of the base that were deleted. None ever leaves, even on a rollback, so each can
     * remember how far its run of hidden keys is known to reach. */
    struct sorted hidden;
    bool cleared; /* all of the base is hidden */
    uint64_t count;
    struct sorted kept; /* the base, with no file */
    uint64_t base_count;
    struct loan loan;
    size_t loan_at; /* the row where the last search ended */
};

/* How a key stood before one write. */
struct overlay_undo {
    struct sorted_entry *entry; /* what `written` had; else the key alone */
    uint8_t table;
    bool was_written;
    bool existed;
};

struct ender {
    void (*end)(void *context);
    void *context;
};

struct store {
    char *path;
    struct guard guard;
    struct state_file file;
    struct state_file replaced; /* open only under ACCESS_REPLACE */
    struct layer layers[TABLE_END];
    struct recycler recycler; /* of all entries */
    uint64_t touched;         /* a bit for each table that was written to */
    uint64_t written_bytes;   /* once settled */
    struct buffer undos;      /* of struct overlay_undo */
    struct buffer marks;      /* of size_t: the size of `undos` at each */
    struct buffer passed;     /* of pointers: the values of the hidden keys in one step of a scan */
    uint64_t base_seeks;      /* the measure of work that the tests bound */
    struct buffer encoded;    /* the value of one row of a loan */
    struct arena values;      /* those that were given out */
    void *spending;           /* the rows of a loan that is being put, which may unwind */
    struct buffer spent;      /* the value of one of them */
    struct buffer enders;     /* of struct ender */
};

/* Reduces the changes to those that matter. False if none is left. */
bool overlay_settle(struct store *store);
/* Moves settled changes into the base, freeing them as it goes. */
void overlay_flush(struct store *store);
/* Forgets the changes and the marks. */
void overlay_drop(struct store *store);

#endif

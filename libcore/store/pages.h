/* LMDB's own pages, read without trusting them.
 *
 * LMDB keeps no checksums and checks little, so with a damaged page a write
 * can corrupt the heap or overwrite live records, and a read can miss one. Here each page is read
 * with pread() and held against the layout in lmdb_internals.h, the only one that
 * pages_read_roots() accepts. Damage unwinds through the guard.
 */
#ifndef STORE_PAGES_H
#define STORE_PAGES_H

#include "store/header.h"
#include "store/lmdb_internals.h"

/* The keys between these two go the way that was last checked for a write. An empty `high` is none.
 */
struct route {
    bool known;
    struct buffer low;
    struct buffer high;
};

/* Set the first two members, zero the rest, and read the roots. */
struct pages {
    struct guard *guard;
    int fd;
    struct lmdb_root roots[2];
    const struct lmdb_root *root; /* the snapshot */
    size_t file_pages;
    /* The page last read at each level, and room for a value that has pages of its own. */
    struct lmdb_page *levels[TREE_DEPTH_MOST];
    size_t numbers[TREE_DEPTH_MOST];
    size_t merging[TREE_DEPTH_MOST]; /* the last page whose neighbours were checked */
    struct buffer value;
    struct route route;
    /* A bit for each page of the snapshot. The last two are NULL until they are needed. */
    uint64_t *claimed;
    uint64_t *freed;   /* on the free list, or a part of it */
    uint64_t *reached; /* leaves that pages_check_leaf() has passed */
};

/* Checks what no commit changes, so it needs no lock. Refuses a file that is not LMDB's. */
void pages_read_roots(struct pages *pages);
/* The root of the latest commit, going by the ids. */
const struct lmdb_root *pages_latest(const struct pages *pages);
/* Chooses the snapshot for what follows, in a file of `size` bytes. */
void pages_choose(struct pages *pages, const struct lmdb_root *root, uint64_t size);
/* Valid until the next call. Returns where in the file its key is, or 0 if it is out of reach. */
uint64_t pages_first_record(struct pages *pages, const struct lmdb_root *root,
                            struct record *first);

/* The free list; also that every page past the end of the file is on it. Read once. */
void pages_check_free(struct pages *pages);
/* A seal vouches for a record, but not for the way to it: a damaged page can hide records, or lead
 * to an older copy on a free page. These three are for reads, and take offsets in the file. */
/* That the sound way to `key` ends in the leaf which holds `offset`. Cheap for a leaf met before.
 */
void pages_check_leaf(struct pages *pages, struct slice key, uint64_t offset);
/* That no leaf lies between the one of `key` at `from` and the one at `to`; 0 is the tree's end. */
void pages_check_step(struct pages *pages, struct slice key, uint64_t from, uint64_t to);
void pages_check_used(struct pages *pages, uint64_t offset);
/* The pages that a write to `key` changes, with those that a deletion may merge into them. */
void pages_check_route(struct pages *pages, struct slice key, bool deleting);
/* Each page of the snapshot, which must be in use once or free once. */
void pages_check_all(struct pages *pages);

void pages_free(struct pages *pages);

#endif

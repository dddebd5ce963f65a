/* All that the store knows of LMDB beyond lmdb.h, and the versions of which it is true.
 *
 * - The file has data version 1, laid out as below: pages.c checks pages before LMDB trusts them.
 * - A key that a cursor returns points into one map of the whole file: records.c bounds each record
 *   by that.
 * - Each user locks byte 0 of the lock file, and a reader the byte of its process id. A lock file
 *   that is large enough keeps its size: disk.c puts its gate and its stamp beyond those.
 *
 * The releases of the 0.9 series are known, from 0.9.24 on. Numbers from 0.9.70 on are development
 * branches, with other layouts. To admit a version, hold this file against its mdb.c.
 */
#ifndef STORE_LMDB_INTERNALS_H
#define STORE_LMDB_INTERNALS_H

#include <limits.h>
#include <lmdb.h>
#include <stddef.h>
#include <stdint.h>

#define LMDB_KNOWN "LMDB 0.9.24 to 0.9.69"
#define LMDB_IS_KNOWN(major, minor, patch)                                                         \
    ((major) == 0 && (minor) == 9 && (patch) >= 24 && (patch) < 70)

_Static_assert(LMDB_IS_KNOWN(MDB_VERSION_MAJOR, MDB_VERSION_MINOR, MDB_VERSION_PATCH),
               "resmatch knows the page layout of " LMDB_KNOWN " only");

enum {
    /* LMDB's part of the lock file, in slots of 64 bytes. It maps the whole file but unmaps only
     * that part, so the stamp must share its last page. */
    LOCK_BYTES = 8192 - 64,
    GATE_BYTE = INT_MAX, /* above every process id */
};

enum { TREE_FREE, TREE_RECORDS, TREE_COUNT, TREE_DEPTH_MOST = 32 };

struct lmdb_tree {
    uint32_t page_size; /* of TREE_FREE alone */
    uint16_t flags;
    uint16_t depth;
    size_t branch_pages;
    size_t leaf_pages;
    size_t overflow_pages;
    size_t entries;
    size_t top;
};

/* A meta page. Commits alternate between the first two pages of the file. */
struct lmdb_root {
    size_t page;
    uint16_t unused;
    uint16_t flags;
    uint32_t bounds;
    uint32_t magic;
    uint32_t version;
    size_t address;
    size_t map_size;
    struct lmdb_tree trees[TREE_COUNT];
    size_t last_page;
    size_t transaction;
};

#define LMDB_MAGIC UINT32_C(0xbeefc0de)
#define NO_PAGE SIZE_MAX

enum { LMDB_DATA_VERSION = 1, ROOT_PAGES = 2, PAGE_LEAST = 512, PAGE_MOST = 32 << 10 };
enum { PAGE_BRANCH = 1, PAGE_LEAF = 2, PAGE_OVERFLOW = 4, PAGE_ROOT = 8 };
enum { ITEM_OVERFLOWS = 1, TREE_FLAGS = 0x7f };

struct lmdb_page {
    size_t number;
    uint16_t unused;
    uint16_t flags;
    union {
        struct {
            uint16_t lower; /* the end of `offsets` */
            uint16_t upper; /* the start of the items */
        };
        uint32_t run; /* of an overflow page */
    };
    uint16_t offsets[];
};

enum { PAGE_HEAD = offsetof(struct lmdb_page, offsets), ITEM_HEAD = 8 };

/* In a branch, `size` and `flags` together are the number of the page below. */
struct lmdb_item {
    uint32_t size;
    uint16_t flags;
    uint16_t key_size;
    const char *key;
};

#endif

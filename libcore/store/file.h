/* The committed state in LMDB: one snapshot to read, and one batch of writes.
 *
 * Keys are given without their table's byte. All reads come before the first
 * write, so what they return stays in place until then. Trouble unwinds
 * through the guard, and the caller then calls file_end() and file_close().
 */
#ifndef STORE_FILE_H
#define STORE_FILE_H

#include "store/disk.h"
#include "store/pages.h"

/* Where the last search of a table ended. */
struct finger {
    MDB_cursor *cursor;
    struct record at;    /* NULL key data past the last record */
    struct slice before; /* the key just below `at`; NULL data if not known */
};

struct state_file {
    struct guard *guard;
    struct disk disk;
    struct pages pages;
    MDB_env *env; /* stays open between transactions */
    MDB_txn *txn;
    MDB_dbi records;
    MDB_cursor *writer;
    bool writable; /* how `env` was opened */
    /* A reader that may not write the lock file holds no pages back, so writers can overtake it.
     * It checks and uses copies of the values, and asks file_commits_missed() at the end. */
    bool unlocked;
    struct arena copies;
    bool draft;
    uint64_t drafted;   /* the bytes put since the draft's last instalment */
    unsigned table_end; /* the tables from here on are not read, so their damage is no concern */
    uint64_t room;      /* what the map must have beyond the file, once it has been full */
    uint64_t expected;  /* the size that a state is mapped for, if its file is smaller */
    uintptr_t map;      /* the address of the file's first byte */
    struct state_header header;
    struct finger fingers[TABLE_END];
};

void file_init(struct state_file *file, struct guard *guard);
void file_close(struct state_file *file);

/* False if there is no state. `exclusive` waits for the write lock. */
bool file_begin(struct state_file *file, bool exclusive);
/* Starts an empty file. False if a state exists and may not be replaced. */
bool file_begin_draft(struct state_file *file, bool replace);
/* Ends the transaction, if any, and drops its writes. */
void file_end(struct state_file *file);
/* Since a reader began. */
uint64_t file_commits_missed(const struct state_file *file);
bool file_may_write(const struct state_file *file);

/* Runs an LMDB call with the guard up, and unwinds on any result but 0 and MDB_NOTFOUND. */
#define FILE_CALL(file, action, call)                                                              \
    ((file)->guard->exposed = true, file_result(file, action, call))
int file_result(struct state_file *file, const char *action, int code);

/* Between file.c, which has the transactions, and records.c, which has what is done in one. */
void file_read_header(struct state_file *file);
void file_drop_fingers(struct state_file *file);
/* LMDB keeps a transaction's pages in memory. No one else sees a draft, so it is committed in
 * instalments, which the disk takes while the next is made. This ends one and begins another. */
void file_pay_instalment(struct state_file *file);
void file_date_header(struct state_file *file);

/* The first record of the table at or `after` the key, or NULL; valid until the next search. Its
 * key is verified, and so is that no record lies between. */
const struct record *file_seek(struct state_file *file, enum table table, struct slice key,
                               bool after);
/* Verified, and without the seal. */
struct slice file_value(struct state_file *file, const struct record *record);
void file_verify(struct state_file *file);

/* Writing starts with the header, given the counts that will hold, and goes on in key order.
 * `bytes` is about how much will be put. */
void file_put_header(struct state_file *file, const uint64_t *counts, uint64_t bytes);
void file_put(struct state_file *file, enum table table, struct slice key, struct slice value);
void file_delete(struct state_file *file, enum table table, struct slice key);
/* A draft takes the state's name, and must then be closed. */
void file_commit(struct state_file *file);

#endif

/* Reading and writing the sealed records of one LMDB transaction. */
#include "store/file.h"

#include "store/sorted.h"

enum { INSTALMENT_BYTES = 1 << 20 };

struct full_key {
    unsigned char bytes[1 + KEY_BYTES_MOST];
};

static struct slice full_key(struct full_key *full, enum table table, struct slice key)
{
    full->bytes[0] = (unsigned char)table;
    if (key.size)
        memcpy(full->bytes + 1, key.data, key.size);
    return (struct slice){full->bytes, key.size + 1};
}

static MDB_val lmdb_value(struct slice bytes)
{
    return (MDB_val){bytes.size, (void *)bytes.data};
}

static unsigned table_of(const struct record *record)
{
    return *(const unsigned char *)record->key.data;
}

static _Noreturn void bad_record(struct state_file *file, unsigned table)
{
    guard_damaged(file->guard, table >= TABLE_DERIVED ? "a part of the index fails its checksum"
                                                      : "a record fails its checksum");
}

static struct finger *finger_of(struct state_file *file, unsigned table)
{
    struct finger *finger = &file->fingers[table];
    if (!finger->cursor)
        FILE_CALL(file, "read", mdb_cursor_open(file->txn, file->records, &finger->cursor));
    return finger;
}

void file_drop_fingers(struct state_file *file)
{
    for (size_t table = 0; table < TABLE_END; table++) {
        if (file->fingers[table].cursor)
            mdb_cursor_close(file->fingers[table].cursor);
        file->fingers[table] = (struct finger){0};
    }
}

/* A salvage takes what it can, and its caller counts the records. */
static bool checks_pages(const struct state_file *file)
{
    return file->table_end == TABLE_END;
}

/* 0 for NULL data. */
static uint64_t offset_of(const struct state_file *file, struct slice bytes)
{
    return bytes.data ? (uintptr_t)bytes.data - file->map : 0;
}

static bool is_in_file(const struct state_file *file, struct slice bytes)
{
    uint64_t size = (uint64_t)file->disk.status.st_size;
    uint64_t offset = (uintptr_t)bytes.data - file->map;
    return offset < size && bytes.size <= size - offset;
}

/* The record that the cursor comes to, with its key verified; NULL key data if there is none. */
static struct record move(struct state_file *file, unsigned table, MDB_cursor_op step,
                          struct slice to)
{
    MDB_val key = lmdb_value(to);
    MDB_val value;
    if (FILE_CALL(file, "read", mdb_cursor_get(file->fingers[table].cursor, &key, &value, step)))
        return (struct record){0};
    struct record record = {{key.mv_data, key.mv_size}, {value.mv_data, value.mv_size}};
    if (record.key.size == 0 || !is_in_file(file, record.key))
        bad_record(file, table);
    if (file->table_end < TABLE_END && table_of(&record) >= file->table_end)
        return record;
    if (!is_in_file(file, record.sealed) || !record_key_is_whole(&record))
        bad_record(file, table);
    return record;
}

static void check_leaf(struct state_file *file, struct slice key)
{
    if (key.data && checks_pages(file))
        pages_check_leaf(&file->pages, key, offset_of(file, key));
}

static void step_forward(struct state_file *file, unsigned table)
{
    struct finger *finger = &file->fingers[table];
    finger->before = finger->at.key;
    finger->at = move(file, table, MDB_NEXT, (struct slice){0});
    if (finger->at.key.data && slice_order(finger->at.key, finger->before) <= 0)
        guard_damaged(file->guard, "its records are out of order");
    /* In this order each leaf is read once, as only the last one is kept. */
    if (checks_pages(file))
        pages_check_step(&file->pages, finger->before, offset_of(file, finger->before),
                         offset_of(file, finger->at.key));
    check_leaf(file, finger->at.key);
}

/* A flipped key can mislead a search, but only to a place beside itself. So whole keys on both
 * sides prove that the one between them is absent. */
static void search(struct state_file *file, unsigned table, struct slice key)
{
    struct finger *finger = &file->fingers[table];
    finger->before = (struct slice){0};
    finger->at = move(file, table, MDB_SET_RANGE, key);
    check_leaf(file, finger->at.key);
    if (slice_equal(finger->at.key, key))
        return;
    finger->at = move(file, table, finger->at.key.data ? MDB_PREV : MDB_LAST, (struct slice){0});
    check_leaf(file, finger->at.key);
    if (!finger->at.key.data || slice_order(finger->at.key, key) >= 0)
        guard_damaged(file->guard, "its records are out of order");
    step_forward(file, table);
    if (finger->at.key.data && slice_order(finger->at.key, key) < 0)
        guard_damaged(file->guard, "its records are out of order");
}

const struct record *file_seek(struct state_file *file, enum table table, struct slice key,
                               bool after)
{
    struct full_key full;
    key = full_key(&full, table, key);
    struct finger *finger = finger_of(file, table);
    int order = finger->at.key.data ? slice_order(key, finger->at.key) : -1;
    bool in_gap = order < 0 && finger->before.data && slice_order(key, finger->before) >= !after;
    if (order != 0 && !in_gap) {
        search(file, table, key);
        order = !slice_equal(finger->at.key, key);
    }
    if (order == 0 && after)
        step_forward(file, table);
    return finger->at.key.data && table_of(&finger->at) == table ? &finger->at : NULL;
}

struct slice file_value(struct state_file *file, const struct record *record)
{
    struct record own = *record;
    if (file->unlocked)
        own.sealed.data = arena_copy(&file->copies, own.sealed.data, own.sealed.size);
    if (!record_is_whole(&own))
        bad_record(file, table_of(record));
    if (checks_pages(file))
        pages_check_used(&file->pages, offset_of(file, record->sealed));
    return (struct slice){own.sealed.data, own.sealed.size - SEAL_BYTES};
}

/* LMDB does not tell where its map is, but the place of one key in both gives it away. */
void file_read_header(struct state_file *file)
{
    struct record first;
    uint64_t offset = pages_first_record(&file->pages, file->pages.root, &first);
    if (offset == 0)
        guard_damaged(file->guard, "its header is out of reach");
    header_decode(file->guard, &first, &file->header);
    MDB_val key;
    MDB_val value;
    MDB_cursor *cursor = finger_of(file, 0)->cursor;
    if (FILE_CALL(file, "read", mdb_cursor_get(cursor, &key, &value, MDB_FIRST)))
        guard_damaged(file->guard, "its header is out of reach");
    file->map = (uintptr_t)key.mv_data - (uintptr_t)offset;
}

void file_verify(struct state_file *file)
{
    const struct lmdb_root *roots = file->pages.roots;
    if (roots[0].transaction + 1 != roots[1].transaction &&
        roots[1].transaction + 1 != roots[0].transaction)
        guard_damaged(file->guard, "its last two commits are not numbered in turn");
    pages_check_all(&file->pages);
    for (unsigned table = 1; table < TABLE_END; table++) {
        uint64_t count = 0;
        const struct record *record = file_seek(file, table, (struct slice){0}, false);
        for (; record; record = file_seek(file, table, record_key(record), true), count++)
            if (!record_is_whole(record))
                bad_record(file, table);
        if (count != file->header.counts[table])
            guard_damaged(file->guard, "it does not have the records that its header counts");
    }
}

static void put(struct state_file *file, struct slice key, struct slice value, unsigned flags)
{
    if (!file->draft)
        pages_check_route(&file->pages, key, false);
    MDB_val name = lmdb_value(key);
    MDB_val room = {.mv_size = value.size + SEAL_BYTES};
    FILE_CALL(file, "write", mdb_cursor_put(file->writer, &name, &room, MDB_RESERVE | flags));
    memcpy(room.mv_data, value.data, value.size);
    record_seal(key, value, (unsigned char *)room.mv_data + value.size);
}

void file_date_header(struct state_file *file)
{
    file->header.transaction = mdb_txn_id(file->txn);
    unsigned char encoded[HEADER_BYTES];
    header_encode(&file->header, encoded);
    put(file, HEADER_KEY, (struct slice){encoded, sizeof encoded}, 0);
}

void file_put_header(struct state_file *file, const uint64_t *counts, uint64_t bytes)
{
    /* LMDB would adjust each open cursor at every write. */
    file_drop_fingers(file);
    if (!file->draft)
        pages_check_free(&file->pages);
    if (!file->draft && file->room < bytes)
        file->room = bytes;
    FILE_CALL(file, "write", mdb_cursor_open(file->txn, file->records, &file->writer));
    memcpy(file->header.counts, counts, sizeof file->header.counts);
    file_date_header(file);
}

void file_put(struct state_file *file, enum table table, struct slice key, struct slice value)
{
    struct full_key full;
    if (file->draft && file->drafted >= INSTALMENT_BYTES)
        file_pay_instalment(file);
    memory_watch_heap();
    file->drafted += key.size + value.size + SEAL_BYTES;
    put(file, full_key(&full, table, key), value, file->draft ? MDB_APPEND : 0);
}

void file_delete(struct state_file *file, enum table table, struct slice key)
{
    struct full_key full;
    key = full_key(&full, table, key);
    pages_check_route(&file->pages, key, true);
    MDB_val name = lmdb_value(key);
    if (FILE_CALL(file, "write", mdb_del(file->txn, file->records, &name, NULL)))
        guard_damaged(file->guard, "its records are out of order");
}

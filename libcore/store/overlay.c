/* Gets, puts, scans and marks over a base, and what of them a commit must write. */
#include "store/overlay.h"

#include <stdlib.h>

_Static_assert(TABLE_END <= 64, "`touched` is one word");

/* About what the seal, the table's byte and LMDB add to a record. */
enum { RECORD_OVERHEAD = 20 };
/* About what an item of a loan comes to. */
enum { ITEM_BYTES = 256 };

static const struct slice nothing;

/* A key of the base. Its value is unverified, and has a seal only if it is the file's. */
struct found {
    struct slice key;
    struct record record;
    const struct loan *loan; /* that it is a row of, in place of `record`; or NULL */
};

static bool base_seek(struct store *store, enum table table, struct slice key, bool after,
                      struct found *found)
{
    struct layer *layer = &store->layers[table];
    if (layer->loan.count) {
        layer->loan_at = loan_seek(&layer->loan, key, after, layer->loan_at);
        *found = (struct found){loan_key(&layer->loan, layer->loan_at), .loan = &layer->loan};
        return layer->loan_at < layer->loan.count;
    }
    if (layer->base_count == 0)
        return false;
    store->base_seeks++;
    if (store->path) {
        const struct record *record = file_seek(&store->file, table, key, after);
        if (record)
            *found = (struct found){record_key(record), *record, NULL};
        return record != NULL;
    }
    const struct sorted_entry *entry = sorted_seek(&layer->kept, key, after);
    if (entry)
        *found = (struct found){entry_key(entry), {.sealed = entry_value(entry)}, NULL};
    return entry != NULL;
}

static bool base_find(struct store *store, enum table table, struct slice key, struct found *found)
{
    return base_seek(store, table, key, false, found) && slice_equal(found->key, key);
}

static struct slice base_value(struct store *store, const struct found *found)
{
    if (found->loan) {
        struct slice value = loan_value(found->loan, found->key, &store->encoded);
        return (struct slice){arena_copy(&store->values, value.data, value.size), value.size};
    }
    return store->path ? file_value(&store->file, &found->record) : found->record.sealed;
}

/* A damaged value equals nothing, so that a write replaces it. */
static bool base_equals(struct store *store, const struct found *found, struct slice value)
{
    if (found->loan)
        return slice_equal(loan_value(found->loan, found->key, &store->encoded), value);
    struct slice stored = found->record.sealed;
    if (!store->path)
        return slice_equal(stored, value);
    stored.size -= SEAL_BYTES;
    return slice_equal(stored, value) && record_is_whole(&found->record);
}

static bool is_hidden(struct layer *layer, struct slice key)
{
    return layer->cleared || sorted_find(&layer->hidden, key);
}

static bool base_shows(struct store *store, enum table table, struct slice key, struct found *found)
{
    return !is_hidden(&store->layers[table], key) && base_find(store, table, key, found);
}

static void check_key(struct store *store, struct slice key)
{
    if (key.size > KEY_BYTES_MOST)
        guard_refuse(&store->guard, "takes no name of %zu bytes", key.size);
}

struct slice store_get(struct store *store, enum table table, struct slice key)
{
    const struct sorted_entry *entry = sorted_find(&store->layers[table].written, key);
    if (entry)
        return entry_value(entry);
    struct found found;
    if (key.size > KEY_BYTES_MOST || !base_shows(store, table, key, &found))
        return nothing;
    return base_value(store, &found);
}

/* Takes `old`, the entry that a write has displaced, if any. */
static void remember(struct store *store, enum table table, struct slice key,
                     struct sorted_entry *old, bool existed)
{
    store->touched |= bitmap_bit(table);
    if (store->marks.size == 0) {
        entry_free(&store->recycler, old);
        return;
    }
    struct overlay_undo undo = {old ? old : entry_create(&store->recycler, key, nothing),
                                (uint8_t)table, old != NULL, existed};
    buffer_append(&store->undos, &undo, sizeof undo);
}

void store_put(struct store *store, enum table table, struct slice key, struct slice value)
{
    check_key(store, key);
    struct layer *layer = &store->layers[table];
    struct found found;
    bool in_base = (layer->base_count || layer->loan.count) && !sorted_find(&layer->written, key) &&
                   base_shows(store, table, key, &found);
    if (in_base && base_equals(store, &found, value))
        return;
    struct sorted_entry *old =
        sorted_put(&layer->written, entry_create(&store->recycler, key, value));
    bool existed = old || in_base;
    layer->count += !existed;
    remember(store, table, key, old, existed);
}

/* The value of a hidden key is a slice: the last key of its run, at first itself. */
static void hide(struct store *store, struct layer *layer, const struct found *found)
{
    struct slice reach = {&found->key, sizeof found->key};
    entry_free(&store->recycler,
               sorted_put(&layer->hidden, entry_create(&store->recycler, found->key, reach)));
}

void store_delete(struct store *store, enum table table, struct slice key)
{
    struct layer *layer = &store->layers[table];
    struct found found;
    bool in_base = key.size <= KEY_BYTES_MOST && base_shows(store, table, key, &found);
    if (in_base)
        hide(store, layer, &found);
    struct sorted_entry *old = sorted_remove(&layer->written, key);
    if (old || in_base) {
        layer->count--;
        remember(store, table, key, old, true);
    }
}

static void forget_changes(struct store *store, struct layer *layer)
{
    sorted_free(&layer->written, &store->recycler);
    sorted_free(&layer->hidden, &store->recycler);
    free(layer->loan.rows);
    layer->loan = (struct loan){0};
}

void store_clear(struct store *store, enum table table)
{
    struct layer *layer = &store->layers[table];
    if (store->marks.size > 0) {
        struct scan scan;
        for (store_scan(store, table, nothing, 0, &scan); scan_next(&scan);)
            store_delete(store, table, scan.key);
        return;
    }
    forget_changes(store, layer);
    layer->cleared = true;
    layer->count = 0;
    store->touched |= bitmap_bit(table);
}

void store_lend(struct store *store, enum table table, struct loan loan)
{
    struct layer *layer = &store->layers[table];
    if (layer->base_count == 0 && layer->count == 0 && store->marks.size == 0) {
        forget_changes(store, layer);
        layer->loan = loan;
        layer->count = loan.count;
        layer->cleared = false;
        store->touched |= bitmap_bit(table);
        return;
    }
    store->spending = loan.rows;
    for (size_t row = 0; row < loan.count; row++) {
        struct slice key = loan_key(&loan, row);
        loan_look_ahead(&loan, row);
        store_put(store, table, key, loan_value(&loan, key, &store->spent));
    }
    free(loan.rows);
    store->spending = NULL;
}

uint64_t store_count(struct store *store, enum table table)
{
    return store->layers[table].count;
}

void store_scan(struct store *store, enum table table, struct slice from, size_t prefix_size,
                struct scan *scan)
{
    check_key(store, from);
    scan->key = nothing;
    scan->value = nothing;
    scan->item = NULL;
    scan->store = store;
    scan->table = table;
    scan->prefix_size = prefix_size;
    scan->last_size = from.size;
    scan->started = false;
    if (from.size)
        memmove(scan->last, from.data, from.size);
}

static bool has_prefix(const struct scan *scan, struct slice key)
{
    return key.size >= scan->prefix_size && memcmp(key.data, scan->last, scan->prefix_size) == 0;
}

/* Each hidden key that a walk has passed learns how far that walk came, so that no run is crossed
 * key by key again, wherever in it a later walk starts. */
static void join_runs(struct store *store, struct slice last)
{
    for (size_t at = 0; at < store->passed.size; at += sizeof(void *)) {
        void *reach;
        memcpy((void *)&reach, store->passed.data + at, sizeof reach);
        memcpy(reach, &last, sizeof last);
    }
}

/* The next key of the base that shows, if it is below the written entry that comes next. */
static bool base_next(const struct scan *scan, struct slice last, const struct sorted_entry *bound,
                      struct found *found)
{
    struct store *store = scan->store;
    struct layer *layer = &store->layers[scan->table];
    bool shows = false;
    store->passed.size = 0;
    for (bool after = scan->started; !layer->cleared && !shows; after = true) {
        if (!base_seek(store, scan->table, last, after, found) || !has_prefix(scan, found->key) ||
            (bound && slice_order(found->key, entry_key(bound)) >= 0))
            break;
        struct sorted_entry *hidden = sorted_find(&layer->hidden, found->key);
        shows = !hidden;
        if (hidden) {
            void *reach = hidden->bytes;
            memcpy(&last, reach, sizeof last);
            buffer_append(&store->passed, (const void *)&reach, sizeof reach);
        }
    }
    join_runs(store, last);
    return shows;
}

static bool step(struct scan *scan, bool takes_item)
{
    struct slice last = {scan->last, scan->last_size};
    struct layer *layer = &scan->store->layers[scan->table];
    const struct sorted_entry *entry = sorted_seek(&layer->written, last, scan->started);
    if (entry && !has_prefix(scan, entry_key(entry)))
        entry = NULL;
    struct found found;
    struct slice key;
    scan->item = NULL;
    if (base_next(scan, last, entry, &found)) {
        key = found.key;
        if (found.loan)
            loan_look_ahead(found.loan, layer->loan_at);
        if (takes_item && found.loan)
            scan->item = loan_item(found.loan, key);
        scan->value = scan->item ? nothing : base_value(scan->store, &found);
    } else if (entry) {
        key = entry_key(entry);
        scan->value = entry_value(entry);
    } else {
        return false;
    }
    memcpy(scan->last, key.data, key.size);
    scan->last_size = key.size;
    scan->started = true;
    scan->key = (struct slice){scan->last, key.size};
    return true;
}

bool scan_next(struct scan *scan)
{
    return step(scan, false);
}

bool scan_next_item(struct scan *scan)
{
    return step(scan, true);
}

size_t store_mark(struct store *store)
{
    size_t mark = store->marks.size;
    buffer_append(&store->marks, &store->undos.size, sizeof store->undos.size);
    return mark;
}

static struct overlay_undo *last_undo(struct store *store)
{
    return (struct overlay_undo *)(void *)(store->undos.data + store->undos.size) - 1;
}

void store_keep(struct store *store, size_t mark)
{
    store->marks.size = mark;
    for (; mark == 0 && store->undos.size > 0; store->undos.size -= sizeof(struct overlay_undo))
        entry_free(&store->recycler, last_undo(store)->entry);
}

static void undo_last(struct store *store)
{
    const struct overlay_undo undo = *last_undo(store);
    struct layer *layer = &store->layers[undo.table];
    struct slice key = entry_key(undo.entry);
    struct found found;
    bool shows = base_shows(store, undo.table, key, &found);
    struct sorted_entry *back = undo.was_written ? undo.entry : NULL;
    /* What was hidden stays so, and comes back as a copy. */
    if (!back && undo.existed && !shows && base_find(store, undo.table, key, &found))
        back = entry_create(&store->recycler, key, base_value(store, &found));
    struct sorted_entry *old =
        back ? sorted_put(&layer->written, back) : sorted_remove(&layer->written, key);
    layer->count += (uint64_t)undo.existed - (old || shows);
    entry_free(&store->recycler, old);
    if (!undo.was_written)
        entry_free(&store->recycler, undo.entry);
    store->undos.size -= sizeof undo;
}

void store_rollback(struct store *store, size_t mark)
{
    size_t size;
    memcpy(&size, store->marks.data + mark, sizeof size);
    while (store->undos.size > size)
        undo_last(store);
    store->marks.size = mark;
}

/* Afterwards `hidden` is what to delete and `written` what to put, and scans are over. */
static bool settle(struct store *store, enum table table)
{
    struct layer *layer = &store->layers[table];
    struct found found = {0};
    for (bool after = false; layer->cleared && base_seek(store, table, found.key, after, &found);
         after = true)
        if (!sorted_find(&layer->written, found.key))
            hide(store, layer, &found);
    layer->cleared = false;
    if (layer->base_count == 0) {
        store->written_bytes +=
            layer->written.bytes + layer->count * RECORD_OVERHEAD +
            layer->loan.count * (layer->loan.key_size + (layer->loan.encode ? ITEM_BYTES : 0));
        return layer->count > 0;
    }
    for (struct sorted_entry *entry = sorted_seek(&layer->written, nothing, false), *next; entry;
         entry = next) {
        struct slice key = entry_key(entry);
        next = sorted_seek(&layer->written, key, true);
        entry_free(&store->recycler, sorted_remove(&layer->hidden, key));
        if (base_find(store, table, key, &found) && base_equals(store, &found, entry_value(entry)))
            entry_free(&store->recycler, sorted_remove(&layer->written, key));
        else
            store->written_bytes += key.size + entry->value_size + RECORD_OVERHEAD;
    }
    return layer->written.count || layer->hidden.count;
}

bool store_differs(struct store *store, enum table table)
{
    struct layer *layer = &store->layers[table];
    if (layer->count != layer->base_count)
        return true;
    /* With as many keys as the base, it is the same if all that was written is there. */
    struct found found;
    for (const struct sorted_entry *entry = sorted_seek(&layer->written, nothing, false); entry;
         entry = sorted_seek(&layer->written, entry_key(entry), true))
        if (!base_find(store, table, entry_key(entry), &found) ||
            !base_equals(store, &found, entry_value(entry)))
            return true;
    return false;
}

bool overlay_settle(struct store *store)
{
    store_keep(store, 0);
    bool differs = false;
    BITMAP_EACH(table, &store->touched, TABLE_END)
        differs |= settle(store, table);
    return differs;
}

struct flush {
    struct store *store;
    enum table table;
    size_t row; /* of the loan: the next to go */
};

static void flush_deletion(void *context, struct sorted_entry **entry)
{
    const struct flush *flush = context;
    if (flush->store->path)
        file_delete(&flush->store->file, flush->table, entry_key(*entry));
    else
        entry_free(&flush->store->recycler,
                   sorted_remove(&flush->store->layers[flush->table].kept, entry_key(*entry)));
}

/* The rows up to a key that is written, which takes the place of its own row; or all that is left.
 */
static void flush_loan(struct flush *flush, const struct sorted_entry *bound)
{
    struct store *store = flush->store;
    struct layer *layer = &store->layers[flush->table];
    for (; flush->row < layer->loan.count; flush->row++) {
        struct slice key = loan_key(&layer->loan, flush->row);
        int order = bound ? slice_order(key, entry_key(bound)) : -1;
        if (order > 0)
            return;
        loan_look_ahead(&layer->loan, flush->row);
        if (order == 0 || sorted_find(&layer->hidden, key))
            continue;
        struct slice value = loan_value(&layer->loan, key, &store->encoded);
        if (store->path)
            file_put(&store->file, flush->table, key, value);
        else
            sorted_put(&layer->kept, entry_create(&store->recycler, key, value));
    }
}

static void flush_write(void *context, struct sorted_entry **entry)
{
    struct flush *flush = context;
    flush_loan(flush, *entry);
    if (flush->store->path) {
        file_put(&flush->store->file, flush->table, entry_key(*entry), entry_value(*entry));
        return;
    }
    entry_free(&flush->store->recycler,
               sorted_put(&flush->store->layers[flush->table].kept, *entry));
    *entry = NULL;
}

void overlay_flush(struct store *store)
{
    BITMAP_EACH(table, &store->touched, TABLE_END) {
        struct layer *layer = &store->layers[table];
        struct flush flush = {store, table, 0};
        if (layer->base_count)
            sorted_drain(&layer->hidden, &store->recycler, flush_deletion, &flush);
        sorted_drain(&layer->written, &store->recycler, flush_write, &flush);
        flush_loan(&flush, NULL);
        if (!store->path)
            layer->base_count = layer->count;
    }
}

void overlay_drop(struct store *store)
{
    store_keep(store, 0);
    BITMAP_EACH(table, &store->touched, TABLE_END) {
        struct layer *layer = &store->layers[table];
        forget_changes(store, layer);
        layer->cleared = false;
        layer->count = layer->base_count;
    }
    free(store->spending);
    store->spending = NULL;
    arena_free(&store->values);
    /* With a file no entry is left, and the next transaction's may lie in order again. */
    if (store->path && store->touched) {
        arena_reset(&store->recycler.arena);
        store->recycler = (struct recycler){.arena = store->recycler.arena};
    }
    store->touched = 0;
    store->written_bytes = 0;
}

/* A store's life, and the course of a transaction: begin, work, commit, or run again. */
#include "store/overlay.h"
#include "store/replaced.h"

#include <stdlib.h>

/* Each further run needs a cause of its own: a full map, a replaced file, a reader overtaken. */
enum { RUNS_MOST = 100 };

struct transaction {
    enum access access;
    bool (*work)(struct store *store, void *context, struct error *error);
    void *context;
    bool exclusive; /* it takes the write lock */
};

struct store *store_create(const char *path)
{
    struct store *store = memory_zeroed(1, sizeof *store);
    if (path)
        store->path = memcpy(memory_zeroed(strlen(path) + 1, 1), path, strlen(path) + 1);
    store->guard.path = path ? store->path : "in memory";
    file_init(&store->file, &store->guard);
    file_init(&store->replaced, &store->guard);
    return store;
}

void store_destroy(struct store *store)
{
    if (!store)
        return;
    file_close(&store->file);
    for (size_t table = 0; table < TABLE_END; table++)
        sorted_free(&store->layers[table].kept, &store->recycler);
    arena_free(&store->recycler.arena);
    buffer_free(&store->undos);
    buffer_free(&store->marks);
    buffer_free(&store->passed);
    buffer_free(&store->encoded);
    buffer_free(&store->spent);
    buffer_free(&store->enders);
    free(store->path);
    free(store);
}

void store_expect(struct store *store, uint64_t bytes)
{
    store->file.expected = bytes;
}

void store_on_end(struct store *store, void (*end)(void *context), void *context)
{
    struct ender ender = {end, context};
    buffer_append(&store->enders, &ender, sizeof ender);
}

static void end_work(struct store *store)
{
    while (store->enders.size > 0) {
        struct ender ender;
        store->enders.size -= sizeof ender;
        memcpy(&ender, store->enders.data + store->enders.size, sizeof ender);
        ender.end(ender.context);
    }
}

void store_damaged(struct store *store, const char *what)
{
    guard_damaged(&store->guard, what);
}

void store_verify(struct store *store)
{
    if (store->file.txn)
        file_verify(&store->file);
}

void store_each_replaced(struct store *store, enum table table, struct slice key,
                         void (*visit)(void *context, struct slice value), void *context)
{
    replaced_search(&store->replaced, table, key, visit, context);
}

static bool refuse_existing(struct store *store)
{
    return fail_input(store->guard.error, "the state %s exists; --force replaces it", store->path);
}

static bool begin_file(struct store *store, const struct transaction *transaction)
{
    enum access access = transaction->access;
    if (access == ACCESS_NEW || access == ACCESS_REPLACE)
        file_close(&store->file);
    if (access == ACCESS_REPLACE)
        replaced_hold(&store->replaced);
    if (access == ACCESS_NEW && disk_open(&store->file.disk))
        return refuse_existing(store);
    bool exists = access < ACCESS_NEW && file_begin(&store->file, transaction->exclusive);
    if (!exists && (access < ACCESS_TRY || access == ACCESS_WRITE))
        return fail_system(store->guard.error,
                           "no state at %s: run rm-load first, or name another with --state or "
                           "RM_STATE",
                           store->path);
    store->file.table_end = access == ACCESS_SALVAGE ? TABLE_DERIVED : TABLE_END;
    for (size_t table = 0; table < TABLE_END; table++) {
        struct layer *layer = &store->layers[table];
        layer->base_count =
            exists && table < store->file.table_end ? store->file.header.counts[table] : 0;
        layer->count = layer->base_count;
    }
    return true;
}

/* Only the holder of the draft can put another file at the path. */
static void begin_draft(struct store *store)
{
    bool replacing = store->replaced.disk.data >= 0;
    if (!file_begin_draft(&store->file, replacing))
        guard_again(&store->guard, "keeps being replaced");
    if (replacing)
        disk_confirm(&store->replaced.disk);
}

static void commit_file(struct store *store)
{
    struct state_file *file = &store->file;
    if (!file->txn)
        begin_draft(store);
    uint64_t counts[TABLE_END];
    for (size_t table = 0; table < TABLE_END; table++)
        counts[table] = store->layers[table].count;
    file_put_header(file, counts, store->written_bytes);
    overlay_flush(store);
    file_commit(file);
}

static bool run(struct store *store, const struct transaction *transaction)
{
    if (store->path && !begin_file(store, transaction))
        return false;
    bool done = transaction->work(store, transaction->context, store->guard.error);
    end_work(store);
    if (!done || transaction->access < ACCESS_WRITE)
        return done;
    bool differs = overlay_settle(store);
    if (!store->path)
        overlay_flush(store);
    else if (differs || !store->file.txn)
        commit_file(store);
    return true;
}

/* UNWIND_NONE if the work is done. */
static enum unwinding run_guarded(struct store *store, const struct transaction *transaction)
{
    switch (sigsetjmp(store->guard.landing, 0)) {
    case UNWIND_NONE:
        return run(store, transaction) ? UNWIND_NONE : UNWIND_FAILED;
    case UNWIND_DAMAGED:
        return UNWIND_DAMAGED;
    case UNWIND_AGAIN:
        return UNWIND_AGAIN;
    default:
        return UNWIND_FAILED;
    }
}

/* Damage can fault here too. Each step forgets its object first, so the second pass skips it. */
static void clean_up(struct store *store, bool keep_open)
{
    (void)sigsetjmp(store->guard.landing, 0);
    end_work(store);
    overlay_drop(store);
    file_end(&store->file);
    /* Closing either file drops the process's locks of both, so the write lock goes first. */
    file_end(&store->replaced);
    file_close(&store->replaced);
    if (!keep_open || store->file.draft)
        file_close(&store->file);
}

/* A reader that is held up as it begins can take others' commits for damage, so it asks again with
 * the write lock if it may. With no lock at all, its pages are safe until the third commit. */
static enum unwinding reconsider(struct store *store, struct transaction *transaction,
                                 enum unwinding outcome)
{
    const struct state_file *file = &store->file;
    if (transaction->exclusive || !file->txn)
        return outcome;
    bool damaged = outcome == UNWIND_DAMAGED;
    if (damaged && file_may_write(file)) {
        transaction->exclusive = true;
        return UNWIND_AGAIN;
    }
    uint64_t missed = file_commits_missed(file);
    if (damaged ? missed == 0 : !file->unlocked || missed < 2)
        return outcome;
    fail_system(store->guard.error,
                "the state %s changes too fast to be read without write access to it", store->path);
    return UNWIND_AGAIN;
}

bool store_transact(struct store *store, enum access access,
                    bool (*work)(struct store *store, void *context, struct error *error),
                    void *context, struct error *error)
{
    struct transaction transaction = {access, work, context, access >= ACCESS_WRITE};
    enum unwinding outcome = UNWIND_AGAIN;
    store->guard.error = error;
    for (int runs = 0; runs < RUNS_MOST && outcome == UNWIND_AGAIN; runs++) {
        if (runs > 0)
            error->kind = ERROR_NONE;
        if (store->path)
            guard_arm(&store->guard);
        outcome = reconsider(store, &transaction, run_guarded(store, &transaction));
        clean_up(store, outcome == UNWIND_NONE && store->file.env);
        if (store->path)
            guard_disarm();
    }
    return outcome == UNWIND_NONE;
}

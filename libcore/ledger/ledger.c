/* The ledger's transaction: its counters, its configuration and its index. */
#include "ledger/private.h"

#include <stdlib.h>

#define COUNTERS_KEY ((struct slice){"counters", 8})
#define CONFIG_KEY ((struct slice){"config", 6})
/* In TABLE_CHUNKS, beside the chunks. */
#define VERSION_KEY NUMBERS(CHUNK_KINDS)

struct ledger_call {
    enum access access;
    bool (*work)(struct ledger *ledger, void *context, struct error *error);
    void *context;
};

void ledger_put(struct ledger *ledger, enum table table, struct slice key,
                const struct schema *schema, const void *value)
{
    ledger->encoded.size = 0;
    codec_encode(schema, value, &ledger->encoded);
    store_put(ledger->store, table, key, buffer_slice(&ledger->encoded));
}

void ledger_decode(struct ledger *ledger, const struct schema *schema, struct slice bytes,
                   struct arena *arena, void *value)
{
    if (!bytes.data)
        store_damaged(ledger->store, "a record is missing");
    if (!codec_decode(schema, bytes, arena, value))
        store_damaged(ledger->store, "a record cannot be decoded");
}

struct ids ledger_ids(struct ledger *ledger, enum table table, struct slice prefix,
                      struct arena *arena)
{
    struct ids ids = {0};
    struct scan scan;
    if (store_count(ledger->store, table) == 0)
        return ids;
    store_scan(ledger->store, table, prefix, prefix.size, &scan);
    while (scan_next(&scan))
        *LIST_PUSH(arena, &ids) = number_at(scan.key, prefix.size / sizeof(uint64_t));
    return ids;
}

void ledger_derive(struct ledger *ledger, enum table table, struct slice key, struct slice value,
                   int sign)
{
    if (sign > 0)
        store_put(ledger->store, table, key, value);
    else
        store_delete(ledger->store, table, key);
}

void ledger_catch_up(struct ledger *ledger)
{
    ledger_file_owners(ledger);
    ledger_post_charges(ledger);
}

struct store *ledger_store(struct ledger *ledger)
{
    return ledger->store;
}

struct counters *ledger_counters(struct ledger *ledger)
{
    return &ledger->counters;
}

static void skip_ids(void *context, struct slice stored)
{
    struct counters *counters = context;
    if (counters->next_group < number_at(stored, 0))
        counters->next_group = number_at(stored, 0);
}

void ledger_skip_replaced_ids(struct ledger *ledger)
{
    store_each_replaced(ledger->store, TABLE_META, COUNTERS_KEY, skip_ids, &ledger->counters);
}

const struct config *ledger_config(struct ledger *ledger)
{
    return &ledger->config;
}

void ledger_put_config(struct ledger *ledger, const struct config *config)
{
    ledger->config = *(struct config *)codec_copy(&schema_config, config, &ledger->arena);
    ledger_put(ledger, TABLE_META, CONFIG_KEY, &schema_config, config);
}

/* An index has these chunks for as long as it has nodes, so the lack of one is damage. */
static bool is_essential(enum chunk_kind kind, uint64_t number)
{
    return kind == CHUNK_SITES || kind == CHUNK_LAYOUT || kind == CHUNK_TAINT ||
           (kind == CHUNK_BLOCK && number >> 32 == PLANE_IDLE);
}

static struct slice load_chunk(void *context, enum chunk_kind kind, uint64_t number)
{
    struct ledger *ledger = context;
    struct slice bytes = store_get(ledger->store, TABLE_CHUNKS, NUMBERS(kind, number));
    if (!bytes.data && is_essential(kind, number))
        store_damaged(ledger->store, "a chunk of the index is missing");
    return bytes;
}

static void save_chunk(void *context, enum chunk_kind kind, uint64_t number, struct slice bytes)
{
    struct ledger *ledger = context;
    ledger_derive(ledger, TABLE_CHUNKS, NUMBERS(kind, number), bytes,
                  index_implies(ledger->index, kind, number, bytes) ? -1 : 1);
}

static struct slice find_traits(void *context, uint64_t breed)
{
    return store_get(((struct ledger *)context)->store, TABLE_TRAITS, NUMBERS(breed));
}

void ledger_take_index(struct ledger *ledger, struct index *index)
{
    ledger->index = index;
    index_share_traits(index, (struct traits_source){find_traits, ledger});
}

struct index *ledger_index(struct ledger *ledger)
{
    if (!ledger->index)
        ledger_take_index(ledger, index_open((struct chunk_source){load_chunk, ledger}));
    return ledger->index;
}

void ledger_suspend_index(struct ledger *ledger)
{
    ledger->index_suspended = true;
}

/* Chunks are native structs, so the byte order is part of their version. */
static struct slice index_version(void)
{
    static const uint32_t version = INDEX_VERSION;
    return (struct slice){&version, sizeof version};
}

void ledger_flush(struct ledger *ledger)
{
    const struct counters *counters = &ledger->counters;
    ledger_catch_up(ledger);
    if (ledger->index)
        chunks_each_changed(index_chunks(ledger->index), save_chunk, ledger);
    store_put(ledger->store, TABLE_CHUNKS, VERSION_KEY, index_version());
    store_put(ledger->store, TABLE_META, COUNTERS_KEY,
              NUMBERS(counters->next_group, counters->next_node, counters->next_ending,
                      (uint64_t)counters->snapshot_time, counters->saw_kube_system,
                      counters->same_second));
}

static void open_ledger(struct ledger *ledger)
{
    struct slice counters = store_get(ledger->store, TABLE_META, COUNTERS_KEY);
    ledger->counters = (struct counters){1, 1, 1, TIME_NONE, false, 0};
    ledger->began_groupless = store_count(ledger->store, TABLE_GROUPS) == 0;
    for (enum table table = TABLE_DERIVED; table <= TABLE_LAST; table++)
        ledger->began_groupless &= !table_finds_groups(table) || !store_count(ledger->store, table);
    if (!counters.data && store_count(ledger->store, TABLE_META) == 0)
        return;
    if (!counters.data)
        store_damaged(ledger->store, "the counters are missing");
    ledger->counters = (struct counters){
        .next_group = number_at(counters, 0),
        .next_node = (uint32_t)number_at(counters, 1),
        .next_ending = number_at(counters, 2),
        .snapshot_time = (int64_t)number_at(counters, 3),
        .saw_kube_system = number_at(counters, 4) != 0,
        .same_second = number_at(counters, 5),
    };
    if (store_count(ledger->store, TABLE_META) > 1)
        ledger_decode(ledger, &schema_config, store_get(ledger->store, TABLE_META, CONFIG_KEY),
                      &ledger->arena, &ledger->config);
    struct slice version = store_get(ledger->store, TABLE_CHUNKS, VERSION_KEY);
    if (version.size != index_version().size ||
        memcmp(version.data, index_version().data, version.size) != 0)
        ledger_reindex(ledger);
}

static void close_ledger(void *context)
{
    struct ledger *ledger = context;
    index_close(ledger->index);
    LIST_EACH(index, &ledger->earlier)
        index_close(*index);
    free(ledger->pod_rows);
    arena_free(&ledger->arena);
    arena_free(&ledger->scratch);
    arena_free(&ledger->unposted_arena);
    buffer_free(&ledger->encoded);
    buffer_free(&ledger->owners);
    free(ledger);
}

static bool run(struct store *store, void *context, struct error *error)
{
    const struct ledger_call *call = context;
    struct ledger *ledger = memory_zeroed(1, sizeof *ledger);
    ledger->store = store;
    for (size_t column = 0; column < COUNT_OF(ledger->unposted); column++)
        ledger->unposted[column].arena = &ledger->unposted_arena;
    store_on_end(store, close_ledger, ledger);
    open_ledger(ledger);
    if (!call->work(ledger, call->context, error))
        return false;
    if (call->access == ACCESS_READ || call->access == ACCESS_TRY)
        return true;
    if (ledger->index)
        chunks_drain(index_chunks(ledger->index), CHUNK_TALLY, save_chunk, ledger);
    ledger_flush(ledger);
    return true;
}

bool ledger_transact(struct store *store, enum access access,
                     bool (*work)(struct ledger *ledger, void *context, struct error *error),
                     void *context, struct error *error)
{
    return store_transact(store, access, run, &(struct ledger_call){access, work, context}, error);
}

struct ledger_mark ledger_mark(struct ledger *ledger)
{
    struct index *index = ledger_index(ledger);
    ledger_catch_up(ledger);
    ledger->marks++;
    return (struct ledger_mark){
        store_mark(ledger->store), index,           chunks_mark(index_chunks(index)),
        ledger->counters,          ledger->changes, ledger->now};
}

void ledger_rollback(struct ledger *ledger, const struct ledger_mark *mark)
{
    ledger->marks--;
    while (ledger->index != mark->index) {
        index_close(ledger->index);
        ledger->index = ledger->earlier.items[--ledger->earlier.count];
        ledger->nodes = (struct map){0};
    }
    store_rollback(ledger->store, mark->store);
    chunks_rollback(index_chunks(mark->index), mark->chunks);
    ledger->counters = mark->counters;
    ledger->now = mark->now;
    if (ledger->changes != mark->changes) {
        ledger->changes++;
        ledger->traits_written = (struct map){0};
    }
}

void ledger_keep(struct ledger *ledger, const struct ledger_mark *mark)
{
    ledger->marks--;
    store_keep(ledger->store, mark->store);
    chunks_keep(index_chunks(mark->index), mark->chunks);
}

struct config_call {
    struct arena *arena;
    struct config *config;
};

static bool read_config(struct store *store, void *context, struct error *error)
{
    const struct config_call *call = context;
    (void)error;
    *call->config = (struct config){0};
    if (store_count(store, TABLE_META) > 1)
        ledger_decode(&(struct ledger){.store = store}, &schema_config,
                      store_get(store, TABLE_META, CONFIG_KEY), call->arena, call->config);
    return true;
}

bool ledger_read_config(struct store *store, struct arena *arena, struct config *config,
                        struct error *error)
{
    return store_transact(store, ACCESS_TRY, read_config, &(struct config_call){arena, config},
                          error);
}

/* The tally's chunks: arrays of entries, sorted by key and item.
 *
 * Keys with few items share a home chunk, so that a label on one pod costs one
 * entry. A key with more has chunks of its own, more of them as it grows, and
 * leaves at home only an entry that gives its size.
 */
#include "index/tally.h"

#include <stdlib.h>

#define SIZE_ITEM UINT64_MAX

enum { HOME_BITS = 12, HOMES = 1 << HOME_BITS };
enum { HOME_ITEMS = 32, SHARD_ITEMS = 256, SHARD_GROWTH = 8, MOST_SHARDS = 32768 };

/* A chunk, and where in it an entry is or would be. */
struct tally_spot {
    uint64_t chunk;
    const struct tally_entry *entries;
    size_t count;
    size_t at;
    bool found;
};

static uint32_t shards_for(uint64_t size)
{
    if (size <= HOME_ITEMS)
        return 0;
    uint32_t shards = 1;
    while (size > (uint64_t)shards * SHARD_ITEMS && shards < MOST_SHARDS)
        shards *= SHARD_GROWTH;
    return shards;
}

static uint64_t shard_chunk(uint64_t key, uint32_t shard)
{
    return hash_number(key + shard) | HOMES;
}

static uint32_t shard_of(uint64_t item, uint32_t shards)
{
    return hash_number(item) & (shards - 1);
}

static uint64_t chunk_of(uint64_t key, uint64_t item, uint32_t shards)
{
    return shards ? shard_chunk(key, shard_of(item, shards)) : key % HOMES;
}

static bool precedes(const struct tally_entry *entry, uint64_t key, uint64_t item)
{
    return entry->key < key || (entry->key == key && entry->item < item);
}

/* Hashes are even, so an entry's place can be guessed, and the search reads little memory. */
static struct tally_spot seek(struct chunks *chunks, uint64_t chunk, uint64_t key, uint64_t item)
{
    struct slice bytes = chunks_read(chunks, CHUNK_TALLY, chunk);
    const struct tally_entry *entries = bytes.data;
    size_t count = entries ? bytes.size / sizeof *entries : 0;
    uint64_t hash = chunk < HOMES ? key : item;
    size_t low = 0;
    size_t high = count;
    if (hash > UINT32_MAX) {
        low = high = (hash >> 32) * count >> 32;
        for (size_t step = 2; low > 0 && !precedes(&entries[low - 1], key, item); step *= 2) {
            high = low - 1;
            low = low > step ? low - step : 0;
        }
        for (size_t step = 2; high < count && precedes(&entries[high], key, item); step *= 2) {
            low = high + 1;
            high = count - high > step ? high + step : count;
        }
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (precedes(&entries[middle], key, item))
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < count && entries[low].key == key && entries[low].item == item;
    return (struct tally_spot){chunk, entries, count, low, found};
}

/* Returns how the number of entries changed. */
static int add_in_chunk(struct chunks *chunks, uint64_t chunk, struct tally_entry change)
{
    struct tally_spot spot = seek(chunks, chunk, change.key, change.item);
    size_t bytes = spot.count * sizeof change;
    size_t tail = (spot.count - spot.at) * sizeof change;
    struct tally_entry *entries =
        chunks_write(chunks, CHUNK_TALLY, chunk, spot.found ? bytes : bytes + sizeof change);
    struct tally_entry *entry = &entries[spot.at];
    if (!spot.found) {
        memmove(entry + 1, entry, tail);
        *entry = change;
        return 1;
    }
    entry->count += change.count;
    if (entry->count != 0)
        return 0;
    memmove(entry, entry + 1, tail - sizeof change);
    chunks_write(chunks, CHUNK_TALLY, chunk, bytes - sizeof change);
    return -1;
}

uint64_t tally_size(struct chunks *chunks, uint64_t key)
{
    struct tally_spot spot = seek(chunks, key % HOMES, key, 0);
    size_t end = spot.at;
    while (end < spot.count && spot.entries[end].key == key)
        end++;
    if (end > spot.at && spot.entries[spot.at].item == SIZE_ITEM)
        return (uint64_t)spot.entries[spot.at].count;
    return end - spot.at;
}

static void list_chunk(struct chunks *chunks, uint64_t chunk, uint64_t key,
                       struct tally_entries *entries, struct arena *arena)
{
    struct tally_spot spot = seek(chunks, chunk, key, 0);
    for (size_t at = spot.at; at < spot.count && spot.entries[at].key == key; at++)
        *LIST_PUSH(arena, entries) = spot.entries[at];
}

static void list_shards(struct chunks *chunks, uint64_t key, uint32_t shards,
                        struct tally_entries *entries, struct arena *arena)
{
    if (shards == 0)
        list_chunk(chunks, key % HOMES, key, entries, arena);
    for (uint32_t shard = 0; shard < shards; shard++)
        list_chunk(chunks, shard_chunk(key, shard), key, entries, arena);
}

static void reshard(struct chunks *chunks, uint64_t key, uint32_t from, uint32_t to)
{
    struct arena arena = {0};
    struct tally_entries entries = {0};
    list_shards(chunks, key, from, &entries, &arena);
    /* From the end, so that nothing has to close the gap. */
    for (uint32_t i = entries.count; i-- > 0;) {
        struct tally_entry entry = entries.items[i];
        entry.count = -entry.count;
        add_in_chunk(chunks, chunk_of(key, entry.item, from), entry);
    }
    LIST_EACH(entry, &entries)
        add_in_chunk(chunks, chunk_of(key, entry->item, to), *entry);
    arena_free(&arena);
}

static void add_to_size(struct chunks *chunks, uint64_t key, int64_t change)
{
    add_in_chunk(chunks, key % HOMES, (struct tally_entry){key, SIZE_ITEM, change});
}

int tally_add(struct chunks *chunks, uint64_t key, uint64_t item, int64_t count)
{
    if (count == 0)
        return 0;
    int64_t size = (int64_t)tally_size(chunks, key);
    uint32_t shards = shards_for((uint64_t)size);
    struct tally_entry entry = {key, item, count};
    int change = add_in_chunk(chunks, chunk_of(key, item, shards), entry);
    if (change == 0)
        return 0;

    uint32_t needed = shards_for((uint64_t)(size + change));
    if (shards)
        add_to_size(chunks, key, needed ? change : -size);
    if (needed != shards)
        reshard(chunks, key, shards, needed);
    if (needed && !shards)
        add_to_size(chunks, key, size + change);
    return size == 0 || size + change == 0 ? change : 0;
}

int64_t tally_count(struct chunks *chunks, uint64_t key, uint64_t item)
{
    uint32_t shards = shards_for(tally_size(chunks, key));
    struct tally_spot spot = seek(chunks, chunk_of(key, item, shards), key, item);
    return spot.found ? spot.entries[spot.at].count : 0;
}

void tally_list(struct chunks *chunks, uint64_t key, struct tally_entries *entries,
                struct arena *arena)
{
    list_shards(chunks, key, shards_for(tally_size(chunks, key)), entries, arena);
}

/* A batch is in parts, by home, each small enough to be sorted in the processor's cache. Its keys
 * are turned so that the home comes first. */
enum { BATCH_PARTS = 64, SHEET_ENTRIES = 680 };

struct tally_sheet {
    struct tally_sheet *previous;
    struct tally_entry entries[SHEET_ENTRIES];
};

struct tally_batch {
    struct tally_sheet *last[BATCH_PARTS];
    size_t counts[BATCH_PARTS];
};

static uint64_t turned(uint64_t key, int bits)
{
    return key >> bits | key << (64 - bits);
}

struct tally_batch *tally_batch_begin(void)
{
    return memory_zeroed(1, sizeof(struct tally_batch));
}

void tally_batch_add(struct tally_batch *batch, uint64_t key, uint64_t item, int64_t count)
{
    size_t part = key % HOMES / (HOMES / BATCH_PARTS);
    size_t at = batch->counts[part]++ % SHEET_ENTRIES;
    if (at == 0) {
        struct tally_sheet *sheet = memory_resize(NULL, 1, sizeof *sheet);
        sheet->previous = batch->last[part];
        batch->last[part] = sheet;
    }
    batch->last[part]->entries[at] = (struct tally_entry){turned(key, HOME_BITS), item, count};
}

static void sort_entries(struct tally_entry *entries, size_t count)
{
    sort_rows(entries, count, sizeof *entries, 2);
}

/* The entries are sorted. */
static void join_chunk(struct chunks *chunks, uint64_t chunk, const struct tally_entry *entries,
                       size_t count)
{
    size_t old = chunks_read(chunks, CHUNK_TALLY, chunk).size / sizeof *entries;
    struct tally_entry *all = chunks_write(chunks, CHUNK_TALLY, chunk, (old + count) * sizeof *all);
    memcpy(all + old, entries, count * sizeof *all);
    if (old)
        sort_entries(all, old + count);
}

/* All the entries of one key. */
static void write_shards(struct chunks *chunks, struct tally_entry *entries, size_t count)
{
    uint64_t key = entries->key;
    uint32_t shards = shards_for(count);
    for (size_t i = 0; i < count; i++)
        entries[i].key = shard_of(entries[i].item, shards);
    sort_entries(entries, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t shard = (uint32_t)entries[first].key;
        while (end < count && entries[end].key == shard)
            entries[end++].key = key;
        join_chunk(chunks, shard_chunk(key, shard), entries + first, end - first);
    }
}

/* Sorts, leaves one entry for each key and item, and turns the keys back. Gives the new count. */
static size_t sum_up(struct tally_entry *entries, size_t count)
{
    size_t kept = 0;
    sort_entries(entries, count);
    for (size_t at = 0; at < count;) {
        struct tally_entry sum = entries[at++];
        while (at < count && entries[at].key == sum.key && entries[at].item == sum.item)
            sum.count += entries[at++].count;
        sum.key = turned(sum.key, 64 - HOME_BITS);
        if (sum.count)
            entries[kept++] = sum;
    }
    return kept;
}

static void write_homes(struct chunks *chunks, struct tally_entry *entries, size_t count)
{
    size_t staying = 0; /* what the current home has so far is moved to the front */
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint64_t key = entries[first].key;
        while (end < count && entries[end].key == key)
            end++;
        if (shards_for(end - first)) {
            write_shards(chunks, entries + first, end - first);
            entries[staying++] = (struct tally_entry){key, SIZE_ITEM, (int64_t)(end - first)};
        } else {
            while (first < end)
                entries[staying++] = entries[first++];
        }
        if (end == count || entries[end].key % HOMES != key % HOMES) {
            join_chunk(chunks, key % HOMES, entries, staying);
            staying = 0;
        }
    }
}

void tally_batch_end(struct tally_batch *batch, struct chunks *chunks)
{
    for (size_t part = 0; part < BATCH_PARTS; part++) {
        size_t count = batch->counts[part];
        struct tally_entry *entries = memory_resize(NULL, count, sizeof *entries);
        for (size_t end = count; end > 0;) {
            struct tally_sheet *sheet = batch->last[part];
            size_t size = (end - 1) % SHEET_ENTRIES + 1;
            end -= size;
            memcpy(entries + end, sheet->entries, size * sizeof *entries);
            batch->last[part] = sheet->previous;
            free(sheet);
        }
        write_homes(chunks, entries, sum_up(entries, count));
        free(entries);
    }
    free(batch);
}

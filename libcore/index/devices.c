#include "index/devices.h"

#include "index/filter.h"

/* Seeds of the tally's keys, apart from those of the census. */
enum { KEY_POOL = 0x100, KEY_CLAIM, KEY_PINNED, KEY_BREEDS, KEY_BUSY, KEY_UNKNOWN };

/* An attribute with more values than this is taken for one that tells single devices apart. */
enum { SAMPLED_VALUES = 32 };

static uint64_t key_at(uint64_t seed, uint32_t position)
{
    return hash_number(seed << 32 | position);
}

uint64_t devices_pool_key(const char *driver, const char *pool)
{
    return hash_string(pool, hash_string(driver, KEY_POOL));
}

uint64_t devices_claim_key(const char *namespace, const char *name)
{
    return hash_string(name, hash_string(namespace, KEY_CLAIM)) >> 1;
}

static void put(struct index *index, enum chunk_kind kind, uint64_t number,
                const struct schema *schema, const void *value)
{
    struct buffer bytes = {0};
    codec_encode(schema, value, &bytes);
    memcpy(chunks_write(index_chunks(index), kind, number, bytes.size), bytes.data, bytes.size);
    buffer_free(&bytes);
}

/* By pool, with the latest generation first. */
static int slice_order(const void *first, const void *second)
{
    const struct fact *a = first;
    const struct fact *b = second;
    int order = strcmp(a->slice->driver, b->slice->driver);
    if (order == 0)
        order = strcmp(a->slice->pool, b->slice->pool);
    if (order == 0)
        order = NUMBER_ORDER(b->slice->generation, a->slice->generation);
    return order ? order : strcmp(a->name, b->name);
}

static bool is_settled(const struct facts *pool, struct arena *arena)
{
    struct arena_mark mark = arena_mark(arena);
    struct map names = {0};
    size_t devices = 0;
    LIST_EACH(fact, pool) {
        devices += fact->slice->devices.count;
        LIST_EACH(device, &fact->slice->devices)
            *map_slot(&names, arena, hash_string(device->name, 0)) = device;
    }
    arena_rewind(arena, mark);
    return names.count == devices && pool->items[0].slice->pool_slices == pool->count;
}

/* NO_POSITION for the pool of a node that is not in the cluster. */
static uint32_t home_of(struct index *index, const struct facts *pool)
{
    const char *node = pool->items[0].slice->node;
    LIST_EACH(fact, pool)
        if (!node || !text_equal(fact->slice->node, node))
            return DEVICES_WIDE;
    uint32_t id = filter_node_id(index, node);
    return id ? index_position(index, id) : NO_POSITION;
}

struct shelving {
    struct index *index;
    struct arena arena;
    struct map slices; /* by position */
    struct map values; /* of each attribute, up to the first past SAMPLED_VALUES */
};

static struct map *values_of(struct shelving *shelving, const struct device_attribute *attribute)
{
    void **slot = map_slot(&shelving->values, &shelving->arena, hash_string(attribute->name, 0));
    return slot_value(slot, &shelving->arena, sizeof(struct map));
}

static void note_values(struct shelving *shelving, const struct device *device)
{
    LIST_EACH(attribute, &device->attributes) {
        struct map *values = values_of(shelving, attribute);
        if (values->count <= SAMPLED_VALUES)
            *map_slot(values, &shelving->arena, hash_string(attribute->text, 0)) = values;
    }
}

static void shelve(struct shelving *shelving, const struct facts *pool)
{
    struct arena *arena = &shelving->arena;
    uint32_t home = home_of(shelving->index, pool);
    if (home == NO_POSITION)
        return;
    const struct device_slice *first = pool->items[0].slice;
    if (home != DEVICES_WIDE)
        tally_add(index_chunks(shelving->index), devices_pool_key(first->driver, first->pool), 0,
                  (int64_t)home + 1);
    bool settled = is_settled(pool, arena);
    struct device_slices *slices =
        slot_value(map_slot(&shelving->slices, arena, home), arena, sizeof *slices);
    LIST_EACH(fact, pool) {
        struct device_slice *slice = LIST_PUSH(arena, slices);
        *slice = *fact->slice;
        slice->unsettled = !settled;
        LIST_EACH(device, &slice->devices)
            note_values(shelving, device);
    }
}

static void add_sample(struct shelving *shelving, const char *driver, const struct device *device,
                       struct map *sorts, struct device_slices *samples)
{
    struct arena *arena = &shelving->arena;
    struct arena_mark mark = arena_mark(arena);
    struct device *sample = ARENA_NEW(arena, struct device, 1);
    *sample = (struct device){"", .capacities = device->capacities, .shared = device->shared};
    LIST_EACH(attribute, &device->attributes) {
        bool varies = values_of(shelving, attribute)->count > SAMPLED_VALUES;
        *LIST_PUSH(arena, &sample->attributes) =
            varies ? (struct device_attribute){attribute->name, ATTRIBUTE_UNKNOWN, ""} : *attribute;
    }
    struct device_slice slice = {driver, "", .devices = {sample, 1, 0}};
    uint64_t sort = codec_hash(&schema_device_slices, &(struct device_slices){&slice, 1, 0});
    if (map_find(sorts, sort)) {
        arena_rewind(arena, mark);
        return;
    }
    *map_slot(sorts, arena, sort) = sample;
    *LIST_PUSH(arena, samples) = slice;
}

static void store_shelves(struct shelving *shelving)
{
    struct map sorts = {0};
    struct device_slices samples = {0};
    uint32_t nodes = index_survey(shelving->index)->nodes;
    for (uint32_t i = 0; i <= nodes; i++) {
        uint32_t position = i < nodes ? i : DEVICES_WIDE;
        const struct device_slices *slices = map_find(&shelving->slices, position);
        if (!slices)
            continue;
        put(shelving->index, CHUNK_DEVICES, position, &schema_device_slices, slices);
        LIST_EACH(slice, slices)
            LIST_EACH(device, &slice->devices)
                add_sample(shelving, slice->driver, device, &sorts, &samples);
    }
    put(shelving->index, CHUNK_DEVICES, DEVICES_SAMPLES, &schema_device_slices, &samples);
}

static void index_slices(struct index *index, const struct facts *given)
{
    struct shelving shelving = {.index = index};
    struct facts facts = {0};
    LIST_EACH(fact, given)
        if (fact->slice)
            *LIST_PUSH(&shelving.arena, &facts) = *fact;
    LIST_SORT(&facts, slice_order);
    for (uint32_t next = 0; next < facts.count;) {
        struct facts pool = {.items = &facts.items[next]};
        const struct device_slice *first = pool.items[0].slice;
        for (; next < facts.count && text_equal(facts.items[next].slice->pool, first->pool) &&
               text_equal(facts.items[next].slice->driver, first->driver);
             next++)
            pool.count += facts.items[next].slice->generation == first->generation;
        shelve(&shelving, &pool);
    }
    store_shelves(&shelving);
    arena_free(&shelving.arena);
}

void devices_index(struct index *index, const struct facts *slices, const struct facts *claims)
{
    struct chunks *chunks = index_chunks(index);
    if (slices->count > 0)
        index_slices(index, slices);
    LIST_EACH(fact, claims) {
        const struct claim_record *record = fact->claim;
        if (!record)
            continue;
        uint64_t claim = devices_claim_key(fact->namespace, fact->name);
        put(index, CHUNK_DEVICE_CLAIM, claim, &schema_claim_record, record);
        for (uint32_t i = 0; record->pinned && i < record->devices.count; i++) {
            const struct device_ref *device = &record->devices.items[i];
            uint32_t home = devices_home(index, devices_pool_key(device->driver, device->pool));
            tally_add(chunks, key_at(KEY_PINNED, home), claim, 1);
            tally_add(chunks, key_at(KEY_BUSY, 0), home, 1);
        }
    }
}

void devices_count(struct index *index, const struct traits *traits, uint32_t position,
                   int64_t count)
{
    struct chunks *chunks = index_chunks(index);
    tally_add(chunks, key_at(KEY_BREEDS, position), traits->hash, count);
    tally_add(chunks, key_at(KEY_BUSY, 0), position, count);
    LIST_EACH(claim, &traits->device_claims) {
        if (!claim->name)
            continue;
        uint64_t key = devices_claim_key(traits->namespace, claim->name);
        tally_add(chunks, key, position, count);
        if (claim->by_name && !chunks_read(chunks, CHUNK_DEVICE_CLAIM, key).data)
            tally_add(chunks, key_at(KEY_UNKNOWN, 0), position, count);
    }
}

struct device_slices devices_slices(struct index *index, uint32_t position, struct arena *arena)
{
    struct device_slices slices;
    struct slice bytes = chunks_read(index_chunks(index), CHUNK_DEVICES, position);
    return codec_decode(&schema_device_slices, bytes, arena, &slices) ? slices
                                                                      : (struct device_slices){0};
}

uint32_t devices_home(struct index *index, uint64_t pool)
{
    int64_t count = tally_count(index_chunks(index), pool, 0);
    return count ? (uint32_t)(count - 1) : DEVICES_WIDE;
}

const struct claim_record *devices_claim(struct index *index, uint64_t claim, struct arena *arena)
{
    struct claim_record *record = ARENA_NEW(arena, struct claim_record, 1);
    struct slice bytes = chunks_read(index_chunks(index), CHUNK_DEVICE_CLAIM, claim);
    return codec_decode(&schema_claim_record, bytes, arena, record) ? record : NULL;
}

static struct tally_entries listed(struct index *index, uint64_t key, struct arena *arena)
{
    struct tally_entries entries = {0};
    tally_list(index_chunks(index), key, &entries, arena);
    return entries;
}

struct tally_entries devices_pinned(struct index *index, uint32_t position, struct arena *arena)
{
    return listed(index, key_at(KEY_PINNED, position), arena);
}

struct tally_entries devices_breeds(struct index *index, uint32_t position, struct arena *arena)
{
    return listed(index, key_at(KEY_BREEDS, position), arena);
}

struct tally_entries devices_busy_nodes(struct index *index, struct arena *arena)
{
    return listed(index, key_at(KEY_BUSY, 0), arena);
}

struct tally_entries devices_claim_nodes(struct index *index, uint64_t claim, struct arena *arena)
{
    return listed(index, claim, arena);
}

struct tally_entries devices_unknown_nodes(struct index *index, struct arena *arena)
{
    return listed(index, key_at(KEY_UNKNOWN, 0), arena);
}

/* Reading what the index knows of the nodes themselves. */
#include "index/bytes.h"
#include "index/census.h"

#include <stdlib.h>

static int exact_column(const struct index *index, const char *resource)
{
    const char **found =
        bsearch(&resource, index->resources, index->survey.columns, sizeof resource, text_order);
    return found ? (int)(found - index->resources) : NO_COLUMN;
}

void index_attach(struct index *index)
{
    struct slice stored = chunks_read(index->chunks, CHUNK_SURVEY, 0);
    const char *name = "";
    if (stored.data) {
        memcpy(&index->survey, stored.data, sizeof index->survey);
        name = (const char *)stored.data + sizeof index->survey;
    }
    index->resources = ARENA_NEW(&index->arena, const char *, index->survey.columns);
    index->sites = ARENA_NEW(&index->arena, const struct sites *, index->survey.blocks);
    index->gpu_column = NO_COLUMN;
    index->limits_attachments = false;
    for (uint32_t column = 0; column < index->survey.columns; column++) {
        index->resources[column] = name;
        index->limits_attachments |= resource_is_attachments(name);
        bool gpu = resource_is_gpu(name);
        if (gpu)
            index->gpu_column = index->gpu_column == NO_COLUMN ? (int)column : AMBIGUOUS_COLUMN;
        if (gpu || text_equal(name, RESOURCE_CPU) || text_equal(name, RESOURCE_MEMORY))
            *LIST_PUSH(&index->arena, &index->load_columns) = column;
        name += strlen(name) + 1;
    }
    index->pods_column = exact_column(index, RESOURCE_PODS);
}

struct index *index_open(struct chunk_source source)
{
    /* Damage does not return, so the first read comes before anything is allocated. */
    if (source.load)
        source.load(source.context, CHUNK_SURVEY, 0);
    struct index *index = memory_zeroed(1, sizeof *index);
    index->chunks = chunks_create(source);
    index_attach(index);
    return index;
}

void index_close(struct index *index)
{
    if (!index)
        return;
    census_end_batch(index); /* damage may have cut a rebuild short */
    chunks_destroy(index->chunks);
    arena_free(&index->arena);
    arena_free(&index->standings);
    arena_free(&index->gaps.arena);
    free(index);
}

struct chunks *index_chunks(struct index *index)
{
    return index->chunks;
}

const struct survey *index_survey(const struct index *index)
{
    return &index->survey;
}

const struct sites *index_sites(struct index *index, uint32_t block)
{
    if (!index->sites[block])
        index->sites[block] = chunks_read(index->chunks, CHUNK_SITES, block).data;
    return index->sites[block];
}

const struct site *index_site(struct index *index, uint32_t position)
{
    return &index_sites(index, position / BLOCK_NODES)->sites[position % BLOCK_NODES];
}

const char *index_name(struct index *index, uint32_t position)
{
    const struct sites *sites = index_sites(index, position / BLOCK_NODES);
    return (const char *)sites + sites->name_offsets[position % BLOCK_NODES];
}

int64_t index_capacity(struct index *index, uint32_t position, uint32_t column)
{
    const struct sites *sites = index_sites(index, position / BLOCK_NODES);
    return sites->capacity[column * BLOCK_NODES + position % BLOCK_NODES];
}

const struct indexed_layout *index_indexed_layout(struct index *index, uint32_t position)
{
    if (!index->survey.can.has_units)
        return NULL;
    uint32_t number = index_site(index, position)->layout;
    struct indexed_layout *found = map_find(&index->layouts, number);
    if (found)
        return found;
    found = ARENA_NEW(&index->arena, struct indexed_layout, 1);
    struct slice stored = chunks_read(index->chunks, CHUNK_LAYOUT, number);
    (void)codec_decode(&schema_layout, stored, &index->arena, &found->layout);
    const struct unit_runs *runs = &found->layout.runs;
    found->columns = ARENA_NEW(&index->arena, uint32_t, runs->count);
    for (uint32_t i = 0; i < runs->count; i++)
        found->columns[i] = (uint32_t)exact_column(index, runs->items[i].resource);
    *map_slot(&index->layouts, &index->arena, number) = found;
    return found;
}

const struct layout *index_layout(struct index *index, uint32_t position)
{
    const struct indexed_layout *found = index_indexed_layout(index, position);
    return found ? &found->layout : NULL;
}

uint32_t index_position(struct index *index, uint32_t id)
{
    const uint32_t *positions =
        chunks_read(index->chunks, CHUNK_POSITIONS, id / IDS_PER_CHUNK).data;
    return positions ? positions[id % IDS_PER_CHUNK] - 1 : NO_POSITION;
}

int index_column(const struct index *index, const char *resource)
{
    int column = exact_column(index, resource);
    if (column != NO_COLUMN)
        return column;
    bool any_gpu = index->survey.can.has_units ? resource_is_gpu(resource)
                                               : text_equal(resource, RESOURCE_GPU);
    return any_gpu ? index->gpu_column : NO_COLUMN;
}

const char *index_resource(const struct index *index, uint32_t column)
{
    return index->resources[column];
}

const struct postings *index_postings(struct index *index, const char *key)
{
    const struct postings *postings =
        chunks_read(index->chunks, CHUNK_POSTINGS, hash_string(key, 0)).data;
    bool by_name = !postings && index->survey.can.ranked && text_equal(key, LABEL_HOSTNAME);
    return by_name ? index_postings(index, LABEL_NAME) : postings;
}

uint32_t postings_count(const struct postings *postings)
{
    return postings->count;
}

const char *postings_value(const struct postings *postings, uint32_t number)
{
    return (const char *)postings + postings->numbers[number];
}

struct positions postings_nodes(const struct postings *postings, uint32_t number)
{
    const uint32_t *starts = postings->numbers + postings->count;
    const uint32_t *positions = starts + postings->count + 1;
    return (struct positions){positions + starts[number], starts[number + 1] - starts[number]};
}

uint32_t postings_find(const struct postings *postings, const char *value)
{
    uint32_t low = 0;
    uint32_t high = postings->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        int order = strcmp(postings_value(postings, middle), value);
        if (order == 0)
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NO_POSITION;
}

struct positions index_tainted(struct index *index, uint32_t number)
{
    const uint32_t *stored = chunks_read(index->chunks, CHUNK_TAINT, number).data;
    return (struct positions){stored + 1, stored[0]};
}

const struct taint *index_taint(struct index *index, uint32_t number)
{
    struct taint *taint = map_find(&index->taints, number);
    if (taint)
        return taint;
    struct slice stored = chunks_read(index->chunks, CHUNK_TAINT, number);
    size_t skipped = (index_tainted(index, number).count + 1) * sizeof(uint32_t);
    stored = (struct slice){(const char *)stored.data + skipped, stored.size - skipped};
    taint = ARENA_NEW(&index->arena, struct taint, 1);
    (void)codec_decode(&schema_taint, stored, &index->arena, taint);
    *map_slot(&index->taints, &index->arena, number) = taint;
    return taint;
}

const uint64_t *index_node_set(struct index *index, enum node_set set)
{
    return chunks_read(index->chunks, CHUNK_NODE_SET, set).data;
}

void index_change_node_set(struct index *index, enum node_set set, const uint64_t *nodes)
{
    bool empty = !nodes || bitmap_next(nodes, 0, index->survey.nodes) == index->survey.nodes;
    size_t size = empty ? 0 : index->survey.node_blocks * sizeof *nodes;
    void *stored = chunks_write(index->chunks, CHUNK_NODE_SET, set, size);
    if (!empty)
        memcpy(stored, nodes, size);
}

/* A namespace's chunk ends in one spare byte, since an empty chunk is an absent one. */
bool index_namespace(struct index *index, const char *name, struct arena *arena,
                     struct labels *labels)
{
    struct slice stored = chunks_read(index->chunks, CHUNK_NAMESPACE, hash_string(name, 0));
    *labels = (struct labels){0};
    return stored.data && codec_decode(&schema_labels, (struct slice){stored.data, stored.size - 1},
                                       arena, labels);
}

void index_add_namespace(struct index *index, const char *name, const struct labels *labels)
{
    struct buffer encoded = {0};
    codec_encode(&schema_labels, labels, &encoded);
    buffer_byte(&encoded, 0);
    memcpy(chunks_write(index->chunks, CHUNK_NAMESPACE, hash_string(name, 0), encoded.size),
           encoded.data, encoded.size);
    buffer_free(&encoded);
}

void **index_memo(struct index *index, const void *key, size_t size)
{
    return map_slot_bytes(&index->memos, &index->arena, key, size);
}

struct arena *index_arena(struct index *index)
{
    return &index->arena;
}

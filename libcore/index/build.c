/* Building the index of an empty cluster from its nodes. */
#include "index/bytes.h"

struct index_builder {
    struct index *index;
    struct survey survey;
    struct placed *placed;
    struct arena arena;
    struct buffer bytes;
};

struct position_list {
    LIST_OF(uint32_t);
};

struct posting {
    const char *value;
    uint32_t position;
};

struct posting_list {
    LIST_OF(struct posting);
};

static void append_number(struct buffer *bytes, uint32_t number)
{
    buffer_append(bytes, &number, sizeof number);
}

static void append_text(struct buffer *bytes, const char *text)
{
    buffer_append(bytes, text, strlen(text) + 1);
}

/* Moves the gathered bytes into a chunk. */
static void emit(struct index_builder *builder, enum chunk_kind kind, uint64_t number)
{
    struct buffer *bytes = &builder->bytes;
    if (bytes->size)
        memcpy(chunks_write(builder->index->chunks, kind, number, bytes->size), bytes->data,
               bytes->size);
    bytes->size = 0;
}

static void build_taints(struct index_builder *builder)
{
    struct map by_bytes = {0};
    struct {
        LIST_OF(struct tainted {
            const struct taint *taint;
            struct position_list *nodes;
        });
    } taints = {0};
    for (uint32_t position = 0; position < builder->survey.nodes; position++) {
        LIST_EACH(taint, &builder->placed[position].node->taints) {
            void **slot = map_slot(&by_bytes, &builder->arena, codec_hash(&schema_taint, taint));
            if (!*slot) {
                *slot = ARENA_NEW(&builder->arena, struct position_list, 1);
                *LIST_PUSH(&builder->arena, &taints) = (struct tainted){taint, *slot};
            }
            struct position_list *nodes = *slot;
            if (nodes->count == 0 || nodes->items[nodes->count - 1] != position)
                *LIST_PUSH(&builder->arena, nodes) = position;
        }
    }
    LIST_EACH(tainted, &taints) {
        append_number(&builder->bytes, tainted->nodes->count);
        buffer_append(&builder->bytes, tainted->nodes->items,
                      tainted->nodes->count * sizeof(uint32_t));
        codec_encode(&schema_taint, tainted->taint, &builder->bytes);
        emit(builder, CHUNK_TAINT, builder->survey.taints++);
    }
}

/* Each name, with the number of nodes that have it. */
static struct amounts resources_offered(struct index_builder *builder)
{
    struct amounts names = {0};
    for (uint32_t position = 0; position < builder->survey.end; position++) {
        const struct node *node = builder->placed[position].node;
        if (!node)
            continue;
        /* A vendor whose plug-in has left reports 0, and must not make `gpu` ambiguous. */
        LIST_EACH(amount, &node->capacity)
            if (amount->value > 0 || !resource_is_gpu(amount->name))
                *amounts_slot(&names, &builder->arena, amount->name) += amount->value > 0;
        if (node->layout)
            LIST_EACH(run, &node->layout->runs)
                ++*amounts_slot(&names, &builder->arena, run->resource);
    }
    return names;
}

static int importance(const char *resource)
{
    if (text_equal(resource, RESOURCE_CPU) || text_equal(resource, RESOURCE_MEMORY) ||
        text_equal(resource, RESOURCE_PODS))
        return 2;
    return resource_is_gpu(resource);
}

static int use_order(const void *left, const void *right)
{
    const struct amount *a = left;
    const struct amount *b = right;
    int order = importance(b->name) - importance(a->name);
    order = order ? order : NUMBER_ORDER(b->value, a->value);
    return order ? order : strcmp(a->name, b->name);
}

uint32_t index_columns_most(int64_t nodes)
{
    return (uint32_t)number_min(LIMIT_RESOURCES, LIMIT_ALL_AMOUNTS / number_max(nodes, 1));
}

static void build_survey(struct index_builder *builder)
{
    struct amounts names = resources_offered(builder);
    uint32_t most = index_columns_most(builder->survey.nodes);
    if (names.count > most && !builder->survey.can.has_units) {
        LIST_SORT(&names, use_order);
        names.count = most;
        /* An amount begins with its name. */
        LIST_SORT(&names, text_order);
    }
    builder->survey.columns = names.count;
    buffer_append(&builder->bytes, &builder->survey, sizeof builder->survey);
    LIST_EACH(amount, &names)
        append_text(&builder->bytes, amount->name);
    emit(builder, CHUNK_SURVEY, 0);
    index_attach(builder->index);
}

static void build_layouts(struct index_builder *builder)
{
    struct map first_users = {0};
    for (uint32_t position = 0; position < builder->survey.end; position++) {
        struct placed *placed = &builder->placed[position];
        if (!placed->node || !placed->node->layout)
            continue;
        builder->bytes.size = 0;
        codec_encode(&schema_layout, placed->node->layout, &builder->bytes);
        void **first =
            map_slot_bytes(&first_users, &builder->arena, builder->bytes.data, builder->bytes.size);
        if (!*first) {
            *first = placed;
            placed->site.layout = (uint32_t)first_users.count - 1;
            emit(builder, CHUNK_LAYOUT, placed->site.layout);
        }
        placed->site.layout = ((const struct placed *)*first)->site.layout;
    }
    builder->bytes.size = 0;
}

static void fill_capacity(const struct index *index, const struct node *node, int64_t *capacity)
{
    if (index->pods_column >= 0)
        capacity[index->pods_column * BLOCK_NODES] = UNLIMITED_PODS;
    LIST_EACH(amount, &node->capacity) {
        int column = index_column(index, amount->name);
        if (column >= 0 && text_equal(index->resources[column], amount->name))
            capacity[column * BLOCK_NODES] = amount->value;
    }
}

static void build_sites(struct index_builder *builder, uint32_t block, uint32_t count)
{
    struct index *index = builder->index;
    const struct placed *placed = builder->placed + block * BLOCK_NODES;
    size_t offset = sizeof(struct sites) + index->survey.columns * sizeof(int64_t[BLOCK_NODES]);
    size_t size = offset;
    for (uint32_t slot = 0; slot < count; slot++)
        size += strlen(placed[slot].node->name) + 1;
    struct sites *sites = chunks_write(index->chunks, CHUNK_SITES, block, size);
    for (uint32_t slot = 0; slot < count; slot++) {
        const struct node *node = placed[slot].node;
        size_t length = strlen(node->name) + 1;
        sites->sites[slot] = placed[slot].site;
        sites->name_offsets[slot] = (uint32_t)offset;
        memcpy((char *)sites + offset, node->name, length);
        offset += length;
        fill_capacity(index, node, sites->capacity + slot);
        uint32_t *positions = chunks_write(index->chunks, CHUNK_POSITIONS, node->id / IDS_PER_CHUNK,
                                           sizeof(uint32_t[IDS_PER_CHUNK]));
        positions[node->id % IDS_PER_CHUNK] = block * BLOCK_NODES + slot + 1;
    }
}

static void build_idle_block(struct index_builder *builder, uint32_t number, uint32_t count)
{
    struct index *index = builder->index;
    const struct survey *survey = &index->survey;
    uint32_t words = 0;
    for (uint32_t slot = 0; slot < count; slot++) {
        const struct layout *layout = builder->placed[number * BLOCK_NODES + slot].node->layout;
        if (layout)
            words = (uint32_t)number_max(words, bitmap_words(layout_bits(layout)));
    }
    struct block *block = chunks_write(index->chunks, CHUNK_BLOCK, block_number(PLANE_IDLE, number),
                                       block_size(survey, words));
    block->count = count;
    block->words = words;
    for (uint32_t slot = 0; slot < BLOCK_NODES; slot++) {
        block->next_end[slot] = TIME_NEVER;
        block->next_reserved[slot] = TIME_NEVER;
    }
    memcpy(block->free, index_sites(index, number)->capacity,
           survey->columns * sizeof(int64_t[BLOCK_NODES]));

    void *summaries = chunks_write(index->chunks, CHUNK_SUMMARY, PLANE_IDLE,
                                   survey->blocks * summary_size(survey));
    struct summary *summary = summary_at(survey, summaries, number);
    summary->next_end = TIME_NEVER;
    for (uint32_t column = 0; column < survey->columns; column++) {
        const int64_t *free = block->free + column * BLOCK_NODES;
        summary->free[column] = (struct extent){values_extreme(free, count, false, INT64_MIN),
                                                values_extreme(free, count, true, INT64_MAX)};
    }
}

static int posting_order(const void *left, const void *right)
{
    const struct posting *a = left;
    const struct posting *b = right;
    int order = strcmp(a->value, b->value);
    return order ? order : NUMBER_ORDER(a->position, b->position);
}

static void emit_postings(struct index_builder *builder, uint64_t key_hash,
                          struct posting_list *list)
{
    struct buffer *bytes = &builder->bytes;
    struct position_list starts = {0};
    LIST_SORT(list, posting_order);
    for (uint32_t i = 0; i < list->count; i++)
        if (i == 0 || !text_equal(list->items[i].value, list->items[i - 1].value))
            *LIST_PUSH(&builder->arena, &starts) = i;

    size_t offset = (2 + 2 * (size_t)starts.count + list->count) * sizeof(uint32_t);
    append_number(bytes, starts.count);
    LIST_EACH(start, &starts) {
        append_number(bytes, (uint32_t)offset);
        offset += strlen(list->items[*start].value) + 1;
    }
    LIST_EACH(start, &starts)
        append_number(bytes, *start);
    append_number(bytes, list->count);
    LIST_EACH(posting, list)
        append_number(bytes, posting->position);
    LIST_EACH(start, &starts)
        append_text(bytes, list->items[*start].value);
    emit(builder, CHUNK_POSTINGS, key_hash);
}

static void post(struct index_builder *builder, struct map *keys, struct label label,
                 uint32_t position)
{
    void **slot = map_slot(keys, &builder->arena, hash_string(label.key, 0));
    if (!*slot)
        *slot = ARENA_NEW(&builder->arena, struct posting_list, 1);
    struct posting_list *list = *slot;
    *LIST_PUSH(&builder->arena, list) = (struct posting){label.value, position};
}

static void build_postings(struct index_builder *builder)
{
    struct map keys = {0};
    for (uint32_t position = 0; position < builder->survey.nodes; position++) {
        const struct node *node = builder->placed[position].node;
        post(builder, &keys, (struct label){LABEL_NAME, node->name}, position);
        LIST_EACH(label, &node->labels)
            if (!text_equal(label->key, LABEL_NAME))
                post(builder, &keys, *label, position);
    }
    for (size_t i = 0; i < keys.capacity; i++)
        if (keys.slots[i].value)
            emit_postings(builder, keys.slots[i].number, keys.slots[i].value);
}

struct index *index_build(const struct nodes *nodes)
{
    struct index_builder builder = {.index = memory_zeroed(1, sizeof *builder.index)};
    const struct survey *survey = &builder.survey;
    builder.index->chunks = chunks_create((struct chunk_source){0});
    builder.placed = index_order(nodes, &builder.survey, &builder.arena);
    build_taints(&builder);
    build_survey(&builder);
    build_layouts(&builder);
    for (uint32_t block = 0; block < survey->blocks; block++) {
        uint32_t end = block < survey->node_blocks ? survey->nodes : survey->end;
        uint32_t count = (uint32_t)number_min(end - block * BLOCK_NODES, BLOCK_NODES);
        build_sites(&builder, block, count);
        build_idle_block(&builder, block, count);
    }
    build_postings(&builder);
    buffer_free(&builder.bytes);
    arena_free(&builder.arena);
    return builder.index;
}

/* An allocation as R (RFC 20).
 *
 * R_lite names only the cores and GPUs that are granted. Whatever else is held,
 * such as memory or a rack, goes under `scheduling`, which the RFC leaves to the
 * scheduler, so that a record can be adopted without loss.
 */
#include "format/flux/flux.h"

#include "format/flux/rset.h"

struct node_hold {
    const struct node *node;
    const struct hold *hold;
};

struct node_holds {
    LIST_OF(struct node_hold);
};

/* All that a group has of one node or domain. */
struct site_use {
    const struct node *node;
    struct bits granted;
    struct bits hidden; /* taken, and not for R_lite */
    bool exclusive;
    bool shown;
};

/* Ranks by something that they have in common, in the order of first mention. */
struct rank_class {
    const char *text;
    struct idset ranks;
};

struct rank_classes {
    LIST_OF(struct rank_class *);
    struct map by_text;
};

struct writer {
    struct buffer *out; /* its end serves as scratch until the R is opened */
    struct arena *arena;
    struct rank_classes entries;    /* by the JSON of their children */
    struct rank_classes held;       /* by the JSON of what R_lite leaves out */
    struct rank_classes properties; /* by name */
    struct strings domains;         /* the JSON of each */
    struct strings hosts;
};

/* A map pays only beyond a few classes. */
enum { FEW_CLASSES = 8 };

static void classify(struct rank_classes *classes, const char *text, uint32_t rank,
                     struct arena *arena)
{
    struct rank_class *class = NULL;
    for (uint32_t i = 0; i < classes->count && i < FEW_CLASSES && !class; i++)
        if (text_equal(classes->items[i]->text, text))
            class = classes->items[i];
    if (!class && classes->count > FEW_CLASSES)
        class = map_find_string(&classes->by_text, text);
    if (!class) {
        class = ARENA_NEW(arena, struct rank_class, 1);
        class->text = arena_string(arena, text);
        *LIST_PUSH(arena, classes) = class;
        if (classes->count > FEW_CLASSES)
            *map_slot_string(&classes->by_text, arena, text) = class;
    }
    if (!class->ranks.count || class->ranks.items[class->ranks.count - 1].last < rank)
        idset_append(&class->ranks, arena, rank, rank);
}

/* The lowest clear bit in [first, end), or `end`. */
static uint32_t next_clear(const uint64_t *map, uint32_t first, uint32_t end)
{
    for (uint32_t word = first / 64; word < bitmap_words(end); word++) {
        uint64_t rest = ~map[word] & bitmap_range_word(word, first, end);
        if (rest)
            return word * 64 + word_lowest(rest);
    }
    return end;
}

static uint32_t run_end(const struct unit_run *run)
{
    return run->first_bit + run->count;
}

static void add_ids(const struct unit_run *run, const uint64_t *bits, struct arena *arena,
                    struct idset *ranges)
{
    uint32_t end = run_end(run);
    uint32_t offset = run->first_id - run->first_bit;
    for (uint32_t bit = bitmap_next(bits, run->first_bit, end); bit < end;) {
        uint32_t after = next_clear(bits, bit, end);
        *LIST_PUSH(arena, ranges) = (struct id_range){bit + offset, after - 1 + offset};
        bit = bitmap_next(bits, after, end);
    }
}

static int by_first_id(const void *a, const void *b)
{
    return NUMBER_ORDER(((const struct id_range *)a)->first, ((const struct id_range *)b)->first);
}

/* Ids need not rise with the bits: sockets may number their cores in turn. */
static struct idset ids_of(const struct layout *layout, const struct bits *bits, const char *type,
                           struct arena *arena)
{
    struct idset ranges = {0};
    LIST_EACH(run, &layout->runs)
        if (text_equal(run->type, type))
            add_ids(run, bits->items, arena, &ranges);
    if (ranges.count < 2)
        return ranges;
    qsort(ranges.items, ranges.count, sizeof *ranges.items, by_first_id);
    struct idset ids = {0};
    LIST_EACH(range, &ranges)
        idset_append(&ids, arena, range->first, range->last);
    return ids;
}

static void add_granted(struct writer *writer, const struct site_use *use)
{
    const struct node *node = use->node;
    struct buffer *out = writer->out;
    struct idset cores = ids_of(node->layout, &use->granted, TYPE_CORE, writer->arena);
    struct idset gpus = ids_of(node->layout, &use->granted, TYPE_GPU, writer->arena);
    size_t start = out->size;
    buffer_string(out, "\"children\":{");
    idset_write_json(out, TYPE_CORE, &cores);
    if (gpus.count)
        idset_write_json(out, TYPE_GPU, &gpus);
    buffer_byte(out, '}');
    classify(&writer->entries, buffer_text(out) + start, node->rank, writer->arena);
    out->size = start;

    *LIST_PUSH(writer->arena, &writer->hosts) = node->name;
    /* A property that begins with + describes the instance, and stays out of a job's R. */
    LIST_EACH(label, &node->labels)
        if (label->key[0] != '+')
            classify(&writer->properties, label->key, node->rank, writer->arena);
}

static struct strings hidden_types(const struct site_use *use, struct arena *arena)
{
    struct strings types = {0};
    LIST_EACH(run, &use->node->layout->runs) {
        bool passed = bitmap_next(use->hidden.items, run->first_bit, run_end(run)) == run_end(run);
        LIST_EACH(type, &types)
            passed = passed || text_equal(*type, run->type);
        if (!passed)
            *LIST_PUSH(arena, &types) = run->type;
    }
    return types;
}

static void add_hidden(struct writer *writer, const struct site_use *use)
{
    const struct node *node = use->node;
    struct buffer *out = writer->out;
    struct strings types = hidden_types(use, writer->arena);
    if (!types.count && (use->shown || !use->exclusive))
        return;
    size_t start = out->size;
    buffer_byte(out, '{');
    if (node->domain)
        jsonout_string(out, "path", node->name);
    if (use->exclusive) {
        jsonout_bool(out, "exclusive", true);
    } else {
        jsonout_open(out, "children", '{');
        LIST_EACH(type, &types) {
            struct idset ids = ids_of(node->layout, &use->hidden, *type, writer->arena);
            idset_write_json(out, *type, &ids);
        }
        jsonout_close(out, '}');
    }
    const char *members = buffer_text(out) + start + 1;
    if (node->domain)
        *LIST_PUSH(writer->arena, &writer->domains) = arena_string(writer->arena, members);
    else
        classify(&writer->held, members, node->rank, writer->arena);
    out->size = start;
}

static void add_bits(struct bits *sum, const struct bits *more)
{
    for (uint32_t word = 0; word < sum->count && word < more->count; word++)
        sum->items[word] |= more->items[word];
}

static struct site_use merge_shares(const struct node_holds *shares, struct arena *arena)
{
    const struct node *node = shares->items[0].node;
    struct site_use use = {.node = node};
    use.granted = layout_no_bits(node->layout, arena);
    use.hidden = layout_no_bits(node->layout, arena);
    LIST_EACH(share, shares) {
        add_bits(&use.granted, &share->hold->granted);
        add_bits(&use.hidden, &share->hold->taken);
        use.exclusive |= share->hold->exclusive;
        use.shown |= share->hold->count > 0;
    }
    uint32_t bits = layout_bits(node->layout);
    use.shown = !node->domain && (use.shown || bitmap_next(use.granted.items, 0, bits) < bits);
    LIST_EACH(run, &node->layout->runs) {
        if (!use.shown || !unit_is_processor(run->type))
            continue;
        for (uint32_t word = run->first_bit / 64; word < bitmap_words(run_end(run)); word++)
            use.hidden.items[word] &=
                ~(use.granted.items[word] & bitmap_range_word(word, run->first_bit, run_end(run)));
    }
    return use;
}

static int by_rank(const void *left, const void *right)
{
    const struct node *a = ((const struct node_hold *)left)->node;
    const struct node *b = ((const struct node_hold *)right)->node;
    return a->rank != b->rank ? NUMBER_ORDER(a->rank, b->rank) : NUMBER_ORDER(a->id, b->id);
}

static void add_holds(struct writer *writer, const struct holds *holds,
                      const struct node_source *nodes)
{
    struct node_holds shares = {ARENA_NEW(writer->arena, struct node_hold, holds->count), 0, 0};
    LIST_EACH(hold, holds) {
        const struct node *node = nodes->find(nodes->context, hold->node);
        if (node && node->layout)
            shares.items[shares.count++] = (struct node_hold){node, hold};
    }
    LIST_SORT(&shares, by_rank);
    for (uint32_t first = 0, end = 0; first < shares.count; first = end) {
        while (end < shares.count && shares.items[end].node->id == shares.items[first].node->id)
            end++;
        struct site_use use =
            merge_shares(&(struct node_holds){shares.items + first, end - first, 0}, writer->arena);
        if (use.shown)
            add_granted(writer, &use);
        add_hidden(writer, &use);
    }
}

/* A slot that spans nodes is counted on each, so the holds cannot tell how many there are. */
static bool slots_span_nodes(const struct shapes *shapes, bool in_slot)
{
    uint32_t nodes = 0;
    LIST_EACH(shape, shapes) {
        if (in_slot && shape_is(shape, TYPE_NODE))
            nodes += shape->count.max > 1 ? 2 : 1;
        else if (in_slot ? shapes_find(&shape->with, TYPE_NODE) != NULL
                         : slots_span_nodes(&shape->with, shape_is(shape, TYPE_SLOT)))
            return true;
    }
    return nodes > 1;
}

static void write_slots(struct buffer *out, const struct group *group)
{
    int64_t slots = 0;
    LIST_EACH(hold, &group->holds)
        slots += hold->count;
    if (slots && !slots_span_nodes(&group->request.shapes, false))
        jsonout_integer(out, "nslots", slots);
}

static void write_entries(struct buffer *out, const struct rank_classes *entries)
{
    LIST_EACH(entry, entries) {
        jsonout_open(out, NULL, '{');
        idset_write_json(out, "rank", &(*entry)->ranks);
        jsonout_key(out, NULL);
        buffer_string(out, (*entry)->text);
        jsonout_close(out, '}');
    }
}

static void write_nodelist(struct buffer *out, const struct strings *hosts, struct arena *arena)
{
    jsonout_open(out, "nodelist", '[');
    if (hosts->count) {
        size_t start = out->size;
        hostlist_format(out, hosts);
        const char *text = arena_substring(arena, out->data + start, out->size - start);
        out->size = start;
        jsonout_string(out, NULL, text);
    }
    jsonout_close(out, ']');
}

static void write_properties(struct buffer *out, const struct rank_classes *properties)
{
    if (!properties->count)
        return;
    jsonout_open(out, "properties", '{');
    LIST_EACH(property, properties)
        idset_write_json(out, (*property)->text, &(*property)->ranks);
    jsonout_close(out, '}');
}

static void write_scheduling(struct buffer *out, const struct writer *writer)
{
    if (!writer->held.count && !writer->domains.count)
        return;
    jsonout_open(out, "scheduling", '{');
    jsonout_string(out, "writer", SCHEDULING_WRITER);
    jsonout_open(out, "held", '[');
    write_entries(out, &writer->held);
    LIST_EACH(domain, &writer->domains) {
        jsonout_open(out, NULL, '{');
        buffer_string(out, *domain);
        jsonout_close(out, '}');
    }
    jsonout_close(out, ']');
    jsonout_close(out, '}');
}

void flux_write_allocation(struct buffer *out, const char *key, const struct group *group,
                           const struct node_source *nodes, struct arena *scratch)
{
    struct writer writer = {.out = out, .arena = scratch};
    add_holds(&writer, &group->holds, nodes);
    jsonout_open(out, key, '{');
    buffer_string(out, "\"version\":1,\"execution\":{\"R_lite\":[");
    write_entries(out, &writer.entries);
    jsonout_close(out, ']');
    write_nodelist(out, &writer.hosts, scratch);
    write_slots(out, group);
    write_properties(out, &writer.properties);
    jsonout_integer(out, "starttime", group->start == TIME_NONE ? 0 : group->start);
    jsonout_integer(out, "expiration", group->end == TIME_NEVER ? 0 : group->end);
    jsonout_close(out, '}');
    write_scheduling(out, &writer);
    jsonout_close(out, '}');
}

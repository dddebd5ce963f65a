/* Reading R (RFC 20). */
#include "format/flux/rset.h"

#include <inttypes.h>

struct idset field_idset(struct fields *fields, const struct tree *parent, const char *key)
{
    const char *text = field_text(fields, parent, key);
    struct idset set = {0};
    struct error cause;
    if (!text || idset_parse(text, fields->arena, &set, &cause))
        return set;
    field_fail(fields, parent, key, "%s", cause.text);
    return (struct idset){0};
}

void field_hostlist(struct fields *fields, const struct tree *parent, const char *key,
                    struct strings *hosts)
{
    const char *text = field_text(fields, parent, key);
    struct error cause;
    if (text && !fields->failed && !hostlist_parse(text, fields->arena, hosts, &cause))
        field_fail(fields, parent, key, "%s", cause.text);
}

static int by_type(const void *a, const void *b)
{
    return strcmp(((const struct seen_units *)a)->type, ((const struct seen_units *)b)->type);
}

struct seen_unit_sets rset_children(struct fields *fields, const struct tree *entry)
{
    const struct tree *children = field_object(fields, entry, "children");
    struct seen_unit_sets sets = {0};
    uint64_t total = 0;
    if (!children)
        field_fail(fields, entry, "children", "is required");
    KEY_EACH(type, children) {
        struct seen_units units = {arena_string(fields->arena, type),
                                   field_idset(fields, children, type)};
        total += idset_size(&units.ids);
        if (units.ids.count)
            *LIST_PUSH(fields->arena, &sets) = units;
    }
    if (total > LIMIT_UNITS)
        field_fail(fields, entry, "children", "over the limit of %d cores and GPUs on one node",
                   LIMIT_UNITS);
    LIST_SORT(&sets, by_type);
    return sets;
}

static void read_entry(struct fields *fields, const struct tree *entry, struct rset *rset)
{
    struct idset ranks = field_idset(fields, field_object(fields, entry, NULL), "rank");
    if (!ranks.count)
        field_fail(fields, entry, "rank", "expected an idset of one rank or more");
    if (idset_size(&ranks) + rset->ranks.count > LIMIT_NODES)
        field_fail(fields, entry, "rank", "over the limit of %d nodes", LIMIT_NODES);
    if (fields->failed)
        return;
    LIST_EACH(range, &ranks)
        for (uint64_t rank = range->first; rank <= range->last; rank++)
            *LIST_PUSH(fields->arena, &rset->ranks) =
                (struct rset_rank){.rank = (uint32_t)rank, .entry = rset->entries.count};
    *LIST_PUSH(fields->arena, &rset->entries) = rset_children(fields, entry);
}

static int by_rank(const void *a, const void *b)
{
    return NUMBER_ORDER(((const struct rset_rank *)a)->rank, ((const struct rset_rank *)b)->rank);
}

static void read_ranks(struct fields *fields, const struct tree *execution, struct rset *rset)
{
    const struct tree *entries = field_array(fields, execution, "R_lite");
    if (!entries)
        field_fail(fields, execution, "R_lite", "is required");
    VALUE_EACH(entry, entries)
        read_entry(fields, entry, rset);
    if (rset->entries.count < 2)
        return;
    struct rset_rank *ranks = rset->ranks.items;
    qsort(ranks, rset->ranks.count, sizeof *ranks, by_rank);
    for (size_t i = 1; i < rset->ranks.count && !fields->failed; i++)
        if (ranks[i].rank == ranks[i - 1].rank)
            field_fail(fields, execution, "R_lite", "rank %" PRIu32 " is in two entries",
                       ranks[i].rank);
}

static void read_hosts(struct fields *fields, const struct tree *execution, struct rset *rset)
{
    const struct tree *nodelist = field_array(fields, execution, "nodelist");
    struct strings hosts = {0};
    if (!nodelist)
        return;
    VALUE_EACH(hostlist, nodelist)
        field_hostlist(fields, hostlist, NULL, &hosts);
    if (hosts.count != rset->ranks.count)
        field_fail(fields, execution, "nodelist", "names %" PRIu32 " hosts for %" PRIu32 " ranks",
                   hosts.count, rset->ranks.count);
    for (size_t i = 0; i < hosts.count && i < rset->ranks.count; i++)
        rset->ranks.items[i].host = hosts.items[i];
}

/* The index of the first rank that is not below `rank`. */
static uint32_t first_from(const struct rset *rset, uint32_t rank)
{
    uint32_t low = 0;
    uint32_t high = rset->ranks.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (rset->ranks.items[middle].rank < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct rset_rank *rset_find(const struct rset *rset, uint32_t rank)
{
    uint32_t at = first_from(rset, rank);
    bool found = at < rset->ranks.count && rset->ranks.items[at].rank == rank;
    return found ? &rset->ranks.items[at] : NULL;
}

/* A label goes at the end of its array if the room there is unused, so arrays are shared by all
 * ranks whose properties begin alike, and a rank with many costs no more than their number. */
static struct labels with_property(struct labels labels, const char *name, struct arena *arena)
{
    const char *next = labels.count < labels.capacity ? labels.items[labels.count].key : "";
    if (next && next != name) {
        labels.capacity = 2 * labels.count + 2;
        struct label *copy = ARENA_NEW(arena, struct label, labels.capacity);
        labels.items =
            labels.count ? memcpy(copy, labels.items, labels.count * sizeof *copy) : copy;
    }
    labels.items[labels.count++] = (struct label){name, ""};
    return labels;
}

static void add_property(struct rset *rset, const char *name, const struct idset *ranks,
                         struct arena *arena)
{
    struct labels before = {0};
    struct labels after = {0};
    LIST_EACH(range, ranks) {
        for (uint32_t at = first_from(rset, range->first);
             at < rset->ranks.count && rset->ranks.items[at].rank <= range->last; at++) {
            struct labels *labels = &rset->ranks.items[at].labels;
            if (!after.count || labels->items != before.items || labels->count != before.count) {
                before = *labels;
                after = with_property(before, name, arena);
            }
            *labels = after;
        }
    }
}

void rset_check_property(struct fields *fields, const struct tree *parent, const char *key,
                         const char *name)
{
    if (!*name || strpbrk(name, "!&'\"^`|()"))
        field_fail(fields, parent, key,
                   "a property's name may not be empty or hold any of !&'\"^`|()");
}

static void read_properties(struct fields *fields, const struct tree *execution, struct rset *rset)
{
    const struct tree *properties = field_object(fields, execution, "properties");
    struct strings names = {0};
    KEY_EACH(key, properties)
        *LIST_PUSH(fields->arena, &names) = arena_string(fields->arena, key);
    if (!names.count)
        return;
    LIST_SORT(&names, text_order);
    LIST_EACH(name, &names) {
        struct idset ranks = field_idset(fields, properties, *name);
        rset_check_property(fields, properties, *name, *name);
        add_property(rset, *name, &ranks, fields->arena);
    }
    LIST_EACH(rank, &rset->ranks)
        rank->labels.capacity = 0;
}

struct rset rset_read(struct fields *fields, const struct tree *resources)
{
    struct rset rset = {0};
    const struct tree *execution = field_object(fields, resources, "execution");
    if (field_integer(fields, resources, "version", 0, INT64_MAX, 1) != 1)
        field_fail(fields, resources, "version", "only version 1 of R is known");
    if (!execution) {
        field_fail(fields, resources, "execution", "is required");
        return rset;
    }
    read_ranks(fields, execution, &rset);
    read_hosts(fields, execution, &rset);
    read_properties(fields, execution, &rset);
    return fields->failed ? (struct rset){0} : rset;
}

/* A node with these children, for all ranks that have them to copy. */
static struct node model_node(const struct seen_unit_sets *children, struct arena *arena)
{
    struct layout *layout = ARENA_NEW(arena, struct layout, 1);
    struct node node = {.layout = layout};
    layout_open_part(layout, arena, TYPE_NODE, 0, 0);
    LIST_EACH(units, children) {
        LIST_EACH(ids, &units->ids) {
            struct unit_run run = {.type = units->type, .first_id = ids->first, .size = 1};
            run.count = ids->last - ids->first + 1;
            layout_add_units(layout, arena, run);
        }
    }
    layout_amounts(layout, NULL, arena, &node.capacity);
    node.capacity.capacity = 0;
    return node;
}

void rset_add_nodes(const struct rset *rset, struct arena *arena, struct nodes *nodes)
{
    struct node *models = ARENA_NEW(arena, struct node, rset->entries.count);
    for (uint32_t i = 0; i < rset->entries.count; i++)
        models[i] = model_node(&rset->entries.items[i], arena);
    if (!nodes->count)
        *nodes =
            (struct nodes){ARENA_NEW(arena, struct node, rset->ranks.count), 0, rset->ranks.count};
    LIST_EACH(rank, &rset->ranks) {
        struct node *node = LIST_PUSH(arena, nodes);
        *node = models[rank->entry];
        node->name = rank->host;
        node->rank = rank->rank;
        node->labels = rank->labels;
    }
}

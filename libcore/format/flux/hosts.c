/* The nodes that a configuration describes. Each entry of `resource.config` adds to its hosts.
 * Ranks follow `bootstrap.hosts`, and then the order in which hosts are first named. */
#include "format/flux/flux.h"

#include "format/flux/rset.h"

struct host_reading {
    struct fields *fields;
    struct arena scratch;
    struct map ranks; /* by host */
    struct map hosts; /* by name: its index in the rset */
    struct rset rset; /* each rank has an entry of its own */
    int64_t additions;
};

static uint32_t number_in(struct map *numbers, const char *name, struct arena *arena)
{
    uint32_t next = (uint32_t)numbers->count;
    void **slot = map_slot_string(numbers, arena, name);
    if (!*slot)
        *slot = arena_copy(arena, &next, sizeof next);
    return *(uint32_t *)*slot;
}

static void read_bootstrap(struct host_reading *reading, const struct tree *bootstrap)
{
    struct fields *fields = reading->fields;
    struct strings hosts = {0};
    VALUE_EACH(entry, field_array(fields, bootstrap, "hosts"))
        field_hostlist(fields, entry, tree_is_object(entry) ? "host" : NULL, &hosts);
    LIST_EACH(host, &hosts)
        number_in(&reading->ranks, *host, &reading->scratch);
}

static struct idset united(const struct idset *a, const struct idset *b, struct arena *arena)
{
    if (a->count == 0 || b->count == 0)
        return a->count ? *a : *b;
    struct idset both = {0};
    for (uint32_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool takes_a = j == b->count || (i < a->count && a->items[i].first < b->items[j].first);
        const struct idset *from = takes_a ? a : b;
        uint32_t at = takes_a ? i++ : j++;
        uint32_t *last = both.count ? &both.items[both.count - 1].last : NULL;
        if (last && from->items[at].first <= *last)
            *last = (uint32_t)number_max(*last, from->items[at].last);
        else
            idset_append(&both, arena, from->items[at].first, from->items[at].last);
    }
    return both;
}

static uint32_t index_of(struct host_reading *reading, const char *host)
{
    struct arena *arena = reading->fields->arena;
    uint32_t index = number_in(&reading->hosts, host, &reading->scratch);
    if (index == reading->rset.ranks.count) {
        struct seen_units none[] = {{.type = TYPE_CORE}, {.type = TYPE_GPU}};
        *LIST_PUSH(arena, &reading->rset.entries) =
            (struct seen_unit_sets){arena_copy(arena, none, sizeof none), COUNT_OF(none), 0};
        *LIST_PUSH(arena, &reading->rset.ranks) = (struct rset_rank){
            number_in(&reading->ranks, host, &reading->scratch), index, .host = host};
    }
    return index;
}

static void read_entry(struct host_reading *reading, const struct tree *entry)
{
    static const char *const keys[] = {"hosts", "cores", "gpus", "properties", NULL};
    struct fields *fields = reading->fields;
    struct strings hosts = {0};
    field_only(fields, entry, keys);
    field_hostlist(fields, entry, "hosts", &hosts);
    struct idset cores = field_idset(fields, entry, "cores");
    struct idset gpus = field_idset(fields, entry, "gpus");
    struct strings properties = field_strings(fields, entry, "properties");
    LIST_EACH(name, &properties)
        rset_check_property(fields, entry, "properties", *name);
    reading->additions += (int64_t)hosts.count * (properties.count + cores.count + gpus.count + 1);
    if (hosts.count == 0)
        field_fail(fields, entry, "hosts", "expected a hostlist of one host or more");
    if (reading->additions > LIMIT_ALL_LABELS || properties.count > LIMIT_RESOURCES)
        field_fail(fields, entry, NULL, "over the limit of %d properties, or of %d on all nodes",
                   LIMIT_RESOURCES, LIMIT_ALL_LABELS);
    for (uint32_t i = 0; i < hosts.count && !fields->failed; i++) {
        uint32_t index = index_of(reading, hosts.items[i]);
        struct seen_units *units = reading->rset.entries.items[index].items;
        units[0].ids = united(&units[0].ids, &cores, fields->arena);
        units[1].ids = united(&units[1].ids, &gpus, fields->arena);
        LIST_EACH(name, &properties)
            labels_set(&reading->rset.ranks.items[index].labels, fields->arena, *name, "");
        if (index >= LIMIT_NODES ||
            idset_size(&units[0].ids) + idset_size(&units[1].ids) > LIMIT_UNITS)
            field_fail(fields, entry, "hosts",
                       "over the limit of %d nodes, or of %d cores and GPUs on one", LIMIT_NODES,
                       LIMIT_UNITS);
    }
}

struct nodes flux_read_config_nodes(struct fields *fields, const struct tree *object)
{
    struct host_reading reading = {.fields = fields};
    struct nodes nodes = {0};
    const struct tree *resource = field_object(fields, object, "resource");
    const struct tree *entries = field_array(fields, resource, "config");
    if (!entries)
        return nodes;
    read_bootstrap(&reading, field_object(fields, object, "bootstrap"));
    VALUE_EACH(entry, entries)
        if (!fields->failed)
            read_entry(&reading, field_object(fields, entry, NULL));
    LIST_EACH(rank, &reading.rset.ranks) {
        const struct seen_units *units = reading.rset.entries.items[rank->entry].items;
        if (units[0].ids.count + units[1].ids.count == 0)
            field_fail(fields, resource, "config", "host %.60s has no cores or gpus", rank->host);
        if (strlen(rank->host) > LIMIT_NAME_BYTES)
            field_fail(fields, resource, "config", "host %.60s...: over the limit of %d bytes",
                       rank->host, LIMIT_NAME_BYTES);
    }
    if (!fields->failed)
        rset_add_nodes(&reading.rset, fields->arena, &nodes);
    arena_free(&reading.scratch);
    return nodes;
}

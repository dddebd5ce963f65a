/* A pod's claims as a wish, and what can be said of one before any device is allocated. */
#include "match/devices/private.h"

/* The bound tells this many requests apart, and overlooks the rest. */
enum { BOUNDED_REQUESTS = 64 };

struct named_claim *wish_named(struct inventory *inventory, uint64_t key)
{
    struct arena *arena = inventory->query.arena;
    struct named_claim *named = map_find(&inventory->claims, key);
    if (!named) {
        named = ARENA_NEW(arena, struct named_claim, 1);
        named->key = key;
        named->record = devices_claim(inventory->query.index, key, arena);
        *map_slot(&inventory->claims, arena, key) = named;
    }
    return named;
}

static void add_claim(struct inventory *inventory, struct wish *wish,
                      const struct device_claim *claim, struct named_claim *named)
{
    struct arena *arena = inventory->query.arena;
    struct wish_claim added = {claim, named, false};
    LIST_EACH(request, &claim->requests) {
        struct wish_request prepared = {.spec = request, .claim = wish->count};
        LIST_EACH(option, &request->options) {
            struct selection *selection = selection_of(inventory->query.index, &option->selectors);
            *LIST_PUSH(arena, &prepared) = (struct wish_option){option, selection};
            added.wide = added.wide || selection_is_wide(selection);
        }
        *LIST_PUSH(arena, &wish->requests) = prepared;
    }
    *LIST_PUSH(arena, wish) = added;
    wish->wide |= added.wide;
}

bool wish_replaces(const struct traits *traits, const char *resource)
{
    LIST_EACH(claim, &traits->device_claims)
        if (text_equal(claim->resource, resource))
            return true;
    return false;
}

static bool is_wanted(const struct index *index, const struct device_claim *claim)
{
    return !claim->by_name && !(claim->resource && index_column(index, claim->resource) >= 0);
}

struct wish *wish_of(struct inventory *inventory, const struct traits *traits)
{
    struct wish *wish = ARENA_NEW(inventory->query.arena, struct wish, 1);
    LIST_EACH(claim, &traits->device_claims) {
        uint64_t key = devices_claim_key(traits->namespace, claim->name);
        if (is_wanted(inventory->query.index, claim))
            add_claim(inventory, wish, claim, claim->name ? wish_named(inventory, key) : NULL);
    }
    return wish;
}

bool wish_is_empty(const struct wish *wish)
{
    return wish->count == 0;
}

bool wish_is_wide(const struct wish *wish)
{
    return wish->wide;
}

static bool is_allocated(const struct wish_claim *claim)
{
    return claim->named && claim->named->allocated;
}

struct common_claims wish_common_claims(const struct wish *wish, struct arena *arena)
{
    struct common_claims common = {0};
    LIST_EACH(claim, wish)
        if (claim->named && !is_allocated(claim) && !claim->wide && claim->spec->requests.count)
            *LIST_PUSH(arena, &common) =
                (struct common_claim){claim->named->key, claim->spec->requests.items[0].name};
    return common;
}

const uint64_t *wish_suspects(struct inventory *inventory, const struct wish *wish)
{
    struct index *index = inventory->query.index;
    uint64_t *nodes = NULL;
    LIST_EACH(request, &wish->requests) {
        if (is_allocated(&wish->items[request->claim]))
            continue;
        if (request->spec->fault)
            return filter_every_node(index, inventory->query.arena);
        LIST_EACH(option, request) {
            if (option->spec->count == 0)
                return filter_every_node(index, inventory->query.arena);
            const uint64_t *errors = selection_flaws(option->selection)->errors;
            if (errors && !nodes)
                nodes = filter_no_node(index, inventory->query.arena);
            if (errors)
                bitmap_add(nodes, errors, index_survey(index)->node_blocks);
        }
    }
    return nodes;
}

static void doubt_requests(struct index *index, const struct device_claim *claim,
                           const uint64_t *nodes, struct strings *unchecked, struct arena *arena)
{
    LIST_EACH(request, &claim->requests) {
        LIST_EACH(option, &request->options) {
            struct selection *selection = selection_of(index, &option->selectors);
            const struct selection_flaws *flaws = selection_flaws(selection);
            if (flaws->unknown &&
                bitmap_overlaps(flaws->unknowns, nodes, index_survey(index)->node_blocks))
                strings_add_once(
                    unchecked, arena,
                    arena_format(arena, "resourceClaims %s: a selector cannot be evaluated %s",
                                 option->name, selection_cause(selection, flaws->unknown, arena)));
        }
    }
}

static void doubt_neighbours(struct index *index, const uint64_t *nodes, struct strings *unchecked,
                             struct arena *arena)
{
    struct tally_entries unknown = devices_unknown_nodes(index, arena);
    LIST_EACH(entry, &unknown) {
        uint32_t position = (uint32_t)entry->item;
        if (catalog_of(index, DEVICES_WIDE)->count == 0 &&
            !(bitmap_test(nodes, position) && catalog_of(index, position)->count > 0))
            continue;
        strings_add_once(unchecked, arena,
                         arena_format(arena,
                                      "resourceClaims of a pod on node %s: not in the snapshot",
                                      index_name(index, position)));
        return;
    }
}

void wish_doubt(struct index *index, const struct traits *traits, const uint64_t *nodes,
                struct strings *unchecked, struct arena *arena)
{
    bool allocates = false;
    LIST_EACH(claim, &traits->device_claims) {
        const struct claim_record *record =
            claim->name
                ? devices_claim(index, devices_claim_key(traits->namespace, claim->name), arena)
                : NULL;
        if ((record && record->pinned) || !is_wanted(index, claim))
            continue;
        allocates = true;
        doubt_requests(index, claim, nodes, unchecked, arena);
    }
    if (allocates)
        doubt_neighbours(index, nodes, unchecked, arena);
}

/* Hall's condition, for each request's own devices and for those of all requests together. */
struct device_bound {
    uint32_t count;
    struct bounded_request {
        const struct wish_request *request;
        int64_t wanted;
        int64_t free;
        uint64_t within; /* the requests that may have each device that this one may */
    } requests[BOUNDED_REQUESTS];
    int64_t free;
};

static void bound_wish(struct device_bound *bound, const struct wish_count *wanted)
{
    LIST_EACH(request, &wanted->wish->requests) {
        int64_t least = wanted->wish->items[request->claim].named ? 0 : CLAIM_MOST_DEVICES;
        LIST_EACH(option, request)
            least = number_min(least, option->spec->admin ? 0 : number_max(option->spec->count, 1));
        if (least > 0 && bound->count < BOUNDED_REQUESTS)
            bound->requests[bound->count++] =
                (struct bounded_request){request, least * wanted->members, 0, UINT64_MAX};
    }
}

static void bound_device(struct device_bound *bound, const struct inventory_device *device)
{
    uint64_t takers = 0;
    for (uint32_t i = 0; !device->sealed && i < bound->count; i++)
        LIST_EACH(option, bound->requests[i].request)
            if (selection_test(option->selection, device->listed) != SELECTED_NO)
                takers |= bitmap_bit(i);
    int64_t times = device->listed->spec->shared ? (int64_t)LIMIT_MEMBERS << 16 : 1;
    bound->free = number_add(bound->free, takers ? times : 0);
    BITMAP_EACH(i, &takers, bound->count) {
        bound->requests[i].free = number_add(bound->requests[i].free, times);
        bound->requests[i].within &= takers;
    }
}

bool inventory_suffices(struct inventory *inventory, const struct wish_counts *wanted,
                        const uint64_t *nodes)
{
    struct device_bound bound = {0};
    LIST_EACH(each, wanted)
        bound_wish(&bound, each);
    uint32_t count = index_survey(inventory->query.index)->nodes;
    BITMAP_EACH(position, nodes, count) {
        const struct inventory_node *node = inventory_node(inventory, position);
        LIST_EACH(device, node)
            if ((*device)->listed->home == position)
                bound_device(&bound, *device);
    }
    const struct inventory_node *wide = inventory_node(inventory, DEVICES_WIDE);
    LIST_EACH(device, wide) {
        const uint64_t *reach = (*device)->listed->reach;
        if (!reach || bitmap_overlaps(reach, nodes, bitmap_words(count)))
            bound_device(&bound, *device);
    }
    for (uint32_t i = 0; i < bound.count; i++) {
        int64_t left = bound.requests[i].free;
        for (uint32_t j = 0; j < bound.count; j++)
            left -= bound.requests[j].within & bitmap_bit(i) ? bound.requests[j].wanted : 0;
        bound.free -= bound.requests[i].wanted;
        if (left < 0 || bound.free < 0)
            return false;
    }
    return true;
}

/* The inventory: what the pods and the held members of each node have, and the moves on top of
 * that.
 *
 * Counting a node is never undone. It may come between moves, since it touches only what no move
 * has: whatever a role could share with other nodes is counted when its wish is made.
 */
#include "match/devices/private.h"

/* For all the allocations of one inventory. A step is about one device looked at. */
#define INVENTORY_STEPS INT64_C(50000000)

void inventory_add(struct inventory *inventory, int64_t *cell, int64_t more)
{
    *LIST_PUSH(inventory->query.arena, &inventory->changes) =
        (struct inventory_change){cell, *cell};
    *cell = number_add(*cell, more);
}

void inventory_rewind(struct inventory *inventory, uint32_t changes)
{
    while (inventory->changes.count > changes) {
        const struct inventory_change *change =
            &inventory->changes.items[--inventory->changes.count];
        *change->cell = change->before;
    }
}

/* A counter that the pool lacks has nothing left. */
static int64_t *counter_of(struct inventory *inventory, uint64_t pool, const char *name)
{
    struct arena *arena = inventory->query.arena;
    return slot_value(map_slot(&inventory->counters, arena, hash_string(name, pool)), arena,
                      sizeof(int64_t));
}

bool inventory_use(struct inventory *inventory, struct inventory_device *device)
{
    bool enough = true;
    inventory_add(inventory, &device->users, 1);
    if (device->users > 1)
        return true;
    LIST_EACH(counter, &device->listed->spec->counters) {
        int64_t *left = counter_of(inventory, device->listed->pool, counter->name);
        inventory_add(inventory, left, -counter->value);
        enough &= *left >= 0;
    }
    return enough;
}

static struct inventory_device *new_device(struct inventory *inventory,
                                           const struct catalog_device *listed)
{
    struct arena *arena = inventory->query.arena;
    const struct device_capacities *capacities = &listed->spec->capacities;
    struct inventory_device *device = ARENA_NEW(arena, struct inventory_device, 1);
    device->listed = listed;
    if (listed->spec->shared)
        device->left = ARENA_NEW(arena, int64_t, capacities->count);
    for (uint32_t i = 0; device->left && i < capacities->count; i++)
        device->left[i] = capacities->items[i].value;
    *map_slot(&inventory->devices, arena, hash_string(listed->spec->name, listed->pool)) = device;
    return device;
}

/* A pool that is being published again is taken to be whole on the idle cluster. */
static void offer(struct inventory *inventory, struct inventory_node *node,
                  struct inventory_device *device)
{
    if (device->listed->slice->unsettled && inventory->window.plane != PLANE_IDLE)
        node->unsettled = true;
    else
        *LIST_PUSH(inventory->query.arena, node) = device;
}

static int device_order(const void *first, const void *second)
{
    const struct catalog_device *a = (*(struct inventory_device *const *)first)->listed;
    const struct catalog_device *b = (*(struct inventory_device *const *)second)->listed;
    int order = strcmp(a->slice->driver, b->slice->driver);
    if (order == 0)
        order = strcmp(a->slice->pool, b->slice->pool);
    return order ? order : NUMBER_ORDER(a->number, b->number);
}

static void add_wide(struct inventory *inventory, struct inventory_node *node, uint32_t position)
{
    const struct catalog *wide = catalog_of(inventory->query.index, DEVICES_WIDE);
    uint32_t own = node->count;
    LIST_EACH(listed, wide)
        if (!listed->reach || bitmap_test(listed->reach, position))
            offer(inventory, node,
                  map_find(&inventory->devices, hash_string(listed->spec->name, listed->pool)));
    if (own > 0 && node->count > own)
        LIST_SORT(node, device_order);
}

/* With its devices, whether or not anything has been counted on them. */
static struct inventory_node *open_node(struct inventory *inventory, uint32_t position)
{
    struct arena *arena = inventory->query.arena;
    struct inventory_node *node = map_find(&inventory->nodes, position);
    if (node)
        return node;
    node = ARENA_NEW(arena, struct inventory_node, 1);
    *map_slot(&inventory->nodes, arena, position) = node;
    const struct catalog *catalog = catalog_of(inventory->query.index, position);
    LIST_EACH(slice, &catalog->slices)
        LIST_EACH(counter, &slice->counters)
            *counter_of(inventory, devices_pool_key(slice->driver, slice->pool), counter->name) =
                counter->value;
    LIST_EACH(listed, catalog)
        offer(inventory, node, new_device(inventory, listed));
    if (position != DEVICES_WIDE)
        add_wide(inventory, node, position);
    return node;
}

static void count_device(struct inventory *inventory, const struct device_ref *ref)
{
    uint64_t pool = devices_pool_key(ref->driver, ref->pool);
    open_node(inventory, devices_home(inventory->query.index, pool));
    struct inventory_device *device = map_find(&inventory->devices, hash_string(ref->name, pool));
    if (!device)
        return;
    const struct device_capacities *capacities = &device->listed->spec->capacities;
    inventory_use(inventory, device);
    /* A claim from before the device could be shared has all of it. */
    device->sealed |= !device->left || (capacities->count > 0 && ref->capacities.count == 0);
    for (uint32_t i = 0; device->left && i < capacities->count; i++)
        device->left[i] =
            number_add(device->left[i], -amounts_get(&ref->capacities, capacities->items[i].name));
}

/* Takes the devices that the cluster has given the claim. */
static void count_claim(struct inventory *inventory, struct named_claim *named)
{
    if (named->allocated)
        return;
    const struct filter *nodes = named->record->nodes;
    if (nodes)
        named->reach[0] = filter_nodes(inventory->query.index, nodes, inventory->query.arena);
    named->reaches = nodes != NULL;
    named->position = NO_POSITION;
    named->allocated = true;
    named->pods = named->record->strangers;
    LIST_EACH(ref, &named->record->devices)
        count_device(inventory, ref);
}

static void count_if_pinned(struct inventory *inventory, struct named_claim *named)
{
    if (inventory->window.plane == PLANE_NOW && named->record && named->record->pinned)
        count_claim(inventory, named);
}

static void count_users(struct inventory *inventory, struct named_claim *named, int64_t pods)
{
    if (!named->record || !named->record->allocated)
        return;
    count_claim(inventory, named);
    named->pods += pods;
}

static void count_breed(struct inventory *inventory, struct inventory_node *node, uint32_t position,
                        uint64_t breed)
{
    struct arena *arena = inventory->query.arena;
    const struct traits *traits = census_traits(&inventory->query, breed);
    struct headcount headcount =
        headcount_on(&inventory->query, breed, position, &inventory->window);
    int64_t pods = headcount.there + headcount.later;
    if (pods <= 0 || (inventory->window.plane != PLANE_NOW && !traits->permanent))
        return;
    LIST_EACH(claim, &traits->device_claims)
        if (claim->by_name)
            count_users(inventory,
                        wish_named(inventory, devices_claim_key(traits->namespace, claim->name)),
                        pods);
    const struct wish *wish = wish_of(inventory, traits);
    if (wish->count > 0 && !inventory->overlooks_held)
        *LIST_PUSH(arena, &node->held) = (struct wish_count){wish, pods};
}

/* Counts what is allocated on the node, and notes the members that are held there. */
static struct inventory_node *count_pods(struct inventory *inventory, uint32_t position)
{
    struct index *index = inventory->query.index;
    struct inventory_node *node = open_node(inventory, position);
    if (node->has_pods)
        return node;
    node->has_pods = true;
    struct tally_entries pinned = devices_pinned(index, position, inventory->query.arena);
    LIST_EACH(entry, &pinned)
        count_if_pinned(inventory, wish_named(inventory, entry->item));
    struct tally_entries breeds = devices_breeds(index, position, inventory->query.arena);
    LIST_EACH(entry, &breeds)
        count_breed(inventory, node, position, entry->item);
    return node;
}

/* Gives how many got their devices. Once a member needs none of its own, neither do the rest. */
static int64_t allocate(struct inventory *inventory, const struct wish *wish,
                        const struct inventory_node *node, uint32_t position, int64_t most)
{
    int64_t count = 0;
    bool took = true;
    while (count < most && (took || count < CLAIM_MOST_PODS + 1)) {
        if (!allocate_member(inventory, wish, node, position))
            return count;
        count++;
        took = false;
        LIST_EACH(pick, &inventory->picks)
            took |= !pick->option->spec->admin;
    }
    return most;
}

/* The number of the first held wish that is left short, or their count. */
static uint32_t allocate_held(struct inventory *inventory, const struct inventory_node *node,
                              uint32_t position)
{
    uint32_t number = 0;
    for (; number < node->held.count; number++) {
        const struct wish_count *held = &node->held.items[number];
        if (allocate(inventory, held->wish, node, position, held->members) < held->members)
            break;
    }
    return number;
}

static bool may_want(const struct wish *wish, const struct inventory_device *device)
{
    LIST_EACH(request, &wish->requests)
        LIST_EACH(option, request)
            if (selection_test(option->selection, device->listed) != SELECTED_NO)
                return true;
    return false;
}

/* The order in which the members were placed is not kept, so one that is left short goes first in
 * the next try. If no try serves them all, they keep every device that any of them may want. */
static void count_members(struct inventory *inventory, struct inventory_node *node,
                          uint32_t position)
{
    struct wish_count *held = node->held.items;
    uint32_t changes = inventory->changes.count;
    if (node->has_members)
        return;
    node->has_members = true;
    for (uint32_t tries = 0; tries <= 2 * node->held.count; tries++) {
        inventory_rewind(inventory, changes);
        uint32_t failed = allocate_held(inventory, node, position);
        if (failed == node->held.count)
            return;
        struct wish_count moved = held[failed];
        memmove(held + 1, held, failed * sizeof *held);
        held[0] = moved;
    }
    LIST_EACH(device, node) {
        for (uint32_t i = 0; !(*device)->sealed && i < node->held.count; i++) {
            if (may_want(held[i].wish, *device)) {
                inventory_use(inventory, *device);
                (*device)->sealed = true;
            }
        }
    }
}

static void count_all(struct inventory *inventory)
{
    if (inventory->has_all)
        return;
    inventory->has_all = true;
    struct tally_entries busy = devices_busy_nodes(inventory->query.index, inventory->query.arena);
    LIST_EACH(entry, &busy)
        count_pods(inventory, (uint32_t)entry->item);
    LIST_EACH(entry, &busy)
        count_members(inventory, open_node(inventory, (uint32_t)entry->item),
                      (uint32_t)entry->item);
}

/* What has been counted since is not to be undone. */
struct inventory_point {
    uint32_t changes;
    int64_t mark;
};

static void keep_since(struct inventory *inventory, struct inventory_point point)
{
    inventory->changes.count = point.changes;
    inventory->mark = point.mark;
}

struct inventory_node *inventory_node(struct inventory *inventory, uint32_t position)
{
    struct inventory_point point = {inventory->changes.count, inventory->mark};
    struct inventory_node *node = count_pods(inventory, position);
    for (uint32_t i = 0; !node->has_members && i < node->held.count; i++)
        if (node->held.items[i].wish->wide)
            count_all(inventory);
    count_members(inventory, node, position);
    keep_since(inventory, point);
    return node;
}

struct inventory *inventory_open(struct index *index, const struct window *window,
                                 struct arena *arena)
{
    struct inventory *inventory = ARENA_NEW(arena, struct inventory, 1);
    *inventory = (struct inventory){{index, arena, NULL}, *window, .steps = INVENTORY_STEPS};
    open_node(inventory, DEVICES_WIDE);
    return inventory;
}

struct inventory *inventory_of_allocations(struct index *index, const struct facts *newer,
                                           struct arena *arena)
{
    struct inventory *inventory =
        inventory_open(index, &(struct window){.plane = PLANE_NOW}, arena);
    inventory->overlooks_held = true;
    LIST_EACH(fact, newer) {
        if (!fact->claim)
            continue;
        struct named_claim *named =
            wish_named(inventory, devices_claim_key(fact->namespace, fact->name));
        named->record = fact->claim;
        if (named->record->allocated)
            count_claim(inventory, named);
    }
    return inventory;
}

const struct wish *inventory_wish(struct inventory *inventory, const struct traits *traits)
{
    struct arena *arena = inventory->query.arena;
    const struct wish *wish = wish_of(inventory, traits);
    if (wish->wide)
        count_all(inventory);
    LIST_EACH(claim, wish) {
        if (!claim->named)
            continue;
        count_if_pinned(inventory, claim->named);
        struct tally_entries nodes =
            devices_claim_nodes(inventory->query.index, claim->named->key, arena);
        LIST_EACH(entry, &nodes)
            count_pods(inventory, (uint32_t)entry->item);
        LIST_EACH(entry, &nodes)
            inventory_node(inventory, (uint32_t)entry->item);
    }
    keep_since(inventory, (struct inventory_point){0});
    return wish;
}

int64_t inventory_room(struct inventory *inventory, const struct wish *wish, uint32_t position,
                       int64_t most)
{
    const struct inventory_node *node = inventory_node(inventory, position);
    uint32_t changes = inventory->changes.count;
    int64_t room = allocate(inventory, wish, node, position, most);
    inventory_rewind(inventory, changes);
    return room;
}

void inventory_take(struct inventory *inventory, const struct wish *wish, uint32_t position,
                    int64_t count)
{
    const struct inventory_node *node = inventory_node(inventory, position);
    *LIST_PUSH(inventory->query.arena, &inventory->moves) = inventory->changes.count;
    allocate(inventory, wish, node, position, count);
}

bool inventory_choose(struct inventory *inventory, const struct wish *wish, uint32_t position,
                      struct device_choices *choices)
{
    struct arena *arena = inventory->query.arena;
    const struct inventory_node *node = inventory_node(inventory, position);
    uint32_t changes = inventory->changes.count;
    *choices = (struct device_choices){0};
    inventory->steps = INVENTORY_STEPS;
    if (!allocate_member(inventory, wish, node, position))
        return false;
    *LIST_PUSH(arena, &inventory->moves) = changes;
    LIST_EACH(pick, &inventory->picks) {
        const struct catalog_device *listed = pick->device->listed;
        struct device_choice choice = {pick->request->claim, pick->option->spec, listed->slice,
                                       .device = listed->spec};
        LIST_EACH(capacity, &listed->spec->capacities)
            *amounts_slot(&choice.shares, arena, capacity->name) =
                allocate_share(capacity, &choice.option->capacities);
        *LIST_PUSH(arena, choices) = choice;
    }
    return true;
}

void inventory_undo(struct inventory *inventory)
{
    inventory_rewind(inventory, inventory->moves.items[--inventory->moves.count]);
}

const char *inventory_lack(const struct inventory *inventory)
{
    return inventory->lack;
}

const char *inventory_fault(const struct inventory *inventory)
{
    return inventory->fault;
}

bool inventory_gave_up(const struct inventory *inventory)
{
    return inventory->gave_up;
}

uint64_t inventory_mark(const struct inventory *inventory)
{
    return (uint64_t)inventory->mark;
}

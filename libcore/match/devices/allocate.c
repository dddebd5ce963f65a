/* Devices for one member: depth first, through its requests, their options and the node's devices.
 *
 * The order is kube-scheduler's, so the first allocation found is the one that it would make. Two
 * cuts skip only branches that fail: too few devices are left, or a device just like this one has
 * failed in its place.
 */
#include "match/devices/private.h"

enum { MEMBER_STEPS = 200000, MEMBER_MOST_DEVICES = 1024, MOST_FAILED_SORTS = 16 };

struct allocation {
    struct inventory *inventory;
    const struct wish *wish;
    const struct inventory_node *node;
    int64_t steps;
    uint32_t furthest; /* the request that has been reached */
};

static bool from_request(struct allocation *allocation, uint32_t number);

static bool is_over(const struct allocation *allocation)
{
    return allocation->steps < 0 || allocation->inventory->fault;
}

static bool fail(struct allocation *allocation, const struct wish_option *option, const char *cause)
{
    struct inventory *inventory = allocation->inventory;
    inventory->fault =
        arena_format(inventory->query.arena, "request %s %s", option->spec->name, cause);
    return false;
}

int64_t allocate_share(const struct device_capacity *capacity, const struct amounts *asked)
{
    int64_t share = -1;
    LIST_EACH(amount, asked)
        if (text_equal(amount->name, capacity->name))
            share = number_max(amount->value, capacity->least);
    if (share < 0)
        return capacity->usual;
    LIST_EACH(size, &capacity->sizes)
        if ((uint64_t)share <= *size)
            return (int64_t)*size;
    if (capacity->step > 0 && (share - capacity->least) % capacity->step)
        share = number_add(share, capacity->step - (share - capacity->least) % capacity->step);
    return capacity->sizes.count || (capacity->most && share > capacity->most) ? -1 : share;
}

static bool has_capacity(const struct inventory_device *device, const struct amounts *asked)
{
    const struct device_capacities *capacities = &device->listed->spec->capacities;
    uint32_t known = 0;
    for (uint32_t i = 0; (asked->count || device->left) && i < capacities->count; i++) {
        const struct device_capacity *capacity = &capacities->items[i];
        int64_t share = allocate_share(capacity, asked);
        if (share < 0 || share > (device->left ? device->left[i] : capacity->value))
            return false;
        LIST_EACH(amount, asked)
            known += text_equal(amount->name, capacity->name);
    }
    return known == asked->count;
}

static bool is_selected(struct allocation *allocation, const struct wish_option *option,
                        const struct inventory_device *device)
{
    struct arena *arena = allocation->inventory->query.arena;
    enum selected answer = selection_test(option->selection, device->listed);
    if (answer == SELECTED_ERROR)
        return fail(allocation, option,
                    arena_format(arena, "has a selector that fails %s",
                                 selection_cause(option->selection, device->listed, arena)));
    return answer != SELECTED_NO && has_capacity(device, &option->spec->capacities);
}

static bool fits_pattern(const char *pattern, const char *text)
{
    return !pattern || text_equal(pattern, text);
}

static bool tolerates(const struct device_option *option, const struct catalog_device *device)
{
    LIST_EACH(taint, &device->spec->taints)
        if (!tolerations_cover(&option->tolerations, taint))
            return false;
    LIST_EACH(ref, &option->shunned)
        if (fits_pattern(ref->driver, device->slice->driver) &&
            fits_pattern(ref->pool, device->slice->pool) &&
            fits_pattern(ref->name, device->spec->name))
            return false;
    return true;
}

/* A name that the device spells in full comes before one in its driver's domain. */
static const struct device_attribute *attribute_of(const struct catalog_device *device,
                                                   const char *name)
{
    const char *driver = device->slice->driver;
    size_t length = strlen(driver);
    const char *brief = text_starts(name, driver) && name[length] == '/' ? name + length + 1 : NULL;
    const struct device_attribute *found = NULL;
    LIST_EACH(attribute, &device->spec->attributes)
        if (text_equal(attribute->name, name) || (!found && text_equal(attribute->name, brief)))
            found = attribute;
    return found && found->type != ATTRIBUTE_UNKNOWN ? found : NULL;
}

static bool constrains(const struct device_constraint *constraint, const struct device_pick *pick)
{
    LIST_EACH(name, &constraint->requests)
        if (text_equal(*name, pick->request->spec->name) ||
            text_equal(*name, pick->option->spec->name))
            return true;
    return constraint->requests.count == 0;
}

static bool keeps_constraints(const struct allocation *allocation, const struct device_pick *pick)
{
    uint32_t claim = pick->request->claim;
    LIST_EACH(constraint, &allocation->wish->items[claim].spec->constraints) {
        if (!constrains(constraint, pick))
            continue;
        const struct device_attribute *own =
            attribute_of(pick->device->listed, constraint->attribute);
        if (!own)
            return false;
        LIST_EACH(earlier, &allocation->inventory->picks) {
            if (earlier->request->claim != claim || !constrains(constraint, earlier))
                continue;
            const struct device_attribute *other =
                attribute_of(earlier->device->listed, constraint->attribute);
            if ((own->type == other->type && text_equal(own->text, other->text)) ==
                constraint->distinct)
                return false;
        }
    }
    return true;
}

/* Admin access is kept only from what the same claim has got. */
static bool is_free(const struct allocation *allocation, const struct device_pick *pick)
{
    if (!pick->option->spec->admin)
        return !pick->device->sealed;
    LIST_EACH(earlier, &allocation->inventory->picks)
        if (earlier->device == pick->device && earlier->request->claim == pick->request->claim)
            return pick->device->left != NULL;
    return true;
}

/* False if its counters run short. Either way, the caller may have to undo it. */
static bool take(struct inventory *inventory, struct device_pick pick)
{
    struct inventory_device *device = pick.device;
    const struct device_capacities *capacities = &device->listed->spec->capacities;
    *LIST_PUSH(inventory->query.arena, &inventory->picks) = pick;
    if (!device->left)
        inventory_add(inventory, &device->sealed, 1);
    for (uint32_t i = 0; device->left && i < capacities->count; i++)
        inventory_add(inventory, &device->left[i],
                      -allocate_share(&capacities->items[i], &pick.option->spec->capacities));
    return inventory_use(inventory, device);
}

static int64_t claim_has(const struct allocation *allocation, uint32_t claim)
{
    int64_t devices = 0;
    LIST_EACH(pick, &allocation->inventory->picks)
        devices += pick->request->claim == claim;
    return devices;
}

static uint32_t next_request(const struct allocation *allocation, const struct device_pick *pick)
{
    return (uint32_t)(pick->request - allocation->wish->requests.items) + 1;
}

/* Equal for two free devices that could change places in any allocation of the wish; or 0. */
static uint64_t sort_of(struct allocation *allocation, const struct inventory_device *device)
{
    const struct catalog_device *listed = device->listed;
    if (device->left || device->users || listed->spec->counters.count)
        return 0;
    uint64_t sort = 0;
    LIST_EACH(request, &allocation->wish->requests) {
        LIST_EACH(option, request) {
            allocation->steps--;
            sort = hash_number(sort + selection_test(option->selection, listed) * 4ULL +
                               has_capacity(device, &option->spec->capacities) * 2ULL +
                               tolerates(option->spec, listed) + 1);
        }
    }
    LIST_EACH(claim, allocation->wish) {
        LIST_EACH(constraint, &claim->spec->constraints) {
            const struct device_attribute *own = attribute_of(listed, constraint->attribute);
            sort = own ? hash_string(own->text, sort + own->type) : hash_number(sort + 1);
        }
    }
    return sort | 1;
}

/* The sorts of device that have failed in one place. */
struct failed_sorts {
    uint64_t sorts[MOST_FAILED_SORTS];
    uint32_t count;
};

static bool has_failed(struct allocation *allocation, const struct failed_sorts *failed,
                       const struct inventory_device *device)
{
    uint64_t sort = failed->count ? sort_of(allocation, device) : 0;
    for (uint32_t i = 0; sort && i < failed->count; i++)
        if (failed->sorts[i] == sort)
            return true;
    return false;
}

/* A device on which a selector fails counts, so that the search comes to it as the scheduler's
 * would. */
static bool enough_are_left(struct allocation *allocation, struct device_pick pick, uint32_t first,
                            uint32_t wanted)
{
    for (uint32_t i = first; wanted > 0 && i < allocation->node->count; i++) {
        pick.device = allocation->node->items[i];
        allocation->steps--;
        enum selected answer = is_free(allocation, &pick)
                                   ? selection_test(pick.option->selection, pick.device->listed)
                                   : SELECTED_NO;
        if (answer == SELECTED_ERROR)
            return true;
        wanted -= answer != SELECTED_NO;
    }
    return wanted == 0;
}

/* `wanted` more for the pick's option, from device `first` on, and then the later requests. */
static bool take_some(struct allocation *allocation, struct device_pick pick, uint32_t first,
                      uint32_t wanted)
{
    struct inventory *inventory = allocation->inventory;
    if (wanted == 0)
        return from_request(allocation, next_request(allocation, &pick));
    uint32_t changes = inventory->changes.count;
    uint32_t picks = inventory->picks.count;
    struct failed_sorts failed = {0};
    for (uint32_t i = first; i < allocation->node->count && !is_over(allocation); i++) {
        pick.device = allocation->node->items[i];
        allocation->steps--;
        if (!is_free(allocation, &pick) || !is_selected(allocation, pick.option, pick.device) ||
            !tolerates(pick.option->spec, pick.device->listed) ||
            !keeps_constraints(allocation, &pick) || has_failed(allocation, &failed, pick.device))
            continue;
        if (!enough_are_left(allocation, pick, i + 1, wanted - 1))
            return false;
        if (take(inventory, pick) && take_some(allocation, pick, i + 1, wanted - 1))
            return true;
        inventory_rewind(inventory, changes);
        inventory->picks.count = picks;
        if (failed.count < MOST_FAILED_SORTS)
            failed.sorts[failed.count++] = sort_of(allocation, pick.device);
    }
    return false;
}

static bool take_all(struct allocation *allocation, struct device_pick pick, int64_t most)
{
    if (allocation->node->unsettled)
        return fail(allocation, pick.option, "asks for all devices while a pool is incomplete");
    int64_t wanted = 0;
    allocation->steps -= allocation->node->count;
    LIST_EACH(device, allocation->node)
        wanted += is_selected(allocation, pick.option, *device);
    /* A shared device that others have filled is left out, but not one that this member has. */
    LIST_EACH(earlier, &allocation->inventory->picks)
        if (earlier->device->left && !is_selected(allocation, pick.option, earlier->device) &&
            selection_test(pick.option->selection, earlier->device->listed) != SELECTED_NO)
            return false;
    if (wanted > CLAIM_MOST_DEVICES && pick.request->count == 1)
        return fail(allocation, pick.option, "matches more devices than a claim may have");
    if (wanted == 0 || wanted > most || is_over(allocation))
        return false;
    LIST_EACH(device, allocation->node) {
        pick.device = *device;
        if (!is_selected(allocation, pick.option, *device))
            continue;
        if (!is_free(allocation, &pick) || !tolerates(pick.option->spec, (*device)->listed))
            return false;
        if (!keeps_constraints(allocation, &pick))
            return fail(allocation, pick.option, "asks for all devices, which break a constraint");
        if (!take(allocation->inventory, pick))
            return false;
    }
    return from_request(allocation, next_request(allocation, &pick));
}

static bool from_request(struct allocation *allocation, uint32_t number)
{
    struct inventory *inventory = allocation->inventory;
    const struct wish *wish = allocation->wish;
    for (; number < wish->requests.count; number++) {
        const struct named_claim *named = wish->items[wish->requests.items[number].claim].named;
        if (!named || !named->allocated)
            break;
    }
    if (number == wish->requests.count)
        return true;
    const struct wish_request *request = &wish->requests.items[number];
    if (number >= allocation->furthest) {
        allocation->furthest = number;
        inventory->lack = request->spec->name;
    }
    uint32_t changes = inventory->changes.count;
    uint32_t picks = inventory->picks.count;
    int64_t most = CLAIM_MOST_DEVICES - claim_has(allocation, request->claim);
    if (picks > MEMBER_MOST_DEVICES)
        allocation->steps = -1;
    LIST_EACH(option, request) {
        struct device_pick pick = {NULL, request, option};
        uint32_t count = option->spec->count;
        if (is_over(allocation))
            break;
        if (count == 0 ? take_all(allocation, pick, most)
                       : count <= most && take_some(allocation, pick, 0, count))
            return true;
        inventory_rewind(inventory, changes);
        inventory->picks.count = picks;
    }
    return false;
}

static bool may_join(const struct named_claim *named, uint32_t position)
{
    for (uint32_t i = 0; i < named->reaches; i++)
        if (!bitmap_test(named->reach[i], position))
            return false;
    return (named->position == NO_POSITION || named->position == position) &&
           named->pods < CLAIM_MOST_PODS;
}

/* Whether the claim fails before any device is looked at. */
static bool is_refused(struct inventory *inventory, const struct wish_claim *claim,
                       uint32_t position)
{
    const struct device_requests *requests = &claim->spec->requests;
    inventory->lack = requests->count ? requests->items[0].name : claim->spec->name;
    if (claim->named && claim->named->allocated)
        return !may_join(claim->named, position);
    LIST_EACH(request, requests) {
        inventory->lack = request->name;
        inventory->fault = request->fault;
        if (request->fault)
            return true;
    }
    return false;
}

static void add_to_mark(struct inventory *inventory, uint64_t hash)
{
    inventory_add(inventory, &inventory->mark, (int64_t)(hash_number(hash) >> 24));
}

static void settle_named(struct inventory *inventory, struct named_claim *named, uint32_t claim,
                         uint32_t position)
{
    inventory_add(inventory, &named->pods, 1);
    if (named->allocated)
        return;
    inventory_add(inventory, &named->allocated, 1);
    named->position = NO_POSITION;
    named->reaches = 0;
    LIST_EACH(pick, &inventory->picks) {
        const struct catalog_device *listed = pick->device->listed;
        if (pick->request->claim != claim)
            continue;
        if (listed->home != DEVICES_WIDE || listed->spec->binds_to_node)
            named->position = position;
        else if (listed->reach)
            named->reach[named->reaches++] = listed->reach;
    }
    add_to_mark(inventory, named->key + named->position);
}

/* Admin access holds its devices only against the member's other requests. */
static void settle(struct inventory *inventory, const struct wish *wish, uint32_t position,
                   uint32_t changes)
{
    struct device_pick *picks = inventory->picks.items;
    uint32_t count = inventory->picks.count;
    bool admin = false;
    LIST_EACH(pick, &inventory->picks)
        admin |= pick->option->spec->admin;
    if (admin) {
        inventory_rewind(inventory, changes);
        for (uint32_t i = 0; i < count; i++) {
            inventory->picks.count = i;
            if (!picks[i].option->spec->admin)
                take(inventory, picks[i]);
        }
        inventory->picks.count = count;
    }
    LIST_EACH(pick, &inventory->picks)
        if (pick->device->listed->home == DEVICES_WIDE)
            add_to_mark(inventory,
                        (uintptr_t)pick->device ^
                            (pick->device->left ? hash_number((uintptr_t)pick->option) : 0));
    for (uint32_t claim = 0; claim < wish->count; claim++)
        if (wish->items[claim].named)
            settle_named(inventory, wish->items[claim].named, claim, position);
}

bool allocate_member(struct inventory *inventory, const struct wish *wish,
                     const struct inventory_node *node, uint32_t position)
{
    inventory->picks.count = 0;
    inventory->fault = NULL;
    LIST_EACH(claim, wish)
        if (is_refused(inventory, claim, position))
            return false;
    uint32_t changes = inventory->changes.count;
    int64_t steps = number_min(inventory->steps, MEMBER_STEPS);
    struct allocation allocation = {inventory, wish, node, steps, 0};
    bool found = from_request(&allocation, 0);
    inventory->steps -= steps - allocation.steps;
    inventory->gave_up |= !found && allocation.steps < 0;
    if (found)
        settle(inventory, wish, position, changes);
    return found;
}

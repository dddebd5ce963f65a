/* The devices of each node, and which of them a list of selectors takes. */
#include "cel/cel.h"
#include "match/devices/private.h"

struct selection {
    struct index *index;
    LIST_OF(const struct cel_program *); /* NULL for one that is beyond the evaluator */
    struct map answers; /* by home: for each device 0, or 1 more than its enum selected */
    const struct selection_flaws *flaws;
};

static void **memo_of(struct index *index, const char *what, uint64_t which)
{
    const uint64_t key[] = {hash_string(what, 0), which};
    return index_memo(index, key, sizeof key);
}

static const uint64_t *reach_of(struct index *index, const struct device_slice *slice)
{
    const char *node = slice->node;
    struct filter named = label_filter(LABEL_NAME, RELATION_IN, (struct strings){&node, 1, 0});
    const struct filter *filter = node ? &named : slice->nodes;
    return filter ? filter_nodes(index, filter, index_arena(index)) : NULL;
}

const struct catalog *catalog_of(struct index *index, uint32_t home)
{
    struct arena *arena = index_arena(index);
    struct catalog *catalog = *memo_of(index, "catalog", home);
    if (catalog)
        return catalog;
    catalog = ARENA_NEW(arena, struct catalog, 1);
    catalog->slices = devices_slices(index, home, arena);
    LIST_EACH(slice, &catalog->slices) {
        uint64_t pool = devices_pool_key(slice->driver, slice->pool);
        const uint64_t *reach = home == DEVICES_WIDE ? reach_of(index, slice) : NULL;
        LIST_EACH(device, &slice->devices) {
            struct catalog_device listed = {device, slice, pool, reach, home, catalog->count};
            if (device->nodes)
                listed.reach = filter_nodes(index, device->nodes, arena);
            *LIST_PUSH(arena, catalog) = listed;
        }
    }
    *memo_of(index, "catalog", home) = catalog;
    return catalog;
}

/* A map from domains to maps from names, as `device.attributes` is. */
struct domain_maps {
    LIST_OF(struct cel_value);
    const char *driver;
    uint32_t most; /* entries in all */
};

static void put_in_domain(struct domain_maps *maps, const char *name, struct cel_value value,
                          struct arena *arena)
{
    const char *slash = strchr(name, '/');
    const char *domain =
        slash ? arena_substring(arena, name, (size_t)(slash - name)) : maps->driver;
    uint32_t at = 0;
    while (at < maps->count && !text_equal(maps->items[at].text, domain))
        at += 2;
    if (at == maps->count) {
        *LIST_PUSH(arena, maps) = cel_string(domain);
        *LIST_PUSH(arena, maps) =
            (struct cel_value){CEL_MAP, .items = arena_take(arena, sizeof value * 2 * maps->most)};
    }
    struct cel_value *map = &maps->items[at + 1];
    struct cel_value *entry = (struct cel_value *)map->items + 2 * (size_t)map->count++;
    entry[0] = cel_string(slash ? slash + 1 : name);
    entry[1] = value;
}

/* A domain in which the device has nothing is empty, and no error. */
static struct cel_value domains_value(const struct domain_maps *maps)
{
    static const struct cel_value empty = {.type = CEL_MAP};
    return (struct cel_value){CEL_MAP, maps->count / 2, .items = maps->items, .fallback = &empty};
}

static struct cel_value attribute_value(const struct device_attribute *attribute)
{
    switch (attribute->type) {
    case ATTRIBUTE_STRING:
        return cel_string(attribute->text);
    case ATTRIBUTE_INT:
        return cel_int(strtoll(attribute->text, NULL, 10));
    case ATTRIBUTE_BOOL:
        return cel_bool(text_equal(attribute->text, "true"));
    case ATTRIBUTE_VERSION:
        return cel_semver(attribute->text);
    default:
        return cel_beyond("an attribute is of an unknown type");
    }
}

static struct cel_value device_value(const struct catalog_device *listed, struct arena *arena)
{
    const struct device *device = listed->spec;
    const char *driver = listed->slice->driver;
    struct domain_maps attributes = {.driver = driver, .most = device->attributes.count};
    struct domain_maps capacities = {.driver = driver, .most = device->capacities.count};
    LIST_EACH(attribute, &device->attributes)
        put_in_domain(&attributes, attribute->name, attribute_value(attribute), arena);
    LIST_EACH(capacity, &device->capacities)
        put_in_domain(&capacities, capacity->name, cel_quantity(capacity->text), arena);
    const struct cel_value fields[][2] = {
        {cel_string("driver"), cel_string(driver)},
        {cel_string("attributes"), domains_value(&attributes)},
        {cel_string("capacity"), domains_value(&capacities)},
        {cel_string("allowMultipleAllocations"), cel_bool(device->shared)},
    };
    return (struct cel_value){CEL_MAP, COUNT_OF(fields),
                              .items = arena_copy(arena, fields, sizeof fields)};
}

/* The first answer that is not true. One that is unknown gives way to a later false. */
static struct cel_value evaluate(const struct selection *selection,
                                 const struct catalog_device *listed, struct arena *arena)
{
    struct cel_value device = device_value(listed, arena);
    struct cel_value answer = cel_bool(true);
    LIST_EACH(program, selection) {
        struct cel_value value =
            *program ? cel_evaluate(*program, device, arena) : cel_beyond("it cannot be compiled");
        if (value.type == CEL_BEYOND)
            answer = value;
        else if (value.type == CEL_BOOL && !value.number)
            return value;
        else if (value.type != CEL_BOOL && answer.type == CEL_BEYOND)
            return answer;
        else if (value.type != CEL_BOOL)
            return (struct cel_value){
                CEL_ERROR, .text = value.type == CEL_ERROR ? value.text : "it gives no boolean"};
    }
    return answer;
}

struct selection *selection_of(struct index *index, const struct strings *selectors)
{
    struct arena *arena = index_arena(index);
    uint64_t hash = 0;
    LIST_EACH(text, selectors)
        hash = hash_string(*text, hash + 1);
    void **slot = memo_of(index, "selection", hash);
    if (*slot)
        return *slot;
    struct selection *selection = *slot = ARENA_NEW(arena, struct selection, 1);
    selection->index = index;
    const char *cause;
    LIST_EACH(text, selectors)
        *LIST_PUSH(arena, selection) = cel_compile(text_or(*text, ""), "device", arena, &cause);
    return selection;
}

enum selected selection_test(struct selection *selection, const struct catalog_device *device)
{
    struct arena *arena = index_arena(selection->index);
    uint8_t *answers = map_find(&selection->answers, device->home);
    if (!answers) {
        answers = arena_alloc(arena, catalog_of(selection->index, device->home)->count, 1);
        *map_slot(&selection->answers, arena, device->home) = answers;
    }
    if (!answers[device->number]) {
        struct arena_mark mark = arena_mark(arena);
        struct cel_value value = evaluate(selection, device, arena);
        enum selected answer = value.type == CEL_ERROR ? SELECTED_ERROR : SELECTED_UNKNOWN;
        if (value.type == CEL_BOOL)
            answer = value.number ? SELECTED_YES : SELECTED_NO;
        answers[device->number] = (uint8_t)(answer + 1);
        arena_rewind(arena, mark);
    }
    return (enum selected)(answers[device->number] - 1);
}

const char *selection_cause(const struct selection *selection, const struct catalog_device *device,
                            struct arena *arena)
{
    return arena_format(arena, "on device %s/%s/%s: %s", device->slice->driver, device->slice->pool,
                        device->spec->name, evaluate(selection, device, arena).text);
}

bool selection_is_wide(struct selection *selection)
{
    const struct catalog *wide = catalog_of(selection->index, DEVICES_WIDE);
    LIST_EACH(device, wide)
        if (selection_test(selection, device) != SELECTED_NO)
            return true;
    return false;
}

static void note_flaws(struct selection *selection, uint32_t home, struct selection_flaws *flaws)
{
    struct index *index = selection->index;
    const struct survey *survey = index_survey(index);
    const struct catalog *catalog = catalog_of(index, home);
    LIST_EACH(device, catalog) {
        enum selected answer = selection_test(selection, device);
        if (answer < SELECTED_ERROR)
            continue;
        if (answer == SELECTED_UNKNOWN && !flaws->unknown)
            flaws->unknown = device;
        uint64_t **nodes = answer == SELECTED_ERROR ? &flaws->errors : &flaws->unknowns;
        if (!*nodes)
            *nodes = filter_no_node(index, index_arena(index));
        if (home != DEVICES_WIDE)
            bitmap_set(*nodes, home);
        else if (device->reach)
            bitmap_add(*nodes, device->reach, survey->node_blocks);
        else
            bitmap_set_range(*nodes, 0, survey->nodes);
    }
}

/* The samples spare most selections a look at every device. */
const struct selection_flaws *selection_flaws(struct selection *selection)
{
    struct index *index = selection->index;
    if (selection->flaws)
        return selection->flaws;
    struct selection_flaws *flaws = ARENA_NEW(index_arena(index), struct selection_flaws, 1);
    selection->flaws = flaws;
    const struct catalog *samples = catalog_of(index, DEVICES_SAMPLES);
    bool sound = true;
    LIST_EACH(sample, samples)
        sound = sound && selection_test(selection, sample) < SELECTED_ERROR;
    if (sound)
        return flaws;
    note_flaws(selection, DEVICES_WIDE, flaws);
    for (uint32_t position = 0; position < index_survey(index)->nodes; position++)
        note_flaws(selection, position, flaws);
    return flaws;
}

/* ResourceSlices, and the rules that taint their devices. */
#include "format/kube/devices/private.h"

#include <inttypes.h>

const struct keep device_spec_keep[] = {
    SOME("metadata", ALL("name"), ALL("namespace"), ALL("uid"), ALL("creationTimestamp")),
    ALL("spec"),
    {0}};

const char *device_name_read(struct fields *fields, const struct tree *parent, const char *key)
{
    const char *name = given_string(fields, parent, key);
    if (!name)
        field_fail(fields, parent, key, "missing");
    return text_or(name, "");
}

/* The server takes a quantity of any size, so none is refused here for that. */
static int64_t thousandths_read(struct fields *fields, const struct tree *parent, const char *key,
                                int64_t otherwise)
{
    const char *text = field_text(fields, parent, key);
    int64_t value = otherwise;
    if (text && !quantity_read(text, true, &value))
        field_fail(fields, parent, key, "expected a quantity such as 2 or 16Gi");
    return number_max(value, 0);
}

/* v1alpha3 has a bare quantity where the later versions have an object. */
static struct field_spot value_spot(const struct tree *map, const char *name)
{
    const struct tree *entry = field_value(map, name);
    return tree_is_object(entry) ? (struct field_spot){entry, "value"}
                                 : (struct field_spot){map, name};
}

void device_amounts_read(struct fields *fields, const struct tree *map, const char *prefix,
                         struct amounts *amounts)
{
    if (!within_limit(fields, map, NULL, LIMIT_ENTRIES))
        return;
    KEY_EACH(name, map) {
        struct field_spot spot = value_spot(map, name);
        const char *key =
            prefix ? qualified(fields->arena, prefix, name) : arena_string(fields->arena, name);
        int64_t *value = amounts_slot(amounts, fields->arena, key);
        *value = number_add(*value, thousandths_read(fields, spot.parent, spot.key, 0));
    }
}

const struct filter *device_nodes_read(struct fields *fields, const struct tree *parent)
{
    const struct tree *selector = field_object(fields, parent, "nodeSelector");
    if (!selector)
        return NULL;
    struct filter filter = node_terms_read(fields, selector);
    return arena_copy(fields->arena, &filter, sizeof filter);
}

static struct device_attribute attribute_read(struct fields *fields, const struct tree *map,
                                              const char *key)
{
    const struct tree *json = field_object(fields, map, key);
    const char *name = arena_string(fields->arena, key);
    if (field_value(json, "string"))
        return (struct device_attribute){name, ATTRIBUTE_STRING,
                                         text_or(field_string(fields, json, "string"), "")};
    if (field_value(json, "version"))
        return (struct device_attribute){name, ATTRIBUTE_VERSION,
                                         text_or(field_string(fields, json, "version"), "")};
    if (field_value(json, "bool"))
        return (struct device_attribute){
            name, ATTRIBUTE_BOOL, field_bool(fields, json, "bool", false) ? "true" : "false"};
    if (!field_value(json, "int"))
        return (struct device_attribute){name, ATTRIBUTE_UNKNOWN, ""};
    int64_t number = field_integer(fields, json, "int", INT64_MIN, INT64_MAX, 0);
    return (struct device_attribute){name, ATTRIBUTE_INT,
                                     arena_format(fields->arena, "%" PRId64, number)};
}

static struct device_capacity capacity_read(struct fields *fields, const struct tree *map,
                                            const char *name)
{
    struct field_spot spot = value_spot(map, name);
    const struct tree *policy =
        spot.parent == map ? NULL : field_object(fields, spot.parent, "requestPolicy");
    const struct tree *range = field_object(fields, policy, "validRange");
    struct device_capacity capacity = {
        .name = arena_string(fields->arena, name),
        .text = text_or(field_string(fields, spot.parent, spot.key), "0"),
        .value = thousandths_read(fields, spot.parent, spot.key, 0),
        .least = thousandths_read(fields, range, "min", 0),
        .most = thousandths_read(fields, range, "max", 0),
        .step = thousandths_read(fields, range, "step", 0),
    };
    capacity.usual = thousandths_read(fields, policy, "default", capacity.value);
    const struct tree *sizes = field_array(fields, policy, "validValues");
    for (size_t i = 0; i < tree_length(sizes); i++)
        *LIST_PUSH(fields->arena, &capacity.sizes) =
            (uint64_t)thousandths_read(fields, tree_item(sizes, i), NULL, 0);
    return capacity;
}

/* An effect that is not known has none, as the API asks. */
static void taint_read(struct fields *fields, const struct tree *json, struct taints *taints)
{
    const char *effect = field_string(fields, json, "effect");
    if (text_equal(effect, "NoSchedule") || text_equal(effect, "NoExecute"))
        *LIST_PUSH(fields->arena, taints) =
            (struct taint){device_name_read(fields, json, "key"),
                           text_or(field_string(fields, json, "value"), ""), effect, false};
}

static struct device device_read(struct fields *fields, const struct tree *json)
{
    struct arena *arena = fields->arena;
    struct device device = {.name = device_name_read(fields, json, "name")};
    if (field_value(json, "basic"))
        json = field_object(fields, json, "basic");
    const struct tree *attributes = field_object(fields, json, "attributes");
    const struct tree *capacities = field_object(fields, json, "capacity");
    if (!within_limit(fields, json, "attributes", LIMIT_ENTRIES) ||
        !within_limit(fields, json, "capacity", LIMIT_ENTRIES))
        return device;
    KEY_EACH(name, attributes)
        *LIST_PUSH(arena, &device.attributes) = attribute_read(fields, attributes, name);
    KEY_EACH(name, capacities)
        *LIST_PUSH(arena, &device.capacities) = capacity_read(fields, capacities, name);
    ELEMENT_EACH(taint, fields, json, "taints")
        taint_read(fields, taint, &device.taints);
    ELEMENT_EACH(use, fields, json, "consumesCounters")
        device_amounts_read(fields, field_object(fields, use, "counters"),
                            device_name_read(fields, use, "counterSet"), &device.counters);
    const char *node = given_string(fields, json, "nodeName");
    device.nodes = device_nodes_read(fields, json);
    if (node) {
        struct filter filter = filter_label_is(arena, LABEL_NAME, node);
        device.nodes = arena_copy(arena, &filter, sizeof filter);
    }
    device.conditions = field_strings(fields, json, "bindingConditions");
    device.failures = field_strings(fields, json, "bindingFailureConditions");
    device.shared = field_bool(fields, json, "allowMultipleAllocations", false);
    device.binds_to_node = node || field_bool(fields, json, "bindsToNode", false);
    return device;
}

const void *device_slice_decode(struct fields *fields, const struct object *object)
{
    static const struct filter no_node = {.kind = FILTER_ANY};
    const struct tree *spec = object->spec;
    const struct tree *pool = field_object(fields, spec, "pool");
    struct device_slice slice = {
        .driver = text_or(field_string(fields, spec, "driver"), ""),
        .pool = text_or(field_string(fields, pool, "name"), ""),
        .generation = field_integer(fields, pool, "generation", 0, INT64_MAX, 0),
        .pool_slices = field_integer(fields, pool, "resourceSliceCount", 0, INT64_MAX, 1),
        .node = given_string(fields, spec, "nodeName"),
        .nodes = device_nodes_read(fields, spec),
    };
    if (!slice.node && !slice.nodes && !field_bool(fields, spec, "allNodes", false) &&
        !field_bool(fields, spec, "perDeviceNodeSelection", false))
        slice.nodes = &no_node;
    ELEMENT_EACH(set, fields, spec, "sharedCounters")
        device_amounts_read(fields, field_object(fields, set, "counters"),
                            device_name_read(fields, set, "name"), &slice.counters);
    ELEMENT_EACH(device, fields, spec, "devices")
        *LIST_PUSH(fields->arena, &slice.devices) = device_read(fields, device);
    return arena_copy(fields->arena, &slice, sizeof slice);
}

/* No reader looks at a slice again, so its text need only change when the slice does. */
void device_slice_condense(const void *decoded, struct fact *fact, struct arena *arena)
{
    struct device_slices one = {(struct device_slice *)decoded, 1, 0};
    fact->slice = ((struct device_slices *)codec_copy(&schema_device_slices, &one, arena))->items;
    fact->text = arena_format(arena, "\"%" PRIx64 "\"", codec_hash(&schema_device_slices, &one));
}

const void *device_taint_rule_decode(struct fields *fields, const struct object *object)
{
    const struct tree *selector = field_object(fields, object->spec, "deviceSelector");
    struct device_taint_rule rule = {
        .name = object->name,
        .devices = {.driver = given_string(fields, selector, "driver"),
                    .pool = given_string(fields, selector, "pool"),
                    .name = given_string(fields, selector, "device")},
        .unclear = field_value(selector, "deviceClassName") || field_value(selector, "selectors"),
    };
    if (selector)
        taint_read(fields, field_object(fields, object->spec, "taint"), &rule.taints);
    return arena_copy(fields->arena, &rule, sizeof rule);
}

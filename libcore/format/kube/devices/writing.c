/* What a scheduler writes on a claim: its allocation, and the pods that it is reserved for.
 *
 * A server-side apply drops what its manager set before and now leaves out, so each claim is
 * written whole, once, and only if its version is still the one that was listed.
 */
#include "format/kube/devices/private.h"

#include <inttypes.h>

#define JSON_EACH(value, array)                                                                    \
    for (const json_t *value##_array = (array), *value; value##_array; value##_array = NULL)       \
        for (size_t value##_index = 0; (value = json_array_get(value##_array, value##_index));     \
             value##_index++)

static json_t *at(const json_t *json, const char *first, const char *second)
{
    return json_object_get(json_object_get(json, first), second);
}

static void append(json_t *object, const char *key, json_t *item)
{
    if (!json_is_array(json_object_get(object, key)))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
}

static json_t *texts_json(const struct strings *texts)
{
    json_t *array = json_array();
    LIST_EACH(text, texts)
        json_array_append_new(array, json_string(*text));
    return array;
}

static void add_requirements(json_t *term, const struct filter *filter)
{
    static const char *const operators[] = {
        [RELATION_IN] = "In",      [RELATION_NOT_IN] = "NotIn",        [RELATION_EXISTS] = "Exists",
        [RELATION_GREATER] = "Gt", [RELATION_ABSENT] = "DoesNotExist", [RELATION_LESS] = "Lt",
    };
    /* The server lets a slice's selector have only one term, so its parts must all hold. */
    LIST_EACH(part, &filter->parts)
        add_requirements(term, part);
    if (filter->kind != FILTER_LABEL)
        return;
    const struct requirement *requirement = &filter->requirement;
    bool by_name = text_equal(requirement->key, LABEL_NAME);
    append(term, by_name ? "matchFields" : "matchExpressions",
           json_pack("{ssssso}", "key", by_name ? "metadata.name" : requirement->key, "operator",
                     operators[requirement->relation], "values", texts_json(&requirement->values)));
}

static json_t *tolerations_json(const struct tolerations *tolerations, const json_t *claim,
                                const char *option, struct arena *arena)
{
    if (tolerations->count == 0)
        return NULL;
    /* As they were written, since `tolerationSeconds` matters to whatever evicts. */
    const json_t *requests = json_object_get(at(claim, "spec", "devices"), "requests");
    JSON_EACH(request, requests) {
        const char *name = text_or(json_string_value(json_object_get(request, "name")), "");
        const json_t *exactly = json_object_get(request, "exactly");
        if (text_equal(name, option))
            return json_object_get(exactly ? exactly : request, "tolerations");
        JSON_EACH(alternative, json_object_get(request, "firstAvailable")) {
            const char *own = text_or(json_string_value(json_object_get(alternative, "name")), "");
            if (text_equal(qualified(arena, name, own), option))
                return json_object_get(alternative, "tolerations");
        }
    }
    return NULL;
}

static void add_share(json_t *result, const struct device_choice *choice, uint64_t seed,
                      struct arena *arena)
{
    uint64_t high = hash_string(choice->option->name, hash_string(choice->device->name, seed));
    uint64_t low = hash_string(choice->slice->pool, high);
    const char *digits = arena_format(arena, "%016" PRIx64 "%016" PRIx64, high, low);
    json_object_set_new(result, "shareID",
                        json_sprintf("%.8s-%.4s-4%.3s-8%.3s-%.12s", digits, digits + 8, digits + 13,
                                     digits + 17, digits + 20));
    json_t *consumed = json_object();
    LIST_EACH(share, &choice->shares)
        json_object_set_new(consumed, share->name,
                            share->value % 1000 ? json_sprintf("%" PRId64 "m", share->value)
                                                : json_sprintf("%" PRId64, share->value / 1000));
    json_object_set_new(result, "consumedCapacity", consumed);
}

static json_t *result_json(const struct device_choice *choice, const struct open_devices *open,
                           const json_t *claim, struct arena *arena)
{
    const struct device *device = choice->device;
    const struct device_option *option = choice->option;
    json_t *result =
        json_pack("{sssssssssO*}", "request", option->name, "driver", choice->slice->driver, "pool",
                  choice->slice->pool, "device", device->name, "tolerations",
                  tolerations_json(&option->tolerations, claim, option->name, arena));
    if (option->admin)
        json_object_set_new(result, "adminAccess", json_true());
    if (device->shared)
        add_share(result, choice, hash_string(open->ref.uid, 0), arena);
    if (device->conditions.count > 0) {
        json_object_set_new(result, "bindingConditions", texts_json(&device->conditions));
        json_object_set_new(result, "bindingFailureConditions", texts_json(&device->failures));
    }
    return result;
}

static void add_class_config(json_t *devices, const struct open_devices *open,
                             const struct device_option *option)
{
    json_t *class = json_loads(text_or(labels_get(&open->classes, option->class), "{}"), 0, NULL);
    JSON_EACH(config, at(class, "spec", "config"))
        append(devices, "config",
               json_pack("{sss[s]sO*}", "source", "FromClass", "requests", option->name, "opaque",
                         json_object_get(config, "opaque")));
    json_decref(class);
}

/* Whether the configuration is for all requests, or for one of these options or their requests. */
static bool applies(const json_t *config, const struct strings *options)
{
    JSON_EACH(entry, json_object_get(config, "requests")) {
        const char *name = text_or(json_string_value(entry), "");
        LIST_EACH(option, options)
            if (text_starts(*option, name) && strchr("/", (*option)[strlen(name)]))
                return true;
    }
    return json_array_size(json_object_get(config, "requests")) == 0;
}

static json_t *allocation_json(const struct open_devices *open, const json_t *claim,
                               const struct device_choices *choices, const char *node,
                               struct arena *arena)
{
    json_t *devices = json_object();
    json_t *term = json_object();
    struct strings options = {0};
    bool local = false;
    LIST_EACH(choice, choices) {
        if (choice->claim != open->number)
            continue;
        append(devices, "results", result_json(choice, open, claim, arena));
        uint32_t before = options.count;
        strings_add_once(&options, arena, choice->option->name);
        if (options.count > before)
            add_class_config(devices, open, choice->option);
        local |= choice->slice->node || choice->device->binds_to_node;
        const struct filter *nodes =
            choice->device->nodes ? choice->device->nodes : choice->slice->nodes;
        if (nodes)
            add_requirements(term, nodes);
    }
    JSON_EACH(config, json_object_get(at(claim, "spec", "devices"), "config"))
        if (applies(config, &options))
            append(devices, "config",
                   json_pack("{sssO*sO*}", "source", "FromClaim", "requests",
                             json_object_get(config, "requests"), "opaque",
                             json_object_get(config, "opaque")));
    if (local) {
        struct filter named = filter_label_is(arena, LABEL_NAME, node);
        json_object_clear(term);
        add_requirements(term, &named);
    }
    json_t *allocation = json_pack("{so}", "devices", devices);
    if (json_object_size(term) > 0)
        json_object_set_new(allocation, "nodeSelector",
                            json_pack("{s[O]}", "nodeSelectorTerms", term));
    json_decref(term);
    return allocation;
}

static json_t *update_of(const struct open_devices *open, const struct device_choices *choices,
                         const char *node, struct arena *arena)
{
    json_t *claim = json_loads(open->text, JSON_ALLOW_NUL, NULL);
    json_t *allocation = at(claim, "status", "allocation");
    json_t *update = json_pack(
        "{sssss{ssssss*ss*}s{sosO*}}", "apiVersion",
        text_or(json_string_value(json_object_get(claim, "apiVersion")), "resource.k8s.io/v1"),
        "kind", FACT_DEVICE_CLAIM, "metadata", "name", open->ref.name, "namespace",
        open->ref.namespace, "uid", open->ref.uid, "resourceVersion", open->ref.version, "status",
        "allocation",
        allocation ? json_incref(allocation) : allocation_json(open, claim, choices, node, arena),
        "reservedFor", at(claim, "status", "reservedFor"));
    json_decref(claim);
    return update;
}

void kube_reserve_devices(json_t **updates, const struct member *member, const char *node,
                          const struct device_choices *choices, struct arena *arena)
{
    if (!*updates)
        *updates = json_object();
    LIST_EACH(open, &member->devices) {
        const char *key = qualified(arena, open->ref.namespace, open->ref.name);
        if (!json_object_get(*updates, key))
            json_object_set_new(*updates, key, update_of(open, choices, node, arena));
        append(
            at(*updates, key, "status"), "reservedFor",
            json_pack("{ssssss*}", "resource", "pods", "name", member->name, "uid", member->uid));
    }
}

static void write_line(struct buffer *out, const json_t *json)
{
    size_t size = json_dumpb(json, NULL, 0, JSON_COMPACT);
    buffer_reserve(out, size);
    out->size += json_dumpb(json, out->data + out->size, size, JSON_COMPACT);
    buffer_byte(out, '\n');
}

void kube_write_reservations(json_t *updates, struct buffer *statuses, struct buffer *finalizers)
{
    const char *key;
    json_t *update;
    json_object_foreach(updates, key, update) {
        json_t *metadata = json_object_get(update, "metadata");
        write_line(statuses, update);
        /* Only with this does the cluster free the devices once the claim's pods have gone. */
        json_object_del(update, "status");
        json_object_del(metadata, "resourceVersion");
        append(metadata, "finalizers", json_string("resource.kubernetes.io/delete-protection"));
        write_line(finalizers, update);
    }
}

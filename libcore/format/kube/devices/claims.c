/* ResourceClaims, their templates and DeviceClasses, as they are written. */
#include "format/kube/devices/private.h"

/* The API server's limits. */
enum { MOST_REQUESTS = 32, MOST_ALTERNATIVES = 8, MOST_SELECTORS = 32, MOST_CONSTRAINTS = 32 };

const struct keep resource_claim_keep[] = {
    ALL("apiVersion"),
    SOME("metadata", ALL("name"), ALL("namespace"), ALL("uid"), ALL("resourceVersion"),
         ALL("deletionTimestamp")),
    ALL("spec"),
    SOME("status", ALL("reservedFor"), ALL("allocation"),
         SOME("devices", ALL("driver"), ALL("pool"), ALL("device"),
              SOME("conditions", ALL("type"), ALL("status")))),
    {0},
};

static struct strings selectors_read(struct fields *fields, const struct tree *parent)
{
    struct strings selectors = {0};
    within_limit(fields, parent, "selectors", MOST_SELECTORS);
    ELEMENT_EACH(selector, fields, parent, "selectors") {
        const struct tree *cel = field_object(fields, selector, "cel");
        *LIST_PUSH(fields->arena, &selectors) =
            text_or(field_string(fields, cel, "expression"), "");
    }
    return selectors;
}

const void *device_class_decode(struct fields *fields, const struct object *object)
{
    struct device_class class = {object->name, selectors_read(fields, object->spec),
                                 given_string(fields, object->spec, "extendedResourceName"),
                                 field_time(fields, object->metadata, "creationTimestamp")};
    return arena_copy(fields->arena, &class, sizeof class);
}

/* The server checks less of these than of a pod's. */
static struct tolerations device_tolerations_read(struct fields *fields, const struct tree *parent)
{
    struct tolerations tolerations = {0};
    ELEMENT_EACH(entry, fields, parent, "tolerations") {
        bool any_value = text_equal(field_text(fields, entry, "operator"), "Exists");
        *LIST_PUSH(fields->arena, &tolerations) = (struct toleration){
            given_string(fields, entry, "key"),
            any_value ? NULL : text_or(field_string(fields, entry, "value"), ""),
            given_string(fields, entry, "effect")};
    }
    return tolerations;
}

static struct device_option option_read(struct fields *fields, const struct tree *json,
                                        const char *name)
{
    const char *mode = text_or(given_text(fields, json, "allocationMode"), "ExactCount");
    int64_t count = field_integer(fields, json, "count", 0, INT64_MAX, 0);
    struct device_option option = {
        .name = name,
        .class = device_name_read(fields, json, "deviceClassName"),
        .selectors = selectors_read(fields, json),
        .admin = field_bool(fields, json, "adminAccess", false),
        .tolerations = device_tolerations_read(fields, json),
    };
    if (text_equal(mode, "ExactCount"))
        option.count = (uint32_t)number_min(number_max(count, 1), CLAIM_MOST_DEVICES + 1);
    else if (!text_equal(mode, "All"))
        field_fail(fields, json, "allocationMode", "expected ExactCount or All");
    else if (count)
        field_fail(fields, json, "count", "cannot stand beside allocationMode All");
    device_amounts_read(fields, object_at(fields, json, "capacity.requests"), NULL,
                        &option.capacities);
    return option;
}

/* v1beta1 has the fields of `exactly` on the request itself. */
static struct device_request request_read(struct fields *fields, const struct tree *json)
{
    struct arena *arena = fields->arena;
    struct device_request request = {.name = device_name_read(fields, json, "name")};
    const struct tree *exactly = field_object(fields, json, "exactly");
    within_limit(fields, json, "firstAvailable", MOST_ALTERNATIVES);
    ELEMENT_EACH(option, fields, json, "firstAvailable") {
        const char *name = qualified(arena, request.name, device_name_read(fields, option, "name"));
        *LIST_PUSH(arena, &request.options) = option_read(fields, option, name);
    }
    if (request.options.count == 0)
        *LIST_PUSH(arena, &request.options) =
            option_read(fields, exactly ? exactly : json, request.name);
    else if (exactly)
        field_fail(fields, json, "exactly", "cannot stand beside firstAvailable");
    return request;
}

static bool has_request(const struct device_claim *claim, const char *name)
{
    LIST_EACH(request, &claim->requests)
        LIST_EACH(option, &request->options)
            if (text_equal(request->name, name) || text_equal(option->name, name))
                return true;
    return false;
}

static struct device_constraint constraint_read(struct fields *fields, const struct tree *json,
                                                const struct device_claim *claim)
{
    bool distinct = field_value(json, "distinctAttribute");
    const char *key = distinct ? "distinctAttribute" : "matchAttribute";
    struct device_constraint constraint = {device_name_read(fields, json, key), distinct,
                                           field_strings(fields, json, "requests")};
    LIST_EACH(name, &constraint.requests)
        if (!has_request(claim, *name))
            field_fail(fields, json, "requests", "expected names of the claim's requests");
    return constraint;
}

static struct resource_claim *spec_read(struct fields *fields, const struct object *object,
                                        const struct tree *spec)
{
    struct resource_claim *read = ARENA_NEW(fields->arena, struct resource_claim, 1);
    struct device_claim *claim = &read->spec;
    const struct tree *devices = field_object(fields, spec, "devices");
    read->ref = (struct object_ref){object->namespace, object->name, object->uid,
                                    given_string(fields, object->metadata, "resourceVersion")};
    if (!within_limit(fields, devices, "requests", MOST_REQUESTS) ||
        !within_limit(fields, devices, "constraints", MOST_CONSTRAINTS))
        return read;
    ELEMENT_EACH(json, fields, devices, "requests") {
        struct device_request request = request_read(fields, json);
        if (has_request(claim, request.name))
            field_fail(fields, json, "name", "is that of an earlier request");
        *LIST_PUSH(fields->arena, &claim->requests) = request;
    }
    ELEMENT_EACH(json, fields, devices, "constraints")
        *LIST_PUSH(fields->arena, &claim->constraints) = constraint_read(fields, json, claim);
    return read;
}

const void *resource_claim_template_decode(struct fields *fields, const struct object *object)
{
    return spec_read(fields, object, field_object(fields, object->spec, "spec"));
}

static bool has_condition(struct fields *fields, const struct object *object,
                          const struct device_ref *device, const char *type)
{
    ELEMENT_EACH(status, fields, object->status, "devices")
        if (text_equal(field_text(fields, status, "driver"), device->driver) &&
            text_equal(field_text(fields, status, "pool"), device->pool) &&
            text_equal(field_text(fields, status, "device"), device->name))
            return object_condition(fields, &(struct object){.status = status}, type) != NULL;
    return false;
}

static void result_read(struct fields *fields, const struct object *object,
                        const struct tree *result, struct resource_claim *claim)
{
    struct device_ref device = {device_name_read(fields, result, "driver"),
                                device_name_read(fields, result, "pool"),
                                .name = device_name_read(fields, result, "device")};
    device_amounts_read(fields, field_object(fields, result, "consumedCapacity"), NULL,
                        &device.capacities);
    struct strings conditions = field_strings(fields, result, "bindingConditions");
    LIST_EACH(type, &conditions)
        claim->preparing |= !has_condition(fields, object, &device, *type);
    if (!field_bool(fields, result, "adminAccess", false))
        *LIST_PUSH(fields->arena, &claim->record.devices) = device;
}

const void *resource_claim_decode(struct fields *fields, const struct object *object)
{
    struct resource_claim *claim = spec_read(fields, object, object->spec);
    const struct tree *allocation = field_object(fields, object->status, "allocation");
    claim->leaving = field_value(object->metadata, "deletionTimestamp");
    claim->spec.name = object->name;
    claim->record.allocated = allocation != NULL;
    claim->record.nodes = device_nodes_read(fields, allocation);
    ELEMENT_EACH(result, fields, field_object(fields, allocation, "devices"), "results")
        result_read(fields, object, result, claim);
    ELEMENT_EACH(consumer, fields, object->status, "reservedFor") {
        bool is_pod = text_equal(field_text(fields, consumer, "resource"), "pods") &&
                      !given_text(fields, consumer, "apiGroup");
        *LIST_PUSH(fields->arena, &claim->consumers) = (struct object_ref){
            object->namespace, is_pod ? given_string(fields, consumer, "name") : NULL,
            .uid = given_string(fields, consumer, "uid")};
    }
    return claim;
}

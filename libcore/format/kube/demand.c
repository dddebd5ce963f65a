/* What a pod asks of its node: amounts and host ports, as kube-scheduler counts them. */
#include "format/kube/pod.h"

struct amounts amounts_read(struct fields *fields, const json_t *parent, const char *key)
{
    struct amounts amounts = {0};
    const json_t *map = field_object(fields, parent, key);
    if (json_object_size(map) > LIMIT_RESOURCES) {
        field_fail(fields, parent, key, "over the limit of %d resource names", LIMIT_RESOURCES);
        return amounts;
    }
    KEY_EACH(name, map) {
        int64_t value = field_quantity(fields, map, name, text_equal(name, RESOURCE_CPU));
        *amounts_slot(&amounts, fields->arena, arena_string(fields->arena, name)) = value;
    }
    return amounts;
}

void amounts_fill(struct amounts *amounts, struct arena *arena, const struct amounts *defaults)
{
    LIST_EACH(amount, defaults) {
        uint32_t before = amounts->count;
        int64_t *value = amounts_slot(amounts, arena, amount->name);
        if (amounts->count != before)
            *value = amount->value;
    }
}

void amounts_add(struct amounts *sum, struct arena *arena, const struct amounts *more,
                 int64_t times)
{
    LIST_EACH(amount, more) {
        int64_t *value = amounts_slot(sum, arena, amount->name);
        *value = number_add(*value, number_multiply(amount->value, times));
    }
}

void amounts_gather(struct fields *fields, const json_t *json, struct amounts *sum,
                    const struct amounts *more, int64_t times)
{
    amounts_add(sum, fields->arena, more, times);
    if (sum->count > LIMIT_RESOURCES)
        field_fail(fields, json, NULL, "over the limit of %d resource names", LIMIT_RESOURCES);
}

static void amounts_raise(struct amounts *peak, struct arena *arena, const struct amounts *other)
{
    LIST_EACH(amount, other) {
        int64_t *value = amounts_slot(peak, arena, amount->name);
        *value = number_max(*value, amount->value);
    }
}

struct container container_read(struct fields *fields, const json_t *resources,
                                enum container_kind kind)
{
    struct container container = {
        .kind = kind,
        .requests = amounts_read(fields, resources, "requests"),
        .limits = amounts_read(fields, resources, "limits"),
    };
    amounts_fill(&container.requests, fields->arena, &container.limits);
    return container;
}

static bool resize_is_infeasible(struct fields *fields, const json_t *status)
{
    within_limit(fields, status, "conditions", LIMIT_ENTRIES);
    ELEMENT_EACH(condition, fields, status, "conditions")
        if (text_equal(field_text(fields, condition, "type"), "PodResizePending"))
            return text_equal(field_text(fields, condition, "reason"), "Infeasible");
    return text_equal(field_text(fields, status, "resize"), "Infeasible");
}

/* While a resize is under way the node must have room for the old size and the new. */
static void count_resize(struct fields *fields, const json_t *json, const json_t *status,
                         struct container *container)
{
    const char *list =
        container->kind == CONTAINER_MAIN ? "containerStatuses" : "initContainerStatuses";
    if (!status || !within_limit(fields, status, list, LIMIT_ENTRIES))
        return;
    ELEMENT_EACH(entry, fields, status, list) {
        const json_t *resources = field_object(fields, entry, "resources");
        if (!resources ||
            !text_equal(field_text(fields, entry, "name"), field_text(fields, json, "name")))
            continue;
        struct amounts held = amounts_read(fields, resources, "requests");
        struct amounts allocated = amounts_read(fields, entry, "allocatedResources");
        amounts_raise(&held, fields->arena, &allocated);
        if (!amounts_equal(&held, &container->requests) && !resize_is_infeasible(fields, status))
            amounts_raise(&held, fields->arena, &container->requests);
        container->requests = held;
        return;
    }
}

static void ports_read(struct fields *fields, const json_t *spec, const json_t *container,
                       struct ports *ports)
{
    ELEMENT_EACH(entry, fields, container, "ports") {
        int64_t number = field_integer(fields, entry, "hostPort", 0, UINT16_MAX, 0);
        if (number == 0 && field_bool(fields, spec, "hostNetwork", false))
            number = field_integer(fields, entry, "containerPort", 0, UINT16_MAX, 0);
        if (number == 0)
            continue;
        const char *address = given_string(fields, entry, "hostIP");
        *LIST_PUSH(fields->arena, ports) = (struct port){
            .number = (uint32_t)number,
            .protocol = text_or(given_string(fields, entry, "protocol"), "TCP"),
            .address = text_equal(address, "0.0.0.0") ? NULL : address,
        };
    }
}

void demand_add(struct fields *fields, const json_t *json, struct pod_demand *demand,
                struct container container)
{
    if (demand->containers.count == LIMIT_ENTRIES)
        field_fail(fields, json, NULL, "over the limit of %d containers", LIMIT_ENTRIES);
    if (demand->containers.count > 0)
        amounts_gather(fields, json, &demand->names, &container.requests, 0);
    *LIST_PUSH(fields->arena, &demand->containers) = container;
}

static void add_container(struct fields *fields, const json_t *spec, const json_t *status,
                          const json_t *json, enum container_kind kind, struct pod_demand *demand)
{
    struct container container =
        container_read(fields, field_object(fields, json, "resources"), kind);
    if (kind != CONTAINER_INIT) {
        count_resize(fields, json, status, &container);
        ports_read(fields, spec, json, &demand->ports);
    }
    demand_add(fields, json, demand, container);
}

/* The larger of what runs for good, and of each init container beside the sidecars before it. */
static struct amounts containers_total(const struct containers *containers, struct arena *arena)
{
    struct amounts lasting = {0};
    struct amounts peak = {0};
    LIST_EACH(container, containers) {
        if (container->kind != CONTAINER_INIT) {
            amounts_add(&lasting, arena, &container->requests, 1);
            continue;
        }
        LIST_EACH(amount, &container->requests) {
            int64_t *value = amounts_slot(&peak, arena, amount->name);
            int64_t beside = amounts_get(&lasting, amount->name);
            *value = number_max(*value, number_add(amount->value, beside));
        }
    }
    amounts_raise(&lasting, arena, &peak);
    return lasting;
}

/* A pod-level limit without a request stands in for it, unless the containers ask for some. */
static void pod_level_read(struct fields *fields, const json_t *resources,
                           struct pod_demand *demand)
{
    struct amounts stated = amounts_read(fields, resources, "requests");
    struct amounts limits = amounts_read(fields, resources, "limits");
    if (limits.count > 0) {
        struct amounts total = containers_total(&demand->containers, fields->arena);
        LIST_EACH(amount, &total)
            if (!text_starts(amount->name, "hugepages-"))
                amounts_fill(&stated, fields->arena, &(struct amounts){amount, 1, 0});
        amounts_fill(&stated, fields->arena, &limits);
    }
    LIST_EACH(amount, &stated)
        if (text_equal(amount->name, RESOURCE_CPU) || text_equal(amount->name, RESOURCE_MEMORY) ||
            text_starts(amount->name, "hugepages-"))
            *LIST_PUSH(fields->arena, &demand->pod_level) = *amount;
}

struct pod_demand demand_read(struct fields *fields, const json_t *spec, const json_t *status)
{
    struct pod_demand demand = {.overhead = amounts_read(fields, spec, "overhead")};
    ELEMENT_EACH(json, fields, spec, "initContainers") {
        bool stays = text_equal(field_text(fields, json, "restartPolicy"), "Always");
        add_container(fields, spec, status, json, stays ? CONTAINER_SIDECAR : CONTAINER_INIT,
                      &demand);
    }
    ELEMENT_EACH(json, fields, spec, "containers")
        add_container(fields, spec, status, json, CONTAINER_MAIN, &demand);
    pod_level_read(fields, field_object(fields, spec, "resources"), &demand);
    return demand;
}

struct amounts demand_total(const struct pod_demand *demand, struct arena *arena)
{
    struct amounts total = containers_total(&demand->containers, arena);
    LIST_EACH(amount, &demand->pod_level)
        *amounts_slot(&total, arena, amount->name) = amount->value;
    amounts_add(&total, arena, &demand->overhead, 1);
    uint32_t kept = 0;
    LIST_EACH(amount, &total)
        if (amount->value > 0)
            total.items[kept++] =
                (struct amount){amount->name, number_min(amount->value, LIMIT_AMOUNT)};
    total.count = kept;
    return total;
}

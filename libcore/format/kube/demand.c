/* What a pod asks of its node: amounts and host ports, as kube-scheduler counts them. */
#include "format/kube/pod.h"

struct amounts amounts_read(struct fields *fields, const struct tree *parent, const char *key)
{
    struct amounts amounts = {0};
    const struct tree *map = field_object(fields, parent, key);
    if (tree_keys(map) > LIMIT_RESOURCES &&
        !field_odd(fields, ODD_UNREADABLE, parent, key, "over the limit of %d resource names",
                   LIMIT_RESOURCES))
        return amounts;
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

void amounts_gather(struct fields *fields, const struct tree *json, struct amounts *sum,
                    const struct amounts *more, int64_t times)
{
    amounts_add(sum, fields->arena, more, times);
    if (sum->count > LIMIT_RESOURCES)
        field_odd(fields, ODD_UNREADABLE, json, NULL, "over the limit of %d resource names",
                  LIMIT_RESOURCES);
}

static void amounts_raise(struct amounts *peak, struct arena *arena, const struct amounts *other)
{
    LIST_EACH(amount, other) {
        int64_t *value = amounts_slot(peak, arena, amount->name);
        *value = number_max(*value, amount->value);
    }
}

struct container container_read(struct fields *fields, const struct tree *resources,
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

static bool resize_is_infeasible(struct fields *fields, const struct tree *status)
{
    within_limit(fields, status, "conditions", LIMIT_ENTRIES);
    ELEMENT_EACH(condition, fields, status, "conditions")
        if (text_equal(field_text(fields, condition, "type"), "PodResizePending"))
            return text_equal(field_text(fields, condition, "reason"), "Infeasible");
    return text_equal(field_text(fields, status, "resize"), "Infeasible");
}

/* What a pod's status tells of the sizes of its containers. */
struct resizes {
    const struct tree *status;
    struct map by_name; /* the statuses that give resources */
    enum { FEASIBILITY_UNREAD, FEASIBLE, INFEASIBLE } feasibility;
};

static uint64_t container_key(struct fields *fields, const struct tree *json, bool is_main)
{
    return hash_string(field_text(fields, json, "name"), is_main);
}

static void resizes_gather(struct fields *fields, bool is_main, struct resizes *resizes)
{
    const char *list = is_main ? "containerStatuses" : "initContainerStatuses";
    if (!resizes->status || !within_limit(fields, resizes->status, list, LIMIT_ENTRIES))
        return;
    ELEMENT_EACH(entry, fields, resizes->status, list)
        if (field_object(fields, entry, "resources"))
            *map_slot(&resizes->by_name, fields->arena, container_key(fields, entry, is_main)) =
                (void *)entry;
}

/* The server checks nothing of these. */
static bool held_read(struct fields *fields, const struct tree *entry, struct amounts *held)
{
    struct error error;
    struct fields aside = fields_aside(fields, &error);
    *held = amounts_read(&aside, field_object(&aside, entry, "resources"), "requests");
    struct amounts allocated = amounts_read(&aside, entry, "allocatedResources");
    amounts_raise(held, fields->arena, &allocated);
    return fields_rejoin(fields, &aside, ODD_HARMLESS);
}

/* While a resize is under way the node must have room for the old size and the new. */
static void count_resize(struct fields *fields, const struct tree *json, struct resizes *resizes,
                         struct container *container)
{
    if (resizes->by_name.count == 0)
        return;
    const struct tree *entry =
        map_find(&resizes->by_name, container_key(fields, json, container->kind == CONTAINER_MAIN));
    if (!entry)
        return;
    struct amounts held;
    bool sound = held_read(fields, entry, &held);
    if (amounts_equal(&held, &container->requests)) {
        field_spare(entry, "resources");
        field_spare(entry, "allocatedResources");
        return;
    }
    if (resizes->feasibility == FEASIBILITY_UNREAD)
        resizes->feasibility =
            resize_is_infeasible(fields, resizes->status) ? INFEASIBLE : FEASIBLE;
    if (!sound || resizes->feasibility == FEASIBLE)
        amounts_raise(&held, fields->arena, &container->requests);
    container->requests = held;
}

static void ports_read(struct fields *fields, const struct tree *spec, const struct tree *container,
                       struct ports *ports)
{
    ELEMENT_EACH(entry, fields, container, "ports") {
        int64_t number = field_integer(fields, entry, "hostPort", 0, UINT16_MAX, 0);
        if (number == 0 && field_bool(fields, spec, "hostNetwork", false))
            number = field_integer(fields, entry, "containerPort", 0, UINT16_MAX, 0);
        if (number == 0) {
            field_spare(entry, NULL);
            continue;
        }
        const char *address = given_string(fields, entry, "hostIP");
        *LIST_PUSH(fields->arena, ports) = (struct port){
            .number = (uint32_t)number,
            .protocol = text_or(given_string(fields, entry, "protocol"), "TCP"),
            .address = text_equal(address, "0.0.0.0") ? NULL : address,
        };
    }
}

void demand_add(struct fields *fields, const struct tree *json, struct pod_demand *demand,
                struct container container)
{
    if (demand->containers.count == LIMIT_ENTRIES)
        field_odd(fields, ODD_UNREADABLE, json, NULL, "over the limit of %d containers",
                  LIMIT_ENTRIES);
    if (demand->containers.count > 0)
        amounts_gather(fields, json, &demand->names, &container.requests, 0);
    *LIST_PUSH(fields->arena, &demand->containers) = container;
}

static void add_container(struct fields *fields, const struct tree *spec, struct resizes *resizes,
                          const struct tree *json, enum container_kind kind,
                          struct pod_demand *demand)
{
    struct container container =
        container_read(fields, field_object(fields, json, "resources"), kind);
    if (kind != CONTAINER_INIT) {
        count_resize(fields, json, resizes, &container);
        ports_read(fields, spec, json, &demand->ports);
    }
    demand_add(fields, json, demand, container);
}

struct amounts containers_total(const struct containers *containers, bool limits,
                                struct arena *arena)
{
    struct amounts lasting = {0};
    struct amounts peak = {0};
    LIST_EACH(container, containers) {
        const struct amounts *own = limits ? &container->limits : &container->requests;
        if (container->kind != CONTAINER_INIT) {
            amounts_add(&lasting, arena, own, 1);
            continue;
        }
        LIST_EACH(amount, own) {
            int64_t *value = amounts_slot(&peak, arena, amount->name);
            int64_t beside = amounts_get(&lasting, amount->name);
            *value = number_max(*value, number_add(amount->value, beside));
        }
    }
    amounts_raise(&lasting, arena, &peak);
    return lasting;
}

static bool is_pod_level(const char *name)
{
    return text_equal(name, RESOURCE_CPU) || text_equal(name, RESOURCE_MEMORY) ||
           text_starts(name, "hugepages-");
}

/* A pod-level limit without a request stands in for it, unless the containers ask for some. */
static void pod_level_read(struct fields *fields, const struct tree *resources,
                           struct pod_demand *demand)
{
    struct amounts stated = amounts_read(fields, resources, "requests");
    struct amounts limits = amounts_read(fields, resources, "limits");
    LIST_EACH(amount, &stated)
        if (!is_pod_level(amount->name))
            demand->pod_level_stray = amount->name;
    LIST_EACH(amount, &limits) {
        if (is_pod_level(amount->name))
            *LIST_PUSH(fields->arena, &demand->pod_limits) = *amount;
        else
            demand->pod_level_stray = amount->name;
    }
    if (limits.count > 0) {
        struct amounts total = containers_total(&demand->containers, false, fields->arena);
        LIST_EACH(amount, &total)
            if (!text_starts(amount->name, "hugepages-"))
                amounts_fill(&stated, fields->arena, &(struct amounts){amount, 1, 0});
        amounts_fill(&stated, fields->arena, &limits);
    }
    LIST_EACH(amount, &stated)
        if (is_pod_level(amount->name))
            *LIST_PUSH(fields->arena, &demand->pod_level) = *amount;
}

struct pod_demand demand_read(struct fields *fields, const struct tree *spec,
                              const struct tree *status)
{
    struct pod_demand demand = {.overhead = amounts_read(fields, spec, "overhead")};
    struct resizes resizes = {.status = status};
    resizes_gather(fields, true, &resizes);
    resizes_gather(fields, false, &resizes);
    ELEMENT_EACH(json, fields, spec, "initContainers") {
        bool stays = text_equal(field_text(fields, json, "restartPolicy"), "Always");
        add_container(fields, spec, &resizes, json, stays ? CONTAINER_SIDECAR : CONTAINER_INIT,
                      &demand);
    }
    ELEMENT_EACH(json, fields, spec, "containers")
        add_container(fields, spec, &resizes, json, CONTAINER_MAIN, &demand);
    pod_level_read(fields, field_object(fields, spec, "resources"), &demand);
    return demand;
}

struct amounts demand_total(const struct pod_demand *demand, struct arena *arena)
{
    struct amounts total = containers_total(&demand->containers, false, arena);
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

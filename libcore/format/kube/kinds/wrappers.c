/* AppWrappers. One is judged by the pods that its wrapped objects would really make; what it
 * declares about them only earns a warning where it differs, unless nothing else tells of them. */
#include "format/kube/kinds/roles.h"

#define LABEL_CODEFLARE "workload.codeflare.dev/appwrapper"
#define LABEL_MCAD "appwrapper.mcad.ibm.com"

static void inherit(struct terms *terms, const struct terms *inner)
{
    terms->priority_class = text_or(terms->priority_class, inner->priority_class);
    terms->queue = text_or(terms->queue, inner->queue);
    terms->volcano_queue = text_or(terms->volcano_queue, inner->volcano_queue);
    if (!terms->wishes)
        terms->wishes = inner->wishes;
}

void workload_absorb(struct workload *wrapper, const struct workload *inner)
{
    struct arena *arena = wrapper->reading->fields->arena;
    LIST_EACH(set, &inner->sets) {
        struct pod_set *copy = LIST_PUSH(arena, &wrapper->sets);
        *copy = *set;
        copy->count = (uint32_t)number_min((int64_t)set->count * inner->groups, INT32_MAX);
        copy->min = copy->count;
        copy->min_is_own = false;
    }
    LIST_EACH(text, &inner->unchecked)
        strings_add_once(&wrapper->unchecked, arena, *text);
    wrapper->reads_again |= inner->reads_again;
    wrapper->size_unknown |= inner->size_unknown;
}

/* A wrapper is dispatched whole, whatever minimum a wrapped object states. */
static void absorb(struct workload *wrapper, struct workload *inner, struct object_reading reading)
{
    struct arena *arena = wrapper->reading->fields->arena;
    if (!inner->differs_by_group)
        workload_absorb(wrapper, inner);
    for (uint32_t i = 0;
         inner->differs_by_group && i < inner->groups && wrapper->sets.count <= LIMIT_ROLES; i++) {
        struct workload group;
        reading.group = &i;
        workload_read(&group, inner->kind, &reading);
        group.groups = 1;
        workload_absorb(wrapper, &group);
    }
    if (inner->ref.name)
        *LIST_PUSH(arena, &wrapper->wrapped) = inner->ref;
    LIST_EACH(ref, &inner->wrapped)
        *LIST_PUSH(arena, &wrapper->wrapped) = *ref;
    inherit(&wrapper->terms, &inner->terms);
}

/* The longest deadline of the wrapped objects, if each has one. */
struct wrapped_deadline {
    bool open;
    int64_t seconds;
    const char *from;
};

static void span_apply(const struct wrapped_deadline *span, struct terms *terms)
{
    if (span->open || span->seconds == 0 || (terms->deadline && terms->deadline <= span->seconds))
        return;
    terms->deadline = span->seconds;
    terms->deadline_from = span->from;
}

struct object_reading reading_inside(const struct workload *wrapper, struct fields *fields,
                                     const struct tree *json)
{
    struct object_reading reading = *wrapper->reading;
    reading.fields = fields;
    reading.object = object_read(fields, json, wrapper->ref.namespace);
    reading.depth++;
    return reading;
}

/* False if the object is no workload of a known kind. */
static bool wrap(struct workload *wrapper, const struct tree *json, struct wrapped_deadline *span)
{
    struct object_reading *outer = wrapper->reading;
    struct fields *fields = outer->fields;
    const char *api_version = given_text(fields, json, "apiVersion");
    const char *spelled = given_text(fields, json, "kind");
    struct object_reading reading = reading_inside(wrapper, fields, json);
    const struct kind *kind = kind_find(api_version, spelled);
    if (!kind) {
        const struct fact_type *fact = fact_type_find(api_version, spelled);
        if (fact && !reading_is_live(outer))
            fact_sink_add(outer->facts, fields, fact, &reading.object);
        return false;
    }
    if (reading.depth > LIMIT_WRAPPERS) {
        field_fail(fields, json, "kind", "over the limit of %d nested wrappers", LIMIT_WRAPPERS);
        return true;
    }
    struct workload inner;
    workload_read(&inner, kind, &reading);
    absorb(wrapper, &inner, reading);
    span->open |= inner.terms.deadline == 0;
    if (inner.terms.deadline > span->seconds) {
        span->seconds = inner.terms.deadline;
        span->from = inner.terms.deadline_from;
    }
    return true;
}

void workload_doubt_unknown(struct workload *wrapper, const struct tree *json)
{
    struct fields *fields = wrapper->reading->fields;
    const char *api_version = given_text(fields, json, "apiVersion");
    const char *spelled = given_text(fields, json, "kind");
    const struct kind *kind =
        fact_type_find(api_version, spelled) ? NULL : kind_of_unknown(json, api_version, spelled);
    if (!kind)
        return;
    struct workload inner;
    struct object_reading reading = reading_inside(wrapper, fields, json);
    workload_read(&inner, kind, &reading);
    workload_absorb(wrapper, &inner);
}

static const char *amount_text(struct arena *arena, const char *name, int64_t value)
{
    if (text_equal(name, RESOURCE_CPU) && value % 1000 != 0)
        return arena_format(arena, "%lldm", (long long)value);
    return arena_format(arena, "%lld",
                        (long long)(text_equal(name, RESOURCE_CPU) ? value / 1000 : value));
}

static struct container declared_pod(struct fields *fields, const struct tree *entry)
{
    struct container each = container_read(fields, entry, CONTAINER_MAIN);
    LIST_EACH(amount, &each.requests)
        if (amount->value == 0)
            amount->value = amounts_get(&each.limits, amount->name);
    return each;
}

static struct amounts declared_total(struct fields *fields, const struct tree *item)
{
    struct amounts total = {0};
    ELEMENT_EACH(entry, fields, item, "custompodresources") {
        struct container each = declared_pod(fields, entry);
        amounts_gather(fields, entry, &total, &each.requests,
                       count_at(fields, entry, "replicas", 1));
    }
    return total;
}

static void compare_declared(struct workload *wrapper, const struct tree *item, uint32_t first_set)
{
    struct fields *fields = wrapper->reading->fields;
    struct arena *arena = fields->arena;
    if (reading_is_live(wrapper->reading) ||
        tree_length(field_array(fields, item, "custompodresources")) == 0)
        return;
    struct amounts declared = declared_total(fields, item);
    struct amounts real = {0};
    for (uint32_t i = first_set; i < wrapper->sets.count && !fields->failed; i++) {
        const struct pod_set *set = &wrapper->sets.items[i];
        struct amounts each = demand_total(&set->template->demand, arena);
        amounts_gather(fields, item, &real, &each, set->count);
    }
    amounts_add(&real, arena, &declared, 0);
    const char *place = NULL;
    LIST_EACH(amount, &real) {
        int64_t said = amounts_get(&declared, amount->name);
        if (said == amount->value)
            continue;
        place = place ? place : field_place(fields, item, "custompodresources");
        *LIST_PUSH(arena, &wrapper->warnings) = arena_format(
            arena, "%s: declares %s of %s in all, but the wrapped object's pods ask for %s", place,
            amount_text(arena, amount->name, said), amount->name,
            amount_text(arena, amount->name, amount->value));
    }
}

/* Groups with no dot are Kubernetes' own, and all their kinds that make pods are known. */
static bool is_built_in(const char *api_version)
{
    return api_version && !strchr(api_version, '.');
}

/* A custom kind with no row, or whose spec is left out, may still make pods. */
static void add_declared(struct workload *wrapper, const struct tree *item,
                         struct wrapped_deadline *span)
{
    struct fields *fields = wrapper->reading->fields;
    ELEMENT_EACH(entry, fields, item, "custompodresources") {
        struct container each = declared_pod(fields, entry);
        bool asks = false;
        LIST_EACH(amount, &each.requests)
            asks |= amount->value > 0;
        if (!asks)
            continue;
        struct object stand_in = {.namespace = wrapper->ref.namespace};
        struct pod_set *set =
            workload_add_pod(wrapper, &stand_in, count_at(fields, entry, "replicas", 1), NULL);
        demand_add(fields, entry, &set->template->demand, each);
        span->open = true;
    }
}

static void label_sets(struct workload *wrapper, const char *key)
{
    LIST_EACH(set, &wrapper->sets)
        workload_label(wrapper, &set->template->traits.labels, key, wrapper->ref.name);
}

static void shape_mcad(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    struct wrapped_deadline span = {0};
    const struct tree *resources = field_object(fields, spec, "resources");
    within_limit(fields, resources, "GenericItems", LIMIT_ENTRIES);
    ELEMENT_EACH(item, fields, resources, "GenericItems") {
        const struct tree *json = field_object(fields, item, "generictemplate");
        uint32_t first_set = workload->sets.count;
        if (!json) {
            field_fail(fields, item, "generictemplate", "missing");
        } else if ((field_value(json, "spec") ||
                    is_built_in(given_text(fields, json, "apiVersion"))) &&
                   wrap(workload, json, &span)) {
            compare_declared(workload, item, first_set);
        } else {
            workload_doubt_unknown(workload, json);
            if (!is_built_in(given_text(fields, json, "apiVersion")))
                add_declared(workload, item, &span);
        }
    }
    span_apply(&span, &workload->terms);
    label_sets(workload, LABEL_MCAD);
    workload->minimum =
        (uint32_t)number_min(workload->minimum, (int64_t)workload_members(workload));
}

/* For a kind that is not known, the pod sets are all that tells of its pods. */
static void add_pod_sets(struct workload *workload, const struct tree *component)
{
    struct fields *fields = workload->reading->fields;
    ELEMENT_EACH(entry, fields, component, "podSets") {
        struct field_spot spot =
            path_follow(fields, component, text_or(field_text(fields, entry, "path"), ""));
        if (!spot.key || !tree_is_object(field_value(spot.parent, spot.key))) {
            field_fail(fields, entry, "path", "leads to no pod template");
            return;
        }
        uint32_t count = count_at(fields, entry, "replicas", 1);
        workload_add_set(workload, spot.parent, spot.key, count, NULL);
    }
}

static void shape_components(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    struct wrapped_deadline span = {0};
    ELEMENT_EACH(component, fields, spec, "components") {
        const struct tree *json = field_object(fields, component, "template");
        if (!json) {
            field_fail(fields, component, "template", "missing");
        } else if (wrap(workload, json, &span)) {
            continue;
        } else if (tree_length(field_array(fields, component, "podSets")) > 0) {
            add_pod_sets(workload, component);
            span.open = true;
        } else {
            workload_doubt_unknown(workload, json);
        }
    }
    span_apply(&span, &workload->terms);
    label_sets(workload, LABEL_CODEFLARE);
}

#define WRAPPER .batch = true, .wraps = true, .owns_workloads = true
#define MCAD                                                                                       \
    .shape = shape_mcad, .minimum = "spec.schedulingSpec.minAvailable",                            \
    .deadline = "spec.schedulingSpec.dispatchDuration.limit", .priority = "spec.priority",         \
    .phase = "status.state"

/* A pod's labels do not tell the versions apart, so one row has the labels of all. */
const struct kind wrapper_kinds[] = {
    {"AppWrapper", "workload.codeflare.dev", "v1beta1", WRAPPER, MCAD},
    {"AppWrapper", "mcad.ibm.com", WRAPPER, MCAD},
    {"AppWrapper", "workload.codeflare.dev", WRAPPER, .shape = shape_components,
     .suspend = "spec.suspend", .phase = "status.phase",
     .name_labels = {LABEL_CODEFLARE, LABEL_MCAD}},
    {0},
};

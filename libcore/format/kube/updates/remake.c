/* A stored pod as the request for the pod that its controller would make in its place.
 *
 * The state has a pod's amounts and traits. What else restricts its node is kept as text, and is
 * read only here, as the spec of a pod like any other.
 */
#include "format/kube/facts.h"
#include "format/kube/updates/updates.h"

#include <inttypes.h>

/* The member of the text that has the containers' resources, where their sums do not tell. */
#define SIZES "sizes"

static void write_value(struct buffer *out, const char *key, const json_t *value)
{
    if (json_is_object(value)) {
        jsonout_open(out, key, '{');
        KEY_EACH(member, value)
            write_value(out, member, json_object_iter_value(json_object_key_to_iter(member)));
        jsonout_close(out, '}');
    } else if (json_is_array(value)) {
        jsonout_open(out, key, '[');
        VALUE_EACH(element, value)
            write_value(out, NULL, element);
        jsonout_close(out, ']');
    } else if (json_is_number(value)) {
        jsonout_key(out, key);
        buffer_format(out, "%.17g", json_number_value(value));
    } else if (json_is_boolean(value)) {
        jsonout_bool(out, key, json_is_true(value));
    } else {
        jsonout_string(out, key, json_string_value(value));
    }
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
    return text_equal(json_string_value(json_object_get(object, key)), text);
}

bool toleration_is_own(const json_t *toleration)
{
    const char *key = json_string_value(json_object_get(toleration, "key"));
    return !(text_equal(key, "node.kubernetes.io/not-ready") ||
             text_equal(key, "node.kubernetes.io/unreachable")) ||
           !has_text(toleration, "effect", "NoExecute");
}

static bool is_required_spread(const json_t *constraint)
{
    return !has_text(constraint, "whenUnsatisfiable", "ScheduleAnyway");
}

static bool is_ephemeral(const json_t *volume)
{
    return field_value(volume, "ephemeral");
}

static const struct {
    const char *key;
    bool (*matters)(const json_t *element); /* NULL if all do */
} lists[] = {
    {"tolerations", toleration_is_own},
    {"topologySpreadConstraints", is_required_spread},
    {"volumes", is_ephemeral},
    {"resourceClaims", NULL},
};

/* Opens the spec too, if this is its first member. */
static void open_member(struct buffer *out, const char *key, char bracket)
{
    if (out->size == 0)
        jsonout_open(out, NULL, '{');
    jsonout_open(out, key, bracket);
}

static void write_lists(struct buffer *out, const json_t *spec)
{
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        uint32_t written = 0;
        VALUE_EACH(element, json_object_get(spec, lists[i].key)) {
            if (lists[i].matters && !lists[i].matters(element))
                continue;
            if (written++ == 0)
                open_member(out, lists[i].key, '[');
            write_value(out, NULL, element);
        }
        if (written)
            jsonout_close(out, ']');
    }
}

/* Anti-affinity is among the traits. */
static void write_affinity(struct buffer *out, const json_t *affinity)
{
    static const char *const keys[] = {"nodeAffinity", "podAffinity"};
    static const char required[] = "requiredDuringSchedulingIgnoredDuringExecution";
    uint32_t written = 0;
    for (size_t i = 0; affinity && i < COUNT_OF(keys); i++) {
        const json_t *terms = field_value(json_object_get(affinity, keys[i]), required);
        if (!terms)
            continue;
        if (written++ == 0)
            open_member(out, "affinity", '{');
        jsonout_open(out, keys[i], '{');
        write_value(out, required, terms);
        jsonout_close(out, '}');
    }
    if (written)
        jsonout_close(out, '}');
}

static bool has_zero(const struct amounts *amounts)
{
    LIST_EACH(amount, amounts)
        if (amount->value == 0)
            return true;
    return false;
}

/* Whether a stored pod's amounts and charge say all that its containers do. */
static bool is_plain(const struct pod_demand *demand)
{
    const struct container *only = demand->containers.items;
    return demand->containers.count == 1 && !has_zero(&only->requests) &&
           !has_zero(&only->limits) &&
           demand->pod_level.count + demand->pod_limits.count + demand->overhead.count == 0;
}

static void write_members(struct buffer *out, const json_t *object)
{
    static const char *const keys[] = {"resources", "restartPolicy"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (field_value(object, keys[i]))
            write_value(out, keys[i], field_value(object, keys[i]));
}

static void write_sizes(struct buffer *out, const json_t *spec)
{
    static const char *const keys[] = {"initContainers", "containers"};
    open_member(out, SIZES, '{');
    write_members(out, spec);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        jsonout_open(out, keys[i], '[');
        VALUE_EACH(container, json_object_get(spec, keys[i])) {
            jsonout_open(out, NULL, '{');
            write_members(out, container);
            jsonout_close(out, '}');
        }
        jsonout_close(out, ']');
    }
    jsonout_close(out, '}');
}

const char *constraints_write(const json_t *spec, const struct pod_demand *demand,
                              struct arena *arena)
{
    struct buffer out = {0};
    const json_t *selector = json_object_get(spec, "nodeSelector");
    if (json_object_size(selector) > 0) {
        jsonout_open(&out, NULL, '{');
        write_value(&out, "nodeSelector", selector);
    }
    write_affinity(&out, json_object_get(spec, "affinity"));
    write_lists(&out, spec);
    if (spec && !is_plain(demand))
        write_sizes(&out, spec);
    if (out.size == 0)
        return "{}";
    jsonout_close(&out, '}');
    const char *text = arena_string(arena, buffer_text(&out));
    buffer_free(&out);
    return text;
}

/* Only those that its spread goes by, since others could make it a member of a gang. */
static json_t *labels_of(const json_t *spec, const struct traits *traits)
{
    json_t *labels = json_object();
    VALUE_EACH(spread, json_object_get(spec, "topologySpreadConstraints")) {
        VALUE_EACH(name, json_object_get(spread, "matchLabelKeys")) {
            const char *key = json_string_value(name);
            const char *value = key ? labels_get(&traits->labels, key) : NULL;
            if (value)
                json_object_set_new(labels, key, json_string(value));
        }
    }
    return labels;
}

/* With a uid and a time it counts as admitted, and with no name its ephemeral volumes are new. */
static json_t *object_of(const struct traits *traits, const char *name)
{
    json_t *spec = json_loads(text_or(traits->constraints, "{}"), 0, NULL);
    if (!json_is_array(json_object_get(spec, "volumes")))
        json_object_set_new(spec, "volumes", json_array());
    LIST_EACH(claim, &traits->sole_claims)
        json_array_append_new(
            json_object_get(spec, "volumes"),
            json_pack("{sss{ss}}", "name", *claim, "persistentVolumeClaim", "claimName", *claim));
    json_object_set_new(spec, "containers", json_pack("[{}]"));
    return json_pack("{s{ss*sssssiso}so}", "metadata", "name", name, "namespace", traits->namespace,
                     "uid", "new", "creationTimestamp", 1, "labels", labels_of(spec, traits),
                     "spec", spec);
}

static void take_request(void *context, const struct request *request, uint64_t order)
{
    (void)order;
    *(struct request *)context = *request;
}

/* It takes the object over. */
static struct request read_request(json_t *object, const struct pod *pod,
                                   const struct fact_source *facts, struct arena *arena)
{
    struct request request = {0};
    struct error error;
    struct document document = {
        .value = object, .api_version = "v1", .kind = KIND_POD, .file = pod->name};
    struct kube_requests *reader = kube_requests_begin(&(struct kube_request_options){0}, arena);
    if (document.value && kube_requests_add(reader, &document, 0, &error))
        kube_requests_end(reader, facts, take_request, &request);
    json_decref(document.value);
    return request;
}

static struct request request_of(const struct pod *pod, const char *name,
                                 const struct fact_source *facts, struct arena *arena)
{
    struct request request = read_request(object_of(pod->traits, name), pod, facts, arena);
    if (request.notes.error || request.roles.count != 1) {
        request = (struct request){0};
        *LIST_PUSH(arena, &request.roles) = (struct role){.name = "main", .count = 1, .min = 1};
        *LIST_PUSH(arena, &request.unchecked) = arena_format(
            arena, "pod %s/%s: its constraints cannot be read", pod->workload.namespace, pod->name);
    }
    if (!pod->traits->constraints)
        *LIST_PUSH(arena, &request.unchecked) = UNCHECKED_OLD_PODS;
    struct role *role = request.roles.items;
    struct traits *traits = arena_copy(arena, pod->traits, sizeof *traits);
    request.priority = role->priority = traits->priority;
    role->charge = pod->charge ? pod->charge : role->charge;
    /* A stored pod only lists its claims, where a request says what each of them needs. */
    if (role->traits) {
        traits->sole_claims = role->traits->sole_claims;
        traits->mounts = role->traits->mounts;
        traits->device_claims = role->traits->device_claims;
    }
    traits_seal(traits);
    role->traits = traits;
    role->resources = amounts_larger(&pod->amounts, &role->resources, arena);
    request.notes.refused = NULL; /* it has been admitted */
    return request;
}

struct request kube_remake_pod(const struct pod *pod, const struct fact_source *facts,
                               struct arena *arena)
{
    return request_of(pod, NULL, facts, arena);
}

struct request kube_waiting_pod(const struct pod *pod, bool by_name,
                                const struct fact_source *facts, struct arena *arena)
{
    return request_of(pod, by_name ? pod->name : NULL, facts, arena);
}

bool kube_pod_has_own_claims(const struct pod *pod)
{
    return strstr(text_or(pod->traits->constraints, ""), "\"ephemeral\":");
}

static void set_quantity(json_t *quantities, const struct amount *amount)
{
    json_object_set_new(quantities, amount->name,
                        json_sprintf("%" PRId64 "%s", amount->value,
                                     text_equal(amount->name, RESOURCE_CPU) ? "m" : ""));
}

static json_t *plain_sizes(const struct pod *pod)
{
    json_t *requests = json_object();
    json_t *limits = json_object();
    LIST_EACH(amount, &pod->amounts) {
        if (resource_is_attachments(amount->name))
            continue;
        set_quantity(requests, amount);
        if (strchr(amount->name, '/') || text_starts(amount->name, "hugepages-"))
            set_quantity(limits, amount);
    }
    for (uint32_t i = 0; pod->charge && i < pod->charge->limits.count; i++)
        set_quantity(limits, &pod->charge->limits.items[i]);
    return json_pack("{s[{s{soso}}]}", "containers", "resources", "requests", requests, "limits",
                     limits);
}

/* Its containers alone, as an API server has not seen them yet. */
static json_t *manifest_of(const struct pod *pod)
{
    json_t *kept = json_loads(pod->traits->constraints, 0, NULL);
    json_t *spec = json_incref(json_object_get(kept, SIZES));
    json_decref(kept);
    spec = spec ? spec : plain_sizes(pod);
    if (pod->charge && pod->charge->priority_class)
        json_object_set_new(spec, "priorityClassName", json_string(pod->charge->priority_class));
    if (pod->charge && pod->charge->has_deadline)
        json_object_set_new(spec, "activeDeadlineSeconds", json_integer(1));
    return json_pack("{s{ssss}so}", "metadata", "name", "replacement", "namespace",
                     pod->traits->namespace, "spec", spec);
}

bool kube_pod_meets_rules(const struct pod *pod, const struct fact_source *facts,
                          struct arena *arena)
{
    struct knowledge knowledge = {arena, &(struct fact_sink){.facts = &(struct facts){0}},
                                  .cluster = facts};
    const char *namespace = pod->traits->namespace;
    const char *class = pod->charge ? pod->charge->priority_class : NULL;
    if (!pod->traits->constraints)
        return false;
    return knowledge_list(&knowledge, FACT_OF_LIMIT_RANGE, namespace)->count > 0 ||
           facts->find(facts->context, FACT_RESOURCE_QUOTA, namespace, NULL, arena).count > 0 ||
           (class && !priority_class_find(&knowledge, class) &&
            knowledge_lists(&knowledge, FACT_OF_PRIORITY));
}

void kube_readmit_pod(const struct pod *pod, const struct fact_source *facts,
                      struct request *request, struct arena *arena)
{
    struct request admitted = read_request(manifest_of(pod), pod, facts, arena);
    if (admitted.notes.error || admitted.roles.count != 1)
        return;
    struct role *role = request->roles.items;
    role->resources = amounts_larger(&role->resources, &admitted.roles.items->resources, arena);
    /* A queue's refusal is of a workload, and not of its pods. */
    const struct refusal *refusal = admitted.notes.refused;
    if (refusal && refusal->reasons.items->role)
        request->notes.refused = refusal;
}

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

static void write_value(struct buffer *out, const char *key, const struct tree *value)
{
    if (tree_is_object(value)) {
        jsonout_open(out, key, '{');
        KEY_EACH(member, value)
            write_value(out, member, VALUE_OF(member));
        jsonout_close(out, '}');
    } else if (tree_is_array(value)) {
        jsonout_open(out, key, '[');
        VALUE_EACH(element, value)
            write_value(out, NULL, element);
        jsonout_close(out, ']');
    } else if (tree_is_number(value)) {
        jsonout_key(out, key);
        buffer_format(out, "%.17g", tree_real(value));
    } else if (tree_is_boolean(value)) {
        jsonout_bool(out, key, tree_is_true(value));
    } else {
        jsonout_string(out, key, tree_string(value));
    }
}

static bool has_text(const struct tree *object, const char *key, const char *text)
{
    return text_equal(tree_string(tree_get(object, key)), text);
}

bool toleration_is_own(const struct tree *toleration)
{
    const char *key = tree_string(tree_get(toleration, "key"));
    return !(text_equal(key, "node.kubernetes.io/not-ready") ||
             text_equal(key, "node.kubernetes.io/unreachable")) ||
           !has_text(toleration, "effect", "NoExecute");
}

static bool is_required_spread(const struct tree *constraint)
{
    return !has_text(constraint, "whenUnsatisfiable", "ScheduleAnyway");
}

static bool is_ephemeral(const struct tree *volume)
{
    return field_value(volume, "ephemeral");
}

static const struct {
    const char *key;
    bool (*matters)(const struct tree *element); /* NULL if all do */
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

static void write_lists(struct buffer *out, const struct tree *spec)
{
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        uint32_t written = 0;
        VALUE_EACH(element, tree_get(spec, lists[i].key)) {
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
static void write_affinity(struct buffer *out, const struct tree *affinity)
{
    static const char *const keys[] = {"nodeAffinity", "podAffinity"};
    static const char required[] = "requiredDuringSchedulingIgnoredDuringExecution";
    uint32_t written = 0;
    for (size_t i = 0; affinity && i < COUNT_OF(keys); i++) {
        const struct tree *terms = field_value(tree_get(affinity, keys[i]), required);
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

static void write_members(struct buffer *out, const struct tree *object)
{
    static const char *const keys[] = {"resources", "restartPolicy"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (field_value(object, keys[i]))
            write_value(out, keys[i], field_value(object, keys[i]));
}

static void write_sizes(struct buffer *out, const struct tree *spec)
{
    static const char *const keys[] = {"initContainers", "containers"};
    open_member(out, SIZES, '{');
    write_members(out, spec);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        jsonout_open(out, keys[i], '[');
        VALUE_EACH(container, tree_get(spec, keys[i])) {
            jsonout_open(out, NULL, '{');
            write_members(out, container);
            jsonout_close(out, '}');
        }
        jsonout_close(out, ']');
    }
    jsonout_close(out, '}');
}

const char *constraints_write(const struct tree *spec, const struct pod_demand *demand,
                              struct arena *arena)
{
    struct buffer out = {0};
    const struct tree *selector = tree_get(spec, "nodeSelector");
    if (tree_keys(selector) > 0) {
        jsonout_open(&out, NULL, '{');
        write_value(&out, "nodeSelector", selector);
    }
    write_affinity(&out, tree_get(spec, "affinity"));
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
static const struct tree *labels_of(const struct tree *spec, const struct traits *traits,
                                    struct arena *arena)
{
    struct tree *labels = tree_new(arena, TREE_OBJECT, TREE_NOWHERE);
    VALUE_EACH(spread, tree_get(spec, "topologySpreadConstraints")) {
        VALUE_EACH(name, tree_get(spread, "matchLabelKeys")) {
            const char *key = tree_string(name);
            const char *value = key ? labels_get(&traits->labels, key) : NULL;
            if (value)
                tree_put(arena, labels, key, tree_of_text(arena, value));
        }
    }
    return labels;
}

const struct tree *kept_spec(const struct traits *traits, struct arena *arena)
{
    return tree_of_json(arena, json_loads(text_or(traits->constraints, "{}"), 0, NULL));
}

struct amounts kept_least_amounts(const struct amounts *amounts, const struct traits *traits,
                                  struct arena *arena)
{
    if (!strstr(text_or(traits->constraints, ""), "\"" SIZES "\":"))
        return *amounts;
    struct error error;
    struct document document = {.value = tree_get(kept_spec(traits, arena), SIZES),
                                .file = KIND_POD,
                                .oddity = &(struct oddity){0}};
    struct fields fields = {&document, arena, &error, false};
    struct pod_demand demand = demand_read(&fields, document.value, NULL);
    if (demand.containers.count <= 1)
        return *amounts;
    struct amounts least = {0};
    LIST_EACH(amount, amounts) {
        int64_t value = amount->value;
        LIST_EACH(container, &demand.containers)
            if (container->kind == CONTAINER_MAIN)
                value = number_min(value, amounts_get(&container->requests, amount->name));
        value = number_max(value, amounts_get(&demand.pod_level, amount->name));
        if (value > 0)
            *LIST_PUSH(arena, &least) = (struct amount){amount->name, value};
    }
    return least;
}

static const struct tree *with_text(struct arena *arena, const struct tree *root, const char *path,
                                    const char *text)
{
    return tree_with(arena, root, path, tree_of_text(arena, text));
}

static const struct tree *pod_of(const struct traits *traits, const struct tree *metadata,
                                 const struct tree *spec, struct arena *arena)
{
    metadata = with_text(arena, metadata, "namespace", traits->namespace);
    return tree_with_key(arena, tree_with_key(arena, NULL, "metadata", metadata), "spec", spec);
}

/* With a uid and a time it counts as admitted, and with no name its ephemeral volumes are new. */
static const struct tree *object_of(const struct traits *traits, const char *name,
                                    struct arena *arena)
{
    const struct tree *spec = kept_spec(traits, arena);
    struct tree *volumes = tree_new(arena, TREE_ARRAY, TREE_NOWHERE);
    VALUE_EACH(volume, tree_get(spec, "volumes"))
        tree_append(arena, volumes, volume);
    LIST_EACH(claim, &traits->sole_claims)
        tree_append(arena, volumes,
                    with_text(arena, with_text(arena, NULL, "name", *claim),
                              "persistentVolumeClaim.claimName", *claim));
    spec = tree_with_key(arena, spec, "volumes", volumes);
    spec = tree_with_element(arena, spec, "containers", tree_new(arena, TREE_OBJECT, TREE_NOWHERE));
    const struct tree *metadata =
        with_text(arena, with_text(arena, NULL, "name", name), "uid", "new");
    metadata = tree_with_key(arena, metadata, "creationTimestamp", tree_of_number(arena, 1));
    metadata = tree_with_key(arena, metadata, "labels", labels_of(spec, traits, arena));
    return pod_of(traits, metadata, spec, arena);
}

static void take_request(void *context, const struct request *request, uint64_t order)
{
    (void)order;
    *(struct request *)context = *request;
}

static struct request read_request(const struct tree *object, const struct pod *pod,
                                   const struct fact_source *facts, struct arena *arena)
{
    struct request request = {0};
    struct error error;
    struct document document = {
        .value = object, .api_version = "v1", .kind = KIND_POD, .file = pod->name};
    struct kube_requests *reader = kube_requests_begin(&(struct kube_request_options){0}, arena);
    if (kube_requests_add(reader, &document, 0, &error))
        kube_requests_end(reader, facts, take_request, &request);
    return request;
}

static struct request request_of(const struct pod *pod, const char *name,
                                 const struct fact_source *facts, struct arena *arena)
{
    struct arena scratch = {0};
    struct request request =
        read_request(object_of(pod->traits, name, &scratch), pod, facts, arena);
    arena_free(&scratch);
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
static const struct tree *manifest_of(const struct pod *pod, struct arena *arena)
{
    const struct tree *spec = tree_get(kept_spec(pod->traits, arena), SIZES);
    spec = spec ? spec : tree_of_json(arena, plain_sizes(pod));
    if (pod->charge)
        spec = with_text(arena, spec, "priorityClassName", pod->charge->priority_class);
    if (pod->charge && pod->charge->has_deadline)
        spec = tree_with_key(arena, spec, "activeDeadlineSeconds", tree_of_number(arena, 1));
    return pod_of(pod->traits, with_text(arena, NULL, "name", "replacement"), spec, arena);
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
    struct arena scratch = {0};
    struct request admitted = read_request(manifest_of(pod, &scratch), pod, facts, arena);
    arena_free(&scratch);
    if (admitted.notes.error || admitted.roles.count != 1)
        return;
    struct role *role = request->roles.items;
    role->resources = amounts_larger(&role->resources, &admitted.roles.items->resources, arena);
    /* A queue's refusal is of a workload, and not of its pods. */
    const struct refusal *refusal = admitted.notes.refused;
    if (refusal && refusal->reasons.items->role)
        request->notes.refused = refusal;
}

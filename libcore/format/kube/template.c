/* A pod template, or a pod, as far as it can be read without the cluster's facts. */
#include "format/kube/admission/admission.h"

/* Kueue's topology request has two spellings. */
struct topology_keys {
    const char *required;
    const char *preferred;
    const char *slice;
    const char *slice_size;
    const char *set;
    const char *layers;
};

static const struct topology_keys topology_annotations = {
    "kueue.x-k8s.io/podset-required-topology",
    "kueue.x-k8s.io/podset-preferred-topology",
    "kueue.x-k8s.io/podset-slice-required-topology",
    "kueue.x-k8s.io/podset-slice-size",
    "kueue.x-k8s.io/podset-group-name",
    "kueue.x-k8s.io/podset-slice-required-topology-constraints",
};

static const struct topology_keys topology_fields = {
    "required",        "preferred",       "podSetSliceRequiredTopology",
    "podSetSliceSize", "podSetGroupName", "podsetSliceRequiredTopologyConstraints",
};

/* An annotation has the list as a text of JSON. Each layer divides the slices of the one before. */
static void layers_read(struct fields *fields, const struct tree *json, const char *key,
                        struct locality *locality)
{
    enum { LAYERS_MOST = 16 };
    const struct tree *list = field_value(json, key);
    if (!list)
        return;
    if (tree_is_string(list))
        list = tree_at(tree_parse(fields->arena,
                                  arena_format(fields->arena, "{\"list\":%s}", tree_string(list))),
                       "list");
    bool sound = tree_is_array(list) && tree_length(list) <= LAYERS_MOST;
    int64_t above = 0;
    for (size_t i = 0; sound && i < tree_length(list); i++) {
        const char *topology =
            arena_string(fields->arena, tree_text_at(tree_item(list, i), "topology"));
        int64_t size = tree_integer(tree_at(tree_item(list, i), "size"));
        sound = topology && size > 0 && size <= LIMIT_MEMBERS && above % size == 0;
        above = size;
        if (sound && i > 0) {
            *LIST_PUSH(fields->arena, &locality->layers) =
                (struct slice_layer){topology, (uint32_t)size};
        } else if (sound) {
            locality->slice_key = topology;
            locality->slice_size = (uint32_t)size;
        }
    }
    if (!sound)
        field_fail(fields, json, key,
                   "expected a list of `topology` and `size`, each size dividing the one before");
}

static struct locality locality_read(struct fields *fields, const struct tree *json,
                                     const struct topology_keys *keys)
{
    if (!json)
        return (struct locality){0};
    const char *required = given_string(fields, json, keys->required);
    const char *preferred = given_string(fields, json, keys->preferred);
    struct locality locality = {
        .key = text_or(required, preferred),
        .preferred = preferred && !required,
        .slice_key = given_string(fields, json, keys->slice),
    };
    if (required && preferred)
        field_fail(fields, json, keys->preferred, "cannot stand beside a required topology");
    if (locality.key)
        locality.set = given_string(fields, json, keys->set);
    if (locality.slice_key)
        locality.slice_size =
            (uint32_t)field_integer(fields, json, keys->slice_size, 1, LIMIT_MEMBERS, 0);
    layers_read(fields, json, keys->layers, &locality);
    return locality;
}

void template_set_topology(struct fields *fields, const struct tree *request,
                           struct template *template)
{
    if (request)
        template->role.locality = locality_read(fields, request, &topology_fields);
}

/* A live object's revision labels would make it differ from its own manifest. */
static void drop_labels(struct labels *labels, const char *const *unwanted)
{
    uint32_t kept = 0;
    LIST_EACH(label, labels)
        if (!is_one_of(label->key, unwanted))
            labels->items[kept++] = *label;
    labels->count = kept;
}

static bool terms_use_index(const struct peer_terms *terms)
{
    LIST_EACH(term, terms)
        LIST_EACH(requirement, &term->selector)
            if (is_one_of(requirement->key, index_labels))
                return true;
    return false;
}

/* Pods that differ only in their index are one role, unless their own constraints tell them apart.
 */
static void drop_index_labels(struct template *template)
{
    bool used =
        terms_use_index(&template->role.attracts) || terms_use_index(&template->traits.repels);
    LIST_EACH(spread, &template->role.spreads)
        used |= terms_use_index(&(struct peer_terms){&spread->term, 1, 0});
    if (!used)
        drop_labels(&template->traits.labels, index_labels);
}

/* The server checks no annotation, and in older versions no selector of a spread constraint. */
static void read_topology(struct fields *fields, const struct object *pod,
                          const struct term_subject *subject, struct role *role)
{
    struct error error;
    struct fields aside = fields_aside(fields, &error);
    role->spreads = spreads_read(&aside, pod->spec, subject);
    role->locality = locality_read(&aside, pod->annotations, &topology_annotations);
    fields_rejoin(fields, &aside, ODD_UNREADABLE);
}

static void read_placement(struct fields *fields, const struct object *pod, const char *workload,
                           struct template *template)
{
    struct role *role = &template->role;
    struct term_subject subject = {pod->namespace, &template->traits.labels, workload,
                                   &template->unchecked};
    template->selector = labels_read(fields, field_object(fields, pod->spec, "nodeSelector"));
    const struct tree *affinity = field_object(fields, pod->spec, "affinity");
    if (affinity) {
        node_affinity_read(fields, affinity, &role->rules);
        role->attracts = peer_terms_read(fields, affinity, "podAffinity", &subject);
        template->traits.repels = peer_terms_read(fields, affinity, "podAntiAffinity", &subject);
    }
    read_topology(fields, pod, &subject, role);
    tolerations_read(fields, pod->spec, &role->tolerations);
}

struct template *template_read(struct fields *fields, const struct object *pod,
                               const struct labels *added, const char *workload)
{
    struct template *template = ARENA_NEW(fields->arena, struct template, 1);
    struct labels *labels = &template->traits.labels;
    *labels = labels_read(fields, pod->labels);
    if (workload)
        drop_labels(labels, revision_labels);
    LIST_EACH(label, added)
        labels_set(labels, fields->arena, label->key, label->value);
    read_placement(fields, pod, workload, template);
    if (pod->uid)
        drop_index_labels(template);

    template->demand = demand_read(fields, pod->spec, workload ? NULL : pod->status);
    template->traits.namespace = pod->namespace;
    template->traits.ports = template->demand.ports;
    template->membership = membership_read(fields, pod);
    admission_read(fields, pod, template);
    template->container =
        given_string(fields, tree_item(field_value(pod->spec, "containers"), 0), "name");
    template->node_name = given_string(fields, pod->spec, "nodeName");
    template->runtime_class = given_string(fields, pod->spec, "runtimeClassName");
    if (field_value(pod->spec, "volumes"))
        template_read_volumes(fields, pod, template);
    template->device_uses = device_uses_read(fields, pod);
    return template;
}

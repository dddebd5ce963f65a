/* Kubernetes objects to a snapshot.
 *
 * Each document is read into scratch memory; only what the snapshot keeps is
 * copied out, and what pods have in common is stored once.
 */
#include "format/kube/admission/admission.h"
#include "format/kube/slim/slim.h"

enum { WARNINGS_MOST = 100 };

/* A pod that waits in a gang, or whose gang stands only if its PodGroup says that it is one. */
struct provisional {
    struct seen_pod *pod;
    struct membership membership;
};

struct kube_snapshot {
    struct snapshot *snapshot;
    struct arena *scratch;
    struct kept_fields kept;
    struct interner interner;
    struct fact_sink facts;
    struct owner_chains chains;
    struct owners owners;
    struct completeness completeness;
    struct extent_reader extents;
    struct origin origin;
    struct admission_signs signs;
    struct map traits;
    struct map pods;         /* by namespace and name */
    struct map shadow_names; /* by `pod_key`: the Kueue Workload that a pod names */
    struct {
        LIST_OF(struct provisional);
    } provisional;
    uint32_t odd_objects;
};

void *kube_snapshot_begin(struct snapshot *snapshot)
{
    struct arena *arena = &snapshot->arena;
    struct kube_snapshot *reader = ARENA_NEW(arena, struct kube_snapshot, 1);
    reader->snapshot = snapshot;
    reader->scratch = arena_child(arena);
    reader->kept.arena = arena;
    reader->interner.arena = arena;
    reader->facts = (struct fact_sink){.arena = arena, .facts = &snapshot->facts};
    reader->chains.arena = arena;
    reader->owners = (struct owners){&reader->interner, &reader->chains, .facts = &reader->facts};
    reader->completeness = (struct completeness){snapshot, .interner = &reader->interner};
    reader->extents.snapshot = snapshot;
    reader->origin =
        (struct origin){&reader->completeness, &reader->extents, .owners = &reader->owners};
    reader->signs = (struct admission_signs){.snapshot = snapshot, .interner = &reader->interner};
    return reader;
}

const struct keep *kube_snapshot_keep(void *state, const char *api_version, const char *spelled)
{
    return kept_fields_find(&((struct kube_snapshot *)state)->kept, api_version, spelled);
}

/* A claim's access modes may come later or in another snapshot, so a pod lists all its claims; a
 * request lists only those that one pod alone may use. */
static void placement_traits(struct fields *fields, const struct object *pod, struct traits *traits)
{
    struct term_subject subject = {.namespace = traits->namespace, .labels = &traits->labels};
    const struct tree *affinity = field_object(fields, pod->spec, "affinity");
    if (affinity)
        traits->repels = peer_terms_read(fields, affinity, "podAntiAffinity", &subject);
    traits->sole_claims = claims_read(fields, pod->spec);
    traits->disks = disks_read(fields, pod->spec);
    traits->device_claims = devices_of_pod(fields, pod);
}

static const struct traits *keep_traits(struct kube_snapshot *reader, struct fields *fields,
                                        const struct object *pod, struct traits *traits)
{
    struct interner *interner = &reader->interner;
    traits_seal(traits);
    void **slot = map_slot(&reader->traits, interner->arena, traits->hash);
    if (*slot)
        return *slot;
    struct traits *kept = arena_copy(interner->arena, traits, sizeof *traits);
    struct fields lasting = {fields->document, interner->arena, fields->error, false};
    kept->labels = intern_labels(interner, &traits->labels);
    placement_traits(&lasting, pod, kept);
    kept->constraints = intern_text(interner, traits->constraints);
    kept->ports = (struct ports){0};
    LIST_EACH(port, &traits->ports)
        *LIST_PUSH(interner->arena, &kept->ports) =
            (struct port){port->number, intern_text(interner, port->protocol),
                          intern_text(interner, port->address)};
    *slot = kept;
    return kept;
}

/* A pod that was written by hand may have no conditions. */
static enum readiness readiness_read(struct fields *fields, const struct object *pod)
{
    if (text_equal(field_text(fields, pod->status, "phase"), "Pending"))
        return READINESS_STARTING;
    ELEMENT_EACH(condition, fields, pod->status, "conditions")
        if (text_equal(field_text(fields, condition, "type"), "Ready"))
            return text_equal(field_text(fields, condition, "status"), "True") ? READINESS_READY
                                                                               : READINESS_UNREADY;
    return READINESS_READY;
}

static void usage_read(struct kube_snapshot *reader, struct fields *fields,
                       const struct object *object, bool permanent, struct pod *pod)
{
    struct pod_demand demand = demand_read(fields, object->spec, object->status);
    struct amounts total = demand_total(&demand, fields->arena);
    intern_expect(&reader->interner, &total);
    bool stays = permanent && given_text(fields, object->spec, "nodeName");
    struct traits traits = {
        .namespace = pod->workload.namespace,
        .labels = labels_read(fields, object->labels),
        .ports = demand.ports,
        .terminating = field_value(object->metadata, "deletionTimestamp"),
        .permanent = permanent,
        .constraints = constraints_write(stays ? NULL : object->spec, &demand, fields->arena),
        .priority = field_integer(fields, object->spec, "priority", INT32_MIN, INT32_MAX, 0),
        .readiness = readiness_read(fields, object),
    };
    placement_traits(fields, object, &traits);
    pod->charge = signs_charge(&reader->signs, fields, object, &demand);
    pod->traits = keep_traits(reader, fields, object, &traits);
    pod->amounts = intern_amounts(&reader->interner, &total);
}

static uint64_t name_key(const char *namespace, const char *name)
{
    return hash_string(name, hash_string(namespace, 0));
}

/* LIST_PUSH() would leave as much again behind, in the arrays that the list has outgrown. */
static void list_pod(struct seen_pods *pods, struct seen_pod *seen, struct arena *arena)
{
    if (pods->count > 0 && pods->count == pods->capacity && pods->count < UINT32_MAX / 2) {
        void *old = (void *)pods->items;
        pods->capacity *= 2;
        pods->items = (struct seen_pod **)memcpy(arena_table(arena, pods->capacity, sizeof(void *)),
                                                 old, pods->count * sizeof(void *));
        arena_release(arena, old, pods->count, sizeof(void *));
    }
    *LIST_PUSH(arena, pods) = seen;
}

/* Of two pods with one name, the newer counts; of two copies of one, the later. */
static struct seen_pod *keep_pod(struct kube_snapshot *reader, const struct seen_pod *seen)
{
    struct arena *arena = &reader->snapshot->arena;
    void **slot =
        map_slot(&reader->pods, arena, name_key(seen->pod.workload.namespace, seen->pod.name));
    struct seen_pod *kept = *slot;
    if (!kept) {
        kept = *slot = arena_copy(arena, seen, sizeof *seen);
        list_pod(&reader->snapshot->pods, kept, arena);
    } else if (seen->created >= kept->created || seen->created == TIME_NONE) {
        *kept = *seen;
    }
    return kept;
}

static void note_provisional(struct kube_snapshot *reader, struct fields *fields,
                             const struct object *object, struct seen_pod *seen)
{
    struct interner *interner = &reader->interner;
    bool waits = seen->gang && !seen->node;
    if (!waits && !field_value(object->spec, "schedulingGroup") &&
        !field_value(object->spec, "workloadRef"))
        return;
    const struct membership *membership = membership_read(fields, object);
    if (!membership || (!waits && !membership->needs_pod_group))
        return;
    seen->gang_minimum = membership->minimum;
    *LIST_PUSH(interner->arena, &reader->provisional) = (struct provisional){
        seen,
        {.pod_group = intern_text(interner, membership->pod_group),
         .workload = intern_text(interner, membership->workload),
         .entry = intern_text(interner, membership->entry)},
    };
}

/* Each copy of a pod has a name of its own, so a copy that is replaced leaves nothing behind. */
static uint64_t pod_key(const struct seen_pod *seen)
{
    return hash_number((uintptr_t)seen->pod.name);
}

static void shadow_read(struct kube_snapshot *reader, struct fields *fields,
                        const struct object *object, struct seen_pod *seen)
{
    struct interner *interner = &reader->interner;
    const char *name = shadow_name(fields, object);
    if (name)
        *map_slot(&reader->shadow_names, interner->arena, pod_key(seen)) =
            (void *)intern_text(interner, name);
    if (!seen->pod.role)
        seen->pod.role = intern_text(interner, shadow_role(fields, object));
}

/* Its workload is filled in by whoever stores it, since that is settled last. */
static void nomination_read(struct kube_snapshot *reader, struct fields *fields,
                            const struct object *object, struct seen_pod *seen)
{
    if (seen->node || pod_is_finished(seen) || seen->pod.traits->terminating)
        return;
    const char *node = given_text(fields, object->status, "nominatedNodeName");
    if (!node)
        return;
    struct nominee nominee = {
        .node = intern_text(&reader->interner, node),
        .priority = seen->pod.traits->priority,
        .amounts = seen->pod.amounts,
        .traits = seen->pod.traits,
    };
    seen->nominee = arena_copy(reader->interner.arena, &nominee, sizeof nominee);
}

/* A Binding may name anything. */
static const char *node_name_read(struct fields *fields, const struct object *pod)
{
    return name_fitted(fields, (struct field_spot){pod->spec, "nodeName"}, NULL,
                       given_text(fields, pod->spec, "nodeName"));
}

static void add_pod(struct kube_snapshot *reader, struct fields *fields,
                    const struct object *object)
{
    struct interner *interner = &reader->interner;
    if (!object->name) {
        field_fail(fields, object->json, "metadata", "a Pod needs a name");
        return;
    }
    map_prefetch(&reader->pods, name_key(object->namespace, object->name));
    struct descent descent = descent_of_pod(fields, object);
    struct seen_pod seen = {
        .pod = {.name = arena_string(interner->arena, object->name),
                .uid = arena_string(interner->arena, object->uid),
                .workload = intern_ref(interner, &descent.outer),
                .role = intern_text(interner, descent.role)},
        .node = intern_text(interner, node_name_read(fields, object)),
        .owner = intern_ref(interner, &descent.owner),
        .phase = pod_phase(fields, object),
        .created = field_time(fields, object->metadata, "creationTimestamp"),
        .clock_start = TIME_NONE,
    };
    int64_t started = field_time(fields, object->status, "startTime");
    seen.pod.created = number_max(seen.created, 0);
    seen.is_gated = !seen.node && tree_length(field_value(object->spec, "schedulingGates"));
    seen.pod.started = number_max(started, 0);
    if (!descent.outer.kind) {
        seen.pod.workload = (struct workload_ref){intern_text(interner, object->namespace),
                                                  KIND_POD, seen.pod.name, seen.pod.uid};
        seen.owner = intern_ref(interner, &descent.foreign);
        seen.owner.kind = intern_text(interner, seen.owner.kind);
        seen.pod.controlled = descent.foreign.kind != NULL;
        seen.deadline = pod_deadline(fields, object);
        seen.clock_start = started;
    }
    owner_chains_add_pod(&reader->chains, &descent);
    const char *gang = gang_name(fields, object);
    if (gang)
        seen.gang = intern_text(interner, qualified(fields->arena, object->namespace, gang));
    shadow_read(reader, fields, object, &seen);
    pod_times(fields, object, &seen);
    usage_read(reader, fields, object, descent.permanent, &seen.pod);
    nomination_read(reader, fields, object, &seen);
    completeness_add_pod(&reader->completeness, fields->document, seen.pod.workload.namespace);
    struct seen_pod *kept = keep_pod(reader, &seen);
    note_provisional(reader, fields, object, kept);
    signs_add_pod(&reader->signs, fields, object, kept);
}

static void add_node(struct kube_snapshot *reader, struct fields *fields,
                     const struct object *object)
{
    struct node node = node_read(fields, object, &reader->interner);
    if (!fields->failed)
        *LIST_PUSH(&reader->snapshot->arena, &reader->snapshot->nodes) = node;
}

/* A fault in a workload costs only what it says of its pods and deadlines. */
static void add_workload(struct kube_snapshot *reader, struct fields *fields,
                         const struct kind *kind)
{
    struct error error;
    struct fields aside = fields_aside(fields, &error);
    struct object object = object_read(&aside, fields->document->value, DEFAULT_NAMESPACE);
    owners_add(&reader->owners, &aside, kind, &object);
    if (kind->is_a_shadow)
        signs_add_shadow(&reader->signs, &aside, &object);
    fields_rejoin(fields, &aside, ODD_UNREADABLE);
}

static void add_fact(struct kube_snapshot *reader, struct fields *fields,
                     const struct fact_type *type)
{
    struct error error;
    struct fields aside = fields_aside(fields, &error);
    struct fields *reading = is_custom(fields->document->api_version) ? &aside : fields;
    struct object object = object_read(reading, fields->document->value, DEFAULT_NAMESPACE);
    fields->document->oddity->any_sign = true;
    fact_sink_add(&reader->facts, reading, type, &object);
    fields_rejoin(fields, &aside, ODD_UNREADABLE);
}

struct object_type object_type_of(const struct document *document)
{
    struct object_type type = {.spelled = document_kind(document)};
    type.is_node = text_equal(type.spelled, "Node") && in_group(document->api_version, "");
    if (!type.is_node)
        type.kind = kind_find(document->api_version, type.spelled);
    if (!type.is_node && !type.kind)
        type.fact = fact_type_find(document->api_version, type.spelled);
    return type;
}

static void add_object(struct kube_snapshot *reader, struct fields *fields)
{
    const struct document *document = fields->document;
    struct object_type type = object_type_of(document);
    const struct kind *kind = type.kind;
    bool is_pod = kind && kind->is_pod;
    origin_add(&reader->origin, fields, &type);
    if (type.fact)
        add_fact(reader, fields, type.fact);
    else if (kind && !is_pod)
        add_workload(reader, fields, kind);
    if (kind && kind->is_fact)
        add_fact(reader, fields, fact_type_find(document->api_version, type.spelled));
    if (!is_pod && !type.is_node)
        return;
    struct object object = object_read(fields, document->value, DEFAULT_NAMESPACE);
    if (is_pod)
        add_pod(reader, fields, &object);
    else
        add_node(reader, fields, &object);
}

/* The warning names the object, since a line of a pipe cannot be looked up. */
static void warn_of_oddity(struct kube_snapshot *reader, const struct document *document)
{
    struct snapshot *snapshot = reader->snapshot;
    if (++reader->odd_objects > WARNINGS_MOST)
        return;
    const struct tree *metadata = tree_get(document->value, "metadata");
    const char *namespace = tree_string(tree_get(metadata, "namespace"));
    *LIST_PUSH(&snapshot->arena, &snapshot->warnings) = arena_format(
        &snapshot->arena, "%s (%.64s %.64s%s%.256s)", document->oddity->text,
        text_or(document_kind(document), "object"), text_or(namespace, ""), namespace ? "/" : "",
        text_or(tree_string(tree_get(metadata, "name")), "with no name"));
}

bool kube_snapshot_add(void *state, const struct document *document, struct error *error)
{
    struct kube_snapshot *reader = state;
    struct oddity oddity = {0};
    struct document live = *document;
    live.oddity = &oddity;
    struct fields fields = {&live, reader->scratch, error, false};
    if (!document_check_status(document, error))
        return false;
    if (document->mended)
        field_odd(&fields, ODD_HARMLESS, NULL, NULL, "%s", document->mended);
    add_object(reader, &fields);
    if (oddity.level != ODD_NOT)
        warn_of_oddity(reader, &live);
    arena_reset(reader->scratch);
    return !fields.failed;
}

/* The Kueue Workload that a pod names, else the one that its owner has. No kind if neither. */
static struct workload_ref shadow_of(const struct kube_snapshot *reader,
                                     const struct seen_pod *seen)
{
    const char *name =
        reader->shadow_names.count ? map_find(&reader->shadow_names, pod_key(seen)) : NULL;
    if (name)
        return (struct workload_ref){seen->pod.workload.namespace, KIND_KUEUE, name, NULL};
    const struct workload_ref *shadow = owner_chains_shadow(&reader->chains, &seen->owner);
    if (!shadow)
        shadow = owner_chains_shadow(&reader->chains, &seen->pod.workload);
    return shadow ? *shadow : (struct workload_ref){0};
}

/* A group may know a pod only by its Kueue Workload, which then stands as its owner. */
static void follow_shadow(struct kube_snapshot *reader, struct seen_pod *seen)
{
    struct workload_ref *workload = &seen->pod.workload;
    struct workload_ref shadow = shadow_of(reader, seen);
    if (!shadow.kind || (seen->owner.kind && kind_of(workload)->owns_workloads))
        return;
    seen->owner = shadow;
    seen->guessed = false;
    if (seen->gang || !kind_of(workload)->is_pod)
        return;
    bool listed;
    struct workload_ref outer =
        owner_chains_resolve(&reader->chains, &(struct descent){.outer = shadow}, &listed);
    if (listed && !kind_of(&outer)->is_pod) {
        *workload = outer;
        seen->deadline = 0;
        seen->clock_start = TIME_NONE;
    }
}

static void drop_owner_if_workload(struct seen_pod *seen)
{
    if (text_equal(seen->pod.workload.kind, seen->owner.kind) &&
        text_equal(seen->pod.workload.name, seen->owner.name))
        seen->owner = (struct workload_ref){0};
}

static void resolve_pod(struct kube_snapshot *reader, struct seen_pod *seen)
{
    struct workload_ref *workload = &seen->pod.workload;
    if (!kind_of(workload)->is_pod) {
        struct descent descent = {.owner = seen->owner, .outer = *workload};
        seen->guessed = owner_chains_guesses(&reader->chains, &descent);
        *workload = owner_chains_resolve(&reader->chains, &descent, NULL);
    }
    drop_owner_if_workload(seen);
    owners_mark_pod(&reader->owners, seen);
    follow_shadow(reader, seen);
    drop_owner_if_workload(seen);
    seen->adoptable = seen->gang || kind_of(workload)->batch;
    seen->pod.lasting =
        kind_of(workload)->serves && !seen->pod.traits->terminating && !seen->pod.traits->permanent;
}

void kube_snapshot_end(void *state, const struct input_report *report)
{
    struct kube_snapshot *reader = state;
    struct snapshot *snapshot = reader->snapshot;
    struct knowledge knowledge = {.arena = &snapshot->arena, .input = &reader->facts};
    LIST_EACH(entry, &reader->provisional) {
        const struct pod_group *group =
            pod_group_of(&knowledge, entry->pod->pod.workload.namespace, &entry->membership);
        if (group && group->basic)
            entry->pod->gang = NULL;
        else if (group && group->minimum)
            entry->pod->gang_minimum = group->minimum;
    }
    LIST_EACH(seen, &snapshot->pods)
        resolve_pod(reader, *seen);
    devices_record(&knowledge, snapshot);
    signs_end(&reader->signs, &knowledge);
    owners_end(&reader->owners, &snapshot->workloads);
    completeness_end(&reader->completeness, report);
    extents_end(&reader->extents);
    origin_end(&reader->origin, report);
    hypernodes_label(&knowledge, snapshot);
    if (reader->odd_objects > WARNINGS_MOST)
        *LIST_PUSH(&snapshot->arena, &snapshot->warnings) =
            arena_format(&snapshot->arena, "and %u more objects with odd values",
                         reader->odd_objects - WARNINGS_MOST);
    KIND_EACH(kind)
        if (kind->namesake)
            *LIST_PUSH(&snapshot->arena, &snapshot->namesakes) =
                (struct namesake){kind->namesake, kind->name};
    arena_free(reader->scratch);
    map_release(&reader->interner.texts, &snapshot->arena);
    map_release(&reader->traits, &snapshot->arena);
    map_release(&reader->pods, &snapshot->arena);
}

int64_t kube_snapshot_time(const void *state, int64_t modified)
{
    return origin_time(&((const struct kube_snapshot *)state)->origin, modified);
}

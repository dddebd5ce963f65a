/* Each object of an input of requests, read into an entry as it arrives. */
#include "format/kube/entries.h"

#include "format/kube/slim/slim.h"

struct kube_requests *kube_requests_begin(const struct kube_request_options *options,
                                          struct arena *arena)
{
    struct kube_requests *reader = ARENA_NEW(arena, struct kube_requests, 1);
    reader->options = *options;
    reader->options.namespace = text_or(options->namespace, DEFAULT_NAMESPACE);
    reader->arena = arena;
    reader->passing = arena_child(arena);
    reader->facts = (struct fact_sink){.arena = arena, .facts = &reader->fact_list};
    reader->early_facts = (struct fact_sink){.arena = arena, .facts = &reader->early_list};
    reader->early = (struct knowledge){.arena = arena, .input = &reader->early_facts};
    reader->chains.arena = arena;
    reader->knowledge = (struct knowledge){
        .arena = arena, .input = &reader->facts, .input_is_live = options->scheduler_name};
    return reader;
}

/* Whether a pod can be a member of a gang that waits for this scheduler. */
static bool concerns_binding(const struct kube_requests *reader, struct fields *fields,
                             const struct object *pod, struct kube_entry *entry)
{
    if (!pod->name)
        return false;
    const struct kind *outer = kind_of(&entry->descent.outer);
    bool ours = entry->ours =
        text_equal(text_or(given_text(fields, pod->spec, "schedulerName"), "default-scheduler"),
                   reader->options.scheduler_name);
    if (entry->node || entry->succeeded)
        return gang_name(fields, pod) || (ours && entry->shadow) ||
               (outer && (ours || outer->batch));
    return ours && !entry->over;
}

/* The same for pods that can share a template, and 0 for one whose claims are its own. */
static uint64_t likeness(const struct object *pod, const struct kube_entry *entry)
{
    if (field_value(pod->spec, "volumes") || field_value(pod->spec, "resourceClaims"))
        return 0;
    uint64_t hash = (pod->uid != NULL) + 2 * (entry->created != TIME_NONE) + 4 * entry->hook.first;
    hash = tree_hash(pod->annotations, tree_hash(pod->labels, hash_string(pod->namespace, hash)));
    return tree_hash(pod->status, tree_hash(pod->spec, hash));
}

/* False for a pod that is of no concern. */
static bool read_pod(struct kube_requests *reader, struct object_reading *reading,
                     const struct kind *kind, struct kube_entry *entry)
{
    struct fields *fields = reading->fields;
    const struct object *pod = &reading->object;
    bool binding = reader->options.scheduler_name;
    enum phase phase = pod_phase(fields, pod);
    entry->descent = descent_of_pod(fields, pod);
    entry->succeeded = phase == PHASE_SUCCEEDED;
    entry->over = entry->succeeded || phase == PHASE_FAILED ||
                  field_value(pod->metadata, "deletionTimestamp");
    entry->clock_start = field_time(fields, pod->status, "startTime");
    if (binding) {
        entry->node = given_string(fields, pod->spec, "nodeName");
        entry->nominated = given_string(fields, pod->status, "nominatedNodeName");
        entry->shadow = shadow_name(fields, pod);
    }
    if (binding && !concerns_binding(reader, fields, pod, entry))
        return false;
    if (binding && !entry->node && !entry->over)
        entry->over = entry->gated =
            tree_length(field_array(fields, pod->spec, "schedulingGates")) > 0;
    owner_chains_add_pod(&reader->chains, &entry->descent);
    uint64_t like = binding ? 0 : likeness(pod, entry);
    reading->like = map_find(&reader->templates, like);
    workload_read(&entry->workload, kind, reading);
    struct template *template = entry->workload.sets.items[0].template;
    if (like && !reading->like && !fields->failed)
        *map_slot(&reader->templates, reader->arena, like) = template;
    template->bound = entry->node != NULL;
    template->admitted = binding || (pod->uid && entry->created != TIME_NONE);
    /* The nodeName of such a pod is the scheduler's answer, and no part of the request. */
    if (binding || object_condition(fields, pod, "PodScheduled"))
        template->node_name = NULL;
    return true;
}

static void read_workload(struct kube_requests *reader, struct object_reading *reading,
                          const struct kind *kind, struct kube_entry *entry)
{
    struct workload *workload = &entry->workload;
    entry->descent = descent_of_workload(reading->fields, &reading->object);
    workload_read(workload, kind, reading);
    struct seen_workload progress = workload_progress(reading->fields, &reading->object, workload);
    entry->over = workload_is_finished(&progress);
    entry->clock_start = progress.clock_start;
    reader->has_shadows |= kind->is_a_shadow;
    const struct document *document = reading->fields->document;
    if (workload->reads_again || workload->differs_by_group)
        entry->document = tree_keep_document(reader->arena, document);
    if (kind->is_fact)
        fact_sink_add(&reader->facts, reading->fields,
                      fact_type_find(document->api_version, document->kind), &reading->object);
    if (!workload->ref.name)
        return;
    owner_chains_add(&reader->chains, &workload->ref, &entry->descent.outer);
    if (kind->is_a_shadow && reader->options.scheduler_name)
        owner_chains_add_shadow(&reader->chains, &workload->ref, &entry->descent);
    LIST_EACH(ref, &workload->wrapped)
        owner_chains_add(&reader->chains, ref, &workload->ref);
}

/* Anything else matters only as a fact, or if it is at fault. */
static bool read_other(struct kube_requests *reader, struct fields *fields, const char *spelled,
                       struct kube_entry *entry)
{
    const struct document *document = fields->document;
    /* An object that is passed over may have any shape. */
    struct error ignored;
    struct fields lenient = {document, fields->arena, &ignored, false};
    const struct fact_type *fact = fact_type_find(document->api_version, spelled);
    struct object object =
        object_read(fact ? fields : &lenient, document->value, reader->options.namespace);
    if (fact && document->oddity)
        document->oddity->any_sign = true;
    if (fact)
        fact_sink_add(&reader->facts, fields, fact, &object);
    if (fact && entry->hook.first)
        fact_sink_add(&reader->early_facts, fields, fact, &object);
    if (!reader->options.scheduler_name && !fields->failed)
        chart_objects_add(&reader->others, fields, &object, fact);
    entry->workload.ref = (struct workload_ref){object.namespace, NULL, object.name, NULL};
    entry->is_pod_group = text_equal(spelled, "PodGroup");
    return fields->failed;
}

static const char *origin_of(struct arena *arena, const struct document *document)
{
    char digits[24];
    char *first = digits + sizeof digits;
    *--first = '\0';
    unsigned long line = (unsigned long)document->line;
    do
        *--first = (char)('0' + line % 10);
    while ((line /= 10) > 0);
    *--first = ':';
    char *origin = arena_alloc(arena, strlen(document->file) + strlen(first) + 1, 1);
    stpcpy(stpcpy(origin, document->file), first);
    return origin;
}

static bool read_entry(struct kube_requests *reader, struct fields *fields,
                       struct kube_entry *entry)
{
    const struct document *document = fields->document;
    const char *spelled = document_kind(document);
    const struct kind *kind = kind_find(document->api_version, spelled);
    if (!kind && !reader->options.scheduler_name && !fact_type_find(document->api_version, spelled))
        kind = kind_of_unknown(document->value, document->api_version, spelled);
    if (!kind)
        return read_other(reader, fields, spelled, entry);
    struct object_reading reading = {
        .fields = fields,
        .object = object_read(fields, document->value, reader->options.namespace),
        .facts = &reader->facts,
    };
    entry->created = field_time(fields, reading.object.metadata, "creationTimestamp");
    if (kind->is_pod)
        return read_pod(reader, &reading, kind, entry);
    read_workload(reader, &reading, kind, entry);
    return true;
}

static void note_faults(struct kube_entry *entry, const struct fields *fields,
                        const struct oddity *oddity)
{
    entry->error = fields->failed ? arena_string(fields->arena, fields->error->text) : NULL;
    entry->unreadable = !fields->failed && oddity->level == ODD_UNREADABLE ? oddity->text : NULL;
    if (!fields->failed && oddity->level == ODD_HARMLESS && !entry->node)
        *LIST_PUSH(fields->arena, &entry->workload.warnings) = oddity->text;
}

void entry_doubt_if_slimmed(const struct kube_requests *reader, struct kube_entry *entry)
{
    struct workload *workload = &entry->workload;
    if (entry->position < reader->slimmed && workload->kind && strchr(workload->kind->group, '.'))
        strings_add_once(&workload->unchecked, reader->arena,
                         "manifest: it is from a slim snapshot, and may lack fields");
}

void entry_read_again(struct kube_requests *reader, struct kube_entry *entry, const uint32_t *group)
{
    if (reader->workloads.count == 0)
        LIST_EACH(other, &reader->entries)
            if ((*other)->workload.kind && (*other)->workload.ref.name && !(*other)->error)
                *map_slot(&reader->workloads, reader->arena,
                          workload_hash(&(*other)->workload.ref)) = &(*other)->workload;
    struct error fault;
    struct oddity oddity = {0};
    struct document document = *entry->document;
    document.oddity = reader->options.scheduler_name ? &oddity : NULL;
    struct fields fields = {&document, reader->arena, &fault, false};
    struct object_reading reading = {
        .fields = &fields,
        .object = object_read(&fields, document.value, reader->options.namespace),
        .facts = &reader->facts,
        .knowledge = &reader->knowledge,
        .workloads = &reader->workloads,
        .group = group,
    };
    workload_read(&entry->workload, entry->workload.kind, &reading);
    note_faults(entry, &fields, &oddity);
    entry_doubt_if_slimmed(reader, entry);
}

bool kube_requests_add(struct kube_requests *reader, const struct document *document,
                       uint64_t order, struct error *error)
{
    if (!document_check_status(document, error))
        return false;
    if (document_is_cut_short(document))
        return fail_input(error, "%s:%ld: " CUT_SHORT, document->file, document->line);
    if (!reader->options.scheduler_name && is_slim_list(document))
        reader->slimmed = reader->entries.count;
    struct error fault;
    struct oddity oddity = {0};
    struct document live = *document;
    live.oddity = reader->options.scheduler_name ? &oddity : NULL;
    struct fields fields = {&live, reader->arena, &fault, false};
    struct kube_entry entry = {.order = order, .position = reader->entries.count};
    /* A pod that waits to be bound has been made, whatever hook it is of. */
    if (!reader->options.scheduler_name && !hook_read(document->value, &entry.hook))
        return true;
    if (!read_entry(reader, &fields, &entry))
        return true;
    entry.origin = origin_of(reader->arena, document);
    note_faults(&entry, &fields, &oddity);
    struct kube_entry *kept = arena_copy(reader->passing, &entry, sizeof entry);
    *LIST_PUSH(reader->passing, &reader->entries) = kept;
    if (reader->options.scheduler_name && entry.workload.kind && !entry_is_pod(kept))
        *map_slot(entry.workload.kind->group_label ? &reader->sets : &reader->owners, reader->arena,
                  workload_hash(&entry.workload.ref)) = kept;
    return true;
}

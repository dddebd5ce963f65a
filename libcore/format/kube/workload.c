/* A workload object of any kind, read by its row of the table. */
#include "format/kube/workload.h"

#include "format/native/native.h"

#define WISH "resmatch/"
#define KUEUE_TIME_LIMIT "kueue.x-k8s.io/max-exec-time-seconds"

/* An annotation's text as JSON, or NULL with a fault. */
static const struct tree *embedded_json(struct fields *fields, const struct tree *annotations,
                                        const char *key)
{
    json_error_t fault;
    const struct tree *json =
        tree_of_json(fields->arena, json_loads(field_text(fields, annotations, key), 0, &fault));
    if (!json)
        field_fail(fields, annotations, key, "expected JSON: %s", fault.text);
    return json;
}

static struct strings after_read(struct fields *fields, const struct tree *annotations)
{
    struct strings names = {0};
    const char *text = given_text(fields, annotations, WISH "after");
    if (text && text[strspn(text, " \t\n")] == '[') {
        const struct tree *array = embedded_json(fields, annotations, WISH "after");
        for (size_t i = 0; i < tree_length(array); i++) {
            const char *name = tree_string(tree_item(array, i));
            if (name && *name)
                *LIST_PUSH(fields->arena, &names) = arena_string(fields->arena, name);
            else
                field_fail(fields, annotations, WISH "after", "expected a list of group names");
        }
        return names;
    }
    while (text && *(text += strspn(text, ", \t\n"))) {
        size_t length = strcspn(text, ", \t\n");
        *LIST_PUSH(fields->arena, &names) = arena_substring(fields->arena, text, length);
        text += length;
    }
    return names;
}

static const struct request *children_read(struct fields *fields, const struct tree *annotations)
{
    if (!given_text(fields, annotations, ANNOTATION_CHILDREN))
        return NULL;
    const struct tree *json = embedded_json(fields, annotations, ANNOTATION_CHILDREN);
    if (!tree_is_object(json)) {
        field_fail(fields, annotations, ANNOTATION_CHILDREN, "expected a JSON object with `roles`");
        return NULL;
    }
    struct error error;
    struct document inner = {.value = json, .file = "its JSON", .line = 1};
    struct fields inner_fields = {&inner, fields->arena, &error, false};
    const struct request *children = native_read_children(&inner_fields, json, true);
    if (inner_fields.failed)
        field_fail(fields, annotations, ANNOTATION_CHILDREN, "%s", error.text);
    return inner_fields.failed ? NULL : children;
}

static bool has_wishes(const struct tree *annotations)
{
    KEY_EACH(key, annotations)
        if (text_starts(key, WISH))
            return true;
    return false;
}

static void fill_text(struct fields *fields, const char **text, const struct tree *map,
                      const char *key)
{
    if (!*text && key)
        *text = given_string(fields, map, key);
}

static void fill_name(struct fields *fields, const char **name, const struct tree *map,
                      const char *key)
{
    fill_text(fields, name, map, key);
    *name = name_fitted(fields, (struct field_spot){map, key}, NULL, *name);
}

/* What is set already stays, so the object's annotations prevail over its templates'. */
static void wishes_read(struct workload *workload, const struct tree *annotations)
{
    if (!has_wishes(annotations))
        return;
    struct error error;
    struct fields aside = fields_aside(workload->reading->fields, &error);
    struct fields *fields = &aside;
    struct wishes wishes = workload->terms.wishes ? *workload->terms.wishes : (struct wishes){0};
    fill_name(fields, &wishes.user, annotations, ANNOTATION_USER);
    fill_name(fields, &wishes.queue, annotations, ANNOTATION_QUEUE);
    fill_text(fields, &wishes.parent, annotations, WISH "parent");
    fill_text(fields, &wishes.within, annotations, WISH "within");
    if (workload->reading->facts && wishes.after.count == 0)
        wishes.after = after_read(fields, annotations);
    if (!wishes.children)
        wishes.children = children_read(fields, annotations);
    if (!reading_is_live(workload->reading)) {
        if (!wishes.submit)
            wishes.submit = field_duration(fields, annotations, WISH "submit", 0);
        if (!wishes.runtime)
            wishes.runtime = field_duration(fields, annotations, WISH "runtime", 0);
    }
    fields_rejoin(workload->reading->fields, &aside, ODD_UNREADABLE);
    workload->terms.wishes = arena_copy(fields->arena, &wishes, sizeof wishes);
}

/* Some write the largest integer for "no limit". */
static void limit_terms(struct fields *fields, struct field_spot spot, const char *from,
                        int64_t none, struct terms *terms)
{
    int64_t seconds = field_integer(fields, spot.parent, spot.key, 0, INT64_MAX, 0);
    if (seconds == 0 || seconds == none || seconds > LIMIT_SECONDS)
        return;
    if (terms->deadline == 0 || seconds < terms->deadline) {
        terms->deadline = seconds;
        terms->deadline_from = from;
    }
}

/* A label may hold anything, and one that is no number limits nothing. */
static void limit_by_label(struct fields *fields, const struct object *object, int64_t none,
                           struct terms *terms)
{
    struct error error;
    struct fields aside = fields_aside(fields, &error);
    limit_terms(&aside, (struct field_spot){object->labels, KUEUE_TIME_LIMIT},
                "metadata.labels." KUEUE_TIME_LIMIT, none, terms);
    fields_rejoin(fields, &aside, ODD_HARMLESS);
}

void workload_limit(struct workload *workload, struct field_spot spot, const char *from)
{
    limit_terms(workload->reading->fields, spot, from, workload->kind->no_deadline,
                &workload->terms);
}

int64_t pod_deadline(struct fields *fields, const struct object *pod)
{
    struct terms terms = {0};
    limit_terms(fields, (struct field_spot){pod->spec, "activeDeadlineSeconds"}, NULL, 0, &terms);
    limit_by_label(fields, pod, 0, &terms);
    return terms.deadline;
}

void workload_label(struct workload *workload, struct labels *labels, const char *key,
                    const char *value)
{
    if (value)
        labels_set(labels, workload->reading->fields->arena, key, value);
}

void workload_discount(struct workload *workload, struct pod_set *set, int64_t done)
{
    uint32_t fewer =
        reading_is_live(workload->reading) ? (uint32_t)number_min(done, set->count) : 0;
    set->count -= fewer;
    set->min -= (uint32_t)number_min(fewer, set->min);
    if (workload->minimum > 0)
        workload->minimum = (uint32_t)number_max((int64_t)workload->minimum - fewer, 1);
    workload->done += fewer;
    workload->spent += fewer;
}

static struct template *read_template(struct fields *fields, const struct workload *workload,
                                      const struct object *pod, const struct labels *added)
{
    const char *maker = pod == &workload->reading->object ? NULL : text_or(workload->ref.name, "");
    struct template *template =
        template_read(fields, pod, added ? added : &(struct labels){0}, maker);
    struct locality *locality = &template->role.locality;
    if (!locality->slice_key || locality->slice_size > 0 || workload->kind->sizes_slices)
        return template;
    field_odd(fields, ODD_HARMLESS, pod->annotations, "kueue.x-k8s.io/podset-slice-size",
              "missing");
    locality->slice_key = NULL;
    return template;
}

/* A live workload's pods speak for themselves, so no fault in their template is its concern. */
static void read_live_template(const struct workload *workload, const struct object *pod,
                               const struct labels *added, struct pod_set *set)
{
    const struct fields *fields = workload->reading->fields;
    struct error ignored;
    struct oddity oddity = {0};
    struct document document = *fields->document;
    document.oddity = &oddity;
    struct fields muted = {&document, fields->arena, &ignored, false};
    set->template = read_template(&muted, workload, pod, added);
    set->faulty = muted.failed || oddity.level == ODD_UNREADABLE;
}

struct pod_set *workload_add_pod(struct workload *workload, const struct object *pod,
                                 uint32_t count, const struct labels *added)
{
    struct object_reading *reading = workload->reading;
    struct fields *fields = reading->fields;
    bool is_itself = pod == &reading->object;
    struct pod_set *set = LIST_PUSH(fields->arena, &workload->sets);
    *set = (struct pod_set){.of = workload->ref.name, count, count};
    if (reading_is_live(reading) && !is_itself)
        read_live_template(workload, pod, added, set);
    else if (reading->like)
        set->template = reading->like;
    else
        set->template = read_template(fields, workload, pod, added);
    fill_text(fields, &workload->terms.priority_class, pod->spec, "priorityClassName");
    if (!is_itself)
        wishes_read(workload, pod->annotations);
    if (workload->sets.count > LIMIT_ROLES)
        field_fail(fields, reading->object.json, "spec", "over the limit of %d roles of a gang",
                   LIMIT_ROLES);
    return set;
}

struct pod_set *workload_add_set(struct workload *workload, const struct tree *parent,
                                 const char *key, uint32_t count, const struct labels *added)
{
    struct object_reading *reading = workload->reading;
    struct fields *fields = reading->fields;
    struct object pod =
        key ? object_read(fields, field_object(fields, parent, key), NULL) : (struct object){0};
    const struct object *source = key ? &pod : &reading->object;
    pod.namespace = workload->ref.namespace;
    pod.uid = NULL;
    if (reading->facts && (!key || !reading_is_live(reading)) && count > 0 &&
        tree_length(field_array(fields, source->spec, "containers")) == 0) {
        if (source->spec)
            field_fail(fields, source->spec, "containers", "expected at least one container");
        else if (key && parent)
            field_fail(fields, parent, key, "expected a pod template");
        else
            field_fail(fields, reading->object.json, "spec", "expected a pod template");
    }
    return workload_add_pod(workload, source, count, added);
}

static bool flag_at(struct fields *fields, const struct tree *root, const char *path,
                    bool otherwise)
{
    struct field_spot spot = spot_at(fields, root, path);
    return field_bool(fields, spot.parent, spot.key, otherwise);
}

static void terms_read(struct workload *workload)
{
    struct fields *fields = workload->reading->fields;
    const struct object *object = &workload->reading->object;
    const struct kind *kind = workload->kind;
    struct terms *terms = &workload->terms;

    workload_limit(workload, spot_at(fields, object->json, kind->deadline), kind->deadline);
    limit_by_label(fields, object, kind->no_deadline, terms);
    terms->suspended = flag_at(fields, object->json, kind->suspend, false) ||
                       !flag_at(fields, object->json, kind->active, true);

    struct field_spot priority = spot_at(fields, object->json, kind->priority);
    terms->has_priority = field_value(priority.parent, priority.key);
    terms->priority = field_integer(fields, priority.parent, priority.key, INT32_MIN, INT32_MAX, 0);
    terms->priority_class = text_at(fields, object->json, kind->priority_class);
    fill_text(fields, &terms->priority_class, object->labels, kind->priority_label);
    terms->kueue_priority_class = object_label(fields, object, "kueue.x-k8s.io/priority-class");

    struct field_spot queue = spot_at(fields, object->json, kind->queue);
    terms->queue = name_fitted(fields, queue, NULL, given_string(fields, queue.parent, queue.key));
    const char *label = object_label(fields, object, "kueue.x-k8s.io/queue-name");
    terms->kueue_queue = kind->is_a_shadow ? text_or(terms->queue, label) : label;
    terms->volcano_queue =
        text_or(kind->default_queue ? terms->queue : NULL,
                object_annotation(fields, object, "scheduling.volcano.sh/queue-name"));
    if (!terms->queue || text_equal(terms->queue, kind->default_queue))
        terms->queue = label;
    wishes_read(workload, object->annotations);
}

uint64_t workload_members(const struct workload *workload)
{
    uint64_t members = 0;
    LIST_EACH(set, &workload->sets)
        members += set->count;
    return members;
}

const struct membership *workload_membership(const struct workload *workload)
{
    LIST_EACH(set, &workload->sets)
        if (set->template->membership && set->template->membership->name)
            return set->template->membership;
    return NULL;
}

const char *workload_queue(const struct workload *workload)
{
    const struct terms *terms = &workload->terms;
    const char *queue = text_or(terms->wishes ? terms->wishes->queue : NULL, terms->queue);
    LIST_EACH(set, &workload->sets)
        if (!queue && set->template->membership)
            queue = set->template->membership->queue;
    return queue;
}

void workload_read(struct workload *workload, const struct kind *kind,
                   struct object_reading *reading)
{
    struct fields *fields = reading->fields;
    const struct object *object = &reading->object;
    *workload = (struct workload){
        .reading = reading,
        .kind = kind,
        .ref = {object->namespace, kind->name, object->name, object->uid},
        .groups = 1,
    };
    terms_read(workload);
    workload->minimum = count_at(fields, object->json, kind->minimum, 0);
    kind->shape(workload,
                kind->shape_at ? object_at(fields, object->json, kind->shape_at) : object->spec);
    if (kind->identity && !reading_is_live(reading))
        update_read(workload);
    uint64_t members = workload_members(workload);
    if (members > LIMIT_MEMBERS || members * workload->groups > LIMIT_MEMBERS)
        field_odd(fields, ODD_HARMLESS, object->json, "spec",
                  "over the limit of %d members of a gang", LIMIT_MEMBERS);
    workload->reading = NULL;
}

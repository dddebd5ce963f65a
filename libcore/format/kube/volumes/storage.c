/* Volumes, claims and classes, as facts. */
#include "format/kube/pod.h"

#define ZONE "topology.kubernetes.io/zone"
#define REGION "topology.kubernetes.io/region"
#define OLD_ZONE "failure-domain.beta.kubernetes.io/zone"
#define OLD_REGION "failure-domain.beta.kubernetes.io/region"
#define OLD_CLASS "volume.beta.kubernetes.io/storage-class"
#define BIND_COMPLETED "pv.kubernetes.io/bind-completed"
#define DEFAULT_CLASS "storageclass.kubernetes.io/is-default-class"
#define OLD_DEFAULT_CLASS "storageclass.beta.kubernetes.io/is-default-class"

#define IDENTITY ALL("name"), ALL("uid"), ALL("resourceVersion"), ALL("deletionTimestamp")
#define TERMS ALL("storageClassName"), ALL("accessModes"), ALL("volumeMode")

const struct keep volume_keep[] = {
    SOME("metadata", IDENTITY, ALL("creationTimestamp"), ALL("labels"),
         SOME("annotations", ALL(OLD_CLASS))),
    SOME("spec", TERMS, ALL("nodeAffinity"), SOME("capacity", ALL("storage")),
         SOME("claimRef", ALL("namespace"), ALL("name"), ALL("uid")), SOME("csi", ALL("driver")),
         SOME("awsElasticBlockStore", ALL("volumeID")), SOME("gcePersistentDisk", ALL("pdName")),
         SOME("azureDisk", ALL("diskName")), SOME("cinder", ALL("volumeID")),
         SOME("vsphereVolume", ALL("volumePath"))),
    SOME("status", ALL("phase")),
    {0},
};

const struct keep claim_keep[] = {
    SOME("metadata", IDENTITY, ALL("namespace"),
         SOME("ownerReferences", ALL("uid"), ALL("controller")),
         SOME("annotations", ALL(OLD_CLASS), ALL(BIND_COMPLETED), ALL(ANNOTATION_SELECTED_NODE))),
    SOME("spec", TERMS, ALL("volumeName"), ALL("volumeAttributesClassName"), ALL("selector"),
         SOME("dataSource", ALL("name")), SOME("dataSourceRef", ALL("name")),
         SOME("resources", SOME("requests", ALL("storage")))),
    SOME("status", ALL("phase")),
    {0},
};

const struct keep storage_class_keep[] = {
    SOME("metadata", ALL("name"), ALL("creationTimestamp"),
         SOME("annotations", ALL(DEFAULT_CLASS), ALL(OLD_DEFAULT_CLASS))),
    ALL("provisioner"),
    ALL("volumeBindingMode"),
    ALL("allowedTopologies"),
    {0},
};

static struct filter filter_pair(struct arena *arena, enum filter_kind kind, struct filter a,
                                 struct filter b)
{
    struct filter both[] = {a, b};
    return (struct filter){.kind = kind, .parts = {arena_copy(arena, both, sizeof both), 2, 0}};
}

/* A volume that spans zones lists them with "__" between. */
static struct strings zones_split(struct arena *arena, const char *text)
{
    struct strings zones = {0};
    for (const char *end; (end = strstr(text, "__")); text = end + 2)
        *LIST_PUSH(arena, &zones) = arena_substring(arena, text, (size_t)(end - text));
    *LIST_PUSH(arena, &zones) = text;
    return zones;
}

/* A node passes if it matches each zone label of the volume, or has none at all. */
static struct filter zone_filter(struct fields *fields, const struct object *volume)
{
    static const struct {
        const char *key;
        const char *successor;
    } keys[] = {{ZONE, NULL}, {REGION, NULL}, {OLD_ZONE, ZONE}, {OLD_REGION, REGION}};
    struct arena *arena = fields->arena;
    struct filter matching = {.kind = FILTER_ALL};
    struct filter zoneless = {.kind = FILTER_ALL};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct filter absent = label_filter(keys[i].key, RELATION_ABSENT, (struct strings){0});
        *LIST_PUSH(arena, &zoneless.parts) = absent;
        const char *value = object_label(fields, volume, keys[i].key);
        if (!value)
            continue;
        struct strings zones = zones_split(arena, value);
        struct filter test = label_filter(keys[i].key, RELATION_IN, zones);
        if (keys[i].successor)
            test = filter_pair(arena, FILTER_ANY, test,
                               filter_pair(arena, FILTER_ALL, absent,
                                           label_filter(keys[i].successor, RELATION_IN, zones)));
        *LIST_PUSH(arena, &matching.parts) = test;
    }
    return matching.parts.count ? filter_pair(arena, FILTER_ANY, matching, zoneless) : matching;
}

static struct object_ref ref_read(struct fields *fields, const struct object *object,
                                  const char *namespace)
{
    return (struct object_ref){namespace, text_or(object->name, ""), object->uid,
                               given_string(fields, object->metadata, "resourceVersion")};
}

int64_t bytes_read(struct fields *fields, const struct tree *parent, const char *key)
{
    struct error ignored;
    struct fields lenient = {fields->document, fields->arena, &ignored, false};
    int64_t bytes = field_quantity(&lenient, parent, key, false);
    return lenient.failed ? INT64_MAX : bytes;
}

static struct storage_terms terms_read(struct fields *fields, const struct object *object,
                                       const char *size_at)
{
    static const struct {
        const char *name;
        enum access_mode mode;
    } modes[] = {
        {"ReadWriteOnce", MODE_ONE_NODE},
        {"ReadOnlyMany", MODE_MANY_READERS},
        {"ReadWriteMany", MODE_MANY_WRITERS},
        {"ReadWriteOncePod", MODE_ONE_POD},
    };
    struct storage_terms terms = {
        .class = text_or(field_string(fields, object->annotations, OLD_CLASS),
                         field_string(fields, object->spec, "storageClassName")),
        .bytes = bytes_read(fields, object_at(fields, object->spec, size_at), "storage"),
        .block = text_equal(field_text(fields, object->spec, "volumeMode"), "Block"),
    };
    struct strings names = field_strings(fields, object->spec, "accessModes");
    LIST_EACH(name, &names)
        for (size_t i = 0; i < COUNT_OF(modes); i++)
            terms.modes |= text_equal(*name, modes[i].name) ? modes[i].mode : 0;
    return terms;
}

static struct filter reach_read(struct fields *fields, const struct object *volume)
{
    const struct tree *required = object_at(fields, volume->spec, "nodeAffinity.required");
    struct filter zones = zone_filter(fields, volume);
    if (!required)
        return zones;
    return filter_pair(fields->arena, FILTER_ALL, node_terms_read(fields, required), zones);
}

static const char *driver_read(struct fields *fields, const struct tree *spec)
{
    for (const struct volume_plugin *plugin = volume_plugins; plugin->field; plugin++)
        if (field_value(spec, plugin->field))
            return plugin->driver;
    return text_at(fields, spec, "csi.driver");
}

const void *volume_decode(struct fields *fields, const struct object *object)
{
    const struct tree *claim = field_object(fields, object->spec, "claimRef");
    const char *phase = given_text(fields, object->status, "phase");
    struct volume volume = {
        .spare = {ref_read(fields, object, NULL), reach_read(fields, object)},
        .offer = {text_or(object->name, ""),
                  terms_read(fields, object, "capacity"),
                  labels_read(fields, object->labels),
                  {0}},
        .driver = driver_read(fields, object->spec),
        .live = object->uid || phase,
        .claim = {given_string(fields, claim, "namespace"), given_string(fields, claim, "name"),
                  given_string(fields, claim, "uid"), NULL},
        .created = field_time(fields, object->metadata, "creationTimestamp"),
        .available = !claim && (!phase || text_equal(phase, "Available")),
        .leaving = field_value(object->metadata, "deletionTimestamp"),
    };
    volume.offer.nodes = volume.spare.nodes;
    return arena_copy(fields->arena, &volume, sizeof volume);
}

const void *claim_decode(struct fields *fields, const struct object *object)
{
    const char *phase = given_text(fields, object->status, "phase");
    struct volume_claim claim = {
        .ref = ref_read(fields, object, object->namespace),
        .terms = terms_read(fields, object, "resources.requests"),
        .selector = selector_read(fields, field_object(fields, object->spec, "selector")),
        .volume = given_string(fields, object->spec, "volumeName"),
        .attributes_class = given_string(fields, object->spec, "volumeAttributesClassName"),
        .selected_node = given_string(fields, object->annotations, ANNOTATION_SELECTED_NODE),
        .has_source =
            field_value(object->spec, "dataSource") || field_value(object->spec, "dataSourceRef"),
        .lost = text_equal(phase, "Lost"),
        .leaving = field_value(object->metadata, "deletionTimestamp"),
    };
    claim.sole = claim.terms.modes & MODE_ONE_POD;
    claim.live = object->uid || phase || claim.selected_node;
    /* The controller writes the annotation first, and then the phase. */
    claim.pending = !claim.volume || (text_equal(phase, "Pending") &&
                                      !field_value(object->annotations, BIND_COMPLETED));
    ELEMENT_EACH(owner, fields, object->metadata, "ownerReferences")
        if (field_bool(fields, owner, "controller", false))
            claim.controller = given_string(fields, owner, "uid");
    return arena_copy(fields->arena, &claim, sizeof claim);
}

/* With no term every node passes, and an empty term matches none. */
static struct filter topologies_read(struct fields *fields, const struct tree *class)
{
    struct filter any = {.kind = FILTER_ANY};
    ELEMENT_EACH(term, fields, class, "allowedTopologies") {
        struct filter all = {.kind = FILTER_ALL};
        ELEMENT_EACH(test, fields, term, "matchLabelExpressions") {
            const char *key = text_or(given_string(fields, test, "key"), "?");
            struct strings values = field_strings(fields, test, "values");
            *LIST_PUSH(fields->arena, &all.parts) = label_filter(key, RELATION_IN, values);
        }
        all.kind = all.parts.count ? FILTER_ALL : FILTER_ANY;
        *LIST_PUSH(fields->arena, &any.parts) = all;
    }
    return any.parts.count ? any : (struct filter){.kind = FILTER_ALL};
}

static const char *provisioner_read(struct fields *fields, const struct tree *class)
{
    const char *name = given_string(fields, class, "provisioner");
    for (const struct volume_plugin *plugin = volume_plugins; plugin->field; plugin++)
        if (text_equal(name, plugin->provisioner))
            return plugin->driver;
    return text_equal(name, "kubernetes.io/no-provisioner") ? NULL : name;
}

const void *storage_class_decode(struct fields *fields, const struct object *object)
{
    struct storage_class class = {
        .name = text_or(object->name, ""),
        .nodes = topologies_read(fields, object->json),
        /* One that is still to be applied will be the newest. */
        .created = field_value(object->metadata, "creationTimestamp")
                       ? field_time(fields, object->metadata, "creationTimestamp")
                       : TIME_NEVER,
        .driver = provisioner_read(fields, object->json),
        .waits = text_equal(field_text(fields, object->json, "volumeBindingMode"),
                            "WaitForFirstConsumer"),
        .is_default = text_equal(object_annotation(fields, object, DEFAULT_CLASS), "true") ||
                      text_equal(object_annotation(fields, object, OLD_DEFAULT_CLASS), "true"),
    };
    return arena_copy(fields->arena, &class, sizeof class);
}

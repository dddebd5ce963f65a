/* CSI drivers, as facts: what each does, on which nodes it runs, and the space that it has. */
#include "format/kube/facts.h"

#define NAMED SOME("metadata", ALL("name"), ALL("namespace"))

/* Kubernetes hands the volumes of its old built-in plug-ins to CSI drivers. */
const struct volume_plugin volume_plugins[] = {
    {"awsElasticBlockStore", "kubernetes.io/aws-ebs", "ebs.csi.aws.com"},
    {"gcePersistentDisk", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io"},
    {"azureDisk", "kubernetes.io/azure-disk", "disk.csi.azure.com"},
    {"cinder", "kubernetes.io/cinder", "cinder.csi.openstack.org"},
    {"vsphereVolume", "kubernetes.io/vsphere-volume", "csi.vsphere.vmware.com"},
    {0},
};

const struct keep driver_keep[] = {
    NAMED, SOME("spec", ALL("attachRequired"), ALL("storageCapacity")), {0}};

const struct keep node_drivers_keep[] = {
    NAMED,
    SOME("spec", SOME("drivers", ALL("name"), ALL("topologyKeys"), ALL("allocatable"))),
    {0},
};

const struct keep space_keep[] = {
    NAMED,           ALL("storageClassName"),  ALL("nodeTopology"),
    ALL("capacity"), ALL("maximumVolumeSize"), {0},
};

const struct keep attachment_keep[] = {
    NAMED,
    SOME("spec", ALL("attacher"), ALL("nodeName"), SOME("source", ALL("persistentVolumeName"))),
    {0},
};

const void *driver_decode(struct fields *fields, const struct object *object)
{
    struct csi_driver driver = {
        .attaches = field_bool(fields, object->spec, "attachRequired", true),
        .rationed = field_bool(fields, object->spec, "storageCapacity", false),
    };
    return arena_copy(fields->arena, &driver, sizeof driver);
}

const void *node_drivers_decode(struct fields *fields, const struct object *object)
{
    struct node_drivers *drivers = ARENA_NEW(fields->arena, struct node_drivers, 1);
    drivers->node = text_or(object->name, "");
    ELEMENT_EACH(entry, fields, object->spec, "drivers") {
        const struct tree *allocatable = field_object(fields, entry, "allocatable");
        *LIST_PUSH(fields->arena, drivers) = (struct node_driver){
            .name = text_or(given_string(fields, entry, "name"), ""),
            .topologies = field_strings(fields, entry, "topologyKeys"),
            .limit =
                field_integer(fields, allocatable, "count", 0, INT32_MAX, UNLIMITED_ATTACHMENTS),
        };
    }
    return drivers;
}

/* An empty selector takes every node, and an absent one none. */
static struct filter space_nodes(struct fields *fields, const struct tree *topology)
{
    struct filter nodes = {.kind = topology ? FILTER_ALL : FILTER_ANY};
    struct selector selector = selector_read(fields, topology);
    LIST_EACH(test, &selector)
        *LIST_PUSH(fields->arena, &nodes.parts) =
            label_filter(test->key, test->relation, test->values);
    return nodes;
}

const void *space_decode(struct fields *fields, const struct object *object)
{
    const struct tree *json = object->json;
    bool capped = field_value(json, "maximumVolumeSize");
    bool counted = field_value(json, "capacity") || !capped;
    struct class_space space = {
        .class = given_string(fields, json, "storageClassName"),
        .space = {space_nodes(fields, field_object(fields, json, "nodeTopology")),
                  counted ? bytes_read(fields, json, "capacity") : INT64_MAX,
                  capped ? bytes_read(fields, json, "maximumVolumeSize") : INT64_MAX},
    };
    return arena_copy(fields->arena, &space, sizeof space);
}

const void *attachment_decode(struct fields *fields, const struct object *object)
{
    struct attachment attachment = {
        .node = given_string(fields, object->spec, "nodeName"),
        .driver = given_string(fields, object->spec, "attacher"),
        .volume = text_at(fields, object->spec, "source.persistentVolumeName"),
    };
    return arena_copy(fields->arena, &attachment, sizeof attachment);
}

static const char *quoted(struct arena *arena, const char *text)
{
    return arena_format(arena, "\"%s\"", text);
}

const struct driver_facts *driver_find(struct knowledge *knowledge, const char *name)
{
    uint64_t key = hash_string(name, hash_string("facts of a driver", 0));
    struct driver_facts *facts = *knowledge_memo(knowledge, key);
    if (facts)
        return facts;
    facts = ARENA_NEW(knowledge->arena, struct driver_facts, 1);
    const struct csi_driver *driver = knowledge_find(knowledge, FACT_OF_DRIVER, "", name);
    struct decoded_facts nodes =
        knowledge_search(knowledge, FACT_OF_NODE_DRIVERS,
                         (struct fact_query){.having = quoted(knowledge->arena, name), .most = 1});
    LIST_EACH(node, &nodes)
        LIST_EACH(own, (const struct node_drivers *)*node)
            if (text_equal(own->name, name))
                facts->topologies = own->topologies;
    facts->is_csi = driver || nodes.count > 0;
    facts->driver = driver ? *driver : (struct csi_driver){.attaches = facts->is_csi};
    if (nodes.count > 0)
        facts->resource = arena_format(knowledge->arena, RESOURCE_ATTACHMENTS "%s", name);
    *knowledge_memo(knowledge, key) = facts;
    return facts;
}

const struct storage_stock *kube_stock(const struct fact_source *cluster, const char *class,
                                       struct arena *arena)
{
    struct fact_sink none = {.arena = arena, .facts = &(struct facts){0}};
    struct knowledge knowledge = {.arena = arena, .input = &none, .cluster = cluster};
    struct storage_stock *stock = ARENA_NEW(arena, struct storage_stock, 1);
    const char *named = *class ? quoted(arena, class) : NULL;
    struct decoded_facts volumes = knowledge_search(
        &knowledge, FACT_OF_VOLUME, (struct fact_query){.having = named, .lacking = TEXT_BOUND});
    LIST_EACH(item, &volumes) {
        const struct volume *volume = *item;
        if (volume->available && !volume->leaving &&
            text_equal(text_or(volume->offer.terms.class, ""), class))
            *LIST_PUSH(arena, &stock->offers) = volume->offer;
    }
    struct decoded_facts spaces =
        knowledge_search(&knowledge, FACT_OF_SPACE, (struct fact_query){.having = named});
    LIST_EACH(item, &spaces) {
        const struct class_space *space = *item;
        if (text_equal(space->class, class))
            *LIST_PUSH(arena, &stock->spaces) = space->space;
    }
    return stock;
}

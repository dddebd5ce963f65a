/* Attach limits as amounts: how many volumes of each driver a node takes, and a pod has.
 *
 * As for kube-scheduler, a volume counts once on a node, however many pods mount it. Each of them
 * has it among its amounts and names it in a mount, by which the index knows it for the same. A
 * volume that no pod mounts is the node's.
 */
#include "format/kube/facts.h"

struct attachment_use {
    const char *resource;
    const char *name; /* as `volume` in a mount */
    uint32_t pods;    /* that are noted to mount it */
    bool charged;     /* to a pod */
};

struct attachment_uses {
    LIST_OF(struct attachment_use *);
};

struct kube_attachments {
    struct facts no_facts;
    struct fact_sink no_input;
    struct knowledge knowledge;
    struct map nodes;        /* struct node_drivers, by name */
    struct strings limiting; /* the drivers that some node limits or lacks */
    struct map ephemeral;    /* struct strings: the claims that a pod owns, by its uid */
    struct map uses;         /* by node and volume */
    struct map on_node;      /* struct attachment_uses, by name */
};

static const struct node_driver *driver_on(const struct node_drivers *node, const char *name)
{
    LIST_EACH(driver, node)
        if (text_equal(driver->name, name))
            return driver;
    return NULL;
}

static void find_limiting(struct kube_attachments *count, const struct decoded_facts *nodes)
{
    struct arena *arena = count->knowledge.arena;
    struct amounts unlimited = {0};
    LIST_EACH(item, nodes) {
        const struct node_drivers *node = *item;
        *map_slot_string(&count->nodes, arena, node->node) = (void *)node;
        LIST_EACH(driver, node)
            *amounts_slot(&unlimited, arena, driver->name) +=
                driver->limit == UNLIMITED_ATTACHMENTS;
    }
    LIST_EACH(driver, &unlimited)
        if (driver->value < nodes->count)
            *LIST_PUSH(arena, &count->limiting) = driver->name;
}

static void find_ephemeral(struct kube_attachments *count)
{
    struct arena *arena = count->knowledge.arena;
    struct decoded_facts owned = knowledge_search(
        &count->knowledge, FACT_OF_CLAIM, (struct fact_query){.having = "\"controller\":true"});
    LIST_EACH(item, &owned) {
        const struct volume_claim *claim = *item;
        if (!claim->controller)
            continue;
        struct strings *names = slot_value(
            map_slot_string(&count->ephemeral, arena, claim->controller), arena, sizeof *names);
        *LIST_PUSH(arena, names) = claim->ref.name;
    }
}

struct kube_attachments *kube_attachments_open(const struct fact_source *cluster,
                                               struct arena *arena)
{
    struct kube_attachments *count = ARENA_NEW(arena, struct kube_attachments, 1);
    count->no_input = (struct fact_sink){.arena = arena, .facts = &count->no_facts};
    count->knowledge =
        (struct knowledge){.arena = arena, .input = &count->no_input, .cluster = cluster};
    const struct decoded_facts *nodes = knowledge_list(&count->knowledge, FACT_OF_NODE_DRIVERS, "");
    if (nodes->count == 0)
        return NULL;
    find_limiting(count, nodes);
    if (count->limiting.count > 0)
        find_ephemeral(count);
    return count;
}

/* NULL if no node limits the driver, which may be NULL. */
static struct attachment_use *use_of(struct kube_attachments *count, const char *node,
                                     const char *driver, const char *volume, const char *mounted_as)
{
    struct arena *arena = count->knowledge.arena;
    bool limited = false;
    LIST_EACH(name, &count->limiting)
        limited |= text_equal(*name, driver);
    if (!limited)
        return NULL;
    void **slot = map_slot(&count->uses, arena, hash_string(volume, hash_string(node, 0)));
    if (*slot)
        return *slot;
    struct attachment_use *use = *slot = ARENA_NEW(arena, struct attachment_use, 1);
    use->resource = driver_find(&count->knowledge, driver)->resource;
    use->name = mounted_as ? arena_string(arena, mounted_as) : NULL;
    struct attachment_uses *uses =
        slot_value(map_slot_string(&count->on_node, arena, node), arena, sizeof *uses);
    *LIST_PUSH(arena, uses) = use;
    return use;
}

/* A claim that is not bound yet stands for the volume that its class will make. */
static struct attachment_use *use_of_claim(struct kube_attachments *count, const struct pod *pod,
                                           const char *node, const char *name)
{
    struct knowledge *knowledge = &count->knowledge;
    const char *namespace = pod->workload.namespace;
    const struct volume_claim *claim = knowledge_find(knowledge, FACT_OF_CLAIM, namespace, name);
    if (!claim)
        return NULL;
    const struct volume *volume =
        claim->volume ? knowledge_find(knowledge, FACT_OF_VOLUME, "", claim->volume) : NULL;
    const struct storage_class *class =
        !volume && claim->terms.class ? knowledge_find(knowledge, FACT_OF_STORAGE_CLASS, "",
                                                       claim->terms.class)
                                      : NULL;
    const char *driver = class ? class->driver : NULL;
    const char *id = qualified(knowledge->arena, namespace, name);
    return use_of(count, node, volume ? volume->driver : driver, text_or(claim->volume, id), id);
}

static void add_use(struct attachment_uses *uses, struct attachment_use *use, struct arena *arena)
{
    LIST_EACH(listed, uses)
        if (*listed == use)
            return;
    if (use)
        *LIST_PUSH(arena, uses) = use;
}

/* The first `named` are of the volumes that its spec names. The rest are ephemeral. */
static struct attachment_uses uses_of_pod(struct kube_attachments *count, const struct pod *pod,
                                          const char *node, uint32_t *named, struct arena *arena)
{
    struct attachment_uses uses = {0};
    *named = 0;
    if (count->limiting.count == 0)
        return uses;
    LIST_EACH(name, &pod->traits->sole_claims)
        add_use(&uses, use_of_claim(count, pod, node, *name), arena);
    LIST_EACH(disk, &pod->traits->disks)
        add_use(&uses, use_of(count, node, disk->driver, disk->id, disk->id), arena);
    *named = uses.count;
    const struct strings *owned = pod->uid ? map_find_string(&count->ephemeral, pod->uid) : NULL;
    for (uint32_t i = 0; owned && i < owned->count; i++)
        add_use(&uses, use_of_claim(count, pod, node, owned->items[i]), arena);
    return uses;
}

bool kube_attachments_note(struct kube_attachments *count, const struct pod *pod, const char *node,
                           struct arena *arena)
{
    uint32_t named;
    struct attachment_uses uses = uses_of_pod(count, pod, node, &named, arena);
    LIST_EACH(use, &uses)
        (*use)->pods++;
    return uses.count > 0;
}

/* An ephemeral volume goes unnamed where it can, so that replicas keep the same traits. */
struct pod kube_attachments_of_pod(struct kube_attachments *count, const struct pod *pod,
                                   const char *node, struct arena *arena)
{
    uint32_t named;
    struct attachment_uses uses = uses_of_pod(count, pod, node, &named, arena);
    struct pod counted = *pod;
    counted.amounts = amounts_unattached(&pod->amounts, arena);
    if (uses.count + pod->traits->mounts.count == 0)
        return counted;
    struct traits *traits = arena_copy(arena, pod->traits, sizeof *traits);
    traits->mounts = (struct volume_mounts){0};
    for (uint32_t i = 0; i < uses.count; i++) {
        struct attachment_use *use = uses.items[i];
        use->charged = true;
        ++*amounts_slot(&counted.amounts, arena, use->resource);
        *LIST_PUSH(arena, &traits->mounts) = (struct volume_mount){
            "", .attaches = use->resource, .volume = i < named || use->pods > 1 ? use->name : NULL};
    }
    traits_seal(traits);
    counted.traits = traits;
    return counted;
}

void kube_attachments_note_rest(struct kube_attachments *count)
{
    if (count->limiting.count == 0)
        return;
    const struct decoded_facts *all = knowledge_list(&count->knowledge, FACT_OF_ATTACHMENT, "");
    LIST_EACH(item, all) {
        const struct attachment *attachment = *item;
        if (attachment->node && attachment->volume)
            use_of(count, attachment->node, attachment->driver, attachment->volume, NULL);
    }
}

struct node kube_attachments_of_node(struct kube_attachments *count, const struct node *node,
                                     struct arena *arena)
{
    struct amounts capacity = amounts_unattached(&node->capacity, arena);
    const struct node_drivers *drivers = map_find_string(&count->nodes, node->name);
    LIST_EACH(name, &count->limiting) {
        const struct node_driver *own = drivers ? driver_on(drivers, *name) : NULL;
        int64_t limit = drivers ? 0 : UNLIMITED_ATTACHMENTS;
        *amounts_slot(&capacity, arena, driver_find(&count->knowledge, *name)->resource) =
            own ? own->limit : limit;
    }
    struct node counted = *node;
    counted.attached = (struct amounts){0};
    const struct attachment_uses *uses = map_find_string(&count->on_node, node->name);
    for (uint32_t i = 0; uses && i < uses->count; i++) {
        const struct attachment_use *use = uses->items[i];
        int64_t limit = amounts_get(&capacity, use->resource);
        if (!use->charged && limit != 0 && limit != UNLIMITED_ATTACHMENTS)
            ++*amounts_slot(&counted.attached, arena, use->resource);
    }
    counted.capacity = capacity;
    return counted;
}

/* How far a volume claim has come, by the claim, its class and the volumes. */
#include "format/kube/facts.h"

struct volumes {
    LIST_OF(const struct volume *);
};

/* The volumes, sorted once for all claims. */
struct stock {
    struct volumes available; /* the smallest first */
    struct map kept;          /* by claim_key() */
};

static uint64_t claim_key(const struct object_ref *claim)
{
    return hash_string(claim->name, hash_string(claim->namespace, 0));
}

static int smallest_first(const void *first, const void *second)
{
    const struct volume *a = *(const struct volume *const *)first;
    const struct volume *b = *(const struct volume *const *)second;
    int order = NUMBER_ORDER(a->terms.bytes, b->terms.bytes);
    return order ? order : strcmp(a->spare.ref.name, b->spare.ref.name);
}

static const struct stock *stock_of(struct knowledge *knowledge)
{
    uint64_t key = hash_string("stock of volumes", 0);
    struct stock *stock = *knowledge_memo(knowledge, key);
    if (stock)
        return stock;
    stock = ARENA_NEW(knowledge->arena, struct stock, 1);
    const struct decoded_facts *volumes = knowledge_list(knowledge, FACT_OF_VOLUME, "");
    LIST_EACH(item, volumes) {
        const struct volume *volume = *item;
        if (volume->leaving)
            continue;
        if (volume->available)
            *LIST_PUSH(knowledge->arena, &stock->available) = volume;
        else if (volume->claim.name)
            *map_slot(&stock->kept, knowledge->arena, claim_key(&volume->claim)) = (void *)volume;
    }
    LIST_SORT(&stock->available, smallest_first);
    *knowledge_memo(knowledge, key) = stock;
    return stock;
}

static bool can_hold(const struct volume *volume, const struct volume_claim *claim)
{
    return volume->terms.bytes >= claim->terms.bytes && volume->terms.block == claim->terms.block;
}

static const struct volume *volume_kept_for(struct knowledge *knowledge,
                                            const struct volume_claim *claim)
{
    const struct volume *volume = map_find(&stock_of(knowledge)->kept, claim_key(&claim->ref));
    bool is_for_namesake =
        volume && volume->claim.uid && !text_equal(volume->claim.uid, claim->ref.uid);
    return volume && !is_for_namesake && can_hold(volume, claim) ? volume : NULL;
}

static uint64_t shape_of(const struct volume_claim *claim, const struct storage_class *class)
{
    const struct storage_terms *terms = &claim->terms;
    uint64_t hash = hash_string(class->name, hash_string("shape of a claim", terms->block));
    hash = hash_number(hash_number(hash + terms->modes) + (uint64_t)terms->bytes);
    LIST_EACH(requirement, &claim->selector) {
        hash = hash_string(requirement->key, hash + requirement->relation);
        LIST_EACH(value, &requirement->values)
            hash = hash_string(*value, hash);
    }
    return hash;
}

static bool serves(const struct volume *volume, const struct volume_claim *claim,
                   const struct storage_class *class)
{
    return text_equal(volume->terms.class, class->name) && can_hold(volume, claim) &&
           (claim->terms.modes & ~volume->terms.modes) == 0 &&
           selector_matches(&claim->selector, &volume->labels, NULL);
}

static struct spare_volumes spares_for(struct knowledge *knowledge,
                                       const struct volume_claim *claim,
                                       const struct storage_class *class)
{
    const struct stock *stock = stock_of(knowledge);
    void **slot = knowledge_memo(knowledge, shape_of(claim, class));
    if (!*slot) {
        struct spare_volumes *spares = *slot = ARENA_NEW(knowledge->arena, struct spare_volumes, 1);
        LIST_EACH(volume, &stock->available)
            if (serves(*volume, claim, class))
                *LIST_PUSH(knowledge->arena, spares) = &(*volume)->spare;
    }
    return *(struct spare_volumes *)*slot;
}

/* The API server gives a new claim the newest of the default classes. */
static const struct storage_class *default_class(const struct decoded_facts *classes)
{
    const struct storage_class *newest = NULL;
    LIST_EACH(item, classes) {
        const struct storage_class *class = *item;
        if (class->is_default && (!newest || class->created > newest->created))
            newest = class;
    }
    return newest;
}

static void halt(struct claim_progress *progress, enum claim_state state, const char *cause)
{
    progress->state = state;
    progress->cause = cause;
}

static void follow_bound(struct knowledge *knowledge, struct claim_progress *progress)
{
    progress->volume = knowledge_find(knowledge, FACT_OF_VOLUME, "", progress->claim->volume);
    if (progress->volume)
        progress->nodes = progress->volume->spare.nodes;
    else
        halt(progress, CLAIM_UNKNOWN, "its PersistentVolume is not in the snapshot");
}

static void follow_waiting(struct knowledge *knowledge, const struct storage_class *class,
                           struct claim_progress *progress)
{
    const struct volume_claim *claim = progress->claim;
    progress->state = CLAIM_UNDER_WAY;
    progress->volume = volume_kept_for(knowledge, claim);
    if (progress->volume) {
        progress->nodes = progress->volume->spare.nodes;
        return;
    }
    if (claim->selected_node) {
        progress->nodes = filter_label_is(knowledge->arena, LABEL_NAME, claim->selected_node);
        if (class && !class->provisions)
            halt(progress, CLAIM_STUCK, "it names a node, but its class makes no volumes");
        return;
    }
    progress->state = CLAIM_OPEN;
    progress->shape = shape_of(claim, class);
    progress->open = (struct open_claim){claim->ref, spares_for(knowledge, claim, class),
                                         class->provisions ? &class->nodes : NULL};
    if (progress->open.spares.count > 0)
        return;
    progress->nodes = class->nodes;
    if (!class->provisions)
        halt(progress, CLAIM_STUCK,
             "no available PersistentVolume suits it, and its class makes none");
}

static void follow_pending(struct knowledge *knowledge, struct claim_progress *progress)
{
    const struct volume_claim *claim = progress->claim;
    const struct decoded_facts *classes = knowledge_list(knowledge, FACT_OF_STORAGE_CLASS, "");
    const char *name = claim->terms.class;
    bool defaulted = !name && !claim->live;
    const struct storage_class *class = defaulted ? default_class(classes) : NULL;
    if (name)
        class = knowledge_find(knowledge, FACT_OF_STORAGE_CLASS, "", name);
    if (!claim->volume && (class ? class->waits : claim->selected_node != NULL))
        follow_waiting(knowledge, class, progress);
    else if (claim->volume || class || !(defaulted || (name && *name)))
        halt(progress, CLAIM_STUCK, "the claim is Pending");
    else if (classes->count == 0)
        halt(progress, CLAIM_UNKNOWN, "not bound, and its StorageClass is not in the snapshot");
    else
        halt(progress, CLAIM_STUCK, "the claim is Pending, and its StorageClass does not exist");
}

struct claim_progress claim_progress(struct knowledge *knowledge, const char *namespace,
                                     const char *name, const char *pod_uid)
{
    const struct volume_claim *claim = knowledge_find(knowledge, FACT_OF_CLAIM, namespace, name);
    struct claim_progress progress = {.state = CLAIM_BOUND, .claim = claim};
    if (!claim && knowledge_list(knowledge, FACT_OF_CLAIM, namespace)->count == 0)
        halt(&progress, CLAIM_UNKNOWN, "claim not in the snapshot");
    else if (!claim)
        halt(&progress, CLAIM_STUCK, "the claim does not exist");
    else if (claim->lost)
        halt(&progress, CLAIM_STUCK, "the claim has lost its volume");
    else if (claim->leaving)
        halt(&progress, CLAIM_STUCK, "the claim is being deleted");
    else if (pod_uid && !text_equal(pod_uid, claim->controller))
        halt(&progress, CLAIM_STUCK, "the claim was not made for this pod");
    else if (claim->pending)
        follow_pending(knowledge, &progress);
    else
        follow_bound(knowledge, &progress);
    return progress;
}

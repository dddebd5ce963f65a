/* How far a volume claim has come, by the claim, its class and the volumes. */
#include "format/kube/facts.h"

struct volumes {
    LIST_OF(const struct volume *);
};

/* The volumes, sorted once for all claims. */
struct sorted_volumes {
    struct volumes available; /* the smallest first */
    struct map kept;          /* by claim_key() */
};

static uint64_t claim_key(const struct object_ref *claim)
{
    return hash_string(claim->name, hash_string(claim->namespace, 0));
}

static int smallest_first(const void *first, const void *second)
{
    const struct volume_offer *a = &(*(const struct volume *const *)first)->offer;
    const struct volume_offer *b = &(*(const struct volume *const *)second)->offer;
    int order = NUMBER_ORDER(a->terms.bytes, b->terms.bytes);
    return order ? order : strcmp(a->name, b->name);
}

/* Most volumes are bound, and only a claim that is live already can be theirs. */
static const struct sorted_volumes *volumes_for(struct knowledge *knowledge,
                                                const struct volume_claim *claim)
{
    uint64_t key = hash_string("sorted volumes", claim->live);
    struct sorted_volumes *sorted = *knowledge_memo(knowledge, key);
    if (sorted)
        return sorted;
    sorted = ARENA_NEW(knowledge->arena, struct sorted_volumes, 1);
    struct decoded_facts volumes = knowledge_search(
        knowledge, FACT_OF_VOLUME, (struct fact_query){.lacking = claim->live ? NULL : TEXT_BOUND});
    LIST_EACH(item, &volumes) {
        const struct volume *volume = *item;
        if (!volume->live)
            volume = knowledge_find(knowledge, FACT_OF_VOLUME, "", volume->offer.name);
        if (!volume || volume->leaving)
            continue;
        if (volume->available)
            *LIST_PUSH(knowledge->arena, &sorted->available) = volume;
        else if (volume->claim.name)
            *map_slot(&sorted->kept, knowledge->arena, claim_key(&volume->claim)) = (void *)volume;
    }
    LIST_SORT(&sorted->available, smallest_first);
    *knowledge_memo(knowledge, key) = sorted;
    return sorted;
}

static bool can_hold(const struct volume *volume, const struct volume_claim *claim)
{
    const struct storage_terms *offered = &volume->offer.terms;
    return offered->bytes >= claim->terms.bytes && offered->block == claim->terms.block;
}

static bool is_kept_for(const struct volume *volume, const struct volume_claim *claim)
{
    return volume->claim.name && claim_key(&volume->claim) == claim_key(&claim->ref) &&
           (!volume->claim.uid || text_equal(volume->claim.uid, claim->ref.uid));
}

static const struct volume *volume_kept_for(struct knowledge *knowledge,
                                            const struct volume_claim *claim)
{
    const struct volume *volume =
        claim->ref.name ? map_find(&volumes_for(knowledge, claim)->kept, claim_key(&claim->ref))
                        : NULL;
    return volume && is_kept_for(volume, claim) && can_hold(volume, claim) ? volume : NULL;
}

static uint64_t shape_of(const struct storage_terms *terms, const struct selector *selector)
{
    uint64_t hash = hash_string(terms->class, hash_string("shape of a claim", terms->block));
    hash = hash_number(hash_number(hash + terms->modes) + (uint64_t)terms->bytes);
    LIST_EACH(requirement, selector) {
        hash = hash_string(requirement->key, hash + requirement->relation);
        LIST_EACH(value, &requirement->values)
            hash = hash_string(*value, hash);
    }
    return hash;
}

static struct spare_volumes spares_for(struct knowledge *knowledge,
                                       const struct claim_progress *progress)
{
    const struct sorted_volumes *sorted = volumes_for(knowledge, progress->claim);
    void **slot = knowledge_memo(knowledge, progress->shape);
    if (!*slot) {
        struct spare_volumes *spares = *slot = ARENA_NEW(knowledge->arena, struct spare_volumes, 1);
        LIST_EACH(volume, &sorted->available)
            if (offer_suits(&(*volume)->offer, &progress->terms, &progress->claim->selector))
                *LIST_PUSH(knowledge->arena, spares) = &(*volume)->spare;
    }
    return *(struct spare_volumes *)*slot;
}

const struct storage_class *default_storage_class(struct knowledge *knowledge)
{
    const struct storage_class *newest = NULL;
    LIST_EACH(item, knowledge_list(knowledge, FACT_OF_STORAGE_CLASS, "")) {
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

static void keep_to(struct claim_progress *progress, const struct volume *volume)
{
    progress->volume = volume;
    progress->nodes = volume->offer.nodes;
}

static void follow_bound(struct knowledge *knowledge, struct claim_progress *progress)
{
    const struct volume_claim *claim = progress->claim;
    const struct volume *volume = knowledge_find(knowledge, FACT_OF_VOLUME, "", claim->volume);
    if (!volume)
        halt(progress, CLAIM_UNKNOWN, "its PersistentVolume is not in the snapshot");
    else if (!claim->live && volume->claim.name &&
             claim_key(&volume->claim) != claim_key(&claim->ref))
        halt(progress, CLAIM_STUCK, "its PersistentVolume is another claim's");
    else if (!claim->live && !can_hold(volume, claim))
        halt(progress, CLAIM_STUCK, "its PersistentVolume does not suit it");
    else
        keep_to(progress, volume);
}

/* A provisioner turns down a claim that has a selector. */
static void open_claim(struct knowledge *knowledge, struct claim_progress *progress)
{
    const struct storage_class *class = progress->class;
    const struct volume_claim *claim = progress->claim;
    bool provisions = class && class->driver && claim->selector.count == 0;
    progress->state = CLAIM_OPEN;
    progress->shape = shape_of(&progress->terms, &claim->selector);
    progress->open = (struct open_claim){claim->ref, spares_for(knowledge, progress),
                                         provisions ? &class->nodes : NULL};
    if (progress->open.spares.count == 0 && provisions)
        progress->nodes = class->nodes;
}

/* Whether the snapshot lists the kind. When binding, the input is a snapshot too. */
static bool is_listed(struct knowledge *knowledge, enum fact_kind kind)
{
    return knowledge_lists(knowledge, kind) ||
           (knowledge->input_is_live &&
            knowledge_search(knowledge, kind, (struct fact_query){.most = 1}).count > 0);
}

static void explain_unserved(struct knowledge *knowledge, struct claim_progress *progress)
{
    const char *named = progress->claim->terms.class;
    bool needs_class = !progress->class && (named ? *named != '\0' : !progress->claim->live);
    if (needs_class && !is_listed(knowledge, FACT_OF_STORAGE_CLASS))
        halt(progress, CLAIM_UNKNOWN, "not bound, and its StorageClass is not in the snapshot");
    else if (needs_class && named)
        halt(progress, CLAIM_STUCK, "its StorageClass does not exist");
    else if (needs_class)
        halt(progress, CLAIM_STUCK, "it names no StorageClass, and none is the default");
    else if (!progress->claim->live && !is_listed(knowledge, FACT_OF_VOLUME))
        halt(progress, CLAIM_UNKNOWN, "not bound, and no PersistentVolume is in the snapshot");
    else
        halt(progress, CLAIM_STUCK,
             "no available PersistentVolume suits it, and its class makes none");
}

static void follow_selected(struct knowledge *knowledge, struct claim_progress *progress)
{
    progress->nodes = filter_label_is(knowledge->arena, LABEL_NAME, progress->claim->selected_node);
    if (progress->class && !progress->class->driver)
        halt(progress, CLAIM_STUCK, "it names a node, but its class makes no volumes");
}

static void follow_pending(struct knowledge *knowledge, struct claim_progress *progress)
{
    const struct volume_claim *claim = progress->claim;
    const char *name = claim->terms.class;
    const struct storage_class *class = claim->live ? NULL : default_storage_class(knowledge);
    if (name)
        class = knowledge_find(knowledge, FACT_OF_STORAGE_CLASS, "", name);
    progress->class = class;
    progress->terms.class = class ? class->name : text_or(name, "");
    progress->at_once = class ? !class->waits : !claim->selected_node;
    progress->state = CLAIM_UNDER_WAY;
    const struct volume *kept = claim->volume ? NULL : volume_kept_for(knowledge, claim);
    if (kept)
        keep_to(progress, kept);
    else if (claim->selected_node && !progress->at_once)
        follow_selected(knowledge, progress);
    else if (!claim->volume)
        open_claim(knowledge, progress);
    bool unserved = progress->state == CLAIM_OPEN && !progress->open.provision &&
                    progress->open.spares.count == 0;
    if (unserved)
        explain_unserved(knowledge, progress);
    else if (claim->volume || (progress->at_once && (claim->live || knowledge->input_is_live)))
        halt(progress, CLAIM_PENDING, "the claim is Pending");
}

static struct claim_progress follow(struct knowledge *knowledge, const struct volume_claim *claim,
                                    const char *pod_uid)
{
    struct claim_progress progress = {.state = CLAIM_BOUND, .claim = claim, .terms = claim->terms};
    if (claim->lost)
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

struct claim_progress claim_progress(struct knowledge *knowledge, const char *namespace,
                                     const char *name, const char *pod_uid)
{
    const struct volume_claim *claim = knowledge_find(knowledge, FACT_OF_CLAIM, namespace, name);
    if (claim)
        return follow(knowledge, claim, pod_uid);
    if (is_listed(knowledge, FACT_OF_CLAIM))
        return (struct claim_progress){CLAIM_STUCK, .cause = "the claim does not exist"};
    return (struct claim_progress){CLAIM_UNKNOWN, .cause = "claim not in the snapshot"};
}

struct claim_progress claim_progress_of(struct knowledge *knowledge,
                                        const struct claim_template *template, const char *name)
{
    const char *namespace = template->claim.ref.namespace;
    const struct volume_claim *claim =
        name ? knowledge_find(knowledge, FACT_OF_CLAIM, namespace, name) : NULL;
    /* Once the old claim has gone, the controller makes a new one. */
    if (claim && !claim->leaving)
        return follow(knowledge, claim, NULL);
    struct volume_claim *fresh = arena_copy(knowledge->arena, &template->claim, sizeof *fresh);
    fresh->ref.name = name;
    return follow(knowledge, fresh, NULL);
}

struct filter kube_bound_volumes(const struct fact_source *cluster, struct arena *arena)
{
    struct knowledge knowledge = {arena, &(struct fact_sink){.facts = &(struct facts){0}},
                                  .cluster = cluster};
    struct decoded_facts volumes =
        knowledge_search(&knowledge, FACT_OF_VOLUME, (struct fact_query){.having = TEXT_BOUND});
    struct filter any = {.kind = FILTER_ANY};
    LIST_EACH(volume, &volumes)
        *LIST_PUSH(arena, &any.parts) = ((const struct volume *)*volume)->offer.nodes;
    return any;
}

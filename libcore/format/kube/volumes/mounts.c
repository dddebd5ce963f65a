/* What a pod's claims ask of its place: rules on nodes, attachments, and draws on a stock. */
#include "format/kube/facts.h"

/* kube-scheduler does not mind ReadWriteOnce, but a second node cannot attach such a volume. */
static bool serves_one_node(const struct claim_progress *progress,
                            const struct driver_facts *driver)
{
    uint32_t modes = progress->volume ? progress->volume->offer.terms.modes : progress->terms.modes;
    if (modes != MODE_ONE_NODE || !driver)
        return false;
    /* A provisioner that waits for the pod, and is no CSI driver, makes a volume of one node. */
    bool is_new = !progress->volume && !progress->claim->live;
    return driver->driver.attaches || (!driver->is_csi && is_new && !progress->at_once);
}

static struct strings topologies_of(struct arena *arena, const struct claim_progress *progress,
                                    const struct driver_facts *driver)
{
    struct strings labels = {0};
    if (!driver || !progress->open.provision)
        return labels;
    LIST_EACH(label, &driver->topologies)
        strings_add_once(&labels, arena, *label);
    LIST_EACH(term, &progress->open.provision->parts)
        LIST_EACH(test, &term->parts)
            strings_add_once(&labels, arena, test->requirement.key);
    return labels;
}

static const struct volume *volume_of(const struct spare_volume *spare)
{
    return (const struct volume *)spare;
}

static const struct driver_facts *driver_of(struct knowledge *knowledge,
                                            const struct claim_progress *progress)
{
    const char *name = progress->class ? progress->class->driver : NULL;
    if (progress->volume)
        name = progress->volume->driver;
    else if (!name && progress->open.spares.count > 0)
        name = volume_of(progress->open.spares.items[0])->driver;
    return name ? driver_find(knowledge, name) : NULL;
}

static bool restricts(const struct filter *nodes)
{
    return nodes->kind != FILTER_ALL || nodes->parts.count > 0;
}

static bool spares_reach_alike(const struct spare_volumes *spares)
{
    uint64_t first = codec_hash(&schema_filter, &spares->items[0]->nodes);
    LIST_EACH(spare, spares)
        if (codec_hash(&schema_filter, &(*spare)->nodes) != first)
            return false;
    return true;
}

/* The controller gives a claim that binds at once the smallest volume, wherever that is. NULL if
 * earlier claims of the input have them all. */
static const struct volume *first_unpicked(struct knowledge *knowledge,
                                           const struct claim_progress *progress)
{
    const struct object_ref *claim = &progress->claim->ref;
    LIST_EACH(spare, &progress->open.spares) {
        void **slot = knowledge_memo(knowledge, hash_string((*spare)->ref.name, 'p'));
        const struct object_ref *owner = *slot;
        if (owner && !(text_equal(owner->name, claim->name) &&
                       text_equal(owner->namespace, claim->namespace)))
            continue;
        *slot = (void *)claim;
        return volume_of(*spare);
    }
    return NULL;
}

static struct volume_draw *draw_of(struct knowledge *knowledge,
                                   const struct claim_progress *progress)
{
    struct volume_draw *draw = ARENA_NEW(knowledge->arena, struct volume_draw, 1);
    draw->terms = progress->terms;
    draw->selector = progress->claim->selector;
    LIST_EACH(spare, &progress->open.spares)
        if (knowledge_in_input(knowledge, FACT_OF_VOLUME, "", (*spare)->ref.name))
            *LIST_PUSH(knowledge->arena, &draw->given) = volume_of(*spare)->offer;
    return draw;
}

/* For a claim that binds at once: takes the choice of a volume out of the placer's hands. */
static const struct volume_draw *pick(struct knowledge *knowledge, struct claim_progress *progress)
{
    struct open_claim *open = &progress->open;
    if (open->spares.count == 0 || !progress->claim->ref.name ||
        (!open->provision && spares_reach_alike(&open->spares)))
        return NULL;
    const struct volume *volume = first_unpicked(knowledge, progress);
    struct volume_draw *draw = volume ? draw_of(knowledge, progress) : NULL;
    open->spares.count = 0;
    if (volume) {
        draw->volume = volume->offer.name;
        open->provision = NULL;
        progress->volume = volume;
        progress->nodes = volume->offer.nodes;
    } else if (open->provision) {
        progress->nodes = *open->provision;
    } else {
        progress->state = CLAIM_STUCK;
        progress->cause = "other claims take the PersistentVolumes that suit it";
    }
    return draw;
}

static void doubt(struct arena *arena, struct mounter *pod, const char *claim, const char *cause)
{
    uint64_t key = hash_string(pod->key, hash_string(cause, 0));
    void **said = pod->said ? map_slot(pod->said, arena, key) : NULL;
    if (!said || !*said)
        *LIST_PUSH(arena, pod->unchecked) =
            arena_format(arena, "volume %s/%s: %s", pod->traits->namespace, claim, cause);
    if (said)
        *said = pod;
}

/* Where a volume can be made without limit, spare ones change nothing. */
static const struct volume_draw *draw_if_scarce(struct knowledge *knowledge, struct mounter *pod,
                                                const struct claim_progress *progress,
                                                const struct driver_facts *driver)
{
    const struct open_claim *open = &progress->open;
    bool rationed = open->provision && driver && driver->driver.rationed;
    if (rationed && !knowledge_lists(knowledge, FACT_OF_SPACE)) {
        doubt(knowledge->arena, pod, text_or(open->ref.name, pod->key),
              "its driver publishes CSIStorageCapacities, and none is in the snapshot");
        rationed = false;
    }
    bool needs_spares = open->spares.count > 0 && (!open->provision || restricts(open->provision));
    /* Binding gives the spare volumes out itself. */
    if (!rationed && (!needs_spares || knowledge->input_is_live))
        return NULL;
    struct volume_draw *draw = draw_of(knowledge, progress);
    draw->rationed = rationed;
    return draw;
}

void mount_add(struct knowledge *knowledge, struct mounter *pod, struct claim_progress *progress,
               bool shared)
{
    struct arena *arena = knowledge->arena;
    struct volume_mount mount = {.key = pod->key};
    if (progress->state == CLAIM_OPEN && progress->at_once)
        mount.draw = pick(knowledge, progress);
    const struct driver_facts *driver = driver_of(knowledge, progress);
    if (progress->state == CLAIM_OPEN && !mount.draw)
        mount.draw = draw_if_scarce(knowledge, pod, progress, driver);
    mount.attaches = driver ? driver->resource : NULL;
    if (shared && pod->by_name && mount.attaches)
        mount.volume = qualified(arena, pod->traits->namespace, pod->key);
    if (progress->at_once || (shared && !knowledge->input_is_live))
        mount.topologies = topologies_of(arena, progress, driver);
    mount.at_once = progress->at_once && mount.topologies.count > 0;
    if (mount.draw || mount.at_once)
        mount.provision = progress->open.provision;
    mount.one_node = shared && serves_one_node(progress, driver);
    mount.shared = shared && (mount.draw || mount.one_node || mount.topologies.count > 0);
    if (mount.attaches || mount.draw || mount.shared || mount.at_once)
        *LIST_PUSH(arena, &pod->traits->mounts) = mount;
}

/* `name` is NULL for a claim that will be named after its pod. */
static void mount_claim(struct knowledge *knowledge, struct mounter *pod, const char *name,
                        struct claim_progress progress, bool shared)
{
    struct arena *arena = knowledge->arena;
    const char *claim = text_or(name, pod->key);
    if (progress.state == CLAIM_UNKNOWN || progress.state == CLAIM_PENDING)
        doubt(arena, pod, claim, progress.cause);
    else if (progress.state != CLAIM_STUCK)
        mount_add(knowledge, pod, &progress, shared);
    if (progress.state == CLAIM_OPEN && progress.claim->has_source)
        doubt(arena, pod, claim, "it is to be filled from a data source");
    if (progress.state == CLAIM_STUCK) {
        progress.nodes = (struct filter){.kind = FILTER_ANY};
        *pod->obstacle =
            text_or(*pod->obstacle, arena_format(arena, "volume %s/%s: %s", pod->traits->namespace,
                                                 claim, progress.cause));
    }
    if (restricts(&progress.nodes))
        rules_add(&pod->role->rules, arena, REASON_VOLUME, pod->key, progress.nodes);
    if (shared && progress.claim && progress.claim->sole)
        *LIST_PUSH(arena, &pod->traits->sole_claims) = name;
}

/* One for each mount from `first` on. Other roles may share the list of amounts. */
static void count_attachments(struct arena *arena, struct role *role, uint32_t first)
{
    const struct volume_mounts *mounts = &role->traits->mounts;
    struct amounts amounts = {0};
    amounts_add(&amounts, arena, &role->resources, 1);
    for (uint32_t i = first; i < mounts->count; i++)
        if (mounts->items[i].attaches)
            ++*amounts_slot(&amounts, arena, mounts->items[i].attaches);
    role->resources = amounts;
}

bool template_shares_claim(const struct template *template, const char *name)
{
    const uint32_t *users =
        template->claim_users ? map_find_string(template->claim_users, name) : NULL;
    return !users || *users > 1;
}

static uint64_t claims_hash(const struct template *template)
{
    uint64_t hash = codec_hash(&schema_role, &template->role);
    LIST_EACH(name, &template->claims)
        hash = hash_string(*name, hash);
    LIST_EACH(own, &template->claim_templates) {
        const struct storage_terms *terms = &own->claim.terms;
        hash = hash_string(own->key, hash_string(terms->class, hash + (uint64_t)terms->bytes));
    }
    return hash | 1;
}

static void mount_named(struct knowledge *knowledge, struct template *template, struct mounter *pod)
{
    struct map seen = {0};
    LIST_EACH(name, &template->claims) {
        if (map_find_string(&seen, *name))
            continue;
        map_intern(&seen, knowledge->arena, *name);
        pod->key = *name;
        pod->by_name = name < template->claims.items + template->named_claims;
        struct claim_progress progress =
            claim_progress(knowledge, template->traits.namespace, *name, NULL);
        if (template->bound && progress.state != CLAIM_BOUND)
            continue;
        bool sole = progress.claim && progress.claim->sole;
        mount_claim(knowledge, pod, *name, progress,
                    sole || template_shares_claim(template, *name));
    }
}

void mounts_apply(struct knowledge *knowledge, struct template *template)
{
    struct traits *traits = &template->traits;
    if (!template->claims.count && !template->claim_templates.count && !traits->disks.count &&
        !traits->mounts.count)
        return;
    template->unmounted = claims_hash(template);
    struct mounter pod = {&template->role, &template->traits, &template->unchecked,
                          .obstacle = &template->obstacle};
    mount_named(knowledge, template, &pod);
    pod.by_name = false;
    LIST_EACH(own, &template->claim_templates) {
        const char *name = claim_template_name(own, 0, knowledge->arena);
        pod.key = text_or(name, own->key);
        if (own->naming != CLAIM_NUMBERED)
            mount_claim(knowledge, &pod, name, claim_progress_of(knowledge, own, name), name);
    }
    LIST_EACH(disk, &traits->disks)
        if (disk->driver && driver_find(knowledge, disk->driver)->resource)
            *LIST_PUSH(knowledge->arena, &traits->mounts) = (struct volume_mount){
                disk->id, .attaches = driver_find(knowledge, disk->driver)->resource,
                .volume = disk->id};
    count_attachments(knowledge->arena, &template->role, 0);
    traits_seal(traits);
}

bool template_has_numbered_claims(const struct template *template)
{
    LIST_EACH(own, &template->claim_templates)
        if (own->naming == CLAIM_NUMBERED)
            return true;
    return false;
}

void mounts_apply_numbered(struct knowledge *knowledge, const struct template *template,
                           uint64_t ordinal, bool runs, struct mounter *pod)
{
    struct arena *arena = knowledge->arena;
    pod->traits = arena_copy(arena, pod->role->traits, sizeof *pod->traits);
    pod->traits->mounts.capacity = 0;
    pod->role->rules.capacity = 0;
    pod->role->traits = pod->traits;
    LIST_EACH(own, &template->claim_templates) {
        if (own->naming != CLAIM_NUMBERED)
            continue;
        const char *name = claim_template_name(own, ordinal, arena);
        struct claim_progress progress =
            runs && !knowledge_lists(knowledge, FACT_OF_CLAIM)
                ? claim_progress(knowledge, template->traits.namespace, name, NULL)
                : claim_progress_of(knowledge, own, name);
        pod->key = own->key;
        mount_claim(knowledge, pod, name, progress, false);
    }
    count_attachments(arena, pod->role, template->traits.mounts.count);
    traits_seal(pod->traits);
}

/* The roles of a gang: like pods fold into one, and a StatefulSet splits by its pods' volumes. */
#include "format/kube/gang.h"

#define DEFAULT_ROLE "main"

struct drafting {
    struct knowledge *knowledge;
    struct request *request;
    struct drafts drafts;
    struct map likes;       /* the index of each draft that others may fold into */
    struct map noticed;     /* what `unchecked` has already */
    struct map claimed;     /* for binding_claims() */
    struct map claim_users; /* how many of the gang's pods name each claim */
};

static void note_unchecked(struct drafting *drafting, const char *text)
{
    struct arena *arena = drafting->knowledge->arena;
    void **slot = map_slot(&drafting->noticed, arena, hash_string(text, 0));
    if (!*slot)
        *LIST_PUSH(arena, &drafting->request->unchecked) = text;
    *slot = drafting;
}

static uint32_t add_draft(struct drafting *drafting, const struct draft *draft)
{
    *LIST_PUSH(drafting->knowledge->arena, &drafting->drafts) = *draft;
    return drafting->drafts.count - 1;
}

/* Pods whose own claims differ only in name are alike. */
static uint64_t likeness_of(const struct role *role, struct arena *arena)
{
    if (role->traits->mounts.count == 0)
        return codec_hash(&schema_role, role);
    struct traits traits = *role->traits;
    traits.mounts = (struct volume_mounts){0};
    LIST_EACH(mount, &role->traits->mounts) {
        struct volume_mount *copy = LIST_PUSH(arena, &traits.mounts);
        *copy = *mount;
        copy->key = mount->shared ? mount->key : "";
    }
    struct role nameless = *role;
    nameless.traits = &traits;
    return codec_hash(&schema_role, &nameless);
}

/* Adds one pod to the draft of identical pods, and gives that draft's index. */
static uint32_t fold(struct drafting *drafting, struct draft *draft, uint64_t seed)
{
    struct arena *arena = drafting->knowledge->arena;
    draft->role.count = 1;
    draft->role.min = 1;
    uint64_t hash = hash_string(draft->label, likeness_of(&draft->role, arena) ^ seed);
    void **slot = map_slot(&drafting->likes, arena, hash);
    if (!*slot) {
        uint32_t index = add_draft(drafting, draft);
        *slot = arena_copy(arena, &index, sizeof index);
        return index;
    }
    uint32_t index = *(uint32_t *)*slot;
    drafting->drafts.items[index].role.count++;
    drafting->drafts.items[index].role.min++;
    return index;
}

/* Each pod has claims of its own, and must go where their volumes are. */
static void split_by_claims(struct drafting *drafting, const struct kube_entry *entry,
                            const struct pod_set *set, struct draft *whole)
{
    struct arena *arena = drafting->knowledge->arena;
    struct locality *locality = &whole->role.locality;
    if (locality->key && !locality->set)
        locality->set = arena_format(arena, "role %u", drafting->drafts.count);
    struct strings unchecked = {0};
    struct map said = {0};
    for (uint32_t i = 0; i < whole->role.count; i++) {
        struct draft draft = *whole;
        struct mounter pod = {&draft.role, .unchecked = &unchecked, .said = &said,
                              .obstacle = &drafting->request->notes.obstacle};
        mounts_apply_numbered(drafting->knowledge, set->template, (uint64_t)set->first_ordinal + i,
                              entry->known, &pod);
        uint32_t index = fold(drafting, &draft, hash_string(set->of, (uintptr_t)set));
        drafting->drafts.items[index].role.min -= i >= whole->role.min;
        *LIST_PUSH(arena, &drafting->request->notes.replica_roles) = index;
    }
    LIST_EACH(text, &unchecked)
        note_unchecked(drafting, *text);
}

struct draft draft_of_set(struct knowledge *knowledge, const struct pod_set *set)
{
    struct template *template = set->template;
    if (!template->role.traits) {
        defaults_apply(knowledge, template);
        mounts_apply(knowledge, template);
    }
    struct draft draft = {template->role, set->role, set->of, set->min_is_own};
    if (!draft.label && template->membership)
        draft.label = template->membership->role;
    draft.role.name = text_or(template->container, DEFAULT_ROLE);
    draft.role.count = set->count;
    draft.role.min = set->min;
    return draft;
}

static struct draft draft_of(struct drafting *drafting, const struct kube_entry *entry,
                             const struct pod_set *set)
{
    struct draft draft = draft_of_set(drafting->knowledge, set);
    if (!set->role && entry->descent.role)
        draft.label = entry->descent.role;
    struct request_notes *notes = &drafting->request->notes;
    notes->obstacle = text_or(notes->obstacle, set->template->obstacle);
    /* A bound member is past all checks. */
    if (!entry->node)
        LIST_EACH(text, &set->template->unchecked)
            note_unchecked(drafting, *text);
    return draft;
}

static void draft_pod(struct drafting *drafting, const struct kube_gang *gang,
                      const struct kube_entry *entry)
{
    const struct workload *workload = &entry->workload;
    struct member member = binding_member(entry);
    uint64_t volumes = 0;
    workload->sets.items[0].template->claim_users =
        gang->entries.count > 1 ? &drafting->claim_users : NULL;
    if (gang->binding && !entry->node)
        volumes = binding_claims(drafting->knowledge, entry, &drafting->claimed, &member,
                                 drafting->request);
    if (gang->binding)
        drafting->request->notes.begun |=
            devices_apply_to_member(drafting->knowledge, workload->sets.items[0].template, &member);
    struct draft draft = draft_of(drafting, entry, &workload->sets.items[0]);
    member.role =
        gang->entries.count > 1 ? fold(drafting, &draft, volumes) : add_draft(drafting, &draft);
    if (gang->binding)
        *LIST_PUSH(drafting->knowledge->arena, &drafting->request->notes.members) = member;
}

static void draft_workload(struct drafting *drafting, const struct kube_gang *gang,
                           const struct kube_entry *entry)
{
    const struct workload *workload = &entry->workload;
    LIST_EACH(set, &workload->sets) {
        if (set->count == 0 || workload->groups == 0)
            continue;
        struct draft draft = draft_of(drafting, entry, set);
        draft.role.count *= workload->groups;
        draft.role.min *= workload->groups;
        if (gang->entries.count > 1 && workload->sets.count == 1 && workload->minimum > 0)
            draft.role.min = (uint32_t)number_min(workload->minimum, draft.role.count);
        if (template_has_numbered_claims(set->template))
            split_by_claims(drafting, entry, set, &draft);
        else
            add_draft(drafting, &draft);
    }
}

static uint32_t *uses_of(struct map *uses, struct arena *arena, const char *name)
{
    return slot_value(map_slot_string(uses, arena, name), arena, sizeof(uint32_t));
}

uint64_t roles_unmounted(const struct kube_gang *gang, const struct drafts *drafts)
{
    bool mounts = false;
    LIST_EACH(entry, &gang->entries)
        LIST_EACH(set, &(*entry)->workload.sets)
            mounts |= set->template->unmounted != 0;
    if (!mounts || gang->binding)
        return 0;
    uint64_t hash = 0;
    LIST_EACH(entry, &gang->entries) {
        LIST_EACH(set, &(*entry)->workload.sets) {
            const struct template *template = set->template;
            uint64_t own = template->unmounted;
            if (!own && template->role.traits)
                own = codec_hash(&schema_role, &template->role);
            hash = hash_string(set->role, hash_number(hash + own) + set->count);
        }
    }
    LIST_EACH(draft, drafts)
        hash += (uint64_t)draft->role.count << 32 | draft->role.min;
    return hash_number(hash) | 1;
}

struct drafts roles_draft(struct knowledge *knowledge, const struct kube_gang *gang,
                          struct request *request)
{
    struct drafting drafting = {.knowledge = knowledge, .request = request};
    LIST_EACH(entry, &gang->entries)
        LIST_EACH(set, &(*entry)->workload.sets)
            LIST_EACH(name, &set->template->claims)
                ++*uses_of(&drafting.claim_users, knowledge->arena, *name);
    LIST_EACH(entry, &gang->entries) {
        if (entry_is_pod(*entry))
            draft_pod(&drafting, gang, *entry);
        else
            draft_workload(&drafting, gang, *entry);
    }
    return drafting.drafts;
}

/* Where a label gives no name, roles whose containers share one take their objects' instead. */
static void name_apart(struct drafts *drafts, struct arena *arena)
{
    struct map wanted = {0};
    struct map taken = {0};
    LIST_EACH(draft, drafts)
        ++*uses_of(&wanted, arena, draft->role.name);
    LIST_EACH(draft, drafts) {
        const char *base = draft->role.name;
        if (!draft->label && draft->of && *uses_of(&wanted, arena, base) > 1)
            base = draft->of;
        const char *name = base;
        for (uint32_t number = 2; ++*uses_of(&taken, arena, name) > 1; number++)
            name = arena_format(arena, "%s-%u", base, number);
        draft->role.name = name;
    }
}

void roles_finish(struct drafts *drafts, struct arena *arena, struct request *request)
{
    LIST_EACH(draft, drafts)
        draft->role.name = text_or(draft->label, draft->role.name);
    if (drafts->count == 1) {
        request->roles = (struct roles){&drafts->items[0].role, 1, 0};
        return;
    }
    name_apart(drafts, arena);
    LIST_EACH(draft, drafts)
        *LIST_PUSH(arena, &request->roles) = draft->role;
}

/* The roles of a gang: like pods fold into one, and a StatefulSet splits by its pods' volumes. */
#include "format/kube/gang.h"

#define DEFAULT_ROLE "main"

struct drafting {
    struct knowledge *knowledge;
    struct request *request;
    struct drafts drafts;
    struct map likes;   /* the index of each draft that others may fold into */
    struct map noticed; /* what `unchecked` has already */
    struct map claimed; /* for binding_claims() */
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

/* Adds one pod to the draft of identical pods, and gives that draft's index. */
static uint32_t fold(struct drafting *drafting, struct draft *draft, uint64_t seed)
{
    struct arena *arena = drafting->knowledge->arena;
    draft->role.count = 1;
    draft->role.min = 1;
    uint64_t hash = hash_string(draft->label, codec_hash(&schema_role, &draft->role) ^ seed);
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
static void split_by_claims(struct drafting *drafting, const struct pod_set *set,
                            const struct draft *whole)
{
    struct arena *arena = drafting->knowledge->arena;
    const char *namespace = whole->role.traits->namespace;
    bool *reported = ARENA_NEW(arena, bool, set->template->claim_templates.count);
    for (uint32_t i = 0; i < whole->role.count; i++) {
        struct draft draft = *whole;
        draft.role.rules.capacity = 0;
        for (uint32_t j = 0; j < set->template->claim_templates.count; j++) {
            const struct claim_template *own = &set->template->claim_templates.items[j];
            const char *key = own->key;
            const char *claim = claim_template_name(own, (uint64_t)set->first_ordinal + i, arena);
            if (!claim)
                continue;
            const char *lack = claim_apply(drafting->knowledge, namespace, claim, key, &draft.role);
            if (lack && !reported[j])
                note_unchecked(drafting,
                               arena_format(arena, "volume %s/%s: %s", namespace, claim, lack));
            reported[j] |= lack != NULL;
        }
        fold(drafting, &draft, hash_string(set->of, 1));
    }
}

struct draft draft_of_set(struct knowledge *knowledge, const struct pod_set *set)
{
    struct template *template = set->template;
    if (!template->role.traits)
        defaults_apply(knowledge, template);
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
    if (gang->binding && !entry->node)
        volumes = binding_claims(drafting->knowledge, entry, &drafting->claimed, &member,
                                 drafting->request);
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
        if (set->template->claim_templates.count > 0)
            split_by_claims(drafting, set, &draft);
        else
            add_draft(drafting, &draft);
    }
}

struct drafts roles_draft(struct knowledge *knowledge, const struct kube_gang *gang,
                          struct request *request)
{
    struct drafting drafting = {.knowledge = knowledge, .request = request};
    LIST_EACH(entry, &gang->entries) {
        if (entry_is_pod(*entry))
            draft_pod(&drafting, gang, *entry);
        else
            draft_workload(&drafting, gang, *entry);
    }
    return drafting.drafts;
}

static uint32_t *uses_of(struct map *uses, struct arena *arena, const char *name)
{
    return slot_value(map_slot_string(uses, arena, name), arena, sizeof(uint32_t));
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

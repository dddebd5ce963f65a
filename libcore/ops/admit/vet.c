#include "ops/admit/vet.h"

#include "ops/policy/policy.h"

struct vetting {
    struct session *session;
    struct group *group;
    struct refusal *refusal;
};

const char *vet_names(const struct request *request, struct arena *arena)
{
    const struct label names[] = {{"group", request->group},
                                  {"user", request->user},
                                  {"queue", request->queue},
                                  {"parent", request->parent}};
    for (const struct label *name = names; name < names + sizeof names / sizeof *names; name++) {
        if (name->value && (!*name->value || strlen(name->value) > LIMIT_NAME_BYTES))
            return arena_format(arena,
                                "%s%s%s: a name must have from 1 to %d bytes, the limit of a name",
                                text_or(request->notes.origin, ""),
                                request->notes.origin ? ": " : "", name->key, LIMIT_NAME_BYTES);
    }
    return NULL;
}

uint64_t vet_digest(const struct request *request, struct arena *arena)
{
    struct request same = *request;
    same.duration_from = NULL;
    same.revision = 0;
    same.unchecked = (struct strings){0};
    same.workloads = (struct workload_refs){0};
    /* These follow from the cluster's quotas, and from which of its objects exist by now. */
    same.debits = (struct debits){0};
    same.local_queue = same.cluster_queue = NULL;
    if (request->cluster_queue) {
        same.roles.items =
            arena_copy(arena, same.roles.items, same.roles.count * sizeof(struct role));
        LIST_EACH(role, &same.roles)
            role->flavors = (struct flavor_groups){0};
    }
    LIST_EACH(workload, &request->workloads)
        *LIST_PUSH(arena, &same.workloads) =
            (struct workload_ref){workload->namespace, workload->kind, workload->name, NULL};
    if (request->notes.unmounted)
        same.roles = (struct roles){0};
    return (codec_hash(&schema_request, &same) ^ request->notes.unmounted) | 1;
}

#define DENY(vetting, reason_code, reason_key, ...)                                                \
    (*(vetting)->refusal = refusal_of((vetting)->session->scratch,                                 \
                                      (struct reason){.code = (reason_code), .key = (reason_key)}, \
                                      arena_format((vetting)->session->scratch, __VA_ARGS__)),     \
     false)

/* A manifest names its relatives as it does itself: without the namespace. */
static const char *resolve(struct vetting *vetting, const char *name)
{
    struct session *session = vetting->session;
    const struct workload_refs *workloads = &vetting->group->request.workloads;
    if (workloads->count == 0 || strchr(name, '/'))
        return name;
    const char *full = arena_format(session->scratch, "%s/%s", workloads->items[0].namespace, name);
    bool known = text_equal(full, vetting->group->name) || ledger_group_id(session->ledger, full) ||
                 ledger_ending(session->ledger, full, session->scratch);
    return known ? full : name;
}

/* A running group that has outlived its parent may go on naming it. */
static bool stays_orphan(struct vetting *vetting, uint64_t replaced)
{
    struct session *session = vetting->session;
    struct group *group = vetting->group;
    const struct group *old =
        replaced ? ledger_group(session->ledger, replaced, session->scratch) : NULL;
    if (!old || !text_equal(old->request.parent, group->request.parent))
        return false;
    group->ancestor = old->ancestor;
    group->request.user = text_or(group->request.user, old->request.user);
    return true;
}

static bool vet_parent(struct vetting *vetting, uint64_t replaced)
{
    struct session *session = vetting->session;
    struct group *group = vetting->group;
    struct request *request = &group->request;
    request->parent = resolve(vetting, request->parent);
    if (text_equal(request->parent, group->name))
        return DENY(vetting, REASON_CYCLE, request->parent, "%s cannot be its own parent",
                    request->parent);
    uint64_t id = ledger_group_id(session->ledger, request->parent);
    if (!id && stays_orphan(vetting, replaced))
        return true;
    if (!id)
        return DENY(vetting, REASON_UNKNOWN_PARENT, request->parent,
                    "the state has no group %s to be its parent", request->parent);
    const struct group *parent = ledger_listed_group(session->ledger, id, session->scratch);
    const char *excess = parent->request.children ? cover_excess(session, parent, group) : NULL;
    if (excess)
        return DENY(vetting, REASON_CHILD_TOO_LARGE, excess,
                    "it needs more than the child that %s declared: %s", parent->name, excess);
    group->parent = id;
    group->goes_first = parent->status == GROUP_ALLOCATED;
    request->user = text_or(request->user, parent->request.user);
    return true;
}

static void add_once(struct map *seen, struct strings *names, const char *name, struct arena *arena)
{
    void **slot = map_slot_string(seen, arena, name);
    if (!*slot)
        *LIST_PUSH(arena, names) = name;
    *slot = seen;
}

/* The names that cannot end before this group has: its own, its ancestors', those of the groups
 * that wait for any of them, and of those groups' ancestors. */
static struct map held_up_by(struct vetting *vetting)
{
    struct session *session = vetting->session;
    struct map seen = {0};
    struct strings names = {0};
    if (vetting->group->name)
        add_once(&seen, &names, vetting->group->name, session->scratch);
    if (vetting->group->parent)
        add_once(&seen, &names, vetting->group->request.parent, session->scratch);
    for (uint32_t i = 0; i < names.count; i++) {
        uint64_t id = ledger_group_id(session->ledger, names.items[i]);
        const struct group *group = id ? ledger_group(session->ledger, id, session->scratch) : NULL;
        if (group && group->parent)
            add_once(&seen, &names, group->request.parent, session->scratch);
        struct ids dependants =
            ledger_dependants(session->ledger, names.items[i], session->scratch);
        LIST_EACH(dependant, &dependants)
            add_once(&seen, &names,
                     ledger_listed_group(session->ledger, *dependant, session->scratch)->name,
                     session->scratch);
    }
    return seen;
}

static bool vet_dependency(struct vetting *vetting, const struct map *held_up, const char *name,
                           struct strings *awaited)
{
    struct session *session = vetting->session;
    if (map_find_string(held_up, name))
        return DENY(vetting, REASON_CYCLE, name,
                    "it would wait for %s, which cannot end before it does", name);
    if (!ledger_group_id(session->ledger, name)) {
        const struct ending *ending = ledger_ending(session->ledger, name, session->scratch);
        if (!ending)
            return DENY(vetting, REASON_UNKNOWN_DEPENDENCY, name,
                        "neither the state nor its history has a group %s", name);
        if (ending->outcome == OUTCOME_COMPLETED)
            return true;
        if (ending->outcome != OUTCOME_UNKNOWN)
            return DENY(vetting, REASON_DEPENDENCY, name, "it depends on %s, whose outcome is %s",
                        name, outcome_name(ending->outcome));
    }
    *LIST_PUSH(session->scratch, awaited) = name;
    return true;
}

/* Only a group that takes another's place can have descendants already. */
static bool vet_ancestry(struct vetting *vetting, uint64_t replaced)
{
    struct session *session = vetting->session;
    const struct group *group = vetting->group;
    for (const struct group *above = group; above && above->parent;
         above = ledger_group(session->ledger, above->parent, session->scratch))
        if (above->parent == replaced)
            return DENY(vetting, REASON_CYCLE, group->request.parent,
                        "its parent %s is its own descendant", group->request.parent);
    return true;
}

bool vet_group(struct session *session, struct group *group, uint64_t replaced,
               struct strings *awaited, struct refusal *refusal)
{
    struct vetting vetting = {session, group, refusal};
    struct attempt arrival = {.session = session, .group = group};
    if (group->request.notes.denial) {
        *refusal = *group->request.notes.denial;
        return false;
    }
    if (gates_ask(GATE_ARRIVAL, &arrival, VERDICT_STARTS) != VERDICT_STARTS) {
        *refusal = arrival.refusal;
        return false;
    }
    if ((group->request.parent && !vet_parent(&vetting, replaced)) ||
        (replaced && !vet_ancestry(&vetting, replaced)))
        return false;
    const char *leader = group->request.notes.follows;
    if (leader && ledger_group_id(session->ledger, leader)) {
        group->request.after.capacity = 0; /* the list is the caller's */
        *LIST_PUSH(session->scratch, &group->request.after) = leader;
    }
    if (group->request.after.count == 0)
        return true;
    struct map held_up = held_up_by(&vetting);
    LIST_EACH(name, &group->request.after)
        if (!vet_dependency(&vetting, &held_up, resolve(&vetting, *name), awaited))
            return false;
    return true;
}

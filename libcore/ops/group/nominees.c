#include "ops/group/nominees.h"

static uint64_t pod_key(const char *namespace, const char *name)
{
    return hash_string(name, hash_string(namespace, 0));
}

void nominees_learn(struct session *session, const struct seen_pods *pods)
{
    struct arena_mark mark = arena_mark(session->scratch);
    struct facts facts = ledger_facts_of_kind(session->ledger, FACT_NOMINATED, session->scratch);
    struct map stored = {0};
    LIST_EACH(fact, &facts)
        *map_slot(&stored, session->scratch, pod_key(fact->namespace, fact->name)) = fact;
    LIST_EACH(item, pods) {
        const struct pod *pod = &(*item)->pod;
        struct fact fact = {FACT_NOMINATED, pod->workload.namespace, .name = pod->name};
        if ((*item)->nominee) {
            struct nominee nominee = *(*item)->nominee;
            nominee.workload = pod->workload;
            fact.nominee = &nominee;
            ledger_put_fact(session->ledger, &fact);
        } else if (stored.count && map_find(&stored, pod_key(fact.namespace, fact.name))) {
            ledger_delete_fact(session->ledger, &fact);
        }
    }
    session->nominees = NOMINEES_UNKNOWN;
    arena_rewind(session->scratch, mark);
}

/* What of a request decides which nominees it must leave room for. */
struct asker {
    const struct request *request;
    int64_t priority;
    struct map own; /* its pods by pod_key() if it lists them, and otherwise its workloads */
};

static struct asker asker_of(const struct request *request, struct arena *arena)
{
    const struct members *members = &request->notes.members;
    struct asker asker = {request, members->count ? INT64_MAX : request->priority, {0}};
    LIST_EACH(member, members) {
        *map_slot(&asker.own, arena, pod_key(member->namespace, member->name)) = member;
        asker.priority = number_min(asker.priority, member->priority);
    }
    if (members->count == 0)
        LIST_EACH(workload, &request->workloads)
            *map_slot(&asker.own, arena, workload_hash(workload)) = workload;
    return asker;
}

static bool yields_to(const struct asker *asker, const struct fact *fact)
{
    uint64_t key = asker->request->notes.members.count ? pod_key(fact->namespace, fact->name)
                                                       : workload_hash(&fact->nominee->workload);
    return fact->nominee->priority >= asker->priority && !map_find(&asker->own, key);
}

/* The empty places of the groups that nominees are of, less those that nominees have taken. */
static struct group *group_with_places(struct session *session, struct map *groups, uint64_t id)
{
    void **slot = map_slot(groups, session->scratch, id);
    if (!*slot)
        *slot = ledger_listed_group(session->ledger, id, session->scratch);
    return *slot;
}

/* Its room is counted already if its group holds a place for it there, or has bound it. */
static bool is_held(struct session *session, struct map *groups, const struct fact *fact,
                    uint32_t node)
{
    const struct nominee *nominee = fact->nominee;
    struct ids ids = ledger_groups_of(session->ledger, &nominee->workload, session->scratch);
    LIST_EACH(id, &ids) {
        struct group *group = group_with_places(session, groups, *id);
        LIST_EACH(binding, &group->bindings)
            if (text_equal(binding->pod, fact->name))
                return true;
        if (group->status != GROUP_ALLOCATED || group->bindings.count)
            continue;
        LIST_EACH(hold, &group->holds) {
            if (hold->node == node && !hold->bound && hold->count &&
                amounts_equal(&hold->each, &nominee->amounts)) {
                hold->count--;
                return true;
            }
        }
    }
    return false;
}

static bool selects(const struct peer_terms *terms, const struct traits *traits)
{
    LIST_EACH(term, terms)
        if (!term->matches_nothing && selector_matches(&term->selector, &traits->labels, NULL))
            return true;
    return false;
}

/* Whether the request would gain by the pod, in its affinity or its spread, and not lose. */
static bool helps(const struct traits *traits, const struct request *request)
{
    bool gains = false;
    LIST_EACH(role, &request->roles) {
        if (role->traits && selects(&role->traits->repels, traits))
            return false;
        gains |= selects(&role->attracts, traits);
        LIST_EACH(spread, &role->spreads)
            gains |= selects(&(struct peer_terms){&spread->term, 1, 0}, traits);
    }
    return gains;
}

/* A nominee may never arrive, so nothing may count on it, and it is not on the idle cluster. */
static const struct traits *traits_for(const struct request *request, const struct traits *own,
                                       struct arena *arena)
{
    struct traits *traits = arena_copy(arena, own, sizeof *own);
    traits->permanent = false;
    if (helps(own, request))
        traits->labels = (struct labels){0};
    traits_seal(traits);
    return traits;
}

/* A nominee whose room nothing else holds. */
struct claimant {
    const struct fact *fact;
    struct pod pod;
};

struct claimants {
    LIST_OF(struct claimant);
    int64_t lowest; /* of their priorities */
};

static struct claimants claimants_of(struct session *session, const struct request *request,
                                     const struct facts *facts)
{
    struct index *index = ledger_index(session->ledger);
    struct asker asker = asker_of(request, session->scratch);
    struct claimants claimants = {.lowest = INT64_MAX};
    struct map groups = {0};
    LIST_EACH(fact, facts) {
        uint32_t node = fact->nominee ? filter_node_id(index, fact->nominee->node) : 0;
        if (!node || !yields_to(&asker, fact) || is_held(session, &groups, fact, node))
            continue;
        struct pod pod = {.node = node, .amounts = fact->nominee->amounts};
        pod.traits = traits_for(request, fact->nominee->traits, session->scratch);
        *LIST_PUSH(session->scratch, &claimants) = (struct claimant){fact, pod};
        claimants.lowest = number_min(claimants.lowest, fact->nominee->priority);
    }
    return claimants;
}

static struct facts nominations(struct session *session)
{
    if (!index_survey(ledger_index(session->ledger))->can.runs_pods)
        return (struct facts){0};
    return ledger_facts_of_kind(session->ledger, FACT_NOMINATED, session->scratch);
}

void nominees_stand(struct whatif *whatif)
{
    struct session *session = whatif->session;
    struct facts facts = nominations(session);
    if (facts.count == 0)
        return;
    struct claimants all = claimants_of(session, &(struct request){.priority = INT64_MIN}, &facts);
    LIST_EACH(claimant, &all)
        whatif_take_pod(whatif, &claimant->pod);
    session->standing = arena_copy(session->scratch, &all, sizeof all);
}

void nominees_mark_nodes(struct session *session, uint64_t *nodes)
{
    for (uint32_t i = 0; session->standing && i < session->standing->count; i++)
        bitmap_set(nodes, index_position(ledger_index(session->ledger),
                                         session->standing->items[i].pod.node));
}

/* Takes back what those that stand do not claim against this request. */
static void adjust(struct whatif *whatif, const struct request *request)
{
    struct session *session = whatif->session;
    struct asker asker = asker_of(request, session->scratch);
    bool may_gain = false;
    LIST_EACH(role, &request->roles)
        may_gain |= role->attracts.count + role->spreads.count > 0;
    if (!may_gain && asker.own.count == 0 && asker.priority <= session->standing->lowest)
        return;
    LIST_EACH(claimant, session->standing) {
        struct pod pod = claimant->pod;
        bool yields = yields_to(&asker, claimant->fact);
        if (yields && !(may_gain && helps(pod.traits, request)))
            continue;
        whatif_free_pod(whatif, &pod);
        pod.traits = traits_for(request, pod.traits, session->scratch);
        if (yields)
            whatif_take_pod(whatif, &pod);
    }
}

struct whatif nominees_begin(struct session *session, const struct request *request)
{
    if (session->nominees != NOMINEES_UNKNOWN)
        return (struct whatif){0};
    struct facts facts = session->standing ? (struct facts){0} : nominations(session);
    if (facts.count == 0 && !session->standing) {
        session->nominees = NOMINEES_NONE;
        return (struct whatif){0};
    }
    struct whatif whatif = whatif_begin(session);
    session->nominees = NOMINEES_COUNTED;
    if (session->standing)
        adjust(&whatif, request);
    struct claimants claimants = claimants_of(session, request, &facts);
    LIST_EACH(claimant, &claimants)
        whatif_take_pod(&whatif, &claimant->pod);
    return whatif;
}

void nominees_end(struct whatif *whatif)
{
    if (!whatif->session)
        return;
    whatif_undo(whatif);
    whatif->session->nominees = NOMINEES_UNKNOWN;
}

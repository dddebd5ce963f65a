/* Assigning the pods and workload objects of a snapshot to groups. */
#include "ops/reconcile/observation.h"

struct gathering {
    struct ledger *ledger;
    struct arena *arena;
    const struct namesakes *namesakes;
    struct observations result;
    struct map by_workload; /* to lists: a workload may have a group for each of several gangs */
    struct map by_pair;     /* of workload and gang */
    struct map remembered; /* by `remembered_key`: the uids, or "", in the groups that list a pod */
    struct map by_gang;
    struct map by_name;
    struct map strays;
    /* Without these, two lookups for each pod could find nothing. */
    bool has_unclaimed;
    bool has_bare_pods; /* in `by_workload` */
};

/* Of namespace/name, without spelling it out. `namespace` is NULL for a name that has none. */
static uint64_t parts_key(const char *namespace, const char *name)
{
    return hash_string(name, namespace ? hash_string(namespace, 0) : 0);
}

static uint64_t name_key(const char *name)
{
    const char *slash = strchr(name, '/');
    if (!slash)
        return parts_key(NULL, name);
    return hash_string(slash + 1, hash_bytes(name, (size_t)(slash - name), 0));
}

static const char *without_namespace(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash ? slash + 1 : name;
}

static const char *namespace_of(const char *name, struct arena *arena)
{
    const char *slash = name ? strchr(name, '/') : NULL;
    return slash ? arena_substring(arena, name, (size_t)(slash - name)) : NULL;
}

static void add_once(struct map *map, struct arena *arena, uint64_t key,
                     struct observation *observation)
{
    void **slot = map_slot(map, arena, key);
    if (!*slot)
        *slot = observation;
}

static void file_by_workload(struct gathering *gathering, struct observation *observation,
                             const struct workload_ref *workload)
{
    struct arena *arena = gathering->arena;
    uint64_t key = workload_hash(workload);
    void **slot = map_slot(&gathering->by_workload, arena, key);
    struct observation_list *list = slot_value(slot, arena, sizeof *list);
    if (list->count == 0 || list->items[list->count - 1] != observation)
        *LIST_PUSH(arena, list) = observation;
    gathering->has_bare_pods |= workload_is_bare_pod(workload);
    if (observation->gang)
        add_once(&gathering->by_pair, arena, hash_string(observation->gang, key), observation);
}

static void file_by_gang(struct gathering *gathering, struct observation *observation,
                         const char *gang)
{
    observation->gang = gang;
    if (gang)
        add_once(&gathering->by_gang, gathering->arena, name_key(gang), observation);
}

static struct observation *add_group(struct gathering *gathering, uint64_t id, const char *name)
{
    struct observation *observation = ARENA_NEW(gathering->arena, struct observation, 1);
    observation->id = id;
    observation->name = name;
    *LIST_PUSH(gathering->arena, &gathering->result.groups) = observation;
    add_once(&gathering->by_name, gathering->arena, name_key(name), observation);
    return observation;
}

static uint64_t remembered_key(const struct observation *observation,
                               const struct workload_ref *workload)
{
    return hash_number(observation->id) ^ workload_hash(workload);
}

static void add_stored_group(struct gathering *gathering, const struct group *group)
{
    struct arena *arena = gathering->arena;
    const struct request *request = &group->request;
    struct observation *observation =
        add_group(gathering, group->id, arena_string(arena, group->name));
    observation->unclaimed = request->workloads.count == 0 && !request->gang;
    gathering->has_unclaimed |= observation->unclaimed;
    observation->namespace = request->workloads.count > 0
                                 ? arena_string(arena, request->workloads.items[0].namespace)
                                 : namespace_of(text_or(request->gang, group->name), arena);
    file_by_gang(gathering, observation, arena_string(arena, request->gang));
    observation->is_one_pod = !request->gang && workloads_are_one_pod(&request->workloads);
    bool lists_pod = false;
    LIST_EACH(workload, &request->workloads) {
        if (!lists_pod || !observation->is_one_pod)
            file_by_workload(gathering, observation, workload);
        lists_pod |= workload_is_bare_pod(workload);
    }
    if (lists_pod)
        LIST_EACH(workload, &request->workloads)
            *map_slot(&gathering->remembered, arena, remembered_key(observation, workload)) =
                (void *)arena_string(arena, text_or(workload->uid, ""));
}

/* From now on the group answers to this workload and gang, and no longer to its name. */
static struct observation *claim(struct gathering *gathering, struct observation *observation,
                                 const struct workload_ref *workload, const char *gang)
{
    observation->unclaimed = false;
    observation->namespace = workload->namespace;
    if (!observation->gang)
        file_by_gang(gathering, observation, gang);
    observation->gang_seen |= gang != NULL;
    file_by_workload(gathering, observation, workload);
    return observation;
}

static struct observation *find_by_pair(struct gathering *gathering,
                                        const struct ancestry *ancestry, const char *gang)
{
    for (uint32_t i = 0; gang && i < ancestry->count; i++) {
        uint64_t key = hash_string(gang, workload_hash(&ancestry->refs[i]));
        struct observation *observation = map_find(&gathering->by_pair, key);
        if (observation) {
            observation->gang_seen = true;
            return observation;
        }
    }
    return NULL;
}

static bool has_group_of_owner(const struct gathering *gathering, const struct ancestry *ancestry)
{
    for (uint32_t i = 1; i < ancestry->count; i++)
        if (map_find(&gathering->by_workload, workload_hash(&ancestry->refs[i])))
            return true;
    return false;
}

/* A pod's name is free for any other once the pod has gone. Another that bears it stands in for it
 * only if it comes from the same owner or, in a group that is no gang, has none either. A pod that
 * was bound alone is not followed by one whose owner has been placed as a whole. */
static bool is_stranger(const struct gathering *gathering, const struct observation *observation,
                        const struct ancestry *ancestry)
{
    const struct workload_ref *pod = &ancestry->refs[0];
    const char *uid = map_find(&gathering->remembered, remembered_key(observation, pod));
    bool has_uids = uid && *uid && pod->uid;
    if (has_uids ? text_equal(uid, pod->uid) : !observation->gang && !observation->is_one_pod)
        return false;
    if (workload_is_bare_pod(&ancestry->refs[ancestry->count - 1]))
        return observation->is_one_pod || (has_uids && observation->gang);
    if (observation->is_one_pod && has_group_of_owner(gathering, ancestry))
        return true;
    for (uint32_t i = 1; i < ancestry->count; i++)
        if (map_find(&gathering->remembered, remembered_key(observation, &ancestry->refs[i])))
            return false;
    return true;
}

static struct observation *find_by_workload(const struct gathering *gathering,
                                            const struct ancestry *ancestry)
{
    for (uint32_t i = 0; i < ancestry->count; i++) {
        bool by_pod_name = workload_is_bare_pod(&ancestry->refs[i]);
        if (by_pod_name && !gathering->has_bare_pods)
            continue;
        const struct observation_list *list =
            map_find(&gathering->by_workload, workload_hash(&ancestry->refs[i]));
        for (uint32_t j = 0; list && j < list->count; j++)
            if (!by_pod_name || !is_stranger(gathering, list->items[j], ancestry))
                return list->items[j];
    }
    /* A namesake's pods are known even without the labels of the outer workload's operator. */
    LIST_EACH(namesake, gathering->namesakes) {
        struct workload_ref outer = ancestry->refs[ancestry->count - 1];
        if (!text_equal(outer.kind, namesake->inner))
            continue;
        outer.kind = namesake->outer;
        const struct observation_list *list =
            map_find(&gathering->by_workload, workload_hash(&outer));
        if (list)
            return list->items[0];
    }
    return NULL;
}

static struct observation *find_by_gang(struct gathering *gathering,
                                        const struct workload_ref *workload, const char *gang)
{
    uint64_t key = name_key(gang);
    struct observation *observation = map_find(&gathering->by_gang, key);
    if (observation)
        return claim(gathering, observation, workload, gang);
    observation = map_find(&gathering->by_name, key);
    if (observation && observation->unclaimed)
        return claim(gathering, observation, workload, gang);
    observation = map_find(&gathering->by_name, parts_key(NULL, without_namespace(gang)));
    return observation && observation->unclaimed ? claim(gathering, observation, workload, gang)
                                                 : NULL;
}

static struct observation *find_by_name(struct gathering *gathering,
                                        const struct workload_ref *workload)
{
    if (!gathering->has_unclaimed)
        return NULL;
    struct observation *observation =
        map_find(&gathering->by_name, parts_key(workload->namespace, workload->name));
    if (!observation || !observation->unclaimed)
        observation = map_find(&gathering->by_name, parts_key(NULL, workload->name));
    return observation && observation->unclaimed ? claim(gathering, observation, workload, NULL)
                                                 : NULL;
}

static struct observation *find_loosely(struct gathering *gathering,
                                        const struct ancestry *ancestry, const char *gang)
{
    const struct workload_ref *workload = &ancestry->refs[ancestry->count - 1];
    struct observation *owning = find_by_workload(gathering, ancestry);
    if (owning && !(gang && owning->gang))
        return owning;
    struct observation *observation = gang ? find_by_gang(gathering, workload, gang) : NULL;
    if (observation)
        return observation;
    /* Where no pod of a workload has the gang that its manifest gave, something renamed it.
     * Where some have, this is a further gang. */
    if (owning && !owning->gang_seen && !workload_is_bare_pod(workload))
        return owning;
    return find_by_name(gathering, workload);
}

/* NULL if every name is taken, so that the group is called by its id. */
static const char *free_name(const struct gathering *gathering, const struct seen_pod *seen)
{
    const char *plain = usual_group_name(&seen->pod.workload, seen->gang, gathering->arena);
    if (!map_find(&gathering->by_name, name_key(plain)))
        return plain;
    const char *name = name_with_kind(plain, seen->pod.workload.kind, gathering->arena);
    bool usable =
        strlen(name) <= LIMIT_NAME_BYTES && !map_find(&gathering->by_name, name_key(name));
    return usable ? name : NULL;
}

static struct observation *adopt_pod(struct gathering *gathering, const struct seen_pod *seen)
{
    struct group group = {.request.group = free_name(gathering, seen)};
    group.name = group.request.group;
    ledger_name_group(gathering->ledger, &group, gathering->arena);
    struct observation *observation = add_group(gathering, group.id, group.name);
    observation->adopted = true;
    return claim(gathering, observation, &seen->pod.workload, seen->gang);
}

static struct observation *stray_of(struct gathering *gathering,
                                    const struct workload_ref *workload, const char *gang)
{
    uint64_t key = gang ? name_key(gang) : parts_key(workload->namespace, workload->name);
    void **slot = map_slot(&gathering->strays, gathering->arena, key);
    if (!*slot) {
        struct observation *stray = ARENA_NEW(gathering->arena, struct observation, 1);
        stray->name = usual_group_name(workload, gang, gathering->arena);
        stray->namespace = workload->namespace;
        *LIST_PUSH(gathering->arena, &gathering->result.strays) = stray;
        *slot = stray;
    }
    return *slot;
}

/* Exact matches come first, since they tell a renamed gang from a further one. Live pods come
 * before the others, which may belong to a group that one of them begins. */
enum round {
    ROUND_EXACT,
    ROUND_LIVE,
    ROUND_REST,
};

static struct observation *assign_pod(struct gathering *gathering, const struct seen_pod *seen,
                                      enum round round, bool adopt)
{
    if (round == ROUND_EXACT ? !seen->gang : pod_is_live(seen) != (round == ROUND_LIVE))
        return NULL;
    struct observation *observation = NULL;
    if (gathering->result.groups.count > 0) {
        struct ancestry ancestry = pod_ancestry(seen);
        observation = find_by_pair(gathering, &ancestry, seen->gang);
        if (!observation && round != ROUND_EXACT)
            observation = find_loosely(gathering, &ancestry, seen->gang);
    }
    if (!observation && adopt && round == ROUND_LIVE && seen->adoptable)
        return adopt_pod(gathering, seen);
    return observation;
}

static void assign_pods(struct gathering *gathering, const struct seen_pods *pods, bool adopt)
{
    struct arena *arena = gathering->arena;
    struct observation **of_pod = ARENA_NEW(arena, struct observation *, pods->count);
    for (enum round round = ROUND_EXACT; round <= ROUND_REST; round++)
        for (uint32_t i = 0; i < pods->count; i++)
            if (!of_pod[i])
                of_pod[i] = assign_pod(gathering, pods->items[i], round, adopt);

    for (uint32_t i = 0; i < pods->count; i++) {
        struct seen_pod *seen = pods->items[i];
        struct observation *observation = of_pod[i];
        if (!observation && pod_is_bare(seen) && (seen->gang || pod_is_finished(seen)))
            observation = stray_of(gathering, &seen->pod.workload, seen->gang);
        if (observation && observation->pods.count == 0)
            observation->pods = (struct seen_pods){&pods->items[i], 1, 0};
        else if (observation)
            *LIST_PUSH(arena, &observation->pods) = seen;
    }
    gathering->result.of_pod = of_pod;
}

static void assign_workload(struct gathering *gathering, const struct seen_workload *workload)
{
    struct arena *arena = gathering->arena;
    uint64_t key = workload_hash(&workload->ref);
    const struct observation_list *groups = map_find(&gathering->by_workload, key);
    if (groups) {
        LIST_EACH(observation, groups)
            *LIST_PUSH(arena, &(*observation)->workloads) = workload;
        return;
    }
    struct ancestry ancestry = {{workload->ref}, 1};
    struct observation *observation = find_loosely(gathering, &ancestry, workload->gang);
    if (!observation && (workload->gang || workload_is_finished(workload)))
        observation = stray_of(gathering, &workload->ref, workload->gang);
    if (observation)
        *LIST_PUSH(arena, &observation->workloads) = workload;
}

struct observations observations_gather(struct ledger *ledger, const struct snapshot *snapshot,
                                        const struct seen_pods *pods, bool adopt,
                                        struct arena *arena, struct arena *scratch)
{
    struct gathering gathering = {
        .ledger = ledger, .arena = arena, .namesakes = &snapshot->namesakes};
    struct arena_mark mark = arena_mark(scratch);
    const struct group *group;
    for (uint64_t id = 0; (group = ledger_group_after(ledger, id, scratch));) {
        id = group->id;
        add_stored_group(&gathering, group);
        arena_rewind(scratch, mark);
    }
    assign_pods(&gathering, pods, adopt);
    LIST_EACH(workload, &snapshot->workloads)
        assign_workload(&gathering, workload);
    map_release(&gathering.by_workload, arena);
    map_release(&gathering.by_name, arena);
    return gathering.result;
}

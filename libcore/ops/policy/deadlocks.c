/* Finding families that are stuck, where nothing was declared.
 *
 * A running group with no children is assumed to end, and a service to stay. A parent ends once
 * each of its children has, and a waiting group can run once its dependencies have ended and it has
 * room beside the parents that are still there. Ending only frees, so letting end all that can
 * leaves exactly those that never will.
 */
#include "ops/policy/deadlocks.h"

#include "ops/policy/chain.h"
#include "ops/policy/limits.h"

/* Each choice of a group to cancel is the best of at most this many trials. */
enum { CANCEL_TRIALS = 32 };

struct relative {
    const struct group *group;
    struct relative *parent;
    struct {
        LIST_OF(struct relative *);
    } awaited;
    uint32_t number;
    uint64_t need;
    struct refusal refusal; /* why it cannot run, if that is for want of room */
    struct relative *set;   /* towards the first of the parents that are stuck with it */
};

struct family_progress {
    bool ended;
    uint32_t children; /* that have not ended */
};

struct deadlock_search {
    struct session *session;
    struct whatif whatif;
    struct {
        LIST_OF(struct relative *);
    } relatives;
    struct family_progress *progress;
    struct map slots;
};

static bool is_running(const struct relative *relative)
{
    return relative->group->status == GROUP_ALLOCATED;
}

static struct user_totals *slots_of(struct deadlock_search *search, const char *user,
                                    const struct queue *queue)
{
    struct arena *arena = search->session->scratch;
    void **slot =
        map_slot(&search->slots, arena, hash_string(user, queue ? hash_string(queue->name, 0) : 0));
    return slot_value(slot, arena, sizeof(struct user_totals));
}

static struct user_totals find_slots(void *context, const char *user, const struct queue *queue)
{
    return *slots_of(context, user, queue);
}

/* PLANE_IDLE, which ignores drains, stands for the cluster once all else has ended. */
static void count_running(struct deadlock_search *search, const struct relative *relative, int sign)
{
    const struct request *request = &relative->group->request;
    const struct queue *queue =
        config_queue(ledger_config(search->session->ledger), request->queue);
    for (int scope = 0; scope < 1 + (queue != NULL); scope++) {
        struct user_totals *totals = slots_of(search, request->user, scope ? queue : NULL);
        totals->running += sign;
        totals->managers += request->children ? sign : 0;
    }
    whatif_count_holds(&search->whatif, PLANE_IDLE, &relative->group->holds, sign);
}

/* The pod's amounts, less the volumes that `attached` has on its node already. */
static struct amounts amounts_beside(const struct pod *pod, struct map *attached,
                                     struct arena *lasting, struct arena *arena)
{
    if (pod->traits->mounts.count == 0)
        return pod->amounts;
    struct amounts amounts = {0};
    LIST_EACH(amount, &pod->amounts)
        *LIST_PUSH(arena, &amounts) = *amount;
    LIST_EACH(mount, &pod->traits->mounts) {
        if (!mount->volume || !mount->attaches)
            continue;
        void **known = map_slot(attached, lasting, hash_string(mount->volume, pod->node));
        *amounts_slot(&amounts, arena, mount->attaches) -= *known != NULL;
        *known = attached;
    }
    return amounts;
}

/* The pods of a parent are counted by its holds. */
static void count_services(struct deadlock_search *search, const struct map *relatives)
{
    struct arena arena = {0};
    struct arena_mark mark = arena_mark(&arena);
    struct map attached = {0};
    struct pod_walk walk;
    ledger_pods(search->session->ledger, NULL, &walk);
    for (; pod_walk_next(&walk, &arena); arena_rewind(&arena, mark)) {
        const struct pod *pod = &walk.pod;
        if (!pod->lasting || (pod->group && map_find(relatives, pod->group)))
            continue;
        struct hold hold = {.node = pod->node,
                            .count = 1,
                            .each =
                                amounts_beside(pod, &attached, search->session->scratch, &arena)};
        whatif_count_holds(&search->whatif, PLANE_IDLE, &(struct holds){&hold, 1, 0}, 1);
    }
    arena_free(&arena);
}

/* The waiting groups and the running parents. */
static void read_relatives(struct deadlock_search *search)
{
    struct session *session = search->session;
    struct arena *arena = session->scratch;
    struct map by_id = {0};
    struct arena_mark mark = arena_mark(arena);
    uint64_t id = 0;
    for (const struct group *group; (group = ledger_group_after(session->ledger, id, arena));) {
        id = group->id;
        if (group->status == GROUP_ALLOCATED &&
            ledger_children(session->ledger, id, arena).count == 0) {
            arena_rewind(arena, mark);
            continue;
        }
        struct relative *relative = ARENA_NEW(arena, struct relative, 1);
        *relative = (struct relative){.group = group,
                                      .number = search->relatives.count,
                                      .need = shape_of(&group->request) + group->policy};
        *LIST_PUSH(arena, &search->relatives) = relative;
        *map_slot(&by_id, arena, id) = relative;
        mark = arena_mark(arena);
    }
    search->progress = ARENA_NEW(arena, struct family_progress, search->relatives.count);
    LIST_EACH(each, &search->relatives) {
        struct relative *relative = *each;
        relative->parent = map_find(&by_id, relative->group->parent);
        if (relative->parent)
            search->progress[relative->parent->number].children++;
        struct strings names =
            ledger_dependencies(session->ledger, relative->group->id, UINT32_MAX, arena);
        LIST_EACH(name, &names) {
            struct relative *awaited = map_find(&by_id, ledger_group_id(session->ledger, *name));
            if (awaited)
                *LIST_PUSH(arena, &relative->awaited) = awaited;
        }
        if (is_running(relative))
            count_running(search, relative, 1);
    }
    if (search->relatives.count > 0)
        count_services(search, &by_id);
}

static struct relative *first_awaited(const struct deadlock_search *search,
                                      const struct relative *relative)
{
    LIST_EACH(awaited, &relative->awaited)
        if (!search->progress[(*awaited)->number].ended)
            return *awaited;
    return NULL;
}

/* `known` maps a need to the first relative that asked for it since anything was last freed. */
static bool can_run(struct deadlock_search *search, struct relative *relative, struct map *known)
{
    struct session *session = search->session;
    const struct request *request = &relative->group->request;
    struct reason reason;
    relative->refusal = (struct refusal){0};
    if (first_awaited(search, relative))
        return false;
    if (!limits_have_room(ledger_config(session->ledger),
                          &(struct totals_source){find_slots, search}, request->user, request, true,
                          &reason)) {
        relative->refusal = limits_refusal(&reason, request->user, session->scratch);
        return false;
    }
    const struct relative *twin = map_find(known, relative->need);
    struct scope scope = attempt_scope(session, request, relative->group->policy);
    struct refusal refusal;
    if (twin)
        relative->refusal = twin->refusal;
    else if (chain_fits(session, &scope, request, false, PLANE_IDLE, NULL, &refusal) == FIT_NO)
        relative->refusal = refusal;
    *map_slot(known, session->scratch, relative->need) = relative;
    return relative->refusal.message == NULL;
}

static void end(struct deadlock_search *search, const struct relative *relative)
{
    search->progress[relative->number].ended = true;
    if (relative->parent)
        search->progress[relative->parent->number].children--;
    if (is_running(relative))
        count_running(search, relative, -1);
}

/* Gives how many running parents are left. */
static uint32_t let_end(struct deadlock_search *search)
{
    uint32_t left = 0;
    for (bool progressed = true; progressed;) {
        struct map known = {0};
        progressed = false;
        left = 0;
        LIST_EACH(each, &search->relatives) {
            struct relative *relative = *each;
            const struct family_progress *progress = &search->progress[relative->number];
            if (progress->ended || (is_running(relative) ? progress->children > 0
                                                         : !can_run(search, relative, &known))) {
                left += !progress->ended && is_running(relative);
                continue;
            }
            end(search, relative);
            progressed = true;
            if (is_running(relative))
                known = (struct map){0};
        }
    }
    return left;
}

static bool is_stuck(const struct deadlock_search *search, const struct relative *relative)
{
    return !search->progress[relative->number].ended;
}

static struct relative *set_of(struct relative *relative)
{
    while (relative->set) {
        if (relative->set->set)
            relative->set = relative->set->set;
        relative = relative->set;
    }
    return relative;
}

static void join(struct relative *a, struct relative *b)
{
    a = set_of(a);
    b = set_of(b);
    if (a != b)
        (a->number < b->number ? b : a)->set = a->number < b->number ? a : b;
}

/* Parents are stuck together if they are kin, or if their children lack the same thing: one user's
 * slots, or one resource. */
static void form_sets(struct deadlock_search *search)
{
    struct map by_cause = {0};
    LIST_EACH(each, &search->relatives) {
        struct relative *relative = *each;
        if (!is_stuck(search, relative))
            continue;
        if (relative->parent)
            join(relative, relative->parent);
        if (first_awaited(search, relative))
            join(relative, first_awaited(search, relative));
        if (is_running(relative) || relative->refusal.reasons.count == 0)
            continue;
        const struct reason *reason = &relative->refusal.reasons.items[0];
        uint64_t cause = reason->code == REASON_LIMIT
                             ? hash_string(relative->group->request.user, 1)
                             : hash_string(reason->key, 0);
        void **first = map_slot(&by_cause, search->session->scratch, cause);
        if (*first)
            join(relative, *first);
        *first = relative;
    }
}

static void cancel_with_descendants(struct deadlock_search *search, const struct relative *ancestor)
{
    LIST_EACH(each, &search->relatives) {
        const struct relative *above = *each;
        while (above && above != ancestor)
            above = above->parent;
        if (above && is_stuck(search, *each))
            end(search, *each);
    }
}

/* How many running groups are cancelled or still stuck if this one is cancelled. */
static uint32_t cost_of_cancelling(struct deadlock_search *search, const struct relative *candidate)
{
    struct family_progress *before = search->progress;
    search->progress =
        arena_copy(search->session->scratch, before, search->relatives.count * sizeof *before);
    cancel_with_descendants(search, candidate);
    uint32_t cost = 0;
    LIST_EACH(each, &search->relatives)
        cost += is_running(*each) && !before[(*each)->number].ended && !is_stuck(search, *each);
    cost += let_end(search);
    LIST_EACH(each, &search->relatives)
        if (is_running(*each) && !before[(*each)->number].ended && !is_stuck(search, *each))
            count_running(search, *each, 1);
    search->progress = before;
    return cost;
}

/* Of equal choices the youngest goes, which has the least work to lose. */
static struct strings choose_cancellations(struct deadlock_search *search,
                                           const struct relative *set)
{
    struct strings names = {0};
    for (;;) {
        const struct relative *best = NULL;
        uint32_t least = UINT32_MAX;
        uint32_t trials = 0;
        for (uint32_t i = search->relatives.count; i > 0 && trials < CANCEL_TRIALS && least > 1;
             i--) {
            struct relative *candidate = search->relatives.items[i - 1];
            if (!is_running(candidate) || !is_stuck(search, candidate) || set_of(candidate) != set)
                continue;
            uint32_t cost = names.count < CANCEL_TRIALS ? cost_of_cancelling(search, candidate) : 0;
            trials++;
            if (cost < least) {
                least = cost;
                best = candidate;
            }
        }
        if (!best)
            return names;
        *LIST_PUSH(search->session->scratch, &names) = best->group->name;
        cancel_with_descendants(search, best);
        if (names.count < CANCEL_TRIALS)
            let_end(search);
    }
}

static void report_sets(struct deadlock_search *search)
{
    struct arena *arena = search->session->scratch;
    form_sets(search);
    struct event *events = ARENA_NEW(arena, struct event, search->relatives.count);
    /* A child tells the cause better than a bystander that lacks the same thing. */
    bool *of_child = ARENA_NEW(arena, bool, search->relatives.count);
    LIST_EACH(each, &search->relatives) {
        struct event *event = &events[set_of(*each)->number];
        if (!is_stuck(search, *each))
            continue;
        if (is_running(*each)) {
            *LIST_PUSH(arena, &event->groups) = (*each)->group->name;
        } else if ((*each)->refusal.message &&
                   (!event->refusal.message ||
                    ((*each)->parent && !of_child[set_of(*each)->number]))) {
            of_child[set_of(*each)->number] = (*each)->parent != NULL;
            event->refusal =
                (struct refusal){arena_format(arena, "%s can never start: %s", (*each)->group->name,
                                              (*each)->refusal.message),
                                 (*each)->refusal.reasons};
        }
    }
    LIST_EACH(each, &search->relatives) {
        struct event *event = &events[(*each)->number];
        if (event->groups.count == 0)
            continue;
        event->name = "deadlock";
        event->cancel = choose_cancellations(search, *each);
        report_event(search->session, event);
    }
}

static bool find_deadlocks(struct session *session, void *context, struct error *error)
{
    struct deadlock_search search = {.session = session, .whatif = whatif_begin(session)};
    (void)context;
    (void)error;
    read_relatives(&search);
    if (let_end(&search) > 0)
        report_sets(&search);
    whatif_undo(&search.whatif);
    return true;
}

bool ops_deadlocks(const struct command *command, struct error *error)
{
    return command_transact(command, ACCESS_READ, find_deadlocks, NULL, error);
}

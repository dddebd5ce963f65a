#include "ops/group/end.h"

#include "ops/group/life.h"

/* A group whose end is decided. A family may be deep, so ends are worked off a list. */
struct doom {
    uint64_t id;
    struct release release;
    const char *cause;
};

struct ripple {
    struct session *session;
    struct arena arena;
    struct {
        LIST_OF(struct doom);
    } dooms;
    bool force;
};

static void doom(struct ripple *ripple, uint64_t id, const char *reason, const char *cause)
{
    struct release release = {
        .reason = reason, .outcome = OUTCOME_CANCELLED, .force = ripple->force};
    *LIST_PUSH(&ripple->arena, &ripple->dooms) =
        (struct doom){id, release, arena_string(&ripple->arena, cause)};
}

int64_t end_forget_pods(struct session *session, const struct workload_ref *workload,
                        uint64_t group)
{
    int64_t found = 0;
    struct arena_mark mark = arena_mark(session->scratch);
    struct pod_walk walk;
    ledger_pods(session->ledger, workload, &walk);
    for (; pod_walk_next(&walk, session->scratch); arena_rewind(session->scratch, mark)) {
        if (walk.pod.group != group)
            continue;
        ledger_change_pod(session->ledger, &walk.pod, NULL);
        found++;
    }
    return found;
}

/* Gives how many of its pods go on counting. */
static int64_t see_to_pods(struct session *session, const struct group *group, bool forget)
{
    int64_t running = 0;
    LIST_EACH(hold, &group->holds)
        running += hold->bound ? hold->count : 0;
    if (!forget)
        return running;
    LIST_EACH(workload, &group->request.workloads)
        running -= end_forget_pods(session, workload, group->id);
    /* Pods are stored under their outermost workload, which may be above those of the group. */
    if (running > 0)
        end_forget_pods(session, NULL, group->id);
    return 0;
}

static void credit_parent(struct session *session, uint64_t id, enum outcome outcome)
{
    const struct group *parent = id && outcome != OUTCOME_UNKNOWN
                                     ? ledger_group(session->ledger, id, session->scratch)
                                     : NULL;
    if (!parent)
        return;
    struct group counted = *parent;
    counted.children_completed += outcome == OUTCOME_COMPLETED;
    counted.children_failed += outcome == OUTCOME_FAILED;
    counted.children_cancelled += outcome == OUTCOME_CANCELLED;
    life_change(session, parent, &counted);
}

static void see_to_descendants(struct ripple *ripple, const struct group *ended, struct ids below,
                               bool just_ended)
{
    struct session *session = ripple->session;
    uint64_t above = ended->parent ? ended->parent : ended->ancestor;
    LIST_EACH(id, &below) {
        struct arena_mark mark = arena_mark(session->scratch);
        const struct group *child =
            just_ended ? ledger_listed_group(session->ledger, *id, session->scratch) : NULL;
        if (child && child->status == GROUP_ALLOCATED) {
            struct group orphan = *child;
            orphan.parent = 0;
            /* --replace can have put a group below its own orphan. */
            orphan.ancestor = above != child->id ? above : 0;
            life_change(session, child, &orphan);
        } else {
            doom(ripple, *id, "parent", ended->name);
        }
        arena_rewind(session->scratch, mark);
    }
}

/* False if nothing waited for it. */
static bool see_to_dependants(struct ripple *ripple, const char *name, enum outcome outcome)
{
    struct session *session = ripple->session;
    struct ids dependants = ledger_dependants(session->ledger, name, session->scratch);
    LIST_EACH(id, &dependants) {
        if (outcome == OUTCOME_COMPLETED)
            life_meet_dependency(session, &(struct dependency){*id, name});
        else if (outcome != OUTCOME_UNKNOWN)
            doom(ripple, *id, "dependency", name);
    }
    return dependants.count > 0;
}

static void end_one(struct ripple *ripple, const struct group *group, const struct release *release,
                    const char *cause)
{
    struct session *session = ripple->session;
    bool ran = group->status == GROUP_ALLOCATED;
    struct ending ending = {
        .id = group->id,
        .name = group->name,
        .user = group->request.user,
        .queue = group->request.queue,
        .parent = group->request.parent,
        .parent_id = group->parent,
        .purged = release->purged,
        .reason = release->reason,
        .cause = cause,
        /* What is taken out of the queue will never have another outcome. */
        .outcome = release->outcome == OUTCOME_UNKNOWN && !ran && !release->purged
                       ? OUTCOME_CANCELLED
                       : release->outcome,
        .submitted = group->submitted,
        .start = ran ? group->start : TIME_NONE,
        .ended = session->now,
    };
    struct event event = {
        .name = release->purged ? "purged" : "cancelled",
        .group = group->name,
        .id = group->id,
        .reason = release->reason,
        .cause = cause,
        .outcome = ending.outcome != OUTCOME_UNKNOWN ? outcome_name(ending.outcome) : NULL,
        .still_running = see_to_pods(session, group, release->force),
    };
    life_remove(session, group);
    if (!name_is_in_namespace(group->name, group_namespace(group)))
        ending.namespace = group_namespace(group);
    ledger_add_ending(session->ledger, &ending);
    if (release->purged && release->reason)
        ledger_count_purge(session->ledger, release->reason);
    report_event(session, &event);
    credit_parent(session, group->parent, ending.outcome);
    bool just_ended =
        release->purged || ending.outcome == OUTCOME_COMPLETED || ending.outcome == OUTCOME_FAILED;
    see_to_descendants(ripple, group, ledger_children(session->ledger, group->id, session->scratch),
                       just_ended);
    see_to_descendants(ripple, group, ledger_orphans(session->ledger, group->id, session->scratch),
                       just_ended);
    see_to_dependants(ripple, group->name, ending.outcome);
}

static void spread(struct ripple *ripple)
{
    struct session *session = ripple->session;
    for (uint32_t i = 0; i < ripple->dooms.count; i++) {
        struct doom next = ripple->dooms.items[i];
        struct arena_mark mark = arena_mark(session->scratch);
        const struct group *group = ledger_group(session->ledger, next.id, session->scratch);
        if (group)
            end_one(ripple, group, &next.release, next.cause);
        arena_rewind(session->scratch, mark);
    }
    arena_free(&ripple->arena);
}

void end_group(struct session *session, const struct group *group, const struct release *release)
{
    struct ripple ripple = {.session = session, .force = release->force};
    end_one(&ripple, group, release, NULL);
    spread(&ripple);
}

bool end_settle(struct session *session, const char *name, enum outcome outcome)
{
    struct ending *ending = ledger_ending(session->ledger, name, session->scratch);
    if (outcome == OUTCOME_UNKNOWN || (ending && ending->outcome != OUTCOME_UNKNOWN) ||
        ledger_group_id(session->ledger, name))
        return false;
    if (ending) {
        ending->outcome = outcome;
        ledger_amend_ending(session->ledger, ending);
        credit_parent(session, ending->parent_id, outcome);
    }
    struct ripple ripple = {.session = session};
    bool settled = see_to_dependants(&ripple, name, outcome) || ending;
    if (settled)
        report_event(session, &(struct event){.name = "settled",
                                              .group = name,
                                              .id = ending ? ending->id : 0,
                                              .outcome = outcome_name(outcome)});
    spread(&ripple);
    return settled;
}

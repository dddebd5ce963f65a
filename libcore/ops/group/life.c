#include "ops/group/life.h"

#include "ops/group/first.h"

bool life_same_holds(const struct holds *a, const struct holds *b)
{
    bool same = a->count == b->count;
    for (uint32_t i = 0; same && i < a->count; i++)
        same = a->items[i].node == b->items[i].node && a->items[i].count == b->items[i].count;
    return same && codec_hash(&schema_group, &(struct group){.holds = *a}) ==
                       codec_hash(&schema_group, &(struct group){.holds = *b});
}

/* Whether the change is one that every plan has allowed for. */
static bool goes_to_plan(const struct session *session, const struct group *old,
                         const struct group *next)
{
    if (!old || old->status == GROUP_PENDING)
        return !(old && old->goes_first) && !(next && next->goes_first);
    if (old->status == GROUP_ALLOCATED)
        return !next && old->end <= session->now && old->request.workloads.count == 0;
    return next && next->status == GROUP_ALLOCATED && next->start == old->start &&
           next->end == old->end && life_same_holds(&old->holds, &next->holds);
}

/* A newcomer takes only room that no reservation claims, unless it goes first and has to wait. */
static void write_group(struct session *session, const struct group *old, const struct group *next)
{
    session->gains += !goes_to_plan(session, old, next);
    ledger_change_group(session->ledger, old, next);
    ledger_charge(session->ledger, old, next);
    bool is_plain_newcomer = !old && next && !next->goes_first;
    if (!is_plain_newcomer)
        session->reservations = (struct reservations_known){0};
}

void life_enter(struct group *draft, enum group_status status, int64_t start, struct holds holds)
{
    /* A reservation that is kept comes with its stored holds, which have no debit. */
    const struct debit *given = holds.count ? holds.items[holds.count - 1].debit : NULL;
    if (given || holds.count == 0)
        draft->debit = given;
    draft->status = status;
    draft->holds = holds;
    draft->goes_first &= status != GROUP_ALLOCATED;
    draft->parked &= status == GROUP_PENDING;
    group_begin(draft, start);
}

static void inherit_family(struct session *session, struct group *heir,
                           const struct group *replaced)
{
    heir->children_completed = replaced->children_completed;
    heir->children_failed = replaced->children_failed;
    heir->children_cancelled = replaced->children_cancelled;
    struct ids children = ledger_children(session->ledger, replaced->id, session->scratch);
    LIST_EACH(id, &children) {
        const struct group *child = ledger_listed_group(session->ledger, *id, session->scratch);
        struct group moved = *child;
        moved.parent = heir->id;
        moved.goes_first |= child->status != GROUP_ALLOCATED && heir->status == GROUP_ALLOCATED;
        write_group(session, child, &moved);
        first_for_dependencies(session, &moved);
    }
    struct ids orphans = ledger_orphans(session->ledger, replaced->id, session->scratch);
    LIST_EACH(id, &orphans) {
        const struct group *orphan = ledger_listed_group(session->ledger, *id, session->scratch);
        struct group moved = *orphan;
        moved.ancestor = heir->id;
        write_group(session, orphan, &moved);
    }
}

void life_begin(struct session *session, struct group *group, const struct strings *awaited,
                const struct group *replaced)
{
    if (!group->id)
        ledger_name_group(session->ledger, group, session->scratch);
    if (replaced && replaced->id != group->id)
        inherit_family(session, group, replaced);
    for (uint32_t i = 0; awaited && i < awaited->count; i++)
        ledger_add_dependency(session->ledger, &(struct dependency){group->id, awaited->items[i]});
    write_group(session, NULL, group);
    if (group->adopted && !replaced)
        ledger_charge_arrears(session->ledger, group);
    first_for_dependencies(session, group);
}

void life_restore(struct ledger *ledger, const struct group *group)
{
    ledger_change_group(ledger, NULL, group);
}

bool life_change(struct session *session, const struct group *old, const struct group *next)
{
    write_group(session, old, next);
    return old->status != GROUP_ALLOCATED && next->status == GROUP_ALLOCATED &&
           first_for_children(session, next->id);
}

const struct group *life_start(struct session *session, const struct group *group,
                               struct holds holds, bool *has_children)
{
    struct group *next = arena_copy(session->scratch, group, sizeof *group);
    life_enter(next, GROUP_ALLOCATED, session->now, holds);
    *has_children |= life_change(session, group, next);
    return next;
}

void life_reserve(struct session *session, const struct group *group, int64_t start,
                  struct holds holds)
{
    struct group next = *group;
    life_enter(&next, GROUP_RESERVED, start, holds);
    life_change(session, group, &next);
}

const struct group *life_unreserve(struct session *session, const struct group *group)
{
    struct group *next = arena_copy(session->scratch, group, sizeof *group);
    life_enter(next, GROUP_PENDING, TIME_NONE, (struct holds){0});
    life_change(session, group, next);
    return next;
}

void life_hold_again(struct session *session, const struct group *group, struct holds holds)
{
    struct group next = *group;
    next.holds = holds;
    life_change(session, group, &next);
}

void life_meet_dependency(struct session *session, const struct dependency *dependency)
{
    ledger_drop_dependency(session->ledger, dependency);
    session->reservations = (struct reservations_known){0};
}

void life_remove(struct session *session, const struct group *group)
{
    write_group(session, group, NULL);
}

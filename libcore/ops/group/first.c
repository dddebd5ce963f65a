#include "ops/group/first.h"

#include "ops/group/life.h"

/* Writes the change, and gives the group as it then is. */
static struct group set_first(struct session *session, const struct group *group, bool goes_first)
{
    struct group next = *group;
    next.goes_first = goes_first;
    life_change(session, group, &next);
    return next;
}

/* Returns whether the group waits and did not go first before. */
static bool grant(struct session *session, uint64_t id)
{
    struct arena_mark mark = arena_mark(session->scratch);
    const struct group *group = ledger_listed_group(session->ledger, id, session->scratch);
    bool gains = group->status != GROUP_ALLOCATED && !group->goes_first;
    if (gains)
        set_first(session, group, true);
    arena_rewind(session->scratch, mark);
    return gains;
}

void first_for_dependencies(struct session *session, const struct group *group)
{
    if (!group->goes_first || group->request.after.count == 0)
        return;
    struct ids ahead = {0};
    *LIST_PUSH(session->scratch, &ahead) = group->id;
    for (uint32_t i = 0; i < ahead.count; i++) {
        struct strings names =
            ledger_dependencies(session->ledger, ahead.items[i], UINT32_MAX, session->scratch);
        LIST_EACH(name, &names) {
            uint64_t id = ledger_group_id(session->ledger, *name);
            if (id && grant(session, id))
                *LIST_PUSH(session->scratch, &ahead) = id;
        }
    }
}

bool first_for_children(struct session *session, uint64_t parent)
{
    bool any = false;
    struct ids children = ledger_children(session->ledger, parent, session->scratch);
    LIST_EACH(id, &children) {
        struct arena_mark mark = arena_mark(session->scratch);
        const struct group *child = ledger_listed_group(session->ledger, *id, session->scratch);
        if (child->status != GROUP_ALLOCATED) {
            const struct group first = set_first(session, child, true);
            first_for_dependencies(session, &first);
            any = true;
        }
        arena_rewind(session->scratch, mark);
    }
    return any;
}

static bool has_running_parent(struct session *session, const struct group *group)
{
    const struct group *parent =
        group->parent ? ledger_group(session->ledger, group->parent, session->scratch) : NULL;
    return parent && parent->status == GROUP_ALLOCATED;
}

struct dependants {
    LIST_OF(const struct group *);
};

/* Gathers the groups that go first and wait for the name, until one has a running parent. */
static bool find_child(struct session *session, const char *name, struct dependants *passed)
{
    struct map seen = {0};
    for (uint32_t next = 0; name; next++) {
        struct ids ids = ledger_dependants(session->ledger, name, session->scratch);
        LIST_EACH(id, &ids) {
            void **slot = map_slot(&seen, session->scratch, *id);
            if (*slot)
                continue;
            *slot = id;
            const struct group *group = ledger_listed_group(session->ledger, *id, session->scratch);
            if (!group->goes_first)
                continue;
            if (has_running_parent(session, group))
                return true;
            *LIST_PUSH(session->scratch, passed) = group;
        }
        name = next < passed->count ? passed->items[next]->name : NULL;
    }
    return false;
}

bool first_is_owed(struct session *session, const char *name)
{
    return store_count(ledger_store(session->ledger), TABLE_DEPENDANTS) > 0 &&
           find_child(session, name, &(struct dependants){0});
}

bool first_lapses(struct session *session, const struct group *group)
{
    struct dependants passed = {0};
    if (!group->goes_first || has_running_parent(session, group) ||
        find_child(session, group->name, &passed))
        return false;
    *LIST_PUSH(session->scratch, &passed) = group;
    LIST_EACH(stale, &passed)
        set_first(session, *stale, false);
    return true;
}

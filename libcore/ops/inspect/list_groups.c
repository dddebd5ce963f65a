/* Listing groups: by id, or as families.
 *
 * A family may be wide or deep without bound, so the tree is linked in one pass and walked with
 * no recursion.
 */
#include "ops/inspect/list.h"

#include <inttypes.h>

/* How much of its deadline start-up has taken so far, as far as snapshots have shown. */
static int64_t startup_spent(const struct session *session, const struct group *group)
{
    if (group->ready != TIME_NONE)
        return group_waited(group);
    if (group->status != GROUP_ALLOCATED || group->clock_start == TIME_NONE)
        return 0;
    return ledger_counters(session->ledger)->snapshot_time - group->clock_start;
}

static void warn_of_startup(const struct session *session, const struct group *group)
{
    int64_t deadline = group->request.duration;
    int64_t spent = startup_spent(session, group);
    if (deadline == 0 || spent <= deadline / 2)
        return;
#define SPENT "%s: start-up has used more than half of the deadline: %" PRId64 " s of %" PRId64 " s"
    if (group->ready == TIME_NONE)
        report_warning(session, SPENT ", and not all members are up", group->name, spent, deadline);
    else
        report_warning(session, SPENT "; suggested_deadline is %" PRId64, group->name, spent,
                       deadline, group_suggested_deadline(group));
}

void list_groups(struct session *session, const struct lister *lister)
{
    struct arena_mark mark = arena_mark(session->scratch);
    const struct group *group;
    for (uint64_t id = 0; (group = ledger_group_after(session->ledger, id, session->scratch));) {
        lister->group(lister->context, session->ledger, group, NULL);
        warn_of_startup(session, group);
        id = group->id;
        arena_rewind(session->scratch, mark);
    }
}

struct tree_group {
    uint64_t id;
    uint64_t parent_id;
    bool running;
    bool listed;
    struct brood brood;
    struct tree_group *parent;
    struct tree_group *first_child;
    struct tree_group *next_sibling;
};

struct relatives {
    LIST_OF(struct tree_group);
};

static struct relatives read_relatives(const struct session *session)
{
    struct relatives all = {0};
    for (uint64_t id = 0;;) {
        struct arena_mark mark = arena_mark(session->scratch);
        const struct group *group = ledger_group_after(session->ledger, id, session->scratch);
        if (!group)
            return all;
        struct tree_group relative = {
            .id = group->id,
            .parent_id = group->parent,
            .running = group->status == GROUP_ALLOCATED,
            .brood = {.completed = group->children_completed,
                      .failed = group->children_failed,
                      .cancelled = group->children_cancelled},
        };
        id = group->id;
        arena_rewind(session->scratch, mark);
        *LIST_PUSH(session->scratch, &all) = relative;
    }
}

static void link_relatives(const struct relatives *all, struct arena *arena)
{
    struct map by_id = {0};
    LIST_EACH(relative, all)
        *map_slot(&by_id, arena, relative->id) = relative;
    /* Backwards, so that siblings end up in the order of their ids. */
    for (uint32_t i = all->count; i-- > 0;) {
        struct tree_group *child = &all->items[i];
        struct tree_group *parent = map_find(&by_id, child->parent_id);
        if (!parent)
            continue;
        child->parent = parent;
        child->next_sibling = parent->first_child;
        parent->first_child = child;
        parent->brood.running += child->running;
        parent->brood.pending += !child->running;
    }
}

static void list_relative(struct session *session, const struct lister *lister,
                          struct tree_group *relative, uint32_t depth)
{
    struct arena_mark mark = arena_mark(session->scratch);
    const struct group *group = ledger_group(session->ledger, relative->id, session->scratch);
    const struct brood *brood = &relative->brood;
    bool is_parent = relative->first_child || group->request.children || brood->completed ||
                     brood->failed || brood->cancelled;
    lister->group(lister->context, session->ledger, group,
                  &(struct tree_place){depth, is_parent ? brood : NULL});
    warn_of_startup(session, group);
    relative->listed = true;
    arena_rewind(session->scratch, mark);
}

static void list_family(struct session *session, const struct lister *lister,
                        struct tree_group *root)
{
    uint32_t depth = 0;
    for (struct tree_group *at = root;;) {
        list_relative(session, lister, at, depth);
        if (at->first_child) {
            at = at->first_child;
            depth++;
            continue;
        }
        for (; at != root && !at->next_sibling; depth--)
            at = at->parent;
        if (at == root)
            return;
        at = at->next_sibling;
    }
}

void list_tree(struct session *session, const struct lister *lister)
{
    struct relatives all = read_relatives(session);
    link_relatives(&all, session->scratch);
    LIST_EACH(relative, &all)
        if (!relative->parent)
            list_family(session, lister, relative);
    LIST_EACH(relative, &all)
        if (!relative->listed)
            store_damaged(ledger_store(session->ledger), "a group is its own ancestor");
}

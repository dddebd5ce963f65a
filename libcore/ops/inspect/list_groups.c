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

struct group_listing {
    struct session *session;
    const struct lister *lister;
    const uint64_t *nodes; /* NULL without a selector */
    struct backlogs backlogs;
};

static struct group_listing open_listing(struct session *session, const struct lister *lister)
{
    struct group_listing listing = {session, lister, NULL, backlogs_gather(session)};
    if (lister->terms.selector.parts.count > 0)
        listing.nodes = list_selected_nodes(session, &lister->terms);
    return listing;
}

static bool holds_any(struct index *index, const struct group *group, const uint64_t *nodes)
{
    LIST_EACH(hold, &group->holds) {
        uint32_t position = index_position(index, hold->node);
        if (position < index_survey(index)->nodes && bitmap_test(nodes, position))
            return true;
    }
    return false;
}

static bool is_wanted(const struct group_listing *listing, const struct group *group)
{
    return list_wants_group(&listing->lister->terms, group) &&
           (!listing->nodes ||
            holds_any(ledger_index(listing->session->ledger), group, listing->nodes));
}

static void list_group(const struct group_listing *listing, const struct group *group,
                       const struct tree_place *branch)
{
    const struct backlog *backlog = map_find(&listing->backlogs.by_group, group->id);
    listing->lister->group(listing->lister->context, listing->session->ledger, group, branch,
                           backlog ? backlog->count : 0);
    warn_of_startup(listing->session, group);
}

static void list_groupless(const struct group_listing *listing)
{
    const struct lister *lister = listing->lister;
    if (!lister->terms.backlogs || listing->nodes)
        return;
    LIST_EACH(backlog, &listing->backlogs)
        if (list_wants_backlog(&lister->terms, backlog))
            lister->backlog(lister->context, backlog);
}

void list_groups(struct session *session, const struct lister *lister)
{
    struct group_listing listing = open_listing(session, lister);
    struct arena_mark mark = arena_mark(session->scratch);
    const struct group *group;
    for (uint64_t id = 0; (group = ledger_group_after(session->ledger, id, session->scratch));) {
        if (is_wanted(&listing, group))
            list_group(&listing, group, NULL);
        id = group->id;
        arena_rewind(session->scratch, mark);
    }
    list_groupless(&listing);
}

struct tree_group {
    uint64_t id;
    uint64_t parent_id;
    bool running;
    bool wanted;
    bool reached; /* from a root */
    struct tree_group *parent;
    struct tree_group *first_child;
    struct tree_group *next_sibling;
};

struct relatives {
    LIST_OF(struct tree_group);
};

static struct relatives read_relatives(const struct group_listing *listing)
{
    const struct session *session = listing->session;
    struct relatives all = {.capacity =
                                (uint32_t)store_count(ledger_store(session->ledger), TABLE_GROUPS)};
    all.items = ARENA_NEW(session->scratch, struct tree_group, all.capacity);
    for (uint64_t id = 0;;) {
        struct arena_mark mark = arena_mark(session->scratch);
        const struct group *group = ledger_group_after(session->ledger, id, session->scratch);
        if (!group)
            return all;
        struct tree_group relative = {
            .id = group->id,
            .parent_id = group->parent,
            .running = group->status == GROUP_ALLOCATED,
            .wanted = is_wanted(listing, group),
        };
        id = group->id;
        arena_rewind(session->scratch, mark);
        *LIST_PUSH(session->scratch, &all) = relative;
    }
}

static int id_order(const void *id, const void *relative)
{
    return NUMBER_ORDER(*(const uint64_t *)id, ((const struct tree_group *)relative)->id);
}

static void link_relatives(const struct relatives *all)
{
    /* Backwards, so that siblings end up in the order of their ids. */
    for (uint32_t i = all->count; i-- > 0;) {
        struct tree_group *child = &all->items[i];
        struct tree_group *parent =
            bsearch(&child->parent_id, all->items, all->count, sizeof *child, id_order);
        if (!parent)
            continue;
        child->parent = parent;
        child->next_sibling = parent->first_child;
        parent->first_child = child;
    }
}

static void list_relative(const struct group_listing *listing, const struct tree_group *relative,
                          uint32_t depth)
{
    struct session *session = listing->session;
    struct arena_mark mark = arena_mark(session->scratch);
    const struct group *group = ledger_group(session->ledger, relative->id, session->scratch);
    struct brood brood = {.completed = group->children_completed,
                          .failed = group->children_failed,
                          .cancelled = group->children_cancelled};
    for (const struct tree_group *child = relative->first_child; child;
         child = child->next_sibling) {
        brood.running += child->running;
        brood.pending += !child->running;
    }
    bool is_parent = relative->first_child || group->request.children || brood.completed ||
                     brood.failed || brood.cancelled;
    list_group(listing, group, &(struct tree_place){depth, is_parent ? &brood : NULL});
    arena_rewind(session->scratch, mark);
}

/* Depth first; NULL after the last of the family. */
static struct tree_group *next_relative(const struct tree_group *at, uint32_t *depth)
{
    if (at->first_child) {
        ++*depth;
        return at->first_child;
    }
    for (; at->parent && !at->next_sibling; --*depth)
        at = at->parent;
    return at->next_sibling;
}

/* A family is shown whole, if any of it is wanted. */
static void list_family(const struct group_listing *listing, struct tree_group *root)
{
    uint32_t depth = 0;
    bool wanted = false;
    for (struct tree_group *at = root; at; at = next_relative(at, &depth)) {
        at->reached = true;
        wanted |= at->wanted;
    }
    for (const struct tree_group *at = root; at && wanted; at = next_relative(at, &depth))
        list_relative(listing, at, depth);
}

void list_tree(struct session *session, const struct lister *lister)
{
    struct group_listing listing = open_listing(session, lister);
    struct relatives all = read_relatives(&listing);
    link_relatives(&all);
    LIST_EACH(relative, &all)
        if (!relative->parent)
            list_family(&listing, relative);
    LIST_EACH(relative, &all)
        if (!relative->reached)
            store_damaged(ledger_store(session->ledger), "a group is its own ancestor");
    list_groupless(&listing);
}

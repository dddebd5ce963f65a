/* The remedies that end groups: to wait until enough have ended, or to cancel the fewest. */
#include "ops/plan/trial.h"

struct holder {
    uint64_t id;
    int64_t end;
    int64_t size;
};

struct holders {
    LIST_OF(struct holder);
};

/* Only to order them by. */
static int64_t size_of(const struct group *group)
{
    int64_t size = 0;
    LIST_EACH(hold, &group->holds) {
        int64_t cores = amounts_get(&hold->each, RESOURCE_CPU) / MILLICORES + 1;
        size = number_add(size, number_multiply(cores, hold->count));
        LIST_EACH(word, &hold->taken)
            size += word_count(*word);
    }
    return group->status == GROUP_ALLOCATED ? size : 0;
}

static struct holders holders_where(const struct trial *trial,
                                    bool (*counts)(const struct trial *, const struct group *))
{
    struct session *session = trial->session;
    struct holders holders = {0};
    struct arena_mark mark = arena_mark(session->scratch);
    uint64_t id = 0;
    for (const struct group *group;
         (group = ledger_group_after(session->ledger, id, session->scratch));
         arena_rewind(session->scratch, mark)) {
        id = group->id;
        if (counts(trial, group))
            *LIST_PUSH(trial->mover.arena, &holders) =
                (struct holder){id, group->end, size_of(group)};
    }
    return holders;
}

static void end_holder(void *context, struct whatif *whatif, uint32_t number)
{
    const struct holders *holders = context;
    struct session *session = whatif->session;
    struct arena_mark mark = arena_mark(session->scratch);
    const struct group *group =
        ledger_listed_group(session->ledger, holders->items[number].id, session->scratch);
    whatif_lift_group(whatif, group);
    LIST_EACH(workload, &group->request.workloads) {
        struct pod_walk walk;
        ledger_pods(session->ledger, workload, &walk);
        while (pod_walk_next(&walk, session->scratch))
            if (walk.pod.group == group->id)
                whatif_lift_pod(whatif, &walk.pod);
    }
    arena_rewind(session->scratch, mark);
}

/* Neither the requests' own group, nor one that they need. */
static bool is_stranger(const struct trial *trial, const struct group *group)
{
    LIST_EACH(request, trial->requests) {
        if (text_equal(group->name, request->group) || text_equal(group->name, request->parent))
            return false;
        LIST_EACH(name, &request->after)
            if (text_equal(group->name, *name))
                return false;
    }
    return true;
}

static bool will_end(const struct trial *trial, const struct group *group)
{
    return group->status == GROUP_ALLOCATED && group->end != TIME_NEVER &&
           is_stranger(trial, group);
}

static int first_to_end(const void *first, const void *second)
{
    return NUMBER_ORDER(((const struct holder *)first)->end, ((const struct holder *)second)->end);
}

/* For a chart or a quota, of which the engine plans no start. It knows nothing of a queue's order.
 */
static int64_t start_by_ends(struct trial *trial)
{
    struct holders holders = holders_where(trial, will_end);
    struct pick_search search = {trial, end_holder, .context = &holders};
    struct picks ended = picks_all(holders.count, trial->session->scratch);
    LIST_SORT(&holders, first_to_end);
    if (holders.count == 0 || !picks_make_room(&search, &ended))
        return TIME_NONE;
    uint32_t enough = holders.count;
    for (uint32_t too_few = 0; too_few + 1 < enough;) {
        ended.count = too_few + (enough - too_few) / 2;
        *(picks_make_room(&search, &ended) ? &enough : &too_few) = ended.count;
    }
    return number_max(holders.items[enough - 1].end, trial->session->now);
}

void remedy_wait(struct trial *trial, const struct answers *answers)
{
    int64_t start = answers->count == 1 ? answers->items[0].start : TIME_NONE;
    if (start == TIME_NONE && !ledger_has_waiters(trial->session->ledger))
        start = start_by_ends(trial);
    if (start != TIME_NONE && start != TIME_NEVER)
        *LIST_PUSH(trial->mover.arena, &trial->remedies) =
            (struct remedy){ACTION_WAIT, .start = start};
}

/* Cancelling a group frees nothing that its pods use. */
static bool can_be_cancelled(const struct trial *trial, const struct group *group)
{
    LIST_EACH(hold, &group->holds)
        if (hold->bound)
            return false;
    return !text_equal(group->name, GROUP_UNLISTED) && is_stranger(trial, group);
}

/* Among equals, the youngest has least to lose. */
static int largest_first(const void *first, const void *second)
{
    const struct holder *a = first;
    const struct holder *b = second;
    return a->size != b->size ? NUMBER_ORDER(b->size, a->size) : NUMBER_ORDER(b->id, a->id);
}

void remedy_cancel(struct trial *trial)
{
    struct session *session = trial->session;
    struct holders holders = holders_where(trial, can_be_cancelled);
    struct pick_search search = {trial, end_holder, .context = &holders};
    struct picks all = picks_all(holders.count, session->scratch);
    LIST_SORT(&holders, largest_first);
    if (holders.count == 0 || !picks_make_room(&search, &all))
        return;
    struct picks fewest = picks_trim(&search, &all);
    picks_fewest(&search, &all, fewest.count - 1, &fewest);
    if (!picks_make_room(&search, &fewest))
        return;
    struct remedy remedy = {.action = ACTION_CANCEL};
    LIST_EACH(number, &fewest) {
        const struct group *group =
            ledger_listed_group(session->ledger, holders.items[*number].id, session->scratch);
        *LIST_PUSH(session->scratch, &remedy.names) = group->name;
    }
    LIST_SORT(&remedy.names, text_order);
    *LIST_PUSH(trial->mover.arena, &trial->remedies) = remedy;
}

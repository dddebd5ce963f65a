#include "ops/policy/bank.h"

#include "ops/policy/chain.h"
#include "ops/policy/limits.h"

enum { NAMED_IN_REASON = 100, NAMED_IN_MESSAGE = 10 };

static int64_t *slot_change(struct bank *bank, const char *user, const struct queue *queue)
{
    struct arena *arena = bank->session->scratch;
    void **slot =
        map_slot(&bank->slots, arena, hash_string(user, queue ? hash_string(queue->name, 0) : 0));
    return slot_value(slot, arena, sizeof(int64_t));
}

static struct user_totals managers_alone(void *context, const char *user, const struct queue *queue)
{
    struct bank *bank = context;
    int64_t managers = ledger_user_totals(bank->session->ledger, user, queue).managers +
                       *slot_change(bank, user, queue);
    return (struct user_totals){managers, managers};
}

static void count_manager(struct bank *bank, const struct request *request,
                          const struct holds *holds, int sign)
{
    const struct queue *queue = config_queue(ledger_config(bank->session->ledger), request->queue);
    *slot_change(bank, request->user, NULL) += sign;
    if (queue)
        *slot_change(bank, request->user, queue) += sign;
    whatif_count_holds(&bank->whatif, PLANE_LASTING, holds, sign);
}

/* `lacking` holds the needs that have had no room since a manager last finished. */
static bool can_finish(struct bank *bank, const struct manager *manager, struct map *lacking,
                       struct refusal *refusal)
{
    struct session *session = bank->session;
    const struct request *request = &manager->group->request;
    struct reason reason;
    if (!limits_have_room(ledger_config(session->ledger),
                          &(struct totals_source){managers_alone, bank}, request->user,
                          request->children, true, &reason)) {
        if (manager == &bank->newcomer)
            *refusal = limits_refusal(&reason, request->user, session->scratch);
        return false;
    }
    if (lacking && map_find(lacking, manager->need))
        return false;
    struct scope scope = attempt_scope(session, request, manager->group->policy);
    if (chain_fits(session, &scope, request->children, true, PLANE_LASTING, NULL, refusal) ==
        FIT_YES)
        return true;
    bank->lacked_room = true;
    if (lacking)
        *map_slot(lacking, session->scratch, manager->need) = bank;
    return false;
}

static void read_others(struct bank *bank, enum circle circle)
{
    struct session *session = bank->session;
    const char *const *user = circle == CIRCLE_USER ? &bank->newcomer.group->request.user : NULL;
    struct ids ids = ledger_running_managers(session->ledger, user, session->scratch);
    bank->others.count = 0;
    struct map by_id = {0};
    uint32_t count = ids.count + bank->coming.count;
    bank->others.items = ARENA_NEW(session->scratch, struct manager, count);
    for (uint32_t i = 0; i < count; i++) {
        struct manager *manager = &bank->others.items[bank->others.count++];
        manager->group = i < ids.count
                             ? ledger_listed_group(session->ledger, ids.items[i], session->scratch)
                             : bank->coming.items[i - ids.count];
        manager->need = shape_of(manager->group->request.children) + manager->group->policy;
        if (manager->group->id)
            *map_slot(&by_id, session->scratch, manager->group->id) = manager;
    }
    LIST_EACH(manager, &bank->others)
        manager->parent = map_find(&by_id, manager->group->parent);
    bank->newcomer.parent = map_find(&by_id, bank->newcomer.group->parent);
    bank->circle = circle;
}

static void start_over(struct bank *bank, enum circle circle)
{
    if (bank->circle < circle)
        read_others(bank, circle);
    LIST_EACH(manager, &bank->others) {
        manager->finished = false;
        manager->unfinished = 0;
    }
    LIST_EACH(manager, &bank->others)
        if (manager->parent)
            manager->parent->unfinished++;
    if (bank->newcomer.parent)
        bank->newcomer.parent->unfinished++;
}

static bool has_ended(const struct bank *bank, const struct group *group)
{
    return bank->planned_for && group->status == GROUP_ALLOCATED && group->end <= bank->planned_for;
}

/* Lets finish each that can, the youngest first, since sub-managers are younger than their parents.
 */
static bool finish_some(struct bank *bank)
{
    struct map lacking = {0};
    bool progressed = false;
    for (uint32_t i = bank->others.count; i > 0; i--) {
        struct manager *manager = &bank->others.items[i - 1];
        struct refusal unused;
        if (manager->finished ||
            (!has_ended(bank, manager->group) &&
             (manager->unfinished || !can_finish(bank, manager, &lacking, &unused))))
            continue;
        count_manager(bank, &manager->group->request, &manager->group->holds, -1);
        manager->finished = true;
        if (manager->parent)
            manager->parent->unfinished--;
        lacking = (struct map){0};
        progressed = true;
    }
    return progressed;
}

bool bank_lacks_slots(const struct bank *bank)
{
    const struct refusal *refusal = &bank->refusal;
    return refusal->reasons.count && refusal->reasons.items[0].code == REASON_LIMIT;
}

bool bank_is_safe(struct bank *bank, const struct holds *holds)
{
    bank->whatif = whatif_begin(bank->session);
    bank->slots = (struct map){0};
    count_manager(bank, &bank->newcomer.group->request, holds, 1);
    if (bank->fixed)
        whatif_count_holds(&bank->whatif, PLANE_LASTING, bank->fixed, 1);
    LIST_EACH(coming, &bank->coming)
        count_manager(bank, &(*coming)->request, &(*coming)->holds, 1);
    bool safe = can_finish(bank, &bank->newcomer, NULL, &bank->refusal);
    if (!safe)
        start_over(bank, bank->lacked_room ? CIRCLE_ALL : CIRCLE_USER);
    while (!safe && finish_some(bank))
        safe = can_finish(bank, &bank->newcomer, NULL, &bank->refusal);
    whatif_undo(&bank->whatif);
    return safe || (bank->lacked_room && bank->circle == CIRCLE_USER && bank_is_safe(bank, holds));
}

struct refusal bank_explain(struct bank *bank)
{
    struct arena *arena = bank->session->scratch;
    const struct request *request = &bank->newcomer.group->request;
    struct reason stuck = {.code = REASON_MANAGERS};
    const char *names = "";
    LIST_EACH(manager, &bank->others) {
        if (manager->finished ||
            (bank_lacks_slots(bank) && !text_equal(manager->group->request.user, request->user)))
            continue;
        if (++stuck.count <= NAMED_IN_REASON)
            *LIST_PUSH(arena, &stuck.groups) = manager->group->name;
        if (stuck.count <= NAMED_IN_MESSAGE + 1)
            names =
                arena_format(arena, "%s%s%s", names, stuck.count == 1 ? " beside " : ", ",
                             stuck.count > NAMED_IN_MESSAGE ? "and more" : manager->group->name);
    }
    stuck.key = bank->refusal.reasons.count ? bank->refusal.reasons.items[0].key : NULL;
    struct refusal refusal =
        refusal_of(arena, stuck,
                   arena_format(arena, "no manager could start its child if this one ran%s: %s",
                                names, bank->refusal.message));
    LIST_EACH(reason, &bank->refusal.reasons)
        *LIST_PUSH(arena, &refusal.reasons) = *reason;
    return refusal;
}

#include "ops/policy/family.h"

#include "ops/policy/chain.h"
#include "ops/policy/limits.h"

#include <stdlib.h>

enum { OTHER_PLACES = 64, NAMED_IN_REASON = 100, NAMED_IN_MESSAGE = 10 };

/* Only its own user's managers can free a slot for the newcomer, so they are often enough to read.
 */
enum circle { CIRCLE_NONE, CIRCLE_USER, CIRCLE_ALL };

struct manager {
    const struct group *group;
    uint64_t need; /* equal for managers whose children need the same room */
    struct manager *parent;
    uint32_t unfinished; /* sub-managers */
    bool finished;
};

struct bank {
    struct attempt *attempt;
    struct session *session;
    struct whatif whatif;
    struct manager newcomer;
    struct {
        LIST_OF(struct manager);
    } others;
    enum circle circle;     /* of `others` */
    bool lacked_room;       /* a manager had its slots, and could not finish */
    struct map slots;       /* by user and queue: what finishing and the newcomer have changed */
    struct refusal refusal; /* why the newcomer's child cannot start */
};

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
    whatif_count_holds(&bank->whatif, PLANE_MANAGED, holds, sign);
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
    if (chain_fits(session, &scope, request->children, true, PLANE_MANAGED, NULL, refusal) ==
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
    bank->others.items = ARENA_NEW(session->scratch, struct manager, ids.count);
    LIST_EACH(id, &ids) {
        struct manager *manager = &bank->others.items[bank->others.count++];
        manager->group = ledger_listed_group(session->ledger, *id, session->scratch);
        manager->need = shape_of(manager->group->request.children) + manager->group->policy;
        *map_slot(&by_id, session->scratch, *id) = manager;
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

/* Lets finish each that can, the youngest first, since sub-managers are younger than their parents.
 */
static bool finish_some(struct bank *bank)
{
    struct map lacking = {0};
    bool progressed = false;
    for (uint32_t i = bank->others.count; i > 0; i--) {
        struct manager *manager = &bank->others.items[i - 1];
        struct refusal unused;
        if (manager->finished || manager->unfinished ||
            !can_finish(bank, manager, &lacking, &unused))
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

static bool is_for_slots(const struct refusal *refusal)
{
    return refusal->reasons.count && refusal->reasons.items[0].code == REASON_LIMIT;
}

static bool is_safe(struct bank *bank, const struct holds *holds)
{
    const struct scope *scope = &bank->attempt->scope;
    bank->whatif = whatif_begin(bank->session);
    bank->slots = (struct map){0};
    count_manager(bank, &bank->newcomer.group->request, holds, 1);
    if (scope->fixed)
        whatif_count_holds(&bank->whatif, PLANE_MANAGED, scope->fixed, 1);
    bool safe = can_finish(bank, &bank->newcomer, NULL, &bank->refusal);
    if (!safe)
        start_over(bank, bank->lacked_room ? CIRCLE_ALL : CIRCLE_USER);
    while (!safe && finish_some(bank))
        safe = can_finish(bank, &bank->newcomer, NULL, &bank->refusal);
    whatif_undo(&bank->whatif);
    return safe || (bank->lacked_room && bank->circle == CIRCLE_USER && is_safe(bank, holds));
}

/* FIT_NO if there is no placement in the scope, and FIT_UNKNOWN if the one found is not safe. */
static enum fit try_scope(struct bank *bank, const struct scope *scope,
                          const struct request *request, const struct window *window,
                          struct holds *holds)
{
    struct strings unchecked = {0};
    struct error error;
    struct matcher *matcher = matcher_prepare(scope, request, &unchecked, &error);
    if (!matcher || matcher_place(matcher, window, holds) != FIT_YES)
        return FIT_NO;
    return is_safe(bank, holds) ? FIT_YES : FIT_UNKNOWN;
}

static struct node_rule rule_for_node(struct index *index, uint32_t id, struct arena *arena)
{
    uint32_t position = index_position(index, id);
    uint32_t rank = index_site(index, position)->rank;
    struct node_rule rule = {.code = reason_name(REASON_CONSTRAINT), .filter.kind = FILTER_RANK};
    if (index_survey(index)->can.ranked) {
        idset_append(&rule.filter.ranks, arena, rank, rank);
        return rule;
    }
    rule.filter = label_filter(LABEL_NAME, RELATION_IN, (struct strings){0});
    *LIST_PUSH(arena, &rule.filter.requirement.values) = index_name(index, position);
    return rule;
}

/* The request with one role for each hold, under the hold's number, that can go only there. */
static struct request pinned_to(const struct scope *scope, const struct request *request,
                                const struct holds *holds)
{
    struct request pinned = {.rules = request->rules};
    LIST_EACH(hold, holds) {
        LIST_EACH(role, &request->roles) {
            if (!text_equal(role->name, hold->role))
                continue;
            struct role piece = *role;
            piece.name = arena_format(scope->arena, "%td", hold - holds->items);
            piece.count = piece.min = hold->count;
            piece.locality = (struct locality){0};
            piece.rules.capacity = 0;
            *LIST_PUSH(scope->arena, &piece.rules) =
                rule_for_node(scope->index, hold->node, scope->arena);
            *LIST_PUSH(scope->arena, &pinned.roles) = piece;
        }
    }
    return pinned;
}

/* Tries the very places that it has in a placement together with its child chain. Once ordinary
 * jobs have ended those are free, which is why a sub-manager that was counted on can always start.
 */
static bool move_beside_child(struct bank *bank, const struct request *request,
                              const struct window *window, struct holds *holds)
{
    struct scope scope = bank->attempt->scope;
    struct refusal unused;
    struct holds planned;
    if (scope.fixed || chain_fits(bank->session, &scope, request, false, PLANE_MANAGED, &planned,
                                  &unused) != FIT_YES)
        return false;
    if (request->shapes.count || planned.count > LIMIT_ROLES) {
        uint64_t *elsewhere = filter_every_node(scope.index, scope.arena);
        attempt_mark_nodes(scope.index, &planned, elsewhere, false);
        scope.avoid = elsewhere;
        return try_scope(bank, &scope, request, window, holds) == FIT_YES;
    }
    struct request pinned = pinned_to(&scope, request, &planned);
    if (try_scope(bank, &scope, &pinned, window, holds) != FIT_YES)
        return false;
    LIST_EACH(hold, holds)
        hold->role = planned.items[strtoul(hold->role, NULL, 10)].role;
    return true;
}

/* Tries the places that leave room for its own child, then other policies, then other nodes. */
static bool move_to_safety(struct bank *bank, const struct window *window, struct holds *holds)
{
    static const enum match_policy policies[] = {POLICY_PACK, POLICY_SPREAD, POLICY_HINODE};
    struct scope scope = bank->attempt->scope;
    const struct request *request = chain_at_minimum(&bank->newcomer.group->request, scope.arena);
    if (move_beside_child(bank, request, window, holds))
        return true;
    for (size_t i = 0;
         i < sizeof policies / sizeof *policies && !policy_takes_whole_nodes(scope.policy); i++) {
        scope.policy = policies[i];
        if (try_scope(bank, &scope, request, window, holds) == FIT_YES)
            return true;
    }
    scope = bank->attempt->scope;
    uint64_t *tried = ARENA_NEW(scope.arena, uint64_t, index_survey(scope.index)->node_blocks);
    scope.avoid = tried;
    enum fit fit = FIT_UNKNOWN;
    for (int turn = 0; turn < OTHER_PLACES && fit == FIT_UNKNOWN; turn++) {
        fit = try_scope(bank, &scope, request, window, holds);
        attempt_mark_nodes(scope.index, &(struct holds){holds->items, holds->count > 0, 0}, tried,
                           true);
    }
    return fit == FIT_YES;
}

static struct refusal explain_unsafe(struct bank *bank)
{
    struct arena *arena = bank->session->scratch;
    const struct request *request = &bank->newcomer.group->request;
    struct reason stuck = {.code = REASON_MANAGERS};
    const char *names = "";
    LIST_EACH(manager, &bank->others) {
        if (manager->finished || (is_for_slots(&bank->refusal) &&
                                  !text_equal(manager->group->request.user, request->user)))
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

/* Whether the attempt's `holds` are safe, or it `may_move` and has moved to some that are. */
static bool place_safely(struct attempt *attempt, const struct window *window, bool may_move)
{
    struct bank bank = {
        .attempt = attempt, .session = attempt->session, .newcomer.group = attempt->group};
    if (is_safe(&bank, &attempt->holds))
        return true;
    attempt->refusal = explain_unsafe(&bank);
    return may_move && !is_for_slots(&bank.refusal) &&
           move_to_safety(&bank, window, &attempt->holds);
}

enum verdict family_gate_safety(struct attempt *attempt, enum verdict so_far)
{
    if (!attempt->group->request.children)
        return so_far;
    struct window window = attempt_window(attempt);
    if (so_far == VERDICT_STARTS)
        return place_safely(attempt, &window, !attempt->pinned) ? so_far : VERDICT_UNSAFE;
    /* If a safe place comes free once ordinary jobs end, it waits for room and not for managers. */
    window.plane = PLANE_MANAGED;
    bool unsafe = matcher_place(attempt->matcher, &window, &attempt->holds) == FIT_YES &&
                  !place_safely(attempt, &window, true);
    return unsafe ? VERDICT_UNSAFE : VERDICT_NO_ROOM;
}

static struct user_totals nothing_running(void *context, const char *user,
                                          const struct queue *queue)
{
    (void)context;
    (void)user;
    (void)queue;
    return (struct user_totals){0};
}

enum verdict family_gate_child(struct attempt *attempt, enum verdict so_far)
{
    struct session *session = attempt->session;
    const struct request *request = &attempt->group->request;
    if (!request->children)
        return so_far;
    struct refusal refusal;
    struct reason reason;
    enum fit fit = FIT_NO;
    if (limits_have_room(ledger_config(session->ledger),
                         &(struct totals_source){nothing_running, NULL}, request->user, request,
                         true, &reason))
        fit = chain_fits(session, &attempt->scope, request, false, PLANE_IDLE, NULL, &refusal);
    else
        refusal = refusal_of(session->scratch, reason,
                             arena_format(session->scratch, "the limit %s is %lld", reason.key,
                                          (long long)reason.limit));
    if (fit != FIT_YES) {
        attempt->refusal = refusal;
        attempt->refusal.message =
            arena_format(session->scratch, "its child cannot run beside it: %s", refusal.message);
    }
    return verdict_of_fit(fit, VERDICT_NEVER);
}

#include "ops/policy/quotas.h"

#include "match/common/common.h"
#include "ops/policy/flavors.h"

/* One quota, and the account by which the request comes under it. */
struct budget {
    const struct quota *quota;
    uint64_t account;
    const int64_t *used; /* NULL if nothing is */
};

/* A request against its quotas. The counts are by role, and leave out the members that are fixed.
 */
struct reckoning {
    const struct attempt *attempt;
    const struct request *request;
    struct accounts accounts;
    bool idle;
    struct {
        LIST_OF(struct budget);
    } budgets;
    struct flavor_choice *flavors; /* or NULL */
    const struct quota *closed;
    struct pod_lots lots; /* with the count of each role in full */
    int64_t *fixed;
    int64_t *least;
    int64_t spare;    /* members over `least` */
    int64_t required; /* of those, for the minimum of the whole gang */
    struct debits debits;
};

static void add_budget(struct reckoning *reckoning, const struct quota *quota, uint64_t account)
{
    const int64_t *used = reckoning->idle ? NULL : accounts_used(&reckoning->accounts, quota);
    *LIST_PUSH(reckoning->accounts.arena, &reckoning->budgets) =
        (struct budget){quota, account, used};
    if (quota->closed)
        reckoning->closed = quota;
}

static bool has_account(const struct reckoning *reckoning, uint64_t account)
{
    LIST_EACH(budget, &reckoning->budgets)
        if (budget->account == account)
            return true;
    return false;
}

static void add_namespace(struct reckoning *reckoning, const char *namespace)
{
    struct quotas quotas = accounts_quotas(&reckoning->accounts, FACT_RESOURCE_QUOTA, namespace);
    if (quotas.count == 0 || has_account(reckoning, account_of_namespace(namespace)))
        return;
    LIST_EACH(quota, &quotas)
        add_budget(reckoning, *quota, account_of_namespace(namespace));
}

static void add_volcano_queue(struct reckoning *reckoning, const char *name)
{
    uint64_t account = account_of_queue(FACT_VOLCANO_QUEUE, name);
    if (has_account(reckoning, account))
        return;
    struct quotas queues = accounts_quotas(&reckoning->accounts, FACT_VOLCANO_QUEUE, "");
    const struct quota *queue = quota_named(&queues, name);
    for (int depth = 0; queue && depth < QUEUE_DEPTH_MOST; depth++) {
        add_budget(reckoning, queue, account);
        queue = quota_named(&queues, queue->parent);
    }
}

static void add_local_queue(struct reckoning *reckoning, const char *namespace)
{
    struct quotas queues = accounts_quotas(&reckoning->accounts, FACT_LOCAL_QUEUE, namespace);
    const struct quota *queue = quota_named(&queues, reckoning->request->local_queue);
    if (queue && queue->closed)
        reckoning->closed = queue;
}

/* By role, the members of the holds. */
static int64_t *counts_of(const struct roles *roles, const struct holds *holds, struct arena *arena)
{
    int64_t *counts = ARENA_NEW(arena, int64_t, roles->count);
    uint32_t number = 0;
    for (uint32_t i = 0; holds && i < holds->count; i++) {
        uint32_t tried = 0;
        for (; tried < roles->count && !text_equal(roles->items[number].name, holds->items[i].role);
             tried++)
            number = (number + 1) % roles->count;
        if (tried < roles->count)
            counts[number] += holds->items[i].count;
    }
    return counts;
}

static int64_t nodes_for(const struct reckoning *reckoning, const struct role *role)
{
    struct scope scope = reckoning->attempt->scope;
    scope.avoid = NULL;
    const uint64_t *nodes = filter_eligible(&scope, reckoning->request, role).now;
    return bitmap_count_range(nodes, 0, index_survey(scope.index)->nodes);
}

/* The pods that exist have been admitted, and are charged as themselves. */
static void count_made(struct reckoning *reckoning)
{
    const struct request *request = reckoning->request;
    LIST_EACH(member, &request->notes.members)
        if (member->role < reckoning->lots.count && (!member->node || reckoning->idle))
            reckoning->lots.items[member->role].made++;
    if (request->notes.members.count == 0 && !reckoning->idle && !request->notes.additional)
        ledger_count_made(reckoning->accounts.ledger, request, &reckoning->lots);
}

static void count_members(struct reckoning *reckoning)
{
    struct arena *arena = reckoning->accounts.arena;
    const struct roles *roles = &reckoning->request->roles;
    reckoning->fixed =
        counts_of(roles, reckoning->idle ? NULL : reckoning->attempt->scope.fixed, arena);
    reckoning->least = ARENA_NEW(arena, int64_t, roles->count);
    int64_t lacking = reckoning->request->min_total;
    for (uint32_t i = 0; i < roles->count; i++) {
        const struct role *role = &roles->items[i];
        int64_t most = role->every_node ? nodes_for(reckoning, role) : role->count;
        int64_t least = role->every_node ? most : role->min;
        most = number_max(most - reckoning->fixed[i], 0);
        reckoning->least[i] = number_max(least - reckoning->fixed[i], 0);
        reckoning->spare += most - reckoning->least[i];
        lacking -= reckoning->least[i] + reckoning->fixed[i];
        *LIST_PUSH(arena, &reckoning->lots) = lot_of_role(role, most);
    }
    reckoning->required = number_min(number_max(lacking, 0), reckoning->spare);
    count_made(reckoning);
}

/* False if no quota concerns the request. */
static bool reckoning_begin(struct reckoning *reckoning, const struct attempt *attempt, bool idle)
{
    const struct request *request = &attempt->group->request;
    struct session *session = attempt->session;
    if (request->debits.count == 0 &&
        (request->roles.count == 0 || !request->roles.items[0].traits))
        return false;
    *reckoning = (struct reckoning){
        .attempt = attempt,
        .request = request,
        .accounts = {session->ledger, session->scratch, request->notes.quotas,
                     attempt->group->goes_first ? CHARGED_HELD : CHARGED_RESERVED},
        .idle = idle,
    };
    LIST_EACH(role, &request->roles) {
        if (role->traits)
            add_namespace(reckoning, role->traits->namespace);
        if (role->charge && role->charge->queue)
            add_volcano_queue(reckoning, role->charge->queue);
    }
    LIST_EACH(debit, &request->debits) {
        if (!debit->namespace || (!idle && ledger_has_debit(session->ledger, debit)))
            continue;
        *LIST_PUSH(session->scratch, &reckoning->debits) = *debit;
        add_namespace(reckoning, debit->namespace);
    }
    if (request->local_queue && request->roles.count && request->roles.items[0].traits)
        add_local_queue(reckoning, request->roles.items[0].traits->namespace);
    reckoning->flavors = flavors_begin(&reckoning->accounts, attempt, idle);
    if (reckoning->flavors && flavors_queue(reckoning->flavors)->closed)
        reckoning->closed = flavors_queue(reckoning->flavors);
    if (reckoning->budgets.count == 0 && !reckoning->flavors && !reckoning->closed)
        return false;
    count_members(reckoning);
    if (reckoning->flavors && !request->notes.credit)
        flavors_set_fixed(reckoning->flavors, reckoning->fixed);
    return true;
}

/* The least of each role, and `more` members for the first roles that can have them. */
static const int64_t *counts_with(const struct reckoning *reckoning, int64_t more)
{
    int64_t *counts = ARENA_NEW(reckoning->accounts.arena, int64_t, reckoning->lots.count);
    for (uint32_t i = 0; i < reckoning->lots.count; i++) {
        counts[i] = number_min(reckoning->least[i] + more, reckoning->lots.items[i].count);
        more -= counts[i] - reckoning->least[i];
    }
    return counts;
}

static struct bill bill_for(const struct reckoning *reckoning, const int64_t *counts)
{
    struct bill bill = {.arena = reckoning->accounts.arena};
    for (uint32_t i = 0; i < reckoning->lots.count; i++) {
        struct pod_lot lot = reckoning->lots.items[i];
        lot.count = counts[i];
        bill_add_lot(&bill, &lot);
    }
    LIST_EACH(debit, &reckoning->debits)
        bill_add_debit(&bill, debit);
    return bill;
}

/* The ceiling that has room for the fewest such bills, and in `times` for how many. A ceiling that
 * is exceeded already stops only what adds to it. */
static struct excess tightest(const struct reckoning *reckoning, const struct bill *bill,
                              int64_t *times)
{
    struct excess excess = {0};
    *times = INT64_MAX;
    LIST_EACH(budget, &reckoning->budgets) {
        const struct ceilings *ceilings = &budget->quota->ceilings;
        int64_t *needs = ARENA_NEW(reckoning->accounts.arena, int64_t, ceilings->count);
        bill_against(bill, budget->quota, budget->account, needs);
        for (uint32_t i = 0; i < ceilings->count; i++) {
            int64_t left = ceilings->items[i].most - (budget->used ? budget->used[i] : 0);
            if (needs[i] == 0 || number_max(left, 0) / needs[i] >= *times)
                continue;
            *times = number_max(left, 0) / needs[i];
            excess = (struct excess){budget->quota, &ceilings->items[i], needs[i], left,
                                     reckoning->idle};
        }
    }
    return excess;
}

static struct excess excess_with(const struct reckoning *reckoning, int64_t more)
{
    const int64_t *counts = counts_with(reckoning, more);
    struct bill bill = bill_for(reckoning, counts);
    int64_t times;
    struct excess excess = tightest(reckoning, &bill, &times);
    if (times == 0)
        return excess;
    return reckoning->flavors ? flavors_choose(reckoning->flavors, counts) : (struct excess){0};
}

/* For the `more` that was last found to have no excess. */
static const struct request *request_with(const struct reckoning *reckoning, int64_t more)
{
    if (more == reckoning->spare && !reckoning->flavors)
        return reckoning->request;
    struct arena *arena = reckoning->accounts.arena;
    struct request *allowed = arena_copy(arena, reckoning->request, sizeof *allowed);
    struct roles *roles = &allowed->roles;
    roles->items = arena_copy(arena, roles->items, roles->count * sizeof *roles->items);
    const int64_t *counts = counts_with(reckoning, more);
    for (uint32_t i = 0; i < roles->count; i++)
        if (counts[i] < reckoning->lots.items[i].count)
            roles->items[i].count = (uint32_t)(counts[i] + reckoning->fixed[i]);
    if (reckoning->flavors)
        flavors_apply(reckoning->flavors, roles);
    return allowed;
}

/* The request with as many members as the quotas allow. NULL if that is under its minimum. */
static const struct request *allow(const struct reckoning *reckoning, struct refusal *refusal)
{
    if (!excess_with(reckoning, reckoning->spare).quota)
        return request_with(reckoning, reckoning->spare);
    struct excess excess = excess_with(reckoning, reckoning->required);
    if (excess.quota) {
        *refusal = excess_refusal(&excess, reckoning->accounts.arena);
        return NULL;
    }
    int64_t within = reckoning->required;
    for (int64_t over = reckoning->spare; over - within > 1;) {
        int64_t middle = within + (over - within) / 2;
        *(excess_with(reckoning, middle).quota ? &over : &within) = middle;
    }
    excess_with(reckoning, within);
    return request_with(reckoning, within);
}

static void place_instead(struct attempt *attempt, const struct request *request)
{
    const struct request *allowed = request == &attempt->group->request ? NULL : request;
    if (!allowed && !attempt->allowed)
        return;
    attempt->allowed = allowed;
    attempt->matcher = matcher_prepare_quietly(&attempt->scope, request);
}

enum verdict quotas_gate(struct attempt *attempt, enum verdict so_far)
{
    const struct request *request = &attempt->group->request;
    struct reckoning reckoning;
    if (request->notes.refused) {
        attempt->refusal = *request->notes.refused;
        return VERDICT_NEVER;
    }
    if (!reckoning_begin(&reckoning, attempt, false))
        return so_far;
    if (reckoning.closed) {
        attempt->refusal = closed_refusal(reckoning.closed, attempt->session->scratch);
        return VERDICT_OVER_QUOTA;
    }
    const struct request *allowed = allow(&reckoning, &attempt->refusal);
    if (!allowed)
        return VERDICT_OVER_QUOTA;
    place_instead(attempt, allowed);
    return so_far;
}

void quotas_prepare(struct attempt *attempt)
{
    const struct request *request = &attempt->group->request;
    bool may_change = request->cluster_queue;
    LIST_EACH(role, &request->roles)
        may_change |= role->traits && role->min < role->count;
    if (!may_change)
        return;
    quotas_gate(attempt, VERDICT_STARTS);
    attempt->refusal = (struct refusal){0};
}

enum verdict quotas_gate_holds(struct attempt *attempt, enum verdict so_far)
{
    const struct request *allowed = attempt->allowed;
    struct arena *arena = attempt->session->scratch;
    if (!allowed || so_far != VERDICT_STARTS || attempt->holds.count == 0)
        return so_far;
    const int64_t *counts = counts_of(&allowed->roles, &attempt->holds, arena);
    const int64_t *fixed = counts_of(&allowed->roles, attempt->scope.fixed, arena);
    for (uint32_t i = 0; i < allowed->roles.count; i++)
        if (!allowed->roles.items[i].every_node && counts[i] > 0 &&
            counts[i] + fixed[i] > allowed->roles.items[i].count)
            return VERDICT_NO_ROOM;
    if (!allowed->cluster_queue)
        return so_far;
    if ((attempt->pinned || attempt->window.planned) &&
        !matcher_allows(attempt->matcher, &attempt->window, &attempt->holds))
        return VERDICT_NO_ROOM;
    struct debit *debit = flavors_debit(allowed, counts, arena);
    /* Kueue admits a Deployment pod by pod, so what it has reserved is for the pods that stay. */
    const struct update *update = allowed->notes.update;
    debit->with_pods = update && update->identity == IDENTITY_NONE && fixed[0] > 0;
    /* Nor do Workloads that are too small, or another copy's, take the place of this debit. */
    int64_t *all = ARENA_NEW(arena, int64_t, allowed->roles.count);
    for (uint32_t i = 0; i < allowed->roles.count; i++)
        all[i] = counts[i] + fixed[i];
    debit->with_pods |=
        !allowed->notes.credit &&
        flavors_outgrow_workloads(attempt->session->ledger, attempt->group, allowed, all, arena);
    struct holds *holds = &attempt->holds;
    *holds = (struct holds){arena_copy(arena, holds->items, holds->count * sizeof *holds->items),
                            holds->count, 0};
    LIST_EACH(hold, holds)
        hold->debit = debit;
    return so_far;
}

/* Nothing tells when a quota comes free, so a plan needs it now. */
enum verdict quotas_gate_plan(struct attempt *attempt, enum verdict so_far)
{
    enum verdict verdict = quotas_gate_holds(attempt, quotas_gate(attempt, so_far));
    if (verdict == so_far)
        return so_far;
    attempt->later = TIME_NEVER;
    return verdict == VERDICT_NO_ROOM ? VERDICT_OVER_QUOTA : verdict;
}

const struct request *quotas_when_idle(struct attempt *attempt)
{
    const struct request *request = &attempt->group->request;
    struct reckoning reckoning;
    if (request->notes.refused) {
        attempt->refusal = *request->notes.refused;
        return NULL;
    }
    return reckoning_begin(&reckoning, attempt, true) ? allow(&reckoning, &attempt->refusal)
                                                      : request;
}

int64_t quotas_room(struct attempt *attempt)
{
    struct reckoning reckoning;
    if (attempt->group->request.notes.refused)
        return 0;
    if (!reckoning_begin(&reckoning, attempt, false))
        return INT64_MAX;
    if (reckoning.closed)
        return 0;
    LIST_EACH(lot, &reckoning.lots)
        lot->made = 0;
    struct bill bill = bill_for(&reckoning, counts_with(&reckoning, reckoning.required));
    int64_t times;
    tightest(&reckoning, &bill, &times);
    return times;
}

#include "ops/policy/flavors.h"

#include "ops/policy/cohorts.h"

/* A ClusterQueue or a cohort. A cohort that is only named has no quota. */
struct cohort_member {
    const char *cohort; /* its name, if it is one */
    const struct quota *quota;
    const int64_t *used;
    uint32_t parent;
};

struct supply {
    bool known;
    int64_t left;    /* with what it can borrow */
    int64_t at_home; /* without */
    int64_t taken;   /* by the roles that have chosen */
};

struct flavor_choice {
    const struct attempt *attempt;
    const struct request *request;
    struct arena *arena;
    bool idle;
    const struct quota *queue;
    struct {
        LIST_OF(struct cohort_member);
    } tree;
    uint32_t place;                /* of the queue in the tree */
    struct debits reserved;        /* for this very workload, by Kueue */
    const int64_t *fixed;          /* by role: the members that use some of that; or NULL */
    struct supply *supplies;       /* by the queue's ceilings */
    const struct flavor ***chosen; /* by role and group */
};

static const char *root_of(const struct quotas *cohorts, const char *name)
{
    for (int depth = 0; depth < QUEUE_DEPTH_MOST; depth++) {
        const struct quota *cohort = quota_named(cohorts, name);
        if (!cohort || !cohort->parent)
            return name;
        name = cohort->parent;
    }
    return NULL;
}

static void add_member(struct flavor_choice *choice, const struct accounts *accounts,
                       struct cohort_member member)
{
    if (member.quota == choice->queue)
        choice->place = choice->tree.count;
    if (!member.cohort && !choice->idle)
        member.used = accounts_used(accounts, member.quota);
    *LIST_PUSH(choice->arena, &choice->tree) = member;
}

static void gather_tree(struct flavor_choice *choice, const struct accounts *accounts,
                        const struct quotas *queues)
{
    struct quotas cohorts = accounts_quotas(accounts, FACT_COHORT, "");
    const char *root = choice->queue->parent ? root_of(&cohorts, choice->queue->parent) : NULL;
    add_member(
        choice, accounts,
        (struct cohort_member){root, .quota = root ? quota_named(&cohorts, root) : choice->queue});
    for (uint32_t i = 0; i < choice->tree.count; i++) {
        const char *name = choice->tree.items[i].cohort;
        if (!name)
            continue;
        LIST_EACH(cohort, &cohorts)
            if (text_equal((*cohort)->parent, name))
                add_member(choice, accounts,
                           (struct cohort_member){(*cohort)->name, *cohort, .parent = i});
        /* Kueue's scheduler leaves a queue that is not active out of its cohort. */
        LIST_EACH(queue, queues)
            if (text_equal((*queue)->parent, name) &&
                (!(*queue)->closed || choice->idle || *queue == choice->queue))
                add_member(choice, accounts, (struct cohort_member){.quota = *queue, .parent = i});
    }
}

/* Facts that pods tell are never stored beside those of Workloads, so any one fact shows which. */
bool flavors_know_workloads(struct ledger *ledger, struct arena *arena)
{
    struct fact_source facts = ledger_fact_source(ledger);
    struct facts any =
        facts.search(facts.context, &(struct fact_query){FACT_ADMITTED, .most = 1}, arena);
    return any.count > 0 && !text_equal(any.items->text, ADMITTED_BY_PODS);
}

struct debits flavors_reserved(struct ledger *ledger, const struct request *request,
                               struct arena *arena)
{
    struct debits admitted = ledger_admitted(ledger, request, arena);
    struct debits reserved = {admitted.items, 0, admitted.capacity};
    LIST_EACH(debit, &admitted)
        if (debit->amounts.count)
            reserved.items[reserved.count++] = *debit;
    if (request->notes.presumed)
        LIST_EACH(debit, request->notes.presumed)
            *LIST_PUSH(arena, &reserved) = *debit;
    return reserved;
}

/* Whether another group has the workload's pods, and so their quota. */
static bool is_copy(struct ledger *ledger, const struct group *group, struct arena *arena)
{
    const struct workload_refs *workloads = &group->request.workloads;
    if (workloads->count == 0 || group->seen_running || workloads_are_one_pod(workloads))
        return false;
    struct ids ids = ledger_groups_of(ledger, workloads->items, arena);
    LIST_EACH(id, &ids) {
        if (*id == group->id)
            continue;
        const struct group *other = ledger_listed_group(ledger, *id, arena);
        LIST_EACH(hold, &other->holds)
            if (hold->bound)
                return true;
    }
    return false;
}

struct flavor_choice *flavors_begin(const struct accounts *accounts, const struct attempt *attempt,
                                    bool idle)
{
    const struct request *request = &attempt->group->request;
    if (!request->cluster_queue)
        return NULL;
    struct quotas queues = accounts_quotas(accounts, FACT_CLUSTER_QUEUE, "");
    const struct quota *queue = quota_named(&queues, request->cluster_queue);
    if (!queue)
        return NULL;
    struct arena *arena = accounts->arena;
    struct flavor_choice *choice = ARENA_NEW(arena, struct flavor_choice, 1);
    *choice = (struct flavor_choice){attempt, request, arena, idle, .queue = queue};
    choice->supplies = ARENA_NEW(arena, struct supply, queue->ceilings.count);
    choice->chosen = ARENA_NEW(arena, const struct flavor **, request->roles.count);
    for (uint32_t i = 0; i < request->roles.count; i++)
        choice->chosen[i] =
            ARENA_NEW(arena, const struct flavor *, request->roles.items[i].flavors.count);
    if (request->notes.credit && !idle)
        choice->reserved = (struct debits){request->notes.credit, 1, 0};
    else if (!idle && !request->notes.additional)
        choice->reserved = flavors_reserved(accounts->ledger, request, arena);
    if (choice->reserved.count && !request->notes.credit &&
        is_copy(accounts->ledger, attempt->group, arena))
        choice->reserved.count = 0;
    gather_tree(choice, accounts, &queues);
    return choice;
}

void flavors_set_fixed(struct flavor_choice *choice, const int64_t *counts)
{
    choice->fixed = counts;
}

const struct quota *flavors_queue(const struct flavor_choice *choice)
{
    return choice->queue;
}

static const struct ceiling *ceiling_in(const struct quota *quota, const char *flavor,
                                        const char *resource)
{
    if (quota)
        LIST_EACH(ceiling, &quota->ceilings)
            if (text_equal(ceiling->flavor, flavor) && text_equal(ceiling->resource, resource))
                return ceiling;
    return NULL;
}

static struct lender lender_of(const struct cohort_member *member, const struct ceiling *like)
{
    const struct ceiling *own = ceiling_in(member->quota, like->flavor, like->resource);
    if (!own)
        return (struct lender){member->parent, 0, NO_CEILING, NO_CEILING, 0};
    return (struct lender){member->parent, own->most, own->borrows, own->lends,
                           member->used ? member->used[own - member->quota->ceilings.items] : 0};
}

static int64_t need_of(const struct role *role, const char *resource, int64_t count)
{
    return text_equal(resource, RESOURCE_PODS)
               ? count
               : number_multiply(amounts_get(&role->resources, resource), count);
}

static bool may_have(const struct role *role, const char *name)
{
    LIST_EACH(group, &role->flavors)
        LIST_EACH(flavor, &group->flavors)
            if (text_equal(flavor->name, name))
                return true;
    return false;
}

/* In whichever flavors. */
static int64_t reserved_of(const struct quota *queue, const struct debits *reserved,
                           const char *resource, struct arena *arena)
{
    int64_t sum = 0;
    LIST_EACH(ceiling, &queue->ceilings) {
        if (!text_equal(ceiling->resource, resource))
            continue;
        const char *measure = flavor_measure(ceiling->flavor, resource, arena);
        LIST_EACH(debit, reserved)
            if (text_equal(debit->name, queue->name))
                sum = number_add(sum, amounts_get(&debit->amounts, measure));
    }
    return sum;
}

bool flavors_outgrow_workloads(struct ledger *ledger, const struct group *group,
                               const struct request *allowed, const int64_t *counts,
                               struct arena *arena)
{
    struct debits reserved = ledger_admitted(ledger, allowed, arena);
    const struct quota *queue =
        quota_named(ledger_quotas(ledger, FACT_CLUSTER_QUEUE, ""), allowed->cluster_queue);
    if (reserved.count == 0 || !queue || !flavors_know_workloads(ledger, arena))
        return false;
    LIST_EACH(ceiling, &queue->ceilings) {
        int64_t need = 0;
        for (uint32_t i = 0; i < allowed->roles.count; i++)
            need =
                number_add(need, need_of(&allowed->roles.items[i], ceiling->resource, counts[i]));
        if (need > reserved_of(queue, &reserved, ceiling->resource, arena))
            return true;
    }
    return is_copy(ledger, group, arena);
}

/* What is reserved for the members that are still to be placed. */
static int64_t credit_under(const struct flavor_choice *choice, const struct ceiling *ceiling)
{
    const char *measure = flavor_measure(ceiling->flavor, ceiling->resource, choice->arena);
    const struct roles *roles = &choice->request->roles;
    int64_t credit = 0;
    LIST_EACH(debit, &choice->reserved)
        if (text_equal(debit->name, choice->queue->name))
            credit = number_add(credit, amounts_get(&debit->amounts, measure));
    for (uint32_t i = 0; choice->fixed && credit > 0 && i < roles->count; i++)
        if (may_have(&roles->items[i], ceiling->flavor))
            credit -=
                number_min(credit, need_of(&roles->items[i], ceiling->resource, choice->fixed[i]));
    return credit;
}

static struct supply *supply_of(struct flavor_choice *choice, const struct ceiling *ceiling)
{
    struct supply *supply = &choice->supplies[ceiling - choice->queue->ceilings.items];
    if (supply->known)
        return supply;
    struct lender *tree = ARENA_NEW(choice->arena, struct lender, choice->tree.count);
    for (uint32_t i = 0; i < choice->tree.count; i++)
        tree[i] = lender_of(&choice->tree.items[i], ceiling);
    struct lender *own = &tree[choice->place];
    if (choice->reserved.count)
        own->used = number_max(own->used - credit_under(choice, ceiling), 0);
    supply->known = true;
    supply->at_home = own->own - own->used;
    supply->left = cohort_available(tree, choice->tree.count, choice->place);
    return supply;
}

static void give_flavor(struct role *role, const struct flavor *flavor, struct arena *arena)
{
    role->rules.capacity = role->tolerations.capacity = 0;
    LIST_EACH(label, &flavor->labels) {
        struct strings value = {0};
        *LIST_PUSH(arena, &value) = label->value;
        *LIST_PUSH(arena, &role->rules) = (struct node_rule){
            reason_name(REASON_SELECTOR), label->key, label_filter(label->key, RELATION_IN, value)};
    }
    LIST_EACH(toleration, &flavor->tolerations)
        *LIST_PUSH(arena, &role->tolerations) = *toleration;
}

static bool is_of_flavor(const struct labels *node, const struct flavor *flavor)
{
    LIST_EACH(label, &flavor->labels)
        if (!text_equal(labels_get(node, label->key), label->value))
            return false;
    return true;
}

void flavors_keep(struct role *role, const struct labels *node, struct arena *arena)
{
    LIST_EACH(group, &role->flavors) {
        const struct flavor *given = NULL;
        LIST_EACH(flavor, &group->flavors)
            given = !given && is_of_flavor(node, flavor) ? flavor : given;
        if (given)
            give_flavor(role, given, arena);
    }
}

/* One group of one role's resources, for which a flavor is wanted. */
struct flavor_question {
    const struct role *role;
    const struct flavor_group *group;
    int64_t count;
    const struct flavor *forced; /* the choice of a role with which it shares a domain, or NULL */
};

static bool has_room(const struct flavor_choice *choice, const struct flavor_question *question,
                     const struct flavor *flavor)
{
    struct role role = *question->role;
    struct request alone = {.roles = {&role, 1, 0}, .rules = choice->request->rules};
    role.count = role.min = role.every_node ? 1 : (uint32_t)question->count;
    role.attracts = (struct peer_terms){0};
    give_flavor(&role, flavor, choice->arena);
    struct scope scope = choice->attempt->scope;
    scope.fixed = NULL;
    struct window window =
        choice->idle ? (struct window){.plane = PLANE_IDLE} : attempt_window(choice->attempt);
    struct matcher *matcher = matcher_prepare_quietly(&scope, &alone);
    return !matcher || matcher_fits(matcher, &window) != FIT_NO;
}

/* From the worst to the best. */
enum flavor_fit { FLAVOR_NONE, FLAVOR_NO_ROOM, FLAVOR_BORROWED, FLAVOR_GOOD };

static enum flavor_fit offer_of(struct flavor_choice *choice,
                                const struct flavor_question *question, const struct flavor *flavor,
                                struct excess *excess)
{
    bool borrows = false;
    LIST_EACH(resource, &question->group->resources) {
        int64_t need = need_of(question->role, *resource, question->count);
        const struct ceiling *ceiling = ceiling_in(choice->queue, flavor->name, *resource);
        if (need == 0)
            continue;
        struct supply supply = ceiling ? *supply_of(choice, ceiling) : (struct supply){0};
        need = number_add(need, supply.taken);
        borrows |= need > supply.at_home;
        if (need <= supply.left)
            continue;
        struct ceiling none = {*resource, .flavor = flavor->name};
        if (!excess->quota)
            *excess = (struct excess){choice->queue, arena_copy(choice->arena, &none, sizeof none),
                                      need, supply.left, choice->idle};
        return FLAVOR_NONE;
    }
    /* On the idle cluster any flavor may be the one, since the earlier ones may be full by then. */
    if ((flavor->minds_room || choice->idle) && question->group->flavors.count > 1 &&
        question->count > 0 && !has_room(choice, question, flavor))
        return FLAVOR_NO_ROOM;
    return borrows && choice->queue->borrows_last ? FLAVOR_BORROWED : FLAVOR_GOOD;
}

static const struct flavor *choose(struct flavor_choice *choice,
                                   const struct flavor_question *question, struct excess *excess)
{
    const struct flavor *best = NULL;
    enum flavor_fit best_offer = FLAVOR_NONE;
    LIST_EACH(flavor, &question->group->flavors) {
        if (best_offer == FLAVOR_GOOD ||
            (question->forced && !text_equal(question->forced->name, flavor->name)))
            continue;
        enum flavor_fit offer = offer_of(choice, question, flavor, excess);
        if (offer > best_offer) {
            best = flavor;
            best_offer = offer;
        }
    }
    return best;
}

static bool offers(const struct flavor_group *group, const struct flavor *wanted)
{
    LIST_EACH(flavor, &group->flavors)
        if (text_equal(flavor->name, wanted->name))
            return true;
    return false;
}

static const struct flavor *forced_on(const struct flavor_choice *choice, uint32_t number,
                                      const struct flavor_group *group)
{
    const struct role *roles = choice->request->roles.items;
    for (uint32_t i = 0; roles[number].locality.set && i < number; i++)
        for (uint32_t j = 0; j < roles[i].flavors.count; j++)
            if (text_equal(roles[i].locality.set, roles[number].locality.set) &&
                offers(group, choice->chosen[i][j]))
                return choice->chosen[i][j];
    return NULL;
}

struct excess flavors_choose(struct flavor_choice *choice, const int64_t *counts)
{
    for (uint32_t i = 0; i < choice->queue->ceilings.count; i++)
        choice->supplies[i].taken = 0;
    for (uint32_t i = 0; i < choice->request->roles.count; i++) {
        const struct role *role = &choice->request->roles.items[i];
        for (uint32_t j = 0; j < role->flavors.count; j++) {
            const struct flavor_group *group = &role->flavors.items[j];
            struct flavor_question question = {role, group, counts[i], forced_on(choice, i, group)};
            struct excess excess = {0};
            const struct flavor *flavor = choose(choice, &question, &excess);
            if (!flavor)
                return excess;
            choice->chosen[i][j] = flavor;
            LIST_EACH(resource, &group->resources) {
                const struct ceiling *ceiling = ceiling_in(choice->queue, flavor->name, *resource);
                struct supply *supply = ceiling ? supply_of(choice, ceiling) : NULL;
                if (supply)
                    supply->taken = number_add(supply->taken, need_of(role, *resource, counts[i]));
            }
        }
    }
    return (struct excess){0};
}

void flavors_apply(const struct flavor_choice *choice, struct roles *roles)
{
    for (uint32_t i = 0; i < roles->count; i++) {
        struct role *role = &roles->items[i];
        struct flavor_groups given = {0};
        for (uint32_t j = 0; j < role->flavors.count; j++) {
            struct flavor_group *group = LIST_PUSH(choice->arena, &given);
            group->resources = role->flavors.items[j].resources;
            *LIST_PUSH(choice->arena, &group->flavors) = *choice->chosen[i][j];
            give_flavor(role, choice->chosen[i][j], choice->arena);
        }
        role->flavors = given;
    }
}

struct debit *flavors_debit(const struct request *request, const int64_t *counts,
                            struct arena *arena)
{
    struct debit debit = {.name = request->cluster_queue};
    for (uint32_t i = 0; i < request->roles.count; i++) {
        const struct role *role = &request->roles.items[i];
        LIST_EACH(group, &role->flavors) {
            LIST_EACH(resource, &group->resources) {
                const char *name = flavor_measure(group->flavors.items[0].name, *resource, arena);
                int64_t *sum = amounts_slot(&debit.amounts, arena, name);
                *sum = number_add(*sum, need_of(role, *resource, counts[i]));
            }
        }
    }
    return arena_copy(arena, &debit, sizeof debit);
}

const struct request *flavors_any(const struct request *request, struct arena *arena)
{
    if (!request->cluster_queue)
        return request;
    struct request *any = arena_copy(arena, request, sizeof *request);
    any->roles.items = arena_copy(arena, any->roles.items, any->roles.count * sizeof(struct role));
    LIST_EACH(role, &any->roles)
        LIST_EACH(group, &role->flavors)
            LIST_EACH(flavor, &group->flavors)
                give_flavor(role, &(struct flavor){.tolerations = flavor->tolerations}, arena);
    return any;
}

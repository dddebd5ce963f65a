/* Node filters, taints and tolerations to sets of nodes.
 *
 * What depends on the nodes alone is kept with the index, so that a stream of
 * like requests works it out once.
 */
#include "match/common/filter.h"

/* The words of node sets that one index keeps: 16 MB. Past it, each request pays its own way. */
enum { MEMO_WORDS = 2 << 20, MEMO_OVERHEAD_WORDS = 32 };

struct memo {
    struct map by_hash; /* of struct eligibility */
    size_t words;
};

static bool tolerated(const struct role *role, const struct taint *taint)
{
    return role && tolerations_cover(&role->tolerations, taint);
}

static enum reason_code taint_code(const struct taint *taint)
{
    if (!taint->transient)
        return REASON_TAINT;
    if (text_equal(taint->key, TAINT_DRAINED))
        return REASON_DRAINED;
    if (text_equal(taint->key, TAINT_RESERVED))
        return REASON_RESERVED;
    return text_ends(taint->key, "/unschedulable") ? REASON_CORDONED : REASON_UNREADY;
}

/* How many labels one bar names, and how many bars the rules of one role are divided into. */
enum { NAMED_KEYS = 4, NAMED_TESTS = 32 };

static void add_keys(const struct filter *filter, struct strings *keys, struct arena *arena)
{
    if (filter->kind == FILTER_RANK)
        strings_add_once(keys, arena, "rank");
    if (filter->kind == FILTER_LABEL)
        strings_add_once(keys, arena, *filter->requirement.key ? filter->requirement.key : "name");
    LIST_EACH(part, &filter->parts)
        if (keys->count < NAMED_KEYS)
            add_keys(part, keys, arena);
}

/* The labels or properties that a filter tests, joined by commas; NULL for none. */
static const char *keys_of(const struct filter *filter, struct arena *arena)
{
    struct strings keys = {0};
    const char *joined = NULL;
    add_keys(filter, &keys, arena);
    LIST_EACH(key, &keys)
        joined = joined ? arena_format(arena, "%s,%s", joined, *key) : arena_string(arena, *key);
    return joined;
}

/* A rule with no key is taken apart, so that a refusal can name the test that a node fails. */
static void bar_rule(struct bars *bars, struct index *index, const struct node_rule *rule,
                     struct arena *arena)
{
    const struct filter *filter = &rule->filter;
    bool divides = filter->kind == FILTER_ALL
                       ? bars->count + filter->parts.count <= NAMED_TESTS
                       : filter->kind == FILTER_ANY && filter->parts.count == 1;
    if (!rule->key && divides) {
        LIST_EACH(part, &filter->parts)
            bar_rule(bars, index, &(struct node_rule){rule->code, NULL, *part}, arena);
        return;
    }
    *LIST_PUSH(arena, bars) = (struct bar){
        .code = reason_named(rule->code),
        .key = rule->key ? arena_string(arena, rule->key) : keys_of(filter, arena),
        .nodes = filter_invert(index, filter_nodes(index, filter, arena)),
    };
}

/* Taints that differ only in value or effect share a bar: a reason names the key alone. */
static void bar_taints(struct bars *bars, struct index *index, const struct role *role,
                       bool transient, struct arena *arena)
{
    struct map sets = {0};
    for (uint32_t number = 0; number < index_survey(index)->taints; number++) {
        const struct taint *taint = index_taint(index, number);
        if (taint->transient != transient || tolerated(role, taint))
            continue;
        void **set = map_slot_string(&sets, arena, taint->key);
        if (!*set) {
            *set = filter_no_node(index, arena);
            *LIST_PUSH(arena, bars) = (struct bar){taint_code(taint), taint->key, *set, transient};
        }
        positions_add(index_tainted(index, number), *set);
    }
}

static uint64_t *less_bars(const struct index *index, const uint64_t *nodes,
                           const struct bars *bars, bool transient, struct arena *arena)
{
    uint32_t words = index_survey(index)->node_blocks;
    uint64_t *rest = arena_copy(arena, nodes, words * sizeof *nodes);
    LIST_EACH(bar, bars)
        if (transient || !bar->transient)
            bitmap_remove(rest, bar->nodes, words);
    return rest;
}

/* By the nodes' labels and taints alone. */
static struct eligibility work_out(const struct scope *scope, const struct request *request,
                                   const struct role *role, struct arena *arena)
{
    struct index *index = scope->index;
    struct bars bars = {0};
    if (scope->queue) {
        struct node_rule rule = {reason_name(REASON_QUEUE), scope->queue->name,
                                 scope->queue->requires};
        bar_rule(&bars, index, &rule, arena);
    }
    LIST_EACH(rule, &request->rules)
        bar_rule(&bars, index, rule, arena);
    for (uint32_t i = 0; role && i < role->rules.count; i++)
        bar_rule(&bars, index, &role->rules.items[i], arena);
    bar_taints(&bars, index, role, false, arena);
    bar_taints(&bars, index, role, true, arena);
    bars.capacity = 0;

    const uint64_t *every = filter_every_node(index, arena);
    return (struct eligibility){less_bars(index, every, &bars, false, arena),
                                less_bars(index, every, &bars, true, arena), bars};
}

static uint64_t hash_optional(const char *text, uint64_t seed)
{
    return text ? hash_string(text, seed) : hash_number(seed + 1);
}

static uint64_t hash_filter(const struct filter *filter, uint64_t seed)
{
    const struct requirement *requirement = &filter->requirement;
    uint64_t hash = hash_number(seed + filter->kind + ((uint64_t)filter->parts.count << 8));
    if (filter->kind == FILTER_RANK)
        return hash_bytes(filter->ranks.items, filter->ranks.count * sizeof *filter->ranks.items,
                          hash);
    if (filter->kind == FILTER_LABEL) {
        hash = hash_string(requirement->key, hash + requirement->relation);
        LIST_EACH(value, &requirement->values)
            hash = hash_string(*value, hash);
    }
    LIST_EACH(part, &filter->parts)
        hash = hash_filter(part, hash);
    return hash;
}

static uint64_t hash_rules(const struct node_rules *rules, uint64_t hash)
{
    LIST_EACH(rule, rules)
        hash = hash_filter(&rule->filter, hash_optional(rule->key, hash_string(rule->code, hash)));
    return hash;
}

static uint64_t hash_question(const struct scope *scope, const struct request *request,
                              const struct role *role)
{
    uint64_t hash = 0;
    if (scope->queue)
        hash = hash_filter(&scope->queue->requires, hash_string(scope->queue->name, 1));
    hash = hash_rules(&request->rules, hash);
    if (!role)
        return hash;
    hash = hash_rules(&role->rules, hash);
    if (index_survey(scope->index)->taints == 0)
        return hash;
    LIST_EACH(toleration, &role->tolerations) {
        hash = hash_optional(toleration->key, hash);
        hash = hash_optional(toleration->value, hash);
        hash = hash_optional(toleration->effect, hash);
    }
    return hash;
}

static struct eligibility recall(const struct scope *scope, const struct request *request,
                                 const struct role *role)
{
    static const char memo_key[] = "filter";
    struct arena *arena = index_arena(scope->index);
    void **slot = index_memo(scope->index, memo_key, sizeof memo_key);
    if (!*slot)
        *slot = ARENA_NEW(arena, struct memo, 1);
    struct memo *memo = *slot;

    uint64_t hash = hash_question(scope, request, role);
    struct eligibility *known = map_find(&memo->by_hash, hash);
    if (known)
        return *known;
    if (memo->words > MEMO_WORDS)
        return work_out(scope, request, role, scope->arena);
    known = ARENA_NEW(arena, struct eligibility, 1);
    *known = work_out(scope, request, role, arena);
    memo->words += (size_t)(known->bars.count + 3) *
                   (index_survey(scope->index)->node_blocks + MEMO_OVERHEAD_WORDS);
    *map_slot(&memo->by_hash, arena, hash) = known;
    return *known;
}

static void bar_set(struct bars *bars, enum reason_code code, const uint64_t *nodes, bool transient,
                    struct arena *arena)
{
    if (nodes)
        *LIST_PUSH(arena, bars) = (struct bar){code, NULL, nodes, transient};
}

static void copy_bars(struct bars *to, const struct bars *from, bool transient, struct arena *arena)
{
    LIST_EACH(bar, from)
        if (bar->transient == transient)
            *LIST_PUSH(arena, to) = *bar;
}

/* A window that has gone leaves a request that names it no node. */
static void bar_outside(struct bars *bars, const struct scope *scope, const char *name)
{
    const struct indexed_window *named = windows_find(scope->index, name);
    uint64_t *outside = filter_every_node(scope->index, scope->arena);
    if (named)
        bitmap_remove(outside, named->nodes, index_survey(scope->index)->node_blocks);
    *LIST_PUSH(scope->arena, bars) = (struct bar){REASON_OUTSIDE_WINDOW, name, outside, false};
}

static struct eligibility under_orders(const struct scope *scope, const struct request *request,
                                       const struct role *role)
{
    struct index *index = scope->index;
    struct arena *arena = scope->arena;
    struct eligibility standing = recall(scope, request, role);
    struct bars orders = {0};
    if (request->window)
        bar_outside(&orders, scope, request->window);
    bar_set(&orders, REASON_EXCLUDED, index_node_set(index, SET_EXCLUDED), false, arena);
    bar_set(&orders, REASON_DRAINED, index_node_set(index, SET_DRAINED), true, arena);
    bar_set(&orders, REASON_CORDONED, scope->leaving, true, arena);
    bar_set(&orders, REASON_RESERVED, scope->avoid, true, arena);
    if (orders.count == 0 && !scope->without)
        return standing;

    struct eligibility eligibility = {0};
    copy_bars(&eligibility.bars, &standing.bars, false, arena);
    copy_bars(&eligibility.bars, &orders, false, arena);
    copy_bars(&eligibility.bars, &standing.bars, true, arena);
    copy_bars(&eligibility.bars, &orders, true, arena);
    /* Nodes that are not in the cluster are no reason for anything, so they get no bar. */
    bar_set(&orders, REASON_NONE, scope->without, false, arena);
    eligibility.ever = less_bars(index, standing.ever, &orders, false, arena);
    eligibility.now = less_bars(index, standing.now, &orders, true, arena);
    return eligibility;
}

struct eligibility filter_eligible(const struct scope *scope, const struct request *request,
                                   const struct role *role)
{
    struct eligibility eligibility = under_orders(scope, request, role);
    if (scope->in_service)
        eligibility.ever = eligibility.now;
    return eligibility;
}

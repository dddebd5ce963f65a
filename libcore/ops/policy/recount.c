#include "ops/policy/recount.h"

#include "format/format.h"
#include "ops/policy/accounts.h"

/* A reader starts `unseen` at what the status reports. True if any ceiling has changed. */
static bool recount(struct ledger *ledger, struct quota *quota, const struct quotas *input,
                    struct arena *arena)
{
    struct fact_source facts = ledger_fact_source(ledger);
    struct accounts accounts = {ledger, arena, input, CHARGED_SHOWN};
    const int64_t *shown = accounts_charged(&accounts, quota);
    const int64_t *objects = kube_count_objects(&facts, quota, arena);
    bool changed = false;
    for (uint32_t i = 0; i < quota->ceilings.count; i++) {
        struct ceiling *ceiling = &quota->ceilings.items[i];
        int64_t unseen = number_min(ceiling->unseen, ceiling->reported - shown[i]);
        unseen = number_max(unseen, number_max(objects[i] - shown[i], 0));
        changed |= unseen != ceiling->unseen;
        ceiling->unseen = unseen;
    }
    return changed;
}

void recount_stored(struct ledger *ledger, struct arena *arena)
{
    static const char *const kinds[] = {FACT_RESOURCE_QUOTA, FACT_CLUSTER_QUEUE,
                                        FACT_VOLCANO_QUEUE};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct arena_mark start = arena_mark(arena);
        struct facts facts = ledger_facts_of_kind(ledger, kinds[i], arena);
        struct facts changed = {ARENA_NEW(arena, struct fact, facts.count), 0, facts.count};
        struct arena_mark mark = arena_mark(arena);
        LIST_EACH(fact, &facts) {
            if (fact->quota && recount(ledger, fact->quota, NULL, arena))
                changed.items[changed.count++] = *fact;
            arena_rewind(arena, mark);
        }
        LIST_EACH(fact, &changed)
            ledger_put_fact(ledger, fact);
        arena_rewind(arena, start);
    }
}

static uint64_t scopes_hash(const struct quota *quota)
{
    uint64_t sum = 0;
    LIST_EACH(scope, &quota->scopes) {
        uint64_t hash = hash_string(scope->key, scope->relation);
        LIST_EACH(value, &scope->values)
            hash += hash_string(*value, 0);
        sum += hash_number(hash);
    }
    return sum;
}

static void inherit(struct quota *quota, const struct quota *stored)
{
    if (account_of_quota(quota) != account_of_quota(stored) ||
        scopes_hash(quota) != scopes_hash(stored))
        return;
    LIST_EACH(ceiling, &quota->ceilings) {
        uint64_t measure = measure_of_ceiling(quota, ceiling);
        LIST_EACH(known, &stored->ceilings)
            if (measure_of_ceiling(stored, known) == measure)
                ceiling->unseen = number_max(ceiling->unseen, known->unseen);
    }
}

void recount_input(struct ledger *ledger, const struct quotas *quotas, struct arena *arena)
{
    LIST_EACH(quota, quotas) {
        recount(ledger, *quota, quotas, arena);
        const struct quotas *stored = ledger_quotas(ledger, (*quota)->kind, (*quota)->namespace);
        LIST_EACH(like, stored)
            inherit(*quota, *like);
    }
}

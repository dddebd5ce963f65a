/* The bounded history of groups that have ended, and the latest ending under each name. */
#include "ledger/private.h"

struct endings ledger_history(struct ledger *ledger, struct arena *arena)
{
    struct endings endings = {0};
    struct scan scan;
    store_scan(ledger->store, TABLE_HISTORY, NOTHING, 0, &scan);
    while (scan_next(&scan))
        ledger_decode(ledger, &schema_ending, scan.value, arena, LIST_PUSH(arena, &endings));
    return endings;
}

/* 0 if history has no such name. */
static uint64_t latest_number(struct ledger *ledger, const char *name)
{
    return number_at(store_get(ledger->store, TABLE_ENDINGS, NAME_KEY(name)), 0);
}

static void forget(struct ledger *ledger, uint64_t number)
{
    struct slice bytes = store_get(ledger->store, TABLE_HISTORY, NUMBERS(number));
    if (!bytes.data)
        return;
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct ending ending;
    ledger_decode(ledger, &schema_ending, bytes, &ledger->scratch, &ending);
    if (latest_number(ledger, ending.name) == number)
        store_delete(ledger->store, TABLE_ENDINGS, NAME_KEY(ending.name));
    store_delete(ledger->store, TABLE_HISTORY, NUMBERS(number));
    arena_rewind(&ledger->scratch, mark);
}

void ledger_add_ending(struct ledger *ledger, const struct ending *ending)
{
    uint64_t number = ledger->counters.next_ending++;
    if (number > LIMIT_HISTORY)
        forget(ledger, number - LIMIT_HISTORY);
    ledger_put(ledger, TABLE_HISTORY, NUMBERS(number), &schema_ending, ending);
    store_put(ledger->store, TABLE_ENDINGS, NAME_KEY(ending->name), NUMBERS(number));
}

struct ending *ledger_ending(struct ledger *ledger, const char *name, struct arena *arena)
{
    uint64_t number = latest_number(ledger, name);
    if (number == 0)
        return NULL;
    struct ending *ending = ARENA_NEW(arena, struct ending, 1);
    ledger_decode(ledger, &schema_ending, store_get(ledger->store, TABLE_HISTORY, NUMBERS(number)),
                  arena, ending);
    return ending;
}

void ledger_amend_ending(struct ledger *ledger, const struct ending *ending)
{
    uint64_t number = latest_number(ledger, ending->name);
    ledger_put(ledger, TABLE_HISTORY, NUMBERS(number), &schema_ending, ending);
}

void ledger_derive_endings(struct ledger *ledger)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct scan scan;
    store_scan(ledger->store, TABLE_HISTORY, NOTHING, 0, &scan);
    while (scan_next(&scan)) {
        struct ending ending;
        ledger_decode(ledger, &schema_ending, scan.value, &ledger->scratch, &ending);
        store_put(ledger->store, TABLE_ENDINGS, NAME_KEY(ending.name),
                  NUMBERS(number_at(scan.key, 0)));
        arena_rewind(&ledger->scratch, mark);
    }
}

struct amounts ledger_purges(struct ledger *ledger, struct arena *arena)
{
    struct amounts purges = {0};
    struct facts facts = ledger_facts_of_kind(ledger, FACT_PURGES, arena);
    LIST_EACH(fact, &facts)
        *amounts_slot(&purges, arena, fact->name) =
            number_max(strtoll(text_or(fact->text, "0"), NULL, 10), 0);
    return purges;
}

void ledger_count_purge(struct ledger *ledger, const char *reason)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct amounts purges = ledger_purges(ledger, &ledger->scratch);
    long long count = number_add(amounts_get(&purges, reason), 1);
    ledger_put_fact(ledger, &(struct fact){.kind = FACT_PURGES,
                                           .namespace = "",
                                           .name = reason,
                                           .text = arena_format(&ledger->scratch, "%lld", count)});
    arena_rewind(&ledger->scratch, mark);
}

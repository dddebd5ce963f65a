#include "ops/policy/accounts.h"

#include <inttypes.h>

const struct quota *quota_named(const struct quotas *quotas, const char *name)
{
    LIST_EACH(quota, quotas)
        if (text_equal((*quota)->name, name))
            return *quota;
    return NULL;
}

struct quotas accounts_quotas(const struct accounts *accounts, const char *kind,
                              const char *namespace)
{
    const struct quotas *stored = ledger_quotas(accounts->ledger, kind, namespace);
    struct quotas own = {0};
    if (accounts->input)
        LIST_EACH(quota, accounts->input)
            if (text_equal((*quota)->kind, kind) && text_equal((*quota)->namespace, namespace))
                *LIST_PUSH(accounts->arena, &own) = *quota;
    if (own.count == 0)
        return (struct quotas){stored->items, stored->count, 0};
    struct quotas all = {own.items, own.count, 0};
    LIST_EACH(quota, stored)
        if (!quota_named(&own, (*quota)->name))
            *LIST_PUSH(accounts->arena, &all) = *quota;
    return all;
}

static void add_those_below(const struct accounts *accounts, const struct quota *top, int64_t *sums)
{
    struct quotas queues = accounts_quotas(accounts, top->kind, "");
    struct strings found = {0};
    *LIST_PUSH(accounts->arena, &found) = top->name;
    for (uint32_t i = 0; i < found.count; i++) {
        LIST_EACH(queue, &queues) {
            if (!text_equal((*queue)->parent, found.items[i]) ||
                text_equal((*queue)->name, top->name))
                continue;
            *LIST_PUSH(accounts->arena, &found) = (*queue)->name;
            ledger_charged(accounts->ledger, top, account_of_quota(*queue), accounts->upto, sums);
        }
    }
}

int64_t *accounts_charged(const struct accounts *accounts, const struct quota *quota)
{
    int64_t *sums = ARENA_NEW(accounts->arena, int64_t, quota->ceilings.count);
    ledger_charged(accounts->ledger, quota, account_of_quota(quota), accounts->upto, sums);
    if (quota->ceilings.count && text_equal(quota->kind, FACT_VOLCANO_QUEUE))
        add_those_below(accounts, quota, sums);
    return sums;
}

int64_t *accounts_used(const struct accounts *accounts, const struct quota *quota)
{
    int64_t *sums = accounts_charged(accounts, quota);
    for (uint32_t i = 0; i < quota->ceilings.count; i++)
        sums[i] = number_add(sums[i], quota->ceilings.items[i].unseen);
    return sums;
}

/* As kubectl would print it. */
static const char *spelled(const char *resource, int64_t value, struct arena *arena)
{
    static const char *const units[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi"};
    if (measure_is_cpu(resource))
        return value % MILLICORES ? arena_format(arena, "%" PRId64 "m", value)
                                  : arena_format(arena, "%" PRId64, value / MILLICORES);
    bool in_bytes = text_ends(resource, "memory") || text_ends(resource, "storage") ||
                    strstr(resource, "hugepages-");
    size_t unit = 0;
    for (; in_bytes && value && value % 1024 == 0 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1024;
    return arena_format(arena, "%" PRId64 "%s", value, units[unit]);
}

static const char *title(const struct quota *quota, struct arena *arena)
{
    const char *kind = text_equal(quota->kind, FACT_VOLCANO_QUEUE) ? "Queue" : quota->kind;
    return arena_format(arena, "%s %s%s%s", kind, quota->namespace, *quota->namespace ? "/" : "",
                        quota->name);
}

static struct reason reason_of(const struct quota *quota, const char *key)
{
    return (struct reason){
        .code = REASON_QUOTA, .key = key, .queue = *quota->namespace ? NULL : quota->name};
}

struct refusal excess_refusal(const struct excess *excess, struct arena *arena)
{
    const char *resource = excess->ceiling->resource;
    const char *flavor = excess->ceiling->flavor;
    return refusal_of(arena, reason_of(excess->quota, resource),
                      arena_format(arena, "it needs %s of %s%s%s, and %s %s %s %s",
                                   spelled(resource, excess->needed, arena), resource,
                                   flavor ? " in flavor " : "", text_or(flavor, ""),
                                   title(excess->quota, arena), excess->of_whole ? "allows" : "has",
                                   spelled(resource, number_max(excess->left, 0), arena),
                                   excess->of_whole ? "in all" : "left"));
}

struct refusal closed_refusal(const struct quota *quota, struct arena *arena)
{
    const char *name = title(quota, arena);
    return refusal_of(arena, reason_of(quota, name),
                      arena_format(arena, "%s admits nothing: %s", name, quota->closed));
}

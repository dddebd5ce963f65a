/* What each user has used of late, and what all have. Use accrues while groups run, and fades. */
#include "ledger/private.h"

#include <math.h>

enum { EVERYONE = 0 };

static int64_t cpu_of_units(const struct layout *layout, struct bits taken)
{
    int64_t cpu = 0;
    LIST_EACH(run, &layout->runs) {
        uint32_t end = (uint32_t)number_min(run->first_bit + run->count, (int64_t)taken.count * 64);
        if (run->first_bit < end && text_equal(run->resource, RESOURCE_CPU))
            cpu += bitmap_count_range(taken.items, run->first_bit, end) * run->amount;
    }
    return cpu;
}

static int64_t cpu_of_hold(struct ledger *ledger, const struct hold *hold)
{
    const struct node *node =
        hold->exclusive || hold->taken.count ? ledger_node(ledger, hold->node) : NULL;
    if (node && hold->exclusive)
        return amounts_get(&node->capacity, RESOURCE_CPU);
    if (node && node->layout)
        return cpu_of_units(node->layout, hold->taken);
    return number_multiply(amounts_get(&hold->each, RESOURCE_CPU), hold->count);
}

static bool is_like(const struct hold *a, const struct hold *b)
{
    return a->each.items == b->each.items && a->count == b->count && !a->taken.count &&
           !b->taken.count && !a->exclusive && !b->exclusive;
}

int64_t ledger_held_cpu(struct ledger *ledger, const struct holds *holds)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct map whole = {0};
    int64_t total = 0;
    int64_t cpu = 0;
    LIST_EACH(hold, holds) {
        /* Several roles may each have a hold on a node that the group has to itself. */
        void **counted = hold->exclusive ? map_slot(&whole, &ledger->scratch, hold->node) : NULL;
        if (counted && *counted)
            continue;
        if (counted)
            *counted = hold;
        if (hold == holds->items || !is_like(hold - 1, hold))
            cpu = cpu_of_hold(ledger, hold);
        total = number_add(total, cpu);
    }
    arena_rewind(&ledger->scratch, mark);
    return number_min(total, LIMIT_AMOUNT);
}

/* What `used` is after `seconds` more, in which `held` was held. */
static int64_t faded(const struct ledger *ledger, int64_t used, int64_t held, int64_t seconds)
{
    int64_t half_life = ledger->config.priority.half_life;
    double life = (double)(half_life ? half_life : DEFAULT_HALF_LIFE) / M_LN2;
    if (seconds <= 0)
        return used;
    double lost = -expm1(-(double)seconds / life);
    return llround(fmin((double)used + ((double)held * life - (double)used) * lost, ACCOUNT_MOST));
}

static void bring_up_to_date(const struct ledger *ledger, struct account *account)
{
    account->used = faded(ledger, account->used, account->held, ledger->now - account->as_of);
    account->as_of = number_max(account->as_of, ledger->now);
}

static struct account read_account(struct ledger *ledger, uint64_t number)
{
    struct account account = {0};
    struct slice bytes = store_get(ledger->store, TABLE_ACCOUNTS, NUMBERS(number));
    if (bytes.data)
        ledger_decode(ledger, &schema_account, bytes, &ledger->scratch, &account);
    bring_up_to_date(ledger, &account);
    return account;
}

void ledger_put_account(struct ledger *ledger, const struct account *account)
{
    uint64_t number = account->everyone ? EVERYONE : user_number(account->user);
    ledger_put(ledger, TABLE_ACCOUNTS, NUMBERS(number), &schema_account, account);
}

double accounts_share(struct ledger *ledger, uint64_t user)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    int64_t own = read_account(ledger, user).used;
    int64_t all = own ? read_account(ledger, EVERYONE).used : 0;
    arena_rewind(&ledger->scratch, mark);
    return own == 0 ? 0 : own >= all ? 1 : (double)own / (double)all;
}

static void post(struct ledger *ledger, const char *user, int64_t held, int64_t used)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    for (int everyone = 0; everyone < 2; everyone++) {
        struct account account = read_account(ledger, everyone ? EVERYONE : user_number(user));
        account.everyone = everyone;
        account.user = everyone ? NULL : user;
        account.held = number_min(number_max(account.held + held, 0), ACCOUNT_MOST);
        account.used = number_min(account.used + used, ACCOUNT_MOST);
        ledger_put_account(ledger, &account);
    }
    arena_rewind(&ledger->scratch, mark);
}

static bool is_charged(const struct ledger *ledger, const struct group *group)
{
    return ledger->config.priority.fair_share && group && group->status == GROUP_ALLOCATED;
}

void ledger_charge(struct ledger *ledger, const struct group *old, const struct group *next)
{
    if (is_charged(ledger, old))
        post(ledger, old->request.user, -ledger_held_cpu(ledger, &old->holds), 0);
    if (is_charged(ledger, next))
        post(ledger, next->request.user, ledger_held_cpu(ledger, &next->holds), 0);
}

void ledger_charge_arrears(struct ledger *ledger, const struct group *group)
{
    if (is_charged(ledger, group) && group->start != TIME_NONE)
        post(ledger, group->request.user, 0,
             faded(ledger, 0, ledger_held_cpu(ledger, &group->holds), ledger->now - group->start));
}

void ledger_settle_accounts(struct ledger *ledger)
{
    bool kept = ledger->config.priority.fair_share != 0;
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct scan scan;
    store_scan(ledger->store, TABLE_ACCOUNTS, NOTHING, 0, &scan);
    for (; scan_next(&scan); arena_rewind(&ledger->scratch, mark)) {
        struct account account = read_account(ledger, number_at(scan.key, 0));
        account.held = 0;
        /* Less than a second of one core is as good as nothing. */
        if (kept && account.used >= MILLICORES)
            ledger_put_account(ledger, &account);
        else
            store_delete(ledger->store, TABLE_ACCOUNTS, scan.key);
    }
    const struct group *group;
    for (uint64_t id = 0; kept && (group = ledger_group_after(ledger, id, &ledger->scratch));) {
        id = group->id;
        ledger_charge(ledger, NULL, group);
        arena_rewind(&ledger->scratch, mark);
    }
}

/* The invariants of single records: ranges that keep arithmetic safe, and sound layouts. */
#include "ops/inspect/state_rules.h"

#include "format/format.h"

/* Returns the fault, if there is one. */
#define PASS(check)                                                                                \
    do {                                                                                           \
        const char *fault = (check);                                                               \
        if (fault)                                                                                 \
            return fault;                                                                          \
    } while (0)

/* An end is a time plus durations, and a reservation starts at another's end. */
#define SECONDS_MOST (INT64_MAX / 8)
#define ID_MOST (UINT64_C(1) << 53)

static bool within(int64_t value, int64_t least, int64_t most)
{
    return value >= least && value <= most;
}

static bool is_time(int64_t time)
{
    return within(time, TIME_NONE, SECONDS_MOST);
}

static bool is_duration(int64_t seconds)
{
    return within(seconds, 0, SECONDS_MOST);
}

static const char *unless(bool holds, const char *fault)
{
    return holds ? NULL : fault;
}

static const char *fault_of_amounts(const struct amounts *amounts)
{
    LIST_EACH(amount, amounts)
        PASS(unless(within(amount->value, 0, LIMIT_AMOUNT), "an amount is out of range"));
    return NULL;
}

static const char *fault_of_charge(const struct charge *charge)
{
    PASS(charge ? fault_of_amounts(&charge->limits) : NULL);
    return charge ? fault_of_amounts(&charge->objects) : NULL;
}

static const char *fault_of_debit(const struct debit *debit)
{
    if (debit)
        LIST_EACH(amount, &debit->amounts)
            PASS(unless(amount->value >= 0, "an amount is out of range"));
    return NULL;
}

static const char *fault_of_idset(const struct idset *set)
{
    int64_t last = -1;
    LIST_EACH(range, set) {
        PASS(unless(within(range->first, last + 1, range->last), "a set of ids is out of order"));
        last = range->last;
    }
    return NULL;
}

static const char *fault_of_selector(const struct selector *selector)
{
    LIST_EACH(requirement, selector)
        PASS(unless(requirement->key, "a requirement has no key"));
    return NULL;
}

static const char *fault_of_filter(const struct filter *filter)
{
    PASS(unless(filter->kind != FILTER_LABEL || filter->requirement.key,
                "a requirement has no key"));
    LIST_EACH(part, &filter->parts)
        PASS(fault_of_filter(part));
    return fault_of_idset(&filter->ranks);
}

static const char *fault_of_rules(const struct node_rules *rules)
{
    LIST_EACH(rule, rules) {
        PASS(unless(reason_named(rule->code), "a rule has an unknown code"));
        PASS(fault_of_filter(&rule->filter));
    }
    return NULL;
}

static const char *fault_of_term(const struct peer_term *term)
{
    PASS(term->namespace_selector ? fault_of_selector(term->namespace_selector) : NULL);
    return fault_of_selector(&term->selector);
}

static const char *fault_of_traits(const struct traits *traits)
{
    LIST_EACH(term, &traits->repels)
        PASS(fault_of_term(term));
    return NULL;
}

static const char *fault_of_division(const struct division *division)
{
    PASS(unless(within(division->tasks, 1, LIMIT_MEMBERS) &&
                    division->node_tasks <= LIMIT_MEMBERS && division->max_nodes <= LIMIT_MEMBERS &&
                    division->pooled <= LIMIT_MEMBERS &&
                    within(division->memory_per_cpu, 0, LIMIT_AMOUNT),
                "a count of a role's division is out of range"));
    LIST_EACH(names, &division->known)
        PASS(unless(names->key, "a role's division names no label"));
    PASS(fault_of_amounts(&division->each_node));
    PASS(fault_of_amounts(&division->each_task));
    return fault_of_amounts(&division->each_pooled);
}

static const char *fault_of_role(const struct role *role)
{
    PASS(unless(role->count <= LIMIT_MEMBERS && role->min <= role->count,
                "a role's count is out of range"));
    PASS(unless(!role->locality.slice_key || role->locality.slice_size, "a slice has no size"));
    PASS(role->division ? fault_of_division(role->division) : NULL);
    LIST_EACH(layer, &role->locality.layers)
        PASS(unless(layer->size > 0, "a slice has no size"));
    PASS(role->traits ? fault_of_traits(role->traits) : NULL);
    LIST_EACH(term, &role->attracts)
        PASS(fault_of_term(term));
    LIST_EACH(spread, &role->spreads)
        PASS(fault_of_term(&spread->term));
    PASS(fault_of_rules(&role->rules));
    PASS(fault_of_charge(role->charge));
    return fault_of_amounts(&role->resources);
}

static const char *fault_of_shapes(const struct shapes *shapes)
{
    LIST_EACH(shape, shapes) {
        const struct count_range *count = &shape->count;
        bool grows = count->series == SERIES_MULTIPLY || count->series == SERIES_POWER;
        PASS(unless(within(count->min, 1 + (count->series == SERIES_POWER), LIMIT_AMOUNT) &&
                        count->max >= count->min && within(count->operand, 1 + grows, LIMIT_AMOUNT),
                    "a shape's count is out of range"));
        PASS(fault_of_idset(&count->listed));
        PASS(fault_of_shapes(&shape->with));
    }
    return NULL;
}

static const char *fault_of_request(const struct request *request)
{
    for (int depth = 0; request; request = request->children, depth++) {
        PASS(unless(depth <= LIMIT_FAMILY_DEPTH, "its children nest too deeply"));
        PASS(unless(is_duration(request->duration) && is_duration(request->startup),
                    "a duration is out of range"));
        PASS(unless(is_duration(request->begin) || request->begin == TIME_NEVER,
                    "a time is out of range"));
        LIST_EACH(role, &request->roles)
            PASS(fault_of_role(role));
        PASS(fault_of_shapes(&request->shapes));
        PASS(fault_of_rules(&request->rules));
        LIST_EACH(debit, &request->debits)
            PASS(fault_of_debit(debit));
    }
    return NULL;
}

/* Each part's bit, then its units, then its child parts, with no bit left out or used twice. */
static const char *fault_of_layout(const struct layout *layout)
{
    static const char *const misplaced = "its parts and units do not follow one another";
    const struct part *parts = layout->parts.items;
    uint64_t bit = 0;
    uint32_t next_run = 0;
    PASS(unless(layout->parts.count > 0 && layout_bits(layout) <= 4 * LIMIT_UNITS,
                "its layout is empty or too large"));
    for (uint32_t i = 0; i < layout->parts.count; i++) {
        PASS(unless(parts[i].first_bit == bit++ && (parts[i].parent < i || !(i | parts[i].parent)),
                    misplaced));
        for (; next_run < layout->runs.count && layout->runs.items[next_run].part == i;
             next_run++) {
            const struct unit_run *run = &layout->runs.items[next_run];
            PASS(unless(run->first_bit == bit && run->count > 0, misplaced));
            PASS(unless(within(run->size, 1, LIMIT_AMOUNT) &&
                            within(run->amount, 1, LIMIT_AMOUNT / run->count),
                        "a unit's size is out of range"));
            bit += run->count;
        }
        PASS(unless(within(parts[i].end_bit, (int64_t)bit, parts[parts[i].parent].end_bit),
                    misplaced));
    }
    return unless(next_run == layout->runs.count && bit == layout_bits(layout), misplaced);
}

const char *fault_of_counters(const void *record)
{
    const struct counters *counters = record;
    PASS(unless(counters->next_group - 1 < ID_MOST && counters->next_node - 1 < INT32_MAX,
                "a next id is out of range"));
    return unless(is_time(counters->snapshot_time), "a time is out of range");
}

static const char *fault_of_limits(const struct limits *limits, int64_t default_duration)
{
    return unless((is_duration(limits->duration) || limits->duration == TIME_NEVER) &&
                      (is_duration(default_duration) || default_duration == TIME_NEVER),
                  "a duration is out of range");
}

const char *fault_of_config(const void *record)
{
    const struct config *config = record;
    LIST_EACH(queue, &config->queues) {
        PASS(fault_of_filter(&queue->requires));
        PASS(fault_of_limits(&queue->limits, queue->default_duration));
    }
    LIST_EACH(row, &config->kinds)
        PASS(unless(kube_kind_is_sound(*row), "a row of `kinds` cannot be read"));
    const struct priority_weights *weights = &config->priority;
    PASS(unless(within(weights->age, 0, WEIGHT_MOST) &&
                    within(weights->size, -WEIGHT_MOST, WEIGHT_MOST) &&
                    within(weights->fair_share, 0, WEIGHT_MOST) && is_duration(weights->half_life),
                "a weight of priority is out of range"));
    PASS(config->exclude ? fault_of_filter(config->exclude) : NULL);
    return fault_of_limits(&config->limits, config->default_duration);
}

const char *fault_of_node(const void *record)
{
    const struct node *node = record;
    PASS(unless(node->id > 0, "it has no id"));
    PASS(unless(!node->domain || node->layout || node->gone, "a domain needs a layout"));
    PASS(node->layout ? fault_of_layout(node->layout) : NULL);
    PASS(fault_of_amounts(&node->attached));
    return fault_of_amounts(&node->capacity);
}

const char *fault_of_pod(const void *record)
{
    const struct pod *pod = record;
    PASS(unless(is_time(pod->shown) && is_time(pod->created), "a time is out of range"));
    PASS(fault_of_traits(pod->traits));
    PASS(fault_of_charge(pod->charge));
    return fault_of_amounts(&pod->amounts);
}

static const char *fault_of_quota(const struct quota *quota)
{
    LIST_EACH(ceiling, &quota->ceilings)
        PASS(unless(ceiling->most >= 0 && ceiling->reported >= 0 && ceiling->unseen >= 0 &&
                        ceiling->borrows >= NO_CEILING && ceiling->lends >= NO_CEILING,
                    "a quota is out of range"));
    return fault_of_selector(&quota->scopes);
}

const char *fault_of_fact(const void *record)
{
    const struct fact *fact = record;
    const struct nominee *nominee = fact->nominee;
    PASS(fact->quota ? fault_of_quota(fact->quota) : NULL);
    PASS(fact->pod ? fault_of_amounts(&fact->pod->amounts) : NULL);
    PASS(fact->pod ? fault_of_charge(fact->pod->charge) : NULL);
    PASS(fault_of_debit(fact->debit));
    PASS(fact->wait ? fault_of_traits(fact->wait->traits) : NULL);
    PASS(unless(!fact->wait || (is_time(fact->wait->since) && is_time(fact->wait->clock_start)),
                "a time is out of range"));
    PASS(nominee ? fault_of_traits(nominee->traits) : NULL);
    return nominee ? fault_of_amounts(&nominee->amounts) : NULL;
}

const char *fault_of_hold(const void *record)
{
    const struct hold *hold = record;
    PASS(unless(is_time(hold->vacated), "a time is out of range"));
    for (uint32_t word = 0; word < hold->granted.count; word++) {
        uint64_t taken = word < hold->taken.count ? hold->taken.items[word] : 0;
        PASS(unless(!(hold->granted.items[word] & ~taken),
                    "it is granted a unit that it does not hold"));
    }
    return fault_of_amounts(&hold->each);
}

const char *fault_of_group(const void *record)
{
    const struct group *group = record;
    const int64_t times[] = {group->submitted,   group->start,
                             group->clock_start, group->ready,
                             group->bound_at,    group->stale_since,
                             group->blocked_at,  group->end == TIME_NEVER ? 0 : group->end};
    PASS(unless(group->id > 0, "it has no id"));
    PASS(unless(group->ancestor != group->id, "it is its own ancestor"));
    PASS(unless(!group->ancestor || !group->parent, "it has both a parent and an ancestor"));
    for (size_t i = 0; i < COUNT_OF(times); i++)
        PASS(unless(is_time(times[i]), "a time is out of range"));
    PASS(unless(is_duration(group->first_deadline), "a duration is out of range"));
    PASS(unless(group->status != GROUP_ALLOCATED || group->start != TIME_NONE,
                "it is allocated but has no start"));
    PASS(unless(group->status != GROUP_PENDING || group->holds.count == 0,
                "it is pending but holds nodes"));
    LIST_EACH(hold, &group->holds)
        PASS(fault_of_hold(hold));
    LIST_EACH(vacancy, &group->vacancies)
        PASS(fault_of_hold(vacancy));
    PASS(fault_of_debit(group->debit));
    return fault_of_request(&group->request);
}

const char *fault_of_drain(const void *record)
{
    return unless(is_time(((const struct drain *)record)->since), "a time is out of range");
}

const char *fault_of_account(const void *record)
{
    const struct account *account = record;
    PASS(unless(within(account->used, 0, ACCOUNT_MOST) && within(account->held, 0, ACCOUNT_MOST),
                "an amount is out of range"));
    return unless(is_duration(account->as_of), "a time is out of range");
}

const char *fault_of_window(const void *record)
{
    const struct node_window *window = record;
    PASS(unless(is_duration(window->start) && (is_time(window->end) || window->end == TIME_NEVER),
                "a time is out of range"));
    return unless(window->start < window->end, "it does not end after its start");
}

const char *fault_of_ending(const void *record)
{
    const struct ending *ending = record;
    return unless(is_time(ending->submitted) && is_time(ending->start) && is_time(ending->ended),
                  "a time is out of range");
}

/* What one node takes of a divided role. */
#include "match/gang/divided.h"

static int rate_number(struct divided *divided, const char *resource)
{
    int column = index_column(divided->scope->index, resource);
    if (column < 0)
        return -1;
    for (uint32_t i = 0; i < divided->rates.count; i++)
        if (divided->rates.items[i].column == (uint32_t)column)
            return (int)i;
    LIST_PUSH(divided->scope->arena, &divided->rates)->column = (uint32_t)column;
    return (int)divided->rates.count - 1;
}

/* A resource that has no column is the prepared role's `missing`, or is unchecked. */
static void add_rates(struct divided *divided, const struct amounts *amounts,
                      struct portion_rate per)
{
    LIST_EACH(amount, amounts) {
        int number = rate_number(divided, amount->name);
        if (number < 0)
            continue;
        struct portion_rate *rate = &divided->rates.items[number];
        rate->node += per.node * amount->value;
        rate->task += per.task * amount->value;
        rate->unit += per.unit * amount->value;
    }
}

static const uint32_t *label_numbers(struct index *index, const char *key)
{
    const struct postings *postings = key ? index_postings(index, key) : NULL;
    if (!postings)
        return NULL;
    uint64_t memo_key[] = {hash_string("numbers of a label", 0), hash_string(key, 0)};
    void **known = index_memo(index, memo_key, sizeof memo_key);
    if (*known)
        return *known;
    uint32_t *numbers = ARENA_NEW(index_arena(index), uint32_t, index_survey(index)->nodes);
    for (uint32_t value = 0; value < postings_count(postings); value++) {
        long long number = strtoll(postings_value(postings, value), NULL, 10);
        struct positions nodes = postings_nodes(postings, value);
        for (uint32_t i = 0; i < nodes.count; i++)
            numbers[nodes.items[i]] = (uint32_t)number_min(number_max(number, 1), LIMIT_UNITS);
    }
    return *known = numbers;
}

void portion_prepare(struct divided *divided)
{
    const struct division *division = divided->division;
    struct index *index = divided->scope->index;
    divided->cpu = rate_number(divided, RESOURCE_CPU);
    divided->memory = rate_number(divided, RESOURCE_MEMORY);
    add_rates(divided, &division->each_node, (struct portion_rate){.node = 1});
    add_rates(divided, &division->each_task, (struct portion_rate){.task = 1});
    add_rates(divided, &division->each_pooled, (struct portion_rate){.unit = 1});
    int pods = rate_number(divided, RESOURCE_PODS);
    if (pods >= 0)
        divided->rates.items[pods].node = 1;
    divided->threads = label_numbers(index, LABEL_THREADS);
    divided->grains = label_numbers(index, division->grain);
}

static int64_t number_at(const uint32_t *numbers, uint32_t position)
{
    return numbers && numbers[position] ? numbers[position] : 1;
}

static int64_t rounded_up(int64_t value, int64_t step)
{
    return number_add(value, step - 1) / step * step;
}

static int64_t capacity_of(const struct divided *divided, uint32_t position, int rate)
{
    return index_capacity(divided->scope->index, position, divided->rates.items[rate].column);
}

/* Sets the CPUs that it holds, and gives how many of them it uses. */
static int64_t take_cpus(const struct divided *divided, struct bid share, int64_t *held)
{
    const struct division *division = divided->division;
    const struct portion_rate *rate = &divided->rates.items[divided->cpu];
    int64_t threads = number_at(divided->threads, share.position);
    int64_t used = division->threads ? number_min(division->threads, threads) : threads;
    int64_t core = used * MILLICORES;
    int64_t task = division->own_cores ? rounded_up(rate->task, core) : rate->task;
    int64_t wanted = number_max(rate->node, number_max(number_multiply(task, share.tasks),
                                                       number_multiply(rate->unit, share.units)));
    int64_t cores =
        rounded_up(rounded_up(wanted, core) / core, number_at(divided->grains, share.position));
    if (divided->role->spec->exclusive)
        cores = number_max(cores, capacity_of(divided, share.position, divided->cpu) /
                                      (threads * MILLICORES));
    *held = number_multiply(cores, threads * MILLICORES);
    return number_multiply(cores, used);
}

void portion_amounts(const struct divided *divided, struct bid share, int64_t *amounts)
{
    for (uint32_t i = 0; i < divided->rates.count; i++) {
        const struct portion_rate *rate = &divided->rates.items[i];
        amounts[i] = number_add(rate->node, number_add(number_multiply(rate->task, share.tasks),
                                                       number_multiply(rate->unit, share.units)));
    }
    int64_t cpus = divided->cpu < 0 ? 0 : take_cpus(divided, share, &amounts[divided->cpu]);
    if (divided->memory < 0)
        return;
    int64_t *memory = &amounts[divided->memory];
    *memory = number_add(*memory, number_multiply(cpus, divided->division->memory_per_cpu));
    if (divided->division->all_memory)
        *memory = number_max(*memory, capacity_of(divided, share.position, divided->memory));
}

static bool same_capacity(const struct divided *divided, uint32_t a, uint32_t b, int rate)
{
    return rate < 0 || capacity_of(divided, a, rate) == capacity_of(divided, b, rate);
}

bool portion_nodes_alike(const struct divided *divided, uint32_t a, uint32_t b)
{
    return number_at(divided->threads, a) == number_at(divided->threads, b) &&
           number_at(divided->grains, a) == number_at(divided->grains, b) &&
           (!divided->role->spec->exclusive || same_capacity(divided, a, b, divided->cpu)) &&
           (!divided->division->all_memory || same_capacity(divided, a, b, divided->memory));
}

static bool fits_in(const struct divided *divided, struct bid share, const int64_t *room,
                    int64_t *amounts)
{
    portion_amounts(divided, share, amounts);
    for (uint32_t i = 0; i < divided->rates.count; i++)
        if (amounts[i] > 0 && amounts[i] > room[i])
            return false;
    return true;
}

/* The most, up to `high`, that one of the two counts of a share that fits can be. */
static int64_t grow(const struct divided *divided, struct bid share, bool units, int64_t high,
                    const int64_t *room, int64_t *amounts)
{
    int64_t *count = units ? &share.units : &share.tasks;
    int64_t low = *count;
    while (low < high) {
        *count = high - (high - low) / 2;
        if (fits_in(divided, share, room, amounts))
            low = *count;
        else
            high = *count - 1;
    }
    return low;
}

int64_t portion_task_worth(const struct divided *divided)
{
    return divided->division->miscounts && divided->cpu >= 0
               ? number_max(divided->rates.items[divided->cpu].task / MILLICORES, 1)
               : 1;
}

/* Slurm's count of the CPUs that a node gives to `tasks`. It rounds those that are free, and that
 * there is memory for, down to whole tasks. Then it takes off a core's worth at a time until the
 * count is within the cores that the tasks need, which from an odd count is one too many.
 *
 * So of 16 free CPUs, 2 to a core, two tasks of 3 get 15, 13, and so on down to 5. */
static int64_t counted_cpus(const struct divided *divided, uint32_t position, int64_t tasks,
                            const int64_t *room)
{
    const struct division *division = divided->division;
    int64_t each = portion_task_worth(divided);
    int64_t threads = number_at(divided->threads, position);
    int64_t used = division->threads ? number_min(division->threads, threads) : threads;
    int64_t count = room[divided->cpu] / (threads * MILLICORES) * used;
    if (divided->memory >= 0 && division->memory_per_cpu > 0) {
        int64_t step = used * number_at(divided->grains, position);
        count = number_min(count, room[divided->memory] / division->memory_per_cpu / step * step);
    }
    count -= count % each;
    int64_t task = division->own_cores ? rounded_up(each, used) : each;
    int64_t kept = rounded_up(tasks * task, used) / used * threads;
    if (count > kept)
        count -= rounded_up(count - kept, threads);
    return number_max(number_min(count, tasks * each), 1);
}

struct bid portion_bid(const struct divided *divided, uint32_t position, const int64_t *room,
                       int64_t *amounts)
{
    const struct division *division = divided->division;
    struct bid bid = {position, number_max(division->node_tasks, 1), division->pooled > 0, 0};
    if (!fits_in(divided, bid, room, amounts))
        return (struct bid){.position = position};
    bool miscounts = portion_task_worth(divided) > 1;
    /* A node that has room for a task more is not left short. */
    int64_t most = division->node_tasks ? division->node_tasks : division->tasks + miscounts;
    int64_t tasks = grow(divided, bid, false, most, room, amounts);
    bid.units = grow(divided, bid, true, division->pooled, room, amounts);
    bid.worth = miscounts ? counted_cpus(divided, position, tasks, room) : tasks;
    bid.tasks = division->node_tasks ? tasks : number_min(tasks, division->tasks);
    return bid;
}

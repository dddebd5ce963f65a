#include "ops/reconcile/grants.h"

struct settling {
    struct snapshot *snapshot;
    struct arena arena;
    bool complete;
    /* Of the state. */
    struct map stored; /* its nodes, by rank */
    bool has_nodes;
    const char *origin; /* or NULL */
    int64_t expiration;
    /* Of the input, so far. */
    struct map given;
    struct map listed; /* by outline, the indices of the jobs that have no ids yet */
};

struct grant_list {
    LIST_OF(const struct seen_grant *);
};

static void note_ranks(struct map *by_rank, const struct nodes *nodes, struct arena *arena)
{
    LIST_EACH(node, nodes)
        if (!node->gone && !node->domain && node_capabilities(node).ranked)
            *map_slot(by_rank, arena, node->rank) = arena_copy(arena, node, sizeof *node);
}

static bool read_state(struct ledger *ledger, void *context, struct error *error)
{
    struct settling *settling = context;
    struct arena *arena = &settling->arena;
    struct nodes nodes = ledger_nodes(ledger, arena);
    struct facts origins = ledger_facts_of_kind(ledger, FACT_ORIGIN, arena);
    struct node_windows windows = ledger_windows(ledger, arena);
    (void)error;
    /* Their texts may point into the store. */
    LIST_EACH(node, &nodes) {
        node->name = arena_string(arena, node->name);
        LIST_EACH(amount, &node->capacity)
            amount->name = arena_string(arena, amount->name);
    }
    note_ranks(&settling->stored, &nodes, arena);
    settling->has_nodes = nodes.count > 0;
    settling->origin = origins.count > 0 ? arena_string(arena, origins.items[0].text) : NULL;
    LIST_EACH(window, &windows)
        if (window->is_expiration)
            settling->expiration = window->start;
    return true;
}

static int64_t processors_of(const struct node *node)
{
    return amounts_get(&node->capacity, RESOURCE_CPU) / MILLICORES +
           amounts_get(&node->capacity, RESOURCE_GPU);
}

static int64_t size_of(const struct seen_grant *grant)
{
    int64_t size = 0;
    LIST_EACH(node, &grant->nodes)
        size += node->domain ? 0 : processors_of(node);
    return size;
}

/* An instance has more than any of its jobs, or else began before it. */
static int largest_first(const void *left, const void *right)
{
    const struct seen_grant *a = *(const struct seen_grant *const *)left;
    const struct seen_grant *b = *(const struct seen_grant *const *)right;
    int64_t excess = size_of(a) - size_of(b);
    if (excess != 0)
        return excess > 0 ? -1 : 1;
    return a->job.start != b->job.start ? NUMBER_ORDER(a->job.start, b->job.start)
                                        : NUMBER_ORDER(a, b);
}

enum overlap { OVERLAP_NONE, OVERLAP_SOME, OVERLAP_INSIDE, OVERLAP_ALL };

static enum overlap overlap_of(const struct seen_grant *grant, const struct map *cluster)
{
    size_t nodes = 0;
    size_t shared = 0;
    size_t inside = 0;
    size_t whole = 0;
    LIST_EACH(node, &grant->nodes) {
        const struct node *known = node->domain ? NULL : map_find(cluster, node->rank);
        nodes += !node->domain;
        if (!known || !text_equal(known->name, node->name))
            continue;
        shared++;
        inside += processors_of(node) <= processors_of(known);
        whole += processors_of(node) == processors_of(known);
    }
    if (inside < nodes)
        return shared > 0 ? OVERLAP_SOME : OVERLAP_NONE;
    return whole == cluster->count ? OVERLAP_ALL : OVERLAP_INSIDE;
}

static bool is_a_jobs(const struct settling *settling, const struct seen_grant *grant)
{
    const struct seen_record *job = &grant->job;
    if (grant->nodes.count == 0 || overlap_of(grant, &settling->given) != OVERLAP_NONE)
        return true;
    enum overlap overlap = overlap_of(grant, &settling->stored);
    bool began_with_it = text_equal(grant->began, settling->origin);
    if (overlap < OVERLAP_INSIDE || (job->end != TIME_NEVER && job->end > settling->expiration))
        return false;
    if (overlap == OVERLAP_INSIDE)
        return !began_with_it || job->end != settling->expiration;
    if (began_with_it || !settling->origin)
        return false;
    return !settling->complete || map_find(&settling->listed, outline_of_record(job));
}

static void take_as_cluster(struct settling *settling, const struct seen_grant *grant)
{
    struct snapshot *snapshot = settling->snapshot;
    LIST_EACH(node, &grant->nodes)
        *LIST_PUSH(&snapshot->arena, &snapshot->nodes) = *node;
    note_ranks(&settling->given, &grant->nodes, &settling->arena);
    snapshot->origin = grant->began;
    snapshot->shows_expiration = true;
    if (grant->job.end == TIME_NEVER)
        return;
    /* An instance in several parts is believed until the first of them ends. */
    LIST_EACH(window, &snapshot->windows) {
        if (window->is_expiration) {
            window->start = number_min(window->start, grant->job.end);
            return;
        }
    }
    *LIST_PUSH(&snapshot->arena, &snapshot->windows) = (struct node_window){
        WINDOW_EXPIRATION, .start = grant->job.end, TIME_NEVER, .is_expiration = true};
}

uint64_t outline_of_record(const struct seen_record *record)
{
    int64_t cores = record->cores;
    LIST_EACH(share, &record->shares)
        LIST_EACH(units, &share->units)
            if (text_equal(units->type, TYPE_CORE))
                cores += (int64_t)idset_size(&units->ids);
    uint64_t outline = outline_of(record->end, cores);
    LIST_EACH(share, &record->shares)
        if (share->count > 0)
            outline = outline_with_rank(outline, share->rank);
    return outline;
}

/* Of jobs with one outline, it does not matter which gets which ids. */
static void take_as_job(struct settling *settling, const struct seen_grant *grant)
{
    struct snapshot *snapshot = settling->snapshot;
    struct ids *alike = map_find(&settling->listed, outline_of_record(&grant->job));
    if (!alike || alike->count == 0) {
        *LIST_PUSH(&snapshot->arena, &snapshot->records) = grant->job;
        return;
    }
    struct seen_record *listed = &snapshot->records.items[alike->items[--alike->count]];
    listed->shares = grant->job.shares;
    listed->cores = 0;
}

static void note_listed(struct settling *settling)
{
    const struct seen_records *records = &settling->snapshot->records;
    struct arena *arena = &settling->arena;
    for (uint32_t i = records->count; i-- > 0;) {
        if (records->items[i].cores == 0)
            continue;
        struct ids *alike =
            slot_value(map_slot(&settling->listed, arena, outline_of_record(&records->items[i])),
                       arena, sizeof *alike);
        *LIST_PUSH(arena, alike) = i;
    }
}

static void settle(struct settling *settling)
{
    struct snapshot *snapshot = settling->snapshot;
    bool goes_by_config = snapshot->configured.count > 0 &&
                          (!settling->has_nodes || text_equal(settling->origin, ORIGIN_CONFIG));
    if (goes_by_config) {
        note_ranks(&settling->stored, &snapshot->configured, &settling->arena);
        settling->origin = ORIGIN_CONFIG;
    }
    note_ranks(&settling->given, &snapshot->nodes, &settling->arena);
    note_listed(settling);
    struct grant_list grants = {0};
    LIST_EACH(grant, &snapshot->grants)
        *LIST_PUSH(&settling->arena, &grants) = grant;
    LIST_SORT(&grants, largest_first);
    struct map taken = {0};
    LIST_EACH(item, &grants) {
        const struct seen_grant *grant = *item;
        void **repeated = map_slot_string(
            &taken, &settling->arena,
            arena_format(&settling->arena, "%s %s %llx", grant->job.request.group, grant->began,
                         (unsigned long long)outline_of_record(&grant->job)));
        if (*repeated)
            continue;
        *repeated = settling;
        if (is_a_jobs(settling, grant))
            take_as_job(settling, grant);
        else
            take_as_cluster(settling, grant);
    }
    if (goes_by_config && snapshot->nodes.count == 0) {
        snapshot->nodes = snapshot->configured;
        snapshot->origin = ORIGIN_CONFIG;
    }
}

bool grants_settle(const struct command *command, struct snapshot *snapshot, bool complete,
                   struct error *error)
{
    if (snapshot->grants.count == 0 &&
        (snapshot->configured.count == 0 || snapshot->nodes.count > 0))
        return true;
    struct settling settling = {snapshot, .complete = complete, .expiration = TIME_NEVER};
    bool read = ledger_transact(command->store, ACCESS_TRY, read_state, &settling, error);
    if (read)
        settle(&settling);
    arena_free(&settling.arena);
    return read;
}

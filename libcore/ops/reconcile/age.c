#include "ops/reconcile/age.h"

#include "ops/reconcile/doubt.h"

static uint64_t subject_key(const char *kind, const char *namespace)
{
    return hash_string(namespace, hash_string(kind, 0));
}

static int64_t stored_time(const struct ages *ages, const char *kind, const char *namespace)
{
    const struct listing_time *stored = map_find(&ages->by_subject, subject_key(kind, namespace));
    return stored && stored->time <= ages->future ? stored->time : TIME_NONE;
}

static bool has_usage_time(const struct ages *ages)
{
    return map_find(&ages->by_subject, subject_key(KIND_POD, ""));
}

void ages_open(struct ages *ages, struct ledger *ledger, const struct coverage *coverage,
               bool older_by_content, struct arena *arena)
{
    const struct command *command = coverage->command;
    const struct counters *counters = ledger_counters(ledger);
    *ages = (struct ages){
        .ledger = ledger,
        .coverage = coverage,
        .arena = arena,
        .times = ledger_listing_times(ledger, arena),
        .older_by_content = older_by_content,
        .older_on_a_tie =
            !coverage->complete && !command->now_given && coverage_is_overtaken(coverage, counters),
        /* rm-load has no --as-of, so its --now dates the input and is no clock. */
        .future = command->now_given && !coverage->complete ? TIME_NEVER : command_clock(command),
        .oldest_left = TIME_NEVER,
    };
    LIST_EACH(stored, &ages->times)
        *map_slot(&ages->by_subject, arena, subject_key(stored->kind, stored->namespace)) = stored;
    ages->usage = stored_time(ages, KIND_POD, "");
    /* A state of format 1 has one time for all. */
    if (!has_usage_time(ages) && store_count(ledger_store(ledger), TABLE_PODS) > 0 &&
        counters->snapshot_time <= ages->future)
        ages->usage = counters->snapshot_time;
}

static int64_t last_listed(const struct ages *ages, const char *kind, const char *namespace)
{
    return number_max(stored_time(ages, kind, namespace),
                      text_equal(kind, KIND_POD) ? ages->usage : TIME_NONE);
}

static bool is_later(const struct ages *ages, int64_t time)
{
    return time > ages->coverage->moment.time - ages->older_on_a_tie;
}

bool ages_is_older(const struct ages *ages, const char *kind, const char *namespace)
{
    /* rm-reconcile applies no input that is older than the last. */
    if (ages->coverage->complete)
        return false;
    return ages->older_by_content || is_later(ages, last_listed(ages, kind, namespace));
}

bool ages_pod_is_newer(const struct ages *ages, const struct pod *pod)
{
    bool believable = ages->coverage->command->now_given || pod->shown <= ages->future;
    return (pod->shown && believable && is_later(ages, pod->shown)) ||
           ages_is_older(ages, KIND_POD, pod->workload.namespace);
}

static bool lists_all_pods(const struct ages *ages, const char *namespace)
{
    return reach_has(&ages->coverage->pods, namespace) &&
           !doubt_of_pods(ages->coverage, namespace, "");
}

int64_t ages_shown(const struct ages *ages, const char *namespace)
{
    return lists_all_pods(ages, namespace) ? 0 : ages->coverage->moment.time;
}

void ages_leave_pod(struct ages *ages, const struct pod *pod)
{
    int64_t listed = last_listed(ages, KIND_POD, pod->workload.namespace);
    ages->oldest_left = number_min(ages->oldest_left, number_max(listed, pod->shown));
}

/* As of when the input vouches for all usage, or TIME_NONE. */
static int64_t usage_shown(const struct ages *ages)
{
    const struct coverage *coverage = ages->coverage;
    const struct snapshot *snapshot = coverage->snapshot;
    if (ages->older_by_content || coverage_has_whole_pages(coverage) || snapshot->one_page ||
        snapshot->cut_short)
        return TIME_NONE;
    /* A load with -A leaves the pods of a namespace that has emptied, which only take room. */
    bool has_all_namespaces = !coverage->complete && snapshot->spans_namespaces &&
                              snapshot->pods.count > 0 && !snapshot->is_dump &&
                              !coverage->lacks_pods;
    return has_all_namespaces ? coverage->moment.time
                              : number_min(coverage->moment.time, ages->oldest_left);
}

static void put_time(struct ages *ages, const char *kind, const char *namespace, int64_t time)
{
    ledger_put_listing_time(ages->ledger, &(struct listing_time){kind, namespace, time},
                            ages->arena);
}

static void close_pods(struct ages *ages)
{
    const struct coverage *coverage = ages->coverage;
    bool shows_usage = coverage_shows_usage(coverage);
    int64_t usage = shows_usage ? number_max(ages->usage, usage_shown(ages)) : ages->usage;
    if (shows_usage || usage != TIME_NONE)
        put_time(ages, KIND_POD, "", usage);
    LIST_EACH(stored, &ages->times)
        if (*stored->namespace && stored_time(ages, stored->kind, stored->namespace) <= usage)
            ledger_delete_listing_time(ages->ledger, stored);
    for (size_t i = 0; usage < coverage->moment.time && i < coverage->pods.names.capacity; i++) {
        const char *namespace = coverage->pods.names.slots[i].value;
        if (namespace && lists_all_pods(ages, namespace) &&
            !ages_is_older(ages, KIND_POD, namespace))
            put_time(ages, KIND_POD, namespace, coverage->moment.time);
    }
}

void ages_close(struct ages *ages)
{
    close_pods(ages);
    LIST_EACH(extent, &ages->coverage->snapshot->extents)
        if (!text_equal(extent->kind, KIND_POD) && !ages_is_older(ages, extent->kind, ""))
            put_time(ages, extent->kind, "", ages->coverage->moment.time);
}

/* The search for a way to place every evacuee again.
 *
 * First they are played as kube-scheduler would place them, each on the emptiest node. If that
 * strands one, and no simple count shows that it must, the largest are packed first; and then all
 * are placed as one gang, whose answer is played to find an order. What only those two find is
 * `tight`.
 */
#include "ops/admit/moves/play.h"

struct relocating {
    struct whatif *whatif;
    struct session *session;
    const struct relocation_terms *terms;
    struct batches by_name;
    struct relocation result;
};

static int by_name(const void *first, const void *second)
{
    return strcmp(((const struct evacuee *)first)->name, ((const struct evacuee *)second)->name);
}

static struct batches batches_of(struct evacuees *evacuees, struct arena *arena)
{
    struct batches batches = {0};
    struct map alike = {0};
    LIST_SORT(evacuees, by_name);
    LIST_EACH(evacuee, evacuees) {
        const struct replacement *replacement = evacuee->replacement;
        struct batch *batch =
            slot_value(map_slot(&alike, arena, replacement_key(replacement, &evacuee->pod)), arena,
                       sizeof *batch);
        if (batch->count == 0) {
            batch->replacement = replacement;
            batch->request = replacement_request(replacement, &evacuee->pod, arena);
            *LIST_PUSH(arena, &batches) = batch;
        }
        *LIST_PUSH(arena, batch) = evacuee;
    }
    return batches;
}

static int largest_first(const void *first, const void *second)
{
    const struct evacuee *a = (*(struct batch *const *)first)->items[0];
    const struct evacuee *b = (*(struct batch *const *)second)->items[0];
    const struct amounts *ours = &a->pod.amounts;
    const struct amounts *theirs = &b->pod.amounts;
    const int orders[] = {
        NUMBER_ORDER(theirs->count, ours->count),
        NUMBER_ORDER(amounts_get(theirs, RESOURCE_CPU), amounts_get(ours, RESOURCE_CPU)),
        NUMBER_ORDER(amounts_get(theirs, RESOURCE_MEMORY), amounts_get(ours, RESOURCE_MEMORY)),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return by_name(a, b);
}

/* A play that strands a pod is undone. */
static bool try_play(struct relocating *job, const struct batches *batches,
                     enum match_policy policy)
{
    struct whatif attempt = whatif_begin(job->session);
    bool placed = play(&attempt, batches, job->terms, policy, &job->result);
    whatif_end(&attempt, placed);
    return placed;
}

static bool try_packing(struct relocating *job)
{
    struct batches sorted = job->by_name;
    sorted.items = arena_copy(job->session->scratch, (const void *)sorted.items,
                              sorted.count * sizeof *sorted.items);
    LIST_SORT(&sorted, largest_first);
    return try_play(job, &sorted, POLICY_PACK);
}

static struct matcher *matcher_of(struct relocating *job, struct batch *batch, uint32_t count)
{
    struct scope scope = play_scope(job->session, job->terms, POLICY_LONODE);
    batch->request.roles.items->count = batch->request.roles.items->min = count;
    return matcher_prepare_quietly(&scope, &batch->request);
}

static void evict_all(struct relocating *job, struct whatif *whatif)
{
    LIST_EACH(batch, &job->by_name) {
        (*batch)->evicted = 0;
        play_evict(whatif, *batch, (*batch)->count);
    }
}

/* Other pods may be what an affinity or a spread needs, so this proves nothing for those. */
static bool fails_alone(struct relocating *job, struct batch *batch)
{
    struct window window = play_window(job->session);
    if (batch->replacement->refusal.message)
        return true;
    struct matcher *matcher = matcher_of(job, batch, batch->count);
    return !matcher || (!matcher->counts_peers && matcher_fits(matcher, &window) == FIT_NO);
}

static bool exceeds_all_room(struct relocating *job)
{
    struct arena *arena = job->session->scratch;
    struct index *index = ledger_index(job->session->ledger);
    struct window window = play_window(job->session);
    struct view *view = view_open(index, &window, arena);
    struct amounts wanted = {0};
    uint64_t *open = filter_every_node(index, arena);
    bitmap_remove(open, job->terms->leaving, index_survey(index)->node_blocks);
    bitmap_remove(open, job->session->without, index_survey(index)->node_blocks);
    LIST_EACH(batch, &job->by_name) {
        *amounts_slot(&wanted, arena, RESOURCE_PODS) += (*batch)->count;
        const struct role *role = (*batch)->request.roles.items;
        LIST_EACH(amount, &role->resources) {
            int64_t *sum = amounts_slot(&wanted, arena, amount->name);
            int64_t own = amount->value - mounts_shared(&role->traits->mounts, amount->name);
            *sum = number_add(*sum, number_multiply(number_max(own, 0), (*batch)->count));
        }
    }
    LIST_EACH(amount, &wanted) {
        int column = index_column(index, amount->name);
        int64_t lacking = column < 0 ? 0 : amount->value;
        BITMAP_EACH(position, open, index_survey(index)->nodes) {
            if (lacking <= 0)
                break;
            lacking -= number_max(view_free(view, position, (uint32_t)column), 0);
        }
        if (lacking > 0)
            return true;
    }
    return false;
}

/* Call it after a play that has failed. */
static bool is_hopeless(struct relocating *job)
{
    struct whatif whatif = whatif_begin(job->session);
    bool hopeless = false;
    evict_all(job, &whatif);
    LIST_EACH(batch, &job->by_name)
        hopeless = hopeless || ((*batch)->placed < (*batch)->count && fails_alone(job, *batch));
    hopeless = hopeless || exceeds_all_room(job);
    whatif_undo(&whatif);
    return hopeless;
}

static enum fit place_as_one(struct relocating *job, struct joint_parts *parts)
{
    struct session *session = job->session;
    struct scope scope = play_scope(session, job->terms, POLICY_LONODE);
    struct window window = play_window(session);
    struct refusal refusal;
    LIST_EACH(batch, &job->by_name) {
        if ((*batch)->replacement->refusal.message)
            return FIT_NO;
        struct role *role = (*batch)->request.roles.items;
        role->count = role->min = (*batch)->count;
        *LIST_PUSH(session->scratch, parts) = (struct joint_part){.request = &(*batch)->request};
    }
    if (job->terms->beside)
        LIST_EACH(part, job->terms->beside)
            *LIST_PUSH(session->scratch, parts) = *part;
    struct whatif whatif = whatif_begin(session);
    evict_all(job, &whatif);
    struct whatif nominees = nominees_begin(session, &(struct request){.priority = INT64_MIN});
    enum fit fit = joint_place(&scope, parts, &window, &refusal);
    nominees_end(&nominees);
    whatif_undo(&whatif);
    return fit;
}

static enum fit try_as_one(struct relocating *job)
{
    struct joint_parts parts = {0};
    enum fit fit = place_as_one(job, &parts);
    if (fit != FIT_YES)
        return fit;
    for (uint32_t i = 0; i < job->by_name.count; i++)
        job->by_name.items[i]->pins = parts.items[i].holds;
    bool played = try_play(job, &job->by_name, POLICY_LONODE);
    LIST_EACH(batch, &job->by_name)
        (*batch)->pins = (struct holds){0};
    return played ? FIT_YES : FIT_UNKNOWN;
}

static struct refusal why_stranded(struct relocating *job, struct batch *batch)
{
    struct arena *arena = job->session->scratch;
    struct window window = play_window(job->session);
    if (batch->replacement->refusal.message)
        return batch->replacement->refusal;
    batch->request.roles.items->name = batch->items[batch->placed]->name;
    struct matcher *matcher = matcher_of(job, batch, 1);
    if (!matcher)
        return refusal_of(arena, (struct reason){.code = REASON_UNREADABLE},
                          "what it needs has no meaning on this cluster");
    struct whatif nominees = nominees_begin(job->session, &batch->request);
    struct refusal refusal = matcher_explain(matcher, &window);
    struct misses misses =
        job->terms->explains ? matcher_misses(matcher, &window) : (struct misses){0};
    nominees_end(&nominees);
    LIST_EACH(miss, &misses)
        *LIST_PUSH(arena, &job->result.explain) = *miss;
    LIST_EACH(reason, &refusal.reasons) {
        reason->role = NULL;
        /* A plan has pods of all namespaces. */
        if (reason->code == REASON_VOLUME && reason->key)
            reason->key = arena_format(arena, "%s/%s",
                                       batch->request.roles.items->traits->namespace, reason->key);
    }
    const char *causes = refusal.message ? strstr(refusal.message, "; ") : NULL;
    refusal.message = causes ? causes + strlen("; ") : refusal.message;
    return refusal;
}

static void list_stranded(struct relocating *job)
{
    LIST_EACH(item, &job->by_name) {
        struct batch *batch = *item;
        struct refusal refusal =
            batch->placed < batch->count ? why_stranded(job, batch) : (struct refusal){0};
        for (uint32_t i = batch->placed; i < batch->count; i++)
            *LIST_PUSH(job->session->scratch, &job->result.stranded) =
                (struct stranded_pod){batch->items[i]->name, refusal};
    }
    /* Each begins with its name. */
    LIST_SORT(&job->result.stranded, text_order);
}

static enum fit search(struct relocating *job, bool *tight)
{
    if (job->terms->beside)
        return try_as_one(job);
    if (job->terms->packs)
        return try_packing(job) ? FIT_YES : FIT_UNKNOWN;
    if (try_play(job, &job->by_name, POLICY_SPREAD))
        return FIT_YES;
    if (job->terms->spreads)
        return FIT_UNKNOWN;
    if (is_hopeless(job))
        return FIT_NO;
    enum fit fit = try_packing(job) ? FIT_YES : try_as_one(job);
    *tight = fit == FIT_YES;
    return fit;
}

struct relocation relocate(struct whatif *whatif, struct evacuees *evacuees,
                           const struct relocation_terms *terms)
{
    struct session *session = whatif->session;
    struct relocating job = {whatif, session, terms,
                             .by_name = batches_of(evacuees, session->scratch)};
    bool tight = false;
    enum fit fit = evacuees->count ? search(&job, &tight) : FIT_YES;
    if (fit != FIT_YES && !terms->is_trial) {
        play(whatif, &job.by_name, terms, POLICY_SPREAD, &job.result);
        list_stranded(&job);
    }
    LIST_EACH(batch, &job.by_name)
        LIST_EACH(entry, &(*batch)->request.unchecked)
            strings_add_once(&job.result.unchecked, session->scratch, *entry);
    LIST_SORT(&job.result.blocked, text_order);
    job.result.fit = fit;
    job.result.tight = tight;
    return job.result;
}

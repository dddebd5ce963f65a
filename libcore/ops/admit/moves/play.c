#include "ops/admit/moves/play.h"

#include "ops/policy/policy.h"

struct playing {
    struct whatif *whatif;
    const struct relocation_terms *terms;
    enum match_policy policy;
    struct relocation *relocation;
    bool heeds_budgets;
    uint64_t changes;
    struct arena placing; /* for one placement at a time */
};

struct scope play_scope(struct session *session, const struct relocation_terms *terms,
                        enum match_policy policy)
{
    struct scope scope = attempt_scope(session, &(struct request){0}, policy);
    scope.queue = NULL;
    scope.leaving = terms->leaving;
    return scope;
}

/* The cluster's own scheduler places these pods, and it knows of no reservation. */
struct window play_window(const struct session *session)
{
    return (struct window){PLANE_NOW, session->now, .start = session->now,
                           .ignore_reservations = true};
}

void moves_count_pod(struct whatif *whatif, const struct pod *pod, int sign)
{
    struct index *index = ledger_index(whatif->session->ledger);
    uint64_t state = crowds_state(index);
    (sign > 0 ? whatif_take_pod : whatif_free_pod)(whatif, pod);
    crowds_note(index, state, pod, sign);
}

void play_evict(struct whatif *whatif, struct batch *batch, uint32_t count)
{
    for (; batch->evicted < count; batch->evicted++)
        if (batch->items[batch->evicted]->is_counted)
            moves_count_pod(whatif, &batch->items[batch->evicted]->pod, -1);
}

/* A pod that is not ready is not counted on to be so on another node. */
static bool spends_budget(const struct batch *batch)
{
    return batch->spare && batch->items[0]->pod.traits->readiness == READINESS_READY;
}

/* How many of some like pods the eviction API lets go, with so many `spare` in their budget. */
static int64_t evictable(const struct replacement *replacement, int64_t spare)
{
    const struct margins *margins = &replacement->margins;
    enum readiness readiness = replacement->request.roles.items->traits->readiness;
    if (margins->count == 0 || readiness == READINESS_STARTING)
        return INT64_MAX;
    if (margins->count > 1)
        return 0;
    if (readiness == READINESS_READY)
        return number_max(spare, 0);
    const struct margin *margin = margins->items[0];
    bool allows = margin->budget->lets_unready_go || spare > 0 || (spare == 0 && margin->wants_any);
    return allows ? INT64_MAX : 0;
}

bool replacement_is_blocked(const struct replacement *replacement)
{
    const struct margins *margins = &replacement->margins;
    return evictable(replacement, margins->count ? margins->items[0]->spare : 0) == 0;
}

static void evict(struct playing *playing, struct batch *batch)
{
    int64_t more = batch->count - batch->evicted;
    if (playing->heeds_budgets)
        more = number_min(more, evictable(batch->replacement, batch->spare ? *batch->spare : 0));
    if (spends_budget(batch))
        *batch->spare -= more;
    play_evict(playing->whatif, batch, batch->evicted + (uint32_t)more);
    playing->changes += (uint64_t)more;
}

static void settle(struct playing *playing, struct batch *batch, uint32_t node)
{
    struct arena *arena = playing->whatif->session->scratch;
    const struct evacuee *evacuee = batch->items[batch->placed++];
    struct pod again = pod_made_again(&evacuee->pod, batch->request.roles.items, node, arena);
    moves_count_pod(playing->whatif, &again, 1);
    *LIST_PUSH(arena, &playing->relocation->moves) =
        (struct pod_move){evacuee->name, evacuee->pod.node, node, evacuee};
    if (spends_budget(batch))
        ++*batch->spare;
    playing->changes++;
}

/* The holds of up to `most` pods. With pins, that is one, on the first that will take it. */
static struct holds find_nodes(struct playing *playing, struct batch *batch, uint32_t most)
{
    struct session *session = playing->whatif->session;
    struct scope scope = play_scope(session, playing->terms, playing->policy);
    struct window window = play_window(session);
    struct holds holds = {0};
    struct error error;
    struct role *role = batch->request.roles.items;
    role->count = batch->pins.count ? 1 : most;
    role->min = 1;
    struct strings unchecked = {0};
    arena_reset(scope.arena = &playing->placing);
    struct matcher *matcher = matcher_prepare(&scope, &batch->request, &unchecked, &error);
    LIST_EACH(entry, &unchecked)
        strings_add_once(&playing->relocation->unchecked, session->scratch,
                         arena_string(session->scratch, *entry));
    if (!matcher)
        return holds;
    if (batch->pins.count == 0)
        return matcher_place(matcher, &window, &holds) == FIT_YES ? holds : (struct holds){0};
    struct hold *one = LIST_PUSH(scope.arena, &holds);
    LIST_EACH(pin, &batch->pins) {
        *one = (struct hold){pin->node, role->name, .count = 1};
        if (pin->count > 0 && matcher_keeps(matcher, &window, &holds)) {
            pin->count--;
            return holds;
        }
    }
    return (struct holds){0};
}

static void place(struct playing *playing, struct batch *batch)
{
    struct session *session = playing->whatif->session;
    while (batch->placed < batch->evicted && !batch->replacement->refusal.message) {
        /* A placement does not say in which order its pods keep to a spread. */
        bool singly = role_counts_peers(batch->request.roles.items);
        struct whatif nominees = nominees_begin(session, &batch->request);
        struct holds holds =
            find_nodes(playing, batch, singly ? 1 : batch->evicted - batch->placed);
        nominees_end(&nominees);
        if (holds.count == 0)
            break;
        LIST_EACH(hold, &holds)
            for (uint32_t i = 0; i < hold->count; i++)
                settle(playing, batch, hold->node);
    }
    batch->stuck_at = batch->placed < batch->evicted ? playing->changes : 0;
}

/* A batch that is stuck is tried again only once the others have come to rest. */
static void run(struct playing *playing, struct batches *open)
{
    for (bool retries = false; open->count > 0;) {
        uint64_t before = playing->changes;
        LIST_EACH(batch, open)
            evict(playing, *batch);
        uint32_t kept = 0;
        LIST_EACH(item, open) {
            struct batch *batch = *item;
            if (!batch->stuck_at || (retries && batch->stuck_at != playing->changes))
                place(playing, batch);
            if (batch->placed < batch->count)
                open->items[kept++] = batch;
        }
        open->count = kept;
        if (retries && playing->changes == before)
            return;
        retries = playing->changes == before;
    }
}

static void list_blocked(struct playing *playing, const struct batches *open)
{
    struct arena *arena = playing->whatif->session->scratch;
    LIST_EACH(item, open) {
        const struct batch *batch = *item;
        const struct margins *margins = &batch->replacement->margins;
        for (uint32_t i = batch->evicted; i < batch->count; i++)
            *LIST_PUSH(arena, &playing->relocation->blocked) = (struct blocked_pod){
                batch->items[i]->name, margins->items[0]->budget->name, margins->count > 1};
    }
}

static struct batches start_afresh(const struct batches *batches, struct arena *arena)
{
    struct batches open = {0};
    struct map spares = {0};
    LIST_EACH(item, batches) {
        struct batch *batch = *item;
        const struct margins *margins = &batch->replacement->margins;
        batch->evicted = batch->placed = 0;
        batch->stuck_at = 0;
        *LIST_PUSH(arena, &open) = batch;
        if (margins->count != 1)
            continue;
        void **slot = map_slot(&spares, arena, (uintptr_t)margins->items[0]);
        if (!*slot)
            *slot = arena_copy(arena, &margins->items[0]->spare, sizeof(int64_t));
        batch->spare = *slot;
    }
    return open;
}

bool play(struct whatif *whatif, const struct batches *batches,
          const struct relocation_terms *terms, enum match_policy policy,
          struct relocation *relocation)
{
    struct playing playing = {whatif, terms, policy, relocation, terms->evicts, .changes = 1};
    struct batches open = start_afresh(batches, whatif->session->scratch);
    *relocation = (struct relocation){0};
    run(&playing, &open);
    list_blocked(&playing, &open);
    if (relocation->blocked.count > 0) {
        playing.heeds_budgets = false;
        run(&playing, &open);
    }
    arena_free(&playing.placing);
    return open.count == 0;
}

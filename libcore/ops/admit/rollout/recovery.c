/* The pods of lost nodes, placed again.
 *
 * They are placed in turn, the largest first, and those that fail are tried again while others
 * succeed, since a pod may have to be near another. If any is still left, all are placed as one
 * gang before it is called stranded. A pod gives back its quota as it goes, so only room is asked
 * for.
 */
#include "format/format.h"
#include "ops/admit/rollout/course.h"

#include <inttypes.h>

/* Pods that ask for the same. */
struct batch {
    struct request request;
    struct pods pods;
    uint32_t placed;
    struct refusal refusal;
};

struct batches {
    LIST_OF(struct batch *);
};

static const char *full_name(const struct pod *pod, struct arena *arena)
{
    return arena_format(arena, "%s/%s", pod->workload.namespace, pod->name);
}

static int by_name(const void *first, const void *second)
{
    const struct pod *a = first;
    const struct pod *b = second;
    int order = strcmp(a->workload.namespace, b->workload.namespace);
    return order ? order : strcmp(a->name, b->name);
}

static struct pods pods_without_node(struct session *session)
{
    struct index *index = ledger_index(session->ledger);
    struct pods pods = {0};
    struct pod_walk walk;
    ledger_pods(session->ledger, NULL, &walk);
    for (struct arena_mark mark = arena_mark(session->scratch);
         pod_walk_next(&walk, session->scratch); mark = arena_mark(session->scratch)) {
        uint32_t position = index_position(index, walk.pod.node);
        if (position < index_survey(index)->nodes && bitmap_test(session->without, position))
            *LIST_PUSH(session->scratch, &pods) = walk.pod;
        else
            arena_rewind(session->scratch, mark);
    }
    LIST_SORT(&pods, by_name);
    return pods;
}

static int largest_first(const void *first, const void *second)
{
    const struct pod *a = (*(struct batch *const *)first)->pods.items;
    const struct pod *b = (*(struct batch *const *)second)->pods.items;
    const int orders[] = {
        NUMBER_ORDER(b->amounts.count, a->amounts.count),
        NUMBER_ORDER(amounts_get(&b->amounts, RESOURCE_CPU),
                     amounts_get(&a->amounts, RESOURCE_CPU)),
        NUMBER_ORDER(amounts_get(&b->amounts, RESOURCE_MEMORY),
                     amounts_get(&a->amounts, RESOURCE_MEMORY)),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return by_name(a, b);
}

static void add_to_batch(struct session *session, struct batches *batches, struct map *alike,
                         const struct pod *pod)
{
    struct arena *arena = session->scratch;
    uint64_t key = pod->traits->hash;
    LIST_EACH(amount, &pod->amounts)
        key = hash_string(amount->name, hash_number(key + (uint64_t)amount->value));
    struct batch *batch = slot_value(map_slot(alike, arena, key), arena, sizeof *batch);
    if (batch->pods.count == 0) {
        struct fact_source facts = ledger_fact_source(session->ledger);
        batch->request = kube_remake_pod(pod, &facts, arena);
        *LIST_PUSH(arena, batches) = batch;
    }
    *LIST_PUSH(arena, &batch->pods) = *pod;
}

static void move_pods(struct whatif *whatif, struct batch *batch, const struct holds *holds,
                      struct recovery *recovery)
{
    struct arena *arena = whatif->session->scratch;
    LIST_EACH(hold, holds) {
        for (uint32_t i = 0; i < hold->count; i++) {
            const struct pod *pod = &batch->pods.items[batch->placed++];
            struct pod again = pod_made_again(pod, batch->request.roles.items, hold->node, arena);
            *LIST_PUSH(arena, &recovery->moves) =
                (struct pod_move){full_name(pod, arena), pod->node, hold->node};
            whatif_put_pod(whatif, &again);
        }
    }
}

/* The scheduler makes these pods share nodes, whatever the configured policy. */
static struct scope scope_of(struct session *session)
{
    return attempt_scope(session, &(struct request){0}, POLICY_LONODE);
}

static struct window window_of(const struct session *session)
{
    return (struct window){PLANE_NOW, session->now, .start = session->now,
                           .ignore_reservations = true};
}

/* Places as many as have room. True if any has. */
static bool place_batch(struct whatif *whatif, struct batch *batch, struct recovery *recovery)
{
    struct session *session = whatif->session;
    struct scope scope = scope_of(session);
    struct window window = window_of(session);
    struct holds holds = {0};
    struct error error;
    batch->request.roles.items[0].count = batch->pods.count - batch->placed;
    batch->request.roles.items[0].min = 1;
    struct matcher *matcher =
        matcher_prepare(&scope, &batch->request, &recovery->unchecked, &error);
    if (!matcher) {
        batch->refusal = refusal_of(session->scratch, (struct reason){.code = REASON_UNREADABLE},
                                    arena_string(session->scratch, error.text));
        return false;
    }
    struct whatif nominees = nominees_begin(session, &batch->request);
    bool placed = matcher_place(matcher, &window, &holds) == FIT_YES;
    if (!placed)
        batch->refusal = matcher_explain(matcher, &window);
    nominees_end(&nominees);
    if (placed)
        move_pods(whatif, batch, &holds, recovery);
    return placed;
}

static bool place_in_turn(struct whatif *whatif, const struct batches *batches,
                          struct recovery *recovery)
{
    bool all = false;
    for (bool moved = true; moved && !all;) {
        moved = false;
        all = true;
        LIST_EACH(item, batches) {
            struct batch *batch = *item;
            if (batch->placed < batch->pods.count)
                moved |= place_batch(whatif, batch, recovery);
            all &= batch->placed == batch->pods.count;
        }
    }
    return all;
}

static void start_over(const struct batches *batches, struct recovery *recovery)
{
    recovery->moves.count = 0;
    LIST_EACH(batch, batches)
        (*batch)->placed = 0;
}

static bool place_as_one(struct whatif *whatif, const struct batches *batches,
                         struct recovery *recovery)
{
    struct session *session = whatif->session;
    struct scope scope = scope_of(session);
    struct window window = window_of(session);
    struct joint_parts parts = {0};
    struct refusal refusal;
    LIST_EACH(batch, batches) {
        struct role *role = (*batch)->request.roles.items;
        role->count = role->min = (*batch)->pods.count;
        *LIST_PUSH(session->scratch, &parts) = (struct joint_part){.request = &(*batch)->request};
    }
    struct whatif nominees = nominees_begin(session, &(struct request){.priority = INT64_MIN});
    bool placed = joint_place(&scope, &parts, &window, &refusal) == FIT_YES;
    nominees_end(&nominees);
    for (uint32_t i = 0; placed && i < parts.count; i++)
        move_pods(whatif, batches->items[i], &parts.items[i].holds, recovery);
    return placed;
}

static void place_all(struct whatif *whatif, const struct batches *batches,
                      struct recovery *recovery)
{
    struct whatif in_turn = whatif_begin(whatif->session);
    bool settled = place_in_turn(&in_turn, batches, recovery) || batches->count == 1;
    whatif_end(&in_turn, settled);
    if (settled)
        return;
    start_over(batches, recovery);
    if (!place_as_one(whatif, batches, recovery))
        place_in_turn(whatif, batches, recovery);
}

static int by_pod(const void *first, const void *second)
{
    return strcmp(((const struct stranded_pod *)first)->pod,
                  ((const struct stranded_pod *)second)->pod);
}

static void list_stranded(const struct batch *batch, struct recovery *recovery, struct arena *arena)
{
    LIST_EACH(entry, &batch->request.unchecked)
        strings_add_once(&recovery->unchecked, arena, *entry);
    LIST_EACH(reason, &batch->refusal.reasons)
        reason->role = NULL;
    for (uint32_t i = batch->placed; i < batch->pods.count; i++)
        *LIST_PUSH(arena, &recovery->stranded) =
            (struct stranded_pod){full_name(&batch->pods.items[i], arena), batch->refusal.reasons};
}

struct recovery recovery_play(struct whatif *whatif)
{
    struct session *session = whatif->session;
    struct arena *arena = session->scratch;
    struct recovery recovery = {0};
    struct batches batches = {0};
    struct map alike = {0};
    struct pods pods = session->without ? pods_without_node(session) : (struct pods){0};
    LIST_EACH(pod, &pods) {
        whatif_lift_pod(whatif, pod);
        if (pod->traits->permanent || pod->traits->terminating)
            continue;
        if (workload_is_bare_pod(&pod->workload) && !pod->controlled)
            *LIST_PUSH(arena, &recovery.lost) = full_name(pod, arena);
        else
            add_to_batch(session, &batches, &alike, pod);
    }
    LIST_SORT(&batches, largest_first);
    place_all(whatif, &batches, &recovery);
    LIST_EACH(batch, &batches)
        list_stranded(*batch, &recovery, arena);
    LIST_SORT(&recovery.stranded, by_pod);
    return recovery;
}

void recovery_withhold(const struct recovery *recovery, struct answer *answer, struct arena *arena)
{
    if (!recovery || recovery->stranded.count == 0 || answer->status == STATUS_INVALID)
        return;
    const struct stranded_pods *stranded = &recovery->stranded;
    const char *first = stranded->items[0].pod;
    answer->stranded = *stranded;
    answer->start = TIME_NONE;
    if (answer->status != STATUS_FITS && answer->status != STATUS_UNDECIDED)
        return;
    const char *others = stranded->count > 1
                             ? arena_format(arena, " and %" PRIu32 " more", stranded->count - 1)
                             : "";
    answer->status = STATUS_BUSY;
    answer->group = NULL;
    answer->refusal = refusal_of(
        arena, (struct reason){.code = REASON_STRANDED, .key = first, .count = stranded->count},
        arena_format(arena, "%s%s of the lost nodes cannot be placed again", first, others));
}

/* Which of a ReplicaSet's pods goes first.
 *
 * The controller takes a pod from the node that has the most of them. Beyond that it goes by
 * readiness, by age on a coarse scale and by uid, so a yes must not depend on its choice.
 */
#include "ops/admit/rollout/course.h"

struct ranked_pod {
    struct old_pod old;
    uint32_t crowd; /* the pods on its node when its turn comes */
    int64_t gain;   /* how many more new pods then have room there */
};

static int by_node(const void *first, const void *second)
{
    const struct pod *a = &((const struct old_pod *)first)->pod;
    const struct pod *b = &((const struct old_pod *)second)->pod;
    int order = NUMBER_ORDER(a->node, b->node);
    order = order ? order : NUMBER_ORDER(b->created, a->created);
    return order ? order : strcmp(a->name, b->name);
}

static int by_turn(const void *first, const void *second)
{
    const struct ranked_pod *a = first;
    const struct ranked_pod *b = second;
    int order = NUMBER_ORDER(b->crowd, a->crowd);
    order = order ? order : NUMBER_ORDER(a->gain, b->gain);
    order = order ? order : NUMBER_ORDER(b->old.pod.created, a->old.pod.created);
    return order ? order : by_node(&a->old, &b->old);
}

struct node_room {
    struct index *index;
    struct view *view;
    const struct role *role;
    const uint64_t *eligible;
};

/* How many new pods a node has the amounts for, once `freed` is back. */
static int64_t room_with(const struct node_room *room, uint32_t position,
                         const struct amounts *freed)
{
    int64_t pods = LIMIT_MEMBERS;
    LIST_EACH(amount, &room->role->resources) {
        int column = index_column(room->index, amount->name);
        if (column < 0)
            return 0;
        int64_t free = view_free(room->view, position, (uint32_t)column);
        pods = number_min(pods, number_add(free, amounts_get(freed, amount->name)) / amount->value);
    }
    return number_max(pods, 0);
}

/* For the pods of one node. */
static void rank(const struct node_room *room, const struct old_pod *pods, uint32_t count,
                 struct ranked_pod *ranked, struct arena *arena)
{
    uint32_t position = index_position(room->index, pods->pod.node);
    bool usable =
        position < index_survey(room->index)->nodes && bitmap_test(room->eligible, position);
    struct amounts freed = {0};
    int64_t before = usable ? room_with(room, position, &freed) : 0;
    for (uint32_t i = 0; i < count; i++) {
        LIST_EACH(amount, &pods[i].pod.amounts) {
            int64_t *sum = amounts_slot(&freed, arena, amount->name);
            *sum = number_add(*sum, amount->value);
        }
        int64_t after = usable ? room_with(room, position, &freed) : 0;
        ranked[i] = (struct ranked_pod){pods[i], count - i, usable ? after - before : -1};
        before = after;
    }
}

void removal_sort(struct session *session, struct old_pods *pods, const struct request *request,
                  enum plane plane)
{
    struct arena *arena = session->scratch;
    struct scope scope = attempt_scope(session, request, POLICY_UNSAID);
    struct window window = {plane, session->now, .start = session->now};
    struct eligibility eligibility = filter_eligible(&scope, request, request->roles.items);
    struct node_room room = {scope.index, view_open(scope.index, &window, arena),
                             request->roles.items,
                             plane == PLANE_IDLE ? eligibility.ever : eligibility.now};
    struct ranked_pod *ranked = ARENA_NEW(arena, struct ranked_pod, pods->count);
    LIST_SORT(pods, by_node);
    for (uint32_t first = 0, end = 0; first < pods->count; first = end) {
        while (end < pods->count && pods->items[end].pod.node == pods->items[first].pod.node)
            end++;
        rank(&room, pods->items + first, end - first, ranked + first, arena);
    }
    qsort(ranked, pods->count, sizeof *ranked, by_turn);
    for (uint32_t i = 0; i < pods->count; i++)
        pods->items[i] = ranked[i].old;
}

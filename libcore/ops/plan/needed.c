/* The nodes that cannot be given back, however little runs on them. */
#include "format/format.h"
#include "ops/plan/private.h"

/* The cluster needs these whatever runs on them. */
static void keep_control_plane(struct index *index, uint64_t *staying, struct arena *arena)
{
    static const char *const roles[] = {"node-role.kubernetes.io/control-plane",
                                        "node-role.kubernetes.io/master"};
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        struct filter filter = label_filter(roles[i], RELATION_EXISTS, (struct strings){0});
        bitmap_add(staying, filter_nodes(index, &filter, arena), index_survey(index)->node_blocks);
    }
}

/* A volume that one node alone reaches would go with it, though no pod uses it now. */
static void keep_local_data(struct session *session, uint64_t *staying)
{
    struct index *index = ledger_index(session->ledger);
    uint32_t end = index_survey(index)->nodes;
    struct arena_mark outer = arena_mark(session->scratch);
    struct fact_source facts = ledger_fact_source(session->ledger);
    struct filter volumes = kube_bound_volumes(&facts, session->scratch);
    struct arena_mark mark = arena_mark(session->scratch);
    LIST_EACH(reach, &volumes.parts) {
        const uint64_t *nodes = filter_nodes(index, reach, session->scratch);
        if (bitmap_count_range(nodes, 0, end) == 1)
            bitmap_set(staying, bitmap_next(nodes, 0, end));
        arena_rewind(session->scratch, mark);
    }
    arena_rewind(session->scratch, outer);
}

/* An operator's own window is maintenance, for which nobody waits. */
static void keep_set_aside(struct session *session, uint64_t *staying)
{
    struct index *index = ledger_index(session->ledger);
    struct node_windows windows = ledger_windows(session->ledger, session->scratch);
    LIST_EACH(window, &windows) {
        if (window->by_operator || window->is_expiration || window->end <= session->now)
            continue;
        struct filter named = label_filter(LABEL_NAME, RELATION_IN, window->nodes);
        bitmap_add(staying, filter_nodes(index, &named, session->scratch),
                   index_survey(index)->node_blocks);
    }
}

/* It takes the room that is free now, or else keeps nodes on which it could run some day. */
static void keep_room_for(struct whatif *whatif, const struct request *request, uint64_t *staying)
{
    struct session *session = whatif->session;
    struct scope scope = attempt_scope(session, request, POLICY_LONODE);
    struct window now = {PLANE_NOW, session->now, .start = session->now,
                         .duration = request->duration};
    struct group placed = {.request = *request, .end = TIME_NEVER};
    struct matcher *matcher =
        request->roles.count <= LIMIT_ROLES ? matcher_prepare_quietly(&scope, request) : NULL;
    if (!matcher)
        return;
    bool starts = matcher_place(matcher, &now, &placed.holds) == FIT_YES;
    if (starts ||
        matcher_place(matcher, &(struct window){.plane = PLANE_IDLE}, &placed.holds) == FIT_YES)
        attempt_mark_nodes(scope.index, &placed.holds, staying, true);
    if (starts)
        whatif_take_room(whatif, &placed);
}

/* A nominated pod has its room already. */
static struct backlog without_nominees(struct session *session, const struct backlog *backlog)
{
    struct fact_source facts = ledger_fact_source(session->ledger);
    struct backlog rest = {0};
    LIST_EACH(item, backlog) {
        const struct pod *pod = &(*item)->pod;
        if (!facts
                 .find(facts.context, FACT_NOMINATED, pod->workload.namespace, pod->name,
                       session->scratch)
                 .count)
            *LIST_PUSH(session->scratch, &rest) = *item;
    }
    return rest;
}

static void keep_awaited(struct planning *planning, struct whatif *whatif, uint64_t *staying)
{
    struct session *session = planning->session;
    struct backlogs backlogs = backlogs_gather(session);
    struct arena_mark mark = arena_mark(session->scratch);
    LIST_EACH(backlog, &backlogs) {
        struct backlog rest = without_nominees(session, backlog);
        struct request request = backlog_request(planning, &rest);
        /* Pods of no gang start one by one. */
        if (!backlog->oldest->wait.gang) {
            request.min_total = 1;
            LIST_EACH(role, &request.roles)
                role->min = 0;
        }
        if (rest.count > 0)
            keep_room_for(whatif, &request, staying);
        arena_rewind(session->scratch, mark);
    }
    uint64_t id = 0;
    for (const struct group *group;
         (group = ledger_group_after(session->ledger, id, session->scratch));
         arena_rewind(session->scratch, mark)) {
        id = group->id;
        if (group->status == GROUP_PENDING)
            keep_room_for(whatif, &group->request, staying);
    }
}

uint64_t *plan_needed_nodes(struct planning *planning, struct whatif *whatif)
{
    struct session *session = planning->session;
    struct index *index = ledger_index(session->ledger);
    uint64_t *staying = filter_no_node(index, session->scratch);
    keep_control_plane(index, staying, session->scratch);
    keep_local_data(session, staying);
    keep_set_aside(session, staying);
    nominees_mark_nodes(session, staying);
    keep_awaited(planning, whatif, staying);
    return staying;
}

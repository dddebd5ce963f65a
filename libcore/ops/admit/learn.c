#include "ops/admit/learn.h"

#include "format/format.h"

/* Groups as stored and as changed, each written once however many of its pods are new. */
struct lessons {
    struct map by_id;
    struct fact_source facts;
    struct kube_attachments *attachments; /* once `facts` is set; NULL if nothing limits them */
    LIST_OF(struct lesson {
        const struct group *old;
        struct group *group;
    });
};

static struct group *group_of_pod(struct session *session, struct lessons *lessons,
                                  const struct seen_pod *seen)
{
    struct arena *arena = session->scratch;
    struct ancestry ancestry = pod_ancestry(seen);
    uint64_t id = seen->gang ? ledger_group_id(session->ledger, seen->gang) : 0;
    for (uint32_t i = 0; !id && i < ancestry.count; i++) {
        struct ids ids = ledger_groups_of(session->ledger, &ancestry.refs[i], arena);
        id = ids.count ? ids.items[0] : 0;
    }
    void **slot = id ? map_slot(&lessons->by_id, arena, id) : NULL;
    if (slot && !*slot) {
        struct lesson lesson = {ledger_listed_group(session->ledger, id, arena),
                                ledger_listed_group(session->ledger, id, arena)};
        *LIST_PUSH(arena, lessons) = lesson;
        *slot = lesson.group;
    }
    return slot ? *slot : NULL;
}

/* A place of the pod's own size is taken before any other on its node. */
static void fill_hold(struct group *group, struct pod *pod, struct arena *arena)
{
    struct hold *found = NULL;
    LIST_EACH(hold, &group->holds)
        if (!hold->bound && hold->count && hold->node == pod->node &&
            (!found || amounts_same_size(&hold->each, &pod->amounts)))
            found = hold;
    if (!found || group->status != GROUP_ALLOCATED)
        return;
    struct hold filled = {.node = pod->node,
                          .role = found->role,
                          .count = 1,
                          .each = pod->amounts,
                          .exclusive = found->exclusive,
                          .bound = true,
                          .lasting = pod->lasting};
    *(--found->count == 0 ? found : LIST_PUSH(arena, &group->holds)) = filled;
    group->seen_running = true;
    pod->group = group->id;
}

/* When the input was taken, and when the state last had all the pods of each namespace. */
struct dates {
    int64_t input;
    int64_t future; /* a stored time past this is from a clock that has stepped back */
    int64_t usage;
    struct map namespaces; /* to a struct listing_time */
};

static struct dates dates_read(struct session *session, const struct command *command,
                               int64_t modified)
{
    struct arena *arena = session->scratch;
    int64_t input = command_input_time(command, modified);
    int64_t future = command->now_given ? TIME_NEVER : command_clock(command);
    struct dates dates = {input, future, ledger_usage_time(session->ledger, arena), {0}};
    struct listing_times times = ledger_listing_times(session->ledger, arena);
    LIST_EACH(listed, &times)
        if (text_equal(listed->kind, KIND_POD))
            *map_slot_string(&dates.namespaces, arena, listed->namespace) = listed;
    return dates;
}

static int64_t believed(const struct dates *dates, int64_t time)
{
    return time <= dates->future ? time : TIME_NONE;
}

static int64_t last_listed(const struct dates *dates, const struct pod *pod)
{
    const struct listing_time *own = map_find_string(&dates->namespaces, pod->workload.namespace);
    return number_max(believed(dates, dates->usage), own ? believed(dates, own->time) : TIME_NONE);
}

static int64_t last_shown(const struct dates *dates, const struct pod *stored)
{
    return number_max(believed(dates, stored->shown), last_listed(dates, stored));
}

/* Of two pods with one name the older has gone. Their own dates hold for a copied file too. */
static bool is_superseded(const struct dates *dates, const struct pod *pod,
                          const struct pod *stored)
{
    if (pod->created && stored->created && pod->created != stored->created)
        return pod->created < stored->created;
    return last_shown(dates, stored) > dates->input;
}

/* Whether the group has since sent a namesake of the pod to a node. */
static bool has_successor(const struct group *group, const struct pod *pod, int64_t input)
{
    LIST_EACH(binding, &group->bindings)
        if (text_equal(binding->pod, pod->name))
            return !text_equal(binding->uid, pod->uid) && binding->printed >= input;
    return false;
}

static void count_attachments(struct session *session, struct lessons *lessons, struct pod *pod,
                              const char *node)
{
    if (!lessons->facts.find) {
        lessons->facts = ledger_fact_source(session->ledger);
        lessons->attachments = kube_attachments_open(&lessons->facts, session->scratch);
    }
    if (lessons->attachments)
        *pod = kube_attachments_of_pod(lessons->attachments, pod, node, session->scratch);
}

static void learn_pod(struct session *session, const struct dates *dates, struct lessons *lessons,
                      const struct seen_pod *seen)
{
    struct pod pod = seen->pod;
    struct pod stored;
    pod.node = filter_node_id(ledger_index(session->ledger), seen->node);
    pod.shown = dates->input;
    if (!pod.node)
        return;
    bool known = ledger_pod(session->ledger, &pod, session->scratch, &stored);
    if (known && stored.node == pod.node && text_equal(stored.uid, pod.uid)) {
        if (last_shown(dates, &stored) < dates->input)
            ledger_date_pod(session->ledger, &stored, dates->input);
        return;
    }
    if (known && is_superseded(dates, &pod, &stored))
        return;
    count_attachments(session, lessons, &pod, seen->node);
    struct group *group = group_of_pod(session, lessons, seen);
    if (group && !has_successor(group, &pod, dates->input)) {
        bindings_forget(group, pod.name);
        fill_hold(group, &pod, session->scratch);
    }
    ledger_change_pod(session->ledger, known ? &stored : NULL, &pod);
}

void learn_pods(struct session *session, const struct command *command,
                const struct seen_pods *pods, int64_t modified)
{
    if (!index_survey(ledger_index(session->ledger))->can.runs_pods)
        return;
    struct dates dates = dates_read(session, command, modified);
    struct lessons lessons = {0};
    struct seen_pods news = {0};
    LIST_EACH(seen, pods) {
        /* A nomination that is out of date only takes room, until the next snapshot. */
        if ((*seen)->nominee || last_listed(&dates, &(*seen)->pod) <= dates.input)
            *LIST_PUSH(session->scratch, &news) = *seen;
        if (pod_is_live(*seen))
            learn_pod(session, &dates, &lessons, *seen);
    }
    nominees_learn(session, &news);
    unbound_forget(session, pods);
    LIST_EACH(lesson, &lessons)
        life_change(session, lesson->old, lesson->group);
}

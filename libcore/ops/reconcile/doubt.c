#include "ops/reconcile/doubt.h"

#include "ops/reconcile/coverage.h"

/* A controller shortens a long name before it adds a pod's suffix, but never to less than this. */
enum { NAME_BYTES_IN_PODS = 40 };

static const struct {
    const char *reason;
    const char *message;
} words[DOUBTS] = {
    [DOUBT_PAGES] = {"pages", "the input ends where one of kubectl's pages does, so the next may "
                              "have failed (--whole if kubectl succeeded)"},
    [DOUBT_NAMESPACE] = {"namespace", "the input may have been listed without -A (--whole if it "
                                      "was not)"},
    [DOUBT_PARTIAL] = {"partial", "the input is not a whole list"},
    [DOUBT_OLDER] = {"older", "the state has this from a later input"},
    [DOUBT_KIND] = {"kind", "the input lists no object of its kind (--whole if there is none)"},
};

/* Compares with a key as the API server does, which sorts by the bytes of namespace/name. At most
 * `length` bytes of the name count. */
static int key_order(const char *namespace, const char *name, size_t length, const char *key)
{
    size_t before_name = strlen(namespace);
    int order = strncmp(namespace, key, before_name);
    if (order == 0 && before_name > 0)
        order = '/' - (unsigned char)key[before_name++];
    return order ? order : strncmp(name, key + before_name, length);
}

static enum doubt doubt_within(const struct coverage *coverage, const struct kind_extent *extent,
                               const char *namespace, const char *name, size_t length)
{
    if (coverage->is_one_object)
        return DOUBT_PARTIAL;
    if (*namespace && !reach_has(&coverage->looked_in, namespace))
        return DOUBT_NAMESPACE;
    bool past_cut = !coverage->whole && extent && extent->cut &&
                    key_order(namespace, name, length, extent->cut) >= 0;
    return past_cut ? DOUBT_PAGES : DOUBT_NONE;
}

enum doubt doubt_of_pods(const struct coverage *coverage, const char *namespace, const char *prefix)
{
    if (coverage->lacks_pods)
        return DOUBT_PARTIAL;
    size_t length = strnlen(prefix, NAME_BYTES_IN_PODS);
    return doubt_within(coverage, coverage->pod_extent, namespace, prefix, length);
}

enum doubt doubt_of_object(const struct coverage *coverage, const char *kind, const char *namespace,
                           const char *name)
{
    if (text_equal(kind, KIND_POD))
        return coverage->lacks_pods
                   ? DOUBT_PARTIAL
                   : doubt_within(coverage, coverage->pod_extent, namespace, name, SIZE_MAX);
    const struct kind_extent *extent = extent_find(coverage->snapshot, kind);
    enum doubt doubt = doubt_within(coverage, extent, namespace, name, SIZE_MAX);
    bool listed = extent && (!extent->is_one_object || coverage->whole);
    return doubt || listed || coverage->has_all_kinds ? doubt : DOUBT_KIND;
}

enum doubt doubt_of_members(const struct coverage *coverage, const struct group *group,
                            const char *namespace)
{
    const struct request *request = &group->request;
    /* A pod of any name may join a gang, or claim a group that has no workload yet. */
    if (request->gang || request->workloads.count == 0)
        return doubt_of_pods(coverage, namespace, "");
    LIST_EACH(ref, &request->workloads) {
        enum doubt doubt = workload_is_bare_pod(ref)
                               ? doubt_of_object(coverage, KIND_POD, ref->namespace, ref->name)
                               : doubt_of_pods(coverage, ref->namespace, ref->name);
        if (doubt)
            return doubt;
    }
    return DOUBT_NONE;
}

const char *doubt_of_usage(const struct coverage *coverage)
{
    const struct snapshot *snapshot = coverage->snapshot;
    if (snapshot->cut_short || snapshot->one_page)
        return "snapshot: it records that a listing did not finish";
    if (coverage_has_whole_pages(coverage))
        return "snapshot: its pods end where one of kubectl's pages does";
    if (snapshot->capped_jobs && !coverage->whole)
        return "snapshot: its jobs end where a listing does by default";
    if (coverage->pod_extent && !coverage->looked_in.all)
        return "snapshot: its pods may have been listed without -A";
    if (snapshot->omits_namespaces && !coverage->whole)
        return "snapshot: it is a dump of only some namespaces";
    return NULL;
}

struct doubted_kind *doubted_add(struct doubted *doubted, struct arena *arena, const char *kind,
                                 enum doubt doubt)
{
    LIST_EACH(entry, doubted) {
        if (entry->doubt == doubt && text_equal(entry->kind, kind)) {
            entry->count++;
            return entry;
        }
    }
    struct doubted_kind *entry = LIST_PUSH(arena, doubted);
    *entry = (struct doubted_kind){.kind = kind, .doubt = doubt, .count = 1};
    return entry;
}

static struct event doubted_event(enum doubt doubt)
{
    return (struct event){
        .name = "doubted", .reason = words[doubt].reason, .refusal.message = words[doubt].message};
}

void doubted_report(const struct session *session, const struct doubted *doubted)
{
    LIST_EACH(entry, doubted) {
        struct event event = doubted_event(entry->doubt);
        event.kind = entry->kind;
        event.count = entry->count;
        event.nodes = entry->nodes;
        report_event(session, &event);
    }
}

void doubted_report_group(const struct session *session, const struct group *group,
                          enum doubt doubt)
{
    struct event event = doubted_event(doubt);
    event.group = group->name;
    event.id = group->id;
    report_event(session, &event);
}

/* How much of the truth an input tells: dumps, bundles, pages and lists that were cut short. */
#include "format/kube/cluster.h"

#include <fnmatch.h>

#define MUST_GATHER_PODS "namespaces/*/core/pods.yaml"

static const char *next_name(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

/* Patterns match the end of a path, from the start of a name; `*` crosses no slash. */
static bool path_ends(const char *path, const char *pattern)
{
    for (const char *at = path; at; at = next_name(at))
        if (fnmatch(pattern, at, FNM_PATHNAME) == 0)
            return true;
    return false;
}

/* The same, for a folder that the path lies in. */
static bool path_under(const char *path, const char *pattern)
{
    for (const char *at = path; at; at = next_name(at))
        if (fnmatch(pattern, at, FNM_PATHNAME | FNM_LEADING_DIR) == 0 &&
            fnmatch(pattern, at, FNM_PATHNAME) != 0)
            return true;
    return false;
}

static bool any_pattern(const char *path, const char *const *patterns,
                        bool (*matches)(const char *path, const char *pattern))
{
    for (; *patterns; patterns++)
        if (matches(path, *patterns))
            return true;
    return false;
}

/* The folders in which must-gather and troubleshoot.sh keep Kubernetes objects. */
static const char *const bundle_folders[] = {
    "cluster-resources",
    "cluster-scoped-resources",
    "namespaces/*/core",
    "namespaces/*/pods/*",
    "namespaces/*/apps",
    "namespaces/*/batch",
    NULL,
};

/* All that is read of cluster-resources/, whose other files are in shapes of their own. */
static const char *const troubleshoot_files[] = {
    "cluster-resources/nodes.json",
    "cluster-resources/namespaces.json",
    "cluster-resources/pvs.json",
    "cluster-resources/priorityclasses.json",
    "cluster-resources/runtimeclasses.json",
    "cluster-resources/nodes-errors.json",
    "cluster-resources/pods-errors.json",
    "cluster-resources/pods/*.json",
    "cluster-resources/jobs/*.json",
    "cluster-resources/cronjobs/*.json",
    "cluster-resources/deployments/*.json",
    "cluster-resources/replicasets/*.json",
    "cluster-resources/statefulsets/*.json",
    "cluster-resources/daemonsets/*.json",
    "cluster-resources/limitranges/*.json",
    "cluster-resources/resource-quota/*.json",
    "cluster-resources/pvcs/*.json",
    NULL,
};

static const char *const other_files[] = {
    "logs.txt",           "*.log",        "*.log.*",      "*.logs",
    "*-logs-errors.json", "*.html",       "*.md",         "*.png",
    "timestamp",          "version",      "NOTES.txt",    "analysis.json",
    "version.yaml",       "*-stdout.txt", "*-stderr.txt", NULL,
};

static const char *const other_folders[] = {
    "namespaces/*/pods/*/*",
    "pods/logs",
    "execution-data",
    "host-collectors",
    "node-metrics",
    "host_service_logs",
    "audit_logs",
    "etcd_info",
    "network_logs",
    "pod_network_connectivity_check",
    "static-pods",
    "insights-data",
    "monitoring/prometheus",
    "monitoring/alertmanager",
    NULL,
};

/* The top folder of a bundle, under which only its folders of objects are read. */
static const char *const bundle_tops[] = {"must-gather.local.*", "support-bundle-2*", NULL};

bool kube_wants(void *context, const char *member)
{
    (void)context;
    if (path_under(member, "cluster-resources"))
        return any_pattern(member, troubleshoot_files, path_ends);
    /* In a dump, a namespace may have the name of any of the folders above. */
    if (path_ends(member, "pods.json") || path_ends(member, "pods.yaml"))
        return true;
    if (any_pattern(member, other_files, path_ends) ||
        path_ends(member, "cluster-info/cluster_version.json"))
        return false;
    if (path_ends(member, "namespaces/*/pods/*/*.yaml"))
        return true;
    if (any_pattern(member, other_folders, path_under))
        return false;
    if (!any_pattern(member, bundle_tops, path_under) || path_ends(member, "nodes.json") ||
        path_ends(member, "nodes.yaml"))
        return true;
    return path_under(member, "cluster-scoped-resources") || path_under(member, "namespaces");
}

/* With the folder that the user named, which may be one of a bundle's own. */
static const char *path_of(const struct document *document)
{
    if (!document->member)
        return document->file;
    if (!text_ends(document->file, document->member))
        return document->member;
    size_t root = strlen(document->file) - strlen(document->member);
    return root > 0 && document->file[root - 1] == '/' ? document->file : document->member;
}

/* Whether a document is a bundle's record of the listings that failed. */
static bool is_listing_error(const struct document *document)
{
    const char *path = path_of(document);
    return text_ends(path, "-errors.json") &&
           (path_ends(path, "pods-errors.json") || path_ends(path, "nodes-errors.json"));
}

bool kube_knows(const struct document *document)
{
    /* A native request with a stray `kind` is to be refused by name, not passed over. */
    if (!document->api_version && tree_get(document->value, "roles"))
        return false;
    if (document->kind || is_listing_error(document))
        return true;
    if (document->part == DOCUMENT_ENVELOPE)
        return tree_get(document->value, "items");
    return document->part == DOCUMENT_ITEM && tree_get(document->value, "metadata");
}

static void note(struct completeness *signs, const char **sign, const struct document *document,
                 const char *cause)
{
    if (!*sign)
        *sign = arena_format(signs->interner->arena, "%s:%ld: %s", document->file, document->line,
                             cause);
}

static void list_namespace(struct completeness *signs, const char *namespace)
{
    struct arena *arena = signs->interner->arena;
    void **slot = map_slot(&signs->listed, arena, (uintptr_t) namespace);
    if (!*slot)
        *LIST_PUSH(arena, &signs->namespaces) = namespace;
    *slot = signs;
}

bool in_bundle(const struct document *document)
{
    return document->member && any_pattern(path_of(document), bundle_folders, path_under);
}

void completeness_add_pod(struct completeness *signs, const struct document *document,
                          const char *namespace)
{
    struct snapshot *snapshot = signs->snapshot;
    list_namespace(signs, namespace);
    if (document->part == DOCUMENT_ITEM) {
        signs->mixed |= signs->latest && signs->latest != namespace;
        signs->latest = namespace;
    } else if (in_bundle(document)) {
        snapshot->is_dump = true;
    } else if (!document->in_array) {
        note(signs, &snapshot->loose_pods, document,
             "a pod outside any list, so there may be others that are missing");
    }
}

/* The name that stands `up` levels above the end of a path, without an extension at level 0. */
static const char *path_name(struct completeness *signs, const char *path, int up)
{
    const char *end = up == 0 ? strrchr(path, '.') : path + strlen(path);
    for (; up > 0 && end; up--)
        end = memrchr(path, '/', (size_t)(end - path));
    if (!end)
        return NULL;
    const char *slash = memrchr(path, '/', (size_t)(end - path));
    const char *start = slash ? slash + 1 : path;
    const char *name = arena_substring(signs->interner->arena, start, (size_t)(end - start));
    return intern_text(signs->interner, name);
}

/* An empty list of pods speaks for the namespace that its path gives. */
static void add_pod_file(struct completeness *signs, const char *member)
{
    static const struct {
        const char *pattern;
        int namespace_level;
    } layouts[] = {
        {"cluster-resources/pods/*.json", 0},
        {MUST_GATHER_PODS, 2},
        {"*/pods.json", 1},
        {"*/pods.yaml", 1},
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (!path_ends(member, layouts[i].pattern))
            continue;
        const char *namespace = path_name(signs, member, layouts[i].namespace_level);
        signs->snapshot->is_dump = true;
        if (namespace && !signs->latest)
            list_namespace(signs, namespace);
        return;
    }
}

/* A file that was named itself, or lies just below the folder that was, may be a part of a dump
 * too. It shows that by being called after the namespace of its pods. */
static void add_named_pod_file(struct completeness *signs, const char *path)
{
    bool in_own_folder = path_ends(path, "*/pods.json") || path_ends(path, "*/pods.yaml");
    if (!in_own_folder && !path_ends(path, "pods/*.json"))
        return;
    const char *namespace = path_name(signs, path, in_own_folder);
    if (!signs->latest)
        list_namespace(signs, namespace);
    signs->snapshot->is_dump |= namespace == signs->latest;
}

static void follow_sections(struct completeness *signs, const struct document *document)
{
    static const char *const only_in_dumps[] = {"EventList", "ReplicationControllerList",
                                                "ServiceList", NULL};
    if (text_equal(document->kind, "NodeList")) {
        signs->after_node_list = true;
    } else if (is_one_of(document->kind, only_in_dumps) && signs->after_node_list) {
        signs->snapshot->is_dump = true;
        note(signs, &signs->open_section, document,
             "the dump ends before the pods of the namespace that begins here");
    } else if (text_equal(document->kind, "PodList")) {
        if (signs->section)
            list_namespace(signs, signs->section);
        signs->open_section = NULL;
        signs->section = NULL;
    }
}

static void add_envelope(struct completeness *signs, const struct document *document)
{
    struct snapshot *snapshot = signs->snapshot;
    const struct tree *metadata = tree_get(document->value, "metadata");
    if (tree_string_size(tree_get(metadata, "continue")) > 0)
        note(signs, &snapshot->one_page, document,
             "one page of a longer list (metadata.continue is set)");
    if (document_is_cut_short(document))
        note(signs, &snapshot->cut_short, document, CUT_SHORT);
    snapshot->is_dump |= in_bundle(document);
    bool of_pods = text_equal(document->kind, "PodList");
    bool of_one_namespace = of_pods && !signs->mixed;
    signs->pod_lists += of_pods;
    signs->is_must_gather |= of_pods && path_ends(path_of(document), MUST_GATHER_PODS);
    if (of_one_namespace)
        add_named_pod_file(signs, path_of(document));
    if (!document->member)
        follow_sections(signs, document);
    else if (in_bundle(document))
        add_pod_file(signs, path_of(document));
    else if (of_one_namespace)
        add_pod_file(signs, document->member);
    signs->latest = NULL;
    signs->mixed = false;
}

void completeness_add_other(struct completeness *signs, const struct document *document)
{
    struct snapshot *snapshot = signs->snapshot;
    if (is_listing_error(document)) {
        snapshot->is_dump = true;
        if (tree_keys(document->value) > 0)
            note(signs, &snapshot->cut_short, document, "the bundle records a failed listing");
    } else if (document->part == DOCUMENT_ENVELOPE) {
        add_envelope(signs, document);
    } else if (document->part == DOCUMENT_WHOLE) {
        snapshot->is_dump = snapshot->is_dump || in_bundle(document);
    } else if (signs->after_node_list && !signs->section) {
        const struct tree *metadata = tree_get(document->value, "metadata");
        signs->section = intern_text(signs->interner, tree_string(tree_get(metadata, "namespace")));
    }
}

void completeness_end(struct completeness *signs, const struct input_report *report)
{
    struct snapshot *snapshot = signs->snapshot;
    snapshot->is_dump |= report->saw_logs || report->saw_errors;
    if (!snapshot->cut_short && report->saw_errors)
        snapshot->cut_short =
            "the bundle records a failed listing, in nodes-errors.json or pods-errors.json";
    if (!snapshot->cut_short)
        snapshot->cut_short = signs->open_section;
    if (!snapshot->is_dump)
        return;
    snapshot->namespaces = signs->namespaces;
    /* Every cluster has four namespaces, and without -A a dump lists two. */
    snapshot->omits_namespaces =
        signs->is_must_gather || number_max(signs->pod_lists, signs->namespaces.count) <= 2;
}

void completeness_write(const struct completeness *signs, struct buffer *out)
{
    if (!signs->snapshot->is_dump)
        return;
    jsonout_open(out, "dump", '{');
    jsonout_strings(out, "namespaces", &signs->namespaces);
    jsonout_integer(out, "podLists", signs->pod_lists);
    jsonout_bool(out, "mustGather", signs->is_must_gather);
    jsonout_close(out, '}');
}

void completeness_take(struct completeness *signs, struct fields *fields, const struct tree *record)
{
    const struct tree *dump = field_object(fields, record, "dump");
    struct strings namespaces = field_strings(fields, dump, "namespaces");
    signs->snapshot->is_dump |= dump != NULL;
    LIST_EACH(namespace, &namespaces)
        list_namespace(signs, intern_text(signs->interner, *namespace));
    signs->pod_lists += count_at(fields, dump, "podLists", 0);
    signs->is_must_gather |= field_bool(fields, dump, "mustGather", false);
}

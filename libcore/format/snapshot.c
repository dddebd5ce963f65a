/* Reading clusters, records and the configuration: each document goes to the reader that knows it.
 */
#include "format/snapshot.h"

#include "base/limits.h"
#include "base/text.h"
#include "format/flux/flux.h"
#include "format/kube/kube.h"
#include "format/native/native.h"

struct reading {
    struct snapshot *snapshot;
    struct kube_snapshot *kube;
    struct flux_cluster *flux;
    uint64_t known;
};

/* R gives the units of each node, and only `placement` the members that use them. */
static void name_members(struct seen_shares *ranks, const struct seen_shares *placement,
                         struct arena *arena)
{
    struct map unnamed = {0};
    LIST_EACH(share, ranks)
        if (share->node && share->count > 0)
            *map_slot_string(&unnamed, arena, share->node) = share;
    struct seen_shares further = {0};
    LIST_EACH(entry, placement) {
        void **slot = map_slot_string(&unnamed, arena, entry->node);
        struct seen_share *share = *slot ? *slot : LIST_PUSH(arena, &further);
        *slot = NULL;
        share->node = entry->node;
        share->role = entry->role;
        share->count = entry->count > 0 ? entry->count : 1;
    }
    LIST_EACH(share, &further)
        *LIST_PUSH(arena, ranks) = *share;
}

static bool read_record(struct snapshot *snapshot, const struct document *document,
                        struct error *error)
{
    struct arena *arena = &snapshot->arena;
    struct fields fields = {document, arena, error, false};
    struct seen_record *record = LIST_PUSH(arena, &snapshot->records);
    record->origin = arena_format(arena, "%s:%ld", document->file, document->line);
    native_read_record(&fields, document->value, record);
    const json_t *resources = field_object(&fields, document->value, "R");
    if (resources && !fields.failed) {
        struct seen_shares placement = record->shares;
        flux_read_allocation(&fields, resources, record);
        name_members(&record->shares, &placement, arena);
    }
    return !fields.failed;
}

/* The answer to a request with no name has no `group`, and neither have some events. */
static bool is_other_output(const json_t *object)
{
    return json_is_string(field_value(object, "event")) ||
           (json_is_string(field_value(object, "status")) && !field_value(object, "apiVersion"));
}

static bool refuse_document(const struct document *document, struct error *error)
{
    bool request = flux_knows_jobspec(document) || field_value(document->value, "roles");
    return fail_input(error, "%s:%ld: %s", document->file, document->line,
                      request ? "this is a request, not a cluster; give it to rm-match"
                              : "not a cluster: expected Kubernetes objects, Flux R or JGF, or "
                                "records with `group` and `R` or `placement`");
}

static bool read_document(void *context, const struct document *document, struct error *error)
{
    struct reading *reading = context;
    bool read = true;
    if (flux_knows_cluster(document))
        read = flux_cluster_add(reading->flux, document, error);
    else if (kube_knows(document))
        read = kube_snapshot_add(reading->kube, document, error);
    else if (native_knows_record(document) && native_record_runs(document->value))
        read = read_record(reading->snapshot, document, error);
    else if (!is_other_output(document->value))
        return document->member || refuse_document(document, error);
    reading->known++;
    return read;
}

static const struct keep *keep_of(void *context, const char *api_version, const char *kind)
{
    return kube_snapshot_keep(((struct reading *)context)->kube, api_version, kind);
}

static bool wants_member(void *context, const char *member)
{
    (void)context;
    return kube_wants(member);
}

static bool check_name(const char *what, const char *namespace, const char *name,
                       struct error *error)
{
    size_t size = strlen(text_or(name, "")) + (namespace ? strlen(namespace) + 1 : 0);
    return size <= LIMIT_NAME_BYTES ||
           fail_input(error, "%s %.60s...: over the limit of %d bytes in a name", what,
                      text_or(name, namespace), LIMIT_NAME_BYTES);
}

/* Names become keys, whose length is bounded. */
static bool check_names(const struct snapshot *snapshot, struct error *error)
{
    LIST_EACH(node, &snapshot->nodes)
        if (!node->domain && !check_name("node", NULL, node->name, error))
            return false;
    LIST_EACH(fact, &snapshot->facts)
        if (!check_name(fact->kind, fact->namespace, fact->name, error))
            return false;
    LIST_EACH(item, &snapshot->pods) {
        const struct seen_pod *seen = *item;
        const struct workload_ref *workload = &seen->pod.workload;
        if (!check_name("pod", workload->namespace, seen->pod.name, error) ||
            !check_name("workload", workload->namespace, workload->name, error) ||
            !check_name("pod group", NULL, seen->gang, error) ||
            !check_name("node", NULL, seen->node, error))
            return false;
    }
    return true;
}

static const char *input_name(const struct strings *files)
{
    if (files->count > 1)
        return "the input";
    return files->count == 0 || text_equal(files->items[0], "-") ? "stdin" : files->items[0];
}

bool snapshot_read(const struct strings *files, struct snapshot *snapshot, struct error *error)
{
    struct reading reading = {
        .snapshot = snapshot,
        .kube = kube_snapshot_begin(snapshot),
        .flux = flux_cluster_create(snapshot),
    };
    struct input_handler handler = {
        .document = read_document,
        .keep = keep_of,
        .wants = wants_member,
        .context = &reading,
    };
    struct input_report report = {.modified = TIME_NONE};
    bool read = input_read(files, &handler, &report, error) &&
                kube_snapshot_end(reading.kube, &report, error);
    flux_cluster_destroy(reading.flux);
    snapshot->modified = report.modified;
    if (*report.empty)
        snapshot->empty_file =
            arena_format(&snapshot->arena,
                         "%s: empty, so the command that wrote it may have failed", report.empty);
    if (read && reading.known == 0)
        return fail_input(error, "%s: empty input: no nodes, pods or records", input_name(files));
    return read && check_names(snapshot, error);
}

struct config_reading {
    struct arena *arena;
    struct config *config;
    bool read;
};

static bool read_config(void *context, const struct document *document, struct error *error)
{
    struct config_reading *reading = context;
    if (reading->read)
        return fail_input(error, "%s:%ld: a second document; a configuration is one",
                          document->file, document->line);
    reading->read = true;
    struct fields fields = {document, reading->arena, error, false};
    if (json_object_size(field_value(document->value, "queues")) > LIMIT_QUEUES)
        field_fail(&fields, document->value, "queues", "over the limit of %d queues", LIMIT_QUEUES);
    else if (flux_knows_config(document) && !native_knows_config(document))
        flux_read_config(&fields, document->value, reading->config);
    else
        native_read_config(&fields, document->value, reading->config);
    return !fields.failed;
}

bool snapshot_read_config(const char *file, struct arena *arena, struct config *config,
                          struct error *error)
{
    *config = (struct config){0};
    struct config_reading reading = {arena, config, false};
    struct input_handler handler = {.document = read_config, .context = &reading};
    struct input_report report;
    if (!input_read(&(struct strings){&file, 1, 0}, &handler, &report, error))
        return false;
    return !*report.empty || fail_input(error,
                                        "%s: empty, so the command that wrote it may have failed; "
                                        "{} resets the configuration",
                                        report.empty);
}

/* The table of readers, and what joins one format to another. */
#include "format/readers.h"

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

static bool add_record(void *state, const struct document *document, struct error *error)
{
    struct snapshot *snapshot = state;
    struct arena *arena = &snapshot->arena;
    struct fields fields = {document, arena, error, false};
    struct seen_record *record = LIST_PUSH(arena, &snapshot->records);
    record->origin = arena_format(arena, "%s:%ld", document->file, document->line);
    native_read_record(&fields, document->value, record);
    const struct tree *resources = field_object(&fields, document->value, "R");
    if (resources && !fields.failed) {
        struct seen_shares placement = record->shares;
        flux_read_allocation(&fields, resources, record);
        name_members(&record->shares, &placement, arena);
    }
    return !fields.failed;
}

static bool gather_object(struct intake *intake, const struct document *document,
                          struct error *error)
{
    if (!intake->kube && intake->prepare && !intake->prepare(intake, error))
        return false;
    if (intake->pods && !kube_snapshot_add(intake->pods, document, error))
        return false;
    if (!intake->kube)
        intake->kube = kube_requests_begin(&intake->options, &intake->arena);
    return kube_requests_add(intake->kube, document, intake->requests.count, error);
}

/* An item of a Kubernetes list may lack its kind. */
static bool knows_jobspec(const struct document *document)
{
    return flux_knows_jobspec(document) && !kube_knows(document);
}

/* In a folder or an archive, such keys are more likely another program's. */
static bool is_flux_config(const struct document *document)
{
    return !document->member && !field_value(document->value, "group") &&
           !field_value(document->value, "status") && flux_knows_config(document);
}

bool config_add(void *state, const struct document *document, struct error *error)
{
    struct snapshot *snapshot = state;
    struct fields fields = {document, &snapshot->arena, error, false};
    struct config *config = ARENA_NEW(&snapshot->arena, struct config, 1);
    const struct format_reader *reader = format_readers.items;
    const struct format_reader *native = reader + format_readers.count - 1;
    while (reader < native && !(reader->knows_config && reader->knows_config(document)))
        reader++;
    if (tree_keys(field_value(document->value, "queues")) > LIMIT_QUEUES)
        field_fail(&fields, document->value, "queues", "over the limit of %d queues", LIMIT_QUEUES);
    else
        reader->read_config(&fields, document->value, config);
    if (reader == native)
        config->kinds = kube_kinds_read(&fields, document->value);
    if (reader->read_config_nodes && !fields.failed)
        snapshot->configured = reader->read_config_nodes(&fields, document->value);
    if (!snapshot->config)
        snapshot->config = config;
    return !fields.failed;
}

/* The native row is last, since it also gets a request or a configuration that no row knows. */
static const struct format_reader rows[] = {
    {flux_knows_cluster, flux_cluster_create, .add = flux_cluster_add,
     .destroy = flux_cluster_destroy, knows_jobspec, flux_read_jobspec,
     .knows_config = flux_knows_config, flux_read_config, flux_read_config_nodes},
    {flux_knows_jobs, .add = flux_add_jobs},
    {kube_knows, kube_snapshot_begin, kube_snapshot_keep, kube_snapshot_add, kube_snapshot_end,
     .knows_request = kube_knows, .gather_request = gather_object},
    {native_knows_window, .add = native_add_window},
    {.begin = scontrol_begin,
     .lines = scontrol_lines,
     .end = scontrol_end,
     .destroy = scontrol_destroy},
    {is_flux_config, .add = config_add},
    {native_knows_record, .add = add_record, .knows_request = native_knows_request,
     native_read_request, .knows_config = native_knows_config, native_read_config},
};

const struct format_readers format_readers = {rows, COUNT_OF(rows), 0};

const struct format_reader *request_reader(const struct document *document)
{
    LIST_EACH(reader, &format_readers)
        if (reader->knows_request && reader->knows_request(document))
            return reader;
    return NULL;
}

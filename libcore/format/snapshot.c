/* Reading clusters, records and the configuration, each by the reader that knows it. */
#include "format/readers.h"

struct snapshot_reading {
    void **states; /* by row */
    uint64_t known;
    struct stand_in *stand_in;
};

/* The answer to a request with no name has no `group`, and neither have some events. */
static bool is_other_output(const struct tree *object)
{
    return tree_is_string(field_value(object, "event")) ||
           (tree_is_string(field_value(object, "status")) && !field_value(object, "apiVersion"));
}

static bool refuse_document(const struct document *document, struct error *error)
{
    return fail_input(error, "%s:%ld: %s", document->file, document->line,
                      request_reader(document)
                          ? "this is a request, not a cluster; give it to rm-match"
                          : "not a cluster: expected Kubernetes objects, Flux R or JGF, "
                            "the output of flux jobs --json or scontrol show, or "
                            "records with `group` and `R` or `placement`");
}

static bool read_document(void *context, const struct document *document, struct error *error)
{
    struct snapshot_reading *reading = context;
    struct stand_in *stand_in = reading->stand_in;
    if (stand_in && (stand_in->used || stand_in->knows(document))) {
        if (!stand_in->used && reading->known > 0)
            return fail_input(error, "%s:%ld: a state's dump does not merge with other input",
                              document->file, document->line);
        stand_in->used = true;
        reading->known++;
        return stand_in->add(stand_in->context, document, error);
    }
    if (document->mended && !kube_knows(document))
        return fail_input(error, "%s:%ld: %s", document->file, document->line, document->mended);
    LIST_EACH(reader, &format_readers) {
        if (reader->knows_cluster && reader->knows_cluster(document)) {
            reading->known++;
            return reader->add(reading->states[reader - format_readers.items], document, error);
        }
    }
    if (!is_other_output(document->value))
        return document->member || refuse_document(document, error);
    reading->known++;
    return true;
}

static const struct keep *keep_of(void *context, const char *api_version, const char *kind)
{
    void **states = ((struct snapshot_reading *)context)->states;
    const struct keep *keep = NULL;
    for (uint32_t i = 0; i < format_readers.count && !keep; i++)
        if (format_readers.items[i].keep)
            keep = format_readers.items[i].keep(states[i], api_version, kind);
    return keep;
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
    return snapshot_read_or(files, NULL, snapshot, error);
}

bool snapshot_read_or(const struct strings *files, struct stand_in *stand_in,
                      struct snapshot *snapshot, struct error *error)
{
    const struct format_reader *rows = format_readers.items;
    struct snapshot_reading reading = {ARENA_NEW(&snapshot->arena, void *, format_readers.count), 0,
                                       stand_in};
    for (uint32_t i = 0; i < format_readers.count; i++)
        reading.states[i] = rows[i].begin ? rows[i].begin(snapshot) : snapshot;
    struct input_handler handler = {read_document, keep_of, kube_wants, .context = &reading,
                                    .live = true};
    for (uint32_t i = 0; i < format_readers.count; i++) {
        if (rows[i].lines) {
            struct input_lines *lines = rows[i].lines(reading.states[i]);
            lines->next = handler.lines;
            handler.lines = lines;
        }
    }
    struct input_report report = {.modified = TIME_NONE};
    bool read = input_read(files, &handler, &report, error);
    snapshot->modified = report.modified;
    for (uint32_t i = 0; i < format_readers.count; i++) {
        if (read && rows[i].end)
            rows[i].end(reading.states[i], &report);
        if (rows[i].destroy)
            rows[i].destroy(reading.states[i]);
    }
    if (*report.empty)
        snapshot->empty_file =
            arena_format(&snapshot->arena,
                         "%s: empty, so the command that wrote it may have failed", report.empty);
    if (read && stand_in && stand_in->used && report.saw_lines)
        return fail_input(error, "a state's dump does not merge with other input");
    if (read && reading.known == 0 && !report.saw_lines)
        return fail_input(error, "%s: empty input: no nodes, pods or records", input_name(files));
    return read && check_names(snapshot, error);
}

static bool read_config(void *context, const struct document *document, struct error *error)
{
    if (((struct snapshot *)context)->config)
        return fail_input(error, "%s:%ld: a second document; a configuration is one",
                          document->file, document->line);
    return config_add(context, document, error);
}

bool snapshot_read_config(const char *file, struct snapshot *snapshot, struct error *error)
{
    struct input_handler handler = {.document = read_config, .context = snapshot};
    struct input_report report;
    if (!input_read(&(struct strings){&file, 1, 0}, &handler, &report, error))
        return false;
    if (!snapshot->config)
        snapshot->config = ARENA_NEW(&snapshot->arena, struct config, 1);
    return !*report.empty || fail_input(error,
                                        "%s: empty, so the command that wrote it may have failed; "
                                        "{} resets the configuration",
                                        report.empty);
}

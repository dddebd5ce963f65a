/* rm-slim: each object is read, written and forgotten before the next one comes. */
#include "format/kube/slim/slim.h"

#define KUBE_SCHEDULER "default-scheduler"

enum { FLUSH_BYTES = 1 << 16 };

struct slimming {
    const struct slim_options *options;
    struct snapshot signs; /* has no objects, only what is known of how they were listed */
    struct interner interner;
    struct completeness completeness;
    struct extent_reader extents;
    struct origin origin;
    struct kept_fields kept;
    struct map parsed; /* by a snapshot's table: it, with what requests read too */
    struct buffer out;
    struct arena scratch;
    uint64_t known;
    uint64_t written;
    uint64_t dropped;
};

static const struct keep *keep_joined(struct arena *arena, const struct keep *keep,
                                      const struct keep *more)
{
    for (; more->key; more++)
        keep = keep_with(arena, keep, more->key, more->below);
    return keep;
}

/* An unknown kind is parsed whole, to see whether it makes pods. */
static const struct keep *keep_to_parse(void *context, const char *api_version, const char *spelled)
{
    struct slimming *slimming = context;
    const struct keep *keep = kept_fields_find(&slimming->kept, api_version, spelled);
    const struct keep *more = kube_request_keep(NULL, api_version, spelled);
    if (!more && fact_type_find(api_version, spelled))
        return keep;
    if (!keep || !more)
        return NULL;
    void **slot = map_slot(&slimming->parsed, &slimming->signs.arena, (uintptr_t)keep);
    if (!*slot)
        *slot = (void *)keep_joined(&slimming->signs.arena, keep, more);
    return *slot;
}

/* The whole input would be refused for what fails here, and so is the slim one. */
static bool read_as_cluster(const struct document *document, struct error *error)
{
    struct snapshot snapshot = {0};
    bool read = kube_snapshot_add(kube_snapshot_begin(&snapshot), document, error);
    arena_free(&snapshot.arena);
    return read;
}

/* `scheduler` is that of a binding, or NULL to read a manifest. */
static void read_as_request(const struct document *document, const char *scheduler,
                            struct arena *arena)
{
    struct error ignored;
    struct kube_request_options options = {.scheduler_name = scheduler};
    kube_requests_add(kube_requests_begin(&options, arena), document, 0, &ignored);
}

/* Most pods are bound by kube-scheduler, and concern another's binding only as a gang's. */
static void read_pod(const struct document *document, struct arena *arena)
{
    const struct tree *spec = tree_get(document->value, "spec");
    const char *scheduler = text_or(tree_text_at(spec, "schedulerName"), KUBE_SCHEDULER);
    bool settled = tree_text_at(spec, "nodeName") && text_equal(scheduler, KUBE_SCHEDULER);
    read_as_request(document, settled ? "" : scheduler, arena);
    if (!settled)
        read_as_request(document, NULL, arena);
}

static void read_workload(struct slimming *slimming, const struct document *document,
                          const struct object_type *type, struct excerpt *excerpt)
{
    const struct kind *kind = type->kind;
    read_as_request(document, KUBE_SCHEDULER, &slimming->scratch);
    if (!is_custom(document->api_version))
        read_as_request(document, NULL, &slimming->scratch);
    excerpt->scalars = excerpt->table;
    excerpt->table = kept_fields_metadata(&slimming->kept);
    if (kind->is_fact)
        excerpt->table = keep_joined(&slimming->scratch, excerpt->table,
                                     fact_type_find(document->api_version, type->spelled)->keep);
    if (kind->identity)
        excerpt->template = tree_at(document->value, "spec.template");
}

static void open_item(struct slimming *slimming, const struct document *document,
                      const char *spelled)
{
    struct buffer *out = &slimming->out;
    buffer_string(out, slimming->written++ ? ",\n{" : "\n{");
    if (document->api_version)
        jsonout_string(out, "apiVersion", document->api_version);
    jsonout_string(out, "kind", spelled);
}

/* It keeps its name and its owners, and one of the words by which it is taken to make pods. */
static void write_unknown(struct slimming *slimming, const struct document *document,
                          const char *spelled, struct excerpt *excerpt)
{
    struct buffer *out = &slimming->out;
    if (!spelled || !kind_of_unknown(document->value, document->api_version, spelled)) {
        slimming->dropped++;
        return;
    }
    excerpt->table = kept_fields_metadata(&slimming->kept);
    open_item(slimming, document, spelled);
    excerpt_write(out, excerpt, document->value);
    jsonout_key(out, "spec");
    buffer_string(out, "{\"containers\":[]}}");
}

static bool write_object(struct slimming *slimming, const struct document *document,
                         const struct object_type *type, struct error *error)
{
    struct reads reads = {&slimming->scratch, {0}};
    struct excerpt excerpt = {.reads = &reads, .only_table = !type->kind, .arena = reads.arena};
    if (!type->is_node && !type->fact)
        origin_note_kind(&slimming->origin, document->api_version, type->spelled);
    if (!type->kind && !type->is_node && !type->fact) {
        write_unknown(slimming, document, type->spelled, &excerpt);
        return true;
    }
    excerpt.table = kept_fields_find(&slimming->kept, document->api_version, type->spelled);
    reads_watch(&reads);
    bool read = read_as_cluster(document, error);
    if (type->kind && type->kind->is_pod)
        read_pod(document, &slimming->scratch);
    else if (type->kind)
        read_workload(slimming, document, type, &excerpt);
    reads_watch(NULL);
    open_item(slimming, document, type->spelled);
    excerpt_write(&slimming->out, &excerpt, document->value);
    jsonout_close(&slimming->out, '}');
    return read;
}

static bool flush(struct slimming *slimming, struct error *error)
{
    bool written =
        slimming->options->write(slimming->options->context, buffer_slice(&slimming->out), error);
    slimming->out.size = 0;
    return written;
}

static bool take_document(void *context, const struct document *document, struct error *error)
{
    struct slimming *slimming = context;
    if (!kube_knows(document))
        return document->member ||
               fail_input(error, "%s:%ld: not a Kubernetes object; only those can be slimmed",
                          document->file, document->line);
    if (!document_check_status(document, error))
        return false;
    slimming->known++;
    arena_reset(&slimming->scratch);
    struct fields fields = {document, &slimming->scratch, error, false};
    struct object_type type = object_type_of(document);
    origin_add(&slimming->origin, &fields, &type);
    if (type.kind && type.kind->is_pod) {
        const char *namespace =
            text_or(text_at(&fields, document->value, "metadata.namespace"), DEFAULT_NAMESPACE);
        completeness_add_pod(&slimming->completeness, document,
                             intern_text(&slimming->interner, namespace));
    }
    if (fields.failed)
        return false;
    if (document->part != DOCUMENT_ENVELOPE && !write_object(slimming, document, &type, error))
        return false;
    return slimming->out.size < FLUSH_BYTES || flush(slimming, error);
}

/* The List is closed only here, so what a failure leaves is no JSON. */
static bool finish(struct slimming *slimming, const struct input_report *report,
                   struct error *error)
{
    const struct slim_options *options = slimming->options;
    struct snapshot *signs = &slimming->signs;
    if (slimming->known == 0)
        return fail_input(error, "empty input: no Kubernetes objects");
    if (*report->empty)
        signs->empty_file = report->empty;
    completeness_end(&slimming->completeness, report);
    origin_end(&slimming->origin, report);
    int64_t time = options->now;
    if (options->as_of != TIME_NONE)
        time = options->as_of;
    else if (signs->is_dated || (signs->modified != TIME_NONE && !options->now_given))
        time = number_min(signs->modified, time);
    buffer_string(&slimming->out, "\n],\"kind\":\"List\"");
    origin_write(&slimming->out, &slimming->origin, time, options->whole || signs->whole,
                 slimming->dropped);
    buffer_string(&slimming->out, "}\n");
    return flush(slimming, error);
}

bool kube_slim(const struct slim_options *options, struct error *error)
{
    struct slimming slimming = {.options = options};
    slimming.interner.arena = slimming.kept.arena = &slimming.signs.arena;
    slimming.completeness = (struct completeness){&slimming.signs, .interner = &slimming.interner};
    slimming.extents.snapshot = &slimming.signs;
    slimming.origin = (struct origin){&slimming.completeness, .extents = &slimming.extents};
    buffer_string(&slimming.out, "{\"apiVersion\":\"v1\",\"items\":[");
    struct input_handler handler = {take_document, keep_to_parse, kube_wants, .context = &slimming,
                                    .live = true};
    struct input_report report = {.modified = TIME_NONE};
    bool done =
        input_read(&options->files, &handler, &report, error) && finish(&slimming, &report, error);
    buffer_free(&slimming.out);
    arena_free(&slimming.scratch);
    arena_free(&slimming.signs.arena);
    return done;
}

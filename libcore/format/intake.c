#include "format/intake.h"

#include "format/flux/flux.h"
#include "format/native/native.h"

/* Large enough that a commit's sync is a small part of a batch, and small enough to keep the
 * write lock for only some milliseconds. */
enum { BATCH_REQUESTS = 2048 };

static bool hand_over(void *context, struct error *error)
{
    struct intake *intake = context;
    if (!intake->ready || intake->kube || intake->requests.count == 0)
        return true;
    return intake->ready(intake, error);
}

static void read_request(struct intake *intake, const struct document *document, bool jobspec)
{
    struct error fault;
    struct fields fields = {document, &intake->arena, &fault, false};
    struct request *request = LIST_PUSH(&intake->arena, &intake->requests);
    if (jobspec)
        flux_read_jobspec(&fields, document->value, request);
    else
        native_read_request(&fields, document->value, request);
    if (fields.failed)
        request->notes.error = arena_string(&intake->arena, fault.text);
}

static bool take_document(void *context, const struct document *document, struct error *error)
{
    struct intake *intake = context;
    intake->documents++;
    if (kube_knows(document)) {
        if (intake->pods && !kube_snapshot_add(intake->pods, document, error))
            return false;
        if (!intake->kube)
            intake->kube = kube_requests_begin(&intake->options, &intake->arena);
        return kube_requests_add(intake->kube, document, intake->requests.count, error);
    }
    bool jobspec = flux_knows_jobspec(document);
    /* A folder of manifests has other files too, such as a chart's values. */
    if (document->member && !jobspec && !field_value(document->value, "roles"))
        return true;
    if (intake->options.scheduler_name)
        return fail_input(error, "%s:%ld: only Kubernetes pods can be bound", document->file,
                          document->line);
    if (document->part == DOCUMENT_VERTEX || document->part == DOCUMENT_EDGE)
        return fail_input(error, "%s:%ld: this is a resource graph, not a request", document->file,
                          document->line);
    read_request(intake, document, jobspec);
    return intake->requests.count < BATCH_REQUESTS || hand_over(intake, error);
}

static const struct keep *keep(void *context, const char *api_version, const char *kind)
{
    (void)context;
    return kube_request_keep(api_version, kind);
}

static bool wants(void *context, const char *member)
{
    (void)context;
    return kube_wants(member);
}

bool intake_read(struct intake *intake, const struct strings *files, struct error *error)
{
    struct input_handler handler = {
        .document = take_document,
        .keep = intake->pods ? NULL : keep,
        .wants = wants,
        .idle = intake->ready ? hand_over : NULL,
        .lines = intake->lines,
        .context = intake,
    };
    return input_read(files, &handler, NULL, error);
}

struct merge {
    struct intake *intake;
    struct requests others;
    uint32_t taken;
};

static void take_others(struct merge *merge, uint64_t count)
{
    for (; merge->taken < count; merge->taken++)
        *LIST_PUSH(&merge->intake->arena, &merge->intake->requests) =
            merge->others.items[merge->taken];
}

static void take_workload(void *context, const struct request *request, uint64_t order)
{
    struct merge *merge = context;
    take_others(merge, order);
    *LIST_PUSH(&merge->intake->arena, &merge->intake->requests) = *request;
}

void intake_finish(struct intake *intake, const struct fact_source *facts)
{
    struct merge merge = {intake, intake->requests, 0};
    intake->requests = (struct requests){0};
    kube_requests_end(intake->kube, facts, take_workload, &merge);
    take_others(&merge, merge.others.count);
    intake->kube = NULL;
}

/* Reading requests of every format from one input. */
#include "format/readers.h"

/* Large enough that a commit's sync is a small part of a batch, and small enough to keep the
 * write lock for only some milliseconds. */
enum { BATCH_REQUESTS = 2048 };

static bool hand_over(void *context, struct error *error)
{
    struct intake *intake = context;
    if (!intake->ready || intake_waits(intake) || intake->requests.count == 0)
        return true;
    return intake->ready(intake, error);
}

static bool take_document(void *context, const struct document *document, struct error *error)
{
    struct intake *intake = context;
    intake->documents++;
    const struct format_reader *reader = request_reader(document);
    if (reader && reader->gather_request)
        return reader->gather_request(intake, document, error);
    /* A folder of manifests has other files too, such as a chart's values. */
    if (document->member && !reader)
        return true;
    if (intake->options.scheduler_name)
        return fail_input(error, "%s:%ld: only Kubernetes pods can be bound", document->file,
                          document->line);
    if (document->part == DOCUMENT_VERTEX || document->part == DOCUMENT_EDGE)
        return fail_input(error, "%s:%ld: this is a resource graph, not a request", document->file,
                          document->line);
    struct error fault;
    struct fields fields = {document, &intake->arena, &fault, false};
    struct request *request = LIST_PUSH(&intake->arena, &intake->requests);
    (reader ? reader->read_request : native_read_request)(&fields, document->value, request);
    if (fields.failed)
        request->notes.error = arena_string(&intake->arena, fault.text);
    return intake->requests.count < BATCH_REQUESTS || document->unverified ||
           hand_over(intake, error);
}

bool intake_read(struct intake *intake, const struct strings *files, struct error *error)
{
    sbatch_begin(&intake->scripts, &intake->requests, &intake->arena);
    intake->scripts.lines.next = intake->lines;
    struct input_handler handler = {
        .document = take_document,
        .keep = intake->pods ? NULL : kube_request_keep,
        .wants = kube_wants,
        .idle = intake->ready ? hand_over : NULL,
        .lines = intake->pods ? intake->lines : &intake->scripts.lines,
        .context = intake,
        .live = intake->pods,
    };
    struct input_report report;
    bool read = input_read(files, &handler, &report, error);
    if (report.unverified)
        intake->requests.count = 0;
    intake->modified =
        intake->pods ? kube_snapshot_time(intake->pods, report.modified) : report.modified;
    if (read && intake->pods)
        kube_snapshot_end(intake->pods, &(struct input_report){.modified = TIME_NONE});
    return read;
}

struct merge {
    struct intake *intake;
    const struct fact_source *facts;
    struct requests others;
    uint32_t taken;
};

static void take_others(struct merge *merge, uint64_t count)
{
    struct intake *intake = merge->intake;
    for (; merge->taken < count; merge->taken++) {
        const struct requests own = {&merge->others.items[merge->taken], 1, 0};
        const struct requests *of_script =
            sbatch_end(&intake->scripts, merge->taken, &intake->flags, merge->facts);
        LIST_EACH(request, of_script ? of_script : &own)
            *LIST_PUSH(&intake->arena, &intake->requests) = *request;
    }
}

static void take_workload(void *context, const struct request *request, uint64_t order)
{
    struct merge *merge = context;
    take_others(merge, order);
    *LIST_PUSH(&merge->intake->arena, &merge->intake->requests) = *request;
}

void intake_finish(struct intake *intake, const struct fact_source *facts)
{
    struct merge merge = {intake, facts, intake->requests, 0};
    /* Most documents are one request each, and a list that doubles leaves its halves behind. */
    uint32_t room = (uint32_t)number_min((int64_t)intake->documents, LIMIT_MEMBERS);
    intake->requests =
        (struct requests){arena_take(&intake->arena, room * sizeof(struct request)), 0, room};
    if (intake->kube)
        kube_requests_end(intake->kube, facts, take_workload, &merge);
    take_others(&merge, merge.others.count);
    if (intake->kube)
        kube_requests_add_objects(intake->kube, &intake->requests);
    intake->kube = NULL;
}

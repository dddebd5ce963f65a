/* The readers of requests and configurations: all that they accept can be stored. */
#include "../unit/bytes.h"
#include "format/flux/flux.h"
#include "format/kube/kube.h"
#include "format/native/native.h"
#include "stored.h"

struct readers {
    struct arena arena;
    struct kube_requests *workloads;
    struct kube_requests *waiting;
};

static void check_request(void *context, const struct request *request, uint64_t order)
{
    (void)context;
    (void)order;
    if (!request->notes.error)
        require_storable(&schema_request, request);
}

static void try_config(struct fields fields)
{
    struct config config = {0};
    if (flux_knows_config(fields.document))
        flux_read_config(&fields, fields.document->value, &config);
    else
        native_read_config(&fields, fields.document->value, &config);
    if (!fields.failed)
        require_storable(&schema_config, &config);
}

static bool read_document(void *context, const struct document *document, struct error *error)
{
    struct readers *readers = context;
    if (kube_knows(document))
        return kube_requests_add(readers->workloads, document, 0, error) &&
               kube_requests_add(readers->waiting, document, 0, error);
    struct fields fields = {.document = document, .arena = &readers->arena, .error = error};
    struct request request = {0};
    try_config(fields);
    if (flux_knows_jobspec(document))
        flux_read_jobspec(&fields, document->value, &request);
    else
        native_read_request(&fields, document->value, &request);
    if (!fields.failed)
        check_request(NULL, &request, 0);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct kube_request_options plain = {.namespace = "default"};
    static const struct kube_request_options binding = {"default", "resmatch"};
    struct readers readers = {0};
    struct error error;
    readers.workloads = kube_requests_begin(&plain, &readers.arena);
    readers.waiting = kube_requests_begin(&binding, &readers.arena);
    struct input_handler handler = {
        .document = read_document, .keep = kube_request_keep, .context = &readers};
    if (bytes_read((struct slice){data, size}, SIZE_MAX, &handler, &error)) {
        kube_requests_end(readers.workloads, NULL, check_request, NULL);
        kube_requests_end(readers.waiting, NULL, check_request, NULL);
    }
    arena_free(&readers.arena);
    return 0;
}

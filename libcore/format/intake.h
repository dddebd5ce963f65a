/* Reading requests of every format from one input. */
#ifndef FORMAT_INTAKE_H
#define FORMAT_INTAKE_H

#include "format/kube/kube.h"

/* Native requests and jobspecs are read as they come. From the first Kubernetes object on, all
 * requests wait for intake_finish(), so that they keep their order. */
struct intake {
    struct kube_request_options options;
    struct arena arena;       /* owns the requests; `ready` may reset it, having emptied them */
    struct requests requests; /* read, and not yet taken by the caller */
    /* Called, if set, when many requests have gathered or the input would wait. */
    bool (*ready)(struct intake *intake, struct error *error);
    void *context;
    const struct input_lines *lines; /* a reader of plain text, or NULL */

    struct kube_snapshot *pods; /* also gets each Kubernetes object, unless it is NULL */

    uint64_t documents;
    struct kube_requests *kube;
};

bool intake_read(struct intake *intake, const struct strings *files, struct error *error);
/* Needed only if `kube` is set. Adds the Kubernetes requests. */
void intake_finish(struct intake *intake, const struct fact_source *facts);

#endif

/* What the files of admission share. */
#ifndef FORMAT_KUBE_ADMISSION_PRIVATE_H
#define FORMAT_KUBE_ADMISSION_PRIVATE_H

#include "format/kube/admission/admission.h"

#define HUGE_PAGES "hugepages-"
#define EPHEMERAL_STORAGE "ephemeral-storage"

/* That pods show an admission plug-in to run, or not to. */
#define FACT_PLUGIN "AdmissionPlugin"
#define PLUGIN_RUNS "true"
#define RESOURCE_TOLERATION "ExtendedResourceToleration"

struct namespace_terms {
    struct labels labels; /* first, for those who want no more */
    const char *node_selector;
    const char *default_tolerations; /* these two are lists in JSON */
    const char *allowed_tolerations;
    const char *volcano_queue;
    bool terminating;
};

/* Only the first refusal of a template, or of a request, is kept. */
void refuse_template(struct template *template, struct arena *arena, const char *culprit,
                     const char *format, ...) PRINTF_LIKE(4);
void refuse_request(struct request *request, struct arena *arena, struct reason reason,
                    const char *format, ...) PRINTF_LIKE(4);

static inline struct reason admission_reason(const char *culprit)
{
    return (struct reason){.code = REASON_ADMISSION, .key = culprit};
}

static inline const struct pod_admission *admission_of(const struct role *role)
{
    return (const struct pod_admission *)role->charge;
}

/* NULL if it is not stated. A stated zero counts. */
const struct amount *amount_stated(const struct amounts *amounts, const char *name);
/* A resource that Kubernetes itself does not define, such as a vendor's GPU. */
bool resource_is_extended(const char *name);
/* The requests and limits of all containers, or the pod's own where it has them; no overhead. */
struct container pod_resources(const struct pod_demand *demand, struct arena *arena);
/* "container main" */
const char *container_title(const struct template *template, const struct container *container,
                            struct arena *arena);

/* Adds labels to the node selector. One that it has with another value is a refusal by `title`. */
void selector_merge(struct template *template, const struct labels *more, const char *title,
                    struct arena *arena);
bool toleration_covers(const struct toleration *wide, const struct toleration *own);
/* The PodGroup that a pod names as Volcano has it, or NULL. */
const char *volcano_group_of(struct fields *fields, const struct object *pod);
/* What Kueue has reserved for a Workload, or NULL. */
const struct debit *reservation_read(struct fields *fields, const struct object *object);

/* The steps of admission_apply(), in the API server's order. */
void ranges_fill(struct knowledge *knowledge, struct template *template);
void plugins_apply(struct knowledge *knowledge, struct template *template);
void classes_apply(struct knowledge *knowledge, struct template *template);
void resources_validate(struct template *template, struct arena *arena);
void ranges_check(struct knowledge *knowledge, struct template *template);
void quotas_require(struct knowledge *knowledge, struct template *template);
void objects_of_pod(struct knowledge *knowledge, struct template *template);

/* Notes an amount that must be whole and is not, which the demand no longer shows. */
void fractions_read(struct fields *fields, const struct tree *container, struct template *template);
/* Refuses the request if a LimitRange would refuse the claim. */
void ranges_check_claim(struct knowledge *knowledge, const char *namespace, const char *name,
                        const struct volume_claim *claim, struct request *request);

/* The ResourceQuotas of a namespace: the input's, and the cluster's other ones. */
const struct quotas *namespace_quotas(struct knowledge *knowledge, const char *namespace);
/* All of the input's quotas and queues, or NULL. */
const struct quotas *input_quotas(struct knowledge *knowledge);
/* A quota of any size, which stops at the ends of its range. */
int64_t ceiling_amount(struct fields *fields, const struct tree *parent, const char *key,
                       const char *resource);
/* A ceiling of which the status reports `used`. */
struct ceiling ceiling_of(const char *resource, int64_t most, int64_t used);

/* Each adds what one object is charged, under a quota's names. */
void measure_count(const char *resource, struct amounts *amounts, struct arena *arena);
void measure_fact(struct knowledge *knowledge, enum fact_kind kind, const void *decoded,
                  struct amounts *amounts);
/* For its debit. */
const char *class_of_fact(enum fact_kind kind, const void *decoded);

/* The steps of admission_finish(). */
void objects_of_gang(struct knowledge *knowledge, const struct kube_gang *gang,
                     struct request *request);
void kueue_apply(struct knowledge *knowledge, const struct kube_gang *gang,
                 struct request *request);
void volcano_apply(struct knowledge *knowledge, const struct kube_gang *gang,
                   struct request *request);

#endif

/* Admission: what the API server, Kueue and Volcano make of a pod before any node is looked at.
 *
 *     admission_read()       with each pod template
 *     admission_apply()      its defaults and refusals, once the facts are known
 *     admission_finish()     for each request: its refusal, its queues, and the objects that it
 * makes chart_objects_end()    the input's other objects, which come with its first request
 *
 * All that depends on how much of a quota is in use is left to ops/policy/quotas.h.
 */
#ifndef FORMAT_KUBE_ADMISSION_ADMISSION_H
#define FORMAT_KUBE_ADMISSION_ADMISSION_H

#include "format/kube/cluster.h"
#include "format/kube/gang.h"

#define KUEUE_QUEUE_LABEL "kueue.x-k8s.io/queue-name"
#define VOLCANO_QUEUE_ANNOTATION "scheduling.volcano.sh/queue-name"

/* What admission needs of a pod template, and what it has found. */
struct pod_admission {
    struct charge charge;               /* first, so that a role's charge leads to the rest */
    struct strings containers;          /* their names, in the order of the demand's */
    struct tolerations own_tolerations; /* before the API server adds any */
    bool has_priority;
    int64_t priority;
    const char *kueue_queue;
    bool any_topology; /* it asks Kueue for a topology, and for none in particular */
    bool by_volcano;
    /* Of the first refusal. `culprit` is NULL where the pod itself is at fault. */
    const char *culprit;
    const char *fault;
};

/* Reads all of a pod's charge but what charge_total() fills. Its strings are in `fields`' arena. */
void charge_read(struct fields *fields, const struct object *pod, struct charge *charge);
void charge_total(const struct pod_demand *demand, struct charge *charge, struct arena *arena);

void admission_read(struct fields *fields, const struct object *pod, struct template *template);
/* For a template that the API server has not seen. */
void admission_apply(struct knowledge *knowledge, struct template *template);
void admission_finish(struct knowledge *knowledge, const struct kube_gang *gang,
                      struct request *request);

/* The objects of a request input that make no pods. */
struct chart_objects {
    LIST_OF(struct chart_object);
};

/* `fact` is NULL for an object that is none. */
void chart_objects_add(struct chart_objects *objects, struct fields *fields,
                       const struct object *object, const struct fact_type *fact);
/* Gives them to the first request of their namespace that runs at every install and upgrade. */
void chart_objects_end(struct knowledge *knowledge, const struct chart_objects *objects,
                       struct requests *requests);

/* What a snapshot's pods and Workloads show of admission. Set the first two fields. */
struct admission_signs {
    struct snapshot *snapshot;
    struct interner *interner;
    struct map charges;
    struct {
        LIST_OF(struct grouped_pod);
    } grouped;
    struct facts reservations;
    bool toleration_added;
    bool toleration_lacking;
};

/* It lasts as long as the snapshot. NULL if quotas see no more of the pod than its requests. */
const struct charge *signs_charge(struct admission_signs *signs, struct fields *fields,
                                  const struct object *pod, const struct pod_demand *demand);
void signs_add_pod(struct admission_signs *signs, struct fields *fields, const struct object *pod,
                   struct seen_pod *seen);
/* For a Kueue Workload. */
void signs_add_shadow(struct admission_signs *signs, struct fields *fields,
                      const struct object *object);
/* Adds its facts to the snapshot, once each pod has its workload. */
void signs_end(struct admission_signs *signs, struct knowledge *knowledge);

/* For the rows of fact_types. The struct of a kind that has a quota begins with that. */
extern const struct keep namespace_keep[], limit_range_keep[], resource_quota_keep[],
    service_keep[], cluster_queue_keep[], local_queue_keep[], resource_flavor_keep[],
    volcano_queue_keep[];
const void *namespace_decode(struct fields *fields, const struct object *object);
const void *limit_range_decode(struct fields *fields, const struct object *object);
const void *resource_quota_decode(struct fields *fields, const struct object *object);
const void *service_decode(struct fields *fields, const struct object *object);
const void *bare_object_decode(struct fields *fields, const struct object *object);
const void *cluster_queue_decode(struct fields *fields, const struct object *object);
const void *cohort_decode(struct fields *fields, const struct object *object);
const void *local_queue_decode(struct fields *fields, const struct object *object);
const void *resource_flavor_decode(struct fields *fields, const struct object *object);
const void *volcano_queue_decode(struct fields *fields, const struct object *object);

#endif

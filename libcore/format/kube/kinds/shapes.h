/* How each kind turns its spec into sets. The table of kinds points at these. */
#ifndef FORMAT_KUBE_KINDS_SHAPES_H
#define FORMAT_KUBE_KINDS_SHAPES_H

#include "format/kube/workload.h"

/* Kubernetes' own kinds. */
void shape_pod(struct workload *workload, const json_t *spec);
void shape_job(struct workload *workload, const json_t *spec);
void shape_replicas(struct workload *workload, const json_t *spec);
void shape_stateful(struct workload *workload, const json_t *spec);
void shape_daemons(struct workload *workload, const json_t *spec);

/* Operators' kinds. */
void shape_jobset(struct workload *workload, const json_t *spec);
void shape_leader_workers(struct workload *workload, const json_t *spec);
void shape_kubeflow(struct workload *workload, const json_t *spec);
void shape_ray_cluster(struct workload *workload, const json_t *spec);
void shape_ray_job(struct workload *workload, const json_t *spec);
void shape_volcano(struct workload *workload, const json_t *spec);
void shape_pod_sets(struct workload *workload, const json_t *spec);
void shape_minicluster(struct workload *workload, const json_t *spec);

/* AppWrappers: v1beta1, and v1beta2. */
void shape_mcad(struct workload *workload, const json_t *spec);
void shape_components(struct workload *workload, const json_t *spec);

/* The pods that a Job's spec runs at once. `succeeded` have run already. */
uint32_t job_width(struct fields *fields, const json_t *spec, uint32_t succeeded);
/* A label that the controller adds; none if `value` is NULL. */
void shape_label(struct workload *workload, struct labels *labels, const char *key,
                 const char *value);
void shape_job_labels(struct workload *workload, struct labels *labels, const char *job);
/* Reports an annotation of `object` that changes the placement in a way that is not modelled. */
void shape_note_annotation(struct workload *workload, const json_t *object, const char *key,
                           struct pod_set *set);

#endif

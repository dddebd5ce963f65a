/* The kinds of workload, one table row each. */
#ifndef FORMAT_KUBE_KINDS_KINDS_H
#define FORMAT_KUBE_KINDS_KINDS_H

#include "format/kube/object.h"

#define KIND_POD "Pod"
#define KIND_JOB "Job"
#define KIND_CRONJOB "CronJob"
#define KIND_DEPLOYMENT "Deployment"
#define KIND_REPLICASET "ReplicaSet"
#define KIND_DAEMONSET "DaemonSet"
#define KIND_JOBSET "JobSet"
#define KIND_LWS "LeaderWorkerSet"
#define KIND_MPIJOB "MPIJob"
#define KIND_RAYCLUSTER "RayCluster"
#define KIND_RAYJOB "RayJob"
#define KIND_VOLCANO "VolcanoJob"
#define KIND_APPWRAPPER "AppWrapper"
#define KIND_MINICLUSTER "MiniCluster"
#define KIND_KUEUE "Workload"

struct workload;

/* Paths are from the object's root, and NULL where the kind has no such field. */
struct kind {
    const char *name; /* in a workload_ref; its own for each kind, whatever the version */
    const char *group;
    const char *version; /* NULL for any */
    const char *spelled; /* as `kind` gives it, where that differs from `name` */

    void (*shape)(struct workload *workload, const json_t *spec);
    const char *shape_at; /* the `spec` that `shape` takes, where it lies deeper */
    const char *minimum;

    const char *deadline;
    int64_t no_deadline; /* a value that stands for none */
    const char *suspend;
    const char *active; /* the opposite of `suspend` */
    const char *priority;
    const char *priority_class;
    const char *priority_label;
    const char *queue;
    const char *default_queue;
    const char *phase;

    bool batch;       /* it runs to an end, so its pods are adopted and its status is read */
    bool is_gang;     /* its pods wait for each other, whether or not they have a gang label */
    bool is_its_job;  /* it ends when the Job that it owns does */
    bool is_a_shadow; /* it describes its owner's pods, and makes none */
};

/* NULL for an object that is no workload. */
const struct kind *kind_find(const char *api_version, const char *spelled);
/* By the name in a workload_ref, which must be a kind's. */
const struct kind *kind_named(const char *name);

#endif

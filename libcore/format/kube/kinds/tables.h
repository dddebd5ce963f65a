/* The tables of this folder's files, and the users' rows. */
#ifndef FORMAT_KUBE_KINDS_TABLES_H
#define FORMAT_KUBE_KINDS_TABLES_H

#include "format/kube/kinds/kinds.h"

#define KIND_JOBSET "JobSet"
#define KIND_ROLLOUT "Rollout"
#define KIND_TRAINJOB "TrainJob"
#define LABEL_ROLLOUT_HASH "rollouts-pod-template-hash"

extern const struct kind wrapper_kinds[], kserve_kinds[], trainer_kinds[], jobset_kinds[],
    leader_worker_kinds[], operator_kinds[], ray_kinds[], volcano_kinds[], spark_kinds[],
    workflow_kinds[], rollout_kinds[], prometheus_kinds[], postgres_kinds[], strimzi_kinds[],
    minicluster_kinds[], builtin_kinds[];

/* Two tables that must last. A row of `podless` has only its names. */
void kinds_set_custom(const struct kind *rows, const struct kind *podless);
/* Whether a user's row says that the kind makes no pods. */
bool kind_is_declared_podless(const char *api_version, const char *spelled);
/* The first shipped row of the kind, or NULL. */
const struct kind *kind_shipped(const char *group, const char *spelled);

#endif

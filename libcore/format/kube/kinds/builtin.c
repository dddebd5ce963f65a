/* Kubernetes' own kinds of workload. */
#include "format/kube/kinds/roles.h"
#include "format/kube/owner_chain.h"

#define KIND_CRONJOB "CronJob"
#define KIND_DEPLOYMENT "Deployment"

/* What the DaemonSet controller adds to each of its pods. */
static const struct toleration daemon_tolerations[] = {
    {"node.kubernetes.io/disk-pressure", NULL, "NoSchedule"},
    {"node.kubernetes.io/memory-pressure", NULL, "NoSchedule"},
    {"node.kubernetes.io/pid-pressure", NULL, "NoSchedule"},
    {"node.kubernetes.io/unschedulable", NULL, "NoSchedule"},
    {"node.kubernetes.io/not-ready", NULL, "NoExecute"},
    {"node.kubernetes.io/unreachable", NULL, "NoExecute"},
};

static void shape_pod(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    workload_add_set(workload, NULL, NULL, 1, NULL);
    workload->terms.suspended = tree_length(field_array(fields, spec, "schedulingGates")) > 0;
}

struct labels job_labels(struct workload *workload)
{
    struct labels labels = {0};
    workload_label(workload, &labels, LABEL_JOB, workload->ref.name);
    workload_label(workload, &labels, LABEL_OLD_JOB, workload->ref.name);
    return labels;
}

uint32_t job_width(struct fields *fields, const struct tree *spec, uint32_t done)
{
    uint32_t parallelism = count_at(fields, spec, "parallelism", 1);
    if (!field_value(spec, "completions"))
        return parallelism;
    int64_t left = (int64_t)count_at(fields, spec, "completions", 0) - done;
    return (uint32_t)number_min(parallelism, number_max(left, 0));
}

/* A pod's own deadline bounds its Job only if no other pod can follow it. */
static bool runs_once(struct fields *fields, const struct tree *spec)
{
    ELEMENT_EACH(rule, fields, field_object(fields, spec, "podFailurePolicy"), "rules")
        if (text_equal(field_text(fields, rule, "action"), "Ignore"))
            return false;
    return count_at(fields, spec, "backoffLimit", 1) == 0 &&
           count_at(fields, spec, "completions", 0) <= count_at(fields, spec, "parallelism", 1);
}

/* An evicted pod counts as failed, unless the first rule on disruptions says otherwise. */
static bool fails_with_a_pod(struct fields *fields, const struct tree *spec,
                             const struct tree *status)
{
    enum { DEFAULT_BACKOFF_LIMIT = 6 };
    const char *action = NULL;
    ELEMENT_EACH(rule, fields, field_object(fields, spec, "podFailurePolicy"), "rules")
        ELEMENT_EACH(condition, fields, rule, "onPodConditions")
            if (!action && text_equal(field_text(fields, condition, "type"), "DisruptionTarget"))
                action = field_text(fields, rule, "action");
    if (action && !text_equal(action, "Count"))
        return !text_equal(action, "Ignore");
    if (field_value(spec, "backoffLimitPerIndex"))
        return count_at(fields, spec, "backoffLimitPerIndex", 0) == 0;
    return count_at(fields, status, "failed", 0) >=
           count_at(fields, spec, "backoffLimit", DEFAULT_BACKOFF_LIMIT);
}

/* How many indexes a text such as 1,3-5 names. */
static int64_t count_indexes(const char *text)
{
    int64_t count = 0;
    int64_t first;
    while (text && (text = decimal_read_integer(text, &first))) {
        int64_t last = first;
        if (*text == '-')
            text = decimal_read_integer(text + 1, &last);
        count = number_add(count, last < first ? 0 : number_add(last - first, 1));
        text = text && *text == ',' ? text + 1 : NULL;
    }
    return count;
}

/* An index that has failed for good is not tried again. */
static uint32_t job_done(struct fields *fields, const struct tree *status)
{
    int64_t failed = count_indexes(field_text(fields, status, "failedIndexes"));
    return (uint32_t)number_min(number_add(failed, count_at(fields, status, "succeeded", 0)),
                                INT32_MAX);
}

/* Whether the controller will make no more pods. With no `completions`, none follows a success. */
static bool job_winds_down(struct fields *fields, const struct object *job, const struct tree *spec)
{
    return (!field_value(spec, "completions") && count_at(fields, job->status, "succeeded", 0)) ||
           object_condition(fields, job, "FailureTarget") ||
           object_condition(fields, job, "SuccessCriteriaMet");
}

static void shape_job(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    const struct object *object = &workload->reading->object;
    struct labels added = {0};
    /* A CronJob's Jobs get names that no manifest can foresee. */
    if (spec == object->spec && !field_bool(fields, spec, "manualSelector", false))
        added = job_labels(workload);
    workload->done = job_done(fields, object->status);
    workload->fails_with_a_pod =
        reading_is_live(workload->reading) && fails_with_a_pod(fields, spec, object->status);
    uint32_t width = job_width(fields, spec, workload->done);
    if (reading_is_live(workload->reading) && job_winds_down(fields, object, spec))
        width = (uint32_t)number_min(width, count_at(fields, object->status, "active", 0));
    workload->spent = job_width(fields, spec, 0) - width;
    workload_add_set(workload, spec, "template", width, &added);

    struct error error;
    struct fields aside = fields_aside(fields, &error);
    uint32_t least = (uint32_t)field_integer(&aside, object->annotations,
                                             "kueue.x-k8s.io/job-min-parallelism", 1, INT32_MAX, 0);
    fields_rejoin(fields, &aside, ODD_UNREADABLE);
    workload->minimum = (uint32_t)number_min(least ? least : workload->minimum, width);
    if (workload->terms.deadline == 0 && runs_once(fields, spec))
        workload_limit(workload, spot_at(fields, spec, "template.spec.activeDeadlineSeconds"),
                       "spec.template.spec.activeDeadlineSeconds");
}

static void shape_replicas(struct workload *workload, const struct tree *spec)
{
    uint32_t replicas = count_at(workload->reading->fields, spec, "replicas", 1);
    workload->count_omitted = !field_value(spec, "replicas");
    workload_add_set(workload, spec, "template", replicas, NULL);
}

static void shape_stateful(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    shape_replicas(workload, spec);
    struct pod_set *set = &workload->sets.items[0];
    if (!text_equal(field_text(fields, spec, "podManagementPolicy"), "Parallel"))
        set->arrival = ARRIVAL_IN_TURN;
    /* Live pods name their own claims. */
    if (reading_is_live(workload->reading))
        return;
    set->first_ordinal = count_at(fields, spec, "ordinals.start", 0);
    claim_templates_add(fields, spec, "volumeClaimTemplates", set->of, set->template);
    if ((int64_t)set->count * set->template->claim_templates.count > LIMIT_MEMBERS)
        field_fail(fields, spec, "volumeClaimTemplates",
                   "over the limit of %d claims of all replicas", LIMIT_MEMBERS);
}

void shape_daemons(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    struct template *template = workload_add_set(workload, spec, "template", 1, NULL)->template;
    struct role *role = &template->role;
    role->every_node = true;
    template->traits.permanent = true;
    for (size_t i = 0; i < COUNT_OF(daemon_tolerations); i++)
        *LIST_PUSH(fields->arena, &role->tolerations) = daemon_tolerations[i];
    if (field_bool(fields, object_at(fields, spec, "template.spec"), "hostNetwork", false))
        *LIST_PUSH(fields->arena, &role->tolerations) =
            (struct toleration){"node.kubernetes.io/network-unavailable", NULL, "NoSchedule"};
}

/* Until the controller has seen a DaemonSet, its status is all zeros. */
static void count_daemons(struct fields *fields, const struct tree *status,
                          struct seen_workload *seen)
{
    seen->members = count_at(fields, status, "desiredNumberScheduled", 0);
    seen->members_unknown |= seen->members == 0 && !field_value(status, "observedGeneration");
}

/* Suspending a CronJob stops no run that has begun. */
void count_runs(struct fields *fields, const struct tree *status, struct seen_workload *seen)
{
    int64_t runs = (int64_t)tree_length(field_array(fields, status, "active"));
    seen->members = (uint32_t)number_min(runs * seen->members, UINT32_MAX);
    if (runs > 0)
        seen->state = WORKLOAD_ACTIVE;
}

/* A ReplicaSet's name is its Deployment's or Rollout's, and the hash that its pods have as a label.
 */
static void guess_deployment(struct fields *fields, const struct object *pod,
                             struct workload_ref *ref)
{
    const char *hash = given_text(fields, pod->labels, "pod-template-hash");
    if (hash && text_equal(name_suffix(ref->name), hash))
        *ref = ref_shortened(fields->arena, ref, KIND_DEPLOYMENT, strlen(hash));
    else if ((hash = given_text(fields, pod->labels, LABEL_ROLLOUT_HASH)) &&
             text_equal(name_suffix(ref->name), hash))
        *ref = ref_shortened(fields->arena, ref, KIND_ROLLOUT, strlen(hash));
}

/* A CronJob names each Job after the minute that it was due; a date such as 20260101 is lower. */
static bool guess_cron_job(struct owner_chains *chains, struct workload_ref *ref)
{
    enum { DIGITS = 8, MINUTE_2017 = 25000000, MINUTE_2084 = 60000000 };
    const char *suffix = name_suffix(ref->name);
    if (strlen(suffix) != DIGITS || strspn(suffix, "0123456789") != DIGITS)
        return false;
    long minute = strtol(suffix, NULL, 10);
    if (minute < MINUTE_2017 || minute > MINUTE_2084)
        return false;
    *ref = ref_shortened(chains->arena, ref, KIND_CRONJOB, DIGITS);
    return true;
}

#define REPLICAS .serves = true, .spec_reads = KEEP(ALL("replicas"))
#define UPDATED_REPLICAS                                                                           \
    .serves = true, .spec_reads = KEEP(ALL("replicas"), ALL("template")),                          \
    .status_reads = KEEP(ALL("observedGeneration"), ALL("replicas"), ALL("updatedReplicas"))
#define JOB(spec)                                                                                  \
    .shape = shape_job, .batch = true, .suspend = "spec.suspend",                                  \
    .minimum = spec ".scheduling.schedulingPolicy.gang.minCount",                                  \
    .deadline = spec ".activeDeadlineSeconds",                                                     \
    .spec_reads = KEEP(                                                                            \
        ALL("parallelism"), ALL("completions"), ALL("backoffLimit"), ALL("backoffLimitPerIndex"),  \
        SOME("podFailurePolicy", SOME("rules", ALL("action"), ALL("onPodConditions"))),            \
        SOME("template", SOME("spec", ALL("activeDeadlineSeconds"))))

const struct kind builtin_kinds[] = {
    {KIND_POD, "", .shape = shape_pod, .is_pod = true, .deadline = "spec.activeDeadlineSeconds",
     .priority = "spec.priority", .phase = "status.phase"},
    {KIND_JOB, "batch", JOB("spec"),
     .status_reads = KEEP(ALL("succeeded"), ALL("active"), ALL("failed"), ALL("failedIndexes")),
     .success_time = "status.completionTime", .name_labels = {LABEL_JOB, LABEL_OLD_JOB},
     .uid_labels = {"batch.kubernetes.io/controller-uid", "controller-uid"},
     .outer_by_name = guess_cron_job, .runs_for_others = true},
    {"ReplicaSet", "apps", .shape = shape_replicas, REPLICAS, .outer_by_pod = guess_deployment},
    {KIND_DEPLOYMENT, "apps", .shape = shape_replicas, UPDATED_REPLICAS, .identity = IDENTITY_NONE,
     .rolls = true, .owns_workloads = true},
    {"StatefulSet", "apps", .shape = shape_stateful, UPDATED_REPLICAS,
     .identity = IDENTITY_ORDINAL},
    {"DaemonSet", "apps", .shape = shape_daemons, .permanent = true, .live_members = count_daemons,
     .identity = IDENTITY_NODE, .spec_reads = KEEP(ALL("template")),
     .status_reads = KEEP(ALL("desiredNumberScheduled"), ALL("observedGeneration"),
                          ALL("currentNumberScheduled"), ALL("updatedNumberScheduled"))},
    {"ReplicationController", "", .shape = shape_replicas, REPLICAS},
    {KIND_CRONJOB, "batch", JOB("spec.jobTemplate.spec"), .shape_at = "spec.jobTemplate.spec",
     .live_members = count_runs, .status_reads = KEEP(ALL("active")), .recurs = true,
     .owns_workloads = true},
    {0},
};

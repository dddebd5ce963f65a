/* The shapes of Kubernetes' own kinds of workload. */
#include "base/limits.h"
#include "format/kube/kinds/shapes.h"

/* What the DaemonSet controller adds to each of its pods. */
static const struct toleration daemon_tolerations[] = {
    {"node.kubernetes.io/disk-pressure", NULL, "NoSchedule"},
    {"node.kubernetes.io/memory-pressure", NULL, "NoSchedule"},
    {"node.kubernetes.io/pid-pressure", NULL, "NoSchedule"},
    {"node.kubernetes.io/unschedulable", NULL, "NoSchedule"},
    {"node.kubernetes.io/not-ready", NULL, "NoExecute"},
    {"node.kubernetes.io/unreachable", NULL, "NoExecute"},
};

void shape_label(struct workload *workload, struct labels *labels, const char *key,
                 const char *value)
{
    if (value)
        labels_set(labels, workload->reading->fields->arena, key, value);
}

void shape_job_labels(struct workload *workload, struct labels *labels, const char *job)
{
    shape_label(workload, labels, "batch.kubernetes.io/job-name", job);
    shape_label(workload, labels, "job-name", job);
}

void shape_note_annotation(struct workload *workload, const json_t *object, const char *key,
                           struct pod_set *set)
{
    struct fields *fields = workload->reading->fields;
    if (given_text(fields, object_at(fields, object, "metadata.annotations"), key))
        strings_add(&set->template->unchecked, fields->arena, key);
}

void shape_pod(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    workload_add_set(workload, NULL, NULL, 1, NULL);
    workload->terms.suspended = json_array_size(field_array(fields, spec, "schedulingGates")) > 0;
}

uint32_t job_width(struct fields *fields, const json_t *spec, uint32_t succeeded)
{
    uint32_t parallelism = count_at(fields, spec, "parallelism", 1);
    if (!field_value(spec, "completions"))
        return parallelism;
    int64_t left = (int64_t)count_at(fields, spec, "completions", 0) - succeeded;
    return (uint32_t)number_min(parallelism, number_max(left, 0));
}

/* A pod's own deadline bounds its Job only if no other pod can follow it. */
static bool runs_once(struct fields *fields, const json_t *spec)
{
    return count_at(fields, spec, "backoffLimit", 1) == 0 &&
           count_at(fields, spec, "completions", 0) <= count_at(fields, spec, "parallelism", 1);
}

void shape_job(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    const struct object *object = &workload->reading->object;
    struct labels added = {0};
    /* A CronJob's Jobs get names that no manifest can foresee. */
    if (spec == object->spec && !field_bool(fields, spec, "manualSelector", false))
        shape_job_labels(workload, &added, object->name);
    workload->succeeded = count_at(fields, object->status, "succeeded", 0);
    uint32_t width = job_width(fields, spec, workload->succeeded);
    workload_add_set(workload, spec, "template", width, &added);

    uint32_t least = (uint32_t)field_integer(fields, object->annotations,
                                             "kueue.x-k8s.io/job-min-parallelism", 1, INT32_MAX, 0);
    workload->minimum = (uint32_t)number_min(least ? least : workload->minimum, width);
    if (workload->terms.deadline == 0 && runs_once(fields, spec))
        workload_limit(workload, spot_at(fields, spec, "template.spec.activeDeadlineSeconds"),
                       "spec.template.spec.activeDeadlineSeconds");
}

void shape_replicas(struct workload *workload, const json_t *spec)
{
    uint32_t replicas = count_at(workload->reading->fields, spec, "replicas", 1);
    workload->count_omitted = !field_value(spec, "replicas");
    workload_add_set(workload, spec, "template", replicas, NULL);
}

void shape_stateful(struct workload *workload, const json_t *spec)
{
    struct fields *fields = workload->reading->fields;
    shape_replicas(workload, spec);
    struct pod_set *set = &workload->sets.items[0];
    set->first_ordinal = count_at(fields, spec, "ordinals.start", 0);
    within_limit(fields, spec, "volumeClaimTemplates", LIMIT_ENTRIES);
    ELEMENT_EACH(claim, fields, spec, "volumeClaimTemplates")
    {
        const char *name = text_at(fields, claim, "metadata.name");
        if (name)
            *LIST_PUSH(fields->arena, &set->claim_templates) = name;
        else
            field_fail(fields, claim, "metadata", "expected a name");
    }
    if ((int64_t)set->count * set->claim_templates.count > LIMIT_MEMBERS)
        field_fail(fields, spec, "volumeClaimTemplates",
                   "over the limit of %d claims of all replicas", LIMIT_MEMBERS);
}

void shape_daemons(struct workload *workload, const json_t *spec)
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

/* Objects of a kind that has no row. One that looks as if it made pods is a request with no members
 * and the entry `kind GROUP/KIND` under `unchecked`. */
#include "format/kube/kinds/tables.h"
#include "format/kube/workload.h"

/* These hold the words of a pod as a limit, a pattern, a schema or a template for others, and make
 * none. A NULL kind stands for all of the group's kinds that have no row. */
static const struct {
    const char *group;
    const char *kind;
} podless[] = {
    {"", "ConfigMap"},
    {"", "LimitRange"},
    {"", "Node"},
    {"", "PersistentVolumeClaim"},
    {"", "ResourceQuota"},
    {"", "Secret"},
    {"apps", "ControllerRevision"},
    {"autoscaling", NULL},
    {"admissionregistration.k8s.io", NULL},
    {"apiextensions.k8s.io", NULL},
    {"autoscaling.k8s.io", NULL},
    {"metrics.k8s.io", NULL},
    {"resource.k8s.io", NULL},
    {"scheduling.k8s.io", NULL},
    {"storage.k8s.io", NULL},
    {"apiextensions.crossplane.io", NULL},
    {"argoproj.io", "AnalysisTemplate"},
    {"argoproj.io", "ClusterAnalysisTemplate"},
    {"cert-manager.io", NULL},
    {"constraints.gatekeeper.sh", NULL},
    {"flow.volcano.sh", "JobTemplate"},
    {"gateway.envoyproxy.io", "BackendTrafficPolicy"},
    {"kafka.strimzi.io", "KafkaConnector"},
    {"kafka.strimzi.io", "KafkaTopic"},
    {"kafka.strimzi.io", "KafkaUser"},
    {"karpenter.sh", NULL},
    {"keda.sh", "ScaledObject"},
    {"kueue.x-k8s.io", NULL},
    {"kyverno.io", NULL},
    {"monitoring.coreos.com", NULL},
    {"mutations.gatekeeper.sh", NULL},
    {"networking.istio.io", NULL},
    {"policies.kyverno.io", NULL},
    {"quota.openshift.io", NULL},
    {"scheduling.volcano.sh", NULL},
    {"serving.kserve.io", "ClusterStorageContainer"},
    {"serving.kserve.io", "LocalModelNodeGroup"},
    {"tekton.dev", "Pipeline"},
    {"tekton.dev", "StepAction"},
    {"tekton.dev", "Task"},
    {"templates.gatekeeper.sh", NULL},
};

static const char *const pod_words[] = {
    "containers",      "initContainers", "podSpec", "podTemplate",
    "podTemplateSpec", "requests",       "limits",  NULL,
};

/* Some kinds spell out single containers, and never say `containers`. */
static const char *const container_words[] = {"container", "steps", "sidecars", NULL};

static bool is_container(const struct tree *json)
{
    return field_value(tree_is_array(json) ? tree_item(json, 0) : json, "image");
}

static bool speaks_of_pods(const struct tree *json)
{
    KEY_EACH(key, json) {
        const struct tree *value = field_value(json, key);
        if (!value || text_equal(key, "labels") || text_equal(key, "annotations"))
            continue;
        if (is_one_of(key, pod_words) || (is_one_of(key, container_words) && is_container(value)) ||
            speaks_of_pods(value))
            return true;
    }
    for (size_t i = 0; i < tree_length(json); i++)
        if (speaks_of_pods(tree_item(json, i)))
            return true;
    return false;
}

static void shape_unknown(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    const struct tree *json = workload->reading->object.json;
    const struct document *document = fields->document;
    const char *api_version =
        text_or(given_text(fields, json, "apiVersion"), text_or(document->api_version, ""));
    const char *spelled = text_or(given_text(fields, json, "kind"), text_or(document->kind, ""));
    const char *group = strchr(api_version, '/') ? api_version : "core";
    (void)spec;
    workload->ref.kind = kind_full_name(fields->arena, group, spelled);
    *LIST_PUSH(fields->arena, &workload->unchecked) =
        arena_format(fields->arena, "kind %.*s/%s", (int)strcspn(group, "/"), group, spelled);
}

const struct kind *kind_of_unknown(const struct tree *json, const char *api_version,
                                   const char *spelled)
{
    static const struct kind unknown = {"", "", .shape = shape_unknown};
    for (size_t i = 0; i < COUNT_OF(podless); i++)
        if ((podless[i].kind ? text_equal(podless[i].kind, spelled) : api_version != NULL) &&
            in_group(api_version, podless[i].group))
            return NULL;
    return speaks_of_pods(json) && !kind_is_declared_podless(api_version, spelled) ? &unknown
                                                                                   : NULL;
}

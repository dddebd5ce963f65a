/* The kinds of fact: which fields of each are kept, and what they mean. */
#include "format/kube/admission/admission.h"

static const void *runtime_class_decode(struct fields *fields, const struct object *object)
{
    struct runtime_class *class = ARENA_NEW(fields->arena, struct runtime_class, 1);
    const struct tree *scheduling = field_object(fields, object->json, "scheduling");
    class->overhead =
        amounts_read(fields, field_object(fields, object->json, "overhead"), "podFixed");
    within_limit(fields, scheduling, "nodeSelector", LIMIT_ENTRIES);
    class->selector = labels_read(fields, field_object(fields, scheduling, "nodeSelector"));
    tolerations_read(fields, scheduling, &class->tolerations);
    return class;
}

static const void *priority_decode(struct fields *fields, const struct object *object)
{
    struct priority_class class = {
        .name = object->name,
        .value = field_integer(fields, object->json, "value", INT32_MIN, INT32_MAX, 0),
        .is_default = field_bool(fields, object->json, "globalDefault", false),
        .never_preempts = text_equal(field_text(fields, object->json, "preemptionPolicy"), "Never"),
    };
    return arena_copy(fields->arena, &class, sizeof class);
}

static void policy_read(struct fields *fields, const struct tree *policy, struct pod_group *group)
{
    group->minimum = count_at(fields, policy, "gang.minCount", group->minimum);
    group->basic = field_value(policy, "basic") && !field_value(policy, "gang");
}

static const void *pod_group_decode(struct fields *fields, const struct object *object)
{
    const struct tree *spec = object->spec;
    struct pod_group group = {
        .minimum = count_at(fields, spec, "minMember", 0),
        .role_minimums = amounts_read(fields, spec, "minTaskMember"),
        .queue = given_string(fields, spec, "queue"),
        .priority_class = given_string(fields, spec, "priorityClassName"),
        .network = network_tier_read(fields, spec),
        .gang_groups = object_annotation(fields, object, ANNOTATION_GANG_GROUPS),
    };
    ELEMENT_EACH(part, fields, spec, "subGroupPolicy")
        group.has_subgroup_tiers |= network_tier_read(fields, part).is_hard;
    if (text_equal(group.queue, "default"))
        group.queue = NULL;
    policy_read(fields, field_object(fields, spec, "schedulingPolicy"), &group);
    ELEMENT_EACH(level, fields, field_object(fields, spec, "schedulingConstraints"), "topology")
        group.topology = given_string(fields, level, "key");
    return arena_copy(fields->arena, &group, sizeof group);
}

static const void *pod_groups_decode(struct fields *fields, const struct object *object)
{
    struct pod_groups *groups = ARENA_NEW(fields->arena, struct pod_groups, 1);
    ELEMENT_EACH(entry, fields, object->spec, "podGroups") {
        struct pod_group group = {.name = given_string(fields, entry, "name")};
        policy_read(fields, field_object(fields, entry, "policy"), &group);
        *LIST_PUSH(fields->arena, groups) = group;
    }
    return groups;
}

#define GROUPS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NAMED SOME("metadata", ALL("name"), ALL("namespace"))

const struct fact_type fact_types[] = {
    [FACT_OF_NAMESPACE] = {FACT_NAMESPACE, "Namespace", GROUPS(""), false, namespace_keep,
                           .decode = namespace_decode},
    [FACT_OF_LIMIT_RANGE] = {"LimitRange", "LimitRange", GROUPS(""), true, limit_range_keep,
                             .decode = limit_range_decode},
    [FACT_OF_RUNTIME_CLASS] = {"RuntimeClass", "RuntimeClass", GROUPS("node.k8s.io"), false,
                               KEEP(NAMED, ALL("overhead"), ALL("scheduling")),
                               .decode = runtime_class_decode},
    [FACT_OF_VOLUME] = {"PersistentVolume", "PersistentVolume", GROUPS(""), false, volume_keep,
                        .decode = volume_decode},
    [FACT_OF_CLAIM] = {"PersistentVolumeClaim", "PersistentVolumeClaim", GROUPS(""), true,
                       claim_keep, .decode = claim_decode},
    [FACT_OF_STORAGE_CLASS] = {"StorageClass", "StorageClass", GROUPS("storage.k8s.io"), false,
                               storage_class_keep, .decode = storage_class_decode},
    [FACT_OF_DRIVER] = {"CSIDriver", "CSIDriver", GROUPS("storage.k8s.io"), false, driver_keep,
                        .decode = driver_decode},
    [FACT_OF_NODE_DRIVERS] = {"CSINode", "CSINode", GROUPS("storage.k8s.io"), false,
                              node_drivers_keep, .decode = node_drivers_decode},
    [FACT_OF_SPACE] = {"CSIStorageCapacity", "CSIStorageCapacity", GROUPS("storage.k8s.io"), true,
                       space_keep, .decode = space_decode},
    [FACT_OF_ATTACHMENT] = {"VolumeAttachment", "VolumeAttachment", GROUPS("storage.k8s.io"), false,
                            attachment_keep, .decode = attachment_decode},
    [FACT_OF_DEVICE_CLASS] = {"DeviceClass", "DeviceClass", GROUPS("resource.k8s.io"), false,
                              device_spec_keep, .decode = device_class_decode},
    [FACT_OF_DEVICE_SLICE] = {FACT_DEVICE_SLICE, "ResourceSlice", GROUPS("resource.k8s.io"), false,
                              device_spec_keep, .decode = device_slice_decode},
    [FACT_OF_DEVICE_TAINT_RULE] = {"DeviceTaintRule", "DeviceTaintRule", GROUPS("resource.k8s.io"),
                                   false, device_spec_keep, .decode = device_taint_rule_decode},
    [FACT_OF_RESOURCE_CLAIM] = {FACT_DEVICE_CLAIM, "ResourceClaim", GROUPS("resource.k8s.io"), true,
                                resource_claim_keep, .decode = resource_claim_decode},
    [FACT_OF_RESOURCE_CLAIM_TEMPLATE] = {"ResourceClaimTemplate", "ResourceClaimTemplate",
                                         GROUPS("resource.k8s.io"), true, device_spec_keep,
                                         .decode = resource_claim_template_decode},
    [FACT_OF_PRIORITY] = {"PriorityClass", "PriorityClass", GROUPS("scheduling.k8s.io"), false,
                          KEEP(NAMED, ALL("value"), ALL("globalDefault"), ALL("preemptionPolicy")),
                          .decode = priority_decode},
    [FACT_OF_KUEUE_PRIORITY] = {"WorkloadPriorityClass", "WorkloadPriorityClass",
                                GROUPS("kueue.x-k8s.io"), false, KEEP(NAMED, ALL("value")),
                                .decode = priority_decode},
    [FACT_OF_AUTOSCALER] = {"HorizontalPodAutoscaler", "HorizontalPodAutoscaler",
                            GROUPS("autoscaling"), true, autoscaler_keep,
                            .decode = autoscaler_decode},
    [FACT_OF_SCALED_OBJECT] = {"ScaledObject", "ScaledObject", GROUPS("keda.sh"), true,
                               scaled_object_keep, .decode = scaled_object_decode},
    [FACT_OF_BUDGET] = {"PodDisruptionBudget", "PodDisruptionBudget", GROUPS("policy"), true,
                        budget_keep, .decode = budget_decode},
    [FACT_OF_RESOURCE_QUOTA] = {FACT_RESOURCE_QUOTA, "ResourceQuota", GROUPS(""), true,
                                resource_quota_keep, resource_quota_decode, .has_quota = true},
    [FACT_OF_SERVICE] = {"Service", "Service", GROUPS(""), true, service_keep, service_decode,
                         .unasked = true},
    [FACT_OF_CONFIG_MAP] = {"ConfigMap", "ConfigMap", GROUPS(""), true, KEEP(NAMED),
                            bare_object_decode, .unasked = true},
    [FACT_OF_SECRET] = {"Secret", "Secret", GROUPS(""), true, KEEP(NAMED), bare_object_decode,
                        .unasked = true},
    [FACT_OF_LOCAL_QUEUE] = {FACT_LOCAL_QUEUE, "LocalQueue", GROUPS("kueue.x-k8s.io"), true,
                             local_queue_keep, local_queue_decode, .has_quota = true},
    [FACT_OF_CLUSTER_QUEUE] = {FACT_CLUSTER_QUEUE, "ClusterQueue", GROUPS("kueue.x-k8s.io"), false,
                               cluster_queue_keep, cluster_queue_decode, .has_quota = true},
    [FACT_OF_COHORT] = {FACT_COHORT, "Cohort", GROUPS("kueue.x-k8s.io"), false, cluster_queue_keep,
                        cohort_decode, .has_quota = true},
    [FACT_OF_RESOURCE_FLAVOR] = {"ResourceFlavor", "ResourceFlavor", GROUPS("kueue.x-k8s.io"),
                                 false, resource_flavor_keep, .decode = resource_flavor_decode},
    [FACT_OF_VOLCANO_QUEUE] = {FACT_VOLCANO_QUEUE, "Queue", GROUPS("scheduling.volcano.sh"), false,
                               volcano_queue_keep, volcano_queue_decode, .has_quota = true},
    [FACT_OF_POD_GROUP] = {"PodGroup", "PodGroup",
                           GROUPS("scheduling.x-k8s.io", "scheduling.sigs.k8s.io",
                                  "scheduling.volcano.sh", "scheduling.k8s.io"),
                           true,
                           KEEP(SOME("metadata", ALL("name"), ALL("namespace"),
                                     SOME("annotations", ALL(ANNOTATION_GANG_GROUPS))),
                                SOME("spec", ALL("minMember"), ALL("networkTopology"),
                                     SOME("subGroupPolicy", ALL("networkTopology")),
                                     ALL("minTaskMember"), ALL("queue"), ALL("priorityClassName"),
                                     ALL("schedulingPolicy"), ALL("schedulingConstraints"))),
                           .decode = pod_group_decode},
    [FACT_OF_POD_GROUPS] = {"SchedulingWorkload", "Workload", GROUPS("scheduling.k8s.io"), true,
                            KEEP(NAMED,
                                 SOME("spec", SOME("podGroups", ALL("name"), ALL("policy")))),
                            .decode = pod_groups_decode},
    [FACT_OF_POD_TEMPLATE] = {"PodTemplate", "PodTemplate", GROUPS(""), true, pod_template_keep,
                              .decode = referent_decode},
    [FACT_OF_WORKFLOW_TEMPLATE] = {"WorkflowTemplate", "WorkflowTemplate", GROUPS("argoproj.io"),
                                   true, workflow_template_keep, .decode = referent_decode},
    [FACT_OF_CLUSTER_WORKFLOW_TEMPLATE] = {"ClusterWorkflowTemplate", "ClusterWorkflowTemplate",
                                           GROUPS("argoproj.io"), false, workflow_template_keep,
                                           .decode = referent_decode},
    [FACT_OF_TRAINING_RUNTIME] = {"TrainingRuntime", "TrainingRuntime",
                                  GROUPS("trainer.kubeflow.org"), true, training_runtime_keep,
                                  .decode = referent_decode},
    [FACT_OF_CLUSTER_TRAINING_RUNTIME] = {"ClusterTrainingRuntime", "ClusterTrainingRuntime",
                                          GROUPS("trainer.kubeflow.org"), false,
                                          training_runtime_keep, .decode = referent_decode},
    [FACT_OF_SERVING_RUNTIME] = {"ServingRuntime", "ServingRuntime", GROUPS("serving.kserve.io"),
                                 true, serving_runtime_keep, .decode = referent_decode},
    [FACT_OF_CLUSTER_SERVING_RUNTIME] = {"ClusterServingRuntime", "ClusterServingRuntime",
                                         GROUPS("serving.kserve.io"), false, serving_runtime_keep,
                                         .decode = referent_decode},
    [FACT_OF_SERVING_CONFIG] = {"LLMInferenceServiceConfig", "LLMInferenceServiceConfig",
                                GROUPS("serving.kserve.io"), true, serving_config_keep,
                                .decode = referent_decode},
    [FACT_OF_KAFKA] = {"Kafka", "Kafka", GROUPS("kafka.strimzi.io"), true, kafka_keep,
                       .decode = referent_decode},
    [FACT_OF_HYPERNODE] = {"HyperNode", "HyperNode", GROUPS("topology.volcano.sh"), false,
                           hypernode_keep, .decode = hypernode_decode},
};

const size_t fact_type_count = COUNT_OF(fact_types);

const struct fact_type *fact_type_find(const char *api_version, const char *spelled)
{
    for (const struct fact_type *type = fact_types; type < fact_types + COUNT_OF(fact_types);
         type++) {
        if (!text_equal(type->spelled, spelled))
            continue;
        for (const char *const *group = type->groups; *group; group++)
            if (in_group(api_version, *group))
                return type;
    }
    return NULL;
}

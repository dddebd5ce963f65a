/* KServe's kinds. A predictor's pod is that of a serving runtime, with the service's own changes.
 *
 * The containers that KServe and Knative add have the resources of their default configuration.
 */
#include "format/kube/kinds/roles.h"

#define KSERVE "serving.kserve.io/"
#define MAIN "kserve-container"
#define WORKER "worker-container"

#define RUNTIME_POD                                                                                \
    SOME_BY("containers", container_keep), ALL("nodeSelector"), ALL("affinity"),                   \
        ALL("tolerations"), ALL("volumes"), ALL("resourceClaims"), ALL("labels")

const struct keep serving_runtime_keep[] = {
    SOME("metadata", ALL("name"), ALL("namespace"),
         SOME("annotations", ALL("multinode/executor-backend"))),
    SOME("spec", RUNTIME_POD, ALL("supportedModelFormats"), ALL("protocolVersions"),
         ALL("multiModel"), ALL("disabled"),
         SOME("workerSpec", RUNTIME_POD, ALL("pipelineParallelSize"), ALL("tensorParallelSize"))),
    {0},
};

#define MODEL_SERVER                                                                               \
    ALL("replicas"), ALL("scaling"), ALL("parallelism"), SOME_BY("template", pod_spec_keep),       \
        SOME_BY("worker", pod_spec_keep)

const struct keep serving_config_keep[] = {
    NAMED,
    SOME("spec", MODEL_SERVER, SOME("model", ALL("uri")), SOME("prefill", MODEL_SERVER),
         SOME("router", SOME("scheduler", MODEL_SERVER, SOME("pool", ALL("ref"))))),
    {0},
};

/* Before `model`, a predictor named its format by a key of its own. */
static const char *const formats[] = {
    "sklearn", "tensorflow",  "xgboost", "pytorch",  "triton",
    "onnx",    "huggingface", "pmml",    "lightgbm", "paddle",
};

static const struct tree *model_of(struct fields *fields, const struct tree *predictor)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (field_object(fields, predictor, formats[i]))
            return tree_with(fields->arena, field_value(predictor, formats[i]), "modelFormat.name",
                             tree_of_text(fields->arena, formats[i]));
    return field_object(fields, predictor, "model");
}

static bool speaks_protocol(struct fields *fields, const struct tree *runtime,
                            const struct tree *model)
{
    static const char *const second_version[] = {"triton", "vLLM", NULL};
    const char *wanted = given_text(fields, model, "protocolVersion");
    struct strings spoken = field_strings(fields, runtime, "protocolVersions");
    if (!wanted)
        wanted =
            is_one_of(text_at(fields, model, "modelFormat.name"), second_version) ? "v2" : "v1";
    LIST_EACH(protocol, &spoken)
        if (text_equal(*protocol, wanted))
            return true;
    return spoken.count == 0;
}

/* The priority with which a runtime offers to serve the model, or -1. */
static int64_t offer_of(struct fields *fields, const struct tree *runtime, const struct tree *model,
                        bool multi_node)
{
    const char *version = text_at(fields, model, "modelFormat.version");
    if (field_bool(fields, runtime, "disabled", false) ||
        field_bool(fields, runtime, "multiModel", false) ||
        (field_value(runtime, "workerSpec") != NULL) != multi_node ||
        !speaks_protocol(fields, runtime, model))
        return -1;
    ELEMENT_EACH(format, fields, runtime, "supportedModelFormats")
        if (field_bool(fields, format, "autoSelect", false) &&
            text_equal(field_text(fields, format, "name"),
                       text_at(fields, model, "modelFormat.name")) &&
            (!version || text_equal(version, field_text(fields, format, "version"))))
            return count_at(fields, format, "priority", 0);
    return -1;
}

/* The namespace's runtimes go before the cluster's. */
static const struct tree *runtime_of(struct workload *workload, const struct tree *model,
                                     bool multi_node)
{
    static const enum fact_kind kinds[] = {FACT_OF_SERVING_RUNTIME,
                                           FACT_OF_CLUSTER_SERVING_RUNTIME};
    struct fields *fields = workload->reading->fields;
    struct knowledge *knowledge = workload_knowledge(workload);
    const char *name = given_string(fields, model, "runtime");
    const struct tree *best = NULL;
    int64_t priority = -1;
    for (size_t i = 0; knowledge && !best && i < COUNT_OF(kinds); i++) {
        const struct decoded_facts *all =
            knowledge_list(knowledge, kinds[i], i == 0 ? workload->ref.namespace : "");
        LIST_EACH(runtime, all) {
            int64_t offer = name ? text_equal(tree_text_at(*runtime, "metadata.name"), name) - 1
                                 : offer_of(fields, tree_at(*runtime, "spec"), model, multi_node);
            best = offer > priority ? *runtime : best;
            priority = number_max(priority, offer);
        }
    }
    if (knowledge && !best)
        workload_lacks(
            workload, "runtime",
            name ? name
                 : arena_format(fields->arena, "for %s",
                                text_or(text_at(fields, model, "modelFormat.name"), "the model")),
            knowledge_lists(knowledge, FACT_OF_CLUSTER_SERVING_RUNTIME));
    return best;
}

/* The pod of a runtime, or of its `workerSpec`, under that of the service. */
static const struct tree *merged_pod(struct arena *arena, const struct tree *runtime,
                                     const struct tree *own)
{
    const struct tree *base = tree_with(arena, pod_of_fields(arena, runtime), "metadata.labels",
                                        tree_at(runtime, "labels"));
    const struct tree *changes =
        tree_with(arena, pod_of_fields(arena, own), "metadata.labels", tree_at(own, "labels"));
    return pod_patched(arena, base, changes);
}

static const struct tree *with_resources(struct arena *arena, const struct tree *pod,
                                         const char *container, const struct tree *resources)
{
    return pod_patched(arena, pod,
                       pod_with_container(arena, NULL, CONTAINERS, container, resources));
}

/* A container that no runtime describes gets KServe's defaults for what it leaves out. */
static const struct tree *custom_pod(struct fields *fields, const struct tree *component)
{
    struct arena *arena = fields->arena;
    const struct tree *pod = merged_pod(arena, NULL, component);
    const struct tree *containers = field_array(fields, component, "containers");
    const struct tree *first = tree_length(containers) ? element_at(fields, containers, 0) : NULL;
    const struct tree *own = first ? first : field_object(fields, component, "art");
    const struct tree *resources = tree_merged(arena, resources_of(arena, "1", "2Gi", "1", "2Gi"),
                                               field_object(fields, own, "resources"), NULL);
    const struct tree *filled = tree_with_element(
        arena, NULL, NULL,
        tree_with(arena, tree_with(arena, first, "name", tree_of_text(arena, MAIN)), "resources",
                  resources));
    within_limit(fields, component, "containers", LIMIT_ENTRIES);
    for (size_t i = 1; i < tree_length(containers) && !fields->failed; i++)
        filled = tree_with_element(arena, filled, NULL, tree_item(containers, i));
    return tree_with(arena, pod, CONTAINERS, filled);
}

/* A model on a claim is mounted, and one in an image is a part of the pod. Any other is fetched. */
static const struct tree *with_storage(struct arena *arena, const struct tree *pod, const char *uri)
{
    if (!uri || text_starts(uri, "oci://"))
        return pod;
    if (!text_starts(uri, "pvc://"))
        return pod_patched(arena,
                           pod_with_container(arena, NULL, INIT_CONTAINERS, "storage-initializer",
                                              resources_of(arena, "100m", "100Mi", "1", "1Gi")),
                           pod);
    const char *claim = uri + strlen("pvc://");
    const struct tree *volume =
        tree_with(arena, NULL, "name", tree_of_text(arena, "kserve-pvc-source"));
    volume = tree_with(arena, volume, "persistentVolumeClaim.claimName",
                       tree_of_text(arena, arena_substring(arena, claim, strcspn(claim, "/"))));
    return tree_with_element(arena, pod, "spec.volumes", volume);
}

static const char *storage_uri(struct fields *fields, const struct tree *component,
                               const struct tree *model)
{
    const struct tree *first = tree_item(field_value(component, "containers"), 0);
    const char *uri =
        text_or(given_text(fields, model, "storageUri"),
                tree_text_at(tree_named(tree_at(first, "env"), "STORAGE_URI"), "value"));
    return uri || !field_value(model, "storage") ? uri : "storage://";
}

static const char *mode_of(struct workload *workload)
{
    return given_text(workload->reading->fields, workload->reading->object.annotations,
                      KSERVE "deploymentMode");
}

/* One pod is started even of a component that may scale to none. */
static void add_component(struct workload *workload, const char *role, const struct tree *component,
                          const struct tree *pod)
{
    static const char *const without_knative[] = {"Standard", "RawDeployment", NULL};
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    if (field_value(component, "logger") || field_value(component, "batcher"))
        pod = pod_with_container(arena, pod, CONTAINERS, "agent",
                                 resources_of(arena, "100m", "100Mi", "1", "1Gi"));
    if (!is_one_of(mode_of(workload), without_knative))
        pod = pod_with_container(arena, pod, CONTAINERS, "queue-proxy",
                                 resources_of(arena, "25m", NULL, NULL, NULL));
    struct labels added = workload_own_labels(workload, role);
    workload_add_role(workload, role, pod,
                      (uint32_t)number_max(count_at(fields, component, "minReplicas", 1), 1),
                      &added);
}

/* The GPUs that a container asks for. Without any, the name is the usual one and the amount 0. */
static struct amount gpus_of(struct fields *fields, const struct tree *pod, const char *container)
{
    const struct tree *resources =
        tree_at(tree_named(tree_at(pod, CONTAINERS), container), "resources");
    struct container read = container_read(fields, resources, CONTAINER_MAIN);
    LIST_EACH(amount, &read.requests)
        if (strchr(amount->name, '/') &&
            (strstr(amount->name, "gpu") || strstr(amount->name, "gaudi")))
            return *amount;
    return (struct amount){"nvidia.com/gpu", 0};
}

static const struct tree *with_gpus(struct arena *arena, const struct tree *pod,
                                    const char *container, struct amount gpus)
{
    const struct tree *amounts =
        tree_with_key(arena, NULL, gpus.name, tree_of_number(arena, gpus.value));
    return with_resources(
        arena, pod, container,
        tree_with(arena, tree_with(arena, NULL, "requests", amounts), "limits", amounts));
}

/* Shares the model's GPUs between the head and its workers, and gives the number of workers. */
static int64_t share_gpus(int64_t total, int64_t *head, int64_t *worker)
{
    if (*worker == 0) {
        *head = number_max(*head, 1);
        *worker = 1;
        return number_max(total - *head, 0);
    }
    int64_t workers = *head >= total ? 0 : (total - 1) / *worker;
    if (*head == 0 || workers == 0)
        *head = total - *worker * workers;
    return workers;
}

/* Adds the workers of a predictor that spans nodes, and gives the head's pod. */
static const struct tree *add_workers(struct workload *workload, const struct tree *runtime,
                                      const struct tree *own, const struct tree *head)
{
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    const struct tree *usual = tree_at(runtime, "spec.workerSpec");
    const struct tree *first = tree_item(field_array(fields, own, "containers"), 0);
    const struct tree *pod =
        with_resources(arena, merged_pod(arena, usual, tree_without_key(arena, own, "containers")),
                       WORKER, tree_at(first, "resources"));
    int64_t stages = number_max(count_at(fields, own, "pipelineParallelSize",
                                         count_at(fields, usual, "pipelineParallelSize", 1)),
                                1);
    int64_t width = number_max(count_at(fields, own, "tensorParallelSize",
                                        count_at(fields, usual, "tensorParallelSize", 1)),
                               1);
    struct amount of_head = gpus_of(fields, head, MAIN);
    struct amount of_worker = gpus_of(fields, pod, WORKER);
    int64_t workers = stages - 1;
    if (text_equal(given_text(fields, tree_at(runtime, "metadata.annotations"),
                              "multinode/executor-backend"),
                   "mp"))
        of_head.value = of_worker.value = width;
    else
        workers = share_gpus(stages * width, &of_head.value, &of_worker.value);
    struct labels added = workload_own_labels(workload, "predictor");
    workload_add_role(workload, "worker", with_gpus(arena, pod, WORKER, of_worker),
                      (uint32_t)number_min(workers, LIMIT_MEMBERS + 1), &added);
    workload->size_unknown = !runtime;
    return with_gpus(arena, head, MAIN, of_head);
}

static void add_predictor(struct workload *workload, const struct tree *predictor)
{
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    const struct tree *model = model_of(fields, predictor);
    const struct tree *workers = field_object(fields, predictor, "workerSpec");
    const struct tree *runtime = model ? runtime_of(workload, model, workers) : NULL;
    const struct tree *pod =
        model ? with_resources(arena, merged_pod(arena, tree_at(runtime, "spec"), predictor), MAIN,
                               field_object(fields, model, "resources"))
              : custom_pod(fields, predictor);
    if (workers)
        pod = add_workers(workload, runtime, workers, pod);
    add_component(workload, "predictor", predictor,
                  with_storage(arena, pod, storage_uri(fields, predictor, model)));
}

static void shape_service(struct workload *workload, const struct tree *spec)
{
    static const char *const others[] = {"transformer", "explainer"};
    struct fields *fields = workload->reading->fields;
    const struct tree *predictor = field_object(fields, spec, "predictor");
    if (!predictor)
        field_fail(fields, workload->reading->object.json, "spec", "expected a predictor");
    /* ModelMesh loads the model into pods that it shares among services. */
    if (!text_equal(mode_of(workload), "ModelMesh"))
        add_predictor(workload, predictor);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const struct tree *component = field_object(fields, spec, others[i]);
        if (component)
            add_component(workload, others[i], component,
                          with_storage(fields->arena, custom_pod(fields, component),
                                       storage_uri(fields, component,
                                                   field_object(fields, component, "art"))));
    }
    workload->terms.suspended = text_equal(
        given_text(fields, workload->reading->object.annotations, KSERVE "stop"), "true");
}

static void shape_graph(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    const struct tree *resources = field_object(fields, spec, "resources");
    if (field_members(resources) == 0)
        resources = resources_of(arena, "100m", "100Mi", "1", "1Gi");
    add_component(
        workload, "router", spec,
        pod_with_container(arena, pod_of_fields(arena, spec), CONTAINERS, "router", resources));
}

/* The pods of one replica: by its data ranks, else by the stages of its pipeline. */
static uint32_t group_size(struct fields *fields, const struct tree *server)
{
    uint32_t data = count_at(fields, server, "parallelism.data", 0);
    uint32_t local = count_at(fields, server, "parallelism.dataLocal", 0);
    return (uint32_t)number_max(data || local ? data / number_max(local, 1)
                                              : count_at(fields, server, "parallelism.pipeline", 1),
                                1);
}

static void add_model_pods(struct workload *workload, const char *role, const struct tree *spec,
                           const struct tree *base, uint32_t count)
{
    struct labels added = workload_own_labels(workload, NULL);
    struct arena *arena = workload_arena(workload);
    workload_add_role(workload, role,
                      pod_patched(arena, base, tree_with(arena, NULL, "spec", spec)), count,
                      &added);
}

static void add_model_server(struct workload *workload, const struct tree *server,
                             const struct tree *base, const char *role, const char *worker_role)
{
    struct fields *fields = workload->reading->fields;
    uint32_t replicas =
        count_at(fields, server, "replicas",
                 (uint32_t)number_max(count_at(fields, server, "scaling.minReplicas", 1), 1));
    const struct tree *leader = field_object(fields, server, "template");
    const struct tree *worker = field_object(fields, server, "worker");
    add_model_pods(workload, role, leader ? leader : worker, base, replicas);
    if (worker)
        add_model_pods(workload, worker_role, worker, base,
                       count_times(replicas, group_size(fields, server) - 1));
}

/* A configuration is looked for in the service's namespace, and then in KServe's. */
static const struct tree *with_configurations(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    const struct tree *merged = NULL;
    within_limit(fields, spec, "baseRefs", LIMIT_ENTRIES);
    ELEMENT_EACH(reference, fields, spec, "baseRefs") {
        struct knowledge *knowledge = workload_knowledge(workload);
        const char *name = text_or(given_string(fields, reference, "name"), "");
        const struct tree *config = NULL;
        if (knowledge)
            config =
                knowledge_find(knowledge, FACT_OF_SERVING_CONFIG, workload->ref.namespace, name);
        if (knowledge && !config)
            config = knowledge_find(knowledge, FACT_OF_SERVING_CONFIG, "kserve", name);
        if (knowledge && !config)
            workload_lacks(workload, "baseRefs", name, false);
        workload->size_unknown |= !config;
        merged = pod_patched(fields->arena, merged, tree_at(config, "spec"));
    }
    return pod_patched(fields->arena, merged, spec);
}

static void shape_language_model(struct workload *workload, const struct tree *own)
{
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    const struct tree *spec = with_configurations(workload, own);
    const struct tree *base = pod_with_container(arena, NULL, CONTAINERS, "main", NULL);
    if (field_bool(fields, field_object(fields, spec, "storageInitializer"), "enabled", true))
        base = with_storage(arena, base, text_at(fields, spec, "model.uri"));
    add_model_server(workload, spec, base, "main", "worker");
    if (field_object(fields, spec, "prefill"))
        add_model_server(workload, field_value(spec, "prefill"), base, "prefill", "prefill-worker");
    const struct tree *scheduler = object_at(fields, spec, "router.scheduler");
    if (scheduler && !object_at(fields, scheduler, "pool.ref"))
        add_model_pods(workload, "scheduler", field_object(fields, scheduler, "template"),
                       pod_with_container(arena, NULL, CONTAINERS, "main",
                                          resources_of(arena, "1", "2Gi", "6", "16Gi")),
                       count_at(fields, scheduler, "replicas", 1));
}

#define KSERVE_KIND .group = "serving.kserve.io", .serves = true

const struct kind kserve_kinds[] = {
    {"InferenceService", KSERVE_KIND, .shape = shape_service,
     .name_labels = {KSERVE "inferenceservice"}, .role_labels = {"component"}},
    {"InferenceGraph", KSERVE_KIND, .shape = shape_graph, .name_labels = {KSERVE "inferencegraph"}},
    {"LLMInferenceService", KSERVE_KIND, .shape = shape_language_model, .batch = true,
     .name_labels = {LABEL_APP "name"}, .mark = {LABEL_APP "part-of", "llminferenceservice"}},
    {0},
};

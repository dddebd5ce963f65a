/* Kubeflow Trainer's TrainJob: the JobSet of its runtime, with the job's own size and changes. */
#include "format/kube/kinds/roles.h"

#define LABEL_STEP "trainer.kubeflow.org/trainjob-ancestor-step"
#define NODE "node"
#define POD "template.spec.template"

#define METADATA SOME("metadata", ALL("labels"), ALL("annotations"))

const struct keep training_runtime_keep[] = {
    NAMED,
    SOME("spec", ALL("mlPolicy"),
         SOME("template", METADATA,
              SOME("spec", ALL("startupPolicy"), ALL("volumeClaimPolicies"),
                   SOME("replicatedJobs", ALL("name"), ALL("replicas"), ALL("dependsOn"),
                        SOME("template", METADATA,
                             SOME("spec", ALL("parallelism"), ALL("completions"),
                                  SOME("template", METADATA, SOME_BY("spec", pod_spec_keep)))))))),
    {0},
};

/* Without its runtime, a job is at least its nodes. */
#define PLAIN_RUNTIME                                                                              \
    "{\"mlPolicy\":{},\"template\":{\"spec\":{\"replicatedJobs\":[{\"name\":\"node\","             \
    "\"template\":{\"metadata\":{\"labels\":{\"" LABEL_STEP "\":\"trainer\"}},"                    \
    "\"spec\":{\"template\":{\"spec\":{\"containers\":[{\"name\":\"node\"}]}}}}}]}}}"

static const struct tree *runtime_of(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    const char *name = text_at(fields, spec, "runtimeRef.name");
    bool is_local = text_equal(text_at(fields, spec, "runtimeRef.kind"), "TrainingRuntime");
    if (!name)
        field_fail(fields, spec, "runtimeRef", "expected the name of a runtime");
    const struct tree *runtime =
        name ? workload_referent(
                   workload, is_local ? FACT_OF_TRAINING_RUNTIME : FACT_OF_CLUSTER_TRAINING_RUNTIME,
                   name, "runtimeRef")
             : NULL;
    workload->size_unknown = !runtime;
    return runtime ? tree_at(runtime, "spec") : tree_parse(fields->arena, PLAIN_RUNTIME);
}

/* Before runtimePatches, a job changed the pods of the entries that it named. */
static const struct tree *with_overrides(struct fields *fields, const struct tree *spec,
                                         const struct tree *job)
{
    struct arena *arena = fields->arena;
    const char *name = tree_text_at(job, "name");
    const struct tree *pod = tree_at(job, POD);
    ELEMENT_EACH(change, fields, spec, "podSpecOverrides")
        if (tree_named(field_array(fields, change, "targetJobs"), name))
            pod = pod_patched(arena, pod, pod_of_fields(arena, change));
    ELEMENT_EACH(change, fields, spec, "podTemplateOverrides")
        if (tree_named(field_array(fields, change, "targetJobs"), name))
            pod = pod_patched(arena, pod, change);
    return tree_with(arena, job, POD, pod);
}

static const struct tree *with_resources(struct arena *arena, const struct tree *job,
                                         const struct tree *resources)
{
    const struct tree *pod = tree_at(job, POD);
    if (!resources || !tree_named(tree_at(pod, CONTAINERS), NODE))
        return job;
    return tree_with(
        arena, job, POD,
        pod_patched(arena, pod, pod_with_container(arena, NULL, CONTAINERS, NODE, resources)));
}

/* Under MPI the launcher is the trainer, and may count as one of the nodes. */
static const struct tree *sized(struct fields *fields, const struct tree *trainer,
                                const struct tree *policy, const struct tree *job)
{
    struct arena *arena = fields->arena;
    const struct tree *labels = object_at(fields, job, "template.metadata.labels");
    const char *step = given_text(fields, labels, LABEL_STEP);
    const struct tree *mpi = field_object(fields, policy, "mpi");
    bool launcher_works = field_bool(fields, mpi, "runLauncherAsNode", false);
    bool trains = text_equal(step, "trainer");
    bool is_node = text_equal(tree_text_at(job, "name"), NODE);
    uint32_t count = count_at(fields, job, "template.spec.parallelism", 1);
    if (trains && policy)
        count = count_at(fields, policy, "numNodes", 1);
    if (field_value(trainer, "numNodes") && (mpi ? is_node : trains)) {
        count = count_at(fields, trainer, "numNodes", 1);
        count -= launcher_works && count > 1;
    }
    if (trains || (launcher_works && is_node))
        job = with_resources(arena, job, field_object(fields, trainer, "resourcesPerNode"));
    if (step)
        job = tree_with(arena, job, "replicas", tree_of_number(arena, 1));
    job = tree_with(arena, job, "template.spec.parallelism", tree_of_number(arena, count));
    return tree_with(arena, job, "template.spec.completions", tree_of_number(arena, count));
}

static void shape_train_job(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    struct arena *arena = fields->arena;
    const struct tree *runtime = runtime_of(workload, spec);
    const struct tree *jobset = field_object(fields, runtime, "template");
    jobset = pod_patched(
        arena, jobset,
        tree_with(arena, NULL, "metadata.annotations", field_object(fields, spec, "annotations")));
    ELEMENT_EACH(patch, fields, spec, "runtimePatches")
        jobset =
            pod_patched(arena, jobset, object_at(fields, patch, "trainingRuntimeSpec.template"));
    const struct tree *jobs = NULL;
    within_limit(fields, object_at(fields, jobset, "spec"), "replicatedJobs", LIMIT_ROLES);
    ELEMENT_EACH(job, fields, object_at(fields, jobset, "spec"), "replicatedJobs") {
        /* Without the runtime, an entry that only a patch names has no pods to go by. */
        if (workload->size_unknown && job_index > 0)
            break;
        jobs = tree_with_element(arena, jobs, NULL,
                                 sized(fields, field_object(fields, spec, "trainer"),
                                       field_object(fields, runtime, "mlPolicy"),
                                       with_overrides(fields, spec, job)));
    }
    jobset_add_jobs(workload, tree_with(arena, tree_at(jobset, "spec"), "replicatedJobs", jobs),
                    object_at(fields, jobset, "metadata.annotations"));
}

const struct kind trainer_kinds[] = {
    {KIND_TRAINJOB, "trainer.kubeflow.org", .shape = shape_train_job, .batch = true,
     .sizes_slices = true, .suspend = "spec.suspend", .deadline = "spec.activeDeadlineSeconds",
     .namesake = KIND_JOBSET, .sized_by_child = true, .owns_workloads = true},
    {0},
};

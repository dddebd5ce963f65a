/* JobSet: entries of like Jobs, which may wait for each other and may each want a domain alone. */
#include "format/kube/kinds/roles.h"
#include "format/kube/owner_chain.h"

#define JOBSET "jobset.sigs.k8s.io/"
#define ALPHA "alpha." JOBSET

/* Beyond these, all entries are taken to run at once. */
enum { ORDERED_ENTRIES_MOST = 64, STAGES_MOST = 64 };

static bool jobset_is_in_order(struct fields *fields, const struct tree *spec)
{
    return text_equal(text_at(fields, spec, "startupPolicy.startupPolicyOrder"), "InOrder");
}

static bool jobset_may_restart(struct fields *fields, const struct tree *spec)
{
    const struct tree *policy = field_object(fields, spec, "failurePolicy");
    ELEMENT_EACH(rule, fields, policy, "rules")
        if (text_ends(field_text(fields, rule, "action"), "AndIgnoreMaxRestarts"))
            return true;
    return count_at(fields, policy, "maxRestarts", 0) > 0;
}

/* A JobSet ends by a deadline only if all its Jobs start together, once, and each has one. */
static void limit_jobset(struct workload *workload, const struct tree *spec)
{
    struct fields *fields = workload->reading->fields;
    if (jobset_is_in_order(fields, spec) || jobset_may_restart(fields, spec))
        return;
    struct field_spot longest = {NULL, ""};
    int64_t most = 0;
    ELEMENT_EACH(job, fields, spec, "replicatedJobs") {
        struct field_spot spot = spot_at(fields, job, "template.spec.activeDeadlineSeconds");
        int64_t seconds = field_integer(fields, spot.parent, spot.key, 0, INT64_MAX, 0);
        if (seconds == 0 || tree_length(field_array(fields, job, "dependsOn")) > 0)
            return;
        if (seconds > most) {
            most = seconds;
            longest = spot;
        }
    }
    workload_limit(workload, longest, "spec.replicatedJobs[].template.spec.activeDeadlineSeconds");
}

static enum coming jobset_arrival(struct fields *fields, const struct tree *job,
                                  bool has_predecessor)
{
    enum coming arrival = has_predecessor ? ARRIVAL_BESIDE : ARRIVAL_AT_ONCE;
    ELEMENT_EACH(dependency, fields, job, "dependsOn") {
        if (text_equal(field_text(fields, dependency, "status"), "Complete"))
            return ARRIVAL_AFTER;
        arrival = ARRIVAL_BESIDE;
    }
    return arrival;
}

/* One of `replicatedJobs`. */
struct job_entry {
    const struct tree *json;
    const struct tree *spec; /* of its Jobs */
    const char *name;
    uint32_t replicas;
    uint32_t width;
    uint32_t jobs_before; /* those of the earlier entries */
    enum coming arrival;
    struct stage sets;
    uint64_t follows; /* a bit for each entry that has completed before this one starts */
};

struct job_entries {
    LIST_OF(struct job_entry);
};

static void add_shared_claims(struct workload *workload, const struct tree *spec,
                              const struct job_entry *entry, struct pod_set *set)
{
    struct fields *fields = workload->reading->fields;
    ELEMENT_EACH(policy, fields, spec, "volumeClaimPolicies") {
        ELEMENT_EACH(claim, fields, policy, "templates") {
            const char *key = text_at(fields, claim, "metadata.name");
            if (!pod_mounts(field_value(entry->spec, "template"), key))
                continue;
            const char *name = arena_format(fields->arena, "%s-%s", key, workload_name(workload));
            workload_add_claim(workload, set, claim,
                               (struct claim_template){CLAIM_SHARED, key, .prefix = name});
        }
    }
}

static struct pod_set *add_jobs(struct workload *workload, const struct tree *spec,
                                struct job_entry *entry, uint32_t jobs, struct labels added)
{
    workload_label(workload, &added, JOBSET "jobset-name", workload->ref.name);
    workload_label(workload, &added, JOBSET "replicatedjob-name", entry->name);
    *LIST_PUSH(workload_arena(workload), &entry->sets) = workload->sets.count;
    struct pod_set *set = workload_add_set(workload, entry->spec, "template",
                                           count_times(jobs, entry->width), &added);
    set->role = entry->name;
    set->arrival = entry->arrival;
    struct locality *locality = &set->template->role.locality;
    /* Kueue lets only a JobSet leave the size of a slice out: each Job is then one slice. */
    if (locality->slice_key && locality->slice_size == 0)
        locality->slice_size = entry->width;
    add_shared_claims(workload, spec, entry, set);
    return set;
}

/* With the node-selector strategy, the administrator has labelled and tainted each Job's nodes. */
static void make_exclusive(struct workload *workload, const struct tree *annotations,
                           const char *job, struct template *template)
{
    struct fields *fields = workload->reading->fields;
    const char *topology = given_string(fields, annotations, ALPHA "exclusive-topology");
    if (!topology)
        return;
    if (!field_value(annotations, ALPHA "node-selector")) {
        template_make_exclusive(fields->arena, template, topology, JOBSET "job-key", true);
        return;
    }
    workload_label(workload, &template->selector, ALPHA "namespaced-job",
                   arena_format(fields->arena, "%s_%s", workload->ref.namespace, job));
    *LIST_PUSH(fields->arena, &template->role.tolerations) =
        (struct toleration){ALPHA "no-schedule", NULL, "NoSchedule"};
}

static void add_each_job(struct workload *workload, const struct tree *spec,
                         struct job_entry *entry, const struct tree *annotations)
{
    struct arena *arena = workload_arena(workload);
    for (uint32_t i = 0; i < entry->replicas && !workload->reading->fields->failed; i++) {
        const char *job =
            arena_format(arena, "%s-%s-%u", workload_name(workload), text_or(entry->name, ""), i);
        struct labels added = {0};
        workload_label(workload, &added, LABEL_JOB, job);
        workload_label(workload, &added, LABEL_OLD_JOB, job);
        workload_label(workload, &added, JOBSET "job-index", arena_format(arena, "%u", i));
        workload_label(workload, &added, JOBSET "job-global-index",
                       arena_format(arena, "%u", entry->jobs_before + i));
        workload_label(workload, &added, JOBSET "job-key",
                       exclusive_key(arena, workload->ref.namespace, job));
        make_exclusive(workload, annotations, job,
                       add_jobs(workload, spec, entry, 1, added)->template);
    }
}

/* The Jobs of an entry are one role, unless a constraint tells them apart. A live JobSet's pods
 * have their labels and their affinity already. */
static void add_entry(struct workload *workload, const struct tree *spec, struct job_entry *entry,
                      const struct tree *annotations)
{
    struct fields *fields = workload->reading->fields;
    const struct tree *own = object_at(fields, entry->json, "template.metadata.annotations");
    if (given_text(fields, own, ALPHA "exclusive-topology"))
        annotations = own;
    struct pod_set *set = add_jobs(workload, spec, entry, entry->replicas, (struct labels){0});
    const struct tree *status = status_entry(workload, "replicatedJobsStatus", entry->name);
    status = status ? status : status_entry(workload, "jobsStatus", entry->name);
    workload_discount(workload, set,
                      count_times(count_at(fields, status, "succeeded", 0), entry->width));
    bool is_exclusive = given_text(fields, annotations, ALPHA "exclusive-topology");
    if (reading_is_live(workload->reading) || set->count == 0 ||
        (!is_exclusive && !template_lacks_label(set->template, JOBSET)))
        return;
    if (workload->sets.count + entry->replicas > LIMIT_ROLES) {
        if (is_exclusive)
            strings_add_once(&workload->unchecked, fields->arena, ALPHA "exclusive-topology");
        return;
    }
    workload->sets.count--;
    entry->sets.count = 0;
    add_each_job(workload, spec, entry, annotations);
}

/* An entry can depend only on earlier ones. What has completed before one of them starts has done
 * so before it does too. */
static uint64_t completed_before(struct fields *fields, const struct job_entries *earlier,
                                 const struct tree *job)
{
    uint64_t follows = 0;
    ELEMENT_EACH(dependency, fields, job, "dependsOn") {
        const char *name = field_text(fields, dependency, "name");
        bool completes = text_equal(field_text(fields, dependency, "status"), "Complete");
        for (uint32_t i = 0; i < earlier->count && i < ORDERED_ENTRIES_MOST; i++)
            if (text_equal(earlier->items[i].name, name))
                follows |= earlier->items[i].follows | (uint64_t)completes << i;
    }
    return follows;
}

/* The largest sets of entries of which none waits for another to complete. They are built one entry
 * at a time: a set that has something which the entry follows stays, and gives rise to another. */
static void find_stages(struct workload *workload, const struct job_entries *entries)
{
    uint64_t stages[STAGES_MOST] = {0};
    uint32_t count = 1;
    for (uint32_t entry = 0; entry < entries->count; entry++) {
        uint64_t follows = entries->items[entry].follows;
        for (uint32_t i = 0, before = count; i < before; i++) {
            uint64_t stage = (stages[i] & ~follows) | UINT64_C(1) << entry;
            if (stages[i] & follows && count == STAGES_MOST)
                return;
            stages[stages[i] & follows ? count++ : i] = stage;
        }
        for (uint32_t i = count; i-- > 0;) {
            bool is_part = false;
            for (uint32_t j = 0; j < count; j++)
                is_part |= j != i && (stages[i] & ~stages[j]) == 0;
            if (is_part)
                stages[i] = stages[--count];
        }
    }
    struct arena *arena = workload_arena(workload);
    for (uint32_t i = 0; count > 1 && i < count; i++) {
        struct stage *stage = LIST_PUSH(arena, &workload->stages);
        for (uint32_t entry = 0; entry < entries->count; entry++)
            if (stages[i] >> entry & 1)
                LIST_EACH(set, &entries->items[entry].sets)
                    *LIST_PUSH(arena, stage) = *set;
    }
}

void jobset_add_jobs(struct workload *workload, const struct tree *spec,
                     const struct tree *annotations)
{
    struct fields *fields = workload->reading->fields;
    struct job_entries entries = {0};
    uint32_t jobs = 0;
    ELEMENT_EACH(job, fields, spec, "replicatedJobs") {
        struct job_entry entry = {
            .json = job,
            .spec = object_at(fields, job, "template.spec"),
            .name = given_string(fields, job, "name"),
            .replicas = count_at(fields, job, "replicas", 1),
            .jobs_before = jobs,
            .arrival =
                jobset_arrival(fields, job, entries.count > 0 && jobset_is_in_order(fields, spec)),
            .follows = completed_before(fields, &entries, job),
        };
        entry.width = job_width(fields, entry.spec, 0);
        add_entry(workload, spec, &entry, annotations);
        jobs = (uint32_t)number_min((int64_t)jobs + entry.replicas, INT32_MAX);
        *LIST_PUSH(fields->arena, &entries) = entry;
    }
    if (entries.count <= ORDERED_ENTRIES_MOST)
        find_stages(workload, &entries);
}

static void shape_jobset(struct workload *workload, const struct tree *spec)
{
    jobset_add_jobs(workload, spec, workload->reading->object.annotations);
    limit_jobset(workload, spec);
    workload->fails_with_a_job = !jobset_may_restart(workload->reading->fields, spec);
}

/* A TrainJob's pods have only the labels of its JobSet, which has its name. */
static bool guess_train_job(struct owner_chains *chains, struct workload_ref *ref)
{
    struct workload_ref job = {ref->namespace, KIND_TRAINJOB, ref->name, NULL};
    if (!owner_chains_has(chains, &job))
        return false;
    *ref = job;
    return true;
}

const struct kind jobset_kinds[] = {
    {KIND_JOBSET, "jobset.x-k8s.io", .shape = shape_jobset, .batch = true, .sizes_slices = true,
     .suspend = "spec.suspend", .phase = "status.terminalState",
     .name_labels = {JOBSET "jobset-name"}, .uid_labels = {JOBSET "jobset-uid"},
     .role_labels = {JOBSET "replicatedjob-name"}, .outer_by_name = guess_train_job},
    {0},
};

/* Jobs as records. A group has the id that squeue shows: 12, or 12_3 for a task of an array. */
#include "format/slurm/options.h"
#include "format/slurm/scontrol.h"

#include <inttypes.h>

/* Of one array's waiting tasks. No queue is planned deeper. */
enum { WAITING_TASKS_MOST = DEFAULT_QUEUE_DEPTH };

/* The fields of a waiting job that are options as they stand, unless they have the usual value. */
static const struct field_option {
    const char *key;
    enum job_option option;
    const char *usual;
} field_options[] = {
    {"ReqNodeList", JOB_NODELIST, NULL},    {"ExcNodeList", JOB_EXCLUDE, NULL},
    {"Features", JOB_CONSTRAINT, NULL},     {"NumTasks", JOB_NTASKS, "0"},
    {"CPUs/Task", JOB_CPUS_PER_TASK, "1"},  {"MinCPUsNode", JOB_MINCPUS, "0"},
    {"MinMemoryNode", JOB_MEM, NULL},       {"MinMemoryCPU", JOB_MEM_PER_CPU, NULL},
    {"MinTmpDiskNode", JOB_TMP, "0"},       {"TresPerNode", JOB_GRES, NULL},
    {"Reservation", JOB_RESERVATION, NULL},
};

/* The same, for the part of a field that is about GPUs. */
static const struct field_option gpu_options[] = {
    {"TresPerJob", JOB_GPUS, NULL},
    {"TresPerTask", JOB_GPUS_PER_TASK, NULL},
    {"MemPerTres", JOB_MEM_PER_GPU, NULL},
    {"CpusPerTres", JOB_CPUS_PER_GPU, NULL},
};

/* How the reasons begin for which a job waits for something other than nodes, time or a job. */
static const char *const holding_reasons[] = {
    "JobHeld", "JobHold", "QOS",      "Assoc",   "Max",    "Partition",         "DependencyNever",
    "Invalid", "Bad",     "Licenses", "Account", "launch", "JobArrayTaskLimit",
};

static const char *gpu_part(const char *list, struct arena *arena)
{
    struct strings parts = slurm_split(list, ",;", arena);
    LIST_EACH(part, &parts) {
        const char *gpu = strstr(*part, RESOURCE_GPU);
        if (!gpu || (gpu[3] != ':' && gpu[3] != '='))
            continue;
        char *rest = arena_string(arena, gpu + 4);
        char *sign = strchr(rest, '=');
        if (sign)
            *sign = ':';
        return rest;
    }
    return NULL;
}

/* The number at a place in 4:0:*:1, or NULL for 0 and for *. */
static const char *number_in(const char *list, uint32_t place, struct arena *arena)
{
    struct strings parts = slurm_split(list, ":", arena);
    const char *part = place < parts.count ? parts.items[place] : NULL;
    return text_equal(part, "0") || text_equal(part, "*") ? NULL : part;
}

/* NumNodes is a lone number, and only an estimate, where the job set no upper bound. */
static const char *nodes_option(const struct scontrol_entry *entry, const struct job_options *job)
{
    const char *nodes = entry_text(entry, "NumNodes");
    const char *tasks = job->values[JOB_NTASKS];
    if (!nodes || strchr(nodes, '-') || (!tasks && !job->values[JOB_GPUS]))
        return arena_string(job->arena, nodes);
    return text_equal(nodes, "1") ? NULL : arena_format(job->arena, "%s-%d", nodes, LIMIT_MEMBERS);
}

static struct job_options options_of(const struct scontrol_entry *entry, struct arena *arena)
{
    struct job_options job = {.arena = arena, .file = entry->origin};
    for (size_t i = 0; i < COUNT_OF(field_options); i++) {
        const char *value = entry_text(entry, field_options[i].key);
        if (!text_equal(value, field_options[i].usual))
            job.values[field_options[i].option] = arena_string(arena, value);
    }
    for (size_t i = 0; i < COUNT_OF(gpu_options); i++)
        job.values[gpu_options[i].option] = gpu_part(entry_text(entry, gpu_options[i].key), arena);
    if (job.values[JOB_MEM_PER_GPU])
        job.values[JOB_MEM] = job.values[JOB_MEM_PER_CPU] = NULL;
    if (job.values[JOB_CPUS_PER_GPU])
        job.values[JOB_CPUS_PER_TASK] = NULL;
    job.values[JOB_NODES] = nodes_option(entry, &job);
    job.values[JOB_USE_MIN_NODES] =
        strchr(text_or(entry_text(entry, "NumNodes"), ""), '-') ? NULL : "";
    job.values[JOB_NTASKS_PER_NODE] = number_in(entry_text(entry, "NtasksPerN:B:S:C"), 0, arena);
    job.values[JOB_NTASKS_PER_CORE] = number_in(entry_text(entry, "NtasksPerN:B:S:C"), 3, arena);
    job.values[JOB_THREADS_PER_CORE] = number_in(entry_text(entry, "ReqB:S:C:T"), 3, arena);
    job.values[JOB_EXCLUSIVE] = entry_is(entry, "OverSubscribe", "NO") ? "" : NULL;
    return job;
}

/* Any dependency keeps it out of line until that job has ended. The next listing tells the rest. */
static void read_waits(struct scontrol_entry *entry, struct request *request, struct arena *arena)
{
    struct strings terms = slurm_split(entry_text(entry, "Dependency"), ",?", entry->arena);
    LIST_EACH(term, &terms) {
        struct strings words = slurm_split(*term, ":", entry->arena);
        for (uint32_t i = 1; i < words.count; i++)
            *LIST_PUSH(arena, &request->after) = arena_substring(
                arena, words.items[i],
                (size_t)number_min((int64_t)strcspn(words.items[i], "(+"), LIMIT_NAME_BYTES));
    }
    const char *reason = entry_text(entry, "Reason");
    bool held = entry_is(entry, "Priority", "0") ||
                (text_equal(reason, "Dependency") && request->after.count == 0);
    for (size_t i = 0; i < COUNT_OF(holding_reasons); i++)
        held |= text_starts(reason, holding_reasons[i]);
    if (held)
        request->begin = TIME_NEVER;
    else if (text_equal(reason, "BeginTime"))
        request->begin = entry_time(entry, "EligibleTime");
}

/* Slurm has applied its defaults and limits already. */
static void read_waiting(struct scontrol_reading *reading, struct scontrol_entry *entry,
                         struct seen_record *record)
{
    struct job_options job = options_of(entry, reading->arena);
    struct request asked = job_request_on(&job, &(struct slurm_site){0}, &(struct sbatch_flags){0});
    struct request *request = &record->request;
    record->state = RECORD_WAITING;
    record->start = TIME_NONE;
    record->end = TIME_NEVER;
    if (job.error) {
        entry_fail(entry, "its request", job.error + strlen(entry->origin) + strlen(": "));
        return;
    }
    request->roles = asked.roles;
    request->rules = asked.rules;
    request->window = asked.window;
    request->outlasts_window = asked.outlasts_window;
    read_waits(entry, request, reading->arena);
}

static void add_shares(struct seen_record *record, const struct strings *nodes, struct amounts each,
                       struct arena *arena)
{
    LIST_EACH(node, nodes)
        *LIST_PUSH(arena, &record->shares) =
            (struct seen_share){.node = *node, .role = ROLE_NODE, .count = 1, .each = each};
}

static void set_amount(struct amounts *amounts, const char *name, int64_t value,
                       struct arena *arena)
{
    if (value > 0)
        *amounts_slot(amounts, arena, name) = number_min(value, LIMIT_AMOUNT);
}

/* One of --details: Nodes=, CPU_IDs=, Mem= and GRES= in a row. */
static void read_detail(struct scontrol_entry *detail, struct seen_record *record,
                        struct arena *arena)
{
    struct amounts each = {0};
    struct idset ids = {0};
    struct error error;
    if (!idset_parse(text_or(entry_text(detail, "CPU_IDs"), ""), detail->arena, &ids, &error))
        entry_fail(detail, "CPU_IDs", error.text);
    if (!gres_add(text_or(entry_text(detail, "GRES"), entry_text(detail, "GRES_IDX")), &each,
                  arena))
        entry_fail(detail, "GRES", "not a list of NAME:TYPE:COUNT");
    /* A GPU of which a job has a part cannot be given whole. */
    if (amounts_get(&each, "mps") || amounts_get(&each, "shard"))
        set_amount(&each, RESOURCE_GPU, amounts_get(&each, RESOURCE_GPU) + 1, arena);
    set_amount(&each, RESOURCE_CPU, (int64_t)idset_size(&ids) * MILLICORES, arena);
    set_amount(&each, RESOURCE_MEMORY, entry_size(detail, "Mem"), arena);
    struct strings nodes = entry_hosts(detail, "Nodes", arena);
    add_shares(record, &nodes, each, arena);
}

static void read_details(struct scontrol_entry *entry, struct seen_record *record,
                         struct arena *arena)
{
    for (uint32_t i = 0; i + 1 < entry->count && !entry->fault; i++) {
        const struct label *field = &entry->items[i];
        /* Users' own text comes after this. */
        if (text_equal(field->key, "MinCPUsNode"))
            break;
        if (!text_equal(field->key, "Nodes") || !text_equal(field[1].key, "CPU_IDs"))
            continue;
        struct scontrol_entry detail = *entry;
        detail.items += i;
        detail.count = (uint32_t)number_min(entry->count - i, 4);
        read_detail(&detail, record, arena);
        entry->fault = detail.fault;
        if (record->shares.count > LIMIT_NODES)
            entry_fail(entry, "Nodes", "over the limit of nodes");
    }
}

/* Without --details, each node is taken to have an equal part. The nodes' own figures make up for
 * any that has more. */
static void divide_evenly(struct scontrol_entry *entry, const struct strings *nodes,
                          struct seen_record *record, struct arena *arena)
{
    const char *tres = text_or(entry_text(entry, "AllocTRES"), entry_text(entry, "TRES"));
    int64_t count = nodes->count;
    struct amounts each = {0};
    struct amounts in_all = {0};
    int64_t memory = 0;
    bool read = gres_add(entry_text(entry, "TresPerNode"), &each, arena) &&
                gres_add(entry_text(entry, "TresPerJob"), &in_all, arena);
    const char *on_task = gpu_part(entry_text(entry, "TresPerTask"), arena);
    int64_t times = on_task ? entry_count(entry, "NumTasks") : 1;
    if (on_task) {
        in_all = (struct amounts){0};
        read = read && gres_add(arena_format(arena, RESOURCE_GPU ":%s", on_task), &in_all, arena);
    }
    const char *size = setting_in(tres, "mem", entry->arena);
    if (!read || (size && !slurm_size_parse(size, &memory)))
        entry_fail(entry, "TRES", "not a list of resources");
    /* Nothing else tells which node has more GPUs, so each has all that it could. */
    LIST_EACH(amount, &in_all)
        if (amounts_get(&each, amount->name) == 0)
            set_amount(&each, amount->name,
                       number_max(number_multiply(amount->value, times) - (count - 1), 1), arena);
    set_amount(&each, RESOURCE_CPU,
               number_multiply((entry_count(entry, "NumCPUs") + count - 1) / count, MILLICORES),
               arena);
    set_amount(&each, RESOURCE_MEMORY, memory / count, arena);
    add_shares(record, nodes, each, arena);
}

static void read_running(struct scontrol_reading *reading, struct scontrol_entry *entry,
                         struct seen_record *record)
{
    struct arena *arena = reading->arena;
    read_details(entry, record, arena);
    if (record->shares.count > 0) {
        map_intern(&reading->detailed, arena, record->request.group);
    } else {
        struct strings nodes = entry_hosts(entry, "NodeList", arena);
        if (nodes.count > 0)
            divide_evenly(entry, &nodes, record, arena);
        else
            entry_fail(entry, "NodeList", "missing");
        reading->plain_jobs += nodes.count > 1;
    }
    /* A job that is suspended will run for what is left of its time, from a moment unknown. */
    if (entry_is(entry, "JobState", "SUSPENDED") || entry_is(entry, "JobState", "STOPPED"))
        record->end = TIME_NEVER;
    /* The limit may have changed, or time have been lost; the end has allowed for both. */
    if (record->end == TIME_NEVER || record->start == TIME_NONE || record->end <= record->start)
        record->request.duration = 0;
    else if (record->request.duration)
        record->request.duration = record->end - record->start;
    else
        record->end = TIME_NEVER; /* with no limit, Slurm prints a year from the start */
    bool keeps_others_off =
        entry_is(entry, "OverSubscribe", "USER") || entry_is(entry, "OverSubscribe", "MCS");
    LIST_EACH(share, &record->shares)
        share->exclusive = keeps_others_off;
}

static void add_alias(struct scontrol_reading *reading, const char *id, const char *group)
{
    struct strings *groups = slot_value(map_slot_string(&reading->aliases, reading->arena, id),
                                        reading->arena, sizeof *groups);
    if (groups->count == 0)
        *LIST_PUSH(reading->arena, &reading->alias_ids) = arena_string(reading->arena, id);
    *LIST_PUSH(reading->arena, groups) = group;
}

/* The tasks of an array that have not started share one entry. A long list of them ends in dots. */
static struct strings names_of(struct scontrol_entry *entry, int64_t *at_once, struct arena *arena)
{
    struct strings names = {0};
    const char *array = entry_text(entry, "ArrayJobId");
    char *text = arena_string(entry->arena, entry_text(entry, "ArrayTaskId"));
    struct array_tasks tasks = {0};
    if (text && strstr(text, "...") && strrchr(text, ','))
        *strrchr(text, ',') = '\0';
    if (array && text && strlen(array) <= LIMIT_NAME_BYTES / 2 &&
        array_parse(text, &tasks, entry->arena)) {
        *at_once = tasks.at_once;
        for (uint32_t i = 0; i < tasks.count && i < WAITING_TASKS_MOST; i++)
            *LIST_PUSH(arena, &names) = arena_format(arena, "%s_%" PRIu32, array, tasks.items[i]);
    }
    if (names.count == 0)
        *LIST_PUSH(arena, &names) = arena_string(arena, entry->items[0].value);
    return names;
}

static const char *first_word(const char *text, const char *ends, struct arena *arena)
{
    size_t length = text ? strcspn(text, ends) : 0;
    return length > 0 && length <= LIMIT_NAME_BYTES ? arena_substring(arena, text, length) : NULL;
}

static struct seen_record record_of(struct scontrol_entry *entry, struct arena *arena)
{
    int64_t start = entry_time(entry, "StartTime");
    int64_t end = entry_time(entry, "EndTime");
    struct seen_record record = {
        .origin = entry->origin,
        .request = {.user = first_word(entry_text(entry, "UserId"), "(", arena),
                    .queue = first_word(entry_text(entry, "Partition"), ",", arena),
                    .priority = entry_count(entry, "Priority"),
                    .duration = entry_duration(entry, "TimeLimit")},
        .start = start ? start : TIME_NONE,
        .end = end ? end : TIME_NEVER,
        .submitted = entry_time(entry, "SubmitTime"),
        .from_scheduler = true,
    };
    record.request.duration_from = record.request.duration ? "TimeLimit" : NULL;
    return record;
}

void scontrol_read_job(struct scontrol_reading *reading, struct scontrol_entry *entry)
{
    struct arena *arena = reading->arena;
    const char *state = text_or(entry_text(entry, "JobState"), "");
    int64_t at_once = 0;
    struct strings names = names_of(entry, &at_once, arena);
    struct seen_record record = record_of(entry, arena);
    record.request.group = names.items[0];
    if (slurm_lists("COMPLETED,CANCELLED,FAILED,TIMEOUT,NODE_FAIL,PREEMPTED,BOOT_FAIL,DEADLINE,"
                    "OUT_OF_MEMORY,REVOKED",
                    state)) {
        record.state = RECORD_FINISHED;
        record.outcome = slurm_lists("COMPLETED", state)   ? OUTCOME_COMPLETED
                         : slurm_lists("CANCELLED", state) ? OUTCOME_CANCELLED
                                                           : OUTCOME_FAILED;
    } else if (slurm_lists("PENDING,REQUEUED,REQUEUE_HOLD,REQUEUE_FED,RESV_DEL_HOLD,SPECIAL_EXIT",
                           state)) {
        read_waiting(reading, entry, &record);
    } else {
        read_running(reading, entry, &record);
    }
    if (entry->fault)
        return;
    const char *array = entry_text(entry, "ArrayJobId");
    for (uint32_t i = 0; i < names.count; i++) {
        record.request.group = names.items[i];
        if (at_once && i >= at_once)
            record.request.begin = TIME_NEVER;
        *LIST_PUSH(arena, &reading->snapshot->records) = record;
        if (array)
            add_alias(reading, array, names.items[i]);
    }
    if (array && !text_equal(array, entry->items[0].value))
        add_alias(reading, entry->items[0].value, names.items[0]);
}

static void note_aliases(struct scontrol_reading *reading)
{
    struct buffer text = {0};
    LIST_SORT(&reading->alias_ids, text_order);
    LIST_EACH(id, &reading->alias_ids) {
        const struct strings *groups = map_find_string(&reading->aliases, *id);
        text.size = 0;
        LIST_EACH(group, groups)
            buffer_format(&text, "%s,", *group);
        *LIST_PUSH(reading->arena, &reading->site.parts[SITE_JOBS]) =
            (struct label){*id, arena_string(reading->arena, buffer_text(&text))};
    }
    buffer_free(&text);
}

static void count_cores(struct scontrol_reading *reading, struct seen_record *record)
{
    LIST_EACH(share, &record->shares) {
        const int64_t *ids = map_find_string(&reading->ids_per_cpu, share->node);
        if (!ids)
            continue;
        share->each.items = arena_copy(reading->arena, share->each.items,
                                       share->each.count * sizeof(struct amount));
        share->each.capacity = 0;
        *amounts_slot(&share->each, reading->arena, RESOURCE_CPU) /= *ids;
    }
}

void scontrol_finish_jobs(struct scontrol_reading *reading)
{
    struct arena *arena = reading->arena;
    note_aliases(reading);
    struct strings last = {0};
    struct strings groups = {0};
    LIST_EACH(record, &reading->snapshot->records) {
        if (reading->ids_per_cpu.count && record->request.group &&
            map_find_string(&reading->detailed, record->request.group))
            count_cores(reading, record);
        /* The tasks of an array have one list between them. */
        if (record->request.after.items != last.items) {
            last = record->request.after;
            groups = (struct strings){0};
            LIST_EACH(id, &last)
                site_add_job(&reading->site, *id, &groups, arena);
            groups.capacity = 0;
        }
        record->request.after = groups;
    }
    if (reading->plain_jobs > 0)
        *LIST_PUSH(arena, &reading->snapshot->warnings) = arena_format(
            arena,
            "%" PRIu32
            " jobs on several nodes do not tell their share of each; list jobs with --details",
            reading->plain_jobs);
}

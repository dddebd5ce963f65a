/* A job's size: from its counts of nodes, tasks, CPUs, GPUs and memory to a divided role, by the
 * rules of sbatch and slurmctld. */
#include "format/slurm/options.h"

#include <inttypes.h>

struct sizing {
    struct job_options *job;
    const struct size_terms *terms;
    struct role *role;
    struct division *division;
    struct reason excess;

    /* Each is 0 while nothing has given it. */
    int64_t min_nodes;
    int64_t max_nodes;
    int64_t tasks;
    int64_t node_tasks;
    int64_t task_cpus;
    int64_t node_cpus;
    int64_t gpus;
};

static int64_t share_of(int64_t total, int64_t parts)
{
    return number_add(total, parts - 1) / parts;
}

static void add_amount(struct sizing *sizing, struct amounts *amounts, const char *name,
                       int64_t value)
{
    if (value == 0)
        return;
    int64_t *total = amounts_slot(amounts, sizing->job->arena, name);
    *total = number_min(number_add(*total, value), LIMIT_AMOUNT);
}

static void exceed(struct sizing *sizing, const char *key, int64_t limit, int64_t count)
{
    if (!sizing->excess.code)
        sizing->excess =
            (struct reason){.code = REASON_LIMIT, .key = key, .limit = limit, .count = count};
}

/* Of a list of sizes, such as 2,4,8, the first is taken. */
static void read_nodes(struct sizing *sizing)
{
    struct job_options *job = sizing->job;
    const char *text = job->values[JOB_NODES];
    if (!text)
        return;
    size_t length = strcspn(text, "-,");
    bool is_range = text[length] == '-' && !strpbrk(text, ",:");
    bool read = slurm_count_parse(arena_substring(job->arena, text, length), &sizing->min_nodes);
    sizing->max_nodes = sizing->min_nodes;
    if (is_range)
        read = read && slurm_count_parse(text + length + 1, &sizing->max_nodes);
    if (!read || sizing->min_nodes == 0 || sizing->max_nodes < sizing->min_nodes ||
        sizing->max_nodes > LIMIT_MEMBERS) {
        options_fail(job, JOB_NODES, "%.60s is not a number of nodes, or a range of them", text);
        sizing->min_nodes = sizing->max_nodes = 0;
    }
}

static struct strings read_hosts(struct job_options *job, enum job_option option)
{
    struct strings names = {0};
    struct strings distinct = {0};
    const char *text = job->values[option];
    if (text && strchr(text, '/'))
        options_leave_unchecked(job, option);
    else if (!slurm_hosts_parse(text, job->arena, &names))
        options_fail(job, option, "%.60s is not a list of nodes", text);
    LIST_SORT(&names, text_order);
    LIST_EACH(name, &names)
        if (name == names.items || !text_equal(*name, name[-1]))
            *LIST_PUSH(job->arena, &distinct) = *name;
    return distinct;
}

static void read_named_nodes(struct sizing *sizing)
{
    struct job_options *job = sizing->job;
    struct division *division = sizing->division;
    division->required = read_hosts(job, JOB_NODELIST);
    sizing->min_nodes = number_max(sizing->min_nodes, division->required.count);
    if (sizing->max_nodes && sizing->min_nodes > sizing->max_nodes)
        options_fail(job, JOB_NODELIST, "it names more nodes than --nodes allows");
    struct strings excluded = read_hosts(job, JOB_EXCLUDE);
    if (excluded.count == 0)
        return;
    struct filter others = label_filter(LABEL_NAME, RELATION_NOT_IN, excluded);
    rules_add(&sizing->role->rules, job->arena, REASON_EXCLUDED, NULL, others);
    *LIST_PUSH(job->arena, &division->known) = others.requirement;
}

static struct amounts read_gpus(struct job_options *job, enum job_option option)
{
    struct amounts amounts = {0};
    struct strings parts = slurm_split(job->values[option], ",", job->arena);
    int64_t count;
    LIST_EACH(part, &parts) {
        const char *colon = strrchr(*part, ':');
        bool has_name = text_starts(*part, RESOURCE_GPU ":");
        if (!slurm_count_parse(colon ? colon + 1 : *part, &count) ||
            !gres_add(has_name ? *part : arena_format(job->arena, RESOURCE_GPU ":%s", *part),
                      &amounts, job->arena))
            options_fail(job, option, "%.60s is not COUNT or TYPE:COUNT", *part);
    }
    return amounts;
}

static void read_gres(struct sizing *sizing)
{
    struct job_options *job = sizing->job;
    struct division *division = sizing->division;
    const char *gres = job->values[JOB_GRES];
    if (!slurm_lists(gres, "none") && !gres_add(gres, &division->each_node, job->arena))
        options_fail(job, JOB_GRES, "%.60s is not a list of NAME, NAME:COUNT or NAME:TYPE:COUNT",
                     gres);
    /* These are parts of GPUs, and no listing tells of which. */
    if (amounts_get(&division->each_node, "mps") || amounts_get(&division->each_node, "shard"))
        options_leave_unchecked(job, JOB_GRES);
    struct amounts on_node = read_gpus(job, JOB_GPUS_PER_NODE);
    LIST_EACH(amount, &on_node) {
        int64_t *total = amounts_slot(&division->each_node, job->arena, amount->name);
        *total = number_max(*total, amount->value);
    }
    division->each_task = read_gpus(job, JOB_GPUS_PER_TASK);
    struct amounts in_all = read_gpus(job, JOB_GPUS);
    sizing->gpus = amounts_get(&in_all, RESOURCE_GPU);
    if (sizing->gpus > LIMIT_MEMBERS)
        options_fail(job, JOB_GPUS, "over the limit of %d", LIMIT_MEMBERS);
    LIST_EACH(amount, &in_all) {
        if (amount->value == sizing->gpus)
            add_amount(sizing, &division->each_pooled, amount->name, 1);
        else
            options_leave_unchecked(job, JOB_GPUS);
    }
}

/* Where two counts of GPUs are given, their ratio is a count of nodes or of tasks. */
static int64_t ratio_of(struct sizing *sizing, enum job_option option, int64_t whole, int64_t part,
                        int64_t least, int64_t most)
{
    int64_t ratio = whole / part;
    if (whole % part == 0 && ratio >= least && ratio <= (most ? most : LIMIT_MEMBERS))
        return ratio;
    options_fail(sizing->job, option,
                 "does not agree with the other counts of GPUs, nodes and tasks");
    return 1;
}

/* The GPUs that one option counts are among those that the other does, and of any type it names. */
static void fold_gpus(struct sizing *sizing, struct amounts *from, struct amounts *into)
{
    int64_t count = amounts_get(into, RESOURCE_GPU);
    struct amounts others = {0};
    LIST_EACH(amount, from) {
        bool is_typed = text_starts(amount->name, RESOURCE_GPU ":");
        if (is_typed && amounts_get(into, amount->name) == 0)
            add_amount(sizing, into, amount->name, count);
        else if (!is_typed && !text_equal(amount->name, RESOURCE_GPU))
            add_amount(sizing, &others, amount->name, amount->value);
    }
    *from = others;
}

static void settle_gpus(struct sizing *sizing)
{
    struct division *division = sizing->division;
    int64_t on_node = amounts_get(&division->each_node, RESOURCE_GPU);
    int64_t on_task = amounts_get(&division->each_task, RESOURCE_GPU);
    int64_t gpus = sizing->gpus;
    if (gpus && on_node)
        sizing->min_nodes = sizing->max_nodes =
            ratio_of(sizing, JOB_GPUS, gpus, on_node, sizing->min_nodes, sizing->max_nodes);
    if (gpus && on_task)
        sizing->tasks = ratio_of(sizing, JOB_GPUS, gpus, on_task, sizing->tasks, sizing->tasks);
    if (on_task && !sizing->tasks && !(sizing->node_tasks && sizing->min_nodes))
        options_fail(sizing->job, JOB_GPUS_PER_TASK, "needs --ntasks or --gpus");
    if (on_node && on_task) {
        sizing->node_tasks = ratio_of(sizing, JOB_GPUS_PER_TASK, on_node, on_task,
                                      sizing->node_tasks, sizing->node_tasks);
        fold_gpus(sizing, &division->each_node, &division->each_task);
    }
    if (gpus && gpus < sizing->min_nodes)
        options_fail(sizing->job, JOB_GPUS, "fewer GPUs than nodes");
    if (gpus && sizing->max_nodes)
        sizing->max_nodes = number_min(sizing->max_nodes, gpus);
    if (on_node || on_task)
        fold_gpus(sizing, &division->each_pooled,
                  on_task ? &division->each_task : &division->each_node);
    else
        division->pooled = (uint32_t)number_min(gpus, LIMIT_MEMBERS);
}

static void obey_node_limits(struct sizing *sizing)
{
    const struct size_terms *terms = sizing->terms;
    int64_t most =
        terms->strict_nodes ? number_max(sizing->max_nodes, sizing->min_nodes) : sizing->min_nodes;
    int64_t least = terms->strict_nodes ? sizing->min_nodes : sizing->max_nodes;
    if (terms->max_nodes && most > terms->max_nodes)
        exceed(sizing, "MaxNodes", terms->max_nodes, most);
    if (least && least < terms->min_nodes)
        exceed(sizing, "MinNodes", terms->min_nodes, least);
    sizing->min_nodes = number_max(number_max(sizing->min_nodes, terms->min_nodes), 1);
}

static void settle_counts(struct sizing *sizing)
{
    struct division *division = sizing->division;
    if (sizing->tasks && sizing->max_nodes > sizing->tasks)
        sizing->max_nodes = sizing->tasks;
    if (sizing->tasks && sizing->min_nodes > sizing->tasks) {
        sizing->min_nodes = sizing->max_nodes = sizing->tasks;
        division->required.count = (uint32_t)number_min(division->required.count, sizing->tasks);
    }
    settle_gpus(sizing);
    obey_node_limits(sizing);
    division->widest = sizing->max_nodes > sizing->min_nodes && !sizing->gpus &&
                       !sizing->job->values[JOB_USE_MIN_NODES];
    if (!sizing->max_nodes)
        sizing->max_nodes =
            number_max(sizing->min_nodes, sizing->tasks ? sizing->tasks : sizing->gpus);
    if (sizing->terms->max_nodes)
        sizing->max_nodes = number_min(sizing->max_nodes, sizing->terms->max_nodes);
    if (!sizing->tasks) {
        sizing->node_tasks = number_max(sizing->node_tasks, 1);
        sizing->tasks = sizing->min_nodes * sizing->node_tasks;
    }
    if (sizing->node_tasks)
        sizing->min_nodes =
            number_max(sizing->min_nodes, share_of(sizing->tasks, sizing->node_tasks));
    else if (sizing->max_nodes == 1)
        sizing->node_tasks = sizing->tasks;
    if (sizing->tasks > LIMIT_MEMBERS)
        options_fail(sizing->job, JOB_NTASKS_PER_NODE, "over the limit of %d tasks", LIMIT_MEMBERS);
}

/* Adds `each` of a resource for every GPU, however the GPUs are counted. */
static void add_per_gpu(struct sizing *sizing, const char *resource, int64_t each)
{
    struct division *division = sizing->division;
    struct amounts *lists[] = {&division->each_node, &division->each_task, &division->each_pooled};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        add_amount(sizing, lists[i], resource,
                   number_multiply(amounts_get(lists[i], RESOURCE_GPU), each));
}

static bool has_gpus(const struct division *division)
{
    return division->pooled || amounts_get(&division->each_node, RESOURCE_GPU) ||
           amounts_get(&division->each_task, RESOURCE_GPU);
}

/* A limit for each CPU is met with more CPUs. */
static void obey_memory_limits(struct sizing *sizing, int64_t on_node)
{
    const struct size_terms *terms = sizing->terms;
    int64_t *per_cpu = &sizing->division->memory_per_cpu;
    int64_t most = terms->max_memory_per_cpu;
    if (most && *per_cpu > most) {
        int64_t ratio = share_of(*per_cpu, most);
        sizing->task_cpus = number_multiply(sizing->task_cpus, ratio);
        *per_cpu = share_of(*per_cpu >> 20, ratio) * (1 << 20);
    }
    if (most && on_node)
        sizing->node_cpus = number_max(sizing->node_cpus, share_of(on_node, most));
    if (most && sizing->division->all_memory)
        sizing->role->exclusive = true;
    int64_t tasks = number_max(sizing->node_tasks, share_of(sizing->tasks, sizing->max_nodes));
    int64_t cpus = number_max(number_multiply(tasks, sizing->task_cpus), sizing->node_cpus);
    int64_t wanted = number_max(on_node, number_multiply(cpus, *per_cpu));
    if (terms->max_memory_per_node && wanted > terms->max_memory_per_node)
        exceed(sizing, "MaxMemPerNode", terms->max_memory_per_node, wanted);
    else if (terms->max_memory_per_node && sizing->division->all_memory)
        strings_add_once(&sizing->job->unchecked, sizing->job->arena,
                         "mem: all of a node's memory may be more than MaxMemPerNode");
}

static void require_label(struct sizing *sizing, const char *key, const char *label, int64_t bytes)
{
    struct arena *arena = sizing->job->arena;
    struct strings bound = {0};
    if (bytes == 0)
        return;
    *LIST_PUSH(arena, &bound) = arena_format(arena, "%" PRId64, (bytes >> 20) - 1);
    rules_add(&sizing->role->rules, arena, REASON_INSUFFICIENT, key,
              label_filter(label, RELATION_GREATER, bound));
}

static void read_memory(struct sizing *sizing)
{
    struct job_options *job = sizing->job;
    const struct size_terms *terms = sizing->terms;
    struct division *division = sizing->division;
    int given =
        !!job->values[JOB_MEM] + !!job->values[JOB_MEM_PER_CPU] + !!job->values[JOB_MEM_PER_GPU];
    if (given > 1)
        options_fail(job, job->values[JOB_MEM] ? JOB_MEM : JOB_MEM_PER_CPU,
                     "only one of --mem, --mem-per-cpu and --mem-per-gpu may be given");
    int64_t on_node = options_size(job, JOB_MEM);
    int64_t per_gpu = given ? options_size(job, JOB_MEM_PER_GPU) : terms->memory_per_gpu;
    division->memory_per_cpu = options_size(job, JOB_MEM_PER_CPU);
    if (job->values[JOB_MEM] || job->values[JOB_MEM_PER_CPU]) {
        division->all_memory = on_node + division->memory_per_cpu == 0;
        per_gpu = 0;
    } else if (!per_gpu || !has_gpus(division)) {
        on_node = terms->memory_per_node;
        division->memory_per_cpu = terms->memory_per_cpu;
        division->all_memory = terms->all_memory;
    }
    obey_memory_limits(sizing, on_node);
    if (terms->shares_memory) {
        require_label(sizing, RESOURCE_MEMORY, LABEL_MEGABYTES,
                      number_max(on_node, division->memory_per_cpu));
        division->memory_per_cpu = 0;
        division->all_memory = false;
        return;
    }
    add_amount(sizing, &division->each_node, RESOURCE_MEMORY, on_node);
    add_per_gpu(sizing, RESOURCE_MEMORY, per_gpu);
}

static void read_cpus(struct sizing *sizing)
{
    struct job_options *job = sizing->job;
    struct division *division = sizing->division;
    int64_t per_gpu = options_count(job, JOB_CPUS_PER_GPU);
    if (per_gpu && job->values[JOB_CPUS_PER_TASK])
        options_fail(job, JOB_CPUS_PER_GPU, "cannot be given with --cpus-per-task");
    if (!per_gpu && !job->values[JOB_CPUS_PER_TASK])
        per_gpu = sizing->terms->cpus_per_gpu;
    add_per_gpu(sizing, RESOURCE_CPU, number_multiply(per_gpu, MILLICORES));
    struct amounts *lists[] = {&division->each_task, &division->each_node};
    int64_t cpus[] = {sizing->task_cpus, sizing->node_cpus};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        add_amount(
            sizing, lists[i], RESOURCE_CPU,
            number_max(number_multiply(cpus[i], MILLICORES) - amounts_get(lists[i], RESOURCE_CPU),
                       0));
}

static void read_threads(struct sizing *sizing)
{
    struct job_options *job = sizing->job;
    struct division *division = sizing->division;
    const char *hint = job->values[JOB_HINT];
    int64_t core_tasks = options_count(job, JOB_NTASKS_PER_CORE);
    division->threads = (uint32_t)options_count(job, JOB_THREADS_PER_CORE);
    if (division->threads > 1) {
        struct strings bound = {0};
        *LIST_PUSH(job->arena, &bound) =
            arena_format(job->arena, "%" PRIu32, division->threads - 1);
        rules_add(&sizing->role->rules, job->arena, REASON_CONSTRAINT, "threads-per-core",
                  label_filter(LABEL_THREADS, RELATION_GREATER, bound));
    }
    if (slurm_lists(hint, "nomultithread"))
        division->threads = 1;
    else if (hint && !slurm_lists(hint, "multithread"))
        options_leave_unchecked(job, JOB_HINT);
    if (core_tasks > 1)
        options_leave_unchecked(job, JOB_NTASKS_PER_CORE);
    division->own_cores = core_tasks == 1 || (sizing->terms->task_per_core && !core_tasks);
    division->grain = sizing->terms->whole_sockets ? LABEL_SOCKET_CORES : NULL;
}

static bool has_gres(const struct division *division)
{
    LIST_EACH(amount, &division->each_node)
        if (!text_equal(amount->name, RESOURCE_CPU) && !text_equal(amount->name, RESOURCE_MEMORY))
            return true;
    return has_gpus(division);
}

static void read_miscount(struct sizing *sizing)
{
    struct division *division = sizing->division;
    division->miscounts = sizing->terms->miscounts && has_gres(division) &&
                          division->memory_per_cpu > 0 && sizing->task_cpus > 1;
    if (division->miscounts && sizing->tasks == sizing->min_nodes && !sizing->node_tasks)
        sizing->node_tasks = 1;
}

/* The least that any node takes, with no regard to its threads or its size. */
static void set_least(struct sizing *sizing)
{
    const struct division *division = sizing->division;
    struct amounts *least = &sizing->role->resources;
    const struct amounts *lists[] = {&division->each_node, &division->each_task,
                                     &division->each_pooled};
    int64_t times[] = {1, number_max(division->node_tasks, 1), 1};
    int64_t cpu = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        LIST_EACH(amount, lists[i]) {
            int64_t value = number_multiply(amount->value, times[i]);
            if (text_equal(amount->name, RESOURCE_CPU))
                cpu = number_max(cpu, value);
            else
                add_amount(sizing, least, amount->name, value);
        }
    }
    add_amount(sizing, least, RESOURCE_CPU, cpu);
    add_amount(sizing, least, RESOURCE_MEMORY,
               number_multiply(cpu / MILLICORES, division->memory_per_cpu));
}

struct reason size_read(struct job_options *job, const struct size_terms *terms, struct role *role,
                        struct division *division)
{
    struct sizing sizing = {job, terms, role, division, .tasks = options_count(job, JOB_NTASKS)};
    sizing.node_tasks = options_count(job, JOB_NTASKS_PER_NODE);
    sizing.task_cpus = number_max(options_count(job, JOB_CPUS_PER_TASK), 1);
    sizing.node_cpus = options_count(job, JOB_MINCPUS);
    role->name = ROLE_NODE;
    role->one_per_node = true;
    role->division = division;
    /* Nodes to itself serve a job that would share them with its own user or class. */
    role->exclusive = job->values[JOB_EXCLUSIVE] || terms->whole_nodes;
    read_nodes(&sizing);
    read_named_nodes(&sizing);
    read_gres(&sizing);
    settle_counts(&sizing);
    if (job->error)
        return sizing.excess;
    if (job->values[JOB_OVERCOMMIT] && division->each_task.count == 0) {
        sizing.tasks = sizing.min_nodes;
        sizing.node_tasks = 1;
    }
    read_memory(&sizing);
    read_cpus(&sizing);
    read_threads(&sizing);
    read_miscount(&sizing);
    require_label(&sizing, "tmp", LABEL_TMP_MEGABYTES, options_size(job, JOB_TMP));
    role->count = role->min = (uint32_t)number_min(sizing.min_nodes, LIMIT_MEMBERS);
    division->max_nodes = (uint32_t)number_min(sizing.max_nodes, LIMIT_MEMBERS);
    division->tasks = (uint32_t)sizing.tasks;
    division->node_tasks = (uint32_t)sizing.node_tasks;
    set_least(&sizing);
    return sizing.excess;
}

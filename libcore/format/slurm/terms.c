/* The terms on which a site, a partition and a reservation take a job. */
#include "format/slurm/options.h"

#include <strings.h>

const struct refusal *job_denial(struct arena *arena, struct reason reason, const char *message)
{
    struct refusal refusal = refusal_of(arena, reason, message);
    return arena_copy(arena, &refusal, sizeof refusal);
}

static int64_t size_or_zero(const char *text)
{
    int64_t bytes;
    return slurm_size_parse(text, &bytes) ? bytes : 0;
}

/* A partition that sets either of the two replaces both of the configuration's. */
static void read_pair(const struct slurm_site *site, struct scontrol_entry *partition,
                      const char *const keys[2], int64_t *per_cpu, int64_t *per_node)
{
    *per_cpu = entry_size(partition, keys[0]);
    *per_node = entry_size(partition, keys[1]);
    if (*per_cpu || *per_node)
        return;
    *per_cpu = size_or_zero(site_setting(site, keys[0]));
    *per_node = size_or_zero(site_setting(site, keys[1]));
}

static const char *job_default(const struct slurm_site *site,
                               const struct scontrol_entry *partition, const char *name)
{
    return text_or(setting_in(entry_text(partition, "JobDefaults"), name, partition->arena),
                   setting_in(site_setting(site, "JobDefaults"), name, partition->arena));
}

static bool selects(const char *parameters, const char *word)
{
    return parameters && strcasestr(parameters, word);
}

/* A version that nothing tells is taken to be new. */
static bool is_older(const struct slurm_site *site, const char *release)
{
    const char *version = text_or(site_setting(site, "SLURM_VERSION"),
                                  labels_get(&site->parts[SITE_NODES], "Version"));
    return version && strverscmp(version, release) < 0;
}

struct size_terms terms_of_size(const struct slurm_site *site, struct scontrol_entry *partition)
{
    const char *usual = site_setting(site, "SelectTypeParameters");
    const char *own = text_or(entry_text(partition, "SelectTypeParameters"), usual);
    const char *enforced = site_setting(site, "EnforcePartLimits");
    bool linear = text_equal(site_setting(site, "SelectType"), "select/linear");
    struct size_terms terms = {
        .min_nodes = entry_count(partition, "MinNodes"),
        .max_nodes = entry_count(partition, "MaxNodes"),
        .strict_nodes = enforced && strcasecmp(enforced, "NO") != 0,
        .memory_per_gpu = size_or_zero(job_default(site, partition, "DefMemPerGPU")),
        .shares_memory = (own || linear) && !selects(own, "_MEMORY"),
        .whole_nodes = linear || entry_is(partition, "OverSubscribe", "EXCLUSIVE") ||
                       entry_is(partition, "ExclusiveUser", "YES") ||
                       entry_is(partition, "Exclusive", "NODE") ||
                       entry_is(partition, "Exclusive", "USER"),
        .whole_sockets = selects(own, "CR_SOCKET"),
        .task_per_core = selects(usual, "ONE_TASK_PER_CORE"),
        .miscounts = !linear && is_older(site, "23.02.5"),
    };
    if (!slurm_count_parse(job_default(site, partition, "DefCpuPerGPU"), &terms.cpus_per_gpu))
        terms.cpus_per_gpu = 0;
    read_pair(site, partition, (const char *const[]){"DefMemPerCPU", "DefMemPerNode"},
              &terms.memory_per_cpu, &terms.memory_per_node);
    read_pair(site, partition, (const char *const[]){"MaxMemPerCPU", "MaxMemPerNode"},
              &terms.max_memory_per_cpu, &terms.max_memory_per_node);
    /* With no default, a job gets the most that it may. */
    if (!terms.memory_per_cpu && !terms.memory_per_node) {
        terms.memory_per_cpu = terms.max_memory_per_cpu;
        terms.memory_per_node = terms.max_memory_per_node;
    }
    terms.all_memory = site_is_known(site) && !terms.memory_per_cpu && !terms.memory_per_node;
    return terms;
}

static bool restricts(const struct scontrol_entry *entry, const char *key)
{
    return entry_text(entry, key) && !entry_is(entry, key, "ALL");
}

static void doubt(const struct scontrol_entry *entry, const char *class, const char *key,
                  struct strings *unchecked)
{
    strings_add_once(unchecked, entry->arena,
                     arena_format(entry->arena, "%s: %s has %s=%.100s", class,
                                  entry->items[0].value, key, entry_text(entry, key)));
}

static const struct refusal *bar_access(const struct scontrol_entry *entry, const char *word,
                                        const char *key)
{
    return job_denial(entry->arena, (struct reason){.code = REASON_ACCESS, .key = key},
                      arena_format(entry->arena, "%s %s does not take it: %s=%.100s", word,
                                   entry->items[0].value, key,
                                   text_or(entry_text(entry, key), "")));
}

/* A list may name an account above the job's, and no listing tells a user's default. */
static const struct refusal *check_lists(const struct scontrol_entry *partition, const char *class,
                                         const char *value, const char *allow, const char *deny,
                                         struct strings *unchecked)
{
    bool is_qos = text_equal(class, "qos");
    if (restricts(partition, allow)) {
        bool listed = value && slurm_lists(entry_text(partition, allow), value);
        if (value && !listed && is_qos)
            return bar_access(partition, "partition", allow);
        if (!listed)
            doubt(partition, class, allow, unchecked);
    } else if (entry_text(partition, deny)) {
        if (value && slurm_lists(entry_text(partition, deny), value))
            return bar_access(partition, "partition", deny);
        if (!value || !is_qos)
            doubt(partition, class, deny, unchecked);
    }
    return NULL;
}

const struct refusal *terms_of_partition(const struct job_options *job, const char *user,
                                         struct scontrol_entry *partition,
                                         struct strings *unchecked)
{
    bool is_root = text_equal(user, "root");
    if (entry_is(partition, "State", "DRAIN") || entry_is(partition, "State", "INACTIVE"))
        return bar_access(partition, "partition", "State");
    if (entry_is(partition, "ReqResv", "YES") && !job->values[JOB_RESERVATION])
        return bar_access(partition, "partition", "ReqResv");
    if (entry_is(partition, "DisableRootJobs", "YES") && is_root)
        return bar_access(partition, "partition", "DisableRootJobs");
    if (entry_is(partition, "RootOnly", "YES") && !is_root) {
        if (user)
            return bar_access(partition, "partition", "RootOnly");
        doubt(partition, "user", "RootOnly", unchecked);
    }
    if (restricts(partition, "AllowGroups") && !is_root)
        doubt(partition, "user", "AllowGroups", unchecked);
    if (restricts(partition, "AllocNodes"))
        doubt(partition, "partition", "AllocNodes", unchecked);
    if (entry_count(partition, "MaxCPUsPerNode"))
        doubt(partition, "partition", "MaxCPUsPerNode", unchecked);
    if (entry_count(partition, "MaxCPUsPerSocket"))
        doubt(partition, "partition", "MaxCPUsPerSocket", unchecked);
    const struct refusal *refusal = check_lists(partition, "account", job->values[JOB_ACCOUNT],
                                                "AllowAccounts", "DenyAccounts", unchecked);
    return refusal ? refusal
                   : check_lists(partition, "qos", job->values[JOB_QOS], "AllowQos", "DenyQos",
                                 unchecked);
}

/* A list names either those who may use the reservation or, each after a -, those who may not. */
static bool admits(const char *list, const char *name, struct arena *arena)
{
    return *list == '-' ? !slurm_lists(list, arena_format(arena, "-%s", name))
                        : slurm_lists(list, name);
}

const struct refusal *terms_of_reservation(const struct job_options *job, const char *user,
                                           const struct scontrol_entry *reservation,
                                           struct strings *unchecked)
{
    const char *users = entry_text(reservation, "Users");
    const char *accounts = entry_text(reservation, "Accounts");
    const char *account = job->values[JOB_ACCOUNT];
    if (users && user && !admits(users, user, job->arena))
        return bar_access(reservation, "reservation", "Users");
    if (users && !user)
        doubt(reservation, "user", "Users", unchecked);
    if (accounts && !(account && admits(accounts, account, job->arena)))
        doubt(reservation, "account", "Accounts", unchecked);
    if (entry_text(reservation, "Groups"))
        doubt(reservation, "user", "Groups", unchecked);
    if (entry_has(reservation, "CoreIDs"))
        doubt(reservation, "reservation", "CoreIDs", unchecked);
    return NULL;
}

void terms_of_site(const struct job_options *job, const struct slurm_site *site,
                   struct strings *unchecked)
{
    static const struct label plug_ins[] = {
        {"JobSubmitPlugins", "plugin: JobSubmitPlugins may change or refuse it"},
        {"CliFilterPlugins", "plugin: CliFilterPlugins may change or refuse it"},
        {"MCSPlugin", "plugin: MCSPlugin may keep it off nodes that others use"},
    };
    const char *enforced = site_setting(site, "AccountingStorageEnforce");
    if (enforced)
        strings_add_once(unchecked, job->arena,
                         arena_format(job->arena,
                                      "qos: accounts and their limits are enforced (%.100s)",
                                      enforced));
    else if (job->values[JOB_QOS] && !site->known[SITE_CONFIG])
        strings_add_once(unchecked, job->arena,
                         "qos: no configuration tells whether it is enforced");
    for (size_t i = 0; i < COUNT_OF(plug_ins); i++)
        if (site_setting(site, plug_ins[i].key))
            strings_add_once(unchecked, job->arena, plug_ins[i].value);
    if (text_equal(site_setting(site, "TopologyPlugin"), "topology/block"))
        strings_add_once(unchecked, job->arena, "topology: jobs are kept within blocks");
}

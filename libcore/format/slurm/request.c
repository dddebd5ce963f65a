/* From a job's options to its request, in each of its partitions. */
#include "format/slurm/options.h"

#include <inttypes.h>
#include <strings.h>
#include <time.h>

enum { WAYS_MOST = 256, DAY = 86400 };

struct script_draft {
    struct job_options *job;
    const struct slurm_site *site;
    const struct sbatch_flags *flags;
    struct arena *arena;
    struct request common; /* what no partition changes */
    struct rule_sets rule_sets;
    struct selector known;
    struct requests ways;
    const struct refusal *denial; /* the first partition's that has one */
    struct request refused;       /* in that partition */
    bool denies_all;
};

struct partition_list {
    LIST_OF(struct scontrol_entry);
};

static void read_dependencies(struct script_draft *drafting)
{
    struct job_options *job = drafting->job;
    const char *text = job->values[JOB_DEPENDENCY];
    if (text && strpbrk(text, "?$")) {
        options_leave_unchecked(job, JOB_DEPENDENCY);
        return;
    }
    struct strings terms = slurm_split(text, ",", job->arena);
    LIST_EACH(term, &terms) {
        struct strings words = slurm_split(*term, ":", job->arena);
        if (words.count < 2 || strcasecmp(words.items[0], "afterok") != 0) {
            options_leave_unchecked(job, JOB_DEPENDENCY);
            continue;
        }
        for (uint32_t i = 1; i < words.count; i++) {
            if (strlen(words.items[i]) > LIMIT_NAME_BYTES)
                options_fail(job, JOB_DEPENDENCY, "over the limit of %d bytes in a name",
                             LIMIT_NAME_BYTES);
            site_add_job(drafting->site, words.items[i], &drafting->common.after, job->arena);
        }
    }
}

/* now, or now+90minutes with seconds as the default unit. */
static bool parse_offset(const char *text, int64_t *seconds)
{
    static const struct amount units[] = {{"seconds", 1},
                                          {"minutes", 60},
                                          {"hours", 3600},
                                          {"days", DAY},
                                          {"weeks", INT64_C(7) * DAY}};
    *seconds = 0;
    if (strncasecmp(text, "now", strlen("now")) != 0)
        return false;
    text += strlen("now");
    if (!*text)
        return true;
    size_t digits = strspn(text + 1, "0123456789");
    if (*text != '+' || digits == 0 || digits > 9)
        return false;
    const char *unit = text + 1 + digits;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strncasecmp(units[i].name, unit, strlen(unit)) == 0) {
            *seconds = strtoll(text + 1, NULL, 10) * units[i].value;
            return true;
        }
    }
    return false;
}

static void read_begin(struct script_draft *drafting)
{
    struct job_options *job = drafting->job;
    const char *text = job->values[JOB_BEGIN];
    int64_t time;
    if (job->values[JOB_HOLD])
        drafting->common.begin = TIME_NEVER;
    else if (text && parse_offset(text, &time))
        drafting->common.begin = time ? number_min(drafting->flags->now + time, LIMIT_SECONDS) : 0;
    else if (text && strchr(text, '-') && slurm_time_parse(text, &time))
        drafting->common.begin = time;
    else if (text)
        options_leave_unchecked(job, JOB_BEGIN);
}

/* sbatch --test-only looks at a reservation once, for a start at once. Maintenance it plans for. */
static void note_lenient_windows(struct script_draft *drafting)
{
    LIST_EACH(label, &drafting->site->parts[SITE_RESERVATIONS]) {
        struct scontrol_entry entry = entry_parse(label->value, label->key, drafting->arena);
        const char *flags = entry_text(&entry, "Flags");
        if (!slurm_lists(flags, "MAINT") && !slurm_lists(flags, "ALL_NODES") &&
            !slurm_lists(flags, "PART_NODES"))
            *LIST_PUSH(drafting->arena, &drafting->common.notes.judged_at_once) = label->key;
    }
}

/* Gives the partition that the reservation is for, or NULL. */
static const char *read_reservation(struct script_draft *drafting)
{
    struct job_options *job = drafting->job;
    struct request *request = &drafting->common;
    const char *name = job->values[JOB_RESERVATION];
    if (!name || !*name)
        return NULL;
    if (strchr(name, ',') ||
        (site_is_known(drafting->site) && !drafting->site->known[SITE_RESERVATIONS] &&
         !drafting->flags->window)) {
        options_leave_unchecked(job, JOB_RESERVATION);
        return NULL;
    }
    struct scontrol_entry entry = site_entry(drafting->site, SITE_RESERVATIONS, name, job->arena);
    request->window = name;
    request->outlasts_window = true;
    if (entry.count == 0)
        return NULL;
    request->notes.denial =
        terms_of_reservation(job, drafting->flags->user, &entry, &job->unchecked);
    /* One of licenses alone has no nodes, and so no window. */
    if (!entry_text(&entry, "Nodes")) {
        request->window = NULL;
        options_leave_unchecked(job, JOB_RESERVATION);
    }
    return entry_text(&entry, "PartitionName");
}

static const char *default_partition(const struct script_draft *drafting)
{
    LIST_EACH(label, &drafting->site->parts[SITE_PARTITIONS]) {
        struct scontrol_entry entry = entry_parse(label->value, label->key, drafting->arena);
        if (entry_is(&entry, "Default", "YES"))
            return label->key;
    }
    return NULL;
}

/* The highest tier first, and otherwise as they are named. Each `origin` is the name, or NULL. */
static struct partition_list find_partitions(struct script_draft *drafting,
                                             const char *of_reservation)
{
    struct arena *arena = drafting->arena;
    const char *text = text_or(drafting->job->values[JOB_PARTITION], of_reservation);
    struct strings names = slurm_split(text_or(text, default_partition(drafting)), ",", arena);
    struct partition_list partitions = {0};
    if (names.count > WAYS_MOST)
        options_fail(drafting->job, JOB_PARTITION, "over the limit of %d partitions", WAYS_MOST);
    for (uint32_t i = 0; i < names.count && i < WAYS_MOST; i++) {
        struct scontrol_entry entry =
            site_entry(drafting->site, SITE_PARTITIONS, names.items[i], arena);
        struct scontrol_entry *place = LIST_PUSH(arena, &partitions);
        for (; place > partitions.items &&
               entry_count(place - 1, "PriorityTier") < entry_count(&entry, "PriorityTier");
             place--)
            place[0] = place[-1];
        *place = entry;
    }
    if (partitions.count == 0)
        LIST_PUSH(arena, &partitions)->arena = arena;
    return partitions;
}

static const struct refusal *read_time(struct script_draft *drafting,
                                       struct scontrol_entry *partition, struct request *request)
{
    struct job_options *job = drafting->job;
    int64_t limit = entry_duration(partition, "MaxTime");
    int64_t least = options_duration(job, JOB_TIME_MIN);
    int64_t time = options_duration(job, JOB_TIME);
    if (drafting->flags->duration)
        time = drafting->flags->duration;
    if (least && time && least > time)
        options_fail(job, JOB_TIME_MIN, "longer than --time");
    if (limit && time > limit && least && least <= limit)
        time = limit;
    request->duration = time == TIME_NEVER ? 0 : time;
    request->duration_from = request->duration ? "--time" : NULL;
    if (!limit || time <= limit)
        return NULL;
    return job_denial(drafting->arena,
                      (struct reason){.code = REASON_DURATION,
                                      .key = "limits.duration",
                                      .limit = limit,
                                      .count = request->duration,
                                      .queue = partition->origin},
                      arena_format(drafting->arena,
                                   "its time is over the limit of %" PRId64 " s of partition %s",
                                   limit, partition->origin));
}

static const struct refusal *check_partition(struct script_draft *drafting,
                                             struct scontrol_entry *partition,
                                             struct request *request)
{
    struct arena *arena = drafting->arena;
    const char *name = partition->origin;
    if (partition->count > 0) {
        rules_add(&request->rules, arena, REASON_QUEUE, name, partition_filter(name, arena));
        if (entry_is(partition, "State", "DOWN"))
            request->begin = TIME_NEVER;
        return terms_of_partition(drafting->job, drafting->flags->user, partition,
                                  &request->unchecked);
    }
    if (drafting->site->known[SITE_PARTITIONS]) {
        drafting->denies_all = true;
        return job_denial(arena, (struct reason){.code = REASON_UNKNOWN_QUEUE, .key = name},
                          name ? arena_format(arena, "the cluster has no partition %.100s", name)
                               : "it names no partition, and the cluster has no default one");
    }
    if (site_is_known(drafting->site)) {
        if (name)
            rules_add(&request->rules, arena, REASON_QUEUE, name, partition_filter(name, arena));
        *LIST_PUSH(arena, &request->unchecked) = "partition: the snapshot has no partitions";
    }
    return NULL;
}

static const struct refusal *deny_excess(struct reason excess, const char *partition,
                                         struct arena *arena)
{
    if (!excess.code)
        return NULL;
    excess.queue = partition;
    return job_denial(arena, excess,
                      arena_format(arena, "it asks for %" PRId64 ", and %s is %" PRId64 "%s%s",
                                   excess.count, excess.key, excess.limit,
                                   partition ? " in partition " : "", text_or(partition, "")));
}

static void add_ways(struct script_draft *drafting, struct scontrol_entry *partition)
{
    struct arena *arena = drafting->arena;
    struct request request = drafting->common;
    struct role *role = ARENA_NEW(arena, struct role, 1);
    struct division *division = ARENA_NEW(arena, struct division, 1);
    struct size_terms terms = terms_of_size(drafting->site, partition);
    division->known = (struct selector){drafting->known.items, drafting->known.count, 0};
    request.queue = partition->origin;
    request.roles = (struct roles){role, 1, 1};
    const struct refusal *denials[] = {NULL, NULL, NULL};
    denials[0] = check_partition(drafting, partition, &request);
    denials[1] =
        deny_excess(size_read(drafting->job, &terms, role, division), request.queue, arena);
    denials[2] = read_time(drafting, partition, &request);
    for (size_t i = 0; i < COUNT_OF(denials); i++) {
        if (!denials[i])
            continue;
        if (!drafting->denial) {
            drafting->denial = denials[i];
            drafting->refused = request;
        }
        return;
    }
    LIST_EACH(set, &drafting->rule_sets) {
        if (drafting->ways.count == WAYS_MOST)
            break;
        struct request *way = LIST_PUSH(arena, &drafting->ways);
        *way = request;
        way->rules.capacity = way->unchecked.capacity = 0;
        LIST_EACH(rule, set)
            *LIST_PUSH(arena, &way->rules) = *rule;
    }
}

static void doubt_options(struct job_options *job)
{
    const char *distribution = job->values[JOB_DISTRIBUTION];
    if (distribution && (strstr(distribution, "arbitrary") || strstr(distribution, "plane")))
        options_leave_unchecked(job, JOB_DISTRIBUTION);
    if (job->values[JOB_GRES_FLAGS] && !slurm_lists(job->values[JOB_GRES_FLAGS], "disable-binding"))
        options_leave_unchecked(job, JOB_GRES_FLAGS);
    if (job->values[JOB_EXCLUSIVE] && *job->values[JOB_EXCLUSIVE] &&
        !slurm_lists("user,mcs,exclusive", job->values[JOB_EXCLUSIVE]))
        options_leave_unchecked(job, JOB_EXCLUSIVE);
}

struct request job_request_on(struct job_options *job, const struct slurm_site *site,
                              const struct sbatch_flags *flags)
{
    struct script_draft drafting = {job, site, flags, job->arena, .common.user = flags->user};
    drafting.rule_sets = constraint_read(job, &drafting.known);
    doubt_options(job);
    read_dependencies(&drafting);
    read_begin(&drafting);
    note_lenient_windows(&drafting);
    struct partition_list partitions = find_partitions(&drafting, read_reservation(&drafting));
    terms_of_site(job, site, &job->unchecked);
    LIST_EACH(partition, &partitions)
        add_ways(&drafting, partition);
    if (job->error)
        return (struct request){.notes.error = job->error};
    drafting.denies_all |= slurm_lists(site_setting(site, "EnforcePartLimits"), "ALL");
    if (drafting.denial && (drafting.denies_all || drafting.ways.count == 0)) {
        drafting.refused.notes.denial = drafting.denial;
        return drafting.refused;
    }
    LIST_EACH(way, &drafting.ways) {
        LIST_EACH(entry, &job->unchecked)
            strings_add_once(&way->unchecked, job->arena, *entry);
        if (way > drafting.ways.items)
            way[-1].notes.otherwise = way;
    }
    return drafting.ways.items[0];
}

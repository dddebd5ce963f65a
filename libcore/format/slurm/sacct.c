/* The log that sacct --parsable2 prints, as a trace. The header tells the columns and the
 * delimiter.
 *
 * A job is replayed with what it was given, since the log has that for certain: so many CPUs on so
 * many nodes, with its memory and its GPUs.
 */
#include "format/slurm/options.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#define ADVICE                                                                                     \
    "run sacct --parsable2 -o JobID,User,Partition,Submit,Start,End,Timelimit,State,AllocTRES"

enum { CHATTER_LINES = 50, HEADER_BYTES = 4096, COLUMNS_LEAST = 3 };
/* Slurm plans a job with no limit as one of a year. */
enum { UNLIMITED_SECONDS = 365 * 86400 };

/* Where users' own text may bring delimiters with it. */
static const char FREE_TEXT[] = "JobName,Comment,Constraints,SubmitLine,WorkDir,AdminComment,Extra";

static char *trimmed(char *text)
{
    text += strspn(text, " ");
    for (size_t end = strlen(text); end > 0 && text[end - 1] == ' ';)
        text[--end] = '\0';
    return text;
}

/* Cuts the line up. sacct quotes nothing, but a spreadsheet that has saved the log does. */
static struct strings split_cells(char *line, const char *delimiter, struct arena *arena)
{
    struct strings cells = {0};
    for (char *cell = line; cell;) {
        char *close = NULL;
        if (*cell == '"' && *delimiter != '|')
            for (close = strchr(cell + 1, '"'); close && close[1] == '"';)
                close = strchr(close + 2, '"');
        char *end = strstr(close ? close : cell, delimiter);
        if (close)
            *close = '\0';
        if (end)
            *end = '\0';
        *LIST_PUSH(arena, &cells) = trimmed(cell + (close != NULL));
        cell = end ? end + strlen(delimiter) : NULL;
    }
    return cells;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]))
        length++;
    return length;
}

/* Gives the delimiter, or NULL for a line that is no header. Aligned columns have a blank one. */
static const char *read_header(struct slice line, struct strings *titles, struct arena *arena)
{
    if (line.size > HEADER_BYTES)
        return NULL;
    char *text = trimmed(arena_substring(arena, line.data, line.size));
    const char *gap = text + (*text == '"');
    if (!isalpha((unsigned char)*gap))
        return NULL;
    gap += word_length(gap);
    gap += *gap == '"';
    size_t length = 0;
    while (gap[length] && gap[length] != '"' && !isalnum((unsigned char)gap[length]))
        length++;
    const char *delimiter = trimmed(arena_substring(arena, gap, length));
    *titles = *delimiter ? split_cells(text, delimiter, arena) : slurm_split(text, " ", arena);
    bool has_id = false;
    LIST_EACH(title, titles) {
        if ((*title)[word_length(*title)])
            return NULL;
        has_id |= slurm_lists("JobID,JobIDRaw", *title);
    }
    return has_id && titles->count >= COLUMNS_LEAST ? delimiter : NULL;
}

static bool is_row(struct slice line)
{
    size_t bars = 0;
    for (size_t i = 0; i < line.size; i++)
        bars += ((const char *)line.data)[i] == '|';
    return bars >= COLUMNS_LEAST && isdigit(*(const unsigned char *)line.data);
}

enum line_claim sacct_claims(struct slice line, long number, unsigned *memo)
{
    (void)memo;
    struct arena arena = {0};
    struct strings titles;
    bool claimed = read_header(line, &titles, &arena) || is_row(line);
    arena_free(&arena);
    return claimed ? CLAIM_YES : number < CHATTER_LINES ? CLAIM_NOT_YET : CLAIM_NO;
}

static bool has_any(const struct strings *titles, const char *wanted)
{
    LIST_EACH(title, titles)
        if (slurm_lists(wanted, *title))
            return true;
    return false;
}

static bool take_header(struct sacct_reading *reading, const struct strings *titles,
                        const char *delimiter, const char *origin, struct error *error)
{
    static const char *const needed[] = {
        "Submit,Eligible",
        "End,Elapsed,ElapsedRaw",
        "AllocTRES,ReqTRES,AllocCPUS,NCPUS,ReqCPUS",
    };
    if (!*delimiter)
        return fail_input(error, "%s: this is sacct's table, which cuts values short; " ADVICE,
                          origin);
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!has_any(titles, needed[i]))
            return fail_input(error, "%s: the log has none of the columns %s; " ADVICE, origin,
                              needed[i]);
    if (!has_any(titles, "Start,Elapsed,ElapsedRaw"))
        return fail_input(error, "%s: the log has End and no Start; " ADVICE, origin);
    reading->delimiter = arena_string(&reading->arena, delimiter);
    reading->titles = (struct strings){0};
    LIST_EACH(title, titles)
        *LIST_PUSH(&reading->arena, &reading->titles) = arena_string(&reading->arena, *title);
    return true;
}

/* A row's cells by their titles, as an entry has them. */
static void name_cells(const struct sacct_reading *reading, const struct strings *cells,
                       struct scontrol_entry *row)
{
    static const char *const known[] = {
        "JobID",        "JobIDRaw",  "User",     "Partition", "State",      "Submit",
        "Eligible",     "Start",     "End",      "Elapsed",   "ElapsedRaw", "Timelimit",
        "TimelimitRaw", "AllocTRES", "ReqTRES",  "AllocCPUS", "NCPUS",      "ReqCPUS",
        "AllocNodes",   "NNodes",    "ReqNodes", "ReqMem",
    };
    const struct strings *titles = &reading->titles;
    uint32_t first_free = titles->count;
    uint32_t last_free = 0;
    for (uint32_t i = 0; cells->count > titles->count && i < titles->count; i++) {
        if (slurm_lists(FREE_TEXT, titles->items[i])) {
            first_free = (uint32_t)number_min(first_free, i);
            last_free = i;
        }
    }
    bool sound = cells->count == titles->count || first_free < titles->count;
    for (uint32_t i = 0; sound && i < titles->count; i++) {
        for (size_t j = 0; j < COUNT_OF(known); j++) {
            if (tolower((unsigned char)*titles->items[i]) != tolower((unsigned char)*known[j]) ||
                strcasecmp(titles->items[i], known[j]) != 0)
                continue;
            sound = i < first_free || i > last_free;
            *LIST_PUSH(row->arena, row) = (struct label){
                known[j], cells->items[i < first_free ? i : i + cells->count - titles->count]};
        }
    }
    if (!sound)
        row->fault = arena_format(row->arena, "expected %" PRIu32 " fields, and found %" PRIu32,
                                  titles->count, cells->count);
}

/* TIME_NONE if it is unset. A spreadsheet puts a blank before the time of day. */
static int64_t time_of(struct scontrol_entry *row, const char *key)
{
    char *text = arena_string(row->arena, entry_text(row, key));
    int64_t time;
    if (text && strlen(text) > strlen("2026-01-01") && text[strlen("2026-01-01")] == ' ')
        text[strlen("2026-01-01")] = 'T';
    if (slurm_time_parse(text, &time))
        return time;
    entry_fail(row, key, "not a time such as 2026-01-01T08:00:00; unset SLURM_TIME_FORMAT");
    return TIME_NONE;
}

static int64_t seconds_of(struct scontrol_entry *row, const char *key, int64_t unit)
{
    int64_t seconds = number_multiply(entry_count(row, key), unit);
    if (seconds > LIMIT_SECONDS)
        entry_fail(row, key, "over the limit of seconds");
    return seconds;
}

/* TIME_NONE for a job that never started. Elapsed is right across a change of the clocks too. */
static int64_t runtime_of(struct scontrol_entry *row, int64_t start)
{
    int64_t end = time_of(row, "End");
    int64_t runtime = entry_text(row, "ElapsedRaw") ? seconds_of(row, "ElapsedRaw", 1)
                      : entry_text(row, "Elapsed")  ? entry_duration(row, "Elapsed")
                      : end != TIME_NONE            ? number_max(end - start, 0)
                                                    : TIME_NONE;
    const char *state = text_or(entry_text(row, "State"), "");
    bool waited_only = text_starts(state, "PENDING") || text_starts(state, "CANCELLED");
    if ((start == TIME_NONE && entry_has(row, "Start")) || (runtime == 0 && waited_only))
        return TIME_NONE;
    return runtime;
}

/* 0 where the job set none of its own. */
static int64_t limit_of(struct scontrol_entry *row)
{
    const char *key = entry_has(row, "Timelimit") ? "Timelimit" : "TimelimitRaw";
    if (slurm_lists("Partition_Limit,INVALID,UNLIMITED", text_or(entry_text(row, key), "INVALID")))
        return 0;
    return entry_has(row, "Timelimit") ? entry_duration(row, key) : seconds_of(row, key, 60);
}

static void read_times(struct scontrol_entry *row, struct trace_job *job)
{
    struct request *request = &job->request;
    int64_t start = time_of(row, "Start");
    /* The log does not tell what a job waited for until it was eligible. */
    int64_t submit = number_max(time_of(row, "Submit"), time_of(row, "Eligible"));
    int64_t runtime = runtime_of(row, start);
    job->dated = submit != TIME_NONE;
    job->incomplete |= runtime == TIME_NONE || submit == TIME_NONE;
    job->wait = start != TIME_NONE && job->dated ? number_max(start - submit, 0) : TIME_NONE;
    request->notes.submit = number_max(submit, 0);
    request->notes.runtime = number_max(runtime, 1);
    request->duration = limit_of(row);
    request->duration_from = "Timelimit";
    if (request->duration)
        return;
    /* Without an estimate nothing could backfill, so the run time stands in as a perfect one. */
    bool unlimited =
        entry_is(row, "Timelimit", "UNLIMITED") || entry_is(row, "TimelimitRaw", "UNLIMITED");
    job->open_ended = entry_has(row, "Timelimit") || entry_has(row, "TimelimitRaw");
    request->duration = number_max(request->notes.runtime, unlimited ? UNLIMITED_SECONDS : 0);
    request->duration_from = unlimited ? "Timelimit" : "Elapsed";
}

struct logged_size {
    int64_t cpus;
    int64_t nodes; /* 0 if the log does not tell */
    int64_t memory;
    struct amounts gres;
};

/* A type of GRES binds the job only if it asked for that type. */
static void read_tres(struct scontrol_entry *row, const char *key, bool with_types,
                      struct logged_size *given)
{
    struct strings parts = slurm_split(entry_text(row, key), ",", row->arena);
    struct amounts typed = {0};
    if (parts.count > LIMIT_RESOURCES)
        entry_fail(row, key, "over the limit of resources");
    for (uint32_t i = 0; i < parts.count && !row->fault; i++) {
        const char *part = parts.items[i];
        const char *value = strchr(part, '=');
        const char *name = arena_substring(row->arena, part, strcspn(part, "="));
        bool is_gres = text_starts(name, "gres/") && strlen(name) <= LIMIT_NAME_BYTES &&
                       !slurm_lists("gres/gpumem,gres/gpuutil", name);
        int64_t *number = text_equal(name, "cpu")    ? &given->cpus
                          : text_equal(name, "node") ? &given->nodes
                          : text_equal(name, "mem")  ? &given->memory
                                                     : NULL;
        bool read = value != NULL;
        if (read && is_gres)
            read = gres_add(part, strchr(name, ':') ? &typed : &given->gres, row->arena);
        else if (read && number)
            read = (number == &given->memory ? slurm_size_parse : slurm_count_parse)(value + 1,
                                                                                     number);
        if (!read)
            entry_fail(row, key, "not a list such as cpu=4,mem=8G,node=1");
    }
    LIST_EACH(amount, &typed)
        if (with_types || !strchr(amount->name, ':'))
            *amounts_slot(&given->gres, row->arena, amount->name) =
                number_max(amounts_get(&given->gres, amount->name), amount->value);
}

static int64_t first_count(struct scontrol_entry *row, const char *const keys[3])
{
    int64_t count = 0;
    for (size_t i = 0; i < 3 && count == 0; i++)
        count = entry_count(row, keys[i]);
    return count;
}

/* Older versions end it with c for each CPU, or n for each node. */
static int64_t asked_memory(struct scontrol_entry *row, const struct logged_size *given)
{
    char *text = arena_string(row->arena, entry_text(row, "ReqMem"));
    int64_t times = 1;
    int64_t bytes = 0;
    if (!text)
        return 0;
    char *last = text + strlen(text) - 1;
    if (strchr("cn?", *last)) {
        times = *last == 'c' ? given->cpus : number_max(given->nodes, 1);
        *last = '\0';
    }
    if (!slurm_size_parse(text, &bytes))
        entry_fail(row, "ReqMem", "not a size");
    return number_min(number_multiply(bytes, times), LIMIT_AMOUNT);
}

static struct logged_size size_of(struct scontrol_entry *row)
{
    struct logged_size given = {0};
    struct logged_size asked = {0};
    read_tres(row, "AllocTRES", false, &given);
    read_tres(row, "ReqTRES", true, &asked);
    if (!given.cpus)
        given.cpus = first_count(row, (const char *const[]){"AllocCPUS", "NCPUS", "ReqCPUS"});
    if (!given.nodes)
        given.nodes = first_count(row, (const char *const[]){"AllocNodes", "NNodes", "ReqNodes"});
    given.cpus = given.cpus ? given.cpus : asked.cpus;
    given.nodes = given.nodes ? given.nodes : asked.nodes;
    given.memory = given.memory ? given.memory : asked.memory;
    given.memory = given.memory ? given.memory : asked_memory(row, &given);
    LIST_EACH(amount, &asked.gres)
        if (!amounts_get(&given.gres, amount->name))
            *amounts_slot(&given.gres, row->arena, amount->name) = amount->value;
    if (given.cpus > LIMIT_MEMBERS)
        entry_fail(row, "its CPUs", "over the limit of members");
    given.nodes = number_min(given.nodes, given.cpus);
    return given;
}

static void add_share(struct amounts *amounts, const char *name, int64_t value, struct arena *arena)
{
    if (value > 0)
        *amounts_slot(amounts, arena, name) = value;
}

/* The log has only the totals, and nodes may differ in size. So the CPUs are dealt out afresh. */
static void divide(const struct logged_size *given, struct role *role, struct arena *arena)
{
    struct division *division = ARENA_NEW(arena, struct division, 1);
    int64_t gpus = amounts_get(&given->gres, RESOURCE_GPU);
    bool pools_gpus = gpus > role->min && gpus % role->min != 0 && gpus <= LIMIT_MEMBERS;
    division->tasks = (uint32_t)given->cpus;
    division->max_nodes = (uint32_t)given->nodes;
    division->memory_per_cpu = given->memory / given->cpus;
    division->pooled = pools_gpus ? (uint32_t)gpus : 0;
    add_share(&division->each_task, RESOURCE_CPU, MILLICORES, arena);
    add_share(&role->resources, RESOURCE_CPU, MILLICORES, arena);
    add_share(&role->resources, RESOURCE_MEMORY, division->memory_per_cpu, arena);
    LIST_EACH(amount, &given->gres) {
        bool pooled =
            pools_gpus && amount->value == gpus && text_starts(amount->name, RESOURCE_GPU);
        int64_t each = pooled ? 1 : amount->value / role->min;
        add_share(pooled ? &division->each_pooled : &division->each_node, amount->name, each,
                  arena);
        add_share(&role->resources, amount->name, each, arena);
    }
    role->division = division;
}

static void read_size(struct scontrol_entry *row, struct trace_job *job)
{
    struct arena *arena = row->arena;
    struct logged_size given = size_of(row);
    job->incomplete |= given.cpus == 0;
    if (given.cpus == 0 || row->fault)
        return;
    struct role *role = LIST_PUSH(arena, &job->request.roles);
    /* With no count of nodes, the CPUs may lie anywhere, and GPUs on as few nodes as one. */
    bool scattered = given.nodes == 0 && given.gres.count == 0;
    role->name = scattered ? "processor" : ROLE_NODE;
    role->count = role->min = (uint32_t)(scattered ? given.cpus : number_max(given.nodes, 1));
    role->one_per_node = given.nodes > 1;
    if (given.nodes > 1) {
        divide(&given, role, arena);
        return;
    }
    role->resources = given.gres;
    add_share(&role->resources, RESOURCE_CPU, given.cpus / role->min * MILLICORES, arena);
    add_share(&role->resources, RESOURCE_MEMORY, given.memory / role->min, arena);
}

static const char *name_in(struct scontrol_entry *row, const char *key)
{
    const char *name = entry_text(row, key);
    if (name && strlen(name) > LIMIT_NAME_BYTES - strlen("#4294967295"))
        entry_fail(row, key, "over the limit of bytes in a name");
    return name;
}

/* A job that was requeued has a row for each run. Logs of neighbouring months both have the runs
 * that span them: that gives NULL. */
static const char *name_of_run(struct sacct_reading *reading, const char *id,
                               const struct trace_job *job, struct arena *arena)
{
    uint64_t key = hash_string(id, 0);
    uint64_t run = hash_number(key + (uint64_t)job->request.notes.submit) + (uint64_t)job->wait;
    void **seen = map_slot(&reading->runs, &reading->arena, run);
    if (*seen)
        return NULL;
    *seen = reading;
    uint32_t *runs =
        slot_value(map_slot(&reading->ids, &reading->arena, key), &reading->arena, sizeof *runs);
    return ++*runs == 1 ? id : arena_format(arena, "%s#%" PRIu32, id, *runs);
}

/* False for a step, and for a run that has been read before. */
static bool read_job(struct sacct_reading *reading, struct scontrol_entry *row,
                     struct trace_job *job)
{
    struct request *request = &job->request;
    const char *id = text_or(name_in(row, "JobID"), name_in(row, "JobIDRaw"));
    if (id && strchr(id, '.'))
        return false;
    if (!id)
        entry_fail(row, "JobID", "missing");
    const char *partitions = name_in(row, "Partition");
    request->user = name_in(row, "User");
    if (partitions && *partitions != ',')
        request->queue = arena_substring(row->arena, partitions, strcspn(partitions, ","));
    read_times(row, job);
    read_size(row, job);
    job->whole_cluster = true;
    if (id && !row->fault)
        request->group = name_of_run(reading, id, job, row->arena);
    return row->fault || request->group;
}

static bool is_empty(const struct strings *cells)
{
    LIST_EACH(cell, cells)
        if (**cell)
            return false;
    return true;
}

enum trace_line sacct_read_line(struct sacct_reading *reading, struct slice line, const char *file,
                                long number, struct arena *arena, struct trace_job *job,
                                struct error *error)
{
    const char *origin = arena_format(arena, "%s:%ld", file, number);
    struct strings titles;
    const char *delimiter = read_header(line, &titles, arena);
    if (number == 1)
        reading->delimiter = NULL;
    if (delimiter)
        return take_header(reading, &titles, delimiter, origin, error) ? TRACE_NOTHING
                                                                       : TRACE_FAILED;
    if (!reading->delimiter && is_row(line)) {
        (void)fail_input(error, "%s: the log has no header; " ADVICE, origin);
        return TRACE_FAILED;
    }
    if (!reading->delimiter)
        return TRACE_NOTHING;
    char *text = arena_substring(arena, line.data, line.size);
    struct strings cells = split_cells(text, reading->delimiter, arena);
    if (is_empty(&cells) || text_starts(text, "sacct: "))
        return TRACE_NOTHING;
    struct scontrol_entry row = {.arena = arena, .origin = origin};
    name_cells(reading, &cells, &row);
    if (!row.fault && !read_job(reading, &row, job))
        return TRACE_NOTHING;
    if (row.fault)
        *job = (struct trace_job){.request.notes.error =
                                      arena_format(arena, "%s: %s", origin, row.fault),
                                  .wait = TIME_NONE};
    job->request.notes.origin = origin;
    return TRACE_JOB;
}

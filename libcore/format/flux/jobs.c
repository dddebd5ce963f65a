/* What `flux jobs --json` prints, as records. A group has the id that Flux shows. */
#include "format/flux/flux.h"

#include "format/flux/rset.h"
#include "format/native/native.h"

#include <inttypes.h>
#include <time.h>

enum { DEFAULT_COUNT = 1000, URGENCY_HOLD = 0, URGENCY_DEFAULT = 16, URGENCY_MOST = 31 };

/* An id begins with this, or with a plain f where the locale is not UTF-8. */
#define ID_PREFIX "\xc6\x92"

struct job_reading {
    struct fields fields;
    struct snapshot *snapshot;
    struct arena scratch;
    struct map names; /* by each way to write a job's id */
};

static bool is_job(const struct tree *object)
{
    return field_value(object, "id") && tree_is_string(field_value(object, "state")) &&
           (field_value(object, "t_submit") || field_value(object, "jobid"));
}

bool flux_knows_jobs(const struct document *document)
{
    const struct tree *jobs = field_value(document->value, "jobs");
    if (document->kind)
        return false;
    if (is_job(document->value))
        return true;
    if (!tree_is_array(jobs) || tree_keys(document->value) != 1)
        return false;
    return !document->member || is_job(tree_item(jobs, 0));
}

static const char *name_of(struct fields *fields, const struct tree *job)
{
    const char *name = native_name(fields, job, field_value(job, "jobid") ? "jobid" : "id");
    if (!name)
        field_fail(fields, job, "id", "is required");
    return name;
}

static const char *without_prefix(const char *id)
{
    return id + (text_starts(id, ID_PREFIX) ? strlen(ID_PREFIX) : *id == 'f');
}

static void note_name(struct job_reading *reading, const struct tree *job)
{
    const char *name = name_of(&reading->fields, field_object(&reading->fields, job, NULL));
    const char *number = field_text(&reading->fields, job, "id");
    if (name)
        *map_slot_string(&reading->names, &reading->scratch, without_prefix(name)) = (void *)name;
    if (name && number)
        *map_slot_string(&reading->names, &reading->scratch, number) = (void *)name;
}

/* 14:30 today, or Jan02-14:30, in $TZ, and with seconds unless they are 0. Or TIME_NEVER. */
static int64_t parse_begin(const char *text, int64_t now)
{
    enum { HALF_A_YEAR = 183 * 86400 };
    time_t today = (time_t)now;
    struct tm parts;
    tzset();
    if (!localtime_r(&today, &parts))
        return TIME_NEVER;
    parts.tm_sec = 0;
    const char *rest = strptime(text, strchr(text, '-') ? "%b%d-%H:%M" : "%H:%M", &parts);
    if (rest && *rest)
        rest = strptime(rest, ":%S", &parts);
    if (!rest || *rest)
        return TIME_NEVER;
    parts.tm_isdst = -1;
    struct tm next_year = parts;
    next_year.tm_year++;
    int64_t time = mktime(&parts);
    return time < now - HALF_A_YEAR ? mktime(&next_year) : time;
}

/* A job waits out of line until those that it names have ended. One that waits for a failure, or
 * for what the listing does not show, is held: the next listing tells the rest. */
static void read_dependency(struct job_reading *reading, const char *text, struct request *request)
{
    const char *value = strchr(text, '=');
    const char *job = value ? map_find_string(&reading->names, without_prefix(value + 1)) : NULL;
    int64_t begin = TIME_NEVER;
    if (job && (text_starts(text, "after-success=") || text_starts(text, "after-finish=") ||
                text_starts(text, "after-start="))) {
        strings_add_once(&request->after, reading->fields.arena, job);
        return;
    }
    if (text_starts(text, "begin@"))
        begin = parse_begin(text + strlen("begin@"), reading->snapshot->read_at);
    else if (text_starts(text, "begin-time=") && !duration_parse(value + 1, &begin))
        begin = TIME_NEVER;
    request->begin = number_max(request->begin, begin);
}

/* A job that asks for whole nodes shows no cores until it has them. */
static struct role *role_of(struct fields *fields, const struct tree *job)
{
    int64_t nodes = field_integer(fields, job, "nnodes", 0, LIMIT_MEMBERS, 0);
    int64_t cores = field_integer(fields, job, "ncores", 0, INT32_MAX, 0);
    int64_t tasks = field_integer(fields, job, "ntasks", 0, INT32_MAX, 0);
    int64_t slots = tasks > 0 && cores % tasks == 0 ? tasks : cores;
    int64_t count = nodes ? nodes : number_min(number_max(slots, 1), LIMIT_MEMBERS);
    struct role *role = ARENA_NEW(fields->arena, struct role, 1);
    *role = (struct role){
        .name = "task",
        .count = (uint32_t)count,
        .min = (uint32_t)count,
        .exclusive = nodes > 0 && cores == 0,
        .one_per_node = nodes > 0,
    };
    *amounts_slot(&role->resources, fields->arena, RESOURCE_CPU) =
        number_max((cores + count - 1) / count, 1) * MILLICORES;
    return role;
}

static void read_waiting(struct job_reading *reading, const struct tree *job,
                         struct seen_record *record)
{
    struct fields *fields = &reading->fields;
    struct strings dependencies = field_strings(fields, job, "dependencies");
    record->state = RECORD_WAITING;
    record->request.roles = (struct roles){role_of(fields, job), 1, 1};
    LIST_EACH(text, &dependencies)
        read_dependency(reading, *text, &record->request);
    if (field_integer(fields, job, "urgency", 0, URGENCY_MOST, URGENCY_DEFAULT) == URGENCY_HOLD)
        record->request.begin = TIME_NEVER;
}

static void read_running(struct fields *fields, const struct tree *job, struct seen_record *record)
{
    struct idset ranks = field_idset(fields, job, "ranks");
    struct strings hosts = {0};
    field_hostlist(fields, job, "nodelist", &hosts);
    uint64_t count = ranks.count ? idset_size(&ranks) : hosts.count;
    if (count == 0 || count > LIMIT_NODES)
        field_fail(fields, job, "ranks", "expected 1 to %d ranks of a job that runs", LIMIT_NODES);
    else if (hosts.count > 0 && hosts.count != count)
        field_fail(fields, job, "nodelist", "names %" PRIu32 " hosts for %" PRIu64 " ranks",
                   hosts.count, count);
    if (fields->failed)
        return;
    if (ranks.count == 0)
        idset_append(&ranks, fields->arena, 0, hosts.count - 1);
    LIST_EACH(range, &ranks) {
        for (uint64_t rank = range->first; rank <= range->last; rank++) {
            const char *host = hosts.count ? hosts.items[record->shares.count] : NULL;
            *LIST_PUSH(fields->arena, &record->shares) = (struct seen_share){
                .node = host, .ranked = true, .rank = (uint32_t)rank, .count = 1};
        }
    }
    record->cores = field_integer(fields, job, "ncores", 1, INT32_MAX, 0);
    if (record->cores == 0)
        field_fail(fields, job, "ncores", "is required of a job that runs");
    int64_t start = field_time(fields, job, "t_run");
    int64_t end = field_time(fields, job, "expiration");
    record->start = start > 0 ? start : TIME_NONE;
    /* The expiration has allowed for a new limit, and for the instance's own. */
    if (end > 0) {
        record->end = end;
        record->request.duration = 0;
    }
}

static void read_finished(struct fields *fields, const struct tree *job, struct seen_record *record)
{
    const char *result = field_text(fields, job, "result");
    int64_t start = field_time(fields, job, "t_run");
    int64_t end = field_time(fields, job, "t_inactive");
    record->state = RECORD_FINISHED;
    record->start = start > 0 ? start : TIME_NONE;
    record->end = end > 0 ? end : TIME_NEVER;
    record->outcome = !result                           ? OUTCOME_UNKNOWN
                      : text_equal(result, "COMPLETED") ? OUTCOME_COMPLETED
                      : text_equal(result, "CANCELED")  ? OUTCOME_CANCELLED
                                                        : OUTCOME_FAILED;
}

static void read_job(struct job_reading *reading, const struct tree *job)
{
    struct fields *fields = &reading->fields;
    const struct document *document = fields->document;
    const char *state = text_or(field_text(fields, job, "state"), "");
    int64_t urgency = field_integer(fields, job, "urgency", 0, URGENCY_MOST, URGENCY_DEFAULT);
    struct seen_record *record = LIST_PUSH(fields->arena, &reading->snapshot->records);
    *record = (struct seen_record){
        .origin = arena_format(fields->arena, "%s:%ld", document->file, document->line),
        .request = {.group = name_of(fields, job),
                    .user = native_name(fields, job,
                                        field_value(job, "username") ? "username" : "userid"),
                    .queue = native_name(fields, job, "queue"),
                    .priority = field_integer(fields, job, "priority", 0, UINT32_MAX, urgency),
                    .duration = field_duration(fields, job, "duration", 0)},
        .start = TIME_NONE,
        .end = TIME_NEVER,
        .submitted = number_max(field_time(fields, job, "t_submit"), 0),
        .from_scheduler = true,
    };
    record->request.duration_from = record->request.duration ? "duration" : NULL;
    /* One that was cancelled while it waited is cleaned up too, and has no nodes. */
    bool cleans_up = text_equal(state, "CLEANUP");
    if (text_equal(state, "RUN") || (cleans_up && field_value(job, "ranks")))
        read_running(fields, job, record);
    else if (cleans_up || text_equal(state, "INACTIVE"))
        read_finished(fields, job, record);
    else if (text_equal(state, "NEW") || text_equal(state, "DEPEND") ||
             text_equal(state, "PRIORITY") || text_equal(state, "SCHED"))
        read_waiting(reading, job, record);
    else
        field_fail(fields, job, "state",
                   "expected DEPEND, PRIORITY, SCHED, RUN, CLEANUP or INACTIVE");
}

/* Jobs that wait are listed first, so a listing that stops early lacks some that run. */
static void read_listing(struct job_reading *reading, const struct tree *jobs)
{
    struct snapshot *snapshot = reading->snapshot;
    VALUE_EACH(job, jobs)
        note_name(reading, job);
    VALUE_EACH(job, jobs)
        if (!reading->fields.failed)
            read_job(reading, job);
    snapshot->lists_jobs = true;
    if (tree_length(jobs) == DEFAULT_COUNT && !reading->fields.failed &&
        snapshot->records.items[snapshot->records.count - 1].state != RECORD_FINISHED)
        snapshot->capped_jobs = arena_format(
            &snapshot->arena,
            "%s: %d jobs, which is where flux jobs stops; list with --count=0, and pass --whole",
            reading->fields.document->file, DEFAULT_COUNT);
}

/* The `jobs` of one job are those of an instance inside it, and take nothing more. */
bool flux_add_jobs(void *state, const struct document *document, struct error *error)
{
    struct snapshot *snapshot = state;
    struct job_reading reading = {{document, &snapshot->arena, error, false}, .snapshot = snapshot};
    if (is_job(document->value))
        read_job(&reading, document->value);
    else
        read_listing(&reading, field_value(document->value, "jobs"));
    arena_free(&reading.scratch);
    return !reading.fields.failed;
}

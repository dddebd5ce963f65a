/* The Standard Workload Format, version 2.2, to requests.
 *
 * A processor is one member with one core, since a trace does not say how processors lay on nodes.
 * Any field may be -1, for "not known".
 */
#include "format/native/native.h"

#include <ctype.h>
#include <inttypes.h>

enum field {
    JOB,
    SUBMIT,
    WAIT,
    RUN_TIME,
    PROCESSORS,
    CPU_TIME,
    MEMORY,
    ASKED_PROCESSORS,
    ASKED_TIME,
    ASKED_MEMORY,
    STATUS,
    USER,
    GROUP,
    EXECUTABLE,
    QUEUE,
    PARTITION,
    PRECEDING_JOB,
    THINK_TIME,
    FIELD_COUNT,
};

enum { UNKNOWN = -1, FIRST_PARTIAL_STATUS = 2, LAST_PARTIAL_STATUS = 4, CANCELLED_STATUS = 5 };

static const char *const field_names[FIELD_COUNT] = {
    "job number",
    "submit time",
    "wait time",
    "run time",
    "allocated processors",
    "CPU time",
    "used memory",
    "requested processors",
    "requested time",
    "requested memory",
    "status",
    "user",
    "group",
    "executable",
    "queue",
    "partition",
    "preceding job",
    "think time",
};

struct cursor {
    const unsigned char *at;
    const unsigned char *end;
};

static struct cursor cursor_over(struct slice bytes)
{
    return (struct cursor){bytes.data, (const unsigned char *)bytes.data + bytes.size};
}

/* False at the end. */
static bool skip_space(struct cursor *cursor)
{
    while (cursor->at < cursor->end && isspace(*cursor->at))
        cursor->at++;
    return cursor->at < cursor->end;
}

static bool take(struct cursor *cursor, unsigned char sign)
{
    bool found = cursor->at < cursor->end && *cursor->at == sign;
    cursor->at += found;
    return found;
}

static bool at_digit(const struct cursor *cursor)
{
    return cursor->at < cursor->end && isdigit(*cursor->at);
}

/* A fraction rounds up, anything negative is UNKNOWN, and what is too large is INT64_MAX. */
static bool take_number(struct cursor *cursor, int64_t *number)
{
    bool negative = take(cursor, '-');
    if (!at_digit(cursor))
        return false;
    int64_t whole = 0;
    while (at_digit(cursor))
        whole = number_add(number_multiply(whole, 10), *cursor->at++ - '0');
    bool fraction = false;
    if (take(cursor, '.'))
        while (at_digit(cursor))
            fraction |= *cursor->at++ != '0';
    whole = number_add(whole, fraction);
    *number = negative && whole ? UNKNOWN : whole;
    return cursor->at == cursor->end || isspace(*cursor->at) || *cursor->at == ';';
}

bool swf_knows(struct slice start)
{
    struct cursor cursor = cursor_over(start);
    if (skip_space(&cursor) && *cursor.at == ';')
        return true;
    int64_t number;
    return take_number(&cursor, &number) && skip_space(&cursor) && take_number(&cursor, &number);
}

/* Both give the fault, or NULL. */
static const char *read_fields(struct cursor *cursor, int64_t *fields, struct arena *arena)
{
    int count = 0;
    for (; skip_space(cursor) && *cursor->at != ';'; count++) {
        if (count == FIELD_COUNT)
            return arena_format(arena, "expected %d fields, and found more", FIELD_COUNT);
        if (!take_number(cursor, &fields[count]))
            return arena_format(arena, "%s: expected a number", field_names[count]);
    }
    if (count < FIELD_COUNT)
        return arena_format(arena, "expected %d fields, and found %d", FIELD_COUNT, count);
    return NULL;
}

static const char *check_fields(const int64_t *fields, struct arena *arena)
{
    for (int i = 0; i < FIELD_COUNT; i++) {
        int64_t most = i == PROCESSORS || i == ASKED_PROCESSORS ? LIMIT_MEMBERS : LIMIT_SECONDS;
        if (fields[i] > most && i != CPU_TIME && i != MEMORY && i != WAIT)
            return arena_format(arena, "%s: over the limit of %" PRId64, field_names[i], most);
    }
    return NULL;
}

static const char *name_of(struct arena *arena, const char *prefix, int64_t number)
{
    return number == UNKNOWN ? NULL : arena_format(arena, "%s-%" PRId64, prefix, number);
}

static void make_request(const int64_t *fields, struct arena *arena, struct request *request)
{
    request->group = name_of(arena, "job", fields[JOB]);
    request->user = name_of(arena, "user", fields[USER]);
    request->notes.submit = number_max(fields[SUBMIT], 0);
    request->notes.runtime = fields[RUN_TIME] == UNKNOWN ? 0 : number_max(fields[RUN_TIME], 1);
    /* Without an estimate nothing could backfill, so the run time stands in as a perfect one. */
    bool estimated = fields[ASKED_TIME] > 0;
    request->duration = estimated ? fields[ASKED_TIME] : request->notes.runtime;
    if (request->duration)
        request->duration_from = field_names[estimated ? ASKED_TIME : RUN_TIME];
    if (fields[PRECEDING_JOB] > 0)
        *LIST_PUSH(arena, &request->after) = name_of(arena, "job", fields[PRECEDING_JOB]);

    struct role *role = LIST_PUSH(arena, &request->roles);
    int64_t processors =
        fields[ASKED_PROCESSORS] > 0 ? fields[ASKED_PROCESSORS] : fields[PROCESSORS];
    role->name = "processor";
    role->count = (uint32_t)number_max(processors, 0);
    role->min = role->count;
    *amounts_slot(&role->resources, arena, RESOURCE_CPU) = 1000;
    if (fields[ASKED_MEMORY] > 0)
        *amounts_slot(&role->resources, arena, RESOURCE_MEMORY) = fields[ASKED_MEMORY] * 1024;
}

static void name_queues(const int64_t *fields, struct arena *arena, struct trace_job *job)
{
    if (fields[PARTITION] != UNKNOWN) {
        *LIST_PUSH(arena, &job->queues) = name_of(arena, "partition", fields[PARTITION]);
        *LIST_PUSH(arena, &job->queues) = arena_format(arena, "%" PRId64, fields[PARTITION]);
    }
    if (fields[QUEUE] != UNKNOWN)
        *LIST_PUSH(arena, &job->queues) = name_of(arena, "queue", fields[QUEUE]);
}

enum trace_line swf_read_line(struct slice line, const char *file, long number, struct arena *arena,
                              struct trace_job *job)
{
    struct request *request = &job->request;
    job->wait = TIME_NONE;
    struct cursor cursor = cursor_over(line);
    if (!skip_space(&cursor) || *cursor.at == ';')
        return TRACE_NOTHING;
    int64_t fields[FIELD_COUNT] = {0};
    const char *fault = read_fields(&cursor, fields, arena);
    if (!fault)
        fault = check_fields(fields, arena);
    request->notes.origin = arena_format(arena, "%s:%ld", file, number);
    if (fault) {
        request->notes.error = arena_format(arena, "%s: %s", request->notes.origin, fault);
        return TRACE_JOB;
    }
    /* A job that ran in parts has a line for each, beside the one that sums them up. */
    if (fields[STATUS] >= FIRST_PARTIAL_STATUS && fields[STATUS] <= LAST_PARTIAL_STATUS)
        return TRACE_NOTHING;
    make_request(fields, arena, request);
    bool never_started = fields[RUN_TIME] == UNKNOWN && fields[STATUS] == CANCELLED_STATUS;
    bool known = request->roles.items[0].count > 0 && request->duration > 0 && !never_started;
    name_queues(fields, arena, job);
    job->incomplete = !known;
    if (fields[WAIT] != UNKNOWN && fields[WAIT] <= LIMIT_SECONDS)
        job->wait = fields[WAIT];
    return TRACE_JOB;
}

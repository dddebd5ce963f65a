/* Reading a workload into a script. */
#include "lab/sim/script.h"

#include <stdlib.h>

enum { STRAYS_NAMED = 10 };

static struct job *add_job(struct script *script, const struct request *request)
{
    struct arena *arena = &script->arena;
    const struct request_notes *notes = &request->notes;
    const struct request only_name = {.group = request->group};
    script->encoding.size = 0;
    codec_encode(&schema_request, notes->error ? &only_name : request, &script->encoding);
    struct job *job = ARENA_NEW(arena, struct job, 1);
    *job = (struct job){
        .order = script->jobs.count,
        .name = arena_string(arena, request->group),
        .origin = arena_string(arena, notes->origin),
        .error = arena_string(arena, notes->error),
        .related = !notes->error && (request->parent || request->after.count > 0),
        .request = {arena_copy(arena, script->encoding.data, script->encoding.size),
                    script->encoding.size},
        .submit = notes->submit,
        .runtime = notes->runtime,
        .recorded_wait = TIME_NONE,
        .gates = 1,
    };
    *LIST_PUSH(arena, &script->jobs) = job;
    LIST_EACH(warning, &notes->warnings)
        script->report->warning(script->report->context, *warning);
    return job;
}

struct request job_request(const struct job *job, struct arena *arena)
{
    struct request request;
    (void)codec_decode(&schema_request, job->request, arena, &request);
    request.notes = (struct request_notes){.origin = job->origin, .error = job->error};
    return request;
}

static void take_requests(struct script *script)
{
    LIST_EACH(request, &script->intake.requests)
        (void)add_job(script, request);
    script->intake.requests = (struct requests){0};
}

static bool take_batch(struct intake *intake, struct error *error)
{
    (void)error;
    take_requests(intake->context);
    arena_reset(&intake->arena);
    return true;
}

/* The first of the names that is configured. With no queues at all, a name is only recorded. */
static const char *choose_queue(struct script *script, const struct strings *names)
{
    const struct config *config = script->config;
    LIST_EACH(name, names)
        if (config->queues.count == 0 || config_queue(config, *name))
            return *name;
    void **warned = map_slot_string(&script->strays, &script->arena, names->items[0]);
    if (!*warned && script->strays.count <= STRAYS_NAMED)
        script->report->warning(
            script->report->context,
            arena_format(&script->arena,
                         "the configuration has no queue %s; its jobs go to the default queue",
                         names->items[0]));
    *warned = script;
    return NULL;
}

static void take_traced(void *context, struct trace_job *traced)
{
    struct script *script = context;
    if (!intake_waits(&script->intake) && script->intake.requests.count > 0)
        (void)take_batch(&script->intake, NULL);
    if (traced->queues.count > 0)
        traced->request.queue = choose_queue(script, &traced->queues);
    const struct config *config = script->config;
    struct request *request = &traced->request;
    int64_t limit = config_duration_limit(
        config, config_queue(config, text_or(request->queue, config->default_queue)));
    if (traced->open_ended && limit) {
        request->duration = limit;
        request->duration_from = "limits.duration";
    }
    struct job *job = add_job(script, request);
    job->traced = script->traced = true;
    job->dated = traced->dated;
    job->incomplete = traced->incomplete;
    job->recorded_wait = traced->wait;
    script->whole_cluster |= traced->whole_cluster;
}

bool script_read(struct script *script, const struct strings *files, struct error *error)
{
    struct trace_reading traces = {.take = take_traced, .context = script};
    script->intake.ready = take_batch;
    script->intake.context = script;
    script->intake.lines = traces_begin(&traces);
    bool read = intake_read(&script->intake, files, error);
    script->intake.lines = NULL;
    traces_end(&traces);
    return read;
}

/* A workload's own namespace is tried first, as admit_submit() does. */
static struct job *find_relative(struct script *script, const struct map *names,
                                 const struct request *request, const char *name)
{
    struct job *job = NULL;
    if (request->workloads.count > 0 && !strchr(name, '/'))
        job = map_find_string(names, arena_format(&script->scratch, "%s/%s",
                                                  request->workloads.items[0].namespace, name));
    return job ? job : map_find_string(names, name);
}

static void hold_back(struct script *script, struct job *job, struct job_link **list)
{
    struct job_link *link = ARENA_NEW(&script->arena, struct job_link, 1);
    *link = (struct job_link){job, *list};
    *list = link;
    job->gates++;
}

/* A name that the script lacks is left to admit_submit(), which may know it from the snapshot. */
static void link_job(struct script *script, const struct map *names, struct job *job)
{
    struct request request = job_request(job, &script->scratch);
    struct job *parent =
        request.parent ? find_relative(script, names, &request, request.parent) : NULL;
    if (parent && parent != job) {
        job->parent = parent;
        parent->open_children++;
        hold_back(script, job, &parent->children);
    }
    LIST_EACH(name, &request.after) {
        struct job *dependency = find_relative(script, names, &request, *name);
        if (dependency && dependency != job)
            hold_back(script, job, &dependency->dependants);
    }
    arena_reset(&script->scratch);
}

/* A name that is used again means the nearest job above that has it, or else the first below. */
static void link_families(struct script *script)
{
    struct arena arena = {0};
    struct map names = {0};
    for (uint32_t i = script->jobs.count; i-- > 0;)
        if (script->jobs.items[i]->name)
            *map_slot_string(&names, &arena, script->jobs.items[i]->name) = script->jobs.items[i];
    LIST_EACH(job, &script->jobs) {
        if ((*job)->related)
            link_job(script, &names, *job);
        if ((*job)->name)
            *map_slot_string(&names, &arena, (*job)->name) = *job;
    }
    arena_free(&arena);
}

static int arrival_order(const void *a, const void *b)
{
    const struct job *first = *(const struct job *const *)a;
    const struct job *second = *(const struct job *const *)b;
    return first->submit != second->submit ? NUMBER_ORDER(first->submit, second->submit)
                                           : NUMBER_ORDER(first->order, second->order);
}

/* The first job that can be replayed comes at the start of the run. */
static void count_from_first_date(struct script *script)
{
    int64_t first = TIME_NEVER;
    LIST_EACH(job, &script->jobs)
        if ((*job)->dated && !(*job)->incomplete)
            first = number_min(first, (*job)->submit);
    LIST_EACH(job, &script->jobs)
        if ((*job)->dated)
            (*job)->submit = number_max((*job)->submit - first, 0);
}

bool script_finish(struct script *script, const struct fact_source *facts, struct error *error)
{
    if (intake_waits(&script->intake))
        intake_finish(&script->intake, facts);
    take_requests(script);
    arena_free(&script->intake.arena);
    if (script->jobs.count == 0)
        return fail_input(error, "the input holds no request");

    if (script->traced)
        count_from_first_date(script);
    bool related = false;
    bool sorted = true;
    for (uint32_t i = 0; i < script->jobs.count; i++) {
        related |= script->jobs.items[i]->related;
        sorted &= i == 0 || script->jobs.items[i - 1]->submit <= script->jobs.items[i]->submit;
    }
    if (related)
        link_families(script);
    if (!sorted)
        qsort((void *)script->jobs.items, script->jobs.count, sizeof *script->jobs.items,
              arrival_order);
    return true;
}

void script_rewind(struct script *script)
{
    bool first = !script->unplayed;
    if (first)
        script->unplayed = ARENA_NEW(&script->arena, struct job, script->jobs.count);
    for (uint32_t i = 0; i < script->jobs.count; i++) {
        if (first)
            script->unplayed[i] = *script->jobs.items[i];
        else
            *script->jobs.items[i] = script->unplayed[i];
    }
}

void script_free(struct script *script)
{
    arena_free(&script->intake.arena);
    arena_free(&script->scratch);
    arena_free(&script->arena);
    buffer_free(&script->encoding);
}

/* A synthetic job as a native request, a Job, an AppWrapper or a jobspec. */
#include "lab/gen/job.h"

#include <inttypes.h>

/* A quoted number, after a prefix that needs no escapes. */
static void write_numbered(struct buffer *out, const char *key, const char *prefix, int64_t number)
{
    jsonout_key(out, key);
    buffer_byte(out, '"');
    buffer_string(out, prefix);
    buffer_integer(out, number);
    buffer_byte(out, '"');
}

/* A jobspec asks for no memory, since R describes none. */
static int64_t memory_of(const struct jobs_plan *plan, const struct job_size *size)
{
    if (plan->format == JOBS_JOBSPEC)
        return 0;
    return number_min(number_multiply(plan->memory, size->cores), LIMIT_AMOUNT);
}

static void write_memory(struct buffer *out, int64_t bytes)
{
    static const char *const suffixes[] = {"", "Ki", "Mi", "Gi"};
    int power = 0;
    for (; power < 3 && bytes % 1024 == 0; power++)
        bytes /= 1024;
    jsonout_key(out, "memory");
    buffer_format(out, "\"%" PRId64 "%s\"", bytes, suffixes[power]);
}

static void write_amounts(struct buffer *out, const char *key, const struct jobs_plan *plan,
                          const struct job_size *size)
{
    int64_t memory = memory_of(plan, size);
    jsonout_open(out, key, '{');
    jsonout_integer(out, "cpu", size->cores);
    if (memory)
        write_memory(out, memory);
    if (size->gpus)
        jsonout_integer(out, "nvidia.com/gpu", size->gpus);
    jsonout_close(out, '}');
}

static void write_tolerations(struct buffer *out, const struct strings *keys)
{
    if (keys->count == 0)
        return;
    jsonout_open(out, "tolerations", '[');
    LIST_EACH(key, keys) {
        jsonout_open(out, NULL, '{');
        jsonout_string(out, "key", *key);
        jsonout_string(out, "operator", "Exists");
        jsonout_close(out, '}');
    }
    jsonout_close(out, ']');
}

static void write_roles(struct buffer *out, const struct jobs_plan *plan,
                        const struct job_size *size)
{
    jsonout_key(out, "roles");
    buffer_string(out, "[{\"name\":\"worker\"");
    jsonout_integer(out, "count", size->members);
    write_amounts(out, "resources", plan, size);
    write_tolerations(out, &plan->tolerated);
    buffer_string(out, "}]");
}

static void write_children(struct buffer *out, const char *key, const struct jobs_plan *plan,
                           const struct job_size *size)
{
    jsonout_open(out, key, '{');
    write_roles(out, plan, size);
    jsonout_close(out, '}');
}

static void write_awaited(struct buffer *out, const char *key, const struct made_job *job)
{
    jsonout_open(out, key, '[');
    for (int64_t number = job->first_awaited; number < job->number; number++)
        write_numbered(out, NULL, "job-", number);
    jsonout_close(out, ']');
}

/* What a native request and a jobspec's `attributes.user` write alike. */
static void write_attributes(struct buffer *out, const struct jobs_plan *plan,
                             const struct made_job *job)
{
    write_numbered(out, "group", "job-", job->number);
    write_numbered(out, "user", "user-", job->user);
    jsonout_integer(out, "submit", job->submit);
    jsonout_integer(out, "runtime", job->runtime);
    if (job->parent)
        write_numbered(out, "parent", "job-", job->parent);
    if (job->first_awaited)
        write_awaited(out, "after", job);
    if (job->child)
        write_children(out, "children", plan, job->child);
}

static void write_native(struct buffer *out, const struct jobs_plan *plan,
                         const struct made_job *job)
{
    write_attributes(out, plan, job);
    if (job->duration)
        jsonout_integer(out, "duration", job->duration);
    write_roles(out, plan, &job->size);
}

static void write_jobspec(struct buffer *out, const struct jobs_plan *plan,
                          const struct made_job *job)
{
    buffer_format(out,
                  "\"version\":1,\"resources\":[{\"type\":\"slot\",\"count\":%" PRId64
                  ",\"label\":\"worker\",\"with\":[{\"type\":\"core\",\"count\":%" PRId64 "}",
                  job->size.members, job->size.cores);
    if (job->size.gpus)
        buffer_format(out, ",{\"type\":\"gpu\",\"count\":%" PRId64 "}", job->size.gpus);
    buffer_format(out,
                  "]}],\"tasks\":[{\"command\":[\"sleep\",\"%" PRId64 "\"],\"slot\":\"worker\","
                  "\"count\":{\"per_slot\":1}}],\"attributes\":{\"system\":{\"duration\":%" PRId64
                  "},\"user\":{",
                  job->runtime, job->duration);
    write_attributes(out, plan, job);
    buffer_string(out, "}}");
}

/* An annotation's value is a string, so JSON goes into it as text. */
static void write_annotations(struct buffer *out, const struct jobs_plan *plan,
                              const struct made_job *job)
{
    struct buffer json = {0};
    jsonout_open(out, "annotations", '{');
    write_numbered(out, "resmatch/user", "user-", job->user);
    write_numbered(out, "resmatch/submit", "", job->submit);
    write_numbered(out, "resmatch/runtime", "", job->runtime);
    if (job->parent)
        write_numbered(out, "resmatch/parent", "job-", job->parent);
    if (job->first_awaited) {
        write_awaited(&json, NULL, job);
        jsonout_string(out, "resmatch/after", buffer_text(&json));
    } else if (job->child) {
        write_children(&json, NULL, plan, job->child);
        jsonout_string(out, "resmatch/children", buffer_text(&json));
    }
    jsonout_close(out, '}');
    buffer_free(&json);
}

static void write_heading(struct buffer *out, const char *version, const char *kind,
                          const struct jobs_plan *plan, const struct made_job *job, bool annotated)
{
    jsonout_string(out, "apiVersion", version);
    jsonout_string(out, "kind", kind);
    jsonout_open(out, "metadata", '{');
    write_numbered(out, "name", "job-", job->number);
    if (annotated)
        write_annotations(out, plan, job);
    jsonout_close(out, '}');
}

static void write_job_spec(struct buffer *out, const struct jobs_plan *plan,
                           const struct made_job *job)
{
    jsonout_open(out, "spec", '{');
    jsonout_integer(out, "parallelism", job->size.members);
    jsonout_integer(out, "completions", job->size.members);
    if (job->duration)
        jsonout_integer(out, "activeDeadlineSeconds", job->duration);
    buffer_string(out, ",\"template\":{\"spec\":{\"restartPolicy\":\"Never\"");
    write_tolerations(out, &plan->tolerated);
    buffer_format(out,
                  ",\"containers\":[{\"name\":\"worker\",\"image\":\"busybox\","
                  "\"command\":[\"sleep\",\"%" PRId64 "\"],\"resources\":{",
                  job->runtime);
    /* Kubernetes wants a limit beside a request for GPUs. */
    write_amounts(out, "requests", plan, &job->size);
    write_amounts(out, "limits", plan, &job->size);
    buffer_string(out, "}}]}}}");
}

static void write_job(struct buffer *out, const struct jobs_plan *plan, const struct made_job *job)
{
    write_heading(out, "batch/v1", "Job", plan, job, true);
    write_job_spec(out, plan, job);
}

static void write_appwrapper(struct buffer *out, const struct jobs_plan *plan,
                             const struct made_job *job)
{
    write_heading(out, "workload.codeflare.dev/v1beta2", "AppWrapper", plan, job, true);
    buffer_format(out,
                  ",\"spec\":{\"components\":[{\"podSets\":[{\"replicas\":%" PRId64
                  ",\"path\":\"template.spec.template\"}],\"template\":{",
                  job->size.members);
    write_heading(out, "batch/v1", "Job", plan, job, false);
    write_job_spec(out, plan, job);
    buffer_string(out, "}}]}");
}

void generate_write_job(struct buffer *out, const struct jobs_plan *plan,
                        const struct made_job *job)
{
    static void (*const writers[])(struct buffer *, const struct jobs_plan *,
                                   const struct made_job *) = {
        [JOBS_NATIVE] = write_native,
        [JOBS_JOB] = write_job,
        [JOBS_APPWRAPPER] = write_appwrapper,
        [JOBS_JOBSPEC] = write_jobspec,
    };
    buffer_byte(out, '{');
    writers[plan->format](out, plan, job);
    buffer_string(out, "}\n");
}

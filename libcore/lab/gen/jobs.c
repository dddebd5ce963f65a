/* Synthetic workloads: Poisson arrivals of single jobs, gangs and families. */
#include "lab/gen/job.h"

enum { FAMILY_LEAST = 3 }; /* a manager, a worker and the job that gathers */
#define MICROSECONDS INT64_C(1000000)

struct job_generator {
    const struct jobs_plan *plan;
    const struct sink *sink;
    struct random random;
    int64_t written;
};

static const struct job_size one_core = {.members = 1, .cores = 1};

static int64_t draw(struct job_generator *workload, const struct distribution *distribution,
                    int64_t most)
{
    return number_min(distribution_draw(distribution, &workload->random), most);
}

/* Everything is drawn whether it is used or not, so that one share leaves the rest as it was. */
static struct job_size draw_size(struct job_generator *workload)
{
    const struct jobs_plan *plan = workload->plan;
    struct job_size size;
    size.members = draw(workload, &plan->gang_size, LIMIT_MEMBERS);
    size.cores = draw(workload, &plan->cores, LIMIT_UNITS);
    size.gpus = draw(workload, &plan->gpus, LIMIT_UNITS);
    if (!random_chance(&workload->random, plan->gang_share))
        size.members = 1;
    if (!random_chance(&workload->random, plan->gpu_share))
        size.gpus = 0;
    return size;
}

static void draw_times(struct job_generator *workload, struct made_job *job)
{
    job->runtime = draw(workload, &workload->plan->runtime, LIMIT_SECONDS);
    int64_t percent = draw(workload, &workload->plan->estimate, LIMIT_MEMBERS);
    job->duration = number_min((job->runtime * percent + 99) / 100, LIMIT_SECONDS);
}

static bool emit(struct job_generator *workload, struct made_job *job, struct error *error)
{
    job->number = ++workload->written;
    generate_write_job(workload->sink->out, workload->plan, job);
    return sink_drain(workload->sink, error);
}

/* The manager prepares for its run time, then submits workers of the drawn size and one job to
 * gather their results. It cannot know how long they will wait, so it has no limit. */
static bool emit_family(struct job_generator *workload, const struct made_job *drawn,
                        int64_t workers, struct error *error)
{
    struct made_job manager = *drawn;
    manager.size = one_core;
    manager.duration = 0;
    manager.child = workload->plan->undeclared ? NULL : &drawn->size;
    if (!emit(workload, &manager, error))
        return false;
    struct made_job child = *drawn;
    child.parent = manager.number;
    child.submit = number_min(manager.submit + manager.runtime, LIMIT_SECONDS);
    for (int64_t i = 0; i < workers; i++) {
        draw_times(workload, &child);
        if (!emit(workload, &child, error))
            return false;
    }
    draw_times(workload, &child);
    child.size = one_core;
    child.first_awaited = manager.number + 1;
    return emit(workload, &child, error);
}

static bool emit_arrival(struct job_generator *workload, int64_t submit, struct error *error)
{
    const struct jobs_plan *plan = workload->plan;
    struct made_job job = {.submit = submit};
    job.user = random_between(&workload->random, 1, plan->users);
    job.size = draw_size(workload);
    draw_times(workload, &job);
    int64_t left = plan->count - workload->written;
    if (!random_chance(&workload->random, plan->family_share) || left < FAMILY_LEAST)
        return emit(workload, &job, error);
    return emit_family(workload, &job, draw(workload, &plan->children, left - 2), error);
}

bool ops_generate_jobs(const struct jobs_plan *plan, const struct sink *sink, struct error *error)
{
    if (plan->format == JOBS_JOBSPEC && plan->tolerated.count > 0)
        return fail_input(error, "a jobspec has no place for tolerations");
    struct job_generator workload = {plan, sink, random_stream(plan->seed, 0), 0};
    struct random arrivals = random_stream(plan->seed, 1);
    int64_t clock = 0;
    while (workload.written < plan->count) {
        if (!emit_arrival(&workload, number_min(clock / MICROSECONDS, LIMIT_SECONDS), error))
            return false;
        if (plan->rate)
            clock =
                number_add(clock, random_exponential(&arrivals, 1000 * MICROSECONDS / plan->rate));
    }
    return true;
}

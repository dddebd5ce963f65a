/* Traces of every format, as jobs one by one. */
#include "format/format.h"

static bool take_swf(void *context, struct slice line, const char *file, long number,
                     struct error *error)
{
    (void)error;
    struct trace_reading *reading = context;
    struct trace_job job = {0};
    if (swf_read_line(line, file, number, &reading->scratch, &job) == TRACE_JOB)
        reading->take(reading->context, &job);
    arena_reset(&reading->scratch);
    return true;
}

static bool take_sacct(void *context, struct slice line, const char *file, long number,
                       struct error *error)
{
    struct trace_reading *reading = context;
    struct trace_job job = {0};
    enum trace_line kind =
        sacct_read_line(&reading->log, line, file, number, &reading->scratch, &job, error);
    if (kind == TRACE_JOB)
        reading->take(reading->context, &job);
    arena_reset(&reading->scratch);
    return kind != TRACE_FAILED;
}

const struct input_lines *traces_begin(struct trace_reading *reading)
{
    reading->lines[0] =
        (struct input_lines){swf_knows, take_swf, reading, .next = reading->lines + 1};
    reading->lines[1] =
        (struct input_lines){.line = take_sacct, .context = reading, .claims_line = sacct_claims};
    return reading->lines;
}

void traces_end(struct trace_reading *reading)
{
    arena_free(&reading->scratch);
    arena_free(&reading->log.arena);
}

struct cluster_words cluster_words_of(struct capabilities can, const struct fact_source *facts,
                                      struct arena *arena)
{
    if (slurm_is_cluster(facts, arena))
        return (struct cluster_words){"CPU", "partition", "job"};
    return (struct cluster_words){"core", "queue", can.runs_pods ? "pod" : "job"};
}

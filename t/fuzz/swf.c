/* Lines of a trace, in SWF and as sacct prints them: each job that is read can be stored. */
#include "format/format.h"
#include "stored.h"

static void take(void *context, struct trace_job *job)
{
    (void)context;
    if (!job->request.notes.error && !job->incomplete)
        require_storable(&schema_request, &job->request);
}

static void read_lines(const struct input_lines *lines, const char *text, size_t size)
{
    struct error error;
    for (long number = 1; size > 0; number++) {
        const char *end = memchr(text, '\n', size);
        struct slice line = {text, end ? (size_t)(end - text) : size};
        if (lines->claims)
            lines->claims(line);
        else
            lines->claims_line(line, number, &(unsigned){0});
        if (!lines->line(lines->context, line, "in", number, &error))
            return;
        text += line.size + (end != NULL);
        size -= line.size + (end != NULL);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct trace_reading reading = {.take = take};
    for (const struct input_lines *lines = traces_begin(&reading); lines; lines = lines->next)
        read_lines(lines, (const char *)data, size);
    traces_end(&reading);
    return 0;
}

/* Lines of a trace: each job that is read can be stored. */
#include "format/native/native.h"
#include "stored.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct request request = {0};
    struct slice line = {data, size};
    swf_knows(line);
    if (swf_read_line(line, "in", 1, &arena, &request) == SWF_JOB && !request.notes.error)
        require_storable(&schema_request, &request);
    arena_free(&arena);
    return 0;
}

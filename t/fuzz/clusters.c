/* The readers of clusters and records, from a file as rm-load has it: what they accept can be
 * stored. */
#include "format/format.h"
#include "stored.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct snapshot snapshot = {0};
    struct error error = {0};
    int file = memfd_create("cluster", 0);
    REQUIRE(write(file, data, size) == (ssize_t)size);
    const char *path = arena_format(&snapshot.arena, "/dev/fd/%d", file);
    if (snapshot_read(&(struct strings){.items = &path, .count = 1}, &snapshot, &error)) {
        LIST_EACH(node, &snapshot.nodes)
            require_storable(&schema_node, node);
        LIST_EACH(node, &snapshot.configured)
            require_storable(&schema_node, node);
        LIST_EACH(record, &snapshot.records)
            require_storable(&schema_request, &record->request);
        LIST_EACH(seen, &snapshot.pods)
            require_storable(&schema_pod, &(*seen)->pod);
        LIST_EACH(fact, &snapshot.facts)
            require_storable(&schema_fact, fact);
    } else {
        REQUIRE(error.kind == ERROR_INPUT);
    }
    close(file);
    arena_free(&snapshot.arena);
    return 0;
}

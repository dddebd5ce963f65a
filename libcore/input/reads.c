#include "input/reads.h"

struct reads *reads_watched;

void reads_add(struct reads *reads, const struct tree *value, enum read_mark mark)
{
    void **slot = map_slot(&reads->marks, reads->arena, (uintptr_t)value);
    *(unsigned *)slot_value(slot, reads->arena, sizeof(unsigned)) |= mark;
}

unsigned reads_of(const struct reads *reads, const struct tree *value)
{
    const unsigned *marks = map_find(&reads->marks, (uintptr_t)value);
    return marks ? *marks : 0;
}

/* Which values of a document its readers have asked for.
 *
 * Between reads_watch(&reads) and reads_watch(NULL), every value that fields.h or trees.h hands out
 * is noted. What is taken with the functions of values.h is not, so a reader of workloads keeps to
 * those two.
 */
#ifndef INPUT_READS_H
#define INPUT_READS_H

#include "input/documents.h"

/* Bits. */
enum read_mark {
    READ_VALUE = 1,
    READ_TEXT = 2,   /* as it is spelled, though it may be a number */
    READ_KEY = 4,    /* only that it is there */
    READ_SPARED = 8, /* the reader found that it changes nothing */
};

/* A zeroed one but for `arena` is empty. */
struct reads {
    struct arena *arena;
    struct map marks;
};

extern struct reads *reads_watched;

static inline void reads_watch(struct reads *reads)
{
    reads_watched = reads;
}

void reads_add(struct reads *reads, const struct tree *value, enum read_mark mark);
unsigned reads_of(const struct reads *reads, const struct tree *value);

/* `value` may be NULL. */
static inline void reads_note(const struct tree *value, enum read_mark mark)
{
    if (reads_watched && value)
        reads_add(reads_watched, value, mark);
}

#endif

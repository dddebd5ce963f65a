/* The symbolic links of an archive. What one points at is read under its own name, if it is there.
 * If it is not, the archive lacks a file that its maker meant it to have. */
#ifndef INPUT_PACKED_LINKS_H
#define INPUT_PACKED_LINKS_H

#include "input/reading.h"

/* Starts zeroed. Free its arena afterwards. */
struct links {
    struct arena arena;
    struct map targets;    /* by the name of each entry: where it points, or "" */
    struct strings wanted; /* the links that are named as files to read */
};

/* For each entry. `target` is NULL unless it is a symbolic link. */
void links_add(struct links *links, const struct input_file *archive, const char *name,
               const char *target);
/* Fails if a wanted link leads to no entry. */
bool links_check(struct links *links, struct input_file *archive);

#endif

/* The file that a transaction replaces, which may be damaged in any way, or be no state at all.
 *
 * Its write lock is held until the new file has its name, so nothing is
 * committed to it after it was last read. The writers that waited then find
 * that it has been replaced. A file too damaged to be locked takes no commits.
 */
#ifndef STORE_REPLACED_H
#define STORE_REPLACED_H

#include "store/file.h"

/* Opens the file, if there is one, and waits for its write lock. file_close() lets it go. */
void replaced_hold(struct state_file *file);
/* Calls `visit` with each whole value of the key that is anywhere in the file's bytes. */
void replaced_search(struct state_file *file, enum table table, struct slice key,
                     void (*visit)(void *context, struct slice value), void *context);

#endif

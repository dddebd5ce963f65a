/* Reading what rm-load and rm-reconcile are given, before any transaction begins. */
#ifndef FORMAT_SNAPSHOT_H
#define FORMAT_SNAPSHOT_H

#include "base/map.h"
#include "model/snapshot.h"

/* Reads clusters and records of every format into a zeroed snapshot; stdin if there are no files.
 * Input that holds neither is an error. Free the snapshot's arena whatever the result. */
bool snapshot_read(const struct strings *files, struct snapshot *snapshot, struct error *error);

/* Reads a native configuration or the JSON of `flux config get`. A file with no document in it is
 * the default configuration. */
bool snapshot_read_config(const char *file, struct arena *arena, struct config *config,
                          struct error *error);

/* Adds the group names of a file, one a line, to a set. `modified` is the mtime of a regular file,
 * else TIME_NONE. */
bool snapshot_read_live(const char *file, struct arena *arena, struct map *names, int64_t *modified,
                        struct error *error);

#endif

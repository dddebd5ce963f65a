/* What rm-match and rm-grpcheck share: the flags that shape requests, and the way to the engine. */
#ifndef CLI_REQUESTS_H
#define CLI_REQUESTS_H

#include "cli/program.h"

/* The target of REQUEST_FLAGS, and of each command's own. */
struct request_options {
    struct admit_options admit;
    struct load_options cluster; /* if it has files, they stand in for the state */
    const char *claims;          /* the files that binding writes, or NULL */
    const char *allocations;
    const char *events;
};

extern struct request_options request_options;
extern const struct flag REQUEST_FLAGS[];
/* As conditions. */
#define REQUEST_FLAG_NAMES                                                                         \
    "together match-policy assume strict namespace group user queue priority parent duration "     \
    "startup kinds"

bool requests_match(struct cli *cli, struct error *error);
bool requests_check(struct cli *cli, struct error *error);

/* For --cluster: puts a state in memory in the place of the file's, from a snapshot or a state's
 * dump, and holds --max-age against it. `doubt` is that of ops_load_for_check(). */
bool requests_load_cluster(struct cli *cli, const struct load_options *cluster, const char **doubt,
                           struct error *error);

/* Fails if more than one of them would read stdin. */
bool requests_check_stdin(const struct load_options *cluster, const struct strings *requests,
                          struct error *error);

#endif

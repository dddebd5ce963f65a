/* resmatch's own formats to the model: requests, the configuration and its printed records; also
 * selectors, and traces in the Standard Workload Format (SWF).
 *
 * Ask native_knows_*() of a document, and then call native_read_*(). For a trace, ask swf_knows(),
 * and then call swf_read_line() for each line.
 */
#ifndef FORMAT_NATIVE_NATIVE_H
#define FORMAT_NATIVE_NATIVE_H

#include "format/values.h"

/* A record of a running group: one that waits or was refused holds nothing now. */
bool native_knows_record(const struct document *document);
bool native_knows_request(const struct document *document);

/* Each reads into the arena of `fields`, and reports through it. */
void native_read_request(struct fields *fields, const struct tree *object, struct request *request);
/* The value of `children` and those nested in it, which manifests and jobspecs carry too.
 * With `strict`, a level's unknown key is a fault. */
const struct request *native_read_children(struct fields *fields, const struct tree *object,
                                           bool strict);
/* Whether the document has a key that only the native form has. */
bool native_knows_config(const struct document *document);
void native_read_config(struct fields *fields, const struct tree *object, struct config *config);
/* Reads all but the record's R, which is in Flux's format. */
void native_read_record(struct fields *fields, const struct tree *object,
                        struct seen_record *record);

/* A group's, user's, queue's or role's name: neither empty nor over the limit. NULL if missing. */
const char *native_name(struct fields *fields, const struct tree *parent, const char *key);
/* A string or a list of them. */
struct strings native_strings(struct fields *fields, const struct tree *parent, const char *key);
/* The `resources` of a role. */
struct amounts native_amounts(struct fields *fields, const struct tree *role);
/* An element of an array that must be an object; NULL, with the fault reported, if it is not. */
const struct tree *native_element(struct fields *fields, const struct tree *parent, const char *key,
                                  size_t index);

/* A hostlist, and a label selector as kubectl takes it. The error gives the cause alone.
 * Hosts are added to those that `filter`, zeroed at first, has. */
bool native_parse_hosts(const char *text, struct arena *arena, struct filter *filter,
                        struct error *error);
bool native_parse_selector(const char *text, struct arena *arena, struct filter *filter,
                           struct error *error);

/* Whether a file that starts with these bytes is a trace: a `;` comment, or a row of numbers. */
bool swf_knows(struct slice start);

/* Reads one line into a zeroed job in `arena`. It never fails. */
enum trace_line swf_read_line(struct slice line, const char *file, long number, struct arena *arena,
                              struct trace_job *job);

/* A window of `rm-list windows`, or a `reserved` record with no id. `state` is the snapshot. */
bool native_knows_window(const struct document *document);
bool native_add_window(void *state, const struct document *document, struct error *error);

#endif

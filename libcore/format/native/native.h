/* resmatch's own formats to the model: requests, the configuration, and its printed records. */
#ifndef FORMAT_NATIVE_NATIVE_H
#define FORMAT_NATIVE_NATIVE_H

#include "input/fields.h"
#include "model/snapshot.h"

/* It has `group`, and `R`, `placement` or a status. */
bool native_knows_record(const struct document *document);
/* Only such a record is to be read: one that waits or was refused holds nothing now. */
bool native_record_runs(const json_t *object);

/* Each reads into the arena of `fields`, and reports through it. */
void native_read_request(struct fields *fields, const json_t *object, struct request *request);
/* The value of `children`, which manifests and jobspecs carry in the native form too. */
const struct request *native_read_children(struct fields *fields, const json_t *object);
/* Whether it has a key that only the native form has. */
bool native_knows_config(const struct document *document);
void native_read_config(struct fields *fields, const json_t *object, struct config *config);
/* All but its R, which is flux/'s to read. */
void native_read_record(struct fields *fields, const json_t *object, struct seen_record *record);

/* A hostlist, and a label selector as kubectl takes it. The error gives the cause alone.
 * Hosts are added to those that `filter`, zeroed at first, has. */
bool native_parse_hosts(const char *text, struct arena *arena, struct filter *filter,
                        struct error *error);
bool native_parse_selector(const char *text, struct arena *arena, struct filter *filter,
                           struct error *error);

#endif

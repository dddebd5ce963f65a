/* Answers, groups and events as JSON. Each function adds members to the object open in `out`. */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

#include "cli/status.h"

/* Why the request is invalid. */
const char *answer_error(const struct answer *answer);

void record_answer(struct buffer *out, struct ledger *ledger, const struct answer *answer,
                   int64_t now, struct arena *scratch);
/* `branch` is its place in a tree, or NULL. */
void record_group(struct buffer *out, struct ledger *ledger, const struct group *group,
                  const struct tree_place *branch, int64_t now, struct arena *scratch);
void record_event(struct buffer *out, const struct event *event);
/* `placement`, `R` on a Flux cluster, and `roles`: enough to adopt the group again. */
void placement_write(struct buffer *out, struct ledger *ledger, const struct group *group,
                     struct arena *scratch);
void record_workloads(struct buffer *out, const struct workload_refs *workloads);
/* `message` and `reasons`, where it has them. */
void record_refusal(struct buffer *out, const struct refusal *refusal);

void record_stranded(struct buffer *out, const struct stranded_pods *pods);
void record_explain(struct buffer *out, const struct misses *misses);

/* One member each. A NULL text, an empty list, a count of 0 and a false flag are left out, an
 * unknown or endless time is null, and cpu is in cores. */
void record_text(struct buffer *out, const char *key, const char *text);
void record_texts(struct buffer *out, const char *key, const struct strings *texts);
/* For a message that may quote a file name, which can be any bytes. */
void record_diagnostic(struct buffer *out, const char *key, const char *text);
void record_time(struct buffer *out, const char *key, int64_t time);
void record_count(struct buffer *out, const char *key, int64_t count);
void record_flag(struct buffer *out, const char *key, bool flag);
void record_amounts(struct buffer *out, const char *key, const struct amounts *amounts);

#endif

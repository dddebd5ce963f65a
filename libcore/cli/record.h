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
void record_texts(struct buffer *out, const char *key, const struct strings *texts);
/* For a message that may quote a file name, which can be any bytes. */
void record_diagnostic(struct buffer *out, const char *key, const char *text);
void record_amounts(struct buffer *out, const char *key, const struct amounts *amounts);

JSONOUT_INLINE void record_text(struct buffer *out, const char *key, const char *text)
{
    if (text)
        jsonout_string(out, key, text);
}

JSONOUT_INLINE void record_time(struct buffer *out, const char *key, int64_t time)
{
    if (time == TIME_NONE || time == TIME_NEVER)
        jsonout_string(out, key, NULL);
    else
        jsonout_integer(out, key, time);
}

JSONOUT_INLINE void record_count(struct buffer *out, const char *key, int64_t count)
{
    if (count != 0)
        jsonout_integer(out, key, count);
}

JSONOUT_INLINE void record_flag(struct buffer *out, const char *key, bool flag)
{
    if (flag)
        jsonout_bool(out, key, true);
}

#endif

/* Why a request does not run. */
#ifndef MODEL_REFUSAL_H
#define MODEL_REFUSAL_H

#include "base/base.h"

/* Each reason: its code in a record and, if it rules out nodes, the words that follow "3 nodes",
 * without a key and before one. */
#define REASONS(ROW)                                                                               \
    ROW(INSUFFICIENT, "insufficient", "short of resources", "short of ")                           \
    ROW(TOO_SMALL, "too-small", "too small", "too small in ")                                      \
    ROW(TAINT, "taint", "tainted", "tainted ")                                                     \
    ROW(SELECTOR, "selector", "outside the selector", "outside the selector on ")                  \
    ROW(NODE_AFFINITY, "node-affinity", "outside the node affinity",                               \
        "outside the node affinity on ")                                                           \
    ROW(VOLUME, "volume", "out of a volume's reach", "ruled out by volume ")                       \
    ROW(DEVICE, "device", "short of devices", "short of devices for ")                             \
    ROW(CONSTRAINT, "constraint", "outside the constraint", "outside the constraint on ")          \
    ROW(QUEUE, "queue", "outside the queue", "outside queue ")                                     \
    ROW(CORDONED, "cordoned", "cordoned", NULL)                                                    \
    ROW(UNREADY, "unready", "not ready", NULL)                                                     \
    ROW(DRAINED, "drained", "drained", NULL)                                                       \
    ROW(EXCLUDED, "excluded", "excluded", NULL)                                                    \
    ROW(EXCLUSIVE, "exclusive", "held exclusively", NULL)                                          \
    ROW(OCCUPIED, "occupied", "not vacant", "already taken by ")                                   \
    ROW(RESERVED, "reserved", "reserved", NULL)                                                    \
    ROW(WINDOW, "window", "set aside", "set aside for ")                                           \
    ROW(OUTSIDE_WINDOW, "outside-window", "outside the window", "outside window ")                 \
    ROW(HOST_PORT, "host-port", "with a host port in use", "already using host port ")             \
    ROW(POD_AFFINITY, "pod-affinity", "ruled out by pod affinity",                                 \
        "ruled out by pod affinity on ")                                                           \
    ROW(POD_ANTI_AFFINITY, "pod-anti-affinity", "ruled out by pod anti-affinity",                  \
        "ruled out by pod anti-affinity on ")                                                      \
    ROW(SPREAD, "spread", "ruled out by topology spread", "ruled out by topology spread on ")      \
    ROW(TOPOLOGY, "topology", "outside the domain", "not in a large enough domain of ")            \
    ROW(PACKING, "packing", "with room for some members but not for all", NULL)                    \
    ROW(SHAPE, "shape", "without the shape", "without room for a ")                                \
    ROW(NO_NODES, "no-nodes", NULL, NULL)                                                          \
    ROW(LIMIT, "limit", NULL, NULL)                                                                \
    ROW(QUOTA, "quota", NULL, NULL)                                                                \
    ROW(ADMISSION, "admission", NULL, NULL)                                                        \
    ROW(MANAGERS, "managers", NULL, NULL)                                                          \
    ROW(ROLLOUT, "rollout", NULL, NULL)                                                            \
    ROW(STRANDED, "stranded", NULL, NULL)                                                          \
    ROW(QUEUED, "queued", NULL, NULL)                                                              \
    ROW(AFTER, "after", NULL, NULL)                                                                \
    ROW(BEGIN, "begin", NULL, NULL)                                                                \
    ROW(HELD, "held", NULL, NULL)                                                                  \
    ROW(EXPIRATION, "expiration", NULL, NULL)                                                      \
    ROW(UNKNOWN_WINDOW, "unknown-window", NULL, NULL)                                              \
    ROW(INCOMPLETE, "incomplete", NULL, NULL)                                                      \
    ROW(UNCHECKED, "unchecked", NULL, NULL)                                                        \
    ROW(UNREADABLE, "unreadable", NULL, NULL)                                                      \
    ROW(CONFLICT, "conflict", NULL, NULL)                                                          \
    ROW(TOGETHER, "together", NULL, NULL)                                                          \
    ROW(ACCESS, "access", NULL, NULL)                                                              \
    ROW(DURATION, "duration", NULL, NULL)                                                          \
    ROW(JOB_SIZE, "job-size", NULL, NULL)                                                          \
    ROW(UNKNOWN_QUEUE, "unknown-queue", NULL, NULL)                                                \
    ROW(UNKNOWN_PARENT, "unknown-parent", NULL, NULL)                                              \
    ROW(UNKNOWN_DEPENDENCY, "unknown-dependency", NULL, NULL)                                      \
    ROW(DEPENDENCY, "dependency", NULL, NULL)                                                      \
    ROW(CYCLE, "cycle", NULL, NULL)                                                                \
    ROW(CHILD_TOO_LARGE, "child-too-large", NULL, NULL)

#define REASON_VALUE(value, ...) REASON_##value,
enum reason_code { REASON_NONE, REASONS(REASON_VALUE) REASON_COUNT };

/* The `code` of a record, and back. An unknown name is REASON_NONE. */
const char *reason_name(enum reason_code code);
enum reason_code reason_named(const char *name);
/* Whether it rules out nodes, as opposed to the request as a whole. */
static inline bool reason_is_of_nodes(enum reason_code code)
{
    return code <= REASON_NO_NODES;
}

/* Members that do not apply are NULL or 0. */
struct reason {
    enum reason_code code;
    const char *role;
    const char *key; /* the resource, taint, label, limit or group at fault */
    uint32_t nodes;  /* how many nodes it rules out */
    int64_t limit;   /* of a limit: its value, and how much is in use or asked for */
    int64_t count;
    const char *queue;     /* whose limit it is; NULL for the cluster's */
    struct strings groups; /* the managers or dependencies involved */
};

struct reasons {
    LIST_OF(struct reason);
};

struct refusal {
    const char *message; /* worker: 6 of 8 fit; 3 nodes short of nvidia.com/gpu */
    struct reasons reasons;
};

/* A refusal for one reason. */
struct refusal refusal_of(struct arena *arena, struct reason reason, const char *message);

#endif

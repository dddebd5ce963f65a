/* Why a request does not run. */
#ifndef MODEL_REFUSAL_H
#define MODEL_REFUSAL_H

#include "base/arena.h"

enum reason_code {
    REASON_NONE,
    /* These rule out nodes. */
    REASON_INSUFFICIENT,
    REASON_TAINT,
    REASON_SELECTOR,
    REASON_NODE_AFFINITY,
    REASON_VOLUME,
    REASON_CONSTRAINT,
    REASON_QUEUE,
    REASON_CORDONED,
    REASON_UNREADY,
    REASON_DRAINED,
    REASON_EXCLUDED,
    REASON_EXCLUSIVE,
    REASON_OCCUPIED,
    REASON_RESERVED,
    REASON_HOST_PORT,
    REASON_POD_AFFINITY,
    REASON_POD_ANTI_AFFINITY,
    REASON_SPREAD,
    REASON_TOPOLOGY,
    REASON_PACKING,
    REASON_SHAPE,
    REASON_NO_NODES,
    /* These refuse the request wherever it would go. */
    REASON_LIMIT,
    REASON_MANAGERS,
    REASON_QUEUED,
    REASON_AFTER,
    REASON_INCOMPLETE,
    REASON_UNCHECKED,
    REASON_CONFLICT,
    REASON_TOGETHER,
    REASON_DURATION,
    REASON_UNKNOWN_QUEUE,
    REASON_UNKNOWN_PARENT,
    REASON_UNKNOWN_DEPENDENCY,
    REASON_DEPENDENCY,
    REASON_CYCLE,
    REASON_CHILD_TOO_LARGE,
    REASON_COUNT,
};

/* The `code` of a record, and back. An unknown name is REASON_NONE. */
const char *reason_name(enum reason_code code);
enum reason_code reason_named(const char *name);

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

#include "model/refusal.h"

#include "base/text.h"

static const char *const names[REASON_COUNT] = {
    [REASON_INSUFFICIENT] = "insufficient",
    [REASON_TAINT] = "taint",
    [REASON_SELECTOR] = "selector",
    [REASON_NODE_AFFINITY] = "node-affinity",
    [REASON_VOLUME] = "volume",
    [REASON_CONSTRAINT] = "constraint",
    [REASON_QUEUE] = "queue",
    [REASON_CORDONED] = "cordoned",
    [REASON_UNREADY] = "unready",
    [REASON_DRAINED] = "drained",
    [REASON_EXCLUDED] = "excluded",
    [REASON_EXCLUSIVE] = "exclusive",
    [REASON_OCCUPIED] = "occupied",
    [REASON_RESERVED] = "reserved",
    [REASON_HOST_PORT] = "host-port",
    [REASON_POD_AFFINITY] = "pod-affinity",
    [REASON_POD_ANTI_AFFINITY] = "pod-anti-affinity",
    [REASON_SPREAD] = "spread",
    [REASON_TOPOLOGY] = "topology",
    [REASON_PACKING] = "packing",
    [REASON_SHAPE] = "shape",
    [REASON_NO_NODES] = "no-nodes",
    [REASON_LIMIT] = "limit",
    [REASON_MANAGERS] = "managers",
    [REASON_QUEUED] = "queued",
    [REASON_AFTER] = "after",
    [REASON_INCOMPLETE] = "incomplete",
    [REASON_UNCHECKED] = "unchecked",
    [REASON_CONFLICT] = "conflict",
    [REASON_TOGETHER] = "together",
    [REASON_DURATION] = "duration",
    [REASON_UNKNOWN_QUEUE] = "unknown-queue",
    [REASON_UNKNOWN_PARENT] = "unknown-parent",
    [REASON_UNKNOWN_DEPENDENCY] = "unknown-dependency",
    [REASON_DEPENDENCY] = "dependency",
    [REASON_CYCLE] = "cycle",
    [REASON_CHILD_TOO_LARGE] = "child-too-large",
};

const char *reason_name(enum reason_code code)
{
    return names[code];
}

enum reason_code reason_named(const char *name)
{
    for (enum reason_code code = REASON_NONE + 1; code < REASON_COUNT; code++)
        if (text_equal(names[code], name))
            return code;
    return REASON_NONE;
}

struct refusal refusal_of(struct arena *arena, struct reason reason, const char *message)
{
    struct refusal refusal = {.message = message};
    *LIST_PUSH(arena, &refusal.reasons) = reason;
    return refusal;
}

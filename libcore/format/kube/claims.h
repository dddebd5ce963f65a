/* How far a volume claim has come, by the claim, its class and the volumes.
 *
 * The rules are those of kube-scheduler's VolumeBinding plug-in. A claim of a class that waits for
 * its first consumer is open until a scheduler has chosen a spare volume for it, or a node to make
 * one for. It is then under way until the control plane has bound it.
 */
#ifndef FORMAT_KUBE_CLAIMS_H
#define FORMAT_KUBE_CLAIMS_H

#include "format/kube/facts.h"

enum claim_state {
    CLAIM_BOUND,
    CLAIM_UNDER_WAY,
    CLAIM_OPEN,
    CLAIM_STUCK,   /* no choice of a node helps */
    CLAIM_UNKNOWN, /* the snapshot lacks what would tell */
};

struct claim_progress {
    enum claim_state state;
    const char *cause;                /* of the last two */
    const struct volume_claim *claim; /* NULL if there is none */
    const struct volume *volume;      /* that it has, or that is kept for it; or NULL */
    struct filter nodes;              /* outside which its pod cannot run */
    /* Of an open claim. Those of one shape can have the same volumes. */
    struct open_claim open;
    uint64_t shape;
};

/* `pod_uid` is NULL, or the pod that must own the claim, as for an ephemeral volume. */
struct claim_progress claim_progress(struct knowledge *knowledge, const char *namespace,
                                     const char *name, const char *pod_uid);

#endif

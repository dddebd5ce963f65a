/* What a pod asks of its node: amounts and host ports, as kube-scheduler counts them. */
#ifndef FORMAT_KUBE_DEMAND_H
#define FORMAT_KUBE_DEMAND_H

#include "format/kube/object.h"

enum container_kind {
    CONTAINER_MAIN,
    CONTAINER_INIT,
    CONTAINER_SIDECAR,
};

/* A stated zero is kept, since it stops a default from applying. */
struct container {
    enum container_kind kind;
    struct amounts requests;
    struct amounts limits;
};

struct containers {
    LIST_OF(struct container);
};

struct demand {
    struct containers containers; /* init containers and sidecars in their order, then the rest */
    struct amounts pod_level;     /* overrides the containers' total */
    struct amounts overhead;
    struct ports ports;
    struct amounts names; /* of the containers after the first, to bound their number */
};

struct amounts amounts_read(struct fields *fields, const json_t *parent, const char *key);
/* Copies the amounts that `amounts` has no entry for. */
void amounts_fill(struct amounts *amounts, struct arena *arena, const struct amounts *defaults);
void amounts_add(struct amounts *sum, struct arena *arena, const struct amounts *more,
                 int64_t times);

/* The same, with a fault at `json` once the sum has more names than any cluster may. */
void amounts_gather(struct fields *fields, const json_t *json, struct amounts *sum,
                    const struct amounts *more, int64_t times);

/* From an object with `requests` and `limits`. A limit without a request is the request. */
struct container container_read(struct fields *fields, const json_t *resources,
                                enum container_kind kind);
/* Appends a container, which `json` describes. */
void demand_add(struct fields *fields, const json_t *json, struct demand *demand,
                struct container container);
/* `status` tells of resizes, and is NULL for a template. */
struct demand demand_read(struct fields *fields, const json_t *spec, const json_t *status);
/* The pod's effective request, without zeros. */
struct amounts demand_total(const struct demand *demand, struct arena *arena);

#endif

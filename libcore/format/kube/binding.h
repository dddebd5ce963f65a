/* The gangs that wait for a scheduler, in the order to bind them. */
#ifndef FORMAT_KUBE_BINDING_H
#define FORMAT_KUBE_BINDING_H

#include "format/kube/gang.h"

struct waiting_gang {
    struct request request;
    uint64_t order;
    int64_t since; /* when its oldest pod was made */
};

struct waiting_gangs {
    LIST_OF(struct waiting_gang);
};

/* Adds the gang if a pod of it is unbound. `owners` maps workload_hash() to a struct entry. */
void binding_add(struct waiting_gangs *waiting, struct knowledge *knowledge,
                 const struct map *owners, struct gang *gang);
/* By priority, age and name. */
void binding_sort(struct waiting_gangs *waiting);

#endif

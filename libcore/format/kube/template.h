/* A pod template, or a pod, as far as it can be read without the cluster's facts. */
#ifndef FORMAT_KUBE_TEMPLATE_H
#define FORMAT_KUBE_TEMPLATE_H

#include "format/kube/conventions.h"
#include "format/kube/demand.h"

struct template
{
    /* Its rules, tolerations, affinity, spreads and locality. defaults.h completes it. */
    struct role role;
    struct traits traits;
    struct demand demand;
    const struct membership *membership; /* or NULL */
    const char *container;               /* the first one's name */
    struct labels selector;
    const char *node_name;
    const char *runtime_class;
    struct strings claims;
    struct strings unchecked;
    bool admitted; /* the API server has applied its defaults already */
};

/* `added` are the labels that the controller puts on each pod. `workload` is the controller's name,
 * and is NULL if `pod` is a Pod itself. */
struct template *template_read(struct fields *fields, const struct object *pod,
                               const struct labels *added, const char *workload);
/* A Kueue Workload's `topologyRequest`, which replaces the template's annotations. */
void template_set_topology(struct fields *fields, const json_t *request, struct template *template);
/* The volume claims that a pod's spec names. */
struct strings claims_read(struct fields *fields, const json_t *spec);

#endif

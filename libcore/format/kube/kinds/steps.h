/* The steps of an Argo Workflow: every template that it can reach and that makes a pod.
 *
 * workflow_steps() walks from the entry point and the exit handlers through steps, DAGs and other
 * WorkflowTemplates, and fills in the parameters that the manifests give. It takes every branch.
 */
#ifndef FORMAT_KUBE_KINDS_STEPS_H
#define FORMAT_KUBE_KINDS_STEPS_H

#include "format/kube/kinds/roles.h"

/* Stands for a parameter whose value exists only once the workflow runs. */
#define UNKNOWN_VALUE "resmatch-unknown-value"

struct step {
    const char *name;
    const struct tree *pod;
    const char *manifest; /* of an object that it creates, or NULL */
    bool is_daemon;       /* it runs beside the steps that follow */
    const char *unknown;  /* a field that was left out of `pod` for such a value, or NULL */
};

struct steps {
    LIST_OF(struct step);
};

/* Steps with the same pod are one. `spec` has what it takes from its WorkflowTemplate. */
struct steps workflow_steps(struct workload *workload, const struct tree *spec);
/* The `spec` of the WorkflowTemplate that a reference names, or NULL. */
const struct tree *workflow_library(struct workload *workload, const struct tree *reference,
                                    const char *name, const char *field);

/* One template with the values of its parameters, by names such as inputs.parameters.size. */
struct step_call {
    struct workload *workload;
    const struct tree *workflow; /* its `spec` */
    const struct tree *template;
    const struct tree *caller; /* the template of steps or the DAG that it is a part of, or NULL */
    const struct tree *globals;
    const struct tree *values;
};

const char *step_fill(const struct step_call *call, const char *text);
/* Its `pod` is NULL if the template makes none. */
struct step step_read(const struct step_call *call);

#endif

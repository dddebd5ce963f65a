/* Amounts of named resources. cpu is in millicores, memory in bytes, the rest in ones. */
#ifndef MODEL_AMOUNTS_H
#define MODEL_AMOUNTS_H

#include "base/base.h"

#define RESOURCE_CPU "cpu"
#define RESOURCE_MEMORY "memory"
/* Stands for a vendor's name that ends in /gpu where the cluster has one, and the reverse. */
#define RESOURCE_GPU "gpu"
/* Each pod and each member takes one, without saying so. A node that states none has no limit. */
#define RESOURCE_PODS "pods"

enum { MILLICORES = 1000 };

/* What a member takes of a node with units, in millicores. */
static inline int64_t cpu_in_whole_cores(int64_t cpu)
{
    return number_add(cpu, MILLICORES - 1) / MILLICORES * MILLICORES;
}

struct amount {
    const char *name;
    int64_t value;
};

/* Sorted by name, each name once. */
struct amounts {
    LIST_OF(struct amount);
};

/* The value under `name`, added as 0 if need be. The name is not copied. */
int64_t *amounts_slot(struct amounts *amounts, struct arena *arena, const char *name);
/* 0 for a name that is absent. */
int64_t amounts_get(const struct amounts *amounts, const char *name);
/* Of each name, the larger. It may be `a` itself. */
struct amounts amounts_larger(const struct amounts *a, const struct amounts *b,
                              struct arena *arena);
bool amounts_equal(const struct amounts *a, const struct amounts *b);

/* For a message: cpu in cores, and bytes to four figures, as in 1.5Gi. */
void amount_spell(struct buffer *out, const char *resource, int64_t value);

bool resource_is_gpu(const char *name);

#endif

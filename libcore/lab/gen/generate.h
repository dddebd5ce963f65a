/* The plan of a cluster or of a workload, and the generator of each.
 *
 * Nothing is held but the item being written, and the same options give the
 * same bytes everywhere. Shares are in thousandths.
 */
#ifndef LAB_GEN_GENERATE_H
#define LAB_GEN_GENERATE_H

#include "model/model.h"

/* Text is appended to `out`, and `flush` must empty it. */
struct sink {
    struct buffer *out;
    bool (*flush)(void *context, struct error *error);
    void *context;
};

static inline bool sink_drain(const struct sink *sink, struct error *error)
{
    return sink->out->size < (64 << 10) || sink->flush(sink->context, error);
}

enum cluster_format {
    CLUSTER_KUBE,
    CLUSTER_KWOK,
    CLUSTER_R,
    CLUSTER_JGF,
};

struct node_shape {
    int64_t cores;
    int64_t memory; /* bytes */
    int64_t gpus;
    int64_t weight; /* its share of the nodes, against the other shapes' */
};

struct node_shapes {
    LIST_OF(struct node_shape);
};

struct cluster_plan {
    uint64_t seed;
    enum cluster_format format;
    int64_t nodes;
    struct node_shapes shapes; /* at least one */
    int64_t zones;
    int64_t racks; /* in all zones together; 0 for none */
    struct taints taints;
    int64_t taint_share;

    int64_t pods;
    int64_t pod_load; /* the share of each node's cores and memory that pods take, on average */
    int64_t pod_gpu_share; /* of pods that take a GPU, while their node has one left */
    bool full_pods;        /* with all that kubectl prints, indented as it does */
};

bool ops_generate_cluster(const struct cluster_plan *plan, const struct sink *sink,
                          struct error *error);

enum jobs_format {
    JOBS_NATIVE,
    JOBS_JOB,
    JOBS_APPWRAPPER,
    JOBS_JOBSPEC,
};

struct jobs_plan {
    uint64_t seed;
    enum jobs_format format;
    int64_t count;
    int64_t rate; /* arrivals in 1,000 seconds; 0 for all at once */
    struct distribution cores;
    int64_t memory; /* bytes for each core */
    struct distribution runtime;
    struct distribution estimate; /* the limit, in percent of the run time; 0 for no limit */
    int64_t gpu_share;
    struct distribution gpus;
    int64_t users;
    int64_t gang_share;
    struct distribution gang_size;
    int64_t family_share;
    struct distribution children;
    bool undeclared;          /* managers do not say what they will start */
    struct strings tolerated; /* keys of taints */
};

bool ops_generate_jobs(const struct jobs_plan *plan, const struct sink *sink, struct error *error);

#endif

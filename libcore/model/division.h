/* A division: tasks that are dealt out over as many nodes as it takes, as an MPI job's are.
 *
 * The members of a divided role are its nodes, and differ in size. What one takes follows from the
 * tasks and the pooled units that it gets, and from the node itself. The role's `min` and
 * `resources` are the fewest nodes and the least that each takes, so whoever ignores the division
 * sees a request that is easier, and never one that is harder.
 */
#ifndef MODEL_DIVISION_H
#define MODEL_DIVISION_H

#include "model/amounts.h"
#include "model/labels.h"

/* How many of a node's CPUs are one core, which no two groups share. 1 where it is missing. */
#define LABEL_THREADS "cpu/threads-per-core"

struct division {
    uint32_t tasks;
    uint32_t node_tasks; /* each node has room for just so many; 0 for any number from 1 */
    uint32_t max_nodes;  /* 0 for as many as there are tasks */
    bool widest;         /* it takes as many nodes as it can get, and not as few as it finds */
    /* Units, such as GPUs, that it needs in all, with at least one on each node. */
    uint32_t pooled;

    /* A node's CPUs are the most that any of these three asks for. Other amounts add up. */
    struct amounts each_node;
    struct amounts each_task;
    struct amounts each_pooled;
    int64_t memory_per_cpu;
    bool all_memory;

    uint32_t threads;  /* it uses at most so many CPUs of a core; 0 for all */
    bool own_cores;    /* no two tasks share a core */
    const char *grain; /* a label that tells how many cores are given together, or NULL */
    /* A node may count for fewer CPUs than its tasks take, as before Slurm 23.02.5. */
    bool miscounts;

    struct strings required; /* nodes that must be among its own */
    /* It can never run unless each of these keys, and each of their values, is on some node. */
    struct selector known;
};

#endif

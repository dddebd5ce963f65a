/* The cluster's use over the time of a simulation.
 *
 * It is read from the index, so it is what the engine sees: the snapshot's own
 * pods count, and a node that one group has to itself is wholly in use. Times
 * are seconds since the first submission.
 */
#ifndef LAB_SIM_GAUGE_H
#define LAB_SIM_GAUGE_H

#include "index/index.h"
#include "lab/sim/series.h"

enum { GAUGE_ROWS_MOST = 64, FREE_GPUS_MOST = 8 };

struct resource_gauge {
    const char *name;
    uint32_t column;
    bool gpu;
    double capacity;
    struct time_series used;
    double used_in_makespan; /* the integral up to the last end */
};

/* Consecutive nodes, shown as one. */
struct gauge_row {
    const char *first;
    const char *last;
    uint32_t nodes;
    double capacity;
    struct time_series used;
};

struct gauge_rows {
    LIST_OF(struct gauge_row);
    uint32_t nodes;
};

struct gauge {
    struct arena arena;
    struct {
        LIST_OF(struct resource_gauge);
    } resources;                 /* those that the cluster has, pod slots aside */
    struct gauge_rows core_rows; /* of the nodes that have cores */
    struct gauge_rows gpu_rows;
    /* How many GPU nodes have so many free; the last has those with more, too. */
    struct time_series free_gpus[FREE_GPUS_MOST + 1];
    struct time_series running;
    struct time_series waiting;
    int64_t makespan; /* up to the last end */

    struct site_gauge *sites;
    struct {
        LIST_OF(uint32_t);
    } touched;
};

/* Every site starts out touched. */
void gauge_open(struct gauge *gauge, struct index *index);
void gauge_touch(struct gauge *gauge, struct index *index, const struct holds *holds);
/* Looks again at the sites that were touched. `now` is the engine's time. */
void gauge_read(struct gauge *gauge, struct index *index, int64_t now, int64_t time,
                struct arena *scratch);
void gauge_extend_makespan(struct gauge *gauge, int64_t time);
/* Runs every series on to `time`. */
void gauge_close(struct gauge *gauge, int64_t time);
void gauge_free(struct gauge *gauge);

/* The share in use over the makespan. */
double gauge_utilisation(const struct gauge *gauge, const struct resource_gauge *resource);
double gauge_cpu_utilisation(const struct gauge *gauge);

#endif

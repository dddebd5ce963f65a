/* rm-gen: seeded synthetic clusters and workloads.
 *
 * The command's flags, of the value types below, fill a `struct generate_options`.
 * generate_run() makes a plan of it for the verb, and prints what the plan generates.
 */
#ifndef LAB_GEN_GEN_H
#define LAB_GEN_GEN_H

#include "cli/cli.h"
#include "lab/gen/generate.h"

/* Flags that both verbs have are kept as text, and read once the verb is known. */
struct generate_options {
    int64_t count;
    int64_t seed;
    const char *format;
    const char *cores;
    const char *memory;
    const char *gpus;
    int64_t gpu_share;
    struct strings shapes;
    struct cluster_plan cluster;
    struct jobs_plan jobs;
};

/* The comments give the type of the target. */
extern const struct value_type VALUE_POSITIVE;           /* int64_t */
extern const struct value_type VALUE_SHARE, VALUE_RATE;  /* int64_t, in thousandths */
extern const struct value_type VALUE_SIZES, VALUE_TIMES; /* struct distribution */
extern const struct value_type VALUE_PERCENTS;           /* struct distribution */
extern const struct value_type VALUE_TAINTS;             /* struct taints */
extern const struct value_type VALUE_GENERATED_FORMAT;   /* const char * */

bool generate_run(struct cli *cli, struct generate_options *options, struct error *error);

#endif

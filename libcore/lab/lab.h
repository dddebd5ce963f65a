/* Experiments on top of the commands' own operations.
 *
 *     gen/    rm-gen: clusters and workloads from a seed
 *     sim/    rm-sim: a workload against a cluster, on a virtual clock
 *
 * A file of cmd/ hands one of their functions to cli_main().
 */
#ifndef LAB_LAB_H
#define LAB_LAB_H

#include "lab/gen/gen.h"
#include "lab/sim/sim.h"

#endif

/* The index: what is free in the cluster, in chunks that are used straight from the store's map.
 *
 *   index_open() or index_build()    from stored chunks, or from nodes
 *   usage_count_*()                  counts pods and groups in, or out again
 *   view_open(), view_*()            what is free over a window of time
 *   sweep_open(), sweep_*()          when there is room enough for such a window
 *   filter_*(), topology_*()         nodes by their labels
 *   census_*()                       pods by their labels, ports and claims
 *   headcounts_of()                  where those are over a window of time
 *   devices_*()                      the devices of a node, and the claims on them
 *   chunks_each_changed()            what the caller has to store
 *   index_close()
 */
#ifndef INDEX_INDEX_H
#define INDEX_INDEX_H

#include "index/attached.h"
#include "index/census.h"
#include "index/devices.h"
#include "index/filter.h"
#include "index/gaps.h"
#include "index/headcount.h"
#include "index/supply.h"
#include "index/timeline.h"
#include "index/topology.h"
#include "index/usage.h"
#include "index/windows.h"

#endif

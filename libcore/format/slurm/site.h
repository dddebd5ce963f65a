/* The site: what scontrol has told of a cluster beyond its nodes and its jobs.
 *
 * Each part is one fact, so that a new listing replaces the last one whole. Its labels map names
 * to texts.
 */
#ifndef FORMAT_SLURM_SITE_H
#define FORMAT_SLURM_SITE_H

#include "format/slurm/entry.h"

#define FACT_SLURM "slurm"

#define LABEL_PARTITION "partition/" /* before the name of each that a node is in */
#define LABEL_SOCKETS "cpu/sockets"
#define LABEL_SOCKET_CORES "cpu/cores-per-socket"
#define LABEL_MEGABYTES "memory/megabytes"
#define LABEL_TMP_MEGABYTES "tmp/megabytes"

/* A member of a job is its share of one node. */
#define ROLE_NODE "node"

enum site_part {
    SITE_NODES,        /* the Version of one of them */
    SITE_PARTITIONS,   /* the entry of each */
    SITE_RESERVATIONS, /* the same */
    SITE_CONFIG,       /* the settings that matter here */
    SITE_JOBS,         /* for each id that is not a group's name: the groups, between commas */
    SITE_PARTS,
};

struct slurm_site {
    bool known[SITE_PARTS];
    struct labels parts[SITE_PARTS];
};

void site_store(const struct slurm_site *site, struct snapshot *snapshot);
struct slurm_site site_load(const struct fact_source *facts, bool with_jobs, struct arena *arena);

bool site_is_known(const struct slurm_site *site);
bool site_keeps_setting(const char *key);
/* NULL if it is unset. */
const char *site_setting(const struct slurm_site *site, const char *key);
/* One with no fields if there is none of that name. */
struct scontrol_entry site_entry(const struct slurm_site *site, enum site_part part,
                                 const char *name, struct arena *arena);
/* Adds the groups that a job id stands for, as a dependency gives it: 12, 12_3 or 12_*. */
void site_add_job(const struct slurm_site *site, const char *id, struct strings *groups,
                  struct arena *arena);

struct filter partition_filter(const char *name, struct arena *arena);

#endif

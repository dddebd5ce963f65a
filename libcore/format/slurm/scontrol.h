/* What the readers of scontrol's entries share. */
#ifndef FORMAT_SLURM_SCONTROL_H
#define FORMAT_SLURM_SCONTROL_H

#include "format/slurm/site.h"

struct scontrol_reading {
    struct input_lines lines;
    struct snapshot *snapshot;
    struct arena *arena;  /* the snapshot's */
    struct arena scratch; /* of one entry */
    struct slurm_site site;

    /* The entry that is being gathered. */
    const struct entry_sort *sort;
    struct buffer text;
    const char *file;
    long line;
    struct buffer copy; /* of the line */
    bool lost_jobs;     /* one was passed over, so the list is not whole */

    struct map memberships; /* by node: the partitions that list it */
    struct map ids_per_cpu; /* by node, where CPU_IDs counts threads and the node counts cores */
    struct map aliases;     /* by job id: the groups that it stands for */
    struct map detailed;    /* by name: the jobs whose CPUs were counted from CPU_IDs */
    struct map set_aside;   /* the nodes whose state says that they are in a reservation */
    uint32_t plain_jobs;    /* on several nodes, and listed without --details */
    struct strings alias_ids;
};

/* Each sets the entry's `fault` and adds nothing, if it cannot read it. */
void scontrol_read_node(struct scontrol_reading *reading, struct scontrol_entry *entry);
void scontrol_read_job(struct scontrol_reading *reading, struct scontrol_entry *entry);
void scontrol_read_partition(struct scontrol_reading *reading, struct scontrol_entry *entry);
void scontrol_read_reservation(struct scontrol_reading *reading, struct scontrol_entry *entry);

/* What needs entries of other sorts, which may have come later. */
void scontrol_finish_nodes(struct scontrol_reading *reading);
void scontrol_finish_jobs(struct scontrol_reading *reading);

void scontrol_warn(struct scontrol_reading *reading, const struct scontrol_entry *entry,
                   const char *text);

#endif

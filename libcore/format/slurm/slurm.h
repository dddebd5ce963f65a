/* Slurm: the texts of scontrol as a cluster, batch scripts as requests, and sacct's log as a trace.
 *
 *   scontrol_begin(), input_read() with its lines, scontrol_end()    a snapshot
 *   sbatch_begin(), input_read() with its lines, sbatch_end()        requests
 *   sacct_claims(), then sacct_read_line() for each line             a trace
 *
 * A script means little until its partition is known. So a snapshot keeps the partitions, the
 * reservations and the settings as facts (site.h), and sbatch_end() consults them.
 */
#ifndef FORMAT_SLURM_SLURM_H
#define FORMAT_SLURM_SLURM_H

#include "format/slurm/notation.h"
#include "format/values.h"

/* Gives the state of the next three, which lives in the snapshot's arena. */
void *scontrol_begin(struct snapshot *snapshot);
struct input_lines *scontrol_lines(void *state);
void scontrol_end(void *state, const struct input_report *report);
void scontrol_destroy(void *state);

/* What the command line gives in the place of a script's own options; NULL or 0 for nothing. */
struct sbatch_flags {
    const char *user;
    const char *queue;
    const char *window;
    int64_t duration;
    int64_t now;
};

struct sbatch_reading {
    struct input_lines lines;
    struct arena *arena;
    struct requests *requests; /* each script has a blank one here, for its place */
    LIST_OF(struct script_text *);
};

void sbatch_begin(struct sbatch_reading *reading, struct requests *requests, struct arena *arena);
/* The requests of the script that has this place: one, or one for each task of an array. NULL if
 * no script has it. Ask in rising order. */
const struct requests *sbatch_end(struct sbatch_reading *reading, uint64_t place,
                                  const struct sbatch_flags *flags,
                                  const struct fact_source *facts);

/* Whether the cluster that has these facts was loaded from scontrol. */
bool slurm_is_cluster(const struct fact_source *facts, struct arena *arena);

/* It starts zeroed, and serves for all files. Free its arena at the end. */
struct sacct_reading {
    struct arena arena;
    const char *delimiter; /* NULL before the file's header */
    struct strings titles;
    struct map ids;  /* how many runs each has had */
    struct map runs; /* those that have been read */
};

enum line_claim sacct_claims(struct slice line, long number, unsigned *memo);
/* Reads one line into a zeroed job in `arena`. */
enum trace_line sacct_read_line(struct sacct_reading *reading, struct slice line, const char *file,
                                long number, struct arena *arena, struct trace_job *job,
                                struct error *error);

#endif

/* A job as its options give it, and the steps from there to a request.
 *
 * The options come from a script's #SBATCH lines, or from the fields of a job that waits.
 */
#ifndef FORMAT_SLURM_OPTIONS_H
#define FORMAT_SLURM_OPTIONS_H

#include "format/slurm/site.h"

enum job_option {
    JOB_HARMLESS,  /* it cannot change whether the job runs */
    JOB_UNCHECKED, /* it can, and is not evaluated */
    JOB_ACCOUNT,
    JOB_ARRAY,
    JOB_BEGIN,
    JOB_CONSTRAINT,
    JOB_CPUS_PER_GPU,
    JOB_CPUS_PER_TASK,
    JOB_DEPENDENCY,
    JOB_DISTRIBUTION,
    JOB_EXCLUDE,
    JOB_EXCLUSIVE,
    JOB_GPUS,
    JOB_GPUS_PER_NODE,
    JOB_GPUS_PER_TASK,
    JOB_GRES,
    JOB_GRES_FLAGS,
    JOB_HINT,
    JOB_HOLD,
    JOB_MEM,
    JOB_MEM_PER_CPU,
    JOB_MEM_PER_GPU,
    JOB_MINCPUS,
    JOB_NAME,
    JOB_NODELIST,
    JOB_NODES,
    JOB_NTASKS,
    JOB_NTASKS_PER_CORE,
    JOB_NTASKS_PER_NODE,
    JOB_OVERCOMMIT,
    JOB_PARTITION,
    JOB_QOS,
    JOB_RESERVATION,
    JOB_THREADS_PER_CORE,
    JOB_TIME,
    JOB_TIME_MIN,
    JOB_TMP,
    JOB_USE_MIN_NODES,
    JOB_OPTIONS,
};

struct job_options {
    struct arena *arena;
    const char *file;
    const char *values[JOB_OPTIONS]; /* NULL if not given, and "" for a switch */
    long lines[JOB_OPTIONS];
    struct strings unchecked;
    const char *error; /* the first, with its place */
};

/* One word of the directives, and the line that it is on. */
struct directive_word {
    const char *text;
    long line;
};

struct directive_words {
    LIST_OF(struct directive_word);
};

/* options.c */
void options_parse(struct job_options *job, const struct directive_words *words);
void options_fail(struct job_options *job, enum job_option option, const char *format, ...)
    PRINTF_LIKE(3);
void options_leave_unchecked(struct job_options *job, enum job_option option);
/* Each gives 0 for an option that is not given, or after a failure. */
int64_t options_count(struct job_options *job, enum job_option option);
int64_t options_size(struct job_options *job, enum job_option option);
/* In whole minutes, as Slurm keeps it; TIME_NEVER for no limit. */
int64_t options_duration(struct job_options *job, enum job_option option);

/* constraint.c: the rules of each way to meet --constraint. Only [a|b] gives several. */
struct rule_sets {
    LIST_OF(struct node_rules);
};

struct rule_sets constraint_read(struct job_options *job, struct selector *known);

/* What a partition and the configuration add to a job's size. A zeroed one adds nothing. */
struct size_terms {
    int64_t min_nodes;
    int64_t max_nodes;
    bool strict_nodes;      /* a range of nodes must lie wholly within those */
    int64_t memory_per_cpu; /* these three are defaults */
    int64_t memory_per_node;
    bool all_memory;
    int64_t memory_per_gpu;
    int64_t cpus_per_gpu;
    int64_t max_memory_per_cpu;
    int64_t max_memory_per_node;
    bool shares_memory; /* a node must have as much, but it is not held */
    bool whole_nodes;
    bool whole_sockets;
    bool task_per_core;
    bool miscounts; /* the CPUs of a job with GRES; see model/division.h */
};

/* size.c: the job as a divided role. Gives the limit that it is over, or a reason with no code. */
struct reason size_read(struct job_options *job, const struct size_terms *terms, struct role *role,
                        struct division *division);

/* array.c: the indexes of 0-15:4,20%2, and how many may run at once, or 0. */
struct array_tasks {
    LIST_OF(uint32_t);
    int64_t at_once;
};

bool array_parse(const char *text, struct array_tasks *tasks, struct arena *arena);

/* request.c: the request in each partition that may take it, linked by `notes.otherwise`. */
struct request job_request_on(struct job_options *job, const struct slurm_site *site,
                              const struct sbatch_flags *flags);

/* terms.c */
struct size_terms terms_of_size(const struct slurm_site *site, struct scontrol_entry *partition);
/* These add to `unchecked`, and give a refusal, or NULL. */
const struct refusal *terms_of_partition(const struct job_options *job, const char *user,
                                         struct scontrol_entry *partition,
                                         struct strings *unchecked);
const struct refusal *terms_of_reservation(const struct job_options *job, const char *user,
                                           const struct scontrol_entry *reservation,
                                           struct strings *unchecked);
void terms_of_site(const struct job_options *job, const struct slurm_site *site,
                   struct strings *unchecked);
const struct refusal *job_denial(struct arena *arena, struct reason reason, const char *message);

#endif

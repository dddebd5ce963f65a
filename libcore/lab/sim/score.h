/* What became of the jobs of a simulation: each one's fate, and the statistics of all. */
#ifndef LAB_SIM_SCORE_H
#define LAB_SIM_SCORE_H

#include "ops/ops.h"

/* Why a job never ran. */
enum why {
    WHY_NONE,
    WHY_UNSATISFIABLE,
    WHY_DENIED,
    WHY_CONFLICT,
    WHY_INVALID,
    WHY_UNDECIDED,
    WHY_PARENT,     /* its parent never ran, so nothing submitted it */
    WHY_DEPENDENCY, /* what it comes after never completed */
    WHY_DEADLOCK,
    WHY_STUCK,      /* it still waited when nothing more could happen */
    WHY_INCOMPLETE, /* a trace does not know its size or its run time */
    WHY_COUNT,
};

const char *why_name(enum why why);

/* Times are TIME_NONE where they do not apply. */
struct fate {
    const struct answer *answer;
    enum why why;
    int64_t submitted;
    int64_t wait;
    int64_t turnaround;
    int64_t recorded_wait; /* by its trace */
    int64_t cpu;           /* that it held, in millicores */
    int64_t held_for;      /* up to its end, or that of the run */
    bool killed;
};

/* Ascending once the score is closed. */
struct samples {
    int64_t *items;
    size_t count;
    double sum;
};

/* By nearest rank. There must be a sample. */
int64_t samples_percentile(const struct samples *samples, int percent);
double samples_mean(const struct samples *samples);

enum { NAMES_KEPT = 100 };

struct never_ran {
    int64_t count;
    struct strings groups; /* the first NAMES_KEPT that have names */
    const char *message;   /* of the first */
};

/* The jobs of one user, of one queue or of one size. */
struct cohort {
    const char *name;
    int64_t jobs;
    int64_t ran;
    double waited;
    int64_t longest_wait;
    double core_seconds;
    int64_t recorded; /* how many of those that ran have a recorded wait */
    double recorded_waited;
};

/* By their core-seconds, most first, once the score is closed. */
struct cohorts {
    LIST_OF(struct cohort *);
    struct map by_name;
};

/* Size i has the jobs of up to 4^i cores that the one before has not. The last has no bound. */
enum { JOB_SIZES = 11 };

/* Of the jobs that ran, and whose trace tells how long they really waited. */
struct recorded_score {
    struct samples waits;
    struct samples slowdowns;
    struct samples errors; /* how far the simulated wait is from that, either way */
};

struct deadlock_events {
    LIST_OF(struct event);
};

struct score {
    struct arena arena;
    int64_t jobs;
    int64_t settled;   /* those whose fate is known */
    int64_t decisions; /* answers of the engine */
    int64_t overran;
    int64_t killed;
    struct samples waits;       /* of each job that ran */
    struct samples turnarounds; /* of each that ended */
    struct samples slowdowns;   /* in thousandths */
    struct never_ran never_ran[WHY_COUNT];
    struct deadlock_events deadlocks; /* `groups`, `cancel` and the message */
    struct recorded_score recorded;
    struct cohorts users;
    struct cohorts queues;
    struct cohort sizes[JOB_SIZES];
};

/* A run time shorter than this counts as this long in a slowdown. */
enum { SLOWDOWN_BOUND = 10 };

void score_open(struct score *score, size_t jobs, bool traced);
void score_add(struct score *score, const struct fate *fate);
void score_add_deadlock(struct score *score, const struct event *event);
void score_close(struct score *score);
void score_free(struct score *score);

#endif

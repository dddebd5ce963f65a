/* What a simulation has yet to do, earliest first. */
#ifndef LAB_SIM_AGENDA_H
#define LAB_SIM_AGENDA_H

#include "lab/sim/script.h"

enum happening {
    HAPPENING_END,        /* a group's run time is over; with the id 0, only a dispatch is due */
    HAPPENING_ARRIVAL,    /* a job's own time to be submitted has come */
    HAPPENING_SUBMISSION, /* what else it waited for has happened */
};

struct appointment {
    int64_t time;
    enum happening what;
    uint64_t order;  /* the group's id for an end, else the job's place in the input */
    struct job *job; /* NULL for a group that the snapshot brought */
};

/* A zeroed agenda is empty. At one time, ends come before the rest. */
struct agenda {
    struct heap heap;
    struct {
        LIST_OF(struct appointment *);
    } spare;
    struct arena arena;
};

void agenda_add(struct agenda *agenda, struct appointment appointment);
/* The time of the first, or TIME_NONE. */
int64_t agenda_next(const struct agenda *agenda);
/* Takes the first if it is at `time`, and is an end or is not, as `ends` says. */
bool agenda_take(struct agenda *agenda, int64_t time, bool ends, struct appointment *appointment);

#endif

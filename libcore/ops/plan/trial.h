/* The search for what would make some requests run. Every remedy is tried: the cluster is changed
 * in a what-if, and the requests are checked on it as rm-grpcheck would. */
#ifndef OPS_PLAN_TRIAL_H
#define OPS_PLAN_TRIAL_H

#include "ops/plan/private.h"

struct answers {
    LIST_OF(struct answer);
};

struct trial {
    struct session *session;
    const struct requests *requests;
    struct admit_options options; /* which assume all, and ask for nothing but the answer */
    struct mover mover;
    struct remedies remedies;
};

/* One for each request, in the session's scratch arena. */
struct answers trial_answers(const struct trial *trial, const struct admit_options *options);
bool answers_all_fit(const struct answers *answers);
/* Whether they all fit, once the queues have taken what they can. */
bool trial_fits(const struct trial *trial);

/* Some of the things that a search may take away, by number. */
struct picks {
    LIST_OF(uint32_t);
};

struct pick_search {
    const struct trial *trial;
    void (*take_away)(void *context, struct whatif *whatif, uint32_t number);
    /* What else must hold of a choice that makes room; NULL if nothing. It is called with
     * nothing taken away, and keeps what it needs of a success in the mover's arena. */
    bool (*accepts)(void *context, const struct picks *picks);
    void *context;
};

/* 0 to `count`, less one. */
struct picks picks_all(uint32_t count, struct arena *arena);
bool picks_make_room(const struct pick_search *search, const struct picks *picks);
/* Of picks that make room, some that do so with none to spare. It prefers the earlier ones. */
struct picks picks_trim(const struct pick_search *search, const struct picks *picks);
/* Tries every choice of one of `all`, then of two and so on, up to `most`, within a bound. */
bool picks_fewest(const struct pick_search *search, const struct picks *all, uint32_t most,
                  struct picks *found);

/* Each adds the remedies of its kind, if there are any. */
void remedy_wait(struct trial *trial, const struct answers *answers);
void remedy_move(struct trial *trial);
void remedy_cancel(struct trial *trial);
void remedy_add(struct trial *trial);

#endif

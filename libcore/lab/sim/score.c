/* Counting fates. Percentiles are exact, for three numbers a job. */
#include "lab/sim/score.h"

#include <stdlib.h>

const char *why_name(enum why why)
{
    static const char *const names[WHY_COUNT] = {
        [WHY_UNSATISFIABLE] = "unsatisfiable",
        [WHY_DENIED] = "denied",
        [WHY_CONFLICT] = "conflict",
        [WHY_INVALID] = "invalid",
        [WHY_UNDECIDED] = "undecided",
        [WHY_PARENT] = "parent",
        [WHY_DEPENDENCY] = "dependency",
        [WHY_DEADLOCK] = "deadlock",
        [WHY_STUCK] = "stuck",
        [WHY_INCOMPLETE] = "incomplete",
    };
    return names[why];
}

int64_t samples_percentile(const struct samples *samples, int percent)
{
    size_t rank = (samples->count * (size_t)percent + 99) / 100;
    return samples->items[rank ? rank - 1 : 0];
}

static void add_sample(struct samples *samples, int64_t value)
{
    samples->items[samples->count++] = value;
    samples->sum += (double)value;
}

void score_open(struct score *score, size_t jobs)
{
    score->jobs = (int64_t)jobs;
    score->waits.items = ARENA_NEW(&score->arena, int64_t, jobs);
    score->turnarounds.items = ARENA_NEW(&score->arena, int64_t, jobs);
    score->slowdowns.items = ARENA_NEW(&score->arena, int64_t, jobs);
}

static void add_to_user(struct score *score, const char *name, const struct fate *fate)
{
    void **slot = map_slot_string(&score->users_by_name, &score->arena, name);
    struct user_score *user = *slot;
    if (!user) {
        user = ARENA_NEW(&score->arena, struct user_score, 1);
        user->user = arena_string(&score->arena, name);
        *slot = user;
        *LIST_PUSH(&score->arena, &score->users) = user;
    }
    user->jobs++;
    if (fate->why != WHY_NONE)
        return;
    user->ran++;
    user->waited += (double)fate->wait;
    user->longest_wait = number_max(user->longest_wait, fate->wait);
}

static void add_never_ran(struct score *score, const struct fate *fate)
{
    const struct answer *answer = fate->answer;
    struct never_ran *never = &score->never_ran[fate->why];
    if (never->count++ == 0)
        never->message = arena_string(
            &score->arena, text_or(answer->request->notes.error, answer->refusal.message));
    if (answer->name && never->groups.count < NAMES_KEPT)
        *LIST_PUSH(&score->arena, &never->groups) = arena_string(&score->arena, answer->name);
}

void score_add(struct score *score, const struct fate *fate)
{
    score->settled++;
    if (fate->answer->request->user)
        add_to_user(score, fate->answer->request->user, fate);
    if (fate->why != WHY_NONE) {
        add_never_ran(score, fate);
        return;
    }
    add_sample(&score->waits, fate->wait);
    if (fate->turnaround == TIME_NONE)
        return;
    int64_t bounded = number_max(fate->turnaround - fate->wait, SLOWDOWN_BOUND);
    int64_t slowdown = number_add(number_multiply(fate->turnaround, 1000), bounded / 2) / bounded;
    add_sample(&score->turnarounds, fate->turnaround);
    add_sample(&score->slowdowns, number_max(slowdown, 1000));
    score->overran += group_is_overrun(fate->answer->group, fate->submitted + fate->turnaround);
}

static struct strings copy_names(struct arena *arena, const struct strings *names)
{
    struct strings copy = {0};
    LIST_EACH(name, names)
        *LIST_PUSH(arena, &copy) = arena_string(arena, *name);
    return copy;
}

void score_add_deadlock(struct score *score, const struct event *event)
{
    struct event *copy = LIST_PUSH(&score->arena, &score->deadlocks);
    copy->groups = copy_names(&score->arena, &event->groups);
    copy->cancel = copy_names(&score->arena, &event->cancel);
    copy->refusal.message = arena_string(&score->arena, event->refusal.message);
}

static int sample_order(const void *a, const void *b)
{
    return NUMBER_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static int user_order(const void *a, const void *b)
{
    const struct user_score *first = *(const struct user_score *const *)a;
    const struct user_score *second = *(const struct user_score *const *)b;
    return first->jobs != second->jobs ? NUMBER_ORDER(second->jobs, first->jobs)
                                       : strcmp(first->user, second->user);
}

void score_close(struct score *score)
{
    qsort(score->waits.items, score->waits.count, sizeof(int64_t), sample_order);
    qsort(score->turnarounds.items, score->turnarounds.count, sizeof(int64_t), sample_order);
    qsort(score->slowdowns.items, score->slowdowns.count, sizeof(int64_t), sample_order);
    if (score->users.count > 0)
        qsort((void *)score->users.items, score->users.count, sizeof *score->users.items,
              user_order);
}

void score_free(struct score *score)
{
    arena_free(&score->arena);
}

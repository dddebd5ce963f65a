/* Counting fates. Percentiles are exact, for three numbers a job, or six with a trace. */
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

double samples_mean(const struct samples *samples)
{
    return samples->sum / (double)samples->count;
}

static void add_sample(struct samples *samples, int64_t value)
{
    samples->items[samples->count++] = value;
    samples->sum += (double)value;
}

void score_open(struct score *score, size_t jobs, bool traced)
{
    struct recorded_score *recorded = &score->recorded;
    size_t records = traced ? jobs : 0;
    score->jobs = (int64_t)jobs;
    score->waits.items = ARENA_NEW(&score->arena, int64_t, jobs);
    score->turnarounds.items = ARENA_NEW(&score->arena, int64_t, jobs);
    score->slowdowns.items = ARENA_NEW(&score->arena, int64_t, jobs);
    recorded->waits.items = ARENA_NEW(&score->arena, int64_t, records);
    recorded->slowdowns.items = ARENA_NEW(&score->arena, int64_t, records);
    recorded->errors.items = ARENA_NEW(&score->arena, int64_t, records);
}

static void add_to_cohort(struct cohort *cohort, const struct fate *fate)
{
    cohort->jobs++;
    if (fate->why != WHY_NONE)
        return;
    cohort->ran++;
    cohort->waited += (double)fate->wait;
    cohort->longest_wait = number_max(cohort->longest_wait, fate->wait);
    cohort->core_seconds += (double)fate->cpu / MILLICORES * (double)fate->held_for;
    if (fate->recorded_wait == TIME_NONE)
        return;
    cohort->recorded++;
    cohort->recorded_waited += (double)fate->recorded_wait;
}

static void add_by_name(struct score *score, struct cohorts *cohorts, const char *name,
                        const struct fate *fate)
{
    if (!name)
        return;
    void **slot = map_slot_string(&cohorts->by_name, &score->arena, name);
    struct cohort *cohort = *slot;
    if (!cohort) {
        cohort = ARENA_NEW(&score->arena, struct cohort, 1);
        cohort->name = arena_string(&score->arena, name);
        *slot = cohort;
        *LIST_PUSH(&score->arena, cohorts) = cohort;
    }
    add_to_cohort(cohort, fate);
}

static int size_of(int64_t cpu)
{
    int size = 0;
    while (size + 1 < JOB_SIZES && cpu > (int64_t)MILLICORES << (2 * size))
        size++;
    return size;
}

static int64_t slowdown_of(int64_t wait, int64_t runtime)
{
    int64_t bounded = number_max(runtime, SLOWDOWN_BOUND);
    return number_max(number_add(number_multiply(wait + runtime, 1000), bounded / 2) / bounded,
                      1000);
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
    add_by_name(score, &score->users, fate->answer->request->user, fate);
    add_by_name(score, &score->queues, fate->answer->request->queue, fate);
    if (fate->why != WHY_NONE) {
        add_never_ran(score, fate);
        return;
    }
    add_sample(&score->waits, fate->wait);
    add_to_cohort(&score->sizes[size_of(fate->cpu)], fate);
    if (fate->recorded_wait != TIME_NONE) {
        add_sample(&score->recorded.waits, fate->recorded_wait);
        add_sample(&score->recorded.slowdowns, slowdown_of(fate->recorded_wait, fate->held_for));
        add_sample(&score->recorded.errors, llabs(fate->wait - fate->recorded_wait));
    }
    if (fate->turnaround == TIME_NONE)
        return;
    add_sample(&score->turnarounds, fate->turnaround);
    add_sample(&score->slowdowns, slowdown_of(fate->wait, fate->held_for));
    score->killed += fate->killed;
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

static int cohort_order(const void *a, const void *b)
{
    const struct cohort *first = *(const struct cohort *const *)a;
    const struct cohort *second = *(const struct cohort *const *)b;
    int order = NUMBER_ORDER(second->core_seconds, first->core_seconds);
    return order ? order : strcmp(first->name, second->name);
}

void score_close(struct score *score)
{
    struct recorded_score *recorded = &score->recorded;
    struct samples *all[] = {&score->waits,    &score->turnarounds,  &score->slowdowns,
                             &recorded->waits, &recorded->slowdowns, &recorded->errors};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        LIST_SORT(all[i], sample_order);
    LIST_SORT(&score->users, cohort_order);
    LIST_SORT(&score->queues, cohort_order);
}

void score_free(struct score *score)
{
    arena_free(&score->arena);
}

/* Playing the queues forward with a count in the place of the nodes.
 *
 * Where all that wait in a line ask for some number of one portion, such as a whole node or a core,
 * any free portion is as good as another. A dispatch under fcfs or easy then starts the same groups
 * wherever it puts them, so nothing has to be placed or written. The line is read only as far as a
 * dispatch would look, and the first waiter that asks for anything else ends the try.
 *
 * A line's pool is the portions that are free, and those that holds will give back. Two lines must
 * have no node in common.
 */
#include "ops/queue/queue.h"

/* Portions that come free. */
struct refill {
    int64_t time;
    int64_t count;
};

struct refills {
    LIST_OF(struct refill); /* the latest first */
};

struct counted_waiter {
    int64_t count;
    int64_t duration;
    bool is_asker;
    bool is_ahead; /* of the asker, by rank */
};

struct counted_line {
    struct line_walk *walk; /* NULL once all are read */
    uint32_t depth;         /* how many a dispatch looks at: 1 under fcfs */
    uint64_t portion; /* a hash of what it is, and of when each node has it; 0 before any is read */
    int64_t free;
    struct refills refills;
    struct {
        LIST_OF(struct counted_waiter);
    } waiters; /* those from `first` on still wait */
    uint32_t first;
    int64_t least; /* that any which was read asks for */
    uint64_t last_shape;
    int64_t last_count;
};

struct counted_play {
    struct session *session;
    struct arena arena;
    struct rank asker;
    struct map counts;   /* by shape */
    struct map portions; /* by need */
    uint64_t *claimed;   /* the nodes of every pool */
    struct {
        LIST_OF(struct counted_line);
    } lines;
    struct refills ends; /* as counts of groups */
    bool failed;
    int64_t now;
    bool asker_started;
    uint32_t started;       /* in this dispatch */
    uint32_t started_ahead; /* of those */
};

static int latest_first(const void *left, const void *right)
{
    return NUMBER_ORDER(((const struct refill *)right)->time, ((const struct refill *)left)->time);
}

static void add_refill(struct counted_play *play, struct refills *refills, struct refill refill)
{
    uint32_t at = 0;
    for (uint32_t end = refills->count; at < end;) {
        uint32_t middle = at + (end - at) / 2;
        if (refills->items[middle].time > refill.time)
            at = middle + 1;
        else
            end = middle;
    }
    if (at < refills->count && refills->items[at].time == refill.time) {
        refills->items[at].count += refill.count;
        return;
    }
    (void)LIST_PUSH(&play->arena, refills);
    memmove(refills->items + at + 1, refills->items + at,
            (refills->count - 1 - at) * sizeof refill);
    refills->items[at] = refill;
}

static int64_t take_refills(struct refills *refills, int64_t now)
{
    int64_t count = 0;
    while (refills->count && refills->items[refills->count - 1].time <= now)
        count += refills->items[--refills->count].count;
    return count;
}

/* A whole node is one portion, whatever is asked of it. The line's first need fills its pool. */
static uint64_t survey_portion(struct counted_play *play, struct counted_line *line,
                               const struct need *need)
{
    struct session *session = play->session;
    struct index *index = ledger_index(session->ledger);
    struct window window = {.now = session->now, .ignore_reservations = true};
    int64_t most = need->demand.vacant ? 1 : INT32_MAX;
    uint64_t portion = need->demand.vacant ? 0 : need_hash(index, need);
    BITMAP_EACH(position, need->nodes, index_survey(index)->nodes) {
        struct arena_mark mark = arena_mark(session->scratch);
        struct room_steps steps =
            timeline_rooms(index, position, &window, &need->demand, session->scratch);
        int64_t room = 0;
        LIST_EACH(step, &steps) {
            struct refill refill = {step->time, number_min(step->room, most) - room};
            play->failed |= step->room == INT32_MAX && !need->demand.vacant;
            if (refill.count == 0)
                continue;
            room += refill.count;
            portion = hash_number(hash_number(portion + position) + (uint64_t)refill.time);
            if (!line->portion)
                *LIST_PUSH(&play->arena, &line->refills) = refill;
        }
        arena_rewind(session->scratch, mark);
    }
    return portion | 1;
}

static void open_pool(struct counted_play *play, struct counted_line *line, const struct need *need)
{
    uint32_t words = index_survey(ledger_index(play->session->ledger))->node_blocks;
    line->portion = survey_portion(play, line, need);
    LIST_SORT(&line->refills, latest_first);
    line->free = take_refills(&line->refills, INT64_MIN);
    play->failed |= bitmap_overlaps(play->claimed, need->nodes, words);
    bitmap_add(play->claimed, need->nodes, words);
}

static bool is_line_portion(struct counted_play *play, struct counted_line *line,
                            const struct need *need, uint64_t number)
{
    uint64_t key = hash_number(need_hash(ledger_index(play->session->ledger), need) + number);
    void **known = map_slot(&play->portions, &play->arena, key);
    if (!line->portion)
        open_pool(play, line, need);
    else if (!*known && survey_portion(play, line, need) != line->portion)
        return false;
    *known = line;
    return true;
}

/* How many of the line's portion it asks for. */
static int64_t count_of(struct counted_play *play, struct counted_line *line,
                        const struct waiter *waiter)
{
    struct session *session = play->session;
    int64_t *count = slot_value(map_slot(&play->counts, &play->arena, waiter->shape), &play->arena,
                                sizeof *count);
    if (*count)
        return *count;
    struct arena_mark mark = arena_mark(session->scratch);
    struct matcher *matcher = sieve_plain_matcher(session, waiter);
    const struct need *need = matcher ? matcher_sole_need(matcher) : NULL;
    if (need && is_line_portion(play, line, need, waiter->line))
        *count = need->count;
    else
        play->failed = true;
    arena_rewind(session->scratch, mark);
    return *count;
}

/* Reads on until `wanted` wait, or the line has no more. Gives how many do. */
static uint32_t read_on(struct counted_play *play, struct counted_line *line, uint32_t wanted)
{
    if (line->first > line->waiters.count / 2) {
        line->waiters.count -= line->first;
        memmove(line->waiters.items, line->waiters.items + line->first,
                line->waiters.count * sizeof *line->waiters.items);
        line->first = 0;
    }
    while (line->walk && !play->failed && line->waiters.count - line->first < wanted) {
        const struct waiter *waiter = line_walk_next(line->walk);
        if (!waiter) {
            line->walk = NULL;
            break;
        }
        play->failed |= !waiter->rank.ordinary;
        if (!line->last_count || waiter->shape != line->last_shape)
            line->last_count = count_of(play, line, waiter);
        line->last_shape = waiter->shape;
        line->least = number_min(line->least, line->last_count);
        *LIST_PUSH(&play->arena, &line->waiters) = (struct counted_waiter){
            line->last_count, waiter->duration, waiter->rank.id == play->asker.id,
            rank_precedes(&waiter->rank, &play->asker)};
    }
    return play->failed ? 0 : line->waiters.count - line->first;
}

/* Starts the waiter that has `place` others ahead of it. */
static void start(struct counted_play *play, struct counted_line *line, uint32_t place)
{
    struct counted_waiter *front = line->waiters.items + line->first++;
    struct counted_waiter waiter = front[place];
    memmove(front + 1, front, place * sizeof waiter);
    line->free -= waiter.count;
    play->asker_started |= waiter.is_asker;
    play->started++;
    play->started_ahead += waiter.is_ahead;
    int64_t end = number_add(play->now, waiter.duration);
    if (end == TIME_NEVER)
        return;
    add_refill(play, &line->refills, (struct refill){end, waiter.count});
    add_refill(play, &play->ends, (struct refill){end, 1});
}

/* When the head starts, and how many portions it leaves free then. One with no start would be given
 * nodes of its own, so that a count no longer tells all. */
static struct refill plan_head(struct counted_play *play, const struct counted_line *line)
{
    struct refill plan = {TIME_NONE, line->free - line->waiters.items[line->first].count};
    for (uint32_t i = line->refills.count; i-- > 0;) {
        const struct refill *refill = &line->refills.items[i];
        if (plan.count >= 0 && refill->time > plan.time)
            break;
        plan = (struct refill){number_max(refill->time, play->now), plan.count + refill->count};
    }
    play->failed |= plan.count < 0;
    return plan;
}

static void dispatch_line(struct counted_play *play, struct counted_line *line)
{
    line->free += take_refills(&line->refills, play->now);
    while (read_on(play, line, line->depth) && line->waiters.items[line->first].count <= line->free)
        start(play, line, 0);
    if (play->failed || line->first == line->waiters.count)
        return;
    struct refill head = plan_head(play, line);
    for (uint32_t place = 1; place < number_min(read_on(play, line, line->depth), line->depth) &&
                             line->free >= line->least;) {
        const struct counted_waiter *waiter = &line->waiters.items[line->first + place];
        bool outlasts = head.time < number_add(play->now, waiter->duration);
        if (waiter->count > line->free || (outlasts && waiter->count > head.count)) {
            place++;
            continue;
        }
        head.count -= outlasts ? waiter->count : 0;
        start(play, line, place);
    }
}

/* Its only reservation, if it has one, must be that of its first waiter under easy. */
static void open_line(struct counted_play *play, uint64_t number)
{
    struct ledger *ledger = play->session->ledger;
    enum queue_policy policy = queue_policy_of(ledger_config(ledger), number);
    const struct waiter *first = line_walk_next(ledger_walk_lines(ledger, number, &play->arena));
    if (!first)
        return;
    uint32_t owed = policy == QUEUE_EASY;
    play->failed |= policy == QUEUE_CONSERVATIVE || first->reserved != owed ||
                    ledger_reservations(ledger, number, NULL, 2, &play->arena).count != owed;
    struct counted_line *line = LIST_PUSH(&play->arena, &play->lines);
    *line =
        (struct counted_line){ledger_walk_lines(ledger, number, &play->arena),
                              owed ? queue_depth(ledger_config(ledger)) : 1, .least = INT64_MAX};
    if (read_on(play, line, line->depth))
        plan_head(play, line);
}

static void play_on(struct counted_play *play, uint32_t ends_most, struct forecast_known *result)
{
    for (int64_t ended = 0; play->ends.count && !play->failed && !play->asker_started;) {
        play->now = number_max(play->now, play->ends.items[play->ends.count - 1].time);
        ended += take_refills(&play->ends, play->now);
        if (ended > ends_most)
            return;
        play->started = play->started_ahead = 0;
        LIST_EACH(line, &play->lines)
            dispatch_line(play, line);
        result->ahead += play->asker_started ? play->started_ahead : play->started;
        result->start = play->asker_started ? play->now : TIME_NONE;
    }
}

bool queue_play_by_count(struct session *session, const struct rank *asker,
                         const struct end_times *ends, uint32_t ends_most,
                         struct forecast_known *result)
{
    const struct config *config = ledger_config(session->ledger);
    if (!queue_heeds_room_alone(session))
        return false;
    struct counted_play play = {session, .asker = *asker, .now = session->now};
    struct forecast_known found = *result;
    play.claimed = filter_no_node(ledger_index(session->ledger), &play.arena);
    for (uint64_t line = 0; line < LINE_FIRST_QUEUE + config->queues.count; line++)
        open_line(&play, line);
    LIST_EACH(end, ends)
        *LIST_PUSH(&play.arena, &play.ends) = (struct refill){*end, 1};
    LIST_SORT(&play.ends, latest_first);
    play_on(&play, ends_most, &found);
    if (!play.failed)
        *result = found;
    arena_free(&play.arena);
    return !play.failed;
}

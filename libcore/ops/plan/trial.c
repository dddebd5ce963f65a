#include "ops/plan/trial.h"

/* Choices that picks_fewest() tries, and trials that picks_trim() makes. */
enum { MOST_CHOICES = 1 << 14, MOST_TRIMS = 1 << 12 };

struct listener {
    struct arena *arena;
    struct answers answers;
};

static void keep_answer(void *context, struct ledger *ledger, const struct answer *answer)
{
    struct listener *listener = context;
    (void)ledger;
    *LIST_PUSH(listener->arena, &listener->answers) = *answer;
}

struct answers trial_answers(const struct trial *trial, const struct admit_options *options)
{
    struct session *session = trial->session;
    struct listener listener = {session->scratch, {0}};
    const struct report *outer = session->report;
    struct report report = {keep_answer, .context = &listener};
    session->report = &report;
    if (options->together || trial->requests->count > 1) {
        admit_together(session, trial->requests, options);
    } else {
        struct answer answer = admit_request(session, trial->requests->items, options);
        report_answer(session, &answer);
    }
    session->report = outer;
    return listener.answers;
}

bool answers_all_fit(const struct answers *answers)
{
    LIST_EACH(answer, answers)
        if (answer->status != STATUS_FITS)
            return false;
    return true;
}

static void dispatch_quietly(struct session *session)
{
    const struct report *outer = session->report;
    struct report report = {0};
    session->report = &report;
    dispatch(session);
    session->report = outer;
}

bool trial_fits(const struct trial *trial)
{
    struct session *session = trial->session;
    struct arena_mark mark = arena_mark(session->scratch);
    struct whatif whatif = whatif_begin(session);
    if (ledger_has_waiters(session->ledger))
        dispatch_quietly(session);
    struct answers answers = trial_answers(trial, &trial->options);
    bool fits = answers_all_fit(&answers);
    whatif_undo(&whatif);
    arena_rewind(session->scratch, mark);
    return fits;
}

struct picks picks_all(uint32_t count, struct arena *arena)
{
    struct picks all = {ARENA_NEW(arena, uint32_t, count), count, count};
    for (uint32_t i = 0; i < count; i++)
        all.items[i] = i;
    return all;
}

static struct whatif take_away(const struct pick_search *search, const struct picks *picks)
{
    struct whatif whatif = whatif_begin(search->trial->session);
    LIST_EACH(number, picks)
        search->take_away(search->context, &whatif, *number);
    return whatif;
}

bool picks_make_room(const struct pick_search *search, const struct picks *picks)
{
    struct whatif whatif = take_away(search, picks);
    bool fits = trial_fits(search->trial);
    whatif_undo(&whatif);
    return fits;
}

/* Junker's QuickXplain: what the later half must give beside all of the earlier, and then what the
 * earlier must give beside that. `has_changed` if the last trial was of another cluster. */
static void trim(const struct pick_search *search, struct picks rest, bool has_changed,
                 uint32_t *trials, struct picks *needed)
{
    struct arena *arena = search->trial->mover.arena;
    if (has_changed && (*trials)++ < MOST_TRIMS && trial_fits(search->trial))
        return;
    if (rest.count <= 1 || *trials >= MOST_TRIMS) {
        LIST_EACH(number, &rest)
            *LIST_PUSH(arena, needed) = *number;
        return;
    }
    struct picks earlier = {rest.items, rest.count / 2, 0};
    struct picks later = {rest.items + earlier.count, rest.count - earlier.count, 0};
    uint32_t before = needed->count;
    struct whatif whatif = take_away(search, &earlier);
    trim(search, later, true, trials, needed);
    whatif_undo(&whatif);
    struct picks given = {needed->count ? needed->items + before : NULL, needed->count - before, 0};
    whatif = take_away(search, &given);
    trim(search, earlier, given.count > 0, trials, needed);
    whatif_undo(&whatif);
}

struct picks picks_trim(const struct pick_search *search, const struct picks *picks)
{
    struct picks needed = {0};
    uint32_t trials = 0;
    trim(search, *picks, false, &trials, &needed);
    return needed;
}

/* Steps through the ascending lists of `size` places among `count`. */
static bool next_choice(uint32_t *places, uint32_t size, uint32_t count)
{
    uint32_t last = size;
    while (last > 0 && places[last - 1] == count - (size - last) - 1)
        last--;
    if (last == 0)
        return false;
    places[last - 1]++;
    for (uint32_t i = last; i < size; i++)
        places[i] = places[i - 1] + 1;
    return true;
}

static bool find_of_size(const struct pick_search *search, const struct picks *all,
                         struct picks *choice)
{
    struct arena *scratch = search->trial->session->scratch;
    struct picks places = picks_all(choice->count, scratch);
    struct arena_mark mark = arena_mark(scratch);
    do {
        arena_rewind(scratch, mark);
        for (uint32_t i = 0; i < choice->count; i++)
            choice->items[i] = all->items[places.items[i]];
        if (picks_make_room(search, choice) &&
            (!search->accepts || search->accepts(search->context, choice)))
            return true;
    } while (next_choice(places.items, choice->count, all->count));
    return false;
}

bool picks_fewest(const struct pick_search *search, const struct picks *all, uint32_t most,
                  struct picks *found)
{
    uint64_t choices = 1;
    uint64_t tried = 0;
    /* Each trial runs a dispatch. */
    uint64_t bound =
        MOST_CHOICES /
        (1 + store_count(ledger_store(search->trial->session->ledger), TABLE_LINES) / 8);
    for (uint32_t size = 1; size <= most && size <= all->count; size++) {
        choices = choices * (all->count - size + 1) / size;
        tried += choices;
        if (tried > bound)
            break;
        struct picks choice = picks_all(size, search->trial->session->scratch);
        if (find_of_size(search, all, &choice)) {
            *found = choice;
            return true;
        }
    }
    return false;
}

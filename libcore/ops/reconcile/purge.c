/* Purging the groups that are stale, at the rate that --max-purge allows, and the reservations that
 * nobody has claimed. */
#include "ops/queue/queue.h"
#include "ops/reconcile/apply.h"

static int longest_stale_first(const void *left, const void *right)
{
    const struct purge *a = left;
    const struct purge *b = right;
    int order = NUMBER_ORDER(a->stale_since, b->stale_since);
    return order ? order : NUMBER_ORDER(a->id, b->id);
}

static void purge_group(struct session *session, const struct purge *purge)
{
    struct arena_mark mark = arena_mark(session->scratch);
    const struct group *group = ledger_group(session->ledger, purge->id, session->scratch);
    if (group)
        end_group(session, group, &purge->release);
    arena_rewind(session->scratch, mark);
}

static bool is_rationed(const struct purge *purge)
{
    return !text_equal(purge->release.reason, PURGED_FINISHED);
}

/* Many groups that go at once may be a wrong snapshot. That is believed once it has lasted. */
static void purge_at_rate(struct application *application, struct purges *rationed)
{
    const struct coverage *coverage = application->coverage;
    uint32_t purged = 0;
    LIST_SORT(rationed, longest_stale_first);
    LIST_EACH(purge, rationed) {
        if (purged == coverage->max_purge ||
            coverage->moment.time - purge->stale_since < coverage->moment.grace)
            break;
        purge_group(application->session, purge);
        purged++;
    }
    application->held_back = true;
    report_warning(application->session,
                   "%u stale group%s, over --max-purge %lld; %u kept back, to go at that rate once "
                   "they have been missing for --grace",
                   rationed->count, rationed->count == 1 ? "" : "s", (long long)coverage->max_purge,
                   rationed->count - purged);
}

void purge_stale(struct application *application, const struct purges *purges)
{
    int64_t most = application->coverage->max_purge;
    struct purges rationed = {0};
    if (most >= 0)
        LIST_EACH(purge, purges)
            if (is_rationed(purge))
                *LIST_PUSH(application->arena, &rationed) = *purge;
    bool too_many = most >= 0 && rationed.count > most;
    LIST_EACH(purge, purges)
        if (!too_many || !is_rationed(purge))
            purge_group(application->session, purge);
    if (too_many)
        purge_at_rate(application, &rationed);
}

static bool could_start(struct session *session, uint64_t id)
{
    struct whatif whatif = whatif_begin(session);
    dispatch_retry(session, id);
    bool starts =
        ledger_listed_group(session->ledger, id, session->scratch)->status == GROUP_ALLOCATED;
    whatif_undo(&whatif);
    return starts;
}

void purge_if_unclaimed(struct session *session, uint64_t id, const struct moment *moment)
{
    const struct group *group = ledger_group(session->ledger, id, session->scratch);
    if (!group)
        return;
    /* Its owner cannot claim it while something that overruns is in the way. */
    int64_t due = number_max(group->start, group->blocked_at);
    if (due <= 0 || !could_start(session, id)) {
        struct group blocked = *group;
        blocked.blocked_at = moment->time;
        life_change(session, group, &blocked);
    } else if (moment_is_past_grace(moment, group, due)) {
        end_group(session, group,
                  &(struct release){.purged = true, .reason = PURGED_NEVER_STARTED});
    }
}

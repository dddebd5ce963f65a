/* The snapshot table. */
#include "ops/reconcile/evidence.h"

static bool is_since(int64_t finished, int64_t since)
{
    return finished == TIME_NONE || finished >= since;
}

bool evidence_counts_pod(const struct seen_pod *seen, int64_t since)
{
    return !pod_is_finished(seen) || is_since(seen->finished, since);
}

/* One failure decides, and otherwise all must have completed. */
static enum outcome combine(enum outcome so_far, bool failed)
{
    return failed || so_far == OUTCOME_FAILED ? OUTCOME_FAILED : OUTCOME_COMPLETED;
}

/* A failed pod says nothing of an owner that may retry it, so only ownerless pods give an outcome.
 */
static void count_pods(struct evidence *evidence, const struct seen_pods *pods, int64_t since)
{
    bool ownerless = true;
    enum outcome outcome = OUTCOME_UNKNOWN;
    LIST_EACH(item, pods) {
        const struct seen_pod *seen = *item;
        if (!evidence_counts_pod(seen, since))
            continue;
        ownerless &= pod_is_bare(seen);
        if (pod_is_finished(seen)) {
            evidence->finished_pods++;
            outcome = combine(outcome, seen->phase == PHASE_FAILED);
        } else if (seen->node) {
            evidence->live_pods++;
        } else {
            evidence->unbound_pods++;
        }
    }
    if (ownerless)
        evidence->outcome = outcome;
}

struct evidence evidence_of(const struct observation *observation, int64_t since, bool seen_running)
{
    struct evidence evidence = {0};
    count_pods(&evidence, &observation->pods, since);
    LIST_EACH(item, &observation->workloads) {
        const struct seen_workload *workload = *item;
        if (workload->state == WORKLOAD_ACTIVE) {
            evidence.active++;
            evidence.wanted += workload->members;
            evidence.may_want_more |= workload->members_unknown;
        } else if (workload->state == WORKLOAD_SUSPENDED) {
            evidence.suspended++;
        } else if (seen_running || is_since(workload->finished, since)) {
            /* Once the group has run, an end before its start is a difference between clocks. */
            evidence.finished++;
            evidence.outcome = combine(evidence.outcome, workload->state == WORKLOAD_FAILED);
        }
    }
    if (evidence.active + evidence.suspended + evidence.live_pods + evidence.unbound_pods > 0)
        evidence.outcome = OUTCOME_UNKNOWN;
    return evidence;
}

static bool shows_life(const struct evidence *evidence)
{
    return evidence->listed || evidence->live_pods + evidence->unbound_pods + evidence->active > 0;
}

bool evidence_shows_workload(const struct evidence *evidence)
{
    return shows_life(evidence) || evidence->suspended > 0;
}

int64_t group_made(const struct group *group)
{
    return group->status == GROUP_ALLOCATED ? group->start : group->submitted;
}

bool moment_precedes(const struct moment *moment, const struct group *group)
{
    LIST_EACH(binding, &group->bindings)
        if (moment->time <= binding->printed)
            return true;
    return moment->time < group_made(group) || group->id >= moment->first_later_id;
}

bool moment_is_past_grace(const struct moment *moment, const struct group *group, int64_t since)
{
    return moment->time - since > moment->grace + group->request.startup;
}

const char *evidence_purge_reason(const struct group *group, const struct evidence *evidence,
                                  const struct moment *moment)
{
    if (shows_life(evidence) || moment_precedes(moment, group))
        return NULL;
    if (evidence->finished + evidence->finished_pods > 0)
        return PURGED_FINISHED;
    if (group->seen_running)
        return evidence->suspended > 0 ? "suspended" : "gone";
    if (group->status != GROUP_ALLOCATED)
        return group->seen_workload && evidence->suspended == 0 ? "gone" : NULL;
    return moment_is_past_grace(moment, group, group->start) ? PURGED_NEVER_STARTED : NULL;
}

enum doubt evidence_doubt(const struct group *group, const struct evidence *evidence)
{
    if (evidence->kept_pods.count > 0 || (evidence->pods_doubt && evidence->finished == 0))
        return evidence->pods_doubt;
    /* A group that waits has only its object to show for itself. One that runs has its pods. */
    bool lives_by_object =
        group->status != GROUP_ALLOCATED && group->seen_workload && !group->object_unseen;
    return evidence->objects_doubt != DOUBT_KIND || lives_by_object ? evidence->objects_doubt
                                                                    : DOUBT_NONE;
}

bool evidence_is_unclaimed(const struct group *group, const struct evidence *evidence,
                           const struct moment *moment)
{
    return group->status == GROUP_RESERVED && !group->queued && group->start <= moment->time &&
           !shows_life(evidence) && !moment_precedes(moment, group) &&
           !evidence_doubt(group, evidence);
}

bool evidence_is_idle(const struct evidence *evidence)
{
    return evidence->active > 0 && evidence->wanted_is_known && !evidence->pods_doubt &&
           evidence->wanted + evidence->live_pods + evidence->unbound_pods == 0;
}

bool precedence_is_outdated(const struct precedence *precedence)
{
    if (precedence->last == TIME_NONE)
        return false;
    /* A run that began after this one and ended before it saw more. Whole seconds cannot show that
     * in one second, and neither can a clock that has stepped back meanwhile. */
    if (precedence->overtaken && !precedence->time_given)
        return precedence->time <= precedence->last || precedence->time > precedence->clock;
    return precedence->time < precedence->last && precedence->last <= precedence->clock;
}

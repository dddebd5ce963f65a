/* rm-grpcheck: would the request run, in the place of what the cluster has of it. */
#include "ops/admit/forecast.h"
#include "ops/admit/moves/moves.h"
#include "ops/admit/presume.h"
#include "ops/admit/rollout/rollout.h"

static struct candidates *name_candidates(struct attempt *attempt)
{
    struct arena *arena = attempt->scope.arena;
    struct index *index = attempt->scope.index;
    struct candidates *named = ARENA_NEW(arena, struct candidates, 1);
    struct window window = attempt_window(attempt);
    struct candidate_sets sets = matcher_candidates(attempt->matcher, &window);
    LIST_EACH(set, &sets) {
        struct strings nodes = {0};
        BITMAP_EACH(position, set->nodes, index_survey(index)->nodes)
            *LIST_PUSH(arena, &nodes) = index_name(index, position);
        LIST_SORT(&nodes, text_order);
        *LIST_PUSH(arena, named) = (struct role_candidates){set->role, nodes};
    }
    return named;
}

/* The answer keeps the group as it would be, with no id. A copy takes the room. */
static void take_room(struct admission *admission)
{
    struct session *session = admission->session;
    struct group *copy = arena_copy(session->scratch, admission->group, sizeof *copy);
    if (copy->name && ledger_group_id(session->ledger, copy->name))
        copy->name = NULL;
    admission->group = copy;
}

static void survey(struct admission *admission, const struct check_options *options)
{
    struct whatif nominees = nominees_begin(admission->session, &admission->group->request);
    if (options->candidates)
        admission->answer.candidates = name_candidates(&admission->attempt);
    if (options->explain) {
        struct window window = attempt_window(&admission->attempt);
        admission->answer.explain = matcher_misses(admission->attempt.matcher, &window);
    }
    if (options->copies)
        admission->answer.copies = copies_count(&admission->attempt);
    nominees_end(&nominees);
}

/* Candidates and copies are counted with all the old pods gone. So is an update that sticks judged
 * at first, since no strategy helps pods that have no room even then. */
static bool judge_without_old_pods(struct admission *admission, const struct rollout *rollout,
                                   const struct check_options *options, bool decides)
{
    admission_whatif(admission); /* the decision may need it, and it must end after this one */
    struct whatif whatif = whatif_begin(admission->session);
    rollout_lift(rollout, &whatif);
    bool prepared = admission_prepare(admission);
    if (prepared)
        survey(admission, options);
    if (prepared && decides && admission_decide(admission) == DECISION_START)
        admission->answer.status = STATUS_FITS;
    whatif_undo(&whatif);
    return prepared;
}

/* False if the answer is made. Otherwise the attempt has the placement that the update ends in. */
static bool roll(struct admission *admission, struct rollout *rollout,
                 const struct check_options *options)
{
    if (!rollout_play(rollout, admission, options->explain)) {
        if (judge_without_old_pods(admission, rollout, options, true))
            rollout_explain(rollout, admission);
        return false;
    }
    if (options->candidates || options->copies || options->explain)
        judge_without_old_pods(admission, rollout, options, false);
    rollout_finish(rollout, admission);
    if (!admission_prepare(admission))
        return false;
    /* Pods that stay where they are have shown that they run. */
    if (admission->terms.placement->count == 0) {
        admission->answer.unchecked = (struct strings){0};
        admission_doubt_cluster(admission, &admission->answer.unchecked);
    }
    return true;
}

/* True if it starts. */
static bool judge(struct admission *admission, const struct check_options *options)
{
    struct session *session = admission->session;
    struct request *request = &admission->group->request;
    struct rollout *rollout = options->rollout;
    admission_make_way(admission);
    if (!options->additional && existing_suspected(session, request))
        rollout = rollout_begin(admission_whatif(admission), request, &admission->answer.replaces);
    if (rollout ? !roll(admission, rollout, options) : !admission_prepare(admission))
        return false;
    if (rollout)
        rollout_warn(rollout, admission->asked, session->scratch);
    else
        survey(admission, options);
    enum decision decision = admission_decide(admission);
    forecast_start(admission, decision, !options->takes_room);
    return decision == DECISION_START;
}

static void check(struct admission *admission, const struct check_options *options)
{
    struct session *session = admission->session;
    struct answer *answer = &admission->answer;
    if (judge(admission, options))
        answer->status = STATUS_FITS;
    /* What withholds a yes for a whole set of requests does so once, at its end. */
    if (!admission->terms.assumes_all)
        recovery_withhold(admission->terms.recovery, answer, session->scratch);
    if (options->eventually && answer->status == STATUS_BUSY)
        assume_withholds(session, &admission->terms, answer);
    if (answer->status != STATUS_FITS ||
        !admission_accept(admission, GROUP_ALLOCATED, session->now, admission->attempt.holds))
        return;
    answer->status = STATUS_FITS;
    admission->accepted = options->takes_room;
    if (options->takes_room)
        take_room(admission);
}

static struct answer check_once(struct session *session, const struct request *request,
                                struct admit_terms terms, const struct check_options *options)
{
    struct admission admission;
    if (admission_open(&admission, session, request, terms) && admission_vet(&admission))
        check(&admission, options);
    return admission_close(&admission);
}

struct answer admit_check(struct session *session, const struct request *request,
                          struct admit_terms terms, const struct check_options *options)
{
    struct answer answer = check_once(session, request, terms, options);
    /* In a set, what the request replaces has been lifted beforehand. */
    if ((options->additional && !request->notes.runs_already) || options->eventually)
        return answer;
    const struct request *credited = presume_quota(session, request, &answer);
    if (!credited)
        return answer;
    struct answer at_best = check_once(session, credited, terms, options);
    return at_best.status == STATUS_BUSY ? answer : at_best;
}

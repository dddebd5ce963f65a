/* rm-grpcheck: would the request run, in the place of what the cluster has of it. */
#include "ops/admit/admission.h"
#include "ops/admit/ways.h"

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

static void check(struct admission *admission, const struct check_options *options)
{
    struct session *session = admission->session;
    struct attempt *attempt = &admission->attempt;
    struct answer *answer = &admission->answer;
    struct request *request = &admission->group->request;
    admission_make_way(admission);
    if (!options->additional && existing_suspected(session, request))
        answer->replaces = existing_lift(admission_whatif(admission), request);
    if (!admission_prepare(admission))
        return;
    struct whatif nominees = nominees_begin(session, request);
    if (options->candidates)
        answer->candidates = name_candidates(attempt);
    if (options->explain) {
        struct window window = attempt_window(attempt);
        answer->explain = matcher_misses(attempt->matcher, &window);
    }
    if (options->copies)
        answer->copies = copies_count(attempt);
    nominees_end(&nominees);
    enum decision decision = admission_decide(admission);
    if (decision == DECISION_NEEDS_ROOM)
        answer->start = ways_estimate(attempt);
    if (options->eventually && answer->status == STATUS_BUSY)
        assume_withholds(session, &admission->terms, answer);
    if (decision != DECISION_START ||
        !admission_accept(admission, GROUP_ALLOCATED, session->now, attempt->holds))
        return;
    answer->status = STATUS_FITS;
    admission->accepted = options->takes_room;
    if (options->takes_room)
        take_room(admission);
}

struct answer admit_check(struct session *session, const struct request *request,
                          struct admit_terms terms, const struct check_options *options)
{
    struct admission admission;
    if (admission_open(&admission, session, request, terms) && admission_vet(&admission))
        check(&admission, options);
    return admission_close(&admission);
}

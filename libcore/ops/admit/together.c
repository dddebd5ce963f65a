/* The requests are first admitted in turn. If one then finds no room, the fault may be in where the
 * earlier ones went, or in their order, so all are placed again as one gang before the answer is
 * no.
 */
#include "ops/admit/admit.h"

#include "ops/admit/assume.h"
#include "ops/admit/existing.h"
#include "ops/admit/vet.h"
#include "ops/policy/policy.h"

struct set_request {
    struct request request;
    const char *replaces;
    struct answer answer;
    const struct holds *placement;
    bool emptied; /* the group that it replaces has given up its holds */
};

struct set {
    struct session *session;
    struct admit_options options;
    LIST_OF(struct set_request);
};

/* True if every answer is a yes; otherwise the ledger is as it was. */
static bool admit_in_turn(struct set *set)
{
    struct whatif whatif = whatif_begin(set->session);
    bool all = true;
    LIST_EACH(entry, set) {
        set->options.terms.placement = entry->placement;
        entry->answer = admit_request(set->session, &entry->request, &set->options);
        entry->answer.replaces = entry->replaces;
        all &= entry->answer.group != NULL;
    }
    whatif_end(&whatif, all);
    return all;
}

/* Whether another placement of the others could turn this answer into a yes. */
static bool lacks_only_room(const struct answer *answer)
{
    static const enum reason_code others[] = {REASON_LIMIT, REASON_QUEUED, REASON_AFTER,
                                              REASON_INCOMPLETE};
    LIST_EACH(reason, &answer->refusal.reasons)
        for (size_t i = 0; i < sizeof others / sizeof *others; i++)
            if (reason->code == others[i])
                return false;
    if (answer->status == STATUS_BUSY || answer->status == STATUS_UNDECIDED)
        return true;
    /* The pods that it must be near may be later in the input. */
    LIST_EACH(role, &answer->request->roles)
        if (answer->status == STATUS_UNSATISFIABLE && role->attracts.count)
            return true;
    return false;
}

/* The parts as nominees see them: one request, of the lowest priority among them. */
static struct request joined(const struct joint_parts *parts, struct arena *arena)
{
    struct request whole = {.priority = INT64_MAX};
    LIST_EACH(part, parts) {
        whole.priority = number_min(whole.priority, part->request->priority);
        LIST_EACH(workload, &part->request->workloads)
            *LIST_PUSH(arena, &whole.workloads) = *workload;
        LIST_EACH(role, &part->request->roles)
            *LIST_PUSH(arena, &whole.roles) = *role;
    }
    return whole;
}

static enum fit place_jointly(struct set *set, enum plane plane, struct refusal *refusal)
{
    struct session *session = set->session;
    struct joint_parts parts = {0};
    struct window window = {
        .plane = plane, .now = session->now, .start = session->now, .duration = 1};
    LIST_EACH(entry, set) {
        const struct request *request = entry->answer.request;
        struct group timed = group_of(request, session->now);
        if (entry->answer.existing)
            continue;
        *LIST_PUSH(session->scratch, &parts) = (struct joint_part){
            .request = request,
            .queue = config_queue(ledger_config(session->ledger), request->queue),
        };
        if (window.duration && (!group_span(&timed) || group_span(&timed) > window.duration))
            window.duration = group_span(&timed);
    }
    struct scope scope = attempt_scope(session, &(struct request){0}, set->options.terms.policy);
    struct request whole = joined(&parts, session->scratch);
    struct whatif nominees = nominees_begin(session, &whole);
    enum fit fit = joint_place(&scope, &parts, &window, refusal);
    nominees_end(&nominees);
    const struct joint_part *part = parts.items;
    LIST_EACH(entry, set)
        if (fit == FIT_YES && plane == PLANE_NOW && !entry->answer.existing)
            entry->placement = &part++->holds;
    return fit;
}

static void refuse_the_failed(struct set *set, enum status status, const struct refusal *refusal)
{
    LIST_EACH(entry, set) {
        struct answer *answer = &entry->answer;
        answer->start = TIME_NONE;
        if (answer->group ||
            (answer->status == STATUS_UNSATISFIABLE && status == STATUS_UNSATISFIABLE))
            continue;
        answer->status = status;
        if (status == STATUS_UNSATISFIABLE)
            answer->refusal.message =
                arena_format(set->session->scratch,
                             "%s; the requests do not fit together even on the idle cluster",
                             answer->refusal.message);
        else if (status == STATUS_UNDECIDED)
            answer->refusal = *refusal;
    }
}

/* One gang knows nothing of members that are bound already, or of groups being replaced. */
static bool starts_afresh(struct set *set)
{
    LIST_EACH(entry, set) {
        struct request request = *entry->answer.request;
        if (set->options.mode == ADMIT_CHECK || entry->answer.existing)
            continue;
        const struct group *standing = existing_group(set->session, &request, false);
        if ((standing && !entry->emptied) || existing_pods(set->session, &request, standing).count)
            return false;
    }
    return set->options.mode != ADMIT_BIND;
}

static bool admit_jointly(struct set *set)
{
    LIST_EACH(entry, set)
        if (!entry->answer.group && !lacks_only_room(&entry->answer))
            return false;
    if (set->count < 2 || !starts_afresh(set))
        return false;
    struct refusal refusal;
    struct refusal unused;
    enum fit now = place_jointly(set, PLANE_NOW, &refusal);
    if (now == FIT_YES)
        return admit_in_turn(set);
    enum fit ever = place_jointly(set, PLANE_IDLE, &unused);
    /* Jobspecs are placed by a rule that never goes back on a choice, so its no is final. */
    bool by_rule = false;
    LIST_EACH(entry, set)
        by_rule |= entry->request.shapes.count > 0 || request_is_divided(&entry->request);
    if (ever == FIT_NO)
        refuse_the_failed(set, STATUS_UNSATISFIABLE, &refusal);
    else
        refuse_the_failed(set, now == FIT_NO || by_rule ? STATUS_BUSY : STATUS_UNDECIDED, &refusal);
    return false;
}

/* Leaves a running group that the entry replaces only its pods. False if there is none. */
static bool empty_replaced(struct session *session, const struct set_request *entry)
{
    struct request request = *entry->answer.request;
    const struct group *standing =
        entry->answer.existing ? NULL : existing_group(session, &request, false);
    if (!standing || standing->status != GROUP_ALLOCATED ||
        standing->digest == vet_digest(&request, session->scratch))
        return false;
    life_hold_again(session, standing, members_where(&standing->holds, true, session->scratch));
    return true;
}

/* With --replace, one request may need what a later one frees. */
static bool admit_or_replace_jointly(struct set *set)
{
    bool replaces = set->options.submit.replace && set->count > 1;
    LIST_EACH(entry, set)
        replaces &= entry->answer.group || lacks_only_room(&entry->answer);
    if (!replaces)
        return admit_jointly(set);
    struct whatif whatif = whatif_begin(set->session);
    LIST_EACH(entry, set)
        entry->emptied = empty_replaced(set->session, entry);
    bool all = admit_in_turn(set) || admit_jointly(set);
    whatif_end(&whatif, all);
    return all;
}

/* What rm-match had granted is not granted after all. */
static void withdraw(struct set *set)
{
    const char *culprit = NULL;
    enum status status = STATUS_UNDECIDED;
    LIST_EACH(entry, set) {
        if (entry->answer.group)
            continue;
        culprit = text_or(culprit, entry->answer.name);
        if (entry->answer.status != STATUS_UNDECIDED)
            status = STATUS_BUSY;
    }
    LIST_EACH(entry, set) {
        struct answer *answer = &entry->answer;
        if (!answer->group)
            continue;
        const struct group *stored =
            answer->existing && set->options.mode != ADMIT_BIND
                ? ledger_group(set->session->ledger, answer->group->id, set->session->scratch)
                : NULL;
        if (stored && stored->digest == answer->group->digest &&
            (stored->holds.count || stored->status != GROUP_ALLOCATED)) {
            *answer = answer_of_group(stored);
            answer->existing = true;
            continue;
        }
        struct strings unchecked = answer->unchecked;
        *answer = answer_for(status, answer->request);
        answer->unchecked = unchecked;
        answer->refusal = refusal_of(
            set->session->scratch, (struct reason){.code = REASON_TOGETHER, .key = culprit},
            arena_format(set->session->scratch, "it has room, but %s was refused",
                         text_or(culprit, "another request")));
    }
}

/* What is unchecked is judged last, so that its room counts against the others, and a certain no
 * is not hidden behind a doubt. True if any yes is withheld. */
static bool withhold(struct set *set, const struct admit_options *options)
{
    bool any = false;
    LIST_EACH(entry, set)
        if (entry->answer.group ||
            (options->check.eventually && entry->answer.status == STATUS_BUSY))
            any |= assume_withholds(set->session, &options->terms, &entry->answer);
    return any;
}

void admit_together(struct session *session, const struct requests *requests,
                    const struct admit_options *options)
{
    struct set set = {.session = session, .options = *options};
    struct whatif whatif = whatif_begin(session);
    set.options.terms.assumes_all = true;
    set.options.check.takes_room = true;
    set.options.check.additional = true;
    /* All that is replaced comes out first, since one workload may grow into what another frees. */
    LIST_EACH(request, requests) {
        struct set_request *entry = LIST_PUSH(session->scratch, &set);
        entry->request = *request;
        if (options->mode == ADMIT_CHECK && !options->check.additional && !request->notes.error)
            entry->replaces = existing_lift(&whatif, &entry->request);
    }
    bool all = admit_in_turn(&set) || admit_or_replace_jointly(&set);
    all &= !withhold(&set, options);
    whatif_end(&whatif, all && options->mode != ADMIT_CHECK);
    if (!all && options->mode != ADMIT_CHECK)
        withdraw(&set);
    LIST_EACH(entry, &set)
        report_answer(session, &entry->answer);
}

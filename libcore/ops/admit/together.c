/* The requests are first admitted in turn. If one then finds no room, the fault may be in where the
 * earlier ones went, or in their order, so all are placed again as one gang before the answer is
 * no.
 *
 * A chart has phases. Helm's hooks come before the rest or after it, one at a time. Among the rest,
 * what takes room for good goes ahead of a rollout that needs it for a time, since it may get there
 * first; and what is refused is tried again once a rollout has freed some.
 */
#include "ops/admit/admit.h"

#include "ops/admit/assume.h"
#include "ops/admit/existing.h"
#include "ops/admit/moves/moves.h"
#include "ops/admit/rollout/rollout.h"
#include "ops/admit/vet.h"
#include "ops/policy/policy.h"

/* The requests that take their turn at one point of a release, in the order of admission. */
enum wave {
    WAVE_HOOK_BEFORE,
    WAVE_NEW, /* none of its pods stays meanwhile */
    WAVE_GROWING,
    WAVE_ROLLING,
    WAVE_STAGED, /* it has stages that hold no room, so they are judged beside all the others */
    WAVE_HOOK_AFTER,
};

struct set_request {
    struct request request;
    enum wave wave;
    const char *replaces;
    struct rollout *rollout;
    struct answer answer;
    const struct holds *placement;
    bool emptied; /* the group that it replaces has given up its holds */
    bool joins;   /* it has a part in the joint gang */
};

struct set {
    struct session *session;
    struct admit_options options;
    bool keeps_pods; /* a check is of one more copy of each workload */
    LIST_OF(struct set_request);
    struct set_request **turns; /* the same, by wave */
};

static bool is_hook(const struct set_request *entry)
{
    return entry->wave == WAVE_HOOK_BEFORE || entry->wave == WAVE_HOOK_AFTER;
}

static int turn_order(const void *first, const void *second)
{
    const struct set_request *a = *(struct set_request *const *)first;
    const struct set_request *b = *(struct set_request *const *)second;
    int order = NUMBER_ORDER(a->wave, b->wave);
    order =
        order ? order : NUMBER_ORDER(a->request.notes.hook.weight, b->request.notes.hook.weight);
    if (order == 0 && is_hook(a))
        order = strcmp(text_or(a->request.group, ""), text_or(b->request.group, ""));
    return order ? order : NUMBER_ORDER(a, b);
}

static void sort_turns(struct set *set)
{
    set->turns = ARENA_NEW(set->session->scratch, struct set_request *, set->count);
    bool sorted = true;
    for (uint32_t i = 0; i < set->count; i++) {
        set->turns[i] = &set->items[i];
        sorted &= set->items[i].wave == WAVE_NEW;
    }
    if (!sorted)
        qsort((void *)set->turns, set->count, sizeof *set->turns, turn_order);
}

/* A hook that runs to its end leaves its room to what follows, so even rm-match holds none. */
static void admit_hook(struct set *set, struct set_request *entry)
{
    struct admit_options options = set->options;
    options.terms.placement = NULL;
    options.check.additional = set->keeps_pods;
    options.check.rollout = NULL;
    options.check.takes_room = entry->request.notes.hook.stays;
    if (!options.check.takes_room)
        options.mode = ADMIT_CHECK;
    entry->answer = admit_request(set->session, &entry->request, &options);
}

static void admit_entry(struct set *set, struct set_request *entry)
{
    set->options.terms.placement = entry->placement;
    set->options.check.rollout = entry->rollout;
    entry->answer = admit_request(set->session, &entry->request, &set->options);
    entry->answer.replaces = entry->replaces;
}

/* Admits all but the hooks that have no yes so far. True if another round may admit more. */
static bool admit_round(struct set *set)
{
    bool refused = false;
    bool freed = false;
    for (uint32_t i = 0; i < set->count; i++) {
        struct set_request *entry = set->turns[i];
        if (is_hook(entry) || entry->answer.group)
            continue;
        admit_entry(set, entry);
        freed |= refused && entry->answer.group && entry->rollout;
        refused |= !entry->answer.group;
    }
    return freed;
}

/* True if every answer is a yes; otherwise the ledger is as it was. */
static bool admit_in_turn(struct set *set)
{
    struct whatif whatif = whatif_begin(set->session);
    LIST_EACH(entry, set)
        if (entry->wave != WAVE_HOOK_BEFORE)
            entry->answer.group = NULL;
    while (admit_round(set))
        continue;
    bool all = true;
    for (uint32_t i = 0; i < set->count; i++) {
        struct set_request *entry = set->turns[i];
        if (entry->wave == WAVE_HOOK_AFTER)
            admit_hook(set, entry);
        all &= entry->wave == WAVE_HOOK_BEFORE || entry->answer.group;
    }
    whatif_end(&whatif, all);
    return all;
}

/* True if they all run. One that runs again afterwards moves on to that wave. */
static bool admit_first_hooks(struct set *set)
{
    bool all = true;
    sort_turns(set);
    for (uint32_t i = 0; i < set->count && set->turns[i]->wave == WAVE_HOOK_BEFORE; i++) {
        struct set_request *entry = set->turns[i];
        const struct hook *hook = &entry->request.notes.hook;
        admit_hook(set, entry);
        all &= entry->answer.group != NULL;
        if (entry->answer.group && hook->after && !hook->stays)
            entry->wave = WAVE_HOOK_AFTER;
    }
    return all;
}

static bool has_reason(const struct answer *answer, enum reason_code code)
{
    LIST_EACH(reason, &answer->refusal.reasons)
        if (reason->code == code)
            return true;
    return false;
}

/* Whether another placement of the others could turn this answer into a yes. */
static bool lacks_only_room(const struct answer *answer)
{
    static const enum reason_code others[] = {REASON_LIMIT, REASON_QUEUED, REASON_AFTER,
                                              REASON_INCOMPLETE, REASON_QUOTA};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (has_reason(answer, others[i]))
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

/* The hooks that come after run one at a time, so the gang makes room for the first that had none.
 */
static void choose_parts(struct set *set)
{
    bool has_hook = false;
    for (uint32_t i = 0; i < set->count; i++) {
        struct set_request *entry = set->turns[i];
        entry->joins = !is_hook(entry) && !entry->answer.existing;
        if (entry->wave == WAVE_HOOK_AFTER && !entry->answer.group && !has_hook)
            entry->joins = has_hook = true;
    }
}

/* Now, a rollout's old pods are in place, and its part is the room that it needs beside them. */
static const struct request *part_of(const struct set_request *entry, enum plane plane,
                                     struct arena *arena)
{
    if (!entry->rollout || plane == PLANE_IDLE)
        return entry->answer.request;
    struct request headroom = rollout_headroom(entry->rollout, entry->answer.request, arena);
    return arena_copy(arena, &headroom, sizeof headroom);
}

static enum fit place_jointly(struct set *set, enum plane plane, struct refusal *refusal)
{
    struct session *session = set->session;
    struct joint_parts parts = {0};
    struct window window = {
        .plane = plane, .now = session->now, .start = session->now, .duration = 1};
    LIST_EACH(entry, set) {
        if (!entry->joins)
            continue;
        const struct request *request = part_of(entry, plane, session->scratch);
        struct group timed = group_of(request, session->now);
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
        if (fit == FIT_YES && plane == PLANE_NOW && entry->joins)
            entry->placement = &part++->holds;
    return fit;
}

static enum fit place_jointly_when_idle(struct set *set)
{
    struct refusal unused;
    struct whatif whatif = whatif_begin(set->session);
    LIST_EACH(entry, set)
        if (entry->rollout)
            rollout_lift(entry->rollout, &whatif);
    enum fit fit = place_jointly(set, PLANE_IDLE, &unused);
    whatif_undo(&whatif);
    return fit;
}

static void refuse_the_failed(struct set *set, enum status status, const struct refusal *refusal)
{
    LIST_EACH(entry, set) {
        struct answer *answer = &entry->answer;
        answer->start = TIME_NONE;
        if (answer->group || entry->wave == WAVE_HOOK_BEFORE ||
            (answer->status == STATUS_UNSATISFIABLE && status == STATUS_UNSATISFIABLE) ||
            (has_reason(answer, REASON_ROLLOUT) && status != STATUS_UNSATISFIABLE))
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
        if (set->options.mode == ADMIT_CHECK || entry->answer.existing || is_hook(entry))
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
        if (entry->wave != WAVE_HOOK_BEFORE && !entry->answer.group &&
            !lacks_only_room(&entry->answer))
            return false;
    if (set->count < 2 || !starts_afresh(set))
        return false;
    struct refusal refusal;
    choose_parts(set);
    enum fit now = place_jointly(set, PLANE_NOW, &refusal);
    if (now == FIT_YES)
        return admit_in_turn(set);
    enum fit ever = place_jointly_when_idle(set);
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
        entry->emptied = !is_hook(entry) && empty_replaced(set->session, entry);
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
    LIST_EACH(entry, set) {
        recovery_withhold(options->terms.recovery, &entry->answer, set->session->scratch);
        if (entry->answer.group ||
            (options->check.eventually && entry->answer.status == STATUS_BUSY))
            any |= assume_withholds(set->session, &options->terms, &entry->answer);
    }
    return any;
}

/* Of two requests for one workload, the second is one more copy. */
static bool is_repeated(const struct request *request, const struct map *rolling)
{
    bool repeated = false;
    LIST_EACH(workload, &request->workloads)
        repeated |= map_find(rolling, workload_hash(workload)) != NULL;
    return repeated;
}

/* All that goes in any case comes out first, since one workload may grow into what another frees.
 */
static void begin_updates(struct set *set, struct whatif *whatif)
{
    struct map rolling = {0};
    LIST_EACH(entry, set) {
        struct request *request = &entry->request;
        if (is_hook(entry) || set->keeps_pods || request->notes.error ||
            (rolling.count && is_repeated(request, &rolling)))
            continue;
        if (set->options.mode == ADMIT_CHECK)
            entry->rollout = rollout_begin(whatif, request, &entry->replaces);
        if (entry->rollout) {
            entry->wave = rollout_grows(entry->rollout, request) ? WAVE_GROWING : WAVE_ROLLING;
            *map_slot(&rolling, set->session->scratch, workload_hash(request->workloads.items)) =
                entry;
        } else if (set->options.mode == ADMIT_SUBMIT && request->notes.update &&
                   existing_has_pods(set->session, request)) {
            entry->wave = WAVE_ROLLING;
        }
    }
    sort_turns(set);
}

void admit_together(struct session *session, const struct requests *requests,
                    const struct admit_options *options)
{
    struct set set = {session, *options, .keeps_pods = options->check.additional};
    struct whatif whatif = whatif_begin(session);
    set.options.terms.assumes_all = true;
    set.options.check.takes_room = true;
    set.options.check.additional = true;
    set.options.check.set = requests;
    LIST_EACH(request, requests) {
        const struct hook *hook = &request->notes.hook;
        *LIST_PUSH(session->scratch, &set) =
            (struct set_request){*request, .wave = hook->before            ? WAVE_HOOK_BEFORE
                                                   : hook->after           ? WAVE_HOOK_AFTER
                                                   : request->notes.stages ? WAVE_STAGED
                                                                           : WAVE_NEW};
    }
    bool all = admit_first_hooks(&set);
    begin_updates(&set, &whatif);
    all &= admit_in_turn(&set) || admit_or_replace_jointly(&set);
    all &= !withhold(&set, options);
    whatif_end(&whatif, all && options->mode != ADMIT_CHECK);
    if (!all && options->mode != ADMIT_CHECK)
        withdraw(&set);
    LIST_EACH(entry, &set)
        report_answer(session, &entry->answer);
}

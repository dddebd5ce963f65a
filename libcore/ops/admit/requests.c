/* From the input of rm-match and rm-grpcheck to their answers, a batch at a time. */
#include "ops/admit/admit.h"

#include "format/format.h"
#include "match/common/common.h"
#include "ops/admit/binder.h"
#include "ops/admit/learn.h"
#include "ops/admit/moves/moves.h"
#include "ops/admit/partners.h"
#include "ops/admit/stages.h"
#include "ops/admit/ways.h"

#include <inttypes.h>

struct submission {
    const struct command *command;
    const struct admit_options *options;
    struct intake intake;
    struct snapshot seen; /* when binding */
    uint64_t answered;
};

static void override(struct request *request, const struct overrides *flags)
{
    request->group = text_or(flags->group, request->group);
    request->notes.renamed = flags->group != NULL;
    request->user = text_or(flags->user, request->user);
    request->queue = text_or(flags->queue, request->queue);
    request->parent = text_or(flags->parent, request->parent);
    request->window = text_or(flags->window, request->window);
    request->begin = flags->begin ? flags->begin : request->begin;
    if (flags->has_priority) {
        request->priority = flags->priority;
        LIST_EACH(role, &request->roles)
            role->priority = flags->priority;
    }
    if (flags->startup != TIME_NONE)
        request->startup = flags->startup;
    if (flags->duration != TIME_NONE) {
        request->duration = flags->duration;
        request->duration_from = flags->duration ? "--duration" : NULL;
        request->notes.clock_start = 0;
    }
}

/* A misspelt name would leave its node in, and turn a no into a yes. */
uint64_t *admit_named_nodes(struct session *session, const struct strings *hostlists,
                            struct error *error)
{
    struct index *index = ledger_index(session->ledger);
    struct filter named = label_filter(LABEL_NAME, RELATION_IN, (struct strings){0});
    LIST_EACH(hostlist, hostlists)
        if (!hostlist_parse(*hostlist, session->scratch, &named.requirement.values, error))
            return NULL;
    LIST_EACH(name, &named.requirement.values) {
        if (!filter_node_id(index, *name)) {
            fail_input(error, "the cluster has no node %s", *name);
            return NULL;
        }
    }
    return filter_nodes(index, &named, session->scratch);
}

struct answer admit_request(struct session *session, const struct request *request,
                            const struct admit_options *options)
{
    request = ways_choose(session, request, options->terms);
    struct answer refused;
    struct request waiting;
    if (request->notes.unmet.count > 0) {
        waiting = partners_awaited(session, request);
        request = &waiting;
    }
    if (request->notes.stages && stages_refuse(session, request, options, &refused))
        return refused;
    if (options->mode == ADMIT_CHECK)
        return preempt_check(session, request, options->terms, &options->check);
    if (options->mode == ADMIT_BIND)
        return admit_bind(session, request, options->terms);
    return admit_submit(session, request, options->terms, &options->submit);
}

static void answer_each(struct session *session, const struct requests *requests,
                        const struct admit_options *options, const bool *answered)
{
    struct partners partners = partners_find(session, requests, options, answered);
    struct arena_mark mark = arena_mark(session->scratch);
    for (uint32_t i = 0; i < requests->count; i++) {
        if ((answered && answered[i]) || partners_answer(&partners, session, i, options))
            continue;
        if (options->instead) {
            options->instead(session, &(struct requests){&requests->items[i], 1, 0}, options);
        } else {
            struct answer answer = admit_request(session, &requests->items[i], options);
            report_answer(session, &answer);
        }
        arena_rewind(session->scratch, mark);
    }
}

static bool has_waiting_pod(const struct request *request)
{
    LIST_EACH(member, &request->notes.members)
        if (!member->node)
            return true;
    return false;
}

/* Holds room for the latecomers of each gang whose pods are all bound. No pod waits for an answer,
 * so there is none. Gives the other requests. */
static struct requests hold_for_latecomers(struct session *session, const struct requests *requests,
                                           struct admit_terms terms)
{
    struct requests others = {0};
    struct arena_mark mark = arena_mark(session->scratch);
    terms.binder->out_of_turn = true;
    LIST_EACH(request, requests) {
        if (request->notes.begun && !has_waiting_pod(request))
            admit_bind(session, request, terms);
        else
            *LIST_PUSH(&terms.binder->arena, &others) = *request;
        arena_rewind(session->scratch, mark);
    }
    terms.binder->out_of_turn = false;
    return others;
}

/* The room that an earlier run gave a gang is not up for another turn: a volume or a bound pod ties
 * the gang to it. Gives, for each request, whether it is answered. */
static const bool *bind_begun(struct session *session, const struct requests *requests,
                              struct admit_terms terms)
{
    bool *answered = ARENA_NEW(&terms.binder->arena, bool, requests->count);
    struct arena_mark mark = arena_mark(session->scratch);
    terms.binder->out_of_turn = true;
    for (uint32_t i = 0; i < requests->count; i++) {
        if (!requests->items[i].notes.begun)
            continue;
        struct answer answer = admit_bind(session, &requests->items[i], terms);
        answered[i] = answer.group != NULL;
        if (answered[i])
            report_answer(session, &answer);
        arena_rewind(session->scratch, mark);
    }
    terms.binder->out_of_turn = false;
    return answered;
}

static void bind_requests(struct session *session, const struct submission *submission)
{
    struct admit_options options = *submission->options;
    struct binder binder = {.pods = &submission->seen.pods,
                            .chooses_volumes = options.chooses_volumes,
                            .chooses_devices = options.chooses_devices};
    binder.kept.arena = binder.stock.arena = &binder.arena;
    binder.stock.index = ledger_index(session->ledger);
    binder.allocator =
        (struct allocator){binder.stock.index, &binder.arena, .input = &submission->seen.facts};
    options.terms.binder = &binder;
    learn_pods(session, submission->command, binder.pods, submission->intake.modified);
    struct requests waiting =
        hold_for_latecomers(session, &submission->intake.requests, options.terms);
    if (options.together)
        admit_together(session, &waiting, &options);
    else
        answer_each(session, &waiting, &options, bind_begun(session, &waiting, options.terms));
    arena_free(&binder.arena);
}

static void answer_requests(struct session *session, const struct submission *submission,
                            const struct admit_options *options)
{
    if (options->mode == ADMIT_BIND)
        bind_requests(session, submission);
    else if (options->together)
        (options->instead ? options->instead
                          : admit_together)(session, &submission->intake.requests, options);
    else
        answer_each(session, &submission->intake.requests, options, NULL);
}

static bool decide_batch(struct session *session, void *context, struct error *error)
{
    const struct submission *submission = context;
    const struct admit_options *options = submission->options;
    if (options->without.count == 0) {
        answer_requests(session, submission, options);
        return true;
    }
    struct error cause;
    const uint64_t *lost = admit_named_nodes(session, &options->without, &cause);
    if (!lost)
        return fail_input(error, "--without: %s", cause.text);
    struct whatif whatif = whatif_begin(session);
    whatif_remove_nodes(&whatif, lost);
    struct relocation recovery = recovery_play(&whatif);
    struct admit_options after_loss = *options;
    after_loss.terms.recovery = &recovery;
    answer_requests(session, submission, &after_loss);
    whatif_undo(&whatif);
    return true;
}

static bool answer_batch(struct intake *intake, struct error *error)
{
    struct submission *submission = intake->context;
    const struct admit_options *options = submission->options;
    LIST_EACH(request, &intake->requests)
        override(request, &options->overrides);
    bool done = command_transact(submission->command,
                                 options->mode == ADMIT_CHECK ? ACCESS_READ : ACCESS_WRITE,
                                 decide_batch, submission, error);
    submission->answered += intake->requests.count;
    intake->requests = (struct requests){0};
    arena_reset(&intake->arena);
    return done;
}

static bool finish_workloads(struct ledger *ledger, void *context, struct error *error)
{
    struct fact_source facts = ledger_fact_source(ledger);
    struct submission *submission = context;
    (void)error;
    pods_overrule_guesses(&submission->seen.pods, &facts, &submission->seen.arena);
    intake_finish(&submission->intake, &facts);
    const struct quotas *quotas = NULL;
    LIST_EACH(request, &submission->intake.requests) {
        request->notes.additional = submission->options->check.additional;
        quotas = quotas ? quotas : request->notes.quotas;
    }
    if (quotas)
        recount_input(ledger, quotas, &submission->intake.arena);
    return true;
}

static bool learn_kinds(struct intake *intake, struct error *error)
{
    return command_learn_kinds(((const struct submission *)intake->context)->command, error);
}

static bool submit(struct submission *submission, struct error *error)
{
    const struct admit_options *options = submission->options;
    struct intake *intake = &submission->intake;
    if (!intake_read(intake, &options->files, error)) {
        /* What came before the fault is answered, wherever the last batch happened to end. */
        if (intake->ready && !intake_waits(intake) && intake->requests.count)
            (void)answer_batch(intake, error);
        return false;
    }
    if (intake_waits(intake) && !ledger_transact(submission->command->store, ACCESS_READ,
                                                 finish_workloads, submission, error))
        return false;
    if (options->overrides.group && intake->requests.count > 1)
        return fail_input(error, "--group names one request, and the input has %" PRIu32,
                          intake->requests.count);
    if (intake->requests.count || (options->mode == ADMIT_BIND && intake->documents))
        return answer_batch(intake, error);
    return submission->answered ||
           fail_input(error, intake->documents
                                 ? "the input has no request: none of its objects makes pods"
                                 : "the input is empty: it has no request");
}

bool ops_admit(const struct command *command, const struct admit_options *options,
               struct error *error)
{
    struct submission submission = {.command = command, .options = options};
    struct intake *intake = &submission.intake;
    const struct overrides *flags = &options->overrides;
    intake->context = &submission;
    intake->flags = (struct sbatch_flags){
        flags->user, flags->queue, flags->window,
        flags->duration == 0 ? TIME_NEVER : number_max(flags->duration, 0), command_clock(command)};
    intake->prepare = learn_kinds;
    intake->options.namespace = text_or(options->namespace, "default");
    if (options->mode == ADMIT_BIND) {
        intake->options.scheduler_name = text_or(options->scheduler_name, DEFAULT_SCHEDULER_NAME);
        intake->pods = kube_snapshot_begin(&submission.seen);
    }
    /* A dry run forgets its holds with each transaction, so it too takes its input whole. */
    if (!options->together && !options->overrides.group && !command->dry_run)
        intake->ready = answer_batch;
    bool done = submit(&submission, error);
    arena_free(&intake->arena);
    arena_free(&submission.seen.arena);
    return done;
}

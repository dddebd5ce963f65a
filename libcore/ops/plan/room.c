/* room: the answer to some requests, and for a no, the remedies. */
#include "ops/plan/trial.h"

/* Whether more room could cure it. Under a queue's order, that is room for those ahead too. */
static bool wants_room(const struct answer *answer)
{
    if (answer->status == STATUS_FITS || answer->status == STATUS_UNDECIDED ||
        answer->status == STATUS_DEADLOCK)
        return true;
    LIST_EACH(reason, &answer->refusal.reasons)
        if (answer->status == STATUS_BUSY &&
            (reason->code == REASON_QUEUED || reason->code == REASON_MANAGERS))
            return true;
    return answer_lacks_room(answer);
}

static void remedy_preempt(struct trial *trial)
{
    struct admit_options options = trial->options;
    struct remedy remedy = {.action = ACTION_PREEMPT};
    options.check.preemption = PREEMPTION_EVICTS;
    options.terms.unexplained = false;
    struct answers answers = trial_answers(trial, &options);
    LIST_EACH(answer, &answers)
        LIST_EACH(pod, &answer->preempts)
            *LIST_PUSH(trial->session->scratch, &remedy.names) = *pod;
    LIST_SORT(&remedy.names, text_order);
    if (remedy.names.count && answers_all_fit(&answers))
        *LIST_PUSH(trial->mover.arena, &trial->remedies) = remedy;
}

static void find_remedies(struct trial *trial, const struct answers *answers)
{
    bool room_helps = true;
    bool time_helps = true;
    LIST_EACH(answer, answers) {
        room_helps &= wants_room(answer);
        time_helps &= answer->status == STATUS_FITS || answer->status == STATUS_BUSY ||
                      answer->status == STATUS_DEADLOCK || answer->status == STATUS_UNDECIDED;
    }
    if (trial_fits(trial)) {
        *LIST_PUSH(trial->mover.arena, &trial->remedies) =
            (struct remedy){ACTION_WAIT, .start = trial->session->now};
        return;
    }
    if (time_helps)
        remedy_wait(trial, answers);
    if (time_helps && room_helps)
        remedy_move(trial);
    if (room_helps)
        remedy_preempt(trial);
    if (time_helps)
        remedy_cancel(trial);
    if (room_helps)
        remedy_add(trial);
}

static const char *hopeless(const struct answer *answer, struct arena *arena)
{
    return arena_format(
        arena, "%s; no option can help: %s", text_or(answer->refusal.message, "it is refused"),
        wants_room(answer) ? "no wait, eviction or node like the present ones would do"
                           : "it is not room that it lacks");
}

void plan_room(struct session *session, const struct requests *requests,
               const struct admit_options *options)
{
    struct trial trial = {session, requests, *options, .mover = mover_open(session)};
    trial.options.terms.assumes_all = true;
    trial.options.check = (struct check_options){.additional = options->check.additional};
    struct answers answers = trial_answers(&trial, options);
    struct answers assumed =
        answers_all_fit(&answers) ? answers : trial_answers(&trial, &trial.options);
    bool is_refused = !answers_all_fit(&assumed);
    trial.options.terms.unexplained = true;
    if (is_refused)
        find_remedies(&trial, &assumed);
    LIST_EACH(answer, &answers) {
        struct plan_answer plan = {PLAN_ROOM, .answer = *answer};
        if (is_refused && answer->status != STATUS_FITS && answer->status != STATUS_INVALID) {
            plan.remedies = trial.remedies;
            if (plan.remedies.count == 0 && answer->status == STATUS_BUSY && wants_room(answer) &&
                plan_has_old_pods(session))
                plan_doubt_old_pods(session, &plan.answer);
            else if (plan.remedies.count == 0)
                plan.answer.refusal.message = hopeless(answer, session->scratch);
            else
                assume_withholds(session, &options->terms, &plan.answer);
        }
        session->report->plan(session->report->context, session->ledger, &plan);
    }
    mover_close(&trial.mover);
}

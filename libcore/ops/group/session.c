#include "ops/group/session.h"

#include "format/format.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

struct command_call {
    const struct command *command;
    bool (*work)(struct session *session, void *context, struct error *error);
    void *context;
    struct arena scratch;
};

static bool check_age(struct session *session, int64_t max_age, struct error *error)
{
    int64_t taken = ledger_usage_time(session->ledger, session->scratch);
    if (taken == TIME_NONE)
        return fail_system(error, "the state has had no snapshot of all pods, so it is older than "
                                  "--max-age: run rm-reconcile");
    if (session->now - taken > max_age)
        return fail_system(error,
                           "the state's last snapshot of all pods is %" PRId64
                           " s old, which is more than --max-age: run rm-reconcile",
                           session->now - taken);
    return true;
}

static bool run(struct ledger *ledger, void *context, struct error *error)
{
    struct command_call *call = context;
    const struct command *command = call->command;
    /* The clock is read under the lock, so that allocations are stamped in the order made. */
    struct session session = {
        .ledger = ledger,
        .report = &command->report,
        .now = command->clock ? command->clock() : command->now,
        .scratch = &call->scratch,
    };
    ledger_set_time(ledger, session.now);
    arena_reset(&call->scratch);
    command->report.discard(command->report.context);
    if (command->max_age && !check_age(&session, *command->max_age, error))
        return false;
    return call->work(&session, call->context, error);
}

bool command_transact(const struct command *command, enum access access,
                      bool (*work)(struct session *session, void *context, struct error *error),
                      void *context, struct error *error)
{
    struct command_call call = {command, work, context, {0}};
    if (command->dry_run && access != ACCESS_READ)
        access = access == ACCESS_WRITE ? ACCESS_READ : ACCESS_TRY;
    bool done = ledger_transact(command->store, access, run, &call, error);
    arena_free(&call.scratch);
    if (!done)
        command->report.discard(command->report.context);
    return done && command->report.flush(command->report.context, error);
}

bool command_learn_kinds(const struct command *command, struct error *error)
{
    struct arena arena = {0};
    struct config config;
    bool learned = ledger_read_config(command->store, &arena, &config, error) &&
                   kube_kinds_from_config(&config.kinds, error);
    arena_free(&arena);
    return learned;
}

void session_set_time(struct session *session, int64_t now)
{
    session->now = now;
    ledger_set_time(session->ledger, now);
    if (ledger_config(session->ledger)->priority.fair_share)
        session->head = (struct line_head){0};
    session->reservations = (struct reservations_known){0};
}

void report_answer(const struct session *session, const struct answer *answer)
{
    if (session->report->answer)
        session->report->answer(session->report->context, session->ledger, answer);
}

void report_event(const struct session *session, const struct event *event)
{
    if (session->report->event)
        session->report->event(session->report->context, event);
}

void report_warning(const struct session *session, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (session->report->warning)
        session->report->warning(session->report->context, text);
}

struct answer answer_for(enum status status, const struct request *request)
{
    return (struct answer){.status = status,
                           .name = request->group,
                           .request = request,
                           .start = TIME_NONE,
                           .copies = -1};
}

struct answer answer_of_group(const struct group *group)
{
    static const enum status statuses[] = {
        [GROUP_ALLOCATED] = STATUS_ALLOCATED,
        [GROUP_RESERVED] = STATUS_RESERVED,
        [GROUP_PENDING] = STATUS_PENDING,
    };
    struct answer answer = answer_for(statuses[group->status], &group->request);
    answer.name = group->name;
    answer.group = group;
    answer.unchecked = group->request.unchecked;
    return answer;
}

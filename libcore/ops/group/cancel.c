#include "ops/group/cancel.h"

#include "input/input.h"
#include "ops/group/end.h"

/* A group as the operator gave it: by name, by id, or by both. */
struct target {
    const char *name;
    uint64_t id;
};

struct cancellation {
    const struct cancel_options *options;
    struct arena arena;
    struct {
        LIST_OF(struct target);
    } targets;
};

static bool take_record(void *context, const struct document *document, struct error *error)
{
    struct cancellation *cancellation = context;
    struct fields fields = {document, &cancellation->arena, error, false};
    const struct tree *record = document->value;
    struct target target = {
        .name = field_string(&fields, record, "group"),
        .id = (uint64_t)field_integer(&fields, record, "id", 1, INT64_MAX, 0),
    };
    bool holds_nothing =
        !target.id && (field_value(record, "status") || field_value(record, "event"));
    if (!holds_nothing && (!target.name || !target.id))
        field_fail(&fields, record, target.name ? "id" : "group",
                   "missing: a record needs both group and id, as rm-list prints them");
    if (!holds_nothing && !fields.failed)
        *LIST_PUSH(&cancellation->arena, &cancellation->targets) = target;
    return !fields.failed;
}

static bool gather_targets(struct cancellation *cancellation, struct error *error)
{
    const struct cancel_options *options = cancellation->options;
    struct input_handler handler = {.document = take_record, .context = cancellation};
    LIST_EACH(name, &options->groups) {
        if (!text_equal(*name, "-"))
            *LIST_PUSH(&cancellation->arena, &cancellation->targets) = (struct target){*name, 0};
        else if (!input_read(&(struct strings){0}, &handler, NULL, error))
            return false;
    }
    for (uint32_t i = 0; options->groups.count == 0 && i < options->ids.count; i++)
        *LIST_PUSH(&cancellation->arena, &cancellation->targets) =
            (struct target){NULL, options->ids.items[i]};
    return true;
}

static bool is_listed(const struct ids *ids, uint64_t id)
{
    LIST_EACH(listed, ids)
        if (*listed == id)
            return true;
    return ids->count == 0;
}

static void cancel_if_selected(struct session *session, const struct cancel_options *options,
                               const struct group *group)
{
    if ((options->user && !text_equal(options->user, group->request.user)) ||
        (options->expired && !group_is_overrun(group, session->now)))
        return;
    end_group(session, group,
              &(struct release){.outcome = options->outcome, .force = options->force});
}

/* An outcome, or --force, may come after the release. False if there is nothing left to do. */
static bool follow_up(struct session *session, const struct cancel_options *options,
                      const struct target *target)
{
    if (!target->name || options->expired ||
        (options->outcome == OUTCOME_UNKNOWN && !options->force))
        return false;
    const struct ending *ending = ledger_ending(session->ledger, target->name, session->scratch);
    if (ending &&
        ((target->id && target->id != ending->id) || !is_listed(&options->ids, ending->id) ||
         (options->user && !text_equal(options->user, ending->user))))
        return false;
    bool forgot = options->force && ending && !ending->purged &&
                  end_forget_pods(session, NULL, ending->id) > 0;
    if (forgot)
        report_event(session,
                     &(struct event){.name = "cancelled", .group = ending->name, .id = ending->id});
    return end_settle(session, target->name, options->outcome) || forgot;
}

static void cancel_target(struct session *session, const struct cancel_options *options,
                          const struct target *target)
{
    uint64_t id = target->name ? ledger_group_id(session->ledger, target->name) : target->id;
    bool matches =
        id && (!target->id || id == target->id) && (!target->name || is_listed(&options->ids, id));
    const struct group *group =
        matches ? ledger_group(session->ledger, id, session->scratch) : NULL;
    if (group)
        cancel_if_selected(session, options, group);
    else if (!follow_up(session, options, target))
        report_event(session,
                     &(struct event){.name = "not-found", .group = target->name, .id = target->id});
}

static bool cancel(struct session *session, void *context, struct error *error)
{
    const struct cancellation *cancellation = context;
    const struct cancel_options *options = cancellation->options;
    struct arena_mark mark = arena_mark(session->scratch);
    (void)error;
    LIST_EACH(target, &cancellation->targets) {
        cancel_target(session, options, target);
        arena_rewind(session->scratch, mark);
    }
    if (options->groups.count || options->ids.count)
        return true;
    uint64_t id = 0;
    for (const struct group *group;
         (group = ledger_group_after(session->ledger, id, session->scratch));) {
        id = group->id;
        cancel_if_selected(session, options, group);
        arena_rewind(session->scratch, mark);
    }
    return true;
}

bool ops_cancel(const struct command *command, const struct cancel_options *options,
                struct error *error)
{
    if (!options->groups.count && !options->ids.count && !options->user && !options->expired)
        return fail_input(
            error,
            "say what to cancel: a group, --id, --user, --expired, or - for records on stdin");
    struct cancellation cancellation = {.options = options};
    bool done = gather_targets(&cancellation, error) &&
                command_transact(command, ACCESS_WRITE, cancel, &cancellation, error);
    arena_free(&cancellation.arena);
    return done;
}

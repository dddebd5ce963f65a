/* rm-drain: taking nodes out of service, and back in.
 *
 * A drain is kept by name, apart from the node, so no snapshot undoes it, not
 * even one that removes the node for a while.
 */
#include "ops/reconcile/reconcile.h"

#include "format/native/native.h"
#include "match/common/common.h"
#include "ops/queue/queue.h"
#include "ops/reconcile/windows.h"

enum { UNKNOWN_NAMES_SHOWN = 5 };

struct draining {
    const struct drain_options *options;
    struct arena arena;
    struct strings names;
    struct filter selector;
};

static struct map drains_by_node(struct session *session)
{
    struct map by_node = {0};
    struct drains drains = ledger_drains(session->ledger, session->scratch);
    LIST_EACH(drain, &drains)
        *map_slot_string(&by_node, session->scratch, drain->node) = drain;
    return by_node;
}

/* The drain of a node that has gone can still be undone. */
static bool check_names(struct session *session, const struct draining *draining,
                        const struct map *drains, struct error *error)
{
    const struct postings *nodes = index_postings(ledger_index(session->ledger), LABEL_NAME);
    const char *shown = NULL;
    uint32_t unknown = 0;
    struct map set_aside = windows_nodes(session);
    LIST_EACH(name, &draining->names) {
        if ((nodes && postings_find(nodes, *name) != NO_POSITION) ||
            (draining->options->undo &&
             (map_find_string(drains, *name) || map_find_string(&set_aside, *name))))
            continue;
        if (++unknown <= UNKNOWN_NAMES_SHOWN)
            shown = shown ? arena_format(session->scratch, "%s, %s", shown, *name) : *name;
    }
    if (unknown > UNKNOWN_NAMES_SHOWN)
        shown =
            arena_format(session->scratch, "%s and %u more", shown, unknown - UNKNOWN_NAMES_SHOWN);
    return unknown == 0 || fail_input(error, "unknown node%s %s; nothing was changed",
                                      unknown == 1 ? "" : "s", shown);
}

static struct strings selected_names(struct session *session, const struct draining *draining)
{
    if (!draining->options->selector)
        return draining->names;
    struct index *index = ledger_index(session->ledger);
    const uint64_t *nodes = filter_nodes(index, &draining->selector, session->scratch);
    struct strings names = {0};
    BITMAP_EACH(position, nodes, index_survey(index)->nodes)
        *LIST_PUSH(session->scratch, &names) = index_name(index, position);
    return names;
}

static void change_drain(struct session *session, const struct drain_options *options,
                         const char *name, const struct drain *old)
{
    struct event event = {.name = options->undo ? "undrained" : "drained", .node = name};
    if (options->undo) {
        if (!old)
            return;
        ledger_delete_drain(session->ledger, name);
    } else {
        event.reason = text_or(options->reason, old ? old->reason : NULL);
        ledger_put_drain(session->ledger,
                         &(struct drain){name, event.reason, old ? old->since : session->now});
    }
    report_event(session, &event);
}

static bool is_timed(const struct drain_options *options)
{
    return options->name || options->from != TIME_NONE || options->until != TIME_NONE;
}

static bool drain_nodes(struct session *session, void *context, struct error *error)
{
    const struct draining *draining = context;
    struct map drains = drains_by_node(session);
    if (!check_names(session, draining, &drains, error))
        return false;
    struct strings names = selected_names(session, draining);
    const struct drain_options *options = draining->options;
    if (names.count == 0 && options->selector)
        return fail_input(error, "-l %s: no node matches", options->selector);
    if (is_timed(options)) {
        if (!windows_drain(session, options, &names, error))
            return false;
    } else {
        struct map done = {0};
        LIST_EACH(name, &names) {
            if (!map_find_string(&done, *name))
                change_drain(session, options, *name, map_find_string(&drains, *name));
            map_intern(&done, session->scratch, *name);
        }
        if (options->undo)
            windows_undo(session, options, &names);
    }
    ledger_index_drains(session->ledger);
    ledger_index_windows(session->ledger);
    queue_review_parking(session);
    return true;
}

static bool parse_nodes(struct draining *draining, struct error *error)
{
    const struct drain_options *options = draining->options;
    struct error cause;
    LIST_EACH(hostlist, &options->hostlists)
        if (!hostlist_parse(*hostlist, &draining->arena, &draining->names, &cause))
            return fail_input(error, "%.200s: %s", *hostlist, cause.text);
    if (!options->selector)
        return draining->names.count > 0 ||
               (options->undo && options->name && !options->hostlists.count) ||
               fail_input(error, "no node is named");
    /* An unset shell variable must not drain the whole cluster. */
    if (options->selector[strspn(options->selector, " \t")] == '\0')
        return fail_input(error, "-l: the selector is empty");
    return native_parse_selector(options->selector, &draining->arena, &draining->selector,
                                 &cause) ||
           fail_input(error, "-l %.200s: %s", options->selector, cause.text);
}

bool ops_drain(const struct command *command, const struct drain_options *options,
               struct error *error)
{
    struct draining draining = {.options = options};
    bool done = parse_nodes(&draining, error) &&
                command_transact(command, ACCESS_WRITE, drain_nodes, &draining, error);
    arena_free(&draining.arena);
    return done;
}

#include "ops/reconcile/windows.h"

/* Drops those that are over, and gives the others. */
static struct node_windows current_windows(struct session *session)
{
    struct node_windows windows = ledger_windows(session->ledger, session->scratch);
    uint32_t kept = 0;
    LIST_EACH(window, &windows) {
        if (window->end > session->now)
            windows.items[kept++] = *window;
        else
            ledger_delete_window(session->ledger, window->name);
    }
    windows.count = kept;
    return windows;
}

static const struct node_window *find_window(const struct node_windows *windows, const char *name)
{
    LIST_EACH(window, windows)
        if (text_equal(window->name, name))
            return window;
    return NULL;
}

static void add_names(struct map *set, const struct strings *names, struct arena *arena)
{
    LIST_EACH(name, names)
        map_intern(set, arena, *name);
}

struct map windows_nodes(struct session *session)
{
    struct map nodes = {0};
    struct node_windows windows = ledger_windows(session->ledger, session->scratch);
    LIST_EACH(window, &windows)
        if (window->by_operator)
            add_names(&nodes, &window->nodes, session->scratch);
    return nodes;
}

static bool is_meant(const struct node_window *window, const struct drain_options *options)
{
    return window->by_operator && (!options->name || text_equal(window->name, options->name)) &&
           (options->from == TIME_NONE || window->start == options->from) &&
           (options->until == TIME_NONE || window->end == options->until);
}

bool windows_undo(struct session *session, const struct drain_options *options,
                  const struct strings *nodes)
{
    struct node_windows windows = current_windows(session);
    struct map leaving = {0};
    bool found = false;
    add_names(&leaving, nodes, session->scratch);
    LIST_EACH(window, &windows) {
        if (!is_meant(window, options))
            continue;
        found = true;
        struct strings staying = {0};
        LIST_EACH(node, &window->nodes) {
            if (nodes->count > 0 && !map_find_string(&leaving, *node))
                *LIST_PUSH(session->scratch, &staying) = *node;
            else
                report_event(
                    session,
                    &(struct event){.name = "undrained", .node = *node, .window = window->name});
        }
        window->nodes = staying;
        if (staying.count > 0)
            ledger_put_window(session->ledger, window);
        else
            ledger_delete_window(session->ledger, window->name);
    }
    return found;
}

/* The same call gives the same name, so that a retry changes nothing. */
static const char *usual_name(const struct drain_options *options, struct arena *arena)
{
    struct buffer name = {0};
    buffer_string(&name, "drain-");
    if (options->from != TIME_NONE)
        buffer_integer(&name, options->from);
    buffer_byte(&name, '-');
    if (options->until != TIME_NONE)
        buffer_integer(&name, options->until);
    const char *text = arena_string(arena, buffer_text(&name));
    buffer_free(&name);
    return text;
}

static void warn_if_in_use(struct session *session, const struct node_window *window)
{
    struct index *index = ledger_index(session->ledger);
    struct filter named = label_filter(LABEL_NAME, RELATION_IN, window->nodes);
    const uint64_t *nodes = filter_nodes(index, &named, session->scratch);
    struct window then = {
        .plane = PLANE_NOW,
        .now = session->now,
        .planned = true,
        .start = number_max(window->start, session->now),
        .ignore_reservations = true,
        .ignore_windows = true,
    };
    struct view *view = view_open(index, &then, session->scratch);
    uint32_t in_use = 0;
    for (uint32_t block = 0; block < index_survey(index)->node_blocks; block++)
        in_use += word_count(view_occupied(view, block, nodes[block]));
    if (in_use > 0)
        report_warning(session, "window %s: what runs on %u of its nodes does not end by its start",
                       window->name, in_use);
}

bool windows_drain(struct session *session, const struct drain_options *options,
                   const struct strings *nodes, struct error *error)
{
    if (options->undo)
        return windows_undo(session, options, nodes) ||
               fail_input(error, "rm-drain has made no such window, or it is over; see `rm-list "
                                 "windows`");
    struct node_windows windows = current_windows(session);
    const char *name = text_or(options->name, usual_name(options, session->scratch));
    const struct node_window *old = find_window(&windows, name);
    if ((old && !old->by_operator) || text_equal(name, WINDOW_EXPIRATION))
        return fail_input(error, "--name %s: that name belongs to a snapshot's window", name);
    struct node_window window = {name, .start = session->now, TIME_NEVER, .by_operator = true};
    if (old)
        window = *old;
    window.start = options->from != TIME_NONE ? options->from : window.start;
    window.end = options->until != TIME_NONE ? options->until : window.end;
    window.reason = text_or(options->reason, window.reason);
    if (window.end <= number_max(window.start, session->now))
        return fail_input(error, "--until: the window must end after its start, and after now");

    struct map known = {0};
    add_names(&known, &window.nodes, session->scratch);
    struct map told = {0};
    LIST_EACH(node, nodes) {
        if (map_find_string(&told, *node))
            continue;
        map_intern(&told, session->scratch, *node);
        if (!map_find_string(&known, *node))
            *LIST_PUSH(session->scratch, &window.nodes) = *node;
        report_event(session, &(struct event){.name = "drained",
                                              .node = *node,
                                              .window = name,
                                              .reason = window.reason});
    }
    ledger_put_window(session->ledger, &window);
    warn_if_in_use(session, &window);
    return true;
}

static bool speaks_for(const struct coverage *coverage, const struct node_window *window)
{
    const struct snapshot *snapshot = coverage->snapshot;
    if (window->by_operator)
        return false;
    if (window->is_expiration)
        return snapshot->shows_expiration;
    return coverage->complete && (snapshot->lists_windows || coverage->whole);
}

void windows_apply(struct session *session, const struct coverage *coverage)
{
    struct arena_mark mark = arena_mark(session->scratch);
    struct node_windows stored = current_windows(session);
    LIST_EACH(window, &stored)
        if (speaks_for(coverage, window))
            ledger_delete_window(session->ledger, window->name);
    LIST_EACH(window, &coverage->snapshot->windows) {
        const struct node_window *old = find_window(&stored, window->name);
        struct node_window shown = *window;
        shown.start = number_max(shown.start, 0);
        if (shown.end <= number_max(shown.start, session->now)) {
            if (old && !old->by_operator)
                ledger_delete_window(session->ledger, window->name);
            continue;
        }
        /* Both keep their nodes. */
        if (old && old->by_operator && !shown.by_operator)
            shown.name = name_with_kind(shown.name, "snapshot", session->scratch);
        ledger_put_window(session->ledger, &shown);
    }
    arena_rewind(session->scratch, mark);
}

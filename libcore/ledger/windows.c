/* The windows for which nodes are set aside. */
#include "ledger/private.h"

static int window_order(const void *left, const void *right)
{
    const struct node_window *a = left;
    const struct node_window *b = right;
    return a->start != b->start ? NUMBER_ORDER(a->start, b->start) : strcmp(a->name, b->name);
}

struct node_windows ledger_windows(struct ledger *ledger, struct arena *arena)
{
    struct node_windows windows = {0};
    struct scan scan;
    if (store_count(ledger->store, TABLE_WINDOWS) == 0)
        return windows;
    store_scan(ledger->store, TABLE_WINDOWS, NOTHING, 0, &scan);
    while (scan_next(&scan))
        ledger_decode(ledger, &schema_node_window, scan.value, arena, LIST_PUSH(arena, &windows));
    LIST_SORT(&windows, window_order);
    return windows;
}

void ledger_put_window(struct ledger *ledger, const struct node_window *window)
{
    ledger_put(ledger, TABLE_WINDOWS, NAME_KEY(window->name), &schema_node_window, window);
}

void ledger_delete_window(struct ledger *ledger, const char *name)
{
    store_delete(ledger->store, TABLE_WINDOWS, NAME_KEY(name));
}

void ledger_index_windows(struct ledger *ledger)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    struct node_windows windows = ledger_windows(ledger, &ledger->scratch);
    windows_index(ledger_index(ledger), &windows, &ledger->scratch);
    lines_note_new_nodes(ledger);
    arena_rewind(&ledger->scratch, mark);
}

/* Refusals in words. Each node is counted under the first bar that rules it out, and otherwise
 * under everything that it lacks. */
#include "match/common/common.h"

/* A sentence gives this many reasons; the record has them all. */
enum { SENTENCE_REASONS = 8 };

#define PHRASE(value, name, alone, before_key) [REASON_##value] = {alone, before_key},
static const struct phrase {
    const char *alone;
    const char *before_key;
} phrases[REASON_COUNT] = {REASONS(PHRASE)};

void explain_count(const struct scope *scope, struct reasons *reasons, enum reason_code code,
                   const char *role, const char *key, uint32_t nodes)
{
    if (nodes == 0)
        return;
    LIST_EACH(known, reasons) {
        if (known->code == code && text_equal(known->role, role) && text_equal(known->key, key)) {
            known->nodes += nodes;
            return;
        }
    }
    *LIST_PUSH(scope->arena, reasons) = (struct reason){code, role, key, .nodes = nodes};
}

/* Most words of a refusal are empty or full. */
static uint32_t nodes_in(uint64_t word)
{
    if (word == UINT64_MAX)
        return BLOCK_NODES;
    return word ? word_count(word) : 0;
}

uint64_t *explain_bars(const struct scope *scope, enum plane plane, const char *role,
                       const struct bars *bars, struct reasons *reasons)
{
    const struct survey *survey = index_survey(scope->index);
    uint64_t *rest = filter_every_node(scope->index, scope->arena);
    bitmap_remove(rest, scope->without, survey->node_blocks);
    bitmap_remove(rest, scope->leaving, survey->node_blocks);
    if (bitmap_next(rest, 0, survey->nodes) == survey->nodes) {
        *LIST_PUSH(scope->arena, reasons) = (struct reason){.code = REASON_NO_NODES, .role = role};
        return rest;
    }
    LIST_EACH(bar, bars) {
        if (bar->transient && plane == PLANE_IDLE)
            continue;
        uint32_t nodes = 0;
        for (uint32_t block = 0; block < survey->node_blocks; block++) {
            nodes += nodes_in(rest[block] & bar->nodes[block]);
            rest[block] &= ~bar->nodes[block];
        }
        explain_count(scope, reasons, bar->code, role, bar->key, nodes);
    }
    return rest;
}

/* Takes the nodes that are set aside out of the set, each under the first window that has it. */
static void explain_windows(const struct scope *scope, const struct window *window,
                            const char *role, uint64_t *nodes, struct reasons *reasons)
{
    WINDOWS_EACH(each, scope->index) {
        if (!windows_closes(scope->index, each, window))
            continue;
        uint32_t closed = 0;
        for (uint32_t block = 0; block < index_survey(scope->index)->node_blocks; block++) {
            closed += nodes_in(nodes[block] & each->nodes[block]);
            nodes[block] &= ~each->nodes[block];
        }
        explain_count(scope, reasons, REASON_WINDOW, role,
                      arena_string(scope->arena, windows_name(scope->index, each)), closed);
    }
}

void explain_too_small(const struct scope *scope, struct view *view, const char *role,
                       uint64_t *nodes, const struct demand *demand, struct reasons *reasons)
{
    if (view_window(view)->plane == PLANE_IDLE)
        return;
    struct view *idle =
        view_open(scope->index, &(struct window){.plane = PLANE_IDLE}, scope->arena);
    uint32_t blocks = index_survey(scope->index)->node_blocks;
    uint32_t *counts = ARENA_NEW(scope->arena, uint32_t, demand->count);
    uint64_t *able = filter_no_node(scope->index, scope->arena);
    uint64_t any = 0;
    for (uint32_t block = 0; block < blocks; block++)
        any |= able[block] = nodes[block] ? view_fits(idle, block, nodes[block], demand) : 0;
    for (uint32_t block = 0; any && block < blocks; block++) {
        uint64_t small = nodes[block] & ~able[block];
        for (uint32_t i = 0; small && i < demand->count; i++)
            counts[i] += nodes_in(view_short(idle, block, small, demand->items[i]));
        nodes[block] = able[block];
    }
    for (uint32_t i = 0; i < demand->count; i++)
        explain_count(scope, reasons, REASON_TOO_SMALL, role,
                      index_resource(scope->index, demand->items[i].column), counts[i]);
}

void explain_shortages(const struct scope *scope, struct view *view, const char *role,
                       uint64_t *nodes, const struct demand *demand, struct reasons *reasons,
                       struct nearest *nearest)
{
    uint64_t *short_nodes = filter_no_node(scope->index, scope->arena);
    uint32_t *short_of = ARENA_NEW(scope->arena, uint32_t, demand->count);
    uint32_t sealed = 0;
    uint32_t occupied = 0;
    uint32_t reserved = 0;
    explain_windows(scope, view_window(view), role, nodes, reasons);
    for (uint32_t block = 0; block < index_survey(scope->index)->node_blocks; block++) {
        uint64_t failing = nodes[block] & ~view_fits(view, block, nodes[block], demand);
        if (!failing)
            continue;
        nodes[block] &= ~failing;
        reserved += nodes_in(view_reserved(view, block, failing));
        uint64_t open = failing & ~view_sealed(view, block, failing);
        sealed += nodes_in(failing & ~open);
        uint64_t roomy = open;
        for (uint32_t i = 0; open && i < demand->count; i++) {
            uint64_t lacking = view_short(view, block, open, demand->items[i]);
            short_of[i] += nodes_in(lacking);
            roomy &= ~lacking;
        }
        occupied += nodes_in(roomy);
        short_nodes[block] = open & ~roomy;
    }
    nearest_among(scope, view, demand, short_nodes, nearest);
    for (uint32_t i = 0; i < demand->count; i++)
        explain_count(scope, reasons, REASON_INSUFFICIENT, role,
                      index_resource(scope->index, demand->items[i].column), short_of[i]);
    explain_count(scope, reasons, REASON_EXCLUSIVE, role, NULL, sealed);
    explain_count(scope, reasons, REASON_OCCUPIED, role, NULL, occupied);
    explain_count(scope, reasons, REASON_RESERVED, role, NULL, reserved);
}

static void write_clause(struct buffer *text, const struct reason *reason)
{
    if (reason->code == REASON_NO_NODES) {
        buffer_string(text, "the cluster has no nodes");
        return;
    }
    const struct phrase *phrase = &phrases[reason->code];
    buffer_integer(text, reason->nodes);
    buffer_string(text, reason->nodes == 1 ? " node " : " nodes ");
    if (phrase->before_key && reason->key && *reason->key) {
        buffer_string(text, phrase->before_key);
        buffer_string(text, reason->key);
    } else {
        buffer_string(text, text_or(phrase->alone, reason_name(reason->code)));
    }
}

const char *explain_sentence(const char *lead, const struct reasons *reasons,
                             const struct nearest *nearest, struct arena *arena)
{
    struct buffer text = {0};
    buffer_string(&text, lead);
    uint32_t clauses = 0;
    LIST_EACH(reason, reasons) {
        if (reason->nodes == 0 && reason->code != REASON_NO_NODES)
            continue;
        if (++clauses > SENTENCE_REASONS)
            continue;
        buffer_string(&text, clauses == 1 ? "; " : ", ");
        write_clause(&text, reason);
    }
    if (clauses > SENTENCE_REASONS)
        buffer_format(&text, ", and %u more", clauses - SENTENCE_REASONS);
    if (nearest->words) {
        buffer_string(&text, "; nearest is ");
        buffer_string(&text, nearest->words);
    }
    const char *sentence = arena_string(arena, buffer_text(&text));
    buffer_free(&text);
    return sentence;
}

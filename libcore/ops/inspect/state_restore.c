/* rm-state restore: read and judge a whole dump, then build a new state from it. */

#include "ops/inspect/state.h"
#include "ops/inspect/state_json.h"
#include "ops/inspect/state_lines.h"
#include "ops/inspect/state_rules.h"

#include <inttypes.h>

struct restore {
    /* The lines read so far, each a struct kept_line and its encoding, which is compact. */
    struct buffer kept;
    uint64_t lines;
    uint64_t of_kind[LINE_KINDS];
    bool in_group; /* the last line was a part of a group */
    struct arena scratch;
    struct state_counts *counts;
};

struct kept_line {
    uint32_t kind;
    uint32_t size;
};

static enum line_kind kind_of(const struct tree *object)
{
    enum line_kind kind = 0;
    while (kind < LINE_KINDS && !tree_is_object(tree_get(object, line_name(kind))))
        kind++;
    return kind;
}

/* A newer format may have more in its first line, so this looks before the line is read. */
static void judge_place(const struct restore *restore, struct fields *fields, enum line_kind kind)
{
    const struct tree *line = fields->document->value;
    const struct tree *frame = tree_get(line, line_name(LINE_DUMP));
    if (restore->lines == 0 &&
        (kind != LINE_DUMP || !text_equal(field_text(fields, frame, "program"), DUMP_PROGRAM)))
        field_fail(fields, line, NULL, "not the first line of what `rm-state dump` writes");
    else if (kind == LINE_KINDS)
        field_fail(fields, line, NULL, "not a line of a dump");
    else if (restore->of_kind[LINE_END])
        field_fail(fields, line, NULL, "the dump has ended already");
    else if (restore->in_group && kind != LINE_GROUP && !line_forms[kind].of_group)
        field_fail(fields, line, NULL, "expected the group of the holds before this line");
    else if (!line_forms[kind].table && !line_forms[kind].of_group && restore->of_kind[kind])
        field_fail(fields, line, line_name(kind), "a dump has only one such line");
    else if (kind == LINE_DUMP &&
             field_integer(fields, frame, "format", 1, INT64_MAX, 1) > STORE_FORMAT)
        field_fail(fields, frame, "format",
                   "the dump is from a newer version; this one reads up to format %d",
                   STORE_FORMAT);
}

static void keep(struct restore *restore, enum line_kind kind, const union line *line)
{
    struct schema schema = line_schema(kind);
    struct kept_line head = {kind, 0};
    size_t start = restore->kept.size;
    buffer_append(&restore->kept, &head, sizeof head);
    codec_encode(&schema, line, &restore->kept);
    head.size = (uint32_t)(restore->kept.size - start - sizeof head);
    memcpy(restore->kept.data + start, &head, sizeof head);
    restore->lines++;
    restore->of_kind[kind]++;
    restore->in_group = line_forms[kind].of_group;
}

static bool read_line(void *context, const struct document *document, struct error *error)
{
    struct restore *restore = context;
    arena_reset(&restore->scratch);
    struct fields fields = {document, &restore->scratch, error, false};
    enum line_kind kind = kind_of(document->value);
    judge_place(restore, &fields, kind);
    if (fields.failed || kind == LINE_KINDS)
        return false;
    struct schema schema = line_schema(kind);
    union line *line = ARENA_NEW(&restore->scratch, union line, 1);
    state_json_read(&fields, document->value, NULL, &schema, line);
    const char *fault =
        !fields.failed && line_forms[kind].fault ? line_forms[kind].fault(line) : NULL;
    if (fault)
        field_fail(&fields, document->value, line_name(kind), "%s", fault);
    if (kind == LINE_END && line->frame.lines != restore->lines)
        field_fail(&fields, document->value, line_name(kind),
                   "counts %" PRIu64 " lines before it, but the dump has %" PRIu64,
                   line->frame.lines, restore->lines);
    if (!fields.failed)
        keep(restore, kind, line);
    return !fields.failed;
}

/* The holds that have come on lines of their own since the last group. */
struct loose_holds {
    struct arena *arena;
    struct holds holds;
    struct holds vacancies;
};

static void put_group(struct ledger *ledger, struct group *group, struct loose_holds *loose)
{
    LIST_EACH(hold, &loose->holds)
        *LIST_PUSH(loose->arena, &group->holds) = *hold;
    LIST_EACH(vacancy, &loose->vacancies)
        *LIST_PUSH(loose->arena, &group->vacancies) = *vacancy;
    life_restore(ledger, group);
    *loose = (struct loose_holds){.arena = loose->arena};
}

static void put_line(struct ledger *ledger, enum line_kind kind, union line *line,
                     struct loose_holds *loose)
{
    switch (kind) {
    case LINE_COUNTERS:
        line->counters.next_ending = ledger_counters(ledger)->next_ending;
        *ledger_counters(ledger) = line->counters;
        break;
    case LINE_CONFIG:
        ledger_put_config(ledger, &line->config);
        break;
    case LINE_NODE:
        ledger_put_node(ledger, &line->node);
        break;
    case LINE_POD:
        ledger_change_pod(ledger, NULL, &line->pod);
        break;
    case LINE_FACT:
        ledger_put_fact(ledger, &line->fact);
        break;
    case LINE_HOLD:
        *LIST_PUSH(loose->arena, &loose->holds) = line->hold;
        break;
    case LINE_VACANCY:
        *LIST_PUSH(loose->arena, &loose->vacancies) = line->hold;
        break;
    case LINE_GROUP:
        put_group(ledger, &line->group, loose);
        break;
    case LINE_DEPENDENCY:
        ledger_add_dependency(ledger, &line->dependency);
        break;
    case LINE_DRAIN:
        ledger_put_drain(ledger, &line->drain);
        break;
    case LINE_WINDOW:
        ledger_put_window(ledger, &line->window);
        break;
    case LINE_ACCOUNT:
        ledger_put_account(ledger, &line->account);
        break;
    case LINE_ENDING:
        ledger_add_ending(ledger, &line->ending);
        break;
    default:
        break;
    }
}

static bool build(struct ledger *ledger, void *context, struct error *error)
{
    struct restore *restore = context;
    struct loose_holds loose = {.arena = &restore->scratch};
    ledger_suspend_index(ledger);
    for (size_t at = 0; at < restore->kept.size;) {
        struct kept_line head;
        memcpy(&head, restore->kept.data + at, sizeof head);
        struct slice bytes = {restore->kept.data + at + sizeof head, head.size};
        at += sizeof head + head.size;
        struct schema schema = line_schema(head.kind);
        union line line;
        if (!codec_decode(&schema, bytes, &restore->scratch, &line))
            return fail_input(error, "the dump has a %s that nests too deeply",
                              line_name(head.kind));
        put_line(ledger, head.kind, &line, &loose);
        if (!line_forms[head.kind].of_group)
            arena_reset(&restore->scratch);
    }
    /* History keeps only its latest entries, and may have one twice. */
    for (enum line_kind kind = LINE_NODE; kind < LINE_ENDING; kind++)
        if (line_forms[kind].table &&
            store_count(ledger_store(ledger), line_forms[kind].table) != restore->of_kind[kind])
            return fail_input(error, "the dump has the same %s twice", line_name(kind));
    const char *fault = fault_of_ledger(ledger, restore->counts);
    if (fault)
        return fail_input(error, "the dump is not consistent: %s", fault);
    ledger_skip_replaced_ids(ledger);
    ledger_reindex(ledger);
    ledger_flush(ledger);
    return true;
}

static bool is_whole(const struct restore *restore, struct error *error)
{
    if (restore->lines == 0)
        return fail_input(error, "the input is empty: expected what `rm-state dump` writes");
    if (!restore->of_kind[LINE_END])
        return fail_input(error, "the dump is cut short: it has no `end` line");
    return restore->of_kind[LINE_COUNTERS] || fail_input(error, "the dump has no `counters` line");
}

static bool is_first_line(const struct document *document)
{
    return kind_of(document->value) == LINE_DUMP && !document->kind;
}

struct stand_in ops_restore_begin(struct state_counts *counts, struct arena *arena)
{
    struct restore *restore = ARENA_NEW(arena, struct restore, 1);
    restore->counts = counts;
    return (struct stand_in){is_first_line, read_line, .context = restore};
}

bool ops_restore_commit(const struct command *command, const struct stand_in *dump, bool force,
                        struct error *error)
{
    return is_whole(dump->context, error) &&
           ledger_transact(command->store, force ? ACCESS_REPLACE : ACCESS_NEW, build,
                           dump->context, error);
}

void ops_restore_end(const struct stand_in *dump)
{
    struct restore *restore = dump->context;
    buffer_free(&restore->kept);
    arena_free(&restore->scratch);
}

bool ops_state_restore(const struct command *command, const struct strings *files, bool force,
                       struct state_counts *counts, struct error *error)
{
    struct arena arena = {0};
    struct stand_in dump = ops_restore_begin(counts, &arena);
    struct input_handler handler = {.document = dump.add, .context = dump.context};
    bool done = input_read(files, &handler, NULL, error) &&
                ops_restore_commit(command, &dump, force, error);
    ops_restore_end(&dump);
    arena_free(&arena);
    return done;
}

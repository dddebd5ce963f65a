/* The forms of a dump's lines, and rm-state dump. */

#include "ops/inspect/state_json.h"
#include "ops/inspect/state_lines.h"
#include "ops/inspect/state_rules.h"

#define MEMBER(owner, member, how)                                                                 \
    {                                                                                              \
#member, offsetof(struct owner, member), .type = how                                       \
    }
#define RECORD(key, of)                                                                            \
    {                                                                                              \
        key, .type = CODEC_STRUCT, .schema = &(of), .required = true                               \
    }

static const struct codec_field frame_fields[] = {
    [1] = MEMBER(dump_frame, program, CODEC_TEXT),
    [2] = MEMBER(dump_frame, format, CODEC_U32),
    [3] = MEMBER(dump_frame, lines, CODEC_U64),
};
static const struct schema schema_frame = {frame_fields, COUNT_OF(frame_fields),
                                           .size = sizeof(struct dump_frame)};

/* History is numbered afresh on a restore. */
static const struct codec_field counters_fields[] = {
    [1] = MEMBER(counters, next_group, CODEC_U64),
    [2] = MEMBER(counters, next_node, CODEC_U32),
    [3] = MEMBER(counters, snapshot_time, CODEC_I64),
    [4] = MEMBER(counters, saw_kube_system, CODEC_BOOL),
};
static const struct schema schema_counters = {counters_fields, COUNT_OF(counters_fields),
                                              .size = sizeof(struct counters)};

const struct line_form line_forms[LINE_KINDS] = {
    [LINE_DUMP] = {.fields[1] = RECORD("dump", schema_frame)},
    [LINE_COUNTERS] = {{[1] = RECORD("counters", schema_counters)}, .fault = fault_of_counters},
    [LINE_CONFIG] = {{[1] = RECORD("config", schema_config)}, .fault = fault_of_config},
    [LINE_NODE] = {{[1] = RECORD("node", schema_node)}, fault_of_node, .table = TABLE_NODES},
    [LINE_POD] = {{[1] = RECORD("pod", schema_pod),
                   [2] = {"traits", offsetof(struct pod, traits), CODEC_POINTER,
                          .schema = &schema_traits, .required = true}},
                  fault_of_pod,
                  .table = TABLE_PODS},
    [LINE_FACT] = {{[1] = RECORD("fact", schema_fact)}, fault_of_fact, .table = TABLE_FACTS},
    [LINE_HOLD] = {{[1] = RECORD("hold", schema_hold)}, fault_of_hold, .of_group = true},
    [LINE_VACANCY] = {{[1] = RECORD("vacancy", schema_hold)}, fault_of_hold, .of_group = true},
    [LINE_GROUP] = {{[1] = RECORD("group", schema_group)}, fault_of_group, .table = TABLE_GROUPS},
    [LINE_DEPENDENCY] = {{[1] = RECORD("dependency", schema_dependency)},
                         NULL,
                         .table = TABLE_DEPENDENCIES},
    [LINE_DRAIN] = {{[1] = RECORD("drain", schema_drain)}, fault_of_drain, .table = TABLE_DRAINS},
    [LINE_WINDOW] = {{[1] = RECORD("window", schema_node_window)},
                     fault_of_window,
                     .table = TABLE_WINDOWS},
    [LINE_ACCOUNT] = {{[1] = RECORD("account", schema_account)},
                      fault_of_account,
                      .table = TABLE_ACCOUNTS},
    [LINE_ENDING] = {{[1] = RECORD("history", schema_ending)},
                     fault_of_ending,
                     .table = TABLE_HISTORY},
    [LINE_END] = {.fields[1] = RECORD("end", schema_frame)},
};

struct schema line_schema(enum line_kind kind)
{
    const struct codec_field *fields = line_forms[kind].fields;
    return (struct schema){fields, fields[2].name ? 3 : 2, .size = fields[1].schema->size};
}

struct dump {
    struct buffer *out;
    struct arena scratch;
    uint64_t lines;
    uint64_t of_kind[LINE_KINDS];
};

static void write_line(struct dump *dump, enum line_kind kind, const void *record)
{
    struct schema schema = line_schema(kind);
    state_json_write(dump->out, NULL, &schema, record);
    buffer_byte(dump->out, '\n');
    dump->lines++;
    dump->of_kind[kind]++;
}

/* A wide gang's holds would take its line past what a reader accepts as one object. */
static void write_apart(struct dump *dump, enum line_kind kind, struct holds *holds)
{
    enum { MOST_IN_LINE = 64 };
    if (holds->count <= MOST_IN_LINE)
        return;
    LIST_EACH(hold, holds)
        write_line(dump, kind, hold);
    *holds = (struct holds){0};
}

static void write_pods(struct dump *dump, struct ledger *ledger)
{
    struct pod_walk walk;
    ledger_pods(ledger, NULL, &walk);
    for (; pod_walk_next(&walk, &dump->scratch); arena_reset(&dump->scratch))
        write_line(dump, LINE_POD, &walk.pod);
}

/* The value of any record but a pod is its encoding alone. */
static void write_table(struct dump *dump, struct store *store, enum line_kind kind)
{
    const struct line_form *form = &line_forms[kind];
    struct scan scan;
    store_scan(store, form->table, (struct slice){0}, 0, &scan);
    for (; scan_next(&scan); arena_reset(&dump->scratch)) {
        union line line;
        if (!codec_decode(form->fields[1].schema, scan.value, &dump->scratch, &line))
            store_damaged(store, "a record cannot be decoded");
        if (kind == LINE_GROUP) {
            write_apart(dump, LINE_HOLD, &line.group.holds);
            write_apart(dump, LINE_VACANCY, &line.group.vacancies);
        }
        write_line(dump, kind, &line);
    }
}

static bool write_all(struct ledger *ledger, void *context, struct error *error)
{
    (void)error;
    struct dump *dump = context;
    struct store *store = ledger_store(ledger);
    dump->out->size = 0;
    *dump = (struct dump){.out = dump->out, .scratch = dump->scratch};
    write_line(dump, LINE_DUMP, &(struct dump_frame){DUMP_PROGRAM, STORE_FORMAT, 0});
    write_line(dump, LINE_COUNTERS, ledger_counters(ledger));
    write_line(dump, LINE_CONFIG, ledger_config(ledger));
    for (enum line_kind kind = LINE_NODE; kind < LINE_END; kind++) {
        if (line_forms[kind].of_group)
            continue;
        if (kind == LINE_POD)
            write_pods(dump, ledger);
        else
            write_table(dump, store, kind);
        if (dump->of_kind[kind] != store_count(store, line_forms[kind].table))
            store_damaged(store, "it does not have the records that its header counts");
    }
    write_line(dump, LINE_END, &(struct dump_frame){.lines = dump->lines});
    return true;
}

bool ops_state_dump(const struct command *command, struct buffer *lines, struct error *error)
{
    struct dump dump = {.out = lines};
    bool done = ledger_transact(command->store, ACCESS_SALVAGE, write_all, &dump, error);
    arena_free(&dump.scratch);
    if (!done)
        lines->size = 0;
    return done;
}

/* Gathering names from the nodes, the configuration and the groups. */
#include "ops/inspect/names.h"

struct name_gathering {
    enum name_kind kind;
    struct arena *arena;
    struct strings *names;
    struct map seen;
    struct arena scratch;
};

static void add_name(struct name_gathering *gathering, const char *name)
{
    if (name && !map_find_string(&gathering->seen, name))
        *LIST_PUSH(gathering->arena, gathering->names) =
            map_intern(&gathering->seen, gathering->arena, name);
}

static void gather_from_groups(struct name_gathering *gathering, struct ledger *ledger)
{
    const struct group *group;
    for (uint64_t id = 0; (group = ledger_group_after(ledger, id, &gathering->scratch));) {
        const char *const names[] = {
            [NAMES_OF_GROUPS] = group->name,
            [NAMES_OF_QUEUES] = group->request.queue,
            [NAMES_OF_USERS] = group->request.user,
        };
        add_name(gathering, names[gathering->kind]);
        id = group->id;
        arena_reset(&gathering->scratch);
    }
}

static bool gather(struct ledger *ledger, void *context, struct error *error)
{
    (void)error;
    struct name_gathering *gathering = context;
    if (gathering->kind == NAMES_OF_NODES) {
        struct index *index = ledger_index(ledger);
        for (uint32_t position = 0; position < index_survey(index)->nodes; position++)
            add_name(gathering, index_name(index, position));
        return true;
    }
    if (gathering->kind == NAMES_OF_QUEUES)
        LIST_EACH(queue, &ledger_config(ledger)->queues)
            add_name(gathering, queue->name);
    gather_from_groups(gathering, ledger);
    return true;
}

bool ops_names(struct store *store, enum name_kind kind, struct arena *arena, struct strings *names,
               struct error *error)
{
    *names = (struct strings){0};
    struct name_gathering gathering = {.kind = kind, .arena = arena, .names = names};
    bool done = ledger_transact(store, ACCESS_TRY, gather, &gathering, error);
    arena_free(&gathering.scratch);
    return done;
}

#include "ops/group/whatif.h"

#include "ops/group/life.h"

struct whatif whatif_begin(struct session *session)
{
    return (struct whatif){session,          ledger_mark(session->ledger), session->reservations,
                           session->without, session->plans_hold,          session->standing};
}

void whatif_end(struct whatif *whatif, bool keep)
{
    struct session *session = whatif->session;
    if (session->without != whatif->without)
        session->head = (struct line_head){0};
    session->without = whatif->without;
    session->standing = whatif->standing;
    if (keep) {
        ledger_keep(session->ledger, &whatif->mark);
        return;
    }
    ledger_rollback(session->ledger, &whatif->mark);
    session->reservations = whatif->reservations;
    session->plans_hold &= whatif->plans_hold;
}

void whatif_undo(struct whatif *whatif)
{
    whatif_end(whatif, false);
}

void whatif_lift_group(struct whatif *whatif, const struct group *group)
{
    life_remove(whatif->session, group);
}

void whatif_lift_pod(struct whatif *whatif, const struct pod *pod)
{
    ledger_change_pod(whatif->session->ledger, pod, NULL);
    whatif->session->reservations = (struct reservations_known){0};
}

void whatif_put_pod(struct whatif *whatif, const struct pod *pod)
{
    ledger_change_pod(whatif->session->ledger, NULL, pod);
    whatif->session->reservations = (struct reservations_known){0};
}

void whatif_lift_charges(struct whatif *whatif, const struct workload_ref *workload)
{
    struct session *session = whatif->session;
    struct arena_mark mark = arena_mark(session->scratch);
    struct facts facts = ledger_charged_facts(session->ledger, workload, session->scratch);
    ledger_drop_charged_facts(session->ledger, &facts);
    arena_rewind(session->scratch, mark);
}

int64_t whatif_lift_pods(struct whatif *whatif, const struct workload_ref *workload)
{
    struct session *session = whatif->session;
    int64_t staying = -1;
    struct arena_mark mark = arena_mark(session->scratch);
    struct pod_walk walk;
    ledger_pods(session->ledger, workload, &walk);
    while (pod_walk_next(&walk, session->scratch)) {
        staying += (staying < 0) + !walk.pod.traits->terminating;
        whatif_lift_pod(whatif, &walk.pod);
        arena_rewind(session->scratch, mark);
    }
    whatif_lift_charges(whatif, workload);
    return staying;
}

void whatif_add_nodes(struct whatif *whatif, struct nodes *nodes)
{
    struct session *session = whatif->session;
    LIST_EACH(node, nodes)
        ledger_put_node(session->ledger, node);
    ledger_reindex(session->ledger);
    session->reservations = (struct reservations_known){0};
}

static struct index *index_of(const struct whatif *whatif)
{
    return ledger_index(whatif->session->ledger);
}

void whatif_remove_nodes(struct whatif *whatif, const uint64_t *nodes)
{
    struct session *session = whatif->session;
    uint32_t words = index_survey(index_of(whatif))->node_blocks;
    uint64_t *all = arena_copy(session->scratch, nodes, words * sizeof *nodes);
    bitmap_add(all, session->without, words);
    session->without = all;
    session->head = (struct line_head){0};
}

void whatif_free_room(struct whatif *whatif, const struct group *group)
{
    usage_count_group(index_of(whatif), group, -1);
    ledger_charge_group(whatif->session->ledger, group, -1);
}

void whatif_free_holds(struct whatif *whatif, const struct group *part)
{
    usage_count_group(index_of(whatif), part, -1);
}

void whatif_take_room(struct whatif *whatif, const struct group *group)
{
    usage_count_group(index_of(whatif), group, 1);
    ledger_charge_group(whatif->session->ledger, group, 1);
}

void whatif_take_pod(struct whatif *whatif, const struct pod *pod)
{
    usage_count_pod(index_of(whatif), pod, 1);
}

void whatif_free_pod(struct whatif *whatif, const struct pod *pod)
{
    usage_count_pod(index_of(whatif), pod, -1);
}

void whatif_count_holds(struct whatif *whatif, enum plane plane, const struct holds *holds,
                        int sign)
{
    usage_count_holds(index_of(whatif), plane, holds, sign);
}

void whatif_overlook(struct whatif *whatif, const struct holds *members)
{
    usage_count_occupants(index_of(whatif), members, -1);
}

/* Applying a snapshot: nodes, facts, pods, groups, purges, and then the index. */
#include "ops/reconcile/apply.h"
#include "ops/queue/queue.h"
#include "ops/reconcile/windows.h"

static struct purges follow_groups(struct application *application,
                                   const struct observation_list *observations)
{
    struct arena *scratch = application->session->scratch;
    struct purges purges = {0};
    LIST_EACH(observation, observations) {
        struct arena_mark mark = arena_mark(scratch);
        struct purge purge = follow_group(application, *observation);
        if (purge.id)
            *LIST_PUSH(application->arena, &purges) = purge;
        arena_rewind(scratch, mark);
    }
    return purges;
}

static void settle_stray(struct session *session, const struct observation *stray)
{
    if (strlen(stray->name) > LIMIT_NAME_BYTES)
        return;
    const struct ending *ending = ledger_ending(session->ledger, stray->name, session->scratch);
    int64_t since = ending ? ending->submitted : 0;
    end_settle(session, stray->name, evidence_of(stray, since, false).outcome);
}

/* A group purged for its finished pods has no outcome until a snapshot shows their owner. Pods give
 * one only if they are all there. */
static void settle_strays(struct application *application, const struct observation_list *strays)
{
    const struct coverage *coverage = application->coverage;
    struct session *session = application->session;
    LIST_EACH(item, strays) {
        const struct observation *stray = *item;
        struct arena_mark mark = arena_mark(session->scratch);
        if (reach_has(&coverage->judged, stray->namespace) &&
            (stray->workloads.count > 0 || !doubt_of_pods(coverage, stray->namespace, "")))
            settle_stray(session, stray);
        arena_rewind(session->scratch, mark);
    }
}

static void apply_groups(struct application *application)
{
    struct session *session = application->session;
    bool runs_pods = application->nodes.can.runs_pods;
    const struct snapshot *snapshot = application->coverage->snapshot;
    struct seen_pods pods = runs_pods ? pods_sift(application) : snapshot->pods;
    struct observations observations = observations_gather(
        session->ledger, snapshot, &pods, runs_pods, application->arena, session->scratch);
    if (runs_pods) {
        unbound_store(application, &pods, observations.of_pod);
        pods_store(application, &pods, observations.of_pod);
        charges_store(application, &pods);
    } else if (pods.count > 0) {
        report_warning(session, "pods name no cores, so on a Flux cluster they only show which "
                                "groups are alive, and are not counted as usage");
    }

    struct purges purges = follow_groups(application, &observations.groups);
    purge_stale(application, &purges);
    settle_strays(application, &observations.strays);
}

static void doubt_node(struct application *application, const char *name, enum doubt doubt)
{
    struct arena *arena = application->arena;
    struct doubted_kind *nodes = doubted_add(&application->doubted, arena, KIND_NODE, doubt);
    *LIST_PUSH(arena, &nodes->nodes) = name;
}

static bool apply_nodes(struct application *application, struct error *error)
{
    const struct coverage *coverage = application->coverage;
    struct known_nodes *known = &application->nodes;
    struct strings newer = {0};
    if (!nodes_update(known, &coverage->snapshot->nodes,
                      ages_is_older(&application->ages, KIND_NODE, ""), &newer, error))
        return false;
    LIST_EACH(name, &newer)
        doubt_node(application, *name, DOUBT_OLDER);
    bool removes = coverage->complete && coverage->snapshot->nodes.count > 0;
    LIST_EACH(entry, &known->all) {
        if (!removes || (*entry)->listed || (*entry)->node.gone)
            continue;
        const char *name = (*entry)->node.name;
        enum doubt doubt =
            known->can.runs_pods ? doubt_of_object(coverage, KIND_NODE, "", name) : DOUBT_NONE;
        if (doubt)
            doubt_node(application, name, doubt == DOUBT_KIND ? DOUBT_PARTIAL : doubt);
        else
            nodes_remove(known, *entry);
    }
    return nodes_check(known, error);
}

static struct ids ids_copy(struct ids ids, struct arena *arena)
{
    ids.items = arena_copy(arena, ids.items, ids.count * sizeof *ids.items);
    return ids;
}

/* What needs the index, which takes about as much memory as the nodes and the observations did. */
static void apply_to_room(struct application *application)
{
    struct session *session = application->session;
    struct ids yielding = ids_copy(application->yielding, session->scratch);
    struct ids unclaimed = ids_copy(application->unclaimed, session->scratch);
    arena_free(application->arena);
    ledger_reindex(session->ledger);
    recount_stored(session->ledger, session->scratch);
    ledger_settle_accounts(session->ledger);
    queue_review_parking(session);
    struct arena_mark mark = arena_mark(session->scratch);
    LIST_EACH(id, &yielding) {
        overcommit_yield(session, *id, true);
        arena_rewind(session->scratch, mark);
    }
    LIST_EACH(id, &unclaimed) {
        purge_if_unclaimed(session, *id, &application->coverage->moment);
        arena_rewind(session->scratch, mark);
    }
    if (application->nodes.can.runs_pods)
        overcommit_report(session, application->arena);
}

void apply_open(struct application *application)
{
    struct ledger *ledger = application->session->ledger;
    const struct coverage *coverage = application->coverage;
    arena_reset(application->arena);
    nodes_open(&application->nodes, ledger, application->arena);
    ages_open(&application->ages, ledger, coverage,
              nodes_are_older(&application->nodes, &coverage->snapshot->nodes), application->arena);
}

bool apply_snapshot(struct application *application, struct error *error)
{
    struct session *session = application->session;
    LIST_EACH(warning, &application->coverage->snapshot->warnings)
        report_warning(session, "%s", *warning);

    ledger_suspend_index(session->ledger);
    apply_config(session, application->coverage->snapshot);
    if (!apply_nodes(application, error))
        return false;
    if (application->nodes.left_out > 0)
        report_warning(
            session,
            "the nodes are over the limit of %d resource names, or of %d for nodes times "
            "names; no request for the %lld rarest will fit",
            LIMIT_RESOURCES, LIMIT_ALL_AMOUNTS, (long long)application->nodes.left_out);
    struct fact_source known = ledger_fact_source(session->ledger);
    pods_overrule_guesses(&application->coverage->snapshot->pods, &known, application->arena);
    apply_facts(application);
    windows_apply(session, application->coverage);
    adopt_finished(application);
    /* Pods must find the groups that records describe, and a record may need the cores of a group
     * that is stale. The first can only happen on Kubernetes, and the second only on Flux. */
    bool runs_pods = application->nodes.can.runs_pods;
    if (runs_pods && !adopt_records(application, error))
        return false;
    apply_groups(application);
    if (!runs_pods && !adopt_records(application, error))
        return false;
    adopt_unlisted(application);
    adopt_waiting(application);
    if (runs_pods) {
        apply_attachments(application);
        apply_admissions(application);
    }
    doubted_report(session, &application->doubted);
    ages_close(&application->ages);
    apply_to_room(application);
    return true;
}

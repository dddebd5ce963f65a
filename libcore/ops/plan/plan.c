/* From the question to the nodes that it is about, and from an answer to the report. */
#include "format/format.h"
#include "ops/plan/private.h"

#include <inttypes.h>

struct plan_answer plan_begin(enum plan_verb verb)
{
    static const struct request none;
    return (struct plan_answer){verb, .answer = answer_for(STATUS_FITS, &none)};
}

const char *plan_counted(struct arena *arena, int64_t count, const char *noun)
{
    return arena_format(arena, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

struct strings plan_node_names(struct session *session, const uint64_t *nodes)
{
    struct index *index = ledger_index(session->ledger);
    struct strings names = {0};
    BITMAP_EACH(position, nodes, index_survey(index)->nodes)
        *LIST_PUSH(session->scratch, &names) = index_name(index, position);
    return names;
}

bool plan_has_old_pods(struct session *session)
{
    return ledger_lowest_priority(session->ledger) == PRIORITY_UNKNOWN;
}

void plan_doubt_old_pods(struct session *session, struct answer *answer)
{
    answer->status = STATUS_UNDECIDED;
    answer->refusal = refusal_of(
        session->scratch, (struct reason){.code = REASON_UNCHECKED, .key = UNCHECKED_OLD_PODS},
        "until the next snapshot, the state knows neither what its pods need nor which ones wait");
}

void plan_conclude(struct planning *planning, struct plan_answer *plan)
{
    struct session *session = planning->session;
    const struct admit_options *admit = &planning->options->admit;
    struct answer *answer = &plan->answer;
    answer->unchecked.capacity = 0;
    if (admit->terms.snapshot_doubt)
        strings_add_once(&answer->unchecked, session->scratch, admit->terms.snapshot_doubt);
    if (answer->status == STATUS_FITS || (admit->check.eventually && answer->status == STATUS_BUSY))
        assume_withholds(session, &admit->terms, answer);
    session->report->plan(session->report->context, session->ledger, plan);
}

/* A selector that is misspelt would select nothing, and turn a no into a yes. */
static const uint64_t *chosen_nodes(struct session *session, const struct plan_options *options,
                                    struct error *error)
{
    struct index *index = ledger_index(session->ledger);
    const struct survey *survey = index_survey(index);
    struct filter selector = {0};
    if (options->selector &&
        !native_parse_selector(options->selector, session->scratch, &selector, error))
        return NULL;
    uint64_t *nodes = filter_nodes(index, &selector, session->scratch);
    if (options->nodes.count) {
        const uint64_t *named = admit_named_nodes(session, &options->nodes, error);
        if (!named)
            return NULL;
        bitmap_keep(nodes, named, survey->node_blocks);
    }
    if (bitmap_next(nodes, 0, survey->nodes) < survey->nodes)
        return nodes;
    if (options->selector)
        fail_input(error, "no node matches the selector %s", options->selector);
    else
        fail_input(error, "the cluster has no nodes");
    return NULL;
}

static bool answer_verb(struct session *session, const struct plan_options *options,
                        struct error *error)
{
    struct planning planning = {session, options, .mover = mover_open(session)};
    if (options->verb == PLAN_PENDING) {
        plan_pending(&planning);
        return true;
    }
    const uint64_t *nodes = chosen_nodes(session, options, error);
    if (!nodes)
        return false;
    if (options->verb != PLAN_SHRINK)
        return plan_departures(&planning, nodes, error);
    plan_shrink(&planning, nodes);
    return true;
}

static bool answer_question(struct session *session, void *context, struct error *error)
{
    struct whatif whatif = whatif_begin(session);
    nominees_stand(&whatif);
    bool done = answer_verb(session, context, error);
    whatif_undo(&whatif);
    return done;
}

bool ops_plan(const struct command *command, const struct plan_options *options,
              struct error *error)
{
    if (options->verb != PLAN_ROOM)
        return command_learn_kinds(command, error) &&
               command_transact(command, ACCESS_READ, answer_question, (void *)options, error);
    struct admit_options admit = options->admit;
    admit.mode = ADMIT_CHECK;
    admit.instead = plan_room;
    return ops_admit(command, &admit, error);
}

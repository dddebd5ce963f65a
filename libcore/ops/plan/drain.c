/* drain and lose: one answer for some nodes, or one for each value of a label.
 *
 * Either way the nodes stay in the cluster, cordoned or not ready, so their domains still count in
 * a topology spread.
 */
#include "ops/plan/private.h"

struct sentence {
    struct arena *arena;
    const char *text;
};

static void say(struct sentence *sentence, const char *clause)
{
    sentence->text =
        sentence->text ? arena_format(sentence->arena, "%s; %s", sentence->text, clause) : clause;
}

/* "a", or "a and 2 more" */
static const char *first_of(struct arena *arena, const char *name, uint32_t count)
{
    return count > 1 ? arena_format(arena, "%s and %u more", name, count - 1) : name;
}

static void say_obstacles(struct sentence *sentence, const struct plan_answer *plan)
{
    struct arena *arena = sentence->arena;
    const struct relocation *relocation = &plan->relocation;
    const struct stranded_pod *stranded = relocation->stranded.items;
    const struct blocked_pod *blocked = relocation->blocked.items;
    if (stranded)
        say(sentence,
            arena_format(arena, "%s %s (%s)",
                         first_of(arena, stranded->pod, relocation->stranded.count),
                         relocation->fit == FIT_NO ? "would not run again"
                                                   : "found no node within the search's bound",
                         text_or(stranded->refusal.message, "no node is left")));
    if (blocked)
        say(sentence,
            arena_format(arena,
                         blocked->by_several ? "%s cannot be evicted, under %s and another budget"
                                             : "%s cannot be evicted, under the budget %s",
                         first_of(arena, blocked->pod, relocation->blocked.count),
                         blocked->budget));
    if (plan->lost.count)
        say(sentence, arena_format(arena, "nothing would make %s again",
                                   first_of(arena, plan->lost.items[0], plan->lost.count)));
}

static const char *describe(const struct plan_answer *plan, struct arena *arena)
{
    struct sentence sentence = {arena, NULL};
    uint32_t moves = plan->relocation.moves.count;
    say_obstacles(&sentence, plan);
    if (moves)
        say(&sentence,
            arena_format(arena, "%s %s room elsewhere", plan_counted(arena, moves, "pod"),
                         moves == 1 ? "has" : "have"));
    if (plan->relocation.tight)
        say(&sentence, "it is tight: placed one at a time on the emptiest node, as by "
                       "kube-scheduler, some would find none");
    return text_or(sentence.text, "nothing there has to move");
}

static enum status status_of(const struct plan_answer *plan)
{
    const struct relocation *relocation = &plan->relocation;
    if (relocation->fit == FIT_NO || (plan->verb == PLAN_DRAIN && plan->lost.count))
        return STATUS_BUSY;
    if (relocation->fit == FIT_UNKNOWN)
        return STATUS_UNDECIDED;
    return relocation->blocked.count ? STATUS_BUSY : STATUS_FITS;
}

static void plan_one(struct planning *planning, const uint64_t *nodes, const char *value)
{
    struct session *session = planning->session;
    const struct plan_options *options = planning->options;
    struct plan_answer plan = plan_begin(options->verb);
    struct whatif whatif = whatif_begin(session);
    struct departure departure = departure_gather(planning, &whatif, nodes, plan.verb == PLAN_LOSE);
    struct relocation_terms terms = {nodes, .evicts = plan.verb == PLAN_DRAIN,
                                     .explains = options->admit.check.explain};
    plan.relocation = relocate(&whatif, &departure.evacuees, &terms);
    whatif_undo(&whatif);
    plan.nodes = plan_node_names(session, nodes);
    plan.label = options->each;
    plan.value = value;
    plan.lost = departure.lost;
    plan.answer.status = status_of(&plan);
    plan.answer.refusal.message = describe(&plan, session->scratch);
    plan.answer.unchecked = plan.relocation.unchecked;
    plan.answer.explain = plan.relocation.explain;
    if (plan.verb == PLAN_DRAIN && plan.lost.count && departure.last_end != TIME_NEVER &&
        plan.relocation.fit == FIT_YES && plan.relocation.blocked.count == 0)
        plan.answer.start = number_max(departure.last_end, session->now);
    plan_conclude(planning, &plan);
}

bool plan_departures(struct planning *planning, const uint64_t *nodes, struct error *error)
{
    struct arena *arena = planning->session->scratch;
    struct index *index = ledger_index(planning->session->ledger);
    const struct survey *survey = index_survey(index);
    const char *label = planning->options->each;
    if (!label) {
        plan_one(planning, nodes, NULL);
        return true;
    }
    const struct postings *values = index_postings(index, label);
    struct arena_mark mark = arena_mark(arena);
    bool any = false;
    for (uint32_t i = 0; values && i < postings_count(values); i++) {
        uint64_t *domain = filter_no_node(index, arena);
        positions_add(postings_nodes(values, i), domain);
        bitmap_keep(domain, nodes, survey->node_blocks);
        if (bitmap_next(domain, 0, survey->nodes) < survey->nodes) {
            plan_one(planning, domain, postings_value(values, i));
            any = true;
        }
        arena_rewind(arena, mark);
    }
    return any || fail_input(error, "--each: none of the nodes has the label %s", label);
}

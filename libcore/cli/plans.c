#include "cli/plans.h"

#include "cli/record.h"
#include "cli/requests.h"

bool plans_run(struct cli *cli, struct plan_options *options, struct error *error)
{
    struct admit_options *admit = &request_options.admit;
    options->verb = (enum plan_verb)words_find(PLAN_VERBS, cli->verb);
    if (options->verb <= PLAN_LOSE && !options->nodes.count && !options->selector && !options->each)
        return fail_input(error, "%s expects NODES, --selector or --each; see rm-plan --help",
                          cli->verb);
    const char *no_file = "";
    const struct strings *inputs =
        options->verb == PLAN_ROOM ? &admit->files : &(struct strings){&no_file, 1, 0};
    if (cli_given(cli, "cluster") &&
        !(requests_check_stdin(&request_options.cluster, inputs, error) &&
          requests_load_cluster(cli, &request_options.cluster, &admit->terms.snapshot_doubt,
                                error)))
        return false;
    admit->overrides.has_priority = cli_given(cli, "priority");
    cli->output.eventually = admit->check.eventually = cli_given(cli, "eventually");
    cli->output.verb = cli->verb;
    options->admit = *admit;
    return ops_plan(&cli->command, options, error);
}

static void write_moves(struct buffer *out, struct ledger *ledger, const struct pod_moves *moves)
{
    struct index *index = ledger_index(ledger);
    jsonout_open(out, "moves", '[');
    LIST_EACH(move, moves) {
        jsonout_open(out, NULL, '{');
        jsonout_string(out, "pod", move->pod);
        jsonout_string(out, "from", index_name(index, index_position(index, move->from)));
        jsonout_string(out, "to", index_name(index, index_position(index, move->to)));
        jsonout_close(out, '}');
    }
    jsonout_close(out, ']');
}

static void write_verdict(struct buffer *out, const struct answer *answer)
{
    jsonout_string(out, "status", status_name(answer->status));
    if (answer->start != TIME_NONE)
        record_time(out, "start", answer->start);
    if (answer->refusal.reasons.count)
        record_refusal(out, &answer->refusal);
    else
        record_text(out, "message", answer->refusal.message);
    record_texts(out, "unchecked", &answer->unchecked);
    record_explain(out, &answer->explain);
}

static void write_departure(struct buffer *out, struct ledger *ledger,
                            const struct plan_answer *plan)
{
    const struct relocation *relocation = &plan->relocation;
    record_text(out, "label", plan->label);
    record_text(out, "value", plan->value);
    jsonout_strings(out, "nodes", &plan->nodes);
    write_verdict(out, &plan->answer);
    record_flag(out, "tight", relocation->tight);
    write_moves(out, ledger, &relocation->moves);
    if (plan->verb == PLAN_SHRINK) {
        record_amounts(out, "freed", &plan->freed);
        return;
    }
    record_stranded(out, &relocation->stranded);
    jsonout_open(out, "blocked", '[');
    LIST_EACH(blocked, &relocation->blocked) {
        jsonout_open(out, NULL, '{');
        jsonout_string(out, "pod", blocked->pod);
        jsonout_string(out, "budget", blocked->budget);
        jsonout_close(out, '}');
    }
    jsonout_close(out, ']');
    jsonout_strings(out, "lost", &plan->lost);
}

static void write_remedy(struct buffer *out, struct ledger *ledger, const struct remedy *remedy)
{
    static const char *const actions[] = {"wait", "move", "preempt", "cancel", "add"};
    jsonout_open(out, NULL, '{');
    jsonout_string(out, "action", actions[remedy->action]);
    if (remedy->action == ACTION_WAIT)
        record_time(out, "start", remedy->start);
    if (remedy->action == ACTION_MOVE)
        write_moves(out, ledger, &remedy->moves);
    record_texts(out, remedy->action == ACTION_CANCEL ? "groups" : "pods", &remedy->names);
    record_text(out, "like", remedy->like);
    record_count(out, "count", remedy->count);
    jsonout_close(out, '}');
}

static void write_room(struct output *output, struct ledger *ledger, const struct plan_answer *plan)
{
    struct buffer *out = &output->records;
    record_answer(out, ledger, &plan->answer, output->command->now, &output->scratch);
    jsonout_open(out, "options", '[');
    LIST_EACH(remedy, &plan->remedies)
        write_remedy(out, ledger, remedy);
    jsonout_close(out, ']');
}

static void write_pending(struct buffer *out, const struct plan_answer *plan)
{
    jsonout_string(out, "group", plan->answer.name);
    write_verdict(out, &plan->answer);
    record_workloads(out, &plan->answer.request->workloads);
    record_count(out, "pods", plan->pods);
    jsonout_integer(out, "waited", plan->waited);
    record_count(out, "deadline", plan->deadline);
    if (plan->deadline)
        jsonout_integer(out, "deadline_used", plan->deadline_used);
}

void plans_take(void *output, struct ledger *ledger, const struct plan_answer *plan)
{
    struct output *to = output;
    output_judge_answer(to, &plan->answer,
                        status_verdict_of_plan(plan->answer.status, to->eventually,
                                               plan->verb == PLAN_SHRINK,
                                               plan->remedies.count > 0));
    struct buffer *out = output_begin(to);
    jsonout_string(out, "plan", to->verb);
    if (plan->verb == PLAN_ROOM)
        write_room(to, ledger, plan);
    else if (plan->verb == PLAN_PENDING)
        write_pending(out, plan);
    else
        write_departure(out, ledger, plan);
    output_end(to);
}

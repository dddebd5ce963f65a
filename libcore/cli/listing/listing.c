/* rm-list: from its options to the rows of a listing, as records. */
#include "cli/cli.h"

#include "format/format.h"

/* The context of the lister. */
struct listing_output {
    struct output *output;
    const char *sort_by;
};

static struct output *output_of(void *context)
{
    return ((struct listing_output *)context)->output;
}

static void take_group(void *context, struct ledger *ledger, const struct group *group,
                       const struct tree_place *branch, int64_t pending_pods)
{
    struct output *output = output_of(context);
    struct buffer *out = output_begin(output);
    record_group(out, ledger, group, branch, output->command->now, &output->scratch);
    record_count(out, "pending_pods", pending_pods);
    output_end(output);
}

static void take_backlog(void *context, const struct backlog *backlog)
{
    struct unbound_pod pod = *backlog->oldest;
    struct buffer *out = output_begin(output_of(context));
    jsonout_string(out, "group", backlog->name);
    jsonout_string(out, "status", status_name(STATUS_PENDING));
    record_time(out, "submitted", pod.wait.since);
    record_text(out, "user", pod.wait.user);
    record_text(out, "queue", pod.wait.queue);
    record_text(out, "gang", pod.wait.gang);
    record_workloads(out, &(struct workload_refs){&pod.pod.workload, 1, 0});
    record_count(out, "pending_pods", backlog->count);
    output_end(output_of(context));
}

static void take_node(void *context, const struct node_row *row)
{
    struct buffer *out = output_begin(output_of(context));
    jsonout_string(out, "node", row->name);
    jsonout_string(out, "state", row->state);
    record_amounts(out, "capacity", &row->capacity);
    record_amounts(out, "free", &row->free);
    if (row->ranked)
        jsonout_integer(out, "rank", row->rank);
    record_text(out, "reason", row->reason);
    record_flag(out, "exclusive", row->exclusive);
    record_flag(out, "overcommitted", row->overcommitted);
    jsonout_open(out, "labels", '{');
    LIST_EACH(label, row->labels)
        jsonout_string(out, label->key, label->value);
    jsonout_close(out, '}');
    output_end(output_of(context));
}

static void write_hostlist(struct buffer *out, const struct strings *nodes)
{
    struct buffer hostlist = {0};
    hostlist_format(&hostlist, nodes);
    jsonout_string(out, "hostlist", buffer_text(&hostlist));
    buffer_free(&hostlist);
}

static void take_summary(void *context, const struct summary_row *row)
{
    struct buffer *out = output_begin(output_of(context));
    jsonout_string(out, "state", row->state);
    jsonout_string(out, "queue", row->queue);
    jsonout_integer(out, "nodes", row->nodes.count);
    jsonout_thousandths(out, "cores", row->cpu);
    jsonout_integer(out, "gpus", row->gpus);
    write_hostlist(out, &row->nodes);
    if (row->largest_free.count > 0)
        record_amounts(out, "largest_free", &row->largest_free);
    output_end(output_of(context));
}

/* To a thousandth, but 0 only for nothing and 1 only for all. */
static int64_t share_of(int64_t used, int64_t capacity)
{
    if (used == 0 || used >= capacity)
        return used == 0 ? 0 : 1000;
    int64_t share = (int64_t)((double)used / (double)capacity * 1000 + 0.5);
    return number_min(number_max(share, 1), 999);
}

static void take_breakdown(void *context, const struct strings *by, const struct breakdown_row *row)
{
    struct buffer *out = output_begin(output_of(context));
    jsonout_open(out, "labels", '{');
    for (uint32_t i = 0; i < by->count; i++)
        jsonout_string(out, by->items[i], row->values.items[i]);
    jsonout_close(out, '}');
    jsonout_integer(out, "nodes", row->nodes.count);
    jsonout_integer(out, "down", row->down);
    record_amounts(out, "capacity", &row->capacity);
    record_amounts(out, "used", &row->used);
    jsonout_open(out, "share", '{');
    LIST_EACH(whole, &row->capacity)
        jsonout_thousandths(out, whole->name,
                            share_of(amounts_get(&row->used, whole->name), whole->value));
    jsonout_close(out, '}');
    record_amounts(out, "free", &row->free);
    record_amounts(out, "largest_free", &row->largest_free);
    write_hostlist(out, &row->nodes);
    output_end(output_of(context));
}

static void take_metrics(void *context, const struct metrics *metrics)
{
    metrics_write(&output_of(context)->records, metrics);
}

static bool finish(void *context, struct error *error)
{
    const struct listing_output *listing = context;
    return !listing->sort_by || records_sort(&listing->output->records, listing->sort_by, error);
}

static void take_queue(void *context, const struct queue_row *row)
{
    struct buffer *out = output_begin(output_of(context));
    jsonout_string(out, "queue", row->name);
    jsonout_bool(out, "configured", row->configured);
    jsonout_bool(out, "default", row->is_default);
    jsonout_string(out, "policy", queue_policy_name(row->policy));
    jsonout_integer(out, "running", row->running);
    jsonout_integer(out, "reserved", row->reserved);
    jsonout_integer(out, "pending", row->pending);
    record_count(out, "pending_pods", row->pending_pods);
    if (row->waiting_since != TIME_NONE)
        record_time(out, "waiting_since", row->waiting_since);
    jsonout_open(out, "limits", '{');
    record_count(out, "duration", row->limits.duration == TIME_NEVER ? 0 : row->limits.duration);
    record_count(out, "user_running", row->limits.user_running);
    record_count(out, "user_managers", row->limits.user_managers);
    jsonout_close(out, '}');
    jsonout_integer(out, "nodes", row->nodes.count);
    write_hostlist(out, &row->nodes);
    output_end(output_of(context));
}

static void take_ending(void *context, const struct ending *ending)
{
    struct buffer *out = output_begin(output_of(context));
    jsonout_string(out, "event", ending->purged ? "purged" : "cancelled");
    jsonout_string(out, "group", ending->name);
    jsonout_integer(out, "id", (int64_t)ending->id);
    record_text(out, "reason", ending->reason);
    record_text(out, "cause", ending->cause);
    jsonout_string(out, "outcome", outcome_name(ending->outcome));
    record_time(out, "submitted", ending->submitted);
    record_time(out, "start", ending->start);
    record_time(out, "ended", ending->ended);
    record_text(out, "user", ending->user);
    record_text(out, "queue", ending->queue);
    record_text(out, "parent", ending->parent);
    output_end(output_of(context));
}

static void take_window(void *context, const struct node_window *window)
{
    struct buffer *out = output_begin(output_of(context));
    jsonout_string(out, "window", window->name);
    record_time(out, "start", window->start);
    record_time(out, "end", window->end);
    jsonout_string(out, "source", window->by_operator ? "drain" : "snapshot");
    record_flag(out, "expiration", window->is_expiration);
    if (!window->is_expiration) {
        jsonout_integer(out, "nodes", window->nodes.count);
        write_hostlist(out, &window->nodes);
    }
    record_text(out, "reason", window->reason);
    output_end(output_of(context));
}

bool listing_kinds(struct cli *cli, const struct strings *files, struct error *error)
{
    struct strings names;
    if (!kube_resources(files, &cli->arena, &names, error))
        return false;
    cli->output.format = FORMAT_JSON;
    for (uint32_t i = 0; i < names.count; i++)
        buffer_format(&cli->output.records, "%s%c", names.items[i],
                      i + 1 < names.count ? ',' : '\n');
    return true;
}

static bool split_labels(const char *flag, const struct strings *lists, struct strings *keys,
                         struct arena *arena, struct error *error)
{
    LIST_EACH(list, lists) {
        for (const char *at = *list;; at++) {
            at += strspn(at, " ");
            size_t length = strcspn(at, ", =");
            strings_add_once(keys, arena, arena_substring(arena, at, length));
            at += length + strspn(at + length, " ");
            if (length == 0 || (*at != ',' && *at != '\0'))
                return fail_input(error,
                                  "--%s: expected labels' keys apart by commas, not '%.100s'", flag,
                                  *list);
            if (*at == '\0')
                break;
        }
    }
    return true;
}

/* As in kubectl, an empty selector leaves everything in. */
static bool read_selector(const char *text, struct filter *selector, struct arena *arena,
                          struct error *error)
{
    struct error cause;
    return !text || text[strspn(text, " \t")] == '\0' ||
           native_parse_selector(text, arena, selector, &cause) ||
           fail_input(error, "-l %.200s: %s", text, cause.text);
}

static bool choose_listing(const struct cli *cli, enum listing *listing, struct error *error)
{
    *listing = (enum listing)words_find(LISTING_VERBS, cli->verb);
    if (cli->output.format == FORMAT_PROMETHEUS) {
        *listing = LISTING_METRICS;
        return words_find("groups nodes queues summary", cli->verb) >= 0 ||
               fail_input(error, "-o prometheus does not go with %s", cli->verb);
    }
    if (cli_given(cli, "by")) {
        *listing = LISTING_BREAKDOWN;
        return text_equal(cli->verb, "summary") ||
               fail_input(error, "--by goes only with summary or -o prometheus");
    }
    if (cli_given(cli, "tree"))
        *listing = LISTING_TREE;
    return true;
}

static bool load_cluster(struct cli *cli, const struct load_options *cluster, struct error *error)
{
    const char *doubt = NULL;
    if (!requests_load_cluster(cli, cluster, &doubt, error))
        return false;
    if (doubt)
        console_say("warning: %s", doubt);
    return true;
}

bool listing_run(struct cli *cli, const struct listing_options *options, struct error *error)
{
    struct arena *arena = &cli->arena;
    enum listing listing;
    if (!choose_listing(cli, &listing, error))
        return false;
    if (text_equal(cli->verb, "kinds"))
        return command_learn_kinds(&cli->command, error) &&
               listing_kinds(cli, &options->files, error);
    struct lister lister = {
        .terms = options->terms,
        .group = take_group,
        .backlog = take_backlog,
        .breakdown = take_breakdown,
        .metrics = take_metrics,
        .node = take_node,
        .summary = take_summary,
        .queue = take_queue,
        .ending = take_ending,
        .window = take_window,
        .finish = finish,
        .context = &(struct listing_output){&cli->output, options->sort_by},
    };
    struct list_terms *terms = &lister.terms;
    struct strings columns = {0};
    if (!read_selector(options->selector, &terms->selector, arena, error) ||
        !split_labels("by", &options->by, &terms->by, arena, error) ||
        !split_labels("label-columns", &options->columns, &columns, arena, error) ||
        (listing == LISTING_METRICS && !metrics_check_labels(&terms->by, arena, error)))
        return false;
    cli->output.tables = listing_tables(listing, &terms->by, &columns, arena);
    if (cli_given(cli, "cluster")) {
        terms->backlogs = true;
        if (!load_cluster(cli, &options->cluster, error))
            return false;
    }
    return ops_list(&cli->command, listing, &lister, error);
}

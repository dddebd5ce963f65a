/* From the flags of rm-match and rm-grpcheck to their operations. */
#include "cli/requests.h"

struct request_options request_options = {
    .admit = {.overrides = {.duration = TIME_NONE, .startup = TIME_NONE}},
};

#define ADMIT(member) ((void *)&request_options.admit.member)

/* A command with no verbs takes them all. */
const struct flag REQUEST_FLAGS[] = {
    {"together", 0, NULL, &VALUE_SWITCH, ADMIT(together), .help = "all of the requests, or none",
     .verbs = "room"},
    {"match-policy", 0, "P", &VALUE_MATCH_POLICY, ADMIT(terms.policy),
     .help = "which nodes to prefer, in place of the configured policy", .verbs = "room"},
    {"assume", 0, "CLASSES", &VALUE_CLASSES, ADMIT(terms.assume),
     .help = "let a yes leave these unchecked: volume,kind,... or all"},
    {"strict", 0, NULL, &VALUE_SWITCH, ADMIT(terms.strict),
     .help = "assume nothing, whatever else is set"},
    {"namespace", 'n', "NS", &VALUE_NAME, ADMIT(namespace),
     .help = "the namespace of objects that name none", .verbs = "room"},
    {"group", 0, "NAME", &VALUE_GROUP, ADMIT(overrides.group),
     .help = "name the group; for one request only", .excludes = "output=bindings",
     .verbs = "room"},
    {"user", 0, "NAME", &VALUE_USER, ADMIT(overrides.user), .help = "whose the requests are",
     .verbs = "room"},
    {"queue", 0, "NAME", &VALUE_QUEUE, ADMIT(overrides.queue), .help = "the queue to use",
     .verbs = "room"},
    {"priority", 0, "N", &VALUE_INTEGER, ADMIT(overrides.priority),
     .help = "a higher one goes first in its queue", .verbs = "room"},
    {"parent", 0, "GROUP", &VALUE_GROUP, ADMIT(overrides.parent),
     .help = "the requests are children of this group", .verbs = "room"},
    {"duration", 0, "D", &VALUE_DURATION, ADMIT(overrides.duration),
     .help = "the time limit, such as 90s, 1h30m or 2d", .verbs = "room"},
    {"begin", 0, "T", &VALUE_TIME, ADMIT(overrides.begin), .help = "start no earlier than this",
     .verbs = "room"},
    {"window", 0, "NAME", &VALUE_NAME, ADMIT(overrides.window),
     .help = "run inside this window, on its nodes", .verbs = "room"},
    {"startup", 0, "D", &VALUE_DURATION, ADMIT(overrides.startup),
     .help = "lengthen the hold by the time a gang may need to come up", .verbs = "room"},
    FLAG_KINDS(NULL),
    {0},
};

static bool begin_binding(struct cli *cli, struct error *error)
{
    struct admit_options *admit = &request_options.admit;
    admit->mode = ADMIT_BIND;
    admit->chooses_devices = request_options.allocations != NULL;
    admit->chooses_volumes = request_options.claims != NULL;
    cli->output.binding = (struct binding_output){
        .scheduler = text_or(admit->scheduler_name, DEFAULT_SCHEDULER_NAME),
        .allocations.path = request_options.allocations,
        .claims.path = request_options.claims,
        .events.path = request_options.events,
    };
    return bindings_open(&cli->output.binding, error);
}

bool requests_match(struct cli *cli, struct error *error)
{
    struct admit_options *admit = &request_options.admit;
    admit->overrides.has_priority = cli_given(cli, "priority");
    if (cli->output.format == FORMAT_BINDINGS && !begin_binding(cli, error))
        return false;
    return ops_admit(&cli->command, admit, error);
}

static bool names_stdin(const struct strings *files)
{
    LIST_EACH(file, files)
        if (text_equal(*file, "-"))
            return true;
    return false;
}

bool requests_check_stdin(const struct load_options *cluster, const struct strings *requests,
                          struct error *error)
{
    int readers = names_stdin(&cluster->files) + text_equal(cluster->config, "-") +
                  (requests->count == 0 || names_stdin(requests));
    if (readers > 1)
        return fail_input(error,
                          "only one of --cluster, --config and the requests can be on stdin");
    return true;
}

static void drop_event(void *context, const struct event *event)
{
    (void)context;
    (void)event;
}

static bool restore_dump(const struct command *command, const struct stand_in *dump,
                         const char *config, struct error *error)
{
    return ops_restore_commit(command, dump, false, error) &&
           (!config || ops_load(command, &(struct load_options){.config = config}, error)) &&
           command_learn_kinds(command, error);
}

bool requests_load_cluster(struct cli *cli, const struct load_options *cluster, const char **doubt,
                           struct error *error)
{
    store_destroy(cli->command.store);
    cli->command.store = store_create(NULL);
    struct command quiet = cli->command;
    quiet.report.event = drop_event;
    struct state_counts counts = {0};
    struct stand_in dump = ops_restore_begin(&counts, &cli->arena);
    struct load_options options = *cluster;
    options.stand_in = &dump;
    bool loaded = ops_load_for_check(&quiet, &options, doubt, error);
    quiet.max_age = NULL;
    if (dump.used)
        loaded = loaded && restore_dump(&quiet, &dump, cluster->config, error);
    else
        cli->command.max_age = NULL;
    ops_restore_end(&dump);
    return loaded;
}

static bool load_cluster(struct cli *cli, struct error *error)
{
    struct admit_options *admit = &request_options.admit;
    return requests_check_stdin(&request_options.cluster, &admit->files, error) &&
           requests_load_cluster(cli, &request_options.cluster, &admit->terms.snapshot_doubt,
                                 error);
}

bool requests_check(struct cli *cli, struct error *error)
{
    if (cli_given(cli, "deadlocks"))
        return ops_deadlocks(&cli->command, error);
    if (cli_given(cli, "cluster") && !load_cluster(cli, error))
        return false;
    cli->output.eventually = request_options.admit.check.eventually = cli_given(cli, "eventually");
    request_options.admit.mode = ADMIT_CHECK;
    request_options.admit.check.preemption =
        cli_given(cli, "preempt") ? PREEMPTION_EVICTS : PREEMPTION_HINTED;
    return requests_match(cli, error);
}

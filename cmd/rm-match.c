/* rm-match: place each request, whole or not at all. */
#include "cli/cli.h"

static const struct flag flags[] = {
    {"reserve", 0, NULL, &VALUE_SWITCH, &request_options.admit.submit.reserve,
     .help = "if it does not fit now, book the earliest window",
     .excludes = "enqueue output=bindings"},
    {"enqueue", 0, NULL, &VALUE_SWITCH, &request_options.admit.submit.enqueue,
     .help = "if it cannot start now, queue it for rm-dispatch", .excludes = "output=bindings"},
    {"replace", 0, NULL, &VALUE_SWITCH, &request_options.admit.submit.replace,
     .help = "take the place of a group of the same name", .excludes = "output=bindings"},
    FLAG_DRY_RUN,
    FLAG_MAX_AGE,
    {"scheduler-name", 0, "NAME", &VALUE_NAME, (void *)&request_options.admit.scheduler_name,
     .help = "bind the pods of this scheduler (default resmatch)", .needs = "output=bindings"},
    {"claims", 0, "FILE", &VALUE_FILE, (void *)&request_options.claims,
     .help = "write here where new volumes go, for kubectl apply", .needs = "output=bindings"},
    {"allocations", 0, "FILE", &VALUE_FILE, (void *)&request_options.allocations,
     .help = "write here which devices claims get, for their status", .needs = "claims"},
    {"events", 0, "FILE", &VALUE_FILE, (void *)&request_options.events,
     .help = "write here why each pod waits, for kubectl apply", .needs = "output=bindings"},
    {0},
};

static const struct program program = {
    .name = "rm-match",
    .usage = "[OPTION...] [FILE...]",
    .summary = "Place each request, whole or not at all, and hold its resources under its\n"
               "group's name. A request is a Kubernetes workload, a jobspec, a batch script or\n"
               "the native form. With no FILE, or for -, read stdin.",
    .epilogue = "Examples:\n"
                "  rm-match train.yaml\n"
                "  rm-match -o bindings --claims c.json --events e.json cluster.json >b.json",
    .operands = {.value = "FILE", .type = &VALUE_FILES, .target = &request_options.admit.files},
    .flags = flags,
    .shared_flags = REQUEST_FLAGS,
    .formats = "json table bindings markdown",
    .run = requests_match,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}

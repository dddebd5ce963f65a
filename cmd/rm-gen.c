/* rm-gen: seeded synthetic clusters and workloads. */
#include "lab/gen/gen.h"

static struct generate_options options = {
    .seed = 1,
    .cluster = {.zones = 3, .taint_share = 250, .pod_load = 300},
    .jobs = {.rate = 1000, .users = 10, .gang_share = 100},
};

static const struct flag flags[] = {
    {"seed", 0, "N", &VALUE_INTEGER, &options.seed,
     .help = "the same seed gives the same bytes (1)"},
    {"format", 0, "F", &VALUE_GENERATED_FORMAT, (void *)&options.format,
     .help = "the form to write (kube; native)"},
    {"cores", 0, "N|DIST", &VALUE_TEXT, (void *)&options.cores,
     .help = "of a node (64); of a job's member (1,1,2,4,8)"},
    {"memory", 0, "BYTES", &VALUE_TEXT, (void *)&options.memory,
     .help = "of a node (256Gi); for each core of a job (2Gi)"},
    {"gpus", 0, "N|DIST", &VALUE_TEXT, (void *)&options.gpus,
     .help = "of a node (0); of a GPU job's member (1,1,2,4,8)"},
    {"gpu-share", 0, "SHARE", &VALUE_SHARE, &options.gpu_share,
     .help = "of background pods, or of jobs, that use GPUs (0)"},

    {"nodes", 0, "N", &VALUE_COUNT, &options.count, .help = "how many nodes", .verbs = "cluster",
     .excludes = OPERANDS},
    {"shape", 0, "SHAPE", &VALUE_NAMES, &options.shapes, .verbs = "cluster",
     .help = "a kind of node to mix in: cores=32,memory=1Ti,gpus=8,weight=2"},
    {"zones", 0, "N", &VALUE_POSITIVE, &options.cluster.zones, .verbs = "cluster",
     .help = "how many zones (3)"},
    {"racks", 0, "N", &VALUE_COUNT, &options.cluster.racks, .verbs = "cluster",
     .help = "how many racks, in all zones together (0)"},
    {"taint", 0, "TAINT", &VALUE_TAINTS, &options.cluster.taints, .verbs = "cluster",
     .help = "put KEY[=VALUE][:EFFECT] on some nodes"},
    {"taint-share", 0, "SHARE", &VALUE_SHARE, &options.cluster.taint_share, .verbs = "cluster",
     .help = "of nodes that have the taints (0.25)", .needs = "taint"},
    {"pods", 0, "N", &VALUE_COUNT, &options.cluster.pods, .verbs = "cluster",
     .help = "how many background pods, on all nodes together (0)"},
    {"pod-load", 0, "SHARE", &VALUE_SHARE, &options.cluster.pod_load, .verbs = "cluster",
     .help = "of their nodes' cores and memory that they take (0.3)", .needs = "pods"},
    {"full-pods", 0, NULL, &VALUE_SWITCH, &options.cluster.full_pods, .verbs = "cluster",
     .help = "write them as kubectl would, at about 10 KB each", .needs = "pods"},

    {"count", 0, "N", &VALUE_COUNT, &options.count, .help = "how many jobs", .verbs = "jobs",
     .excludes = OPERANDS},
    {"jobs", 0, "N", &VALUE_COUNT, &options.count, .help = "the same as --count", .verbs = "jobs",
     .excludes = OPERANDS " count"},
    {"rate", 0, "R", &VALUE_RATE, &options.jobs.rate, .verbs = "jobs",
     .help = "arrivals a second; 0 for all at once (1)"},
    {"runtime", 0, "DIST", &VALUE_TIMES, &options.jobs.runtime, .verbs = "jobs",
     .help = "how long a job runs (exp:10m)"},
    {"estimate", 0, "DIST", &VALUE_PERCENTS, &options.jobs.estimate, .verbs = "jobs",
     .help = "its limit, in percent of that; 0 for none (100-200)"},
    {"users", 0, "N", &VALUE_POSITIVE, &options.jobs.users, .verbs = "jobs",
     .help = "how many users (10)"},
    {"gang-share", 0, "SHARE", &VALUE_SHARE, &options.jobs.gang_share, .verbs = "jobs",
     .help = "of jobs that are gangs (0.1)"},
    {"gang-size", 0, "DIST", &VALUE_SIZES, &options.jobs.gang_size, .verbs = "jobs",
     .help = "the members of a gang (2-8)"},
    {"family-share", 0, "SHARE", &VALUE_SHARE, &options.jobs.family_share, .verbs = "jobs",
     .help = "of arrivals that are a manager, workers and a gather job (0)"},
    {"children", 0, "DIST", &VALUE_SIZES, &options.jobs.children, .verbs = "jobs",
     .help = "the workers of a family (2-8)", .needs = "family-share"},
    {"undeclared", 0, NULL, &VALUE_SWITCH, &options.jobs.undeclared, .verbs = "jobs",
     .help = "managers do not declare their children", .needs = "family-share"},
    {"tolerate", 0, "KEY", &VALUE_NAMES, &options.jobs.tolerated, .verbs = "jobs",
     .help = "every job tolerates the taints with this key"},
    {0},
};

static bool run(struct cli *cli, struct error *error)
{
    return generate_run(cli, &options, error);
}

static const struct program program = {
    .name = "rm-gen",
    .usage = "cluster|jobs [OPTION...] [COUNT]",
    .summary = "Write a synthetic cluster or workload. Defaults are in parentheses.",
    .epilogue = "A cluster's format is kube, kwok, r or jgf; that of jobs is native, job,\n"
                "appwrapper or jobspec. A SHARE is from 0 to 1. A DIST is one value (4), a list\n"
                "to pick from (1,2,8), a range (1-8), a log-uniform range (log:1m-8h), or\n"
                "exponential with a mean (exp:10m).\n"
                "\n"
                "Examples:\n"
                "  rm-gen cluster --nodes 100 --gpus 8 >cluster.json\n"
                "  rm-gen jobs 10000 --gpu-share 0.2 | rm-sim --cluster cluster.json",
    .verbs = "cluster jobs",
    .operands = {.value = "COUNT", .type = &VALUE_COUNT, .target = &options.count},
    .flags = flags,
    .wants = OPERANDS " nodes count jobs",
    .formats = "json",
    .prints_only = true,
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&program, argc, argv);
}

/* Synthetic clusters: what each node is, and the nodes as a Kubernetes List. */
#include "lab/gen/node.h"

#include <inttypes.h>
#include <stdio.h>

static const struct taint kwok_taint = {"kwok.x-k8s.io/node", "fake", "NoSchedule", false};

int generate_digits(const struct cluster_plan *plan)
{
    int digits = 1;
    for (int64_t rest = plan->nodes - 1; rest > 9; rest /= 10)
        digits++;
    return digits;
}

void generate_uid(struct random *random, char *uid)
{
    uint64_t high = random_bits(random);
    uint64_t low = random_bits(random);
    snprintf(uid, UID_BYTES,
             "%08" PRIx64 "-%04" PRIx64 "-4%03" PRIx64 "-8%03" PRIx64 "-%012" PRIx64, high >> 32,
             high >> 16 & 0xffff, high & 0xfff, low >> 52, low & 0xffffffffffff);
}

static const struct node_shape *draw_shape(const struct node_shapes *shapes, struct random *random)
{
    int64_t total = 0;
    LIST_EACH(shape, shapes)
        total += shape->weight;
    const struct node_shape *shape = shapes->items;
    for (int64_t ticket = random_between(random, 1, total); ticket > shape->weight; shape++)
        ticket -= shape->weight;
    return shape;
}

struct made_node generate_node(const struct cluster_plan *plan, int64_t number)
{
    struct made_node node = {.random = random_stream(plan->seed, (uint64_t)number)};
    snprintf(node.name, sizeof node.name, "node%0*" PRId64, generate_digits(plan), number);
    node.shape = draw_shape(&plan->shapes, &node.random);
    node.tainted = random_chance(&node.random, plan->taint_share);
    node.rack = number * plan->racks / plan->nodes;
    node.zone =
        plan->racks ? node.rack * plan->zones / plan->racks : number * plan->zones / plan->nodes;
    return node;
}

static void write_metadata(struct buffer *out, const struct cluster_plan *plan,
                           struct made_node *node)
{
    char uid[UID_BYTES];
    generate_uid(&node->random, uid);
    buffer_format(out, "\"metadata\":{\"name\":\"%s\",\"uid\":\"%s\",", node->name, uid);
    if (plan->format == CLUSTER_KWOK)
        buffer_string(out, "\"annotations\":{\"kwok.x-k8s.io/node\":\"fake\","
                           "\"node.alpha.kubernetes.io/ttl\":\"0\"},");
    buffer_format(out,
                  "\"labels\":{\"kubernetes.io/arch\":\"amd64\",\"kubernetes.io/os\":\"linux\","
                  "\"kubernetes.io/hostname\":\"%s\",\"node.kubernetes.io/instance-type\":"
                  "\"shape%td\",\"topology.kubernetes.io/zone\":\"zone%" PRId64 "\"",
                  node->name, node->shape - plan->shapes.items, node->zone);
    if (plan->racks)
        buffer_format(out, ",\"rack\":\"rack%" PRId64 "\"", node->rack);
    if (plan->format == CLUSTER_KWOK)
        jsonout_string(out, "type", "kwok");
    buffer_string(out, "}}");
}

static void write_taint(struct buffer *out, const struct taint *taint)
{
    jsonout_open(out, NULL, '{');
    jsonout_string(out, "key", taint->key);
    if (taint->value[0])
        jsonout_string(out, "value", taint->value);
    jsonout_string(out, "effect", taint->effect);
    jsonout_close(out, '}');
}

static void write_spec(struct buffer *out, const struct cluster_plan *plan,
                       const struct made_node *node)
{
    bool tainted = node->tainted && plan->taints.count > 0;
    jsonout_open(out, "spec", '{');
    if (tainted || plan->format == CLUSTER_KWOK) {
        jsonout_open(out, "taints", '[');
        if (plan->format == CLUSTER_KWOK)
            write_taint(out, &kwok_taint);
        for (uint32_t i = 0; tainted && i < plan->taints.count; i++)
            write_taint(out, &plan->taints.items[i]);
        jsonout_close(out, ']');
    }
    jsonout_close(out, '}');
}

static void write_size(struct buffer *out, const char *key, const struct node_shape *shape)
{
    jsonout_open(out, key, '{');
    buffer_format(out, "\"cpu\":\"%" PRId64 "\",\"memory\":\"%" PRId64 "Ki\",\"pods\":\"%d\"",
                  shape->cores, shape->memory >> 10, MADE_POD_SLOTS);
    if (shape->gpus)
        buffer_format(out, ",\"nvidia.com/gpu\":\"%" PRId64 "\"", shape->gpus);
    jsonout_close(out, '}');
}

static void write_node(struct buffer *out, const struct cluster_plan *plan, struct made_node *node)
{
    buffer_string(out, "{\"apiVersion\":\"v1\",\"kind\":\"Node\",");
    write_metadata(out, plan, node);
    write_spec(out, plan, node);
    jsonout_open(out, "status", '{');
    write_size(out, "allocatable", node->shape);
    write_size(out, "capacity", node->shape);
    buffer_string(out, ",\"conditions\":[{\"type\":\"Ready\",\"status\":\"True\"}]}}");
}

/* `kind` follows `items`, as kubectl has it, so that a list that was cut short shows it. */
static bool generate_list(const struct cluster_plan *plan, const struct sink *sink,
                          struct error *error)
{
    buffer_string(sink->out, "{\"apiVersion\":\"v1\",\"items\":[");
    for (int64_t number = 0; number < plan->nodes; number++) {
        struct made_node node = generate_node(plan, number);
        buffer_string(sink->out, number ? ",\n" : "\n");
        write_node(sink->out, plan, &node);
        if (!sink_drain(sink, error))
            return false;
    }
    if (!generate_pods(plan, sink, error))
        return false;
    buffer_string(sink->out, "\n],\"kind\":\"List\",\"metadata\":{\"resourceVersion\":\"\"}}\n");
    return true;
}

static bool check_plan(const struct cluster_plan *plan, struct error *error)
{
    bool flux = plan->format == CLUSTER_R || plan->format == CLUSTER_JGF;
    if (plan->nodes < 1)
        return fail_input(error, "a cluster needs at least one node");
    if (plan->nodes > LIMIT_NODES || plan->racks > LIMIT_NODES || plan->zones > LIMIT_NODES)
        return fail_input(error, "over the limit of %d nodes, racks or zones", LIMIT_NODES);
    if (plan->racks > plan->nodes)
        return fail_input(error, "there are more racks than nodes");
    if (flux && (plan->pods > 0 || plan->taints.count > 0))
        return fail_input(error, "R and JGF have no place for pods or taints");
    if (plan->pods > plan->nodes * MADE_POD_SLOTS)
        return fail_input(error, "%" PRId64 " nodes have room for %" PRId64 " pods", plan->nodes,
                          plan->nodes * MADE_POD_SLOTS);
    return true;
}

bool ops_generate_cluster(const struct cluster_plan *plan, const struct sink *sink,
                          struct error *error)
{
    if (!check_plan(plan, error))
        return false;
    if (plan->format == CLUSTER_R)
        return generate_resource_set(plan, sink, error);
    if (plan->format == CLUSTER_JGF)
        return generate_graph(plan, sink, error);
    return generate_list(plan, sink, error);
}

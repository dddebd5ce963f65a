/* The stored fields of the model, by tag.
 *
 * Tags and enum values are in every state file, and field and choice names in
 * every dump: never change or reuse one. A new field takes the next tag.
 * share/doc/architecture.md says when the format number rises.
 */
#include "model/schema.h"

#include "model/devices.h"
#include "model/group.h"

/* A row names its struct and its member. The compiler picks the type of a plain one. */
#define AT(owner, member) .name = #member, .offset = offsetof(struct owner, member)
#define TYPE_OF(owner, member)                                                                     \
    _Generic(((struct owner *)0)->member, bool: CODEC_BOOL, uint32_t: CODEC_U32, uint64_t: CODEC_U64, int64_t: CODEC_I64, const char *: CODEC_TEXT)
#define PLAIN(owner, member) AT(owner, member), .type = TYPE_OF(owner, member)
#define CHOICE(owner, member, names)                                                               \
    AT(owner, member), .type = CODEC_ENUM, .choices = names, .choice_count = COUNT_OF(names)
#define INSIDE(owner, member, of) AT(owner, member), .type = CODEC_STRUCT, .schema = &schema_##of
#define POINTER(owner, member, of) AT(owner, member), .type = CODEC_POINTER, .schema = &schema_##of
#define LIST(owner, member, of)                                                                    \
    AT(owner, member), .type = CODEC_LIST, .item = CODEC_STRUCT, .schema = &schema_##of
#define TEXTS(owner, member) AT(owner, member), .type = CODEC_LIST, .item = CODEC_TEXT
#define WORDS(owner, member) AT(owner, member), .type = CODEC_LIST, .item = CODEC_U64
#define REQUIRED .required = true
#define SCHEMA(owner)                                                                              \
    .fields = owner##_fields, .tag_end = COUNT_OF(owner##_fields), .size = sizeof(struct owner)

static const char *const relation_choices[] = {"in",     "not-in",  "exists",
                                               "absent", "greater", "less"};
static const char *const filter_kind_choices[] = {"all", "any", "not", "label", "rank"};
static const char *const series_choices[] = {"add", "multiply", "power", "listed"};
static const char *const exclusivity_choices[] = {"unsaid", "yes", "no"};
static const char *const match_policy_choices[] = {"unsaid",  "lonode", "hinode", "lonodex",
                                                   "hinodex", "pack",   "spread"};
static const char *const queue_policy_choices[] = {"unsaid", "fcfs", "easy", "conservative"};
static const char *const group_status_choices[] = {"allocated", "reserved", "pending"};
static const char *const attribute_type_choices[] = {"unknown", "string", "int", "bool", "version"};
static const char *const outcome_choices[] = {"unknown", "completed", "failed", "cancelled"};

/* It holds a list of itself. */
static const struct schema schema_shape;

static void derive_traits(void *traits)
{
    traits_seal(traits);
}

static const struct codec_field label_fields[] = {
    [1] = {PLAIN(label, key), REQUIRED},
    [2] = {PLAIN(label, value), REQUIRED},
};
CODEC_UNROLL(encode_label, label_fields)
static const struct schema schema_label = {SCHEMA(label), .encode = encode_label, .pair = true};

static const struct codec_field labels_fields[] = {
    [1] = {LIST(labels, items, label)},
};
const struct schema schema_labels = {SCHEMA(labels)};

static const struct codec_field amount_fields[] = {
    [1] = {PLAIN(amount, name), REQUIRED},
    [2] = {PLAIN(amount, value)},
};
CODEC_UNROLL(encode_amount, amount_fields)
static const struct schema schema_amount = {SCHEMA(amount), .encode = encode_amount, .pair = true};

static const struct codec_field id_range_fields[] = {
    [1] = {PLAIN(id_range, first)},
    [2] = {PLAIN(id_range, last)},
};
static const struct schema schema_id_range = {SCHEMA(id_range)};

static const struct codec_field requirement_fields[] = {
    [1] = {PLAIN(requirement, key)},
    [2] = {CHOICE(requirement, relation, relation_choices)},
    [3] = {TEXTS(requirement, values)},
};
static const struct schema schema_requirement = {SCHEMA(requirement)};

static const struct codec_field filter_fields[] = {
    [1] = {CHOICE(filter, kind, filter_kind_choices)},
    [2] = {LIST(filter, parts, filter)},
    [3] = {INSIDE(filter, requirement, requirement)},
    [4] = {LIST(filter, ranks, id_range)},
};
const struct schema schema_filter = {SCHEMA(filter)};

static const struct codec_field taint_fields[] = {
    [1] = {PLAIN(taint, key), REQUIRED},
    [2] = {PLAIN(taint, value), REQUIRED},
    [3] = {PLAIN(taint, effect), REQUIRED},
    [4] = {PLAIN(taint, transient)},
};
const struct schema schema_taint = {SCHEMA(taint)};

static const struct codec_field part_fields[] = {
    [1] = {PLAIN(part, type), REQUIRED}, [2] = {PLAIN(part, id)},      [3] = {PLAIN(part, parent)},
    [4] = {PLAIN(part, first_bit)},      [5] = {PLAIN(part, end_bit)},
};
static const struct schema schema_part = {SCHEMA(part)};

static const struct codec_field unit_run_fields[] = {
    [1] = {PLAIN(unit_run, type), REQUIRED}, [2] = {PLAIN(unit_run, resource), REQUIRED},
    [3] = {PLAIN(unit_run, measure)},        [4] = {PLAIN(unit_run, part)},
    [5] = {PLAIN(unit_run, first_id)},       [6] = {PLAIN(unit_run, first_bit)},
    [7] = {PLAIN(unit_run, count)},          [8] = {PLAIN(unit_run, size)},
    [9] = {PLAIN(unit_run, amount)},
};
static const struct schema schema_unit_run = {SCHEMA(unit_run)};

static const struct codec_field layout_fields[] = {
    [1] = {LIST(layout, parts, part), REQUIRED},
    [2] = {LIST(layout, runs, unit_run)},
};
const struct schema schema_layout = {SCHEMA(layout)};

static const struct codec_field node_version_fields[] = {
    [1] = {PLAIN(node_version, created)},
    [2] = {PLAIN(node_version, heartbeat)},
    [3] = {PLAIN(node_version, revision)},
};
static const struct schema schema_node_version = {SCHEMA(node_version)};

static const struct codec_field node_fields[] = {
    [1] = {PLAIN(node, id)},
    [2] = {PLAIN(node, name), REQUIRED},
    [3] = {PLAIN(node, twin)},
    [4] = {PLAIN(node, domain)},
    [5] = {PLAIN(node, parent)},
    [6] = {PLAIN(node, rank)},
    [7] = {LIST(node, capacity, amount)},
    [8] = {LIST(node, labels, label)},
    [9] = {LIST(node, taints, taint)},
    [10] = {POINTER(node, layout, layout)},
    [11] = {PLAIN(node, cordoned)},
    [12] = {PLAIN(node, unready)},
    [13] = {PLAIN(node, gone)},
    [14] = {INSIDE(node, version, node_version)},
    [15] = {PLAIN(node, podless)},
    [16] = {LIST(node, attached, amount)},
};
const struct schema schema_node = {SCHEMA(node)};

static const struct codec_field port_fields[] = {
    [1] = {PLAIN(port, number)},
    [2] = {PLAIN(port, protocol), REQUIRED},
    [3] = {PLAIN(port, address)},
};
static const struct schema schema_port = {SCHEMA(port)};

static const struct codec_field selector_fields[] = {
    [1] = {LIST(selector, items, requirement)},
};
static const struct schema schema_selector = {SCHEMA(selector)};

static const struct codec_field peer_term_fields[] = {
    [1] = {PLAIN(peer_term, topology), REQUIRED},
    [2] = {PLAIN(peer_term, matches_nothing)},
    [3] = {LIST(peer_term, selector, requirement)},
    [4] = {TEXTS(peer_term, namespaces)},
    [5] = {POINTER(peer_term, namespace_selector, selector)},
};
static const struct schema schema_peer_term = {SCHEMA(peer_term)};

static const struct codec_field storage_terms_fields[] = {
    [1] = {PLAIN(storage_terms, class)},
    [2] = {PLAIN(storage_terms, bytes)},
    [3] = {PLAIN(storage_terms, modes)},
    [4] = {PLAIN(storage_terms, block)},
};
static const struct schema schema_storage_terms = {SCHEMA(storage_terms)};

static const struct codec_field volume_offer_fields[] = {
    [1] = {PLAIN(volume_offer, name), REQUIRED},
    [2] = {INSIDE(volume_offer, terms, storage_terms)},
    [3] = {LIST(volume_offer, labels, label)},
    [4] = {INSIDE(volume_offer, nodes, filter)},
};
static const struct schema schema_volume_offer = {SCHEMA(volume_offer)};

static const struct codec_field volume_draw_fields[] = {
    [1] = {INSIDE(volume_draw, terms, storage_terms)},
    [2] = {LIST(volume_draw, selector, requirement)},
    [3] = {PLAIN(volume_draw, volume)},
    [4] = {LIST(volume_draw, given, volume_offer)},
    [5] = {PLAIN(volume_draw, rationed)},
};
static const struct schema schema_volume_draw = {SCHEMA(volume_draw)};

static const struct codec_field volume_mount_fields[] = {
    [1] = {PLAIN(volume_mount, key), REQUIRED}, [2] = {PLAIN(volume_mount, shared)},
    [3] = {PLAIN(volume_mount, attaches)},      [4] = {PLAIN(volume_mount, one_node)},
    [5] = {TEXTS(volume_mount, topologies)},    [6] = {POINTER(volume_mount, provision, filter)},
    [7] = {PLAIN(volume_mount, at_once)},       [8] = {POINTER(volume_mount, draw, volume_draw)},
    [9] = {PLAIN(volume_mount, volume)},
};
static const struct schema schema_volume_mount = {SCHEMA(volume_mount)};

static const struct codec_field inline_disk_fields[] = {
    [1] = {PLAIN(inline_disk, id), REQUIRED},
    [2] = {PLAIN(inline_disk, read_only)},
    [3] = {PLAIN(inline_disk, driver)},
};
static const struct schema schema_inline_disk = {SCHEMA(inline_disk)};

static const struct codec_field toleration_fields[] = {
    [1] = {PLAIN(toleration, key)},
    [2] = {PLAIN(toleration, value)},
    [3] = {PLAIN(toleration, effect)},
};
CODEC_UNROLL(encode_toleration, toleration_fields)
static const struct schema schema_toleration = {SCHEMA(toleration), .encode = encode_toleration};

static const struct codec_field device_attribute_fields[] = {
    [1] = {PLAIN(device_attribute, name), REQUIRED},
    [2] = {CHOICE(device_attribute, type, attribute_type_choices)},
    [3] = {PLAIN(device_attribute, text), REQUIRED},
};
static const struct schema schema_device_attribute = {SCHEMA(device_attribute)};

static const struct codec_field device_capacity_fields[] = {
    [1] = {PLAIN(device_capacity, name), REQUIRED}, [2] = {PLAIN(device_capacity, text), REQUIRED},
    [3] = {PLAIN(device_capacity, value)},          [4] = {PLAIN(device_capacity, usual)},
    [5] = {PLAIN(device_capacity, least)},          [6] = {PLAIN(device_capacity, most)},
    [7] = {PLAIN(device_capacity, step)},           [8] = {WORDS(device_capacity, sizes)},
};
static const struct schema schema_device_capacity = {SCHEMA(device_capacity)};

static const struct codec_field device_fields[] = {
    [1] = {PLAIN(device, name), REQUIRED},
    [2] = {LIST(device, attributes, device_attribute)},
    [3] = {LIST(device, capacities, device_capacity)},
    [4] = {LIST(device, taints, taint)},
    [5] = {LIST(device, counters, amount)},
    [6] = {POINTER(device, nodes, filter)},
    [7] = {PLAIN(device, shared)},
    [8] = {PLAIN(device, binds_to_node)},
    [9] = {TEXTS(device, conditions)},
    [10] = {TEXTS(device, failures)},
};
static const struct schema schema_device = {SCHEMA(device)};

static const struct codec_field device_slice_fields[] = {
    [1] = {PLAIN(device_slice, driver), REQUIRED},
    [2] = {PLAIN(device_slice, pool), REQUIRED},
    [3] = {PLAIN(device_slice, generation)},
    [4] = {PLAIN(device_slice, pool_slices)},
    [5] = {PLAIN(device_slice, node)},
    [6] = {POINTER(device_slice, nodes, filter)},
    [7] = {LIST(device_slice, counters, amount)},
    [8] = {LIST(device_slice, devices, device)},
    [9] = {PLAIN(device_slice, unsettled)},
};
static const struct schema schema_device_slice = {SCHEMA(device_slice)};

static const struct codec_field device_slices_fields[] = {
    [1] = {LIST(device_slices, items, device_slice)},
};
const struct schema schema_device_slices = {SCHEMA(device_slices)};

static const struct codec_field device_ref_fields[] = {
    [1] = {PLAIN(device_ref, driver)},
    [2] = {PLAIN(device_ref, pool)},
    [3] = {PLAIN(device_ref, name)},
    [4] = {LIST(device_ref, capacities, amount)},
};
static const struct schema schema_device_ref = {SCHEMA(device_ref)};

static const struct codec_field device_option_fields[] = {
    [1] = {PLAIN(device_option, name), REQUIRED},
    [2] = {PLAIN(device_option, class)},
    [3] = {TEXTS(device_option, selectors)},
    [4] = {PLAIN(device_option, count)},
    [5] = {PLAIN(device_option, admin)},
    [6] = {LIST(device_option, tolerations, toleration)},
    [7] = {LIST(device_option, capacities, amount)},
    [8] = {LIST(device_option, shunned, device_ref)},
};
static const struct schema schema_device_option = {SCHEMA(device_option)};

static const struct codec_field device_request_fields[] = {
    [1] = {PLAIN(device_request, name), REQUIRED},
    [2] = {LIST(device_request, options, device_option)},
    [3] = {PLAIN(device_request, fault)},
};
static const struct schema schema_device_request = {SCHEMA(device_request)};

static const struct codec_field device_constraint_fields[] = {
    [1] = {PLAIN(device_constraint, attribute), REQUIRED},
    [2] = {PLAIN(device_constraint, distinct)},
    [3] = {TEXTS(device_constraint, requests)},
};
static const struct schema schema_device_constraint = {SCHEMA(device_constraint)};

static const struct codec_field device_claim_fields[] = {
    [1] = {PLAIN(device_claim, name)},
    [2] = {PLAIN(device_claim, by_name)},
    [3] = {LIST(device_claim, requests, device_request)},
    [4] = {LIST(device_claim, constraints, device_constraint)},
    [5] = {PLAIN(device_claim, resource)},
};
static const struct schema schema_device_claim = {SCHEMA(device_claim)};

static const struct codec_field claim_record_fields[] = {
    [1] = {PLAIN(claim_record, allocated)},       [2] = {PLAIN(claim_record, pinned)},
    [3] = {PLAIN(claim_record, strangers)},       [4] = {LIST(claim_record, devices, device_ref)},
    [5] = {POINTER(claim_record, nodes, filter)},
};
const struct schema schema_claim_record = {SCHEMA(claim_record)};

static const char *const readiness_names[] = {"ready", "unready", "starting"};
static const struct codec_field traits_fields[] = {
    [1] = {PLAIN(traits, namespace)},
    [2] = {LIST(traits, labels, label)},
    [3] = {LIST(traits, repels, peer_term)},
    [4] = {LIST(traits, ports, port)},
    [5] = {TEXTS(traits, sole_claims)},
    [6] = {PLAIN(traits, terminating)},
    [7] = {PLAIN(traits, permanent)},
    [8] = {LIST(traits, mounts, volume_mount)},
    [9] = {LIST(traits, disks, inline_disk)},
    [10] = {PLAIN(traits, constraints)},
    [11] = {LIST(traits, device_claims, device_claim)},
    [12] = {PLAIN(traits, priority)},
    [13] = {CHOICE(traits, readiness, readiness_names)},
};
CODEC_UNROLL(encode_traits, traits_fields)
const struct schema schema_traits = {SCHEMA(traits), .encode = encode_traits,
                                     .derive = derive_traits};

static const struct codec_field workload_ref_fields[] = {
    [1] = {PLAIN(workload_ref, namespace), REQUIRED},
    [2] = {PLAIN(workload_ref, kind), REQUIRED},
    [3] = {PLAIN(workload_ref, name), REQUIRED},
    [4] = {PLAIN(workload_ref, uid)},
};
CODEC_UNROLL(encode_workload_ref, workload_ref_fields)
static const struct schema schema_workload_ref = {SCHEMA(workload_ref),
                                                  .encode = encode_workload_ref};

static const struct codec_field charge_fields[] = {
    [1] = {LIST(charge, limits, amount)},  [2] = {LIST(charge, objects, amount)},
    [3] = {PLAIN(charge, priority_class)}, [4] = {PLAIN(charge, has_deadline)},
    [5] = {PLAIN(charge, best_effort)},    [6] = {PLAIN(charge, crosses_namespaces)},
    [7] = {PLAIN(charge, queue)},
};
CODEC_UNROLL(encode_charge, charge_fields)
const struct schema schema_charge = {SCHEMA(charge), .encode = encode_charge};

static const struct codec_field debit_fields[] = {
    [1] = {PLAIN(debit, namespace)}, [2] = {PLAIN(debit, name), REQUIRED},
    [3] = {PLAIN(debit, kind)},      [4] = {PLAIN(debit, class)},
    [5] = {PLAIN(debit, with_pods)}, [6] = {LIST(debit, amounts, amount)},
};
const struct schema schema_debit = {SCHEMA(debit)};

static const struct codec_field ceiling_fields[] = {
    [1] = {PLAIN(ceiling, resource), REQUIRED},
    [2] = {PLAIN(ceiling, flavor)},
    [3] = {PLAIN(ceiling, most)},
    [4] = {PLAIN(ceiling, borrows)},
    [5] = {PLAIN(ceiling, lends)},
    [6] = {PLAIN(ceiling, reported)},
    [7] = {PLAIN(ceiling, unseen)},
};
static const struct schema schema_ceiling = {SCHEMA(ceiling)};

static const struct codec_field quota_fields[] = {
    [1] = {PLAIN(quota, kind), REQUIRED},
    [2] = {PLAIN(quota, namespace), REQUIRED},
    [3] = {PLAIN(quota, name), REQUIRED},
    [4] = {LIST(quota, ceilings, ceiling)},
    [5] = {LIST(quota, scopes, requirement)},
    [6] = {PLAIN(quota, parent)},
    [7] = {PLAIN(quota, closed)},
    [8] = {PLAIN(quota, borrows_last)},
};
const struct schema schema_quota = {SCHEMA(quota)};

static const struct codec_field pod_fields[] = {
    [1] = {PLAIN(pod, name), REQUIRED},
    [2] = {PLAIN(pod, uid)},
    [3] = {INSIDE(pod, workload, workload_ref)},
    [4] = {PLAIN(pod, role)},
    [5] = {PLAIN(pod, node)},
    [6] = {PLAIN(pod, group)},
    [7] = {LIST(pod, amounts, amount)},
    [8] = {PLAIN(pod, shown)},
    [9] = {PLAIN(pod, lasting)},
    [10] = {PLAIN(pod, created)},
    [11] = {PLAIN(pod, controlled)},
    [12] = {POINTER(pod, charge, charge)},
    [13] = {PLAIN(pod, started)},
    [14] = {PLAIN(pod, irreplaceable)},
    [15] = {PLAIN(pod, pinned)},
};
CODEC_UNROLL(encode_pod, pod_fields)
const struct schema schema_pod = {SCHEMA(pod), .encode = encode_pod};

static const struct codec_field nominee_fields[] = {
    [1] = {PLAIN(nominee, node), REQUIRED},
    [2] = {PLAIN(nominee, priority)},
    [3] = {INSIDE(nominee, workload, workload_ref)},
    [4] = {LIST(nominee, amounts, amount)},
    [5] = {POINTER(nominee, traits, traits), REQUIRED},
};
static const struct schema schema_nominee = {SCHEMA(nominee)};

static const struct codec_field pod_wait_fields[] = {
    [1] = {POINTER(pod_wait, traits, traits), REQUIRED},
    [2] = {PLAIN(pod_wait, since)},
    [3] = {PLAIN(pod_wait, gang)},
    [4] = {PLAIN(pod_wait, group)},
    [5] = {PLAIN(pod_wait, user)},
    [6] = {PLAIN(pod_wait, queue)},
    [7] = {PLAIN(pod_wait, deadline)},
    [8] = {PLAIN(pod_wait, clock_start)},
    [9] = {PLAIN(pod_wait, gang_minimum)},
    [10] = {PLAIN(pod_wait, is_gated)},
};
static const struct schema schema_pod_wait = {SCHEMA(pod_wait)};

static const struct codec_field fact_fields[] = {
    [1] = {PLAIN(fact, kind), REQUIRED},        [2] = {PLAIN(fact, namespace), REQUIRED},
    [3] = {PLAIN(fact, name), REQUIRED},        [4] = {PLAIN(fact, text)},
    [5] = {LIST(fact, labels, label)},          [6] = {POINTER(fact, nominee, nominee)},
    [7] = {POINTER(fact, slice, device_slice)}, [8] = {POINTER(fact, claim, claim_record)},
    [9] = {POINTER(fact, quota, quota)},        [10] = {POINTER(fact, pod, pod)},
    [11] = {POINTER(fact, debit, debit)},       [12] = {POINTER(fact, wait, pod_wait)},
};
const struct schema schema_fact = {SCHEMA(fact)};

static const struct codec_field drain_fields[] = {
    [1] = {PLAIN(drain, node), REQUIRED},
    [2] = {PLAIN(drain, reason)},
    [3] = {PLAIN(drain, since)},
};
const struct schema schema_drain = {SCHEMA(drain)};

static const struct codec_field node_window_fields[] = {
    [1] = {PLAIN(node_window, name), REQUIRED}, [2] = {TEXTS(node_window, nodes)},
    [3] = {PLAIN(node_window, start)},          [4] = {PLAIN(node_window, end)},
    [5] = {PLAIN(node_window, reason)},         [6] = {PLAIN(node_window, by_operator)},
    [7] = {PLAIN(node_window, is_expiration)},
};
const struct schema schema_node_window = {SCHEMA(node_window)};

static const struct codec_field node_rule_fields[] = {
    [1] = {PLAIN(node_rule, code), REQUIRED},
    [2] = {PLAIN(node_rule, key)},
    [3] = {INSIDE(node_rule, filter, filter)},
};
static const struct schema schema_node_rule = {SCHEMA(node_rule)};

static const struct codec_field spread_fields[] = {
    [1] = {INSIDE(spread, term, peer_term)}, [2] = {PLAIN(spread, max_skew)},
    [3] = {PLAIN(spread, min_domains)},      [4] = {PLAIN(spread, honor_rules)},
    [5] = {PLAIN(spread, honor_taints)},
};
static const struct schema schema_spread = {SCHEMA(spread)};

static const struct codec_field slice_layer_fields[] = {
    [1] = {PLAIN(slice_layer, key), REQUIRED},
    [2] = {PLAIN(slice_layer, size)},
};
static const struct schema schema_slice_layer = {SCHEMA(slice_layer)};

static const struct codec_field locality_fields[] = {
    [1] = {PLAIN(locality, key)},        [2] = {PLAIN(locality, preferred)},
    [3] = {PLAIN(locality, set)},        [4] = {PLAIN(locality, slice_key)},
    [5] = {PLAIN(locality, slice_size)}, [6] = {LIST(locality, layers, slice_layer)},
};
CODEC_UNROLL(encode_locality, locality_fields)
static const struct schema schema_locality = {SCHEMA(locality), .encode = encode_locality};

static const struct codec_field division_fields[] = {
    [1] = {PLAIN(division, tasks)},
    [2] = {PLAIN(division, node_tasks)},
    [3] = {PLAIN(division, max_nodes)},
    [4] = {PLAIN(division, widest)},
    [5] = {PLAIN(division, pooled)},
    [6] = {LIST(division, each_node, amount)},
    [7] = {LIST(division, each_task, amount)},
    [8] = {LIST(division, each_pooled, amount)},
    [9] = {PLAIN(division, memory_per_cpu)},
    [10] = {PLAIN(division, all_memory)},
    [11] = {PLAIN(division, threads)},
    [12] = {PLAIN(division, own_cores)},
    [13] = {PLAIN(division, grain)},
    [14] = {TEXTS(division, required)},
    [15] = {LIST(division, known, requirement)},
    [16] = {PLAIN(division, miscounts)},
};
static const struct schema schema_division = {SCHEMA(division)};
static const struct codec_field flavor_fields[] = {
    [1] = {PLAIN(flavor, name), REQUIRED},
    [2] = {LIST(flavor, labels, label)},
    [3] = {LIST(flavor, tolerations, toleration)},
    [4] = {PLAIN(flavor, minds_room)},
};
static const struct schema schema_flavor = {SCHEMA(flavor)};

static const struct codec_field flavor_group_fields[] = {
    [1] = {TEXTS(flavor_group, resources)},
    [2] = {LIST(flavor_group, flavors, flavor), REQUIRED},
};
static const struct schema schema_flavor_group = {SCHEMA(flavor_group)};

static const struct codec_field role_fields[] = {
    [1] = {PLAIN(role, name), REQUIRED},
    [2] = {PLAIN(role, count)},
    [3] = {PLAIN(role, min)},
    [4] = {PLAIN(role, exclusive)},
    [5] = {PLAIN(role, one_per_node)},
    [6] = {PLAIN(role, every_node)},
    [7] = {LIST(role, resources, amount)},
    [8] = {LIST(role, rules, node_rule)},
    [9] = {LIST(role, tolerations, toleration)},
    [10] = {POINTER(role, traits, traits)},
    [11] = {LIST(role, attracts, peer_term)},
    [12] = {LIST(role, spreads, spread)},
    [13] = {INSIDE(role, locality, locality)},
    [14] = {POINTER(role, division, division)},
    [15] = {POINTER(role, charge, charge)},
    [16] = {LIST(role, flavors, flavor_group)},
};
CODEC_UNROLL(encode_role, role_fields)
const struct schema schema_role = {SCHEMA(role), .encode = encode_role};

static const struct codec_field count_range_fields[] = {
    [1] = {PLAIN(count_range, min)},
    [2] = {PLAIN(count_range, max)},
    [3] = {CHOICE(count_range, series, series_choices)},
    [4] = {PLAIN(count_range, operand)},
    [5] = {LIST(count_range, listed, id_range)},
};
CODEC_UNROLL(encode_count_range, count_range_fields)
static const struct schema schema_count_range = {SCHEMA(count_range), .encode = encode_count_range};

static const struct codec_field shape_fields[] = {
    [1] = {PLAIN(shape, type), REQUIRED},
    [2] = {PLAIN(shape, label)},
    [3] = {PLAIN(shape, measure)},
    [4] = {INSIDE(shape, count, count_range)},
    [5] = {CHOICE(shape, exclusive, exclusivity_choices)},
    [6] = {LIST(shape, with, shape)},
};
CODEC_UNROLL(encode_shape, shape_fields)
static const struct schema schema_shape = {SCHEMA(shape), .encode = encode_shape};

static const struct codec_field request_fields[] = {
    [1] = {PLAIN(request, group)},
    [2] = {PLAIN(request, user)},
    [3] = {PLAIN(request, queue)},
    [4] = {PLAIN(request, priority)},
    [5] = {PLAIN(request, duration)},
    [6] = {PLAIN(request, duration_from)},
    [7] = {PLAIN(request, startup)},
    [8] = {LIST(request, roles, role)},
    [9] = {PLAIN(request, min_total)},
    [10] = {PLAIN(request, within)},
    [11] = {LIST(request, shapes, shape)},
    [12] = {LIST(request, rules, node_rule)},
    [13] = {PLAIN(request, parent)},
    [14] = {TEXTS(request, after)},
    [15] = {POINTER(request, children, request)},
    [16] = {LIST(request, workloads, workload_ref)},
    [17] = {PLAIN(request, gang)},
    [18] = {TEXTS(request, unchecked)},
    [19] = {PLAIN(request, revision)},
    [20] = {PLAIN(request, begin)},
    [21] = {PLAIN(request, window)},
    [22] = {PLAIN(request, outlasts_window)},
    [23] = {LIST(request, debits, debit)},
    [24] = {PLAIN(request, local_queue)},
    [25] = {PLAIN(request, cluster_queue)},
};
CODEC_UNROLL(encode_request, request_fields)
const struct schema schema_request = {SCHEMA(request), .encode = encode_request};

static const char *const size_measure_choices[] = {"nnodes", "ncores", "ngpus"};

static const struct codec_field size_limit_fields[] = {
    [1] = {CHOICE(size_limit, measure, size_measure_choices)},
    [2] = {PLAIN(size_limit, least)},
    [3] = {PLAIN(size_limit, most)},
};
static const struct schema schema_size_limit = {SCHEMA(size_limit)};

static const struct codec_field limits_fields[] = {
    [1] = {PLAIN(limits, duration)},
    [2] = {PLAIN(limits, user_running)},
    [3] = {PLAIN(limits, user_managers)},
    [4] = {LIST(limits, sizes, size_limit)},
};
static const struct schema schema_limits = {SCHEMA(limits)};

static const struct codec_field queue_fields[] = {
    [1] = {PLAIN(queue, name), REQUIRED},
    [2] = {INSIDE(queue, requires, filter)},
    [3] = {INSIDE(queue, limits, limits)},
    [4] = {CHOICE(queue, queue_policy, queue_policy_choices)},
    [5] = {PLAIN(queue, default_duration)},
    [6] = {PLAIN(queue, parent)},
};
static const struct schema schema_queue = {SCHEMA(queue)};

static const struct codec_field priority_weights_fields[] = {
    [1] = {PLAIN(priority_weights, age)},
    [2] = {PLAIN(priority_weights, size)},
    [3] = {PLAIN(priority_weights, fair_share)},
    [4] = {PLAIN(priority_weights, half_life)},
};
static const struct schema schema_priority_weights = {SCHEMA(priority_weights)};

static const struct codec_field config_fields[] = {
    [1] = {CHOICE(config, match_policy, match_policy_choices)},
    [2] = {CHOICE(config, queue_policy, queue_policy_choices)},
    [3] = {PLAIN(config, queue_depth)},
    [4] = {PLAIN(config, default_queue)},
    [5] = {POINTER(config, exclude, filter)},
    [6] = {INSIDE(config, limits, limits)},
    [7] = {PLAIN(config, default_duration)},
    [8] = {LIST(config, queues, queue)},
    [9] = {TEXTS(config, assume)},
    [10] = {TEXTS(config, admission_plugins)},
    [11] = {TEXTS(config, kinds)},
    [12] = {PLAIN(config, only_defaults)},
    [13] = {INSIDE(config, priority, priority_weights)},
};
const struct schema schema_config = {SCHEMA(config)};

static const struct codec_field hold_fields[] = {
    [1] = {PLAIN(hold, node)},        [2] = {PLAIN(hold, role)},      [3] = {PLAIN(hold, count)},
    [4] = {LIST(hold, each, amount)}, [5] = {PLAIN(hold, exclusive)}, [6] = {PLAIN(hold, bound)},
    [7] = {PLAIN(hold, vacated)},     [8] = {WORDS(hold, taken)},     [9] = {WORDS(hold, granted)},
    [10] = {PLAIN(hold, lasting)},
};
CODEC_UNROLL(encode_hold, hold_fields)
const struct schema schema_hold = {SCHEMA(hold), .encode = encode_hold, .repeats = true};

static const struct codec_field binding_fields[] = {
    [1] = {PLAIN(binding, pod), REQUIRED}, [2] = {PLAIN(binding, uid)},
    [3] = {PLAIN(binding, node)},          [4] = {PLAIN(binding, role)},
    [5] = {PLAIN(binding, printed)},
};
static const struct schema schema_binding = {SCHEMA(binding)};

static const struct codec_field group_fields[] = {
    [1] = {PLAIN(group, id)},
    [2] = {PLAIN(group, name), REQUIRED},
    [3] = {CHOICE(group, status, group_status_choices)},
    [4] = {INSIDE(group, request, request)},
    [5] = {PLAIN(group, digest)},
    [6] = {CHOICE(group, policy, match_policy_choices)},
    [GROUP_TAG_OF_HOLDS] = {LIST(group, holds, hold)},
    [8] = {PLAIN(group, submitted)},
    [9] = {PLAIN(group, start)},
    [10] = {PLAIN(group, end)},
    [11] = {PLAIN(group, queued)},
    [12] = {PLAIN(group, parent)},
    [13] = {.name = "favoured", .offset = offsetof(struct group, goes_first), .type = CODEC_BOOL},
    [14] = {PLAIN(group, children_completed)},
    [15] = {PLAIN(group, children_failed)},
    [16] = {PLAIN(group, children_cancelled)},
    [17] = {PLAIN(group, adopted)},
    [18] = {PLAIN(group, seen_running)},
    [19] = {PLAIN(group, seen_workload)},
    [20] = {PLAIN(group, degraded)},
    [21] = {PLAIN(group, clock_start)},
    [22] = {PLAIN(group, ready)},
    [23] = {PLAIN(group, first_deadline)},
    [24] = {LIST(group, vacancies, hold)},
    [25] = {PLAIN(group, ancestor)},
    [26] = {PLAIN(group, bound_at)},
    [27] = {LIST(group, bindings, binding)},
    [28] = {PLAIN(group, object_unseen)},
    [29] = {PLAIN(group, stale_since)},
    [30] = {PLAIN(group, blocked_at)},
    [31] = {PLAIN(group, parked)},
    [32] = {POINTER(group, debit, debit)},
};

/* Only a group that has a request is stored with a digest. */
static void derive_group(void *stored)
{
    struct group *group = stored;
    group->has_request = group->digest != 0;
}

CODEC_UNROLL(encode_group, group_fields)
const struct schema schema_group = {SCHEMA(group), .encode = encode_group, .derive = derive_group};

static const struct codec_field ending_fields[] = {
    [1] = {PLAIN(ending, id)},         [2] = {PLAIN(ending, name), REQUIRED},
    [3] = {PLAIN(ending, user)},       [4] = {PLAIN(ending, queue)},
    [5] = {PLAIN(ending, parent)},     [6] = {PLAIN(ending, parent_id)},
    [7] = {PLAIN(ending, purged)},     [8] = {PLAIN(ending, reason)},
    [9] = {PLAIN(ending, cause)},      [10] = {CHOICE(ending, outcome, outcome_choices)},
    [11] = {PLAIN(ending, submitted)}, [12] = {PLAIN(ending, start)},
    [13] = {PLAIN(ending, ended)},     [14] = {PLAIN(ending, namespace)},
};
const struct schema schema_ending = {SCHEMA(ending)};

static const struct codec_field account_fields[] = {
    [1] = {PLAIN(account, user)}, [2] = {PLAIN(account, everyone)}, [3] = {PLAIN(account, used)},
    [4] = {PLAIN(account, held)}, [5] = {PLAIN(account, as_of)},
};
const struct schema schema_account = {SCHEMA(account)};

static const struct codec_field dependency_fields[] = {
    [1] = {PLAIN(dependency, group)},
    [2] = {PLAIN(dependency, on), REQUIRED},
};
const struct schema schema_dependency = {SCHEMA(dependency)};

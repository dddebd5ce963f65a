/* Kubernetes' ways to pick nodes and pods, as the model's filters and terms. */
#include "format/kube/pod.h"

const char *const revision_labels[] = {
    "pod-template-hash",
    "rollouts-pod-template-hash",
    "controller-revision-hash",
    "pod-template-generation",
    "controller-uid",
    "batch.kubernetes.io/controller-uid",
    "jobset.sigs.k8s.io/jobset-uid",
    "leaderworkerset.sigs.k8s.io/template-revision-hash",
    NULL,
};

const char *const index_labels[] = {
    "apps.kubernetes.io/pod-index",
    "statefulset.kubernetes.io/pod-name",
    "batch.kubernetes.io/job-completion-index",
    "jobset.sigs.k8s.io/job-index",
    "jobset.sigs.k8s.io/job-global-index",
    "jobset.sigs.k8s.io/job-key",
    "leaderworkerset.sigs.k8s.io/group-index",
    "leaderworkerset.sigs.k8s.io/group-key",
    "leaderworkerset.sigs.k8s.io/worker-index",
    "training.kubeflow.org/replica-index",
    "volcano.sh/task-index",
    NULL,
};

static const struct {
    const char *name;
    enum relation relation;
} operators[] = {
    {"In", RELATION_IN},         {"NotIn", RELATION_NOT_IN},
    {"Exists", RELATION_EXISTS}, {"DoesNotExist", RELATION_ABSENT},
    {"Gt", RELATION_GREATER},    {"Lt", RELATION_LESS},
};

static struct strings only(struct arena *arena, const char *text)
{
    return (struct strings){arena_copy(arena, (const void *)&text, sizeof text), 1, 0};
}

struct filter filter_label_is(struct arena *arena, const char *key, const char *value)
{
    return label_filter(key, RELATION_IN, only(arena, value));
}

void rules_add_selector(struct node_rules *rules, struct arena *arena, const struct labels *labels)
{
    LIST_EACH(label, labels)
        rules_add(rules, arena, REASON_SELECTOR, label->key,
                  filter_label_is(arena, label->key, label->value));
}

static const char *needed_string(struct fields *fields, const struct tree *parent, const char *key)
{
    const char *text = given_string(fields, parent, key);
    if (!text)
        field_fail(fields, parent, key, "missing");
    return text_or(text, "?");
}

static struct requirement requirement_read(struct fields *fields, const struct tree *expression)
{
    struct requirement requirement = {
        .key = needed_string(fields, expression, "key"),
        .values = field_strings(fields, expression, "values"),
    };
    const char *name = field_text(fields, expression, "operator");
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (text_equal(operators[i].name, name)) {
            requirement.relation = operators[i].relation;
            return requirement;
        }
    }
    field_fail(fields, expression, "operator",
               "expected In, NotIn, Exists, DoesNotExist, Gt or Lt");
    return requirement;
}

static struct filter node_term_read(struct fields *fields, const struct tree *term)
{
    struct filter all = {.kind = FILTER_ALL};
    ELEMENT_EACH(expression, fields, term, "matchExpressions") {
        struct filter part = {FILTER_LABEL, .requirement = requirement_read(fields, expression)};
        *LIST_PUSH(fields->arena, &all.parts) = part;
    }
    ELEMENT_EACH(expression, fields, term, "matchFields") {
        struct filter part = {FILTER_LABEL, .requirement = requirement_read(fields, expression)};
        if (!text_equal(part.requirement.key, "metadata.name"))
            field_fail(fields, expression, "key", "expected metadata.name");
        part.requirement.key = LABEL_NAME;
        *LIST_PUSH(fields->arena, &all.parts) = part;
    }
    /* An empty term matches no node. */
    if (all.parts.count == 0)
        all.kind = FILTER_ANY;
    return all;
}

struct filter node_terms_read(struct fields *fields, const struct tree *required)
{
    struct filter any = {.kind = FILTER_ANY};
    ELEMENT_EACH(term, fields, required, "nodeSelectorTerms")
        *LIST_PUSH(fields->arena, &any.parts) = node_term_read(fields, term);
    return any.parts.count == 1 ? any.parts.items[0] : any;
}

void node_affinity_read(struct fields *fields, const struct tree *affinity,
                        struct node_rules *rules)
{
    const struct tree *required = object_at(fields, affinity, "nodeAffinity." REQUIRED);
    if (!required)
        return;
    struct filter filter = node_terms_read(fields, required);
    if (filter.kind != FILTER_ALL) {
        rules_add(rules, fields->arena, REASON_NODE_AFFINITY, NULL, filter);
        return;
    }
    /* A lone term is a rule for each expression, so that a refusal can name the label. */
    LIST_EACH(part, &filter.parts) {
        const char *key = *part->requirement.key ? part->requirement.key : "metadata.name";
        rules_add(rules, fields->arena, REASON_NODE_AFFINITY, key, *part);
    }
}

void tolerations_read(struct fields *fields, const struct tree *parent,
                      struct tolerations *tolerations)
{
    static const char *const effects[] = {"NoSchedule", "NoExecute", "PreferNoSchedule", NULL};
    within_limit(fields, parent, "tolerations", LIMIT_ENTRIES);
    ELEMENT_EACH(entry, fields, parent, "tolerations") {
        struct toleration toleration = {
            .key = given_string(fields, entry, "key"),
            .effect = given_string(fields, entry, "effect"),
        };
        const char *test = text_or(given_text(fields, entry, "operator"), "Equal");
        /* Comparisons are behind a feature gate; without it they tolerate nothing. */
        if (text_equal(test, "Gt") || text_equal(test, "Lt"))
            continue;
        if (text_equal(test, "Equal"))
            toleration.value = text_or(field_string(fields, entry, "value"), "");
        else if (!text_equal(test, "Exists"))
            field_fail(fields, entry, "operator", "expected Equal or Exists");
        if (!toleration.key && toleration.value)
            field_fail(fields, entry, "operator", "must be Exists when there is no key");
        if (toleration.effect && !is_one_of(toleration.effect, effects))
            field_fail(fields, entry, "effect",
                       "expected NoSchedule, NoExecute or PreferNoSchedule");
        if (!text_equal(toleration.effect, "PreferNoSchedule"))
            *LIST_PUSH(fields->arena, tolerations) = toleration;
    }
}

struct selector selector_read(struct fields *fields, const struct tree *json)
{
    struct selector selector = {0};
    struct labels labels = labels_read(fields, field_object(fields, json, "matchLabels"));
    LIST_EACH(label, &labels) {
        struct strings values = only(fields->arena, label->value);
        *LIST_PUSH(fields->arena, &selector) =
            (struct requirement){label->key, RELATION_IN, values};
    }
    ELEMENT_EACH(expression, fields, json, "matchExpressions")
        *LIST_PUSH(fields->arena, &selector) = requirement_read(fields, expression);
    return selector;
}

/* The API server has already merged the keys of a live pod into its selector. */
static bool selector_has(const struct selector *selector, const char *key, enum relation relation,
                         const char *value)
{
    LIST_EACH(known, selector)
        if (known->relation == relation && text_equal(known->key, key) &&
            known->values.count == 1 && text_equal(known->values.items[0], value))
            return true;
    return false;
}

/* A role's members all have the same labels, so a term cannot tell them apart by their index. */
static void note_index_label(struct arena *arena, const struct term_subject *subject,
                             const char *key)
{
    if (subject->revision && is_one_of(key, index_labels) && !labels_get(subject->labels, key))
        strings_add_once(subject->unchecked, arena,
                         arena_format(arena, "label %s: differs from pod to pod", key));
}

static const char *own_label(struct arena *arena, const struct term_subject *subject,
                             const char *key)
{
    const char *value = labels_get(subject->labels, key);
    if (value || !subject->revision)
        return value;
    /* The Jobs of a CronJob or a JobSet have names that are new with each run, too. */
    if (is_one_of(key, revision_labels) || text_equal(key, LABEL_OLD_JOB) ||
        text_equal(key, LABEL_JOB)) {
        value = arena_format(arena, "next:%s", subject->revision);
        labels_set(subject->labels, arena, key, value);
    } else {
        note_index_label(arena, subject, key);
    }
    return value;
}

static void merge_label_keys(struct fields *fields, const struct tree *json, const char *field,
                             enum relation relation, const struct term_subject *subject,
                             struct selector *selector)
{
    /* Without them a running pod's term repels more pods, which is the safe side. */
    if (!within_limit(fields, json, field, LIMIT_ENTRIES) ||
        tree_length(field_value(json, field)) > LIMIT_ENTRIES)
        return;
    struct strings keys = field_strings(fields, json, field);
    LIST_EACH(key, &keys) {
        const char *value = own_label(fields->arena, subject, *key);
        if (!value || selector_has(selector, *key, relation, value))
            continue;
        struct strings values = only(fields->arena, value);
        *LIST_PUSH(fields->arena, selector) = (struct requirement){*key, relation, values};
    }
}

static struct peer_term peer_term_read(struct fields *fields, const struct tree *json,
                                       const struct term_subject *subject)
{
    const struct tree *selector = field_object(fields, json, "labelSelector");
    struct peer_term term = {
        .topology = needed_string(fields, json, "topologyKey"),
        .matches_nothing = !selector,
        .selector = selector_read(fields, selector),
        .namespaces = field_strings(fields, json, "namespaces"),
    };
    LIST_EACH(requirement, &term.selector)
        note_index_label(fields->arena, subject, requirement->key);
    if (selector) {
        merge_label_keys(fields, json, "matchLabelKeys", RELATION_IN, subject, &term.selector);
        merge_label_keys(fields, json, "mismatchLabelKeys", RELATION_NOT_IN, subject,
                         &term.selector);
    }
    const struct tree *by_label = field_object(fields, json, "namespaceSelector");
    if (by_label) {
        struct selector namespaces = selector_read(fields, by_label);
        LIST_EACH(requirement, &namespaces)
            if (text_equal(requirement->key, "kubernetes.io/metadata.name"))
                requirement->key = LABEL_NAME;
        term.namespace_selector = arena_copy(fields->arena, &namespaces, sizeof namespaces);
    } else if (term.namespaces.count == 0) {
        term.namespaces = only(fields->arena, subject->namespace);
    }
    return term;
}

struct peer_terms peer_terms_read(struct fields *fields, const struct tree *affinity,
                                  const char *key, const struct term_subject *subject)
{
    struct peer_terms terms = {0};
    ELEMENT_EACH(json, fields, field_object(fields, affinity, key), REQUIRED)
        *LIST_PUSH(fields->arena, &terms) = peer_term_read(fields, json, subject);
    return terms;
}

/* Whether a field of two possible values has the first. */
static bool chooses(struct fields *fields, const struct tree *json, const char *key,
                    const char *first, const char *second, bool otherwise)
{
    const char *text = given_text(fields, json, key);
    if (text && !text_equal(text, first) && !text_equal(text, second))
        field_fail(fields, json, key, "expected %s or %s", first, second);
    return text ? text_equal(text, first) : otherwise;
}

struct spreads spreads_read(struct fields *fields, const struct tree *spec,
                            const struct term_subject *subject)
{
    struct spreads spreads = {0};
    within_limit(fields, spec, "topologySpreadConstraints", LIMIT_ENTRIES);
    ELEMENT_EACH(json, fields, spec, "topologySpreadConstraints") {
        if (!chooses(fields, json, "whenUnsatisfiable", "DoNotSchedule", "ScheduleAnyway", true))
            continue;
        struct spread spread = {
            .term = peer_term_read(fields, json, subject),
            .max_skew = (uint32_t)field_integer(fields, json, "maxSkew", 1, INT32_MAX, 1),
            .min_domains = count_at(fields, json, "minDomains", 0),
            .honor_rules = chooses(fields, json, "nodeAffinityPolicy", "Honor", "Ignore", true),
            .honor_taints = chooses(fields, json, "nodeTaintsPolicy", "Honor", "Ignore", false),
        };
        /* Here, unlike in affinity, the scheduler counts no pod for an empty selector. */
        spread.term.matches_nothing |= spread.term.selector.count == 0;
        *LIST_PUSH(fields->arena, &spreads) = spread;
    }
    return spreads;
}

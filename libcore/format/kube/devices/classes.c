/* A claim with what the cluster adds to it: its classes' selectors, and the rules that taint.
 *
 * What cannot be told is left out, so that the claim asks for less and a no still holds.
 */
#include "cel/cel.h"
#include "format/kube/devices/private.h"

/* Kubernetes 1.33 had the second. */
static const char *const admin_labels[] = {"resource.kubernetes.io/admin-access",
                                           "resource.k8s.io/admin-access"};

struct resolving {
    struct knowledge *knowledge;
    const char *namespace;
    const struct resource_claim *given;
    struct resolved_claim *resolved;
};

static void doubt(struct resolving *resolving, const struct device_option *option,
                  const char *cause)
{
    struct arena *arena = resolving->knowledge->arena;
    *LIST_PUSH(arena, &resolving->resolved->unchecked) =
        arena_format(arena, "resourceClaims %s: %s", option->name, cause);
}

/* Why the evaluator cannot take the expression; "" if it can. */
static const char *fault_of_selector(struct knowledge *knowledge, const char *expression)
{
    void **slot = knowledge_memo(knowledge, hash_string(expression, hash_string("selector", 0)));
    if (!*slot) {
        struct arena scratch = {0};
        const char *cause;
        cel_compile(expression, "device", &scratch, &cause);
        *slot = arena_string(knowledge->arena, text_or(cause, ""));
        arena_free(&scratch);
    }
    return *slot;
}

static void add_selectors(struct resolving *resolving, const struct strings *selectors,
                          struct device_option *option)
{
    struct arena *arena = resolving->knowledge->arena;
    LIST_EACH(expression, selectors) {
        const char *fault = fault_of_selector(resolving->knowledge, *expression);
        if (!*fault) {
            *LIST_PUSH(arena, &option->selectors) = *expression;
            continue;
        }
        doubt(resolving, option, arena_format(arena, "a selector cannot be evaluated: %s", fault));
        option->count = (uint32_t)number_max(option->count, 1);
    }
}

static void shun_tainted(struct resolving *resolving, struct device_option *option)
{
    struct arena *arena = resolving->knowledge->arena;
    const struct decoded_facts *rules =
        knowledge_list(resolving->knowledge, FACT_OF_DEVICE_TAINT_RULE, "");
    LIST_EACH(item, rules) {
        const struct device_taint_rule *rule = *item;
        if (rule->taints.count == 0 || tolerations_cover(&option->tolerations, rule->taints.items))
            continue;
        if (rule->unclear)
            doubt(resolving, option,
                  arena_format(arena, "DeviceTaintRule %s has a class or selectors", rule->name));
        else
            *LIST_PUSH(arena, &option->shunned) = rule->devices;
    }
}

/* Why the API server would refuse admin access, or NULL. */
static const char *fault_of_admin(struct resolving *resolving)
{
    struct arena *arena = resolving->knowledge->arena;
    const struct labels *labels =
        knowledge_find(resolving->knowledge, FACT_OF_NAMESPACE, "", resolving->namespace);
    if (!labels) {
        strings_add_once(
            &resolving->resolved->unchecked, arena,
            arena_format(arena, "namespace %s: labels not known", resolving->namespace));
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(admin_labels); i++)
        if (text_equal(labels_get(labels, admin_labels[i]), "true"))
            return NULL;
    return arena_format(arena, "admin access needs the label %s=true on namespace %s",
                        admin_labels[0], resolving->namespace);
}

/* False if nothing can be told of the option. */
static bool resolve_option(struct resolving *resolving, const struct device_option *given,
                           struct device_request *request)
{
    struct knowledge *knowledge = resolving->knowledge;
    struct arena *arena = knowledge->arena;
    const struct device_class *class =
        knowledge_find(knowledge, FACT_OF_DEVICE_CLASS, "", given->class);
    bool vouched = knowledge_lists(knowledge, FACT_OF_DEVICE_CLASS);
    if (!vouched && !(class && knowledge_lists(knowledge, FACT_OF_DEVICE_SLICE))) {
        doubt(resolving, given,
              class ? "the snapshot has no DeviceClass and no ResourceSlice"
                    : arena_format(arena, "DeviceClass %s is not in the snapshot", given->class));
        return false;
    }
    struct device_option option = *given;
    option.selectors = (struct strings){0};
    if (class) {
        add_selectors(resolving, &class->selectors, &option);
        add_selectors(resolving, &given->selectors, &option);
        shun_tainted(resolving, &option);
    } else {
        request->fault = arena_format(arena, "DeviceClass %s does not exist", given->class);
    }
    /* A claim that the server has was let in already, but those of a template are yet to be. */
    if (given->admin && !(resolving->given->ref.uid && resolving->given->spec.name))
        request->fault = text_or(request->fault, fault_of_admin(resolving));
    *LIST_PUSH(arena, &request->options) = option;
    return true;
}

const struct resolved_claim *claim_resolve(struct knowledge *knowledge, const char *namespace,
                                           const struct resource_claim *claim)
{
    uint64_t key = hash_string("resolved claim", (uintptr_t)claim);
    struct resolved_claim *resolved = *knowledge_memo(knowledge, key);
    if (resolved)
        return resolved;
    resolved = ARENA_NEW(knowledge->arena, struct resolved_claim, 1);
    resolved->claim = claim->spec;
    resolved->claim.requests = (struct device_requests){0};
    struct resolving resolving = {knowledge, namespace, claim, resolved};
    LIST_EACH(given, &claim->spec.requests) {
        struct device_request request = {.name = given->name};
        bool known = true;
        LIST_EACH(option, &given->options)
            known &= resolve_option(&resolving, option, &request);
        if (known)
            *LIST_PUSH(knowledge->arena, &resolved->claim.requests) = request;
    }
    *knowledge_memo(knowledge, key) = resolved;
    return resolved;
}

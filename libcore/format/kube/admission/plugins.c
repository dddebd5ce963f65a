/* The admission plug-ins that an API server runs only if told to, and what a namespace asks for.
 *
 * No object says which plug-ins run. A namespace's annotation is taken to show that the one which
 * reads it does. ExtendedResourceToleration shows in the pods that it has changed.
 */
#include "format/kube/admission/private.h"

#define NODE_SELECTOR "scheduler.alpha.kubernetes.io/node-selector"
#define DEFAULT_TOLERATIONS "scheduler.alpha.kubernetes.io/defaultTolerations"
#define ALLOWED_TOLERATIONS "scheduler.alpha.kubernetes.io/tolerationsWhitelist"

const struct keep namespace_keep[] = {
    SOME("metadata", ALL("name"), ALL("labels"),
         SOME("annotations", ALL(NODE_SELECTOR), ALL(DEFAULT_TOLERATIONS), ALL(ALLOWED_TOLERATIONS),
              ALL(VOLCANO_QUEUE_ANNOTATION))),
    SOME("status", ALL("phase")),
    {0},
};

const void *namespace_decode(struct fields *fields, const struct object *object)
{
    struct namespace_terms terms = {
        .labels = labels_read(fields, object->labels),
        .node_selector = object_annotation(fields, object, NODE_SELECTOR),
        .default_tolerations = object_annotation(fields, object, DEFAULT_TOLERATIONS),
        .allowed_tolerations = object_annotation(fields, object, ALLOWED_TOLERATIONS),
        .volcano_queue = object_annotation(fields, object, VOLCANO_QUEUE_ANNOTATION),
        .terminating = text_equal(field_text(fields, object->status, "phase"), "Terminating"),
    };
    return arena_copy(fields->arena, &terms, sizeof terms);
}

void selector_merge(struct template *template, const struct labels *more, const char *title,
                    struct arena *arena)
{
    LIST_EACH(label, more) {
        const char *own = labels_get(&template->selector, label->key);
        if (!own)
            labels_set(&template->selector, arena, label->key, label->value);
        else if (!text_equal(own, label->value))
            refuse_template(template, arena, title, "its nodeSelector has %s=%s, and %s has %s=%s",
                            label->key, own, title, label->key, label->value);
    }
}

static const char *trimmed(const char *text, size_t length, struct arena *arena)
{
    for (; length > 0 && *text == ' '; length--)
        text++;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return arena_substring(arena, text, length);
}

/* key=value, separated by commas. False for anything else. */
static bool pairs_parse(const char *text, struct labels *labels, struct arena *arena)
{
    for (;; text += strcspn(text, ",") + 1) {
        size_t length = strcspn(text, ",");
        size_t key = strcspn(text, "=,");
        if (key == 0 || key == length || text[key - 1] == '!' ||
            memchr(text + key + 1, '=', length - key - 1))
            return false;
        labels_set(labels, arena, trimmed(text, key, arena),
                   trimmed(text + key + 1, length - key - 1, arena));
        if (!text[length])
            return true;
    }
}

/* False if the text is no list of tolerations. */
static bool tolerations_parse(const char *text, struct tolerations *tolerations,
                              struct arena *arena)
{
    struct error ignored;
    const struct tree *list = tree_of_json(arena, json_loads(text, 0, NULL));
    struct document document = {.value = tree_with_key(arena, NULL, "tolerations", list),
                                .file = "its JSON"};
    struct fields fields = {&document, arena, &ignored, !document.value};
    tolerations_read(&fields, document.value, tolerations);
    return !fields.failed;
}

bool toleration_covers(const struct toleration *wide, const struct toleration *own)
{
    return (!wide->key || text_equal(wide->key, own->key)) &&
           (!wide->value || text_equal(wide->value, own->value)) &&
           (!wide->effect || text_equal(wide->effect, own->effect));
}

/* PodTolerationRestriction. */
static void restrict_tolerations(const struct namespace_terms *terms, const char *title,
                                 struct template *template, struct arena *arena)
{
    struct tolerations *own = &template->role.tolerations;
    struct tolerations allowed = {0};
    if ((terms->default_tolerations &&
         !tolerations_parse(terms->default_tolerations, own, arena)) ||
        (terms->allowed_tolerations &&
         !tolerations_parse(terms->allowed_tolerations, &allowed, arena)))
        refuse_template(template, arena, title, "the tolerations of %s cannot be read", title);
    LIST_EACH(toleration, own) {
        bool covered = allowed.count == 0;
        LIST_EACH(wide, &allowed)
            covered |= toleration_covers(wide, toleration);
        if (!covered)
            refuse_template(template, arena, title, "%s does not allow a toleration of %s", title,
                            text_or(toleration->key, "every taint"));
    }
}

static void apply_namespace(struct knowledge *knowledge, struct template *template)
{
    struct arena *arena = knowledge->arena;
    const char *name = template->traits.namespace;
    const struct namespace_terms *terms = knowledge_find(knowledge, FACT_OF_NAMESPACE, "", name);
    if (!terms || !(terms->terminating || terms->node_selector || terms->default_tolerations ||
                    terms->allowed_tolerations))
        return;
    const char *title = arena_format(arena, "Namespace %s", name);
    struct labels selector = {0};
    if (terms->terminating)
        refuse_template(template, arena, title, "%s is being deleted", title);
    if (terms->node_selector && !pairs_parse(terms->node_selector, &selector, arena))
        refuse_template(template, arena, title, "the node selector of %s cannot be read", title);
    selector_merge(template, &selector, title, arena);
    restrict_tolerations(terms, title, template, arena);
}

static bool adds_tolerations(struct knowledge *knowledge)
{
    const struct fact_source *cluster = knowledge->cluster;
    if (!cluster)
        return false;
    LIST_EACH(name, &cluster->admission_plugins)
        if (text_equal(*name, RESOURCE_TOLERATION))
            return true;
    struct facts found =
        cluster->find(cluster->context, FACT_PLUGIN, "", RESOURCE_TOLERATION, knowledge->arena);
    return found.count > 0 && text_equal(found.items[0].text, PLUGIN_RUNS);
}

void plugins_apply(struct knowledge *knowledge, struct template *template)
{
    apply_namespace(knowledge, template);
    LIST_EACH(container, &template->demand.containers)
        LIST_EACH(request, &container->requests)
            if (resource_is_extended(request->name) && adds_tolerations(knowledge))
                *LIST_PUSH(knowledge->arena, &template->role.tolerations) =
                    (struct toleration){request->name, NULL, "NoSchedule"};
}

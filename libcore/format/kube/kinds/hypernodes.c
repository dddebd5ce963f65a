/* Volcano's HyperNodes: a tree of network domains above the nodes, as labels of those nodes.
 *
 * With s0 and s1 at tier 1 under s2 at tier 2, a node of s0 gets the labels hypernode/tier-1=s0 and
 * hypernode/tier-2=s2. "No higher than tier N" is then "in one domain of that tier's label".
 */
#include "format/kube/kinds/roles.h"

#include <regex.h>

enum { TIERS_MOST = 16, PATTERN_BYTES_MOST = 256, REPEATS_MOST = 4096 };

struct hypernode {
    const char *name;
    int64_t tier;
    const char *tier_name;
    struct strings nodes;
    struct strings patterns; /* of the names of further nodes */
    struct {
        LIST_OF(struct selector);
    } selectors;
    struct strings below; /* the HyperNodes that are its members */
};

const struct keep hypernode_keep[] = {NAMED, ALL("spec"), {0}};

const void *hypernode_decode(struct fields *fields, const struct object *object)
{
    struct hypernode hypernode = {
        .name = text_or(object->name, ""),
        .tier = count_at(fields, object->spec, "tier", 0),
        .tier_name = given_string(fields, object->spec, "tierName"),
    };
    ELEMENT_EACH(member, fields, object->spec, "members") {
        bool is_node = !text_equal(field_text(fields, member, "type"), "HyperNode");
        const char *name = text_at(fields, member, "selector.exactMatch.name");
        const char *pattern = text_at(fields, member, "selector.regexMatch.pattern");
        const struct tree *labels = object_at(fields, member, "selector.labelMatch");
        struct strings *names = is_node ? &hypernode.nodes : &hypernode.below;
        if (name)
            *LIST_PUSH(fields->arena, names) = name;
        if (pattern && is_node)
            *LIST_PUSH(fields->arena, &hypernode.patterns) = pattern;
        if (labels && is_node)
            *LIST_PUSH(fields->arena, &hypernode.selectors) = selector_read(fields, labels);
    }
    return arena_copy(fields->arena, &hypernode, sizeof hypernode);
}

struct network_tier network_tier_read(struct fields *fields, const struct tree *parent)
{
    const struct tree *json = field_object(fields, parent, "networkTopology");
    struct network_tier tier = {
        .highest = field_integer(fields, json, "highestTierAllowed", 0, INT32_MAX, -1),
        .name = given_string(fields, json, "highestTierName"),
    };
    tier.is_hard =
        (tier.highest >= 0 || tier.name) && !text_equal(given_text(fields, json, "mode"), "soft");
    return tier;
}

static const char *tier_label(struct arena *arena, int64_t tier)
{
    return arena_format(arena, "hypernode/tier-%lld", (long long)tier);
}

const char *network_tier_label(struct knowledge *knowledge, const struct network_tier *wanted,
                               struct strings *unchecked)
{
    const struct decoded_facts *all = knowledge_list(knowledge, FACT_OF_HYPERNODE, "");
    if (!knowledge_lists(knowledge, FACT_OF_HYPERNODE)) {
        strings_add_once(unchecked, knowledge->arena, "networkTopology");
        return NULL;
    }
    int64_t allowed = wanted->highest;
    LIST_EACH(item, all) {
        const struct hypernode *hypernode = *item;
        if (wanted->highest < 0 && text_equal(hypernode->tier_name, wanted->name))
            allowed = hypernode->tier;
    }
    int64_t top = 0;
    int64_t best = -1;
    LIST_EACH(item, all) {
        int64_t tier = ((const struct hypernode *)*item)->tier;
        top = number_max(top, tier);
        best = tier <= allowed ? number_max(best, tier) : best;
    }
    /* Above the top tier, Volcano has one more that holds the whole cluster. */
    if (allowed > top)
        return NULL;
    return tier_label(knowledge->arena, best < 0 ? number_max(allowed, 0) : best);
}

/* Go's expressions, as far as POSIX has them. Counted repeats multiply what a compiled one takes.
 */
static bool pattern_compile(const char *pattern, regex_t *compiled)
{
    struct buffer text = {0};
    int64_t repeats = 1;
    bool in_class = false;
    for (const char *at = pattern; *at; at++) {
        int64_t count = 0;
        if ((*at == '{' || *at == ',') && decimal_read_integer(at + 1, &count))
            repeats = number_multiply(repeats, number_max(count, 1));
        if (*at == '\\' && decimal_is_digit(at[1]))
            repeats = INT64_MAX;
        in_class = *at == '[' || (in_class && *at != ']');
        if (text_starts(at, "\\d")) {
            buffer_string(&text, in_class ? "0-9" : "[0-9]");
            at++;
        } else if (text_starts(at, "(?:")) {
            buffer_byte(&text, '(');
            at += 2;
        } else {
            buffer_byte(&text, *at);
        }
    }
    bool sound = strlen(pattern) <= PATTERN_BYTES_MOST && repeats <= REPEATS_MOST &&
                 regcomp(compiled, buffer_text(&text), REG_EXTENDED | REG_NOSUB) == 0;
    buffer_free(&text);
    return sound;
}

/* `above` maps the name of a node to its HyperNode. */
static void find_members(const struct hypernode *hypernode, struct snapshot *snapshot,
                         struct map *above)
{
    struct arena *arena = &snapshot->arena;
    LIST_EACH(name, &hypernode->nodes)
        *map_slot_string(above, arena, *name) = (void *)hypernode;
    LIST_EACH(selector, &hypernode->selectors)
        LIST_EACH(node, &snapshot->nodes)
            if (selector_matches(selector, &node->labels, NULL))
                *map_slot_string(above, arena, node->name) = (void *)hypernode;
    LIST_EACH(pattern, &hypernode->patterns) {
        regex_t compiled;
        if (!pattern_compile(*pattern, &compiled)) {
            *LIST_PUSH(arena, &snapshot->warnings) =
                arena_format(arena, "HyperNode %s: a pattern cannot be read, and matches no node",
                             hypernode->name);
            continue;
        }
        LIST_EACH(node, &snapshot->nodes)
            if (regexec(&compiled, node->name, 0, NULL, 0) == 0)
                *map_slot_string(above, arena, node->name) = (void *)hypernode;
        regfree(&compiled);
    }
}

/* At a tier that its branch skips, a node is in the highest domain below that tier. */
static void label_node(struct node *node, const struct hypernode *lowest, const struct map *parents,
                       const struct amounts *tiers, struct arena *arena)
{
    LIST_EACH(tier, tiers) {
        const struct hypernode *domain = NULL;
        for (const struct hypernode *next = lowest;
             next && next->tier <= tier->value && (!domain || next->tier > domain->tier);
             next = map_find_string(parents, next->name))
            domain = next;
        if (domain)
            labels_set(&node->labels, arena, tier->name, domain->name);
    }
}

void hypernodes_label(struct knowledge *knowledge, struct snapshot *snapshot)
{
    struct arena *arena = &snapshot->arena;
    struct map above = {0};
    struct map parents = {0};
    struct amounts tiers = {0};
    if (!extent_find(snapshot, fact_types[FACT_OF_HYPERNODE].stored))
        return;
    const struct decoded_facts *all = knowledge_list(knowledge, FACT_OF_HYPERNODE, "");
    LIST_EACH(item, all) {
        const struct hypernode *hypernode = *item;
        find_members(hypernode, snapshot, &above);
        LIST_EACH(name, &hypernode->below)
            *map_slot_string(&parents, arena, *name) = (void *)hypernode;
        if (tiers.count < TIERS_MOST)
            *amounts_slot(&tiers, arena, tier_label(arena, hypernode->tier)) = hypernode->tier;
    }
    LIST_EACH(node, &snapshot->nodes)
        label_node(node, map_find_string(&above, node->name), &parents, &tiers, arena);
}

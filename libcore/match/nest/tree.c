/* Domains and nodes as ranges of positions. */
#include "match/nest/search.h"

static const struct survey *survey_of(const struct nest *nest)
{
    return index_survey(nest->scope->index);
}

/* The sites at and below a vertex. */
static struct site extent_of(const struct nest *nest, const struct nest_vertex *vertex)
{
    const struct survey *survey = survey_of(nest);
    if (vertex->spot)
        return vertex->spot->position < survey->nodes
                   ? (struct site){0}
                   : *index_site(nest->scope->index, vertex->spot->position);
    return (struct site){.end_node = survey->nodes, .end_domain = survey->end};
}

/* Nodes with no domain above them come last. */
static uint32_t first_loose_node(const struct nest *nest)
{
    uint32_t first = 0;
    for (uint32_t at = survey_of(nest)->first_domain; at < survey_of(nest)->end;) {
        const struct site *domain = index_site(nest->scope->index, at);
        first = (uint32_t)number_max(first, domain->end_node);
        at = domain->end_domain;
    }
    return first;
}

struct site_walk tree_nodes(const struct nest *nest, const struct nest_vertex *parent,
                            const struct demand *demand)
{
    uint32_t nodes = survey_of(nest)->nodes;
    struct site_walk walk = {
        nest->trail.view, nest->scope->arena, nest->scope->policy, nest->nodes, demand, nodes,
        .end = nodes};
    if (parent) {
        struct site extent = extent_of(nest, parent);
        walk.first = parent->spot ? extent.own_node : first_loose_node(nest);
        walk.end = extent.end_node;
    }
    return walk;
}

/* The first node in the policy's direction that has room for a step of nodes. */
static uint32_t first_with_room(const struct nest *nest, struct plan_step *nodes)
{
    if (nodes->asked_in != nest->trail.search) {
        bool descending = policy_descends(nest->scope->policy);
        nodes->asked_in = nest->trail.search;
        nodes->first_with_room = view_pick(nest->trail.view, nest->nodes, &nodes->each,
                                           descending ? POLICY_HINODE : POLICY_LONODE);
    }
    return nodes->first_with_room;
}

/* Passes over the domains that lie wholly before that node, so that full racks cost nothing. */
static void skip_to_node(const struct nest *nest, uint32_t node, struct site_walk *walk)
{
    struct index *index = nest->scope->index;
    uint32_t parent = node == NO_POSITION ? NO_POSITION : index_site(index, node)->parent;
    if (node != NO_POSITION && policy_descends(nest->scope->policy)) {
        if (parent != NO_POSITION)
            walk->end = (uint32_t)number_min(walk->end, index_site(index, parent)->end_domain);
        return;
    }
    uint32_t first = parent;
    for (uint32_t at = parent; at != NO_POSITION && at >= walk->first;
         at = index_site(index, at)->parent)
        if (!walk->sites || bitmap_test(walk->sites, at))
            first = at;
    walk->first = (uint32_t)number_max(walk->first, first);
}

struct site_walk tree_domains(const struct nest *nest, const struct nest_vertex *parent,
                              const struct plan_step *step, const struct demand *demand)
{
    struct site_walk walk = tree_nodes(nest, NULL, demand);
    walk.sites = step->domains;
    walk.first = parent->spot ? parent->spot->position + 1 : survey_of(nest)->first_domain;
    walk.end = extent_of(nest, parent).end_domain;
    if (step->nodes && walk.first < walk.end)
        skip_to_node(nest, first_with_room(nest, step->nodes), &walk);
    return walk;
}

bool tree_is_child(const struct nest *nest, uint32_t position, const struct nest_vertex *parent)
{
    uint32_t above = index_site(nest->scope->index, position)->parent;
    return above == (parent->spot ? parent->spot->position : NO_POSITION);
}

static bool in_set(const uint64_t *set, uint32_t position)
{
    return set && bitmap_test(set, position);
}

static bool sites_are_vacant(struct nest *nest, uint32_t first, uint32_t end, bool nodes)
{
    struct view *view = nest->trail.view;
    const struct scope *scope = nest->scope;
    bool avoiding = nodes && scope->avoid && view_window(view)->plane != PLANE_IDLE;
    for (uint32_t block = first / BLOCK_NODES; first < end && block < bitmap_words(end); block++) {
        uint64_t sites = bitmap_range_word(block, first, end);
        sites &= nodes && scope->without ? ~scope->without[block] : UINT64_MAX;
        if (view_occupied(view, block, sites) || (avoiding && scope->avoid[block] & sites))
            return false;
    }
    for (uint32_t at = first; nest->trail.picks.count && at < end; at++)
        if (!(nodes && in_set(scope->without, at)) &&
            !spot_is_free(trail_spot(&nest->trail, at), 0, true))
            return false;
    return true;
}

bool tree_may_hold(struct nest *nest, const struct nest_vertex *domain)
{
    struct site below = extent_of(nest, domain);
    uint32_t first = domain->spot ? domain->spot->position : below.end_domain;
    bool usable = below.first_node == below.end_node ||
                  bitmap_next(nest->nodes, below.first_node, below.end_node) < below.end_node;
    return usable && sites_are_vacant(nest, below.first_node, below.end_node, true) &&
           sites_are_vacant(nest, first, below.end_domain, false);
}

/* A node that the job may not use is held with the rest of its rack, but is not granted. */
static void hold_sites(struct nest *nest, uint32_t first, uint32_t end, bool nodes, bool grant)
{
    for (uint32_t at = first; at < end; at++)
        if (!nodes || !in_set(nest->scope->without, at))
            trail_take_part(&nest->trail, trail_spot(&nest->trail, at), 0,
                            grant && (!nodes || in_set(nest->nodes, at)), (struct slot_mark){0});
}

void tree_hold(struct nest *nest, const struct nest_vertex *domain, bool grant)
{
    struct site below = extent_of(nest, domain);
    hold_sites(nest, below.first_node, below.end_node, true, grant);
    if (domain->spot)
        hold_sites(nest, domain->spot->position, below.end_domain, false, grant);
}

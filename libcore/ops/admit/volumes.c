#include "ops/admit/volumes.h"

struct volume_stock volumes_try(struct volume_stock *run, struct arena *arena)
{
    return (struct volume_stock){run->index, arena, .run = run};
}

static uint64_t claim_key(const struct open_claim *claim)
{
    return hash_string(claim->ref.name, hash_string(claim->ref.namespace, 0));
}

static const uint64_t *reach_of(struct volume_stock *run, const struct filter *filter)
{
    void **slot = map_slot(&run->reach, run->arena, (uintptr_t)filter);
    if (!*slot)
        *slot = filter_nodes(run->index, filter, run->arena);
    return *slot;
}

static const struct filter *only_node(const char *name, struct arena *arena)
{
    struct strings names = {0};
    *LIST_PUSH(arena, &names) = arena_string(arena, name);
    struct filter filter = label_filter(LABEL_NAME, RELATION_IN, names);
    return arena_copy(arena, &filter, sizeof filter);
}

void volumes_commit(const struct volume_stock *tried)
{
    struct volume_stock *run = tried->run;
    LIST_EACH(choice, &tried->choices) {
        const struct filter *nodes =
            choice->volume ? &choice->volume->nodes : only_node(choice->node, run->arena);
        *map_slot(&run->served, run->arena, claim_key(choice->claim)) = (void *)nodes;
        if (choice->volume)
            *map_slot(&run->taken, run->arena, (uintptr_t)choice->volume) = run;
    }
}

static bool is_taken(const struct volume_stock *tried, const struct spare_volume *volume)
{
    return map_find(&tried->taken, (uintptr_t)volume) ||
           map_find(&tried->run->taken, (uintptr_t)volume);
}

static bool choose(struct volume_stock *tried, const struct open_claim *claim, uint32_t position)
{
    const struct filter *served = map_find(&tried->run->served, claim_key(claim));
    if (served)
        return bitmap_test(reach_of(tried->run, served), position);
    struct volume_choice choice = {claim, .node = index_name(tried->index, position)};
    for (uint32_t i = 0; !choice.volume && i < claim->spares.count; i++) {
        const struct spare_volume *spare = claim->spares.items[i];
        if (!is_taken(tried, spare) && bitmap_test(reach_of(tried->run, &spare->nodes), position))
            choice.volume = spare;
    }
    if (choice.volume)
        *map_slot(&tried->taken, tried->arena, (uintptr_t)choice.volume) = tried;
    else if (!claim->provision || !bitmap_test(reach_of(tried->run, claim->provision), position))
        return false;
    *LIST_PUSH(tried->arena, &tried->choices) = choice;
    return true;
}

static void take_back(struct volume_stock *tried, uint32_t count)
{
    while (tried->choices.count > count) {
        const struct spare_volume *volume = tried->choices.items[--tried->choices.count].volume;
        if (volume)
            *map_slot(&tried->taken, tried->arena, (uintptr_t)volume) = NULL;
    }
}

static int fewest_spares_first(const void *first, const void *second)
{
    const struct open_claim *a = *(const struct open_claim *const *)first;
    const struct open_claim *b = *(const struct open_claim *const *)second;
    int order = NUMBER_ORDER(a->spares.count, b->spares.count);
    return order ? order : strcmp(a->ref.name, b->ref.name);
}

bool volumes_choose(struct volume_stock *tried, const struct member *member, uint32_t position)
{
    struct {
        LIST_OF(const struct open_claim *);
    } claims = {0};
    LIST_EACH(claim, &member->claims)
        *LIST_PUSH(tried->arena, &claims) = claim;
    LIST_SORT(&claims, fewest_spares_first);
    uint32_t before = tried->choices.count;
    LIST_EACH(claim, &claims) {
        if (!choose(tried, *claim, position)) {
            take_back(tried, before);
            return false;
        }
    }
    return true;
}

static const uint64_t *nodes_of_claim(struct volume_stock *tried, const struct open_claim *claim)
{
    const struct filter *served = map_find(&tried->run->served, claim_key(claim));
    if (served)
        return reach_of(tried->run, served);
    uint32_t words = index_survey(tried->index)->node_blocks;
    uint64_t *nodes = filter_no_node(tried->index, tried->arena);
    if (claim->provision)
        bitmap_add(nodes, reach_of(tried->run, claim->provision), words);
    LIST_EACH(spare, &claim->spares)
        if (!is_taken(tried, *spare))
            bitmap_add(nodes, reach_of(tried->run, &(*spare)->nodes), words);
    return nodes;
}

uint64_t *volumes_nodes(struct volume_stock *tried, const struct member *member)
{
    uint64_t *nodes = filter_every_node(tried->index, tried->arena);
    LIST_EACH(claim, &member->claims)
        bitmap_keep(nodes, nodes_of_claim(tried, claim), index_survey(tried->index)->node_blocks);
    return nodes;
}

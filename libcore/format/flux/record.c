/* The R of a printed record, as the shares that adopting it will hold. */
#include "format/flux/flux.h"

#include "format/flux/rset.h"

static void add_held_ranks(struct fields *fields, const struct tree *entry, const struct rset *rset,
                           struct seen_share held, struct seen_shares *shares)
{
    struct idset ranks = field_idset(fields, entry, "rank");
    if (!ranks.count || idset_size(&ranks) + shares->count > 2 * LIMIT_NODES)
        field_fail(fields, entry, "rank", "expected 1 to %d ranks, or a path", LIMIT_NODES);
    held.ranked = true;
    for (uint32_t i = 0; i < ranks.count && !fields->failed; i++) {
        for (uint64_t rank = ranks.items[i].first; rank <= ranks.items[i].last; rank++) {
            const struct rset_rank *shown = rset_find(rset, (uint32_t)rank);
            held.rank = (uint32_t)rank;
            held.node = shown ? shown->host : NULL;
            *LIST_PUSH(fields->arena, shares) = held;
        }
    }
}

static void read_held(struct fields *fields, const struct tree *scheduling, const struct rset *rset,
                      struct seen_shares *shares)
{
    VALUE_EACH(entry, field_array(fields, scheduling, "held")) {
        struct seen_share held = {
            .node = field_string(fields, entry, "path"),
            .exclusive = field_bool(fields, entry, "exclusive", false),
        };
        if (!held.exclusive)
            held.units = rset_children(fields, entry);
        if (held.node)
            *LIST_PUSH(fields->arena, shares) = held;
        else
            add_held_ranks(fields, entry, rset, held, shares);
    }
}

void flux_read_allocation(struct fields *fields, const struct tree *resources,
                          struct seen_record *record)
{
    struct rset rset = rset_read(fields, resources);
    record->shares = (struct seen_shares){0};
    LIST_EACH(rank, &rset.ranks)
        *LIST_PUSH(fields->arena, &record->shares) = (struct seen_share){
            .node = rank->host,
            .ranked = true,
            .rank = rank->rank,
            .count = 1,
            .units = rset.entries.items[rank->entry],
        };
    const struct tree *scheduling = field_object(fields, resources, "scheduling");
    if (text_equal(field_text(fields, scheduling, "writer"), SCHEDULING_WRITER))
        read_held(fields, scheduling, &rset, &record->shares);

    const struct tree *execution = field_object(fields, resources, "execution");
    int64_t start = field_time(fields, execution, "starttime");
    int64_t end = field_time(fields, execution, "expiration");
    if (start > 0)
        record->start = start;
    if (end > 0)
        record->end = end;
}

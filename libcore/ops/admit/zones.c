#include "ops/admit/zones.h"

/* A domain in which the volume may be made and no node has room for its pod, or NULL. */
static const char *dead_end(struct index *index, const char *label, const uint64_t *allowed,
                            const uint64_t *roomy)
{
    const struct postings *postings = index_postings(index, label);
    const char *found = NULL;
    bool some_has_room = false;
    for (uint32_t value = 0; postings && value < postings_count(postings); value++) {
        struct positions nodes = postings_nodes(postings, value);
        bool possible = false;
        bool has_room = false;
        for (uint32_t i = 0; !has_room && i < nodes.count; i++) {
            possible |= bitmap_test(allowed, nodes.items[i]);
            has_room = bitmap_test(roomy, nodes.items[i]);
        }
        some_has_room |= has_room;
        if (possible && !has_room)
            found = text_or(found, postings_value(postings, value));
    }
    return some_has_room ? found : NULL;
}

static void doubt_mount(struct attempt *attempt, const struct role *role,
                        const struct volume_mount *mount, const uint64_t *roomy)
{
    struct arena *arena = attempt->scope.arena;
    const uint64_t *allowed = filter_nodes(attempt->scope.index, mount->provision, arena);
    LIST_EACH(label, &mount->topologies) {
        const char *domain = dead_end(attempt->scope.index, *label, allowed, roomy);
        if (!domain)
            continue;
        strings_add_once(&attempt->unchecked, arena,
                         arena_format(arena,
                                      "volume %s/%s: its class binds at once, and may make it in "
                                      "%s=%s, where its pod cannot run",
                                      role->traits->namespace, mount->key, *label, domain));
        return;
    }
}

void zones_doubt(struct attempt *attempt)
{
    struct candidate_sets sets = {0};
    struct window window = attempt_window(attempt);
    LIST_EACH(role, &attempt->group->request.roles) {
        for (uint32_t i = 0; role->traits && i < role->traits->mounts.count; i++) {
            const struct volume_mount *mount = &role->traits->mounts.items[i];
            if (!mount->at_once || !mount->provision)
                continue;
            if (sets.count == 0)
                sets = matcher_candidates(attempt->matcher, &window);
            LIST_EACH(set, &sets)
                if (text_equal(set->role, role->name))
                    doubt_mount(attempt, role, mount, set->nodes);
        }
    }
}

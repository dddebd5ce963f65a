/* What rm-match holds for an update whose new pods have room only where old ones leave.
 *
 * The old pods go on counting until a snapshot lacks them. So a member holds what it needs beyond
 * the old pods of its node, and the node is never booked twice.
 */
#include "ops/admit/rollout/rollout.h"

struct node_credit {
    struct amounts amounts; /* of the old pods, less what earlier members have counted on */
    int64_t members;
};

static struct node_credit *credit_of(struct map *credits, uint32_t node, struct arena *arena)
{
    return slot_value(map_slot(credits, arena, node), arena, sizeof(struct node_credit));
}

static struct amounts beyond(const struct amounts *needed, struct amounts *credit,
                             struct arena *arena)
{
    struct amounts rest = {0};
    LIST_EACH(amount, needed) {
        int64_t *left = amounts_slot(credit, arena, amount->name);
        int64_t covered = number_min(*left, amount->value);
        *left -= covered;
        if (covered < amount->value)
            *LIST_PUSH(arena, &rest) = (struct amount){amount->name, amount->value - covered};
    }
    return rest;
}

/* A hold always takes a pod's slot, which no old pod can lend it. */
static bool has_slots(struct session *session, uint32_t node, int64_t members)
{
    struct index *index = ledger_index(session->ledger);
    int column = index_column(index, RESOURCE_PODS);
    uint32_t position = index_position(index, node);
    struct window window = {PLANE_NOW, session->now, .start = session->now};
    return column < 0 || position == NO_POSITION ||
           view_free(view_open(index, &window, session->scratch), position, (uint32_t)column) >=
               members;
}

static bool mounts_volume(const struct roles *roles, uint64_t volume)
{
    LIST_EACH(role, roles)
        for (uint32_t i = 0; role->traits && i < role->traits->mounts.count; i++)
            if (attached_volume(&role->traits->mounts.items[i]) == volume)
                return true;
    return false;
}

/* An old pod gives back no attachment that another pod, old or new, goes on using. */
static void withhold_shared(struct session *session, const struct roles *roles,
                            const struct pod *pod, struct amounts *credit)
{
    struct index *index = ledger_index(session->ledger);
    uint32_t position = index_position(index, pod->node);
    LIST_EACH(mount, &pod->traits->mounts) {
        uint64_t volume = attached_volume(mount);
        if (!volume || position == NO_POSITION ||
            (attached_users(index, position, volume) <= 1 && !mounts_volume(roles, volume)))
            continue;
        int64_t *sum = amounts_slot(credit, session->scratch, mount->attaches);
        *sum -= *sum > 0;
    }
}

/* Adds `sign` times the attachments of the hold's shared volumes, which no credit covers: the index
 * counts each of those once by itself. */
static struct amounts with_shared(const struct roles *roles, const struct hold *hold, int sign,
                                  struct arena *arena)
{
    struct amounts amounts = {0};
    LIST_EACH(amount, &hold->each)
        *LIST_PUSH(arena, &amounts) = *amount;
    LIST_EACH(role, roles) {
        if (!role->traits || !text_equal(role->name, hold->role))
            continue;
        LIST_EACH(mount, &role->traits->mounts)
            if (attached_volume(mount) && (sign > 0 || amounts_get(&amounts, mount->attaches) > 0))
                *amounts_slot(&amounts, arena, mount->attaches) += sign;
    }
    return amounts;
}

bool rollout_growth(struct session *session, const struct group *updated, const struct pods *old,
                    struct holds *growth)
{
    struct arena *arena = session->scratch;
    struct map credits = {0};
    /* A device cannot be held in part. */
    LIST_EACH(role, &updated->request.roles)
        if (role_claims_devices(role))
            return false;
    LIST_EACH(pod, old) {
        struct node_credit *credit = credit_of(&credits, pod->node, arena);
        LIST_EACH(amount, &pod->amounts) {
            int64_t *sum = amounts_slot(&credit->amounts, arena, amount->name);
            *sum = number_add(*sum, amount->value);
        }
        withhold_shared(session, &updated->request.roles, pod, &credit->amounts);
    }
    *growth = (struct holds){0};
    LIST_EACH(hold, &updated->holds) {
        struct node_credit *credit = credit_of(&credits, hold->node, arena);
        credit->members += hold->count;
        if (hold->exclusive || !has_slots(session, hold->node, credit->members))
            return false;
        struct amounts own = with_shared(&updated->request.roles, hold, -1, arena);
        for (uint32_t i = 0; i < hold->count; i++) {
            struct hold member = *hold;
            member.count = 1;
            member.each = beyond(&own, &credit->amounts, arena);
            member.each = with_shared(&updated->request.roles, &member, 1, arena);
            member.bound = member.lasting = false;
            *LIST_PUSH(arena, growth) = member;
        }
    }
    return true;
}

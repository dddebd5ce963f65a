#include "ops/admit/admission.h"

#include "ops/admit/places.h"

/* One try to seat the gang. */
struct sitting {
    struct admission *admission;
    const struct request *request;
    struct index *index;
    struct arena *arena;
    const uint64_t *avoid;
    struct seating seating;
    struct holds settled; /* of the members that earlier rounds have seated */
    uint64_t **barred;    /* for each role, the nodes where a member found no volume; or NULL */
};

static struct sitting sitting_of(struct admission *admission, const uint64_t *avoid)
{
    const struct request *request = &admission->group->request;
    struct arena *arena = admission->session->scratch;
    return (struct sitting){
        admission,
        request,
        admission->attempt.scope.index,
        arena,
        avoid,
        {ARENA_NEW(arena, const struct hold *, request->notes.members.count),
         .volumes = volumes_try(&admission->terms.binder->stock, arena)},
        .barred = ARENA_NEW(arena, uint64_t *, request->roles.count),
    };
}

/* False if a member finds no volume. `seated` gets a hold for each that does. */
static bool seat(struct sitting *sitting, const struct holds *placed, struct holds *seated)
{
    const struct members *members = &sitting->request->notes.members;
    const struct hold **seats = sitting->seating.seats;
    const struct hold **given = places_assign(sitting->admission->standing, sitting->request,
                                              placed, seats, sitting->arena);
    bool all = true;
    for (uint32_t i = 0; i < members->count; i++) {
        if (!given[i])
            continue;
        uint32_t position = index_position(sitting->index, given[i]->node);
        if (volumes_choose(&sitting->seating.volumes, &members->items[i], position)) {
            seats[i] = given[i];
            *LIST_PUSH(sitting->arena, seated) = *given[i];
            seated->items[seated->count - 1].count = 1;
            continue;
        }
        uint64_t **barred = &sitting->barred[members->items[i].role];
        if (!*barred)
            *barred = filter_no_node(sitting->index, sitting->arena);
        bitmap_set(*barred, position);
        all = false;
    }
    return all;
}

static void keep_to_volumes(struct sitting *sitting, const struct member *member, struct role *role)
{
    const struct survey *survey = index_survey(sitting->index);
    uint64_t *nodes = volumes_nodes(&sitting->seating.volumes, member);
    if (sitting->barred[member->role])
        bitmap_remove(nodes, sitting->barred[member->role], survey->node_blocks);
    if (bitmap_count_range(nodes, 0, survey->nodes) == survey->nodes)
        return;
    struct strings names = {0};
    BITMAP_EACH(position, nodes, survey->nodes)
        *LIST_PUSH(sitting->arena, &names) = index_name(sitting->index, position);
    role->rules.capacity = 0;
    *LIST_PUSH(sitting->arena, &role->rules) =
        (struct node_rule){reason_name(REASON_VOLUME), member->claims.items[0].ref.name,
                           label_filter(LABEL_NAME, RELATION_IN, names)};
}

/* The group, with each role kept to the nodes where its next member could have volumes. */
static const struct group *narrowed(struct sitting *sitting)
{
    const struct members *members = &sitting->request->notes.members;
    struct group *group = arena_copy(sitting->arena, sitting->admission->group, sizeof *group);
    struct roles *roles = &group->request.roles;
    roles->items = arena_copy(sitting->arena, roles->items, roles->count * sizeof *roles->items);
    bool *done = ARENA_NEW(sitting->arena, bool, roles->count);
    for (uint32_t i = 0; i < members->count; i++) {
        const struct member *member = &members->items[i];
        if (member->claims.count == 0 || sitting->seating.seats[i] || done[member->role])
            continue;
        done[member->role] = true;
        keep_to_volumes(sitting, member, &roles->items[member->role]);
    }
    return group;
}

static enum fit place_rest(struct sitting *sitting, struct holds *placed)
{
    struct admission *admission = sitting->admission;
    struct scope scope = admission->attempt.scope;
    struct holds fixed = members_joined(&admission->fixed, &sitting->settled, sitting->arena);
    scope.fixed = fixed.count ? &fixed : NULL;
    scope.avoid = sitting->avoid;
    struct attempt attempt;
    struct error error;
    if (!attempt_begin(&attempt, admission->session, narrowed(sitting), &scope, &error))
        return FIT_NO;
    struct window window = attempt_window(&attempt);
    enum fit fit = matcher_place(attempt.matcher, &window, placed);
    if (fit != FIT_YES)
        admission->answer.refusal = matcher_explain(attempt.matcher, &window);
    return fit;
}

/* Each round that fails bars a node to a role, so the rounds end. */
static enum fit place_afresh(struct admission *admission, const uint64_t *avoid)
{
    struct sitting sitting = sitting_of(admission, avoid);
    struct whatif whatif = whatif_begin(admission->session);
    struct holds placed = {0};
    enum fit fit;
    while ((fit = place_rest(&sitting, &placed)) == FIT_YES) {
        struct group seated = {.request.roles = sitting.request->roles, .end = TIME_NEVER};
        if (seat(&sitting, &placed, &seated.holds))
            break;
        whatif_take_room(&whatif, &seated);
        sitting.settled = members_joined(&sitting.settled, &seated.holds, sitting.arena);
    }
    whatif_undo(&whatif);
    sitting.seating.lacks_volumes = fit != FIT_YES && !avoid && sitting.settled.count > 0;
    admission->seating = sitting.seating;
    if (fit == FIT_YES)
        admission->attempt.holds = members_joined(&sitting.settled, &placed, sitting.arena);
    return fit;
}

static int64_t held_by(const struct holds *holds, const struct role *role)
{
    int64_t count = 0;
    LIST_EACH(hold, holds)
        count += text_equal(hold->role, role->name) ? hold->count : 0;
    return count;
}

bool seating_has_minimum(const struct request *request, const struct holds *holds,
                         const uint32_t *absent)
{
    int64_t total = 0;
    for (uint32_t i = 0; i < request->roles.count; i++) {
        int64_t count = held_by(holds, &request->roles.items[i]) - (absent ? absent[i] : 0);
        if (count < request->roles.items[i].min)
            return false;
        total += count;
    }
    return total >= request->min_total;
}

/* What runs already, and cannot end without these pods, may hold the room that is waited for. */
static bool must_pass(const struct admission *admission)
{
    const struct request *request = &admission->group->request;
    if (admission->group->goes_first || admission->fixed.count == 0)
        return admission->group->goes_first;
    LIST_EACH(role, &request->roles) {
        bool runs = false;
        LIST_EACH(hold, &admission->fixed)
            runs |=
                text_equal(hold->role, role->name) || amounts_equal(&hold->each, &role->resources);
        if (!runs)
            return true;
    }
    return !seating_has_minimum(request, &admission->fixed, NULL);
}

/* The first gang that keeps room which the attempt's holds would take, or NULL. */
static const char *keeper_of(const struct admission *admission, const uint64_t *nodes)
{
    LIST_EACH(hold, &admission->attempt.holds) {
        uint32_t position = index_position(admission->attempt.scope.index, hold->node);
        if (bitmap_test(nodes, position))
            return admission->terms.binder->kept.keepers[position];
    }
    return NULL;
}

static enum fit leave_kept_room(struct admission *admission, bool *moved)
{
    struct arena *arena = admission->session->scratch;
    uint64_t *kept = kept_from(&admission->terms.binder->kept, &admission->attempt);
    if (!kept || must_pass(admission))
        return FIT_YES;
    attempt_mark_nodes(admission->attempt.scope.index, &admission->offered, kept, false);
    const char *keeper = keeper_of(admission, kept);
    if (!keeper)
        return FIT_YES;
    *moved = true;
    if (place_afresh(admission, kept) == FIT_YES)
        return FIT_YES;
    admission->answer.refusal =
        refusal_of(arena, (struct reason){.code = REASON_QUEUED, .key = keeper},
                   arena_format(arena, "%s is ahead, and waits for the same room", keeper));
    return FIT_NO;
}

enum verdict seating_settle(struct admission *admission)
{
    struct attempt *attempt = &admission->attempt;
    struct sitting sitting = sitting_of(admission, NULL);
    bool moved = !seat(&sitting, &attempt->holds, &(struct holds){0});
    admission->seating = sitting.seating;
    enum fit fit = moved ? place_afresh(admission, NULL) : FIT_YES;
    if (fit == FIT_YES)
        fit = leave_kept_room(admission, &moved);
    if (fit != FIT_YES || !moved || admission->continued)
        return verdict_of_fit(fit, VERDICT_NO_ROOM);
    struct holds holds = attempt->holds;
    enum verdict verdict = attempt_start(attempt, &holds);
    admission->answer.refusal = attempt->refusal;
    return verdict;
}

void seating_keep_room(struct admission *admission)
{
    struct binder *binder = admission->terms.binder;
    if (binder->out_of_turn || admission->seating.lacks_volumes ||
        !assume_covers(admission->session, &admission->terms, &admission->answer.unchecked))
        return;
    struct sitting sitting = sitting_of(admission, NULL);
    kept_add(&binder->kept, &admission->attempt, &narrowed(&sitting)->request,
             &admission->answer.refusal);
}

/* Pods as the members of a group.
 *
 * Each held member is a seat. Pods take seats in rounds, from the closest
 * likeness to the loosest, and the seats that are left decide what stays held.
 */
#include "ops/group/members.h"

#include <stdlib.h>

#define NO_ROLE UINT32_MAX

struct role_test {
    bool name;
    bool amounts;
    bool room;
};

static const struct role_test role_tests[] = {
    {.name = true}, {.amounts = true, .room = true}, {.room = true}, {.amounts = true}, {0},
};

static uint32_t first_role(const struct roles *roles, const uint32_t *filled, const struct pod *pod,
                           const struct role_test *test)
{
    for (uint32_t number = 0; number < roles->count; number++) {
        const struct role *role = &roles->items[number];
        if (test->room && filled[number] >= role->count && !role->every_node)
            continue;
        if (test->name && !(pod->role && text_equal(pod->role, role->name)))
            continue;
        if (!test->amounts || amounts_same_size(&pod->amounts, &role->resources))
            return number;
    }
    return NO_ROLE;
}

uint32_t *members_roles(const struct roles *roles, const struct pods *pods, struct arena *arena)
{
    if (roles->count == 0)
        return NULL;
    uint32_t *numbers = ARENA_NEW(arena, uint32_t, pods->count);
    uint32_t *filled = ARENA_NEW(arena, uint32_t, roles->count);
    for (size_t round = 0; round < COUNT_OF(role_tests); round++) {
        for (uint32_t i = 0; i < pods->count; i++) {
            if (round > 0 && numbers[i] != NO_ROLE)
                continue;
            numbers[i] = first_role(roles, filled, &pods->items[i], &role_tests[round]);
            if (numbers[i] != NO_ROLE)
                filled[numbers[i]]++;
        }
    }
    return numbers;
}

struct seat {
    struct hold hold; /* of one member, and not bound */
    bool was_held;    /* with no pod in it */
    bool taken;
    struct seat *next;
};

struct seats {
    LIST_OF(struct seat);
};

/* A pod that looks for a seat, as the hold that it would be. */
struct guest {
    struct hold hold;
    bool names_role;
    struct seat *seat;
};

struct guests {
    LIST_OF(struct guest);
};

static struct guests guests_of(const struct roles *roles, const struct pods *pods, uint32_t *filled,
                               struct arena *arena)
{
    const uint32_t *numbers = members_roles(roles, pods, arena);
    struct guests guests = {ARENA_NEW(arena, struct guest, pods->count), pods->count, 0};
    for (uint32_t i = 0; i < pods->count; i++) {
        const struct pod *pod = &pods->items[i];
        const struct role *role = numbers ? &roles->items[numbers[i]] : NULL;
        guests.items[i].names_role = pod->role != NULL;
        guests.items[i].hold = (struct hold){
            .node = pod->node,
            .role = role ? role->name : text_or(pod->role, ONLY_ROLE),
            .count = 1,
            .each = pod->amounts,
            .exclusive = role && role->exclusive,
            .bound = true,
            .lasting = pod->lasting,
        };
        if (role && filled)
            filled[numbers[i]]++;
    }
    return guests;
}

static uint64_t amounts_hash(const struct amounts *amounts, uint64_t hash)
{
    LIST_EACH(amount, amounts)
        if (!resource_is_attachments(amount->name))
            hash = hash_string(amount->name, hash_number(hash ^ (uint64_t)amount->value));
    return hash;
}

static int hold_order(const void *left, const void *right)
{
    const struct hold *a = left;
    const struct hold *b = right;
    int order = strcmp(text_or(a->role, ""), text_or(b->role, ""));
    if (order == 0)
        order = NUMBER_ORDER(a->node, b->node);
    if (order == 0)
        order = NUMBER_ORDER(b->bound, a->bound);
    if (order == 0)
        order = NUMBER_ORDER(a->lasting, b->lasting);
    if (order == 0)
        order = NUMBER_ORDER(a->exclusive, b->exclusive);
    if (order == 0)
        order = NUMBER_ORDER(a->vacated, b->vacated);
    if (order == 0 && !amounts_equal(&a->each, &b->each))
        order = NUMBER_ORDER(amounts_hash(&a->each, 0), amounts_hash(&b->each, 0));
    return order;
}

/* One order whatever the pods' was, so that a group that has not changed is not written again. */
static struct holds merge_holds(struct holds holds)
{
    if (holds.count < 2)
        return holds;
    qsort(holds.items, holds.count, sizeof *holds.items, hold_order);
    uint32_t last = 0;
    for (uint32_t i = 1; i < holds.count; i++) {
        if (hold_order(&holds.items[last], &holds.items[i]) == 0)
            holds.items[last].count += holds.items[i].count;
        else
            holds.items[++last] = holds.items[i];
    }
    holds.count = last + 1;
    return holds;
}

struct holds members_bound(const struct roles *roles, const struct pods *pods, uint32_t *filled,
                           struct arena *arena)
{
    struct guests guests = guests_of(roles, pods, filled, arena);
    struct holds holds = {0};
    LIST_EACH(guest, &guests)
        *LIST_PUSH(arena, &holds) = guest->hold;
    return merge_holds(holds);
}

struct holds members_where(const struct holds *holds, bool bound, struct arena *arena)
{
    struct holds chosen = {0};
    LIST_EACH(hold, holds)
        if (hold->bound == bound)
            *LIST_PUSH(arena, &chosen) = *hold;
    return chosen;
}

struct holds members_joined(const struct holds *first, const struct holds *second,
                            struct arena *arena)
{
    struct holds both = {first->items, first->count, 0};
    LIST_EACH(hold, second)
        *LIST_PUSH(arena, &both) = *hold;
    return both;
}

uint64_t members_held(const struct holds *holds)
{
    uint64_t members = 0;
    LIST_EACH(hold, holds)
        members += hold->count;
    return members;
}

/* What a seat and a guest must have in common. */
struct likeness {
    bool node;
    bool role;
    bool amounts;
};

static const struct likeness likenesses[] = {
    {.node = true, .role = true},
    {.node = true, .amounts = true},
    {.node = true},
    {.role = true},
    {0},
};

struct seat_plan {
    const struct roles *roles;
    struct seats seats;
    int64_t size; /* of the whole gang */
    int64_t sent; /* the seats that Bindings have taken */
    struct arena *arena;
};

static uint64_t likeness_key(const struct likeness *likeness, const struct hold *hold)
{
    uint64_t key = likeness->node ? hold->node : 0;
    if (likeness->role)
        key = hash_string(hold->role, key);
    return likeness->amounts ? amounts_hash(&hold->each, hash_number(key)) : key;
}

/* Seats at most `most` guests, in the seats that were once bound or in those that never were.
 * Returns how many. */
static uint64_t seat_round(struct seat_plan *seating, struct guests *guests,
                           const struct likeness *likeness, bool once_bound, uint64_t most)
{
    struct map open = {0};
    for (uint32_t i = seating->seats.count; most > 0 && i-- > 0;) {
        struct seat *seat = &seating->seats.items[i];
        if (seat->taken || (seat->hold.vacated != 0) != once_bound)
            continue;
        void **first = map_slot(&open, seating->arena, likeness_key(likeness, &seat->hold));
        seat->next = *first;
        *first = seat;
    }
    uint64_t seated = 0;
    LIST_EACH(guest, guests) {
        if (open.count == 0 || seated == most)
            break;
        if (guest->seat)
            continue;
        void **first = map_slot(&open, seating->arena, likeness_key(likeness, &guest->hold));
        guest->seat = *first;
        if (guest->seat) {
            *first = guest->seat->next;
            guest->seat->taken = true;
            seated++;
        }
    }
    return seated;
}

enum seat_choice {
    ONCE_BOUND_FIRST,
    NEVER_BOUND_FIRST,
    NEVER_BOUND_ONLY,
};

static void seat_guests(struct seat_plan *seating, struct guests *guests, enum seat_choice choice,
                        uint64_t most)
{
    for (size_t round = 0; round < COUNT_OF(likenesses); round++) {
        const struct likeness *likeness = &likenesses[round];
        /* A spare worker must not free what is held for the leader. */
        if (seating->roles->count > 0 && !likeness->role && !likeness->amounts)
            continue;
        most -= seat_round(seating, guests, likeness, choice == ONCE_BOUND_FIRST, most);
        if (choice != NEVER_BOUND_ONLY)
            most -= seat_round(seating, guests, likeness, choice != ONCE_BOUND_FIRST, most);
    }
}

static void add_seats(struct seats *seats, const struct holds *holds, bool held, int64_t time)
{
    LIST_EACH(hold, holds) {
        struct hold member = *hold;
        member.count = 1;
        member.bound = member.lasting = false;
        if (hold->bound)
            member.vacated = time;
        for (uint32_t i = 0; i < hold->count; i++)
            seats->items[seats->count++] = (struct seat){member, .was_held = held && !hold->bound};
    }
}

static struct seat_plan seating_of(const struct group *group, int64_t time, struct arena *arena)
{
    uint64_t seats = members_held(&group->holds) + members_held(&group->vacancies);
    struct seat_plan seating = {
        .roles = &group->request.roles,
        .seats.items = ARENA_NEW(arena, struct seat, seats),
        .arena = arena,
    };
    add_seats(&seating.seats, &group->holds, true, time);
    add_seats(&seating.seats, &group->vacancies, false, time);
    seating.size = seating.roles->count ? roles_members(seating.roles) : seating.seats.count;
    return seating;
}

/* A Binding may be on its way, so its place is no other pod's. Gives the pods that wait without
 * one.
 */
static struct pods hold_for_bindings(struct seat_plan *seating, const struct bindings *bindings,
                                     const struct pods *waiting, struct holds *holds)
{
    if (bindings->count == 0)
        return *waiting;
    struct arena *arena = seating->arena;
    struct guests guests = {0};
    LIST_EACH(binding, bindings)
        *LIST_PUSH(arena, &guests) =
            (struct guest){.hold = {.node = binding->node, .role = binding->role}};
    seat_round(seating, &guests, &(struct likeness){.node = true, .role = true}, false,
               guests.count);
    struct map sent = {0};
    for (uint32_t i = 0; i < guests.count; i++) {
        if (!guests.items[i].seat)
            continue;
        *LIST_PUSH(arena, holds) = guests.items[i].seat->hold;
        *map_slot_string(&sent, arena, bindings->items[i].pod) = &sent;
        seating->sent++;
    }
    struct pods rest = {0};
    LIST_EACH(pod, waiting)
        if (!map_find_string(&sent, pod->name))
            *LIST_PUSH(arena, &rest) = *pod;
    return rest;
}

/* Adds the bound holds, and tells whether a pod is elsewhere than planned. */
static bool seat_live(struct seat_plan *seating, const struct pods *pods, struct holds *holds)
{
    struct map planned_nodes = {0};
    LIST_EACH(seat, &seating->seats)
        *map_slot(&planned_nodes, seating->arena, seat->hold.node) = seat;
    struct guests guests = guests_of(seating->roles, pods, NULL, seating->arena);
    seat_guests(seating, &guests, ONCE_BOUND_FIRST, guests.count);

    bool moved = false;
    LIST_EACH(guest, &guests) {
        const struct seat *seat = guest->seat;
        if (seat) {
            moved |= seat->hold.node != guest->hold.node;
            guest->hold.exclusive |= seat->hold.exclusive;
            if (!guest->names_role)
                guest->hold.role = seat->hold.role;
        } else {
            moved |= !map_find(&planned_nodes, guest->hold.node);
        }
        *LIST_PUSH(seating->arena, holds) = guest->hold;
    }
    return moved;
}

/* A pod may start and finish between two snapshots. It then shows in every later one too, so the
 * seats that it used up are counted from the size of the gang. */
static void vacate_finished(struct seat_plan *seating, const struct attendance *attendance,
                            int64_t time)
{
    int64_t size = number_max(seating->size, seating->seats.count);
    int64_t to_come = number_max(size - attendance->live.count - attendance->finished.count, 0);
    int64_t never_bound = seating->sent;
    LIST_EACH(seat, &seating->seats)
        never_bound += !seat->taken && seat->hold.vacated == 0;

    struct guests guests = guests_of(seating->roles, &attendance->finished, NULL, seating->arena);
    seat_guests(seating, &guests, NEVER_BOUND_ONLY, (uint64_t)number_max(never_bound - to_come, 0));
    LIST_EACH(guest, &guests) {
        if (guest->seat) {
            guest->seat->taken = false;
            guest->seat->hold.vacated = time;
        }
    }
}

/* A workload that is made again may ask for less. One that asks for more must be placed again.
 * A pod that waits does not tell its attachments. */
static struct hold shrunk_to(struct hold hold, const struct hold *pod, struct arena *arena)
{
    if (amounts_equal(&hold.each, &pod->each) || !text_equal(hold.role, pod->role))
        return hold;
    struct amounts least = {0};
    LIST_EACH(amount, &hold.each) {
        int64_t value = resource_is_attachments(amount->name)
                            ? amount->value
                            : number_min(amount->value, amounts_get(&pod->each, amount->name));
        if (value > 0)
            *amounts_slot(&least, arena, amount->name) = value;
    }
    hold.each = least;
    return hold;
}

static void hold_for_waiting(struct seat_plan *seating, const struct attendance *attendance,
                             const struct pods *waiting, struct holds *holds)
{
    struct arena *arena = seating->arena;
    struct guests guests = guests_of(seating->roles, waiting, NULL, arena);
    seat_guests(seating, &guests, NEVER_BOUND_FIRST, guests.count);
    bool settled = attendance->most != UINT64_MAX && !attendance->in_doubt;
    LIST_EACH(guest, &guests)
        if (guest->seat)
            *LIST_PUSH(arena, holds) =
                settled ? shrunk_to(guest->seat->hold, &guest->hold, arena) : guest->seat->hold;
}

static bool is_sole_member(const struct roles *roles, const char *name)
{
    LIST_EACH(role, roles)
        if (role->count == 1 && text_equal(role->name, name))
            return true;
    return false;
}

/* Only the total is known, and it is the workers that are scaled, not their one launcher. */
static void hold_never_bound(struct seat_plan *seating, const struct attendance *attendance,
                             struct holds *holds)
{
    uint64_t most = attendance->in_doubt ? UINT64_MAX : attendance->most;
    for (int round = most == UINT64_MAX; round < 2; round++) {
        LIST_EACH(seat, &seating->seats) {
            if (seat->taken || seat->hold.vacated != 0 || holds->count >= most ||
                (round == 0 && !is_sole_member(seating->roles, seat->hold.role)))
                continue;
            seat->taken = true;
            *LIST_PUSH(seating->arena, holds) = seat->hold;
        }
    }
}

/* Returns the seats that are no longer held. */
static struct holds hold_empty_seats(struct seat_plan *seating, const struct attendance *attendance,
                                     struct holds *holds)
{
    hold_never_bound(seating, attendance, holds);
    struct holds vacancies = {0};
    LIST_EACH(seat, &seating->seats) {
        if (seat->taken)
            continue;
        if (seat->hold.vacated == 0)
            seat->hold.vacated = number_max(attendance->time - attendance->grace, 1);
        bool in_grace = attendance->time - seat->hold.vacated < attendance->grace;
        if ((in_grace && holds->count < attendance->wanted) ||
            (attendance->in_doubt && seat->was_held))
            *LIST_PUSH(seating->arena, holds) = seat->hold;
        else if (holds->count + vacancies.count < seating->size)
            *LIST_PUSH(seating->arena, &vacancies) = seat->hold;
    }
    return vacancies;
}

static bool was_ever_bound(const struct holds *holds)
{
    LIST_EACH(hold, holds)
        if (hold->bound || hold->vacated != 0)
            return true;
    return false;
}

bool members_follow(struct group *group, const struct attendance *attendance, struct arena *arena)
{
    if (attendance->live.count + attendance->finished.count + group->vacancies.count == 0 &&
        !was_ever_bound(&group->holds) && attendance->most == UINT64_MAX)
        return false;

    int64_t time = number_max(attendance->time, 1); /* 0 would mean never vacated */
    struct seat_plan seating = seating_of(group, time, arena);
    uint32_t most = seating.seats.count + attendance->live.count;
    struct holds holds = {ARENA_NEW(arena, struct hold, most), 0, most};
    struct pods waiting =
        hold_for_bindings(&seating, &group->bindings, &attendance->waiting, &holds);
    bool moved = seat_live(&seating, &attendance->live, &holds);
    vacate_finished(&seating, attendance, time);
    hold_for_waiting(&seating, attendance, &waiting, &holds);
    group->vacancies = merge_holds(hold_empty_seats(&seating, attendance, &holds));
    group->holds = merge_holds(holds);
    return moved;
}

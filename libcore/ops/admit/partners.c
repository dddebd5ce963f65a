#include "ops/admit/partners.h"

struct partner_set {
    struct partner_set *merged; /* into which it has gone, or NULL */
    struct requests requests;
    bool answered;
};

static struct partner_set *whole_of(struct partner_set *set)
{
    while (set->merged)
        set = set->merged;
    return set;
}

static struct partner_set *set_named(struct map *sets, struct arena *arena, const char *name)
{
    return whole_of(
        slot_value(map_slot_string(sets, arena, name), arena, sizeof(struct partner_set)));
}

static const char *object_of(const struct request *request, const struct admit_options *options)
{
    return options->mode == ADMIT_CHECK ? request->notes.part_of : NULL;
}

struct partners partners_find(struct session *session, const struct requests *requests,
                              const struct admit_options *options, const bool *answered)
{
    struct arena *arena = session->scratch;
    struct map by_gang = {0};
    struct map by_object = {0};
    bool any = false;
    /* One gang's list is enough to tie the others to it. */
    LIST_EACH(request, requests) {
        any |= request->notes.partners.count > 0 || object_of(request, options);
        LIST_EACH(name, &request->notes.partners) {
            struct partner_set *own = set_named(&by_gang, arena, request->gang);
            struct partner_set *other = set_named(&by_gang, arena, *name);
            if (other != own)
                other->merged = own;
        }
    }
    struct partners partners = {any ? ARENA_NEW(arena, struct partner_set *, requests->count)
                                    : NULL};
    for (uint32_t i = 0; any && i < requests->count; i++) {
        const struct request *request = &requests->items[i];
        struct partner_set *set = request->gang ? map_find_string(&by_gang, request->gang) : NULL;
        if (object_of(request, options))
            set = slot_value(map_slot(&by_object, arena, (uintptr_t)request->notes.part_of), arena,
                             sizeof *set);
        if (!set || (answered && answered[i]))
            continue;
        set = partners.sets[i] = whole_of(set);
        *LIST_PUSH(arena, &set->requests) = *request;
    }
    return partners;
}

bool partners_answer(const struct partners *partners, struct session *session, uint32_t request,
                     const struct admit_options *options)
{
    struct partner_set *set = partners->sets ? partners->sets[request] : NULL;
    if (!set || set->requests.count < 2)
        return false;
    if (!set->answered) {
        struct arena_mark mark = arena_mark(session->scratch);
        (options->instead ? options->instead : admit_together)(session, &set->requests, options);
        arena_rewind(session->scratch, mark);
    }
    set->answered = true;
    return true;
}

struct request partners_awaited(struct session *session, const struct request *request)
{
    struct request waiting = *request;
    LIST_EACH(name, &request->notes.unmet) {
        uint64_t id =
            strlen(*name) <= LIMIT_NAME_BYTES ? ledger_group_id(session->ledger, *name) : 0;
        if (id &&
            ledger_listed_group(session->ledger, id, session->scratch)->status == GROUP_ALLOCATED)
            continue;
        waiting.notes.missing++;
        waiting.notes.warnings.capacity = 0; /* the list is the caller's */
        *LIST_PUSH(session->scratch, &waiting.notes.warnings) = arena_format(
            session->scratch,
            "%s starts only with the gang %.200s, which is neither in the input nor running",
            request->gang, *name);
    }
    return waiting;
}

/* Finding the cores and GPUs of a scheduler's running jobs, on nodes whose units have ids.
 *
 * The scheduler is right, so no job is refused: one whose units another group holds gets others
 * of that node, or as many as there are. A job that comes with only a count of cores has them dealt
 * out evenly. Nothing tells which of those has a GPU, so the last to end on a node takes them all.
 */
#include "ops/reconcile/adopt.h"
#include "ops/reconcile/grants.h"

#include <inttypes.h>

struct job_list {
    LIST_OF(struct seen_record *);
};

struct dealing {
    struct adoption *adoption;
    struct job_list jobs;
    struct map last_ends; /* by node id, among the jobs with no ids */
    uint32_t uneven;      /* jobs whose share of each node is a guess */
    uint32_t gpu_nodes;   /* on which GPUs are held on a guess */
};

bool units_is_job(const struct adoption *adoption, const struct seen_record *record)
{
    return record->state == RECORD_RUNNING && record->from_scheduler &&
           record->shares.items[0].ranked && adoption->application->nodes.can.has_units;
}

static const struct node *node_of(const struct adoption *adoption, const struct hold *hold)
{
    return &nodes_by_id(&adoption->application->nodes, hold->node)->node;
}

static int64_t count_units(const struct layout *layout, const struct bits *bits, const char *type)
{
    int64_t count = 0;
    LIST_EACH(run, &layout->runs) {
        uint32_t end = (uint32_t)number_min(run->first_bit + run->count, bits->count * INT64_C(64));
        if (text_equal(run->type, type) && run->first_bit < end)
            count += bitmap_count_range(bits->items, run->first_bit, end);
    }
    return count;
}

static uint64_t outline_of_group(const struct adoption *adoption, const struct group *group,
                                 int64_t end)
{
    int64_t cores = 0;
    uint64_t ranks = 0;
    LIST_EACH(hold, &group->holds) {
        const struct node *node = node_of(adoption, hold);
        if (hold->count == 0 || !node->layout)
            continue;
        cores += count_units(node->layout, &hold->granted, TYPE_CORE);
        ranks = outline_with_rank(ranks, node->rank);
    }
    return outline_of(end, cores) + ranks;
}

void units_note_group(struct adoption *adoption, const struct group *group)
{
    struct arena *arena = adoption->application->arena;
    if (group->status != GROUP_ALLOCATED || !group->adopted ||
        map_find_string(&adoption->application->coverage->listed, group->name))
        return;
    struct strings *alike = slot_value(
        map_slot(&adoption->outlines, arena, outline_of_group(adoption, group, group->end)), arena,
        sizeof *alike);
    *LIST_PUSH(arena, alike) = arena_string(arena, group->name);
}

/* One job may come twice, once with its name and once without. */
static void join_accounts(struct adoption *adoption, struct seen_record *job)
{
    struct strings *alike = map_find(&adoption->outlines, outline_of_record(job));
    if (!alike || alike->count == 0 || adoption_group(adoption, job->request.group))
        return;
    const char *name = alike->items[alike->count - 1];
    bool is_unnamed = text_starts(job->request.group, UNNAMED_JOB);
    if (is_unnamed == text_starts(name, UNNAMED_JOB))
        return;
    alike->count--;
    if (is_unnamed) {
        job->request.group = name;
        return;
    }
    const struct group *unnamed = adoption_group(adoption, name);
    adoption_mark_group(adoption, unnamed, false);
    life_remove(adoption->application->session, unnamed);
}

/* Takes up to `most` free units of a type, and only those of `ids` unless that is NULL. */
static int64_t take_units(struct adoption *adoption, struct hold *hold, const char *type,
                          const struct idset *ids, int64_t most)
{
    const struct node *node = node_of(adoption, hold);
    struct bits *taken = adoption_taken(adoption, node);
    int64_t count = 0;
    LIST_EACH(run, &node->layout->runs) {
        for (uint32_t i = 0; i < run->count && count < most && text_equal(run->type, type); i++) {
            uint32_t bit = run->first_bit + i;
            if (bitmap_test(taken->items, bit) || (ids && !idset_has(ids, run->first_id + i)))
                continue;
            bitmap_set(taken->items, bit);
            bitmap_set(hold->taken.items, bit);
            count++;
        }
    }
    return count;
}

/* Gives how many of its units it could not get. */
static int64_t take_named(struct adoption *adoption, struct hold *hold,
                          const struct seen_share *share)
{
    int64_t lacking = 0;
    LIST_EACH(units, &share->units) {
        int64_t wanted = (int64_t)idset_size(&units->ids);
        wanted -= take_units(adoption, hold, units->type, &units->ids, wanted);
        lacking += wanted - take_units(adoption, hold, units->type, NULL, wanted);
    }
    return lacking;
}

static int64_t deal_cores(struct adoption *adoption, struct holds *holds, int64_t cores)
{
    for (int64_t open = holds->count; cores > 0 && open > 0;) {
        int64_t each = number_max(cores / open, 1);
        open = 0;
        LIST_EACH(hold, holds) {
            int64_t got = take_units(adoption, hold, TYPE_CORE, NULL, number_min(each, cores));
            cores -= got;
            open += got == each;
        }
    }
    return cores;
}

/* Whether its group runs on the same nodes with as many cores, all of which are still free. */
static bool may_stay(struct adoption *adoption, const struct seen_record *job,
                     const struct group *old)
{
    if (!old || old->status != GROUP_ALLOCATED ||
        outline_of_group(adoption, old, job->end) != outline_of_record(job))
        return false;
    LIST_EACH(hold, &old->holds) {
        const struct bits *taken = adoption_taken(adoption, node_of(adoption, hold));
        if (bitmap_overlaps(taken->items, hold->granted.items,
                            (uint32_t)number_min(taken->count, hold->granted.count)))
            return false;
    }
    return true;
}

static struct hold *add_hold(struct adoption *adoption, struct holds *holds,
                             const struct node *node)
{
    struct hold *hold = LIST_PUSH(adoption->scratch, holds);
    *hold = (struct hold){
        .node = node->id,
        .role = ONLY_ROLE,
        .count = 1,
        .taken = layout_no_bits(node->layout, adoption->scratch),
        .granted = layout_no_bits(node->layout, adoption->scratch),
    };
    return hold;
}

static struct holds holds_as_before(struct adoption *adoption, const struct group *old)
{
    struct holds holds = {0};
    LIST_EACH(before, &old->holds) {
        if (before->count == 0)
            continue;
        struct hold *hold = add_hold(adoption, &holds, node_of(adoption, before));
        hold->role = before->role;
        hold->count = before->count;
        bitmap_add(hold->taken.items, before->granted.items,
                   (uint32_t)number_min(hold->taken.count, before->granted.count));
        adoption_mark_hold(adoption, hold, true);
    }
    return holds;
}

static struct holds holds_afresh(struct adoption *adoption, const struct seen_record *job)
{
    struct holds holds = {0};
    int64_t lacking = 0;
    uint32_t unknown = 0;
    LIST_EACH(share, &job->shares) {
        const struct node *node = share->count > 0 ? adoption_node(adoption, share) : NULL;
        if (node && node->layout)
            lacking += take_named(adoption, add_hold(adoption, &holds, node), share);
        else
            unknown += share->count > 0;
    }
    lacking += deal_cores(adoption, &holds, job->cores - job->cores * unknown / job->shares.count);
    if (unknown > 0)
        report_warning(adoption->application->session,
                       "%s: group %s: the cluster lacks %" PRIu32 " of its nodes", job->origin,
                       job->request.group, unknown);
    if (lacking > 0)
        report_warning(adoption->application->session,
                       "%s: group %s: %" PRId64 " of its cores and GPUs are not free, and are not "
                       "held; rm-reconcile purges the groups that have ended",
                       job->origin, job->request.group, lacking);
    return holds;
}

static void guess_the_rest(struct dealing *dealing, const struct seen_record *job,
                           struct holds *holds)
{
    bool is_whole = true;
    LIST_EACH(hold, holds) {
        const struct node *node = node_of(dealing->adoption, hold);
        const int64_t *last_end = map_find(&dealing->last_ends, hold->node);
        bool has_node = count_units(node->layout, &hold->taken, TYPE_CORE) * MILLICORES ==
                        amounts_get(&node->capacity, RESOURCE_CPU);
        if (last_end && *last_end == job->end &&
            take_units(dealing->adoption, hold, TYPE_GPU, NULL, INT64_MAX) > 0)
            dealing->gpu_nodes += !has_node;
        is_whole &= has_node;
    }
    dealing->uneven += !is_whole && holds->count > 1 && job->cores > holds->count;
}

/* In the order in which they choose their units. */
enum certainty { BY_IDS, AS_BEFORE, ON_ONE_NODE, ON_SEVERAL, CERTAINTIES };

static bool adopt_job(struct dealing *dealing, struct seen_record **place, enum certainty turn)
{
    struct adoption *adoption = dealing->adoption;
    const struct seen_record *job = *place;
    if (!job || (turn == BY_IDS && job->cores > 0) ||
        (turn == ON_ONE_NODE && job->shares.count > 1))
        return true;
    const struct group *old = adoption_group(adoption, job->request.group);
    if (turn == AS_BEFORE && !may_stay(adoption, job, old))
        return true;
    *place = NULL;
    struct holds holds =
        turn == AS_BEFORE ? holds_as_before(adoption, old) : holds_afresh(adoption, job);
    LIST_EACH(hold, &holds)
        bitmap_add(hold->granted.items, hold->taken.items, hold->taken.count);
    if (turn != BY_IDS)
        guess_the_rest(dealing, job, &holds);
    if (holds.count == 0) {
        if (old && old->status == GROUP_ALLOCATED)
            life_remove(adoption->application->session, old);
        return true;
    }
    adoption->record = job;
    return adoption_enter(adoption, old, holds);
}

static void note_ends(struct dealing *dealing, struct seen_record *job)
{
    LIST_EACH(share, &job->shares) {
        const struct node *node = adoption_node(dealing->adoption, share);
        if (!node)
            continue;
        void **last =
            map_slot(&dealing->last_ends, dealing->adoption->application->arena, node->id);
        if (!*last || *(int64_t *)*last < job->end)
            *last = &job->end;
    }
}

/* Of two records with one name, the later counts. Their groups let go of their units. */
static void gather_jobs(struct dealing *dealing)
{
    struct adoption *adoption = dealing->adoption;
    struct arena *arena = adoption->application->arena;
    struct map by_name = {0};
    LIST_EACH(record, &adoption->application->coverage->snapshot->records) {
        if (!units_is_job(adoption, record))
            continue;
        void **known = map_slot_string(&by_name, arena, record->request.group);
        if (!*known)
            *LIST_PUSH(arena, &dealing->jobs) = *known = ARENA_NEW(arena, struct seen_record, 1);
        *(struct seen_record *)*known = *record;
    }
    LIST_EACH(job, &dealing->jobs) {
        struct arena_mark mark = arena_mark(adoption->scratch);
        join_accounts(adoption, *job);
        adoption_mark_group(adoption, adoption_group(adoption, (*job)->request.group), false);
        if ((*job)->cores > 0)
            note_ends(dealing, *job);
        arena_rewind(adoption->scratch, mark);
    }
}

bool units_adopt_jobs(struct adoption *adoption)
{
    struct dealing dealing = {.adoption = adoption};
    gather_jobs(&dealing);
    for (enum certainty turn = BY_IDS; turn < CERTAINTIES; turn++) {
        LIST_EACH(job, &dealing.jobs) {
            struct arena_mark mark = arena_mark(adoption->scratch);
            if (!adopt_job(&dealing, job, turn))
                return false;
            arena_rewind(adoption->scratch, mark);
        }
    }
    if (dealing.uneven > 0)
        report_warning(adoption->application->session,
                       "%" PRIu32 " of the jobs do not tell their share of each node, so it is "
                       "taken to be even; give each job's R too",
                       dealing.uneven);
    if (dealing.gpu_nodes > 0)
        report_warning(adoption->application->session,
                       "on %" PRIu32 " of the nodes, jobs do not tell their GPUs, so all are held; "
                       "give each job's R too",
                       dealing.gpu_nodes);
    return true;
}

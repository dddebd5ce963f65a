/* The answer to an update that sticks. A cure is named only once it has been played to its end. */
#include "ops/admit/rollout/course.h"

#include <inttypes.h>

/* The field that an update sticks by, and in what words. */
struct setting {
    const char *key;
    const char *text;
    const char *cure; /* NULL if none is known */
};

struct inquiry {
    const struct rollout *rollout;
    struct admission *admission;
    struct arena *arena;
    int64_t replicas;
    enum plane plane; /* on which cures are tried: one where the new pods fit without the old */
};

static bool ends_under(const struct inquiry *inquiry, struct update update)
{
    struct course course;
    return course_play(&course, inquiry->rollout, inquiry->admission->group,
                       inquiry->admission->session, update, inquiry->plane);
}

static bool ends_with_unavailable(const struct inquiry *inquiry, int64_t pods)
{
    struct update update = inquiry->rollout->update;
    update.unavailable = (struct allowance){(uint32_t)pods, false};
    return ends_under(inquiry, update);
}

/* By doubling and then halving. 0 if no number will do. */
static int64_t least_unavailable(const struct inquiry *inquiry, int64_t too_few)
{
    int64_t enough = too_few + 1;
    for (; !ends_with_unavailable(inquiry, enough);
         enough = number_min(2 * enough, inquiry->replicas)) {
        if (enough >= inquiry->replicas)
            return 0;
        too_few = enough;
    }
    while (too_few + 1 < enough) {
        int64_t middle = too_few + (enough - too_few) / 2;
        *(ends_with_unavailable(inquiry, middle) ? &enough : &too_few) = middle;
    }
    return enough;
}

/* Recreate, and a DaemonSet's update with no surge, are what the admission has tried already. */
static struct setting setting_of_replicas(const struct inquiry *inquiry)
{
    struct update update = inquiry->rollout->update;
    if (update.paused) {
        update.paused = false;
        bool cured = update.strategy == STRATEGY_RECREATE || ends_under(inquiry, update);
        return (struct setting){"paused", "paused: true", cured ? "paused: false" : NULL};
    }
    struct pace pace = pace_of(&update, inquiry->replicas);
    int64_t enough = least_unavailable(inquiry, pace.unavailable);
    return (struct setting){
        pace.unavailable == 0 ? "maxSurge" : "maxUnavailable",
        arena_format(inquiry->arena, "maxSurge %" PRId64 " and maxUnavailable %" PRId64, pace.surge,
                     pace.unavailable),
        enough ? arena_format(inquiry->arena, "maxUnavailable: %" PRId64, enough)
               : "the strategy Recreate",
    };
}

static struct setting setting_of_ordinals(const struct inquiry *inquiry)
{
    struct update update = inquiry->rollout->update;
    struct setting setting = {"updateStrategy", "RollingUpdate", "deleting all its pods at once"};
    if (update.strategy == STRATEGY_ON_DELETE) {
        setting.text = "OnDelete";
        update.strategy = STRATEGY_ROLLING;
        if (ends_under(inquiry, update))
            setting.cure = "the strategy RollingUpdate";
    } else if (update.partition > 0) {
        setting = (struct setting){
            "partition", arena_format(inquiry->arena, "partition %" PRIu32, update.partition),
            NULL};
        update.partition = 0;
        setting.cure = ends_under(inquiry, update) ? "partition: 0" : NULL;
    }
    return setting;
}

static struct setting setting_of_nodes(const struct inquiry *inquiry)
{
    const struct update *update = &inquiry->rollout->update;
    if (update->strategy == STRATEGY_ON_DELETE)
        return (struct setting){"updateStrategy", "OnDelete", "the strategy RollingUpdate"};
    return (struct setting){"maxSurge",
                            arena_format(inquiry->arena, "maxSurge %" PRIu32 "%s",
                                         update->surge.value, update->surge.percent ? "%" : ""),
                            "maxSurge: 0 with maxUnavailable: 1"};
}

static struct refusal describe(const struct inquiry *inquiry, const struct course *course)
{
    static struct setting (*const settings[])(const struct inquiry *) = {
        [IDENTITY_NONE] = setting_of_replicas,
        [IDENTITY_ORDINAL] = setting_of_ordinals,
        [IDENTITY_NODE] = setting_of_nodes,
    };
    struct arena *arena = inquiry->arena;
    if (course->update.unchanged)
        return (struct refusal){arena_format(arena, "beside the %" PRIu32 " that run, %s",
                                             course->old_left + course->updated,
                                             course->cause.message),
                                course->cause.reasons};
    struct setting setting = settings[course->update.identity](inquiry);
    const char *message = arena_format(
        arena, "under %s the rollout sticks%s%s with %" PRIu32 " new and %" PRIu32 " old pods: %s",
        setting.text, course->stuck_at ? " at " : "", text_or(course->stuck_at, ""),
        course->updated, course->old_left, course->cause.message);
    if (setting.cure)
        message = arena_format(arena, "%s; %s would let it finish%s", message, setting.cure,
                               inquiry->plane == PLANE_IDLE ? " once there is room" : "");
    struct refusal refusal = {message, course->cause.reasons};
    refusal.reasons.capacity = 0;
    *LIST_PUSH(arena, &refusal.reasons) =
        (struct reason){.code = REASON_ROLLOUT, .key = setting.key};
    return refusal;
}

static void blame_waiting_pod(struct admission *admission)
{
    admission_refuse(
        admission, STATUS_BUSY,
        (struct reason){.code = REASON_ROLLOUT, .key = "podManagementPolicy"},
        "under OrderedReady the rollout does not begin while a pod of the old template "
        "waits for a node; deleting that pod after the update lets it go on");
}

void rollout_explain(const struct rollout *rollout, struct admission *admission)
{
    struct session *session = admission->session;
    struct answer *answer = &admission->answer;
    bool fits_alone = answer->status == STATUS_FITS;
    answer->start = TIME_NONE;
    if (rollout->blocked) {
        if (fits_alone)
            blame_waiting_pod(admission);
        return;
    }
    if (!fits_alone && answer->status != STATUS_BUSY)
        return;
    if (fits_alone && rollout->course.misses.count)
        answer->explain = rollout->course.misses;
    struct inquiry inquiry = {rollout, admission, session->scratch,
                              roles_members(&admission->group->request.roles),
                              fits_alone ? PLANE_NOW : PLANE_IDLE};
    struct course idle;
    if (!course_play(&idle, rollout, admission->group, session, rollout->update, PLANE_IDLE) &&
        idle.verdict != VERDICT_UNDECIDED) {
        answer->status = STATUS_UNSATISFIABLE;
        answer->refusal = describe(&inquiry, &idle);
    } else if (fits_alone) {
        answer->status =
            rollout->course.verdict == VERDICT_UNDECIDED ? STATUS_UNDECIDED : STATUS_BUSY;
        answer->refusal = describe(&inquiry, &rollout->course);
    }
}

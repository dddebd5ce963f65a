/* The pods of the nodes that --without takes away. */
#include "ops/admit/moves/moves.h"

#include <inttypes.h>

struct relocation recovery_play(struct whatif *whatif)
{
    struct session *session = whatif->session;
    struct index *index = ledger_index(session->ledger);
    struct mover mover = mover_open(session);
    struct evacuees evacuees = {0};
    struct pods gone = {0};
    BITMAP_EACH(position, session->without, index_survey(index)->nodes) {
        struct pods pods = ledger_pods_on(session->ledger, index_site(index, position)->id,
                                          INT64_MAX, session->scratch);
        LIST_EACH(pod, &pods) {
            if (!pod_needs_no_move(pod) && pod_is_made_again(pod))
                evacuees_add_pod(&mover, &evacuees, pod);
            *LIST_PUSH(session->scratch, &gone) = *pod;
        }
    }
    LIST_EACH(pod, &gone)
        whatif_lift_pod(whatif, pod);
    LIST_EACH(evacuee, &evacuees)
        evacuee->is_counted = false;
    struct whatif trial = whatif_begin(session);
    nominees_stand(&trial);
    struct relocation recovery = relocate(&trial, &evacuees, &(struct relocation_terms){0});
    whatif_undo(&trial);
    moves_record(whatif, &recovery.moves);
    return recovery;
}

void recovery_withhold(const struct relocation *recovery, struct answer *answer,
                       struct arena *arena)
{
    if (!recovery || recovery->stranded.count == 0 || answer->status == STATUS_INVALID)
        return;
    const struct stranded_pods *stranded = &recovery->stranded;
    const char *first = stranded->items[0].pod;
    answer->stranded = *stranded;
    answer->start = TIME_NONE;
    if (answer->status != STATUS_FITS && answer->status != STATUS_UNDECIDED)
        return;
    const char *others = stranded->count > 1
                             ? arena_format(arena, " and %" PRIu32 " more", stranded->count - 1)
                             : "";
    answer->status = recovery->fit == FIT_NO ? STATUS_BUSY : STATUS_UNDECIDED;
    answer->group = NULL;
    answer->refusal = refusal_of(
        arena, (struct reason){.code = REASON_STRANDED, .key = first, .count = stranded->count},
        arena_format(arena, "%s%s of the lost nodes %s", first, others,
                     recovery->fit == FIT_NO ? "cannot be placed again"
                                             : "found no node within the search's bound"));
}

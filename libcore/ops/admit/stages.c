#include "ops/admit/stages.h"

#include "ops/admit/assume.h"
#include "ops/admit/existing.h"

static struct answer check_stage(struct session *session, const struct request *whole,
                                 struct request stage, const struct admit_options *options)
{
    struct admit_terms terms = options->terms;
    struct check_options check = {.additional =
                                      options->mode == ADMIT_CHECK && options->check.additional};
    terms.assumes_all = true;
    terms.placement = NULL;
    /* Flags may have changed these since the input was read. */
    stage.group = whole->group;
    stage.user = whole->user;
    stage.queue = whole->queue;
    stage.parent = whole->parent;
    stage.priority = whole->priority;
    stage.duration = whole->duration;
    stage.duration_from = whole->duration_from;
    stage.startup = whole->startup;
    stage.unchecked = whole->unchecked;
    stage.notes.warnings = whole->notes.warnings;
    return admit_check(session, &stage, terms, &check);
}

/* A retry is answered by the group that it already has. */
static bool has_group(struct session *session, const struct request *request,
                      const struct admit_options *options)
{
    struct request copy = *request;
    return options->mode == ADMIT_SUBMIT && !options->submit.replace &&
           existing_group(session, &copy, false);
}

bool stages_refuse(struct session *session, const struct request *request,
                   const struct admit_options *options, struct answer *answer)
{
    if (request->notes.error || has_group(session, request, options))
        return false;
    bool waits = false;
    LIST_EACH(stage, request->notes.stages) {
        struct answer own = check_stage(session, request, *stage, options);
        if (own.status == STATUS_FITS || (waits && own.status == STATUS_BUSY))
            continue;
        *answer = own;
        answer->request = arena_copy(session->scratch, request, sizeof *request);
        if (own.status != STATUS_BUSY)
            return true;
        waits = true;
    }
    /* What may wait for its largest stage may wait for the others too. */
    if (!waits || options->submit.enqueue || options->submit.reserve)
        return false;
    struct answer largest = check_stage(session, request, *request, options);
    if (largest.status != STATUS_FITS && largest.status != STATUS_BUSY)
        *answer = largest;
    else if (options->check.eventually)
        assume_withholds(session, &options->terms, answer);
    return true;
}

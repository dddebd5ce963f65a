#include "cli/output.h"

#include "cli/console.h"
#include "cli/record.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static bool side_open(struct side_file *file, struct error *error)
{
    if (!file->path)
        return true;
    file->descriptor = open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return file->descriptor >= 0 || fail_system(error, "%s: %s", file->path, strerror(errno));
}

bool bindings_open(struct binding_output *output, struct error *error)
{
    if (text_equal(output->claims.path, "-") || text_equal(output->events.path, "-"))
        return fail_input(error, "--claims and --events each need a file: stdout is for Bindings");
    if (output->claims.path && text_equal(output->claims.path, output->events.path))
        return fail_input(error, "--claims and --events name the same file");
    const char *allocations = output->allocations.path;
    if (allocations &&
        (text_equal(allocations, "-") || text_equal(allocations, output->claims.path) ||
         text_equal(allocations, output->events.path)))
        return fail_input(error, "--allocations needs a file of its own");
    return side_open(&output->claims, error) && side_open(&output->allocations, error) &&
           side_open(&output->events, error);
}

static void tell_owner(struct output *output, const struct member *member, const char *message,
                       const struct pod_answer *pod)
{
    struct binding_output *binding = &output->binding;
    struct kube_event event = {binding->scheduler, message, !pod || !pod->node,
                               output->command->now, pod && pod->waits_for_devices};
    if (binding->events.path && !member->node)
        kube_write_event(&binding->events.lines, member, &event, &output->scratch);
}

/* A gang that has its minimum is a yes, though some of its pods may have to wait. */
static void take_yes(struct output *output, const struct answer *answer)
{
    const struct members *members = &answer->request->notes.members;
    uint32_t roomless = 0;
    const char *other = NULL;
    for (uint32_t i = 0; answer->pods && i < members->count; i++) {
        const struct member *member = &members->items[i];
        const struct pod_answer *pod = &answer->pods[i];
        if (pod->node && !pod->waits)
            kube_write_binding(&output->records, member, pod->node);
        if (!pod->waits)
            continue;
        tell_owner(output, member, pod->waits, pod);
        if (pod->reserves)
            kube_reserve_devices(&output->binding.reservations, member, pod->node, &pod->devices,
                                 &output->scratch);
        if (!pod->node && !member->obstacle)
            roomless++;
        else if (!other)
            other = arena_format(&output->scratch, "pod %s: %s", member->name, pod->waits);
    }
    if (roomless)
        console_note(&output->notes,
                     arena_format(&output->scratch,
                                  "warning: %s: no room for %" PRIu32 " of its pods", answer->name,
                                  roomless));
    if (other)
        console_note(&output->notes,
                     arena_format(&output->scratch, "warning: %s: %s", answer->name, other));
    LIST_EACH(choice, &answer->choices)
        kube_write_choice(&output->binding.claims.lines, choice);
}

static void take_no(struct output *output, const struct answer *answer)
{
    const struct request_notes *notes = &answer->request->notes;
    bool invalid = answer->status == STATUS_INVALID;
    const char *name = text_or(answer->name, text_or(notes->origin, "request"));
    const char *message = arena_format(
        &output->scratch, "%s: %s: %s", name, status_name(answer->status),
        invalid ? answer_error(answer) : text_or(answer->refusal.message, "not bound"));
    if (!invalid)
        console_note(&output->notes, message);
    LIST_EACH(member, &notes->members)
        tell_owner(output, member, text_or(member->obstacle, message), NULL);
}

void bindings_take_answer(struct output *output, const struct answer *answer, bool yes)
{
    (yes ? take_yes : take_no)(output, answer);
    arena_reset(&output->scratch);
}

void bindings_discard(struct binding_output *output)
{
    output->claims.lines.size = 0;
    output->allocations.lines.size = 0;
    output->events.lines.size = 0;
    json_decref(output->reservations);
    output->reservations = NULL;
}

static bool side_flush(struct side_file *file, struct error *error)
{
    return console_write_to(file->descriptor, buffer_slice(&file->lines)) ||
           fail_system(error, "%s: %s", file->path, strerror(errno));
}

bool bindings_flush(struct binding_output *output, struct error *error)
{
    kube_write_reservations(output->reservations, &output->allocations.lines,
                            &output->claims.lines);
    return side_flush(&output->allocations, error) && side_flush(&output->claims, error) &&
           side_flush(&output->events, error);
}

/* The standard streams are always open, so no file has one of their numbers. */
static void side_close(struct side_file *file)
{
    if (file->descriptor > STDERR_FILENO)
        close(file->descriptor);
    buffer_free(&file->lines);
}

void bindings_close(struct binding_output *output)
{
    side_close(&output->claims);
    side_close(&output->allocations);
    side_close(&output->events);
    json_decref(output->reservations);
}

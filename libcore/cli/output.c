/* The receiver of an operation's report: it renders into memory, and writes after the commit. */
#include "cli/output.h"

#include "cli/console.h"
#include "cli/plans.h"
#include "cli/record.h"

#include <errno.h>

struct buffer *output_begin(struct output *output)
{
    buffer_byte(&output->records, '{');
    return &output->records;
}

void output_end(struct output *output)
{
    buffer_append(&output->records, "}\n", 2);
    arena_reset(&output->scratch);
}

void output_judge(struct output *output, enum exit_verdict verdict)
{
    output->judged = true;
    if (verdict > output->verdict)
        output->verdict = verdict;
}

static void take_warning(void *context, const char *text)
{
    struct output *output = context;
    console_note(&output->notes, arena_format(&output->scratch, "warning: %s", text));
    arena_reset(&output->scratch);
}

void output_judge_answer(struct output *output, const struct answer *answer,
                         enum exit_verdict verdict)
{
    output_judge(output, verdict);
    LIST_EACH(warning, &answer->request->notes.warnings)
        take_warning(output, *warning);
    if (verdict == EXIT_INVALID)
        console_note(&output->notes, answer_error(answer));
}

static void take_answer(void *context, struct ledger *ledger, const struct answer *answer)
{
    struct output *output = context;
    enum exit_verdict verdict = status_verdict(answer->status, output->eventually);
    output_judge_answer(output, answer, verdict);
    if (output->format != FORMAT_BINDINGS) {
        record_answer(output_begin(output), ledger, answer, output->command->now, &output->scratch);
        output_end(output);
    } else {
        bindings_take_answer(output, answer, verdict == EXIT_YES);
    }
}

static void take_event(void *context, const struct event *event)
{
    struct output *output = context;
    if (text_equal(event->name, "deadlock"))
        output_judge(output, EXIT_NO);
    /* kubectl reads that stream, and wants Bindings alone. */
    if (output->format == FORMAT_BINDINGS)
        return;
    record_event(output_begin(output), event);
    output_end(output);
}

static void discard(void *context)
{
    struct output *output = context;
    output->records.size = 0;
    output->notes.size = 0;
    bindings_discard(&output->binding);
    output->verdict = EXIT_YES;
}

static bool write_out(struct output *output, const struct buffer *bytes, struct error *error)
{
    if (console_write(buffer_slice(bytes), error))
        return true;
    output->reader_left = errno == EPIPE;
    return false;
}

static bool is_one_document(const struct output *output)
{
    return output->format == FORMAT_JUNIT || output->format == FORMAT_MARKDOWN;
}

static bool write_records(struct output *output, struct error *error)
{
    if (is_one_document(output)) {
        buffer_append(&output->kept, output->records.data, output->records.size);
        return true;
    }
    if (output->format != FORMAT_TABLE)
        return write_out(output, &output->records, error);
    struct buffer table = {0};
    table_render(&table, buffer_slice(&output->records), output->tables);
    bool written = write_out(output, &table, error);
    buffer_free(&table);
    return written;
}

bool output_flush(struct output *output, struct error *error)
{
    bool written = output->records.size == 0 || write_records(output, error);
    written = written && bindings_flush(&output->binding, error);
    console_write_notes(buffer_slice(&output->notes));
    if (output->verdict > output->flushed)
        output->flushed = output->verdict;
    discard(output);
    return written;
}

void output_abandon(struct output *output, const struct error *failure)
{
    discard(output);
    output->failed = true;
    if (!is_one_document(output))
        return;
    struct buffer *out = output_begin(output);
    jsonout_string(out, "status", status_name(STATUS_INVALID));
    record_diagnostic(out, "error", failure->text);
    output_end(output);
}

static const char *verdict_in_words(const struct output *output)
{
    static const char *const words[] = {
        [EXIT_YES] = "yes",
        [EXIT_NO] = "no",
        [EXIT_INVALID] = "invalid input",
        [EXIT_UNDECIDED] = "undecided",
    };
    if (output->failed)
        return "failed";
    return output->judged ? words[output->flushed] : NULL;
}

bool output_finish(struct output *output, struct error *error)
{
    if (!output_flush(output, error))
        return false;
    if (!is_one_document(output))
        return true;
    struct slice kept = buffer_slice(&output->kept);
    if (output->format == FORMAT_JUNIT)
        junit_render(&output->records, kept, output->eventually);
    else
        markdown_render(&output->records, kept, output->tables, verdict_in_words(output));
    return write_out(output, &output->records, error);
}

void output_free(struct output *output)
{
    buffer_free(&output->records);
    buffer_free(&output->notes);
    buffer_free(&output->kept);
    bindings_close(&output->binding);
    arena_free(&output->scratch);
}

static bool take_flush(void *context, struct error *error)
{
    return output_flush(context, error);
}

struct report output_report(struct output *output)
{
    return (struct report){
        .answer = take_answer,
        .plan = plans_take,
        .event = take_event,
        .warning = take_warning,
        .discard = discard,
        .flush = take_flush,
        .context = output,
    };
}

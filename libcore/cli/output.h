/* Standard output, and the verdict that becomes the exit code.
 *
 * Records gather in memory as JSON lines, whatever the format: a table or a JUnit report is made
 * from those lines, so every format tells the same facts. Nothing is written, and no verdict
 * counts, before output_flush().
 */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/bindings.h"
#include "cli/status.h"
#include "cli/table.h"

enum format {
    FORMAT_JSON,
    FORMAT_TABLE,
    FORMAT_JUNIT,
    FORMAT_BINDINGS,
    FORMAT_MARKDOWN,
    FORMAT_PROMETHEUS,
};

struct output {
    enum format format;
    const struct table_form *const *tables;
    const struct command *command;
    const char *verb; /* of rm-plan */
    bool eventually;  /* busy and deadlock are a yes */

    struct buffer records;     /* append whole lines; JSON, Bindings and metrics pass as they are */
    struct buffer notes;       /* for stderr */
    enum exit_verdict verdict; /* of the above */
    struct binding_output binding;
    struct arena scratch;

    enum exit_verdict flushed;
    bool judged; /* the command has given a verdict, as a listing does not */
    bool failed;
    struct buffer kept; /* records of a format that is one document */
    bool reader_left;   /* a write met a closed pipe */
};

/* Sends answers, events and warnings to `output`. */
struct report output_report(struct output *output);

/* Begins a record in `records`, to be filled with jsonout and cli/record.h, and ends it. */
struct buffer *output_begin(struct output *output);
void output_end(struct output *output);
void output_judge(struct output *output, enum exit_verdict verdict);
/* The same, and the answer's warnings and its error go to stderr. */
void output_judge_answer(struct output *output, const struct answer *answer,
                         enum exit_verdict verdict);

bool output_flush(struct output *output, struct error *error);
/* Discards, and notes the failure in a format that is one document, lest it pass for a success. */
void output_abandon(struct output *output, const struct error *failure);
/* Flushes, and writes a format that is one document. */
bool output_finish(struct output *output, struct error *error);
void output_free(struct output *output);

#endif

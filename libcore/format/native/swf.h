/* Traces in the Standard Workload Format: one job a line, in 18 numeric fields. */
#ifndef FORMAT_NATIVE_SWF_H
#define FORMAT_NATIVE_SWF_H

#include "base/buffer.h"
#include "model/request.h"

/* Whether a file that starts with these bytes is a trace: a `;` comment, or a row of numbers. */
bool swf_knows(struct slice start);

enum swf_line {
    SWF_NOTHING,    /* a comment, a blank line, or one part of a job that another line sums up */
    SWF_JOB,        /* a faulty line is a job with `notes.error` */
    SWF_INCOMPLETE, /* a job whose size or run time the trace does not know */
};

/* Reads one line into a zeroed request in `arena`. */
enum swf_line swf_read_line(struct slice line, const char *file, long number, struct arena *arena,
                            struct request *request);

#endif

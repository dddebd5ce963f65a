/* libyaml's events over a stream, without the logs of a dump, helm's own lines, or the byte order
 * marks of files that were joined. */
#ifndef INPUT_YAML_EVENTS_H
#define INPUT_YAML_EVENTS_H

#include "input/reading.h"
#include "input/stream.h"

#include <yaml.h>

struct events {
    struct input_file *file;
    struct stream *stream;
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    long first_line;
    size_t bytes;      /* read since the caller last set this to 0; bounded as one object */
    size_t directives; /* lines among them that start with % */
    bool mid_line;
    bool odd_space;     /* a no-break space has come after a colon, as in text from a web page */
    const char *owed;   /* what is still to be fed in the place of a log */
    long owed_newlines; /* which keep the lines after it in step */
    bool failed;        /* outside libyaml, and the error is set */
};

/* Starts at the stream's `at`. `events` must not move until events_end(). */
void events_begin(struct events *events, struct input_file *file, struct stream *stream);
bool events_next(struct events *events);
long events_line(const struct events *events);
/* The end of a message about text that looks right and is not, if there is any such. */
const char *events_hint(const struct events *events, const char *otherwise);
void events_end(struct events *events);

#endif

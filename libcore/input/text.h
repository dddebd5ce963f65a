/* UTF-8 text to documents: tells JSON from YAML, and both from what was piped in by mistake. */
#ifndef INPUT_TEXT_H
#define INPUT_TEXT_H

#include "input/reading.h"
#include "input/stream.h"

bool text_read(struct input_file *file, struct stream *stream);

#endif

/* YAML streams to documents, with anchors and merge keys. Lists and graphs are streamed. */
#ifndef INPUT_YAML_H
#define INPUT_YAML_H

#include "input/reading.h"
#include "input/stream.h"

/* Reads from the stream's `at` to its end. */
bool yaml_read(struct input_file *file, struct stream *stream);

#endif

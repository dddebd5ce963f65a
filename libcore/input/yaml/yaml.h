/* YAML, through libyaml's events. */
#ifndef INPUT_YAML_YAML_H
#define INPUT_YAML_YAML_H

#include "input/reading.h"
#include "input/stream.h"

/* From the stream's `at` to its end, with anchors and merge keys. Lists and graphs are streamed. */
bool yaml_read(struct input_file *file, struct stream *stream);

#endif
